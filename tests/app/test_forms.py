"""The games' forms, against what the games accept."""

from dataclasses import replace

import pytest

import yarps_sim as ys
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.drafts.opening import examples
from yarps_sim.app.drafts.tables import as_a_guest, is_guest, whole_entries
from yarps_sim.games.api.game import all_games, game_called
from yarps_sim.games.forms.combatant import Forms
from yarps_sim.games.forms.controls import controls


@pytest.mark.parametrize("game", all_games(), ids=lambda game: game.name)
def test_every_key_of_a_combatant_has_a_control(game):
    around = replace(Draft({"system": game.name}).surroundings(), earlier=['encounter("Gate").lost'])
    for entry in (game.forms.hero, game.forms.monster):
        keys = {control.key[0] for control in controls(game.forms.combatant(entry | {"spells": [{}]}, {}, around))}
        assert keys | {"count", "assumed"} == set(game.entry.model_fields)


@pytest.mark.parametrize(("system", "first"), [("eldritch", "Threat dice"), ("yarps", "Fights with")])
def test_no_rare_key_comes_first_in_a_monsters_form(system, first):
    draft = Draft({"system": system})
    assert next(controls(draft.game.forms.combatant(draft.game.forms.monster, {}, draft.surroundings()))).label == first


def test_no_key_has_two_controls():
    for draft in examples().values():
        for at, _, entry in whole_entries(draft.table):
            forms, around = draft.game.forms, draft.surroundings(at)
            form = controls(forms.combatant(forms.spread(entry, around), {}, around))
            keys = [control.key for control in form if control.kind not in ("add", "button")]
            assert len(keys) == len(set(keys))


def test_a_yarps_hero_gets_the_skill_of_the_weapon_that_is_chosen(gm):
    def attacks(name):
        return " ".join(gm.draft.sheet(gm.table["party"][name]).card.attacks)

    def choose(label, weapon):
        gm.fill(label, next(one.text for one in gm.named(label).children if one.text.startswith(weapon)))

    gm.do("open_example", name="bandits").click("New hero")
    choose("Weapon", "Bow")
    assert "Good Kyujutsu, bow" in attacks("New hero") and "Kyujutsu" in gm.reply["notice"]
    choose("Weapon", "Sword")
    choose("Missile weapon", "Bow")
    assert "Good Kenjutsu, sword" in attacks("New hero") and "Fair Kyujutsu, bow" in attacks("New hero")


def test_a_note_goes_once_what_it_waits_for_is_set(gm):
    gm.do("paste", side=["foes"], text="Wyrm\nTD: Natural 2d6 | HP: 18 (6/12) | DR: by armor")
    assert "no Battle Phase" in gm.page.text
    assert "no Battle Phase" not in gm.fill("Battle phase", "D8").page.text and "counts as none" in gm.page.text
    row = {"attack": "D6", "hit_points": 9, "assumed": ["They act at D4 unless phase is set."]}
    fight = {"include": ["ambush"], "bestiary": {"Eel": row}, "foes": {"Eel": {"phase": "D8"}}}
    assert "unless phase" not in repr(ys.sheet(fight))


@pytest.mark.parametrize(
    ("name", "rule", "label", "typed", "told"),
    [
        ("ambush", "Death saves", "Needs", "12", "Three rolls of 12 or more save them"),
        ("ambush", "Hero point", "For foes", "Yes", "1 time in a fight. So does a foe."),
        ("ambush", "Wounds", "Threat", "-3", "Under 50% of Toughness, threat changes by -3."),
        ("bandits", "Resolution", "Critical", "4", "a lead of 4 kills"),
    ],
)
def test_a_house_rule_is_told_with_its_values_in_place(gm, name, rule, label, typed, told):
    assert told in gm.do("open_example", name=name).click("Rules").fill(rule, True).fill(label, typed).page.text


@pytest.mark.parametrize(("typed", "found"), [("wolves", "Wolf"), ("undead", "Skeleton"), ("goblins", "Goblin Archer")])
def test_the_bestiary_is_searched_by_plural_and_by_tag(gm, typed, found):
    assert gm.click("Bestiary").fill("Search the bestiary", typed).named(f"Add {found} (bundled)")
    assert "Millpond Horror" not in gm.page.text


def test_ones_own_creature_is_counted_up_beside_its_namesake(gm):
    gm.click("Orc").fill("Hit points", "31").click("Keep in bestiary").fill("Hit points", "20").click("Bestiary")
    for _ in range(3):
        gm.click("Add Orc (yours)")
    assert {name: foe.get("count") for name, foe in gm.table["foes"].items()} == {"Orc": 5, "Ogre": None, "Orc (2)": 3}


def test_a_game_without_forms_of_its_own_gets_a_field_for_each_plain_key():
    form = Forms(game_called("yarps").entry).combatant({}, {}, Draft({"system": "yarps"}).surroundings())
    assert {"Weapon", "Hits to down", "Line"} <= {control.label for control in controls(form)}


