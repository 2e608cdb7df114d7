"""The layer of a scene that picks combatants: at random, by a tactic, or by name."""

from collections.abc import Iterator, Sequence

from yarps_sim.combat.conduct import AREA, HINDERING, TACTICS, KillOrder, Target, TargetByVariant
from yarps_sim.combat.knowledge import Ask
from yarps_sim.combat.mechanics import Test
from yarps_sim.combat.scene.life import LifeLayer
from yarps_sim.combat.scripts.checking import PASSED_OVER
from yarps_sim.combat.shape import PARTY, PartyCheck
from yarps_sim.combat.stage import CROWD, Who
from yarps_sim.combat.stat_names import TIER_RANK
from yarps_sim.tracing.ops import Best, Muster, Op
from yarps_sim.tracing.values import Number, Value, bounds, equals, negation, where


def is_standing(who: Who) -> Number:
    return who.standing


def is_in_sight(who: Who) -> Number:
    """Whether his enemies can pick him."""
    return who.standing & negation(who[PASSED_OVER])


class PickLayer(LifeLayer):
    def in_sight(self, side: int) -> Test | None:
        """Whom of that side its enemies can pick; None for all who stand."""
        return is_in_sight if self.stage.is_changing((side, PASSED_OVER)) else None

    def count_in_sight(self, side: int) -> Number:
        return self.stage.count(side, is_in_sight) if self.in_sight(side) else self.stage.heads(side)

    def _picked(self, side: int, op: Op, args: tuple[Number, ...], data: object = None) -> Number:
        place = self.stage.value(op, args, 0, self.shape.size(side) - 1, data)
        place.rows = 0
        return place

    def _at_random(self, side: int, valid: Test | None, purpose: str) -> tuple[Number, Number]:
        """Draws a number below the count of the valid, and picks the one who has that many valid before him."""
        stage = self.stage
        if valid is None and self.shape.size(side) > CROWD:
            count = stage.heads(side)
            drawn = stage.below(count, purpose)
            return self._picked(side, Op.NTH_MUSTERED, (drawn,), Muster(side, stage.standing_as_of(side))), count > 0
        flags = (valid or is_standing)(stage.everyone(side))
        count = stage.across(side, flags)
        drawn = stage.below(count, purpose)
        if not (isinstance(flags, Value) and flags.rows):
            return drawn, count > 0
        return self._picked(side, Op.NTH, (flags, drawn)), count > 0

    def _falls_in_order(self, side: int) -> bool:
        """Whether the first who stands in each of its groups always has the least life, so that none need be compared.

        That holds if they start alike, and nothing touches them but single attacks that go for one group at a time.
        """
        shape, enemies = self.shape, self.shape.conducts[1 - side]
        if shape.is_batch or shape.words or shape.hooks or shape.frontage or (side == PARTY and shape.follows):
            return False
        if any(one.special_attacks or one.rolled_life or one.flies for one in (*shape.conducts[side], *enemies)):
            return False
        for conduct in enemies:
            for attack in conduct.every_attack:
                order = conduct.target_for(attack)
                if attack.reach == AREA or not isinstance(order, KillOrder) or order.tactic != "sensible":
                    return False
                ranks = self.stage.knowledge.ask(Ask.CONSTANT, side, order.stat)
                pairs = set(zip(ranks, (group.key for group in shape.group_at[side]), strict=True))
                if not len(pairs) == len(set(ranks)) == len(shape.groups[side]):
                    return False
        return True

    def _by_tactic(self, side: int, tactic: str, valid: Test | None, rank: Number = 0) -> tuple[Number, Number]:
        """Picks by a tactic among those of the lowest rank."""
        if tactic == "random":
            return self._at_random(side, valid, "target")
        everyone = self.stage.everyone(side)
        if tactic == "sensible":
            is_decided = isinstance(rank, Value) and rank.is_fixed and len(set(rank.data)) == len(everyone.among)
            life = 0 if is_decided or self._falls_in_order(side) else everyone[self.stage.life]
            return self._lowest(side, valid, rank, life, everyone[TIER_RANK])
        if tactic == HINDERING:
            strength = self.mechanics.strength(self.scene, everyone)
            return self._lowest(side, valid, rank, -strength, -everyone[self.stage.life], everyone["precedence"])
        score: Number = 0
        if tactic == "weakest":
            score = self.mechanics.weakness(self.scene, everyone)
        elif tactic == "strongest":
            score = -self.mechanics.strength(self.scene, everyone)
        return self._lowest(side, valid, rank, score, everyone["listing" if tactic == "first" else "precedence"])

    def _lowest(self, side: int, valid: Test | None, *scores: Number) -> tuple[Number, Number]:
        """Picks the lowest by the first score, then by the next, and last by place."""
        stage, everyone = self.stage, self.stage.everyone(side)
        flags, counting = (valid or is_standing)(everyone), list[tuple[Number, tuple[int, int]]]()
        for score in scores:
            low, high = bounds(score)
            if score is everyone[stage.life] and valid is None and not stage.is_changing((side, "reeling")):
                low = 1  # those who stand have at least 1, which lets the search use a narrower type
            if low < high:
                counting.append((score, (low, high)))
        order = everyone.among
        while counting and isinstance(last := counting[-1][0], Value) and last.is_fixed:
            order = tuple(sorted(order, key=last.data.__getitem__))
            counting.pop()
        found = stage.heads(side) if valid is None else stage.across(side, flags)
        ranges = tuple(span for _, span in counting)
        return self._picked(side, Op.BEST, (flags, *(score for score, _ in counting)), Best(order, ranges)), found > 0

    def pick(self, side: int, target: Target, valid: Test | None = None) -> tuple[Who, Number]:
        """One of a side, and whether there was one to pick. By default those who stand are valid.

        With neither a tactic nor a kill order, the pick is at random.
        """
        stage, size = self.stage, self.shape.size(side)
        if size <= 1:
            only = stage.member(side if size else PARTY, 0)
            return only, (valid or is_standing)(only) if size else 0
        if isinstance(target, TargetByVariant):
            return self.pick_by_one_of(side, target.targets, stage.fight[target.stat], valid)
        if isinstance(target, KillOrder):
            place, found = self._by_tactic(side, target.tactic, valid, stage.everyone(side)[target.stat])
            return Who(stage, side, place, tuple(range(size))), found
        tactic = target[-1] if target and target[-1] in TACTICS[1:] else "random"
        names = [name for name in target if name != tactic]
        place, found = self._by_tactic(side, tactic, valid)
        for name in reversed(names):
            places = self.shape.places_named(side, name)
            if len(places) == 1:
                place = where((valid or is_standing)(stage.member(side, places[0])), places[0], place)
            elif places:

                def is_meant(who: Who, name: str = name) -> Number:
                    return (valid or is_standing)(who) & who.named(name)

                preferred, any_meant = self._at_random(side, is_meant, f"target {name}")
                place = where(any_meant, preferred, place)
        return Who(stage, side, place, tuple(range(size))), found

    def lowest_in(self, side: int, stat: str, valid: Test) -> tuple[Who, Number]:
        """Of a side of two or more, the valid one who is lowest in a stat, and whether there is one."""
        place, found = self._lowest(side, valid, self.stage.everyone(side)[stat])
        return Who(self.stage, side, place, tuple(range(self.shape.size(side)))), found

    def most_skilled(self, check: PartyCheck) -> tuple[Who, Number]:
        """Who of the party is best at a check, and whether anyone stands. One whom the check names comes first."""
        stage, size = self.stage, self.shape.size(PARTY)
        if size == 1:
            return self.pick(PARTY, ())
        everyone = stage.everyone(PARTY)
        is_other = 0 if check.who == "best" else negation(everyone.named(check.who))
        place, found = self._lowest(PARTY, None, is_other, -everyone[f"{check.name} skill"], everyone["precedence"])
        return Who(stage, PARTY, place, tuple(range(size))), found

    def pick_by_one_of(
        self, side: int, targets: Sequence[Target], which: Number, valid: Test | None = None
    ) -> tuple[Who, Number]:
        """Like `pick`, but each fight uses the one of `targets` whose index is `which`."""
        picks = {target: self.pick(side, target, valid) for target in dict.fromkeys(targets)}
        first, found = picks[targets[0]]
        place = first.place
        for number, target in enumerate(targets):
            if target != targets[0]:
                place = where(equals(which, number), picks[target][0].place, place)
        return Who(self.stage, first.side, place, first.among), found

    def several(self, side: int, target: Target, valid: Test, most: int) -> Iterator[Who]:
        """A loop over at most `most` picks, each of a different combatant."""
        stage = self.stage
        most = min(most, self.shape.size(side))
        caught = f"caught in {stage.block.depth}"  # loops within loops keep their own marks
        for _ in stage.repeat(most):
            who, found = self.pick(side, target, lambda who: valid(who) & negation(who[caught]))
            with stage.when(found):
                if most > 1:
                    who.set(caught, 1)
                yield who
        if most > 1:
            stage.everyone(side).set(caught, 0)
