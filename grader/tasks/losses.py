"""What every loss of the form (W, X, y, reg) -> (loss, dW) shares: cases, outputs and mistakes."""
# ruff: noqa: E501

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from cs231n.checks import losses
from cs231n.checks.frozen import Arguments, Part

from .authoring import Function, Rng, Task, task

Draw = Callable[[Rng, int, int, int], Arguments]
N, C, HOT = "len(X)", "W.shape[1]", "np.eye(W.shape[1])[y]"  # as an edit writes them
SIZES, EXACT = "any size", "exact gradient"  # aspects


def inputs(rng: Rng, N: int, D: int, C: int, spread: float = 0.8) -> Arguments:
    """Draw W, X and y, with scores of about the given spread and as many classes as will fit."""
    X = rng.standard_normal((N, D))
    X[:, 0] = rng.permutation(np.linspace(-1.5, 1.5, N))
    X[:, losses.DEAD_ROW] = 0
    X[:, -1] = 1
    y = rng.permutation(np.r_[np.arange(C)[::-1], rng.randint(C, size=N)][:N])
    return {"W": rng.standard_normal((D, C)) * spread / np.sqrt(D), "X": X, "y": y, "reg": 0.0}


def loss_task(function: Function, draw: Draw = inputs, **options: Any) -> Task:
    """Declare a loss, whose data term and penalty are judged apart, in the value and in dW."""

    def cases(rng: Rng) -> Iterator[Arguments]:
        # No size is a simple multiple of another, so that a factor tells which size it is. All
        # have ten classes, so that code which assumes ten can be judged on everything else.
        for N, D, reg in ((13, 17, 0.3), (13, 17, 0.3), (19, 23, 0.7)):
            yield draw(rng, N, D, 10) | {"reg": reg}

    def spare(rng: Rng) -> Iterator[Arguments]:
        yield draw(rng, 11, 16, 7) | {"reg": 0.45}
        absent = _absent_classes(draw, rng)
        absent["y"][-1] = absent["y"][-2]
        yield absent | {"reg": 0.2}
        W = np.array([[1.0, 0.0, -1.0], [0.0, 0.5, 0.25]])
        X = np.array([[1.0, 2.0], [-1.0, 1.0], [0.5, -1.5]])
        yield {"W": W, "X": X, "y": np.array([2, 0, 1]), "reg": 0.0}  # to work by hand

    loss = task(function, cases, spare=spare, axes={"X": "ND", "W": "DC"}, **options)(losses.terms)
    formula = "The penalty is reg times the sum of the squares of the weights."
    # fmt: off
    loss.output("loss", subject="The data part of your loss", term="data")
    loss.output("gradient", subject="The data part of your gradient", term="data", kind="gradient")
    loss.output("penalty", subject="The penalty's part of your loss", it="loss", term="penalty", kind="penalty", hint=formula)
    loss.output("penalty gradient", subject="The penalty's part of your gradient", it="gradient",
        term="penalty", kind="penalty", hint="What is the derivative of the penalty, for one weight?")
    loss.rules |= {"gradient": losses.gradient, "penalty": losses.penalty, "penalty gradient": losses.penalty_gradient}

    # The driver names these itself.
    slip = partial(loss.mistake, kind="shape")
    slip("not_a_pair", "Your function must return two things, the loss and dW.")
    slip("swapped_results", "You return dW first and the loss second.", credit=0.5)
    slip("loss_not_a_number", "The loss that you return is not a number.")
    slip("loss_per_example", "Your loss has a value for each example; it should be one number, their mean.")
    slip("loss_is_array", "Your loss is an array; it should be one number.")
    slip("transposed", "Your dW is (C, D); it should be (D, C), as W is.", credit=0.5)
    slip("gradient_shape", "Your dW is not an array of W's shape, (D, C).")
    loss.mistake("penalty_not_summed", "With reg above 0, your loss is not one number.",
        "Is the penalty summed over every weight?")
    loss.mistake("penalty_ignores_reg", "Your {it} has a penalty that is not multiplied by reg: it is there even at reg = 0.",
        credit=0.3)
    # fmt: on

    # Hints for a term that is right but for a factor.
    for name, hint in {
        "data_times_N": "Is the division by N missing, or its result thrown away? "
        "If it is there, does an (N,) array meet an (N, 1) one? Together they make (N, N).",
        "data_over_N": "Is the mean taken twice? np.mean has already divided by N.",
        "data_over_C": "Does a mean run over every entry of an (N, C) array? It should divide by N alone.",
        "data_times_C": "Is a line that belongs to the loop over examples inside the one over classes?",
        "data_sign": "A better score for the true class should make the loss smaller.",
        "data_log2": "Is your logarithm to base 2? Use the natural one.",
        "data_log10": "Is your logarithm to base 10? Use the natural one.",
        "penalty_over_N": "Take the mean over the examples first; the penalty comes after that.",
        "penalty_over_N_minus_one": "Is it in the loop over the examples, beside a division by N? It comes once, after the mean.",
        "penalty_times_N": "Is it added once for each example? It belongs to the batch as a whole.",
        "penalty_sign": "Large weights should make the loss larger.",
    }.items():
        loss.mistake(name, hint=hint, credit=0.5)
    return loss


