"""How soon input just past each stated limit is refused, under a memory cap."""

import base64
import io
import json
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
import zlib
from pathlib import Path

import openpyxl

MEMORY = 1_500_000_000  # bytes of address space
SECONDS = 2
FIGHT = ["-m", "yarps_sim", "fight", "a.toml", "--runs", "10", "--workers", "1"]
PAGE = ["-m", "yarps_sim", "app", "a.toml", "--no-browser", "--port", "0"]
LINK = [
    "-c",
    "import pathlib; from yarps_sim.app.drafts.links import open_link; open_link(pathlib.Path('link').read_text())",
]
HERO = 'system = "eldritch"\nparty.Hero = { attack = "D8", toughness = 12 }\n'
DUEL = HERO + 'foes.Orc.attack = "D6"\nfoes.Orc.hit_points = 12\n'
BLOCK = "Orc\nTD: d6 | HP: 3\n"


def numbered(pattern, count, joint="\n"):
    return joint.join(pattern.replace("#", str(number)) for number in range(count))


def scenario(lines, start=DUEL):
    return FIGHT, {"a.toml": start + lines}


def command(line, contents=None):
    return ["-m", "yarps_sim", *line.split()], contents or {}


def attack(dice):
    return scenario(f'foes.Orc = {{ attack = "{dice}", toughness = 12 }}', HERO)


def script(text):
    return scenario(f'rules.own = true\ntraits.own.attack = """{text}"""')


def roster(content, name="a.csv"):
    return FIGHT, {"a.toml": f'{HERO}rosters = ["{name}"]\n[foes.Orc]', name: content}


def series(foes, last):
    """100 encounters, of which only the last is past a limit."""
    encounters = [f"[encounters.E{number}.foes]\n{foes(number)}\n" for number in range(100)]
    return scenario("".join(encounters) + last, HERO)


def workbook(before=b"", inserted=b"", sheets=1, rows=1):
    """A small one, with some XML put into it."""
    book, saved, packed = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in [["name", "attack", "hit_points"], *[["Orc", "D6", 3]] * rows]:
        book.active.append(row)
    for _ in range(sheets - 1):
        book.create_sheet()
    book.save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(before, inserted + before, 1))
    return roster(packed.getvalue(), "a.xlsx")


def link(runs=None, **keys):
    held = json.dumps({"table": {"system": "eldritch", **keys}, "seed": None, "runs": runs})
    return LINK, {"link": "#fight=" + base64.urlsafe_b64encode(zlib.compress(held.encode())).decode()}


def files():
    same = numbered('F# = { attack = "D6+#", toughness = 12 }', 499)
    yield "a file of 10 MB", "10 MB", scenario("#" * 10_000_000)
    included = dict.fromkeys(numbered("#.toml", 100).split(), "")
    yield "100 files", "100 files", (FIGHT, {"a.toml": f"{DUEL}include = {list(included)}", **included})
    yield "100 rosters", "100 rosters", scenario(f"rosters = {['eldritch-bestiary'] * 101}")
    yield "20 levels of tables", "20 levels", scenario(f"notes = {'[' * 21}{']' * 21}")
    yield "20 levels, in one key", "20 levels", scenario(f"{'a.' * 1_000_000}a = 1")
    yield "500 combatants", "limit of 500", scenario("foes.Orc.count = 500")
    yield "500 combatants, all different", "limit of 500", scenario(numbered('foes.F#.attack = "D6+#"', 499))
    yield "500 combatants, rolled", "500", scenario('foes.Orc.count = "D501"')
    one_more = 'Last = { attack = "D6", toughness = 12 }'
    yield "500 combatants, in the last of 100 like encounters", "limit of 500", series(lambda _: same, one_more)
    yield (
        "500 combatants, in the last of 100 unlike encounters",
        "limit of 500",
        series(lambda number: same.replace("D6", f"D{number + 1}"), one_more),
    )
    yield "100 encounters", "100 encounters", scenario(numbered('encounters.E#.foes.Orc.attack = "D6"', 101), HERO)
    yield "10,000 rounds", "10,000", scenario("rules.max_rounds = 10_001")
    yield "a pool of 1,000,000", "1,000,000", scenario("foes.Orc.active = 1_000_001")
    yield "100 attacks", "100 attacks", scenario(f"foes.Orc.attacks = [{'{},' * 101}]")
    yield "50 spells", "to 50", scenario(f'foes.Orc.spells = "{"harm;" * 50}harm"')
    yield "200 chains", "200 chains", scenario(f"foes.Orc.abilities = {['Melee D6'] * 201}")
    yield "200 extra abilities", "to 200", scenario(f"rules.extra_abilities = {['Luck'] * 201}")
    yield "a formula of 200 characters", "200 characters", scenario(f'rules.pools.dodge = "{"1+" * 100}1"')
    yield "1,000 dice", "1,000 dice", attack("1001D6")
    yield "1,000 sides", "1,000 sides", attack("D1001")
    yield "50 levels of brackets in dice", "50 levels", attack(f"{'(' * 51}D6{')' * 51}")
    yield "dice of 10,000 characters", "10,000 characters", attack(f"{'1+' * 5000}1")
    yield "a frontage of 20", "20", scenario("frontage = 21")
    yield "an objective of 2,000 characters", "2,000 characters", scenario(f'wins = "{"1" * 2001}"')
    yield "an arrival of 40 levels", "40 levels", scenario(f'foes.Orc.arrives = "{"not " * 39}round"')
    yield "a chance of 100% to avoid a fight", "from 0 to 1", scenario('avoid_check = "101%"')
    yield "a roll of 250,000,000", "250,000,000", attack("250000001")


