"""Cases for the softmax loss."""

from typing import Any

import numpy as np

from cs231n.checks.losses.observe import Case
from grader.lessons.tasks.classifiers.softmax import softmax_loss_vectorized as solution

from . import losses
from .losses import Array, Variants


def make_cases(rng: np.random.RandomState) -> dict[str, Any]:
    cases = losses.shared_cases(rng, _draw, solution)
    gap = losses.inputs(rng, 13, 17, 10, spread=5000)
    # Every label occurs, so that code which counts the classes from y is not charged again.
    scores = 3000 * losses.one_hot(gap) + rng.standard_normal((13, 10))  # no two of them tie
    on_top = gap | {"W": np.linalg.pinv(gap["X"]) @ scores}
    return cases | {
        "loss_rivals": losses.rivals(cases["ordinary"], _losses),
        "gradient_rivals": losses.rivals(cases["ordinary"], _gradients),
        "spread_rivals": losses.rivals(cases["ordinary"], _spreads),
        "label_rivals": losses.rivals(cases["ordinary"], _labels),
        "gap_won": losses.solved(on_top, solution),
        "gap_lost": losses.solved(on_top | {"y": (gap["y"] + 1) % 10}, solution),
    }


def _draw(rng: np.random.RandomState, N: int, D: int, C: int) -> Case:
    """Draw until no true class is so unlikely that a small guard in the log would matter."""
    while True:
        case = losses.inputs(rng, N, D, C)
        if _by_row(np.exp(case["X"] @ case["W"]))[range(N), case["y"]].min() > 0.01:
            return case


def _shifts(scores: Array) -> tuple[Array, ...]:
    """Many mistakes give different numbers with no shift, each row's, and the whole batch's."""
    return scores, scores - scores.max(axis=1, keepdims=True), scores - scores.max()


def _by_row(values: Array) -> Array:
    return values / values.sum(axis=1, keepdims=True)


def _probabilities(case: Case) -> Variants:
    """The softmax, and then what students compute in its place."""
    scores, true = case["X"] @ case["W"], losses.one_hot(case)
    top = scores.max(axis=1, keepdims=True)
    raw, right = np.exp(scores), _by_row(np.exp(scores))
    yield "", right
    yield "shift_by_class", _by_row(np.exp(scores - scores.max(axis=0)))
    yield "shift_divides", _by_row(np.exp(scores / top))
    yield "shift_divides", _by_row(np.exp(scores / scores.max()))
    yield "true_class_not_in_sum", raw / (raw * (1 - true)).sum(axis=1, keepdims=True)
    yield "sum_unfinished", raw / raw.cumsum(axis=1)
    yield "softmax_twice", _by_row(np.exp(right))
    yield "sigmoid", raw / (1 + raw)
    yield "scores_negated", _by_row(1 / raw)
    yield "stale_scores", right[-1] + 0 * right
    yield "stale_scores", right[0] + 0 * right
    yield "scores_not_reset", _by_row(np.exp(scores.cumsum(axis=0)))
    yield "mean_for_sum", raw / raw.mean(axis=1, keepdims=True)
    yield "shift_after_exp", _by_row(raw - top)
    yield "shift_after_exp", _by_row(raw - scores.max())
    for shifted in _shifts(scores):
        exp = np.exp(shifted)
        total = exp.sum(axis=1, keepdims=True)
        yield "normalized_over_examples", exp / exp.sum(axis=0)
        yield "normalized_over_batch", exp / exp.sum()
        yield "not_normalized", exp
        yield "normalized_twice", exp / total**2
        yield "multiplied_by_sum", exp * total
        yield "stale_sum", exp / total[-1]
        yield "sum_not_reset", exp / total.cumsum(axis=0)
        yield "exp_missing", _by_row(shifted)
        yield "exp_missing", shifted / total
        yield "exp_missing", exp / shifted.sum(axis=1, keepdims=True)
        yield "exp_twice", _by_row(np.exp(exp))
        yield "exp_twice", np.exp(exp) / total
        yield "exp_twice", exp / np.exp(exp).sum(axis=1, keepdims=True)
        if shifted is not scores:
            yield "shift_half_applied", raw / total
            yield "shift_half_applied", exp / raw.sum(axis=1, keepdims=True)


def _losses(case: Case) -> Variants:
    """Each example's part of the loss."""
    return ((mistakes, each / len(case["y"])) for mistakes, each in _example_losses(case))


