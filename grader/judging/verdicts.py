"""Judge a submission's exercises on secret cases, and say nothing that gives those cases away."""

from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from cs231n.checks.exam import Exam
from cs231n.checks.frozen import Exercise, Task, path_of
from cs231n.checks.judge import judge
from cs231n.checks.model import PartResult, Result
from cs231n.checks.trial import Trial
from grader.sandbox import Sandbox
from grader.tasks.catalogue import Catalogue

from .runner import Runner


def judge_all(
    sandbox: Sandbox,
    files: Mapping[str, bytes],
    catalogue: Catalogue,
    exercises: Sequence[Exercise],
    seed: str,
    lines: bool = True,
    **context: Any,
) -> dict[str, Result]:
    """Score on the seed's cases. `context` holds the Trial's other fields.

    Work that falls short is judged again on the public cases, in a fresh worker. That names its
    mistakes and finds their lines, just as at home. A cause earns its credit only if it explains
    the secret cases too, so only the few wrong answers that matched are worked out for those.
    """
    # A tuned model is judged last, once it is known whether the code that it needs works.
    code = [replace(one, tuned=None) for one in exercises]
    with _runner(sandbox, files, catalogue, exercises) as runner:
        secret = Trial(runner, catalogue.on(seed), oracle=catalogue.oracle, **context)
        results, shown = _judge_each(runner, secret, code), {}
        short = {p.task for one in code if _has_more_to_say(results[one.name]) for p in one.parts}
        if flawed := [one for one in code if any(part.task in short for part in one.parts)]:
            runner.end_worker()
            public = Trial(runner, catalogue.public, oracle=catalogue.oracle)
            shown = _judge_each(runner, public, flawed)
            matched = {
                key: catalogue.with_wrong_answers(key, seed, exam.matched)
                for key, exam in public.exams.items()
                if isinstance(exam, Exam) and isinstance(key, str) and exam.matched
            }
            if lines:
                shown = _judge_each(runner, replace(public, searcher=runner), flawed)
            runner.end_worker()
            secret = replace(secret, tasks=ChainMap(matched, secret.tasks), exams={})  # type: ignore[arg-type]
            results |= _judge_each(runner, secret, flawed)
        results |= _judge_each(runner, secret, [one for one in exercises if one.tuned])

    for one in exercises:
        parts = results[one.name].parts
        others = (
            shown[one.name].parts if one.name in shown and not one.tuned else [None] * len(parts)
        )
        told = (_told(*pair, bool(one.tuned)) for pair in zip(parts, others, strict=True))
        results[one.name] = replace(results[one.name], parts=tuple(told))
    return results


def judge_on(
    sandbox: Sandbox,
    files: Mapping[str, bytes],
    catalogue: Catalogue,
    exercises: Sequence[Exercise],
    tasks: Mapping[str, Task],
    lines: bool = False,
    **context: Any,
) -> dict[str, Result]:
    """Judge on one set of cases, and withhold nothing."""
    with _runner(sandbox, files, catalogue, exercises) as runner:
        trial = Trial(runner, tasks, oracle=catalogue.oracle, **context)
        results = _judge_each(runner, trial, exercises)
        return _judge_each(runner, replace(trial, searcher=runner), exercises) if lines else results


def _runner(
    sandbox: Sandbox,
    files: Mapping[str, bytes],
    catalogue: Catalogue,
    exercises: Sequence[Exercise],
) -> Runner:
    paths = {path_of(part.task) for one in exercises for part in one.parts}
    return Runner(sandbox, files, {path: catalogue.stubs[path] for path in sorted(paths)})


def _judge_each(runner: Runner, trial: Trial, exercises: Iterable[Exercise]) -> dict[str, Result]:
    results = {}
    for exercise in exercises:
        runner.next_exercise()
        results[exercise.name] = judge(exercise, trial)
    return results


def _has_more_to_say(result: Result) -> bool:
    """Code that was stopped would only take as long again."""
    found = (one for part in result.parts for one in part.findings if one.mistake != "stopped")
    return any(one.kind != "advice" or one.detail for one in found)


def _told(secret: PartResult, public: PartResult | None, tuned: bool) -> PartResult:
    """Return what the student sees: the public result, if the secret one is no different."""

    def outcome(part: PartResult) -> object:
        return part.state, [(one.mistake, one.credit) for one in part.findings]

    if public and outcome(public) == outcome(secret):
        return public
    findings = (
        one
        if tuned and not one.environmental
        else replace(one, detail="", file="", line=None, source="")
        for one in secret.findings
    )
    return replace(secret, findings=tuple(findings))
