import itertools
import json
import math
from dataclasses import replace
from functools import cache
from random import Random
from statistics import fmean
from unittest.mock import patch

import pytest
from fake_sampler import fake_fights

import yarps_sim as ys
from yarps_sim.games.api.game import game_called
from yarps_sim.games.api.maker import Ability, Advance, Maker
from yarps_sim.questions.playtest.effects import effects
from yarps_sim.questions.shared.many_fights.means import dice_share
from yarps_sim.results.drawing import picture

OPPOSITIONS = ("duels", "mobs", "bosses", "archers")
QUICK = {"runs": 400, "workers": 1}
SHORT = {"set": {"rules.max_rounds": 10}, **QUICK}  # most of the time would go on the last few fights of each batch


@cache
def eldritch():
    variants = {
        "idle": {"rules.challenges.easy": "D6"},
        "bows": {"rules.weapons.bow.harm": 5},
        "reinforced": {"foes.Latecomer": {"attack": "2D6+1", "hit_points": 20, "armour": "hide"}},
    }
    # Each role and opposition needs fights of its own before builds can be told apart, so only some are played.
    maker = game_called("eldritch").maker
    roles = {role: maker.roles[role] for role in ("axeman", "archer")}
    with patch.multiple(type(maker), roles=roles, oppositions=OPPOSITIONS):
        return ys.playtest("eldritch", variants, fights=18, set={"rules.max_rounds": 15}, **QUICK)


@cache
def yarps_game():
    variants = {
        "numbers": {"rules.outnumbering": True},
        "dear": {"rules.costs.skill": [0, 2, 4, 8, 16, 32, 64]},
        "idle": {"rules.training.weeks_per_skill_point": 2},
    }
    return ys.playtest("yarps", variants, fights=12, **SHORT)


def parts(effect):
    return {part.name: part for part in effect.parts}


def test_the_fights_are_varied_and_close():
    fights = eldritch().to_dict()["fights"]
    assert {fight["opposition"] for fight in fights} == set(OPPOSITIONS)
    assert {fight["points"] for fight in fights} == {20, 40, 60} and len(fights) == 18
    assert all(0.15 < fight["wins"] < 0.85 for fight in fights)


def test_a_hero_of_any_role_spends_nearly_all_his_points():
    rules, dice = ys.load("mirror").ruleset, Random(1)
    maker = rules.game.maker
    for role, points in itertools.product(maker.roles, maker.budgets * 3):
        assert 0 <= points - rules.sheet(maker.hero(role, points, rules.rules, dice)).points < 14


def test_a_rule_that_does_nothing_gives_exactly_nothing():
    idle = eldritch().variants[0]
    assert (idle.changed, idle.shown) == (0, ())
    assert {idle.gain, idle.worth, idle.swinginess, *idle.difference.values()} == {ys.Estimate(0, 0, 0)}
    assert eldritch().verdict(idle) == "idle: changes nothing in any of these fights."


def test_a_rule_that_helps_only_archers():
    found, bows = eldritch(), eldritch().variants[1]
    for scenario, outcome in zip(found.scenarios, found.outcomes, strict=True):
        sides = {path[0] for path, group in scenario.groups() if group.entry.get("weapon") == "bow"}
        if len(sides) < 2:
            assert outcome.new[1].difference["gain"].sign in {"party": (0, 1), "foes": (0, -1)}.get("".join(sides), [0])
    builds = [part for part in bows.parts if part.by == "build"]
    assert max(builds, key=lambda part: part.gain.value).name == "archer"
    assert {part.name for part in builds if part.sign > 0} <= {"archer"}
    assert min(OPPOSITIONS, key=lambda name: parts(bows)[name].gain.value) == "archers"
    assert parts(bows)["archer"].gain.value > 0.1


