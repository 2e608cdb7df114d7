"""Each question, asked of a day that branches."""

import pytest

import yarps_sim as ys
from yarps_sim.questions.builds.search import _against

HERO = {"attack": "D8", "hit_points": 16, "death_margin": 10}
ORC = {"attack": "D8", "hit_points": 7}
DAY = {
    "system": "eldritch",
    "rules": {"party_plans": False},
    "party": {"Ann": HERO, "Bo": HERO},
    "encounters": {
        "Gate": {"foes": {"Orc": ORC | {"count": 3}}, "goes_on": True},
        "Cells": {"only_if": 'encounter("Gate").lost', "rest": {"toughness": "all"}, "foes": {"Jailer": ORC}},
        "Cave": {"route": "Low", "foes": {"Bat": ORC}, "gains": {"Ann": {"hit_points": 20}}},
        "Cliff": {"route": "High", "hazard": {"check": "Speed", "against": "3", "who": "best", "tries": 3, "needs": 2}},
        "Tower": {"rest": {"toughness": "all"}, "foes": {"Orc": ORC | {"count": 2}}},
    },
}
RUNS = 600


@pytest.fixture(scope="module")
def day():
    return ys.load(DAY)


@pytest.fixture(scope="module")
def result(day):
    return ys.fight(day, runs=RUNS)


@pytest.fixture(scope="module")
def endings(day):
    return ys.records(day, runs=RUNS).to_frame("endings")


def test_the_verdict_says_what_is_reached_and_how_often_the_day_goes_on(result):
    figures, screen = result.to_dict(), " ".join(str(result.first_screen().verdict).split())
    gate, cells, *_ = figures["encounters"]
    assert [one["name"] for one in figures["encounters"]] == ["Gate", "Cells", "Cave", "Tower"]
    assert 0.05 < gate["result"]["defeat"]["value"] == cells["reached"]["value"] >= figures["went_on"]["value"] > 0.05
    assert figures["route"] == "Low" and "It takes the route Low, and goes on after a defeat" in screen


def test_each_other_route_has_a_row_that_is_always_shown(day, result):
    (row,) = [row for row in result.to_dict()["what_if"] if row["name"] == "other_route"]
    other = ys.fight(day, set=row["changes"], runs=RUNS)
    assert (row["route"], row["result"]["defeat"]["value"]) == ("High", other.defeat.value)
    assert "other_route" in [row.name for row in result.turns_on]
    assert "too few checks pass in Cliff" in other.danger_reason + other.happens("objective_failed")


def test_a_failure_that_the_day_outlives_is_not_given_as_its_cause(day):
    changes = {"chosen_route": "High", "encounters.Cliff.goes_on": True, "encounters.Tower.loses": "round >= 2"}
    assert ys.fight(day, set=changes, runs=200).happens("objective_failed") == "the party fails, because round 2 ends,"


def test_records_have_each_encounters_ending(day, result, endings):
    lost = endings[endings.outcome == "foes"].groupby("encounter", observed=False).size()
    assert lost.to_dict() == {part.title: part.count("defeat") for part in result.encounters}
    last, fights = endings.groupby("fight").last(), ys.records(day, runs=RUNS).fights
    assert list(zip(last.encounter, last.ending, strict=True)) == list(
        zip(fights.encounter, fights.ending, strict=True)
    )


@pytest.mark.parametrize(("name", "fact", "outcome"), [("Gate", "lost", "foes"), ("Tower", "won", "party")])
def test_given_reads_any_encounter_of_the_day(day, endings, name, fact, outcome):
    chosen = ys.fight(day, runs=RUNS, given=f'encounter("{name}").{fact}')
    assert chosen.runs == sum((endings.encounter == name) & (endings.outcome == outcome))
    with pytest.raises(ys.InputError, match="given: unknown encounter"):
        ys.fight(day, runs=RUNS, given=f'encounter("No {name}").{fact}')


def test_a_replay_says_why_an_encounter_is_passed_over_and_that_the_day_goes_on(day, endings):
    gate = endings[endings.encounter == "Gate"]
    won, lost = (ys.replay(day, run=int(gate[gate.outcome == side].fight.iloc[0])) for side in ("party", "foes"))
    told = [event["text"] for event in won.events if event["encounter"] == "Cells"]
    assert told == ["It is passed over, since it is played only if Gate was lost."]
    assert any(event["text"].endswith("That does not end the day.") for event in lost.events)


