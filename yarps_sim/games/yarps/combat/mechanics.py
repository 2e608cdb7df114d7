"""What YARPS's rules do in a fight, and the Health check afterwards."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from yarps_sim.combat.blow import Blow
from yarps_sim.combat.conduct import Attack
from yarps_sim.combat.knowledge import Ask
from yarps_sim.combat.mechanics import Better, Mechanics, Scene, again
from yarps_sim.combat.shape import PartyCheck
from yarps_sim.combat.stage import Who
from yarps_sim.combat.stat_names import gained_stat
from yarps_sim.dice.expression import Dice
from yarps_sim.dice.maximum import marked
from yarps_sim.games.yarps.resolution_table import Contest, ResolutionTable
from yarps_sim.tracing.values import Number, equals, is_always, maximum, minimum, negation, where

SUPERB = 6
OUT, MENDED = 1, 2  # the stat `lost`, of one who is badly hurt or untended, and of one who has been
ALREADY_BADLY_HURT = "already badly hurt"  # a stat of a fight in progress


def _is_out(who: Who) -> Number:
    return equals(who["lost"], OUT)


@dataclass(frozen=True)
class Stroke:
    """YARPS's `Attack.details`."""

    steps: int = 0  # beyond his usual attack
    edge_over: frozenset[str] = frozenset()  # the groups whom his part-way points give him an edge over


