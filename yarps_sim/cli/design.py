"""Commands about prices and the whole game."""

from typing import Annotated, Any

import typer
from typer import Option

import yarps_sim as ys
from yarps_sim.cli.options import (
    FIGHTS,
    Scenario,
    System,
    answering,
)

commands = typer.Typer()


@commands.command()
@answering(FIGHTS)
def weights(
    scenario: Scenario,
    who: Annotated[
        str | None, Option("--for", metavar="PATH", help="As in party.Gegdin. By default the first.")
    ] = None,
    **options: Any,
) -> Any:
    """What each possible purchase adds, and its fair price."""
    return ys.weights(scenario, who, **options)


@commands.command()
@answering(FIGHTS)
def builds(
    system: System,
    budget: Annotated[int | None, Option(metavar="N", help="Points to spend.")] = None,
    against: Annotated[str | None, Option(metavar="SCENARIO", help="Fight its foes, not each other.")] = None,
    who: Annotated[str | None, Option("--for", metavar="PATH", help="In this party member's place, not alone.")] = None,
    keep: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="Fix gear or another key, as in weapon=axe.")
    ] = None,
    refunds: Annotated[bool, Option("--refunds", help="YARPS: let low attributes refund points.")] = False,
    **options: Any,
) -> Any:
    """The best builds for a budget, and what beats what."""
    return ys.builds(system, budget, against=against, for_=who, keep=keep, refunds=refunds, **options)
