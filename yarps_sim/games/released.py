"""How earlier releases played the games, so that their reports can be rerun."""

import tomllib
from pathlib import Path

PLAYED_BEFORE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

_DAMAGED = "hero.point|resistance|immunity|sleep|charm|shields.break|damaged"
# The release that mended it, patterns that the inputs all match if they were played wrongly, and what has changed.
MISREAD = (
    ("0.2.0", [r"\barcana\W{1,6}d?\d"], "Arcana used to do nothing, and is now read as Arcanum"),
    (
        "0.3.0",
        [r"\bexplode\W{1,8}(false\W{1,6})?true"],
        "explode = true meant masteries, and now means all dice",
    ),
    (
        "0.3.0",
        [r"system\W{1,8}yarps", r"\b(stun|regeneration|poison(ed)?)\b"],
        "the defaults of stun, regeneration and poison now suit YARPS",
    ),
    (
        "0.3.0",
        [r"(?s)poison.*poison|poison\W{1,12}(amount|\d|d\d)|fear|apply\s*\("],
        "of a condition that is applied several times, the strongest application now counts",
    ),
    (
        "0.3.0",
        [r"morale|ally_falls|flee\s*\("],
        "an area now lands on all before anyone flees or sees an ally fall",
    ),
    ("0.3.0", [rf"(?s)({_DAMAGED}).*({_DAMAGED})"], "damage is now settled before anything answers it"),
    ("0.3.0", [r"system\W{1,8}e(ldritch|rp)", r"hurt\s*\("], "`hurt` now reaches one who is down"),
    ("0.3.0", ["maximum"], "`maximum` now means that every die first showed its highest face"),
    ("0.3.0", ["influence", "stun|paraly|sleep|charm|helpless"], "a hold now ends as soon as its caster is helpless"),
    (
        "0.3.0",
        [r"healing.potion|charm", r"end_turn|(?s:healing.potion.*charm|charm.*healing.potion)"],
        "a potion or a charm now waits if another trait has taken the action",
    ),
    ("0.3.0", [r"healing.potion", "encounters"], "a potion that is drunk now stays drunk for the rest of the day"),
)
