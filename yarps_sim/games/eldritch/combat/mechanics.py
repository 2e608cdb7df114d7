"""What Eldritch's rules do in a fight: threat, pools, armour and Toughness; disarming; and resting."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from yarps_sim.combat.blow import Blow
from yarps_sim.combat.conduct import AREA, Attack
from yarps_sim.combat.mechanics import Better, Mechanics, Scene
from yarps_sim.combat.shape import FOES, PARTY, PartyCheck
from yarps_sim.combat.stage import CROWD, Who
from yarps_sim.combat.stat_names import gained_stat
from yarps_sim.dice.expression import Dice
from yarps_sim.games.eldritch.combat import defence, magic, options
from yarps_sim.games.eldritch.combat.defence import EVERY_POOL, PoolChoice
from yarps_sim.games.eldritch.combat.kit import ARMED, CAN_BE_RAISED, DISARMED, DISARMS, TIGHT
from yarps_sim.games.eldritch.combat.magic import Magic, kit_of
from yarps_sim.games.eldritch.combat.optimal_defence import best_policy
from yarps_sim.tracing.values import Number, divide, is_always, maximum, minimum, negation, where

RESTED = ("toughness", "resilience", "spell_points")
RESERVES = ("toughness", *EVERY_POOL, "resilience", "spell_points")
FULL = tuple(f"full_{name}" for name in RESERVES)
_OF_SINGLE_POOLS = frozenset({*EVERY_POOL, "pool", "sacrifice"})  # words of a script


def _rolled(scene: Scene, who: Who, name: str, purpose: str) -> Number:
    return options.with_what_is_left(scene, who, name, lambda dice: who.roll(dice, purpose))


@dataclass(frozen=True)
class EldritchMechanics(Mechanics):
    all_pools: bool  # pools_per_attack
    disarm_by: str
    magic: Magic
    wounds: tuple[tuple[Fraction, int], ...]  # under that share of his Toughness, this change; the worst last
    regained: tuple[Dice, ...]  # what the rest beforehand gives back of each of RESTED

    SECONDS = 6e-8
    LIFE = "toughness"
    WORN = WRITABLE = RESERVES
    FLAGS = ("monster", "disarmed", "armoured")
    READABLE = (*RESERVES, *FULL, "death_margin", "phase", *FLAGS)
    SIGNED = ("toughness",)
    CARRIED = ("resilience", "spell_points")
    FATAL = ("death_margin",)
    BEFORE_LANDING = ("threat", "armour")
    AFTER_LANDING = ("absorbed", "pool")
    WORDS = {"pool": ("none", *EVERY_POOL)}  # noqa: RUF012
    ACTIONS = {"sacrifice": ("turn", "turn_end"), "split_attack": ("turn",)}  # noqa: RUF012

    def is_dead(self, who: Who) -> Number:
        return who["toughness"] <= -who["death_margin"]

    def life_after_a_gain(self, who: Who, life: Number) -> Number:
        margin = who["death_margin"]
        was_dead = who["toughness"] <= who[gained_stat("death_margin")] - margin
        return where(was_dead, minimum(who["toughness"], -margin), maximum(life, 1 - margin))

    def can_be_raised(self, who: Who) -> Number:
        return who[CAN_BE_RAISED]

    def strength(self, scene: Scene, who: Who) -> Number:
        return where(who["disarmed"], who["strength unarmed"], who["strength"])

    def is_held(self, who: Who) -> Number:
        return who["held"]

    def stops_acting(self, scene: Scene, who: Who) -> None:
        magic.release(scene, who)

    def resume(self, scene: Scene) -> None:
        magic.resume_holds(scene)

    def allows(self, me: Who, attack: Attack) -> Number:
        if attack.details.needs == ARMED:
            return negation(me["disarmed"])
        return me["disarmed"] if attack.details.needs == DISARMED else 1

    def roll(self, scene: Scene, me: Who, attack: Attack) -> Number:
        return _rolled(scene, me, options.dice_of(attack), "threat")

    def _of_dice(self, scene: Scene, blow: Blow, fact: str) -> Number:
        """The attacker's stat that holds some fact about the dice of this blow."""
        name, attacker = options.dice_of(blow.made_with), blow.attacker
        return options.with_what_is_left(scene, attacker, name, lambda dice: attacker[f"{dice} {fact}"])

    def _total(self, scene: Scene, blow: Blow, roll: Number) -> Number:
        """Dice are marked where their total alone does not tell a maximum. They then give twice it, and 1 for that."""
        if "maximum" not in scene.mentioned:
            return roll
        return where(self._of_dice(scene, blow, "is marked"), roll // 2, roll)

    def _keep(self, scene: Scene, blow: Blow, roll: Number) -> Number:
        """Makes this the roll that counts, and gives its total."""
        blow["kept roll"] = roll
        if "maximum" in scene.mentioned:
            is_marked, highest = (self._of_dice(scene, blow, fact) for fact in ("is marked", "maximum"))
            blow["maximum"] = where(is_marked, roll - roll // 2 * 2, roll >= highest)
        return self._total(scene, blow, roll)

    def reroll(self, scene: Scene, blow: Blow, better: Better) -> tuple[Number, Number, Number]:
        first, second = blow["kept roll"], self.roll(scene, blow.attacker, blow.made_with)
        before, kept = self._total(scene, blow, first), self._keep(scene, blow, better(first, second))
        blow["threat"] = blow["threat"] + (kept - before)
        return before, self._total(scene, blow, second), kept

    def is_poor_roll(self, scene: Scene, blow: Blow) -> Number:
        """Whether it is under the mean of its dice."""
        return self._total(scene, blow, blow["kept roll"]) < self._of_dice(scene, blow, "mean")

    def take_action(self, scene: Scene, me: Who, name: str, announce: Callable[..., None]) -> None:
        if name == "sacrifice":
            options.sacrifice(scene, me, announce)
        else:
            options.split_attack(scene, me, announce)

    def _armour_roll(self, defender: Who) -> Number:
        return where(defender["transmute"], 0, defender.roll("armour", "armour")) + defender["fortify"]

    def aim(self, scene: Scene, blow: Blow) -> None:
        attacker, roll = blow.attacker, self._keep(scene, blow, blow["roll"])
        wounded: Number = 0
        for share, change in self.wounds:
            limit = divide(attacker["full_toughness"] * share.numerator + (share.denominator - 1), share.denominator)
            wounded = where(attacker["toughness"] < limit, change, wounded)
        blow["threat"] = roll + attacker["augment"] - attacker["curse"] - blow.defender["obscure"] + wounded
        if "armour" in scene.mentioned:  # otherwise it is rolled only where something reaches it
            blow["armour"] = self._armour_roll(blow.defender)

    def _threat(self, scene: Scene, blow: Blow) -> Number:
        """The threat once every rule has changed it. If it is just his roll, the tally counts rolls and not values."""
        attacker, stage = blow.attacker, scene.stage
        assert blow.attack
        blow["threat"] = scene.hooks("threat", threat=blow["threat"], attacker=attacker, defender=blow.defender)
        is_his_dice = blow["threat"] is blow["roll"] and is_always(attacker["unsolvable"], 0)
        if blow.attack.reach == AREA and "defend" in stage.shape.events[blow.defender.side]:
            is_his_dice = False  # a batch cannot tell which of an area's targets have no script, and must count alike
        threat = blow.floored("threat")
        if not is_his_dice and stage.counts_details:
            stage.note_each_value(("threat",), threat, attacker)
        elif blow.attack.key != "attack":
            stage.note_detail(("rolled", blow.attack.key), 1, attacker)
        return threat

    def _choice(self, scene: Scene, defender: Who) -> PoolChoice:
        kits = [cohort.conduct.details for cohort in defender.cohorts]
        if outlook := kits[0].outlook:
            policy = best_policy(outlook)
            return lambda threat, pools: scene.stage.worked_out(
                policy.choose, (threat, defender["toughness"], *pools), 0, max(outlook.pools)
            )
        is_tight = defender[TIGHT]
        if is_always(is_tight, 0):
            return defence.largest
        return lambda threat, pools: where(is_tight, defence.tight(threat, pools), defence.largest(threat, pools))

    def _usable(self, defender: Who, names: Sequence[str]) -> dict[str, Number]:
        """One who is held cannot use his pools."""
        is_free = negation(defender["held"])
        pools = {name: defender[name] * is_free for name in names}
        return {name: pool for name, pool in pools.items() if not is_always(pool, 0)}

    def _alike_pools(self, scene: Scene, side: int) -> tuple[str, ...]:
        """A side's pools, if nothing tells them apart: all answer every attack, and the largest always does.

        It is then much quicker to keep them sorted than to look for the largest at each blow.
        """
        stage, shape = scene.stage, scene.stage.shape
        own, enemies = shape.conducts[side], shape.conducts[1 - side]
        harms = (spell.attack for one in enemies for spell in one.details.spells if spell.effect == "harm")
        answers = {attack.details.pools for attack in (*harms, *(it for one in enemies for it in one.every_attack))}
        is_watched = stage.counts_details or stage.heard("attack") or shape.hooks or shape.words & _OF_SINGLE_POOLS
        if is_watched or self.all_pools or len(answers) != 1 or not 0 < shape.size(side) <= CROWD:
            return ()
        if any(one.details.outlook or one.details.casts("protect") for one in own):
            return ()
        if any(one.details.disarms for one in enemies) or not is_always(stage.everyone(side)[TIGHT], 0):
            return ()
        pools: tuple[str, ...] = answers.pop()
        return pools if len(pools) > 1 else ()

    def begin(self, scene: Scene) -> None:
        for side in (PARTY, FOES):
            if pools := self._alike_pools(scene, side):
                everyone = scene.stage.everyone(side)
                everyone.largest_of(pools)
                for _ in pools[1:]:
                    everyone.wear(pools, 0)

    def _meet_with_pools(self, scene: Scene, blow: Blow, threat: Number) -> Number:
        """Gives the threat that passes them."""
        defender = blow.defender
        assert blow.attack
        if alike := self._alike_pools(scene, defender.side):
            absorbed = minimum(threat, defender.largest_of(alike) * negation(defender["held"]))
            defender.wear(alike, absorbed)
            return threat - absorbed
        pools = self._usable(defender, blow.attack.details.pools)
        losses, passing = defence.absorb(threat, list(pools.values()), self._choice(scene, defender), self.all_pools)
        met_by: Number = 0
        for name, loss in reversed(list(zip(pools, losses, strict=True))):
            defender.lower(name, loss)
            blow[f"{name} took"] = loss
            if "pool" in scene.mentioned:
                met_by = where(loss, 1 + EVERY_POOL.index(name), met_by)
        blow["pool"] = met_by
        return passing

    def land(self, scene: Scene, blow: Blow) -> Number:
        stage, defender, threat = scene.stage, blow.defender, self._threat(scene, blow)
        passing = self._meet_with_pools(scene, blow, threat)
        blow["absorbed"] = threat - passing
        if "armour" in blow.facts:
            blow.floored("armour")
        stopped = stage.variable(0)
        with stage.when(passing > 0):
            armour = blow["armour"] if "armour" in blow.facts else self._armour_roll(defender)
            armour = scene.hooks("armour", armour=armour, threat=passing, attacker=blow.attacker, defender=defender)
            stopped.set(minimum(passing, maximum(armour, 0)))
        stage.note_detail(("armour", defender.side), stopped.value)
        blow["stopped"] = stopped.value
        return passing - stopped.value

    def landed(self, scene: Scene, blow: Blow) -> None:
        attacker, defender = blow.attacker, blow.defender
        assert blow.attack
        if scene.stage.heard("attack"):
            facts = {name: blow[name] for name in ("threat", "absorbed", "stopped", "damage")}
            for pool in EVERY_POOL:
                if f"{pool} took" in blow.facts:
                    facts |= {f"{pool}_took": blow[f"{pool} took"], f"{pool}_left": defender[pool]}
            scene.stage.tell("attack", attacker, defender, weapon=blow.attack.name, left=defender["toughness"], **facts)
        given = {"threat": blow["threat"], "damage": blow["damage"]}
        scene.hooks("after_hit", True, attacker=attacker, defender=defender, **given)

    def act(self, scene: Scene, me: Who) -> Number:
        kit, acted = kit_of(me), scene.stage.variable(0)
        if kit.spells:
            acted.set(magic.cast(scene, me, self.magic))
        if kit.disarms:
            has_chosen = scene.stage.variable(acted.value | negation(me[DISARMS]))
            for attack in (usual for usual in me.conduct.attacks if usual.key in ("attack", "unarmed")):
                # It is none of his turn's attacks, so even one who would rather shoot closes in for it.
                with scene.when(negation(has_chosen.value) & scene.can_use(me, replace(attack, times=0))):
                    has_chosen.set(1)
                    acted.set(self._disarm(scene, me, attack))
        return acted.value

    def _disarm(self, scene: Scene, me: Who, attack: Attack) -> Number:
        """Try to disarm, and give whether it was tried. An unarmed target gets the usual attack instead."""
        with scene.stage.about("" if attack.key == "attack" else f"/{attack.key}"):
            target, found = scene.pick_in_reach(me, attack)
        tries = found & (target["armed"] > target["disarmed"])
        with scene.when(tries):
            scene.engage(me, target, attack)
            if self.disarm_by == "contest":
                attempt = _rolled(scene, me, f"{attack.key} chain", "disarm")
                against = _rolled(scene, target, "attack chain", "grip")
            else:
                attempt = self._threat(scene, scene.aimed(me, target, attack, self.roll(scene, me, attack)))
                against = self._usable(target, ["weaponry"]).get("weaponry", 0)
                target.lower("weaponry", minimum(attempt, against))
            scene.stage.tell("disarm", me, target, roll=attempt, against=against, by=self.disarm_by)
            with scene.when(attempt > against):
                for name, value in (("disarmed", 1), ("weaponry", 0), ("full_weaponry", 0)):
                    target.set(name, value)
        return tries

    def rest(self, scene: Scene, party: Callable[[], Iterator[Who]]) -> None:
        for who in party():
            magic.heal_between(scene, who)
        for who in party():
            with scene.when(negation(scene.is_dead(who))):
                for name, dice in zip(RESTED, self.regained, strict=True):
                    regained = maximum(scene.stage.roll(dice, f"rest {name}"), 0)
                    who.set(name, maximum(who[name], minimum(who[name] + regained, who[f"full_{name}"])))
            told = partial(scene.stage.tell, "carried", who)
            told(dead=scene.is_dead(who), toughness=who["toughness"], spell_points=who["spell_points"] * who["casts"])

    def passes(self, scene: Scene, who: Who, check: PartyCheck) -> Number:
        return who.roll(check.name, "check") >= scene.stage.roll(check.details, "challenge")
