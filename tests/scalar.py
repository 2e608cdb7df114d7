"""The rules again, one fight at a time, in plain Python. It shares only sheets and dice with the engine."""

import math
from collections import Counter
from fractions import Fraction

import numpy as np
from yarps_sim.engine.layout import CROWD

from yarps_sim.base.names import fold
from yarps_sim.dice.expression import NO_DICE, plain_die
from yarps_sim.engine.draws import Draws, encounter_name, fight_keys
from yarps_sim.games.model import read_rest

POOLS = ("weaponry", "evade", "deflect", "dodge")
SIDES = ("party", "foes")


class Combatant:
    def __init__(self, group, number, side, place):
        self.sheet, self.side, self.place = group.sheet, side, place
        self.name, self.number = group.name, number
        self.key = f"{fold(group.name)}\0{number}"
        self.standing, self.out = not group.sheet.conjured, False


class Fight:
    """Anything common to both games."""

    def __init__(self, scenario, index, seed, number, before, tally):
        self.rules, self.encounter, self.tally = scenario.ruleset.rules, scenario.encounters[index], tally
        self.keys, self.name = fight_keys(range(number, number + 1)), encounter_name(seed, number, index)
        self.round, self.sides = 0, []
        for side, groups in enumerate(self.encounter.sides):
            members = [(group, n) for group in groups for n in range(1, group.sheet.count + 1)]
            self.sides.append([Combatant(group, n, side, place) for place, (group, n) in enumerate(members)])
        for one in self.everyone:
            self.prepare(one, fresh=before is None or one.side == 1)
        for side in self.sides:
            groups = sorted({(*self.measure(one), one.name.casefold()) for one in side})
            for one in side:
                one.group = groups.index((*self.measure(one), one.name.casefold()))
        for one, earlier in zip(self.sides[0], before.sides[0], strict=True) if before else ():
            if not one.sheet.conjured:
                self.carry(one, earlier, {k: read_rest(v) for k, v in self.encounter.rest.items()})
                one.out = self.down(one)
                one.standing = not one.out
        self.lines = [self.standing(side) for side in (0, 1)]
        self.coin = int(Draws(self.keys, f"{self.name}\0coin").roll(plain_die(2))[0]) - 1 if before else number % 2

    @property
    def everyone(self):
        return self.sides[0] + self.sides[1]

    def standing(self, side):
        return [one for one in self.sides[side] if one.standing]

    def draws(self, actor, *purpose):
        return Draws(self.keys, "\0".join(map(str, (self.name, self.round, actor.side, actor.key, *purpose))))

    def roll(self, dice, actor, *purpose):
        return int(self.draws(actor, *purpose).roll(dice)[0])

    def precedence(self, one, backwards=False):
        if self.rules.tie_break == "listed":
            return one.place
        return -one.group if backwards else one.group, one.number

    def order(self):
        ties = self.rules.initiative_ties
        favoured = SIDES.index(ties) if ties in SIDES else self.coin

        def moment(one):
            tied = [other for other in self.sides[one.side] if other.sheet.speed == one.sheet.speed]
            tied.sort(key=lambda other: self.precedence(other, backwards=one.side != favoured))
            time = Fraction(2 * tied.index(one) + 1, 2 * len(tied)) if ties == "spread" else 0
            return [-part for part in one.sheet.speed], time, one.side != favoured, tied.index(one)

        return sorted(self.everyone, key=moment)

    def pick(self, actor, valid=None, swing=()):
        side, tactic = 1 - actor.side, actor.sheet.target or "random"
        options = self.standing(side) if valid is None else valid
        if tactic == "random":
            if valid is None and len(self.sides[side]) > CROWD:
                options = self.lines[side]
            draws = self.draws(actor, *swing, "target")
            return options[int(draws.below_each(np.array([len(options)]), len(options))[0])]
        if tactic == "first":
            return options[0]
        score = self.weakness if tactic == "weakest" else lambda one: -self.strength(one)
        return min(sorted(options, key=self.precedence), key=score)

    def remove(self, one):
        one.standing = False
        line = self.lines[one.side]
        line[line.index(one)] = line[-1]
        line.pop()

    def outnumbering(self, actor):
        rule, extra = (self.rules.outnumbering, len(self.standing(actor.side)) - len(self.standing(1 - actor.side)))
        return min(rule.max, rule.per_extra * extra) if rule and extra > 0 else 0

    def play(self):
        order, circumstances = self.order(), self.encounter.circumstances
        for self.round in range(1, self.rules.max_rounds + 1):  # noqa: B020
            for actor in order:
                idle = self.round == 1 and circumstances.surprised == SIDES[actor.side]
                if actor.standing and not idle and self.standing(1 - actor.side):
                    self.turn(actor)
            gone = [not self.standing(side) for side in (0, 1)]
            if not any(gone):
                self.end_round()
                for side in (0, 1):
                    own = [one for one in self.sides[side] if not one.sheet.conjured]
                    share = getattr(circumstances.retreat, SIDES[side])
                    gone[side] = bool(share) and sum(map(self.down, own)) >= math.ceil(share * len(own) - 1e-9)
            if any(gone):
                return 2 if all(gone) else int(gone[0])
        return 2

    def end_round(self):
        pass

    def afterwards(self, outcome):
        pass


