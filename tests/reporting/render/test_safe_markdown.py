import random

import pytest
from markdown_it import MarkdownIt

from yarps_sim.reporting.render.safe_markdown import as_html, as_markdown

FORUM = MarkdownIt("commonmark").enable("table")
FORUM.validateLink = lambda address: True
HARMLESS = [
    "`a<b` and ``x`<i>``",
    "<https://example.org/a?b=1> or <gm@example.org>",
    "[a](notes.md#top), [b](my%20notes.md), [c](mailto:gm@example.org), [d](<my notes.md>), [e](a.md?x=1 'title')",
    "[rules][1]\n\n[1]: ../rules.md#armour",
    "```\n<b>![x](y)</b> [a](javascript:b)\n```",
    "Code:\n\n    if a<b: pass",
    "3 < 4, a[0]: yes, and f[x](y)",
]
HARMFUL = [
    "<script>alert(1)</script>",
    "<!-- hidden",
    "![y](https://example.org/y.png)",
    "[x](javascript:alert(1))",
    "[x](JAVA&#83;CRIPT:alert(1))",
    "[x](<javascript:alert(1)>)",
    "<javascript:alert(1)>",
    "[x]\n\n[x]: javascript:alert(1)",
    "\\`<b>`",
    "[x](a<b>)",
]


@pytest.mark.parametrize("text", HARMLESS)
def test_harmless_markdown_is_left_as_written(text):
    assert as_markdown(text) == text


@pytest.mark.parametrize("harmful", HARMFUL)
def test_a_forum_shows_what_the_html_report_shows(harmful):
    text = "\n\n".join([*HARMLESS, harmful])
    assert FORUM.render(as_markdown(text)) == as_html(text)


def test_a_fence_left_open_does_not_swallow_the_report():
    assert "<h2>Findings" in FORUM.render(as_markdown("~~~~\ncode") + "\n\n## Findings")


def test_no_mixture_of_marks_gets_markup_through():
    rng = random.Random(1)
    marks = [
        *"`[]()<>!\\|:",
        "``",
        "```",
        "\n",
        "\n\n",
        "- ",
        "> ",
        "    ",
        "\n|-|-|\n",
        "<script>",
        "](javascript:a)",
        "a",
    ]
    for _ in range(1500):
        text = "".join(rng.choices(marks, k=rng.randint(2, 12)))
        page = FORUM.render(as_markdown(text))
        assert not any(markup in page for markup in ("<script", "<img", 'href="javascript')), text
