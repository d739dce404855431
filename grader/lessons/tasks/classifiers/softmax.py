"""The softmax loss and its gradient, first with loops and then without.

    loss = mean over examples of -log(probability of the true class) + reg * sum(W * W)

Both functions take

    W    (D, C)  the weights, one column for each class
    X    (N, D)  a batch of examples, one to a row
    y    (N,)    their labels, whole numbers from 0 to C - 1
    reg          the strength of the penalty

and return `(loss, dW)`: one number, and its gradient with respect to W, of shape (D, C).
They work for any N, D and C, and leave their arguments unchanged.
"""

import numpy as np


def softmax_loss_naive(
    W: np.ndarray, X: np.ndarray, y: np.ndarray, reg: float
) -> tuple[float, np.ndarray]:
    """Return the loss and dW, taking one example at a time."""
    loss = 0.0
    dW = np.zeros_like(W)

    # TODO (the naive softmax loss): Loop over the examples and work out `loss`. Once that
    # passes its check, come back and fill in `dW` in the same loop.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    for x, label in zip(X, y, strict=True):
        scores = x @ W
        shifted = scores - scores.max()
        log_probabilities = shifted - np.log(np.exp(shifted).sum())
        loss -= log_probabilities[label]
        for j, probability in enumerate(np.exp(log_probabilities)):
            dW[:, j] += (probability - (j == label)) * x

    loss = loss / len(X) + reg * np.sum(W * W)
    dW = dW / len(X) + 2 * reg * W
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return loss, dW


def softmax_loss_vectorized(
    W: np.ndarray, X: np.ndarray, y: np.ndarray, reg: float
) -> tuple[float, np.ndarray]:
    """Return the same loss and dW as `softmax_loss_naive`, with no loop."""
    # TODO (the vectorized softmax loss): Work out `loss` and `dW` for the whole batch at once.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    true_class = np.arange(len(X)), y
    scores = X @ W
    shifted = scores - scores.max(axis=1, keepdims=True)
    log_probabilities = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    loss = -log_probabilities[true_class].mean() + reg * np.sum(W * W)

    dscores = np.exp(log_probabilities)
    dscores[true_class] -= 1
    dW = X.T @ (dscores / len(X)) + 2 * reg * W
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return loss, dW


# ---- not handed out ----
from typing import Any

from cs231n.checks import conduct, crashes
from cs231n.checks.compare import close
from cs231n.checks.exam import Exam
from cs231n.checks.frozen import Arguments
from cs231n.checks.model import Blocked, Finding, faults
from cs231n.checks.trial import Observation
from cs231n.checks.values import first_overflow
from grader.tasks import Edit, Rng, exercise, loop_errors, losses
from grader.tasks.losses import HOT, C, N


def by_row(values: np.ndarray) -> np.ndarray:
    return values / total(values)


def total(values: np.ndarray) -> np.ndarray:
    return values.sum(axis=1, keepdims=True)


def draw(rng: Rng, N: int, D: int, C: int) -> Arguments:
    """Draw until no true class is so unlikely that a small guard in the log would matter."""
    while True:
        case = losses.inputs(rng, N, D, C)
        if by_row(np.exp(case["X"] @ case["W"]))[range(N), case["y"]].min() > 0.01:
            return case


loss = losses.loss_task(softmax_loss_vectorized, draw)
terms = loop_errors.terms_of("dscores[true_class] -= 1")
losses.penalty_mistakes(loss)
loop_errors.loop_mistakes(loss, terms)
loop_errors.chain_rule_mistakes(loss, terms)

# In the edits below, $s stands for the scores and $e for their exponentials. Many mistakes give
# different numbers with no shift, with each row's and with the whole batch's, so each is tried.
P, OWN = "np.exp(log_probabilities)", "np.exp(log_probabilities[true_class])"
SUM_TO_ONE = "Print one example's probabilities: they should be positive and add up to 1."
AXIS = "Which axis of an (N, C) array runs over the classes?"
LEFT_OVER = "Is a variable left over from an earlier loop?"


