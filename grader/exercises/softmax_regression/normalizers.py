"""Cases for softmax and log_softmax."""

from functools import partial
from typing import Any

import numpy as np

from grader.lessons.tasks.classifiers.softmax_regression import log_softmax, softmax

from ..formulas import Args, Function, Rivals, cases_for
from .calls import along
from .draws import FAR, Rng, draw_scores, far_apart, one_far_above


def _reduce(how: Function, values: np.ndarray, way: str) -> Any:
    ways = {"rows": (1, True), "columns": (0, True), "dropped": (1, False), "all": (None, False)}
    return how(values, axis=ways[way][0], keepdims=ways[way][1]) if way else 0


def _softmax(scores: np.ndarray, _: int, shift: str, total: str) -> np.ndarray:
    """Softmax for each row, but with the maximum and the sum taken as `shift` and `total` say."""
    powers = np.exp(scores - _reduce(np.max, scores, shift))
    return powers / _reduce(np.sum, powers, total)


def _misplaced(then: Function) -> dict[str, Any]:
    def versions(*pairs: tuple[str, str]) -> list[Function]:
        return [lambda s, axis, pair=pair: then(_softmax(s, axis, *pair)) for pair in pairs]

    return {
        "wrong_axis": versions(("", "columns"), ("rows", "columns"), ("columns", "rows")),
        "axis_missing": versions(("", "all"), ("rows", "all")),
        "keepdims": versions(
            ("", "dropped"), ("rows", "dropped"), ("dropped", "dropped"), ("dropped", "rows")
        ),
    }


def make_cases(rng: Rng) -> dict[str, Any]:
    # The rows' maxima and the columns' must vary, or a misplaced shift would cancel.
    ordinary = [
        (draw_scores(rng, N, C) / 2 + np.add.outer(np.arange(N) * 2, np.arange(C) * 2), axis)
        for (N, C), axis in (((3, 3), 1), ((2, 4), -1))
    ]
    pair = draw_scores(rng, 2, 3)
    special: list[tuple[str, Args]] = [
        ("axis_ignored", (pair, 0)),
        ("axis_ignored", (draw_scores(rng, 4),)),
        ("overflow", (pair + FAR, 1)),
        ("shared_shift", (far_apart(pair), 1)),
    ]
    plain: Rivals = _misplaced(np.asarray) | {
        "exp_missing": lambda s, axis: s / s.sum(axis, keepdims=True),
        "not_normalized": [
            lambda s, _: np.exp(s),
            lambda s, axis: np.exp(s - s.max(axis, keepdims=True)),
        ],
        "half_shifted": [
            lambda s, axis: softmax(s) * np.exp(-s.max(axis, keepdims=True)),
            lambda s, axis: softmax(s) * np.exp(s.max(axis, keepdims=True)),
        ],
        "twice": lambda s, _: softmax(softmax(s)),
    }
    logs: Rivals = _misplaced(np.log) | {
        "log_missing": [
            softmax,
            lambda s, axis: (z := s - s.max(axis, keepdims=True)) - np.exp(z).sum(axis)[:, None],
        ],
        "half_shifted": [
            lambda s, axis: log_softmax(s) - s.max(axis, keepdims=True),
            lambda s, axis: log_softmax(s) + s.max(axis, keepdims=True),
        ],
        "twice": lambda s, _: log_softmax(softmax(s)),
    }
    gap = ("log_of_softmax", (pair - [0, FAR, 0], 1))
    peak = ("shift_not_largest", (one_far_above(pair), 1))
    return {
        "softmax": cases_for(
            softmax, ordinary, plain, "NC", [*special, peak], partial(along, log_softmax)
        ),
        "log_softmax": cases_for(
            log_softmax, ordinary, logs, "NC", [*special, gap, peak], partial(along, softmax)
        ),
    }