class Yarps(Fight):
    def prepare(self, one, fresh):
        one.hits, one.dead, one.lost = one.sheet.hits, False, False

    def carry(self, one, earlier, rest):
        one.dead, one.lost = earlier.dead, earlier.lost
        cleared = max(0, self.roll(rest.get("hits", NO_DICE), one, "rest"))
        one.hits = max(0, min(earlier.hits, one.sheet.hits_to_down - 1) - cleared)
        if one.dead or one.lost:
            one.hits = one.sheet.hits_to_down

    def down(self, one):
        return one.hits >= one.sheet.hits_to_down

    def is_dead(self, one):
        return one.dead

    def wound(self, one, stat):
        rows = [row for row in self.rules.wounds or [] if one.hits >= row.hits]
        return getattr(max(rows, key=lambda row: row.hits), stat) if rows else 0

    def weakness(self, one):
        return one.sheet.guard + self.wound(one, "guard")

    def strength(self, one):
        attack = one.sheet.attack + self.wound(one, "attack")
        return min(max(attack, 0), 6) if self.rules.clamp_attack else attack

    def measure(self, one):
        return -self.strength(one), one.sheet.hits_to_down - one.hits, self.weakness(one)

    def check(self, margin, actor, purpose, edge=False):
        if rule := self.rules.resolution:
            own, against = (
                self.roll(getattr(rule, n), actor, purpose, "resolution", "result", n) for n in ("roll", "against")
            )
            total = margin + own - against
            return (
                "CS" if total >= rule.critical else "S" if total > 0 or (not total and rule.ties == "attacker") else "F"
            )
        entry = self.rules.table[min(max(margin, min(self.rules.table)), max(self.rules.table))]
        if isinstance(entry, int):
            return "S" if self.roll(plain_die(self.rules.die), actor, purpose) <= entry + edge else "F"
        return entry

    def turn(self, actor):
        target = self.pick(actor)
        further = actor.sheet.skill == target.sheet.skill and actor.sheet.part_way > target.sheet.part_way
        margin = self.strength(actor) - self.weakness(target) + self.outnumbering(actor)
        result = self.check(margin, actor, "attack", edge=further and self.rules.part_way == "edge")
        self.tally["attacks", actor.side, actor.place] += 1
        if result in ("S", "CS"):
            after = target.sheet.hits_to_down if result == "CS" else target.hits + 1
            self.tally["hits", actor.side, actor.place] += 1
            self.tally["lost", target.side, target.place, "hits_left"] += after - target.hits
            target.hits, target.dead = after, result == "CS"
            if self.down(target):
                self.remove(target)

    def afterwards(self, outcome):
        for one in self.everyone:
            if self.down(one) and not one.dead and not one.out:
                if self.rules.first_aid == "none" or (self.rules.first_aid == "held_field" and outcome == 1 - one.side):
                    state = "untended"
                elif self.check(one.sheet.health - 2, one, "health") in ("F", "CF"):
                    state = "badly_hurt"
                else:
                    continue
                one.lost = True
                self.tally[state, one.side, one.place] += 1


