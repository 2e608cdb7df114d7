"""Pools that nothing tells apart are kept sorted. A fight with its details never does that, and must agree."""

import os
import random

import generate
import pytest
from engine.test_scalar import as_a_large_run
from workloads import HEROES, ORC, WORKLOADS, each, eldritch

import yarps_sim as ys
from yarps_sim.engine.compile.programs import NO_DETAILS, program_for
from yarps_sim.engine.compile.pruning import steps_of
from yarps_sim.engine.simulate.play import play_variants
from yarps_sim.tracing.ops import Op

FUZZ = int(os.environ.get("FUZZ", 1))
ORCS = {"Orc": ORC | {"count": 6}}
SHIELDING = {"abilities": ["Arcanum D8"], "spells": [{"effect": "protect"}]}


def is_sorted(table):
    program = program_for(ys.load(table).schedule[0], frozenset([NO_DETAILS]))
    return any(step.op is Op.WEAR for root in program.traced.values() for step in steps_of(root))


def assert_agree(*tables):
    variants = [(ys.load(table).schedule, range(700)) for table in tables]
    for brief, whole in zip(*(play_variants(variants, 2, True, details) for details in (False, True)), strict=True):
        assert brief.record.rounds.tolist() == whole.record.rounds.tolist()
        assert all(part.items() <= full.items() for part, full in zip(brief.tallies, whole.tallies, strict=True))


@pytest.mark.parametrize("seed", range(6 * FUZZ))
def test_generated_fights_in_melee(seed, monkeypatch):
    if seed % 2:
        as_a_large_run(monkeypatch)
    rng = random.Random(seed)
    party, foes = (generate.side(rng, "eldritch", names, 1 + seed % 3, plain=True) for names in ("AB", "XY"))
    for entry in foes.values():
        entry |= {"attack_kind": "melee", "weapon": "axe"} if "weapon" in entry else {"attack_kind": "melee"}
    party["C"] = HEROES["Dwarf"] | {"evade": rng.choice([0, 1, 9, 100, 300])}
    table = eldritch(each(party, defend="largest"), foes)
    assert is_sorted(table)
    assert_agree(table)


def test_variants_of_one_batch_and_a_day():
    party = WORKLOADS["eldritch-party"]
    assert_agree(party, party | {"party": each(party["party"], dodge=30)})
    assert_agree({"system": "eldritch", "party": HEROES, "encounters": {"A": {"foes": ORCS}, "B": {"foes": ORCS}}})


@pytest.mark.parametrize(
    "table",
    [
        eldritch(HEROES, ORCS | {"Slinger": ORC | {"attack_kind": "missile"}}),
        eldritch(each(HEROES, defend="tight"), ORCS),
        eldritch(HEROES | {"Mage": HEROES["Dwarf"] | SHIELDING}, ORCS),
        eldritch(each(HEROES, flees="me.evade == 0"), ORCS),
        eldritch(HEROES, ORCS) | {"rules": {"pools_per_attack": "all"}},
        eldritch(HEROES, ORCS) | {"rules": {"refresh_per_round": 1}},
    ],
)
def test_pools_that_something_tells_apart_keep_their_places(table):
    assert not is_sorted(table)
