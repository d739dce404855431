"""A task's file: the module that students get, and the part of the rest that the judge needs."""

import ast
import re
import symtable
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.errors import GraderError

from .authoring import DECLARED, PACKAGE, Assigned, Function, Task

# These two are comments, which have no place in a syntax tree.
DIVIDER = re.compile(r"^# *-+ *not handed out *-+ *$", re.MULTILINE | re.IGNORECASE)
REGION = re.compile(
    r"(?P<head>(^ *# TODO \((?P<task>[^)]+)\).*\n( *#.*\n)*?)?"
    r"^(?P<indent> *)#.*START OF YOUR CODE.*\n)"
    r"(?P<code>(.*\n)*?)(?P<foot>^ *#.*END OF YOUR CODE)",
    re.MULTILINE,
)


def emptied(source: str, filler: str = "") -> str:
    """Put something else in each TODO region: by default, a raise that names its task."""

    def empty(region: re.Match[str]) -> str:
        todo = f'raise NotImplementedError("To do: {region["task"] or "your code"}")'
        return f"{region['head']}{region['indent']}{filler or todo}\n{region['foot']}"

    return REGION.sub(empty, source)


@dataclass(frozen=True, eq=False)
class TaskFile:
    name: str  # below cs231n, such as "classifiers.softmax"
    path: Path
    text: str
    module: ModuleType

    @property
    def place(self) -> str:
        """Its path in a handout."""
        return f"cs231n/{self.name.replace('.', '/')}.py"

    @cached_property
    def solution(self) -> str:
        return DIVIDER.split(self.text)[0].rstrip() + "\n"

    @cached_property
    def stub(self) -> str:
        return emptied(self.solution)

    @cached_property
    def tree(self) -> ast.Module:
        return ast.parse(self.text)

    @property
    def tasks(self) -> list[Task]:
        return [one for one in vars(self.module).get(DECLARED, []) if isinstance(one, Task)]

    @property
    def assigned(self) -> list[Assigned]:
        return [one for one in vars(self.module).get(DECLARED, []) if isinstance(one, Assigned)]

    @cached_property
    def imports(self) -> set[str]:
        """The names, below cs231n, of what the file imports relatively. Some are modules."""
        found = set()
        for node in self.tree.body:
            if isinstance(node, ast.ImportFrom) and node.level:
                base = [*self.name.split(".")[: -node.level], *filter(None, [node.module])]
                found |= {".".join(base), *(".".join([*base, one.name]) for one in node.names)}
        return found

    def check(self) -> None:
        """Refuse a file that would hand out what it should not."""
        marks = (self.solution.count(f"{end} OF YOUR CODE") for end in ("START", "END"))
        if set(marks) != {len(REGION.findall(self.solution))}:
            raise GraderError(f"{self.path}: each START OF YOUR CODE needs its END OF YOUR CODE.")
        if "grader" not in self.solution:  # which spares every command the parsing
            return
        last = self.solution.count("\n")
        for node in ast.walk(self.tree):
            if getattr(node, "lineno", last + 1) <= last and _imports_grader(node):
                raise GraderError(
                    f"{self.path}, line {node.lineno}: students would get this line.\n"  # type: ignore[attr-defined]
                    'Put the line "# ---- not handed out ----" between the solution and the rest.'
                )

    def shipped(self, functions: Iterable[Function]) -> str:
        """Return the statements that these functions need, on their own lines, and no others."""
        wanted = [one.__name__ for one in functions if one.__module__.startswith(PACKAGE)]
        lines, kept = self.text.splitlines(), [""] * len(self.text.splitlines())
        seen: set[str] = set()
        while wanted:
            if (name := wanted.pop()) in seen:
                continue
            seen.add(name)
            for node in (node for node in self.tree.body if name in _defined(node)):
                first, last = node.lineno - 1, node.end_lineno  # after any decorators
                if isinstance(node, ast.ClassDef) and node.decorator_list:
                    first = node.decorator_list[0].lineno - 1
                self._refuse_secret(node, name)
                kept[first:last] = lines[first:last]
                wanted += _globals_of("\n".join(lines[first:last]))
        return "\n".join(kept).rstrip()

    def _refuse_secret(self, node: ast.stmt, name: str) -> None:
        solved = isinstance(node, ast.FunctionDef | ast.ClassDef)
        relative = isinstance(node, ast.ImportFrom) and node.level
        if (
            (solved and node.lineno <= self.solution.count("\n"))
            or relative
            or _imports_grader(node)
        ):
            raise GraderError(
                f"{self.path}, line {node.lineno}: a driver or a rule uses {name}, but those go to "
                f"students, and this may not.\nFor the student's own, write code.{name}."
            )


def _imports_grader(node: ast.AST) -> bool:
    if isinstance(node, ast.Import):
        return any(alias.name.split(".")[0] == "grader" for alias in node.names)
    return isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[0] == "grader"


def _defined(node: ast.stmt) -> list[str]:
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return [name]
        case ast.Import(aliases) | ast.ImportFrom(_, aliases):
            return [alias.asname or alias.name.partition(".")[0] for alias in aliases]
        case ast.Assign() | ast.AnnAssign():
            names = (one for one in ast.walk(node) if isinstance(one, ast.Name))
            return [one.id for one in names if isinstance(one.ctx, ast.Store)]
    return []


def _globals_of(source: str) -> Iterator[str]:
    """Yield the module-level names that a statement uses, leaving annotations aside."""
    tables: list[Any] = [
        symtable.symtable(f"from __future__ import annotations\n{source}", "", "exec")
    ]
    while tables:
        table = tables.pop()
        tables += table.get_children()
        yield from (
            s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()
        )