def shifts(*texts: str) -> list[str]:
    """Spell out $s and $e in each of the three ways."""
    ways = "scores", "shifted", "(scores - scores.max())"
    spelled = (text.replace("$e", "np.exp($s)").replace("$s", s) for text in texts for s in ways)
    return list(dict.fromkeys(spelled))


def each_loss(*texts: str) -> list[Edit]:
    """Put each text in the place of the examples' losses."""
    old = "-log_probabilities[true_class]"
    return [{old: f"(np.ones({N}) * ({one}))"} for one in shifts(*texts)]


def probabilities(name: str, message: str, hint: str, *texts: str, in_loss: bool = True) -> None:
    """Something else in the softmax's place: throughout, or in one branch of the gradient."""
    loss.mistake(name, message, hint)
    for text in shifts(*texts):
        both = each_loss(f"-np.log(({text})[true_class])")[0] if in_loss else {}
        loss.mistake(name, edit={**both, **terms(spread=text)})
    for text in texts:
        usual = text.replace("$e", "np.exp($s)").replace("$s", "shifted")
        loss.mistake(name, edit=terms(spread=f"np.where({HOT}, spread, {usual})"))
        if in_loss:
            loss.mistake(name, edit=terms(spread=f"np.where({HOT}, {usual}, spread)"))


# fmt: off
probabilities("shift_by_class", "Your {it} shifts each class's column by that column's maximum, which changes the probabilities.",
    "A shift is harmless only if it is the same for all of one example's scores.", "by_row(np.exp(scores - scores.max(axis=0)))")
probabilities("shift_divides", "Your {it} divides the scores by their maximum.",
    "Only subtracting leaves the softmax unchanged.",
    "by_row(np.exp(scores / (scores - shifted)))", "by_row(np.exp(scores / scores.max()))")
probabilities("shift_after_exp", "Your {it} subtracts the largest score after taking exp, not before.",
    "Check your brackets.", "by_row(np.exp(scores) - (scores - shifted))", "by_row(np.exp(scores) - scores.max())")
probabilities("shift_half_applied", "Your {it} uses shifted scores in one half of the softmax and unshifted ones in the other.",
    "The shift cancels only if the top and the bottom of the fraction both have it.",
    "np.exp(scores) / total(np.exp(shifted))", "np.exp(shifted) / total(np.exp(scores))",
    "np.exp(scores) / total(np.exp(scores - scores.max()))", "np.exp(scores - scores.max()) / total(np.exp(scores))")
probabilities("true_class_not_in_sum", "The softmax's denominator in your {it} leaves out the true class.",
    SUM_TO_ONE, f"{P} / total({P} * (1 - {HOT}))")
probabilities("sum_unfinished", "Your {it} divides by the sum of the exponentials before that sum is complete.",
    "Finish the sum over every class first.", f"{P} / {P}.cumsum(axis=1)")
probabilities("softmax_twice", "Your {it} applies the softmax twice.",
    "Its input should be scores, not probabilities.", f"by_row(np.exp({P}))")
probabilities("sigmoid", "Your {it} uses a sigmoid of each score, not the softmax of them all.",
    SUM_TO_ONE, "1 / (1 + np.exp(-scores))")
probabilities("scores_negated", "Your {it} gives the most probability to the lowest score.",
    "Check the sign inside exp.", "by_row(np.exp(-scores))")
probabilities("stale_scores", "Your {it} uses one example's scores for every example.",
    LEFT_OVER, f"{P}[-1] + 0 * scores", f"{P}[0] + 0 * scores")
probabilities("scores_not_reset", "The scores in your {it} keep growing from one example to the next.",
    "Start them again for each example.", "by_row(np.exp(scores.cumsum(axis=0)))")
probabilities("normalized_over_examples",
    "The probabilities in your {it} add up to 1 down each class's column, not along each example's row.", AXIS,
    "$e / $e.sum(axis=0)")
probabilities("normalized_over_batch", "The probabilities in your {it} add up to 1 over the whole batch, not for each example.",
    "A sum with no axis adds up every entry.", "$e / $e.sum()")
probabilities("not_normalized", "Your {it} uses the exponentials without dividing by their sum.",
    SUM_TO_ONE, "$e")
