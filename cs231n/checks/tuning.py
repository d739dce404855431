"""A tuned model: plain numbers, within a budget, worth points by the accuracy that they reach."""

import ast
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from . import conduct
from .crashes import MISSING_MODULE
from .driving import Code, resolve
from .exam import Exam
from .frozen import Exercise, TunedModel
from .model import Blocked, Crashed, Finding, Held, Unattempted, advice
from .trial import Trial

SEED = 231
Settings = dict[str, float]


@dataclass(frozen=True)
class Outcome:
    accuracy: float
    diverged: bool  # the steps are too large
    estimate: bool = False  # made with the student's own code, and not on the test images
    stand_in: bool = False  # made on generated images
    settings: Settings = field(default_factory=dict, hash=False)  # as the student gave them
    scale: Sequence[float] = field(default=(0.0, 1.0), hash=False)  # for no points, and for all


def measure(
    model: TunedModel, settings: Settings, scale: Sequence[float], train: Any, test: Any
) -> Outcome:
    """Train on one (X, y) pair, with a fixed seed, and measure on the other."""
    run = partial(_run, model, train, test)
    accuracy, diverged = run(settings)
    if not diverged and accuracy < np.mean(scale) and "learning_rate" in settings:
        # Steps can be far too large and still not blow up. Trying smaller ones settles it.
        gentler = settings | {"learning_rate": settings["learning_rate"] / 10}
        diverged = run(gentler)[0] > accuracy + 0.01
    return Outcome(accuracy, diverged, settings=settings, scale=list(scale))


def _run(model: TunedModel, train: Any, test: Any, settings: Settings) -> tuple[float, bool]:
    trainer, (X, y), right = resolve(model.trainer.source, model.trainer.name), test, 0
    np.random.seed(SEED)
    with np.errstate(all="ignore"):
        scores_of, losses = trainer(Code(model.trainer), *train, SEED, **settings)
        for start in range(0, len(y), 200):
            scores = np.asarray(scores_of(X[start : start + 200]))
            true = scores[np.arange(len(scores)), y[start : start + 200], np.newaxis]
            # A tie, or a NaN, is not a right answer.
            right += int(np.sum((scores < true).sum(axis=1) == scores.shape[1] - 1))
        fell = np.mean(losses[-10:]) < 1.5 * losses[0] and np.max(losses) < 10 * losses[0]
    return right / len(y), not fell


def judge(trial: Trial, exercise: Exercise, needed: list[Exam]) -> Iterator[Finding]:
    assert exercise.tuned
    settings = _parsed(exercise.tuned, _written(trial, exercise.tuned))
    for exam in needed:
        _must_work(exam)
    if trial.retrain is None:
        yield advice("accuracy", "The settings are in order. Their accuracy was not measured.")
        return

    outcome: Outcome = trial.retrain(exercise, settings, trial.scales.get(exercise.name))
    low, high = outcome.scale
    message = _describe(exercise.tuned, outcome)
    used = ", ".join(f"{name} = {value:g}" for name, value in settings.items())
    if outcome.accuracy >= high:
        yield replace(advice("accuracy", f"{message} Full marks start at {high:g}."), detail=used)
        return
    credit = max(0.0, (outcome.accuracy - low) / (high - low))
    hint = f"Points rise evenly from none at {low:g} to all at {high:g}."
    if outcome.diverged:
        message = f"With these settings the steps are too large. {message}"
        other = ", or a smaller reg if it is large" * ("reg" in settings)
        hint = f"Try a learning_rate ten times smaller{other}. {hint}"
        yield Finding("loss", "diverged", message, hint, used, credit)
    else:
        hint += " Search further, and more widely if your best settings lie on an edge."
        yield Finding("loss", "low_accuracy", message, hint, used, credit)


def _must_work(exam: Exam) -> None:
    try:
        conduct.need_real_work(exam)
    except (Blocked, Crashed, Unattempted) as failure:
        if isinstance(failure, Crashed) and failure.finding.mistake == MISSING_MODULE:
            raise
        raise Blocked(f"Your {exam.function} must work first.") from failure


