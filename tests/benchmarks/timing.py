"""Timing an action, and printing its row."""

import time


def seconds(action, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def row(name, value, unit, least=None, most=None):
    target = f"at least {least:.3g}" if least else f"at most {most:.3g}" if most else ""
    missed = (least and value < least) or (most and value > most)
    if missed:
        target += ", missed"
    print(f"| {name} | {value:,.{2 if value < 100 else 0}f} {unit} | {target} |", flush=True)
