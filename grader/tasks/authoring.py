"""What the second half of a task's file is written with."""

import copy
import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from cs231n.checks.frozen import EDGES, Mistake, Part
from cs231n.checks.model import Kind

Rng = np.random.RandomState  # its stream is frozen, so a seed gives the same cases under any numpy
Function = Callable[..., Any]
Edit = Mapping[str, str]  # text of the solution, and what a student might write in its place
PACKAGE = "grader.lessons.tasks"
DECLARED = "__declared__"  # the list, in each task's file, of all that it declares


@dataclass(frozen=True)
class Planted:
    """One edit of the solution, and the mistake that it makes."""

    mistake: str
    edit: Edit
    line: str  # where it is declared, for an error message
    common: bool = False


@dataclass(frozen=True)
class Edge:
    exposes: str
    case: Function
    aspect: str
    only_if_right: bool


@dataclass(eq=False)
class Task:
    """One function to judge. `task` makes it."""

    function: Function
    cases: Function
    line: str
    axes: Mapping[str, str] = field(default_factory=dict)
    kind: Kind = "loss"
    spare: Function | None = None
    tolerance: float = 2e-4
    may_change: Sequence[str] = ()
    helpers: Sequence[Function] | None = None
    see: str = ""
    label: str = ""
    prefix: str = ""
    kept_axes: bool = False

    driver: Function | None = None
    like: "Task | None" = None
    outputs: dict[str, dict[str, Any]] = field(default_factory=dict)
    rules: dict[str, Function] = field(default_factory=dict)
    mistakes: dict[str, Mistake] = field(default_factory=dict)
    planted: list[Planted] = field(default_factory=list)
    accepted: list[Planted] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    growth: tuple[Function, dict[str, int]] | None = None

    @property
    def module(self) -> str:
        return module_of(self.function)

    @property
    def key(self) -> str:
        return f"{self.module}:{self.function.__qualname__}" + (self.label and f"#{self.label}")

    def __call__(self, driver: Function) -> "Task":
        """Take the decorated function as the driver."""
        self.driver = driver
        return self

    def output(self, name: str, **wording: Any) -> None:
        """Say how to speak of an output. The options are the fields of `frozen.Output`."""
        self.outputs[name] = wording

    def mistake(
        self,
        name: str,
        message: str = "",
        hint: str = "",
        credit: float = 0.0,
        *,
        edit: Edit | Iterable[Edit] = (),
        kind: Kind | None = None,
        common: bool = False,
        omission: bool = False,
    ) -> None:
        """Declare a mistake, with the edit of the solution that makes it, or several.

        Leave the message out to add edits to an earlier one. With the name of one of the engine's
        own findings, such as "changes_input", it changes what that says and costs.
        """
        if not 0 <= credit <= 1:
            raise ValueError(f"the credit of {name} must be a share of the points, from 0 to 1")
        if message or name not in self.mistakes:
            self.mistakes[name] = Mistake(message, hint, credit, kind, omission)
        edits = [edit] if isinstance(edit, Mapping) else edit
        self.planted += [Planted(name, one, _caller(), common) for one in edits]

    def accept(self, *edits: Edit) -> None:
        """Declare other right answers: those with other numbers, or that call other helpers."""
        self.accepted += [Planted("", edit, _caller()) for edit in edits]

    def edge_case(
        self,
        name: str,
        message: str = "",
        hint: str = "",
        credit: float = 0.0,
        *,
        case: Function,
        aspect: str = EDGES,
        only_if_right: bool = False,
        kind: Kind = "shape",
        **more: Any,
    ) -> None:
        """Declare a mistake that shows only on `case(rng)`. The rest is as for `mistake`."""
        self.mistake(name, message, hint, credit, kind=kind, **more)
        self.edges.append(Edge(name, case, aspect, only_if_right))

    def no_loops(self, draw: Function, **sizes: int) -> None:
        """Python's work must not grow with any of these sizes of `draw(rng, **sizes)`."""
        self.growth = draw, sizes

    def rule(self, aspect: str) -> Callable[[Function], Function]:
        """Let the decorated function judge an aspect. It takes an Exam, and yields findings."""

        def declare(function: Function) -> Function:
            self.rules[aspect] = function
            return function

        return declare

    def also(self, function: Function) -> "Task":
        """Return a copy of this task, for another function that must give the same answers."""
        own = {name: copy.copy(getattr(self, name)) for name in ("rules", "mistakes", "edges")}
        return _declared(function, replace(self, function=function, like=self, **own))

    def part(self, weight: float = 1, title: str = "", *aspects: str) -> Part:
        """Return a line of a rubric, for these aspects of the task, or for all of them."""
        return Part(title or self.function.__name__, weight, self.key, list(aspects))


@dataclass(frozen=True)
class Tuning:
    train: Function
    cell: str
    fields: dict[str, str]
    budget: dict[str, float]
    scale: tuple[float, float]
    stand_in_scale: tuple[float, float] | None = None
    prepare: Function | None = None
    bias: bool = False
    examples: int = 0
    shortcuts: Edit = field(default_factory=dict)


@dataclass(frozen=True)
class Assigned:
    """An exercise as it is declared."""

    name: str
    title: str
    parts: list[Part]
    see: str
    line: str
    tuning: Tuning | None = None


def task(function: Function, cases: Function, **options: Any) -> Task:
    """Declare a task. `cases(rng)` yields the driver's arguments, as tuples or dicts."""
    if not inspect.isfunction(function) or not function.__module__.startswith(PACKAGE):
        raise TypeError("task() takes a function or a method from this file, and then its cases")
    return _declared(function, Task(function, cases, _caller(), **options))


def exercise(name: str, title: str, *parts: Part, see: str = "") -> None:
    """Declare what `check(name)` judges. A task that is in no exercise is one by itself."""
    if not parts:
        raise ValueError(f"the exercise {name} has no parts")
    _file().setdefault(DECLARED, []).append(
        Assigned(_checked(name), title, [*parts], see, _caller())
    )


def tuned(name: str, title: str, *, needs: Sequence[Task] = (), **options: Any) -> Function:
    """Declare a tuned model, trained by the decorated function. The options are Tuning's."""

    def declare(train: Function) -> Function:
        parts, tuning = [one.part() for one in needs], Tuning(train, **options)
        declared = Assigned(_checked(name), title, parts, "", _caller(), tuning)
        _file().setdefault(DECLARED, []).append(declared)
        return train

    return declare


def module_of(function: Function) -> str:
    """Return the name, below cs231n, of the module that a solution becomes."""
    return function.__module__.removeprefix(f"{PACKAGE}.")


def _declared(function: Function, new: Task) -> Task:
    function.__globals__.setdefault(DECLARED, []).append(new)
    return new


def _checked(name: str) -> str:
    if not re.fullmatch(r"\w+", name):
        raise ValueError(f"an exercise's name has only letters, digits and _, unlike {name!r}")
    return name


def _frame() -> Any:
    """Return the innermost frame that is in a task's file."""
    frame = inspect.currentframe()
    while frame and not frame.f_globals["__name__"].startswith(PACKAGE):
        frame = frame.f_back
    return frame


def _file() -> dict[str, Any]:
    return _frame().f_globals


def _caller() -> str:
    frame = _frame()
    return f"{frame.f_code.co_filename}, line {frame.f_lineno}"
