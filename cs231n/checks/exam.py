"""One task's sitting: what is seen of the student's function, and what has been found so far.

Findings are made for one *aspect* at a time: one of the driver's outputs, one of the task's rules,
a group of its edge cases, its loops, or what it does to its inputs.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from . import crashes, helpers
from .compare import arrays_in, close, numbers
from .frozen import INPUTS, LOOPS, Arguments, Case, Mistake, Output, Task, WrongAnswers
from .model import Blocked, Crashed, Finding, Held, Kind, Unattempted, Unjudged, advice, faults
from .trial import OURS, Observation, Trial
from .untouched import is_untouched

Judge = Callable[["Exam", str], Iterable[Finding]]
WRITE_IT = "Write your code in the TODO region, and save the file."


class Exam:
    """A task's rules are given this. Most need only `cases` and `seen`."""

    def __init__(self, trial: Trial, key: str, judge: Judge, aided: bool = True) -> None:
        self.trial, self.key, self.task = trial, key, trial.tasks[key]
        self.function = self.task.driver.title or self.task.driver.function
        self.matched: set[int] = set()  # the rows of the wrong answers that explained something
        self.answered: set[str] = set()  # the faulty helpers that the judge has answered for
        self._judge, self._aided = judge, aided
        self._found: dict[str, list[Finding] | Unjudged] = {}

    def _unaided(self, key: str) -> "Exam":
        if (key, "unaided") not in self.trial.exams:
            self.trial.exams[key, "unaided"] = Exam(self.trial, key, self._judge, aided=False)
        return self.trial.exams[key, "unaided"]

    @property
    def cases(self) -> list[Case]:
        return self.task.cases

    @cached_property
    def observed(self) -> list[Observation]:
        """What was seen on each ordinary case, crashes included."""
        return self.observe_all(self.cases)

    @property
    def seen(self) -> list[Observation]:
        """The same, but a crash is raised."""
        for case, seen in zip(self.cases, self.observed, strict=True):
            if seen.crash:
                raise self.failure(seen, case)
        return self.observed

    def findings(self, aspect: str) -> list[Finding]:
        if aspect not in self._found:
            try:
                self._found[aspect] = list(self._judge(self, aspect))
            except Unjudged as failure:
                self._found[aspect] = failure
        if isinstance(found := self._found[aspect], Exception):
            raise found
        return found

    def is_right(self, aspect: str) -> bool:
        with suppress(Unjudged):
            return not faults(self.findings(aspect))
        return False

    # Observing

    def observe(self, case: Case | Arguments, mode: str = "") -> Observation:
        """Run the driver on one more case, which a rule may make up."""
        return self.observe_all([case if isinstance(case, Case) else Case(case, [], {})], mode)[0]

    def observe_all(self, cases: list[Case], mode: str = "") -> list[Observation]:
        unaided = self._once(cases, mode, partial(self.trial.observe, self.task.driver, mode=mode))
        return [self._with_help(*pair, mode) for pair in zip(cases, unaided, strict=True)]

    def _once(self, cases: list[Case], mode: str, run: Any) -> list[Observation]:
        args = [case.args for case in cases]
        key = self.key, mode, *map(id, args)
        if key not in self.trial.seen:
            self.trial.seen[key] = args, run(args)  # the arguments are kept, and so are their ids
        return self.trial.seen[key][1]

    def _with_help(self, case: Case, seen: Observation, mode: str) -> Observation:
        if not self._aided or (not seen.crash and (mode or self.passes(case, seen))):
            return seen
        listed = self.task.driver.helpers
        if not any(self._excuses(key) for key in listed if key in seen.called):
            return seen
        aided = self.trial, self.task, case.args, mode, list(filter(self._excuses, listed))
        (seen,) = self._once([case], f"aided {mode}", lambda _: [helpers.aided(*aided)])
        self.answered |= seen.answered
        return seen

    def _excuses(self, helper: str) -> bool:
        """Two functions that each leave the work to the other must not both be excused."""
        exam = self._unaided(helper)
        circular = any(self.key in seen.relies_on for seen in exam.observed)
        return not circular and not all(exam.is_right(one) for one in exam.aspects if one != LOOPS)

    def helper_loops(self) -> bool:
        """Say whether a helper that it calls has a loop, which is charged there."""
        called = (key for key in self.task.driver.helpers if key in self.observed[0].relies_on)
        exams = (self._unaided(key) for key in called if self._aided)
        return any(one.task.growth and not one.is_right(LOOPS) for one in exams)

    # Comparing

    @cached_property
    def aspects(self) -> list[str]:
        task, groups = self.task, [case.aspect for case in self.task.edges]
        listed = [*task.outputs, *task.rules, *groups, INPUTS, *[LOOPS] * bool(task.growth)]
        return list(dict.fromkeys(listed))

    @cached_property
    def variant(self) -> int:
        """Which of the accepted versions of the solution the student's is nearest to."""
        variants, pairs = len(self.cases[0].expected), (self.cases, self.observed)

        def right(at: int) -> int:
            seen = zip(*pairs, strict=True)
            return sum(self.gives(c, one, name, at) for c, one in seen for name in c.expected[at])

        return max(range(variants), key=right) if variants > 1 else 0

    def gives(self, case: Case, seen: Observation, name: str, variant: int | None = None) -> bool:
        at = self.variant if variant is None else variant
        return gives(self.task, case, name, seen.values.get(name), at)

    def passes(self, case: Case, seen: Observation) -> bool:
        """Say whether all is plainly right, which cannot be known of a made-up case."""
        clean = not (seen.crash or seen.changed or seen.slips)
        return clean and any(
            expected and all(self.gives(case, seen, name, at) for name in expected)
            for at, expected in enumerate(case.expected)
        )

    def read(self, case: Case, seen: Observation, name: str) -> np.ndarray | None:
        return read(self.task, case, name, seen.values.get(name))

    @property
    def wrong_answers(self) -> WrongAnswers | None:
        wrong = self.task.wrong
        shared = self.trial.tasks[wrong].wrong if isinstance(wrong, str) and wrong else wrong
        return shared if isinstance(shared, WrongAnswers) else None

    # Speaking

    def say(self, name: str, detail: str = "", **fields: Any) -> Finding:
        """Return the finding for one of the task's mistakes. `fields` fill in its message."""
        found = self.word(name, self.task.mistakes[name], detail=detail)
        return replace(found, message=found.message.format(**fields)) if fields else found

    def word(
        self, name: str, default: Mistake, output: Output | None = None, detail: str = ""
    ) -> Finding:
        """Word a finding. The task's own mistake of that name, if it has one, has the last word."""
        mistake = self.task.mistakes.get(name, default)
        message = (mistake.message or default.message).replace("{it}", output.it if output else "")
        message = message.replace("{function}", self.function)
        kind: Kind = mistake.kind or default.kind or (output.kind if output else self.task.kind)
        hint = mistake.hint or default.hint or (output.hint if output else "")
        credit = 1.0 if kind == "advice" else mistake.credit
        named = not name.endswith("unexplained")
        return Finding(kind, self.task.prefix + name, message, hint, detail, credit, named)

    def inherited(self) -> list[Finding]:
        """Return the advice that faulty helpers were answered for, if any were."""
        if not self.answered:
            return []
        message = f"{self.function} also depends on your {_listed(self.answered)}."
        hint = "What is wrong there costs nothing here, but will spoil the results until mended."
        return [advice(f"{self.task.prefix}inherits", message, hint)]

    def wait_for_helpers(self, *observations: Observation) -> None:
        if waiting := {key for seen in observations for key in seen.unanswered}:
            raise Blocked(f"It relies on your {_listed(waiting)}, which must be right first.")

    def untouched(self, raised: bool = False) -> bool:
        with suppress(Crashed, Held):
            return self.trial.run(is_untouched, vars(self.task.driver), raised) is True
        return False

    def failure(self, seen: Observation, case: Case) -> Unjudged:
        """Say what a crash means, and whose it is."""
        self.wait_for_helpers(seen)
        finding = crashes.explain(seen.crash, case.sizes)
        crash = seen.crash if finding.mistake != "tampering" else {}
        if finding.mistake == "stopped" and self._aided:
            for key in self.task.driver.helpers:
                if self._unaided(key).observed[0].crash == crash:
                    return Blocked(f"{_listed({key})} must finish first.")
        if crash.get("type") == "NotImplementedError":
            return self._at_a_todo(finding, str(crash.get("function")))
        if "type" not in crash:
            return Crashed(finding)
        if not crash.get("loading") and not finding.environmental and self.untouched():
            return Unattempted(WRITE_IT)
        if "place" in crash or finding.mistake in ("crash_renamed", "crash_arguments"):
            return Crashed(finding)
        # The driver itself failed, on what the function returned.
        if crash.get("returned") in self.task.forms:
            return Held(OURS.format("in the task's driver"))
        hint = "Does it end in a return, with all that the docstring lists, in that order?"
        mistake = Mistake(
            "{function} does not give what its docstring asks for.", hint, kind="shape"
        )
        return Crashed(self.word("type", mistake, detail=finding.detail))

    def _at_a_todo(self, finding: Finding, function: str) -> Unjudged:
        if self.untouched(raised=True):
            return Unattempted(
                "Put your code in place of the TODO's raise line, and save the file."
            )
        if function not in (self.task.driver.function, "None"):
            other = (
                function if any(k.endswith(f":{function}") for k in self.trial.tasks) else "code"
            )
            return Blocked(f"It uses {other}, which still stops at the raise line of a TODO.")
        message = "Your code stops at the raise line of a TODO."
        hint = "Delete that line once your own code for that TODO is in place."
        return Crashed(
            replace(finding, mistake="raise_left", message=message, hint=hint, named=True)
        )