@dataclass(frozen=True)
class YarpsMechanics(Mechanics):
    table: ResolutionTable
    clamp_attack: bool
    first_aid: str
    wounds: tuple[tuple[int, int, int], ...]  # from so many hits, these changes to attack and guard; rising
    cleared: Dice  # the hits that the rest beforehand clears
    health_check: int
    mends: bool = False  # whether the rest beforehand brings back those who are out

    SECONDS = 1e-8
    LIFE = "hits_left"
    LIFE_LOST = "hits"
    WORN = WRITABLE = ("hits_left",)
    READABLE = ("hits", "hits_left", "hits_to_down", "attack", "guard")
    FLAGS = ("critical",)
    CARRIED = ("lost",)
    BEFORE_LANDING = ("margin",)
    AFTER_LANDING = ("critical",)

    def unpruned(self) -> "YarpsMechanics":
        return replace(self, table=self.table.whole or self.table)

    def read(self, who: Who, name: str) -> Number:
        if name == "hits":
            return who["full_hits_left"] - who["hits_left"]
        return who["full_hits_left" if name == "hits_to_down" else name]

    def can_be_raised(self, who: Who) -> Number:
        return negation(_is_out(who))

    def _step(self, scene: Scene, who: Who, name: str, extra: Number = 0) -> Number:
        """The current attack or guard, after wounds and hooks."""
        wounded: Number = 0
        for hits, attack, guard in self.wounds:
            wounded = where(self.read(who, "hits") >= hits, attack if name == "attack" else guard, wounded)
        step = scene.hooks(name, False, fighter=who, **{name: who[name] + extra + wounded})
        return minimum(maximum(step, 0), SUPERB) if name == "attack" and self.clamp_attack else step

    def weakness(self, scene: Scene, who: Who) -> Number:
        return self._step(scene, who, "guard")

    def strength(self, scene: Scene, who: Who) -> Number:
        return self._step(scene, who, "attack", who["best stroke"])

    def _contest_taken_apart(self, scene: Scene) -> Contest | None:
        """The contest, if a script needs the attacker's dice apart from those that are rolled against them."""
        return None if scene.mentioned.isdisjoint(("maximum", "reroll", "poor_roll")) else self.table.contest

    def roll(self, scene: Scene, me: Who, attack: Attack) -> Number:
        """Where a contest is taken apart, its two rolls are packed into one number."""
        if contest := self._contest_taken_apart(scene):
            low, high = contest.against.bounds
            against = scene.stage.roll(contest.against, "attack against")
            return self._attackers_roll(scene, contest) * (high - low + 1) + (against - low)
        return self.table.roll(scene, "attack")

    def _attackers_roll(self, scene: Scene, contest: Contest) -> Number:
        """Twice his total, and 1 more if every die showed its highest face and a script asks."""
        if "maximum" in scene.mentioned:
            return scene.stage.roll(marked(contest.roll), "attack")
        return 2 * scene.stage.roll(contest.roll, "attack")

    def _count_attackers_roll(self, blow: Blow, roll: Number) -> None:
        blow["attacker's roll"] = roll
        blow["maximum"], blow["roll"] = roll - roll // 2 * 2, roll // 2 - blow["against"]

    def aim(self, scene: Scene, blow: Blow) -> None:
        attack = self._step(scene, blow.attacker, "attack", blow.made_with.details.steps)
        blow["margin"] = attack - self._step(scene, blow.defender, "guard")
        roll = blow["roll"]
        if contest := self._contest_taken_apart(scene):
            low, high = contest.against.bounds
            attackers = roll // (high - low + 1)
            blow["against"] = roll - attackers * (high - low + 1) + low
            self._count_attackers_roll(blow, attackers)
        elif not self.table.contest:
            blow["maximum"] = equals(roll, self.table.sides)

    def reroll(self, scene: Scene, blow: Blow, better: Better) -> tuple[Number, Number, Number]:
        """In a contest, the dice that are rolled against the attack stay as they fell."""
        if contest := self.table.contest:
            first, second = blow["attacker's roll"], self._attackers_roll(scene, contest)
            self._count_attackers_roll(blow, better(first, second))
            return first // 2, second // 2, blow["attacker's roll"] // 2
        first, second, kept = super().reroll(scene, blow, better)
        blow["maximum"] = equals(kept, self.table.sides)
        return first, second, kept

    def is_poor_roll(self, scene: Scene, blow: Blow) -> Number:
        """Whether it misses at the margin so far, where the attacker's best roll would hit."""
        edge, contest = blow.defender.in_group(blow.made_with.details.edge_over), self.table.contest
        best = contest.roll.bounds[1] - blow["against"] if contest else self.table.sides
        now, at_best = (self.table.plain_result(blow["margin"], roll, edge).succeeds for roll in (blow["roll"], best))
        return at_best & negation(now)

    def land(self, scene: Scene, blow: Blow) -> Number:
        attack, defender = blow.attack, blow.defender
        assert attack
        blow["margin"] = scene.hooks("margin", margin=blow["margin"], attacker=blow.attacker, defender=defender)
        edge = defender.in_group(attack.details.edge_over)
        result = self.table.result(scene, blow["margin"], blow["roll"], edge)
        blow["hit"], blow["critical"] = result.succeeds, result.critical & result.succeeds
        hit = blow.floored("hit")
        scene.stage.note_detail(("hits",), hit, blow.attacker)
        return hit if is_always(blow["critical"], 0) else maximum(hit, defender["hits_left"] * blow["critical"])

    def landed(self, scene: Scene, blow: Blow) -> None:
        attacker, defender = blow.attacker, blow.defender
        assert blow.attack
        if scene.stage.heard("attack"):
            facts = {name: blow[name] for name in ("margin", "hit", "critical", "damage")}
            scene.stage.tell("attack", attacker, defender, weapon=blow.attack.name, left=defender["hits_left"], **facts)
        with scene.when(blow["hit"]):
            scene.hooks("after_hit", True, attacker=attacker, defender=defender, critical=blow["critical"])

    def kills(self, blow: Blow) -> Number:
        return blow["critical"]

    def _best_medicine(self, scene: Scene, side: int) -> Number:
        """The best Medicine among those of the side who stand."""
        best: Number = 0
        for step in filter(None, scene.stage.knowledge.ask(Ask.VALUES, side, "medicine")):
            healers = scene.stage.count(side, lambda who, step=step: who.standing & equals(who["medicine"], step))  # type: ignore[misc]
            best = where(healers, step, best)
        return best

    def afterwards(self, scene: Scene, who: Who, has_lost: Number) -> None:
        stage = scene.stage

        def ends(state: str, happens: Number) -> None:
            with stage.when(happens):
                stage.note((state,), 1, who)
                stage.tell(state, who)
                if stage.shape.in_series:
                    if state == "badly_hurt" or self.first_aid == "none":  # or else the day ends here
                        stage.note((again(state),), who["lost"] > OUT, who)
                    who.set("lost", OUT)

        stage.note(("badly_hurt",), who[ALREADY_BADLY_HURT], who)
        with stage.when(who.down & negation(who["slain"] | _is_out(who))):
            untended = {"none": 1, "all": 0, "held_field": has_lost}[self.first_aid]
            ends("untended", untended)
            with stage.when(negation(untended)):
                health = maximum(who["health"], self._best_medicine(scene, who.side))
                check = self.table.result(scene, health - self.health_check, self.table.roll(scene, "health"))
                ends("badly_hurt", negation(check.succeeds))
                with stage.when(check.succeeds):
                    stage.tell("recovers", who)

    def life_after_a_gain(self, who: Who, life: Number) -> Number:
        """One who has recovered was one hit from going down before the gain, and so has all that it adds."""
        has_recovered = (who["hits_left"] <= 0) & negation(who["slain"] | _is_out(who))
        return where(has_recovered, maximum(1 + who[gained_stat("full_hits_left")], 1), life)

    def rest(self, scene: Scene, party: Callable[[], Iterator[Who]]) -> None:
        """Those who recovered return one hit from going down."""
        for who in party():
            if self.mends:
                who.set("lost", where(who["lost"], MENDED, 0))
            is_back = negation(who["slain"] | _is_out(who))
            with scene.when(is_back):
                left, cleared = maximum(who["hits_left"], 1), maximum(scene.stage.roll(self.cleared, "rest"), 0)
                who.set("hits_left", maximum(left, minimum(left + cleared, who["full_hits_left"])))
            scene.stage.tell("carried", who, out=negation(is_back), left=who["hits_left"])

    def passes(self, scene: Scene, who: Who, check: PartyCheck) -> Number:
        margin = who[f"{check.name} skill"] - check.details
        return self.table.result(scene, margin, self.table.roll(scene, "check")).succeeds
