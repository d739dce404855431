"""The multiclass SVM loss and its gradient, first with loops and then without.

    loss = mean over examples of the sum, over the wrong classes j, of
           max(0, score of j - score of the true class + 1)          + reg * sum(W * W)

Both functions take

    W    (D, C)  the weights, one column for each class
    X    (N, D)  a batch of examples, one to a row
    y    (N,)    their labels, whole numbers from 0 to C - 1
    reg          the strength of the penalty

and return `(loss, dW)`: one number, and its gradient with respect to W, of shape (D, C).
They work for any N, D and C, and leave their arguments unchanged.
"""

import numpy as np


def svm_loss_naive(
    W: np.ndarray, X: np.ndarray, y: np.ndarray, reg: float
) -> tuple[float, np.ndarray]:
    """Return the loss and dW, taking one example and one class at a time."""
    loss = 0.0
    dW = np.zeros_like(W)

    # TODO (the naive SVM loss): Loop over the examples and the classes, and work out `loss`.
    # Once that passes its check, come back and fill in `dW` in the same loops.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    for x, label in zip(X, y, strict=True):
        scores = x @ W
        for j, margin in enumerate(scores - scores[label] + 1):
            if j != label and margin > 0:
                loss += margin
                dW[:, j] += x
                dW[:, label] -= x

    loss = loss / len(X) + reg * np.sum(W * W)
    dW = dW / len(X) + 2 * reg * W
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return loss, dW


def svm_loss_vectorized(
    W: np.ndarray, X: np.ndarray, y: np.ndarray, reg: float
) -> tuple[float, np.ndarray]:
    """Return the same loss and dW as `svm_loss_naive`, with no loop."""
    # TODO (the vectorized SVM loss): Work out `loss` and `dW` for the whole batch at once.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    true_class = np.arange(len(X)), y
    scores = X @ W
    margins = np.maximum(0, scores - scores[true_class][:, np.newaxis] + 1)
    margins[true_class] = 0
    loss = margins.sum(axis=1).mean() + reg * np.sum(W * W)

    dscores = (margins > 0).astype(W.dtype)
    dscores[true_class] = -dscores.sum(axis=1)
    dW = X.T @ (dscores / len(X)) + 2 * reg * W
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return loss, dW


# ---- not handed out ----
from cs231n.checks.frozen import Arguments
from grader.tasks import Rng, exercise, loop_errors, losses
from grader.tasks.loop_errors import last_in_column, row_sum
from grader.tasks.losses import HOT, C


def draw(rng: Rng, N: int, D: int, C: int) -> Arguments:
    """Draw until no margin is near the kink, and the examples differ in how many they break."""
    while True:
        case = losses.inputs(rng, N, D, C, spread=2)
        scores = case["X"] @ case["W"]
        if np.abs(scores[:, :, None] - scores[:, None, :] + 1).min() > 2e-3:
            broken = (scores - scores[range(N), case["y"], None] + 1 > 0).sum(axis=1) - 1
            if (broken.min() == 0 or N < 9 or D < 16) and min(broken[0], broken[-1]) > 1:
                return case


loss = losses.loss_task(svm_loss_vectorized, draw)
terms = loop_errors.terms_of("dscores[true_class] = -dscores.sum(axis=1)")
losses.penalty_mistakes(loss)
loop_errors.loop_mistakes(loss, terms)
loop_errors.chain_rule_mistakes(loss, terms)

MARGIN = "A wrong class costs something unless the true class beats it by at least 1."
ONCE_EACH = "The true class's score appears once in every margin that is above 0."
OWN, ZEROED = "scores[true_class][:, np.newaxis]", "margins[true_class] = 0"
GAPS, WRONG = f"(scores - {OWN} + 1)", f"(1 - {HOT})"
EACH, BROKEN = "margins.sum(axis=1)", "(margins > 0)"
COUNT = f"{BROKEN}.sum(axis=1, keepdims=True)"


