"""The CPU time of every action and answer of the GM's page, through `page.respond`. See docs/speed.md."""

import base64
import json
import multiprocessing
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from workloads import WORKLOADS

from yarps_sim.app.actions import ACTIONS
from yarps_sim.app.drafts import links
from yarps_sim.app.drafts.draft import MOST_ROWS, Draft
from yarps_sim.app.hosts.folder import Folder
from yarps_sim.app.page import respond
from yarps_sim.scenarios.files.finding import bundled
from yarps_sim.scenarios.files.write_toml import to_toml

BEASTS = "name,attack,hit_points,armour\n" + "".join(
    f"Beast {number},2D6+{number % 7},{10 + number % 40},hide\n" for number in range(MOST_ROWS - 2)
)
AMBUSH = bundled(".toml")["ambush"].read_text(encoding="utf-8")
CASES = {  # a scenario's file, and the GM's own bestiary
    "`ambush`": (AMBUSH, ""),
    "`evening`": (bundled(".toml")["evening"].read_text(encoding="utf-8"), ""),
    "100 combatants": (to_toml(WORKLOADS["eldritch-horde"]), ""),
    "`ambush` with 2,000 creatures": (AMBUSH, BEASTS),
}
ANSWERS = {  # what the page shows, and the slot that is filled
    "changes that make it easy": ({"tab": "balance", "want": "easy"}, "adjust"),
    "the danger for each number": ({"tab": "balance"}, "ladder"),
    "a typical fight": ({"tab": "story"}, "story"),
    "the worst fight": ({"tab": "story", "is_worst": True}, "story"),
    "the card, after the verdict": ({"tab": "card"}, "card"),
}


def _chosen(name, text):
    return {name: base64.b64encode(text.encode()).decode()}


def _actions(draft, text):
    hero, side = ["party", 0], ["encounters", 0, "foes"] if "encounters" in draft.table else ["foes"]
    foe, amount = [*side, 0], {"kind": "amount", "gives": None}
    yield from ((f"show {tab}", {"do": "show", "tab": tab}) for tab in ("build", "balance", "story", "rules", "card"))
    yield from ((f"show {name}", {"do": "show", "dialog": name}) for name in ("new", "open", "save", "share"))
    yield "show a hero's form", {"do": "show", "open": hero}
    yield "show the bestiary", {"do": "show", "picker": side}
    details = {
        "search": {"value": "o"},
        "set": {"at": foe, "key": ["hit_points"], "value": "33", **amount},
        "set_setting": {"at": [], "key": ["rules", "poison", "turns"], "value": "2", **amount},
        "step": {"at": foe, "by": 1},
        "rename": {"at": hero, "value": "Hild"},
        "remove": {"at": hero},
        "move": {"at": hero, "by": 1},
        "copy": {"at": foe},
        "keep": {"at": foe},
        "forget": {"name": "Beast 7"},
        "create": {"side": side},
        "pick": {"side": side, "name": "Ogre", "source": "Bundled"},
        "paste": {"side": side, "text": draft.game.forms.stat_block},
        "bring": {"side": side, "files": _chosen("beasts.csv", BEASTS)},
        "add_encounter": {"is_hazard": False},
        "full_rest": {"at": ["encounters", 1]},
        "apply": {"changes": {"party.*.armour": "chain"}, "words": ""},
        "want_for_hero": {"part": "hero", "value": next(iter(draft.table["party"]))},
        "let_the_party_plan": {"value": False},
        "download_to_share": {"name": "shared"},
        "recover": {"state": draft.to_json()},
        "replace_namesakes": {"clashes": {}},
        "download_bestiary": {},
        "change_hero": {"side": [*side[:-1], "party"], "value": next(iter(draft.table["party"]))},
        "use_foes": {"side": side, "foes": {"Rat": {"attack": "D4", "hit_points": 3}}, "words": "a rat"},
        "new": {"system": "yarps"},
        "new_foes": {},
        "run": {"at": [], "move": "begin"},
        "open_example": {"name": "coven"},
        "open_file": {"name": "fight.toml"},
        "open_chosen": {"files": _chosen("fight.toml", text)},
        "open_link": {"link": links.fragment(draft)},
        "download": {"name": "saved"},
        "save": {"name": "saved", "replacing": True},
    }
    left_out = ["show", *(() if "encounters" in draft.table else ("full_rest", "change_hero"))]
    yield from ((name, {"do": name, **details[name]}) for name in ACTIONS if name not in left_out)


def _times(text, beasts):
    """By action or answer, the seconds of its first time in this process and of its second."""
    times = {}

    def send(name, **message):
        message, start = json.dumps(message), time.process_time()
        reply = respond(message, folder)
        times.setdefault(name, []).append(time.process_time() - start)
        assert 'class="mistake"' not in reply.replace("\\", ""), name
        return json.loads(reply)

    def changed(state, **action):
        return json.loads(respond(json.dumps({"state": state, "view": {}, "action": action}), folder))

    with tempfile.TemporaryDirectory() as place:
        folder = Folder(place)
        folder.write("fight.toml", text)
        state = send("the first page", state=None, view={}, action={"do": "open_file", "name": "fight.toml"})["state"]
        if beasts:
            state = changed(state, do="bring", side=["foes"], files=_chosen("beasts.csv", beasts))["state"]
        for seed in (1, 2):  # with another title and other dice, as no two clicks ask for just the same
            for key, value in (("title", f"Fight {seed}"), ("seed", str(seed))):
                state = changed(state, do="set", at=[], key=[key], kind="amount", gives=None, value=value)["state"]
            first, *_, last = (job for job in changed(state, do="show")["jobs"] if job["slot"] == "verdict")
            send("a first look at the verdict", state=state, job=first)
            send("the full verdict", state=state, job=last)
            for name, (view, slot) in ANSWERS.items():
                *looks, whole = (job for job in changed(state, do="show", **view)["jobs"] if job["slot"] == slot)
                if looks:
                    send(f"a first look at {name}", state=state, job=looks[0])
                send(name, state=state, job=whole)
            for name, action in _actions(Draft.from_json(state), text):
                view = {"picker": ["party"]} if name == "search" else {}
                send(name, state=state, view=view, action=action)
    return times


def page():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        columns = list(fresh.map(_times, *zip(*CASES.values(), strict=True)))
    print(f"\n| Milliseconds, cold / warm | {' | '.join(CASES)} |\n|---|{'--:|' * len(CASES)}")
    for name in dict.fromkeys(name for column in columns for name in column):
        cells = (" / ".join(f"{1000 * seconds:,.0f}" for seconds in column.get(name, ())) for column in columns)
        print(f"| {name.replace('_', ' ')} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    page()
