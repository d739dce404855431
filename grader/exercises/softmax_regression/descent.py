"""Cases for gradient_descent."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np

from grader.lessons.tasks.classifiers import softmax_regression as right

from ..formulas import Function, cases_for
from .calls import Calls, on_scores
from .draws import Rng, draw_labels, draw_scores

# Each takes the weights, the gradient, the learning rate and N, and gives the next weights.
STEPS: dict[str, Function] = {
    "": lambda W, dW, rate, N: W - rate * dW,
    "step_missing": lambda W, dW, rate, N: W,
    "uphill": lambda W, dW, rate, N: W + rate * dW,
    "learning_rate_ignored": lambda W, dW, rate, N: W - dW,
    "divided_twice": lambda W, dW, rate, N: W - rate * dW / N,
    "sum_for_mean": lambda W, dW, rate, N: W - rate * dW * N,
    "step_replaces": lambda W, dW, rate, N: -rate * dW,
}


def _descend(*args: Any, step: str = "", late: bool = False) -> tuple[np.ndarray, list[float]]:
    X, y, C, rate, epochs = args
    path = [np.zeros((X.shape[1], C))]
    for _ in range(epochs):
        dW = X.T @ right.score_gradient(X @ path[-1], y)
        path.append(STEPS[step](path[-1], dW, rate, len(X)))
    return path[-1], [right.cross_entropy(X @ W, y) for W in (path[1:] if late else path[:-1])]


def _on_the_way(X: np.ndarray, y: np.ndarray, C: int, rate: float, epochs: int) -> Calls:
    """The calls along each path, so that a wrong step is named even if a helper is wrong too."""
    for step, epoch in [("", 0), *product(STEPS, range(1, epochs + 1))]:
        W = _descend(X, y, C, rate, epoch, step=step)[0]
        yield right.class_scores, (X, W)
        yield right.cross_entropy, (X @ W, y)
        yield right.score_gradient, (X @ W, y)
        if not step:
            yield from on_scores(X @ W, y)


def make_cases(rng: Rng) -> dict[str, Any]:
    def stale(*args: Any) -> tuple[np.ndarray, list[float]]:
        W, costs = _descend(*args[:4], 1)
        return W * args[4], costs * args[4]

    rivals: dict[str, Any] = {step: partial(_descend, step=step) for step in STEPS if step}
    rivals |= {
        f"{step} + cost_after_step".removeprefix(" + "): partial(_descend, step=step, late=True)
        for step in STEPS
    }
    rivals |= {
        "stale_scores": stale,
        "one_epoch": lambda *args: _descend(*args[:4], 1),
        "epoch_count": [lambda *args, n=n: _descend(*args[:4], args[4] + n) for n in (-1, 1)],
        "costs_not_kept": [
            lambda *args, kept=kept: (_descend(*args)[0], _descend(*args)[1][kept])
            for kept in (slice(0), slice(-1, None), -1)
        ],
    }
    # With fewer than ten epochs, a report after every tenth of them would divide by zero.
    ordinary = [
        (draw_scores(rng, N, D), draw_labels(rng, N, C), C, rate, epochs)
        for N, D, C, rate, epochs in ((4, 2, 3, 0.5, 10), (5, 3, 4, 0.3, 11))
    ]
    cases = cases_for(right.gradient_descent, ordinary, rivals, "ND", helpers=_on_the_way)
    return {"gradient_descent": cases}
