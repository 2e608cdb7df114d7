"""Making every die of a roll explode."""

import re

from yarps_sim.dice.pasted import without_marks

_LINK = re.compile(r"[^\W\d]{2,}(?:[ '-][^\W\d]+){0,5}? (d\d+)( ?>(?= ?[^\W\d]))?", re.IGNORECASE)
# A die with its sides, and what follows it up to the next term. In 4d6d1 the second d drops a die.
_DIE = re.compile(r"d(\d+|%)((?:[^+*x×/÷,(){}-]|(?<=[<>=])-)*)", re.IGNORECASE)
_KEEPS_OR_COUNTS = re.compile(r"[k<>=]|d[hl]|d[\d%]+d\d", re.IGNORECASE)


def exploding(text: str) -> str:
    """Notation in which each numbered die is rolled again on its highest face, unless it explodes already."""
    plain = _LINK.sub(lambda link: link[1] + ("+" if link[2] else ""), " ".join(without_marks(text).split()))

    def explode(die: re.Match[str]) -> str:
        sides, modifiers = 100 if die[1] == "%" else int(die[1]), die[2]
        if sides == 1 or "!" in modifiers:
            return die[0]
        # Where dice are kept or counted, a further roll must add to its die, and not join the pool.
        mark = f"!!{sides}" if _KEEPS_OR_COUNTS.search(plain) else "!"
        return die[0].removesuffix(modifiers) + mark + modifiers

    return _DIE.sub(explode, plain)
