"""Find the student's functions that a task runs, and run them with an edit in place."""

import ast
import copy
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, reduce
from types import CodeType
from typing import Any

from . import loading
from .small_edits import Edit
from .untouched import definition

BOUNDED_LOOP = """
for __passes__ in range(500):
    if not ...: break
else: raise TimeoutError
"""


@dataclass(frozen=True, eq=False)
class Function:
    live: Any
    tree: ast.FunctionDef

    @cached_property
    def has_while(self) -> bool:
        return any(isinstance(node, ast.While) for node in ast.walk(self.tree))

    def place(self, line: int) -> list[Any]:
        return loading.place(self.live.__code__.co_filename, line)

    @contextmanager
    def edited(self, edit: Edit) -> Iterator[None]:
        before = self.live.__code__
        with edit.applied():
            tree = _Bounded().visit(copy.deepcopy(self.tree)) if self.has_while else self.tree
            module = compile(ast.Module([tree], []), before.co_filename, "exec")
        codes = (one for one in module.co_consts if isinstance(one, CodeType))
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
                    found.append(Function(live, tree))
    return found


class _Bounded(ast.NodeTransformer):
    """Rewrites each while loop so that it raises an error, sooner than go on for ever."""

    def visit_While(self, loop: ast.While) -> ast.AST:
        self.generic_visit(loop)
        bounded: Any = ast.parse(BOUNDED_LOOP).body[0]
        test = bounded.body[0]
        test.test.operand, test.body = loop.test, loop.orelse + test.body
        bounded.body += loop.body
        return bounded
