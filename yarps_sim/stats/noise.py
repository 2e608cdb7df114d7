"""Sampled figures that keep the sources of their error, so that what two of them share cancels in a difference."""

import math
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Noisy:
    value: float
    noise: Mapping[object, float]  # the standard error that comes from each of some independent sources

    @property
    def error(self) -> float:
        return math.hypot(*self.noise.values())

    def __mul__(self, factor: float) -> "Noisy":
        return Noisy(self.value * factor, {source: error * factor for source, error in self.noise.items()})

    def __sub__(self, other: "Noisy") -> "Noisy":
        sources = {**self.noise, **other.noise}
        noise = {source: self.noise.get(source, 0) - other.noise.get(source, 0) for source in sources}
        return Noisy(self.value - other.value, noise)


def split_error(error: float, baseline: float, difference: float) -> tuple[float, float]:
    """The part of a figure's standard error that it shares with its baseline, and the part that is its own.

    The arguments are the standard errors of the figure, of the baseline and of the difference between the two.
    """
    shared = (error**2 + baseline**2 - difference**2) / (2 * baseline)
    return shared, math.sqrt(max(0.0, error**2 - shared**2))