def test_a_rule_that_only_lengthens_fights():
    @ys.house_rule("yarps", "margin")
    def bowing(margin, round):
        return margin - 30 * (round <= 2)

    found = ys.playtest("yarps", ["rules.bowing=true"], ["duel", "bandits"], fights=0, runs=4000, workers=1)
    effect = found.variants[0]
    assert effect.difference["rounds"].value == pytest.approx(2, abs=0.15) and abs(effect.gain.value) < 0.04
    assert "rounds" in effect.shown and "Fights are longer." in repr(found)


def test_one_more_standard_foe_is_worth_one():
    effect = eldritch().variants[2]
    assert effect.worth.value == pytest.approx(-1, abs=0.15) and effect.sign == -1
    assert "favours the foes, worth" in eldritch().verdict(effect)


def test_it_says_where_a_rule_does_the_opposite():
    effect = yarps_game().variants[0]
    assert (
        parts(effect)["mobs"].gain.value < parts(effect)["duels"].gain.value == 0 < parts(effect)["bosses"].gain.value
    )
    sure = [replace(parts(effect)["mobs"], sign=-1), replace(parts(effect)["bosses"], sign=1)]
    against = replace(effect, gain=ys.Estimate(-0.1, -0.15, -0.05), shown=("gain",), parts=sure)
    assert against.opposite == sure[1:]
    assert "It does the opposite against bosses" in " ".join(yarps_game().findings(against))


def test_luck_counts_for_less_when_it_takes_more_hits_to_fell_a_man():
    duels = [ys.load("duel").set({"title": f"Duel {n}", "party.Samurai.attributes.Speed": 0}) for n in range(12)]
    effect = ys.playtest("yarps", ["rules.hits_to_down=2"], duels, fights=0, runs=3000, workers=1).variants[0]
    assert effect.swinginess.value < -0.1 and effect.difference["rounds"].value > 0.5


def test_a_change_of_prices_is_not_passed_off_as_harmless():
    assert "Its prices are not judged" in " ".join(yarps_game().findings(yarps_game().variants[1]))
    assert "prices are not judged" in repr(yarps_game())


def test_own_scenarios_are_tuned_and_a_variant_still_reaches_their_foes():
    hopeless = ys.load("mirror").set({"title": "Hopeless", "party.Hero.attack": "0"})
    variants = {"tougher": {"foes.*.abilities.Endurance": "D12"}}
    lopsided = ys.load("mirror").set({"foes.Rival.armour": "hide"})
    found = ys.playtest("eldritch", variants, [lopsided, hopeless], fights=0, **QUICK)
    assert found.foregone == ["Hopeless"] and "could not be made close: Hopeless" in repr(found)
    assert found.outcomes[0].fight.setting.notches > 0 and 0.2 < found.to_dict()["fights"][0]["wins"] < 0.8
    tuned = parts(found.variants[0])["Two equal axemen"]
    assert tuned.gain.high < -0.1 and tuned.sign == -1
    assert found.scenarios[1].schedule == hopeless.schedule and parts(found.variants[0])["Hopeless"].gain.value == 0


def test_own_scenarios_are_a_fixed_set_whose_only_error_is_the_dice():
    found = ys.playtest("eldritch", "rules.threat_bonus=1", ["ambush", "orcs"], fights=0, **QUICK)
    first, second = (outcome.new[0].difference["rounds"] for outcome in found.outcomes)
    both = found.variants[0].difference["rounds"]
    assert both.value == pytest.approx((first.value + second.value) / 2)
    assert both.half_width == pytest.approx((first.half_width**2 + second.half_width**2) ** 0.5 / 2)
    assert "choice of" not in found.to_markdown()


def test_a_scenario_is_retuned_alike_under_every_seed_and_the_headline_says_so():
    found = [ys.playtest("eldritch", "rules.cleave=true", "orcs", fights=0, seed=seed, **QUICK) for seed in range(4)]
    assert len({one.scenarios[0].schedule for one in found}) == 1
    for first_line in (found[0].document().verdict[0], found[0].essentials()[0]):
        assert "An orc patrol was retuned to be close, with Orc ×" in first_line
    assert found[0].to_dict()["retuned"] == ["An orc patrol"] and "1 of yours retuned" in found[0].footer


