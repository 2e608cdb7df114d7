"""What comes with dice that are pasted from a virtual table: marks to pass over, and forms to refuse by name."""

import re

# Words that mean to change a total, and so must not pass for a name or a description.
AMOUNTS = re.compile(
    r"\b(two|three|four|five|six|seven|eight|nine|ten|half|double|twice|triple|times|minus|plus|best|worst"
    r"|highest|lowest|advantage|disadvantage|exploding|explodes?|reroll(?:s|ing)?)\b",
    re.IGNORECASE,
)
_COMMAND = re.compile(r"/(?:r|roll|gr|gmroll|sr|secretroll)\b", re.IGNORECASE)
_DESCRIPTION = re.compile(r" (?:\\.*|[^\W\d]{3}\D{0,200})$")  # after a command's dice
_BRACKETS = re.compile(r"\[\[|\[[^\[\]]*\]|\]\]|&\{(?:tracker|noerror)\}")
_LONGEST_FORM = 200
_NOT_PLAYED = {
    r"@\{": "an attribute of a character sheet, @{...}, is not played. Write its number",
    r"\?\{": "a roll query, ?{...}, is not played. Write the answer",
    r"&\{|\{\{\w+=": "a roll template is not played. Write only the roll",
    r"%\{|#[^\W\d]": "a macro is not played. Write the roll that it makes",
    r"\$\[\[": "a reused roll, $[[...]], is not played",
    r"\d*t\[": "a rollable table is not played",
    r"!p": "penetrating dice, !p, are not played. Exploding ones are ! and !!",
    r"(?<=\d)mt": "counting matches, mt, is not played",
    r"(?<=\d)(?:min?|max?)\d": "a least or greatest face for each die is not played. For a total, write max(2d6, 3)",
    r"(?<=\d)uo?\b": "unique dice, u, are not played",
    r"(?:\)|\]\]) ?d[\d(\[f%]|(?<![a-z])\d*d ?(?:\(|\[\[)": "a computed number of dice or of sides is not played",
    r"(?<![a-z])\d*d[{\[]|df\.\d": "a die with faces of its own is not played",
    r"\*\*|\^": "a power is not played",
    r"(?<!d)%": "a remainder, %, is not played",
    r"\d*\.\d": "a decimal is not played. Write a division, as in floor(d6*3/2)",
    r"\d ?to \d*d?\d": "a range is not a roll. Choose one, such as 2D6",
}


def without_marks(text: str) -> str:
    """An inline roll gets round brackets, and other marks are blanked, so that every place stays where it is."""

    def blanked(mark: re.Match[str]) -> str:
        return {"[[": "( ", "]]": " )"}.get(mark[0], " " * len(mark[0]))

    text = _BRACKETS.sub(blanked, text)
    if command := _COMMAND.match(text):
        text = blanked(command) + text[command.end() :]
        description = _DESCRIPTION.search(text)
        if description and not AMOUNTS.search(description[0]):
            text = text[: description.start()]
    return text


def not_played(text: str, position: int) -> tuple[int, str] | None:
    """Where a form that is known, but not played, has stopped the parser: its start, and what to say."""
    start = max(0, position - _LONGEST_FORM)
    for form, problem in _NOT_PLAYED.items():
        for found in re.finditer(form, text[start : position + _LONGEST_FORM], re.IGNORECASE):
            if found.start() - 1 <= position - start <= found.end():
                return start + found.start(), problem
    return None