def _example_losses(case: Case) -> Variants:
    scores, y = case["X"] @ case["W"], case["y"]
    rows, true, N = np.arange(len(y)), losses.one_hot(case), len(y)
    for mistake, values in _probabilities(case):
        yield mistake, -np.log(values[rows, y])
    right = _by_row(np.exp(scores))
    p, costs = right[rows, y], -np.log(right)
    for epsilon in (1e-4, 1e-3, 1e-2, 0.1, 1):
        yield "large_epsilon", -np.log(p + epsilon)
    for values in (p, -p, 1 - p):
        yield "log_missing", values
    for value in (-np.log(p.mean()), -np.log(p.sum()), -np.log(p.sum()) / N):
        yield "log_after_mean", value
    for total in (np.sum, np.mean):
        yield "all_classes_counted", total(costs, axis=1)
        yield "every_label_for_every_example", total(costs[:, y], axis=1)
        yield "label_picks_rows", total(costs[y], axis=1)
    yield "summed_over_examples", -np.log((right * true).sum(axis=0)).sum() / N
    yield "weighted_by_probability", p * costs[rows, y]
    yield "weighted_by_probability", (right * costs).sum(axis=1)
    yield "predicted_for_true", costs.min(axis=1)
    yield "row_index_missing", costs[0, y]
    yield "label_off_by_one", costs[rows, y - 1]
    yield "fixed_class", costs[:, -1]
    yield "fixed_class", costs[:, 0]
    yield "binary_cross_entropy", -np.log(np.where(true, right, 1 - right)).sum(axis=1)
    for shifted in _shifts(scores):
        own, total = shifted[rows, y], np.exp(shifted).sum(axis=1)
        yield "true_score_sign", np.log(total) + own
        yield "row_index_missing", np.log(total) - shifted[0, y]
        yield "true_score_missing", np.log(total)
        yield "log_of_sum_missing", total - own
        yield "log_of_sum_sign", -np.log(total) - own
        yield "log_of_top_only", -own / total
        yield "log_of_top_only", -own / np.log(total)
        yield "log_after_mean", np.log(total.sum()) / N - own
        by_class = np.log(np.exp(shifted).sum(axis=0))
        yield "normalized_over_examples", by_class.sum() / N - own
        yield "normalized_over_examples", by_class.mean() - own


def _gradients(case: Case) -> Variants:
    right, true = _by_row(np.exp(case["X"] @ case["W"])), losses.one_hot(case)
    yield from losses.whole_gradients(case, right, -true)
    own = (right * true).sum(axis=1, keepdims=True)
    for mistake, dscores in (
        ("derivative_of_probability", (right - true) * own),
        ("derivative_of_probability", (true - right) * own),
        ("divided_by_probability", (right - true) / own),
        ("sigmoid_slope", right * (1 - right)),
        ("probabilities_squared", (right - true) * right),
        ("true_probability_for_all", own - 1 + 0 * right),
        ("true_probability_for_all", (own - 1) * (2 * true - 1)),
    ):
        yield mistake, case["X"].T @ dscores / len(true)
    for exp in map(np.exp, _shifts(case["X"] @ case["W"])):
        total = exp.sum(axis=1, keepdims=True)
        yield "not_normalized", case["X"].T @ ((right - true) * total) / len(true)
        yield "normalized_twice", case["X"].T @ ((right - true) / total) / len(true)
        yield "exp_slope_missing", case["X"].T @ ((right - true) / exp) / len(true)


def _spreads(case: Case) -> Variants:
    """The term of the scores' gradient that every class has."""
    scores, true = case["X"] @ case["W"], losses.one_hot(case)
    right = _by_row(np.exp(scores))
    yield from _probabilities(case)
    yield "true_probability_for_all", (right * true).sum(axis=1, keepdims=True)
    yield "log_probabilities", np.log(right)
    yield "log_probabilities", -np.log(right)
    yield "sigmoid_slope", right * (1 - right)
    yield "upside_down", 1 / right
    for shifted in _shifts(scores):
        yield "scores_for_probabilities", shifted
        yield "numerator_missing", 1 / np.exp(shifted).sum(axis=1, keepdims=True)


def _labels(case: Case) -> Variants:
    """The term that only the true class should have."""
    scores, true, y = case["X"] @ case["W"], losses.one_hot(case), case["y"]
    N, C = true.shape
    yield "", -true
    yield "others_minus_one", -np.ones_like(true)
    yield "label_inverted", true - 1
    yield "label_picks_rows", -1.0 * np.isin(range(N), y)[:, None]
    yield "label_for_probability", -y[:, None]
    yield "position_for_label", -np.eye(N, C)
    yield "position_for_label", -1.0 * (y[:C] == np.arange(C))
    yield "label_last_class", -np.eye(C)[-1]
    yield "predicted_for_true", -np.eye(C)[scores.argmax(axis=1)]
    yield "label_off_by_one", -np.eye(C)[y - 1]
    for shifted in _shifts(scores):
        yield "minus_one_early", -true / np.exp(shifted).sum(axis=1, keepdims=True)
