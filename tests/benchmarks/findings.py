"""Which claims of a study depend on a ruling or on how the sides pick targets. See reports/README.md.

Usage: python tests/benchmarks/findings.py STUDY [SECTION_TO_LEAVE_OUT...]
"""

import sys
from dataclasses import replace

from yarps_sim.base.errors import InputError
from yarps_sim.combat.shape import FOES
from yarps_sim.reporting.study.claims import holds
from yarps_sim.reporting.study.collect_inputs import gather
from yarps_sim.reporting.study.sections import answer, figures_for, read_questions, study_in
from yarps_sim.reporting.study.sums import side_in_words
from yarps_sim.reporting.study.wildcards import each_claim
from yarps_sim.stats.conditions import split_condition

PLAYS = {
    "foes pick on the weakest": {"foes.*.target": "weakest"},
    "foes pick sensibly": {"rules.foes_target": "sensible"},
    "heroes pick at random": {"rules.party_target": "random"},
}
SETS = 3  # no ruling has more other readings


def sets_of_readings(game):
    """Every other reading is in one set. To try each alone would take ten times as long."""
    readings = {}
    for name, default, about in game.rules.catalogue():
        for value in about.readings:
            if value != default and not name.endswith("_target"):
                entry = f".{next(iter(value))}" if isinstance(value, dict) else ""
                readings.setdefault(f"rules.{name}{entry}", []).append(value[entry[1:]] if entry else value)
    assert max(map(len, readings.values())) <= SETS
    return [{path: values[n] for path, values in readings.items() if n < len(values)} for n in range(SETS)]


def again(section, way):
    """The section under one of `PLAYS`, or under a set of readings by its number. Its own changes count over those."""
    question = section.question
    changes = PLAYS[way] if way in PLAYS else sets_of_readings(section.rulesets[0].game)[way]
    has_foes = any(one.sides[FOES] for scenario in question.scenarios for one in scenario.encounters)
    if "foes.*.target" in changes and not has_foes:  # made-up fights take only rules
        return section
    arguments = question.arguments | {"set": changes | question.arguments["set"]}
    return answer(replace(question, arguments=arguments), {"workers": 1})


def report(table, sections):
    for section in [*sections, None]:
        figures = figures_for(section, sections)
        for written in (table["sections"][section.name] if section else table).get("expect", []):
            try:
                for claim in each_claim(written, figures):
                    if not (verdict := holds(claim, figures)):
                        found = side_in_words(split_condition(claim)[0], figures)
                        print(f"  {'in doubt' if verdict is None else 'FALSE'}: {claim} (found {found})", flush=True)
            except InputError as error:
                print(f"  no such figure: {written} ({error.problem[:60]})")


def main(study, *left_out):
    inputs = gather(study, {}, False)
    table = study_in(inputs)
    asked = [question for question in read_questions(table, inputs) if question.name not in left_out]
    usual = [answer(question, {"workers": 1}) for question in asked]
    print("as published")
    report(table, usual)
    for way in [*PLAYS, *range(SETS)]:
        print(way if way in PLAYS else f"set {way + 1} of the other readings")
        report(table, [again(section, way) if section.rulesets else section for section in usual])


if __name__ == "__main__":
    main(*sys.argv[1:])
