"""Finds stat blocks in the book's short form, as it is typed, or copied from a page, a PDF or Markdown."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from yarps_sim.base.errors import InputError
from yarps_sim.base.names import fold, printable
from yarps_sim.games.api.stat_blocks import check_size
from yarps_sim.games.eldritch.stat_blocks.cells import outside_brackets

MOST_LINES = 50_000
LONGEST_NAME = 80
_CATEGORIES = r"(?i) ?\((?:minor|standard|exceptional|legendary)\)"
_BULLET = r"[-+•*] "


@dataclass
class _Block:
    line: int
    name: str
    labels: list[str] = field(default_factory=list)
    cells: list[list[str]] = field(default_factory=list)  # each in the pieces that it was wrapped in
    fields: set[str] = field(default_factory=set)  # the published ones that it has

    def add(self, label: str, text: str) -> None:
        self.labels.append(label)
        self.cells.append([text])

    def extend(self, text: str, joint: str) -> None:
        self.cells[-1] += [joint, text]

    def table(self) -> tuple[int, list[str], list[str]]:
        name, count = self.name, ""
        if found := re.fullmatch(r"(.+?) \(?[x×] ?(\d+)\)?", name, re.IGNORECASE):
            name, count = found[1], found[2]
        elif found := re.fullmatch(r"(\d+) ?[x×] (.+)", name, re.IGNORECASE):
            count, name = found[1], found[2]
        cells = {"name": printable(re.sub(_CATEGORIES, "", name))}
        if count:
            cells["count"] = count
        for label, pieces in zip(self.labels, self.cells, strict=True):
            text = "".join(pieces).strip(" ,;~")
            cells[label] = f"{cells[label]}; {text}" if label in cells else text
        return self.line, list(cells), list(cells.values())


def _plain(line: str) -> str:
    """Strip Markdown from a line."""
    line = re.sub(rf"^(?:[\s>#]|{_BULLET})+", "", line.replace("\t", " | ").lstrip(" |"))
    return " ".join(re.sub(r"[*`\\]|(?<![^\W_])_++|_++(?![^\W_])", "", line).split()).strip(" |")


def _is_heading(written: str) -> bool:
    """Whether a line is a Markdown heading or is bold. A count or a bracket may follow the bold."""
    bold = r"(\*\*|__).*[^:]\1 ?(?:\(.*|[x×] ?\d+)?"
    return bool(re.fullmatch(rf"#.*|{bold}", written.strip()[: 2 * LONGEST_NAME]))


def _as_name(text: str) -> str:
    name = text.strip(" :|-–—")
    is_prose = len(name) > LONGEST_NAME or (name.endswith((".", "!", "?", ",")) and len(name.split()) > 3)
    return name.rstrip(".") if not is_prose and re.search(r"[^\W\d]", name) else ""


class _BlockFinder:
    """Reads line by line. A line is fields, the rest of the field above, or loose text, which may be the next name."""

    def __init__(self, headings: dict[str, Sequence[str]]) -> None:
        self.known = {fold(label): name for name, labels in headings.items() for label in labels}
        self.known["name"] = "name"
        short = [name for name in headings if len(name) == 2]
        anywhere = [re.escape(label) for name in (*short, "Special", "Notes") for label in headings[name]]
        # A well-known label can stand anywhere, and its short form needs no colon at the start of a field.
        self.label = re.compile(
            rf"(?<![^\s|,;])((?i:{'|'.join(anywhere)})) ?:"
            rf"|(?:^|(?<=\|)) ?(?:({'|'.join(short)}) (?=[\d+A-Z]|d\d)|([^\W\d][\w'/() -]{{0,30}}?) ?:(?!\S))"
        )
        self.blocks: list[_Block] = []
        self.title, self.title_line, self.title_is_marked = "", 0, False  # the likeliest name for the next block
        self.loose: list[str] = []  # lines since the last field
        self.adjoining = False  # whether the line before belongs to the last block

    def fields(self, line: str) -> tuple[str, list[tuple[str, str]]]:
        """What comes before the line's first label, and each label with its text."""
        outside = outside_brackets(line)
        labels = [found for found in self.label.finditer(line) if outside[found.end() - 1] != " " or found[2]]
        for place, found in enumerate(labels):
            # In "Ditch Rat TY: Minor" the label is TY.
            inner = found[3] and self.label.search(line, found.start() + 2, found.end())
            if inner and inner[1] and fold(found[3]) not in self.known:
                labels[place] = inner
        first, *ends = (*(found.start() for found in labels), len(line))
        texts = [
            line[found.end() : end].strip(" |").replace(" | ", "; ") for found, end in zip(labels, ends, strict=True)
        ]
        names = [(found[1] or found[2] or found[3]).strip() for found in labels]
        return line[:first].strip(" |"), list(zip(names, texts, strict=True))

    def starts_block(self, before: str, known: list[str]) -> bool:
        if not self.blocks:
            return known != ["Notes"]
        have = self.blocks[-1].fields
        if known[0] == "name" or have.intersection(known) - {"Notes"}:
            return True
        if self.title_is_marked and have != {"name"} and known[0] not in ("Special", "Notes"):
            return True
        return known[0] in ("TY", "TD") and bool(self.title) and have != {"name"} and not before

    def runs_on(self, written: str, line: str) -> bool:
        """Whether a line with no label finishes the field above it."""
        if not self.adjoining or written.lstrip().startswith(("#", "**")):
            return False
        last = self.blocks[-1].cells[-1][-1]
        unfinished = not last or last.endswith((",", ";", "~", "/", "+")) or last.count("(") > last.count(")")
        return unfinished or "|" in line or line[0].islower() or bool(re.match(r"[(\[+]|\d+(?:d\d|\b(?![.x×]))", line))

    def read(self, number: int, written: str) -> None:
        line = _plain(written)
        if not re.search(r"\w", line):
            self.adjoining = False
            return
        before, fields = self.fields(line)
        known = [self.known[fold(label)] for label, _ in fields if fold(label) in self.known]
        in_list = bool(self.blocks) and self.known.get(fold(self.blocks[-1].labels[-1])) in ("Special", "EA")
        if known and self.starts_block(before, known):
            if fold(fields[0][0]) not in self.known and not before and len(fields) > 1 and not fields[0][1]:
                before = fields.pop(0)[0]  # as in "Ditch Rat: TY: Minor"
            name = _as_name(before)
            self.close(without=self.title if not name else "")
            self.blocks.append(_Block(number if name or not self.title else self.title_line, name or self.title))
        elif self.blocks and known:
            self.close()
            if before:
                self.blocks[-1].extend(before, " ")
        elif in_list and not self.loose and re.match(rf"\s*{_BULLET}", written):
            self.blocks[-1].extend(line, "; ")
            return
        elif fields and self.blocks and not self.title and not _is_heading(written):
            if before:
                self.blocks[-1].extend(before, " ")
        elif self.runs_on(written, line):
            self.blocks[-1].extend(line, " ")
            return
        else:
            self.keep_loose(number, written, line)
            return
        block = self.blocks[-1]
        block.fields.update(known)
        for label, text in fields:
            if fold(label) == "name":
                block.name = text
                block.add("Notes", "")
            else:
                block.add(label, text)
        self.title, self.title_is_marked, self.adjoining = "", False, True

    def keep_loose(self, number: int, written: str, line: str) -> None:
        if self.adjoining:
            self.loose.append(line)
        marked = _is_heading(written)
        if (name := _as_name(line)) and (marked or not self.title_is_marked):
            self.title, self.title_line, self.title_is_marked = name, number, marked

    def close(self, without: str = "") -> None:
        """Add the loose lines after a block to its last list or its notes. `without` is the next block's name."""
        lines = [line for line in self.loose if not without or _as_name(line) != without]
        if lines:
            block = self.blocks[-1]
            if self.known.get(fold(block.labels[-1])) in ("Special", "EA"):
                block.extend("; ".join(lines), "; ")
            else:
                block.add("Other text", " ".join(lines))
        self.loose = []


def find_blocks(text: str, headings: dict[str, Sequence[str]]) -> Iterator[tuple[int, list[str], list[str]]]:
    """Yield each block's line number, headings and cells. `headings` gives the labels of each field."""
    check_size(0, len(text))
    lines = text.splitlines()
    if len(lines) > MOST_LINES:
        raise InputError(f"a text of stat blocks is limited to {MOST_LINES:,} lines. Split it.")
    finder = _BlockFinder(headings)
    for number, line in enumerate(lines, 1):
        finder.read(number, line)
        check_size(len(finder.blocks), 0)
    finder.close()
    return (block.table() for block in finder.blocks if len(block.fields - {"name", "Notes"}) > 1)