class Eldritch(Fight):
    def prepare(self, one, fresh):
        one.has = {**one.sheet.full, **(one.sheet.start if fresh else {})}
        one.under, one.holding, one.disarmed, one.wear, one.called = {}, None, False, 0, False

    def carry(self, one, earlier, rest):
        for name in ("toughness", "resilience", "spell_points"):
            regained = 0 if self.is_dead(earlier) else max(0, self.roll(rest.get(name, NO_DICE), one, f"rest {name}"))
            one.has[name] = min(earlier.has[name] + regained, one.sheet.full[name])

    def down(self, one):
        return one.has["toughness"] <= 0

    def is_dead(self, one):
        return one.has["toughness"] <= -one.sheet.death_margin

    def held(self, one):
        return any(enemy.holding is one for enemy in self.sides[1 - one.side])

    def weapon(self, one):
        return one.sheet.grip.unarmed if one.disarmed else one.sheet.attack

    def weakness(self, one):
        return one.has["toughness"]

    def strength(self, one):
        roll = self.weapon(one).dice.distribution
        return round(float(np.maximum(roll.values, 0) @ roll.chances) * one.sheet.attacks, 9)

    def measure(self, one):
        has, armour = one.sheet.full | one.sheet.start, one.sheet.armour.distribution
        stops = round(float(np.maximum(armour.values, 0) @ armour.chances), 9)
        return -self.strength(one), has["toughness"], stops, sum(has[pool] for pool in POOLS)

    def remove(self, one):
        super().remove(one)
        one.holding = None

    def lose(self, one, name, amount):
        one.has[name] -= amount
        self.tally["lost", one.side, one.place, name] += amount

    def threat(self, roll, actor, target):
        roll += actor.under.get("augment", 0) - actor.under.get("curse", 0) - target.under.get("obscure", 0)
        share = actor.has["toughness"] / actor.sheet.full["toughness"]
        roll += min((row.threat for row in self.rules.wounds or [] if share < row.below), default=0)
        self.tally["attacks", actor.side, actor.place] += 1
        return max(0, roll + self.outnumbering(actor))

    def attack(self, actor, attack, swing=()):
        roll = self.roll(attack.dice, actor, *swing, "threat")
        everyone = sorted(self.standing(1 - actor.side), key=self.precedence)
        targets = everyone if attack.area else [self.pick(actor, swing=swing)]
        for target, threat in [(target, self.threat(roll, actor, target)) for target in targets]:
            pools = [] if self.held(target) else [pool for pool in POOLS if pool in attack.pools]
            while threat and any(target.has[pool] for pool in pools):
                covering = [pool for pool in pools if target.has[pool] >= threat and target.sheet.defend == "tight"]
                pool = min(covering, key=target.has.get) if covering else max(pools, key=target.has.get)
                absorbed = min(threat, target.has[pool])
                self.lose(target, pool, absorbed)
                threat -= absorbed
                if self.rules.pools_per_attack == "one":
                    break
            if threat:
                armour = self.roll(target.sheet.armour, actor, *swing, *[target.key] * attack.area, "armour")
                armour = 0 if "transmute" in target.under else armour + target.under.get("fortify", 0)
                stopped = min(threat, max(0, armour - target.wear))
                target.wear += self.rules.armour_wear or 0
                self.tally["armour", target.side] += stopped
                self.lose(target, "toughness", threat - stopped)
                if self.down(target):
                    self.remove(target)

    def disarm(self, actor):
        target = self.pick(actor)
        if target.sheet.weapon in (None, "unarmed") or target.disarmed:
            return False
        if self.rules.disarm_by == "contest":
            chain = actor.sheet.grip.unarmed_chain if actor.disarmed else actor.sheet.grip.chain
            won = self.roll(chain, actor, "disarm") > self.roll(target.sheet.grip.chain, actor, "grip")
        else:
            threat = self.threat(self.roll(self.weapon(actor).dice, actor, "threat"), actor, target)
            left = 0 if self.held(target) else target.has["weaponry"]
            self.lose(target, "weaponry", min(threat, left))
            won = threat > left
        if won:
            target.disarmed, target.has["weaponry"] = True, 0
        return True

    def has_free_ally(self, actor):
        return any(ally is not actor and not self.held(ally) for ally in self.standing(actor.side))

    def valid(self, actor, effect):
        allies, enemies = self.standing(actor.side), self.standing(1 - actor.side)
        hurt = [one for one in allies if 2 * one.has["toughness"] < one.sheet.full["toughness"]]
        armoured = [one for one in enemies if one.sheet.armour != NO_DICE or "fortify" in one.under]
        options = {
            "harm": enemies,
            "influence": [one for one in enemies if not self.held(one) and self.has_free_ally(actor)],
            "curse": enemies,
            "transmute": armoured,
            "conjure": [one for one in self.sides[actor.side] if one.sheet.conjured and not one.called],
            "banish": [one for one in enemies if one.sheet.conjured],
            "augment": allies,
            "fortify": [one for one in allies if "transmute" not in one.under],
            "protect": [one for one in allies if not one.sheet.monster],
            "restore": hurt,
            "obscure": allies,
            "perceive": [one for one in enemies if "obscure" in one.under],
            "travel": hurt,
        }
        return [one for one in options[effect] if effect not in one.under]

    def cast(self, actor, spell, valid):
        effect, power = spell.effect, self.roll(actor.sheet.power, actor, "threat")
        self.lose(actor, "spell_points", spell.cost)
        if effect == "harm":
            self.attack(actor, spell.attack)
        elif effect == "perceive":
            for enemy in self.sides[1 - actor.side]:
                enemy.under.pop("obscure", None)
        elif effect == "conjure":
            valid[0].called = "arriving"
        elif effect in ("influence", "curse", "transmute", "banish"):
            target = self.pick(actor, valid)
            holds = power > target.has["resilience"]
            if self.rules.resilience_mode == "pool":
                self.lose(target, "resilience", min(power, target.has["resilience"]))
            if holds and effect == "influence":
                actor.holding, target.holding = target, None
            elif holds and effect == "banish":
                self.remove(target)
            elif holds:
                target.under[effect] = spell.amount
        else:
            target = min(sorted(valid, key=self.precedence), key=self.weakness)
            if effect == "restore":
                target.has["toughness"] = min(target.has["toughness"] + power, target.sheet.full["toughness"])
            elif effect == "travel":
                self.remove(target)
            else:
                target.under[effect] = spell.amount
                target.has["deflect"] += power * (effect == "protect")

    def turn(self, actor):
        if self.held(actor):
            return
        if actor.holding:
            upkeep = next(spell.upkeep for spell in actor.sheet.spells if spell.effect == "influence")
            if actor.has["spell_points"] >= upkeep and self.has_free_ally(actor) and actor.holding.standing:
                self.lose(actor, "spell_points", upkeep)
                return
            actor.holding = None
        for spell in actor.sheet.spells:
            if actor.has["spell_points"] >= spell.cost and (valid := self.valid(actor, spell.effect)):
                self.cast(actor, spell, valid)
                return
        if actor.sheet.grip and actor.sheet.grip.disarms and self.disarm(actor):
            return
        for swing in range(actor.sheet.attacks):
            if self.standing(1 - actor.side):
                self.attack(actor, self.weapon(actor), (swing,) if swing else ())

    def end_round(self):
        for one in self.everyone:
            for pool in POOLS if one.standing and self.rules.refresh_per_round else ():
                full = 0 if one.disarmed and pool == "weaponry" else one.sheet.full[pool]
                if one.has[pool] < full:
                    one.has[pool] = min(full, one.has[pool] + self.rules.refresh_per_round)
        for one in self.everyone:
            if one.called == "arriving":
                one.called = one.standing = True
                self.lines[one.side] = self.standing(one.side)


