"""A task as the judge gets it: a driver, words and numbers, but no solution.

`grader.tasks` makes these from a task's file. Those for the public cases are stored in `tasks/`.
"""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable
from dataclasses import dataclass, field, is_dataclass
from functools import cached_property
from typing import Any

import numpy as np

from . import wire
from .model import Kind

FOLDER = "cs231n/checks/tasks"
Arguments = dict[str, Any]  # what a driver is called with, by name

# What can be judged of any task, beside its outputs and its own rules.
INPUTS, LOOPS, EDGES = "inputs", "loops", "edge cases"


@dataclass(frozen=True)
class Driver:
    """All that a worker needs to put a function through its paces."""

    module: str  # below cs231n, such as "classifiers.softmax"
    function: str  # such as "adam" or "TwoLayerNet.loss"
    source: str  # the part of the task's file that the driver and the rules use
    name: str  # of the driver in that source, or "module:name" for one of the engine's
    helpers: list[str] = field(default_factory=list)  # the keys of other tasks that it may call
    may_change: list[str] = field(default_factory=list)  # arguments that may be changed in place
    given: list[str] = field(default_factory=list)  # the stub's statements, by their first lines
    title: str = ""  # a method's own name, where that is enough to tell it


@dataclass(frozen=True)
class Mistake:
    message: str  # "{function}" becomes the function's name, and "{it}" the output's
    hint: str = ""
    credit: float = 0.0
    kind: Kind | None = None  # by default, that of the output where it shows
    omission: bool = False  # something is left out, so there is no line to point at


@dataclass(frozen=True)
class Output:
    """One of the arrays that a driver yields."""

    subject: str  # opens a sentence about it, such as "The data part of your loss"
    kind: Kind
    it: str
    term: str = ""  # if it is one term of a sum: opens the names of its mistakes
    hint: str = ""
    baseline: int | None = None  # the case's array, by position, from which it is a small change


@dataclass(frozen=True, eq=False)
class Case:
    args: Arguments
    expected: list[dict[str, np.ndarray]]  # the outputs of the solution, then of accepted variants
    sizes: dict[str, float]  # N, D, C and the like, and the arguments that are plain numbers
    exposes: str = ""  # for an edge case, the mistake that failing it shows
    aspect: str = ""
    only_if_right: bool = False  # a mistake in the formula may fail it too


@dataclass(frozen=True)
class WrongAnswers:
    """A few numbers, enough to know it by, for each output of each edited solution."""

    mistakes: list[list[str]]  # of each row
    edits: list[list[int]]  # of each row, by position among the task's edits
    packed: str

    @classmethod
    def of(cls, mistakes: list[list[str]], edits: list[list[int]], rows: Any) -> "WrongAnswers":
        packed = b64encode(zlib.compress(np.array(rows, "<f4").tobytes())).decode()
        return cls(mistakes, edits, packed)

    @cached_property
    def numbers(self) -> np.ndarray:
        return np.frombuffer(zlib.decompress(b64decode(self.packed)), "<f4").astype(float)


@dataclass(frozen=True)
class Task:
    driver: Driver
    outputs: dict[str, Output]
    rules: dict[str, str]  # by aspect, the name of the function that judges it
    mistakes: dict[str, Mistake]
    cases: list[Case]
    spare: list[Case]  # never decide the verdict, but tell one cause from another
    edges: list[Case]
    growth: dict[str, Arguments]  # a small input, named "", and a larger one along each axis
    tolerance: float
    kind: Kind  # of a finding that belongs to no output
    prefix: str = ""  # of its mistakes' names
    kept_axes: bool = False  # leading axes of length 1 are forgiven
    forms: list[str] = field(default_factory=list)  # of what the solution returns
    helper_calls: list[list[Any]] = field(default_factory=list)  # key, arguments, result
    stages: Any = ()  # (n, 3): summaries of the arrays that the solution makes on the first case
    wrong: WrongAnswers | str = ""  # or the key of a task whose wrong answers it shares


@dataclass(frozen=True)
class Part:
    """One line of the rubric."""

    title: str
    weight: float
    task: str  # a task's key: "module:function"
    aspects: list[str]  # none stands for all of them


@dataclass(frozen=True)
class TunedModel:
    """A model whose settings are plain numbers in a notebook, worth the accuracy they reach."""

    cell: str
    fields: dict[str, str]  # each setting's kind: "rate", "size" or "count"
    budget: dict[str, float]  # the most for a setting, or for a product such as "a * b"
    scale: list[float]  # the accuracies for no points, and for all
    stand_in_scale: list[float]
    trainer: Driver
    prepare: str = ""  # the function that turns images into features, if there is one
    bias: bool = False  # rows of pixels end in a 1
    examples: int = 0  # if not 0, train and measure on this many training images


@dataclass(frozen=True)
class Exercise:
    """What one `check("name")` judges. Its points are shared among its parts by weight."""

    name: str
    title: str
    module: str  # the file's name without ".py"; empty if the work is in the notebook
    parts: list[Part]  # for a tuned model, the code that must work first
    see: str = ""  # where it is taught
    tuned: TunedModel | None = None


TYPES = {
    kind.__name__: kind
    for kind in (Driver, Mistake, Output, Case, WrongAnswers, Task, Part, TunedModel, Exercise)
}


def tagged(value: Any) -> Any:
    """Turn these types into plain data."""
    if is_dataclass(value):
        fields = {name: tagged(getattr(value, name)) for name in value.__dataclass_fields__}
        return {"__type__": type(value).__name__, **fields}
    if isinstance(value, dict):
        return {key: tagged(item) for key, item in value.items()}
    return [tagged(item) for item in value] if isinstance(value, list) else value


def untagged(value: Any) -> Any:
    if isinstance(value, dict):
        fields = {key: untagged(item) for key, item in value.items()}
        return TYPES[fields.pop("__type__")](**fields) if "__type__" in fields else fields
    nested = isinstance(value, list) and value and not isinstance(value[0], str | int)
    return [untagged(item) for item in value] if nested else value


def read(files: Iterable[bytes]) -> tuple[dict[str, Exercise], dict[str, Task]]:
    """Return the exercises, by name, and the tasks, by key, that these files store."""
    exercises: dict[str, Exercise] = {}
    tasks: dict[str, Task] = {}
    for content in files:
        stored = untagged(wire.decode(content))
        exercises |= stored["exercises"]
        tasks |= stored["tasks"]
    return exercises, tasks


def path_of(key: str) -> str:
    """Return the path in a handout of a task's module."""
    return f"cs231n/{key.partition(':')[0].replace('.', '/')}.py"
