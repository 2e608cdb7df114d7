"""What a GM turns up or down in Eldritch: hit points, armour, and the rest between encounters."""

from collections.abc import Iterator

from yarps_sim.base.names import Table, get
from yarps_sim.games.dials import Dial, Dials, Notch, armour_dial
from yarps_sim.games.eldritch.rules import EldritchRules
from yarps_sim.games.model import read_fight_dice

LOWER = (0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3)
HIGHER = (1.1, 1.2, 1.3, 1.4, 1.5, 1.75, 2, 2.5, 3)


def _hit_points(entry: Table, figures: Table, harder: bool) -> Dial:
    key, noun = ("hit_points", "hit points") if get(entry, "hit_points") else ("toughness", "Toughness")
    given = get(entry, key) or figures["toughness"]
    mean = round(read_fight_dice(given).distribution.mean)
    amounts = dict.fromkeys(max(1, round(mean * share)) for share in (HIGHER if harder else LOWER))
    return [Notch(f"{amount} {noun}, not {given}", {key: amount}) for amount in amounts if amount != mean]


class EldritchDials(Dials):
    def of_foe(self, entry: Table, figures: Table, rules: EldritchRules, harder: bool) -> Iterator[Dial]:
        yield _hit_points(entry, figures, harder)
        strengths = {name: dice.distribution.mean for name, dice in rules.armour.items()}
        worn = read_fight_dice(figures["armour"]).distribution.mean
        yield armour_dial(strengths, str(get(entry, "armour", "none")), worn, harder)

    def of_rest(self) -> Dial:
        return [
            Notch("D6 Toughness", {"toughness": "D6"}),
            Notch("2D6 Toughness and all spell points", {"toughness": "2D6", "spell_points": "all"}),
            Notch("everything", {"toughness": "all", "resilience": "all", "spell_points": "all"}),
        ]
