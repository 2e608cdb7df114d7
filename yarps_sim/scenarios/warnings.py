"""What a GM should know of a scenario before he trusts its odds. A warning is given only where it is sure."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from yarps_sim.base.names import fold, get
from yarps_sim.combat.conduct import MELEE, Attack
from yarps_sim.combat.past import ENDINGS_MEANT, PASSES, Recall
from yarps_sim.combat.scripts.parsing import EVENTS
from yarps_sim.combat.scripts.trait import Trait
from yarps_sim.combat.shape import PARTY, SIDES
from yarps_sim.dice.expression import NO_DICE
from yarps_sim.games.api.meeting import Meeting
from yarps_sim.games.api.sheet import Sheet
from yarps_sim.games.traits.script_analysis import calls, changes, least
from yarps_sim.scenarios.encounters import Encounter, retreat_at
from yarps_sim.scenarios.possible_values import (
    ANY,
    OF_A_GROUP,
    Span,
    can_fail,
    can_hold,
    may_hold_today,
    names_in,
    surely_holds,
)
from yarps_sim.stats.phrases import counted, listed

NO_ATTACK, FLIES, IMMUNE = "no attack of theirs can do damage", "out of reach in the air", "immune"
MOST_SKIPPED = 12  # names in one warning
BY_THE_CLOCK = {"start", "round_start", "turn", "round_end", "turn_end", "enemy_turn_end"}


def _tags(attack: Attack) -> list[str]:
    tags = [*attack.tags, attack.reach]
    return [*tags, "spell"] if attack.spell else tags


class Prospects:
    """What one side can and cannot do in one encounter, and the warnings that follow."""

    def __init__(self, encounter: Encounter, side: int) -> None:
        rules = encounter.rules
        self.encounter, self.side, self.rules = encounter, side, rules
        self.allies, self.enemies = (
            {group.name: group.sheet for group in encounter.sides[one] if group.sheet.count} for one in (side, 1 - side)
        )
        self.everyone = [*self.allies.values(), *self.enemies.values()]
        self.allied_traits = [trait for sheet in self.allies.values() for trait in sheet.conduct.every_trait]
        self.enemy_traits = [trait for sheet in self.enemies.values() for trait in sheet.conduct.every_trait]
        self.conditions = encounter.conditions(rules.library)
        scripts = [script for sheet in self.everyone for script in sheet.conduct.scripts]
        scripts += [script for trait in self.conditions for _, script in trait.scripts]
        words = frozenset().union(*(script.words for script in scripts))
        is_fresh = side == PARTY or (encounter.rest is None and not encounter.is_later)
        self.meeting = Meeting(self.allies, self.enemies, rules.rules, rules.game.traits, words, is_fresh)

    def _is_ready_made(self, trait: Trait) -> bool:
        original = self.rules.game.traits.get(trait.name)
        return bool(original and original.scripts == trait.scripts)

    def _traits_may_hurt(self) -> bool:
        """Whether a trait may harm an enemy where the attacks themselves cannot."""
        traits = [*self.allied_traits, *self.enemy_traits, *self.conditions]
        if any(least(setting) < 0 for trait in traits for _, setting in trait.settings):
            return True
        life = [self.rules.game.life]
        for trait in (trait for trait in traits if not self._is_ready_made(trait)):
            acts = any(calls(trait, action) for action in ("hurt", "heal", "strike", "apply"))
            if acts or changes(trait, EVENTS, life) or changes(trait, ["damaged"], ["damage"], "damage"):
                return True
        applied = self.rules.library.conditions(trait for trait in self.allied_traits if calls(trait, "apply"))
        return any(calls(trait, "hurt") for trait in (*self.allied_traits, *applied))

    def _traits_may_sharpen(self, victim: Sheet) -> bool:
        """Whether a trait may make an attack on him stronger than its numbers."""
        facts = self.rules.game.mechanics.BEFORE_LANDING
        bearers = (("attack", self.allied_traits), ("defend", victim.conduct.traits))
        return any(
            changes(trait, [event], facts, unless_lowering=facts[0] if facts else "")
            for event, traits in bearers
            for trait in (*traits, *self.conditions)
        )

    def _stays_aloft(self, flier: Sheet) -> bool:
        """Whether a flier stays out of melee. Fliers land only to attack in melee, or to take a blow for another."""
        if not flier.conduct.flies or any(
            calls(trait, "intercept") for trait in (*flier.conduct.traits, *self.conditions)
        ):
            return False
        if not any(attack.reach == MELEE for attack in flier.possible_attacks(list(self.allies.values()))):
            return True
        return all(sheet.conduct.flies for sheet in self.everyone)

    @cached_property
    def is_foreseeable(self) -> bool:
        """Whether only the attacks themselves can harm an enemy. A house rule in Python may do anything."""
        return all(hook.point == "die" for hook in self.rules.hooks) and not self._traits_may_hurt()

    @cached_property
    def _open_to_sharper_attacks(self) -> set[str]:
        return {name for name, victim in self.enemies.items() if self._traits_may_sharpen(victim)}

    def is_immune(self, name: str, attack: Attack) -> bool:
        return self.meeting.is_immune(self.enemies[name].conduct, _tags(attack))

    def why_unhurt(self, name: str, attacker: Sheet, attack: Attack) -> str:
        """A few words, if that attack can never damage the enemy of that name."""
        if self.is_immune(name, attack):
            return IMMUNE
        reason = attacker.why_harmless(attack, self.enemies[name], self.meeting)
        return reason if reason and name not in self._open_to_sharper_attacks else ""

    def _why_safe(self, name: str) -> list[str]:
        """The reasons why that enemy cannot be hurt. The list is empty if he can be."""
        reasons, is_aloft = set(), self._stays_aloft(self.enemies[name])
        for sheet in self.allies.values():
            for attack in sheet.possible_attacks(list(self.enemies.values())):
                reason = FLIES if attack.reach == MELEE and is_aloft else self.why_unhurt(name, sheet, attack)
                if not reason:
                    return []
                reasons.add(reason)
        return sorted(reasons) or [NO_ATTACK]

    def unhurt(self) -> Iterator[str]:
        if not self.is_foreseeable:
            return
        by_reason = defaultdict(list)
        for name in self.enemies:
            if reasons := self._why_safe(name):
                by_reason[", or ".join(reasons)].append(name)
        for reason, names in by_reason.items():
            yield f"The {SIDES[self.side]} cannot hurt {listed(names)} at all ({reason})."

    def retreat(self) -> Iterator[str]:
        if not (limit := retreat_at(self.encounter, self.side)):
            return
        members = {name: sheet for name, sheet in self.allies.items() if sheet.conduct.is_counted}
        for name, chief in members.items():
            lesser = [other for other, sheet in members.items() if chief.outclasses(sheet)]
            if sum(members[other].count for other in lesser) >= limit and not chief.conduct.flees:
                yield (
                    f"`retreat` counts heads, so {name} leaves too once enough of {listed(lesser)} are down. "
                    "To let only the weaker run, give them `flees`."
                )
                return

    def _only_melees(self, sheet: Sheet) -> bool:
        conduct = sheet.conduct
        has_more = conduct.special_attacks or any(BY_THE_CLOCK & trait.on.keys() for trait in self._busy_traits(sheet))
        return not has_more and all(attack.reach == MELEE for attack in conduct.every_attack)

    def _busy_traits(self, sheet: Sheet) -> list[Trait]:
        """The sheet's traits that may take an action, and do not only change numbers."""
        actions = ("hurt", "heal", "apply", "intercept", "end_turn")
        return [
            trait
            for trait in sheet.conduct.traits
            if any(calls(trait, action) for action in actions) or not self._is_ready_made(trait)
        ]

    @property
    def _has_own_doorway(self) -> bool:
        """Whether `doorway` is given for this very fight, and is not the default of a whole day."""
        return "doorway" in self.encounter.own_keys or not self.encounter.can_be_skipped

    def idle(self) -> Iterator[str]:
        """Warn of those who cannot use their attacks. One who has no attack at all is meant to stand idle."""
        in_front = any(not sheet.conduct.back and not sheet.conjured for sheet in self.allies.values())
        names = [
            name
            for name, sheet in self.allies.items()
            if sheet.conduct.back and self._only_melees(sheet) and sheet.possible_attacks(())
        ]
        if in_front and names:
            yield f"In the back line with no `missile_attack`, and idle until melee gets there: {listed(names)}."
        for name, sheet in self.allies.items():
            ward = get(self.allies, sheet.entry.guards or "")
            if sheet.conduct.back and ward and not ward.conduct.back:
                yield f"{name} is in the back line, and so cannot guard {sheet.entry.guards}, who is in front."
        circumstances = self.encounter.circumstances
        if circumstances.doorway and not circumstances.frontage and self.side == PARTY and self._has_own_doorway:
            yield "`doorway` does nothing without a `frontage`, which says how many fight abreast."
        distance = circumstances.distance
        is_awaited = any(sheet.conduct.comes_late or sheet.conduct.flees for sheet in self.everyone)
        if distance and self.side == PARTY and not is_awaited and all(map(self._only_melees, self.everyone)):
            yield f"Nobody has a `missile_attack`, so nobody attacks in the {counted(distance, 'round')} of `distance`."

    def never_called(self) -> Iterator[str]:
        if any(sheet.can_conjure(self.meeting) for sheet in self.allies.values()):
            return
        summoned = {fold(name) for trait in (*self.allied_traits, *self.conditions) for name in trait.summoned}
        for group in self.encounter.sides[self.side]:
            names = map(fold, (group.name, *group.member_names))
            if group.sheet.conjured and group.sheet.count and summoned.isdisjoint(names):
                yield f"{group.name} never joins the fight: nobody on that side can conjure or summon them."

    def too_late(self) -> Iterator[str]:
        last = self.rules.rules.max_rounds
        if names := [name for name, sheet in self.allies.items() if sheet.conduct.earliest_round > last]:
            yield f"`max_rounds` stops the fight after {counted(last, 'round')}, before {listed(names)} can arrive."

    def foregone(self) -> Iterator[str]:
        """Warn of a `flees` or a `when` that names someone, and comes out the same whatever happens to them."""
        last = self.rules.rules.max_rounds
        for name, sheet in self.allies.items():
            conditions = [("flees", sheet.conduct.flees), *(("when", one.when) for _, one in sheet.attacks_by_place())]
            for key, condition in conditions:
                if condition and names_in(condition) and not can_hold(condition, last, {}):
                    yield f"{name}'s `{key}` can never hold. {OF_A_GROUP}"
                elif condition and names_in(condition) and not can_fail(condition, last):
                    yield f"{name}'s `{key}` always holds. {OF_A_GROUP}"

    def lost_without_them(self) -> Iterator[str]:
        """Warn of a ritual that goes on without its priest, since one who is not there is not down."""
        loses, last = self.encounter.circumstances.loses, self.rules.rules.max_rounds
        for name, sheet in self.allies.items():
            rolled = sheet.conduct.rolled_count
            if loses and (sheet.conduct.only_if or (rolled and rolled.bounds[0] < 1)):
                away, dead = (surely_holds(loses.when, last, {fold(name): state}) for state in ("away", "dead"))
                if away and not dead:
                    yield f"`loses` also holds when {name} is not there at all. To avoid that, test `.standing`."

    def warnings(self) -> Iterator[str]:
        # A house rule in Python may do anything.
        if all(hook.point == "die" for hook in self.rules.hooks):
            yield from self.unhurt()
            for name, sheet in self.allies.items():
                yield from sheet.warnings(name, self.meeting)
            yield from self.never_called()
        for name, sheet in self.allies.items():
            yield from sheet.slips(name, self.meeting)
        yield from self.retreat()
        yield from self.idle()
        yield from self.too_late()
        yield from self.foregone()
        yield from self.lost_without_them()


