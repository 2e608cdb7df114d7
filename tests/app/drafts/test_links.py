"""A link holds a whole encounter, and is only data."""

import base64
import copy
import json
import random
import zlib

import generate
import pytest

import yarps_sim as ys
from yarps_sim.app.drafts import links
from yarps_sim.app.drafts.draft import MOST_BYTES, Draft
from yarps_sim.app.drafts.opening import open_file


def link_to(table, seed=None, runs=None):
    held = json.dumps({"table": table, "seed": seed, "runs": runs})
    return links.MARK + base64.urlsafe_b64encode(zlib.compress(held.encode())).decode()


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
def test_a_link_gives_back_the_same_scenario_and_dice(system):
    for seed in range(20):
        table = generate.scenario(seed, system) | {"title": "Ünï <&> #1"}
        opened = links.open_link("https://example.org/a/" + links.fragment(Draft(table, seed=seed, runs=70)))
        assert json.dumps(opened.table) == json.dumps(table) and opened.dice() == (seed, 70)


@pytest.mark.parametrize(("sign", "escaped"), [("=", "%3D"), ("=", "%253d"), ("#", "%23")])
def test_a_link_opens_after_its_signs_were_escaped(sign, escaped):
    duel = open_file("duel")
    assert links.open_link(links.fragment(duel).replace(sign, escaped)).table == duel.table


def test_a_link_needs_none_of_the_files_that_its_scenario_named():
    assert links.open_link(links.fragment(open_file("long-day"))).scenario().schedule == ys.load("long-day").schedule


@pytest.mark.parametrize(
    ("link", "told"),
    [
        (links.fragment(open_file("ambush"))[:-20], "cut short"),
        ("no link at all", "cut short"),
        (link_to({"system": "yarps", "title": "x" * MOST_BYTES}), "limited to 2 MB"),
        (link_to([1]), "should be a table"),
        (link_to({"system": "yarps", "include": ["duel"]}), "unknown key 'include'"),
        (link_to({"system": "yarps", "Rosters": ["mine.csv"]}), "unknown key 'Rosters'"),
        (link_to({"system": "yarps", "party": {"A": None}}), "should be a table"),
        (link_to({"system": "yarps"}, runs=10**12), "from 1 to 1,000,000"),
    ],
    ids=range(8),
)
def test_a_bad_link_is_refused(link, told):
    with pytest.raises(ys.InputError, match=told):
        links.open_link(link)


def test_a_link_past_a_limit_opens_but_plays_nothing(gm):
    table = open_file("ambush").table
    table["foes"]["Orc"]["count"] = 499
    gm.do("open_link", link=link_to(table))
    assert "limit of 500" in gm.page.text and gm.reply["jobs"] == []


def test_names_stay_text_everywhere(gm):
    name = "<script>x</script>'><img src=x>{{7*7}}"
    entry = {"combat_skill": name, "skills": {name: "Good"}, "hits_to_down": 2}
    day = {name: {"foes": {name: entry}}, "Next": {"foes": {name: entry}}}
    table = {
        "system": "yarps",
        "title": f'"{name}',
        "description": f'"{name}',
        "party": {name: entry},
        "encounters": day,
    }
    gm.do("open_link", link=link_to(table, runs=50))
    pages = [gm.click(name).page, gm.answer("verdict-risks"), gm.answer("verdict-1"), gm.click("Save").page]
    pages += [gm.answer("verdict"), gm.answer("why")]
    pages += [gm.do("show", tab="balance", want="easy").page, gm.answer("ladder"), gm.answer("adjust")]
    pages += [gm.click("Read a fight").answer("story"), gm.click("Card").answer("card")]
    assert name in pages[0].text and name in pages[1].text
    assert not [element for page in pages for element in page.all if element.tag in ("script", "img")]


ODD = [None, True, -1, 10**30, 0.5, float("nan"), "", "D", "\ud800", [], [[]], [{}], {}, {"": {}}, {"a": [1]}]


def places(value):
    """Each table or list within it, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def test_a_link_with_any_value_spoiled_opens_or_is_refused(gm):
    rng, opened = random.Random(1), 0
    tables = [open_file(name).table for name in ("coven", "bandits", "yarps-evening")]
    for number in range(60):
        table = copy.deepcopy(rng.choice(tables))
        within, key = rng.choice(list(places(table)))
        within[key] = rng.choice(ODD)
        table["title"] = f"Link number {number}."
        link = links.fragment(Draft(table))
        if number % 10 == 0:
            cut = rng.randrange(len(links.MARK), len(link))
            link = link[:cut] + rng.choice(["", "é", "%20", "A"]) + link[cut + 1 :]
        gm.do("open_link", link=link)
        opened += table["title"] in str(gm.reply)
    assert 10 < opened < 60