def test_the_interval_covers_the_choice_of_fights():
    effect, found = yarps_game().variants[0], yarps_game()
    dice_alone = fmean(outcome.new[0].difference["gain"].half_width for outcome in found.outcomes) / 12**0.5
    assert effect.gain.half_width > 2 * dice_alone


def test_a_few_fights_of_different_kinds_do_not_pass_for_many():
    found = ys.playtest("yarps", "rules.outnumbering=true", fights=10, **SHORT)
    levels = [part for part in found.variants[0].parts if part.by == "power"]
    assert levels and fmean(part.gain.half_width for part in levels) > 0.1


def test_every_form_of_the_answer(yarps):
    for found in (eldritch(), yarps_game()):
        json.dumps(found.to_dict(), allow_nan=False)
        assert all(len(found.to_frame(name)) for name in found.tables())
    assert all(picture(eldritch().chart(kind), "", dpi=30) for kind in ("gain", "parts"))
    quick = ["--fights", 10, "--runs", 200, "--set", "rules.max_rounds=10", "--workers", 1]
    ran = yarps("playtest", "yarps", "bandits", "--variant", "rules.table.1=8", *quick, "--json")
    assert json.loads(ran.out)["fights"][-1]["fight"] == "Bandits on the mountain pass"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"variants": []}, "from 1 to 50 variants"),
        ({"fights": 3}, "10 or more"),
        ({"fights": 10**6}, "from 0 to 2,000"),
        ({"exact": True}, "samples its fights"),
        ({"scenarios": "mirror"}, "not a scenario of YARPS"),
        ({"variants": "party.Kenji.armour=none"}, "must suit every fight"),
        ({"variants": "rules.tabel.1=8"}, "table"),
        ({"variants": [f"rules.max_rounds={n}" for n in range(1, 7)], "fights": 2000}, "limited to 10,000"),
    ],
)
def test_bad_input_is_refused_before_any_fight_is_tuned(monkeypatch, arguments, message):
    monkeypatch.delattr("yarps_sim.questions.shared.many_fights.fights.tune")
    with pytest.raises(ys.InputError, match=message):
        ys.playtest("yarps", **{"variants": "rules.table.1=8", "fights": 10, **arguments})


def test_a_game_needs_a_few_lines_or_is_refused(monkeypatch):
    class Small(Maker):
        budgets = (4, 8)

        def abilities(self, entry, rules):
            steps = tuple(Advance(rank, 4 * n, {"combat_skill": rank}) for n, rank in enumerate(("Fair", "Good"), 1))
            return [Ability("skill", steps, ("costs", "skill"))]

    game = type(game_called("yarps"))
    monkeypatch.setattr(game, "maker", Maker())
    with pytest.raises(ys.InputError, match="does not say how to make up"):
        ys.playtest("yarps", "rules.table.1=8")
    monkeypatch.setattr(game, "maker", Small())
    found = ys.playtest("yarps", "party.*.weapon=sword", fights=10, **SHORT)
    assert found.variants[0].gain.value > 0 and "favours the party; party wins" in repr(found)


def test_a_bound_on_the_worth_is_rounded_so_as_to_claim_no_more():
    for sign, cell in ((1, "over +0.5"), (-1, "under -0.5")):
        worth, gain = ys.Estimate(0.7, 0.58, math.inf).scaled(sign), ys.Estimate(0.3, 0.2, 0.4).scaled(sign)
        found = replace(eldritch(), variants=[replace(eldritch().variants[2], worth=worth, gain=gain)])
        assert cell in found.to_markdown() and "worth at least 0.5 of an orc" in found.to_markdown()