def shares(name: str, message: str, hint: str, each: str, *texts: str) -> None:
    """Other shares for the wrong classes: with the true class's to match, or left as it was.

    `each` is what the loss adds up, if that changes too. In it, $ stands for the share.
    """
    loss.mistake(name, message, hint)
    for text in texts:
        spread = f"1.0 * ({text}) * {WRONG}"
        label = f"-{HOT} * {row_sum(spread)}"
        in_loss = {EACH: f"(({each}) * {WRONG}).sum(axis=1)".replace("$", text)} if each else {}
        loss.mistake(name, edit=[{**in_loss, **terms(spread, label)}, terms(spread=spread)])


def margins(name: str, message: str, hint: str, *texts: str) -> None:
    """Other margins: throughout, or in one of the gradient's two terms."""
    loss.mistake(name, message, hint)
    for text in texts:
        loss.mistake(name, edit={GAPS[1:-1]: text})
        spread = f"1.0 * ({text} > 0) * {WRONG}"
        loss.mistake(name, edit=[terms(spread=spread), terms(label=f"-{HOT} * {row_sum(spread)}")])


# fmt: off
margins("margin_missing", "Your {it} acts as if the margin were 0.", MARGIN, f"scores - {OWN}")
margins("margin_wrong", "Your {it} uses a margin other than 1.",
    MARGIN, f"scores - {OWN} - 1", f"scores - {OWN} + 2")
margins("margin_reversed", "Your {it} subtracts the two scores the wrong way round.",
    MARGIN, f"{OWN} - scores + 1")
margins("true_score_ignored", "The margins in your {it} leave out the true class's score.",
    MARGIN, "scores + 1")
margins("predicted_for_true", "Your {it} measures margins from the top score, not the true class's.",
    "Where does y come in?", "scores - scores.max(axis=1, keepdims=True) + 1")
margins("stops_at_true_class", "Your {it} leaves out the classes that come after the true one.",
    "Skip the true class, but go on with the loop.", f"{GAPS} * ({HOT}.cumsum(axis=1) == 0)")
shares("hinge_missing", "Your {it} counts every wrong class, even those already beaten by the margin.",
    MARGIN, GAPS, "1")
shares("hinge_reversed", "Your {it} counts just the classes that are already beaten by the margin.",
    MARGIN, f"np.minimum(0, {GAPS})", f"{GAPS} < 0")
shares("worst_class_only", "Your {it} counts only each example's worst class.",
    "Every class that breaks the margin counts.", "margins * ($)", f"{BROKEN} * (margins == margins.max(axis=1, keepdims=True))")
shares("class_skipped", "",
    "", "margins * ($)", f"{BROKEN} * (np.arange({C}) > 0)", f"{BROKEN} * (np.arange({C}) < {C} - 1)")
shares("margin_as_slope", "Your gradient weighs each class by the size of its margin.",
    "Past the kink the hinge is a straight line. What is its slope?", "", "margins")
shares("count_on_others", "Your gradient multiplies the wrong classes' shares by the count of broken margins.",
    "A wrong class's score appears in one margin only.", "", f"{BROKEN} * {COUNT}")
loss.mistake("hinge_missing", edit=terms(WRONG, f"-{HOT} * {C}"))
loss.mistake("margin_as_slope", edit=terms(label=f"-{HOT} * {row_sum('margins')}"))
loss.mistake("count_on_others", edit=terms(spread="spread * spread.cumsum(axis=1)"))

loss.mistake("true_margin_counted", "Your {it} counts the true class's margin against itself, which is always 1.",
    "The sum runs over the wrong classes only.", edit={ZEROED: "pass"}, common=True)
loss.mistake("true_margin_counted", edit={EACH: f"({EACH} + 1 - 1 / len(X))"})  # 1 comes off, not N
loss.mistake("true_margin_overcorrected", "Your {it} is off by exactly one for each example, at its true class.",
    "Is the true class's own margin taken off, though it was never counted? Or is its column treated like a wrong class's?",
    edit={EACH: f"({EACH} - 1)", **terms(label=f"label + {HOT}")})