def test_cards_cover_every_route_and_say_where_each_ending_leads(day):
    card = ys.card(day, runs=200)
    assert [page["title"] for page in card.pages] == list(DAY["encounters"])
    for sentence in (
        "If it is won: by the route Low, on to Cave; by the route High, on to Cliff.",
        "If it is lost: on to Cells.",
        "If it is lost: the day ends.",
        "From here on, Ann has hit points: 20.",
    ):
        assert sentence in card.html


def test_a_card_tells_endings_apart_and_says_who_comes_of_them(day):
    fled = 'encounter("Gate").foes_fled'
    changes = {"encounters.Cells.only_if": fled, "encounters.Tower.foes.Orc.only_if": fled}
    html = ys.card(day, set=changes, runs=50).html
    assert "If the foes are driven off: on to Cells." in html and "Afterwards: the day ends." in html
    assert "Tower has Orc only if the foes fled from Gate." in html


def test_the_plan_uses_a_spell_that_is_gained_and_its_changes_give_the_same_counts(day):
    spells = [{"name": "Dazzle", "effect": "obscure", "amount": 1}, {"name": "Bolt", "effect": "harm", "cost": 1}]
    learns = {"abilities": ["Arcanum D12 > Primordial D12"], "spells": spells, "spell_points": 40}
    tower = {"Orc": {"count": 4}, "Imp": ORC | {"only_if": 'encounter("Gate").lost'}}
    changed = day.overlay({"encounters": {"Cave": {"gains": {"Bo": learns}}, "Tower": {"foes": tower}}})
    planned = ys.fight(changed, set={"rules.party_plans": True}, runs=RUNS)
    changes = planned.scenario.plan.changes
    assert changes["encounters.Tower.party.Bo.spell_order"][0] == "Bolt"
    assert ys.fight(changed, set=changes, runs=RUNS).tally == planned.tally
    assert planned.defeat.high < ys.fight(changed, runs=RUNS).defeat.low


def test_sheets_cover_every_route_and_each_gain(day):
    sheets = ys.sheet(day, set={"chosen_route": "High"}).combatants
    assert [(one.get("from_encounter"), one["toughness"]) for one in sheets if one["name"] == "Ann"] == [
        (None, 16),
        ("Cave", 20),
    ]
    assert "Bat" in [one["name"] for one in sheets]


def test_adjust_weighs_an_encounter_by_how_often_it_is_reached(day):
    lair = {"only_if": "roll('D100') == 1", "foes": {"Dragon": {"attack": "D20+20", "hit_points": 200}}}
    rare = day.overlay({"encounters": {"Lair": lair, "Tower": {"foes": {"Orc": {"count": 4}}}}})
    answer = ys.adjust(rare, goal="defeat<=20%", runs=RUNS)
    assert answer.baseline.encounters[-1].defeat.value == 1
    (tried,) = [note for note in answer.notes if note.startswith("Changes were tried")]
    assert "Tower" in tried and "Lair" not in tried
    assert answer.suggestions[0].result.defeat.value <= 0.2


def test_a_defeat_that_costs_nothing_makes_no_encounter_the_most_dangerous(day):
    changes = {"chosen_route": "High", "encounters.Cliff.goes_on": True, "encounters.Cliff.hazard.needs": 3}
    result = ys.fight(day, set=changes, runs=RUNS)
    assert result.encounters[2].defeat.value > 0.8 and 2 not in result.worst_encounters(2)


def test_suggest_refuses_an_encounter_that_is_not_reached(day):
    with pytest.raises(ys.InputError, match="days reached Cells"):
        ys.suggest(day, goal="defeat<=30%", encounter="Cells", set={"encounters.Cells.only_if": "Ann.allies > 2"})
    with pytest.raises(ys.InputError, match="Cave lies on the route Low"):
        ys.suggest(day, goal="defeat<=30%", encounter="Cave", set={"chosen_route": "High"})


def test_a_build_has_the_gains_of_the_hero_whose_place_it_takes(day):
    build = {"attack": "D6", "hit_points": 12, "death_margin": 10}
    assert _against(day, "Ann")(build, None) == day.set({"party.Ann": build}).schedule
