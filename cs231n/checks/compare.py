"""Compare a student's numbers with the expected ones: type, then shape, then values."""

from collections.abc import Iterator
from typing import Any

import numpy as np

# Relative to the largest expected value. Wide enough for arithmetic in float32.
TOLERANCE = 3e-5


def numbers(value: Any) -> np.ndarray | None:
    """Return a probe's value as an array of floats, or None if it is not one."""
    try:
        array = np.asarray(value)
    except ValueError:  # ragged lists
        return None
    return array.astype(float) if array.dtype.kind in "biuf" else None


def close(yours: Any, expected: Any, tolerance: float = TOLERANCE) -> bool:
    """Say whether two arrays have the same shape and nearly the same values."""
    if yours is None or np.shape(yours) != np.shape(expected):
        return False
    with np.errstate(all="ignore"):
        error = np.abs(np.subtract(yours, expected)).max(initial=0)
    return bool(error <= tolerance * np.abs(expected).max(initial=0) + 1e-300 < np.inf)


def is_multiple(value: Any, other: Any) -> bool:
    """Say whether one array is the other times some number. Any single number is."""
    yours = numbers(value)
    if yours is None or yours.shape != np.shape(other):
        return False
    lengths = np.linalg.norm(yours) * np.linalg.norm(other)
    return bool(abs(np.vdot(yours, other)) > (1 - 1e-7) * lengths)


def arrays_in(value: Any) -> Iterator[np.ndarray]:
    """Yield the arrays in a case, however deep in its lists and dicts they are."""
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from arrays_in(item)


def alike(yours: Any, others: Any, tolerance: float = 1e-3) -> bool:
    """Compare plain data of any structure, such as the arguments of two calls."""
    if isinstance(yours, dict) and isinstance(others, dict):
        return alike(list(yours.items()), list(others.items()), tolerance)
    if isinstance(yours, list | tuple) and isinstance(others, list | tuple):
        pairs = zip(yours, others, strict=False)
        return len(yours) == len(others) and all(alike(a, b, tolerance) for a, b in pairs)
    one, other = numbers(yours), numbers(others)
    if one is None or other is None:
        return one is other and yours == others
    return close(one, other, tolerance)


def example(given: dict[str, Any], expected: Any, yours: Any) -> str:
    """Lay out a small example: the inputs, then what was expected beside what came."""
    inputs = _beside([_lines(name, value) for name, value in given.items()])
    outputs = _beside([_lines("expected", expected), _lines("yours", yours)])
    return f"{inputs}\n\n{outputs}".strip("\n")


def _lines(name: str, value: Any) -> list[str]:
    text = np.array2string(np.asarray(value), precision=4, suppress_small=True, threshold=40)
    return [name, *text.splitlines()]


def _beside(columns: list[list[str]]) -> str:
    rows = [""] * max(map(len, columns), default=0)
    for column in columns:
        width = max(map(len, rows)) + 3 * any(rows)
        for at, line in enumerate(column):
            rows[at] = rows[at].ljust(width) + line
    return "\n".join(rows)
