"""Mistakes in loops, indices and the chain rule, which any loss on a linear classifier can have.

The edits are for a solution that is laid out as the lessons' are:

    loss = (each example's loss).mean() + penalty
    dscores = ...                 the term that every class has: "spread", (N, C)
    dscores[true_class] ...       the line that adds the true class's own: "label", (N, C)
    dW = X.T @ (dscores / len(X)) + the penalty's gradient
"""
# ruff: noqa: E501

from collections.abc import Callable

from .authoring import Edit, Task
from .losses import HOT, C, N

PRODUCT, MEAN = "X.T @ (dscores / len(X))", ".mean() +"
ORDER, COLUMN = f"np.arange({N})", f"np.arange({C})"
Terms = Callable[..., Edit]


def terms_of(line: str) -> Terms:
    """Given the line that adds the label's term, return a maker of edits to the two terms."""

    def terms(spread: str = "spread", label: str = "label") -> Edit:
        steps = "spread = dscores.copy()", line, "label = dscores - spread"
        new = f"spread, label = np.broadcast_arrays({spread}, {label}, dscores)[:2]"
        return {line: "\n".join([*steps, new, "dscores = spread + label"])}

    return terms


def row_sum(array: str) -> str:
    return f"({array}).sum(axis=1, keepdims=True)"


def last_in_column(marked: str) -> str:
    """Return the text of a mask: the entries with no marked one below them in their column."""
    return f"(({marked}).cumsum(axis=0) == ({marked}).sum(axis=0))"


def loop_mistakes(loss: Task, terms: Terms) -> None:
    """A slip in a loop changes how much each example, or each class, counts."""

    def counted(name: str, message: str, hint: str, *counts: str, by_example: bool = True) -> None:
        """Each count is the text of a vector: how much every example, or every class, counts."""
        loss.mistake(name, message, hint)
        for count in counts:
            each = f"({count})[:, None]" if by_example else f"({count})"
            in_loss = {MEAN: f".dot(1.0 * ({count})) / {N} +"} if by_example else {}
            in_both = terms(f"spread * {each}", f"label * {each}")
            loss.mistake(name, edit={**in_loss, **in_both}, common=True)
            loss.mistake(name, edit=[terms(f"spread * {each}"), terms(label=f"label * {each}")])
            if not by_example:  # a loop over the wrong classes alone
                loss.mistake(name, edit=terms(f"spread * np.where({HOT}, 1, {each})"))

    # fmt: off
    counted("last_example_only", "Only the last example counts in your {it}, or in one of its terms.",
        "Does each pass of the loop replace the total? Is a line that belongs in the loop outside it?", f"{ORDER} == {N} - 1")
    counted("first_example_only", "Only the first example counts in your {it}, or in one of its terms.",
        "Is the return inside the loop, or an index stuck at 0?", f"{ORDER} == 0")
    counted("example_skipped", "Your {it} leaves out one example.",
        "Check where the loop starts and stops.", f"{ORDER} > 0", f"{ORDER} < {N} - 1")
    counted("examples_counted_by_classes", "Your {it} uses only as many examples as there are classes.",
        "Check which size the loop over the examples runs to.", f"{ORDER} < {C}")
    counted("mean_inside_loop", "Your {it} is divided by N after every example, so the early ones fade to nothing.",
        "Is the division inside the loop? Add them all up first, and divide once.", f"float({N}) ** ({ORDER} + 1 - {N})")
    counted("running_total", "Early examples count many times in your {it}.",
        "Is a running total added in on every pass? Should it start again for each example?", f"{N} - {ORDER}")
    counted("last_class_only", "Part of your gradient reaches only the last class.",
        "Is a line that belongs in the loop over the classes outside it?", f"{COLUMN} == {C} - 1", by_example=False)
    counted("class_skipped", "Your {it} leaves out one class.",
        "Check where the loop over the classes starts and stops.", f"{COLUMN} > 0", f"{COLUMN} < {C} - 1", by_example=False)
    counted("column_overwritten", "In your gradient, a later example replaces what earlier ones put in a column of dW.",
        "Is each share added to what is there? With a list of labels as its index, += counts a repeated label only once.",
        last_in_column(HOT), by_example=False)
    kept = last_in_column(HOT)
    loss.mistake("column_overwritten", edit=terms(f"spread * (1 - {HOT}) * {kept}", f"label * {kept}"))
    # fmt: on

    def share(
        name: str, at_true: str, elsewhere: str, message: str, hint: str = "", common: bool = False
    ) -> None:
        """Multiply the true class's share of the gradient by one number, the rest by another."""
        times = f"np.where({HOT}, {at_true}, {elsewhere})"
        edit = terms(f"spread * {times}", f"label * {times}")
        loss.mistake(name, message, hint, edit=edit, common=common)

    true = "The true class's share of your gradient"
    others = "The wrong classes' share of your gradient"
    # fmt: off
    share("true_missing", "0", "1",
        "Your gradient leaves out the true class altogether.", "Its column needs a share from each example too.", common=True)
    share("others_missing", "1", "0",
        "Each example reaches only its true class's column of your gradient.",
        "The wrong classes' scores are in the loss too, so their columns have shares.", common=True)
    share("true_sign", "-1", "1", f"{true} has the wrong sign.", "Raising that score should lower the loss.", common=True)
    share("others_sign", "1", "-1", f"{others} has the wrong sign.", "Raising their scores should raise the loss.")
    share("true_times_N", N, "1", f"{true} is not divided by N.", "The mean applies to every share.")
    share("others_times_N", "1", N, f"{others} is not divided by N.", "The mean applies to every share.")
    share("true_over_N", f"1 / {N}", "1", f"{true} is divided by N twice.")
    share("others_over_N", "1", f"1 / {N}", f"{others} is divided by N twice.")
    share("true_times_C", C, "1", f"{true} is added once for every class.", "Is it inside the loop over the classes?")
    share("others_times_C", "1", C, f"{others} is added once for every class.", "Is there a loop too many?")

    last, spread, label = f"np.eye({C})[-1]", row_sum("spread"), row_sum("label")
    stale = terms(spread=f"{last} * {spread}"), terms(label=f"{last} * {label}")
    elsewhere = "np.roll(y, 1)", "np.roll(y, -1)", "y[::-1]", "0 * y + y[0]", "0 * y + y[-1]"
    loss.mistake("stale_class", "Part of your gradient lands in the last class's column, whichever class it belongs to.",
        "Is a loop's variable used after its loop?", edit=stale)
    loss.mistake("classes_summed", "Your gradient gives the wrong classes equal shares of an example, where each has its own.",
        "Is the index of dW's column missing, or have the shares been summed or overwritten?",
        edit=[terms(spread), terms(row_sum(f"spread * (1 - {HOT})") + f" + spread * {HOT}")])
    loss.mistake("label_misplaced",
        "In your gradient, the term for the true class alone goes by another example's label. The other term is right.",
        "Check its indices: it belongs in this example's row, and in the column of this example's label.",
        edit=[terms(label=f"np.eye({C})[{labels}] * {label}") for labels in elsewhere])
    # fmt: on


