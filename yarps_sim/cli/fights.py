"""Commands about one fight, and changes to it."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import yarps_sim as ys
from yarps_sim.cli.answering import answering
from yarps_sim.cli.options import FIGHTS, FULL, GOAL_HELP, OUTPUT, PRINTED, Force, Goal, Readings, Scenario, Vary

commands = typer.Typer()
GIVEN_HELP = "Count only the fights at whose end this holds, as in Mira.down."
Given = Annotated[str | None, Option(metavar="CONDITION", help=GIVEN_HELP)]
MEASURE_HELP = "Show this too, as in comeback, settled, Mira.damage_share or Mira.falls_first."


@commands.command()
@answering(FIGHTS, OUTPUT | FULL)
def fight(scenario: Scenario, readings: Readings = False, given: Given = None, **options: Any) -> Any:
    """Who wins, how fast, at what cost to whom; how dangerous it is."""
    return ys.fight(scenario, readings=readings, given=given, **options)


@commands.command()
@answering(FIGHTS)
def replay(
    scenario: Scenario,
    run: Annotated[int | None, Option(metavar="N", help="Fight number N, counted from 0.")] = None,
    worst: Annotated[bool, Option("--worst", help="Most of the party dead, then down, then the shortest.")] = False,
    typical: Annotated[bool, Option("--typical", help="The likeliest kind of fight. This is the default.")] = False,
    **options: Any,
) -> Any:
    """One of the simulated fights, blow by blow."""
    return ys.replay(scenario, run, worst=worst, typical=typical, **options)


@commands.command()
@answering(FIGHTS)
def compare(
    scenarios: Annotated[list[str], Argument(help="One or more files or examples.")],
    variant: Annotated[
        list[str], Option(metavar="CHANGE", help='PATH=VALUE, a file, or "name: PATH=VALUE; PATH=VALUE".')
    ],
    readings: Readings = False,
    given: Given = None,
    **options: Any,
) -> Any:
    """What each variant changes, in every measure."""
    sources: Any = scenarios if len(scenarios) > 1 else scenarios[0]
    return ys.compare(sources, variant, readings=readings, given=given, **options)


@commands.command()
@answering(FIGHTS)
def sweep(
    scenario: Scenario,
    vary: Vary,
    goal: Annotated[list[str] | None, Option(metavar="GOAL", help=GOAL_HELP)] = None,
    measure: Annotated[list[str] | None, Option(metavar="NAME", help=MEASURE_HELP)] = None,
    **options: Any,
) -> Any:
    """A fight for every cell of a grid."""
    return ys.sweep(scenario, vary, goal, measure, **options)


@commands.command()
@answering(FIGHTS)
def tune(scenario: Scenario, vary: Vary, goal: Goal, readings: Readings = False, **options: Any) -> Any:
    """The last value that keeps a goal, or the nearest to an even fight."""
    return ys.tune(scenario, vary, goal, readings=readings, **options)


@commands.command()
@answering(FIGHTS)
def adjust(
    scenario: Scenario,
    goal: Goal,
    keep: Annotated[list[str] | None, Option(metavar="NAME", help="Leave this foe as he is.")] = None,
    **options: Any,
) -> Any:
    """The smallest changes that bring a fight to a goal, each with the line to paste."""
    return ys.adjust(scenario, goal, keep, **options)


@commands.command()
@answering(FIGHTS, PRINTED)
def card(
    scenario: Scenario,
    output: Annotated[Path, Option("-o", "--output", metavar="FILE.html", help="Where to write it.")],
    force: Force = False,
    **options: Any,
) -> Any:
    """One printable page for each encounter, to run it from."""
    return ys.card(scenario, output, force=force, **options)
