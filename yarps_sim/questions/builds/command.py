"""How `yarps builds` is typed."""

from yarps_sim.questions.shared.command_line import Command, Option

COMMAND = Command(
    {
        "against": Option("Fight its foes, not each other.", "SCENARIO"),
        "for_": Option("In this party member's place, not alone.", "PATH"),
        "keep": Option(
            "Fix gear or another key. Several kinds of gear, as in KEY=axe,spear, are compared.", "KEY=VALUE"
        ),
    }
)
