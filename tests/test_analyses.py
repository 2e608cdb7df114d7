"""compare, readings, sweep, tune, weights and builds, and the statistics under them."""

import math

import numpy as np
import pytest
from workloads import WORKLOADS

import yarps_sim as ys
from yarps_sim.analysis import sweep
from yarps_sim.analysis.tournament import Tournament, undominated
from yarps_sim.display import terminal
from yarps_sim.stats.estimates import Z95


def test_a_change_that_nobody_uses_is_exactly_zero_and_says_why():
    changes = [
        "rules.armour.plate=D12",
        "rules.disarm_by=pool",
        "party.Archer.abilities.Willpower=D12",
        "rules.weapons.dagger.harm=9",
    ]
    comparison = ys.compare("ambush", changes, runs=2000)
    for variant in comparison.variants:
        assert {(gap.low, gap.value, gap.high) for gap in variant.difference.values()} == {(0, 0, 0)}
    assert "nobody here uses rules.armour.plate" in comparison.verdict(comparison.variants[0])
    assert "Nobody here uses rules.table.-1" in str(ys.fight("duel", set={"rules.table.-1": 4}))


def test_pairing_saves_ten_times_the_runs():
    comparison = ys.compare(WORKLOADS["eldritch-party"], ["party.Dwarf.toughness=19"], runs=100_000)
    variant = comparison.variants[0]
    unpaired = variant.result.outcomes["party"].minus(comparison.baseline.outcomes["party"])
    assert (unpaired.half_width / variant.difference["party"].half_width) ** 2 > 10
    assert "helps the party" in comparison.verdict(variant)


@pytest.mark.parametrize("changes", [{}, {"party.Samurai.armour": "full", "rules.hits_to_down": 3}])
def test_intervals_on_differences_cover(changes):
    scenario, variant = ys.load("duel").set({"party.Samurai.attributes.Speed": 0, **changes}), ["rules.table.1=8"]
    exact = ys.compare(scenario, variant).variants[0].difference
    found = [
        ys.compare(scenario, variant, runs=400, seed=seed, workers=1).variants[0].difference for seed in range(200)
    ]
    for name in ("party", "rounds", "first_strike"):
        assert sum(gap[name].low <= exact[name].value <= gap[name].high for gap in found) >= 190 - 5 * math.sqrt(
            200 * 0.0475
        )


def test_first_strike_advantage():
    comparison = ys.compare("duel", ["party.Samurai.attributes.Speed=0"])
    assert comparison.variants[0].difference["first_strike"].value == pytest.approx(7 / 13)


def test_several_scenarios_and_named_variants():
    both = ys.compare(["mirror", "swordsman"], "grim: rules.armour.leather=D4; rules.pools_per_attack=all").to_dict()
    assert [one["variants"][0]["name"] for one in both] == ["grim", "grim"]


def test_readings_are_those_that_apply_ranked_by_effect():
    readings = ys.fight("bandits", readings=True).readings
    names = [reading.alternative.name for reading in readings.ranked]
    assert names[0] == "initiative_ties = foes" and not any("speed_order" in name or "clamp" in name for name in names)
    again = ys.fight("bandits", set={"rules.initiative_ties": "party"})
    own = next(reading for reading in readings.readings if reading.alternative.name == "initiative_ties = party")
    assert (own.result.outcomes, own.holds, readings.holds) == (again.outcomes, False, False)
    assert ys.compare("mirror", ["party.Hero.armour=chain"], readings=True).readings.holds
    tuned = ys.tune("orcs", {"foes.Orc.count": "4..8"}, "defeat<=5%", readings=True, runs=4000)
    assert "foes target = weakest" in [r.alternative.name for r in tuned.readings.readings if not r.holds]


def test_a_sweep_is_its_fights():
    grid = ys.sweep("orcs", {"foes.Orc.count": np.arange(6, 8), "party.Gegdin.abilities.Axes": "D4..D8"}, runs=2000)
    assert [list(cell.values.values()) for cell in grid.cells[2:4]] == [[6, "D8"], [7, "D4"]]
    for cell in grid.cells:
        assert cell.result.defeat == ys.fight("orcs", set=cell.values, runs=2000).defeat
    assert len(grid.to_frame().query("measure == 'wipe'")) == 6
    for cell in ys.sweep("orcs", "foes.Orc.count=2,7", precision="1%", workers=2).cells:
        assert cell.result.runs == ys.fight("orcs", set=cell.values, precision="1%").runs


def test_an_interrupted_sweep_keeps_its_cells_and_says_so(monkeypatch, yarps):
    real = sweep.play_each

    def interrupted(*arguments):
        yield from list(real(*arguments))[:3]
        raise KeyboardInterrupt

    monkeypatch.setattr(sweep, "play_each", interrupted)
    ran = yarps("sweep", "orcs", "--vary", "foes.Orc.count=1..9", "--runs", 100, "--csv", "out.csv")
    assert ran.code == 130 and "only 3 of 9 cells" in ran.out and "only 3 of 9 cells" in ran.err


def test_tune_answers():
    most = ys.tune("orcs", {"foes.Orc.count": range(1, 12)}, goal="defeat<=5%")
    assert (most.value, most.next_broken.value, most.too_close) == (6, 7, [])
    assert ys.tune("orcs", "foes.Orc.count=1..11", goal="danger<=moderate").value == 5
    assert ys.tune("orcs", "foes.Orc.count=9..11", goal="defeat<=5%").to_dict()["value"] is None
    assert ys.tune("mirror", "foes.Rival.toughness=10..20", goal="party=50%").value == 16
    uneven = ys.tune("orcs", "foes.Orc.count=9,2,9,3,9", goal=["defeat<=5%", "any_death<=1%"])
    assert uneven.value == 3 and "Earlier values break it" in str(uneven)


