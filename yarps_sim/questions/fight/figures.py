"""A fight's figures for each combatant, and the rows of its tables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from typing import NamedTuple, Protocol, Self, TypeVar

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import Table, find, unknown
from yarps_sim.combat.mechanics import again
from yarps_sim.combat.shape import FOES, OUTCOMES, PARTY, SIDES, Combat, Member, Schedule
from yarps_sim.dice.expression import Dice
from yarps_sim.engine.tally import BRIEF, Tally
from yarps_sim.questions.shared.course.measures import NOT_OF_A_SERIES, Course, is_of_the_course
from yarps_sim.questions.shared.course.tally import count_course
from yarps_sim.questions.shared.readings import Readings
from yarps_sim.results.figures import DEFEATS, GRAVITY, Figures, MeasureAttribute
from yarps_sim.results.result import Rows, Tables, footer
from yarps_sim.sampling.counters import Counter, count_everything
from yarps_sim.sampling.sampler import sample_one
from yarps_sim.sampling.work import Work, usual_runs
from yarps_sim.scenarios.now.state import DEAD, DOWN
from yarps_sim.scenarios.scenario import Scenario
from yarps_sim.stats.estimates import Z95, Estimate, proportion


@dataclass(frozen=True)
class Risk:
    """One combatant's chance of ending in each state: down, dead, and what else the game has.

    If the group's count is rolled, the chances are over the fights in which this member takes part.
    """

    name: str
    side: str
    group: str
    chances: dict[str, Estimate]
    counts: dict[str, float]
    rolled: Dice | None = None  # how many his group has, where that is rolled
    present: float = 1.0  # the share of the fights that he is in
    is_dead_already: bool = False  # in a fight in progress

    def figures(self) -> Table:
        figures: Table = {"name": self.name, "side": self.side, **self.chances}
        if self.rolled:
            figures["present"] = self.present
        return figures

    def __getattr__(self, state: str) -> Estimate:
        if state.startswith("_") or state not in self.chances:
            raise AttributeError(state)
        return self.chances[state]


class AtRisk(Protocol):
    @property
    def chances(self) -> dict[str, Estimate]: ...


R = TypeVar("R", bound=AtRisk)


def by_risk(risks: Sequence[R]) -> list[R]:
    """Sort by risk, gravest first, but always start with the likeliest to die and the likeliest to fall."""

    def chance(risk: R, state: str) -> float:
        return risk.chances[state].value

    def gravity(risk: R) -> float:
        return GRAVITY["any_death"] * chance(risk, "dead") + GRAVITY["any_down"] * chance(risk, "down")

    ranked = sorted(risks, key=gravity, reverse=True)
    leaders = [max(ranked, key=lambda risk: chance(risk, state)) for state in ("dead", "down") if ranked]
    return sorted(ranked, key=lambda risk: not any(risk is leader for leader in leaders))


class _Seen(NamedTuple):
    member: Member
    where: str  # a prefix that names his encounter
    tallies: list[Tally]  # of the encounters that he takes part in


def _share_present(member: Member, tally: Tally) -> float:
    absent = tally["absent", member.side, member.place]
    return round(1 - float(absent / tally["runs",]), 12) if absent else 1.0


def count_again(counter: Counter, schedule: Schedule, runs: int, seed: int, workers: int | None) -> list[Tally]:
    """Play the same fights again, to count what was not counted the first time."""
    with Work(runs=runs, seed=seed, workers=workers) as work:
        return sample_one(work, schedule, runs, counter).tallies


class FightFigures(Figures):
    """The figures of a fight or a whole day. With `index`, those of one encounter on the days that reached it."""

    readings: Readings | None = None
    workers: int | None = 1  # for what is worked out later
    day: FightFigures | None = None  # of an encounter
    comeback, settled = MeasureAttribute(), MeasureAttribute()

    def __init__(
        self,
        scenario: Scenario,
        tallies: list[Tally],
        runs: int | None,
        seed: int,
        index: int | None = None,
        z: float = Z95,
    ) -> None:
        super().__init__(tallies[0], runs, scenario.ruleset.rules.danger, z)
        self.scenario, self.tallies, self.seed, self.index = scenario, tallies, seed, index
        self.is_day = index is None and scenario.is_series

    @property
    def method(self) -> str:
        return "exact" if self.runs is None else "simulated"

    @property
    def title(self) -> str:
        return self.scenario.title if self.index is None else self.scenario.encounters[self.index].name

    @property
    def footer(self) -> str:
        return footer(self.runs, self.seed, self.scenario.ruleset)

    @cached_property
    def encounters(self) -> list[Self]:
        tallies = self.tallies[-len(self.scenario.schedule) :] if self.is_day else []
        parts = [
            type(self)(self.scenario, [tally], self.runs and tally["runs",], self.seed, index, self.z)
            for index, tally in enumerate(tallies)
        ]
        for part in parts:
            part.day = self
        return parts

    @cached_property
    def _detailed_tallies(self) -> list[Tally]:
        if BRIEF not in self.tally or self.runs is None:
            return self.tallies
        return count_again(count_everything, self.scenario.schedule, self.runs, self.seed, self.workers)

    @property
    def details(self) -> Tally:
        """The tally with the attacks and what they wore down. Those are counted when they are first asked for."""
        if self.day is None or self.index is None:
            return self._detailed_tallies[0]
        return self.day._detailed_tallies[self.index - len(self.scenario.schedule)]

    def reached(self, encounter: FightFigures) -> Estimate:
        """The share of days that neither ended before the encounter, nor passed it over."""
        if encounter.index or encounter.combat.shape.only_if:
            return self.chance(encounter.tally["runs",])
        return Estimate.exact(1.0)

    @property
    def unreached(self) -> list[str]:
        """The encounters that no day reached."""
        return [part.title for part in self.encounters if part.runs == 0]

    @property
    def went_on(self) -> Estimate:
        """The share of days on which the party lost an encounter, and then played another."""
        return self.chance(self.tally["went on",])

    def _days_ended_in(self, part: FightFigures, defeat: str) -> float:
        """How many of an encounter's defeats with that ending no other encounter followed."""
        if len(self.encounters) > 1 and part.combat.shape.goes_on:
            return float(self.tally["lost in", part.index, defeat])
        return part.count(defeat)

    def worst_encounters(self, most: int) -> list[int]:
        """The indices of the most dangerous encounters, in the order of play.

        In a day that branches, each counts by how often it is reached, and its defeats only where they end the day.
        """
        parts = self.encounters or [self]

        def danger(index: int) -> tuple[int, float]:
            if self.is_day and self.scenario.branches:
                part = parts[index]
                counts = {name: part.count(name) for name in GRAVITY}
                counts["defeat"] = sum(self._days_ended_in(part, ending) for ending in DEFEATS)
                return part.runs != 0, sum(GRAVITY[name] * count for name, count in counts.items())
            return parts[index].severity

        return sorted(sorted(range(len(parts)), key=danger, reverse=True)[:most])

    @property
    def worst_case(self) -> str:
        """The worst case in a sentence. It is empty if the worst case was not looked for."""
        return ""

    @property
    def is_hazard(self) -> bool:
        return not self.is_day and not self.combat.shape.is_fight

    @property
    def combat(self) -> Combat:
        return self.scenario.schedule[self.index or 0]

    def _members(self) -> Iterator[_Seen]:
        """Each combatant once. In a day a foe's name is prefixed with the encounter's, as is a guest's if it recurs."""
        parts, seen = self.encounters or [self], dict[tuple[object, ...], _Seen]()
        guests = [group.key for part in parts for group in part.combat.listed[PARTY] if group.conduct.guest]
        for side, part in product((PARTY, FOES), parts):
            for member in part.combat.sides[side]:
                is_local = side == FOES or guests.count(member.group.key) > 1
                where = f"{part.title}: " if is_local and len(parts) > 1 else ""
                key = (side, member.name, part.index if is_local else None)
                seen.setdefault(key, _Seen(member, where, [])).tallies.append(part.tally)
        return iter(seen.values())

    @cached_property
    def combatants(self) -> list[Risk]:
        risks = []
        for member, where, tallies in self._members():
            counts = {
                s: sum(tally[s, member.side, member.place] for tally in tallies) for s in self.scenario.game.states
            }
            if len(tallies) > 1:  # he can go down more than once in a day, and if conjured die more than once
                for state in counts:
                    counts[state] -= sum(tally[again(state), PARTY, member.place] for tally in tallies)
                repeated = counts if member.conjured else ["down"]
                counts |= {state: self.tally[state, PARTY, member.place] for state in repeated}
            rolled, present = member.group.conduct.rolled_count, _share_present(member, tallies[0])
            chances = {state: self.chance_when_present(count, present) for state, count in counts.items()}
            already = self._already(member, tallies[0])
            chances |= dict.fromkeys(already, Estimate.exact(1.0))
            name, group = where + member.name, where + member.group.name
            risks.append(Risk(name, SIDES[member.side], group, chances, counts, rolled, present, DEAD in already))
        return risks

    def _already(self, member: Member, first_tally: Tally) -> list[str]:
        """The states that a fight in progress has him in. `first_tally` is of the first encounter that he is in."""
        now = self.scenario.encounters[0].now
        if not now or self.index or first_tally is not (self.encounters or [self])[0].tally:
            return []
        return {DOWN: [DOWN], DEAD: [DOWN, DEAD]}.get(now.sides[member.side][member.name].state, [])

    def chance_when_present(self, count: float, present: float) -> Estimate:
        """A chance for a combatant who takes part in only a share of the fights."""
        if present == 1:
            return self.chance(count)
        if self.runs is None:
            return self.chance(count / present if present else 0)
        return proportion(count, max(count, present * self.runs), self.z)

    @cached_property
    def heroes(self) -> list[Risk]:
        """The party without npcs and the conjured, most at risk first."""
        return by_risk(
            [risk for risk, seen in zip(self.combatants, self._members(), strict=True) if seen.member.is_hero]
        )

    @property
    def npcs(self) -> list[Risk]:
        pairs = zip(self.combatants, self._members(), strict=True)
        return by_risk([risk for risk, seen in pairs if seen.member.group.conduct.npc and not seen.member.conjured])

    def happens(self, measure: str) -> str:
        if measure != "objective_failed":
            return super().happens(measure)
        causes = set()
        for part in self.encounters or [self]:
            encounter = self.scenario.encounters[part.index or 0]
            if self._days_ended_in(part, measure):
                causes |= {encounter.circumstances.loses.words} if encounter.circumstances.loses else set()
                if encounter.hazard and encounter.hazard.needs:
                    causes.add(f"too few checks pass in {encounter.name}" if self.is_day else "too few checks pass")
        return f"the party fails, because {' or '.join(sorted(causes))}," if causes else super().happens(measure)

    def course_tallies(self) -> list[Tally]:
        """Play the same fights again, tallying each round. A fight that was solved is simulated for this."""
        schedule = self.scenario.schedule
        return count_again(count_course, schedule, self.runs or usual_runs(schedule), self.seed, self.workers)

    @cached_property
    def course(self) -> Course:
        """The round-by-round measures. They are computed on first use, unless they were already tallied."""
        if self.scenario.is_series:
            raise InputError(NOT_OF_A_SERIES)
        return Course(self.combat, self.tally if ("followed",) in self.tally else self.course_tallies()[0], self.z)

    def measure(self, name: str, z: float | None = None) -> Estimate:
        return self.course.measure(name, z) if is_of_the_course(name) else super().measure(name, z)

    def count(self, measure: str) -> float:
        """How many fights a measure holds in. In one like `Guard.dead`, a group is its member most at risk."""
        hero, _, state = measure.rpartition(".")
        if not hero:
            return super().count(measure)
        party = [risk for risk in self.combatants if risk.side == "party"]
        named = [risk for risk in party if find(hero, (risk.name, risk.group))]
        if not named:
            raise unknown("hero", hero, (risk.name for risk in party))
        return max(risk.counts[state] for risk in named)

    @cached_property
    def traits(self) -> dict[str, float]:
        """How many times each trait fired in an average fight, or day. To fire is to change something."""
        parts = [part for part in self.encounters or [self] if part.runs != 0]
        names = dict.fromkeys(name for part in parts for name in part.combat.traits)
        return {name: self.per_fight(sum(part.tally["fired", name] for part in parts)) for name in names}

    def _trait_rows(self) -> Rows:
        return [{"trait": name, "mean": mean} for name, mean in self.traits.items()]

    def start_rows(self) -> Rows:
        """What each of the party has on reaching this encounter of a series, on average. The fallen have 0."""
        rows, carried = [], (self.combat.shape.mechanics.LIFE, *self.combat.shape.mechanics.CARRIED)
        for who, member in self._each():
            if member.side != PARTY or not member.group.conduct.is_carried:
                continue
            for stat in self.combat.shape.mechanics.WORN:
                key = ("start", PARTY, member.place, stat)
                mean = float(max(0, self.combat.starts(PARTY, stat)[member.place]))
                if key in self.tally:
                    mean = self.per_fight(self.tally[key])
                full = max(combat.starts(PARTY, stat)[member.place] for combat in self.scenario.schedule)
                if stat in carried:  # a gain may change these
                    full = self.combat.starts(PARTY, f"full_{stat}")[member.place]
                if full:
                    rows.append({**who, "stat": stat, "mean": mean, "full": full})
        return rows

    def _each(self) -> Iterator[tuple[Table, Member]]:
        for risk, (member, *_) in zip(self.combatants, self._members(), strict=True):
            yield {"combatant": risk.name, "group": risk.group, "side": risk.side}, member

    def _summary_rows(self) -> Rows:
        return [{"measure": name, **figure.to_dict()} for name, figure in self.summary().items()]

    def _ending_rows(self) -> Rows:
        return [{"ending": name, **figure.to_dict()} for name, figure in self.endings.items()]

    def _length_rows(self) -> Rows:
        return [
            {"outcome": OUTCOMES[o], "rounds": rounds, **self.chance(n).to_dict()} for o, rounds, n in self._lengths
        ]

    def fallen_rows(self) -> Rows:
        party = len(self.heroes)
        return [{"fallen": n, **self.chance(self.tally["fallen", n]).to_dict()} for n in range(party + 1)]

    def _risk_rows(self) -> Rows:
        return [
            {"combatant": risk.name, "group": risk.group, "side": risk.side, "state": state, **chance.to_dict()}
            for risk in self.combatants
            for state, chance in risk.chances.items()
        ]

    def _wins_with(self, member: Member) -> float:
        """How many of a side's wins this member took part in."""
        wins = self.count(SIDES[member.side])
        taken_part = wins - self.tally["absent from wins", member.side, member.place]
        return float(taken_part) if taken_part > 1e-9 * wins else 0.0

    def _left(self, tally: Tally) -> Iterator[tuple[Table, str, float, float]]:
        """For each combatant and stat: the total left over the side's wins, and how many wins. The fallen have 0."""
        for who, member in self._each():
            if not (wins := self._wins_with(member)):
                continue
            for stat in self.combat.shape.mechanics.WORN:
                key = ("left", member.side, member.place, stat)
                if tally[key] or (key in tally and self.combat.starts(member.side, stat)[member.place]):
                    yield who, stat, tally[key], wins

    def _left_rows(self) -> Rows:
        each = self._left(self.details)
        return [{**who, "stat": stat, "mean": float(f"{left / wins:.12g}")} for who, stat, left, wins in each]

    def life_left(self) -> dict[tuple[str, str], float]:
        """A member's mean life left when their side wins, by side and group."""
        totals, counts = defaultdict[tuple[str, str], float](float), defaultdict[tuple[str, str], float](float)
        for who, stat, left, wins in self._left(self.tally):
            if stat == self.scenario.game.life:
                totals[who["side"], who["group"]] += left
                counts[who["side"], who["group"]] += wins
        return {key: total / counts[key] for key, total in totals.items()}

    def _attack_rows(self) -> Rows:
        kinds = [kind for kind in ("attacks", "hits") if self.details.under(kind)]
        return [
            {**who, **{k: self.per_fight(self.details[k, m.side, m.place]) for k in kinds}} for who, m in self._each()
        ]

    def _rolls(self, member: Member, noted: dict[int, float]) -> list[tuple[int, float]]:
        """The distribution of a member's attack rolls. Unmodified dice use their exact chances."""
        where, counts = (member.side, member.place), defaultdict(float, noted)
        attacks = self.details["attacks", *where]
        conduct = member.group.conduct
        keys = [attack.key for attack in (*conduct.every_attack, *conduct.special_attacks)]
        uses = {key: self.details["rolled", *where, key] for key in keys}
        uses["attack"] = attacks - sum(noted.values()) - sum(uses.values())
        for key, count in uses.items():
            if count > 1e-9 * attacks:
                roll = self.combat.dice(member.side, key)[member.place].distribution
                for value, chance in zip(roll.values.tolist(), roll.chances.tolist(), strict=True):
                    counts[max(value, 0)] += chance * count
        return [(value, float(f"{count / attacks:.12g}")) for value, count in sorted(counts.items())]

    def _roll_rows(self) -> Rows:
        name = self.scenario.game.attack_roll
        noted = defaultdict[tuple[int, int], dict[int, float]](dict)
        for (side, place, value), count in self.details.under(name).items():
            noted[side, place][value] = count
        return [
            {**who, name: value, "chance": chance}
            for who, member in self._each()
            for value, chance in self._rolls(member, noted[member.side, member.place])
        ]

    def _flow_rows(self) -> Rows:
        """What attacks took from each combatant in an average fight. What stopped them is tallied by side."""
        rows = [
            {**who, "into": stat, "mean": self.per_fight(lost)}
            for who, member in self._each()
            for stat in self.combat.shape.mechanics.WORN
            if stat not in self.scenario.game.spent
            and (lost := self.details["lost", member.side, member.place, stat]) > 1e-12
        ]
        return rows + [
            {"combatant": "", "group": "", "side": SIDES[side], "into": name, "mean": self.per_fight(amount)}
            for name in self.scenario.game.stopped_by
            for (side,), amount in sorted(self.details.under(name).items())
            if amount
        ]

    def _by_encounter(self, table: str) -> Rows:
        reached = [part for part in self.encounters if part.runs != 0]
        return [{"encounter": part.title, **row} for part in reached for row in part.tables()[table]()]

    def tables(self) -> Tables:
        whole = {
            "summary": self._summary_rows,
            "lengths": self._length_rows,
            **({} if self.has_plain_endings else {"endings": self._ending_rows}),
            "fallen": self.fallen_rows,
            "combatants": self._risk_rows,
        }
        each: dict[str, Callable[[], Rows]] = {"left": self._left_rows, "attacks": self._attack_rows}
        if roll := self.scenario.game.attack_roll:
            each[roll] = self._roll_rows
        each["flow"] = self._flow_rows
        if any(combat.traits for combat in self.scenario.schedule):
            each["traits"] = self._trait_rows
        if self.scenario.is_series:
            each["start"] = self.start_rows
        if self.is_day:
            each = {name: partial(self._by_encounter, name) for name in each}
            each["encounters"] = partial(self._by_encounter, "summary")
        return {**whole, **each, **({"readings": self.readings.rows} if self.readings else {})}
