"""Rosters, as spreadsheets and people really save them."""

import contextlib
import csv
import datetime
import io
import random
import tomllib
import zipfile
from pathlib import Path

import openpyxl
import PIL.Image
import pytest

import yarps_sim as ys
from yarps_sim.games.api.game import game_called
from yarps_sim.games.api.stat_blocks import problem_in
from yarps_sim.scenarios.rosters.columns import RosterColumns
from yarps_sim.scenarios.rosters.reading import read_roster, rows_from_bytes, rows_from_text
from yarps_sim.scenarios.scenario import load_changed

GAME = game_called("eldritch")
FOLDER = Path(__file__).parent
BESTIARY = (FOLDER / "bestiary.csv").read_text(encoding="utf-8")
CLEAN = "name,attack,hit_points,armour,Reflexes\nOrc,2D6+1,20,hide,\nTröll,D12,56,,D6\n"
PARTY = {"Hero": {"weapon": "axe", "abilities": ["Melee D8 > Axes D4"]}}


def scenario(tmp_path, content, **keys):
    (tmp_path / "mine.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    roster = {"file": str(tmp_path / "mine.csv"), **keys}
    foes = {"Orc": {"count": 2}, "Boss": {"from": "tröll"}}
    return {"system": "eldritch", "rosters": [roster], "party": PARTY, "foes": foes}


def schedule(tmp_path, content, **keys):
    return ys.load(scenario(tmp_path, content, **keys)).schedule


def workbook(**tabs):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.title = "Empty"
    for title, rows in tabs.items():
        tab = book.create_sheet(title)
        tab.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            tab.append(row)
    book.save(saved)
    return saved.getvalue()


def repacked(data, change):
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)))
    return packed.getvalue()


def test_a_roster_of_keys_gives_just_its_cells():
    assert rows_from_text(CLEAN, GAME) == [
        ("Orc", {"attack": "2D6+1", "hit_points": "20", "armour": "hide"}),
        ("Tröll", {"attack": "D12", "hit_points": "56", "abilities": {"Reflexes": "D6"}}),
    ]
    assert rows_from_text("name,weapon,Melee,Hit Points\nAda,axe,D8,9", GAME) == [
        ("Ada", {"weapon": "axe", "hit_points": "9", "abilities": {"Melee": "D8"}})
    ]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace("20", "20,0"),
        CLEAN.replace(",", "\t"),
        "My monsters, 2027,,,\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", "\n,,,,\n\n"),
        CLEAN.replace("\n", ",,,\n"),
        CLEAN.replace("20", "20.0").replace(",", " , "),
        CLEAN.replace("hit_points", "Hit Points").replace("armour", "ARMOR").replace("Reflexes", "abilities.reflexes"),
        CLEAN.replace("ö", "o\u0308"),
        CLEAN.replace("Orc", '"Orc"').replace("56,", "56,—"),
        CLEAN.replace(",", " | ").replace("Reflexes\n", "Reflexes\n---|:-:|---|---|---\n"),
        CLEAN + CLEAN,
        CLEAN + "Rat,1/2,lots,,,stray\nrat,D4,3,,\nBat,D4,3,,\nbat,D6,3,,\n,,79,,\n",  # nobody uses these
    ],
)
def test_rosters_as_spreadsheets_save_them(tmp_path, saved):
    assert schedule(tmp_path, saved) == schedule(tmp_path, CLEAN)


