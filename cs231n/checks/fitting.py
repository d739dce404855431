"""Explain wrong numbers as those of a known mistake, or of the solution, times a factor.

Fitting finds mistakes that nobody listed. The cases differ in their sizes, which tells a factor of
N from one of D, and both from a constant.
"""

import math
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

Sizes = Mapping[str, float]
WIDTH = 4  # of a fingerprint: a code for the shape, and three projections
CRASHED, ABSENT = -1, -2  # in place of a shape's code
MOST_PIECES = 3


@dataclass(frozen=True)
class Factor:
    """One reason for which a quantity is a multiple of what it should be."""

    name: str
    value: Callable[[Sizes], float]
    words: str  # completes "it is ..."


def _times(name: str, symbol: str, value: Callable[[Sizes], float]) -> Factor:
    return Factor(name, value, f"{symbol} times what it should be")


MISSING = Factor("missing", lambda s: 0, "missing")
SIGN = Factor("sign", lambda s: -1, "of the wrong sign")
SCALED = Factor("scaled", lambda s: 1, "off by a constant factor")
OFFSET = Factor("offset", lambda s: 1, "off by a constant that is added to it")
CONSTANTS = (
    Factor("halved", lambda s: 0.5, "exactly half of what it should be"),
    Factor("doubled", lambda s: 2, "exactly twice what it should be"),
    _times("log2", "1/ln(2)", lambda s: 1 / math.log(2)),
    _times("log10", "1/ln(10)", lambda s: 1 / math.log(10)),
)
LAWS = (
    Factor("times_N", lambda s: s["N"], "N times too large, N being the number of examples"),
    Factor("over_N", lambda s: 1 / s["N"], "N times too small, N being the number of examples"),
    Factor("times_C", lambda s: s["C"], "C times too large, C being the number of classes"),
    Factor("over_C", lambda s: 1 / s["C"], "C times too small, C being the number of classes"),
    Factor("times_D", lambda s: s["D"], "D times too large, D being the number of features"),
    Factor("over_D", lambda s: 1 / s["D"], "D times too small, D being the number of features"),
    Factor("D_for_N", lambda s: s["N"] / s["D"], "divided by D, the number of features, not by N"),
    Factor("C_for_N", lambda s: s["N"] / s["C"], "divided by C, the number of classes, not by N"),
    Factor("N_minus_one", lambda s: s["N"] / (s["N"] - 1), "divided by N - 1, not by N"),
    Factor("N_plus_one", lambda s: s["N"] / (s["N"] + 1), "divided by N + 1, not by N"),
    Factor("fixed_N", lambda s: s["N"] / 500, "divided by 500, whatever the batch's size"),
    _times("over_N_minus_one", "1/(N - 1)", lambda s: 1 / (s["N"] - 1)),
    _times("times_C_minus_one", "C - 1", lambda s: s["C"] - 1),
    _times("over_C_minus_one", "1/(C - 1)", lambda s: 1 / (s["C"] - 1)),
    Factor("over_DC", lambda s: 1 / (s["D"] * s["C"]), "divided by D C, as a mean over W would be"),
    _times("over_ND", "1/(N D)", lambda s: 1 / (s["N"] * s["D"])),
    _times("over_NC", "1/(N C)", lambda s: 1 / (s["N"] * s["C"])),
    _times("over_NDC", "1/(N D C)", lambda s: 1 / (s["N"] * s["D"] * s["C"])),
    _times("times_NC", "N C", lambda s: s["N"] * s["C"]),
    _times("times_NN", "N squared", lambda s: s["N"] ** 2),
    _times("over_NN", "1/(N squared)", lambda s: 1 / s["N"] ** 2),
    Factor("times_reg", lambda s: s["reg"], "multiplied by reg once too often"),
)


@dataclass(frozen=True)
class Fit:
    """One way to account for an output: a row of the wrong answers, and factors on top."""

    row: int  # 0 is the solution's
    factors: tuple[Factor, ...]
    pieces: int  # how much it supposes. A constant that could have been anything counts twice.


def fingerprint(array: np.ndarray | None, crashed: bool = False) -> list[float]:
    """Return a few numbers that tell this array from any other, and that scale as it does."""
    if array is None:
        return [CRASHED if crashed else ABSENT, 0, 0, 0]
    code = zlib.crc32(str(array.shape).encode()) % 2**20
    return [code, *(_directions(array.size) @ array.ravel())]


