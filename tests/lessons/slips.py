"""The solution of softmax_regression.py, with small slips in it or other code in its regions."""
# ruff: noqa: E501

import textwrap
from collections.abc import Mapping

from grader.lessons.specimens import Specimen
from grader.tasks.catalogue import Catalogue
from grader.tasks.files import REGION

MODULE = "softmax_regression"
# The functions, in the order of their TODO regions.
FUNCTIONS = (
    "sigmoid", "logistic_cost", "append_ones", "class_scores", "softmax", "one_hot",
    "cross_entropy_one_hot", "log_softmax", "nll_loss", "cross_entropy", "score_gradient",
    "gradient_descent",
)  # fmt: skip

# fmt: off
SHIFT, TOTAL = " - scores.max(axis=axis, keepdims=True)", "sum(axis=axis, keepdims=True)"
COMPOSED, STEP = "nll_loss(log_softmax(scores, axis=1), y)", "W -= learning_rate * X.T @ score_gradient(scores, y)"
# The function, the text of its solution to replace (all of it, if empty), the new text, the mistakes.
FAULTS = (
    ("sigmoid", "-z", "z", "exponent_sign"),
    ("sigmoid", "(1 + np.exp(-z))", "1 + np.exp(-z)", "brackets"),
    ("sigmoid", "1 +", "1 -", "denominator"),
    ("sigmoid", "return ", "", "type"),
    ("sigmoid", "", "return np.tanh(z)", "unexplained"),
    ("logistic_cost", "- (1 - y)", "+ (1 - y)", "term_sign"),
    ("logistic_cost", "-y *", "y *", "term_sign"),
    ("logistic_cost", "mean(-y", "sum(y", "term_sign sum_for_mean"),
    ("logistic_cost", " - (1 - y) * np.log(1 - h)", "", "term_missing"),
    ("logistic_cost", "return", "y = 1 - y\nreturn", "terms_swapped"),
    ("logistic_cost", "return", "h = sigmoid(h)\nreturn", "sigmoid_twice"),
    ("logistic_cost", "np.log(1 - h)", "(1 - np.log(h))", "one_minus_log"),
    ("logistic_cost", "np.mean", "np.sum", "sum_for_mean"),
    ("logistic_cost", "np.mean", "", "mean_missing"),
    ("logistic_cost", "np.log", "np.log10", "log_base"),
    ("logistic_cost", "", "return 0.0", "constant"),
    ("append_ones", "X, np.ones(len(X))", "np.ones(len(X)), X", "ones_first"),
    ("append_ones", "np.ones", "np.zeros", "zeros"),
    ("append_ones", "", "return np.vstack([X, np.ones(X.shape[1])])", "row_for_column"),
    ("append_ones", "column_stack([X, np.ones(len(X))])", "append(X, 1)", "flattened"),
    ("append_ones", "", "return X", "shape"),
    ("class_scores", "@", "*", "elementwise"),
    ("class_scores", "X @ W", "W @ X", "order"),
    ("class_scores", "W", "W.T", "transposed"),
    ("class_scores", "X @ W", "sigmoid(X @ W)", "squashed"),
    ("softmax", "axis=axis", "axis=0", "wrong_axis"),
    ("softmax", TOTAL, "sum()", "axis_missing"),
    ("softmax", ", keepdims=True", "", "keepdims"),
    ("softmax", TOTAL, "sum(axis)", "keepdims"),
    ("softmax", SHIFT, " - scores.max(axis)", "keepdims"),
    ("softmax", "axis=axis", "axis=1", "axis_ignored"),
    ("softmax", SHIFT, "", "overflow"),
    ("softmax", "scores.max(", "scores.min(", "shift_not_largest"),
    ("softmax", "scores.max(", "scores.mean(", "shift_not_largest"),
    ("log_softmax", "scores.max(", "scores.mean(", "shift_not_largest"),
    ("softmax", SHIFT, " - scores.max()", "shared_shift"),
    ("softmax", "", "return np.exp(scores) / np.exp(scores).sum(-1, keepdims=True)", "axis_ignored overflow"),
    ("softmax", "/ powers", "/ np.exp(scores)", "half_shifted"),
    ("softmax", " / powers." + TOTAL, "", "not_normalized"),
    ("softmax", "", "return scores / scores." + TOTAL, "exp_missing"),
    ("softmax", "powers = ", "scores -= scores.max(axis, keepdims=True)\npowers = ", "changes_input"),
    ("softmax", "", "return np.zeros_like(scores)", "constant"),
    ("one_hot", "num_classes", "y.max() + 1", "classes_from_labels"),
    ("one_hot", "num_classes", "len(set(y))", "classes_from_labels"),
    ("one_hot", "[y]", "[:, y]", "transposed"),
    ("one_hot", "[y]", "[y - 1]", "labels_from_one"),
    ("one_hot", "", "Y = np.zeros((len(y), num_classes))\nY[:, y] = 1\nreturn Y", "whole_columns"),
    ("cross_entropy_one_hot", "np.log(P)", "P", "log_missing"),
    ("cross_entropy_one_hot", "Y * ", "", "labels_ignored"),
    ("cross_entropy_one_hot", "(P)", "(softmax(P))", "softmax_twice"),
    ("cross_entropy_one_hot", "np.log(P)", "np.log(P) + (1 - Y) * np.log(1 - P)", "logistic_terms"),
    ("cross_entropy_one_hot", "", "return -np.mean(Y * np.log(P))", "mean_over_classes"),
    ("cross_entropy_one_hot", "axis=1", "axis=0", "wrong_count"),
    ("cross_entropy_one_hot", "-np.sum", "np.sum", "sign"),
    ("cross_entropy_one_hot", ".mean()", ".sum() / 3", "scaled"),
    ("log_softmax", "", "return np.log(softmax(scores, axis))", "log_of_softmax"),
    ("log_softmax", "", "return np.log(softmax(scores, axis) + 1e-12)", "log_of_softmax"),
    ("log_softmax", "", "return np.log(softmax(softmax(scores, axis), axis))", "twice"),
    ("log_softmax", SHIFT, "", "overflow"),
    ("log_softmax", ", keepdims=True", "", "keepdims"),
    ("log_softmax", "return shifted", "return scores", "half_shifted"),
    ("log_softmax", "np.log", "", "log_missing"),
    ("nll_loss", "mean", "sum", "sum_for_mean"),
    ("nll_loss", "-log_P", "log_P", "sign"),
    ("nll_loss", "np.arange(len(y))", ":", "whole_columns"),
    ("nll_loss", ".mean()", "", "mean_missing"),
    ("nll_loss", "", "return -(one_hot(y, y.max() + 1) * log_P).sum() / len(y)", "classes_from_labels"),
    ("cross_entropy", "(scores,", "(softmax(scores),", "softmax_twice"),
    ("cross_entropy", "log_softmax", "softmax", "log_missing"),
    ("cross_entropy", COMPOSED, "nll_loss(scores, y)", "softmax_missing"),
    ("cross_entropy", "axis=1", "axis=0", "wrong_axis"),
    ("cross_entropy", COMPOSED, COMPOSED + " / len(y)", "divided_twice"),
    ("cross_entropy", COMPOSED, "cross_entropy_one_hot(softmax(scores), one_hot(y, scores.shape[1]))", "log_of_softmax"),
    ("score_gradient", " / len(y)", "", "sum_for_mean"),
    ("score_gradient", "return ", "return -", "sign"),
    ("score_gradient", "softmax", "log_softmax", "logs_for_probabilities"),
    ("score_gradient", "one_hot(y, scores.shape[1])", "y", "raw_labels"),
    ("score_gradient", "scores.shape[1]", "y.max() + 1", "classes_from_labels"),
    ("score_gradient", ")) / len(y)", ") / len(y))", "brackets"),
    ("gradient_descent", "-=", "+=", "uphill"),
    ("gradient_descent", "W -=", "W -", "step_missing"),
    ("gradient_descent", "W -=", "W = -", "step_replaces"),
    ("gradient_descent", "learning_rate * ", "", "learning_rate_ignored"),
    ("gradient_descent", STEP, STEP + " / len(X)", "divided_twice"),
    ("gradient_descent", "(X, W)", "(X, 0 * W)", "stale_scores"),
    ("gradient_descent", "(epochs)", "(epochs + 1)", "epoch_count"),
    ("gradient_descent", STEP, STEP + "\n    return W, costs", "one_epoch"),
    ("gradient_descent", STEP, STEP + "\n    costs[-1] = cross_entropy(X @ W, y)", "cost_after_step"),
    ("gradient_descent", "costs.append", "costs = ", "costs_not_kept"),
)
# fmt: on

SOLUTION = Catalogue.of().files[f"classifiers.{MODULE}"].solution
BODIES = {
    function: textwrap.dedent(region["code"])
    for function, region in zip(FUNCTIONS, REGION.finditer(SOLUTION), strict=True)
}


def written(bodies: Mapping[str, str]) -> str:
    """Return the solved module, with other code in the named functions' TODO regions."""
    code = (textwrap.indent((BODIES | dict(bodies))[name], "    ") for name in FUNCTIONS)
    return REGION.sub(lambda region: f"{region['head']}{next(code)}\n{region['foot']}", SOLUTION)


def faulty(*faults: tuple[str, str, str, str]) -> Specimen:
    """Plant at most one row of FAULTS in each function."""
    bodies = {name: BODIES[name].replace(old, new) if old else new for name, old, new, _ in faults}
    mistakes = {
        name: frozenset(f"{name}_{mistake}" for mistake in planted.split())
        for name, _, _, planted in faults
    }
    title = "; ".join(f"{name}: {old!r} -> {new!r}" for name, old, new, _ in faults)
    return Specimen(title, MODULE, written(bodies), mistakes)
