"""Watch a function's calls to its helpers, which are other tasks, and let the judge answer them."""

import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, Self

import numpy as np

from . import loading
from .wire import flatten


class Question(BaseException):
    """Ends a run at the first call to a helper that the judge has not answered yet."""


class Interception:
    """Wraps the helpers wherever the student's modules name them.

    `answers` is None, or the keys of the helpers to ask about and the judge's answers so far, in
    the order of the calls. An answer of None lets the student's own helper run. With no keys, every
    call is noted with its result, which is how the build learns the solution's.
    """

    def __init__(self, helpers: list[str], answers: tuple[list[str], list[Any]] | None) -> None:
        self._helpers = helpers
        self._recording = answers is not None and not answers[0]
        self._asked, self._waiting = (answers[0], list(answers[1])) if answers else ([], [])
        self._replaced: list[tuple[dict[str, Any], str, Any]] = []
        self._notes: dict[str, Any] = {}
        self.take_notes()

    def __enter__(self) -> Self:
        wrapped = {}
        for key in self._helpers:
            module, name = key.split(":")
            with suppress(Exception, SystemExit):  # the driver will meet the error, if it matters
                if inspect.isfunction(function := getattr(loading.load(module), name)):
                    wrapped[id(function)] = self._wrap(key, function)
        for names in map(vars, loading.their_modules() if wrapped else ()):
            for name, value in names.items():
                if id(value) in wrapped:
                    self._replaced.append((names, name, value))
                    names[name] = wrapped[id(value)]
        return self

    def __exit__(self, *exception: object) -> None:
        for names, name, function in self._replaced:
            names[name] = function

    def take_notes(self) -> dict[str, Any]:
        """Return what was called: by anyone, and by the student's own code."""
        notes, self._notes = self._notes, {"called": [], "relies_on": [], "calls": []}
        return notes

    def _wrap(self, key: str, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def helper(*args: Any, **keywords: Any) -> Any:
            theirs = loading.is_theirs(sys._getframe(1).f_code.co_filename)
            for kind in ("called", "relies_on")[: 1 + theirs]:
                if key not in self._notes[kind]:
                    self._notes[kind].append(key)
            if key in self._asked and not self._waiting:
                self._notes.setdefault("asks", [key, _arguments(function, args, keywords)])
                raise Question
            if key in self._asked and (answer := self._waiting.pop(0)) is not None:
                return as_returned(answer)
            if not self._recording:
                return function(*args, **keywords)
            given, result = _arguments(function, args, keywords), function(*args, **keywords)
            self._notes["calls"].append([key, given, flatten(result)])
            return result

        return helper


def _arguments(function: Callable[..., Any], args: Any, keywords: Any) -> Any:
    bound = inspect.signature(function).bind(*args, **keywords)
    bound.apply_defaults()
    return flatten(list(bound.arguments.values()))


def as_returned(value: Any) -> Any:
    """Undo `flatten`: a pair or a cache is a tuple, and one number is not an array."""
    if isinstance(value, list):
        return tuple(map(as_returned, value))
    if isinstance(value, dict):
        return {key: as_returned(item) for key, item in value.items()}
    return np.array(value)[()] if isinstance(value, np.ndarray | float) else value