def test_columns_can_be_renamed_and_ignored(tmp_path):
    theirs = CLEAN.replace("hit_points", "Life").replace("Reflexes", "Reflexes,Page").replace("D6\n", "D6,1/2\n")
    assert schedule(tmp_path, theirs, columns={"Life": "hit_points"}, ignore=["Page"]) == schedule(tmp_path, CLEAN)
    for keys in ({"ignore": ["Pgae"]}, {"columns": {"Life": "hit_pionts"}}):
        with pytest.raises(ys.InputError, match="unknown"):
            schedule(tmp_path, theirs, **keys)


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (CLEAN + "ORC,D4,3,,\n", r"row 4: foes.Orc: 'ORC' is also the name in row 2.* from = \"Orc \(row 2\)\""),
        (CLEAN.replace("D12", "2027-01-02"), "row 3: foes.Boss.attack: .* looks like a date.* set attack in"),
        (CLEAN.replace("D6\n", "02-Jan\n"), "row 3: foes.Boss.abilities.Reflexes: .* looks like a date"),
        (CLEAN.replace("56", "lots"), "(?s)row 3: .*hit_points: .*lots"),
        (CLEAN.replace("56", "1.000"), "row 3: .*hit_points"),
        (CLEAN.replace("armour", "armuor"), "row 1: unknown column 'armuor'. Did you mean 'armour'"),
        (CLEAN.replace("armour", "Battle Phaze"), "Did you mean 'Battle Phase'"),
        (CLEAN.replace("Reflexes", "abilites.Reflexes"), "Did you mean 'abilities'"),
        (CLEAN.replace("armour", "HP"), "two columns give HP"),
        (CLEAN.replace("hide,", "hide,,5"), "row 2: foes.Orc: '5' is under no heading"),
        (CLEAN.replace("Orc", '"Orc'), "quote"),
        (CLEAN.replace("name", "who"), "'name' column"),
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_an_ambiguous_roster_names_the_row_and_the_cause(tmp_path, saved, message):
    with pytest.raises(ys.InputError, match=message):
        schedule(tmp_path, saved)


@pytest.mark.parametrize(
    ("overlays", "changes"),
    [
        ([], {"foes.Orc.hit_points": 20}),
        ([], {"foes.*.hit_points": 20, "foes.Boss.hit_points": 56}),
        ([], {"bestiary.Orc.hit_points": 20}),
        ([{"foes": {"Orc": {"hit_points": 20}}}], None),
    ],
)
@pytest.mark.parametrize("cell", ["02-Jan", "lots"])
def test_a_bad_cell_can_be_mended_and_stays_mended_in_toml(tmp_path, cell, overlays, changes):
    clean = schedule(tmp_path, CLEAN)
    bad = scenario(tmp_path, CLEAN.replace("20", cell))
    mended = load_changed(bad, overlays, changes)
    assert mended.schedule == ys.load(tomllib.loads(mended.to_toml())).schedule == clean
    with pytest.raises(ys.InputError, match=r"row 2: foes\.Orc\.hit_points"):
        load_changed(bad, [], {"foes.Orc.count": 3})


def test_from_picks_one_of_two_rows_with_one_name(tmp_path):
    clean = schedule(tmp_path, CLEAN)
    twice = scenario(tmp_path, CLEAN.replace("Orc", "ORC,D4,3,,\nOrc"))
    assert load_changed(twice, [], {"foes.Orc.from": "orc (row 3)"}).schedule == clean


def test_a_written_row_that_starts_from_another_is_told_what_to_do(tmp_path):
    with pytest.raises(ys.InputError, match=r"(?s)bestiary\.Chief\.from: a row cannot start.*to a combatant"):
        load_changed(scenario(tmp_path, CLEAN), [{"bestiary": {"Chief": {"From": "Orc"}}}], None)


def entries(file):
    return {row.name: row.entry for row in read_roster(file, FOLDER, GAME).values()}


def played(entry):
    return {key: value for key, value in entry.items() if key not in ("notes", "assumed")}