def penalty_mistakes(
    loss: Task, penalty: str = "reg * np.sum(W * W)", gradient: str = "2 * reg * W"
) -> None:
    """Add the usual mistakes in the penalty, given its text in the solution and its gradient's."""

    def add(name: str, message: str, hint: str = "", values: str = "", slopes: str = "") -> None:
        """`values` and `slopes` are wrong forms of the penalty and its gradient, between ";"s."""
        # A penalty of another form has no right constant to be held to.
        for old, forms in ((penalty, values), (gradient, slopes)):
            for new in filter(None, forms.split(";")):
                edits = [{old: f"{times} * reg * ({new})"} for times in (1, 0.5, 2)]
                loss.mistake(f"penalty_{name}", message, hint, edit=edits)

    rows, columns = "np.arange(len(W))[:, None]", f"np.arange({C})"
    # fmt: off
    add("not_squared", "The penalty in your {it} uses the weights, not their squares.", "", "W.sum()")
    add("absolute", "The penalty in your {it} uses the weights' sizes, not their squares.",
        "", "abs(W).sum()", "np.sign(W); abs(W)")
    add("norm", "The penalty in your {it} has a square root over the sum of squares.",
        "The formula has no square root.", "np.linalg.norm(W)", "W / np.linalg.norm(W)")
    add("squared_sum", "Your penalty squares the sum of the weights, rather than each weight.",
        "", "W.sum() ** 2")
    add("matrix_product", "Your penalty multiplies W by itself as a matrix.",
        "Each weight should be multiplied by itself alone.", "np.sum(W.T @ W); np.sum(W @ W.T)")
    add("spectral", "Your penalty uses np.linalg.norm's 2-norm of a matrix.",
        "For a matrix, that is not the root of the sum of squares.", "np.linalg.norm(W, 2) ** 2; np.linalg.norm(W, 2)")
    add("exponential", "Your penalty has the weights in an exponent.",
        "It is each weight that is raised to the power of 2.", "np.sum(2**W); np.exp(W).sum()")
    add("skips_row", "The penalty in your {it} leaves out a row of W.",
        "Some texts spare the bias; this assignment's formula covers every weight.",
        "np.sum(W[:-1] ** 2); np.sum(W[1:] ** 2)", f"W * ({rows} < len(W) - 1); W * ({rows} > 0)")
    add("one_column", "The penalty in your {it} covers only one column of W.",
        "Is a loop's variable used after its loop?", "np.sum(W[:, -1] ** 2)", f"W * ({columns} == {C} - 1)")
    add("on_features", "Your penalty is on X; it should be on the weights.", "", "np.sum(X * X)")
    add("constant", "The penalty in your {it} does not depend on W.", "", "1", "1")
    add("not_derived", "Your gradient has the penalty itself in it, rather than the penalty's derivative.",
        "", "", "W * W; np.sum(W * W); np.linalg.norm(W)")
    add("summed", "The penalty's part of your gradient is summed over the weights.",
        "Each entry of dW should get the derivative for its own weight.",
        "", "W.sum(); W.sum(axis=0); W.sum(axis=1, keepdims=True); abs(W).sum()")
    # fmt: on


def _absent_classes(draw: Draw, rng: Rng) -> Arguments:
    case = draw(rng, 12, 14, 10)
    return case | {"y": case["y"] % 4 * 2}