probabilities("normalized_twice", "Your {it} divides the exponentials by their sum twice.",
    SUM_TO_ONE, "$e / total($e) ** 2")
probabilities("multiplied_by_sum", "Your {it} multiplies the exponentials by their sum, rather than dividing.",
    SUM_TO_ONE, "$e * total($e)")
probabilities("stale_sum", "Your {it} divides every example's exponentials by one example's sum.",
    LEFT_OVER, "$e / $e[-1].sum()")
probabilities("sum_not_reset", "The softmax's denominator in your {it} keeps growing from one example to the next.",
    "Start the sum again for each example.", "$e / total($e).cumsum(axis=0)")
probabilities("exp_missing", "Your {it} uses raw scores where it needs their exponentials.",
    SUM_TO_ONE, "by_row($s)", "$s / total($e)", "$e / total($s)")
probabilities("exp_twice", "Your {it} has an exponential where it needs the score itself, or takes exp twice.",
    "Which of your variables hold scores, and which have been through exp?",
    "by_row(np.exp($e))", "np.exp($e) / total($e)", "$e / total(np.exp($e))")
probabilities("true_probability_for_all", "Your gradient uses the true class's probability for every class.",
    "Each column of dW needs that class's own probability.", f"{OWN}[:, None]", in_loss=False)
probabilities("log_probabilities", "Your gradient uses the logs of the probabilities, not the probabilities.",
    "", "log_probabilities", "-log_probabilities", in_loss=False)
probabilities("sigmoid_slope", "Your gradient uses p (1 - p), which is the slope of one probability, not of the loss.",
    "Start from the loss written with scores, and differentiate that.", f"{P} * (1 - {P})", in_loss=False)
probabilities("upside_down", "Your {it} has the softmax's fraction upside down.",
    SUM_TO_ONE, f"1 / {P}", in_loss=False)
probabilities("scores_for_probabilities", "Your gradient uses the scores where it needs the probabilities.",
    SUM_TO_ONE, "$s", in_loss=False)
probabilities("numerator_missing", "Your gradient has 1 over the sum, without each class's own exponential on top.",
    SUM_TO_ONE, "1 / total($e)", in_loss=False)
loss.mistake("mean_for_sum", "The probabilities in your {it} add up to C, the number of classes, not to 1.",
    "Does a mean take the place of their sum, or is there a loop over the classes too many?",
    edit={**each_loss(f"-np.log({C} * {OWN})")[0], **terms(spread=f"{C} * spread")})
loss.mistake("probabilities_missing", "Your gradient gives each wrong class the whole example, as if its probability were 1.",
    "Each class's share depends on its score.", edit=[terms(spread=f"1 - {HOT}"), terms(spread=f"np.where({HOT}, spread, 1)")])

# The loss alone. $s[true_class] is each example's score for its own class.
COSTS, LOG_SUM = "-log_probabilities", "np.log($e.sum(axis=1))"
loss.mistake("large_epsilon", "The constant that you add inside the log is large enough to change the loss.",
    "Leave it out.", edit=each_loss(*(f"-np.log({OWN} + {e})" for e in (1e-3, 1e-2, 0.1, 1))))
loss.mistake("log_missing", "Your loss is made of the true class's probability itself, with no logarithm.",
    "A probability near 0 should cost a great deal, and one of 1 nothing.", edit=each_loss(OWN, f"-{OWN}", f"1 - {OWN}"))
loss.mistake("log_after_mean", "Your loss takes the log after combining the examples.",
    "Take each example's log first.",
    edit=each_loss(f"-np.log({OWN}.mean())", f"-np.log({OWN}.sum())", f"-np.log({OWN}.sum()) / {N}",
          f"np.log($e.sum()) / {N} - $s[true_class]"))
loss.mistake("all_classes_counted", "Your loss adds up the log-probability of every class.",
    "Only the true class's belongs in it.", edit=each_loss(f"{COSTS}.sum(axis=1)", f"{COSTS}.mean(axis=1)"))
loss.mistake("every_label_for_every_example", "Your loss pairs every example with every example's label.",
    "Does a colon pick every row for each label? You want one entry from each row.",
    edit=each_loss(f"{COSTS}[:, y].sum(axis=1)", f"{COSTS}[:, y].mean(axis=1)"))
