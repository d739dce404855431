"""Run the solutions in this process, as they are or with some of their text replaced."""

import ast
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, reduce
from types import CodeType
from typing import Any

from cs231n.checks import loading, probes

from .authoring import Edit, Function
from .files import TaskFile


class DoesNotApply(Exception):
    """The solution lacks the text that an edit would replace."""


class Solutions:
    def __init__(self, files: Mapping[str, TaskFile]) -> None:
        self.files = files
        self.modules = {name: file.module for name, file in files.items()}

    def run(self, probe: str, args: list[Any]) -> Any:
        """A runner for the judge, with the solutions in the student's place."""
        with loading.using(self.modules), probes.keeping_random_state():
            return probes.attempt(probe, args)

    def imported_by(self, file: TaskFile) -> list[TaskFile]:
        """Return the file itself, and all the tasks' files that it imports, directly or not."""
        found = [file]
        for one in found:
            found += [
                self.files[n] for n in sorted(one.imports) if self.files.get(n, file) not in found
            ]
        return found

    @cached_property
    def sources(self) -> dict[Function, str]:
        """The text of each function that is handed out, less its docstring."""
        found = {}
        for file in self.files.values():
            lines = file.solution.splitlines(keepends=True)
            for names, node in _functions(ast.parse(file.solution)):
                text = lines[node.lineno - 1 : node.end_lineno]
                text += lines[node.end_lineno :][:1]  # its last region's END
                if ast.get_docstring(node):
                    first, last = node.body[0].lineno - 1, node.body[0].end_lineno or 0
                    del text[first - node.lineno + 1 : last - node.lineno + 1]
                function: Any = reduce(getattr, names, file.module)
                found[function] = textwrap.dedent("".join(text))
        return found

    @contextmanager
    def edited(self, function: Function, edits: Sequence[Edit]) -> Iterator[None]:
        """Apply each edit to this function, or else to the nearest one that has its text."""
        texts: dict[Function, str] = {}
        for old, new in (pair for edit in edits for pair in edit.items()):
            holders = (one for one in self._nearest(function) if old in self.sources[one])
            holder = function if old in texts.get(function, "") else next(holders, function)
            texts[holder] = _replaced(texts.get(holder, self.sources[holder]), old, new)
        with self.rewritten(texts):
            yield

    @contextmanager
    def rewritten(self, texts: Mapping[Function, str]) -> Iterator[None]:
        before = {function: function.__code__ for function in texts}
        try:
            for function, text in texts.items():
                module = compile(text, function.__code__.co_filename, "exec")
                codes = [one for one in module.co_consts if isinstance(one, CodeType)]
                code = next(one for one in codes if one.co_name == function.__name__)
                function.__code__ = code.replace(co_qualname=function.__qualname__)
            yield
        finally:
            for function, code in before.items():
                function.__code__ = code

    def _nearest(self, function: Function) -> Iterator[Function]:
        if function in self.sources:
            yield function
        yield from sorted(self.sources, key=lambda one: one.__module__ != function.__module__)


def _functions(tree: Any, names: Iterable[str] = ()) -> Iterator[tuple[list[str], ast.FunctionDef]]:
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            yield from _functions(node, [*names, node.name])
        elif isinstance(node, ast.FunctionDef) and not node.decorator_list:
            yield [*names, node.name], node


def _replaced(source: str, old: str, new: str) -> str:
    """Replace each occurrence outside a comment. New lines take the old one's indentation."""
    lines = source.splitlines(keepends=True)
    places = [at for at, line in enumerate(lines) if old in line and line.strip()[:1] != "#"]
    if not places:
        raise DoesNotApply(old)
    for at in places:
        margin = lines[at][: len(lines[at]) - len(lines[at].lstrip())]
        lines[at] = lines[at].replace(old, new.replace("\n", f"\n{margin}"))
    return "".join(lines)