def size_mistakes(loss: Task, draw: Draw = inputs) -> None:
    """Add the edge cases. Each differs from those before it in one way, which is then the cause."""

    def odd(name: str, fails: str, hint: str, case: Function, **options: Any) -> None:
        loss.edge_case(
            name, f"Your function fails {fails}.", hint, case=case, aspect=SIZES, **options
        )

    def sized(*sizes: int) -> Function:
        return lambda rng: draw(rng, *sizes)

    def scaled(times: float, rng: Rng) -> Arguments:
        case = draw(rng, 14, 16, 10)
        return case | {"W": case["W"] / times, "X": case["X"] * times}

    def single(rng: Rng) -> Arguments:
        case = draw(rng, 1, 12, 10)
        return case | {"y": (case["X"] @ case["W"]).argmin(axis=1)}

    def learned(rng: Rng) -> Arguments:
        case = draw(rng, 13, 17, 10)  # the true class is to lead by 3 in every row
        return case | {"X": 3 * np.eye(10)[case["y"]] @ np.linalg.pinv(case["W"]), "reg": 0.3}

    def tied(rng: Rng) -> Arguments:
        return draw(rng, 13, 17, 10) | {"W": np.zeros((17, 10))}

    which = "Check which axis each size and each index belongs to: X is (N, D) and W is (D, C)."
    for sizes in ((9, 11, 4), (14, 17, 12)):
        # fmt: off
        odd("classes_hard_coded", "for a number of classes other than 10",
            "Read the number of classes from the shape of W.", sized(*sizes))
        # fmt: on
    # fmt: off
    odd("sizes_confused", "when there are more examples than features", which, sized(19, 13, 10))
    odd("classes_from_labels", "when a class has no example in the batch",
        "Read the number of classes from the shape of W, not from the labels.", partial(_absent_classes, draw))
    odd("square_features", "when there are just as many examples as features",
        "Does it guess from the shapes which way round X is? It is always (N, D).", sized(12, 12, 10))
    odd("few_features", "when there are fewer features than classes", which, sized(14, 5, 10))
    odd("large_features", "on features as large as pixels, even if the scores are small",
        "Is something clipped, rounded, or compared with a fixed number?", partial(scaled, 255))
    # A wrong index or divisor may well fail on these too, and is the same mistake.
    odd("few_examples", "when there are fewer examples than classes",
        which, sized(4, 12, 10), only_if_right=True)
    odd("single_example", "on a batch of one example",
        "Does something squeeze away an axis of length 1?", single, only_if_right=True)
    odd("all_right", "on a batch in which every example is already classified right",
        "Does it return early? The penalty counts even when there is nothing else to correct.", learned, only_if_right=True)
    odd("tied_scores", "when scores are exactly equal, as they all are at W = 0",
        "This costs nothing, since random weights never tie. Do you know the true class by its score, not its position?",
        tied, only_if_right=True, kind="advice")
    loss.edge_case("numerical_gradient",
        "Your gradient is right, but not when the weights are a billion times smaller and the features as much larger.",
        "Do you find it by nudging each weight? That is how a gradient is checked; the task is to derive it.",
        case=partial(scaled, 1e9), aspect=EXACT, kind="gradient")
    # fmt: on
    loss.rules[EXACT] = losses.derived


def no_loops(loss: Task) -> None:
    def draw(rng: Rng, examples: int, classes: int, features: int) -> Arguments:
        return inputs(rng, examples, features, classes)

    loss.no_loops(draw, examples=12, classes=10, features=30)


def naive_and_vectorized(
    vectorized: Task, naive: Function, draw: Draw
) -> tuple[Task, list[Part], list[Part], list[Part]]:
    """Return the naive function's task, and the rubrics of its loss, its gradient and the other."""

    def large(rng: Rng) -> Arguments:
        case = draw(rng, 14, 5, 10)
        return case | {name: case[name].repeat(50, axis=0) for name in "Xy"}

    size_mistakes(vectorized, draw)
    no_loops(vectorized)
    # fmt: off
    vectorized.mistake("changes_input", kind="mutation")
    slow = vectorized.also(naive)
    slow.rules["loops"] = losses.has_loops
    vectorized.edge_case("large_batch", "Your function fails on a batch of several hundred examples.",
        "Is a size typed in? Or are many probabilities multiplied together, which rounds to 0?", case=large, aspect=SIZES)
    # fmt: on

    def conduct(one: Task, weight: float) -> list[Part]:
        return [one.part(weight, SIZES, SIZES), one.part(weight, "inputs unchanged", "inputs")]

    def gradient(one: Task, data: float, penalty: float) -> list[Part]:
        return [
            one.part(data, "data gradient", "gradient", EXACT),
            one.part(penalty, "penalty gradient", "penalty gradient", EXACT),
        ]

    first = [slow.part(8, "loss", "loss", "loops"), slow.part(3, "penalty", "penalty")]
    fast = [vectorized.part(3, "loss", "loss"), vectorized.part(1, "penalty", "penalty")]
    fast += [*gradient(vectorized, 4, 1), vectorized.part(8, "no loops", "loops")]
    return slow, first + conduct(slow, 1), gradient(slow, 11, 4), fast + conduct(vectorized, 0.5)
