"""Softmax regression, one small function at a time.

N is the number of examples, D of features and C of classes. Every function works for any N, D
and C, and leaves its arguments unchanged. Logs are natural ones. A function may call any other
in this file.
"""

import numpy as np


def sigmoid(z: np.ndarray) -> np.ndarray:
    """Return the sigmoid of each entry of z, in an array of the same shape."""
    # TODO (sigmoid): Squash each score into a probability.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    return 1 / (1 + np.exp(-z))
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def logistic_cost(h: np.ndarray, y: np.ndarray) -> float:
    """Return the mean logistic cost, as one number.

    h  (N,)  each example's predicted probability of "yes", strictly between 0 and 1
    y  (N,)  the truth: 1 for "yes", 0 for "no"
    """
    # TODO (the logistic cost): Work out each example's cost, then their mean.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    return np.mean(-y * np.log(h) - (1 - y) * np.log(1 - h))
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def append_ones(X: np.ndarray) -> np.ndarray:
    """Return X, of shape (N, D), with a column of ones after its last: shape (N, D + 1)."""
    # TODO (the column of ones): Build a new, wider array.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    return np.column_stack([X, np.ones(len(X))])
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def class_scores(X: np.ndarray, W: np.ndarray) -> np.ndarray:
    """Return every example's score for every class, of shape (N, C).

    X  (N, D)  the examples, one to a row
    W  (D, C)  the weights, one column for each class
    """
    # TODO (the scores): Score all the examples with all the classifiers at once.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    return X @ W
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def softmax(scores: np.ndarray, axis: int = -1) -> np.ndarray:
    """Return probabilities of the same shape as `scores`, which add up to 1 along `axis`.

    `scores` is a vector or a matrix, and its entries may be very large.
    """
    # TODO (softmax): Shift, exponentiate and normalize, all along `axis`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    powers = np.exp(scores - scores.max(axis=axis, keepdims=True))
    return powers / powers.sum(axis=axis, keepdims=True)
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def one_hot(y: np.ndarray, num_classes: int) -> np.ndarray:
    """Return an (N, num_classes) array of zeros, with a 1 in each row at that example's label.

    y  (N,)  labels, whole numbers from 0 to num_classes - 1; some may not occur
    """
    # TODO (one-hot labels): Turn each label into a row.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    return np.eye(num_classes)[y]
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def cross_entropy_one_hot(P: np.ndarray, Y: np.ndarray) -> float:
    """Return the mean cross-entropy, as one number.

    P  (N, C)  the predicted probabilities, all above 0
    Y  (N, C)  the one-hot labels
    """
    # TODO (cross-entropy, written out): Add up over the classes, and average over the examples.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    return -np.sum(Y * np.log(P), axis=1).mean()
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def log_softmax(scores: np.ndarray, axis: int = -1) -> np.ndarray:
    """Return the logs of the softmax along `axis`, finite however far apart the scores are."""
    # TODO (log_softmax): Go from scores to logs without working out the probabilities.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    shifted = scores - scores.max(axis=axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=axis, keepdims=True))
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def nll_loss(log_P: np.ndarray, y: np.ndarray) -> float:
    """Return the mean negative log-likelihood of the labels, as one number.

    log_P  (N, C)  the logs of the predicted probabilities
    y      (N,)    the labels
    """
    # TODO (nll_loss): Only one entry of each row counts.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    return -log_P[np.arange(len(y)), y].mean()
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def cross_entropy(scores: np.ndarray, y: np.ndarray) -> float:
    """Return the mean cross-entropy, as one number, finite however far apart the scores are.

    scores  (N, C)  raw scores, not probabilities
    y       (N,)    the labels
    """
    # TODO (cross_entropy): Build it from what you have already written.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    return nll_loss(log_softmax(scores, axis=1), y)
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def score_gradient(scores: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the gradient of `cross_entropy(scores, y)` with respect to the scores: (N, C)."""
    # TODO (the gradient): Find the slope of the mean cost with respect to each score.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    return (softmax(scores, axis=1) - one_hot(y, scores.shape[1])) / len(y)
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def gradient_descent(
    X: np.ndarray, y: np.ndarray, num_classes: int, learning_rate: float, epochs: int
) -> tuple[np.ndarray, list[float]]:
    """Train from zero weights, with one step on all of X, of shape (N, D), in each epoch.

    Return `(W, costs)`: the final weights, of shape (D, num_classes), and a list with one
    cross-entropy for each epoch, measured before that epoch's step.
    """
    W = np.zeros((X.shape[1], num_classes))
    costs: list[float] = []

    # TODO (gradient descent): In each epoch, record the cost, then move W downhill.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    for _ in range(epochs):
        scores = class_scores(X, W)
        costs.append(cross_entropy(scores, y))
        W -= learning_rate * X.T @ score_gradient(scores, y)
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return W, costs


# ---- not handed out ----
from collections.abc import Callable, Iterator
from typing import Any

from cs231n.checks.driving import Code
from grader.tasks import Edit, Rng, Task, exercise, task

FAR = 1000.0  # exp overflows above 710, and gives 0 below -746


def draw(rng: Rng, *shape: int) -> np.ndarray:
    """Spread evenly and shuffled, so that no draw is so flat that it hides a mistake."""
    spread = rng.permutation(np.linspace(-1.4, 1.8, np.prod(shape))).reshape(shape)
    return (spread + rng.uniform(-0.1, 0.1, shape)).round(2)


def labels(rng: Rng, N: int, C: int) -> np.ndarray:
    """Every class occurs. Where N is C, the one-hot matrix is not its own transpose."""
    return np.roll(np.arange(N), rng.choice([1, -1])) if N == C else rng.permutation(N) % C


def batches(rng: Rng) -> list[tuple[np.ndarray, np.ndarray]]:
    """The first is square, so that a dropped axis gives wrong numbers and not only a crash."""
    return [(draw(rng, N, C), labels(rng, N, C)) for N, C in ((3, 3), (5, 4), (7, 2), (6, 5))]


def formula(function: Callable[..., Any], cases: Callable[..., Any], **options: Any) -> Task:
    """The tolerance leaves room for a tiny number added inside a log."""
    return task(
        function, cases, prefix=f"{function.__name__}_", tolerance=1e-3, kept_axes=True, **options
    )


def mean_missing(one: Task, *edits: Edit) -> None:
    # fmt: off
    one.mistake("mean_missing", "{function} returns an array of costs, not one number.",
        "The cost of a batch is the mean over its examples.", 0.5, kind="shape", edit=edits, omission=True)
    # fmt: on


def absent_class(one: Task, case: Callable[..., Any] = lambda *pair: pair) -> None:
    """`case` makes the function's arguments from scores and labels."""
    # fmt: off
    one.edge_case("classes_from_labels", "{function} fails when a class has no example in the batch.",
        "The labels cannot tell you how many classes there are. Another argument can.", 0.7,
        case=lambda rng: case(draw(rng, 5, 4), rng.permutation([0, 2, 2, 0, 2])))
    # fmt: on


def large_scores(one: Task, second: Any, *kinds: str) -> None:
    """Add edge cases on two rows of three scores, moved as each kind of mistake needs."""

    def moved(name: str, message: str, hint: str, credit: float, by: Any) -> None:
        def case(rng: Rng) -> tuple[np.ndarray, Any]:
            return draw(rng, 2, 3) + np.array(by), second

        if name in kinds:
            options: dict[str, Any] = {"kind": "stability", "omission": name == "overflow"}
            one.edge_case(name, message, hint, credit, case=case, **options)

    # fmt: off
    moved("overflow", "{function} is right for small scores, but fails for large ones.",
        "Does exp overflow? Softmax is unchanged by a shift: which one leaves no exponent of a row above 0?", 0.7, by=FAR)
    moved("shared_shift", "{function} fails when one row's scores are far below another's.",
        "Do they share one shift? That rounds the low row to 0 / 0. Each row needs its own.", 0.7, by=[[FAR], [-FAR]])
    moved("log_of_softmax", "{function} fails when one score is far below the others.",
        "Do you take the log of a probability that has rounded to 0? Is any score above 0 after the shift?", 0.6, by=[0, -FAR, 0])
    moved("shift_not_largest", "{function} fails when one score is far above the others.",
        "After the shift, is any score still above 0?", 0.7, by=[3 * FAR, 0, 0])
    # fmt: on


squash = formula(sigmoid, lambda rng: [draw(rng, 4), draw(rng, 2, 3)])
# fmt: off
squash.mistake("exponent_sign", "sigmoid falls as z rises: it is the mirror image of the sigmoid.",
    "Look at the sign in the exponent.", 0.4, edit={"-z": "z"})
squash.mistake("brackets", "sigmoid gives values above 1.",
    "Division comes before addition. What is under the fraction bar?", 0.3, edit={"1 / (1 +": "(1 +"})
squash.mistake("denominator", "sigmoid has the wrong denominator.",
    "Try z = 0 by hand: the result should be one half.", edit=[{"1 +": "1 -"}, {"1 +": ""}])
squash.edge_case("overflow", "sigmoid is right, but fails for scores of about 1000.",
    "The form in the notebook still gives 0 or 1 when exp overflows.", kind="advice", case=lambda rng: np.array([-FAR, 0, FAR]))
# fmt: on

cost = formula(
    logistic_cost,
    lambda rng: [(sigmoid(draw(rng, N)).round(2), labels(rng, N, 2)) for N in (3, 5, 8, 6)],
    axes={"h": "N"},
)
# fmt: off
cost.mistake("term_sign", "logistic_cost has the wrong sign on one of its two terms.",
    "The log of a probability is negative, and neither answer may lower the cost. Check your brackets.", 0.5,
    edit=[{"- (1 - y)": "+ (1 - y)"}, {"-y *": "y *"}])
cost.mistake("term_missing", "logistic_cost charges for only one of the two labels.",
    "One term is for y = 1, and the other for y = 0.", 0.3, edit=[{"(1 - y) *": "0 *"}, {"-y *": "0 *"}], omission=True)
cost.mistake("terms_swapped", "logistic_cost charges most when the prediction is right.",
    "h is the probability that y is 1. Which term is left when y is 1?", 0.4, edit={"return": "y = 1 - y\nreturn"})
cost.mistake("sigmoid_twice", "logistic_cost puts h through the sigmoid.",
    "h is a probability already.", 0.5, edit={"return": "h = sigmoid(h)\nreturn"})
cost.mistake("one_minus_log", "logistic_cost subtracts a log from 1.",
    "The probability of a no is worked out first, inside the log.", 0.4, edit={"np.log(1 - h)": "(1 - np.log(h))"})
mean_missing(cost, {"np.mean": ""})
exercise("logistic", "sigmoid and the logistic cost",
    squash.part(1), cost.part(2), see="section 2 of softmax_regression.ipynb")

JOIN = "np.column_stack([X, np.ones(len(X))])"
ones = formula(append_ones, lambda rng: [draw(rng, 3, 2), draw(rng, 2, 4)], axes={"X": "ND"})
ones.mistake("ones_first", "append_ones puts the ones in the first column.",
    "That would train as well, but here the last row of W is the bias, so they go last.", 0.7,
    edit={JOIN: "np.insert(X, 0, 1, axis=1)"})
ones.mistake("row_for_column", "append_ones adds a row, which is one more example.",
    "Every example needs one more feature.", 0.3, kind="shape", edit={JOIN: "np.insert(X, len(X), 1, axis=0)"})
ones.mistake("zeros", "append_ones adds a column of zeros.",
    "A weight on 0 has no effect.", 0.3, edit={"np.ones": "np.zeros"})
ones.mistake("flattened", "append_ones returns one long vector.",
    "Say which axis to join along.", 0.3, kind="shape", edit=[{JOIN: "np.append(X, np.ones(len(X)))"}, {JOIN: "np.append(X, 1)"}])
# fmt: on

product = formula(
    class_scores,
    lambda rng: [(draw(rng, N, D), draw(rng, D, C)) for N, D, C in ((2, 2, 2), (5, 3, 4))],
    axes={"X": "ND"},
)
# fmt: off
product.mistake("elementwise", "class_scores multiplies entry by entry.",
    "In numpy, * is not the matrix product.", edit={"@": "*"})
product.mistake("order", "class_scores has the two matrices in the wrong order.",
    "The axis of length D is the one that they must meet on.", 0.3, kind="shape", edit=[{"X @ W": "W @ X"}, {"X @ W": "W.T @ X"}])
product.mistake("transposed", "Something in class_scores is the wrong way round: its rows are where its columns belong.",
    "X is (N, D), W is (D, C), and the result is (N, C).", 0.4, kind="shape",
    edit=[{"X @ W": new} for new in ("(X @ W).T", "X @ W.T", "X.T @ W")])
product.mistake("squashed", "class_scores puts the scores through the sigmoid.",
    "Return them raw; the notebook squashes them.", 0.5, edit={"X @ W": "sigmoid(X @ W)"})
exercise("one_vs_rest", "three classifiers at once",
    ones.part(), product.part(), see="section 3 of softmax_regression.ipynb")
# fmt: on

MAX, SUM = "max(axis=axis, keepdims=True)", "sum(axis=axis, keepdims=True)"
UNSHIFTED = {f" - scores.{MAX}": ""}


def along_an_axis(function: Callable[..., Any]) -> Task:
    def cases(rng: Rng) -> Iterator[tuple[np.ndarray, int]]:
        # The rows' maxima and the columns' must vary, or a misplaced shift would cancel.
        for N, C, axis in ((3, 3, 1), (2, 4, -1)):
            yield draw(rng, N, C) / 2 + np.add.outer(np.arange(N) * 2, np.arange(C) * 2), axis

    one, down = formula(function, cases, axes={"scores": "NC"}), {SUM: "sum(axis=0)"}
    # fmt: off
    one.mistake("wrong_axis", "{function} takes its sum or its maximum along the wrong axis.",
        "Both should run along the axis that the caller names.", 0.4, edit=[UNSHIFTED | down, down, {MAX: "max(axis=0)"}])
    one.mistake("axis_missing", "{function} normalizes the whole array at once.",
        "With no axis, numpy adds up everything. Each example needs its own total.", 0.4,
        edit=[UNSHIFTED | {SUM: "sum()"}, {SUM: "sum()"}])
    one.mistake("keepdims", "{function} matches each row's sum or maximum with a column, which only a square array allows.",
        "Reducing (N, C) along axis 1 leaves (N,), which numpy treats as a row. Keep the axis that you reduce.", 0.5,
        kind="shape", edit=[UNSHIFTED | {SUM: "sum(1)"}, {SUM: "sum(1)"}, {SUM: "sum(1)", MAX: "max(1)"}, {MAX: "max(1)"}])
    one.mistake("half_shifted", "{function} shifts the scores in one place, but not in the other.",
        "The shift cancels only if every use of the scores has it.", 0.4)
    one.mistake("twice", "{function} applies softmax twice.",
        "Probabilities are not scores: a second softmax flattens them.", 0.3,
        edit={f"scores - scores.{MAX}": f"np.exp(scores) / np.exp(scores).{SUM}"})
    # fmt: on
    for case in (lambda rng: (draw(rng, 2, 3), 0), lambda rng: draw(rng, 4)):
        # fmt: off
        one.edge_case("axis_ignored",
            "{function} works on the rows of a matrix, but fails either on its columns or on one vector.",
            "Use the axis argument wherever you reduce, and assume nothing about the number of axes.", 0.7, case=case)
        # fmt: on
    return one


probabilities = along_an_axis(softmax)
# fmt: off
probabilities.mistake("half_shifted", edit=[{"/ powers": "/ np.exp(scores)"}, {"return powers": "return np.exp(scores)"}])
probabilities.mistake("exp_missing", "softmax divides the scores themselves by their sum.",
    "A score can be negative. What makes it positive first?", 0.2, edit=UNSHIFTED | {"np.exp": ""})
probabilities.mistake("not_normalized", "softmax gives positive numbers that do not add up to 1.",
    "The denominator is missing.", 0.2, edit=[{f" / powers.{SUM}": ""}, UNSHIFTED | {f" / powers.{SUM}": ""}], omission=True)
probabilities.accept({"return": "return np.exp(log_softmax(scores, axis))\nreturn"})
large_scores(probabilities, 1, "overflow", "shared_shift", "shift_not_largest")
exercise("softmax_function", "softmax", probabilities.part(), see="section 4 of softmax_regression.ipynb")
# fmt: on

encode = formula(
    one_hot, lambda rng: [(labels(rng, N, C), C) for N, C in ((4, 3), (7, 5))], axes={"y": "N"}
)
# fmt: off
encode.mistake("transposed", "one_hot gives each example a column.",
    "Each example should have a row.", 0.5, kind="shape", edit={"[y]": "[y].T"})
encode.mistake("labels_from_one", "one_hot puts each 1 a place too far left.",
    "Labels count from 0, as columns do.", 0.4, edit={"[y]": "[y - 1]"})
encode.mistake("whole_columns", "one_hot fills every entry with 1 when every class occurs.",
    "Does a colon select every row for every label? Pair each row with its own label.",
    edit={"np.eye(num_classes)": "np.ones((num_classes, num_classes))"})
absent_class(encode, lambda scores, y: (y, 4))
# fmt: on

written = formula(
    cross_entropy_one_hot,
    lambda rng: [(softmax(s), one_hot(y, s.shape[1])) for s, y in batches(rng)],
    axes={"P": "NC"},
)
# fmt: off
written.mistake("log_missing", "{function} uses the probabilities themselves, not their logs.",
    "", 0.3, edit={"np.log(P)": "P"})
written.mistake("labels_ignored", "{function} charges for every class, whatever the label.",
    "What is Y for?", edit={"Y * ": ""})
written.mistake("softmax_twice", "{function} applies softmax to P, which has been through it once.",
    "P holds probabilities already.", 0.5, edit={"(P)": "(softmax(P))"})
written.mistake("logistic_terms", "{function} also charges each wrong class, as the logistic cost would.",
    "The classes share one total, so the true class's term says it all.", 0.4,
    edit={", axis=1": " + (1 - Y) * np.log(1 - P), axis=1"})
mean_missing(written, {".mean()": ""}, {"np.sum": "", ", axis=1).mean()": ")"})
exercise("written_out", "cross-entropy, written out",
    encode.part(), written.part(), see="section 5 of softmax_regression.ipynb")

logs = along_an_axis(log_softmax)
logs.mistake("half_shifted", edit=[{"return shifted": "return scores"}, {"np.exp(shifted)": "np.exp(scores)"}])
logs.mistake("log_missing", "log_softmax never takes a log.",
    "Write out the log of the fraction: the top simplifies, and the bottom does not.", 0.2,
    edit=[{"return": "return softmax(scores)\nreturn"}, {"np.log": ""}])
large_scores(logs, 1, "overflow", "shared_shift", "log_of_softmax", "shift_not_largest")

PICKED = "log_P[np.arange(len(y)), y]"
# fmt: on
nll = formula(
    nll_loss, lambda rng: [(log_softmax(s), y) for s, y in batches(rng)], axes={"log_P": "NC"}
)
# fmt: off
nll.mistake("whole_columns", "nll_loss reads every example's label in every row.",
    "A colon selects whole columns. Pair each row with its own label.", 0.3, edit={PICKED: "log_P[:, y]"})
nll.mistake("labels_ignored", "nll_loss charges for every class, whatever the label.",
    "Only the true class's entry counts.", edit={PICKED: "log_P"})
nll.mistake("log_missing", "nll_loss undoes the log.",
    "log_P is already what the cost is made of.", 0.3, edit={"-log_P": "-np.exp(log_P)"})
nll.mistake("log_twice", "nll_loss takes a second log.",
    "log_P holds logs already.", 0.3, edit={"-log_P": "-np.log(-log_P)"})
nll.accept({PICKED: "(log_P * one_hot(y, log_P.shape[1])).sum(axis=1)"})
mean_missing(nll, {".mean()": ""})
absent_class(nll, lambda scores, y: (log_softmax(scores), y))
# fmt: on

WRONG_AXIS = (
    "{function} normalizes over the examples, not over the classes.",
    "Each row is one example, and it is a row's probabilities that add up to 1.",
    0.4,
)
# fmt: off
entropy = formula(cross_entropy, batches, axes={"scores": "NC"})
entropy.mistake("softmax_twice", "cross_entropy applies softmax twice.",
    "log_softmax has a softmax inside it, so it takes raw scores.", 0.4, edit={"(scores,": "(softmax(scores),"})
entropy.mistake("log_missing", "cross_entropy uses probabilities where their logs belong.",
    "What does nll_loss expect to be given?", 0.3, edit={"log_softmax": "softmax"})
entropy.mistake("softmax_missing", "cross_entropy treats raw scores as the logs of probabilities.",
    "They have to be normalized first.", 0.2, edit={"log_softmax(scores, axis=1)": "scores"})
entropy.mistake("wrong_axis", *WRONG_AXIS, edit={"axis=1": "axis=0"})
entropy.accept({", axis=1": ""})
mean_missing(entropy, {"nll_loss(": "-(", ", y)": ")[np.arange(len(y)), y]"})
absent_class(entropy)
large_scores(entropy, np.array([2, 1]), "overflow", "shared_shift", "log_of_softmax", "shift_not_largest")
exercise("cross_entropy", "cross-entropy from scores",
    logs.part(4), nll.part(3), entropy.part(3), see="section 6 of softmax_regression.ipynb")

HOT = "one_hot(y, scores.shape[1])"
# fmt: on
slope = formula(
    score_gradient, lambda rng: batches(rng)[:2], axes={"scores": "NC"}, kind="gradient"
)
# fmt: off
slope.mistake("labels_ignored", "score_gradient does not depend on the labels.",
    "The true class's slope has one more term than the others'.", 0.2, edit={HOT: "0"}, omission=True)
slope.mistake("softmax_missing", "score_gradient uses raw scores where probabilities belong.",
    "", 0.3, edit={"softmax(scores, axis=1)": "scores"})
slope.mistake("logs_for_probabilities", "score_gradient uses the logs of the probabilities.",
    "The log is in the cost, but not in its slope.", 0.3, edit={"softmax(": "log_softmax("})
slope.mistake("wrong_axis", *WRONG_AXIS, edit={"axis=1": "axis=0"})
slope.mistake("raw_labels", "score_gradient subtracts the labels themselves.",
    "A label says where a 1 goes; its size means nothing.", 0.3, edit=[{HOT: "y"}, {HOT: "y[:, None]"}])
slope.mistake("brackets", "score_gradient divides only one of its two terms by N.",
    "Check your brackets.", 0.5, edit={") / len(y)": " / len(y))"})
slope.mistake("averaged", "score_gradient averages the rows together.",
    "Each score has a slope of its own, so the result keeps the shape (N, C).", 0.4, kind="shape",
    edit={" / len(y)": ".mean(axis=0)"})
slope.accept({", axis=1": ""}, {"softmax(scores, axis=1)": "np.exp(log_softmax(scores))"})
absent_class(slope)
large_scores(slope, np.array([2, 1]), "overflow", "shared_shift", "shift_not_largest")
exercise("score_gradient", "the gradient of the cost",
    slope.part(), see="section 7 of softmax_regression.ipynb")
# fmt: on


def problems(rng: Rng) -> Iterator[tuple[Any, ...]]:
    # With fewer than ten epochs, a report after every tenth of them would divide by zero.
    for N, D, C, rate, epochs in ((4, 2, 3, 0.5, 10), (5, 3, 4, 0.3, 11)):
        yield draw(rng, N, D), labels(rng, N, C), C, rate, epochs


@formula(gradient_descent, problems, axes={"X": "ND"}, kind="gradient")
def descent(
    code: Code, X: np.ndarray, y: np.ndarray, num_classes: int, learning_rate: float, epochs: int
) -> Iterator[Any]:
    W, costs = code(X, y, num_classes, learning_rate, epochs)
    yield "W", W
    yield "the list of costs", costs


STEP, COST = "score_gradient(scores, y)", "cross_entropy(scores, y)"
# fmt: off
descent.mistake("step_missing", "gradient_descent never changes W.",
    "Is the result of the step stored?", edit={"W -=": "W -"})
descent.mistake("uphill", "gradient_descent steps uphill.",
    "The gradient points to where the cost rises fastest.", 0.4, edit={"W -=": "W +="})
descent.mistake("learning_rate_ignored", "gradient_descent ignores learning_rate.",
    "", 0.5, edit={"learning_rate * ": ""})
descent.mistake("divided_twice", "gradient_descent takes steps that are N times too short.",
    "score_gradient has divided by N already.", 0.6, edit={STEP: f"{STEP} / len(X)"})
descent.mistake("sum_for_mean", "gradient_descent takes steps that are N times too long.",
    "The cost is a mean over the examples, and so is its gradient.", 0.6, edit={STEP: f"{STEP} * len(X)"})
descent.mistake("step_replaces", "gradient_descent replaces W at each step, rather than moving it from where it was.",
    "", 0.3, edit={"W -=": "W = -"})
descent.mistake("stale_scores", "gradient_descent keeps using the scores of the first epoch.",
    "The scores change whenever W does.", 0.3, edit={"(X, W)": "(X, 0 * W)"})
descent.mistake("softmax_twice", "gradient_descent applies softmax twice.",
    "cross_entropy and score_gradient each have a softmax inside, so they take raw scores.", 0.4,
    edit=[{"class_scores(X, W)": "softmax(class_scores(X, W))"}, {STEP: "score_gradient(softmax(scores), y)"},
          {COST: "cross_entropy(softmax(scores), y)"}])
descent.mistake("cost_after_step", "gradient_descent records each cost after the step.",
    "The first cost should be that of the zero weights.", 0.8, kind="loss",
    edit={"return W, costs": "return W, [*costs[1:], cross_entropy(X @ W, y)]"})
descent.mistake("one_epoch", "gradient_descent stops after one epoch.",
    "Is there a loop, and is the return outside it?", 0.3, kind="loss", edit={"(epochs)": "(1)"})
descent.mistake("epoch_count", "gradient_descent runs one epoch too many or too few.",
    "Check the ends of your range.", 0.8, kind="loss", edit=[{"(epochs)": "(epochs + 1)"}, {"(epochs)": "(epochs - 1)"}])
descent.mistake("costs_not_kept", "gradient_descent does not return one cost for each epoch.",
    "Add to the list inside the loop.", 0.6, kind="shape",
    edit=[{"return W, costs": f"return W, costs[{kept}]"} for kept in (":0", "-1:", "-1")])
descent.accept({STEP: "(softmax(scores) - one_hot(y, num_classes)) / len(X)"})
exercise("gradient_descent", "gradient descent", descent.part(), see="section 8 of softmax_regression.ipynb")
# fmt: on