def chain_rule_mistakes(loss: Task, terms: Terms) -> None:
    """Ways to get from the scores' right gradient to a wrong dW."""

    def product(text: str) -> Edit:
        return {**terms(), PRODUCT: f"({text}) / {N}"}

    def in_one_term(features: str) -> list[Edit]:
        # A loop may have a line for each term, or one for the true class and one for the rest.
        splits = ("spread", "label"), (f"(dscores * {HOT})", f"(dscores * (1 - {HOT}))")
        pairs = [pair for split in splits for pair in (split, split[::-1])]
        return [product(f"{features} * {one}.sum(axis=0) + X.T @ {other}") for one, other in pairs]

    def in_place_of_X(features: str) -> list[Edit]:
        return [product(f"{features} * dscores.sum(axis=0)"), *in_one_term(features)]

    chain = "By the chain rule, what is the derivative of a score with respect to a weight?"
    # fmt: off
    loss.mistake("gradient_missing", "With reg = 0 you return no gradient, or only zeros: the data plays no part in it.",
        "If you have not written it yet, that is the next step. If you have, check that it reaches the dW that you return, "
        "and that its terms do not cancel in one column.", edit={PRODUCT: "0 * W"}, omission=True)
    loss.mistake("features_left_out", "The features never enter your gradient, except through the scores.",
        chain, edit=product("np.ones_like(W) * dscores.sum(axis=0)"))
    loss.mistake("features_miss_a_term", "Only one of your gradient's two terms is multiplied by the example's features.",
        "The chain rule applies to both. Check your brackets.", edit=in_one_term("np.ones_like(W)"))
    loss.mistake("weights_for_features", "Your gradient multiplies by the weights where it needs the features.",
        chain, edit=in_place_of_X("W"))
    loss.mistake("wrong_example", "Your gradient multiplies by the wrong example's features.",
        "Check the index that you give to X: it should count examples, not classes.",
        edit=in_place_of_X(f"X[:{C}].T") + in_place_of_X("X[-1:].T"))
    loss.mistake("features_summed", "Your gradient adds up the features, so that every row of dW is the same.",
        "Each weight meets just one feature.", edit=product("np.ones_like(W) * (X.sum(axis=1) @ dscores)"))
    loss.mistake("reshaped", "Your gradient has been reshaped where it needed to be transposed.",
        "A reshape keeps the numbers in their order; it does not swap rows for columns.",
        edit=[product(f"X.reshape(-1, {N}) @ dscores"), product("(dscores.T @ X).reshape(W.shape)")])

    # The penalty can also be joined to the data term in the wrong way.
    end = "return loss, dW"
    data, slope = "(loss - reg * np.sum(W * W))", "(dW - 2 * reg * W)"
    loss.mistake("penalty_replaces", "The penalty replaces the data part of your {it}, rather than adding to it.",
        edit={end: "return (reg * np.sum(W * W), 2 * reg * W) if reg else (loss, dW)"})
    loss.mistake("penalty_in_divisor", "Your loss is divided by N plus the penalty.",
        "An operator like /= takes everything on its right. Divide first, then add.",
        edit=[{end: f"return {data} * {N} / ({N} + {half} * reg * np.sum(W * W)), dW"} for half in (1, 0.5)])
    loss.mistake("penalty_multiplies", "Your loss is multiplied by the penalty, rather than added to it.",
        edit={end: f"return {data} * (1 + reg * np.sum(W * W)), dW"})
    loss.mistake("penalty_on_loss", "reg multiplies your loss itself, rather than the squares of the weights.",
        edit={end: f"return {data} * (1 + reg), dW"})
    loss.mistake("penalty_on_gradient", "The penalty's part of your gradient is made from dW itself, not from W.",
        edit=[{end: f"return loss, {slope} * (1 + {two} * reg)"} for two in (2, 1)])
    # fmt: on
