"""Eldritch."""

import math
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from scalar.fight import Fight, can_repeat
from yarps_sim.dice.expression import NO_DICE, read_dice
from yarps_sim.games.eldritch.sheet.attacks import chain_dice

POOLS = ("weaponry", "evade", "deflect", "dodge", "active")
RESTED = ("toughness", "resilience", "spell_points")
RESISTED = ("influence", "curse", "transmute", "banish")


@cache
def mean(dice):
    return round(float(np.maximum(dice.distribution.values, 0) @ dice.distribution.chances), 9)


def most_caught(spell):
    return spell.attack.targets or (math.inf if spell.attack.reach == "area" else 1)


class Eldritch(Fight):
    LIFE, LIFE_GOES_BELOW_0 = "toughness", True

    def equip(self, one, is_fresh):
        one.full = dict(one.sheet.full)
        one.has = one.full | (one.sheet.start if is_fresh else {})
        one.under, one.holding, one.disarmed = {}, None, False
        one.sacrificed = []  # the paths of the abilities that he has given up

    def carry(self, one, earlier):
        one.has |= {name: earlier.has[name] for name in RESTED}

    def take_gains(self, one, old):
        was_dead = one.has["toughness"] <= -old.death_margin
        for name in ("resilience", "spell_points"):
            one.has[name] = max(0, one.has[name] + one.sheet.full[name] - old.full[name])
        life = one.has["toughness"] + one.sheet.full["toughness"] - old.full["toughness"]
        if was_dead:
            one.has["toughness"] = min(one.has["toughness"], -one.sheet.death_margin)
        elif one.has["toughness"] > 0:
            one.has["toughness"] = max(life, 1)
        else:
            one.has["toughness"] = max(min(life, 0), 1 - one.sheet.death_margin)

    def as_he_starts(self, old):
        return {name: (old.full | old.start)[name] for name in RESTED}

    def lose(self, one, name, amount):
        if self.is_resting:  # that is no loss in this encounter
            one.has[name] -= amount
        else:
            super().lose(one, name, amount)

    is_resting = False

    def rest(self, regained):
        self.is_resting = True
        restores_all = regained.get("toughness", NO_DICE).bounds[0] >= max(
            one.sheet.full["toughness"] for one in self.sides[0]
        )
        if self.rules.heal_between and not restores_all:
            for one in self.in_turn(self.in_acting_order(self.regulars())):
                self.heal_between(one)
        for one in self.in_turn(self.regulars()):
            for name in () if self.is_dead(one) else RESTED:
                gain = min(self.roll(regained.get(name, NO_DICE), f"rest {name}"), one.full[name] - one.has[name])
                one.has[name] += max(gain, 0)
        self.is_resting = False

    def heal_between(self, me):
        def in_need():
            cheapest = min(spells, key=lambda spell: spell.cost)
            usual = math.floor(mean(me.sheet.powers[cheapest.power]))
            hurt = [one for one in self.sides[0] if one.full["toughness"] - one.has["toughness"] >= usual]
            hurt += [one for one in self.sides[0] if self.is_badly_hurt(one, cheapest.heal_below)]
            return [one for one in self.sides[0] if self.can_be_healed(one) and one in hurt]

        if spells := [spell for spell in me.sheet.spells if spell.effect == "restore"]:
            spell = min(spells, key=lambda spell: spell.cost)
            for _ in self.times(min(40, me.full["spell_points"] // spell.cost) if spell.cost else 40):
                if self.stands(me) and me.has["spell_points"] >= spell.cost and in_need():
                    self.cast(me, spell, in_need)

    def stats(self, one):
        sheet = one.sheet
        facts = {"death_margin": sheet.death_margin, "phase": sheet.phase, "monster": sheet.monster}
        facts |= {"disarmed": one.disarmed, "armoured": sheet.armour != NO_DICE}
        return facts | one.has | {f"full_{name}": value for name, value in one.full.items()}

    def is_dead(self, one):
        return self.is_down(one) and one.has["toughness"] <= -one.sheet.death_margin

    def can_be_raised(self, one):
        return self.rules.restore_raises

    def is_badly_hurt(self, one, share=0.5):
        return one.has["toughness"] < share * one.full["toughness"]

    def is_held(self, one):
        return any(enemy.holding is one for enemy in self.sides[1 - one.side])

    def loses_hold(self, one):
        one.holding = None

    def attacks_of(self, one):
        return [*one.conduct.attacks, *filter(None, [one.sheet.unarmed])]

    def allows(self, me, attack):
        return attack.details.needs in ("", "disarmed" if me.disarmed else "armed")

    def weakness(self, one):
        return one.has["toughness"]

    def strength_of(self, one, attacks):
        return round(sum(mean(one.sheet.numbers.dice[own.key]) * own.times for own in filter(can_repeat, attacks)), 9)

    def lasting(self, one):
        has = one.sheet.full | one.sheet.start
        return (round(has["toughness"] / max(1, 10 - mean(one.sheet.armour)) + sum(map(has.get, POOLS)) / 10, 9),)

    def strength(self, one):
        close = [attack for attack in self.attacks_of(one) if self.allows(one, attack)]
        far = [attack for attack in [*close, one.conduct.missile] if attack and attack.reach != "melee"]
        return max(self.strength_of(one, close), self.strength_of(one, far))

    def sides_left(self, one, key):
        arm = one.sheet.arms[key]
        return [0 if arm.path[: tier + 1] in one.sacrificed else die for tier, die in enumerate(arm.sides)]

    def chain_of(self, one, key):
        arm = one.sheet.arms[key]
        return chain_dice(self.sides_left(one, key), self.hooks) if arm.sides else arm.chain

    def dice_of(self, me, attack):
        arm, sides = me.sheet.arms[attack.key], self.sides_left(me, attack.key)
        if attack.details.die:
            sides = [die * (tier == attack.details.die) for tier, die in enumerate(sides, 1)]
        return arm.dice if tuple(sides) == arm.sides else chain_dice(sides, self.hooks, arm.harm)

    def sacrifice(self, me):
        arm, left = me.sheet.arms["attack"], list(filter(None, self.sides_left(me, "attack")))
        if len(left) < 2 or arm.path[0] != "Melee" or me.disarmed or self.is_helpless(me) or not self.stands(me):
            return False
        me.sacrificed.append(arm.path[: len(left)])
        me.has["weaponry"] += left[-1]
        return True

    def split_attack(self, me):
        attack, dice = me.conduct.attacks[0], sum(map(bool, self.sides_left(me, "attack")))
        if sum(other.times for other in me.conduct.attacks if not other.instead) != 1 or attack.times != 1:
            return False
        if attack.uses is not None or attack.every > 1 or attack.when or attack.instead or attack.reach == "area":
            return False
        if self.turn_ended or self.is_helpless(me) or not self.stands(me) or not self.can_use(me, attack):
            return False
        if not 1 < dice <= len(self.in_reach(me, attack)):
            return False
        self.turn_ended, picked = True, []
        for die in range(1, dice + 1):
            with self.about(f"/die {die}"):
                options = [one for one in self.in_reach(me, attack) if one not in picked]
                picked.append(self.pick(options, self.target_of(me, attack)))
                if picked[-1] and self.stands(me) and not self.is_helpless(me):
                    self.attack(me, replace(attack, details=replace(attack.details, die=die)), picked[-1])
        return True

    def reroll(self, blow, better):
        before, blow.roll = blow.roll, better(blow.roll, self.attack_roll(blow.attacker, blow.attack))
        blow.facts["threat"] += blow.roll[0] - before[0]
        blow.facts["maximum"] = blow.roll[1]

    def is_poor_roll(self, blow):
        return blow.roll[0] < mean(self.dice_of(blow.attacker, blow.attack))

    def attack_roll(self, me, attack):
        dice = self.dice_of(me, attack)
        return self.roll(dice, "threat"), self.reads_maximum and self.is_maximum(dice, "threat")

    @cached_property
    def reads_maximum(self):
        return self.scripts_mention("maximum")

    def aim(self, me, target, attack, rolled):
        roll, maximum = rolled
        threat = roll + me.under.get("augment", 0) - me.under.get("curse", 0) - target.under.get("obscure", 0)
        share = me.has["toughness"] / me.full["toughness"]
        threat += min((row.threat for row in self.rules.wounds or [] if share < row.below), default=0)
        armour = self.roll(target.sheet.armour, "armour") + target.under.get("fortify", 0)
        return {"threat": threat, "armour": 0 if "transmute" in target.under else armour, "maximum": maximum}

    def land(self, me, target, attack, roll, facts):
        facts["threat"], facts["armour"] = max(facts["threat"], 0), max(facts["armour"], 0)
        left, met_by = facts["threat"], []
        pools = [] if self.is_held(target) else [pool for pool in POOLS if pool in attack.details.pools]
        while left and any(target.has[pool] for pool in pools):
            covering = [pool for pool in pools if target.has[pool] >= left and target.sheet.kit.defend == "tight"]
            pool = min(covering, key=target.has.get) if covering else max(pools, key=target.has.get)
            absorbed = min(left, target.has[pool])
            self.lose(target, pool, absorbed)
            left -= absorbed
            met_by.append(pool)
            if self.rules.pools_per_attack == "one":
                break
        facts["absorbed"], facts["pool"] = facts["threat"] - left, min(met_by, key=POOLS.index, default="none")
        stopped = min(left, facts["armour"])
        self.tally["armour", target.side] += stopped
        return left - stopped

    def disarm(self, me):
        """Gives whether he tried."""
        usual = filter(None, (me.conduct.attacks[0], me.sheet.unarmed))
        attack = next((own for own in usual if self.can_use(me, replace(own, times=0))), None)
        if not attack:
            return False
        with self.about("" if attack.key == "attack" else f"/{attack.key}"):
            target = self.pick(self.in_reach(me, attack), self.target_of(me, attack))
        if not target or not target.sheet.unarmed or target.disarmed:
            return False
        self.engage(me, target, attack)
        if self.rules.disarm_by == "contest":
            own = self.roll(self.chain_of(me, attack.key), "disarm")
            against = self.roll(self.chain_of(target, "attack"), "grip")
        else:
            own = max(0, self.aimed(me, target, attack, self.attack_roll(me, attack)).facts["threat"])
            against = 0 if self.is_held(target) else target.has["weaponry"]
            self.lose(target, "weaponry", min(own, against))
        if own > against:
            target.disarmed, target.has["weaponry"], target.full["weaponry"] = True, 0, 0
        return True

    def has_free_ally(self, me):
        return any(
            ally is not me and not (self.is_held(ally) or ally.conduct.bystander) for ally in self.standing(me.side)
        )

    def can_get_through(self, me, spell, target):
        """Whether a sensible caster thinks so: by his best roll, or by up to three usual ones."""
        if target.has["resilience"] < me.sheet.powers[spell.power].bounds[1]:
            return True
        castings = min(3, me.spell_points_before // spell.cost) if spell.cost else 3
        wears = self.rules.resilience_mode == "pool"
        return wears and target.has["resilience"] < castings * math.floor(mean(me.sheet.powers[spell.power]))

    def valid(self, me, spell):
        allies, enemies, effect = self.standing(me.side), self.in_sight(1 - me.side), spell.effect
        side = self.sides[me.side]
        options = {
            "harm": enemies,
            "influence": [one for one in enemies if not self.is_held(one) and self.has_free_ally(me)],
            "curse": enemies,
            "transmute": [one for one in enemies if one.sheet.armour != NO_DICE or "fortify" in one.under],
            "conjure": list(filter(self.can_be_summoned, side)),
            "banish": [one for one in enemies if one.conduct.conjured],
            "augment": allies,
            "fortify": [one for one in allies if "transmute" not in one.under],
            "protect": [one for one in allies if not one.sheet.monster],
            "restore": [one for one in side if self.can_be_healed(one) and self.is_badly_hurt(one, spell.heal_below)],
            "obscure": allies,
            "perceive": [one for one in self.standing(1 - me.side) if "obscure" in one.under],
            "travel": list(filter(self.is_badly_hurt, allies)),
        }[effect]
        if effect in RESISTED and self.rules.casting == "sensible":
            options = [one for one in options if self.can_get_through(me, spell, one)]
        return [one for one in options if effect not in one.under]

    def scripts_mention(self, *words):
        scripts = [script for one in self.everyone for script in one.conduct.scripts]
        scripts += [script for trait in self.encounter.conditions(self.library) for script in trait.on.values()]
        return any(word in script.words for script in scripts for word in words)

    def answering(self, me, attack):
        """The pools that can meet it here."""
        enemies = self.sides[1 - me.side]
        is_protected = any(spell.effect == "protect" for one in enemies for spell in one.sheet.spells)
        had = {pool for pool in POOLS if self.scripts_mention(pool) or any(one.sheet.full[pool] for one in enemies)}
        had |= {"weaponry"} if self.scripts_mention("sacrifice") else set()
        return set(attack.details.pools) & (had | {"deflect"} if is_protected else had)

    def does_as_well(self, me, cheaper, spell, candidates):
        own, other = cheaper.attack, spell.attack
        if cheaper.effect != spell.effect or most_caught(cheaper) < min(candidates, most_caught(spell)):
            return False
        if cheaper.power not in ("power", spell.power):
            return False
        if own.tags != other.tags and self.scripts_mention("tagged"):
            return False
        if spell.effect != "harm":
            return cheaper.amount >= spell.amount and cheaper.heal_below >= spell.heal_below
        if own.reach != other.reach and (own.reach == "melee" or self.scripts_mention(own.reach, other.reach)):
            return False
        return set(own.traits) >= set(other.traits) and self.answering(me, own) <= self.answering(me, other)

    def in_order(self, me):
        return [me.sheet.spells[place] for place in me.sheet.spell_order]

    def is_worth_casting(self, me, spell):
        candidates = len(self.valid(me, spell))
        if me.has["spell_points"] < spell.cost or not candidates or not self.can_use(me, spell.attack):
            return False
        return self.rules.casting != "sensible" or not any(
            other.cost < spell.cost
            and self.does_as_well(me, other, spell, candidates)
            and self.can_use(me, other.attack)
            for other in self.in_order(me)
        )

    def cast(self, me, spell, options):
        effect, power = spell.effect, self.roll(me.sheet.powers[spell.power], "threat")
        self.lose(me, "spell_points", spell.cost)
        if effect == "harm":
            self.attack(me, spell.attack)
        elif effect == "perceive":
            for enemy in self.sides[1 - me.side]:
                enemy.under.pop("obscure", None)
        else:
            tactic = ["first" if effect == "conjure" else "weakest"]
            if effect in RESISTED:
                tactic = self.target_of(me, spell.attack, hinders=True)
            for target in self.several(options, tactic, spell.attack.targets or 1):
                if effect not in RESISTED or self.gets_through(me, target, spell, power):
                    self.take_effect(me, target, spell, power)

    def gets_through(self, me, target, spell, power):
        exceeds = power > target.has["resilience"]
        if self.rules.resilience_mode == "pool":
            self.lose(target, "resilience", power)
        return exceeds and self.takes_hold(me, target, ("spell", spell.effect, *spell.attack.tags))

    def take_effect(self, me, target, spell, power):
        if spell.effect == "influence":
            me.holding, target.holding = target if self.stands(me) and not self.is_helpless(me) else None, None
        elif spell.effect in ("banish", "travel"):
            self.leave(target)
        elif spell.effect == "conjure":
            target.called = True
        elif spell.effect == "restore":
            self.heal(target, power)
        else:
            target.under[spell.effect] = spell.amount
            if spell.effect == "protect":
                target.has["deflect"] += power

    def act(self, me):
        if me.holding:
            upkeep = next(spell.upkeep for spell in me.sheet.spells if spell.effect == "influence")
            if me.has["spell_points"] >= upkeep and self.has_free_ally(me) and self.stands(me.holding):
                self.lose(me, "spell_points", upkeep)
                return True
            me.holding = None
        me.spell_points_before = me.has["spell_points"]
        for spell in self.in_order(me):
            with self.about(f"/{spell.attack.key}"):
                if self.is_worth_casting(me, spell):
                    self.cast(me, spell, lambda spell=spell: self.valid(me, spell))
                    return True
        return me.sheet.kit.disarms and self.disarm(me)

    def check_dice(self, one, check):
        """Of the chain that ends in the ability, as far as he has it."""
        paths = [*(path for ally in self.sides[0] for path in ally.sheet.abilities.dice), *self.rules.known_paths]
        chain = one.sheet.abilities.chain(next((path for path in paths if path[-1] == check), (check,)))
        return chain_dice(chain, self.hooks)

    def skill(self, one, test):
        return mean(self.check_dice(one, test.check))

    def passes(self, one, test):
        challenge = self.rules.challenges.get(test.against) or read_dice(test.against)
        return self.roll(self.check_dice(one, test.check), "check") >= self.roll(challenge, "challenge")