def test_a_published_bestiary():
    rows = entries("bestiary.csv")
    assert rows["Ferry Thug"] == {
        **{"attack": "2d6", "attack_name": "boat hook", "missile_attack": {"name": "stone", "attack": "d6"}},
        **{"active": 6, "hit_points": 6, "phase": "D6", "notes": "Category: Standard; Saving Throw: d6; Wants a fare"},
        "assumed": [
            "DR 'By armor/shield' counts as none, unless armour is set.",
            "What stands under Category, Saving Throw, Source Page is only a note, and is not played.",
        ],
    }
    assert played(rows["Moss Brute"]) == {
        **{"attack": "2d12", "attacks": [{}, {"name": "extra attack", "attack": "1d6"}]},
        **{"active": 7, "hit_points": 25, "phase": "D4", "traits": {"regeneration": {"amount": "1d4"}}},
        "not_played": ["Regeneration (not in sunlight)"],
    }
    assert played(rows["Salt Witch — Elder"]) == {
        **{"attack": "d4", "missile_attack": "3d8"},
        **{"attacks": [{}, {"name": "Nails", "attack": "d4"}], "active": 12, "hit_points": 20, "armour": "d8"},
        **{"phase": "D8", "traits": {"flight": True}, "not_played": ["Brine curse"]},
    }
    assert [rows[f"Hollow, the (row {number})"]["attack"] for number in (5, 7)] == ["d8", "2d8"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Sky Serpent", "row 6: foes.Sky Serpent.attack: .* is a range.* set attack in"),
        ("Lamp Ghost", "row 8: .* no hit points.* set hit_points in"),
        ("Hollow, the", "is also the name in row 5"),
    ],
)
def test_using_an_unfinished_row_says_which_key_to_set(name, message):
    with pytest.raises(ys.InputError, match=message):
        ys.load({"system": "eldritch", "rosters": [str(FOLDER / "bestiary.csv")], "foes": {name: {}}})


def test_a_text_of_stat_blocks():
    rows = entries("stat-blocks.txt")
    assert {name: played(entry) for name, entry in rows.items()} == {
        "Mill Mouse": {"attack": "d4", "attack_name": "nip", "active": 3, "hit_points": 1, "phase": "D14"},
        "Ferry Thugs": {**played(entries("bestiary.csv")["Ferry Thug"]), "armour": "d4", "count": "4"},
        "Slag Giant": {
            **{"attack": "d12+d10", "attacks": [{}, {"name": "extra attack", "attack": "1d6"}]},
            **{"active": 10, "hit_points": 35, "phase": "D4", "traits": {"regeneration": {"amount": 3}}},
            "not_played": ["Fumes", "Smoulders"],
        },
    }
    assert dict(rows_from_text((FOLDER / "stat-blocks.txt").read_text(encoding="utf-8"), GAME)) == rows


def test_a_plain_block_assumes_nothing():
    ((_, entry),) = rows_from_text("Gull\nTY: Minor | TD: Melee d4 | HP: 4 (3/1) | BP: d6 | Special: Flight", GAME)
    assert "assumed" not in entry and entry["traits"] == {"flight": True}


def test_a_workbook_is_not_taken_for_a_scenario(tmp_path):
    (tmp_path / "mine.xlsx").write_bytes(workbook())
    with pytest.raises(ys.InputError, match="this is a roster"):
        ys.load(tmp_path / "mine.xlsx")


def test_short_headings_and_split_hit_points():
    (_, short), (_, split) = (
        rows_from_text(text, GAME)[0]
        for text in ("Name,Melee,Ranged,HP,BP\nEel,d8,d4,9 (3/6),d6", "name,attack,Hit Points,phase\nEel,d8,9 (3/6),D6")
    )
    assert split == {"attack": "d8", "active": 3, "hit_points": 6, "phase": "D6"}
    assert short == {**split, "missile_attack": "d4"}


@pytest.mark.parametrize("name", ["TY", "Type", "ST", "Saving Throw", "Lair", "BP", "notes", "Reflexes", "start.dodge"])
def test_a_column_can_be_given_any_name_that_a_header_may_have(name):
    text = "name,TD,HP,{}\nOrc,Melee 2d6,20,D6\n"
    renamed = rows_from_bytes(text.format("Mine").encode(), GAME, "", {"file": "a.csv", "columns": {"Mine": name}})
    assert renamed == rows_from_text(text.format(name), GAME)


def test_a_column_that_is_given_a_name_with_no_meaning_is_said_not_to_be_played(tmp_path):
    theirs = scenario(tmp_path, CLEAN.replace("armour", "Hide"), columns={"Hide": "protection"})
    assert "under protection is only a note" in " ".join(ys.fight(theirs, runs=10).to_markdown().split())


