"""The layers from which a network is built.

A layer is a pair of functions:

    out, cache = layer_forward(x, ...)      `cache` keeps what the way back will need
    dx, ... = layer_backward(dout, cache)   `dout` is the gradient of the loss with respect to `out`

The gradient with respect to an array is named with a d in front, and has that array's shape.
Every function works for any sizes, and leaves its arguments unchanged.
"""

import numpy as np


def affine_forward(x: np.ndarray, w: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, tuple]:
    """Multiply each example by `w` and add `b`. Return `out` (N, M) and the cache.

    x  (N, ...)  N examples of any shape, such as (N, 3, 32, 32), with D numbers in each
    w  (D, M)    the weights, which take an example as one row of D numbers
    b  (M,)      the biases
    """
    # TODO (the affine layer, forward): Work out `out`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    rows = x.reshape(len(x), -1)
    out = rows @ w + b
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    cache = (x, w, b)
    return out, cache


def affine_backward(dout: np.ndarray, cache: tuple) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Given `dout` (N, M), return `dx`, `dw` and `db`, with the shapes of x, w and b."""
    x, w, b = cache

    # TODO (the affine layer, backward): Work out `dx`, `dw` and `db`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    rows = x.reshape(len(x), -1)
    dx = (dout @ w.T).reshape(x.shape)
    dw = rows.T @ dout
    db = dout.sum(axis=0)
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return dx, dw, db


def relu_forward(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `out`, which is x with 0 for each negative entry, and the cache. x has any shape."""
    # TODO (ReLU, forward): Work out `out`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    out = np.maximum(x, 0)
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    cache = x
    return out, cache


def relu_backward(dout: np.ndarray, cache: np.ndarray) -> np.ndarray:
    """Given `dout`, return `dx`. Both have the shape of x."""
    x = cache

    # TODO (ReLU, backward): Work out `dx`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    dx = dout * (x > 0)
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return dx


