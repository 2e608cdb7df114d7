"""What the party's plan costs. `plans.py` measures how good it is."""

from functools import partial
from itertools import islice

from timing import row, seconds
from workloads import HEROES, OGRE, ORC, each, eldritch

import yarps_sim as ys
from yarps_sim.combat.shape import PARTY
from yarps_sim.engine.compile.programs import forget_programs
from yarps_sim.engine.simulate.play import play_variants
from yarps_sim.sampling.planning import planner
from yarps_sim.scenarios.plans.choices import choices_of_the_plan
from yarps_sim.scenarios.plans.moves import offers, settings_of
from yarps_sim.scenarios.plans.playbook import Playbook

USUAL_PLAY = {"rules.party_plans": False}
MAGIC = {"abilities": ["Arcanum D8 > Mystic D6", "Willpower D8"]}
BLAST = {"effect": "harm", "name": "Blast", "targets": 3, "cost": 4}
CASTERS = HEROES | {
    "Dwarf": HEROES["Dwarf"] | MAGIC | {"spells": [{"effect": "augment"}, {"effect": "restore"}, {"effect": "harm"}]},
    "Archer": HEROES["Archer"] | MAGIC | {"spells": [{"effect": "curse"}, BLAST, {"effect": "fortify"}]},
}
FOES = {"Orc": ORC | {"count": 5}, "Ogre": OGRE}


def cold(action):
    """The least time, with no program or plan remembered."""

    def afresh():
        forget_programs()
        planner._found.clear()
        action()

    return seconds(afresh, 2)


def sixteen_plans():
    scenario = ys.load(eldritch(CASTERS, FOES))

    def many():
        book = Playbook(scenario, PARTY, choices_of_the_plan(scenario))
        schedules = dict.fromkeys(book.schedule(settings_of([one.move])) for one in offers(book.choices, (), 2, ()))
        play_variants([(schedule, range(250)) for schedule in islice(schedules, 16)], 1, follow=True, details=False)

    one = partial(play_variants, [(scenario.schedule, range(4000))], 1, follow=True, details=False)
    row("16 plans of 250 fights, against the same lanes of one", cold(many) / cold(one), "× as long", most=1.5)


def ten_times_the_combatants():
    def kinds(side, times):
        return {f"{name} {n}x": entry | {"initiative": n} for name, entry in side.items() for n in range(times)}

    small, crowd = eldritch(HEROES, FOES), {"Orc": ORC | {"count": 50}, "Ogre": OGRE | {"count": 10}}
    larger = {
        "in larger groups": eldritch(each(HEROES, count=10), crowd),
        "of ten times the kinds": eldritch(kinds(HEROES, 10), kinds(FOES, 10)),
    }
    usual = cold(partial(ys.tactics, small, workers=1))
    for name, table in larger.items():
        took = seconds(partial(ys.tactics, table, workers=1), 1)
        row(f"`tactics` with ten times the combatants, {name}", took / usual, "× as long", most=20)


def added_by_planning(name, question, most=None):
    took = [cold(partial(question, set=changes)) for changes in (USUAL_PLAY, None)]
    row(f"{name}: {took[0]:.1f} s, and with plans", took[1] - took[0], "s more", most=most)


def planning():
    sixteen_plans()
    ten_times_the_combatants()
    grid = {"foes.Orc.count": range(2, 7), "foes.Ogre.hit_points": range(20, 60)}
    added_by_planning("a sweep of 200 cells with two casters", partial(ys.sweep, eldritch(CASTERS, FOES), grid), 5)
    party = {f"Hero {n}x": HEROES["Dwarf"] | {"toughness": 10 + n} for n in range(48)}
    foes = {f"Orc {n}x": ORC | {"hit_points": 10 + n} for n in range(48)}
    added_by_planning("96 kinds of combatant", partial(ys.fight, eldritch(party, foes)))
    rest = {"toughness": "all", "spell_points": "all"}
    skirmish = {"foes": {"Orc": ORC | {"count": 2}, "Ogre": OGRE}}
    day = {f"Room {n}": skirmish | ({"rest": rest} if n else {}) for n in range(40)}
    added_by_planning("a day of 40", partial(ys.fight, {"system": "eldritch", "party": CASTERS, "encounters": day}))
