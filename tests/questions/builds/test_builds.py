import pytest

import yarps_sim as ys
from yarps_sim.questions.shared.whole_game import schedule_between
from yarps_sim.sampling import work

WHOLE = {"rules.part_way": "none"}


def test_builds_keep_to_the_budget_and_follow_the_prices():
    found = ys.builds("eldritch", 14, keep={"weapon": "axe"}, runs=2000)
    assert found.search.complete and all(entrant.build.points <= 14 for entrant in found.entrants)
    assert "Axes" in found.ranked[0].build.name
    assert sum(entrant.share for entrant in found.entrants) == pytest.approx(1)
    assert [e.build.name for e in ys.builds("yarps", 50, set=WHOLE).ranked] == ["Superb, Speed 18", "Great, Speed 20"]
    assert [e.build.name for e in ys.builds("yarps", 50).ranked][:2] == ["Superb, Speed 18", "Superb +1, Speed 17"]
    cheap = ys.builds("yarps", 50, set={"rules.costs.skill": [0, 1, 2, 3, 4, 5, 6], **WHOLE})
    assert [entrant.build.name for entrant in cheap.ranked] == ["Superb, Speed 20"]
    assert ys.builds("yarps", 10, against="duel", set=WHOLE).ranked[0].build.name == "Good, Speed 1"


def test_builds_search_the_skill_beside_a_kept_one_and_health_in_a_series():
    assert ys.builds("yarps", 20, keep="skills.Poetry=1", set=WHOLE).ranked[0].build.name == "Great, Speed 3"
    assert (
        ys.builds("yarps", 20, keep=["skills.Poetry=1", "skills.Riding=1"], set=WHOLE).ranked[0].build.name
        == "Great, Speed 2"
    )
    foes = {"foes": {"Bandit": {"combat_skill": "Mediocre", "weapon": "spear", "armour": "normal"}}}
    friend = {"combat_skill": "Fair", "weapon": "sword", "armour": "normal"}
    day = {"system": "yarps", "party": {"A": {}, "B": friend}, "encounters": dict.fromkeys("XYZ", foes)}
    assert ys.builds("yarps", 6, against=day, for_="A").ranked[0].build.name == "Fair, Speed 1, Health 1"


def test_a_build_takes_the_place_of_every_member_of_a_group():
    fighter = {"combat_skill": "Fair", "weapon": "sword", "armour": "normal"}
    three_each = {"system": "yarps", "party": {"A": fighter | {"count": 3}}, "foes": {"B": fighter | {"count": 3}}}
    found = ys.builds("yarps", 4, against=three_each, for_="A", keep="combat_skill=Fair", runs=2000)
    assert found.ranked[0].score.value == pytest.approx(0.5, abs=0.05)


def test_a_hopeless_party_is_not_told_to_use_for():
    hopeless = {"against": "bandits", "set": {"foes.*.attack_modifier": 9, "foes.*.guard_modifier": 9}, "runs": 200}
    assert "with --for" in ys.builds("yarps", 1, **hopeless).to_markdown()
    who = ys.load("bandits").party[0].name
    assert "Use a closer fight" in ys.builds("yarps", 1, for_=who, **hopeless).to_markdown()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"against": "ambush", "for_": "Nobody"}, "unknown combatant"),
        ({"against": "ambush", "exact": True}, "no exact answer"),
        ({"keep": "count=400"}, "past the limit"),
        ({"keep": 5}, "PATH=VALUE"),
    ],
)
def test_bad_input_is_refused_before_the_builds_are_listed(monkeypatch, arguments, message):
    ys.fight("ambush", runs=100, workers=1)  # its plan is then known, and finding it shows no progress
    monkeypatch.delattr("yarps_sim.sampling.workers.Dispatcher.progress")
    with pytest.raises(ys.InputError, match=message):
        ys.builds("eldritch", 60, **arguments)


def test_one_build_with_no_exact_answer_is_refused_before_the_screening(monkeypatch):
    schedules, real = [], work.solver

    def solver(combat):
        schedules.append(combat)
        if len(schedules) == 5:
            raise ys.TooLarge("it has too many states")
        return real(combat)

    monkeypatch.setattr(work, "solver", solver)
    monkeypatch.delattr("yarps_sim.questions.builds.search._screen")
    with pytest.raises(ys.TooLarge, match="no exact answer"):
        ys.builds("eldritch", 16, exact=True)


def test_a_mixture_that_rests_on_undecided_matches_says_so():
    few = ys.builds("yarps", 30, runs=500, workers=1)
    mixed = [build for build in few.to_dict()["builds"] if build["share"]]
    assert len({build["tier"] for build in mixed}) > 1 and all(build["undecided"] for build in mixed)
    assert [build["name"] for build in mixed[:2]] in few.undecided
    assert "The mixture is undecided" in few.to_markdown() and "50%" not in few.to_markdown()
    solved = ys.builds("yarps", 30, exact=True, workers=1)
    assert not solved.undecided and "undecided" not in solved.to_markdown()


@pytest.mark.parametrize("target", ["sensible", "random"])
def test_both_sides_of_a_matchup_follow_the_partys_ruling(target):
    side = {"Build": {"attack": "2D6", "hit_points": 20}, "Companion": {"attack": "D8", "hit_points": 12, "count": 2}}
    rules = {"party_target": target, "foes_target": "sensible" if target == "random" else "random"}
    uneven = ys.load({"system": "eldritch", "party": side, "foes": side, "rules": rules})
    even = uneven.set({"rules.foes_target": target})
    assert schedule_between(uneven.ruleset, side, side) == even.schedule != uneven.schedule
    assert ys.fight(even, runs=4000).outcomes["party"].value == pytest.approx(0.5, abs=0.03)


def test_against_a_scenario_a_build_fares_as_he_would_in_that_fight():
    fighter = {"combat_skill": "Fair", "weapon": "sword", "armour": "normal"}
    side = {"A": fighter | {"hits_to_down": 3}, "B": fighter | {"count": 2, "hits_to_down": 3}}
    scenario = ys.load({"system": "yarps", "party": side, "foes": side})
    best = ys.builds("yarps", 4, against=scenario, for_="A", keep=side["A"], runs=4000).ranked[0]
    alone = ys.fight(scenario.overlay({"party": {"A": best.build.entry}}), runs=4000).outcomes["party"]
    assert alone.low > 0.55 and best.score.value == pytest.approx(alone.value, abs=0.03)


@pytest.mark.parametrize("for_", [None, "party.Kiku"])
def test_a_check_may_name_a_skill_that_only_a_replaced_hero_has(for_):
    assert ys.builds("yarps", 4, against="ferry", for_=for_, runs=50).ranked


def test_a_search_is_not_called_complete_where_a_check_uses_what_it_did_not_buy():
    fright = {"hazard": {"check": "Willpower", "against": "hard", "damage": "D6"}}
    den = {"foes": {"Rat": {"attack": "D4", "hit_points": 5}}}
    day = {"system": "eldritch", "party": {"Hero": {"weapon": "axe"}}, "encounters": {"Fright": fright, "Den": den}}
    found = ys.builds("eldritch", 6, against=day, runs=100, workers=1)
    assert not found.to_dict()["complete"] and "checks of Willpower" in " ".join(str(found).split())
    assert "Arcanum" in found.not_worth_buying and "Willpower" not in found.not_worth_buying
