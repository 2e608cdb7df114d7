"""The rules again, one fight at a time, in plain Python. It shares only sheets and dice with the engine."""

from collections import Counter

from scalar.eldritch import Eldritch
from scalar.fight import OUTCOMES
from scalar.rolls import Rolls
from scalar.yarps import Yarps

GAMES = {"eldritch": Eldritch, "yarps": Yarps}


def play(scenario, seed, fights, first=None):
    """A tally for each encounter, in the engine's keys; each day's (outcome, ending, rounds, down, dead);
    and on how many days each of the party, conjured or not, was ever down or dead. `first` makes the first fight."""
    tallies, days, ever = [Counter() for _ in scenario.encounters], [], Counter()
    rolls = [Rolls(seed, fights, index) for index in range(len(tallies))]
    for number in fights:
        last, rounds, states, heroes, guests = None, 0, set(), set(), []
        before, ending, past = None, "objective_met", {}
        for encounter, own_rolls, tally in zip(scenario.encounters, rolls, tallies, strict=True):
            make = first if first and not before else GAMES[scenario.game.name]
            fight = make(encounter, own_rolls, number, tally, before, past)
            before = fight
            if fight.is_passed_over():
                continue
            ending, length = fight.play()
            last = fight
            rounds += length
            states |= {("down", one.place) for one in fight.sides[0] if fight.went_down(one)}
            states |= {("dead", one.place) for one in fight.sides[0] if fight.is_dead(one)}
            heroes |= {one.place for one in fight.heroes() if not one.conduct.guest and fight.went_down(one)}
            guests += [(fight.went_down(one), fight.is_dead(one)) for one in fight.heroes() if one.conduct.guest]
            if OUTCOMES[ending] and not fight.day_goes_on:
                break
        fallen = len(heroes) + sum(down for down, _ in guests)
        deaths = sum(one.is_hero and last.is_dead(one) for one in last.regulars()) if last else 0
        deaths += sum(dead for _, dead in guests)
        days.append((OUTCOMES[ending], ending, rounds, fallen, deaths))
        ever.update(states)
    return tallies, days, ever