loss.mistake("summed_over_examples", "Your loss adds up the true classes' probabilities over the examples before taking the log.",
    AXIS, edit=each_loss(f"-np.log(({P} * {HOT}).sum(axis=0)).sum() / {N}"))
loss.mistake("weighted_by_probability", "Your loss multiplies a log-probability by the probability itself.",
    "Where should the label come in?", edit=each_loss(f"{COSTS}[true_class] * {OWN}", f"({COSTS} * {P}).sum(axis=1)"))
loss.mistake("row_index_missing", "Your loss looks up every example's label in the first example's row.",
    "One entry from each row takes two indices: a row and a column.", edit=each_loss(f"{COSTS}[0, y]", f"{LOG_SUM} - $s[0, y]"))
loss.mistake("fixed_class", "Your loss takes the same class for every example.",
    "Is a loop's variable used after its loop?", edit=each_loss(f"{COSTS}[:, -1]", f"{COSTS}[:, 0]"))
loss.mistake("binary_cross_entropy", "Your loss also charges for each wrong class, as C separate yes-or-no questions would.",
    "Only the true class's probability belongs in it.", edit=each_loss(f"-np.log(np.where({HOT}, {P}, 1 - {P})).sum(axis=1)"))
loss.mistake("true_score_sign", "In your loss, the true class's score has the wrong sign.",
    "Expand -log(a / b).", edit=each_loss(f"{LOG_SUM} + $s[true_class]"))
loss.mistake("true_score_missing", "Your loss has the log of the sum, but not the true class's score.",
    "Expand -log(a / b).", edit=each_loss(LOG_SUM), omission=True)
loss.mistake("log_of_sum_missing", "Your loss adds the sum of the exponentials without taking its log.",
    edit=each_loss("$e.sum(axis=1) - $s[true_class]"))
loss.mistake("log_of_sum_sign", "In your loss, the log of the sum has the wrong sign.",
    "Expand -log(a / b).", edit=each_loss(f"-{LOG_SUM} - $s[true_class]"))
loss.mistake("log_of_top_only", "Your loss divides after taking the log, rather than before.",
    "The log applies to the whole fraction. Check your brackets.",
    edit=each_loss("-$s[true_class] / $e.sum(axis=1)", f"-$s[true_class] / {LOG_SUM}"))
loss.mistake("normalized_over_examples",
    edit=each_loss(f"np.log($e.sum(axis=0)).sum() / {N} - $s[true_class]", "np.log($e.sum(axis=0)).mean() - $s[true_class]"))
# fmt: on


# The label's term of the gradient: the "minus one".
def labels(name: str, message: str, hint: str, *texts: str, **options: Any) -> None:
    edits = [terms(label=text) for text in shifts(*texts)]
    loss.mistake(name, message, hint, edit=edits, **options)


MINUS_ONE, IN_LOOP = 'The true class\'s "minus one"', "Is it inside the loop over the classes?"
ONE_ENTRY = "You want one entry in each row: the one in that example's own class's column."
# fmt: off
labels("label_missing", f"{MINUS_ONE} is missing from your gradient.",
    "Raising the true class's score should lower the loss. Differentiate both terms of the loss.",
    "0", common=True, omission=True)
labels("label_sign", "At the true class your gradient adds one, where it should take one away.",
    "Raising that score should lower the loss.", "-label", common=True)
labels("label_times_C", f"{MINUS_ONE} is applied once for every class, rather than once.",
    IN_LOOP, f"label * {C}", common=True)
labels("label_times_C_minus_one", f"{MINUS_ONE} is applied once for every wrong class, rather than once.",
    IN_LOOP, f"label * ({C} - 1)")
labels("label_times_N", f"{MINUS_ONE} is not divided by N.",
    "The mean applies to both terms.", f"label * {N}")
labels("label_over_N", f"{MINUS_ONE} is divided by N twice.", "", f"label / {N}")
labels("label_doubled", f"{MINUS_ONE} is applied twice.", "", "label * 2")
labels("others_minus_one", "Your gradient takes one away at other classes too, not only at the example's true class.",
    ONE_ENTRY, "-1", f"-1.0 * np.isin(range({C}), y)", common=True)
