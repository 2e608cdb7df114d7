"""Finding installed fonts for the letters that a chart's own font lacks."""

from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.font_manager import FontEntry, FontProperties, findfont, get_font


def _lacking(path: str, letters: frozenset[str]) -> frozenset[str]:
    font = get_font(path)
    return frozenset(letter for letter in letters if not font.get_char_index(ord(letter)))


def foreign_letters(text: str) -> frozenset[str]:
    unusual = frozenset(letter for letter in text if not letter.isascii() and letter.isprintable())
    return _lacking(findfont(FontProperties()), unusual) if unusual else unusual


def _installed() -> list[FontEntry]:
    """The installed fonts, with regular sans-serif faces first."""
    manager = font_manager.fontManager
    # matplotlib lists the fonts only once, so it knows none that was installed since.
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with suppress(OSError, RuntimeError, NotImplementedError):
            manager.addfont(path)
    fonts = [font for font in manager.ttflist if font.style == "normal" and not font.name.startswith(("Last", "."))]
    return sorted(
        fonts, key=lambda font: ("Sans" not in font.name and "Gothic" not in font.name, font.weight != 400, font.name)
    )


@cache
def families_for(letters: frozenset[str]) -> tuple[list[str], frozenset[str]]:
    """The families to fall back on, and the letters that none has."""
    families = []
    for font in _installed():
        with suppress(OSError, RuntimeError):  # it has been removed or damaged
            if letters and (left := _lacking(font.fname, letters)) != letters:
                families.append(font.name)
                letters = left
    return families, letters
