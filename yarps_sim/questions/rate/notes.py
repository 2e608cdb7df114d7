"""What to say beside a rating: why there is none, or that a sum with it misleads."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from yarps_sim.combat.conduct import AREA, MISSILE
from yarps_sim.combat.shape import PARTY
from yarps_sim.games.api.sheet import Sheet
from yarps_sim.games.traits.script_analysis import calls
from yarps_sim.questions.rate.fit import RatingScale
from yarps_sim.questions.rate.mixes import MOST_FOES, RANKED, Bout, total_of
from yarps_sim.questions.rate.parties import Party
from yarps_sim.stats.phrases import listed

FAR_OUT = 1.15, 1.5  # the least and the most times by which a total must miss its label's range, to mislead
FEWEST_MISSES, LEAST_SHARE = 2, 0.1  # of a creature's fights, before it is named
STANDS_OUT = 2  # times as often as in the fights without it
MISLEADS = "The sum misleads"
HOPELESS = 0.99  # defeats


def _misleads(scale: RatingScale, bout: Bout) -> bool:
    if bout.result.danger not in RANKED:
        return True
    rank, total = RANKED.index(bout.result.danger), total_of(bout.foes, scale.ratings)
    budgets = scale.budgets[bout.party]
    low, high = [0, *budgets, math.inf][rank : rank + 2]
    one_label = (budgets[-1] / budgets[0]) ** (1 / (len(budgets) - 1))
    far = min(max(one_label, FAR_OUT[0]), FAR_OUT[1])
    return bout.labels_off(scale.label(bout)) > 1 or not low / far <= total < high * far


def _oddities(sheet: Sheet, party: Party) -> Iterator[str]:
    """Ways of fighting whose worth depends on who else is there."""
    conduct = sheet.conduct
    attacks = (*conduct.every_attack, *conduct.special_attacks)
    if conduct.flies:
        yield "flies"
    if sheet.heals or any(calls(trait, "heal") for trait in conduct.every_trait):
        yield "heals"
    if any(attack.reach == AREA for attack in attacks):
        yield "hits an area"
    if any(attack.spell for attack in attacks):
        yield "is a caster"
    elif any(attack.reach == MISSILE for attack in attacks):
        yield "shoots"
    if conduct.target and conduct.target != ("sensible",):
        yield "picks its target"
    if all(sheet.speed > hero.sheet.speed for hero in party.arena.encounter.sides[PARTY]):
        yield "acts first"
    if conduct.flees:
        yield "flees"
    traits = [one for one in conduct.every_trait if one.scripts and not (one.house_rule or calls(one, "heal"))]
    if traits:
        yield f"has {listed(list(dict.fromkeys(trait.name.replace('_', ' ') for trait in traits)), 3)}"


def _how_it_misses(scale: RatingScale, bout: Bout) -> str:
    if bout.result.danger not in RANKED:
        return "stalemates"
    return "far harder" if RANKED.index(bout.result.danger) > RANKED.index(scale.label(bout)) else "far easier"


def _worst_suspect(left: Sequence[Bout], missed: Sequence[Bout], every: Sequence[Bout]) -> str:
    """The creature with the largest share of misses in the fights that are `left`, if it stands out from `every`."""
    fights, every_fight, every_miss = (
        Counter(name for bout in some for name in bout.foes) for some in (left, every, missed)
    )
    unexplained, shares = set(left), {}
    for name, count in Counter(name for bout in missed if bout in unexplained for name in bout.foes).items():
        without_it = (len(missed) - every_miss[name]) / max(1, len(every) - every_fight[name])
        if count >= max(FEWEST_MISSES, fights[name] * max(LEAST_SHARE, STANDS_OUT * without_it)):
            shares[name] = count / fights[name]
    return max(shares, key=shares.__getitem__, default="")


def misleading(scale: RatingScale, bouts: Sequence[Bout]) -> Iterator[tuple[str, str]]:
    """Notes by name. Each fight is blamed on one creature, so that those who only stood beside it are not named."""
    left = every = [bout for bout in bouts if sum(bout.foes.values()) <= MOST_FOES]
    missed = [bout for bout in every if _misleads(scale, bout)]
    while name := _worst_suspect(left, missed, every):
        left = [bout for bout in left if name not in bout.foes]
        blamed, fights = [bout for bout in missed if name in bout.foes], sum(name in bout.foes for bout in every)
        ways = " or ".join(sorted({_how_it_misses(scale, bout) for bout in blamed}))
        note, party = f"{MISLEADS}: {len(blamed)} of {fights} fights with it were {ways}.", blamed[0].party
        oddities = list(_oddities(party.creatures[name].sheet, party))
        yield name, f"{note} It {listed(oddities)}." if oddities else note


def _unrated(name: str, parties: Sequence[Party]) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for party in parties:
        if name in party.unrated:
            by_reason.setdefault(party.unrated[name], []).append(party.name)
    for reason, names in by_reason.items():
        yield f"No rating: {reason}." if len(names) == len(parties) else f"Not for {listed(names, 3)}: {reason}."


def notes_on(
    names: Sequence[str], parties: Sequence[Party], scale: RatingScale, bouts: Sequence[Bout], too_slight: Sequence[str]
) -> dict[str, str]:
    notes = {name: list(_unrated(name, parties)) for name in names}
    least_defeats = dict.fromkeys(scale.ratings, 1.0)
    for bout in bouts:
        for name in bout.foes:
            least_defeats[name] = min(least_defeats[name], bout.result.defeat.value)
    for name, least in least_defeats.items():
        if least >= HOPELESS:
            notes[name].append("One alone wins nearly every fight, so it may be worth far more.")
    for name in too_slight:
        notes[name].append("It is worth well under 1, so a sum overrates a crowd of them.")
    for name, note in misleading(scale, bouts):
        notes[name].append(note)
    return {name: " ".join(sentences) for name, sentences in notes.items()}