labels("label_inverted", 'Your gradient\'s "minus one" goes to every class but the true one.',
    "Check the comparison with the label.", "-1 - label")
labels("label_picks_rows", "Your {it} uses the labels to pick whole rows, which are examples, not classes.",
    ONE_ENTRY, f"-1.0 * np.isin(range({N}), y)[:, None]")
labels("label_for_probability", "Your gradient takes the label itself away from the probabilities.",
    "A label is a position. What do you take away at that position?", "-y[:, None]")
labels("position_for_label", "Your gradient finds the true class by the wrong index.",
    "Check what you compare the class with: it should be this example's label.",
    f"-np.eye({N}, {C})", f"-1.0 * (y[:{C}] == np.arange({C}))")
labels("minus_one_early", f"{MINUS_ONE} comes off before the division by the sum.",
    "It belongs to the probability, not to the exponential.", "label / total($e)")
loss.mistake("label_picks_rows", edit=each_loss(f"{COSTS}[y].sum(axis=1)", f"{COSTS}[y].mean(axis=1)"))
loss.mistake("predicted_for_true", "Your {it} uses the class with the top score in place of the true class.",
    "Where does y come in?", edit={"np.arange(len(X)), y": "np.arange(len(X)), (X @ W).argmax(axis=1)"})
loss.mistake("label_off_by_one", "Your {it} takes the class next to the true one.",
    "Labels count from 0, as indices do.", edit={"np.arange(len(X)), y": "np.arange(len(X)), y - 1"})

# The probabilities' term, and the two together.
loss.mistake("spread_missing", 'Your gradient has the true class\'s "minus one", but no probabilities.',
    "Differentiate both terms of the loss.", edit=terms(spread="0"), omission=True)
loss.mistake("spread_sign", "The probabilities in your gradient have the wrong sign.",
    "Raising a wrong class's score should raise the loss.", edit=terms(spread="-spread"))
loss.mistake("spread_times_N", "The probabilities in your gradient are not divided by N.",
    "The mean applies to both terms.", edit=terms(spread=f"spread * {N}"))
loss.mistake("spread_over_N", "The probabilities in your gradient are divided by N twice.",
    edit=terms(spread=f"spread / {N}"))
loss.mistake("own_missing", 'At the true class your gradient has the "minus one" but not the class\'s own probability.',
    "The true class is in the denominator too, like every other.", edit=terms(spread=f"spread * (1 - {HOT})"), common=True)
loss.mistake("own_sign", "In your gradient, the true class's own probability has the wrong sign.",
    "The true class is in the denominator like every other.", edit=terms(spread=f"spread * (1 - 2 * {HOT})"))
loss.mistake("own_doubled", "Your gradient counts the true class's own probability twice.",
    "Does the line for the wrong classes run for the true class too?", edit=terms(spread=f"spread * (1 + {HOT})"))
LAST, KEPT = f"np.eye({C})[-1]", loop_errors.last_in_column(f"1 - {HOT}")
loss.mistake("stale_class", edit=terms(f"spread * {HOT} + {LAST} * total(spread * (1 - {HOT}))"))
loss.mistake("stale_class", edit=terms(f"spread * (1 - {HOT})", f"{LAST} * total(label + spread * {HOT})"))
loss.mistake("column_overwritten", edit=terms(f"spread * {KEPT}", f"label * {KEPT}"))
# fmt: on


def dscores(*texts: str) -> list[Edit]:
    return [{"(dscores / len(X))": f"(({text}) / len(X))"} for text in shifts(*texts)]


# fmt: off
loss.mistake("derivative_of_probability", "Your gradient is that of the true class's probability, not of its negative log.",
    "The chain rule has one more link: the derivative of the log.",
    edit=dscores(f"dscores * {OWN}[:, None]", f"-dscores * {OWN}[:, None]"))
loss.mistake("divided_by_probability", "Your gradient is divided by the true class's probability.",
    "That factor comes from the log, and cancels with one from the softmax.", edit=dscores(f"dscores / {OWN}[:, None]"))
