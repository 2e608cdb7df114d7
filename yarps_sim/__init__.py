"""A balance-analysis workbench for YARPS and Eldritch. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from yarps_sim.base.errors import InputError, RunError, TooLarge
from yarps_sim.base.version import VERSION as __version__
from yarps_sim.questions.catalogue import QUESTIONS as _QUESTIONS

# Only for editors and type checkers. A question that is left out here works, but they see no types for it.
if TYPE_CHECKING:
    from yarps_sim.games.api.game import register
    from yarps_sim.games.api.house_rule import house_rule
    from yarps_sim.lab.builder import encounter_builder
    from yarps_sim.lab.cells import conclusion, start_notebook
    from yarps_sim.questions.adjust.question import adjust as adjust
    from yarps_sim.questions.balance.question import balance as balance
    from yarps_sim.questions.builds.question import builds as builds
    from yarps_sim.questions.card.question import card as card
    from yarps_sim.questions.check.question import check as check
    from yarps_sim.questions.compare.question import compare as compare
    from yarps_sim.questions.examples.question import examples as examples
    from yarps_sim.questions.fight.question import fight as fight
    from yarps_sim.questions.playtest.question import playtest as playtest
    from yarps_sim.questions.prices.question import prices as prices
    from yarps_sim.questions.rate.question import rate as rate
    from yarps_sim.questions.records.question import records as records
    from yarps_sim.questions.replay.question import replay as replay
    from yarps_sim.questions.roll.question import roll as roll
    from yarps_sim.questions.rules.question import rules as rules
    from yarps_sim.questions.sheet.question import sheet as sheet
    from yarps_sim.questions.suggest.question import suggest as suggest
    from yarps_sim.questions.sweep.question import sweep as sweep
    from yarps_sim.questions.table.question import table as table
    from yarps_sim.questions.tactics.question import tactics as tactics
    from yarps_sim.questions.train.question import train as train
    from yarps_sim.questions.traits.question import traits as traits
    from yarps_sim.questions.tune.question import tune as tune
    from yarps_sim.questions.weights.question import weights as weights
    from yarps_sim.reporting.render.report import report
    from yarps_sim.reporting.verify.rerun import verify
    from yarps_sim.scenarios.scenario import Scenario, load
    from yarps_sim.stats.estimates import Estimate

# Each is imported on first use, as the questions are, so that commands and workers start quickly.
_MODULES = {
    **dict.fromkeys(("Scenario", "load"), "scenarios.scenario"),
    "house_rule": "games.api.house_rule",
    "register": "games.api.game",
    "encounter_builder": "lab.builder",
    **dict.fromkeys(("conclusion", "start_notebook"), "lab.cells"),
    "Estimate": "stats.estimates",
}
_REPORTING = {"report": "reporting.render.report", "verify": "reporting.verify.rerun"}
__all__ = ["Estimate", "InputError", "RunError", "Scenario", "TooLarge", "__version__"]
__all__ += ["conclusion", "encounter_builder", "house_rule", "load", "register", "report", "start_notebook", "verify"]
__all__ += _QUESTIONS


def __getattr__(name: str) -> Any:
    if name in _QUESTIONS or name in _REPORTING:
        from yarps_sim.questions.shared.files_read import guarded

        if name in _QUESTIONS:
            return guarded(_QUESTIONS[name].function)
        return guarded(getattr(import_module(f"yarps_sim.{_REPORTING[name]}"), name))
    if name in _MODULES:
        return getattr(import_module(f"yarps_sim.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'yarps_sim' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