TRAITS = [
    "poison D6; cleave, stun (3)",
    ["poison D6", {"poison": {"turns": 1}}, "Pack Tactics 3"],
    {"regeneration": "D4", "riposte": "true", "cleave": False},
]


def test_an_entry_means_the_same_after_passing_through_its_form():
    odd = [{"attack": "D6", "hit_points": 9, "traits": own, "target": "Mira; weakest"} for own in TRAITS]
    odd += [{"weapon": "axe", "abilities": ["Melee D8 > Axes D4", {"Axes": "D10"}], "attacks": {"traits": "poison 2"}}]
    drafts = [Draft({"system": "eldritch", "party": {"A": entry}, "rules": {"cleave": True}}) for entry in odd]
    for draft in [*drafts, *examples().values()]:
        forms = draft.game.forms
        for at, _, written in whole_entries(draft.table):
            group = as_a_guest(written) if is_guest(draft.table, at) else written
            spread = forms.spread(group, draft.surroundings())
            before, after = (
                draft.sheet(group),
                draft.sheet({key: forms.gather_key(key, own) for key, own in spread.items()}),
            )
            assert (before.conduct, before.numbers, before.points) == (after.conduct, after.numbers, after.points)


def choices(gm, labels):
    """The page after each choice that these fields offer."""
    state, page = gm.state, gm.page
    for label in labels:
        for option in [own.text for own in gm.named(label).children if own["value"] != ""]:
            yield label, option, gm.fill(label, option)
            gm.state, gm.page = state, page


@pytest.mark.parametrize(("name", "hero"), [("ambush", "Gegdin"), ("bandits", "Kenji")])
def test_every_condition_and_hazard_that_is_offered_can_be_played(gm, name, hero):
    gm.do("open_example", name=name).click(hero).click("Add a different attack").click("A hazard").click(hero)
    for label, option, after in choices(gm, ["Flees", "Used", "Check", "Who makes it", "A failure hurts"]):
        assert after.reply["jobs"], (label, option)


def test_a_boss_fight_is_built_by_clicking(gm):
    gm.click("Archer").fill("Line", "Back").click("Gegdin").fill("Guards", "Archer")
    gm.click("Ogre").fill("Add a trait", "Regeneration").fill("Amount", "D4").click("Add a different attack")
    gm.fill("Called", "bite", 1).fill("Dice or weapon", "2D8", 1).fill("Add a trait", "Poison", 1)
    gm.click("Orc").fill("Arrives in round", "3").fill("Flees", "When Ogre is down")
    gm.fill("Goes for", "Archer").fill("Failing that", "The weakest").fill("Rounds before melee", "1")
    gm.click("Ogre").fill("Name", "Old Troll").click("Archer").fill("Name", "Wren")
    gm.click("Rules").fill("Stun", True).fill("At", "7")

    table = ys.load("ambush").to_dict() | {"distance": 1, "rules": {"stun": 7}}
    party, foes = table["party"], table["foes"]
    party["Wren"] = party.pop("Archer") | {"line": "back"}
    party["Gegdin"]["guards"] = "Wren"
    foes["Orc"] |= {"arrives": 3, "flees": 'who("Old Troll").down', "target": ["Wren", "weakest"]}
    bite = {"name": "bite", "attack": "2D8", "traits": ["poison"]}
    foes["Old Troll"] = foes.pop("Ogre") | {"traits": {"regeneration": {"amount": "D4"}}, "attacks": [{}, bite]}
    assert gm.table == table | {"rules": {"stun": {"at": 7}}}
    assert "flees when Old Troll is down" in gm.click("Build").page.text


def test_a_house_rules_settings_show_and_outlast_a_change_to_another(gm):
    gm.choose("open_chosen", {"a.toml": 'include = ["ambush"]\nrules = { stun = 7, wounds = true }'}).click("Rules")
    assert gm.named("At")["value"] == "7"
    gm.fill("Turns", "2").fill("Threat", "-3")
    assert gm.table["rules"] == {"stun": {"at": 7, "turns": 2}, "wounds": [{"below": 0.5, "threat": -3}]}


def test_a_pasted_stat_block_fights_and_says_what_is_not_played(gm):
    block = gm.draft.game.forms.stat_block + " | Special Abilities: Evil eye"
    gm.do("paste", side=["foes"], text=block)
    assert gm.named("Active pool")["value"] == "6" and gm.named("Hit points")["value"] == "12"
    assert "Not played: Bog Lurker's Evil eye." in gm.answer("verdict").text


def test_a_cell_that_cannot_be_read_is_mended_in_its_field(gm):
    gm.do("paste", side=["foes"], text="Wyrm\nTD: Natural 2d6 to 3d16 | HP: 18 (6/12) | BP: d6")
    assert gm.mistake_beside("Threat dice") == "Natural '2d6 to 3d16' is a range, and a fight needs one roll."
    assert gm.fill("Threat dice", "3D8").reply["jobs"]
