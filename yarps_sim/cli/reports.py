"""How `yarps report` and `yarps verify` are typed. They are answered as questions are."""

from pathlib import Path

from yarps_sim.questions.catalogue import FOR_AUTHORS, WORKERS, Question
from yarps_sim.questions.shared.command_line import PRINTING, Command, Option, Positional, output_file

REPORT = Command(
    {
        "source": Positional("A scenario or a study."),
        "output": output_file("OUT.html, or OUT.md with a folder beside it.", "OUT"),
    },
    PRINTING,
)
VERIFY = Command(
    {
        "file": Positional("A report: .html or .md.", Path),
        "extract": Option("Write its inputs there, to change.", "FOLDER", Path),
        "output": output_file("Write a fresh rendering: OUT.html or OUT.md.", "OUT"),
    },
    PRINTING,
)
REPORTS = {
    Question("report", "A report that a reader can verify.", group=FOR_AUTHORS): REPORT,
    Question("verify", "Whether a report's figures rerun.", ("plugin", *WORKERS), group=FOR_AUTHORS): VERIFY,
}
