"""Cases for the multiclass SVM loss. No margin in them lies near the hinge's kink."""

from typing import Any

import numpy as np

from cs231n.checks.losses.observe import Case
from cs231n.checks.losses.slips import recurs
from grader.lessons.tasks.classifiers.linear_svm import svm_loss_vectorized as solution

from . import losses
from .losses import Array, Variants

CLEARANCE = 2e-3


def make_cases(rng: np.random.RandomState) -> dict[str, Any]:
    cases = losses.shared_cases(rng, _draw, solution)
    return cases | {
        "loss_rivals": losses.rivals(cases["ordinary"], _losses),
        "gradient_rivals": losses.rivals(cases["ordinary"], _gradients),
        "spread_rivals": losses.rivals(cases["ordinary"], _spreads),
        "label_rivals": losses.rivals(cases["ordinary"], _labels),
    }


def _draw(rng: np.random.RandomState, N: int, D: int, C: int) -> Case:
    """Draw until no margin is near 0 for any labels, and the examples differ in what they break."""
    while True:
        case = losses.inputs(rng, N, D, C, spread=2)
        scores = case["X"] @ case["W"]
        if np.abs(scores[:, :, None] - scores[:, None, :] + 1).min() < CLEARANCE:
            continue
        broken = (_right_margins(case) > 0).sum(axis=1)
        varied = broken.min() == 0 or (N, D, C) not in losses.ORDINARY
        if varied and min(broken[0], broken[-1]) > 1:
            return case


def _margins(case: Case) -> Variants:
    """Every class's margin, and then what students compute in its place."""
    scores, true = case["X"] @ case["W"], losses.one_hot(case)
    own = (scores * true).sum(axis=1, keepdims=True)
    for mistake, margins in (
        ("", scores - own + 1),
        ("margin_missing", scores - own),
        ("margin_wrong", scores - own - 1),
        ("margin_wrong", scores - own + 2),
        ("margin_reversed", own - scores + 1),
        ("true_score_ignored", scores + 1),
        ("predicted_for_true", scores - scores.max(axis=1, keepdims=True) + 1),
    ):
        yield mistake, margins * (1 - true)
    yield "stops_at_true_class", (scores - own + 1) * (true.cumsum(axis=1) == 0)


def _right_margins(case: Case) -> Array:
    return next(iter(_margins(case)))[1]


def _losses(case: Case) -> Variants:
    """Each example's part of the loss."""
    margins, N = _right_margins(case), len(case["y"])
    hinges = np.maximum(0, margins)
    terms = [(mistake, np.maximum(0, values)) for mistake, values in _margins(case)]
    terms += [
        ("hinge_missing", margins),
        ("hinge_reversed", np.minimum(0, margins)),
        ("hinge_squared", hinges**2),
        ("violations_counted", margins > 0),
        ("class_skipped", hinges[:, 1:]),
        ("class_skipped", hinges[:, :-1]),
        ("worst_class_only", hinges.max(axis=1, keepdims=True)),
        ("hinge_after_sum", np.maximum(0, margins.sum(axis=1, keepdims=True))),
    ]
    for mistake, values in terms:
        yield mistake, values.sum(axis=1) / N
        yield f"{mistake} true_margin_counted", (values.sum(axis=1) + 1) / N
    yield "true_margin_overcorrected", (hinges.sum(axis=1) - 1) / N
    yield "true_margin_counted", (hinges.sum(axis=1) + 1 - 1 / N) / N  # 1 comes off, not N


def _gradients(case: Case) -> Variants:
    (_, spread), *_ = _spreads(case)
    (_, label), *_ = _labels(case)
    yield from losses.whole_gradients(case, spread, label)
    # Where a column is overwritten depends on the margins, so the judge cannot work it out.
    both, once = spread + label, spread - (label != 0)
    for shares, written in (
        (both, spread),
        (both, label),
        (both, both),
        (once, once),
        (once, label),
    ):
        yield "column_overwritten", case["X"].T @ (shares * ~recurs(written != 0)) / len(shares)


def _spreads(case: Case) -> Variants:
    """The wrong classes' term of the scores' gradient."""
    margins = _right_margins(case)
    for mistake, values in _margins(case):
        yield mistake, (values > 0) * 1.0
    yield "hinge_missing", 1 - losses.one_hot(case)
    yield "hinge_reversed", (margins < 0) * 1.0
    yield "count_on_others", 1.0 * (margins > 0) * (margins > 0).cumsum(axis=1)
    yield "count_on_others", 1.0 * (margins > 0) * (margins > 0).sum(axis=1, keepdims=True)
    yield "margin_as_slope", np.maximum(0, margins)
    yield "worst_class_only", 1.0 * (margins > 0) * (margins == margins.max(axis=1, keepdims=True))
    yield "class_skipped", 1.0 * (margins > 0) * (np.arange(margins.shape[1]) > 0)
    yield "class_skipped", 1.0 * (margins > 0) * (np.arange(margins.shape[1])[::-1] > 0)


def _labels(case: Case) -> Variants:
    """The true class's term."""
    true, broken = losses.one_hot(case), _right_margins(case) > 0
    count = broken.sum(axis=1, keepdims=True)
    (_, right), *others = (
        (mistake, -true * spread.sum(axis=1, keepdims=True)) for mistake, spread in _spreads(case)
    )
    yield "", right
    yield "true_class_once", -true * (count > 0)
    yield "true_class_once", -true
    yield "true_class_always", -true * (true.shape[1] - 1)
    yield "true_class_always", -true * true.shape[1]
    yield "running_count", -true * count * (count + 1) / 2
    yield from others
    yield "hinge_missing", -true * true.shape[1]
    yield "true_margin_counted", right - true
    yield "true_margin_overcorrected", right + true
    yield "true_share_kept", true
    yield "boolean_shares", true * (count > 0)
    yield "count_not_reset", -true * count.cumsum(axis=0)
    yield "count_of_batch", -true * count.sum()
    yield "running_count", -true * broken.cumsum(axis=1).sum(axis=1, keepdims=True)
    yield "true_to_all", -count
