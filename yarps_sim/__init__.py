"""A balance-analysis workbench for YARPS and Eldritch. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from yarps_sim.base.errors import InputError, RunError, TooLarge
from yarps_sim.base.version import VERSION as __version__

if TYPE_CHECKING:
    from yarps_sim.games.api.game import register
    from yarps_sim.games.api.house_rule import house_rule
    from yarps_sim.lab.builder import encounter_builder
    from yarps_sim.questions.adjust.question import adjust
    from yarps_sim.questions.builds.question import builds
    from yarps_sim.questions.card.question import card
    from yarps_sim.questions.check.question import check
    from yarps_sim.questions.compare.question import compare
    from yarps_sim.questions.examples.question import examples
    from yarps_sim.questions.fight.question import fight
    from yarps_sim.questions.playtest.question import playtest
    from yarps_sim.questions.prices.question import prices
    from yarps_sim.questions.records.question import records
    from yarps_sim.questions.replay.question import replay
    from yarps_sim.questions.roll.question import roll
    from yarps_sim.questions.rules.question import rules
    from yarps_sim.questions.sheet.question import sheet
    from yarps_sim.questions.sweep.question import sweep
    from yarps_sim.questions.table.question import table
    from yarps_sim.questions.train.question import train
    from yarps_sim.questions.traits.question import traits
    from yarps_sim.questions.tune.question import tune
    from yarps_sim.questions.weights.question import weights
    from yarps_sim.reporting.render.report import report
    from yarps_sim.reporting.verify.rerun import verify
    from yarps_sim.scenarios.scenario import Scenario, load
    from yarps_sim.stats.estimates import Estimate

# Loaded on first use, so that each command, and each worker, starts quickly.
# A name that is not listed here is in the module of that name, under questions.
_HOMES = {
    **dict.fromkeys(("Scenario", "load"), "scenarios.scenario"),
    "house_rule": "games.api.house_rule",
    "register": "games.api.game",
    "report": "reporting.render.report",
    "verify": "reporting.verify.rerun",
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
        home = _HOMES.get(name, f"questions.{name}.question")
        return getattr(import_module(f"yarps_sim.{home}"), name)


def __dir__() -> list[str]:
    return __all__
