"""The side of the judge that runs beside the student's code.

A probe calls that code and reports what happened, as plain data. It decides nothing: in grading
it runs in the confined worker, and the verdict is made outside.
"""

import builtins
import contextlib
import copy
import linecache
import os
import pkgutil
import re
import sys
import traceback
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from .loading import is_theirs, load, open_folder
from .wire import flatten

# These numpy functions are loops in Python, whatever they look like.
HIDDEN_LOOPS = ("apply_along_axis", "_vectorize_call")


def attempt(probe: str, args: list[Any]) -> dict[str, Any]:
    """Run a probe, and return its value or a description of its crash."""
    try:
        with _quietly():
            return {"value": pkgutil.resolve_name(probe)(*args)}
    except (Exception, SystemExit) as error:
        return {"crash": _describe(error)}


def import_all(modules: list[str]) -> None:
    """Take the working folder as the handout, and import its modules. Errors will recur later."""
    open_folder(".")
    for module in modules:
        with contextlib.suppress(Exception, SystemExit), _quietly():
            load(module)


def call(module: str, function: str, args: list[Any], keywords: dict[str, Any]) -> dict[str, Any]:
    """Call a function. Report its result, and the positions of the arguments that it changed."""
    given = copy.deepcopy(args)
    result = getattr(load(module), function)(*given, **keywords)
    changed = [at for at, arg in enumerate(args) if not np.array_equal(arg, given[at])]
    return {"result": flatten(result), "changed": changed}


def count_work(module: str, function: str, args: list[Any]) -> int:
    """Count the steps that Python takes for a call. Work inside numpy is free."""
    target, names = getattr(load(module), function), vars(load(module))
    steps = 0

    def counted_map(*args: Any) -> Iterator[Any]:
        """`map` can loop with no line of the student's in between, so it counts for itself."""
        nonlocal steps
        for item in map(*args):
            steps += 1
            yield item

    def trace(frame: FrameType, event: str, _: Any) -> Any:
        nonlocal steps
        if frame.f_code.co_name in HIDDEN_LOOPS:
            # np.vectorize loops in C, so it is charged by the size of what it is given.
            steps += 1 + sum(np.size(arg) for arg in frame.f_locals.get("args", ()))
            return trace
        if is_theirs(frame.f_code.co_filename):
            steps += 1
            return trace
        return None

    before = sys.gettrace()
    names.setdefault("map", counted_map)
    sys.settrace(trace)
    try:
        target(*args)
        # Code that switches the count off is charged as if it had visited every number.
        return steps if sys.gettrace() is trace else sum(np.size(arg) for arg in args)
    finally:
        sys.settrace(before)
        if names.get("map") is counted_map:
            del names["map"]


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """Make prints, warnings, prompts and breakpoints harmless."""
    prompt, pause = builtins.input, sys.breakpointhook
    builtins.input = sys.breakpointhook = lambda *_, **__: ""
    try:
        with (
            Path(os.devnull).open("w", encoding="utf-8") as nowhere,
            contextlib.redirect_stdout(nowhere),
            contextlib.redirect_stderr(nowhere),
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
            np.printoptions(threshold=10, edgeitems=1),  # printing an array in full is slow
        ):
            yield
    finally:
        builtins.input, sys.breakpointhook = prompt, pause


def _describe(error: BaseException) -> dict[str, Any]:
    """Say what was raised, on which line of the student's, and what shapes that line used."""
    *_, (innermost, _) = traceback.walk_tb(error.__traceback__)
    star = innermost.f_globals.get("*")
    if isinstance(error, NameError) and star and isinstance(star.error, ModuleNotFoundError):
        error = star.error  # the name would have come from `from package import *`
    text, file, line, source, shapes = str(error), "", 0, "", {}
    for frame, number in traceback.walk_tb(error.__traceback__):
        if is_theirs(frame.f_code.co_filename):
            file, line = frame.f_code.co_filename, number
            linecache.checkcache(file)
            source = linecache.getline(file, line)
            values = dict(frame.f_locals)
            values["self.W"] = getattr(values.get("self"), "W", None)
            shapes = {
                name: values[name].shape
                for name in re.findall(r"self\.W|\w+", source)
                if isinstance(values.get(name), np.ndarray)
            }
    if isinstance(error, SyntaxError):
        text, file, line = error.msg, error.filename or "", error.lineno or 0
        source, shapes = error.text or "", {}
    builtin = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
    return {
        "type": builtin.__name__,
        "text": text[:500],
        "file": Path(file).name,
        "line": line,
        "source": source.strip()[:200],
        "shapes": shapes,
    }