@cache
def _directions(size: int) -> np.ndarray:
    # RandomState's stream is frozen, so that these are the same under any numpy.
    return np.ones((3, 1)) if size == 1 else np.random.RandomState(size).standard_normal((3, size))


def agree(yours: np.ndarray, rows: np.ndarray, tolerance: float) -> np.ndarray:
    """Say, for each fingerprint, whether it is the student's. Any two that are not finite are."""
    error = np.abs(rows[..., 1:] - yours[..., 1:]).max(axis=-1)
    scale = np.abs(yours[..., 1:]).max(axis=-1)
    broken = ~np.isfinite(scale) & ~np.isfinite(rows[..., 1:]).all(axis=-1)
    near = np.isfinite(error) & (error <= 2 * tolerance * scale + 1e-9)
    return (rows[..., 0] == yours[..., 0]) & (near | broken)


def fits(
    yours: np.ndarray, rows: np.ndarray, edits: np.ndarray, sizes: Sequence[Sizes], tolerance: float
) -> list[Fit]:
    """Return each way in which a row, times a factor, gives the student's numbers in every case.

    yours  (cases, WIDTH)        rows  (rows, cases, WIDTH)        edits  (rows,), how many in each

    The more a fit supposes, the more of them there are to match by chance. So one that has an edit
    and anything else must be ten times as exact.
    """
    exact = agree(yours, rows, tolerance / 10).all(axis=1)
    exact |= agree(yours, rows, tolerance).all(axis=1) & (edits == 1)
    found = [Fit(int(row), (), int(edits[row])) for row in np.flatnonzero(exact)]
    answered = yours[:, 0] >= 0
    if not (np.abs(yours[:, 1:]) > 1e-9).any():
        zeros = answered.any() and (yours[:, 0] == rows[0, :, 0]).all()
        return found + [Fit(0, (MISSING,), 1)] * bool(zeros)

    # Each row's best multiple in each case, and whether that multiple is the student's array.
    seen, others = yours[answered, 1:], rows[:, answered, 1:]
    multiples = (others * seen).sum(axis=2) / (others * others).sum(axis=2)
    error = np.abs(multiples[..., None] * others - seen).max(axis=2) / np.abs(seen).max(axis=1)
    slack = np.where(edits > 0, tolerance / 10, tolerance)
    shaped = (rows[..., 0] == yours[:, 0]).all(axis=1) & ~exact
    near = np.flatnonzero(shaped & (error.max(axis=1) <= 2 * slack))
    known = [case for case, used in zip(sizes, answered, strict=True) if used]
    for at, factors in _factorize(multiples[near], known, slack[near]):
        pieces = edits[near[at]] + len(factors) + (SCALED in factors)
        found.append(Fit(int(near[at]), factors, int(pieces)))

    if len(seen) > 2 and (yours[:, 0] == fingerprint(np.zeros(()))[0]).all():
        offsets = seen[:, 0] - others[:, :, 0]
        steady = shaped & (np.ptp(offsets, axis=1) < slack * np.abs(offsets[:, 0]))
        found += [Fit(int(row), (OFFSET,), int(edits[row]) + 2) for row in np.flatnonzero(steady)]
    return [fit for fit in found if fit.pieces <= MOST_PIECES + (fit.row == 0)]


def _factorize(
    multiples: np.ndarray, sizes: Sequence[Sizes], slack: np.ndarray
) -> Iterator[tuple[int, tuple[Factor, ...]]]:
    """Yield each row whose multiples, one for each case, are a sign, a law and a constant."""
    for law in (None, *LAWS):
        try:
            rests = multiples / [law.value(case) if law else 1 for case in sizes]
        except (KeyError, ZeroDivisionError):  # this task has no such size
            continue
        first = np.abs(rests[:, 0])
        for at in np.flatnonzero(np.ptp(rests, axis=1) < 2 * slack * first).tolist():
            factors = (SIGN,) * bool(rests[at, 0] < 0) + ((law,) if law else ())
            near = (c for c in CONSTANTS if abs(first[at] / c.value({}) - 1) < 2 * slack[at])
            if abs(first[at] - 1) < 2 * slack[at]:
                yield from [(at, factors)] if factors else []
            elif constant := next(near, SCALED if law in (None, *LAWS[:2]) else None):
                yield at, (*factors, constant)
