import pytest

import yarps_sim as ys
from yarps_sim.engine.simulate.play import simulate


@pytest.mark.parametrize("handed_on", [False, True])
def test_each_victim_keeps_the_setting_that_he_was_given(handed_on):
    settings = {"First": "D2+2", "Second": "D2+4", "Third": 7, "Fourth": "D2+9"}
    condition = "spreads" if handed_on else "burns"
    traits = {
        "burns": {"settings": {"amount": 1}, "turn": "hurt(me, amount)"},
        "spreads": {"settings": {"amount": 1}, "turn": 'apply(me, "burns", 2, amount=amount)'},
        "torch": {"settings": {"amount": 1, "victim": ""}, "start": f'apply(victim, "{condition}", 1, amount=amount)'},
    }
    idle = {"attack": "0", "hit_points": 99}
    party = {
        f"Bane of {name}": idle | {"traits": {"torch": {"amount": amount, "victim": name}}}
        for name, amount in settings.items()
    }
    rules = {"max_rounds": 2}
    table = {"system": "erp", "rules": rules, "traits": traits, "party": party, "foes": dict.fromkeys(settings, idle)}
    (combat,) = schedule = ys.load(table).schedule
    (tally,) = simulate(schedule, 1, range(1000))
    lost = [tally["lost", 1, member.place, "toughness"] / 1000 for member in combat.sides[1]]
    assert lost == pytest.approx([3.5, 5.5, 7, 10.5], abs=0.1)
