"""Running a study's sections, and filling in its text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from yarps_sim.base.errors import InputError, RunError, at, shown
from yarps_sim.base.names import Table, as_list, choose, fold, get
from yarps_sim.games.api.validation import as_table, known_keys, read_switch, read_text, read_whole
from yarps_sim.questions.fight.view import warnings
from yarps_sim.reporting.study.arguments import TEXT_KEYS, Arguments
from yarps_sim.reporting.study.claims import Claim, claims_in
from yarps_sim.reporting.study.commands import COMMANDS, question_called
from yarps_sim.reporting.study.inputs import STUDY, STUDY_KEYS, Inputs
from yarps_sim.reporting.study.inputs_read import Reads
from yarps_sim.reporting.study.lookup import Scope
from yarps_sim.reporting.study.wildcards import filled
from yarps_sim.results.result import Result, marked_figures
from yarps_sim.sampling.work import SEED, Work
from yarps_sim.scenarios.files.read_toml import parse_toml
from yarps_sim.scenarios.observers import watching
from yarps_sim.scenarios.ruleset import Ruleset
from yarps_sim.scenarios.scenario import Scenario

MOST_SECTIONS, MOST_CHARTS, LONGEST_ADDRESS = 100, 10, 200
# Nothing in it can end a link, or hide which host it leads to.
_ADDRESS = re.compile(r"https?://[\w.:-]+(?:[/?#][\w.~%/?#&=+@:,-]*)?", re.ASCII | re.IGNORECASE)


@dataclass
class AskedQuestion:
    """A section as the study gives it, before it is run. With no command, it is only text."""

    name: str
    table: Table
    command: str = ""
    arguments: Table = field(default_factory=dict)
    scenarios: list[Scenario] = field(default_factory=list)
    reads: Reads = field(default_factory=Reads)
    brief: bool = False  # the author's text stands in place of the answer's own words and tables


@dataclass(frozen=True)
class Section:
    question: AskedQuestion
    result: Result | None = None
    figures: Any = field(default_factory=dict)
    charts: list[str] = field(default_factory=list)
    rulesets: list[Ruleset] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)  # to save as CSV, besides the answer's first
    cautions: list[str] = field(default_factory=list)  # about its scenarios, which even a brief section shows

    @property
    def name(self) -> str:
        return self.question.name

    @cached_property
    def is_simulated(self) -> bool:
        return bool(self.result and self.result.is_simulated)

    @property
    def title(self) -> str:
        with at("sections", self.name, "title"):
            return read_text(get(self.question.table, "title", self.name[:1].upper() + self.name[1:].replace("_", " ")))


@dataclass(frozen=True)
class Study:
    title: str
    text: str  # Markdown
    sections: list[Section]
    texts: dict[str, str]  # of each section
    claims: list[Claim]
    seed: int
    project: str  # the address where readers get yarps-sim, if the author gave one

    @property
    def code(self) -> dict[str, str]:
        return {name: code for section in self.sections for name, code in section.question.reads.code.items()}


def _read_address(value: object) -> str:
    address = read_text(value).strip()
    if len(address) > LONGEST_ADDRESS or not _ADDRESS.fullmatch(address):
        raise InputError(
            f"{shown(address)} should be a web address of at most {LONGEST_ADDRESS} characters, "
            "such as https://example.org/yarps-sim."
        )
    return address


def study_in(inputs: Inputs) -> Table:
    study = known_keys(parse_toml(inputs[STUDY], STUDY), STUDY_KEYS)
    if "project" in study:
        with at("project"):
            study["project"] = _read_address(study["project"])
    with at("sections"):
        sections = as_table(study.get("sections", {}))
        if not 0 < len(sections) <= MOST_SECTIONS:
            raise InputError(
                f"a study has from 1 to {MOST_SECTIONS} sections, each under a heading like [sections.main]."
            )
        for name, written in sections.items():
            with at(name):
                sections[name] = {get({"chart": "charts"}, key, key): item for key, item in as_table(written).items()}
    return {**study, "sections": sections}


def read_question(name: str, table: Table, study: Table, inputs: Inputs) -> AskedQuestion:
    question = AskedQuestion(name, table)
    with at("sections", name), watching(question.reads.note):
        if get(table, "command") is None:
            known_keys(table, TEXT_KEYS)
            return question
        with at("command"):
            asked = question_called(get(table, "command"))
        arguments = Arguments(study, inputs, question.reads.files)
        question.command, question.arguments = asked.name, arguments.read(asked, table)
        question.scenarios = arguments.scenarios
        with at("brief"):
            is_brief = read_switch(get(table, "brief", study.get("brief", False)))
        question.brief = is_brief and bool(get(table, "text"))
    return question


def read_questions(study: Table, inputs: Inputs) -> list[AskedQuestion]:
    """Read every section before any is run, so that a mistake in the last one is found at once."""
    return [read_question(name, table, study, inputs) for name, table in study["sections"].items()]


def _charts(given: object, kinds: list[str]) -> list[str]:
    others = [kind for kind in kinds if kind != "readings"]
    readings = [kind for kind in kinds if kind == "readings"]
    if given is None:
        return [*others[:1], *readings]
    if isinstance(given, str) and fold(given) == "all":
        return [*others[:MOST_CHARTS], *readings]
    with at("charts"):
        return [choose("chart", kind, kinds) for kind in as_list(given)[:MOST_CHARTS]]


def _tables(given: object, kinds: list[str]) -> list[str]:
    with at("tables"):
        chosen = {choose("table", kind, kinds) for kind in as_list(given)}
    return [kind for kind in kinds[1:] if kind in chosen]


def answer(question: AskedQuestion, running: Mapping[str, Any], reseed: int = 0) -> Section:
    """Run a section. `running` holds the options for workers, and `reseed` is added to the seed."""
    if not question.command:
        return Section(question)
    arguments = dict(question.arguments)
    with at("sections", question.name), watching(question.reads.note):
        with at("seed"):
            arguments["seed"] = read_whole(arguments.get("seed", SEED), 0, 2**64) + reseed
        result = COMMANDS[question.command].function(**arguments, **running)
        if stopped := getattr(result, "stopped", ""):
            raise KeyboardInterrupt if stopped == "Interrupted" else RunError(result.warning)
        work = Work(set=arguments["set"], rules=arguments["rules"])
        scenarios = [work.load(scenario) for scenario in question.scenarios]
        cautions = list(dict.fromkeys(line for scenario in scenarios for line in warnings(scenario)))
        rulesets = [scenario.ruleset for scenario in scenarios]
        rulesets = rulesets or [work.whole_game(system).rules.ruleset for system in list(question.reads.games)]
        charts = _charts(get(question.table, "charts"), list(result.charts()))
        tables = _tables(get(question.table, "tables", []), list(result.tables()))
        return Section(question, result, marked_figures(result), charts, rulesets, tables, cautions)


def figures_for(section: Section | None, sections: list[Section]) -> Scope:
    """The figures that a section's text can name. With no section, those for the study's opening text."""
    figures = section.figures if section else {}
    return Scope(
        figures if isinstance(figures, dict) else {"each": figures}, {other.name: other.figures for other in sections}
    )


def tell(study: Table, sections: list[Section], is_new: bool = False) -> Study:
    """Fill in the study's text and check its claims, from its sections' figures."""
    with at("title"):
        title = read_text(study.get("title", "A study"))
    texts, claims = {}, list[Claim]()
    for section in sections:
        table, figures = study["sections"][section.name], figures_for(section, sections)
        with at("sections", section.name):
            texts[section.name] = filled(get(table, "text", ""), figures)
            claims += claims_in(table, figures, f"{section.name}: ", is_new)
    everything = figures_for(None, sections)
    claims += claims_in(study, everything, "", is_new)
    text = filled(study.get("text", ""), everything)
    return Study(title, text, sections, texts, claims, study.get("seed", SEED), study.get("project", ""))
