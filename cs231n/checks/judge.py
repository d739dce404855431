"""Judge an exercise: gather the findings on each aspect into the parts of its rubric."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from . import conduct, lines, tuning, values
from .crashes import MISSING_MODULE
from .driving import resolve
from .exam import Exam
from .frozen import INPUTS, LOOPS, Exercise, Part
from .model import (
    Blocked,
    Crashed,
    Finding,
    Held,
    PartResult,
    Result,
    Unattempted,
    Unjudged,
    faults,
)
from .trial import OURS, Trial

NEEDS_MODULE = "The code needs a module that is missing."


def judge(exercise: Exercise, trial: Trial) -> Result:
    with np.errstate(all="ignore"):  # a wrong answer may well be infinite or NaN
        if exercise.tuned:
            exams = [exam_of(trial, part.task) for part in exercise.parts]
            only = _result("accuracy", "", 1, partial(tuning.judge, trial, exercise, exams))
            return Result(exercise.name, exercise.title, (only,))
        parts = []
        for part in exercise.parts:
            exam = exam_of(trial, part.task)
            check = partial(_findings, trial, exam, part)
            parts.append(_result(part.title, exam.function, part.weight, check))
    return Result(exercise.name, exercise.title, tuple(_with_section(parts, exercise.see)))


def exam_of(trial: Trial, key: str) -> Exam:
    if key not in trial.exams:
        trial.exams[key] = Exam(trial, key, judge_aspect)
    return trial.exams[key]


def judge_aspect(exam: Exam, aspect: str) -> Iterator[Finding]:
    if aspect in exam.task.rules:
        try:
            for found in resolve(exam.task.driver.source, exam.task.rules[aspect])(exam):
                yield exam.say(found) if isinstance(found, str) else found
        except Unjudged:
            raise
        except Exception as error:
            raise Held(OURS.format(f"in the rule for {aspect}")) from error
    elif aspect in exam.task.outputs:
        yield from values.explain(exam, aspect)
    elif aspect == INPUTS:
        yield from conduct.changed_inputs(exam)
    elif aspect == LOOPS:
        yield from conduct.loops(exam)
    else:
        yield from conduct.edge_cases(exam, aspect)


def _findings(trial: Trial, exam: Exam, part: Part) -> list[Finding]:
    task, aspects = exam.task, part.aspects or exam.aspects
    substance = [one for one in aspects if one in task.outputs or one in task.rules]
    found: list[Finding] = []
    for aspect in aspects:
        # Wrong values would fail the edge cases too, and one unexplained output the next.
        wrong = any(one in substance for one in aspects if one != aspect and not exam.is_right(one))
        if wrong and aspect not in (*substance, INPUTS, LOOPS):
            continue
        if aspect in task.outputs and any(not one.named for one in found):
            continue
        found += lines.located(exam, aspect, trial.searcher)
    if not substance and not faults(found):
        conduct.need_real_work(exam)
    return found + exam.inherited()


def _result(
    title: str, function: str, weight: float, check: Callable[[], Iterable[Finding]]
) -> PartResult:
    result = partial(PartResult, title, function, weight)
    try:
        findings = tuple(check())
    except Unattempted as where:
        return result("unattempted", reason=str(where))
    except Blocked as why:
        return result("blocked", reason=str(why))
    except Held as why:
        return result("held", reason=str(why))
    except Crashed as crash:
        if crash.finding.mistake == MISSING_MODULE:
            # It may well be installed on the student's machine, so this is no reason for a zero.
            return result("held", (crash.finding,), NEEDS_MODULE)
        return result("error", (crash.finding,))
    return result("wrong" if faults(findings) else "right", findings)


def _with_section(parts: list[PartResult], see: str) -> Iterator[PartResult]:
    """Say once, at the first mistake, where the task is taught."""
    for part in parts:
        if see and part.state == "wrong":
            first = faults(part.findings)[0]
            told = replace(first, hint=f"{first.hint} See {see}.".strip())
            part = replace(part, findings=tuple(told if f is first else f for f in part.findings))
            see = ""
        yield part
