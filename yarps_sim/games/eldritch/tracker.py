"""What a table keeps track of in Eldritch: pools and Toughness, the spells that someone is under, and lost weapons."""

from collections.abc import Sequence

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import Table, as_list, choose, find, fold
from yarps_sim.combat.mechanics import Mechanics
from yarps_sim.combat.moment import FULL_LIFE_IS_KNOWN
from yarps_sim.games.api.tracker import Company, Gauge, Mark, Tracked, Tracker, check_within
from yarps_sim.games.api.validation import known_keys, read_switch, read_whole
from yarps_sim.games.eldritch.combat.defence import EVERY_POOL
from yarps_sim.games.eldritch.combat.magic import BY_AMOUNT, HELD_AS, HOLDS_AS, ON_ENEMIES
from yarps_sim.games.eldritch.combat.options import MOST_SACRIFICED, SACRIFICED
from yarps_sim.games.eldritch.sheet.chains import spare_dice
from yarps_sim.games.eldritch.sheet.combatant import EldritchSheet
from yarps_sim.games.eldritch.sheet.entry import Reserves

UNDER = {
    "curse": "Cursed",
    "augment": "Augmented",
    "fortify": "Fortified",
    "obscure": "Obscured",
    "transmute": "Transmuted",
    "protect": "Protected",
}
LASTING_EFFECTS = (*UNDER, "influence")


def _casters(effect: str, company: Company) -> list[Tracked]:
    return [one for one in (company.enemies if effect in ON_ENEMIES else company.allies) if one.sheet.kit.casts(effect)]


def _amount(effect: str, written: object, company: Company) -> int:
    """With `true`, the amount is that of the strongest such spell in the fight."""
    if fold(str(written)) != "true":
        return read_whole(written, 0, limits.POOL)
    amounts = [
        spell.amount for one in _casters(effect, company) for spell in one.sheet.spells if spell.effect == effect
    ]
    if not amounts:
        raise InputError(f"nobody here casts {effect} on them, so say by how much.", syntax=f"Write {effect} = 2.")
    return int(max(amounts))


def _hold(member: Tracked, written: object, company: Company) -> None:
    """The held and the one who holds get a number that they share."""
    casters = {one.name: one for one in _casters("influence", company)}
    if not casters:
        raise InputError("no enemy of theirs casts influence.")
    if fold(str(written)) == "true":
        if len(casters) > 1:
            raise InputError("say who holds them.", syntax=f'Write influence = "{next(iter(casters))}".')
        (written,) = casters
    holder = casters[choose("caster", written, casters)]
    if HOLDS_AS in holder.stats:
        raise InputError(f"{holder.name} can hold only one enemy at a time.")
    member.stats[HELD_AS] = holder.stats[HOLDS_AS] = 1 + list(casters).index(holder.name)


def _read_effects(member: Tracked, written: object, company: Company) -> None:
    table = written if isinstance(written, dict) else dict.fromkeys(map(str, as_list(written)), True)
    for effect, value in known_keys(table, LASTING_EFFECTS).items():
        with at(effect):
            if fold(str(value)) in ("false", "0"):
                continue
            if effect in BY_AMOUNT:
                member.stats[effect] = _amount(effect, value, company)
            elif effect == "influence":
                _hold(member, value, company)
            elif effect == "protect" and (member.sheet.monster or not _casters(effect, company)):
                raise InputError("nobody here can cast protect on them.")
            else:
                member.stats[effect] = int(read_switch(value))
    if member.stats.get("transmute") and member.stats.get("fortify"):
        raise InputError("transmute ends fortify, so nobody is under both.")


def _can_be_disarmed(member: Tracked, company: Company) -> bool:
    return bool(member.sheet.unarmed) and any(enemy.sheet.kit.disarms for enemy in company.enemies)


def _most_sacrificed(sheet: EldritchSheet) -> int:
    can = any("sacrifice" in script.words for script in sheet.conduct.scripts)
    return min(MOST_SACRIFICED, len(spare_dice(sheet.arms["attack"]))) if can else 0