loss.mistake("margin_after_hinge", "The 1 is added to your loss outside the hinge, where it should be inside each margin.",
    MARGIN, edit=[{EACH: f"(np.maximum(0, {GAPS} - 1).sum(axis=1) + {ones})"} for ones in ("1", f"{C} - 1", C)])
loss.mistake("labelled_columns_zeroed", "Your {it} leaves out a class for every example as soon as any example has that label.",
    "Does a colon pick every row for each label? You want one entry from each row.", edit={ZEROED: "margins[:, y] = 0"})
loss.mistake("hinge_after_sum", "Your loss applies the hinge to each example's sum, not to each margin.",
    MARGIN, edit={EACH: f"np.maximum(0, ({GAPS} * {WRONG}).sum(axis=1))"})
loss.mistake("hinge_squared", "Your {it} squares the margins.",
    "This assignment uses the plain hinge.", edit={EACH: "(margins**2).sum(axis=1)"})
loss.mistake("violations_counted", "Your loss counts the broken margins, rather than adding up their sizes.",
    edit={EACH: f"{BROKEN}.sum(axis=1)"})
# fmt: on


def true_share(name: str, message: str, hint: str, *texts: str, common: bool = False) -> None:
    loss.mistake(name, message, hint, edit=[terms(label=text) for text in texts], common=common)


# fmt: off
true_share("true_class_once", "The true class's column gets each example once, however many margins it breaks.",
    ONCE_EACH, f"-{HOT} * ({COUNT} > 0)", f"-{HOT}", common=True)
true_share("true_class_always", "The true class's column is charged for every class, broken margin or not.",
    ONCE_EACH, f"-{HOT} * {C}", f"-{HOT} * ({C} - 1)")
true_share("true_share_kept", "Your gradient treats the true class like a class that breaks the margin.",
    ONCE_EACH, HOT)
true_share("boolean_shares", "The true class's share of your gradient has been turned into 1 or 0.",
    "Was the array made by a comparison? Then it holds only True and False, whatever you put in it.", f"{HOT} * ({COUNT} > 0)")
true_share("count_not_reset", "Your count of broken margins keeps growing from one example to the next.",
    "Start it again for each example.", f"-{HOT} * {COUNT}.cumsum(axis=0)")
true_share("count_of_batch", "Your gradient counts the broken margins of the whole batch, not of each example.",
    "A sum with no axis adds up every entry.", f"-{HOT} * {BROKEN}.sum()")
true_share("running_count",
    "Your gradient charges the true class with the count so far, again and again inside the loop over the classes.",
    "Use the count once, when it is complete.",
    *(f"-{HOT} * " + row_sum(f"{BROKEN}.cumsum(axis=1) * {at}") for at in (BROKEN, WRONG, "1")))
true_share("true_to_all", "The true class's share of your gradient goes to every column.",
    "You want one entry in each row, not whole rows or columns.", f"-{COUNT}")
# fmt: on
# Where a column is overwritten depends on which margins are broken.
for written in ("spread", "label", "spread + label"):
    kept = last_in_column(f"{written} != 0")
    for own in ("label",) if written == "spread" else ("label", "np.sign(label)"):
        loss.mistake("column_overwritten", edit=terms(f"spread * {kept}", f"{own} * {kept}"))

_, naive_loss, naive_gradient, vectorized = losses.naive_and_vectorized(loss, svm_loss_naive, draw)
# fmt: off
exercise("svm_naive_loss", "svm_loss_naive: the loss", *naive_loss, see="section 2 of svm.ipynb")
exercise("svm_gradient_check", "svm_loss_naive: the gradient", *naive_gradient, see="section 3 of svm.ipynb")
exercise("svm_vectorized_loss", "svm_loss_vectorized", *vectorized, see="sections 2 to 4 of svm.ipynb")
# fmt: on
