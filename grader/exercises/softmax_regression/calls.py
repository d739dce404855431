"""The calls that a right answer might make to the lesson's other functions."""

from collections.abc import Iterator

import numpy as np

from grader.lessons.tasks.classifiers import softmax_regression as right
from grader.lessons.tasks.classifiers.softmax_regression import (
    log_softmax,
    nll_loss,
    one_hot,
    softmax,
)

from ..formulas import Args, Function

Calls = Iterator[tuple[Function, Args]]


def along(helper: Function, scores: np.ndarray, axis: int = -1) -> Calls:
    """The call to softmax or log_softmax, with the axis counted from either end."""
    yield helper, (scores, axis % scores.ndim)
    yield helper, (scores, axis % scores.ndim - scores.ndim)


def on_labels(scores: np.ndarray, y: np.ndarray) -> Calls:
    yield one_hot, (y, scores.shape[1])


def on_scores(scores: np.ndarray, y: np.ndarray) -> Calls:
    yield from on_labels(scores, y)
    yield from along(softmax, scores)
    yield from along(log_softmax, scores)
    yield nll_loss, (log_softmax(scores), y)
    yield right.cross_entropy_one_hot, (softmax(scores), one_hot(y, scores.shape[1]))


def once_or_twice(scores: np.ndarray, y: np.ndarray) -> Calls:
    """Also the calls of an answer that applies softmax twice."""
    yield from on_scores(scores, y)
    yield from on_scores(softmax(scores), y)
