"""A balance-analysis workbench for YARPS and Eldritch. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from yarps_sim.base.errors import InputError, RunError, TooLarge
from yarps_sim.base.version import VERSION as __version__

if TYPE_CHECKING:
    from yarps_sim.games.game import register
    from yarps_sim.lab.builder import encounter_builder
    from yarps_sim.questions.adjust import adjust
    from yarps_sim.questions.builds import builds
    from yarps_sim.questions.card import card
    from yarps_sim.questions.checks import check
    from yarps_sim.questions.compare import compare
    from yarps_sim.questions.examples import examples
    from yarps_sim.questions.fight import fight
    from yarps_sim.questions.house_rule import house_rule
    from yarps_sim.questions.playtest import playtest
    from yarps_sim.questions.prices import prices
    from yarps_sim.questions.records import records
    from yarps_sim.questions.replay import replay
    from yarps_sim.questions.rolls import roll
    from yarps_sim.questions.rules import rules
    from yarps_sim.questions.sheet import sheet
    from yarps_sim.questions.sweep import sweep
    from yarps_sim.questions.tables import table, train
    from yarps_sim.questions.traits import traits
    from yarps_sim.questions.tune import tune
    from yarps_sim.questions.weights import weights
    from yarps_sim.reporting.report import report
    from yarps_sim.reporting.verify import verify
    from yarps_sim.scenarios.scenario import Scenario, load
    from yarps_sim.stats.estimates import Estimate

# Loaded on first use, so that each command, and each worker, starts quickly.
# A name that is not listed here is in the module of that name, under questions.
_HOMES = {
    **dict.fromkeys(("table", "train"), "questions.tables"),
    **dict.fromkeys(("Scenario", "load"), "scenarios.scenario"),
    "check": "questions.checks",
    "roll": "questions.rolls",
    "register": "games.game",
    "report": "reporting.report",
    "verify": "reporting.verify",
    "encounter_builder": "lab.builder",
    "Estimate": "stats.estimates",
}
__all__ = [
    "Estimate",
    "InputError",
    "RunError",
    "Scenario",
    "TooLarge",
    "__version__",
    "adjust",
    "builds",
    "card",
    "check",
    "compare",
    "encounter_builder",
    "examples",
    "fight",
    "house_rule",
    "load",
    "playtest",
    "prices",
    "records",
    "register",
    "replay",
    "report",
    "roll",
    "rules",
    "sheet",
    "sweep",
    "table",
    "train",
    "traits",
    "tune",
    "verify",
    "weights",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module 'yarps_sim' has no attribute {name!r}")
        home = _HOMES.get(name, f"questions.{name}")
        return getattr(import_module(f"yarps_sim.{home}"), name)


def __dir__() -> list[str]:
    return __all__
