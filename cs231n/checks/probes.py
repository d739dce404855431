"""The side of the judge that runs beside the student's code.

A probe calls that code and reports what happened, as plain data. It decides nothing: in grading
it runs in the confined worker, and the verdict is made outside.
"""

import bdb
import builtins
import contextlib
import io
import os
import pkgutil
import random
import re
import sys
import traceback
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from . import loading, wire

TASKS_FILE = "<the task's file>"  # where a traceback says that a driver or a rule is


def attempt(probe: str, args: list[Any]) -> dict[str, Any]:
    """Run a probe. Each catches the student's errors, so one that gets here is ours."""
    try:
        with quietly():
            return {"value": pkgutil.resolve_name(probe)(*args)}
    except Exception as error:
        return {"ours": type(error).__name__}


def import_all(modules: list[str]) -> None:
    """Take the working folder as the handout, and import these modules. Errors will recur later."""
    loading.open_folder(".")
    for module in modules:
        with contextlib.suppress(Exception, SystemExit), quietly():
            loading.load(module)


def serve() -> None:
    """Run the probe that standard input names, on the modules in the working folder."""
    probe, args = wire.decode(sys.stdin.buffer.read())
    loading.open_folder(".")
    sys.stdout.buffer.write(b"\n" + wire.encode(attempt(probe, args)))


@contextlib.contextmanager
def keeping_random_state() -> Iterator[None]:
    """A driver seeds the global generators, which the student's notebook draws from too."""
    numpys, pythons = np.random.get_state(), random.getstate()
    try:
        yield
    finally:
        np.random.set_state(numpys)
        random.setstate(pythons)


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Make prints, warnings, prompts and debuggers harmless."""
    before = builtins.input, sys.breakpointhook, bdb.Bdb.set_trace, sys.stdin
    builtins.input = sys.breakpointhook = bdb.Bdb.set_trace = lambda *_, **__: ""  # type: ignore
    sys.stdin = io.StringIO()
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
        builtins.input, sys.breakpointhook, bdb.Bdb.set_trace, sys.stdin = before  # type: ignore


def describe(error: BaseException) -> dict[str, Any]:
    """Say what was raised, on which line of the student's, and what shapes that line used."""
    *_, (innermost, _) = traceback.walk_tb(error.__traceback__)
    star = innermost.f_globals.get("*")
    if isinstance(error, NameError) and star and "past" not in str(star.error):
        error = star.error  # the name would have come from a failed `from module import *`
    builtin = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
    crash: dict[str, Any] = {"type": builtin.__name__, "text": str(error)[:500], "shapes": {}}
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename == TASKS_FILE:
            crash["driver"] = line
        if loading.is_theirs(frame.f_code.co_filename):
            crash["place"] = loading.place(frame.f_code.co_filename, line)
            crash["function"] = frame.f_code.co_qualname
            crash["loading"] = crash.get("loading") or frame.f_code.co_name == "<module>"
            values = dict(frame.f_locals)
            own = getattr(values.get("self"), "__dict__", {})
            values |= {f"self.{name}": value for name, value in own.items()}
            crash["shapes"] = {
                name: values[name].shape
                for name in re.findall(r"self\.\w+|\w+", crash["place"][2])
                if isinstance(values.get(name), np.ndarray)
            }
    if isinstance(error, SyntaxError) and loading.is_theirs(error.filename or ""):
        place = loading.place(error.filename or "", error.lineno or 1)
        crash |= {"text": error.msg, "place": place, "shapes": {}, "loading": False}
    return crash
