"""Prove a task before it is handed out. Each proof yields what is wrong, with its line."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

import numpy as np

from cs231n.checks import conduct, frozen, wire
from cs231n.checks.compare import arrays_in, close
from cs231n.checks.exam import Exam
from cs231n.checks.fitting import WIDTH, agree
from cs231n.checks.judge import judge_aspect
from cs231n.checks.model import Crashed, Finding, Held, Unjudged, faults
from cs231n.checks.probes import describe
from cs231n.checks.trial import Trial

from .authoring import Planted
from .files import REGION, emptied
from .freezing import Freezer


def flaws(freezer: Freezer, tasks: Mapping[str, frozen.Task]) -> Iterator[str]:
    task, made = freezer.task, tasks[freezer.task.key]
    source = freezer.solutions.sources.get(task.function, "")
    if not REGION.search(source):
        yield f"{task.line}: {task.function.__name__} has no START and END OF YOUR CODE lines."
        return
    if not (made.outputs or made.rules):
        yield f"{task.line}: the driver yields no numbers, and there is no rule."
    if _drawn(freezer.freeze()) != _drawn(made):
        yield f"{task.line}: the cases differ from run to run. Draw every number from rng."
    yield from _unknown_names(freezer, made)
    for one in [Planted("", {}, task.line), *(() if task.like else task.accepted)]:
        with freezer.edited([one]):
            if found := _found(freezer, tasks):
                yield f"{one.line}: this right answer does not pass. {found[0].message}"
    yield from _doing_nothing(freezer, tasks, source)
    for one in () if task.like else task.planted:
        with freezer.edited([one]):
            found = _found(freezer, tasks)
        own = [each for each in found if each.mistake == task.prefix + one.mistake]
        edit = f"{one.line}: the edit {dict(one.edit)} for {one.mistake}"
        if not (own or faults(found)):
            yield f"{edit} gives the right answer on every case. Add a case that exposes it."
        elif not own and all(each.certain for each in found):
            yield f"{edit} cannot be told from another mistake. It gets: {found[0].message}"
    yield from _twins(freezer, made)


def _drawn(made: frozen.Task) -> bytes:
    return wire.encode([case.args for case in made.cases + made.spare + made.edges])


def _twins(freezer: Freezer, made: frozen.Task) -> Iterator[str]:
    """Find two mistakes that give the same numbers in every output."""
    if not isinstance(made.wrong, frozen.WrongAnswers) or not made.wrong.edits:
        return
    singles = [freezer.task.planted[row[0]] for row in made.wrong.edits if len(row) == 1]
    rows = made.wrong.numbers.reshape(len(made.wrong.edits), -1, WIDTH)[: len(singles)]
    for at, one in enumerate(singles):
        with np.errstate(all="ignore"):
            same = np.flatnonzero(agree(rows[at], rows[:at], made.tolerance).all(axis=1))
        for other in {singles[n].mistake for n in same if np.isfinite(rows[at]).all()} - {
            one.mistake
        }:
            yield f"{one.line}: an edit for {one.mistake} gives the same numbers as {other}."


def _exam(freezer: Freezer, tasks: Mapping[str, frozen.Task]) -> Exam:
    return Exam(Trial(freezer.solutions.run, tasks), freezer.task.key, judge_aspect, aided=False)


def _found(freezer: Freezer, tasks: Mapping[str, frozen.Task]) -> list[Finding]:
    """Judge the solution as it now stands. Advice counts if it is one of the task's own."""
    exam, found = _exam(freezer, tasks), []
    for aspect in exam.aspects:
        try:
            with np.errstate(all="ignore"):
                found += exam.findings(aspect)
        except Crashed as crash:
            found.append(crash.finding)
        except Unjudged as why:
            cause = _where(why.__cause__, freezer) if isinstance(why, Held) else ""
            found.append(Finding("error", "", f"{why} {cause}".strip()))
    planted = {freezer.task.prefix + one.mistake for one in freezer.task.planted}
    return [one for one in found if one.kind != "advice" or one.mistake in planted]


def _where(error: BaseException | None, freezer: Freezer) -> str:
    if error is None:
        return ""
    crash = describe(error)
    return f"{freezer.file.path}, line {crash.get('driver')}: {crash['type']}: {crash['text']}"


def _doing_nothing(
    freezer: Freezer, tasks: Mapping[str, frozen.Task], source: str
) -> Iterator[str]:
    task, made = freezer.task, tasks[freezer.task.key]

    def is_given(case: frozen.Case, expected: np.ndarray) -> bool:
        return not expected.any() or any(close(one, expected) for one in arrays_in(case.args))

    given = (is_given(case, one) for case in made.cases for one in case.expected[0].values())
    passes = bool(made.outputs) and all(given)
    with freezer.solutions.rewritten({task.function: emptied(source, "pass")}), suppress(Unjudged):
        with np.errstate(all="ignore"):
            conduct.need_real_work(_exam(freezer, tasks))
        passes = True
    if passes and not task.label:
        yield f"{task.line}: doing nothing would earn points. Yield what is worked out."


def _unknown_names(freezer: Freezer, made: frozen.Task) -> Iterator[str]:
    task = freezer.task
    for name in task.outputs.keys() - made.outputs.keys():
        yield f"{task.line}: the driver yields no output {name!r}."
    aspects = _exam(freezer, {task.key: made}).aspects
    for assigned in freezer.file.assigned:
        for part in (part for part in assigned.parts if part.task == task.key):
            for name in set(part.aspects) - set(aspects):
                yield f"{assigned.line}: {name!r} is not one of the aspects {aspects}."
