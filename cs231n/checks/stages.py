"""Summarize the arrays that each line of a function makes, to compare with the solution's."""

import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

import numpy as np

from . import driving
from .frozen import Arguments, Driver

MOST_STEPS = 150
Summary = tuple[float, ...]


def stages(driver: Driver, args: Arguments, rows: bool = False) -> dict[int, list[Summary]]:
    """Return, by line, a summary of each array that it made or changed.

    With `rows`, each row of a matrix is summarized too, as a loop over the examples would have it.
    """
    made: dict[int, list[Summary]] = {}
    known: dict[str, list[Summary]] = {}
    line, steps = 0, 0

    def trace(frame: FrameType, event: str, _: Any) -> Any:
        nonlocal line, steps
        if frame.f_code.co_qualname != driver.function or (steps := steps + 1) > MOST_STEPS:
            return None
        for name, value in frame.f_locals.items():
            if (now := list(_summaries(value, rows))) != known.get(name, []):
                known[name] = now
                made.setdefault(0 if event == "call" else line, []).extend(now)
        line = frame.f_lineno
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        list(driving.start(driver, args)[2])
    finally:
        sys.settrace(before)
    return made


def right_lines(driver: Driver, args: Arguments, solutions: np.ndarray) -> list[int]:
    """Return the lines whose every array has the same numbers as one of the solution's."""

    def is_known(summary: Summary) -> bool:
        return bool(np.isclose(solutions, summary, 1e-5, 1e-9).all(axis=1).any())

    made = stages(driver, args)
    return sorted(line for line in made if line and made[line] and all(map(is_known, made[line])))


def _summaries(value: Any, rows: bool) -> Iterator[Summary]:
    """The order of the entries is left out, so that any layout matches. Masks tell too little."""
    if isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.size > 2:
        array = np.asarray(value, float)
        for one in (array, *(array if rows and array.ndim == 2 else ())):
            if (one != one.round()).any():
                yield one.size, float(one.sum()), float((one * one).sum())
