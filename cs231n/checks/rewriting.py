"""Find the student's functions that a task runs, and run them with an edit in place."""

import ast
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import reduce
from types import CodeType
from typing import Any

from . import loading
from .small_edits import Edit
from .untouched import definition

MOST_PASSES = 20_000  # of while loops under one edit, which may keep a loop from ending
GUARD = "__another_pass__"


@dataclass(frozen=True, eq=False)
class Function:
    live: Any
    tree: ast.FunctionDef

    def place(self, line: int) -> list[Any]:
        return loading.place(self.live.__code__.co_filename, line)

    @contextmanager
    def edited(self, edit: Edit) -> Iterator[None]:
        before, passes = self.live.__code__, iter(range(1, MOST_PASSES))
        with edit.applied():
            module = compile(ast.Module([self.tree], []), before.co_filename, "exec")
        codes = (one for one in module.co_consts if isinstance(one, CodeType))
        self.live.__globals__[GUARD] = passes.__next__
        self.live.__code__ = next(one for one in codes if one.co_name == before.co_name)
        try:
            yield
        finally:
            self.live.__code__ = before


def functions_run_by(run: Callable[[], Any], first: str, skip: Collection[str]) -> list[Function]:
    """Return the student's functions that `run` reaches, in any file, with `first` in front."""
    ran: dict[CodeType, None] = {}
    sys.setprofile(lambda frame, *_: ran.setdefault(frame.f_code))
    try:
        run()
    finally:
        sys.setprofile(None)
    modules, found = {module.__file__: module for module in loading.their_modules()}, []
    for code in sorted(ran, key=lambda code: code.co_qualname != first):
        if code.co_filename in modules and code.co_qualname not in skip:
            with suppress(AttributeError):  # one inside another is edited as part of that
                live: Any = reduce(getattr, code.co_qualname.split("."), modules[code.co_filename])
                tree = definition(loading.parse(code.co_filename), code.co_qualname)
                if live.__code__ is code and tree:
                    found.append(Function(live, _guarded(tree)))
    return found


def _guarded(tree: ast.FunctionDef) -> ast.FunctionDef:
    for loop in (node for node in ast.walk(tree) if isinstance(node, ast.While)):
        guard = ast.Call(ast.Name(GUARD, ast.Load()), [], [])
        loop.test = ast.copy_location(ast.BoolOp(ast.And(), [guard, loop.test]), loop.test)
    return ast.fix_missing_locations(tree)