def play(scenario, seed, fights):
    """A tally for each encounter, in the engine's keys; each day's (outcome, rounds, down, dead); and
    on how many days each of the party, conjured or not, was ever down or dead."""
    game = Yarps if scenario.game.name == "yarps" else Eldritch
    tallies, days, ever = [Counter() for _ in scenario.encounters], [], Counter()
    for number in fights:
        fight, rounds, fell, states = None, 0, set(), set()
        for index, tally in enumerate(tallies):
            fight = game(scenario, index, seed, number, fight, tally)
            outcome = fight.play()
            tally["length", outcome, fight.round] += 1
            rounds, fight.round = rounds + fight.round, -1
            fight.afterwards(outcome)
            party = [one for one in fight.sides[0] if not one.sheet.conjured]
            for one in fight.everyone:
                tally["down", one.side, one.place] += fight.down(one) and not one.out
                tally["dead", one.side, one.place] += fight.is_dead(one) and not one.out
            fell |= {one.place for one in party if fight.down(one)}
            for state, test in (("down", fight.down), ("dead", fight.is_dead)):
                states |= {(state, one.place) for one in fight.sides[0] if test(one)}
            tally["wipe",] += all(map(fight.down, party))
            tally["fallen", sum(fight.down(one) and not one.out for one in party)] += 1
            if outcome:
                break
        days.append((outcome, rounds, len(fell), sum(map(fight.is_dead, party))))
        ever.update(states)
    return tallies, days, ever
