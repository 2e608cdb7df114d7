"""`replay`: one of the simulated fights, blow by blow."""

from collections import Counter
from itertools import groupby
from typing import Unpack

from yarps_sim.base.errors import InputError, at
from yarps_sim.engine.listeners import Log
from yarps_sim.engine.pairs import kinds_of_fight
from yarps_sim.engine.simulate import play
from yarps_sim.fighting.combat import OUTCOMES
from yarps_sim.games.model import read_whole
from yarps_sim.questions.fight_view import understood
from yarps_sim.questions.narration import ENDINGS, in_words
from yarps_sim.results.document import Document, Lines
from yarps_sim.results.listing import Listing
from yarps_sim.results.result import footer
from yarps_sim.running.work import Options, Work, usual_runs
from yarps_sim.scenarios.scenario import Scenario, Source
from yarps_sim.stats.phrases import counted


def _choose(work: Work, scenario: Scenario, runs: int, worst: bool) -> int:
    counts, first = Counter[tuple[int, ...]](), dict[tuple[int, ...], int]()
    for found in work.play(kinds_of_fight, scenario.plan, [scenario.plan], range(runs)):
        for kind, (count, number) in found.items():
            counts[kind] += count
            first.setdefault(kind, number)
    if worst:
        return first[min(first, key=lambda kind: (-kind[1], -kind[2], kind[3], first[kind]))]
    # The likeliest outcome; within it the likeliest deaths, and then downs; and of those the median length.
    kinds = sorted(counts)
    for column in range(3):
        totals = Counter[int]()
        for kind in kinds:
            totals[kind[column]] += counts[kind]
        kinds = [kind for kind in kinds if kind[column] == max(totals, key=totals.__getitem__)]
    half = sum(counts[kind] for kind in kinds) / 2
    return next(first[kind] for kind in kinds if (half := half - counts[kind]) <= 0)


def replay(
    scenario: Source, run: int | None = None, *, worst: bool = False, typical: bool = False, **options: Unpack[Options]
) -> Listing:
    """Fight number `run`, counted from 0; the worst for the party; or, by default, a typical one."""
    if (run is not None) + worst + typical > 1:
        raise InputError("give only one of --run, --worst and --typical.")
    with Work(**options) as work:
        if work.exact or work.precision:
            raise InputError("a replay is of one simulated fight: it has no exact form and no precision.")
        loaded = work.load(scenario)
        runs = work.runs or usual_runs(loaded.plan)
        with at("run"):
            number = _choose(work, loaded, runs, worst) if run is None else read_whole(run, 0, 10**18)
    played = play(loaded.plan, work.seed, range(number, number + 1), follow=True, listen=lambda: [Log(loaded.plan)])
    (heard,) = played.listeners
    assert played.record and isinstance(heard, Log)
    rows, blocks = [], []
    for encounter, log in zip(loaded.encounters, heard.events, strict=False):
        for number_of_round, events in groupby(log, lambda event: event.round):
            heading = {0: "Beforehand", -1: "Afterwards"}.get(number_of_round, f"Round {number_of_round}")
            told = [(event, in_words(event, loaded.game, bool(encounter.hazard))) for event in events]
            blocks.append(
                Lines(f"{encounter.name}: {heading}" if loaded.is_series else heading, [text for _, text in told])
            )
            where = {"encounter": encounter.name} if loaded.is_series else {}
            rows += [
                {
                    **where,
                    "round": e.round if e.round >= 0 else None,
                    "kind": e.kind,
                    "actor": e.actor and e.actor.name,
                    "target": e.target and e.target.name,
                    "text": text,
                }
                for e, text in told
            ]
    outcome, rounds, down, dead = (
        int(row[0]) for row in (played.record.outcome, played.record.rounds, played.record.fallen, played.record.deaths)
    )
    which = f"Fight {number:,}" + (
        "" if run is not None else f", {'the worst' if worst else 'a typical one'} of {runs:,}"
    )
    lead = [
        f"{ENDINGS[outcome]} after {counted(rounds, 'round')}, with {down} of the party down and {dead} dead.",
        f"{which}.",
    ]
    text = Document(
        loaded.title,
        lead,
        [understood(loaded), *blocks],
        footer(f"fight {number}", work.seed, loaded.ruleset).replace("; ± is sampling error (95%)", ""),
    )
    data = {
        "run": number,
        "seed": work.seed,
        "outcome": OUTCOMES[outcome],
        "rounds": rounds,
        "down": down,
        "dead": dead,
        "events": rows,
    }
    return Listing(text, data, rows)
