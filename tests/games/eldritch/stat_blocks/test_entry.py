"""Each field of a published stat block, in the ways that books and GMs write it."""

import random
import tomllib

import pytest

import yarps_sim as ys
from yarps_sim.base.errors import InputError
from yarps_sim.dice.expression import read_dice
from yarps_sim.games.api.game import game_called
from yarps_sim.games.api.stat_blocks import problem_in
from yarps_sim.games.eldritch.stat_blocks.cells import mean
from yarps_sim.games.eldritch.stat_blocks.entry import EldritchStatBlocks
from yarps_sim.scenarios.files.write_toml import to_toml
from yarps_sim.scenarios.rosters.reading import rows_from_text

PLAIN = {"TD": "Melee d6", "HP": "10", "BP": "d8"}


def changes(**cells):
    """How the entry differs from a plain creature's."""
    entry, plain = (EldritchStatBlocks().entry(PLAIN | own, {}) for own in (cells, {}))
    return {key: value for key, value in entry.items() if value != plain.get(key) and key != "notes"}


def played(**cells):
    return {key: value for key, value in changes(**cells).items() if key != "assumed"}


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("Melee 3d6, Natural d12+d8", {"attack": "d12+d8"}),
        ("Melee d12, Natural 2d6 (bite/claw)", {"attack": "2d6", "attack_name": "bite/claw"}),
        ("Melee zero ~ Natural 3d4 ~ Ranged zero ~ Arcane —", {"attack": "3d4"}),
        ("Melee: 2d8 + 1; Ranged: d8", {"attack": "2d8 + 1", "missile_attack": "d8"}),
        ("2d8 (melee), d4 (ranged)", {"attack": "2d8", "missile_attack": "d4"}),
        ("Melee/Ranged d8", {"attack": "d8", "missile_attack": "d8"}),
        ("Melee d8 (sword or axe)", {"attack": "d8", "attack_name": "sword or axe"}),
        ("Melee d8 (natural spear)", {"attack": "d8", "attack_name": "natural spear"}),
        ("Ranged d8, Arcane d10 (spark)", {"attack": "d10", "attack_name": "spark", "attack_kind": "missile"}),
        ("Melee d6 Arcane 2d6 (hex)", {"missile_attack": {"name": "hex", "attack": "2d6"}}),
        ("Natural d8 (sting, plus d4 venom)", {"attack": "d8", "not_played": ["Natural (sting, plus d4 venom)"]}),
        ("2D10", {"attack": "2D10"}),
    ],
)
def test_threat_dice(text, keys):
    assert played(TD=text) == keys


@pytest.mark.parametrize("dice", ["d4", "12d10", "2D6+1", "d10 + d6 - 2", "d8+2d4+11"])
def test_the_mean_of_plain_dice_is_the_true_one(dice):
    assert mean(dice) == read_dice(dice).distribution.mean


@pytest.mark.parametrize(
    ("text", "attacks", "not_played"),
    [
        ("1d6", [("extra attack", "1d6")], None),
        ("Tail (d8); d4 (kick) and horn 2d4+1", [("Tail", "d8"), ("kick", "d4"), ("horn", "2d4+1")], None),
        ("Howl (Natural d8), Spit (Ranged d6)", [("Howl", "d8"), ("Spit", "d6", "missile")], None),
        ("Stare (1d6 uses; d10 challenge), Fangs (d8)", [("Fangs", "d8")], ["Stare"]),
        ("Song (d6 challenge; Charmed), Trample", [], ["Song", "Trample"]),
        ("2 claws (d6), d8 once per fight", [], ["2 claws", "d8 once per fight"]),
        ("Flame (2d8 cone)", [], ["Flame"]),
        ("None", [], None),
    ],
)
def test_extra_attacks(text, attacks, not_played):
    entry = changes(EA=text)
    assert [tuple(attack.values()) for attack in entry.get("attacks", [])[1:]] == attacks
    assert entry.get("not_played") == not_played and "assumed" not in entry


