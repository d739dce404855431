"""The final settings: plain numbers, within the budget, worth points by the accuracy they reach."""

import re
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import numpy as np

from ..compare import numbers
from ..crashes import MISSING_MODULE
from ..loading import load
from ..model import Blocked, Crashed, Exercise, Finding, Held, Part, Unattempted, advice
from ..trial import Trial
from ..tuning import MAX_EXAMPLES, MAX_STEPS, SEED, Outcome, Settings
from ..wire import flatten

CELL = "final_settings"
NAMES = [field.name for field in fields(Settings)]
PROSE = re.compile(r"""#.*|(?s:\"\"\".*?\"\"\"|'''.*?''')""")
TARGET = re.compile(r"\s*([a-z_]\w*(?:\s*,\s*[a-z_]\w*)*)\s*(?::[ \w]*)?=(?!=)", re.I)


def tuned(trial: Trial) -> Iterator[Finding]:
    """The settings reach a good test accuracy in one seeded run."""
    settings = _parse(_written(trial))
    if isinstance(settings, Finding):
        yield settings
        return
    if not _can_learn(trial):
        raise Blocked("Your vectorized loss and train must be able to learn a tiny problem first.")
    if trial.retrain is None:
        yield advice("accuracy", "The settings are in order. Their accuracy was not measured.")
        return

    outcome = trial.retrain(settings)
    low, high = trial.accuracy_scale
    message = _describe(outcome)
    if outcome.accuracy >= high:
        yield advice("accuracy", f"{message} Full marks start at {high:g}.")
        return
    credit = max(0.0, (outcome.accuracy - low) / (high - low))
    hint = f"Points rise evenly from none at {low:g} to all at {high:g}."
    if outcome.diverged:
        message = f"With these settings the loss grows instead of falling. {message}"
        hint = f"The steps are too large: lower learning_rate, or reg. {hint}"
        yield Finding("loss", "diverged", message, hint, credit=credit)
    else:
        hint += " Search a finer grid, and a wider one if your best pair lies on an edge."
        yield Finding("loss", "low_accuracy", message, hint, credit=credit)


def _describe(outcome: Outcome) -> str:
    images = " on generated stand-in images, not CIFAR-10" if outcome.stand_in else ""
    if outcome.estimate:
        return (
            f"Estimated test accuracy: {outcome.accuracy:.4f}{images}. "
            "That is with your own code; grading repeats the run with the course's."
        )
    return f"Your settings reach a test accuracy of {outcome.accuracy:.4f}{images}."


def _written(trial: Trial) -> dict[str, str]:
    """Return what stands after each setting's equals sign."""
    answer = trial.answers.get(CELL)
    if CELL in trial.answers and answer is None:
        raise Held("The notebook with the settings could not be read.")
    written: dict[str, str] = {}
    for text in answer.versions if answer else ():
        for name, value in _assignments(text).items():
            if written.setdefault(name, value) != value and _number(written[name]) != _number(
                value
            ):
                raise Held(f"The notebook has two settings cells, which differ in {name}.")
    # A cell that was split leaves its last lines in the next one.
    for text in answer.nearby if answer else ():
        written = _assignments(text) | written
    if not written:
        raise Unattempted("Write four numbers in the settings cell, and save the notebook.")
    return written


def _assignments(text: str) -> dict[str, str]:
    """Read `a = 1`, `a = b = 1` and `a, b = 1, 2`, but not the arguments of a call."""
    found: dict[str, str] = {}
    depth = 0
    for line in PROSE.sub("", text).replace(";", "\n").splitlines():
        targets, at = [], 0
        while not depth and (target := TARGET.match(line, at)):
            targets.append("".join(target[1].lower().split()).split(","))
            at = target.end()
        value = line[at:].strip()
        parts = [part.strip() for part in value.split(",")]
        for names in targets:
            values = parts if len(parts) == len(names) else [value] * len(names)
            found.update(zip(names, values, strict=True))
        depth = max(0, depth + sum(map(line.count, "([{")) - sum(map(line.count, ")]}")))
    return {name: value for name, value in found.items() if name in NAMES and value != "..."}


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def _parse(written: dict[str, str]) -> Settings | Finding:
    def fault(mistake: str, message: str, hint: str = "", detail: str = "") -> Finding:
        return Finding("error", f"settings_{mistake}", message, hint, detail)

    values: dict[str, Any] = {}
    for name in NAMES:
        if name not in written:
            return fault("incomplete", f"The settings cell has no value for {name}.")
        value, line = _number(written[name]), f"{name} = {written[name][:80]}"
        if value is None or not np.isfinite(value):
            hint = "The cell is read, never run. Write a number such as 2.5e-7 or 1000."
            return fault("not_a_number", f"{name} must be a plain number.", hint, line)
        if name in ("num_iters", "batch_size"):
            if value < 1 or not value.is_integer():
                return fault("range", f"{name} must be a whole number, 1 or more.", "", line)
            value = int(value)
        elif value < 0 or (name, value) == ("learning_rate", 0):
            return fault("range", f"{name} must be above 0.", "", line)
        values[name] = value
    settings = Settings(**values)
    if settings.num_iters > MAX_STEPS or settings.num_iters * settings.batch_size > MAX_EXAMPLES:
        hint = (
            f"num_iters may be {MAX_STEPS:,} at most, and num_iters * batch_size {MAX_EXAMPLES:,}."
        )
        return fault("over_budget", "Your settings are over the training budget.", hint)
    return settings


def _can_learn(trial: Trial) -> bool:
    """Each feature stands for one class, so learning means weights that point to those classes."""
    case = trial.cases["settings"]
    try:
        W = numbers(trial.run(learn, case["X"], case["y"]))
    except (Crashed, Unattempted) as failure:
        if isinstance(failure, Crashed) and failure.finding.mistake == MISSING_MODULE:
            raise
        return False
    if W is None or W.shape != (len(case["favourites"]), 10) or not np.isfinite(W).all():
        return False
    return bool(np.mean(W.argmax(axis=1) == case["favourites"]) >= 0.8)


def own_classifier() -> Any:
    """Return the student's own `train` joined to their own vectorized loss, seeded."""
    vectorized = load("softmax").softmax_loss_vectorized

    def loss(self: Any, X: Any, y: Any, reg: float) -> tuple[Any, np.ndarray]:
        value, dW = vectorized(self.W, X, y, reg)
        return value, np.asarray(dW)  # an np.matrix would spread to W, and change what * means

    classifier = type("Own", (load("linear_classifier").LinearClassifier,), {"loss": loss})()
    classifier.rng = np.random.default_rng(SEED)
    np.random.seed(SEED)
    return classifier


def learn(X: np.ndarray, y: np.ndarray) -> Any:
    """Probe: train the student's own classifier, and return its weights."""
    classifier = own_classifier()
    classifier.train(X, y, learning_rate=0.5, reg=1e-4, num_iters=30, batch_size=40)
    return flatten(classifier.W)


EXERCISES = (Exercise("settings", "Final settings", "", (Part("accuracy", "", 1, tuned),)),)