def _skipped(fights: Sequence[Encounter]) -> Iterator[tuple[str, list[str]]]:
    """One warning for each house rule that skips someone, with the encounters in which it does."""
    names: dict[str, set[str]] = defaultdict(set)
    places: dict[str, dict[str, None]] = defaultdict(dict)
    for encounter in fights:
        for group in (group for side in encounter.sides for group in side if group.sheet.count):
            for warning in group.sheet.skipped_by:
                names[warning].add(group.name)
                places[warning][encounter.name] = None
    for warning, skipped in names.items():
        yield warning.replace("{}", listed(sorted(skipped), MOST_SKIPPED)), list(places[warning])


def _never_met(encounters: Sequence[Encounter]) -> Iterator[str]:
    """Warn of an `only_if` that waits for a defeat which would have ended the day."""
    must_be_won = {fold(one.name): one for one in encounters if not one.circumstances.goes_on}
    blamed: dict[str, None] = {}

    def recalled(recall: Recall) -> Span:
        earlier = must_be_won.get(fold(recall.name))
        if earlier and set(ENDINGS_MEANT.get(recall.fact, ENDINGS_MEANT["won"])).isdisjoint(ENDINGS_MEANT["won"]):
            blamed[earlier.name] = None
            return 0, 0
        if earlier and recall.fact == "won" and not earlier.circumstances.only_if:
            blamed[earlier.name] = None
            return 1, 1
        return ANY

    for encounter in encounters:
        conditions = [(f"{encounter.name} is never played", encounter.circumstances.only_if)]
        for group in (group for side in encounter.present for group in side if group.sheet.conduct.only_if):
            conditions.append((f"{encounter.name}: {group.name} is never there", group.sheet.conduct.only_if))
        for never, condition in conditions:
            blamed.clear()
            if condition and not may_hold_today(condition, recalled)[1] and blamed:
                yield f"{never}, since the day ends unless {listed(list(blamed))} is won. Give that `goes_on = true`."


def _idle_hazard(encounter: Encounter) -> Iterator[str]:
    if not (hazard := encounter.hazard):
        return
    if hazard.harms == "all" and fold(hazard.who) == "each":
        yield f"{encounter.name}: Each makes the check and suffers alone, despite `harms`."
    if hazard.damage == NO_DICE and not (hazard.needs or PASSES in encounter.remembered):
        yield f"{encounter.name}: Its check decides nothing, since it has no `damage` and no `needs`."


def warnings_of(encounters: Sequence[Encounter]) -> list[str]:
    """All the warnings. In a series each names its encounters, unless it holds in every fight."""
    fights = [encounter for encounter in encounters if encounter.is_ready and encounter.is_fight]
    places: dict[str, list[str]] = defaultdict(list)
    for encounter in fights:
        prospects = (Prospects(encounter, side) for side in range(len(SIDES)))
        of_both = (warning for side in prospects for warning in side.warnings())
        for warning in dict.fromkeys(of_both):
            places[warning].append(encounter.name)
    places.update(_skipped(fights))
    warnings = [text if len(names) >= len(fights) else f"{listed(names)}: {text}" for text, names in places.items()]
    return [*warnings, *(text for one in encounters for text in _idle_hazard(one)), *_never_met(encounters)]
