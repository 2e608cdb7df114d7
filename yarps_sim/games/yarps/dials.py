"""What a GM turns up or down in YARPS: hits to go down, armour, attack, and the rest between encounters."""

from collections.abc import Iterator

from yarps_sim.base.names import Table, get
from yarps_sim.games.api.dials import Dial, Dials, Notch, armour_dial
from yarps_sim.games.api.validation import read_whole
from yarps_sim.games.yarps.rules import YarpsRules
from yarps_sim.stats.phrases import counted


class YarpsDials(Dials):
    def of_foe(self, entry: Table, figures: Table, rules: YarpsRules, harder: bool) -> Iterator[Dial]:
        hits = figures["hits_to_down"]
        others = range(hits + 1, hits + 5) if harder else range(hits - 1, 0, -1)
        yield [Notch(f"{counted(n, 'hit')} to go down, not {hits}", {"hits_to_down": n}) for n in others]
        yield armour_dial(dict(rules.armour), figures["armour"], rules.armour[figures["armour"]], harder)
        modifier = read_whole(get(entry, "attack_modifier", 0), -100, 100)
        steps = (1, 2, 3) if harder else (-1, -2, -3)
        yield [Notch(f"{step:+} to attack", {"attack_modifier": modifier + step}) for step in steps]

    def of_rest(self) -> Dial:
        return [Notch("1 hit", {"hits": 1}), Notch("all hits", {"hits": "all"})]
