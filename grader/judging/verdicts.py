"""Judge a submission's exercises on secret cases, and say nothing that gives those cases away."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from cs231n.checks.judge import judge, public_cases
from cs231n.checks.model import Exercise, Finding, Result
from cs231n.checks.trial import Trial
from grader.exercises import cases_from
from grader.sandbox import Sandbox

from .runner import Runner


def judge_all(
    sandbox: Sandbox,
    files: Mapping[str, bytes],
    exercises: Iterable[Exercise],
    seed: str,
    **context: Any,
) -> dict[str, Result]:
    """Score on the seed's cases. `context` holds the Trial's other fields.

    Examples and error text come from a second run, on the public cases in a fresh worker. They
    are then just what the student saw at home, and cannot carry a secret number.
    """
    exercises = list(exercises)
    results = judge_on(sandbox, files, exercises, cases_from(seed), **context)
    detailed = [each for each in exercises if any(f.detail for f in _findings(results[each.name]))]
    for name, public in judge_on(sandbox, files, detailed, public_cases(), **context).items():
        details = {found.mistake: found.detail for found in reversed(_findings(public))}
        marks = (
            replace(
                mark,
                findings=tuple(
                    replace(f, detail=details.get(f.mistake, "")) for f in mark.findings
                ),
            )
            for mark in results[name].parts
        )
        results[name] = replace(results[name], parts=tuple(marks))
    return results


def judge_on(
    sandbox: Sandbox,
    files: Mapping[str, bytes],
    exercises: Iterable[Exercise],
    cases: Mapping[str, Any],
    **context: Any,
) -> dict[str, Result]:
    results = {}
    with Runner(sandbox, files) as runner:
        trial = Trial(runner, cases, **context)
        for exercise in exercises:
            runner.next_exercise()
            results[exercise.name] = judge(exercise, trial)
    return results


def _findings(result: Result) -> list[Finding]:
    return [finding for mark in result.parts for finding in mark.findings]
