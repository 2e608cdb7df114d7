"""Records, replays, `given` and cards tell of the same generated fights as `fight`. FUZZ=10 tries 10 times as many."""

import json
import os

import generate_encounters
import pytest

import yarps_sim as ys

FUZZ = int(os.environ.get("FUZZ", 1))
OPTIONS = {"runs": 24, "seed": 3, "workers": 1}


@pytest.mark.parametrize("system", ["yarps", "eldritch"])
@pytest.mark.parametrize("seed", range(3, 3 + 2 * FUZZ))
def test_answers_about_objectives_arrivals_and_guests(system, seed):
    try:
        scenario = ys.load(generate_encounters.staged(seed, system))
        result, records = ys.fight(scenario, **OPTIONS), ys.records(scenario, **OPTIONS)
        fights, replay = records.fights, ys.replay(scenario, 1, **OPTIONS)
    except ys.InputError as error:
        if "limit" not in str(error):
            raise
        pytest.skip("its traits are past a stated limit")
    shares = {name: share.value for name, share in result.endings.items()}
    assert {name: (fights.ending == name).mean() for name in shares} == pytest.approx(shares)
    counts = [(fights.down > 0).sum(), (fights.dead > 0).sum(), fights.wipe.sum()]
    assert counts == [result.count(name) for name in ("any_down", "any_death", "wipe")]
    assert len(records.rounds) == fights.rounds.sum()
    attacks = [event for event in replay.events if event["kind"] == "attack"]
    assert len(attacks) == (records.attacks.fight == 1).sum()
    assert set(records.combatants.fight) == set(fights.fight)

    card = ys.card(scenario, **OPTIONS)
    assert len(card.pages) == len(scenario.encounters)
    answers = [result, records, replay, card]
    if not result.is_day:
        answers.append(ys.fight(scenario, given="A.down or not A.down", **OPTIONS))
        assert {name: share.value for name, share in answers[-1].endings.items()} == shares
    for answer in answers:
        assert str(answer)
        assert json.dumps(answer.to_dict(), allow_nan=False)
