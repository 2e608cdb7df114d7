"""`replay`: one of the simulated fights, blow by blow."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from operator import attrgetter
from typing import NamedTuple, Unpack

import numpy as np

from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import Table
from yarps_sim.combat.shape import FOES, OUTCOMES, PARTY
from yarps_sim.engine.simulate.listeners import Event, Log
from yarps_sim.engine.simulate.play import play
from yarps_sim.engine.tally import Tally
from yarps_sim.games.api.validation import read_whole
from yarps_sim.questions.fight.story import where_it_stands
from yarps_sim.questions.fight.view import understood
from yarps_sim.questions.replay.narration import WINNERS, in_words
from yarps_sim.questions.shared.options_help import SIMULATION_ONLY, options_help
from yarps_sim.results.document import Document, Lines
from yarps_sim.results.listing import Listing
from yarps_sim.results.result import Rows, footer
from yarps_sim.sampling.counters import Counts, Variant
from yarps_sim.sampling.playing import load_planned
from yarps_sim.sampling.sampler import sample_one
from yarps_sim.sampling.work import Options, Work, usual_runs
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.stats.phrases import counted, listed

STANDS_OUT = ("falls", "dies")  # the kinds of event that a summary gives, and that the GM's page marks
MOST_FALLS = 8  # in a summary


class KindOfFight(NamedTuple):
    """How a fight went for the party."""

    outcome: int
    dead: int
    down: int
    rounds: int


def _typical(counts: Counter[KindOfFight]) -> KindOfFight:
    """Pick the likeliest outcome, then the likeliest deaths and downs within it, and then the median length."""
    kinds = sorted(counts)
    for part in map(attrgetter, ("outcome", "dead", "down")):
        totals = Counter[int]()
        for kind in kinds:
            totals[part(kind)] += counts[kind]
        likeliest = max(totals, key=totals.__getitem__)
        kinds = [kind for kind in kinds if part(kind) == likeliest]
    so_far = list(accumulate(counts[kind] for kind in kinds))
    return kinds[bisect_left(so_far, so_far[-1] / 2)]


def _count_kinds(variants: Sequence[Variant], seed: int) -> list[Counts]:
    """Count the fights of each `KindOfFight`. A key is the kind, followed by the number of its first fight."""
    ((schedule, fights, _),) = variants
    record = play(schedule, seed, fights, follow=True).record
    assert record
    columns = (record.outcome, record.deaths, record.fallen, record.rounds)
    codes = np.ravel_multi_index(columns, [int(column.max()) + 1 for column in columns])
    _, firsts, counts = np.unique(codes, return_index=True, return_counts=True)
    keys = [(*(int(column[first]) for column in columns), fights[first]) for first in firsts.tolist()]
    return [([Tally(zip(keys, counts.tolist(), strict=True))], Tally())]


def _choose(work: Work, scenario: Scenario, runs: int, worst: bool) -> int:
    """The number of the first fight of the worst kind, or of the typical one."""
    counts, first = Counter[KindOfFight](), dict[KindOfFight, int]()
    with work.sampling(runs):
        (kinds,) = sample_one(work, scenario.schedule, runs, _count_kinds).tallies
    for (*kind, number), count in kinds.items():
        counts[KindOfFight(*kind)] += count
        first.setdefault(KindOfFight(*kind), number)
    if worst:
        return first[min(first, key=lambda kind: (-kind.dead, -kind.down, kind.rounds, first[kind]))]
    return first[_typical(counts)]


def _row(event: Event, text: str) -> Table:
    return {
        "round": event.round if event.round >= 0 else None,
        "kind": event.kind,
        "actor": event.actor and event.actor.name,
        "target": event.target and event.target.name,
        "text": text,
    }


def _told(scenario: Scenario, log: Log) -> tuple[list[Lines], Rows]:
    """The lines of each round, and a row for each event."""
    blocks, rows = [], []
    for encounter, events in zip(scenario.encounters, log.events, strict=False):
        where = {"encounter": encounter.name} if scenario.is_series else {}
        for number, of_the_round in groupby(events, lambda event: event.round):
            heading = {0: "Beforehand", -1: "Afterwards"}.get(number, f"Round {number}")
            if scenario.is_series:
                heading = f"{encounter.name}: {heading}"
            round_rows = [where | _row(event, in_words(event, scenario.game, encounter)) for event in of_the_round]
            blocks.append(Lines(heading, [row["text"] for row in round_rows]))
            rows += round_rows
    return blocks, rows


def _falls(scenario: Scenario, log: Log) -> Iterator[str]:
    """A sentence for each side on who went down and when, for each encounter in which anyone of the party did."""
    for encounter, events in zip(scenario.encounters, log.events, strict=False):
        for side, whose in ((PARTY, "Of the party"), (FOES, "Of the foes")):
            falls = [
                f"{event.target.name} {'dies' if event.facts.get('dead', True) else 'goes down'}"
                + (f" in round {event.round}" if event.round > 0 and not encounter.hazard else "")
                for event in events
                if event.kind in STANDS_OUT and event.target and event.target.side == side
            ]
            if falls and not (side == FOES and scenario.is_series):
                yield f"{encounter.name if scenario.is_series else whose}: {listed(falls, MOST_FALLS)}."


@options_help(SIMULATION_ONLY)
def replay(
    scenario: Source, run: int | None = None, *, worst: bool = False, typical: bool = False, **options: Unpack[Options]
) -> Listing:
    """Tell one simulated fight, blow by blow.

    Args:
        scenario: A file's path, an example's name, a dict shaped like a file, or a `Scenario`.
        run: The fight's number, counted from 0, among those that `fight` plays with the same seed.
        worst: Tell the fight that went worst for the party.
        typical: Tell a fight with the likeliest ending. This is the default.

    Returns:
        A listing with the fight's `run`, `outcome`, `rounds` and `events`, and how many of the party are `down` and
        `dead`.

    Example:
        >>> import yarps_sim as ys
        >>> story = ys.replay("duel", run=3)
        >>> story.outcome == ys.records("duel", runs=10).fights.outcome[3]
        True
    """
    if sum([run is not None, worst, typical]) > 1:
        raise InputError("give only one of --run, --worst and --typical.")
    with Work(**options) as work:
        if work.exact or work.precision:
            raise InputError("a replay is of one simulated fight: it has no exact form and no precision.")
        loaded = load_planned(work, scenario)
        if run is None:
            runs = work.runs or usual_runs(loaded.schedule)
            number = _choose(work, loaded, runs, worst)
            which = f"Fight {number:,}, {'the worst' if worst else 'a typical one'} of {runs:,}."
        else:
            with at("run"):
                number = read_whole(run, 0, 10**18)
            which = f"Fight {number:,}."
    played = play(
        loaded.schedule, work.seed, range(number, number + 1), follow=True, listen=lambda: [Log(loaded.schedule)]
    )
    record, (log,) = played.record, played.listeners
    assert record and isinstance(log, Log)
    blocks, rows = _told(loaded, log)
    outcome, dead, down, rounds = (
        int(column[0]) for column in (record.outcome, record.deaths, record.fallen, record.rounds)
    )
    losses = f"{down} of the party down and {dead} dead{' from now on' if loaded.encounters[0].now else ''}"
    ending = f"{WINNERS[outcome]} after {counted(rounds, 'round')}, with {losses}."
    source = footer(f"fight {number}", work.seed, loaded.ruleset).replace("; ± is sampling error (95%)", "")
    data = {
        "run": number,
        "seed": work.seed,
        "outcome": OUTCOMES[outcome],
        "rounds": rounds,
        "down": down,
        "dead": dead,
        "events": rows,
    }
    return Listing(
        Document(
            loaded.title,
            [ending, *where_it_stands(loaded), *_falls(loaded, log), *filter(None, [loaded.plan.words]), which],
            [understood(loaded), *blocks],
            source,
        ),
        data,
        rows,
        simulated=True,
    )
