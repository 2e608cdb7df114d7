"""How `yarps report` and `yarps verify` are typed. They are answered as questions are."""

from pathlib import Path

from yarps_sim.questions.catalogue import WORKERS, Question
from yarps_sim.questions.shared.command_line import PRINTING, Command, Option, Positional, output_file

REPORT = Command(
    {
        "source": Positional("A scenario or a study."),
        "output": output_file("OUT.html, or OUT.md with a folder beside it.", "OUT"),
    },
    (*PRINTING, "force"),
)
VERIFY = Command(
    {
        "file": Positional("A report: .html or .md.", Path),
        "fresh": Option("Also check that it holds on other dice."),
        "extract": Option("Write its inputs there, to change.", "FOLDER", Path),
        "output": output_file("Write a fresh rendering: OUT.html or OUT.md.", "OUT"),
        "no_limit": Option("Rerun it however much work it asks for."),
    },
    (*PRINTING, "force"),
)
REPORTS = {
    Question("report", "A report that a reader can verify."): REPORT,
    Question("verify", "Whether a report's figures rerun.", ("plugin", *WORKERS)): VERIFY,
}
