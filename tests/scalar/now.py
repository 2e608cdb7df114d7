"""Fights in progress: stopping one to write its `[now]`, and taking one up from a `[now]` that is written so."""

from scalar.fight import SIDES, Application
from yarps_sim.base.names import fold
from yarps_sim.dice.expression import Dice, read_dice

POOLS = ("weaponry", "evade", "deflect", "dodge", "active", "toughness", "resilience", "spell_points")


def name_of(one):
    return one.name if one.sheet.count == 1 else f"{one.name} {one.number}"


def limited(one):
    """His attacks by the names that `uses` and `ready_in` take."""
    return {attack.name or attack.key: attack for attack in one.conduct.every_attack}


class Watched:
    """Mixed into a game. It keeps, for each moment between two turns, its `[now]` and what that does not say."""

    def __init__(self, *given, **more):
        super().__init__(*given, **more)
        self.acted, self.moments = [], []

    def start_round(self):
        self.acted = []
        if self.round > 1:
            self.moments.append((self.written(), unsaid(self, [])))
        super().start_round()

    def turn(self, me):
        if self.acted:
            self.moments.append((self.written(), unsaid(self, self.acted)))
        super().turn(me)
        self.acted.append(me)

    def happens(self, event, me, *given, **more):
        super().happens(event, me, *given, **more)
        if event == "down_turn":
            self.acted.append(me)

    def written(self):
        ties = self.rules.initiative_ties
        now = {"round": self.round, "first": ties if ties in SIDES else SIDES[self.coin]}
        for side, members in zip(SIDES, self.sides, strict=True):
            now[side] = {name_of(one): self.state_of(one) for one in members}
        for (side, trait, name), value in self.shared.items():
            bearer = next(one for one in self.sides[side] if any(had.name == trait for had in one.conduct.every_trait))
            now[SIDES[side]][name_of(bearer)].setdefault("counters", {})[f"{trait}.{name}"] = value
        return now

    def state_of(self, one):
        if one.away == "absent" and one not in self.left_out:
            return {"here": False}
        state = {"acted": one in self.acted, "engaged": one.engaged, "passed_over": one.passed_over}
        state["swooped"] = one.swooped_in in (self.round, self.round - 1)
        if one.away == "gone":
            state["fled"] = True
        elif one.away == "waiting" and (one.due or one.called):
            state["arrives"] = one.due or self.round + bool(self.acted)
        elif not one.away:
            state["here"] = True
        state["conditions"] = {
            name: {"turns": running[0].turns} | {key: str(value) for key, value in running[0].settings.items()}
            for name, running in one.conditions.items()
        }
        starts = {(trait.name, name): start for trait in one.conduct.every_trait for name, start in trait.counters}
        state["counters"] = {f"{trait}.{name}": value for (trait, name), value in (starts | one.counters).items()}
        attacks = limited(one).items()
        state["uses"] = {name: own.uses - min(one.used[own.key], own.uses) for name, own in attacks if own.uses}
        state["ready_in"] = {
            name: max(0, one.last_used[own.key] + own.every - self.round)
            for name, own in attacks
            if own.every > 1 and own.key in one.last_used
        }
        if self.LIFE == "hits_left":
            return state | {"hits": self.stats(one)["hits"], "dead": self.is_dead(one), "badly_hurt": one.lost}
        state |= {pool: one.has[pool] for pool in POOLS} | {"disarmed": one.disarmed, "sacrificed": len(one.sacrificed)}
        holder = next((name_of(enemy) for enemy in self.sides[1 - one.side] if enemy.holding is one), False)
        amounts = {effect: effect in ("protect", "transmute") or amount for effect, amount in one.under.items()}
        state["effects"] = {effect: amount for effect, amount in amounts.items() if amount} | {"influence": holder}
        if "transmute" in one.under:
            state["effects"].pop("fortify", None)
        return state | ({"hit_points": one.full["toughness"]} if one.conduct.rolled_life else {})


def unsaid(fight, acted):
    """All that the manual says `[now]` cannot hold, as far as it can matter in this fight."""
    words = {word for one in fight.everyone for script in one.conduct.scripts for word in script.words}
    has_line = [any(one.conduct.back for one in side) and not fight.circumstances.frontage for side in fight.sides]
    return {
        "melee": [made * bool(acted and line) for made, line in zip(fight.melee_against, has_line, strict=True)],
        "swoops": [one.swooped_in == fight.round for one in fight.everyone if one.conduct.flies],
        "last targets": ["another_enemy" in words and bool(one.last_target) for one in fight.everyone],
        "applications": [len(running) for one in fight.everyone for _, running in sorted(one.conditions.items())],
        "initiative": [one.initiative for one in fight.everyone],
        "surprise": fight.round == 1 and fight.surprised in SIDES and fight.circumstances.surprise_check is not None,
    }


