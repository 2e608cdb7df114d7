"""Reading and altering a written report."""

import json

from yarps_sim.reporting.render.stamp import MARK


def stamp_of(path):
    return json.loads(path.read_text(encoding="utf-8").rpartition(MARK)[2].partition(" -->")[0])


def restamp(path, change):
    stamp = stamp_of(path)
    change(stamp)
    text, _, rest = path.read_text(encoding="utf-8").rpartition(MARK)
    end = rest.partition(" -->")[2]
    path.write_text(f"{text}{MARK}{json.dumps(stamp, separators=(',', ':'))} -->{end}", encoding="utf-8")


def rewrite(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")