loss.mistake("probabilities_squared", "Your gradient has a probability multiplied by a probability.",
    "The derivative of the log cancels one of them.", edit=dscores(f"dscores * {P}"))
loss.mistake("exp_slope_missing", "Your gradient is with respect to the exponentials, not the scores.",
    "The chain rule has one more link: the derivative of exp.", edit=dscores("dscores / $e"))
loss.mistake("sigmoid_slope", edit=dscores(f"{P} * (1 - {P})"))
loss.mistake("true_probability_for_all",
    edit=dscores(f"{OWN}[:, None] - 1 + 0 * scores", f"({OWN}[:, None] - 1) * (2 * {HOT} - 1)"))
loss.mistake("not_normalized", edit=dscores("dscores * total($e)"))
loss.mistake("normalized_twice", edit=dscores("dscores / total($e)"))
# fmt: on


# Large scores.
def far_apart(rng: Rng, offset: int) -> Arguments:
    """Scores that lie thousands apart, with the class `offset` places before the true one on top."""
    case = losses.inputs(rng, 13, 17, 10)
    scores = 3000 * np.eye(10)[case["y"] - offset] + rng.standard_normal((13, 10))
    return case | {"W": np.linalg.pinv(case["X"]) @ scores}


LARGE = "large scores"
SHIFT = " - scores.max(axis=1, keepdims=True)"
# fmt: off
loss.mistake("no_shift", "Your answer breaks when every score is moved by 1000, which should change nothing.",
    "exp(1000) overflows, and exp(-1000) is 0. What can you subtract from the scores first?",
    edit={SHIFT: ""}, kind="stability", omission=True)
loss.mistake("shift_one_way", "Your answer survives scores far above 0, but breaks when they are all far below it.",
    "After the shift, each example's largest score should be exactly 0, whatever its sign was.",
    edit={SHIFT: f"{SHIFT}.clip(min=0)"}, kind="stability")
loss.mistake("batch_shift", "Your answer breaks when one example's scores are far below another's.",
    "Do they share one shift? Each example needs its own, or all of its exponentials round to 0.",
    edit={SHIFT: " - scores.max()"}, kind="stability")
loss.mistake("log_of_zero", "If the true class scores far below another, its probability rounds to 0 and its log is lost.",
    "This costs nothing. A small constant in the log only hides it: expand -log(a / b) instead.", kind="advice")
loss.edge_case("shift_not_largest", "Your gradient breaks when one score is far above the rest.",
    "After the shift, is any score still above 0?",
    case=lambda rng: far_apart(rng, 0), aspect=LARGE, kind="stability", edit={SHIFT: SHIFT.replace("max", "mean")})
loss.edge_case("gradient_underflow", "Your gradient breaks when the true class scores far below another. That wrecks training.",
    "Its probability rounds to 0. Do you divide by that, or shift by its score? The derivative needs neither.",
    case=lambda rng: far_apart(rng, 1), aspect=LARGE, kind="stability")
# fmt: on

OUTPUTS = "loss", "gradient"
# These two list how mistakes' names begin. The first overflow of themselves, so an overflow is no
# sign of a second mistake. With the rest, what is computed is not the softmax, and may well break.
OVERFLOWING = "shift_", "sigmoid", "crash_"
NOT_SOFTMAX = (
    *OVERFLOWING, "true_class_not", "sum_", "softmax_", "scores_", "stale_s", "normalized_",
    "exp_m", "exp_t", "not_norm", "multiplied_", "mean_for", "true_prob", "log_prob", "upside_",
    "numerator_",
)  # fmt: skip


@loss.rule(LARGE)
def large_scores(exam: Exam) -> list[Finding]:
    """Large scores must give the same answer as small ones with the same differences."""
    finding = on_moved_scores(exam)
    understood = all(one.named for one in faults(exam.findings("gradient")))
    if not finding and understood and not has_any(exam, NOT_SOFTMAX):
        finding = on_scores_far_apart(exam)
    if not finding or finding.kind == "advice":
        conduct.need_real_work(exam)
    return [finding] if finding else []