def softmax_loss(x: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the mean cross-entropy of a batch, with no penalty, and its gradient `dx` (N, C).

    x  (N, C)  the scores, which may be very large
    y  (N,)    the labels, whole numbers from 0 to C - 1
    """
    # TODO (the softmax loss layer): Work out `loss` and `dx`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    true_class = np.arange(len(x)), y
    shifted = x - x.max(axis=1, keepdims=True)
    log_probabilities = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    loss = -log_probabilities[true_class].mean()

    dx = np.exp(log_probabilities)
    dx[true_class] -= 1
    dx /= len(x)
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return loss, dx


# ---- not handed out ----
import copy
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from cs231n.checks.compare import alike, close
from cs231n.checks.driving import Code
from grader.tasks import Rng, exercise, task


# A layer's two halves may agree on a cache of their own. These tell which half is at fault.
def undoes(code: Code, layer: str, inputs: tuple, cache: Any) -> bool:
    """Say whether, from this cache, the backward pass gives the forward pass's measured slope."""
    x, *rest = inputs
    with suppress(Exception):
        nudge = 1e-3 * np.random.rand(*x.shape)
        above, below = (
            getattr(code, f"{layer}_forward")(at, *copy.deepcopy(rest))[0]
            for at in (x + nudge, x - nudge)
        )
        dout = 1 + np.random.rand(*above.shape)
        result = getattr(code, f"{layer}_backward")(dout.copy(), copy.deepcopy(cache))
        dx = result[0] if rest else result
        return dx.shape == x.shape and close(
            np.vdot(dx, 2 * nudge), np.vdot(dout, np.asarray(above - below)), 1e-2
        )
    return False


def is_spoiled(code: Code, layer: str, inputs: tuple, cache: Any) -> bool:
    """Say whether the forward pass's cache lacks what the one in the handout would have given."""
    given = inputs if inputs[1:] else inputs[0]
    if alike(cache, given):
        return False
    if inputs[1:] and isinstance(cache, tuple) and alike(cache[1:], inputs[1:]):
        return True  # only x differs, and nothing else is there to say what it was
    return not undoes(code, layer, inputs, cache) and undoes(code, layer, inputs, given)


def cache_for(code: Code, layer: str, *inputs: Any) -> Any:
    """Return the cache of the student's own forward pass or, if that is at fault, the handout's."""
    with suppress(Exception):
        copies = copy.deepcopy(inputs)
        _, cache = getattr(code, f"{layer}_forward")(*copies)
        if (
            cache is not None
            and alike(copies, inputs)
            and not is_spoiled(code, layer, inputs, cache)
        ):
            return cache
    return inputs if inputs[1:] else inputs[0]


# The affine layer.
def affine_case(rng: Rng, shape: tuple[int, ...], M: int) -> dict[str, Any]:
    shapes = {"x": shape, "w": (int(np.prod(shape[1:])), M), "b": (M,), "dout": (shape[0], M)}
    return {name: rng.standard_normal(size).round(2) for name, size in shapes.items()}


def affine_cases(rng: Rng) -> list[dict[str, Any]]:
    return [
        affine_case(rng, shape, M) for shape, M in [((2, 3), 4), ((5, 2, 3), 7), ((3, 2, 4, 5), 6)]
    ]


def forward_case(case: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in case.items() if name != "dout"}


# fmt: off
AFFINE = {"axes": {"x": "N", "w": "DM"}, "helpers": ()}
ROWS = "x.reshape(len(x), -1)"
KEEP_X = "The line that builds the cache comes after yours. Is x still what you were given?"
FLAT_ONLY = "{function} works only if each example is a row already.", "An example may have any shape, such as (3, 32, 32)."
REORDERED = "{function} lays out an example's numbers in another order than reshape's own.", "Each row must hold one example, with no axes swapped."
SCRAMBLES = [{ROWS: "x.reshape(-1, len(x)).T"}, {ROWS: "x.reshape(len(x), -1, order='F')"}]
ONE_EXAMPLE = "{function} fails on a batch of one example.", "Does something squeeze away an axis of length 1?", 0.7
# fmt: on


@task(affine_forward, lambda rng: map(forward_case, affine_cases(rng)), **AFFINE)
def affine(code: Code, x: Any, w: Any, b: Any) -> Iterator[Any]:
    out, cache = code(x, w, b)
    spoiled = not code.changed and is_spoiled(code, "affine", (x, w, b), cache)
    flat = spoiled and isinstance(cache, tuple) and alike(cache, [x.reshape(len(x), len(w)), w, b])
    yield "out", out, "cache_holds_flat_x" if flat else "cache_spoiled" * spoiled


# fmt: off
affine.mistake("cache_holds_flat_x", "The cache holds x laid out as rows, so the backward pass cannot give dx the shape of x.", KEEP_X, 0.6, kind="shape", edit={"out = rows": "x = rows\nout = rows"})
affine.mistake("cache_spoiled", "The cache of {function} does not hold what the backward pass needs.", KEEP_X, 0.6, kind="gradient", edit={"cache = (x, w, b)": "cache = (out, w, b)"})
affine.mistake("not_flattened", *FLAT_ONLY, 0.5, kind="shape", edit={ROWS: "x"})
affine.mistake("scrambled", *REORDERED, 0.3, edit=SCRAMBLES)
affine.mistake("bias_missing", "affine_forward leaves out the bias.", credit=0.4, edit={" + b": ""}, omission=True)
affine.mistake("bias_subtracted", "affine_forward takes the bias away.", credit=0.5, edit={" + b": " - b"})
affine.mistake("bias_summed", "affine_forward adds the same number to every output.", "Each output has a bias of its own.", 0.3, edit=[{" + b": f" + b{one}"} for one in (".sum()", "[0]")])
affine.mistake("transposed", "out has shape (M, N); it should have a row for each example.", credit=0.5, kind="shape", edit={"rows @ w + b": "(rows @ w + b).T"})
affine.mistake("relu_inside", "affine_forward applies a ReLU too.", "That is a layer of its own.", 0.5, edit={"rows @ w + b": "np.maximum(0, rows @ w + b)"})
affine.edge_case("single_example", *ONE_EXAMPLE, case=lambda rng: forward_case(affine_case(rng, (1, 2, 3), 4)))
# fmt: on


@task(affine_backward, affine_cases, kind="gradient", **AFFINE)
def affine_back(code: Code, x: Any, w: Any, b: Any, dout: Any) -> Iterator[Any]:
    dx, dw, db = code(dout, cache_for(code, "affine", x, w, b))
    yield from {"dx": dx, "dw": dw, "db": db}.items()


# fmt: off
DX, DW, DB = "(dout @ w.T).reshape(x.shape)", "rows.T @ dout", "dout.sum(axis=0)"
SHAPED = "A gradient has the shape of the thing that it is the gradient of."
PATHS = "One bias affects the same output of every example, and the chain rule adds up those paths."
affine_back.mistake("dx_left_flat", "dx is still laid out as rows.", SHAPED, 0.5, kind="shape", edit={DX: "dout @ w.T"})
affine_back.mistake("dx_scrambled", "dx has the right numbers in the wrong places.", "Before its last reshape, it must have a row for each example.", 0.3, edit=[{DX: "(w @ dout.T).reshape(x.shape)"}, {DX: "(dout @ w.T).reshape(x.shape, order='F')"}])
affine_back.mistake("reshape_for_transpose", "Your {it} reshapes a matrix where it should transpose it.", "Both give the same shape, but reshape keeps the numbers in their old order.", 0.3, edit=[{"w.T": "w.reshape(w.shape[::-1])"}, {"rows.T": "x.reshape(-1, len(x))"}, {DW: "(dout.T @ rows).reshape(w.shape)"}])
affine_back.mistake("dw_transposed", "dw has shape (M, D).", SHAPED, 0.5, kind="shape", edit={DW: "dout.T @ rows"})
affine_back.mistake("dw_not_flattened", "dw is right only if each example is a row already.", FLAT_ONLY[1], 0.5, kind="shape", edit=[{ROWS: "x"}, {DW: "(x.T @ dout).reshape(w.shape)"}])
affine_back.mistake("db_keeps_row_dim", "db has shape (1, M); it should be (M,).", SHAPED, 0.7, kind="shape", edit={"axis=0": "axis=0, keepdims=True"})
affine_back.mistake("db_column", "db has shape (M, 1); it should be (M,).", SHAPED, 0.7, kind="shape", edit={DB: f"{DB}[:, None]"})
affine_back.mistake("db_not_summed", "db has a row for each example.", PATHS, kind="shape", edit={DB: "dout"})
affine_back.mistake("db_wrong_axis", "db adds up dout over the outputs, not over the examples alone.", PATHS, 0.3, kind="shape", edit=[{"axis=0": "axis=1"}, {"axis=0": ""}])
affine_back.mistake("db_one_example", "db counts only one of the examples.", PATHS, edit=[{DB: "dout[0]"}, {DB: "dout[-1]"}])
affine_back.mistake("db_times_b", "db depends on the value of b.", "How fast does an output rise with its bias?", edit=[{DB: f"{DB} * b"}, {DB: "b"}])
affine_back.mistake("dout_ignored", "Your {it} does not use dout.", "The chain rule multiplies the layer's own slope by dout.", edit=[{DB: "np.ones_like(b)"}, {DB: "np.ones_like(b) * len(x)"}, {DW: "rows.T @ np.ones_like(dout)"}])
affine_back.mistake("divided_by_N", "Your {it} is divided by N.", "Taking the mean is the loss's job, and it is already in dout.", 0.5, edit=[{DB: f"{DB} / len(x)"}, {DW: f"{DW} / len(x)"}, {DX: f"{DX} / len(x)"}])
affine_back.edge_case("single_example", *ONE_EXAMPLE, case=lambda rng: affine_case(rng, (1, 2, 3), 4))
# fmt: on


# ReLU. No input is near the kink, where either slope would do.
def relu_case(rng: Rng, *shape: int) -> dict[str, Any]:
    size = int(np.prod(shape))
    x = np.linspace(0.1, 9, size) * rng.uniform(0.8, 1.2, size) * (-1) ** np.arange(size)
    return {
        "x": rng.permutation(x).reshape(shape).round(2),
        "dout": rng.standard_normal(shape).round(2),
    }


def relu_cases(rng: Rng) -> list[dict[str, Any]]:
    return [relu_case(rng, *shape) for shape in [(2, 3), (7, 5), (4, 9)]]


TWO_AXES = "{function} works only on arrays with two axes.", "ReLU treats every entry alike, so it need not know the shape.", 0.7  # fmt: skip


@task(relu_forward, lambda rng: map(forward_case, relu_cases(rng)), helpers=())
def relu(code: Code, x: Any) -> Iterator[Any]:
    out, cache = code(x)
    yield "out", out, "cache_spoiled" * (not code.changed and is_spoiled(code, "relu", (x,), cache))


# fmt: off
OUT = "np.maximum(x, 0)"
relu.mistake("cache_spoiled", "The cache of relu_forward is no longer x, and your backward pass cannot tell from it which entries were negative.", KEEP_X, 0.6, kind="gradient", edit={"cache = x": "cache = out + 1e-9"})
relu.mistake("returns_mask", "relu_forward gives 1 for each positive entry.", "It should keep the entry itself.", edit={OUT: "x > 0"})
relu.mistake("keeps_negatives", "relu_forward keeps the negative entries, and drops the positive ones.", credit=0.3, edit={"maximum": "minimum"})
relu.mistake("absolute_value", "relu_forward turns negative entries into positive ones.", "They should become 0.", edit={OUT: "abs(x)"})
relu.mistake("max_for_maximum", "relu_forward picks out the largest entries of x.", "np.max looks along an axis. np.maximum compares entry by entry.", kind="shape", edit=[{"maximum": "max"}, {OUT: "x.max()"}])
relu.mistake("clipped", "relu_forward also cuts entries off at 1.", "Positive entries pass as they are.", 0.3, edit={OUT: "x.clip(0, 1)"})
relu.mistake("changes_input", hint="A new name for an array is no copy, and the backward pass needs x as it was.", credit=0.6)
relu.edge_case("two_dimensional_only", *TWO_AXES, case=lambda rng: forward_case(relu_case(rng, 2, 3, 4)))
# fmt: on


@task(relu_backward, relu_cases, kind="gradient", helpers=())
def relu_back(code: Code, x: Any, dout: Any) -> Iterator[Any]:
    yield "dx", code(dout, cache_for(code, "relu", x))


# fmt: off
DX = "dout * (x > 0)"
SLOPE = "What is the slope of ReLU on each side of zero?"
relu_back.mistake("masks_by_dout", "relu_backward goes by the sign of dout.", "Whether a unit was on depends on its input, x.", 0.3, edit=[{"x > 0": "dout > 0"}, {"x > 0": "(x > 0) & (dout > 0)"}])
relu_back.mistake("mask_inverted", "relu_backward passes the gradient where x is negative.", SLOPE, 0.3, edit={"x > 0": "x < 0"})
relu_back.mistake("dout_ignored", "relu_backward does not use dout.", "The chain rule multiplies the layer's own slope by dout.", edit=[{DX: "1.0 * (x > 0)"}, {DX: OUT}])
relu_back.mistake("value_for_slope", "relu_backward multiplies dout by a value, where a slope belongs.", SLOPE, 0.3, edit=[{"(x > 0)": OUT}, {"(x > 0)": "x"}])
relu_back.mistake("sign_for_slope", "relu_backward takes the slope to be -1 where x is negative.", SLOPE, 0.3, edit={"(x > 0)": "np.sign(x)"})
relu_back.mistake("negatives_kept", "Where x is negative, relu_backward uses x itself as the slope.", SLOPE, 0.3, edit={"(x > 0)": "np.where(x > 0, 1, x)"})
relu_back.mistake("nothing_blocked", "relu_backward passes dout on unchanged.", SLOPE, edit={DX: "dout.copy()"}, omission=True)
relu_back.mistake("changes_input", hint="That does no harm in these networks, but would in one that uses the array again.", kind="advice")
relu_back.edge_case("two_dimensional_only", *TWO_AXES, case=lambda rng: relu_case(rng, 2, 3, 4))
# fmt: on


# The softmax loss.
def scores_case(rng: Rng, N: int, C: int, added: Any = 0) -> dict[str, Any]:
    return {
        "x": rng.standard_normal((N, C)).round(2) + added,
        "y": rng.permutation(np.arange(1, N + 1) % C),
    }


def far_behind(rng: Rng, wanted: str) -> dict[str, Any]:
    """Another class leads the true one by thousands."""
    case = scores_case(rng, 3, 4)
    return case | {"x": case["x"] + 3000 * np.eye(4)[case["y"] - 1], "wanted": [wanted]}


@task(
    softmax_loss,
    lambda rng: [scores_case(rng, N, C) for N, C in [(2, 3), (7, 4), (13, 10)]],
    axes={"x": "NC"},
    helpers=(),
)
def softmax(code: Code, x: Any, y: Any, wanted: Any = ("loss", "dx")) -> Iterator[Any]:
    loss, dx = code(x, y)
    if "loss" in wanted:
        yield "loss", loss
    if "dx" in wanted:
        yield "dx", dx, "gradient_missing" * (dx is None)


# fmt: off
softmax.output("dx", kind="gradient")
LOSS, MINUS_ONE = "-log_probabilities[true_class].mean()", "dx[true_class] -= 1"
TOTAL, SHIFT = "np.exp(shifted).sum(axis=1, keepdims=True)", " - x.max(axis=1, keepdims=True)"
ONE_ENTRY = "You want one entry from each row: the one in the column of that example's label."
softmax.mistake("gradient_missing", "softmax_loss gives no dx.", "This layer does both passes in one function.", omission=True, edit={"loss, dx": "loss, None"})
softmax.mistake("log_missing", "Your loss uses the true class's probability, without its log.", edit=[{LOSS: f"{sign}np.exp(log_probabilities[true_class]).mean()"} for sign in "+-"])
softmax.mistake("log_of_mean", "Your loss takes the log after joining the examples' probabilities.", "Each example has its own loss, and then comes their mean.", edit=[{LOSS: f"-np.log(np.exp(log_probabilities[true_class]).{how}"} for how in ("mean())", "sum()) / len(x)")])
softmax.mistake("all_classes_counted", "Your loss adds up the log-probability of every class.", ONE_ENTRY, edit={LOSS: "-log_probabilities.sum() / len(x)"})
softmax.mistake("every_label_for_every_example", "Your {it} pairs every example with every example's label.", ONE_ENTRY, edit={"np.arange(len(x)), y": "slice(None), y"})
softmax.mistake("normalized_wrongly", "In your {it}, an example's probabilities do not add up to 1.", "Which axis runs over the classes?", 0.3, edit=[{TOTAL: f"np.exp(shifted).sum({axis})", SHIFT: shift} for axis in ("axis=0", "") for shift in (SHIFT, "")])
softmax.mistake("shift_per_class", "Your {it} shifts each class's scores by a different number.", "The shift cancels only if all of an example's scores share it.", 0.3, edit={SHIFT: " - x.max(axis=0)"})
softmax.mistake("shift_in_one_term", "Your loss shifts the scores in one of its two terms, but not in the other.", "The shift cancels only if both have it.", 0.3, edit=[{LOSS: f"{LOSS} {sign} x.max(axis=1).mean()"} for sign in "+-"])
softmax.mistake("label_missing", "dx is just the probabilities.", "Raising the true class's score should lower the loss.", 0.3, edit={MINUS_ONE: "pass"}, omission=True)
softmax.mistake("label_sign", "At the true class dx adds one, where it should take one away.", credit=0.3, edit={"-= 1": "+= 1"})
softmax.mistake("label_replaces", "At the true class dx has lost the class's own probability.", credit=0.3, edit={"-= 1": "= -1"})
softmax.mistake("label_everywhere", "dx takes one away at more than the true class.", ONE_ENTRY, edit=[{MINUS_ONE: "dx -= 1"}, {MINUS_ONE: "dx[:, y] -= 1"}])
softmax.mistake("mean_of_one_term", "Only one of the two terms of dx is divided by N.", "The mean applies to the probabilities and to the true class's 1 alike.", 0.5, edit=[{"-= 1": "-= len(x)"}, {"dx = np.exp(": "dx = len(x) * np.exp("}])
softmax.mistake("not_probabilities", "dx is built on something that is not yet the probabilities.", "They are positive, and each row of them adds up to 1.", edit=[{"dx = np.exp(log_probabilities)": f"dx = {one}"} for one in ("np.exp(shifted)", "np.exp(x)", "log_probabilities", "x.copy()", "shifted")])
LARGE: dict[str, Any] = {"aspect": "large scores", "kind": "stability"}
softmax.edge_case("no_shift", "softmax_loss breaks when 1000 is added to every score, which should change nothing.", "exp(1000) overflows. What can you subtract from the scores first?", case=lambda rng: scores_case(rng, 3, 4, 1000), edit={SHIFT: ""}, omission=True, **LARGE)
softmax.edge_case("batch_shift", "softmax_loss breaks when one example's scores are far below another's.", "Each example needs a shift of its own, or all of its exponentials round to 0.", case=lambda rng: scores_case(rng, 3, 4, [[1000], [0], [-1000]]), edit={SHIFT: " - x.max()"}, **LARGE)
softmax.edge_case("scores_far_apart", "dx breaks when one score is far above the rest.", "After the shift no score should be above 0. And do not divide by a probability, which may round to 0.", case=lambda rng: far_behind(rng, "dx"), edit={"x.max(": "x.mean("}, **LARGE)
softmax.edge_case("log_of_zero", "If the true class scores far below another, your loss is lost to rounding.", "This costs nothing. To avoid it, take the log of the sum apart from the true class's score.", case=lambda rng: far_behind(rng, "loss"), aspect="large scores", kind="advice")
softmax.edge_case("single_example", *ONE_EXAMPLE, case=lambda rng: scores_case(rng, 1, 4))
# fmt: on

# fmt: off
AFFINE_SECTION, RELU_SECTION = "section 2 of two_layer_net.ipynb", "section 3 of two_layer_net.ipynb"
exercise("affine_forward", "affine_forward", affine.part(1, "out"), see=AFFINE_SECTION)
exercise("affine_backward", "affine_backward", affine_back.part(2, "dx", "dx", "inputs", "edge cases"), affine_back.part(2, "dw", "dw"), affine_back.part(1, "db", "db"), see=AFFINE_SECTION)
exercise("relu_forward", "relu_forward", relu.part(1, "out"), see=RELU_SECTION)
exercise("relu_backward", "relu_backward", relu_back.part(1, "dx"), see=RELU_SECTION)
exercise("softmax_loss", "softmax_loss", softmax.part(2, "loss", "loss", "inputs", "edge cases"), softmax.part(2, "dx", "dx"), softmax.part(1, "large scores", "large scores"), see="section 4 of two_layer_net.ipynb")
# fmt: on
