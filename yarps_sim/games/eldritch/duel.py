"""Exact duels. While nobody's state changes his attack, each duellist's decline is a chain of its own."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from yarps_sim.base.arrays import Floats, Ints, add_up, floored
from yarps_sim.base.errors import TooLarge
from yarps_sim.engine.combat import FOES, PARTY, UNRESOLVED, Solver
from yarps_sim.engine.exact import MOST_SECONDS
from yarps_sim.engine.tally import Tally
from yarps_sim.games.eldritch import defence
from yarps_sim.games.eldritch.defence import POOLS
from yarps_sim.games.eldritch.fighter import Fighter
from yarps_sim.games.eldritch.optimal import best_policy, check_size

if TYPE_CHECKING:
    from yarps_sim.games.eldritch.combat import EldritchCombat

NEGLIGIBLE = 1e-16
MOST_STATES = 5_000_000
LANES = 1 << 19


def _answering(attacker: Fighter, defender: Fighter) -> list[str]:
    return [pool for pool in attacker.attack.pools if defender.stats[f"full_{pool}"]]


def defences(attacker: Fighter, defender: Fighter) -> tuple[tuple[int, ...], int]:
    """The pools that answer this attacker, and Toughness."""
    return tuple(defender.stats[pool] for pool in _answering(attacker, defender)), defender.stats["toughness"]


@dataclass
class _Stage:
    """After some number of attacks. Sums are of Toughness and then each pool, weighted by chance."""

    standing: float
    standing_sums: Floats
    fell: float  # to the last of these attacks
    fell_sums: Floats
    died: float
    stopped: float  # by armour, in the last attack


class _Decline:
    """One duellist under the other's attacks. A state is one integer: Toughness, and each pool, as digits."""

    def __init__(self, attacker: Fighter, defender: Fighter, all_pools: bool) -> None:
        pools, toughness = defences(attacker, defender)
        self.defender, self.all_pools = defender, all_pools
        self.threat, self.armour = attacker.attack.threat, defender.armour.distribution
        optimal = defender.defend == "optimal"
        self.policy = best_policy(attacker.attack, defender.armour, pools, toughness) if optimal else None
        self.overkill = int(self.threat.values[-1])  # added to the digit for Toughness, which can go below 0
        self.radices = [toughness + self.overkill + 1, *(pool + 1 for pool in pools)]
        self.powers = [math.prod(self.radices[:place]) for place in range(len(self.radices))]
        self.codes, self.chances = np.array([math.prod(self.radices) - 1]), np.ones(1)
        self.state = self._digits(self.codes)
        self.stages = [_Stage(1.0, self.state @ self.chances, 0.0, np.zeros(len(self.radices)), 0.0, 0.0)]

    def _digits(self, codes: Ints) -> Ints:
        digits = np.empty((len(self.radices), codes.size), np.int32)
        for row, radix in zip(digits, self.radices, strict=True):
            higher = codes // radix
            row[:], codes = codes - higher * radix, higher
        digits[0] -= self.overkill
        return digits

    def _absorb(self, some: slice) -> tuple[Ints, Ints, Floats]:
        """For each state and threat: the state after the pools, what passes them, and its chance."""
        life, *pools = self.state[:, some]
        choose = defence.tight if self.defender.defend == "tight" else defence.largest
        if self.policy:
            choose = partial(self.policy.choose, toughness=life)
        losses, passing = defence.absorb(self.threat.values.astype(np.int32)[:, None], pools, choose, self.all_pools)
        weights = self.threat.chances[:, None] * self.chances[some]
        after = np.broadcast_to(self.codes[some], weights.shape).copy()
        for loss, power in zip(losses, self.powers[1:], strict=True):
            after -= loss * np.int64(power)
        return after.ravel(), np.broadcast_to(passing, weights.shape).ravel(), weights.ravel()

    def _wound(self, after: Ints, passing: Ints, weights: Floats, stage: _Stage) -> tuple[Ints, Floats]:
        """For each way past the pools and each armour roll: the state afterwards, and its chance."""
        spread = self.overkill + 1
        keys, weights = add_up(after * spread + passing, weights)
        after = keys // spread
        passing = keys - after * spread
        stopped = defence.stopped(passing, floored(self.armour.values)[:, None])
        stage.stopped += float(self.armour.chances @ stopped @ weights)
        return (stopped + (after - passing)).ravel(), np.outer(self.armour.chances, weights).ravel()

    def _standing(self, parts: list[tuple[Ints, Floats]], stage: _Stage) -> tuple[Ints, Floats]:
        """Puts equal states together, and moves the fallen among them to the stage."""
        codes, chances = add_up(*map(np.concatenate, zip(*parts, strict=True)))
        down = codes % self.radices[0] <= self.overkill
        state, fallen = self._digits(codes[down]), chances[down]
        stage.fell += float(fallen.sum())
        stage.fell_sums += state @ fallen
        stage.died += float(fallen @ (state[0] <= -self.defender.stats["death_margin"]))
        return codes[~down], chances[~down]

    def after(self, attacks: int) -> _Stage:
        if attacks == len(self.stages):
            stage = _Stage(0.0, np.zeros(len(self.radices)), 0.0, np.zeros(len(self.radices)), 0.0, 0.0)
            size = max(1, LANES // (self.threat.values.size * self.armour.values.size))
            parts = [(self.codes[:0], self.chances[:0])]
            for start in range(0, self.codes.size, size):
                after, passing, weights = self._absorb(slice(start, start + size))
                reaching = (passing > 0).nonzero()[0]
                parts.append(self._wound(after[reaching], passing[reaching], weights[reaching], stage))
                weights[reaching] = 0
                parts.append((after, weights))
                if len(parts) > 8:
                    parts = [self._standing(parts, stage)]
            self.codes, self.chances = self._standing(parts, stage)
            self.state = self._digits(self.codes)
            stage.standing, stage.standing_sums = float(self.chances.sum()), self.state @ self.chances
            self.stages.append(stage)
        return self.stages[attacks]


def _solve(combat: EldritchCombat) -> Tally:
    duellists = [side[0] for side in combat.sides]
    declines = [_Decline(duellists[1 - side], duellists[side], combat.all_pools) for side in (PARTY, FOES)]
    tally, sums = Tally({("runs",): 1.0}), [np.zeros((3, len(decline.radices))) for decline in declines]
    coins = (PARTY, FOES) if combat.coin_matters else (PARTY,)
    share, last = 1 / len(coins), combat.setting.max_rounds
    for coin in coins:
        taken = [0, 0]
        for number in range(1, last + 1):
            for attacker in combat.acting(coin, number):
                winner, loser = attacker.side, 1 - attacker.side
                for _ in range(attacker.attacks):
                    own, before = declines[winner].after(taken[winner]), declines[loser].after(taken[loser])
                    taken[loser] += 1
                    stage, able = declines[loser].after(taken[loser]), share * own.standing
                    tally["attacks", winner, 0] += able * before.standing
                    tally["armour", loser] += able * stage.stopped
                    tally["length", winner, number] += able * stage.fell
                    tally["down", loser, 0] += able * stage.fell
                    tally["dead", loser, 0] += able * stage.died
                    if combat.coin_matters:
                        tally["won", coin] += able * stage.fell * (winner == PARTY)
                        tally["coin", coin] = share
                    sums[loser][winner] += able * stage.fell_sums
                    sums[winner][winner] += share * stage.fell * own.standing_sums
            now = [declines[side].after(taken[side]) for side in (PARTY, FOES)]
            if now[PARTY].standing * now[FOES].standing < NEGLIGIBLE:
                break
        else:
            tally["length", UNRESOLVED, last] += share * now[PARTY].standing * now[FOES].standing
            for side in (PARTY, FOES):
                sums[side][UNRESOLVED] += share * now[1 - side].standing * now[side].standing_sums
    for side, fighter in enumerate(duellists):
        wins, worn = tally["down", 1 - side, 0], ["toughness", *_answering(duellists[1 - side], fighter)]
        for name in POOLS:
            if fighter.stats[name]:
                tally["left", side, 0, name] = wins * fighter.stats[name]
        for name, at_end in zip(worn, sums[side].T, strict=True):
            tally["left", side, 0, name] = float(at_end[side])
            tally["lost", side, 0, name] = max(0.0, fighter.stats[name] - float(at_end.sum()))
    tally["fallen", 1] = tally["wipe",] = tally["down", PARTY, 0]
    tally["fallen", 0], tally["any_death",] = 1 - tally["wipe",], tally["dead", PARTY, 0]
    return tally


def check_plain(combat: EldritchCombat) -> None:
    if any(len(side) > 1 for side in combat.sides) or combat.setting.in_series:
        raise TooLarge("in Eldritch only single duels can be solved")
    if combat.setting.hooks:
        raise TooLarge(f"the solver does not follow the house rule {combat.setting.hooks[0].rule!r}")
    if any(side[0].spells or side[0].grip for side in combat.sides):
        raise TooLarge("the solver does not follow magic or disarming")


def solver(combat: EldritchCombat) -> Solver:
    check_plain(combat)
    seconds = 0.0
    for (attacker,), (defender,) in (combat.sides, combat.sides[::-1]):
        (pools, toughness), threat = defences(attacker, defender), attacker.attack.threat
        most = int(threat.values[-1])
        # Toughness is whole until some pool is empty.
        sound = math.prod(pools) if pools else 0
        states = sound + (math.prod(pool + 1 for pool in pools) - sound) * toughness
        if states > MOST_STATES or math.prod(p + 1 for p in (*pools, toughness + most, most)) > 2**62:
            raise TooLarge(f"{defender.name} alone has up to {states:,} states")
        attacks = combat.setting.max_rounds * attacker.attacks
        rolls = threat.values.size * defender.armour.distribution.values.size
        if rolls > 8 * LANES:
            raise TooLarge("its rolls can fall in too many ways")
        # Each attack takes at least the least threat from some pool, so few attacks share a state.
        revisits = min(attacks, 1 + sum(pools) // max(1, int(threat.values[0])) // 8)
        seconds += (states * revisits + toughness * attacks) * rolls * 8e-9 + attacks * 2e-4
        if defender.defend == "optimal":
            seconds += check_size(attacker.attack, pools, toughness) * 3e-7
    if seconds > MOST_SECONDS:
        raise TooLarge("it has too many states for that many rolls and rounds")
    return Solver(seconds, lambda: _solve(combat))