def _describe(model: TunedModel, outcome: Outcome) -> str:
    images = " on generated stand-in images, not CIFAR-10" if outcome.stand_in else ""
    split = "training" if model.examples else "validation" if outcome.estimate else "test"
    message = f"Your settings reach a {split} accuracy of {outcome.accuracy:.4f}{images}."
    if outcome.estimate:
        other = "" if model.examples else ", and scores it on the test images"
        message += f" The points are an estimate: grading trains the course's own code{other}."
    return message


def _written(trial: Trial, model: TunedModel) -> dict[str, str]:
    """Return what stands after each setting's equals sign."""
    answer = trial.answers.get(model.cell)
    if model.cell in trial.answers and answer is None:
        raise Held("The notebook with the settings could not be read.")
    written: dict[str, str] = {}
    for text in answer.versions if answer else ():
        for name, value in assignments(text).items():
            first = written.setdefault(name, value)
            if name in model.fields and first != value and _number(first) != _number(value):
                raise Held(f"The notebook has two settings cells, which differ in {name}.")
    # A cell that was split leaves its last lines in the next one.
    for text in answer.nearby if answer else ():
        written = assignments(text) | written
    if not written.keys() & model.fields.keys():
        raise Unattempted("Write your numbers in the settings cell, and save the notebook.")
    return written


def assignments(text: str) -> dict[str, str]:
    """Read `a = 1`, `a = b = 1` and `a, b = 1, 2`. The cell is parsed, and never run."""
    lines = [line.strip() for line in text[:20_000].splitlines()]
    found: list[tuple[int, str, str]] = []
    statements: list[ast.stmt] = []
    while any(lines):
        try:
            statements = ast.parse("\n".join(lines)).body
            break
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            # The line may still be meant as a setting, and the others are still to be read.
            at = min(getattr(error, "lineno", None) or 1, len(lines)) - 1
            at = at if lines[at] else next(n for n, line in enumerate(lines) if line)
            name, equals, value = lines[at].partition("#")[0].partition("=")
            found += [(at + 1, name.strip(), value.strip())] * bool(equals)
            lines[at] = ""
    segment: Callable[[Any], str] = partial(ast.get_source_segment, "\n".join(lines))  # type: ignore
    for node in statements:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                names, values = getattr(target, "elts", [target]), getattr(node.value, "elts", [])
                values = values if len(values) == len(names) > 1 else [node.value] * len(names)
                pairs = zip(map(segment, names), map(segment, values), strict=True)
                found += ((node.lineno, name, value) for name, value in pairs)
    ordered = sorted(found, key=lambda one: one[0])
    latest = {name.lower(): value for _, name, value in ordered}
    return {name: value for name, value in latest.items() if value != "..."}


def _number(text: str) -> float | None:
    with suppress(ValueError):
        return float(text)
    return None


def _parsed(model: TunedModel, written: dict[str, str]) -> Settings:
    def fault(mistake: str, message: str, hint: str = "", detail: str = "") -> Crashed:
        return Crashed(Finding("error", f"settings_{mistake}", message, hint, detail))

    settings: Settings = {}
    for name, kind in model.fields.items():
        if name not in written:
            raise fault("incomplete", f"The settings cell has no value for {name}.")
        value, line = _number(written[name]), f"{name} = {written[name][:80]}"
        if value is None or not math.isfinite(value):
            hint = "The cell is read, never run. Write a number such as 2.5e-7 or 1000."
            raise fault("not_a_number", f"{name} must be a plain number.", hint, line)
        if kind == "count" and (value < 1 or not value.is_integer()):
            raise fault("range", f"{name} must be a whole number, 1 or more.", "", line)
        if value < 0 or (value == 0 and kind == "rate"):
            least = "above 0" if kind == "rate" else "0 or more"
            raise fault("range", f"{name} must be {least}.", "", line)
        settings[name] = int(value) if kind == "count" else value
    for product, most in model.budget.items():
        if math.prod(settings[name.strip()] for name in product.split("*")) > most:
            hint = ", and ".join(
                f"{key} may be {top:,} at most" for key, top in model.budget.items()
            )
            raise fault("over_budget", "Your settings are over the training budget.", f"{hint}.")
    return settings