def test_a_chart_colours_only_what_its_words_would_claim():
    clear = ys.Estimate(0.1, 0.01, 0.19)  # of 0, but not among so many figures
    effect = eldritch().variants[1]
    parts = [replace(part, gain=clear, sign=int(part.name == "mobs")) for part in effect.parts]
    found = replace(eldritch(), variants=[replace(effect, gain=clear, shown=(), parts=parts)])
    assert (found.chart("gain").title, found.chart("gain").shown) == ("No change shown in party wins", [False])
    assert list(itertools.compress(found.chart("parts").labels, found.chart("parts").shown)) == ["Against mobs"]


def test_wearing_armour_hurts_the_party_even_if_the_designer_gives_an_easy_fight():
    """Three orcs who were made tough enough for a close fight had it favour the party, by 25 points."""
    easy = {"include": ["eldritch-party"], "rosters": ["eldritch-bestiary"], "foes": {"Orc": {"count": 3}}}
    found = ys.playtest("eldritch", "rules.armour_wear=1", easy, fights=0, runs=1000, workers=1)
    assert found.variants[0].sign == -1 and -0.3 < found.variants[0].gain.value < -0.08
    assert found.to_dict()["fights"][0]["more_foes"] >= 4 and "(not 3)" in found.to_markdown()


def ranking(variants, borne=()):
    traits = {"late": {"turn": "if round > 500: end_turn()"}, "lazy": {"turn": "if round == 1: end_turn()"}}
    scenario = ys.load("mirror").overlay({"traits": traits, "party": {"Hero": {"traits": list(borne)}}})
    return ys.playtest("eldritch", variants, scenario, fights=0, **QUICK)


def test_it_says_when_a_rule_never_fired():
    found = ranking({"a": {"party.*.traits": ["late"]}, "b": {"party.*.traits": ["late", "lazy"]}})
    assert [variant["never_fired"] for variant in found.to_dict()["variants"]] == [["late"], ["late"]]
    assert found.verdict(found.variants[0]) == "a: not tested, since late never fired in any of these fights."
    assert "Late never fired in any of these fights." in found.findings(found.variants[1])
    under_both = ranking("party.*.armour=plate", borne=["late"])
    assert not under_both.variants[0].never_fired and "old rules, late never fired" in under_both.to_markdown()


def test_a_python_rule_that_never_counts_is_not_passed_off_as_even():
    @ys.house_rule("yarps", "margin")
    def dawn(margin, round):
        return margin + 3 * (round > 500)

    found = ys.playtest("yarps", "rules.dawn=true", "duel", fights=0, **QUICK)
    assert found.verdict(found.variants[0]).endswith("changed the result of no run in any of these fights.")


def test_what_stands_out_is_the_largest_effects():
    variants = {f"idle {die}": {"rules.challenges.easy": die} for die in ("D6", "D8")}
    variants |= {"late": {"party.*.traits": ["late"]}, "lazy": {"party.*.traits": ["lazy"]}}
    found = ranking(variants | {"giant": {"party.*.toughness": 90}})
    blocks = {block.title: block for block in found.document().shown}
    first, *rest = blocks["What stands out"].lines
    assert first.startswith("Party wins: changed most by giant (+") and "and lazy (-" in first
    assert not any("idle" in line or "late" in line for line in rest)
    assert blocks["What these fights cannot judge"].lines == [
        "late: late never fired in any of these fights.",
        "No result in any of these fights is changed by idle D6 and idle D8.",
    ]


def with_changes(outcomes, changes):
    """The same fights, with one variant for each row of `changes`, which has its change in each fight."""

    def played(outcome, change):
        figure = ys.Estimate(change, change - 0.1, change + 0.1)
        return replace(outcome.old, difference=dict.fromkeys(outcome.old.difference, figure))

    no = [False] * len(changes)
    outcomes = [
        replace(one, new=[played(one, row[i]) for row in changes], repriced=no, are_rules=no)
        for i, one in enumerate(outcomes)
    ]
    return effects(outcomes, [str(number) for number in range(len(changes))], None, [None] * len(changes))


