"""Why the party loses, and one fight blow by blow."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import accumulate, islice

from yarps_sim.app.answers import playing
from yarps_sim.app.drafts.draft import Draft
from yarps_sim.app.views.html import render
from yarps_sim.combat.shape import FOES
from yarps_sim.questions.fight.result import FightResult
from yarps_sim.questions.replay.falls import count_losses
from yarps_sim.questions.replay.question import STANDS_OUT, replay
from yarps_sim.results.document import Lines
from yarps_sim.results.figures import DEFEATS
from yarps_sim.scenarios.plans.names import called

MOST_LINES = 3_000  # of a fight that is told
MOST_FALLERS, MOST_CAUSES = 8, 3
TOO_FEW = 30  # lost fights, for their shares to mean much


@dataclass
class Losses:
    """The fights of the verdict that the party lost: how, where and to whom, the commonest first."""

    count: int
    endings: list[tuple[str, int]]
    places: list[tuple[str, int]]  # in the order of a day
    fallers: list[tuple[str, Counter[str]]]  # who fell first, with what last hurt them
    without_a_fall: int
    rounds: int | None  # by which half of single fights were lost


def _losses(draft: Draft) -> Losses:
    scenario = draft.scenario()
    (played,) = playing.results([scenario], draft.dice()[0], playing.runs_for(draft), counter=count_losses)
    ended = sorted(played.tally.under("ended in").items())
    count = sum(times for _, times in ended)
    causes = defaultdict[str, Counter[str]](Counter)
    for (name, cause), times in played.tally.under("first fall").items():
        causes[name][cause] += times
    lost = FightResult(played.scenario, played.tallies, count, played.seed)
    endings = [(lost.happens(name).rstrip(","), int(lost.count(name))) for name in DEFEATS if lost.count(name)]
    return Losses(
        count,
        sorted(endings, key=lambda ending: -ending[1]),
        [(scenario.encounters[index].name, times) for (index,), times in ended] if scenario.is_series else [],
        sorted(causes.items(), key=lambda faller: -faller[1].total())[:MOST_FALLERS],
        count - sum(times.total() for times in causes.values()),
        lost.rounds.median if count and not scenario.is_series else None,
    )


def why(draft: Draft) -> str:
    """The commonest way to lose, in a few short sentences."""
    lost, sentences = _losses(draft), []
    if lost.count:
        ending = lost.endings[0][0].replace("the party", "it", 1)
        sentences.append(f"most often {ending}." if len(lost.endings) > 1 else f"{ending}.")
    if lost.places:
        worst = max(lost.places, key=lambda place: place[1])[0]
        sentences.append(f"The day is {'most often ' if len(lost.places) > 1 else ''}lost in {worst}.")
    if lost.fallers and lost.count >= TOO_FEW:
        name, causes = lost.fallers[0]
        cause = causes.most_common(1)[0][0]  # a foe, a trait or the hazard
        met = [one for one in draft.scenario().encounters if any(foe.name == cause for foe in one.sides[FOES])]
        to_whom = called(cause, met[0], FOES) if met else cause
        sentences.append(f"{name} is likeliest to fall first, most often to {to_whom}.")
    return render("why.html", sentences=sentences)


def losses(draft: Draft) -> str:
    lost = _losses(draft)
    return render(
        "losses.html",
        runs=playing.runs_for(draft),
        lost=lost.count,
        is_few=lost.count < TOO_FEW,
        unit="days" if draft.scenario().is_series else "fights",
        endings=lost.endings,
        rounds=lost.rounds,
        places=lost.places,
        fallers=[(name, causes.total(), causes.most_common(MOST_CAUSES)) for name, causes in lost.fallers],
        without_a_fall=lost.without_a_fall,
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
