"""What holds in any game."""

import ast
import math
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from types import SimpleNamespace

from scalar.scripts import Blow, Run
from yarps_sim.base.names import fold
from yarps_sim.dice.expression import Dice
from yarps_sim.games.api.validation import read_rest
from yarps_sim.scenarios.targets import Aiming, targetings
from yarps_sim.scenarios.ties import acting_order, precedence

SIDES = ("party", "foes")
TACTICS = ("sensible", "random", "first", "weakest", "strongest")
OUTCOMES = dict.fromkeys(("foes_down", "foes_fled", "objective_met"), 0) | {"unresolved": 2}
OUTCOMES |= dict.fromkeys(("party_down", "party_fled", "objective_failed"), 1)
NO_AMOUNTS = ("traits", "badly_hurt")  # among the keys of a rest
EVENT_DEPTH = 3
ANY_MELEE = SimpleNamespace(reach="melee")


@dataclass
class Application:
    """Of a condition. A combatant keeps every one that is running, even those that can never count."""

    trait: object
    settings: dict
    turns: int  # that are still to begin
    covers_this_turn: bool = False

    @property
    def strength(self):
        first = next(
            (value for value in (dict(self.trait.settings) | self.settings).values() if type(value) is not str), 0
        )
        return round(first.distribution.mean, 9) if isinstance(first, Dice) else first

    @property
    def rank(self):
        return self.strength, self.turns, self.covers_this_turn


def damaged_order(script):
    """What only changes the damage, what also spends something, what looks at life to decide, and all else."""
    if "damage" not in script.assigned:
        return 3
    if not script.stats_assigned and not any(isinstance(node, ast.Expr) for node in script.nodes):
        return 0
    return 2 if script.words & {"toughness", "hits_left", "hits"} else 1


def can_repeat(attack):
    return attack.times and attack.uses is None and attack.every == 1 and not (attack.when or attack.instead)


def calls_reroll(script):
    return any(isinstance(node, ast.Expr) and ast.unparse(node) == "reroll()" for node in script.nodes)


class Combatant:
    def __init__(self, group, number, side, listed):
        self.sheet, self.conduct, self.side = group.sheet, group.sheet.conduct, side
        self.name, self.key, self.number, self.listed = group.name, fold(group.name), number, listed
        self.names = {self.key, fold(group.member_names[number - 1])}
        self.label = f"/{side} {self.key} {number}"
        self.away = "waiting" if self.conduct.conjured else None  # or "gone", or "absent"
        self.initiative, self.tie_break = self.sheet.speed[0], 0
        self.counters, self.conditions, self.used, self.last_used = {}, {}, Counter(), {}
        self.reeling = self.slain = self.out = self.was_raised = self.engaged = self.called = False
        self.passed_over = False
        self.doomed = False  # by a critical, while he reels
        self.swooped_in = self.last_target = None
        self.due = None  # the round in which he is to arrive, once that is known
        self.is_hero = not (self.conduct.conjured or self.conduct.npc)  # of the foes, one who counts in a retreat

    def is_called(self, name):
        return fold(name) in self.names

    def has_trait(self, name):
        return fold(name) in self.conditions or any(fold(trait.name) == fold(name) for trait in self.conduct.traits)


