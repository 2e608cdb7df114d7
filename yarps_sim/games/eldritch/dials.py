"""What a GM turns up or down in Eldritch: hit points, armour, and the rest between encounters."""

from collections.abc import Iterator
from itertools import pairwise

from yarps_sim.base.names import Table, get
from yarps_sim.games.api.dials import Dial, Dials, Notch, armour_dial
from yarps_sim.games.api.validation import read_fight_dice
from yarps_sim.games.eldritch.rules import EldritchRules
from yarps_sim.games.eldritch.sheet.attacks import with_bonus

LOWER = range(95, 25, -5)  # percent of his hit points
HIGHER = range(105, 301, 5)


def _hit_points(entry: Table, figures: Table, harder: bool) -> Dial:
    key, noun = ("hit_points", "hit points") if get(entry, "hit_points") else ("toughness", "Toughness")
    given = get(entry, key) or figures["toughness"]
    mean = round(read_fight_dice(given).distribution.mean)
    amounts = dict.fromkeys([mean, *(max(1, round(mean * share / 100)) for share in (HIGHER if harder else LOWER))])
    return [
        Notch(f"{amount} {noun}, not {given}", {key: amount}, size=10 * abs(amount - before) / mean)
        for before, amount in pairwise(amounts)
    ]


class EldritchDials(Dials):
    def of_foe(self, entry: Table, figures: Table, rules: EldritchRules, harder: bool) -> Iterator[Dial]:
        yield _hit_points(entry, figures, harder)
        strengths = {
            name: with_bonus(dice, rules.armour_bonus).distribution.mean for name, dice in rules.armour.items()
        }
        worn = read_fight_dice(figures["armour"]).distribution.mean
        yield armour_dial(strengths, str(get(entry, "armour", "none")), worn, harder)

    def of_rest(self) -> Dial:
        return [
            Notch("D6 Toughness", {"toughness": "D6"}),
            Notch("2D6 Toughness and all spell points", {"toughness": "2D6", "spell_points": "all"}),
            Notch("everything", {"toughness": "all", "resilience": "all", "spell_points": "all"}),
        ]
