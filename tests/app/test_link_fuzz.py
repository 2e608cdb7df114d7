"""Whatever a link holds, the page opens it or says why not."""

import copy
import random

from yarps_sim.app import links
from yarps_sim.app.draft import Draft
from yarps_sim.app.opening import open_file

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
