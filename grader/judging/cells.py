"""Run an instructor's own nbgrader test cells, beside the student's code in the worker."""

import builtins
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from nbformat import NotebookNode

from cs231n.checks.judge import NEEDS_MODULE
from cs231n.checks.model import Finding, PartResult, Result, State
from cs231n.checks.notebooks import Notebook, Outline, Slot
from grader.sandbox import Sandbox, Stopped

from .runner import Runner

SHELL = "grader.sandbox.shell"
MOST_COPIES = 5  # of one answer cell
MOST_STOPS = 6  # each costs a time limit, and a run of the cells before it
# Stands in for the set-up cell.
SET_UP = """
import numpy as np, matplotlib.pyplot as plt
def check(name):
    raise RuntimeError("a check(...) must be alone in its cell")
"""


@dataclass(frozen=True)
class Step:
    source: str
    test: Slot | None = None
    hidden: bool = False  # part of it is not in the students' copy
    theirs: bool = False  # a cell that the student added


def is_own_test(slot: Slot) -> bool:
    return (
        slot.points is not None and slot.kind == "code" and slot.stub is None and not slot.exercise
    )


def steps(
    whole: NotebookNode, outline: Outline, theirs: Notebook | None, all_cells: bool
) -> list[Step]:
    """List the course's own code cells, with the student's answers and added cells among them."""
    found = list(_added(theirs, -1))
    for at, (cell, slot) in enumerate(zip(whole.cells, outline, strict=True)):
        tags = cell.metadata.get("tags", [])
        if "set-up" in tags:
            found.append(Step(SET_UP))
        elif is_own_test(slot):
            found.append(Step(cell.source, slot, hidden=len(cell.source) != slot.length))
        elif slot.kind != "code" or slot.exercise or ("explore" in tags and not all_cells):
            pass
        elif slot.stub is not None and theirs:
            found += map(Step, theirs.answers[slot.name].versions[:MOST_COPIES])
        else:
            found.append(Step(cell.source))
        found += _added(theirs, at)
    while found and not (found[-1].test or all_cells):
        found.pop()
    return found


def _added(theirs: Notebook | None, after: int) -> Iterator[Step]:
    for cell in theirs.cells if theirs else ():
        if cell.added and cell.slot == after and cell.kind == "code":
            yield Step(cell.text, theirs=True)


def run(
    sandbox: Sandbox, files: Mapping[str, bytes], cells: list[Step], valued: set[str]
) -> dict[str, Result]:
    """Return each test's result. Those in `valued` must end in a truth or a number.

    A student's added cells may define what an answer needs, or may hang or reuse a name. So
    they are left out at first, and get their turn only if a test then falls short.
    """
    ours = [step for step in cells if not step.theirs]
    found = results(ours, replies(sandbox, files, ours), valued)
    if ours != cells and not all(one.passed for one in found.values()):
        for name, result in results(cells, replies(sandbox, files, cells), valued).items():
            found[name] = max(found[name], result, key=lambda one: (one.score(100), one.held))
    return found


def replies(sandbox: Sandbox, files: Mapping[str, bytes], cells: list[Step]) -> dict[int, Any]:
    """Run the cells. Return what each gave, or the Stopped that it caused, by its position."""
    given: dict[int, Any] = {}
    allowance = sandbox.limits.wall_seconds  # for all of the student's added cells together
    with Runner(sandbox, files) as runner:
        # After a stop the worker is a new one, so the cells before it must run again.
        for _ in range(MOST_STOPS):
            for at, step in enumerate(cells):
                if isinstance(given.get(at), Stopped) or (step.theirs and allowance < 0):
                    continue
                started = time.monotonic()
                try:
                    given[at] = runner.call(f"{SHELL}:run_cell", step.source, bool(step.test))
                except Stopped as stop:
                    given[at] = stop
                    break
                finally:
                    allowance -= (time.monotonic() - started) * step.theirs
            else:
                break
    return given


def valued(cells: list[Step], given: dict[int, Any]) -> set[str]:
    tests = ((step.test, given.get(at)) for at, step in enumerate(cells) if step.test)
    return {
        test.name for test, reply in tests if isinstance(reply, dict) and reply["value"] is not None
    }


def results(cells: list[Step], given: dict[int, Any], valued: set[str]) -> dict[str, Result]:
    found, lacks_module = {}, False
    for at, step in enumerate(cells):
        match given.get(at):
            case {"error": {"type": "ModuleNotFoundError"}} if not step.theirs:
                lacks_module = True
        if not (test := step.test):
            continue
        finding = _finding(given.get(at), test.points or 0, test.name in valued)
        if finding and any(one.hidden for one in cells[: at + 1]):
            finding = replace(finding, detail="")  # it may repeat a hidden test's input
        mark = PartResult("passed", "", 1, "right")
        if finding:
            state: State = "held" if lacks_module else "wrong"
            mark = PartResult("passed", "", 1, state, (finding,), NEEDS_MODULE * lacks_module)
        found[test.name] = Result(test.name, test.name, (mark,))
    return found


def _finding(reply: Any, points: float, needs_value: bool) -> Finding | None:
    match reply:
        case Stopped(reason=reason):
            return _failed(f"Your code {reason}.")
        case {"error": {"type": str(kind), "text": str(text)}}:
            name = kind if hasattr(builtins, kind) else "an error"
            return _failed(f"This test raised {name}.", detail=text[:1000])
        case {"error": None, "value": value} if value is True or (
            value is None and not needs_value
        ):
            return None
        case {"error": None, "value": float(value)} if value >= points:
            return None
        case {"error": None, "value": float(value)} if value > 0:
            return _failed("This test gave partial credit.", credit=value / points)
        case {"error": None}:
            return _failed("This test did not pass.")
    return _failed("This test was not reached.")


def _failed(message: str, detail: str = "", credit: float = 0.0) -> Finding:
    return Finding("error", "test_failed", message, detail=detail, credit=credit, named=False)
