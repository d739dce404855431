"""Count the steps that Python takes in the student's code. Work inside numpy is free."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from . import loading

# These numpy functions are loops in Python, whatever they look like.
HIDDEN_LOOPS = ("apply_along_axis", "_vectorize_call")


@contextmanager
def counting_steps(module: ModuleType) -> Iterator[list[Any]]:
    """Fill the list with each line's place and its count, in the order in which they first ran.

    It stays empty if the code switches the count off.
    """
    counts: Counter[tuple[str, int]] = Counter()
    line = ("", 0)

    def counted_map(*args: Any) -> Iterator[Any]:
        """`map` can loop with no line of the student's in between, so it counts for itself."""
        for item in map(*args):
            counts[line] += 1
            yield item

    def trace(frame: FrameType, event: str, _: Any) -> Any:
        nonlocal line
        if frame.f_code.co_name in HIDDEN_LOOPS:
            # np.vectorize loops in C, so it is charged by the size of what it is given.
            counts[line] += 1 + sum(np.size(arg) for arg in frame.f_locals.get("args", ()))
        elif loading.is_theirs(frame.f_code.co_filename):
            if event == "line":
                line = frame.f_code.co_filename, frame.f_lineno
                counts[line] += 1
        else:
            return None
        return trace

    found: list[Any] = []
    names, before = vars(module), sys.gettrace()
    names.setdefault("map", counted_map)
    sys.settrace(trace)
    try:
        yield found
    finally:
        intact = sys.gettrace() is trace
        sys.settrace(before)
        if names.get("map") is counted_map:
            del names["map"]
        found += [[loading.place(*at), count] for at, count in counts.items() if intact and at[0]]