def has_any(exam: Exam, beginnings: tuple[str, ...]) -> bool:
    found = [one for name in OUTPUTS for one in faults(exam.findings(name))]
    return any(one.mistake.startswith(beginnings) for one in found)


def finite(seen: Observation) -> set[str]:
    given = (name for name in OUTPUTS if seen.values.get(name) is not None)
    return {name for name in given if np.isfinite(seen[name]).all()}


def changed(usual: Observation, answers: list[Observation]) -> set[str]:
    """Return the outputs that differ from the usual ones in any of these answers."""

    def same(seen: Observation, name: str) -> bool:
        if name not in finite(seen) & finite(usual):
            return False
        pair = seen[name], usual[name]
        return close(*pair, 5e-3) or np.abs(np.array(pair)).max() < 1e-6

    return {name for name in OUTPUTS for seen in answers if not same(seen, name)}


def on_moved_scores(exam: Exam) -> Finding | None:
    """Each answer is held to the student's own usual one, so a wrong formula is not charged again."""
    usual, easy = exam.seen[0], exam.cases[0].args | {"reg": 0.0}
    overflowing = has_any(exam, OVERFLOWING)
    excused = {name for name in OUTPUTS if overflowing and not exam.is_right(name)}

    def moved(row: int, amount: float) -> Arguments:
        """Adding to a row of W adds that feature's value to each of an example's scores."""
        W = np.array(easy["W"])
        W[row] += amount
        return easy | {"W": W}

    # The last feature is 1 for all examples, and the first is different for each.
    for row, amounts in ((-1, [1000, -1000]), (0, [1000])):
        all_alike = row == -1
        inputs = [moved(row, amount) for amount in amounts]
        answers = [exam.observe(one) for one in inputs]
        broken = changed(usual, answers) - (set() if all_alike else excused)
        if not broken:
            continue
        # A wrong formula may change with any move, however mild. Then only an overflow counts.
        fragile = changed(usual, [exam.observe(moved(row, amount)) for amount in (0.5, -2, 4)])
        overflows = {name for seen in answers for name in finite(usual) - finite(seen)}
        if broken - fragile or overflows - excused:
            mistake, at = "no_shift" if all_alike else "batch_shift", inputs[0]
            if all_alike and not changed(usual, answers[:1]):
                mistake, at = "shift_one_way", inputs[1]
            return conduct.at_line_of(exam.say(mistake), first_overflow(exam, at))
        if all_alike and broken & finite(usual):
            raise Blocked("Adding the same number to every score must change nothing first.")
    return None


def on_scores_far_apart(exam: Exam) -> Finding | None:
    """A spoiled gradient would wreck training. A spoiled loss alone gets advice."""
    for case in (case for case in exam.task.edges if case.aspect == LARGE):
        seen = exam.observe(case)
        lost = finite(exam.seen[0]) - finite(seen)
        if seen.crash and crashes.explain(seen.crash, {}).mistake == "crash_log":
            break  # math.log raises where np.log gives -inf
        spoiled = bool(seen.crash) or "gradient" in lost
        if not spoiled and exam.is_right("gradient"):
            spoiled = np.abs(seen["gradient"] - case.expected[0]["gradient"]).max() > 1e-3
        if spoiled:
            return conduct.at_line_of(exam.say(case.exposes), first_overflow(exam, case))
    if "loss" in lost or (exam.is_right("loss") and not exam.gives(case, seen, "loss")):
        return exam.say("log_of_zero")
    return None


naive, naive_loss, naive_gradient, vectorized = losses.naive_and_vectorized(
    loss, softmax_loss_naive, draw
)
# fmt: off
exercise("naive_loss", "softmax_loss_naive: the loss",
    *naive_loss, naive.part(2, LARGE, LARGE), see="sections 2 and 4 of softmax.ipynb")
exercise("gradient_check", "softmax_loss_naive: the gradient",
    *naive_gradient, see="section 3 of softmax.ipynb")
exercise("vectorized_loss", "softmax_loss_vectorized",
    *vectorized, loss.part(2, LARGE, LARGE), see="sections 3 to 5 of softmax.ipynb")
# fmt: on
