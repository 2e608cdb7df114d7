"""A first rating of each creature, from fights against it alone."""

from dataclasses import dataclass
from functools import partial

from yarps_sim.games.api.rules import LABELS
from yarps_sim.questions.rate.mixes import BUDGETED, Bout
from yarps_sim.questions.rate.parties import Party
from yarps_sim.questions.shared.creatures.margins import short_of
from yarps_sim.questions.shared.creatures.packs import Pack
from yarps_sim.sampling.race import Race, Search

FEWER = 0.6  # about how many make a fight moderate, as a share of those that make it overwhelming


@dataclass(frozen=True)
class Alone:
    """How one creature does against one party, with none but its own kind."""

    party: Party
    name: str
    overwhelming: float  # how many it takes
    bouts: list[Bout]


def play_alone(race: Race, party: Party, name: str) -> Search[Alone | None]:
    """Find where the mildest label begins, and the gravest. One that cannot be rated is left out of the party's."""
    creature = party.creatures[name]
    pack = Pack(race, lambda count: party.arena.against({creature: count}))
    overwhelming = yield from pack.count_for(partial(short_of, LABELS.index(BUDGETED[-1])))
    yield from pack.count_for(partial(short_of, LABELS.index(BUDGETED[0])), FEWER * overwhelming)
    results = pack.results
    if 1 in results and results[1].danger == "stalemate":
        party.leave_out(name, "even one alone makes a stalemate")
    elif not any(result.any_down.value for result in results.values()):
        party.leave_out(name, f"cannot hurt the party: {max(results)} of them never brought a hero down")
    else:
        return Alone(party, name, overwhelming, [Bout(party, {name: n}, result) for n, result in results.items()])
    return None