@pytest.mark.parametrize(
    ("cells", "keys"),
    [
        ({"HP": "20 (8/12)"}, {"active": 8, "hit_points": 12}),
        ({"HP": "20 (8 active / 12 passive) [tough, large; ×1.5]."}, {"active": 8, "hit_points": 12}),
        ({"HP": "20 (Active: 8, Passive: 12)"}, {"active": 8, "hit_points": 12}),
        ({"HP": "2.00E+01"}, {"hit_points": 20}),
        ({"HP": "20", "Active": "8"}, {"active": 8, "hit_points": 12}),
        ({"HP": "20", "Passive": "12"}, {"active": 8, "hit_points": 12}),
        ({"HP": "", "Active": "0", "Passive": "12"}, {"hit_points": 12}),
        ({"HP": "3d8", "DR": "+2 HP"}, {"hit_points": "3d8+2"}),
        ({"HP": "20 (8/12)", "DR": "+3 HP (Scales)"}, {"active": 8, "hit_points": 15}),
        ({"HP": "20 (8/15)", "DR": "+3 HP (Scales)"}, {"active": 8, "hit_points": 15}),
        ({"HP": "23 (8/12)", "DR": "+3 HP"}, {"active": 8, "hit_points": 15}),
        ({"DR": "Shield 0, armor +3 to HP. (fur)."}, {"hit_points": 13}),
        ({"DR": "Bony plates (d8)"}, {"armour": "d8"}),
        ({"DR": "Leather armor"}, {"armour": "Leather"}),
        ({"DR": "Shield 2, armor d10"}, {"armour": "d10", "not_played": ["DR Shield 2"]}),
        ({"DR": "d8 vs fire"}, {"not_played": ["DR d8 vs fire"]}),
        ({"DR": "—"}, {}),
        ({"BP": "4 (d6)"}, {"phase": "D6"}),
        ({"BP": "1D20 (first)"}, {"phase": "D20"}),
    ],
)
def test_defences_and_phase_that_need_no_guess(cells, keys):
    assert changes(**cells) == keys


@pytest.mark.parametrize(
    ("cells", "keys", "told"),
    [
        ({"DR": "By armor or shield"}, {}, "counts as none"),
        ({"DR": "d6 or +3 HP"}, {"armour": "d6"}, "the die counts"),
        ({"BP": "d10–d6"}, {"phase": "D6"}, "low end, D6"),
        ({"HP": "20 (8/9)"}, {"active": 8, "hit_points": 9}, "total is 20"),
        ({"HP": "20 (8/19)", "DR": "+3 HP"}, {"active": 8, "hit_points": 19}, "total is 20"),
        ({"EA": "d8 (hug after hit)"}, {"traits": {"follow_up": {"amount": "d8"}}}, "follows a melee attack"),
        ({"EA": "d8 (hug when wet)"}, {"attacks": [{}, {"name": "hug", "attack": "d8"}]}, "every turn"),
        ({"TD": "d8"}, {"attack": "d8"}, "taken as Melee"),
        ({"Special": "Pack Tactics (when flanking)"}, {"traits": {"pack_tactics": True}}, "ready-made"),
    ],
)
def test_a_guess_is_told(cells, keys, told):
    assert played(**cells) == keys
    assert told in " ".join(changes(**cells)["assumed"])


@pytest.mark.parametrize(
    ("cells", "key", "problem"),
    [
        ({"TD": "Melee 3d12, Natural d4 to 2d12 (bite)"}, "attack", "range"),
        ({"TD": "Melee d6–d10"}, "attack", "range"),
        ({"TD": "Melee d6+1 - 2d6"}, "attack", "range"),
        ({"TD": "Natural 3d4, 3d6, or 3d8"}, "attack", "several rolls"),
        ({"TD": "Melee 2d6 x2"}, "attack", "more than plain dice"),
        ({"TD": "Melee by weapon"}, "attack", "no dice"),
        ({"TD": ""}, "attack", "no Threat Dice"),
        ({"TD": "Melee d6, Arcane 2d10 to 3d14"}, "missile_attack", "range"),
        ({"EA": "2d4, 2d6, or 2d8"}, "attacks", "choice"),
        ({"EA": "2"}, "attacks", "no dice"),
        ({"HP": ""}, "hit_points", "no hit points"),
        ({"HP": "18 (5/13), 27 (7/20)"}, "hit_points", "not one creature's"),
        ({"HP": "10-20"}, "hit_points", "not one creature's"),
        ({"HP": "20 (8/12)", "Active": "9"}, "hit_points", "disagrees"),
        ({"HP": "8", "Active": "9"}, "hit_points", "no passive"),
        ({"DR": "3"}, "armour", "neither"),
        ({"DR": "d4–d8"}, "armour", "range"),
        ({"BP": "4"}, "phase", "not one die"),
        ({"BP": "2d6"}, "phase", "not one die"),
        ({"Special": "glows " * 400}, "row", "limited to 2,000"),
    ],
)
def test_what_cannot_be_read_waits_under_the_key_that_mends_it(cells, key, problem):
    problems = {own: problem_in(value) for own, value in changes(**cells).items() if problem_in(value)}
    assert list(problems) == [key] and problem in problems[key]


