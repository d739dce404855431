"""Run a task's driver on its solution and keep only the numbers."""

import ast
import hashlib
import inspect
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from cs231n.checks import driving, frozen, loading, probes, wire
from cs231n.checks.compare import arrays_in, close, numbers
from cs231n.checks.conduct import GROWTH
from cs231n.checks.frozen import Arguments, Case, Driver, Output
from cs231n.checks.stages import stages
from cs231n.checks.trial import Observation, Trial
from cs231n.checks.untouched import definition, statements
from grader.errors import GraderError

from .authoring import PACKAGE, Function, Planted, Rng, Task
from .editing import DoesNotApply, Solutions


def reference(function: Function) -> str:
    """Return the name by which the judge finds a driver, a rule or a trainer."""
    own = function.__module__.startswith(PACKAGE)
    return function.__name__ if own else f"{function.__module__}:{function.__name__}"


class Freezer:
    def __init__(self, task: Task, solutions: Solutions, seed: str) -> None:
        self.task, self.solutions, self.seed = task, solutions, seed
        self.file = solutions.files[task.module]
        self.trial = Trial(solutions.run, {})
        source = self.file.shipped(filter(None, [task.driver, *task.rules.values()]))
        name = reference(task.driver or driving.call)
        self.driver = Driver(task.module, task.function.__qualname__, source, name)
        self.driver = replace(self.driver, may_change=list(task.may_change))

    def freeze(self) -> frozen.Task:
        """Return all but the wrong answers, which take far longer."""
        task = self.task
        cases = self._solved([*task.cases(self._rng("cases"))])
        if not cases:
            raise GraderError(f"{task.line}: the task has no cases.")
        edges = [
            replace(case, exposes=one.exposes, aspect=one.aspect, only_if_right=one.only_if_right)
            for at, one in enumerate(task.edges)
            for case in self._solved([one.case(self._rng(f"edge {at}"))])
        ]
        stub = definition(ast.parse(self.file.stub), self.driver.function)
        namesakes = Counter(one.function.__name__ for one in self.file.tasks if not one.label)
        driver = replace(
            self.driver,
            helpers=[one.key for one in self._helpers(cases[0])],
            title=task.label or task.function.__name__ * (max(namesakes.values(), default=0) < 2),
            given=sorted(statements(stub)),
        )
        reports = [seen.report for seen in self._observed([case.args for case in cases])]
        return frozen.Task(
            driver,
            {name: self._output(name, cases) for case in cases for name in case.expected[0]},
            {aspect: reference(rule) for aspect, rule in task.rules.items()},
            dict(task.mistakes),
            cases,
            self._solved([*task.spare(self._rng("spare"))]) if task.spare else [],
            edges,
            self._growth(),
            task.tolerance,
            task.kind,
            task.prefix,
            task.kept_axes,
            sorted({form for report in reports for form in report["forms"]}),
            wrong=task.like.key if task.like else "",
        )

    def helper_calls(self, made: frozen.Task) -> list[list[Any]]:
        """Return each call to a helper that the solution, or an accepted version of it, makes."""
        calls: dict[bytes, list[Any]] = {}
        inputs = [case.args for case in made.cases + made.edges] if made.driver.helpers else []
        for edits in ([], *([one] for one in self.task.accepted)) if inputs else ():
            with self.edited(edits):
                for seen in self.trial.observe(made.driver, inputs, answers=[[], []]):
                    calls |= {wire.encode(call): call for call in seen.report["calls"]}
        return list(calls.values())

    def stages(self, made: frozen.Task) -> np.ndarray:
        with loading.using(self.solutions.modules), probes.keeping_random_state(), probes.quietly():
            by_line = stages(made.driver, made.cases[0].args, rows=True) if made.outputs else {}
        return np.array(sorted({one for made in by_line.values() for one in made}), np.float32)

    @contextmanager
    def edited(self, planted: Sequence[Planted]) -> Iterator[None]:
        function = (self.task.like or self.task).function
        try:
            with self.solutions.edited(function, [one.edit for one in planted]):
                yield
        except DoesNotApply as text:
            why = f"no line of the solution holds {str(text)!r}, which this edit would replace"
            raise GraderError(f"{planted[-1].line}: {why}.") from None
        except SyntaxError as error:
            why = f"this edit makes a line that is not Python: {(error.text or '').strip()}"
            raise GraderError(f"{planted[-1].line}: {why}") from None

    def _rng(self, purpose: str) -> Rng:
        key = (self.task.like or self.task).key
        digest = hashlib.sha256(f"{self.seed}/{key}/{purpose}".encode()).digest()
        return Rng(np.frombuffer(digest, "<u4"))

    def _arguments(self, case: Any) -> Arguments:
        """Name a case's arguments, and give them the types that a worker would get."""
        if not isinstance(case, dict):
            names = list(inspect.signature(self.task.driver or self.task.function).parameters)
            values = case if isinstance(case, tuple) else (case,)
            case = dict(zip(names[bool(self.task.driver) :], values, strict=False))
        return wire.decode(wire.encode(case))

    def _observed(self, inputs: list[Arguments], line: str = "") -> list[Observation]:
        observed = self.trial.observe(self.driver, inputs)
        for crash in (seen.crash for seen in observed if seen.crash):
            at = crash.get("place", [0, crash.get("driver")])[1]
            line = line or (f"{self.file.path}, line {at}" if at else self.task.line)
            raise GraderError(f"{line}: with the solution, {crash['type']}: {crash['text']}")
        return observed

    def _solved(self, drawn: list[Any]) -> list[Case]:
        inputs = list(map(self._arguments, drawn))
        versions = [self._observed(inputs)]
        for one in self.task.accepted if not self.task.like else ():
            with self.edited([one]):
                versions.append(self._observed(inputs, one.line))
        cases = []
        for at, args in enumerate(inputs):
            # A dict is for a rule to read, and is not compared.
            arrays = (
                {name: numbers(value) for name, value in version[at].values.items()}
                for version in versions
            )
            expected = [{k: v for k, v in one.items() if v is not None} for one in arrays]
            cases.append(Case(args, expected, self._sizes(args)))
        return cases

    def _sizes(self, args: Arguments) -> dict[str, float]:
        sizes = {name: value for name, value in args.items() if isinstance(value, int | float)}
        for name, letters in self.task.axes.items():
            if np.ndim(args.get(name, 0)) >= len(letters):
                sizes |= dict(zip(letters, np.shape(args[name]), strict=False))
        return sizes

    def _growth(self) -> dict[str, Arguments]:
        if not self.task.growth:
            return {}
        draw, sizes = self.task.growth
        grown = {"": sizes} | {name: sizes | {name: sizes[name] + GROWTH} for name in sizes}
        return {
            name.replace("_", " "): self._arguments(draw(self._rng("growth"), **each))
            for name, each in grown.items()
        }

    def _output(self, name: str, cases: list[Case]) -> Output:
        def is_near(at: int, case: Case) -> bool:
            expected, given = case.expected[0].get(name), [*arrays_in(case.args)][at:][:1]
            if expected is None or not given or given[0].dtype.kind != "f" or not given[0].ndim:
                return False
            alike = given[0].shape == expected.shape[-given[0].ndim :]
            return alike and 0 < np.abs(expected - given[0]).max() < 0.2 * np.abs(expected).max()

        # If it is a small change to an argument, the tolerance must be taken from that change.
        positions = range(len([*arrays_in(cases[0].args)]))
        baseline = next((at for at in positions if all(is_near(at, one) for one in cases)), None)
        subject = "The result of {function}" if name == "result" else f"In {{function}}, {name}"
        if baseline is not None:
            subject = f"The change that {{function}} makes to {name.replace('result', 'its input')}"
        wording: dict[str, Any] = {
            "subject": subject,
            "kind": self.task.kind,
            "it": name,
            "baseline": baseline,
        }
        return Output(**wording | self.task.outputs.get(name, {}))

    def _helpers(self, case: Case) -> Iterator[Task]:
        """Yield the plain functions of the other tasks, in this file and in those it imports."""
        for other in (one for file in self.solutions.imported_by(self.file) for one in file.tasks):
            chosen = self.task.helpers is None or other.function in self.task.helpers
            plain = other.function.__qualname__.isidentifier() and not other.label
            itself = other.function is self.task.function
            if chosen and plain and not itself and not self._same_answer(other, case):
                yield other

    def _same_answer(self, other: Task, case: Case) -> bool:
        """Answering for the naive version of a function would give the vectorized one away."""
        if other.cases is not self.task.cases:
            return False
        (seen,) = self.trial.observe(Freezer(other, self.solutions, "").driver, [case.args])
        expected = case.expected[0].items()
        return all(close(numbers(seen.values.get(name)), value) for name, value in expected)
