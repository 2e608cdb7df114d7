"""Mixes of creatures, drawn by lot to spread evenly over a range of totals, and the fights against them."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from yarps_sim.base.errors import InputError
from yarps_sim.questions.rate.parties import Party
from yarps_sim.questions.shared.creatures.candidates import Creature
from yarps_sim.results.figures import Figures
from yarps_sim.sampling.race import Race, Search
from yarps_sim.sampling.runners import Runner
from yarps_sim.stats.estimates import Z95
from yarps_sim.stats.phrases import listed, plural

RANKED = ("easy", "moderate", "hard", "deadly", "overwhelming")  # the labels that a total can give
BUDGETED = RANKED[1:]
FEWEST_KINDS, MOST_KINDS, MOST_FOES = 2, 4, 16
LOWEST, HIGHEST = 0.4, 1.35  # totals, as shares of the party's overwhelming one
SLACK = 0.025  # by which a mix may miss the total that it was drawn for, in the same unit
TRIES = 300
HeadCounts = dict[str, int]  # how many of each creature, by name
Points = Mapping[str, float]  # each creature's rating, by name


def total_of(foes: HeadCounts, ratings: Points) -> float:
    return sum(count * ratings[name] for name, count in foes.items())


@dataclass(frozen=True, eq=False)
class Bout:
    """A party's fights against some foes."""

    party: Party
    foes: HeadCounts
    result: Figures
    plan: str = ""  # in words, unless the usual play stands

    @property
    def words(self) -> str:
        return listed([f"{count} {plural(name) if count > 1 else name}" for name, count in self.foes.items()])

    def labels_off(self, label: str) -> int:
        """How many labels the fight lies from that one. No total foretells a stalemate, so it is far from all."""
        danger = self.result.danger
        return abs(RANKED.index(danger) - RANKED.index(label)) if danger in RANKED else len(RANKED)


def _is_for_the_fit(foes: HeadCounts) -> bool:
    """A third of all mixes are the fit's, so that even a small roster has mixes that it never saw."""
    return zlib.crc32(repr(sorted(foes.items())).encode()) % 3 == 0


def _mix_near(wanted: float, creatures: Sequence[Creature], shares: Points, chance: Random) -> HeadCounts:
    """One each of a few kinds, and then more of those that still fit, in uneven proportions."""
    kinds = chance.sample(creatures, chance.randint(FEWEST_KINDS, min(MOST_KINDS, len(creatures))))
    foes = {kind.name: 1 for kind in kinds}
    favour = {kind.name: chance.random() + 0.1 for kind in kinds if not kind.count}
    while (left := wanted - total_of(foes, shares)) > SLACK and sum(foes.values()) < MOST_FOES:
        if not (fitting := [name for name in favour if shares[name] <= left + SLACK]):
            break
        foes[chance.choices(fitting, [favour[name] for name in fitting])[0]] += 1
    return foes


def draw_mixes(
    party: Party, shares: Points, span: tuple[float, float], count: int, chance: Random, for_the_fit: bool
) -> Iterator[HeadCounts]:
    """Up to `count` different mixes. In `shares`, which are the ratings, and in `span`, 1 is overwhelming."""
    lowest, highest = span
    creatures = [creature for name, creature in party.creatures.items() if shares[name] < highest]
    seen = set()
    for number in range(count if len(creatures) >= FEWEST_KINDS else 0):
        wanted = lowest + (highest - lowest) * (number + 0.5) / count
        for _ in range(TRIES):
            foes = _mix_near(wanted, creatures, shares, chance)
            total, key = total_of(foes, shares), frozenset(foes.items())
            is_near = abs(total - wanted) <= SLACK and lowest <= total <= highest
            if is_near and key not in seen and _is_for_the_fit(foes) == for_the_fit:
                seen.add(key)
                yield dict(sorted(foes.items(), key=lambda pair: (-shares[pair[0]], pair[0])))
                break


def play_mixes(race: Race, party: Party, mixes: Iterator[HeadCounts]) -> Search[list[Bout]]:
    """Each goes on for as long as its label is in doubt."""
    runners = []
    for foes in mixes:
        try:
            runners.append(Runner(party.arena.against({party.creatures[name]: n for name, n in foes.items()}), foes))
        except InputError:
            continue  # such as "Orc 2" beside two Orcs

    def in_doubt(racing: list[Runner[HeadCounts]]) -> list[Runner[HeadCounts]]:
        return [runner for runner in racing if len(list(runner.figures().possible_dangers(Z95))) > 1]

    yield from race.run(runners, in_doubt)
    return [Bout(party, runner.value, runner.figures(), runner.scenario.plan.words) for runner in runners]