@pytest.mark.parametrize(
    ("text", "traits", "not_played"),
    [
        ("Regeneration (1d4 HP/round)", {"regeneration": {"amount": "1d4"}}, None),
        ("Regenerates 2 HP per round. Glows", {"regeneration": {"amount": 2}}, ["Glows"]),
        ("Regeneration (3; fire halts it)", {"regeneration": {"amount": 3}}, ["Regeneration (fire halts it)"]),
        ("Regeneration (1 HP/hour)", None, ["Regeneration"]),
        ("- Glows\n- Flies\nHums\nloudly", {"flight": True}, ["Glows", "Hums loudly"]),
        ("Regeneration", None, ["Regeneration"]),
        ("Poison (d6), Flight (9 sq/phase), Fear", {"poison": {"amount": "d6"}, "flight": True, "fear": True}, None),
        ("Poison (d8 challenge); Fear (of fire)", None, ["Poison", "Fear"]),
        ("Stun (on 6+ damage)", {"stun": {"at": 6}}, None),
        ("Stun (2 rounds)", None, ["Stun"]),
        ("Immune to fire; cold immunity", {"immunity": {"to": ["fire", "cold"]}}, None),
        ("Immune to fear, sleep, charm", {"immunity": {"to": ["fear", "sleep", "charm"]}}, None),
        ("Immunities: poison and rust", {"immunity": {"to": "poison"}}, ["Immunity to rust"]),
        ("Immune to fire, but not to cold", None, ["Immune to fire, but not to cold"]),
        ("Magic resistance, flies", {"magic_resistance": True, "flight": True}, None),
    ],
)
def test_special_abilities(text, traits, not_played):
    entry = changes(Special=text)
    assert (entry.get("traits"), entry.get("not_played")) == (traits, not_played)


def test_a_column_of_our_own_mends_a_field_but_never_hides_one():
    blocks = EldritchStatBlocks()
    assert blocks.entry(PLAIN | {"TD": "d4 to d8"}, {"attack": "D6"})["attack"] == "D6"
    assert "twice" in problem_in(blocks.entry(PLAIN, {"attack": "D8"})["attack"])


def read(text):
    return dict(rows_from_text(text, game_called("eldritch")))


FIELDS = ["TY: Minor", "TD: Melee d8 (pike), Ranged d4", "HP: 9 (3/6) [tough]", "DR: +2 HP (Pelt)", "BP: 4 (d6)"]
LINE = " | ".join(FIELDS)
LONG = (
    "**Type (TY):** Minor\n\n**Threat Dice (TD):** Melee d8 (pike) ~ Natural zero ~ Ranged d4\n\n"
    "**Hit Points (HP):** 9 (3/6).\n\n**Damage Reduction (DR):** armor +2 to HP.\n\n**Battle Phase (BP):** 4 (d6)"
)


@pytest.mark.parametrize(
    "block",
    [
        f"NAME\n{LINE}",
        f"## NAME (Minor)\n\nThey wait by the weir, and they bite.\nAt night\n\n> {LINE}\n\nThey have 2d6 coins.\n",
        f"NAME: {LINE}",
        "NAME\n" + LINE.replace("[tough]", "[tough"),
        f"NAME — {LINE}",
        f"| NAME | {LINE} |",
        f"Name: NAME | {LINE}",
        f"NAME\n{LINE.lower()}",
        f"NAME\n{LINE.replace(':', '')}",
        f"NAME\n{LINE.replace(': ', ':')}",
        f"__NAME__\n{'; '.join(FIELDS)}",
        f"NAME\n{' '.join(FIELDS)}",
        "NAME\n" + "\t".join(FIELDS),
        "NAME\n" + "\n".join(f"- {field}" for field in FIELDS),
        "NAME\n" + "\r\n".join(reversed(FIELDS)),
        "NAME\n" + LINE.replace(" Ranged", "\nRanged").replace(" HP (Pelt", "\nHP (Pelt").replace(" (d6)", "\n(d6)"),
        "NAME\n" + LINE.replace(", Ranged d4 | ", "\nRanged: d4\n"),
        "NAME\n" + LINE.replace(", Ranged", " | Ranged"),
        f"**NAME**\n\n{LONG}\n\n**Notes:** Shy.\n",
    ],
)
def test_blocks_as_they_are_typed_and_copied(block):
    entries = read("Monsters of the weir\n\n" + "\n".join(block.replace("NAME", name) for name in ("Eel", "Old Pike")))
    assert list(entries) == ["Eel", "Old Pike"]
    for entry in entries.values():
        assert {key: value for key, value in entry.items() if key not in ("notes", "assumed")} == {
            **{"attack": "d8", "attack_name": "pike", "missile_attack": "d4"},
            **{"active": 3, "hit_points": 8, "phase": "D6"},
        }


