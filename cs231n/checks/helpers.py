"""Judge a function as if its helpers were right, so that their mistakes are charged only once.

The run is repeated, and each time it stops at the next call to a faulty helper, which the judge
answers. The student's code is told a right value only for the arguments that it asked with.
"""

from dataclasses import replace
from typing import Any

from .compare import alike
from .frozen import Arguments, Task
from .trial import Observation, Trial

MAX_QUESTIONS = 120


def aided(trial: Trial, task: Task, args: Arguments, mode: str, faulty: list[str]) -> Observation:
    seen = _answering(trial, task, args, mode, faulty, faulty)
    if seen.crash or seen.unanswered:
        # A right helper may keep its cache in a form of its own, which ours cannot work with.
        again = _answering(trial, task, args, mode, faulty, task.driver.helpers)
        return seen if again.crash or again.unanswered else again
    return seen


def _answering(
    trial: Trial, task: Task, args: Arguments, mode: str, faulty: list[str], asked: list[str]
) -> Observation:
    answers: list[Any] = []
    answered: set[str] = set()
    unanswered: set[str] = set()
    for _ in range(MAX_QUESTIONS):
        (seen,) = trial.observe(task.driver, [args], mode, [asked, answers])
        match seen.asks:
            case [str(key), list(given)] if key in asked:
                answers.append(_answer(trial, task, key, given))
                (unanswered if answers[-1] is None else answered).update({key} & set(faulty))
            case _:
                return replace(seen, answered=frozenset(answered), unanswered=frozenset(unanswered))
    return Observation(unanswered=frozenset(faulty))


def _answer(trial: Trial, task: Task, key: str, given: list[Any]) -> Any:
    if trial.oracle:
        return trial.oracle(key, given)
    known = (value for name, args, value in task.helper_calls if name == key and alike(given, args))
    return next(known, None)