def scripts():
    yield "a script of 2,000 characters", "2,000 characters", script("#" * 2001)
    yield "a script of 40 levels", "40 levels", script(f"threat += {'1 + ' * 39}1")
    yield "a condition of 2,000 characters", "2,000 characters", scenario(f'foes.Orc.flees = "{"1" * 2001}"')
    yield "a condition of 40 levels", "40 levels", scenario(f'foes.Orc.flees = "{"not " * 39}round"')
    long = "threat += 1\\n" * 166
    yield "100,000 characters of scripts", "100,000 characters", scenario(numbered(f'traits.t#.attack = "{long}"', 51))
    yield "100 traits in a scenario", "100 traits", scenario(numbered('traits.t#.about = "A trait."', 101))
    defined = numbered('traits.t#.about = "A trait."', 100)
    had = f'\nfoes.Orc.traits = "cleave; {numbered("t#", 100, "; ")}"'
    yield "100 traits of one combatant", "100 traits", scenario(defined + had)
    settings = numbered("traits.own.settings.s# = 1", 101)
    yield "100 settings", "100 settings", scenario(f'traits.own.about = "A trait."\n{settings}')
    attacks = f"\nfoes.Orc.attacks = [{'{},' * 100}]"
    idle = "if 0: threat += 1\\n" * 110
    scripted = f'rules.own = true\ntraits.own.attack = "{idle}"'
    yield "20,000 steps in a turn, of script alone", "20,000 steps", scenario(scripted + attacks)
    busy = "threat += me.toughness\\n" * 80
    heavy = f'traits.own.attack = "{busy}"\n'

    def unlike(start):
        return numbered(
            start + 'F# = { attack = "D6", toughness = 12, attacks = [{ name = "a#" }, {}], traits = ["own"] }', 300
        )

    yield "100,000 steps in an encounter", "100,000 steps", scenario(heavy + unlike("foes."))
    plain = numbered('encounters.E#.foes.Orc = { attack = "D6", toughness = 12, count = 1# }', 99)
    last = f"{heavy}{plain}\n{unlike('encounters.Last.foes.')}"
    yield "100,000 steps, in the last of 100 encounters", "100,000 steps", scenario(last, HERO)
    crowd = 'foes.Orc = { attack = "D6", toughness = 12, count = 490, attacks = 50, traits = ["own"] }'
    yield "5,000,000 steps in a round", "5,000,000", scenario(heavy + crowd, HERO)
    yield "traits in a text of 10,000 characters", "10,000 characters", scenario(f'foes.Orc.traits = "{"," * 10_001}"')
    yield "100 shared counters", "100 settings", scenario(numbered("traits.own.shared.s# = 1", 101))
    yield "a setting of 250,000,000", "250,000,000", scenario("rules.regeneration = 250_000_001")
    yield "a number of a billion", "1,000,000,000", script("threat = 1000000001")
    yield "a result of a billion", "1,000,000,000", script("threat = 1000000000 + threat")


