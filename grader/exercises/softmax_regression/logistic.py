"""Cases for the sigmoid, the logistic cost and the scores."""

from typing import Any

import numpy as np

from grader.lessons.tasks.classifiers import softmax_regression as right

from ..formulas import Function, Rivals, cases_for
from .draws import FAR, Rng, draw_labels, draw_scores


def make_cases(rng: Rng) -> dict[str, Any]:
    def cost(yes: int, no: int) -> Function:
        return lambda h, y: np.mean(yes * y * np.log(h) + no * (1 - y) * np.log(1 - h))

    sigmoid: Rivals = {
        "exponent_sign": lambda z: right.sigmoid(-z),
        "brackets": lambda z: 1 + np.exp(-z),
        "denominator": [lambda z: 1 / (1 - np.exp(-z)), np.exp],
    }
    logistic_cost: Rivals = {
        "term_sign": [cost(-1, 1), cost(1, -1)],
        "term_missing": [cost(-1, 0), cost(0, -1)],
        "terms_swapped": lambda h, y: right.logistic_cost(h, 1 - y),
        "sigmoid_twice": lambda h, y: right.logistic_cost(right.sigmoid(h), y),
        "one_minus_log": lambda h, y: np.mean(-y * np.log(h) - (1 - y) * (1 - np.log(h))),
        "mean_missing": lambda h, y: -np.log(np.where(y, h, 1 - h)),
    }
    append_ones: Rivals = {
        "ones_first": lambda X: np.insert(X, 0, 1, axis=1),
        "row_for_column": lambda X: np.insert(X, len(X), 1, axis=0),
        "zeros": lambda X: np.insert(X, X.shape[1], 0, axis=1),
        "flattened": [lambda X: np.append(X, np.ones(len(X))), lambda X: np.append(X, 1)],
    }
    class_scores: Rivals = {
        "elementwise": lambda X, W: X * W,
        "order": [lambda X, W: W @ X, lambda X, W: W.T @ X],
        "transposed": [lambda X, W: (X @ W).T, lambda X, W: X @ W.T, lambda X, W: X.T @ W],
        "squashed": lambda X, W: right.sigmoid(X @ W),
    }
    answers = [
        (right.sigmoid(draw_scores(rng, N)).round(2), draw_labels(rng, N, 2)) for N in (3, 5, 8)
    ]
    products = [
        (draw_scores(rng, N, D), draw_scores(rng, D, C)) for N, D, C in ((2, 2, 2), (5, 3, 4))
    ]
    return {
        "sigmoid": cases_for(
            right.sigmoid,
            [(draw_scores(rng, 4),), (draw_scores(rng, 2, 3),)],
            sigmoid,
            special=[("overflow", (np.array([-FAR, 0, FAR]),))],
        ),
        "logistic_cost": cases_for(right.logistic_cost, answers, logistic_cost, "N"),
        "append_ones": cases_for(
            right.append_ones,
            [(draw_scores(rng, 3, 2),), (draw_scores(rng, 2, 4),)],
            append_ones,
            "ND",
        ),
        "class_scores": cases_for(right.class_scores, products, class_scores, "ND"),
    }
