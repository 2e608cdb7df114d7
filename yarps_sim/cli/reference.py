"""Commands that look something up, or make single rolls."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import yarps_sim as ys
from yarps_sim.base.errors import InputError
from yarps_sim.cli.answering import answering
from yarps_sim.cli.options import FIGHTS, METHOD, PRINTED, RULES, SIGNED, WORKERS, Force, Scenario, System

commands = typer.Typer()
SystemOption = Annotated[str | None, Option("--system", metavar="GAME", help="The game, where it is not clear.")]


@commands.command()
@answering(RULES)
def sheet(scenario: Scenario, **options: Any) -> Any:
    """Each combatant as understood: his attack, his defences and the points spent."""
    return ys.sheet(scenario, **options)


@commands.command(context_settings=SIGNED)
@answering(METHOD | WORKERS)
def roll(
    expression: Annotated[list[str], Argument(help='Dice such as 2D4+1D8, 4d6kh3 or "{d8!,d6!}kh1".')],
    vs: Annotated[str | None, Option(metavar="DICE", help="Another roll, to win, tie or lose against.")] = None,
    **options: Any,
) -> Any:
    """A roll's distribution, or its odds against another."""
    if mistyped := [word for word in expression if word.startswith("--")]:
        raise InputError(f"there is no option {mistyped[0]}. See yarps roll --help.")
    return ys.roll(" ".join(expression), vs, **options)


@commands.command()
@answering(FIGHTS)
def check(
    ability: Annotated[str, Argument(help="As its game writes it, such as Good or D8+D4.")],
    difficulty: Annotated[list[str] | None, Argument(help="Such as Difficult, hard or 2D6.")] = None,
    vs: Annotated[str | None, Option(metavar="ABILITY", help="An opponent's ability.")] = None,
    modifier: Annotated[int, Option(metavar="N", help="Steps added to a named difficulty.")] = 0,
    threatening: Annotated[
        bool, Option("--threatening", help="Dice against dice: the opponent defends, and wins ties.")
    ] = False,
    defending: Annotated[bool, Option("--defending", help="Dice against dice: he defends, and wins ties.")] = False,
    system: SystemOption = None,
    scenario: Annotated[
        str | None, Option(metavar="FILE", help="Use its rules, and its combatants, as in Mira.ABILITY.")
    ] = None,
    **options: Any,
) -> Any:
    """One check. The way in which the ability is written tells the game."""
    return ys.check(
        ability,
        " ".join(difficulty) if difficulty else None,
        vs=vs,
        modifier=modifier,
        threatening=threatening,
        defending=defending,
        system=system,
        scenario=scenario,
        **options,
    )


@commands.command(context_settings=SIGNED)
@answering(RULES)
def train(
    start: Annotated[str, Argument(help="Such as Good, or a number of points.")],
    goal: Annotated[str, Argument(help="A higher one.")],
    no_teacher: Annotated[bool, Option("--no-teacher", help="Doubles a skill's time.")] = False,
    no_school: Annotated[bool, Option("--no-school", help="Doubles a skill's time.")] = False,
    outside_type: Annotated[bool, Option("--outside-type", help="Doubles a skill's time.")] = False,
    system: SystemOption = None,
    **options: Any,
) -> Any:
    """The weeks or months that an improvement takes."""
    return ys.train(
        start, goal, no_teacher=no_teacher, no_school=no_school, outside_type=outside_type, system=system, **options
    )


@commands.command()
@answering(FIGHTS)
def table(system: System, **options: Any) -> Any:
    """Every ability against every difficulty."""
    return ys.table(system, **options)


@commands.command()
@answering(RULES)
def rules(system: System, **options: Any) -> Any:
    """Every rule and ruling, with its value and basis."""
    return ys.rules(system, **options)


@commands.command()
@answering(RULES)
def traits(
    context: typer.Context,
    system: System,
    name: Annotated[str | None, Argument(help="Print this one as TOML, to copy and change.")] = None,
    **options: Any,
) -> Any:
    """The ready-made traits, house rules and conditions, with their settings."""
    answer = ys.traits(system, name, **options)
    if name is None or any(context.params[form] for form in ("json", "markdown", "csv", "plot")):
        return answer
    return answer.toml  # as it is, so that it can be added to a file


@commands.command()
@answering({}, PRINTED)
def examples(
    name: Annotated[str | None, Argument(help="Print this one, to start from.")] = None,
    output: Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="Save it there instead.")] = None,
    force: Force = False,
) -> Any:
    """The bundled examples."""
    answer = ys.examples(name, output, force=force)
    return f"Wrote {output}.\n" if output else answer