def rosters():
    yield "a roster of 10 MB", "10 MB", roster("name,attack\n" + "Orc,D6\n" * 1_430_000)
    yield "1,000 columns", "1,000 columns", roster(f"name,{numbered('c#', 1000, ',')}")
    yield "99 rows above the header", "first 100 rows", roster("A title\n" * 100 + "name,attack\nOrc,D6")
    yield "5,000 rows of stat blocks", "5,000 stat blocks", roster(f"name,TD,HP\n{numbered('Orc #,d6,3', 5001)}")
    yield "5,000 rows with notes", "5,000 stat blocks", roster(f"name,attack,Lair\n{numbered('Orc #,d6,a', 5001)}")
    rows = f"name,attack,hit_points,armour\n{numbered('Beast #,2D6+1,20,hide', 360_000)}\nOrc,D6,1000001,hide"
    yield "a pool of 1,000,000, in the last row of 10 MB", "1,000,000", roster(rows)


def stat_blocks():
    full = "Orc # (Standard) x3\nTY: Standard | TD: Melee 2d6 (gaff), Ranged d6 | EA: d4 | HP: 20 (8/12) | BP: 6 (d6)\n"
    yield "5,000 stat blocks", "5,000 stat blocks", roster(numbered(full, 5001), "a.txt")
    yield "1,000,000 characters of stat blocks", "1,000,000 characters", roster(BLOCK.ljust(1_000_001), "a.txt")
    rows = numbered(f"Orc #,3,{'d6 ' * 333}d6", 1000)
    yield "the same, in a spreadsheet", "1,000,000 characters", roster(f"name,HP,TD\n{rows}")
    yield "a field of 2,000 characters", "2,000 characters", roster(f"{BLOCK}Special: {'a' * 2001}", "a.txt")
    yield "50,000 lines", "50,000 lines", roster(BLOCK + "Prose.\n" * 49_999, "a.txt")
    yield "1,000 labels", "1,000 different labels", roster(numbered(full, 4000) + numbered("a#: b", 994), "a.txt")


def workbooks():
    end = b"</sheetData>"
    yield "a workbook of 5 MB", "5 MB unpacked", workbook(end, b" " * 5_000_000)
    yield "100 sheets", "100 sheets", workbook(sheets=101)
    wide = b"".join(b'<row r="%d"><c r="ALL%d"><v>1</v></c></row>' % (row, row) for row in range(3, 253))
    yield "250,000 cells", "250,000 cells", workbook(end, wide)
    merged = b"<mergeCells>" + b'<mergeCell ref="A2:A4"/>' * 200_000 + b"</mergeCells>"
    yield "250,000 cells, in 200,000 merged ranges", "250,000 cells", workbook(b"<pageMargins", merged, rows=3)
    yield "250,000 elements", "250,000 elements", workbook(end, b"<row/>" * 250_000)
    yield "25,000 elements of style", "25,000 of them", workbook(b"</cellXfs>", b"<xf/>" * 25_000)


def links():
    yield "a link that holds 2 MB", "2 MB", link(notes="a" * 2_000_000)
    yield "300 kinds of combatant in a link", "300 kinds", link(foes={f"F{number}": {} for number in range(301)})
    yield "100 encounters in a link", "100 encounters", link(encounters={f"E{number}": {} for number in range(101)})
    yield "20 levels in a link", "20 levels", link(notes=json.loads("[" * 21 + "]" * 21))
    yield "1,000,000 fights in a link", "1,000,000", link(runs=1_000_001)
    yield "a file of 2 MB on the page", "2 MB", (PAGE, {"a.toml": DUEL + "#" * 2_000_000})
    creatures = numbered('bestiary.B#.attack = "D6"', 2001)
    yield "2,000 creatures on the page", "2,000 creatures", (PAGE, {"a.toml": DUEL + creatures})


def questions():
    count = "foes.Orc.count"
    yield "100,000 cells in a sweep", "100,000", command("sweep orcs --vary foes.Orc.hit_points=1..100001")
    yield "2,000 values to tune", "2,000", command("tune orcs --vary foes.Orc.hit_points=1..2001 --goal defeat<=5%")
    yield "200 variants", "200", command(f"compare orcs {numbered(f'--variant {count}=#', 201)}")
    yield "20 goals", "20", command(f"tune orcs --vary {count}=1..3 {numbered('--goal defeat<=1#%', 21)}")
    yield "50 variants in a playtest", "50", command(f"playtest eldritch {numbered('--variant rules.cost=#', 51)}")
    yield "100 scenarios in a playtest", "100", command(f"playtest eldritch --variant rules.cost=1 {'orcs ' * 101}")
    yield "50 scenarios to weigh", "50", command(f"weights {'orcs ' * 51}")
    yield "a budget of 1,000 for prices", "1,000", command("prices eldritch --budgets 1001")
    study = numbered('sections.s# = { command = "roll", expression = "d6" }', 101)
    yield "100 sections in a study", "100", command("report a.study.toml -o a.html", {"a.study.toml": study})


