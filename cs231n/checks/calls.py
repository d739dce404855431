"""Call a plain function on one case, and keep its helpers' mistakes apart from its own.

If the answer is wrong and a helper fails its own cases too, the call is repeated with the judge
answering for that helper, from values that come with the case. The student's code is told such a
value only once it has asked for it with the right arguments.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import crashes, probes
from .compare import close, numbers
from .loading import load
from .model import Blocked, Crashed, Unattempted
from .trial import Trial
from .wire import flatten

Case = Mapping[str, Any]  # as grader/exercises/formulas.py makes it
Outputs = list[np.ndarray]  # one array for each thing that the function returns

TOLERANCE = 1e-3  # leaves room for a tiny number added inside a log
MAX_QUESTIONS = 60


@dataclass(frozen=True)
class Reply:
    """What came of one call."""

    outputs: Outputs | None = None  # None if it failed, or did not return numbers
    changed: tuple[str, ...] = ()
    failure: Crashed | Unattempted | None = None
    answered: frozenset[str] = frozenset()  # the faulty helpers that the judge stood in for
    unanswered: frozenset[str] = frozenset()  # those that it could not

    def gives(self, outputs: Outputs | None) -> bool:
        """Say whether it returned these outputs. None stands for a crash."""
        if outputs is None or self.outputs is None:
            return outputs is None and isinstance(self.failure, Crashed)
        return _alike(self.outputs, outputs)

    def passes(self, case: Case) -> bool:
        return self.gives(case["expected"]) and not self.changed

    @property
    def stopped(self) -> bool:
        return isinstance(self.failure, Crashed) and self.failure.finding.mistake == "stopped"


def reply_to(trial: Trial, module: str, function: str, at: int) -> Reply:
    """Return the function's reply to its case number `at`, as if its helpers were right."""
    case = trial.cases[module][function]["cases"][at]
    reply = trial.once(_unaided, module, function, at)
    if reply.passes(case):
        return reply
    faults = {name: _fault(trial, module, name) for name in case["helpers"]}
    faulty = {name: fault for name, fault in faults.items() if fault}
    if reply.stopped and reply.failure:  # every further call could take as long
        endless = [name for name, fault in faulty.items() if fault.stopped]
        raise Blocked(f"{endless[0]} must finish first.") if endless else reply.failure
    # Two functions that each leave the work to the other must not both be excused.
    helpers = [name for name in faulty if not trial.once(_calls, module, name, function)]
    return _aided(trial, module, function, case, helpers) if helpers else reply


def call_each(module: str, function: str, calls: list[list[Any]]) -> list[Any]:
    """Probe: call a function once with each list of arguments."""
    return [probes.call(module, function, args, {}) for args in calls]


def _together(trial: Trial, module: str, function: str) -> list[Reply]:
    """Try all the cases in one trip to the student's code. Return nothing if one of them fails."""
    cases = trial.cases[module][function]["cases"]
    try:
        values = trial.run(
            call_each, module, function, [[*case["args"].values()] for case in cases]
        )
        if isinstance(values, list) and len(values) == len(cases):
            return list(map(_read, values, cases))
    except (Crashed, Unattempted) as failure:
        if (reply := Reply(failure=failure)).stopped:
            return [reply] * len(cases)
    return []


def _unaided(trial: Trial, module: str, function: str, at: int) -> Reply:
    if replies := trial.once(_together, module, function):
        return replies[at]
    case = trial.cases[module][function]["cases"][at]
    args = list(case["args"].values())
    try:
        return _read(trial.run(probes.call, module, function, args, {}, sizes=case["sizes"]), case)
    except (Crashed, Unattempted) as failure:
        return Reply(failure=failure)


def _fault(trial: Trial, module: str, function: str) -> Reply | None:
    """Return the function's first wrong reply, if it gives one."""
    for at, case in enumerate(trial.cases[module][function]["cases"]):
        if not (reply := trial.once(_unaided, module, function, at)).passes(case):
            return reply
    return None


def _calls(trial: Trial, module: str, function: str, helper: str) -> bool:
    case = trial.cases[module][function]["cases"][0]
    if helper not in case["helpers"]:
        return False
    reply = _aided(trial, module, function, case, [helper])
    return bool(reply.answered | reply.unanswered)


def _aided(trial: Trial, module: str, function: str, case: Case, faulty: list[str]) -> Reply:
    answers: list[Any] = []
    answered: set[str] = set()
    unanswered: set[str] = set()
    call = module, function, list(case["args"].values()), faulty
    try:
        for _ in range(MAX_QUESTIONS):
            match trial.run(call_with_answers, *call, answers, sizes=case["sizes"]):
                case {"asks": str(name), "args": list(args)} if name in faulty:
                    asked = [numbers(arg) for arg in args]
                    known = (
                        value for given, value in case["helpers"][name] if _alike(asked, given)
                    )
                    answers.append(next(known, None))
                    (unanswered if answers[-1] is None else answered).add(name)
                case value:
                    reply = _read(value, case)
                    break
        else:
            reply = Reply()
            unanswered |= answered
    except (Crashed, Unattempted) as failure:
        reply = Reply(failure=failure)
    return replace(reply, answered=frozenset(answered), unanswered=frozenset(unanswered))


class _Question(BaseException):
    """Ends a call at the first use of a helper that the judge has not answered yet."""


def call_with_answers(
    module: str, function: str, args: list[Any], helpers: list[str], answers: list[Any]
) -> dict[str, Any]:
    """Probe: call a function whose helpers return `answers` in turn. None lets the helper run."""
    names, waiting = vars(load(module)), list(answers)
    own = {name: names[name] for name in helpers if inspect.isfunction(names.get(name))}

    def stand_in(name: str) -> Callable[..., Any]:
        def helper(*given: Any, **keywords: Any) -> Any:
            if not waiting:
                bound = inspect.signature(own[name]).bind(*given, **keywords)
                bound.apply_defaults()
                raise _Question({"asks": name, "args": flatten(list(bound.arguments.values()))})
            answer = waiting.pop(0)
            return own[name](*given, **keywords) if answer is None else np.array(answer)[()]

        return helper

    names.update({name: stand_in(name) for name in own})
    try:
        return probes.call(module, function, args, {})
    except _Question as question:
        return question.args[0]
    finally:
        names.update(own)


def _read(value: Any, case: Case) -> Reply:
    match value:
        case {"result": result, "changed": list(positions)}:
            changed = tuple(name for at, name in enumerate(case["args"]) if at in positions)
        case _:
            raise crashes.explain(None, {})
    results = [result] if len(case["expected"]) == 1 else result
    if not isinstance(results, list) or len(results) != len(case["expected"]):
        return Reply(changed=changed)
    outputs = []
    for each, expected in zip(results, case["expected"], strict=True):
        if (array := numbers(each)) is None:
            return Reply(changed=changed)
        # np.matrix, or a kept axis, wraps a right answer in leading axes of length 1.
        while array.ndim > expected.ndim and len(array) == 1:
            array = array[0]
        outputs.append(array)
    return Reply(outputs, changed)


def _alike(yours: list[Any], others: list[Any]) -> bool:
    return len(yours) == len(others) and all(
        one is not None and close(one, other, TOLERANCE)
        for one, other in zip(yours, others, strict=True)
    )
