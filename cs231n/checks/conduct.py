"""Beyond its formula: how a function treats its arguments, edge cases and larger inputs."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from . import crashes, values
from .compare import numbers
from .exam import Exam
from .frozen import Case, Mistake
from .model import Blocked, Finding, Unjudged, faults

IN_PLACE = "Operators like -= and /= work in place, and a new name for an array is no copy."
WHOLE_ARRAYS = (
    "Comprehensions, map, np.vectorize and np.apply_along_axis are loops too, and so is a call "
    "to a function that loops. Work on whole arrays at once."
)
GROWTH = 16  # items that are added along an axis, to see whether Python's work grows with it


def changed_inputs(exam: Exam) -> Iterator[Finding]:
    pairs = list(zip(exam.cases, exam.observed, strict=True))
    if all(seen.crash for _, seen in pairs):
        raise exam.failure(pairs[0][1], pairs[0][0])
    names = [name for name in exam.cases[0].args if any(name in seen.changed for _, seen in pairs)]
    if names:
        message = f"{{function}} changes the caller's {' and '.join(names)}."
        finding = exam.word("changes_input", Mistake(message, IN_PLACE, 0.8, "mutation"))
        case = next(case for case, seen in pairs if seen.changed)
        refusal = crashes.explain(exam.observe(case, "read-only").crash, {})
        yield at_line_of(finding, refusal if "read-only" in refusal.detail else None)


def edge_cases(exam: Exam, aspect: str) -> Iterator[Finding]:
    """Report the first failure of each kind, which may be the cause of the rest.

    So a task lists first the edge cases that differ from the ordinary ones in the fewest ways.
    """
    right = [name for name in exam.task.outputs if exam.is_right(name)]
    if not right and any(seen.crash for seen in exam.observed):
        exam.seen  # noqa: B018 (this raises the crash)
    kinds = set()
    for case in exam.task.edges:
        finding = exam.say(case.exposes)
        too_soon = case.only_if_right and not set(case.expected[0]) <= set(right)
        if case.aspect != aspect or finding.kind in kinds or too_soon:
            continue
        if (detail := failure(exam, case, right)) is not None:
            kinds.add(finding.kind)
            # A helper that could not be answered for may be the cause, and has been charged.
            if not exam.observe(case).unanswered:
                step = values.first_overflow(exam, case)
                yield at_line_of(replace(finding, detail=detail), step)


def failure(exam: Exam, case: Case, right: list[str]) -> str | None:
    """Return what can be shown of a failure on this case, or None. Only `right` outputs count."""
    seen = exam.observe(case)
    if seen.crash:
        if any(one.crash for one in exam.observed):  # it needs no edge case to crash
            return None
        finding = crashes.explain(seen.crash, case.sizes)
        return finding.detail or finding.message
    for name, expected in case.expected[0].items():
        if name in right and not exam.gives(case, seen, name):
            return values.small_example(exam, case, seen, name) if expected.size <= 40 else ""
        usable = exam.observed[0].values.get(name) is not None
        if usable and name in seen.values and seen[name] is None:
            return ""
    return None


def at_line_of(finding: Finding, other: Finding | None) -> Finding:
    return crashes.located(finding, other and [other.file, other.line, other.source])


def loops(exam: Exam) -> Iterator[Finding]:
    if (looped := looped_axes(exam)) and not exam.helper_loops():
        axes = " and the ".join(looped)
        message = f"Python does more work as the {axes} grow in number: that is a loop."
        finding = exam.word("loops", Mistake(message, WHOLE_ARRAYS, 0, "loops"))
        yield crashes.located(finding, next(iter(looped.values())))


def looped_axes(exam: Exam, *only: str) -> dict[str, Any]:
    """Return the axes along which Python's steps grow, each with the first line that repeats.

    No clock is used, so the answer is the same on any machine.
    """
    exam.seen  # noqa: B018 (this raises a crash)
    smallest, *axes = exam.task.growth
    axes = [axis for axis in axes if axis in only or not only]
    cases = [Case(exam.task.growth[axis], [], {}) for axis in (smallest, *axes)]
    base, *larger = exam.observe_all(cases, "count")
    if base.crash:
        raise exam.failure(base, cases[0])
    looped = {}
    for axis, seen in zip(axes, larger, strict=True):
        if seen.crash:  # an edge case reports it
            continue
        before, after = _counts(base.steps), _counts(seen.steps)
        # A loop takes a step for each item added; a branch that depends on the size takes a few.
        if not after or sum(after.values()) - sum(before.values()) >= GROWTH / 2:
            grown = (at for at, count in after.items() if count - before.get(at, 0) >= GROWTH / 2)
            looped[axis] = list(next(grown, ()))
    return looped


def _counts(steps: Any) -> dict[tuple[Any, ...], int]:
    with suppress(TypeError, ValueError, OverflowError):
        return {tuple(place): int(count) for place, count in steps}
    return {}


def _is_slip(finding: Finding) -> bool:
    unusable = finding.kind == "shape" and not finding.credit
    return finding.named and not unusable and not finding.mistake.endswith("constant")


def _has_numbers(exam: Exam, name: str) -> bool:
    seen = exam.observed + list(map(exam.observe, exam.task.spare))
    arrays = [numbers(one.values.get(name)) for one in seen]
    finite = [one for one in arrays if one is not None and np.isfinite(one).all()]
    return len(finite) >= len(exam.cases) and any(one.any() for one in finite)


def need_real_work(exam: Exam) -> None:
    """Withhold points from a function that computes nothing like the answer.

    Some output must be right, or wrong in a way that has a name. A penalty alone is not enough.
    """
    task, failures = exam.task, []
    main = [name for name, output in task.outputs.items() if output.kind != "penalty"]
    for name in main or task.rules:
        try:
            found = faults(exam.findings(name))
        except Unjudged as failure:
            failures.append(failure)
            continue
        if not found or (all(map(_is_slip, found)) and (not main or _has_numbers(exam, name))):
            return
    if len(failures) == len(main or task.rules):
        raise failures[0]
    raise Blocked("What it computes must come close to the answer first.")
