"""The CPU time of each tap on the Run tab in a fight of twelve, and of the odds that follow it. See docs/speed.md."""

import json
import statistics
import time

from yarps_sim.app.drafts import links
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.drafts.opening import open_file
from yarps_sim.app.drafts.tables import put
from yarps_sim.app.page import respond

TWELVE = {"ambush": ("Orc", 7), "coven": ("Skeleton", 5)}  # the foe whose count makes each a fight of twelve
TURNS = 30


def taps(heroes, foe):
    """Each turn costs someone life. Foes die one by one, and once a hero is poisoned."""
    for turn in range(TURNS):
        who = ["foes", f"{foe} {1 + turn // 6}"] if turn % 2 else ["party", heroes[turn // 2 % 4]]
        yield {"move": "step", "who": who, "key": ["toughness"], "by": -1, "amount": 7 if turn % 2 else 3}
        if turn == 10:
            yield {"move": "toggle", "who": who, "label": "Poisoned"}
        yield {"move": "next"}


def _times(name, foe, count):
    table = put(open_file(name).table, ["foes", foe, "count"], count)
    times = {"a tap": [], "a first look at the odds": [], "the settled odds, with the plan": []}

    def send(name, **message):
        start = time.process_time()
        reply = json.loads(respond(json.dumps(message)))
        times.get(name, []).append(time.process_time() - start)
        assert not reply.get("is_refused")
        return reply

    link, plan = links.fragment(Draft(table)), None
    page = send("", state=None, view={}, action={"do": "open_link", "link": link})
    for move in ({"move": "begin"}, {"move": "roll_the_rest"}, *taps(list(table["party"]), foe)):
        view = page["view"] | {"tab": "run"}
        page = send("a tap", state=page["state"], view=view, action={"do": "run", "at": [], **move})
        for name, job in zip(list(times)[1:], page["jobs"], strict=True):
            plan = send(name, state=page["state"], job=job, last_plan=plan)["slots"]["odds-plan"]
    return times


def running():
    columns = [_times(name, *foes) for name, foes in TWELVE.items()]
    print(f"\n| Milliseconds with twelve, median / most | {' | '.join(TWELVE)} |\n|---|{'--:|' * len(TWELVE)}")
    for name in columns[0]:
        cells = (f"{1000 * statistics.median(one[name]):,.0f} / {1000 * max(one[name]):,.0f}" for one in columns)
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    running()
