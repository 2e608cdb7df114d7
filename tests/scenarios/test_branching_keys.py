"""Reading the keys of a day that branches."""

from pathlib import Path

import pytest

import yarps_sim as ys

SALTMARSH = Path(__file__).with_name("saltmarsh.toml")
GATE_LOST = 'encounter("Gate").lost'


@pytest.fixture
def day():
    return ys.load(SALTMARSH)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"encounters.Chase.only_if": GATE_LOST}, "Chase.only_if: Gate is a later encounter"),
        ({"encounters.Gate.loses": GATE_LOST}, "Gate.loses: Gate is this very encounter"),
        ({"encounters.Causeway.foes.Bandit.flees": GATE_LOST}, "Bandit.flees: Gate is a later encounter"),
        ({"party.Archer.flees": 'encounter("Belfry").won'}, "party.Archer.flees: Belfry is this very encounter"),
        ({"encounters.Cells.only_if": 'encounter("Gat").lost'}, "unknown encounter 'Gat'. Did you mean 'Gate'"),
        ({"encounters.Cells.only_if": 'encounter("Gate").lots'}, "Did you mean 'lost'"),
        ({"encounters.Cells.only_if": 'encounter("Gate")'}, "write this like encounter"),
        ({"encounters.Cells.only_if": "encounter(Gate).lost"}, "with the name in quotes"),
        ({"encounters.Cells.only_if": 'encounter("Gate").passes'}, "only a hazard has `passes`"),
        ({"encounters.Cells.only_if": "Lookout.fled"}, "names only the party"),
        ({"encounters.Cells.only_if": "round > 2"}, "there is no `round` yet"),
        ({"party.Archer.only_if": GATE_LOST}, "party.Archer.only_if: only a foe or a guest"),
        ({"chosen_route": "Sewer"}, "no encounter lies on the route 'Sewer'.* Cave, Cliff"),
        ({"encounters.Chase.hazard.needs": 6}, "6 checks can never pass, since one makes 5 tries"),
        ({"encounters.Chase.hazard": {"who": "each", "needs": 21}}, "since 4 make 5 tries each"),
        ({"encounters.Chase.hazard.tries": 101}, "from 1 to 100"),
        ({"encounters.Cells.gains.Archer.armour": "chain"}, "`only_if` cannot have gains"),
        ({"encounters.Gate.gains.Archer.count": 2}, "Gate.gains.Archer.count: a gain cannot change this"),
        ({"encounters.Gate.gains.Archer.armour": "chian"}, "Gate.gains.Archer.armour: .* Did you mean 'chain'"),
        ({"encounters.Gate.gains.Archr.armour": "chain"}, "unknown hero 'Archr'"),
        ({"encounters.Gate.gains.Archer.target": "Nobody"}, "Gate.gains.Archer.target: unknown target"),
        ({"encounters.Gate.gains.Archer.death_margin": 0}, "dies on going down"),
        ({"encounters.Gate.rest": {"hits": 2}}, "Gate.rest.hits: unknown key"),
    ],
)
def test_mistakes_on_any_route(day, changes, message):
    with pytest.raises(ys.InputError, match=message):
        day.set(changes)


def test_a_day_has_at_most_8_routes(day):
    more = {f"Way {number}": {"route": f"By {number}", "foes": {"Orc": {}}} for number in range(7)}
    assert len(day.overlay({"encounters": dict(list(more.items())[:6])}).routes) == 8
    with pytest.raises(ys.InputError, match="limited to 8 routes"):
        day.overlay({"encounters": more})


@pytest.mark.parametrize("keys", [{"goes_on": True}, {"chosen_route": "Cave"}, {"wins": GATE_LOST}])
def test_a_single_fight_has_none_of_them(keys):
    with pytest.raises(ys.InputError):
        ys.load("ambush").overlay(keys)


def test_the_whole_file_is_kept_whichever_route_is_played(day):
    again = ys.load(day.to_dict())
    assert again.set({"chosen_route": "cliff"}).schedule == day.set({"chosen_route": "Cliff"}).schedule != day.schedule


def test_a_path_reaches_into_what_a_hero_has_gained():
    learns = {"encounters.Gate.gains.Gegdin.spells": [{"name": "Zap", "effect": "harm", "cost": 2}]}
    day = ys.load(SALTMARSH).set({"chosen_route": "Cliff", "party.Gegdin.abilities.Arcanum": "D6"} | learns)
    day = day.set({"encounters.Belfry.party.Gegdin.spells.Zap.cost": 3, "encounters.Gate.gains.*.armour": "D12"})
    assert [[spell.cost for spell in one.sides[0][0].sheet.spells] for one in day.encounters[-2:]] == [[2], [3]]
    assert {hero.sheet.armour.bounds[1] for hero in day.encounters[2].sides[0]} == {12}


def test_waiting_for_a_defeat_that_ends_the_day_is_warned_of(day):
    assert not [line for line in day.set({"chosen_route": "Cliff"}).warnings() if "never" in line]
    changed = day.set({"chosen_route": "Cliff", "encounters.*.goes_on": False, "encounters.Chase.hazard.needs": 0})
    text = " ".join(changed.warnings())
    assert "Cells is never played, since the day ends unless Gate is won" in text
    assert "Belfry: Sentry is never there" in text and "Chase: Its check decides nothing" in text


def test_a_rosters_column_called_only_if_stays_a_note(tmp_path):
    (tmp_path / "mine.csv").write_text("Name,Attack,Hit points,Only if,Only in\nBat,D4,3,after dark,caves\n")
    scenario = ys.load({"include": "eldritch-party", "rosters": str(tmp_path / "mine.csv"), "foes": {"Bat": {}}})
    assert scenario.encounters[0].sides[1][0].sheet.entry.notes == "Only if: after dark; Only in: caves"


def test_an_order_of_spells_that_one_route_teaches_is_dropped_on_the_others(day):
    learns = {"encounters.Gate.gains.Gegdin.spells": [{"name": "Zap", "effect": "harm"}]}
    order = "encounters.Belfry.party.Gegdin.spell_order"
    assert day.set(learns | {order: ["Zap"]}).schedule == day.schedule
    with pytest.raises(ys.InputError, match="unknown spell 'Zop'"):
        day.set(learns | {order: ["Zop"]})
