"""Commands about prices and the whole game."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import yarps_sim as ys
from yarps_sim.base.errors import InputError
from yarps_sim.base.safe_files import check_free
from yarps_sim.cli.answering import answering
from yarps_sim.cli.options import FIGHTS, SIMULATED, Readings, System

commands = typer.Typer()
Keep = Annotated[list[str] | None, Option(metavar="KEY=VALUE", help="Fix gear or another key, as in weapon=axe.")]


@commands.command()
@answering(FIGHTS)
def weights(
    scenarios: Annotated[list[str], Argument(help="One or more TOML files, or names of bundled examples.")],
    who: Annotated[
        str | None, Option("--for", metavar="PATH", help="As in party.Gegdin. By default the first.")
    ] = None,
    readings: Readings = False,
    **options: Any,
) -> Any:
    """What each possible purchase adds, and its fair price."""
    asked: Any = scenarios if len(scenarios) > 1 else scenarios[0]
    return ys.weights(asked, who, readings=readings, **options)


@commands.command()
@answering(FIGHTS)
def builds(
    system: System,
    budget: Annotated[int | None, Option(metavar="N", help="Points to spend.")] = None,
    against: Annotated[str | None, Option(metavar="SCENARIO", help="Fight its foes, not each other.")] = None,
    who: Annotated[str | None, Option("--for", metavar="PATH", help="In this party member's place, not alone.")] = None,
    keep: Keep = None,
    refunds: Annotated[
        bool, Option("--refunds", help="Let low attributes refund points, where the game has that.")
    ] = False,
    **options: Any,
) -> Any:
    """The best builds for a budget, and what beats what."""
    return ys.builds(system, budget, against=against, for_=who, keep=keep, refunds=refunds, **options)


@commands.command()
@answering(SIMULATED)
def playtest(
    system: System,
    variants: Annotated[
        list[str], Option("--variant", metavar="CHANGE", help='A file, PATH=VALUE, or "name: PATH=VALUE; PATH=VALUE".')
    ],
    scenarios: Annotated[list[str] | None, Argument(help="Scenarios of your own, to play as well.")] = None,
    fights: Annotated[int | None, Option(metavar="N", help="How many fights to make up; 0 for yours alone.")] = None,
    **options: Any,
) -> Any:
    """What a change does to the whole game."""
    return ys.playtest(system, variants, scenarios, fights, **options)


@commands.command()
@answering(SIMULATED)
def prices(
    context: typer.Context,
    system: System,
    output: Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="Save them as a rules file.")] = None,
    budgets: Annotated[str | None, Option(metavar="N,N", help="Points that the builds have, as in 20,40.")] = None,
    keep: Keep = None,
    matchups: Annotated[int, Option(metavar="N", help="How many pairs of builds to play.")] = 2500,
    **options: Any,
) -> Any:
    """A table of prices under which points foretell who wins."""
    force = context.params["force"]
    if output:
        if output in [Path(context.params[name]) for name in ("csv", "plot") if context.params[name]]:
            raise InputError("-o names the same file as --csv or --plot.")
        check_free(output, force)
    found = ys.prices(system, budgets, keep=keep, matchups=matchups, **options)
    if output:
        found.save(output, force)
    return found
