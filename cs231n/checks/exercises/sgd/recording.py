"""Probes for `train` and `predict`. `train` gets a made-up loss, which records what it is asked."""

from typing import Any

import numpy as np

from ...compare import numbers
from ...loading import load
from ...model import Crashed, Finding
from ...trial import Trial
from ...wire import flatten

Run = dict[str, Any]  # the settings, and a list of what the loss saw at each step


def record_training(X: np.ndarray, y: np.ndarray, grads: np.ndarray, settings: dict) -> Any:
    """Probe: train with a loss that returns the given gradients in turn."""
    steps: list[list[Any]] = []

    def loss(self: Any, X_batch: Any, y_batch: Any, reg: Any) -> tuple[float, np.ndarray]:
        if X_batch is None or y_batch is None:
            raise NotImplementedError
        steps.append([flatten(seen) for seen in (X_batch, y_batch, reg, self.W)])
        if len(steps) > 1000:
            raise StopIteration
        return float(len(steps)), grads[(len(steps) - 1) % len(grads)].copy()

    classifier = type("Recorded", (load("linear_classifier").LinearClassifier,), {"loss": loss})()
    given, history = (X.copy(), y.copy()), None
    try:
        history = classifier.train(*given, **settings)
    except StopIteration:
        del steps[200:]
    # Each row of X starts with its own number, which is enough to tell a batch's rows.
    for step in steps:
        if isinstance(step[0], np.ndarray) and step[0].shape[1:] == X.shape[1:]:
            step[0] = step[0][:, 0]
        else:
            step[0] = None
    return {
        "steps": steps,
        "W": flatten(classifier.W),
        "history": flatten(history),
        "changed": not (np.array_equal(given[0], X) and np.array_equal(given[1], y)),
    }


def training_runs(trial: Trial) -> list[Run]:
    """Train with each of the settings, and return what was recorded."""
    case, runs = trial.cases["sgd"], []
    sizes = {"N": len(case["X"]), "D": case["X"].shape[1], "C": case["grads"].shape[2]}
    for settings in case["settings"]:
        run = trial.run(record_training, case["X"], case["y"], case["grads"], settings, sizes=sizes)
        if not run["steps"]:
            message = "train never calls self.loss, so it cannot work for more than one loss."
            raise Crashed(Finding("error", "loss_not_called", message, "Keep the supplied loop."))
        rows, labels, regs, weights = (
            [numbers(v) for v in kind] for kind in zip(*run["steps"], strict=True)
        )
        weights.append(numbers(run["W"]))
        runs.append(
            run | settings | {"rows": rows, "labels": labels, "regs": regs, "weights": weights}
        )
    return runs


def record_prediction(W: np.ndarray, X: np.ndarray) -> Any:
    """Probe: predict with the given weights."""
    classifier = load("linear_classifier").LinearClassifier()
    classifier.W = W
    return flatten(classifier.predict(X))


def numbers_or_nan(value: Any) -> Any:
    array = numbers(value)
    return np.nan if array is None else array