class Fight:
    """A game gives each combatant `has`, with his LIFE in it, and `full`."""

    def __init__(self, encounter, rolls, number, tally, before, past):
        """`past` has the facts of each encounter so far."""
        self.before, self.past, self.checks_passed, self.was_played = before, past, 0, False
        self.day_goes_on = encounter.circumstances.goes_on
        ruleset = encounter.rules
        self.rules, self.library, self.encounter = ruleset.rules, ruleset.library, encounter
        self.hooks = ruleset.hooks
        self.circumstances, self.rolls, self.number, self.tally = encounter.circumstances, rolls, number, tally
        self.round, self.purpose, self.depth, self.falling = 0, "", 0, []
        self.shared, self.running_away = {}, []
        self.at_once = self.striking = self.turn_ended = False
        self.waiting = None  # while something lands on several: who is to flee, and who has fallen
        self.heads_before_area, self.melee_against = None, [0, 0]
        self.sides = [self.muster(0, [*encounter.sides[0], *encounter.sitting_out]), self.muster(1, encounter.sides[1])]
        self.is_battle, self.surprised = not encounter.hazard and bool(self.sides[1]), None
        self.everyone = self.sides[0] + self.sides[1]
        self.targeting = targetings(encounter)
        self.aiming = [Aiming(encounter, side, ()) for side in (0, 1)]
        for one in self.everyone:
            self.equip(one, is_fresh=before is None or one.side == 1 or one.conduct.guest)
        self.ranking = [precedence(encounter, side) for side in (0, 1)]  # judged beforehand, like a sheet
        self.acting = [acting_order(encounter, side) for side in (0, 1)]
        self.retreating = [False, False]
        for one in self.everyone:
            one.rank = self.ranking[one.side][one.name]
        self.coin = rolls.below(number, "/coin", 2) if before else number % 2
        self.as_they_were = {hero.name: hero.sheet for hero in encounter.before_gains}
        if before:
            self.carry_on(before)
        else:
            for one in filter(lambda one: one.name in self.as_they_were, self.regulars()):
                one.has |= self.as_he_starts(self.as_they_were[one.name])
            self.roll_up(self.regulars())

    def is_passed_over(self):
        """If so, the party stays just as it came, for the next encounter to take."""
        with self.without_guests(), self.about("/only if"):
            return self.circumstances.only_if and not Run(self, None).value(self.circumstances.only_if.expression)

    @contextmanager
    def without_guests(self):
        guests = [one for one in self.own(0) if one.conduct.guest]
        for guest in guests:
            guest.away = "waiting"
        yield
        for guest in guests:
            guest.away = None

    def prepare(self):
        for one in self.regulars():
            if one.name in self.as_they_were:
                self.take_gains(one, self.as_they_were[one.name])
        if self.before:
            self.take_rest()
        for one in [one for one in self.everyone if not self.is_there_today(one)]:
            one.away = "absent"
        self.roll_up([one for one in self.everyone if one not in self.regulars()])
        with self.about("/surprise/only if"):
            condition = self.circumstances.surprised_if
            self.is_alert = condition and not Run(self, None).value(condition.expression)
        self.left_out = [one for one in self.sides[0] if one.name in [hero.name for hero in self.encounter.sitting_out]]
        for one in self.left_out:
            one.away = "absent"
        self.roll_ties_and_arrivals()

    def is_there_today(self, one):
        with self.about(f"/{one.side} {one.key} 1/only if"):
            return not one.conduct.only_if or Run(self, None).value(one.conduct.only_if.expression)

    def muster(self, side, groups):
        """In the order of their names, with guests last."""
        members = [
            Combatant(group, number, side, listed)
            for listed, group in enumerate(groups)
            for number in range(1, group.sheet.count + 1)
        ]
        members.sort(key=lambda one: (one.conduct.guest, one.key))
        for place, one in enumerate(members):
            one.place = place
        return members

    def carry_on(self, before):
        for one, earlier in zip(self.regulars(), before.regulars(), strict=True):
            one.slain = earlier.slain
            if one.conduct.rolled_life:
                one.full[self.LIFE] = earlier.full[self.LIFE]
            self.carry(one, earlier)
            one.counters, one.conditions = earlier.counters, earlier.conditions
        self.shared = {key: count for key, count in before.shared.items() if key[0] == 0}
        self.keep_traits(lambda name: self.library.traits[fold(name)].lasting)

    def keep_traits(self, lasts):
        for one in self.regulars():
            one.counters = {key: count for key, count in one.counters.items() if lasts(key[0])}
            one.conditions = {name: running for name, running in one.conditions.items() if lasts(name)}
        self.shared = {key: count for key, count in self.shared.items() if lasts(key[1])}

    def take_rest(self):
        self.keep_traits(self.lasts)
        with self.without_guests():
            self.rest({name: read_rest(dice) for name, dice in self.encounter.rest.items() if name not in NO_AMOUNTS})
        for one in self.regulars():
            one.out, one.was_raised = self.is_down(one), False

    def lasts(self, name):
        renewed = self.encounter.rest.get("traits", [])
        return renewed != "all" and fold(name) not in map(fold, renewed)

    def roll_up(self, newcomers):
        for one in newcomers:
            if one.conduct.rolled_count:
                with self.about(f"/{one.side} {one.key} 1"):
                    if one.number > self.roll(one.conduct.rolled_count, "count"):
                        one.away = "absent"
            if one.conduct.rolled_life:
                with self.about(one.label):
                    one.has[self.LIFE] = one.full[self.LIFE] = max(1, self.roll(one.conduct.rolled_life, "life"))

    def roll_ties_and_arrivals(self):
        for one in self.in_turn(self.everyone):
            if self.rules.initiative_ties == "rolled" and len(self.everyone) > 2:  # between two the coin decides
                one.tie_break = self.below(604_800, "initiative")
        for one in filter(self.stands, self.everyone if self.is_battle else ()):
            arrives = one.conduct.arrives
            if isinstance(arrives, Dice):
                with self.about(f"/{one.side} {one.key} 1"):
                    one.due = max(1, self.roll(arrives, "arrives"))
            elif isinstance(arrives, int):
                one.due = arrives
            if one.due != 1:
                one.away = "waiting"

    # Dice

    @contextmanager
    def about(self, purpose):
        before, self.purpose = self.purpose, self.purpose + purpose
        yield
        self.purpose = before

    def in_turn(self, combatants):
        """Each with dice of his own. A loop over this must run to its end."""
        for one in combatants:
            with self.about(one.label):
                yield one

    def times(self, count):
        for number in range(count):
            with self.about(f"/{number}" if number else ""):
                yield

    def roll(self, dice, purpose):
        return self.rolls.roll(self.number, f"/{self.round}{self.purpose}/{purpose}", dice)

    def is_maximum(self, dice, purpose):
        return self.rolls.is_maximum(self.number, f"/{self.round}{self.purpose}/{purpose}", dice)

    def below(self, ways, purpose):
        return self.rolls.below(self.number, f"/{self.round}{self.purpose}/{purpose}", ways)

    # Who stands

    def stands(self, one):
        return (one.has[self.LIFE] > 0 or one.reeling) and not one.away

    def is_down(self, one):
        return one.has[self.LIFE] <= 0 and not one.reeling

    def went_down(self, one):
        return one.was_raised or (self.is_down(one) and not one.out)

    def standing(self, side):
        return list(filter(self.stands, self.sides[side]))

    def in_sight(self, side):
        return [one for one in self.standing(side) if not one.passed_over]

    def has_fled(self, one):
        return one.away == "gone" or (self.retreating[one.side] and self.stands(one))

    def in_acting_order(self, combatants):
        def place(one):
            order = self.acting[one.side]
            return one.side, order.index(one.key) if one.key in order else len(order)

        return sorted(combatants, key=place)

    def own(self, side):
        return [one for one in self.sides[side] if not one.conduct.conjured]

    def regulars(self):
        """Those of the party who go on from one encounter to the next."""
        return [one for one in self.own(0) if not one.conduct.guest]

    def heroes(self, side=0):
        return [one for one in self.sides[side] if one.is_hero]

    def heads(self, side):
        return self.heads_before_area[side] if self.heads_before_area else len(self.standing(side))

    def can_fight(self, side):
        fighters = [one for one in self.sides[side] if not one.conduct.bystander]
        return any(self.stands(one) or (one.away == "waiting" and one.due) for one in fighters)

    def is_surprised(self, one):
        return self.round <= 1 and self.surprised == SIDES[one.side]

    def is_helpless(self, one):
        traits = [*one.conduct.traits, *(running[0].trait for running in one.conditions.values())]
        return self.is_held(one) or self.is_surprised(one) or any(trait.helpless for trait in traits)

    def read(self, one, name):
        of_anyone = {
            "down": self.is_down,
            "dead": self.is_dead,
            "standing": self.stands,
            "fled": self.has_fled,
            "beaten": lambda one: self.is_down(one) or self.has_fled(one),
            "passed_over": lambda one: one.passed_over,
            "helpless": self.is_helpless,
            "can_strike": lambda one: self.stands(one) and not self.is_helpless(one) and not self.striking,
            "allies": lambda one: self.heads(one.side),
            "enemies": lambda one: self.heads(1 - one.side),
            "in_party": lambda one: one.side == 0,
            "initiative": lambda one: one.initiative,
        }
        if name in of_anyone:
            return of_anyone[name](one)
        return ({fold(name): score for name, score in one.sheet.scores.items()} | self.stats(one)).get(name, 0)

    # Harm and healing. Those that a script can call give whether they changed anything.

    def lose(self, one, name, amount):
        if name != self.LIFE or not self.LIFE_GOES_BELOW_0:
            amount = min(amount, one.has[name])
        one.has[name] -= amount
        self.tally["lost", one.side, one.place, name] += amount

    def hurt(self, one, amount, kills=False):
        if amount <= 0 or not self.stands(one):
            return False
        self.lose(one, self.LIFE, amount)
        if self.at_once or one.reeling:
            one.reeling, one.doomed = True, one.doomed or (kills and one.has[self.LIFE] <= 0)
        else:
            self.fall(one, kills)
        return True

    def hurt_by_script(self, one, amount):
        if amount <= 0 or not (self.is_down(one) and self.LIFE_GOES_BELOW_0):
            return self.hurt(one, amount)
        if one.away or (self.is_dead(one) and one not in self.falling):
            return False
        self.lose(one, self.LIFE, amount)
        one.out = one.out and not (self.is_dead(one) and one not in self.falling)
        return True

    def fall(self, one, slain):
        if one in self.falling:
            return
        if self.is_down(one):
            self.falling.append(one)
            self.happens("falls", one)
            self.falling.pop()
        if self.is_down(one):
            one.slain = slain
            self.loses_hold(one)
            if self.waiting:
                self.waiting.fallen.append(one)
            else:
                self.allies_see_fall(one)

    def allies_see_fall(self, one):
        for ally in self.in_turn(self.in_acting_order(self.sides[one.side])):
            if ally is not one:
                self.happens("ally_falls", ally, one)

    @contextmanager
    def landing_on_all(self):
        if self.waiting:
            yield
            return
        waiting = self.waiting = SimpleNamespace(fleeing=[], fallen=[])
        yield
        self.waiting = None
        for one in self.in_turn(self.everyone):
            if one in waiting.fleeing:
                self.run_away(one)
        for one in self.in_turn(self.everyone):
            if one in waiting.fallen:
                self.allies_see_fall(one)

    def run_away(self, one):
        if not self.stands(one) or one in self.running_away:
            return False
        self.running_away.append(one)
        for enemy in self.in_turn(self.in_acting_order(self.sides[1 - one.side])):
            if self.stands(one):
                self.happens("enemy_flees", enemy, one)
        self.running_away.pop()
        self.leave(one)
        return True

    def flee(self, one):
        if not self.waiting:
            return self.run_away(one)
        decides = self.stands(one) and one not in self.waiting.fleeing + self.running_away
        self.waiting.fleeing += [one] * decides
        return decides

    @contextmanager
    def all_at_once(self):
        self.at_once = True
        yield
        self.at_once = False
        with self.landing_on_all():
            for one in self.in_turn(self.everyone):
                if one.reeling:
                    slain, one.reeling, one.doomed = one.doomed, False, False
                    with self.about("/settled"):
                        self.fall(one, slain)

    def can_be_healed(self, one):
        if self.stands(one) or one in self.falling:
            return True
        return not one.away and not self.is_dead(one) and self.can_be_raised(one)

    def gain(self, one, amount):
        if amount <= 0 or not self.can_be_healed(one):
            return False
        was_down = self.is_down(one) and one not in self.falling
        one.has[self.LIFE] += amount
        if was_down and one.has[self.LIFE] > 0:
            one.was_raised, one.out = one.was_raised or not one.out, False
        return True

    def heal(self, one, amount):
        return self.gain(one, min(amount, one.full[self.LIFE] - one.has[self.LIFE]))

    def assign(self, one, name, value):
        before = self.read(one, name)
        if name == self.LIFE:
            change = (value if self.LIFE_GOES_BELOW_0 else max(value, 0)) - before
            return self.gain(one, change) or self.hurt(one, -change)
        if name == "initiative":
            one.initiative = value
        else:
            one.has[name] = max(value, 0)
        return self.read(one, name) != before

    def leave(self, one):
        if not self.stands(one):
            return False
        one.away = "gone"
        self.loses_hold(one)
        return True

    def can_be_summoned(self, one):
        return one.conduct.conjured and one.away == "waiting" and not one.called

    def summon(self, me, name):
        waiting = [one for one in self.sides[me.side] if one.is_called(name) and self.can_be_summoned(one)]
        if waiting:
            waiting[0].called = True
        return bool(waiting)

    # Traits

    def holds(self, condition, me, purpose):
        if condition is None:
            return True
        with self.about(purpose):
            return Run(self, me).value(condition.expression)

    def happens(self, event, me, other=None, blow=None, rerolls=False):
        def run(trait, given=None):
            if event in trait.on and calls_reroll(trait.on[event]) != rerolls:
                return
            if event == "damaged" and event in trait.on and damaged_order(trait.on[event]) != order:
                return
            if order and blow.facts["damage"] <= 0:
                return
            if event in trait.on and (self.stands(me) or event in ("falls", "attack", "defend", "down_turn")):
                with self.about(f"/{trait.name}{'' if given is None else ' applied'} {event}"):
                    script = Run(self, me, other, blow, trait, given)
                    script.run(trait.on[event].body)
                self.tally["fired", trait.name] += script.fired

        if self.depth == EVENT_DEPTH:
            return
        self.depth += 1
        for order in range(4 if event == "damaged" else 1):  # noqa: B007 (`run` reads it)
            last = ""
            while later := [name for name in me.conditions if name > last]:  # a script may add or remove some
                last = min(later)
                strongest = max(reversed(me.conditions[last]), key=lambda application: application.rank)
                run(strongest.trait, strongest.settings)
            for trait in me.conduct.traits:
                run(trait)
        if event in ("attack", "after_attack"):
            for trait in blow.attack.traits:
                run(trait)
        self.depth -= 1

    def takes_hold(self, source, one, tags):
        blow = Blow(source, None, tags)
        self.happens("afflicted", one, source, blow)
        return "has resisted" not in blow.facts

    def apply(self, source, one, name, turns, given):
        trait = self.library.traits[name]
        if turns <= 0 or not self.stands(one) or not self.takes_hold(source, one, (name, *trait.tags)):
            return False
        new, running = Application(trait, given, turns), one.conditions.setdefault(name, [])
        if any(had.turns >= turns and had.rank > new.rank for had in running):
            return False
        running.append(new)
        if trait.helpless:
            self.loses_hold(one)
        return True

    def remove(self, one, name):
        return one.conditions.pop(fold(name), None) is not None

    # Picking

    def precedence(self, one, backwards=False):
        if self.rules.tie_break == "listed":
            return one.listed, one.number
        return -one.rank if backwards else one.rank, one.number

    def target_of(self, me, attack=None, hinders=False):
        """A sensible attacker's is a function that sorts his enemies. Menace is judged beforehand, like a sheet."""
        target = [*me.conduct.target]
        if not target or target[-1] not in TACTICS:
            usual = getattr(self.rules, f"{SIDES[me.side]}_target")
            target.append("sensible" if me.sheet.entry.kill_order else usual)
        picks = self.targeting[me.side].get(me.name)
        if target[-1] != "sensible" or not picks:
            return target
        unhurt = self.aiming[me.side].passed_over(me.sheet, attack) if attack else ()

        def place_in_order(one):
            named = [number for number, name in enumerate(target[:-1]) if one.is_called(name)]
            tier = next(number for number, names in enumerate(picks.tiers) if any(map(one.is_called, names)))
            rank = (0, named[0]) if named else (1 + (one.name in unhurt), 0 if hinders else tier)
            if hinders:
                return rank, -self.strength(one), -one.has[self.LIFE], self.precedence(one)
            return rank, one.has[self.LIFE], self.precedence(one)

        return place_in_order

    def pick(self, options, target):
        """None if there is nobody to pick."""
        if callable(target):
            return min(options, key=target, default=None)
        for name in target:
            if name not in TACTICS and (meant := [one for one in options if one.is_called(name)]):
                return meant[self.below(len(meant), f"target {name}")]
        if not options:
            return None
        scores = {
            "first": lambda one: one.listed,
            "weakest": self.weakness,
            "strongest": lambda one: -self.strength(one),
        }
        if target and target[-1] in scores:
            return min(sorted(options, key=self.precedence), key=scores[target[-1]])
        return options[self.below(len(options), "target")]

    def others_first(self, me, enemies):
        """Without the one whom he attacked last, unless there is nobody else."""
        return [one for one in enemies if one is not me.last_target] or enemies

    def several(self, options, target, most):
        """`options` is asked afresh for each pick."""
        picked = []
        for _ in self.times(most):
            if one := self.pick([one for one in options() if one not in picked], target):
                picked.append(one)
                yield one

    # Attacks

    def in_front(self, side):
        return sum(not one.conduct.back for one in self.standing(side))

    def in_doorway(self, side):
        def claim(one):
            named = [number for number, name in enumerate(self.circumstances.doorway) if one.is_called(name)]
            comes_last = one.conduct.flies or self.is_archer(one) or not self.melee_attacks(one)
            holding = (*self.lasting(one), self.strength_of(one, self.melee_attacks(one)))
            return min(named, default=math.inf), comes_last, [-part for part in holding], self.precedence(one)

        line = [one for one in self.standing(side) if not one.conduct.back] or self.standing(side)
        return sorted(line, key=claim)[: self.circumstances.frontage]

    def melee_attacks(self, one):
        return [attack for attack in one.conduct.attacks if attack.reach == "melee" and attack.times]

    def is_archer(self, one):
        missile, melee = one.conduct.missile, self.melee_attacks(one)
        if not (missile and melee and can_repeat(missile)):
            return False
        return self.strength_of(one, [missile]) > self.strength_of(one, melee)

    def would_melee(self, me):
        return not self.is_archer(me) or (self.rules.engaged_archers == "draw" and me.engaged)

    def can_intercept(self, me, ward, blow):
        if not self.stands(me) or self.is_helpless(me) or me.passed_over or "taken by" in blow.facts:
            return False
        if self.circumstances.frontage and blow.attack.reach == "melee" and me not in self.in_doorway(me.side):
            return False
        return ward.conduct.back or not me.conduct.back

    def in_reach(self, me, attack):
        enemies = self.in_sight(1 - me.side)
        if attack.reach != "melee":
            return enemies
        if self.circumstances.frontage:
            enemies = [one for one in enemies if one in self.in_doorway(one.side)]
        elif self.melee_against[1 - me.side] < self.rules.line_holds * self.in_front(1 - me.side):
            enemies = [one for one in enemies if not one.conduct.back]
        return [one for one in enemies if not one.conduct.flies or one.swooped_in in (self.round, self.round - 1)]

    def can_close(self, me):
        if self.circumstances.distance and self.round <= self.circumstances.distance:
            return False
        if self.circumstances.frontage:
            return me in self.in_doorway(me.side)
        return not me.conduct.back or me.engaged or not self.in_front(me.side)

    def has_target(self, me, attack):
        return bool(self.in_reach(me, attack)) and (attack.reach != "melee" or self.can_close(me))

    def is_ready(self, me, attack):
        if attack.reach == "melee" and attack.times and not attack.spell and not self.would_melee(me):
            return False
        if attack.uses is not None and me.used[attack.key] >= attack.uses:
            return False
        if attack.every > 1 and attack.key in me.last_used and self.round < me.last_used[attack.key] + attack.every:
            return False
        return self.allows(me, attack) and self.holds(attack.when, me, f"/{attack.key} when")

    def can_use(self, me, attack):
        return self.is_ready(me, attack) and (attack.reach != "melee" or self.has_target(me, attack))

    def spend(self, me, attack):
        me.used[attack.key] += 1
        me.last_used[attack.key] = self.round

    def swing(self, me, attack):
        if self.has_target(me, attack) and self.stands(me) and not self.is_helpless(me):
            self.spend(me, attack)
            with self.about("" if attack.key == ("missile" if self.is_archer(me) else "attack") else f"/{attack.key}"):
                for _ in self.times(attack.times):
                    if self.stands(me) and not self.is_helpless(me):
                        self.attack(me, attack)

    def take_attacks(self, me):
        attacks, missile = [attack for attack in self.attacks_of(me) if attack.times], me.conduct.missile
        for attack in attacks:
            if attack.instead and self.can_use(me, attack):
                self.swing(me, attack)
                return
        in_melee = self.has_target(me, ANY_MELEE) and self.would_melee(me)
        if missile and not in_melee and self.is_ready(me, missile):
            self.swing(me, missile)
        for attack in attacks:
            if not attack.instead and (in_melee or attack.reach != "melee") and self.is_ready(me, attack):
                self.swing(me, attack)

    def strike(self, me, target, just_made, name=None, at_another=False):
        if self.striking or not self.stands(me) or self.is_helpless(me):
            return False
        if target and (target.side == me.side or not self.stands(target)):
            return False
        choices = [*self.attacks_of(me), *filter(None, [me.conduct.missile])]
        if name:
            choices = [attack for attack in choices if fold(attack.name) == fold(name)]
        elif just_made:
            choices = [just_made]
        else:
            choices = [attack for attack in choices if attack.times and not attack.instead]
        is_repeated, made = just_made and not name, False
        self.striking = True
        for attack in choices:
            reaches = attack.reach != "melee" or self.can_close(me) if target else self.has_target(me, attack)
            if not made and reaches and (is_repeated or self.is_ready(me, attack)):
                made = True
                if not is_repeated:
                    self.spend(me, attack)
                with self.about(f"/{attack.key}"):
                    self.attack(me, attack, target, at_another)
        self.striking = False
        return made

    def blow(self, me, attack):
        return Blow(me, attack, (*attack.tags, attack.reach, *(["spell"] if attack.spell else [])))

    def engage(self, me, target, attack):
        if attack.reach == "melee":
            self.melee_against[target.side] += 1
            target.engaged, me.swooped_in = True, self.round

    def attack(self, me, attack, target=None, at_another=False):
        if attack.reach == "area" and not target:
            self.area(me, attack)
            return
        options = self.in_reach(me, attack)
        target = target or self.pick(
            self.others_first(me, options) if at_another else options, self.target_of(me, attack)
        )
        if not target:
            return
        warning = self.blow(me, attack)
        for ally in self.in_turn(self.in_acting_order(self.sides[target.side])):
            if ally is not target and attack.reach != "area" and "taken by" not in warning.facts:
                self.happens("ally_attacked", ally, target, warning)
        target = warning.facts.get("taken by", target)
        if self.stands(target):
            self.engage(me, target, attack)
            self.deal(me, target, attack, self.attack_roll(me, attack))

    def area(self, me, attack):
        roll, enemies, outer = self.attack_roll(me, attack), self.sides[1 - me.side], self.heads_before_area
        if attack.targets and attack.targets < len(enemies):
            caught = list(self.several(lambda: self.in_sight(1 - me.side), self.target_of(me, attack), attack.targets))
            in_order = (target for _, target in zip(self.times(len(caught)), caught, strict=True))
        else:
            in_order = self.in_turn(self.standing(1 - me.side))
        with self.landing_on_all():
            self.heads_before_area = [self.heads(0), self.heads(1)]
            for target in filter(self.stands, in_order):
                self.deal(me, target, attack, roll)
            self.heads_before_area = outer

    def aimed(self, me, target, attack, roll):
        blow = self.blow(me, attack)
        blow.facts = self.aim(me, target, attack, roll)
        blow.defender, blow.roll, me.last_target = target, roll, target
        for rerolls in (True, False):
            self.happens("attack", me, target, blow, rerolls)
            self.happens("defend", target, me, blow, rerolls)
        self.tally["attacks", me.side, me.place] += 1
        return blow

    def deal(self, me, target, attack, roll):
        blow = self.aimed(me, target, attack, roll)
        if not self.stands(target):
            return
        facts = blow.facts
        facts["damage"] = self.land(me, target, attack, blow.roll, facts)
        if facts["damage"]:
            self.happens("damaged", target, me, blow)
        facts["damage"] = max(facts["damage"], 0) if self.stands(target) else 0
        life = target.has[self.LIFE]
        was_hurt = self.hurt(target, facts["damage"], facts.get("critical", False))
        facts["felled"] = was_hurt and life > 0 >= target.has[self.LIFE]
        facts["overkill"] = max(0, facts["damage"] - max(life, 0))
        self.happens("after_attack", me, target, blow)
        self.happens("after_defend", target, me, blow)

    # Rounds

    def order(self):
        ties = self.rules.initiative_ties
        favoured = SIDES.index(ties) if ties in SIDES else self.coin
        there = [one for one in self.everyone if one.away != "absent"]

        def moment(one):
            tied = [other for other in there if (other.side, other.sheet.speed) == (one.side, one.sheet.speed)]
            tied.sort(key=lambda other: self.precedence(other, backwards=one.side != favoured))
            time = Fraction(2 * tied.index(one) + 1, 2 * len(tied)) if ties in ("spread", "rolled") else 0
            return [-part for part in one.sheet.speed], -one.tie_break, time, one.side != favoured, tied.index(one)

        return sorted(there, key=moment)

    def turn(self, me):
        for application in chain(*me.conditions.values()):
            application.turns -= 1
            application.covers_this_turn = True
        self.turn_ended = False
        self.happens("turn", me)
        if not self.stands(me) or self.turn_ended or self.is_helpless(me):
            self.loses_hold(me)
        elif not me.conduct.bystander and not self.act(me):
            self.take_attacks(me)
        self.happens("turn_end", me)
        me.engaged = False
        left = {name: [had for had in running if had.turns] for name, running in me.conditions.items()}
        me.conditions = {name: running for name, running in left.items() if running}
        for application in chain(*me.conditions.values()):
            application.covers_this_turn = False
        for enemy in self.in_turn([] if me.conduct.bystander else self.in_acting_order(self.sides[1 - me.side])):
            self.happens("enemy_turn_end", enemy, me)

    def goes_on(self):
        return self.can_fight(0) and self.can_fight(1)

    def everyone_meets(self, event):
        for one in self.in_turn(self.in_acting_order(self.everyone)):
            self.happens(event, one)

    def start_round(self):
        self.melee_against = [0, 0]
        with self.all_at_once():
            for one in self.in_turn(self.everyone):
                is_due = one.called if one.conduct.conjured else one.due == self.round
                if one.away == "waiting" and is_due:
                    one.away = None
                    self.happens("start", one)
            self.everyone_meets("round_start")

    def call_latecomers(self, side):
        """Those who wait for a condition come in the next round, if it holds. It is tested once for a group."""
        for one in self.own(side):
            first = next(other for other in self.sides[side] if other.key == one.key)
            is_waiting = one.away == "waiting" and not one.due
            if is_waiting and self.holds(one.conduct.arrives, first, f"{first.label}/arrives"):
                one.due = self.round + 1

    def goes_on_with_latecomers(self):
        for side in (0, 1):
            if not self.can_fight(side):
                self.call_latecomers(side)
        return self.goes_on()

    def objective(self, completed, names=("wins", "loses")):
        """The ending that `loses` or `wins` gives, if any."""

        def holds(name):
            if name not in names or not (objective := getattr(self.circumstances, name)):
                return False
            with self.about(f"/{name}"):
                run = Run(self, None)
                run.names["round"] = completed
                return run.value(objective.when.expression)

        if holds("loses"):
            self.day_goes_on = self.day_goes_on and "loses" in self.encounter.own_keys
            return "objective_failed"
        return "objective_met" if holds("wins") and any(map(self.stands, self.heroes())) else None

    def retreats(self, side):
        share = getattr(self.circumstances.retreat, SIDES[side])
        arrived = [one for one in self.heroes(side) if one.away not in ("waiting", "absent")]
        return bool(share) and sum(map(self.is_down, arrived)) >= max(1, math.ceil(share * len(arrived) - 1e-9))

    def ending_of(self, lost, fled, completed):
        """`lost` and `fled` say so of each side."""
        if objective := self.objective(completed):
            return objective
        return (
            "unresolved" if all(lost) else f"{SIDES[lost.index(True)]}_{'fled' if fled[lost.index(True)] else 'down'}"
        )

    def beaten(self, completed):
        fled = [any(one.away == "gone" for one in self.heroes(side)) for side in (0, 1)]
        return self.ending_of([not self.can_fight(side) for side in (0, 1)], fled, completed)

    def end_round(self):
        """Gives the ending, if this is the last round."""
        if not self.goes_on_with_latecomers():
            return self.beaten(self.round - 1)
        with self.all_at_once():
            self.everyone_meets("round_end")
        if not self.goes_on_with_latecomers():
            return self.beaten(self.round)
        if objective := self.objective(self.round):
            return objective
        flighty = [one for one in self.everyone if one.conduct.flees]
        fleeing = [one for one in self.in_turn(flighty) if self.holds(one.conduct.flees, one, "/flees")]
        for one in self.in_turn(list(filter(self.stands, fleeing))):
            self.run_away(one)
        if objective := self.objective(self.round):
            return objective
        for side in (0, 1):
            self.call_latecomers(side)
        if not self.goes_on():
            return self.beaten(self.round)
        leaving = self.retreating = [self.retreats(side) for side in (0, 1)]
        return self.ending_of(leaving, leaving, self.round) if any(leaving) else None

    def battle(self):
        self.surprised, test = self.circumstances.surprised, self.circumstances.surprise_check
        if self.surprised in SIDES and test is not None:
            is_good_for_party = self.surprised == "foes"
            self.surprised = self.surprised if self.party_passes(test, "surprise") == is_good_for_party else None
        if self.is_alert:
            self.surprised = None
        with self.all_at_once():
            self.everyone_meets("start")
        usual = self.order()
        while self.round < self.rules.max_rounds:
            self.round += 1
            if self.goes_on():
                self.start_round()
            for me in self.in_turn(sorted(usual, key=lambda one: -one.initiative)):
                if self.is_surprised(me) or not self.goes_on():
                    continue
                if self.stands(me):
                    self.turn(me)
                elif self.is_down(me) and not (self.is_dead(me) or me.away):
                    self.happens("down_turn", me)
            if ending := self.end_round():
                return ending
        return "unresolved"

    # Checks

    def checker(self, test):
        options = [one for one in self.standing(0) if one.is_called(test.who)] or self.standing(0)
        return min(sorted(options, key=self.precedence), key=lambda one: -self.skill(one, test), default=None)

    def party_passes(self, test, name):
        with self.about(f"/{name}"):
            if isinstance(test, Fraction):
                return self.below(test.denominator, "chance") < test.numerator
            one = self.checker(test)
            return bool(one) and self.passes(one, test)

    def face(self, hazard):
        def suffer(victims):
            for one in victims:
                self.hurt(one, self.roll(hazard.damage, "hazard"))

        def fails(one):
            passed = self.passes(one, hazard)
            self.checks_passed += passed
            return not passed

        for _ in self.times(hazard.tries):
            if hazard.who == "each":
                suffer(one for one in self.in_turn(self.own(0)) if self.stands(one) and fails(one))
            else:
                one = self.checker(hazard)
                if one and fails(one):
                    suffer(self.in_turn(self.own(0)) if hazard.harms == "all" else [one])
        if self.objective(0, ["loses"]) or self.checks_passed < hazard.needs:
            return "objective_failed"
        return "objective_met" if self.can_fight(0) else "party_down"

    def nobody_stands(self):
        party = [one for one in self.own(0) if one.away != "absent" or one in self.left_out]
        return all(self.is_down(one) or one.conduct.bystander for one in party)

    def ending(self):
        hazard, test = self.encounter.hazard, self.circumstances.avoid_check
        if any(facts["goes_on"] for facts in self.past.values()) and self.nobody_stands():
            self.day_goes_on = False
            return "party_down"
        if not (hazard or self.is_battle) or (test is not None and self.party_passes(test, "avoid")):
            return self.objective(0, {"loses"} - self.encounter.own_keys) or "objective_met"
        self.was_played = True
        return self.face(hazard) if hazard else self.battle()

    def play(self):
        """Gives the ending, and how many rounds it took."""
        self.prepare()
        tally, party = self.tally, [one for one in self.heroes() if one.away != "absent" or one in self.left_out]
        ending = self.ending()
        outcome, length, self.round = OUTCOMES[ending], self.round, -1
        tally["length", outcome, length] += 1
        tally["ending", ending] += 1
        for one in self.in_turn(self.everyone):
            self.afterwards(one, has_lost=outcome == 1 - one.side and not (one.side == 0 and self.day_goes_on))
            tally["down", one.side, one.place] += self.went_down(one)
            tally["dead", one.side, one.place] += self.is_dead(one) and not one.out
            tally["absent", one.side, one.place] += one.away == "absent"
            if outcome == one.side and one.away != "absent":
                tally["left", one.side, one.place, self.LIFE] += max(one.has[self.LIFE], 0)
        tally["wipe",] += all(map(self.is_down, party))
        tally["any_death",] += any(self.is_dead(one) and not one.out for one in party)
        tally["fallen", sum(map(self.went_down, party))] += 1
        facts = {ending: 1, "won": outcome == 0, "lost": outcome == 1, "played": self.was_played, "rounds": length}
        self.past[fold(self.encounter.name)] = facts | {"passes": self.checks_passed, "goes_on": self.day_goes_on}
        return ending, length

    # What a game may add to

    def attacks_of(self, one):
        return one.conduct.attacks

    def allows(self, me, attack):
        return True

    def is_held(self, one):
        return False

    def loses_hold(self, one):
        pass

    def act(self, me):
        return False

    def afterwards(self, one, has_lost):
        pass
