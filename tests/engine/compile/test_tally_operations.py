from collections import Counter

import pytest

import yarps_sim as ys
from yarps_sim.engine.simulate.play import play


class Threats(Counter):
    kinds = ("attack",)

    def hear(self, encounter, event):
        side, places = event.actor
        self.update((side, *pair) for pair in zip(places.tolist(), event.facts["threat"].tolist(), strict=True))


@pytest.mark.parametrize("ties", ["spread", "rolled"])
@pytest.mark.parametrize("attack", ["D2-1", "D6-2", "D40-3", "D300-3"])
def test_the_tally_of_threats_counts_those_that_are_told(attack, ties):
    orcs = {"Orc": {"attack": attack, "hit_points": 200, "count": 2, "start": {"hit_points": 150}}}
    rules = {"wounds": [{"below": 0.75, "threat": -1}], "initiative_ties": ties, "max_rounds": 2}
    schedule = ys.load({"system": "erp", "rules": rules, "party": orcs, "foes": orcs}).schedule
    played = play(schedule, 1, range(1000), listen=lambda: [Threats()])
    (told,) = played.listeners
    assert Counter(played.tallies[0].under("threat")) == told
    assert told[1, 1, 0] and told[1, 1, 1]