def searches():
    hard, knob = "--goal danger=hard", "--vary rules.threat_bonus"
    yield "20 tags to suggest by", "20", command(f"suggest orcs {hard} {numbered('--tag t#', 21)}")
    yield "one creature to suggest with", "one creature", command(f"suggest orcs {hard} --with Orc --with Ogre")
    yield "20 parties to rate for", "20", command(f"rate {'orcs ' * 21}")
    yield "5,000 mixes", "5,000", command("rate orcs --mixes 5001")
    rows = numbered('bestiary.Beast#x = { attack = "D6", hit_points = 9 }', 501)
    yield "500 creatures to rate", "500", command("rate a.toml", {"a.toml": f'include = ["eldritch-party"]\n{rows}'})
    groups = numbered('foes.F# = { attack = "D6", toughness = 12 }', 100)
    yield "100 groups to plan for", "100", command("tactics a.toml --for foes", {"a.toml": DUEL + groups})
    yield "200 paths that a plan keeps", "200", command(f"tactics orcs {numbered('--keep party.*.line', 201)}")
    yield "20 knobs", "20 knobs", command(f"balance eldritch {numbered('--vary rules.r#=1,2', 21)}")
    yield "100 values of knobs", "100 values", command(f"balance eldritch {knob}=1..101")
    yield "25,000 fights times values", "25,000", command(f"balance eldritch {knob}=1..13 --fights 2000")
    yield "5 knobs in a suggestion", "to 5", command("balance eldritch --goal rounds<=5 --changes 6")
    yield "2,000 fights to balance", "2,000", command("balance eldritch --fights 2001")
    yield "100 scenarios to balance", "100", command(f"balance eldritch {'orcs ' * 101}")
    gear = "--keep weapon=axe,spear,club,mace --keep armour=hide,chain"
    yield "6 combinations of gear", "6 combinations", command(f"builds eldritch --budget 10 {gear}")
    twice = numbered("--variant rules.hits_to_down=#", 2)
    yield "one variant for builds", "one variant", command(f"builds yarps {twice}")
    study = f'sections.s = {{ command = "fight", scenario = "duel", expect = ["{"party + " * 10}party > 0"] }}'
    yield "10 terms in a claim", "10", command("report a.study.toml -o a.html", {"a.study.toml": study})


KINDS = (files, scripts, rosters, stat_blocks, workbooks, links, questions, searches)


def refusal(arguments, contents):
    """The last of what the command complains of, its seconds, and its seconds of CPU."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))

    def cpu():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    with tempfile.TemporaryDirectory() as folder:
        for name, content in contents.items():
            Path(folder, name).write_bytes(content if isinstance(content, bytes) else content.encode())
        start, cpu_before = time.perf_counter(), cpu()
        try:
            ran = subprocess.run(
                [sys.executable, *arguments], cwd=folder, preexec_fn=cap, capture_output=True, text=True, timeout=30
            )
            # A link is opened in Python, so its message ends a traceback.
            complaint = ran.stderr if ran.returncode == 2 else ran.stderr.partition("errors.InputError: ")[2]
        except subprocess.TimeoutExpired:
            complaint = ""
        return complaint, time.perf_counter() - start, cpu() - cpu_before


def refusals(kinds=KINDS):
    for kind in kinds:
        for name, words, (arguments, contents) in kind():
            complaint, took, cpu = refusal(arguments, contents)
            target = f"at most {SECONDS}"
            if words not in complaint:
                target += f", missed: not refused with {words!r}"
            elif took > SECONDS:
                target += ", missed"
            print(f"| past {name} | {took:.2f} s, {cpu:.2f} s of CPU | {target} |", flush=True)


if __name__ == "__main__":
    refusals([kind for kind in KINDS if kind.__name__ in sys.argv] or KINDS)