def _read_weapon(member: Tracked, given: Table, company: Company) -> None:
    with at("disarmed"):
        if read_switch(given.get("disarmed", False)):
            if not _can_be_disarmed(member, company):
                raise InputError("that needs a `weapon`, and an enemy with `disarm`.")
            member.stats.update({"disarmed": 1, "weaponry": 0, "full_weaponry": 0})
    if SACRIFICED in given:
        with at(SACRIFICED):
            member.stats[SACRIFICED] = read_whole(given[SACRIFICED], 0, _most_sacrificed(member.sheet))


def _read_rolled_life(member: Tracked, written: object) -> None:
    least, most = (max(1, end) for end in member.sheet.conduct.rolled_life.bounds)
    with at("hit_points"):
        rolled = read_whole(written, least, most)
    member.stats.update({"toughness": rolled, "full_toughness": rolled, FULL_LIFE_IS_KNOWN: 1})


def _most(member: Tracked, name: str, company: Company) -> int:
    """The most that he can have of a pool."""
    stats, rolled = member.stats, member.sheet.conduct.rolled_life
    is_raised = stats.get("protect") if name == "deflect" else name == "weaponry" and stats.get(SACRIFICED)
    if name in company.assigned or (is_raised and f"full_{name}" not in stats):
        return limits.POOL
    usual = max(1, rolled.bounds[1]) if rolled and name == "toughness" else member.sheet.full[name]
    return int(stats.get(f"full_{name}", usual))


class EldritchTracker(Tracker):
    ROLLED_LIFE = "hit_points"

    def keys(self, mechanics: type[Mechanics]) -> Sequence[str]:
        return [*Reserves.model_fields, "effects", "disarmed", SACRIFICED]

    def gauges(self, sheet: EldritchSheet, given: Table, mechanics: type[Mechanics]) -> list[Gauge]:
        key = "hit_points" if "hit_points" in given and not sheet.conduct.rolled_life else "toughness"
        others = [*EVERY_POOL, "resilience", *(["spell_points"] if sheet.spells else [])]
        life = Gauge(key, "toughness", "Hit points" if sheet.monster else "Toughness")
        effects = given.get("effects", ())
        is_protected = find("protect", effects if isinstance(effects, dict) else as_list(effects))
        raised = {"deflect": bool(is_protected), "weaponry": bool(given.get(SACRIFICED))}
        labels = {name: name.replace("_", " ").capitalize() for name in others}
        return [life, *(Gauge(name, name, labels[name], can_pass_full=raised.get(name, False)) for name in others)]

    def marks(self, member: Tracked, company: Company, is_down: bool) -> list[Mark]:
        marks = [
            Mark(("effects", effect), words)
            for effect, words in UNDER.items()
            if _casters(effect, company) and not (effect == "protect" and member.sheet.monster)
        ]
        marks += [
            Mark(("effects", "influence"), f"Held by {one.name}", one.name) for one in _casters("influence", company)
        ]
        if _most_sacrificed(member.sheet):
            marks.append(Mark((SACRIFICED,), "Has sacrificed", 1))
        return [*marks, Mark(("disarmed",), "Disarmed")] if _can_be_disarmed(member, company) else marks

    def read(self, member: Tracked, given: Table, company: Company) -> None:
        with at("effects"):
            _read_effects(member, given.get("effects", {}), company)
        _read_weapon(member, given, company)
        left = {key: given[key] for key in Reserves.model_fields if key in given}
        if "hit_points" in left and member.sheet.conduct.rolled_life:
            _read_rolled_life(member, left.pop("hit_points"))
        if {"hit_points", "toughness"} <= left.keys():
            raise InputError("give toughness or hit_points, not both: a monster's hit points are its Toughness.")
        for key, written in left.items():
            name = "toughness" if key == "hit_points" else key
            with at(key):
                value = read_whole(written, -limits.POOL if name == "toughness" else 0, limits.POOL)
            check_within(value, _most(member, name, company), key)
            if member.sheet.kit.defend == "optimal" and value > member.sheet.opening[name]:
                raise InputError('defend = "optimal" is worked out from `start`, and this is more than that.', key)
            member.stats[name] = value

    def carried(self, sheet: EldritchSheet, stats: dict[str, int]) -> Table:
        return {"hit_points": stats["full_toughness"]} if sheet.conduct.rolled_life else {}

    def life_when_dead(self, sheet: EldritchSheet) -> int:
        return -sheet.death_margin