def test_tune_errs_no_more_than_it_claims_at_a_boundary():
    scenario, goal = ys.load("duel"), f"defeat<={3 / 13}"  # exactly the true chance
    calls = [
        ys.tune(scenario, {"foes.Ronin.count": [1]}, goal, runs=8192, seed=seed, workers=1).too_close
        for seed in range(200)
    ]
    assert calls.count([]) <= 10


def test_weights_are_the_purchases_gains():
    found = ys.weights("mirror", "party.Hero")
    worths = {worth.name: worth for worth in found.purchases}
    gain = ys.fight("mirror", set={"party.Hero.abilities.Melee": "D8"}).outcomes["party"].value - 0.5
    assert (worths["Melee D8"].cost, worths["Melee D8"].per_point.value) == (8, pytest.approx(gain / 8))
    assert worths["Melee D8"].fair_price.value == pytest.approx(gain / found.rate)
    assert (worths["Willpower D6"].gain.high, worths["armour plate"].cost) == (0, None)
    assert worths["Pugilism D4 (new)"].tier == worths["Combat Reflexes D4 (new)"].tier
    assert {w.name: w.cost for w in ys.weights("duel", "Ronin", runs=2000).purchases}["Kenjutsu Great"] == 8


def test_builds_keep_to_the_budget_and_follow_the_prices():
    found = ys.builds("eldritch", 14, keep={"weapon": "axe"}, runs=2000)
    assert found.search.complete and all(entrant.build.points <= 14 for entrant in found.entrants)
    assert "Axes" in found.ranked[0].build.name
    assert sum(entrant.share for entrant in found.entrants) == pytest.approx(1)
    assert [e.build.name for e in ys.builds("yarps", 50).ranked] == ["Superb, Speed 18", "Great, Speed 20"]
    cheap = ys.builds("yarps", 50, set={"rules.costs.skill": [0, 1, 2, 3, 4, 5, 6]})
    assert [entrant.build.name for entrant in cheap.ranked] == ["Superb, Speed 20"]
    assert ys.builds("yarps", 10, against="duel").ranked[0].build.name == "Good, Speed 1"


def test_builds_search_the_skill_beside_a_kept_one_and_health_in_a_series():
    assert ys.builds("yarps", 20, keep="skills.Poetry=1").ranked[0].build.name == "Great, Speed 3"
    assert ys.builds("yarps", 20, keep=["skills.Poetry=1", "skills.Riding=1"]).ranked[0].build.name == "Great, Speed 2"
    foes = {"foes": {"Bandit": {"combat_skill": "Mediocre", "weapon": "spear", "armour": "normal"}}}
    friend = {"combat_skill": "Fair", "weapon": "sword", "armour": "normal"}
    day = {"system": "yarps", "party": {"A": {}, "B": friend}, "encounters": dict.fromkeys("XYZ", foes)}
    assert ys.builds("yarps", 6, against=day, for_="A").ranked[0].build.name == "Fair, Speed 1, Health 1"


def test_dominated_rows_are_dropped():
    rows = np.unique(np.random.default_rng(1).integers(0, 5, (200, 4)), axis=0)[:-40]
    assert undominated(rows) == [i for i, row in enumerate(rows) if (rows >= row).all(axis=1).sum() == 1]


def test_nobody_is_crowned_among_equals():
    rng, crowned = np.random.default_rng(2), 0
    for _ in range(200):
        noise = np.triu(rng.binomial(4000, 0.5, (12, 12)) / 4000 - 0.5, 1)
        equals = Tournament(0.5 + noise - noise.T, (1 - np.eye(12)) * math.sqrt(0.25 / 4000))
        crowned += max(equals.tiers) > 1
    assert crowned <= 10 + Z95 * math.sqrt(200 * 0.0475)


def test_rock_paper_scissors():
    scores = np.array([[0.5, 0.9, 0.3, 1], [0.1, 0.5, 0.7, 1], [0.7, 0.3, 0.5, 1], [0, 0, 0, 0.5]])
    tournament = Tournament(scores, np.zeros((4, 4)))
    assert tournament.cycles == [(0, 1, 2)]
    assert tournament.mixture == pytest.approx([0.25, 0.25, 0.5, 0])


def test_tune_and_sweep_warn_that_foes_may_focus():
    vary, focusing = {"foes.Orc.count": range(4, 9)}, {"foes.*.target": "weakest"}
    tuned = ys.tune("orcs", vary, goal="defeat<=5%")
    alone = ys.fight("orcs", set={"foes.Orc.count": tuned.value} | focusing, runs=tuned.focus.runs)
    assert tuned.focus.defeat == alone.defeat and alone.defeat.low > 0.05
    assert f"At 6, if the foes focus on the weakest, it is {alone.danger}" in tuned.to_markdown()
    assert "pick at random" in ys.sweep("orcs", vary, runs=100).to_markdown()
    assert "pick at random" not in ys.sweep("orcs", vary, runs=100, set=focusing).to_markdown()


def test_the_most_foes_says_where_the_range_ran_out():
    (row,) = ys.sweep("orcs", {"foes.Orc.count": range(2, 8)}).most
    assert (row["easy"], row["deadly"], row["or_more"]) == (5, 7, ["deadly"])


def test_a_wide_sweep_names_each_row_in_every_part():
    vary = {"foes.Orc.hit_points": [15, 20], "foes.Orc.count": [2, 3]}
    parts = list(terminal._tables(ys.sweep("orcs", vary, runs=100).document().shown[1], 70))
    assert len(parts) > 1 and all([str(c.header) for c in part.columns[:2]] == list(vary) for part in parts)