@pytest.mark.parametrize("error", ["#DIV/0!", "#N/A", "#REF!", "#NAME?", "#VALUE!", "#WERT!", "#¡NUM!", "Err:502"])
@pytest.mark.parametrize("column", ["attack", "hit_points", "armour", "HP", "Special Abilities"])
def test_a_spreadsheets_error_is_called_that_and_stops_only_its_row(error, column):
    cells = {"name": "Orc", "attack": "D6", "HP" if column == "HP" else "hit_points": "9", column: error}
    table = [list(cells), list(cells.values()), ["Rat", "D4", "3"]]
    for data in ("\n".join(map(",".join, table)).encode(), workbook(Mine=table)):
        mine = {"system": "eldritch", "party": PARTY, "bestiary": dict(rows_from_bytes(data, GAME))}
        assert ys.load({**mine, "foes": {"Rat": {}}}).schedule
        with pytest.raises(ys.InputError) as refusal:
            ys.load({**mine, "foes": {"Orc": {}}})
        assert f"under '{column}' holds the spreadsheet's error {error}" in str(refusal.value)


@pytest.mark.parametrize(
    ("cell", "read"),
    [
        ("55.000000000000007", "55"),
        ("55,000000000000007", "55"),
        ("54.9999999999999", "55"),
        ("-2.0000000000000004", "-2"),
        ("7.105427357601E-15", "0"),
        ("55.0001", "55.0001"),
        ("54.5", "54.5"),
    ],
)
def test_a_formulas_rounding_error_is_dropped(cell, read):
    assert rows_from_text(f"name;hit_points\nOrc;{cell}", GAME) == [("Orc", {"hit_points": read})]


def test_a_rounding_error_is_dropped_in_a_workbook_and_in_a_published_field():
    data = workbook(Mine=[["name", "attack", "HP"], ["Orc", "D6", 1234]])
    data = repacked(data, lambda part: part.replace(b">1234<", b">55.000000000000007<"))
    assert rows_from_bytes(data, GAME) == rows_from_text("name,attack,HP\nOrc,D6,55", GAME)


def test_other_columns_are_notes_in_any_game():
    assert rows_from_text("name,weapon,XP,Lair\nWolf,small,20.0,1/2", game_called("yarps")) == [
        (
            "Wolf",
            {
                "weapon": "small",
                "notes": "XP: 20; Lair: 1/2",
                "assumed": ["What stands under XP, Lair is only a note, and is not played."],
            },
        )
    ]


def test_a_workbook_gives_what_its_csv_gives(tmp_path):
    rows = [
        [float(cell) if cell.isdigit() else cell or None for cell in row] for row in csv.reader(io.StringIO(BESTIARY))
    ]
    data = workbook(About=[["My monsters"]], Monsters=rows, hidden=[["name", "attack"], ["Old", "D4"]])
    (tmp_path / "mine.xlsx").write_bytes(data)
    assert entries(tmp_path / "mine.xlsx") == dict(rows_from_bytes(data, GAME)) == entries("bestiary.csv")


def test_a_workbook_with_several_sheets_dates_and_formulas():
    header = ["name", "attack", "hit_points", "armour"]
    data = workbook(
        Hills=[["Of the hills"], header, ["Orc", "D6", "=4*5", '=""'], ["Rat", "D4", datetime.date(2027, 8, 12)]],
        Caves=[header, ["Rat", "D6", 3]],
    )
    rows = dict(rows_from_bytes(data, GAME))
    assert "no saved result" in problem_in(rows["Orc"]["hit_points"])
    assert "looks like a date" in problem_in(rows["Rat (Hills row 4)"]["hit_points"])
    assert rows["Rat (Caves row 2)"] == {"attack": "D6", "hit_points": "3"}

    def worked_out(part):
        return part.replace(b"4*5</f><v />", b"4*5</f><v>20</v>").replace(b'"D3">', b'"D3" t="str">')

    assert dict(rows_from_bytes(repacked(data, worked_out), GAME))["Orc"] == {"attack": "D6", "hit_points": "20"}


def merged(data, *ranges):
    cells = "".join(f'<mergeCell ref="{own}"/>' for own in ranges)
    end = f"</sheetData><mergeCells>{cells}</mergeCells>".encode()
    return repacked(data, lambda part: part.replace(b"</sheetData>", end))


