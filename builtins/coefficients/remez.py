"""Weighted minimax approximation by polynomials and rational functions, with coefficients that a float type can hold.

The method is Remez's exchange on a fixed grid. The first coefficients, whose rounding costs most, are rounded one at
a time, and the rest are fitted again to make up for each.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from mpmath import mp

Real = Any  # mpmath's numbers carry no type annotations.
Curve = Callable[[Real], Real]

GRID_POINTS = 400
EXCHANGES = 40
ROUNDED_IN_TURN = 3


@dataclass(frozen=True)
class Sample:
    place: Real
    value: Real
    weight: Real


@dataclass(frozen=True)
class Fit:
    """Coefficients from the constant term up. The denominator starts with 1."""

    numerator: list[Real]
    denominator: list[Real]

    def error(self, sample: Sample) -> Real:
        value = horner(self.numerator, sample.place) / horner(self.denominator, sample.place)
        return (value - sample.value) * sample.weight

    def worst(self, samples: Sequence[Sample]) -> Real:
        return max(abs(self.error(sample)) for sample in samples)


def horner(coefficients: Sequence[Real], place: Real) -> Real:
    return mp.polyval(coefficients[::-1], place)


def rounded(value: Real, bits: int) -> Real:
    with mp.workprec(bits):
        return +value


def grid(low: Real, high: Real) -> list[Real]:
    """Chebyshev points, which crowd towards the ends as the error's peaks do, but never reach them."""
    return [low + (high - low) * (1 - mp.cospi((index + 0.5) / GRID_POINTS)) / 2 for index in range(GRID_POINTS)]


def level(reference: Sequence[Sample], fixed: Sequence[Real], degree: int, denominator_degree: int) -> Fit:
    """The fit whose error has one size and alternating signs on the reference."""
    free = range(len(fixed), degree + 1)
    fit = Fit([], [mp.one])
    # The unknown error multiplies the unknown denominator, so each pass takes that from the one before.
    for _ in range(6 if denominator_degree else 1):
        rows = [
            [sample.place**power for power in free]
            + [-sample.value * sample.place**power for power in range(1, denominator_degree + 1)]
            + [(-1) ** index * orientation(sample, fixed) * horner(fit.denominator, sample.place) / sample.weight]
            for index, sample in enumerate(reference)
        ]
        wanted = [sample.value - horner(fixed, sample.place) for sample in reference]
        solution = list(mp.lu_solve(mp.matrix(rows), mp.matrix(wanted)))
        fit = Fit([*fixed, *solution[: len(free)]], [mp.one, *solution[len(free) : -1]])
    return fit


def orientation(sample: Sample, fixed: Sequence[Real]) -> Real:
    """The sign of the lowest free power, relative to which the best error alternates."""
    return mp.sign(sample.place) ** len(fixed)


def peaks(errors: Sequence[Real], count: int) -> list[int]:
    """The indices of at most `count` large errors of alternating sign."""
    found = [0]
    for index, error in enumerate(errors):
        if (error < 0) != (errors[found[-1]] < 0):
            found.append(index)
        elif abs(error) > abs(errors[found[-1]]):
            found[-1] = index
    while len(found) > count:
        found.pop(0 if abs(errors[found[0]]) < abs(errors[found[-1]]) else -1)
    return found


def exchange(samples: Sequence[Sample], fixed: Sequence[Real], degree: int, denominator_degree: int) -> Fit:
    count = degree + denominator_degree + 2 - len(fixed)
    reference = [int((index + 0.6) / count * len(samples)) for index in range(count)]
    tried: list[tuple[Real, Fit]] = []
    for _ in range(EXCHANGES):
        fit = level([samples[index] for index in reference], fixed, degree, denominator_degree)
        errors = [fit.error(sample) * orientation(sample, fixed) for sample in samples]
        tried.append((max(map(abs, errors)), fit))
        following = peaks(errors, count)
        if following == reference or len(following) < count:
            break
        reference = following
    return min(tried, key=lambda attempt: attempt[0])[1]


def minimax(samples: Sequence[Sample], fixed: Sequence[Real], degree: int, denominator_degree: int, bits: int) -> Fit:
    """The best fit found with coefficients of `bits` bits, whose numerator starts with `fixed`."""
    tried = []
    for _ in range(min(ROUNDED_IN_TURN, degree + 1 - len(fixed))):
        fit = exchange(samples, fixed, degree, denominator_degree)
        tried.append(Fit(*([rounded(value, bits) for value in part] for part in (fit.numerator, fit.denominator))))
        fixed = tried[-1].numerator[: len(fixed) + 1]
    return min(tried, key=lambda fit: fit.worst(samples))
