"""Search the student's own code for one small edit that mends a wrong aspect. This is a probe.

The edit must make that aspect right on the public cases, and spoil no other. Only its line is
reported. The edited code is still the student's, so it runs in a process that is thrown away.
"""

import _thread
import ast
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import reduce
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from . import driving, loading, probes
from .compare import is_multiple
from .exam import Exam, gives
from .frozen import Task, untagged
from .judge import judge_aspect
from .model import Unjudged, faults
from .small_edits import Edit, edits_of
from .trial import Trial
from .untouched import definition, statements

PATIENCE = 5  # times the budget of CPU time, on the clock, for a busy machine or a stuck edit
MOST_PASSES = 3_000  # of while loops in one run, since an edit may keep one from ending
Goals = dict[str, dict[str, bool]]  # by aspect, its mistakes, and whether each is an omission


@dataclass(frozen=True)
class Function:
    """One of the student's, with its syntax tree."""

    live: FunctionType
    tree: ast.FunctionDef


def search(key: str, stored: Any, goals: Goals, right: list[str], seconds: float) -> dict[str, Any]:
    """Return the place of each mistake that an edit mends, by aspect and then by mistake."""
    task: Task = untagged(stored)
    others = {name.partition(":")[2] for name in task.driver.helpers}
    searching = Search(key, replace(task, driver=replace(task.driver, helpers=[])), goals, right)
    timer = threading.Timer(PATIENCE * seconds, _thread.interrupt_main)
    with suppress(KeyboardInterrupt):
        timer.start()
        searching.run(others, time.process_time() + seconds)
        timer.cancel()
        timer.join()
    return searching.places()