def test_a_block_wrapped_at_any_space_loses_nothing():
    line = f"{LINE} | EA: Tail (d4), Hiss (d6 challenge) | Special: Regeneration (2 HP per round), Glows"
    whole = read(f"Eel\n{line}\n\nPike\n{line}")
    for place in [place for place, letter in enumerate(line) if letter == " "]:
        wrapped = f"{line[:place]}\n{line[place + 1 :]}"
        assert read(f"Eel\n{wrapped}\n\nPike\n{wrapped}") == whole, wrapped


def test_a_list_of_abilities_under_its_label():
    entries = read(f"Eel\n{LINE}\nSpecial Abilities:\n- Regeneration: 2 HP/round\n- Slippery\nPike\n{LINE}\nMove: 5")
    assert (entries["Eel"]["traits"], entries["Eel"]["not_played"]) == ({"regeneration": {"amount": 2}}, ["Slippery"])
    assert entries["Pike"]["notes"] == "TY: Minor; Move: 5"


def test_a_heading_ends_a_block():
    entries = read(f"Eel\nTD: d6 | HP: 3\n\n## The sluice\n\nDR: d12\n\n{LINE}\n\n**Room 2: Pike**\n{LINE}")
    assert "armour" not in entries["Eel"] and entries["Room 2: Pike"]["hit_points"] == 8


def test_a_block_with_no_name_or_a_slip_stops_no_other():
    entries = read(f"{LINE}\n\nEel\n{LINE} | Extra Atacks: d6\n\nPike\n{LINE}")
    assert entries["Unnamed (line 1)"] == entries["Pike"]
    assert "Did you mean 'Extra Attacks'" in problem_in(entries["Eel"]["row"])


@pytest.mark.parametrize("seed", range(3))
def test_random_blocks_give_entries_that_toml_keeps(seed):
    words = [*FIELDS, "EA:", "Special:", "TD:", "DR:", "HP:", "Name:", "Melee", "Arcane", "d6", "2d8+1", "to", "or"]
    words += [
        "(",
        ")",
        "[",
        "|",
        ",",
        ";",
        "/",
        "-",
        "\n",
        "\n\n",
        "**",
        "- ",
        "Eel",
        "x3",
        "0",
        "12",
        "٣",
        "İ",
        "\u017f",
    ]
    words += ["Regeneration", "Immune to", "fire", "+3 HP", "Notes:", "count:", "assumed:", ":", "\x1b", "Rangéd"]
    rng, rows = random.Random(seed), 0
    for _ in range(400):
        try:
            entries = read(rng.choice(["", " "]).join(rng.choices(words, k=rng.randint(1, 30))))
        except InputError:
            continue
        rows += len(entries)
        assert tomllib.loads(to_toml(entries)) == entries
        for name, entry in entries.items():
            assert "\x1b" not in "".join([name, entry.get("notes", ""), *entry.get("not_played", [])])
    assert rows > 50


@pytest.mark.parametrize(
    ("label", "text", "named"),
    [
        ("HP", "10 (30 when large)", "HP (30 when large)"),
        ("HP", "10 (0/10) (x2 at night)", "HP (x2 at night)"),
        ("DR", "none (d6 in armour)", "DR none (d6 in armour)"),
        ("TD", "Melee d6, Ranged none (d12 with a bow)", "Ranged none (d12 with a bow)"),
        ("EA", "none (d6 when enraged)", "none (d6 when enraged)"),
    ],
)
def test_an_exception_in_brackets_is_named_and_not_played(label, text, named):
    assert changes(**{label: text}) == {"not_played": [named]}


def test_two_parts_in_an_unknown_order_must_be_mended():
    assert "not one creature's hit points" in problem_in(changes(HP="20 (12 P/8 A)")["hit_points"])


def test_a_breath_says_that_its_other_settings_are_assumed():
    assert changes(Special="Breath 2d6")["assumed"] == ["Breath is played as the ready-made trait breath."]


@pytest.mark.parametrize(("reading", "weapons"), [("shoot", {"bow"}), ("draw", {"bow", "knife", "kick"})])
def test_a_stronger_missile_is_played_by_the_ruling_on_archers(tmp_path, reading, weapons):
    roster = tmp_path / "scouts.txt"
    roster.write_text("Scout\nTD: Melee d4 (knife), Ranged 2d6 (bow) | EA: d4 (kick) | HP: 200 | BP: 12 (d12)")
    scenario = {"include": ["eldritch-party"], "rosters": [str(roster)], "foes": {"Scout": {}}}
    attacks = ys.records(scenario, set={"rules.engaged_archers": reading}, runs=20).attacks
    assert set(attacks[attacks.attacker == "Scout"].weapon) == weapons
