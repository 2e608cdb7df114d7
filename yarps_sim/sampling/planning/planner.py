"""The party's plan: a short search on dice of its own, so that it depends on the scenario alone."""

import math
from collections.abc import Sequence

from yarps_sim.combat.shape import PARTY
from yarps_sim.sampling.planning.harm import Harm
from yarps_sim.sampling.planning.search import Budget, PlanSearch, plans_a_pass
from yarps_sim.sampling.race import Lap, Race, Search, drive, sampled, together
from yarps_sim.sampling.work import Work, seconds_for
from yarps_sim.sampling.workers import Job
from yarps_sim.scenarios.plans.choices import choices_of_the_plan
from yarps_sim.scenarios.plans.moves import settings_of
from yarps_sim.scenarios.plans.plan import Plan, Settings, plan_of
from yarps_sim.scenarios.plans.playbook import Playbook
from yarps_sim.scenarios.scenario import Scenario

SEED = 2**131  # no user's seed, nor the other dice of one
PLANS_A_PASS = 32  # for a single fight
SCREENING, CONFIRMING = [250], (1000, 3000)
MILD = 1  # harm, as of two or three defeats in a hundred. Screening could not show what refining a plan spares of that
FEW_TO_SHARE, MOST_IN_A_JOB = 8, 25  # scenarios
USUAL_FIGHTS = 15_000  # that take as long as one search
MOST_REMEMBERED = 2000
_found: dict[object, Settings] = {}  # by a playbook's identity


def _search(book: Playbook) -> Search[Settings]:
    most = plans_a_pass(PLANS_A_PASS, len(book.names))
    budget = Budget(passes=2, most=most, screening=SCREENING, confirming=CONFIRMING, most_named=2, mild=MILD)
    return settings_of((yield from PlanSearch(book, Harm, Race(SEED, [0]), budget).best()))


def _search_together(books: Sequence[Playbook]) -> list[Settings]:
    """Runs in a worker. A search is many small stages, so whole searches are shared out and not their fights."""
    with Work(workers=1) as work:
        work.quiet = True

        def play(laps: list[Lap]) -> list[Lap]:
            return list(sampled(work, laps, sum(len(lap.runners) for lap in laps), solve_within=0))

        return drive(together(map(_search, books)), play)


def _search_all(work: Work, books: Sequence[Playbook]) -> list[Settings]:
    def seconds(lot: Sequence[Playbook]) -> float:
        return seconds_for([book.schedule({}) for book in lot], USUAL_FIGHTS)

    is_shared = len(books) >= FEW_TO_SHARE or work.has_spare_core(seconds(books))
    workers = work.width if is_shared else 1
    size = math.ceil(len(books) / (workers * math.ceil(len(books) / workers / MOST_IN_A_JOB)))
    if size == len(books):
        return _search_together(books)
    lots = [books[start : start + size] for start in range(0, len(books), size)]
    jobs = [Job(_search_together, (lot,), seconds(lot)) for lot in lots]
    return [settings for lot in work.map(jobs, sum(job.seconds for job in jobs), "Planning") for settings in lot]


def planned(work: Work, scenarios: Sequence[Scenario]) -> list[Scenario]:
    """Each scenario, following its own plan. One that follows some plan already is left as it is."""
    books: dict[Scenario, tuple[Playbook, object]] = {}
    for scenario in scenarios:
        if not (scenario.is_planned or scenario in books) and (choices := choices_of_the_plan(scenario)):
            book = Playbook(scenario, PARTY, choices)
            books[scenario] = book, book.identity
    known = {identity: _found[identity] for _, identity in books.values() if identity in _found}
    if new := {identity: book for book, identity in books.values() if identity not in known}:
        with work.progress("Planning"):
            known |= zip(new, _search_all(work, list(new.values())), strict=True)
        if len(_found) > MOST_REMEMBERED:
            _found.clear()
        _found.update(known)

    def following(scenario: Scenario) -> Scenario:
        if scenario.is_planned:
            return scenario
        if scenario not in books:
            return scenario.following(Plan())
        book, identity = books[scenario]
        return scenario.following(plan_of(scenario, book.choices, known[identity]))

    each = {scenario: following(scenario) for scenario in dict.fromkeys(scenarios)}
    return [each[scenario] for scenario in scenarios]