class Search:
    def __init__(self, key: str, task: Task, goals: Goals, right: list[str]) -> None:
        self.key, self.task, self.right = key, task, right
        self.goals = dict(goals)  # those still open
        self.found: dict[str, dict[str, list[Any]]] = {}
        self.passes = 0
        # Any of several lines could supply a missing factor. Then it is an omission, with no line.
        self.supplied: dict[str, dict[tuple[str, int], list[str]]] = {}
        self.first = dict(self._yields())

    def run(self, other_tasks: set[str], deadline: float) -> None:
        candidates = []
        for function in self._functions(other_tasks):
            lines = statements(function.tree)  # those that were handed out are not to blame
            given = {lines[text] for text in self.task.driver.given if text in lines}
            candidates += [(e, function) for e in edits_of(function.tree) if e.line not in given]
        for edit, function in sorted(candidates, key=lambda pair: pair[0].rank):
            goals = [
                one for one in self.goals if not edit.adds or not all(self.goals[one].values())
            ]
            if time.process_time() > deadline:
                return
            if not goals:
                continue
            with suppress(Exception, SystemExit), self._edited(function, edit):
                for aspect, mended in self._mends(goals).items():
                    self._note(aspect, mended, function, edit)

    def places(self) -> dict[str, Any]:
        for aspect, lines in self.supplied.items():
            if len(lines) == 1 and aspect in self.goals:
                ((place, mended),) = lines.items()
                self.found.setdefault(aspect, {}).update(
                    dict.fromkeys(mended, loading.place(*place))
                )
        return self.found

    def _note(self, aspect: str, mended: list[str], function: Function, edit: Edit) -> None:
        if edit.supplies:
            place = function.live.__code__.co_filename, edit.line
            self.supplied.setdefault(aspect, {})[place] = mended
            return
        self.found.setdefault(aspect, {}).update(dict.fromkeys(mended, self._place(function, edit)))
        self.goals[aspect] = {k: v for k, v in self.goals[aspect].items() if k not in mended}
        if not self.goals[aspect]:
            del self.goals[aspect]

    def _mends(self, goals: list[str]) -> dict[str, list[str]]:
        """Return the mistakes that are gone now, by aspect."""
        hopeful = self._on_one_case(goals)
        exam = Exam(
            Trial(self._attempt, {self.key: self.task}), self.key, judge_aspect, aided=False
        )
        mended = {}
        for aspect in hopeful:
            with suppress(Unjudged):
                left = {one.mistake for one in faults(exam.findings(aspect))}
                # A factor that was there before may remain: it is another line's mistake.
                if left < self.goals[aspect].keys():
                    mended[aspect] = [one for one in self.goals[aspect] if one not in left]
        return mended if mended and all(map(exam.is_right, self.right)) else {}

    def _on_one_case(self, goals: list[str]) -> list[str]:
        """Return the goals that may be met. Nearly every edit fails here, so it must be cheap."""
        case, outputs = self.task.cases[0], self.task.outputs
        hopeful = [one for one in goals if one not in outputs]
        waiting = {one for one in goals if one in outputs}
        for name, value in self._yields() if outputs else ():
            expected = case.expected[0].get(name)
            whole = expected is not None and np.ndim(self.first.get(name, ())) == expected.ndim
            fine = not whole or any(
                gives(self.task, case, name, value, at) for at in range(len(case.expected))
            )
            if name in self.right and not fine:
                return []
            if name in waiting:
                waiting.remove(name)
                several = len(self.goals[name]) > 1 and is_multiple(value, expected)
                hopeful += [name] * bool(fine or several)
            if not (waiting or hopeful):
                break
        return hopeful

    def _yields(self) -> Iterator[tuple[str, Any]]:
        self.passes = 0
        for name, value, *_ in driving.start(self.task.driver, self.task.cases[0].args)[2]:
            yield name, value

    def _attempt(self, probe: str, args: list[Any]) -> Any:
        self.passes = -10 * MOST_PASSES
        return probes.attempt(probe, args)

    def _functions(self, other_tasks: set[str]) -> Iterator[Function]:
        """Yield the task's function, then the student's own helpers that it uses, in any file."""
        ran: dict[CodeType, None] = {}
        with _profiling(ran):
            list(self._yields())
        own = self.task.driver.function
        modules = {module.__file__: module for module in loading.their_modules()}
        for code in sorted(ran, key=lambda code: code.co_qualname != own):
            name = code.co_qualname
            if code.co_filename not in modules or "<" in name or name in other_tasks:
                continue
            with suppress(AttributeError):
                live: Any = reduce(getattr, name.split("."), modules[code.co_filename])
                tree = definition(loading.parse(code.co_filename), name)
                if live.__code__ is code and tree:
                    yield Function(live, self._guarded(live, tree))

    def _guarded(self, live: Any, tree: ast.FunctionDef) -> ast.FunctionDef:
        def another_pass() -> bool:
            self.passes += 1
            if self.passes > MOST_PASSES:
                raise TimeoutError
            return True

        live.__globals__["__another_pass__"] = another_pass
        for loop in (node for node in ast.walk(tree) if isinstance(node, ast.While)):
            guard = ast.Call(ast.Name("__another_pass__", ast.Load()), [], [])
            loop.test = ast.copy_location(ast.BoolOp(ast.And(), [guard, loop.test]), loop.test)
        return ast.fix_missing_locations(tree)

    @contextmanager
    def _edited(self, function: Function, edit: Edit) -> Iterator[None]:
        before = function.live.__code__
        with edit.applied():
            module = compile(ast.Module([function.tree], []), before.co_filename, "exec")
        codes = (one for one in module.co_consts if isinstance(one, CodeType))
        function.live.__code__ = next(one for one in codes if one.co_name == before.co_name)
        try:
            yield
        finally:
            function.live.__code__ = before

    def _place(self, function: Function, edit: Edit) -> list[Any]:
        return loading.place(function.live.__code__.co_filename, edit.line)


@contextmanager
def _profiling(ran: dict[CodeType, None]) -> Iterator[None]:
    sys.setprofile(lambda frame, *_: ran.setdefault(frame.f_code))
    try:
        yield
    finally:
        sys.setprofile(None)
