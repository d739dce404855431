"""Say what is wrong with one output: its form, then its shape, then its values."""

from dataclasses import replace

import numpy as np

from . import crashes
from .causes import causes
from .compare import example, numbers
from .exam import WRITE_IT, Exam
from .frozen import Arguments, Case, Mistake
from .model import Blocked, Finding, Kind, Unattempted
from .trial import Observation

BY_HAND = "Work this example by hand, and print your own steps beside it."


def explain(exam: Exam, name: str) -> list[Finding]:
    """Return the findings on an output. A rule that revises them starts from this."""
    pairs = zip(exam.cases, exam.observed, strict=True)
    wrong = [
        (case, seen)
        for case, seen in pairs
        if name in case.expected[0] and not exam.gives(case, seen, name)
    ]
    slips = {seen.slips.get(name, "") for seen in exam.observed} & exam.task.mistakes.keys()
    found = [exam.word(slip, Mistake(""), exam.task.outputs[name]) for slip in sorted(slips)]
    if not (wrong or found):
        return []
    crashed = any(seen.crash for _, seen in wrong)
    if not crashed and _is_stub(exam):
        raise Unattempted(WRITE_IT)
    nothing_left = found and any(seen.values.get(name) is None for _, seen in wrong)
    if not wrong or (not crashed and (nothing_left or any(not one.credit for one in found))):
        return found
    return found + (causes(exam, name) or [_no_cause(exam, name, wrong)])


def _is_stub(exam: Exam) -> bool:
    """A stub may come with some results given, but leaves the rest as zeros or None."""
    for case, seen in zip(exam.cases, exam.observed, strict=True):
        for name in case.expected[0]:
            array = numbers(seen.values.get(name))
            if array is not None and array.any() and not exam.gives(case, seen, name):
                return False
    return exam.untouched()


def _no_cause(exam: Exam, name: str, wrong: list[tuple[Case, Observation]]) -> Finding:
    """State what was observed, and no more."""
    output = exam.task.outputs[name]

    def word(what: str, how: str, hint: str, detail: str = "", kind: Kind | None = None) -> Finding:
        label = f"{name.replace(' ', '_')}_{what}" if output.term else what
        return exam.word(label, Mistake(f"{output.subject} {how}.", hint, 0, kind), output, detail)

    exam.wait_for_helpers(*exam.observed)
    for case, seen in wrong:
        if seen.crash:
            raise exam.failure(seen, case)
    for case, seen in wrong:
        if name not in seen.values:
            raise Blocked("What it builds on must be right first.")
        yours, expected = exam.read(case, seen, name), case.expected[0][name]
        if yours is None:
            hint = "Is it given a value, and is that returned?"
            return word("type", "is not made of numbers", hint, kind="shape")
        if yours.shape != expected.shape:
            hint = "Print the shape after each step, and compare the last with the docstring."
            detail = f"The shape should be {expected.shape}; yours is {yours.shape}."
            return replace(word("shape", "has the wrong shape", hint, detail, "shape"), named=False)
        if not np.isfinite(yours).all():
            finding = word("not_finite", "is NaN or infinite, even for small, ordinary numbers", "")
            if (step := first_overflow(exam, case)) is None:
                return replace(finding, named=False)
            message = f"{finding.message} {step.message.partition('. ')[2]}".strip()
            return replace(step, kind=finding.kind, message=message)

    every = [np.ravel(seen[name]).astype(float) for _, seen in wrong]
    flat = np.concatenate(every)
    if len(wrong) == len(exam.cases) > 1 and np.ptp(flat) <= 1e-12 * np.abs(flat).max():
        hint = "Do the arguments reach it, or do they cancel on the way?"
        return word("constant", "is one and the same number, whatever it is given", hint)
    spare = [(case, exam.observe(case)) for case in exam.task.spare if name in case.expected[0]]
    failed = [pair for pair in spare if not (pair[1].crash or exam.gives(*pair, name))]
    smallest = min(failed + wrong, key=lambda pair: _size(pair[0]))
    detail = small_example(exam, *smallest, name)
    return word("unexplained", "is wrong", output.hint or BY_HAND, detail)


def first_overflow(exam: Exam, case: Case | Arguments) -> Finding | None:
    """Find the step at which the numbers stop being finite."""
    crash = exam.observe(case, "strict").crash
    return crashes.explain(crash, getattr(case, "sizes", {})) if crash else None


def small_example(exam: Exam, case: Case, seen: Observation, name: str) -> str:
    if (yours := numbers(seen.values.get(name))) is None:
        return ""
    given = {key: value for key, value in case.args.items() if numbers(value) is not None}
    return example(given if _size(case) <= 40 else {}, case.expected[exam.variant][name], yours)


def _size(case: Case) -> int:
    return sum(array.size for array in map(numbers, case.args.values()) if array is not None)
