import re

from yarps_sim.results.document import Document, Lines, to_html


def unfolded(*lengths):
    blocks = [Lines(f"Part {number}", ["a line"] * length) for number, length in enumerate(lengths)]
    shown = re.sub(r"<details>.*?</details>", "", to_html(Document("", [], blocks, "")), flags=re.DOTALL)
    return [int(number) for number in re.findall(r"Part (\d)", shown)]


def test_a_notebook_folds_a_long_passage_and_the_end_of_a_long_answer():
    assert unfolded(3, 16) == [0, 1]
    assert unfolded(3, 17, 2) == [0, 2]
    assert unfolded(15, 15, 15, 1) == [0, 1]