def read(task: Task, case: Case, name: str, value: Any) -> np.ndarray | None:
    """Return a yielded value as it is compared: as floats, less the output's baseline."""
    array, expected = numbers(value), case.expected[0].get(name) if case.expected else None
    if array is None or expected is None:
        return array
    if expected.ndim == 0 and array.size == 1:
        array = array.reshape(())
    while task.kept_axes and array.ndim > expected.ndim and len(array) == 1:
        array = array[0]
    if (baseline := task.outputs[name].baseline) is not None and array.shape == expected.shape:
        with suppress(IndexError, ValueError):  # an edge case may have other arguments
            array = array - list(arrays_in(case.args))[baseline]
    return np.asarray(array)


def gives(task: Task, case: Case, name: str, value: Any, variant: int) -> bool:
    yours = read(task, case, name, value)
    expected = read(task, case, name, case.expected[variant][name])
    tolerance = max(task.tolerance, 1e-3) if case.exposes else task.tolerance
    if yours is None or expected is None:
        return False
    # Where all should be 0, rounding leaves nothing to be relative to.
    zeros = not expected.any() and yours.shape == expected.shape and (np.abs(yours) < 1e-6).all()
    return bool(zeros) or close(yours, expected, tolerance)


def _listed(keys: set[str]) -> str:
    names = sorted(key.partition(":")[2] for key in keys)
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