def test_a_change_that_stands_alone_is_not_shown_among_many():
    """A change of 11 ±10 points has a p-value of 0.03."""
    fight = ranking("party.*.armour=plate").outcomes
    assert with_changes(fight, [[0.11]])[0].shown == ("gain",)
    barely, *_, clearly = with_changes(fight, [[0.11], *[[0.0]] * 8, [0.3]])
    assert barely.shown == () and {"gain", "rounds"} <= set(clearly.shown)
    scenarios = [part for part in with_changes(fight * 5, [[0.11, 0, 0, 0, 0.3]])[0].parts if part.by == "scenario"]
    assert [part.sign for part in scenarios] == [0, 0, 0, 0, 1]


def test_one_fight_of_many_must_go_clearly_against_the_rest_to_be_named():
    fights = eldritch().outcomes
    barely, clearly = with_changes(fights, [[first, *[0.12] * (len(fights) - 1)] for first in (-0.11, -0.2)])
    assert (barely.sign, clearly.sign) == (1, 1)
    assert (barely.against_the_rest, clearly.against_the_rest) == ([], [fights[0].fight.written.title])


def test_the_largest_effect_is_named_even_where_it_may_be_luck():
    found = ranking("party.*.armour=plate")
    outcomes = [replace(outcome, warnings=[[]] * 4) for outcome in found.outcomes]
    unsure = replace(found, outcomes=outcomes, variants=with_changes(outcomes, [[0.01], [0.11], [0.02], [0.0]]))
    assert "Party wins: changed most by 1 (+11.0 ±10.0), which among so many may be luck." in unsure.to_markdown()


def test_a_build_stands_out_only_if_it_would_among_every_pair():
    """Each party is of one build. The third gains so much more than the others, give or take the fights' own spread."""
    fights = [
        replace(outcome, fight=replace(outcome.fight, opposition="mobs", roles={"abc"[number % 3]: 1}))
        for number, outcome in enumerate(eldritch().outcomes)
    ]
    rows = [[0.1 * (-1) ** number + more * (number % 3 == 2) for number in range(len(fights))] for more in (0.16, 0.3)]
    assert [effect.stand_out for effect in with_changes(fights, rows)] == [{}, {"c": 1}]


@pytest.mark.parametrize(("spread", "runs"), [(0.4, 300), (0, 2000)])
def test_further_runs_are_spent_only_where_the_error_is_mostly_dice(monkeypatch, spread, runs):
    """The variant moves each fight's chance by its own amount, within that spread."""

    def defeat(schedule, seed):
        return 0.5 + spread * (Random(hash(schedule)).random() - 0.5) * (schedule[0].max_rounds == 9)

    fake_fights(monkeypatch, defeat, shared=0.9)
    monkeypatch.setattr("yarps_sim.questions.playtest.question.dice_share", of_the_gain)
    monkeypatch.setattr(type(game_called("yarps").maker), "oppositions", ("duels",))
    assert ys.playtest("yarps", "rules.max_rounds=9", fights=30, workers=1).runs == runs


def of_the_gain(outcomes, variant, measure):
    """Every fake fight lasts three rounds."""
    return dice_share(outcomes, variant, "gain")


@cache
def coven():
    variants = {"armour": {"rules.armour_bonus": 1}, "unplanned": {"rules.party_plans": False}}
    variants["no spells"] = {"party.*.spells": []}
    return ys.playtest("eldritch", variants, "coven", fights=0, **QUICK)


def test_a_rule_holds_the_baselines_plan_and_another_party_finds_its_own():
    (outcome,), (scenario,) = coven().outcomes, coven().scenarios
    armour, _, no_spells = outcome.new
    assert scenario.plan.changes and armour.plan == outcome.old.plan
    assert no_spells.plan.words == ys.fight(scenario.set({"party.*.spells": []}), **QUICK).scenario.plan.words
    assert coven().variants[1].gain.high < 0


def test_a_fight_in_progress_is_refused():
    with pytest.raises(ys.InputError, match="in progress"):
        ys.playtest("eldritch", "rules.cleave=true", ys.load("orcs").set({"now.round": 2}), fights=0)
