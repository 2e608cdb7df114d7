"""Why the party loses, and one fight blow by blow."""

from collections import Counter, defaultdict
from itertools import accumulate, islice

from yarps_sim.app.answers import playing
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.views.html import render
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.replay.falls import count_losses
from yarps_sim.questions.replay.question import STANDS_OUT, replay
from yarps_sim.results.document import Lines
from yarps_sim.results.figures import DEFEATS
from yarps_sim.sampling.sampler import sample_one
from yarps_sim.sampling.work import Work

MOST_LINES = 3_000  # of a fight that is told
MOST_FALLERS, MOST_CAUSES = 8, 3
TOO_FEW = 30  # lost fights, for their shares to mean much


def losses(draft: Draft) -> str:
    scenario, seed, runs = draft.scenario(), draft.dice()[0], playing.runs_for(draft)
    with Work(runs=runs, seed=seed, workers=1) as work:
        work.counter = count_losses
        tallies = sample_one(work, scenario.schedule, runs).tallies
    places = {
        scenario.encounters[index].name: count for (index,), count in sorted(tallies[0].under("ended in").items())
    }
    lost = sum(places.values())
    causes = defaultdict[str, Counter[str]](Counter)
    for (name, cause), count in tallies[0].under("first fall").items():
        causes[name][cause] += count
    fallers = sorted(causes, key=lambda name: -causes[name].total())[:MOST_FALLERS]
    result = FightResult(scenario, tallies, lost, seed)
    return render(
        "losses.html",
        runs=runs,
        lost=lost,
        is_few=lost < TOO_FEW,
        unit="days" if scenario.is_series else "fights",
        endings=[(result.happens(name), result.count(name)) for name in DEFEATS if result.count(name)],
        rounds=result.rounds.median if lost and not scenario.is_series else None,
        places=places.items() if scenario.is_series else [],
        fallers=[(name, causes[name].total(), causes[name].most_common(MOST_CAUSES)) for name in fallers],
        without_a_fall=lost - sum(counts.total() for counts in causes.values()),
    )


def story(draft: Draft, is_worst: bool) -> str:
    """The HTML of one replay: the worst of the verdict's fights, or a typical one from a smaller sample."""
    runs = playing.runs_for(draft, playing.SETTLED if is_worst else playing.FOR_A_LABEL)
    told = replay(draft.scenario(), worst=is_worst, runs=runs, seed=draft.dice()[0], workers=1)
    document, events = told.document(), iter(told.events)
    blocks = [block for block in document.shown if isinstance(block, Lines)]
    fitting = sum(lines <= MOST_LINES for lines in accumulate(len(block.lines) for block in blocks))
    rounds = [(block.title, list(islice(events, len(block.lines)))) for block in blocks[:fitting]]
    return render("story.html", document=document, rounds=rounds, untold=len(blocks) - fitting, stands_out=STANDS_OUT)
