"""YARPS."""

from scalar.fight import Fight, can_repeat
from yarps_sim.base.names import get
from yarps_sim.dice.expression import NO_DICE, plain_die

DIFFICULTIES = ["Trivial", "Simple", "Routine", "Difficult", "Hard", "Very Hard", "Impossible"]


class Yarps(Fight):
    LIFE, LIFE_GOES_BELOW_0 = "hits_left", False

    def equip(self, one, is_fresh):
        one.full = {"hits_left": one.sheet.hits_to_down}
        one.has, one.lost = {"hits_left": one.sheet.hits_to_down - one.sheet.hits}, False

    def carry(self, one, earlier):
        one.has, one.lost = dict(earlier.has), earlier.lost

    def take_gains(self, one, old):
        if left := one.has["hits_left"] or int(not (one.slain or one.lost)):
            one.has["hits_left"] = max(1, left + one.sheet.hits_to_down - old.hits_to_down)

    def as_he_starts(self, old):
        return {"hits_left": old.hits_to_down - old.hits}

    def rest(self, regained):
        for one in self.in_turn(self.regulars()):
            one.lost = one.lost and not self.encounter.rest.get("badly_hurt")
            if not (one.slain or one.lost):
                one.has["hits_left"] = max(one.has["hits_left"], 1)
                self.heal(one, self.roll(regained.get("hits", NO_DICE), "rest"))

    def stats(self, one):
        sheet, left = one.sheet, one.has["hits_left"]
        hits = {"hits": sheet.hits_to_down - left, "hits_left": left, "hits_to_down": sheet.hits_to_down}
        return hits | {"attack": sheet.attack, "guard": sheet.guard}

    def is_dead(self, one):
        return self.is_down(one) and one.slain

    def can_be_raised(self, one):
        return not one.lost

    def wound(self, one, stat):
        rows = [row for row in self.rules.wounds or [] if self.stats(one)["hits"] >= row.hits]
        return getattr(max(rows, key=lambda row: row.hits), stat) if rows else 0

    def weakness(self, one):
        return one.sheet.guard + self.wound(one, "guard")

    def step(self, one, steps):
        step = one.sheet.attack + steps + self.wound(one, "attack")
        return min(max(step, 0), 6) if self.rules.clamp_attack else step

    def strength(self, one):
        usual = [own for own in one.conduct.every_attack if own.times and not (own.instead or own.when)]
        repeated = [own.details.steps for own in usual if own.uses is None and own.every == 1]
        return self.step(one, max(repeated, default=0))

    def strength_of(self, one, attacks):
        return max((one.sheet.attack + own.details.steps for own in filter(can_repeat, attacks)), default=-100)

    def lasting(self, one):
        return one.sheet.opening[1], one.sheet.hits_to_down - one.sheet.hits

    def check_roll(self, purpose):
        if rule := self.rules.resolution:
            return self.roll(rule.roll, purpose) - self.roll(rule.against, f"{purpose} against")
        return self.roll(plain_die(self.rules.die), purpose)

    def result(self, margin, roll, edge=False):
        if rule := self.rules.resolution:
            if margin + roll < 0 or (margin + roll == 0 and rule.ties != "attacker"):
                return "F"
            return "CS" if margin + roll >= rule.critical else "S"
        entry = self.rules.table[min(max(margin, min(self.rules.table)), max(self.rules.table))]
        if isinstance(entry, int):
            return "S" if roll > self.rules.die - entry - edge else "F"
        return entry

    def attack_roll(self, me, attack):
        rule, roll = self.rules.resolution, self.check_roll("attack")
        if not rule:
            return roll, roll == self.rules.die, 0
        return roll, self.is_maximum(rule.roll, "attack"), self.roll(rule.against, "attack against")

    def reroll(self, blow, better):
        roll, maximum, new_against = self.attack_roll(blow.attacker, blow.attack)
        against = blow.roll[2]
        blow.roll = better(blow.roll, (roll + new_against - against, maximum, against))
        blow.facts["maximum"] = blow.roll[1]

    def is_poor_roll(self, blow):
        rule, edge = self.rules.resolution, self.has_edge(blow.attacker, blow.defender, blow.attack)
        best = rule.roll.bounds[1] - blow.roll[2] if rule else self.rules.die
        hits = [self.result(blow.facts["margin"], roll, edge) in ("S", "CS") for roll in (blow.roll[0], best)]
        return hits == [False, True]

    def has_edge(self, me, target, attack):
        skill, against = me.sheet.attack_skills[attack.key], target.sheet.guard_skill
        return self.rules.part_way == "edge" and skill.step == against.step and skill.part_way > against.part_way

    def aim(self, me, target, attack, rolled):
        return {"margin": self.step(me, attack.details.steps) - self.weakness(target), "maximum": rolled[1]}

    def land(self, me, target, attack, rolled, facts):
        result = self.result(facts["margin"], rolled[0], self.has_edge(me, target, attack))
        facts["critical"] = result == "CS"
        self.tally["hits", me.side, me.place] += result in ("S", "CS")
        return {"S": 1, "CS": max(1, target.has["hits_left"])}.get(result, 0)

    def skill(self, one, test):
        return get(one.sheet.scores, test.check, 0)

    def passes(self, one, test):
        margin = self.skill(one, test) - DIFFICULTIES.index(test.against)
        return self.result(margin, self.check_roll("check")) in ("S", "CS")

    def afterwards(self, one, has_lost):
        if not self.is_down(one) or one.slain or one.out:
            return
        healers = self.standing(one.side) if self.rules.medicine_helps else []
        health = max([one.sheet.health, *(get(ally.sheet.scores, "Medicine", 0) for ally in healers)])
        if self.rules.first_aid == "none" or (self.rules.first_aid == "held_field" and has_lost):
            one.lost = True
            self.tally["untended", one.side, one.place] += 1
        elif self.result(health - self.rules.health_check, self.check_roll("health")) in ("F", "CF"):
            one.lost = True
            self.tally["badly_hurt", one.side, one.place] += 1
