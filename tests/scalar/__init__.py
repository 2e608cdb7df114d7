"""The rules again, one fight at a time, in plain Python. It shares only sheets and dice with the engine."""

from collections import Counter

from scalar.eldritch import Eldritch
from scalar.rolls import Rolls
from scalar.yarps import Yarps

GAMES = {"eldritch": Eldritch, "yarps": Yarps}


def play(scenario, seed, fights):
    """A tally for each encounter, in the engine's keys; each day's (outcome, rounds, down, dead); and
    on how many days each of the party, conjured or not, was ever down or dead."""
    tallies, days, ever = [Counter() for _ in scenario.encounters], [], Counter()
    rolls = [Rolls(seed, fights, index) for index in range(len(tallies))]
    for number in fights:
        fight, rounds, states = None, 0, set()
        for encounter, own_rolls, tally in zip(scenario.encounters, rolls, tallies, strict=True):
            fight = GAMES[scenario.game.name](scenario.ruleset, encounter, own_rolls, number, tally, before=fight)
            outcome, length = fight.play()
            rounds += length
            states |= {("down", one.place) for one in fight.sides[0] if fight.went_down(one)}
            states |= {("dead", one.place) for one in fight.sides[0] if fight.is_dead(one)}
            if outcome:
                break
        party = fight.own(0)
        fallen = sum(("down", one.place) in states for one in party)
        days.append((outcome, rounds, fallen, sum(map(fight.is_dead, party))))
        ever.update(states)
    return tallies, days, ever