class Resumed:
    """Mixed into a game. It reads a `[now]` in which every member has all the keys that `Watched` writes."""

    def __init__(self, now, *given, **more):
        super().__init__(*given, **more)
        self.now, self.coin, self.first_round = now, SIDES.index(now["first"]), now["round"]

    def prepare(self):
        super().prepare()
        self.states = {one: self.now[SIDES[one.side]][name_of(one)] for one in self.everyone}
        self.acted = [one for one in self.everyone if self.states[one].get("acted")]
        for one, state in self.states.items():
            if state.get("here") is False:
                one.away = "absent"
            else:
                self.take_up(one, state)
        self.was_down = [one for one in self.everyone if self.is_down(one)]
        self.was_dead = [one for one in self.everyone if self.is_dead(one)]

    def take_up(self, one, state):
        if one not in self.left_out:
            one.away = "gone" if state.get("fled") else None if state.get("here") else "waiting"
        one.due, one.called = None if one.conduct.conjured else state.get("arrives"), "arrives" in state
        one.engaged, one.passed_over = state["engaged"], state["passed_over"]
        if state["swooped"]:
            one.swooped_in = self.first_round - (one not in self.acted)
        for name, written in state["conditions"].items():
            settings = {key: read_dice(text) for key, text in written.items() if key != "turns"}
            settings = {key: dice.bounds[0] if len(set(dice.bounds)) == 1 else dice for key, dice in settings.items()}
            one.conditions[name] = [Application(self.library.traits[name], settings, written["turns"])]
        for name, value in state["counters"].items():
            trait, counter = name.split(".")
            if counter in dict(self.library.traits[fold(trait)].shared):
                self.shared[one.side, trait, counter] = value
            else:
                one.counters[trait, counter] = value
        attacks = limited(one)
        one.used.update({attacks[name].key: attacks[name].uses - left for name, left in state["uses"].items()})
        for name, rounds in state["ready_in"].items():
            one.last_used[attacks[name].key] = self.first_round + rounds - attacks[name].every
        if self.LIFE == "hits_left":
            one.has["hits_left"] = one.sheet.hits_to_down - state["hits"]
            one.slain, one.lost = state["dead"], state["badly_hurt"]
        else:
            self.take_up_pools(one, state)
        one.out = self.is_down(one)
        if one in self.acted and self.fought_in_melee(one) and (self.is_dead(one) or not one.out):
            swings = (own.times for own in self.melee_attacks(one) if not own.instead)
            self.melee_against[1 - one.side] += sum(swings)

    def take_up_pools(self, one, state):
        one.has |= {pool: state[pool] for pool in POOLS}
        one.full["toughness"] = state.get("hit_points", one.full["toughness"])
        one.disarmed, one.under = state["disarmed"], dict(state["effects"])
        one.full["weaponry"] *= not one.disarmed
        if holder := one.under.pop("influence", None):
            next(enemy for enemy in self.sides[1 - one.side] if name_of(enemy) == holder).holding = one
        for _ in range(state["sacrificed"]):
            one.sacrificed.append(one.sheet.arms["attack"].path[: sum(map(bool, self.sides_left(one, "attack")))])

    def fought_in_melee(self, one):
        arrives = one.conduct.arrives
        earliest = arrives if type(arrives) is int else max(1, arrives.bounds[0]) if isinstance(arrives, Dice) else 2
        if self.first_round < max(earliest, self.circumstances.distance + 1):
            return False
        return not (self.is_archer(one) or one.conduct.back or one.conduct.special_attacks)

    def battle(self):
        self.round = self.first_round - 1
        return super().battle()

    def everyone_meets(self, event):
        if event != "start":
            super().everyone_meets(event)

    def start_round(self):
        if not (self.acted and self.round == self.first_round):
            super().start_round()

    def has_acted(self, one):
        return self.round == self.first_round and one in self.acted

    def turn(self, me):
        if not self.has_acted(me):
            super().turn(me)

    def happens(self, event, me, *given, **more):
        if not (event == "down_turn" and self.has_acted(me)):
            super().happens(event, me, *given, **more)

    def afterwards(self, one, has_lost):
        """The fallen show in their own rows. In YARPS one who fell before now still makes his Health check."""
        self.tally["down", one.side, one.place] += one in self.was_down and not self.went_down(one)
        self.tally["dead", one.side, one.place] += one in self.was_dead
        was_out, one.out = one.out, self.states[one].get("badly_hurt", False)
        self.tally["badly_hurt", one.side, one.place] += one.out
        super().afterwards(one, has_lost)
        one.out = was_out