def test_a_cell_merged_downwards_belongs_to_each_of_its_rows():
    rows = [["name", "attack", "hit_points", "armour"], ["Orc", "D6", 9, "hide"], ["Chief", None, 20], ["Rat", "D4", 1]]
    assert dict(rows_from_bytes(merged(workbook(A=rows), "B2:B3", "D2:D3", "C4:D4", "A9:XFD1048576"), GAME)) == {
        "Orc": {"attack": "D6", "hit_points": "9", "armour": "hide"},
        "Chief": {"attack": "D6", "hit_points": "20", "armour": "hide"},
        "Rat": {"attack": "D4", "hit_points": "1"},
    }


def test_pictures_and_charts_do_not_count():
    book, saved, picture = openpyxl.load_workbook(io.BytesIO(workbook(A=SMALL))), io.BytesIO(), io.BytesIO()
    PIL.Image.new("RGB", (1400, 1400)).save(picture, "png", compress_level=0)  # past the limit of a workbook
    book["A"].add_image(openpyxl.drawing.image.Image(picture), "D1")
    book.create_chartsheet().add_chart(openpyxl.chart.BarChart())
    book.save(saved)
    assert rows_from_bytes(saved.getvalue(), GAME) == [("Orc", {"attack": "D6"})]


def test_only_the_rows_in_use_are_read(tmp_path, monkeypatch):
    read, entry = [], RosterColumns.entry
    monkeypatch.setattr(RosterColumns, "entry", lambda self, cells: read.append(cells[0]) or entry(self, cells))
    schedule(tmp_path, CLEAN + "Rat,D4,3,,\n")
    assert sorted(read) == ["Orc", "Tröll"]


def test_a_row_of_totals_is_nobody():
    assert rows_from_text(CLEAN + "Total,,76,,\n", GAME) == rows_from_text(CLEAN, GAME)
    assert "Total" in dict(rows_from_text(CLEAN + "Total,D6,76,,\n", GAME))


def padded(before, element, times):
    return repacked(workbook(A=SMALL), lambda part: part.replace(before, element * times + before))


SMALL = [["name", "attack"], ["Orc", "D6"]]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"x" * 10_000_001, "limited to 10 MB"),
        (lambda: b"x" * 1_000_001, "1,000,000 characters"),
        (lambda: b"name,TD\n" + (b"Orc," + b"x" * 1001 + b"\n") * 1000, "1,000,000 characters"),
        (lambda: b"\n" * 50_001, "50,000 lines"),
        (lambda: b"TD: d6 | HP: 3" + b"".join(b" | a%d: b" % n for n in range(1000)), "1,000 different labels"),
        (lambda: b"name,TD\n" + b"Orc,d6\n" * 5001, "limited to 5,000 stat blocks"),
        (lambda: b"TD: d6 | HP: 3\n" * 5001, "limited to 5,000 stat blocks"),
        (lambda: b"A title\n" * 100 + b"name,attack", "first 100 rows"),
        (lambda: b"name" + b",x" * 1000, "limited to 1,000 columns"),
        (lambda: repacked(workbook(A=SMALL), lambda part: part + b" " * 600_000), "5 MB unpacked"),
        (lambda: repacked(workbook(A=SMALL), lambda part: part.replace(b'r="2"', b'r="999999999"')), "cells"),
        (lambda: padded(b"</sheetData>", b"<row/>", 250_001), "250,000 elements"),
        (lambda: padded(b"</cellXfs>", b"<xf/>", 25_001), "25,000 of them"),
        (lambda: merged(workbook(A=SMALL * 500), *["A1:A999"] * 300), "250,000 cells"),
        (lambda: workbook(A=SMALL)[:-30], "cannot be read as a workbook"),
    ],
)
def test_limits(make, message):
    with pytest.raises(ys.InputError, match=f"^mine.*{message}"):
        rows_from_bytes(make(), GAME, "mine")


