"""`given` counts the very fights that the records show, and its intervals cover."""

import json

import numpy as np
import pytest

import yarps_sim as ys
from yarps_sim.combat.shape import FOES, PARTY
from yarps_sim.engine.tally import Tally
from yarps_sim.questions.fight.given import Counted

RUNS = 2000
FEWER = {"fewer": {"foes.Orc.count": 4}}
HARD_DAY = {"encounters.Wood.foes.Wolf.count": 9}


def chosen(name, changes, hero):
    """The fights at whose end he is down, from the records. Nobody here is lifted once he is down."""
    records = ys.records(name, set=changes, runs=RUNS)
    rows = records.combatants
    return records.fights.loc[rows[(rows.name == hero) & rows.down].fight.unique()], records


@pytest.mark.parametrize("hero", ["Archer", "Ogre"])
def test_it_counts_the_fights_that_the_records_show(hero):
    fights, records = chosen("ambush", {}, hero)
    result = ys.fight("ambush", given=f"{hero}.down", runs=RUNS)
    assert (result.given.fights, result.given.of) == (len(fights), RUNS) and 0 < len(fights) < RUNS
    assert result.defeat.value == (fights.outcome == "foes").mean()
    assert result.rounds.mean.value == pytest.approx(fights.rounds.mean())
    party = records.combatants.merge(fights[["fight"]]).query("side == 'party'")
    share = party[party.name == "Gegdin"].dealt.sum() / party.dealt.sum()
    assert result.measure("Gegdin.damage_share").value == pytest.approx(share)


def test_a_condition_and_its_opposite_make_up_a_series():
    whole = ys.fight("long-day", set=HARD_DAY, runs=500)
    parts = [ys.fight("long-day", set=HARD_DAY, given=text, runs=500) for text in ("Gegdin.down", "not Gegdin.down")]
    assert all(part.runs for part in parts) and "days" in repr(parts[0])
    for name in ("party", "defeat", "any_down", "Archer.down"):
        assert sum(part.count(name) for part in parts) == whole.count(name)


def test_it_says_how_many_and_names_no_cause_and_no_label(yarps):
    arguments = ("fight", "ambush", "--given", "Archer.down", "--runs", RUNS)
    figures, text = json.loads(yarps(*arguments, "--json").out), " ".join(yarps(*arguments).out.split())
    assert f"{figures['given']['fights']:,} of 2,000 fights" in text and "shows no cause" in text
    assert figures["danger"] is None and "verwhelming" not in text
    result = ys.fight("ambush", given="Archer.down", runs=RUNS)
    assert all(result.chart(kind).title.startswith("In the fights that end with") for kind in result.charts())


def test_each_variant_has_its_own_fights():
    before, after = (chosen("ambush", changes, "Archer")[0] for changes in ({}, FEWER["fewer"]))
    comparison = ys.compare("ambush", FEWER | {"same": {"foes.Orc.count": 5}}, given="Archer.down", runs=RUNS)
    fewer, same = comparison.variants
    assert (comparison.baseline.runs, fewer.result.runs) == (len(before), len(after))
    gap = (after.outcome == "party").mean() - (before.outcome == "party").mean()
    assert fewer.difference["party"].value == pytest.approx(gap)
    assert same.difference["party"] == ys.Estimate(0, 0, 0)
    assert "helps" not in repr(comparison) and "not what the variant" in comparison.to_markdown()
    assert comparison.chart().title and len(comparison.to_frame())


@pytest.mark.parametrize(
    ("alike", "kept", "wins"), [(0.98, 0.5, 0.5), (0.5, 0.3, 0.4), (0, 0.1, 0.1), (0.9, 0.1, 0.05)]
)
def test_a_differences_interval_covers_it_and_is_not_much_too_wide(alike, kept, wins):
    def counted(given, won, shared):
        tally = {
            ("runs",): given.sum(),
            ("length", PARTY, 1): won[given].sum(),
            ("length", FOES, 1): (~won[given]).sum(),
        }
        return Counted([Tally(tally)], Tally(shared), given.size)

    rng, gaps = np.random.default_rng(1), []
    for _ in range(400):
        first = rng.random((2, 1000))
        second = np.where(rng.random(1000) < alike, first, rng.random((2, 1000)))
        given, won = (first[0] < kept, second[0] < 0.9 * kept), (first[1] < wins, second[1] < wins + 0.02)
        both = given[0] & given[1]
        sums = {"before": won[0], "after": won[1], "product": won[0] & won[1]}
        shared = {("both",): both.sum(), **{("party", term): values[both].sum() for term, values in sums.items()}}
        gaps.append(counted(given[1], won[1], shared).differences(counted(given[0], won[0], {}))["party"])
    assert np.mean([gap.low <= 0.02 <= gap.high for gap in gaps]) >= 0.925
    assert np.mean([gap.half_width for gap in gaps]) < 1.7 * 1.96 * np.std([gap.value for gap in gaps])


def test_no_such_fight(yarps):
    never = "Archer.down and not Archer.down"
    result = ys.fight("ambush", given=never, runs=100)
    assert "nothing to count" in repr(result) and result.to_dict()["defeat"] is None
    assert result.to_frame().empty and not result.charts()
    comparisons = ys.compare(["ambush", "orcs"], FEWER, given=never, runs=100)
    assert "nothing to compare" in repr(comparisons) and comparisons.to_dict()[0]["variants"][0]["difference"] == {}
    assert yarps("fight", "duel", "--given", "false", "--precision", "1%").code == 0


def test_a_precision_is_for_the_fights_that_are_kept():
    result = ys.fight("ambush", given="Ogre.down", precision="1%")
    assert result.half_width <= 0.01 and result.given.of > result.runs


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("ambush", {"given": "Archr.down"}, "Did you mean 'Archer'"),
        ("ambush", {"given": "round > 3"}, "no `round`"),
        ("ambush", {"given": ""}, "not a condition"),
        ("ambush", {"given": "Archer.down", "exact": True}, "Leave out exact=True"),
        ("ambush", {"given": "Archer.down", "readings": True}, "readings test"),
        ("long-day", {"given": "Orc.down"}, "only the party"),
    ],
)
def test_mistakes(name, arguments, message):
    with pytest.raises(ys.InputError, match=message):
        ys.fight(name, **arguments)


def test_python_gives_no_danger_label_either():
    result = ys.fight("bandits", given="Kenji.down", runs=200)
    assert result.defeat.value > 0.1 and not result.danger and not result.danger_reason
