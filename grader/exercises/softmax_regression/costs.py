"""Cases for cross-entropy in each of its forms, and for its gradient."""

from typing import Any

import numpy as np

from grader.lessons.tasks.classifiers import softmax_regression as right
from grader.lessons.tasks.classifiers.softmax_regression import (
    log_softmax,
    nll_loss,
    one_hot,
    softmax,
)

from ..formulas import Rivals, cases_for
from .calls import on_labels, on_scores, once_or_twice
from .draws import FAR, Rng, draw_labels, draw_scores, far_apart, one_far_above

# (N, C). The first is square, so that a dropped axis gives wrong numbers and not only a crash.
SIZES = ((3, 3), (5, 4), (7, 2))


def make_cases(rng: Rng) -> dict[str, Any]:
    batches = [(draw_scores(rng, N, C), draw_labels(rng, N, C)) for N, C in SIZES]
    absent = (draw_scores(rng, 3, 4), rng.permutation([0, 2, 2]))
    pair, labels = draw_scores(rng, 2, 3), np.array([2, 1])
    large = [("overflow", (far_apart(pair), labels))]
    gap = [("log_of_softmax", (pair - [0, FAR, 0], labels))]
    peak = [("shift_not_largest", (one_far_above(pair), labels))]
    few = [("classes_from_labels", absent)]

    def picked(values: np.ndarray, y: np.ndarray) -> np.ndarray:
        return values[np.arange(len(y)), y]

    def label_term(scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        return one_hot(y, scores.shape[1]) / len(y)

    encoded = {
        "transposed": lambda y, C: one_hot(y, C).T,
        "labels_from_one": lambda y, C: one_hot(y - 1, C),
        "whole_columns": lambda y, C: np.ones((len(y), C)),
    }
    written_out: Rivals = {
        "log_missing": lambda P, Y: -np.sum(Y * P) / len(P),
        "labels_ignored": lambda P, Y: -np.log(P).sum() / len(P),
        "softmax_twice": lambda P, Y: right.cross_entropy_one_hot(softmax(P), Y),
        "logistic_terms": lambda P, Y: right.logistic_cost(P, Y) * P.shape[1],
        "mean_missing": [lambda P, Y: -(Y * np.log(P)).sum(axis=1), lambda P, Y: -Y * np.log(P)],
    }
    nll = {
        "whole_columns": lambda log_P, y: -log_P[:, y].mean(),
        "labels_ignored": lambda log_P, y: -log_P.mean(),
        "log_missing": lambda log_P, y: nll_loss(np.exp(log_P), y),
        "log_twice": lambda log_P, y: nll_loss(np.log(-log_P), y),
        "mean_missing": lambda log_P, y: -picked(log_P, y),
    }
    cross_entropy = {
        "softmax_twice": lambda s, y: right.cross_entropy(softmax(s), y),
        "log_missing": lambda s, y: nll_loss(softmax(s), y),
        "softmax_missing": nll_loss,
        "wrong_axis": lambda s, y: nll_loss(log_softmax(s, 0), y),
        "mean_missing": lambda s, y: -picked(log_softmax(s), y),
    }
    gradient: Rivals = {
        "labels_ignored": lambda s, y: softmax(s) / len(y),
        "softmax_missing": lambda s, y: s / len(y) - label_term(s, y),
        "logs_for_probabilities": lambda s, y: log_softmax(s) / len(y) - label_term(s, y),
        "wrong_axis": lambda s, y: softmax(s, 0) / len(y) - label_term(s, y),
        "raw_labels": [
            lambda s, y: (softmax(s) - y) / len(y),
            lambda s, y: (softmax(s) - y[:, None]) / len(y),
        ],
        "brackets": lambda s, y: softmax(s) - label_term(s, y),
        "averaged": lambda s, y: right.score_gradient(s, y).sum(axis=0),
    }
    return {
        "one_hot": cases_for(
            one_hot,
            [(draw_labels(rng, N, C), C) for N, C in ((4, 3), (7, 5))],
            encoded,
            "N",
            [("classes_from_labels", (absent[1], 4))],
        ),
        "cross_entropy_one_hot": cases_for(
            right.cross_entropy_one_hot,
            [(softmax(s), one_hot(y, s.shape[1])) for s, y in batches],
            written_out,
            "NC",
        ),
        "nll_loss": cases_for(
            nll_loss,
            [(log_softmax(s), y) for s, y in batches],
            nll,
            "NC",
            [("classes_from_labels", (log_softmax(absent[0]), absent[1]))],
            on_labels,
        ),
        "cross_entropy": cases_for(
            right.cross_entropy,
            batches,
            cross_entropy,
            "NC",
            few + large + gap + peak,
            once_or_twice,
        ),
        "score_gradient": cases_for(
            right.score_gradient, batches[:2], gradient, "NC", few + large + peak, on_scores
        ),
    }