@pytest.mark.parametrize("kind", ["csv", "text", "workbook"])
def test_damaged_files_give_rows_or_our_error(kind):
    rng, read = random.Random(1), 0

    def damaged(data, chance=1):
        data = bytearray(data)
        for _ in range(rng.randint(1, 4) if rng.random() < chance else 0):
            place = rng.randrange(len(data))
            data[place : place + rng.randint(0, 3)] = rng.choice([b"", b"9", b",", b'"', b"\n", b"(", b"<", b"\xff"])
        return bytes(data)

    files = {
        "csv": BESTIARY.encode(),
        "text": (FOLDER / "stat-blocks.txt").read_bytes(),
        "workbook": workbook(A=list(csv.reader(io.StringIO(BESTIARY)))),
    }
    for _ in range(60):
        data = repacked(files[kind], lambda part: damaged(part, 0.2)) if kind == "workbook" else damaged(files[kind])
        try:
            rows = rows_from_bytes(data, GAME)
        except ys.InputError:
            continue
        read += bool(rows)
        for _, entry in rows:
            with contextlib.suppress(ys.InputError):
                ys.load(
                    {"system": "eldritch", "party": {"Dummy": {"attack": 0, "toughness": 12}}, "foes": {"Foe": entry}}
                )
    assert 5 < read < 60


def test_random_workbooks_give_what_their_csv_gives():
    rng = random.Random(2)
    header = ["name", "TD", "HP", "armour", "Lair"]
    values = [None, None, "D6", " 2d6 ", "9 (3/6)", "hide", "—", 0, 7, 20.0, 2.5, True, datetime.date(2027, 1, 2)]
    for _ in range(20):
        rows = [[rng.choice(["Eel", "Pike", 13, None]), *rng.choices(values, k=4)] for _ in range(6)]
        above, text = rng.choice([[], [["A title"], []]]), io.StringIO()
        csv.writer(text).writerows([*above, header, *rows])
        assert rows_from_bytes(workbook(A=[*above, header, *rows]), GAME) == rows_from_text(text.getvalue(), GAME)


@pytest.mark.parametrize(("file", "usable"), [("bestiary.csv", 3), ("stat-blocks.txt", 3)])
def test_every_usable_row_fights_and_does_damage(file, usable):
    names = [name for name, entry in entries(file).items() if not any(map(problem_in, entry.values()))]
    assert len(names) == usable
    dummy = {"Dummy": {"attack": 0, "hit_points": 5}}
    for name in names:
        table = {"system": "eldritch", "rosters": [str(FOLDER / file)], "party": dummy, "foes": {name: {}}}
        assert ys.fight(table, runs=20).measure("foes").value == 1


@pytest.mark.parametrize(
    ("forms", "distance", "damage"),
    [
        ("Melee d1+1, Natural d1+2, Ranged d1", 0, [3, 3]),
        ("Melee d1+1, Natural d1+2, Ranged d1", 1, [1, 3]),
        ("Melee d1+1, Ranged d1, Arcane d1+3", 1, [4, 4]),
        ("Melee d1+1", 1, [0, 2]),
        ("Melee d1+1, Ranged d1 | EA: d1+4 (rake after hit)", 1, [1, 7]),
    ],
)
def test_he_uses_the_best_form_that_he_can_use_now(forms, distance, damage):
    rows = dict(rows_from_text(f"Imp\nTD: {forms} | HP: 9 | BP: d6", GAME))

    def falls(hit_points, rounds):
        sides = {"party": {"Dummy": {"attack": 0, "hit_points": hit_points}}, "foes": rows}
        table = {"system": "eldritch", "distance": distance, "rules": {"max_rounds": rounds}, **sides}
        return ys.fight(table, runs=2).measure("foes").value == 1

    assert not falls(damage[0] + 1, 1)
    assert falls(sum(damage), 2) and not falls(sum(damage) + 1, 2)


@pytest.mark.parametrize(
    ("mended", "source"),
    [({"armour": "plate"}, r"mine\.csv, row 2: foes\.Orc\.hit_points"), ({"hit_points": "many"}, r"^foes\.Orc\.hit_")],
)
def test_a_bad_value_is_blamed_on_where_it_was_written(tmp_path, mended, source):
    with pytest.raises(ys.InputError, match=source):
        ys.load(scenario(tmp_path, CLEAN.replace("20", "lots")) | {"bestiary": {"Orc": mended}})
