"""The columns `tags` and `npc`, under whose headings a roster may already have notes of any kind."""

import pytest

import yarps_sim as ys
from yarps_sim.games.api.game import game_called
from yarps_sim.scenarios.rosters.reading import read_roster, rows_from_text
from yarps_sim.scenarios.scenario import HERE

GAME = game_called("eldritch")


def wolf(headings, cells):
    ((_, entry),) = rows_from_text(f"name,attack,hit_points,{headings}\nWolf,D6,9,{cells}\n", GAME)
    return entry


def fight(entry, side="foes"):
    sides = {"party": {}, "foes": {"Rat": {"attack": "D4", "hit_points": 3}}}
    sides[side]["Wolf"] = {}
    return ys.load({"include": ["eldritch-party"], "bestiary": {"Wolf": entry}, **sides})


@pytest.mark.parametrize(
    ("headings", "cells", "tags"),
    [
        ("Tags", '"beast, Forest"', "beast, Forest"),
        ("tags,TAGS", "beast,forest", "beast; forest"),
        ("tags", "3.0", "3"),
        ("tags", "May 4", "May 4"),
        ("tags", "#N/A", None),
        ("tags", "-", None),
    ],
)
def test_any_cell_under_tags_opens_and_changes_no_fight(headings, cells, tags):
    entry = wolf(headings, cells)
    assert entry.get("tags") == tags and "assumed" not in entry
    assert fight(entry).schedule == fight(wolf("notes", "")).schedule


@pytest.mark.parametrize("heading", ["tag", "Tages", "bags", "tags.kind", "npcs", "NPC name", "npc.role"])
def test_a_column_that_only_resembles_one_stays_a_note(heading):
    entry = wolf(heading, "yes")
    assert entry["notes"] == f"{heading}: yes" and not entry.keys() & {"tags", "npc"}


@pytest.mark.parametrize(("cell", "is_npc"), [("Yes", True), ("TRUE", True), ("1.0", True), ("no", False), ("", False)])
def test_the_npc_column_marks_a_member_of_the_party(cell, is_npc):
    assert fight(wolf("NPC", cell), "party").hero("Wolf").sheet.conduct.npc is is_npc


def test_other_words_under_npc_stay_a_note_and_the_answer_says_so():
    entry = wolf("npc", "Old Greyback")
    assert entry["notes"] == "npc: Old Greyback" and "npc" not in entry
    assert "neither yes nor no" in str(ys.fight(fight(entry), runs=10))


def test_a_stat_block_can_have_tags():
    ((_, entry),) = rows_from_text("Wolf\nTD: Melee d6 | HP: 9 | Tags: beast\n", GAME)
    assert entry["tags"] == "beast"


@pytest.mark.parametrize("system", ["eldritch", "yarps"])
def test_every_bundled_creature_has_a_tag(system):
    assert all(row.entry["tags"] for row in read_roster(f"{system}-bestiary", HERE, game_called(system)).values())


def test_a_row_that_is_marked_as_an_npc_can_still_be_a_foe():
    assert fight(wolf("npc", "yes")).schedule == fight(wolf("npc", "")).schedule
