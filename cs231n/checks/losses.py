"""The driver and the rules of any loss of the form (W, X, y, reg) -> (loss, dW).

The driver calls it with reg = 0 and with reg > 0, which separates the data term from the penalty.
In each case one feature is zero throughout, so its row of W can affect nothing but the penalty.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from . import conduct, values
from .causes import FOLLOWS
from .compare import close, numbers
from .driving import Code
from .exam import Exam
from .model import Finding, Unjudged, advice
from .wire import flatten

Array = np.ndarray
DEAD_ROW = 1


def terms(code: Code, W: Array, X: Array, y: Array, reg: float) -> Iterator[tuple[Any, ...]]:
    loss, dW, loss_slip, gradient_slip = _call(code, W, X, y, 0.0)
    # A penalty that ignores reg is there even now. Taking it out leaves the data term.
    in_loss = _penalty_in_loss(code, W, X, y, loss) if _finite(loss) else 0.0
    in_gradient = _penalty_in_gradient(W, dW) if _finite(dW) else 0.0
    yield "loss", loss if loss is None else loss - in_loss * np.sum(W * W), loss_slip
    yield "gradient", dW if dW is None else dW - in_gradient * W, gradient_slip
    if not reg:
        return
    full_loss, full_dW, full_slip, _ = _call(code, W, X, y, reg)
    if in_loss:
        yield "penalty", None, "penalty_ignores_reg"
    elif _finite(loss) and full_slip != loss_slip:
        yield "penalty", None, "penalty_not_summed"
    elif _finite(loss) and (loss or full_loss):
        yield "penalty", full_loss - loss
    if in_gradient:
        yield "penalty gradient", None, "penalty_ignores_reg"
    elif _finite(dW) and full_dW is not None and (dW.any() or full_dW.any()):
        yield "penalty gradient", full_dW - dW


def _finite(value: Any) -> bool:
    return value is not None and bool(np.isfinite(value).all())


def _call(code: Code, W: Array, X: Array, y: Array, reg: float) -> tuple[Any, Any, str, str]:
    """Return the loss and dW, or None for either, and then the slip in the form of each."""
    try:
        result = code(W, X, y, reg)
    except NameError as error:
        if error.name != "dW":
            raise
        vars(code.module())["dW"] = None  # the loss is written, and the gradient is not yet
        try:
            result = code(W, X, y, reg)
        except (TypeError, AttributeError):
            raise error from None
        finally:
            del vars(code.module())["dW"]
    if not (isinstance(result, tuple | list) and len(result) == 2):
        return None, None, "not_a_pair", "not_a_pair"

    loss, dW = (numbers(flatten(each)) for each in result)
    loss_slip = gradient_slip = ""
    if loss is not None and dW is not None and loss.shape == W.shape and dW.squeeze().ndim < 2:
        loss, dW, loss_slip = dW, loss, "swapped_results"
    if loss is None or loss.size == 0:
        loss, loss_slip = None, "loss_not_a_number"
    elif loss.size == 1 or np.unique(loss).size == 1:
        loss = loss.flat[0]
    elif len(loss) == len(X):
        loss, loss_slip = loss.mean(), "loss_per_example"  # enough to judge the penalty by
    else:
        loss, loss_slip = None, "loss_is_array"

    if dW is not None and dW.shape == W.shape[::-1] != W.shape:
        dW, gradient_slip = dW.T, "transposed"
    elif result[1] is None:
        dW = np.zeros(W.shape)
    elif dW is None or dW.shape != W.shape:
        dW, gradient_slip = None, "gradient_shape"
    return loss, dW, loss_slip, gradient_slip


def _penalty_in_loss(code: Code, W: Array, X: Array, y: Array, loss: float) -> float:
    """Return the multiple of sum(W * W) that the loss has with reg = 0."""
    multiples = []
    for factor in (10, -3) if not X[:, DEAD_ROW].any() else ():
        moved = W.copy()
        moved[DEAD_ROW] *= factor * max(1, np.abs(W).max())
        other = _call(code, moved.copy(), X, y, 0.0)[0]
        if not _finite(other) or close(other, loss):
            return 0.0
        multiples.append((other - loss) / np.sum(moved * moved - W * W))
    return multiples[0] if multiples and close(multiples[0], multiples[1], 1e-3) else 0.0


def _penalty_in_gradient(W: Array, dW: Array) -> float:
    row, weights = dW[DEAD_ROW], W[DEAD_ROW]
    multiple = float(row @ weights / (weights @ weights)) if weights.any() else 0.0
    return multiple if abs(multiple) > 1e-7 and close(row, multiple * weights) else 0.0


def gradient(exam: Exam) -> list[Finding]:
    """A gradient that is wrong only because the loss is costs nothing more."""
    found, in_loss = values.explain(exam, "gradient"), _faults(exam, "loss", "loss")
    charged = [one for one in found if one.kind == "gradient" and one.credit < 1]
    if not (charged and in_loss and _is_slope_of_own_loss(exam)):
        return found
    message = "Your gradient is the derivative of your loss, and is wrong because the loss is."
    cause = in_loss[0]
    hint = FOLLOWS if cause.named else "Put the loss right first."
    follows = Finding("gradient", cause.mistake, message, hint, "", float(cause.named), cause.named)
    return [one for one in found if one.kind != "gradient"] + [follows]


def _faults(exam: Exam, output: str, kind: str) -> list[Finding]:
    with suppress(Unjudged):
        return [one for one in exam.findings(output) if one.kind == kind]
    return []


def _is_slope_of_own_loss(exam: Exam) -> bool:
    args, step = exam.cases[0].args | {"reg": 0.0}, 1e-5
    dW = numbers(exam.observed[0].values.get("gradient"))
    if dW is None or not np.abs(dW).max() > 1e-6:
        return False
    for direction in (args["W"], exam.cases[1].args["W"]):
        moved = (exam.observe(args | {"W": args["W"] + h * direction}) for h in (step, -step))
        up, down = (numbers(seen.values.get("loss")) for seen in moved)
        if up is None or down is None:
            return False
        if not close((up - down) / (2 * step), np.sum(dW * direction), 1e-3):
            return False
    return True


def penalty(exam: Exam) -> list[Finding]:
    """Many texts halve the penalty, so that costs less than another factor would."""
    found = values.explain(exam, "penalty")
    if [one.mistake for one in found] != ["penalty_halved"]:
        return found
    hint = (
        f"Some texts put a half in front of the penalty; this assignment does not. {found[0].hint}"
    )
    return [replace(found[0], hint=hint, credit=0.7)]


def penalty_gradient(exam: Exam) -> list[Finding]:
    """The driver names a penalty that ignores reg, in each of the two. It is one mistake."""
    paid = {one.mistake for one in _faults(exam, "penalty", "penalty")} & {"penalty_ignores_reg"}
    found = values.explain(exam, "penalty gradient")
    return [replace(one, hint=FOLLOWS, credit=1.0) if one.mistake in paid else one for one in found]


def derived(exam: Exam) -> Iterator[str]:
    """A gradient found by nudging each weight fails where the weights are far below the nudge."""
    if not (exam.is_right("loss") and exam.is_right("gradient")):
        return
    cases = {case.exposes: case for case in exam.task.edges}
    fine, tiny = cases["large_features"], cases["numerical_gradient"]
    if conduct.failure(exam, tiny, ["gradient"]) is not None:
        others = conduct.failure(exam, fine, ["gradient"]), conduct.failure(exam, tiny, ["loss"])
        if others == (None, None):
            yield "numerical_gradient"


def has_loops(exam: Exam) -> Iterator[Finding]:
    """A naive version is meant to loop, though nothing is lost if it does not."""
    if not conduct.looped_axes(exam, "examples"):
        message = "Your naive function has no loop over the examples."
        hint = "That is allowed. But a version with loops is an independent check on one without."
        yield advice("naive_without_loops", message, hint)
