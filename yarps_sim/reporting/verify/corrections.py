"""The methods and faults that a release has corrected. An older report's figures that rest on one are superseded."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from yarps_sim.base.names import Table, as_list, fold
from yarps_sim.games.released import MISREAD
from yarps_sim.questions.shared.head_counts import names_in_conditions
from yarps_sim.questions.weights.question import find_group
from yarps_sim.reporting.render.stamp import Stamp
from yarps_sim.reporting.study.arguments import OWN_KEYS
from yarps_sim.reporting.study.inputs import as_paths
from yarps_sim.reporting.study.lookup import estimates
from yarps_sim.reporting.study.sections import AskedQuestion, Section
from yarps_sim.sampling.work import Work

Test = Callable[[AskedQuestion, Table, Stamp], bool]  # the table is the whole study


def _verdict(section: Section) -> str:
    if not (section.result and any(estimates(section.figures))):
        return "as a fresh rendering gives it"
    return " ".join(section.result.document().verdict)


def _each(section: Section) -> list[Table]:
    """The figures of a section's one scenario, or of each of several."""
    return as_list(section.figures)


def _readings_verdict(section: Section) -> str:
    return " ".join(one["readings"]["verdict"] for one in _each(section) if "readings" in one)


def _verdicts_on_labels(section: Section) -> str:
    pairs = ((one["baseline"], variant) for one in _each(section) for variant in one["variants"])
    return " ".join(variant["verdict"] for base, variant in pairs if variant["result"]["danger"] != base["danger"])


def _nothing(section: Section) -> str:
    return ""


@dataclass(frozen=True)
class Correction:
    release: str
    why: str
    touches: Test
    figures: str = ".*"  # a pattern for their paths in the section, both in full and as braces shorten them
    restate: Callable[[Section], str] = _verdict  # today's words, where it changes what a report does not store

    def covers(self, path: str) -> bool:
        return bool(re.fullmatch(self.figures, ".".join(map(fold, path.split(".")))))


def _command(*names: str) -> Test:
    return lambda question, study, stamp: question.command in names


def _in_code(pattern: str) -> Test:
    return lambda question, study, stamp: any(re.search(pattern, code) for code in question.reads.code.values())


def _in_inputs(*patterns: str) -> Test:
    def touches(question: AskedQuestion, study: Table, stamp: Stamp) -> bool:
        texts = [repr(question.arguments), *(stamp.inputs[name] for name in question.reads.files)]
        return all(any(re.search(pattern, text, re.IGNORECASE) for text in texts) for pattern in patterns)

    return touches


def _asked(table: Table) -> Table:
    return {key: value for key, value in table.items() if fold(key) not in OWN_KEYS}


def _repeats_a_variant(question: AskedQuestion, study: Table, stamp: Stamp) -> bool:
    """Two files taken for one left the same variant named twice, or the same comparison made twice."""
    names = [str(item) for key, items in question.table.items() if "variant" in fold(key) for item in as_list(items)]
    same = [table for table in study["sections"].values() if _asked(table) == _asked(question.table)]
    return bool(names) and (len(set(names)) < len(names) or len(same) > 1)


def _sets_a_path_again(question: AskedQuestion, study: Table, stamp: Stamp) -> bool:
    its_sets = [value for key, value in question.table.items() if fold(key) == "set"]
    if not its_sets:
        return False
    first, then = (
        {fold(path): value for path, value in as_paths(paths).items()} for paths in (study.get("set", {}), *its_sets)
    )
    return any(first[path] != then[path] for path in first.keys() & then.keys())


def _builds_for_a_group(question: AskedQuestion, study: Table, stamp: Stamp) -> bool:
    given = question.arguments
    if question.command != "builds" or not (given.get("against") and given.get("for_")):
        return False
    scenario = Work(set=given["set"], rules=given["rules"]).load(given["against"])
    return bool(find_group(scenario, given["for_"])[1].sheet.count > 1)


def _names_a_foe(question: AskedQuestion, study: Table, stamp: Stamp) -> bool:
    encounters = ((one, scenario.ruleset) for scenario in question.scenarios for one in scenario.encounters)
    return question.command == "adjust" and any(names_in_conditions(*pair) for pair in encounters)


CORRECTIONS = (
    *(Correction(release, why, _in_inputs(*patterns)) for release, patterns, why in MISREAD),
    Correction(
        "0.2.0", "what a house rule does at a round's end now befalls both sides at once", _in_code("round_end")
    ),
    Correction("0.2.0", "in a house rule, ~ now negates a flag", _in_code("~")),
    Correction(
        "0.2.0",
        "two variant files of one name used to be taken for one. If this section was given two, "
        "only the last is in the report, and its author must write it again",
        _repeats_a_variant,
    ),
    Correction(
        "0.2.0",
        "a section's own `set` used to beat `report --set`. If the study's `set` came from there, "
        "extract the inputs and give it again",
        _sets_a_path_again,
    ),
    Correction(
        "0.2.0",
        "a build used to replace a whole group with one combatant, and now takes every member's place",
        _builds_for_a_group,
    ),
    Correction(
        "0.2.0",
        "more readings are tried, and one that cannot touch the conclusion no longer counts as holding",
        lambda question, study, stamp: bool(question.arguments.get("readings")),
        r"(.*\.)?readings(\..*)?",
        _readings_verdict,
    ),
    Correction(
        "0.2.0",
        "a comparison now says that a label changes only when that is shown",
        _command("compare"),
        r".*\.verdict",
        _verdicts_on_labels,
    ),
    Correction(
        "0.2.0",
        "foes who focus now take the worst of several tactics for the party",
        _command("fight", "tune"),
        r"(result\.)?focus(\..*)?",
        _nothing,
    ),
    Correction(
        "0.2.0",
        "prices are now worked out in log-odds, since a gain in wins cannot pass 50 points",
        _command("weights"),
        r"(.*\.)?(fair_price|rate)",
        _nothing,
    ),
    Correction(
        "0.3.0",
        "foes who gang up now also try the most dangerous hero, and turn to the weakest once their victim is down",
        _command("fight", "tune"),
        r"(result\.)?focus(\..*)?",
        _nothing,
    ),
    Correction(
        "0.3.0",
        "the readings of tied turns and of targets have changed",
        lambda question, study, stamp: bool(question.arguments.get("readings")),
        r"(.*\.)?readings(\..*)?",
        _readings_verdict,
    ),
    Correction(
        "0.3.0",
        "a playtest now makes a scenario of your own close by its number of foes, or else plays it as written",
        lambda question, study, stamp: question.command == "playtest" and bool(question.scenarios),
    ),
    Correction("0.3.0", "`adjust` no longer leaves out one whom a condition names", _names_a_foe, r"suggestions\..*"),
    Correction(
        "0.3.0",
        "a * in a table of the rules now stands for the game's own names too",
        _in_inputs(r"rules\.[^.\s]+\.(\S*\.)?\*"),
    ),
)


# These apply only to a section that is now refused.
REFUSALS = (Correction("0.2.0", "a check of bare numbers had no meaning, and is now refused", _command("check")),)


def corrections_to(
    question: AskedQuestion, study: Table, stamp: Stamp, among: Sequence[Correction] = CORRECTIONS
) -> list[Correction]:
    if not question.command:
        return []
    return [one for one in among if stamp.before(one.release) and one.touches(question, study, stamp)]
