"""A whole encounter in the part of an address after the #, which a browser never sends to a server."""

import base64
import json
import zlib
from urllib.parse import unquote

from yarps_sim.app.drafts.draft import MOST_BYTES, Draft, checked
from yarps_sim.base.errors import InputError

MARK = "#fight="
UNREADABLE = "this link holds no encounter that can be read. It may have been cut short."


def fragment(draft: Draft) -> str:
    held = {"table": {**draft.table, "title": draft.title}, "seed": draft.seed, "runs": draft.runs}
    packed = zlib.compress(json.dumps(held, separators=(",", ":")).encode(), 9)
    return MARK + base64.urlsafe_b64encode(packed).decode().rstrip("=")


def open_link(link: str) -> Draft:
    """Some chats and mail programs escape the signs in a link."""
    unpacker, packed = zlib.decompressobj(), unquote(unquote(link)).strip().partition(MARK)[2]
    try:
        text = unpacker.decompress(base64.urlsafe_b64decode(packed + "=="), MOST_BYTES + 1)
    except (ValueError, zlib.error):
        raise InputError(UNREADABLE) from None
    if len(text) > MOST_BYTES:
        raise InputError(f"what a link holds is limited to {MOST_BYTES // 10**6} MB.")
    try:
        held = json.loads(text) if unpacker.eof else {}
        table, seed, runs = held["table"], held["seed"], held["runs"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(UNREADABLE) from None
    draft = Draft(checked(table), seed=seed, runs=runs)
    draft.dice()
    return draft
