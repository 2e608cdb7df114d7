import math
from concurrent.futures import ThreadPoolExecutor

import pytest
from workloads import WORKLOADS

import yarps_sim as ys
from yarps_sim.questions.compare.result import Comparisons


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


def test_a_label_changes_only_when_that_is_shown():
    """The variant is a little worse for certain, but the level lies within the sampling error of each."""
    scenario, variant = ys.load("orcs").set({"foes.Orc.count": 7}), "party.Archer.toughness=11"
    plain = ys.compare(scenario, variant, runs=1500)
    level = (plain.baseline.any_down.value + plain.variants[0].result.any_down.value) / 2
    labels = {"overwhelming": [], "deadly": [], "hard": [f"any_down>={level}"]}
    edge = ys.compare(scenario.set({"rules.danger": labels}), variant, runs=1500)
    (changed,) = edge.variants
    assert "any_down" in changed.changes and (edge.baseline.danger, changed.result.danger) == ("moderate", "hard")
    assert "From" not in edge.verdict(changed) and "hard or moderate" in str(edge)


def test_a_duel_between_equals_has_no_danger_label():
    for scenario, variant in (("mirror", "party.Hero.armour=plate"), ("duel", "party.Samurai.attributes.Speed=0")):
        text = str(ys.compare(scenario, variant))
        assert "the party; party wins" in text and "overwhelming" not in text and "Danger" not in text


def test_a_change_is_claimed_only_if_it_stands_among_all_that_were_looked_at():
    """A new name meets other dice, and is otherwise the same fight."""
    rival = ys.load("mirror").to_dict()["foes"]["Rival"]
    variants = {f"v{n}": {"foes.Rival.count": 0, f"foes.Rival {n}": rival} for n in range(30)}
    comparisons = [ys.compare("mirror", variants, runs=400, seed=seed, workers=1) for seed in range(6)]
    alone = [any(gap.sign for v in c.variants for gap in v.difference.values()) for c in comparisons]
    claimed = [any("no difference shown" not in c.verdict(v) for v in c.variants) for c in comparisons]
    assert sum(alone) >= 4 and sum(claimed) <= 2
    for chart in (comparison.chart(name) for comparison in comparisons for name in ("party", "any_death")):
        assert any(chart.shown) == chart.title.startswith("Largest")


def test_a_headline_says_what_changed_in_words():
    comparison = ys.compare("orcs", ["foes.Orc.count=10", "grim: foes.Orc.count=2"], runs=1000)
    first, second = comparison.to_dict()["variants"]
    assert first["name"] == "foes.Orc.count=10"
    assert first["verdict"].startswith("Orc ×10: hurts the party; party wins -")
    assert first["verdict"].endswith("From easy to overwhelming.") and second["verdict"].startswith("grim: ")


def test_many_variants_shared_among_workers_give_the_same_figures():
    variants = [f"foes.Rival.toughness={toughness}" for toughness in range(3, 16)]
    with ThreadPoolExecutor(1) as executor:
        shared = ys.compare("mirror", variants, runs=200, workers=2, executor=executor)
    assert shared.to_dict() == ys.compare("mirror", variants, runs=200, workers=1).to_dict()


def test_a_reading_is_left_out_only_if_a_variant_sets_it(tmp_path):
    (tmp_path / "house.toml").write_text('[rules]\npools_per_attack = "all"')

    def tried(variant):
        readings = ys.compare("mirror", [variant], readings=True, runs=200, workers=1).readings
        return {*(reading.alternative.name for reading in readings.readings), *readings.no_effect}

    assert "pools_per_attack = all" not in tried(tmp_path / "house.toml")
    tactics = tried("party.Hero.defend=tight")
    assert {"pools_per_attack = all", "foes defend = tight"} <= tactics and "party defend = tight" not in tactics


def test_scenarios_with_different_runs_are_not_called_exact():
    each = [ys.compare("orcs", "foes.Orc.count=2", runs=runs, workers=1) for runs in (100, 200)]
    assert "100 to 200 runs each" in Comparisons(each).footer and "exact" not in Comparisons(each).footer


@pytest.mark.parametrize(
    ("scenarios", "message"),
    [(["mirror"] * 1001, "from 1 to 1,000 scenarios"), (["mirror", "duel"], "axe"), ([], "from 1 to")],
)
def test_what_is_wrong_with_any_scenario_is_refused_before_the_first_fight(monkeypatch, scenarios, message):
    monkeypatch.delattr("yarps_sim.questions.compare.question.play_paired")
    with pytest.raises(ys.InputError, match=message):
        ys.compare(scenarios, "party.*.weapon=axe")
