"""The questions that a study can ask, and which of their arguments it can give."""

from yarps_sim.base.names import choose, find
from yarps_sim.questions.catalogue import QUESTIONS, Question
from yarps_sim.questions.shared.signature import Parameter, parameters_of
from yarps_sim.reporting.study.inputs import NAMING_SCENARIOS

COMMANDS = {name: question for name, question in QUESTIONS.items() if question.in_studies}
SEALED = (*NAMING_SCENARIOS, "variants")  # these name the report's inputs, and never other files
WRITING = ("output", "force")


def question_called(command: object) -> Question:
    return COMMANDS[choose("command", command, COMMANDS)]


def offered_parameters(question: Question) -> dict[str, Parameter]:
    """All but those by which a stranger's study could reach a file."""
    return {
        name: parameter
        for name, parameter in parameters_of(question.function).items()
        if name in SEALED or not (name in WRITING or parameter.takes_file)
    }


def takes_readings(command: object) -> bool:
    return bool(find(str(command), COMMANDS)) and "readings" in offered_parameters(question_called(command))
