"""The k-nearest-neighbour classifier, and cross-validation to choose its k.

The three distance methods take X, of shape (num_test, D), and return `dists`, of shape
(num_test, num_train), where

    dists[i, j] = the Euclidean distance, root included, from X[i] to self.X_train[j]

Everything here works for any sizes and any number of classes, and leaves its arguments
unchanged. Any NumPy function is allowed, `np.linalg.norm` too. A comprehension, `map` or
`np.apply_along_axis` counts as a loop.
"""

from collections.abc import Callable, Sequence

import numpy as np


class KNearestNeighbor:
    """Labels an example by a vote among the k training examples that are nearest to it."""

    def train(self, X: np.ndarray, y: np.ndarray) -> None:
        """Remember the examples X (num_train, D) and their labels y (num_train,)."""
        # Squared distances between images run to nine digits, and float32 holds only seven.
        self.X_train = np.asarray(X, dtype=np.float64)
        self.y_train = np.asarray(y)

    def predict(self, X: np.ndarray, k: int = 1, num_loops: int = 0) -> np.ndarray:
        """Return a label for each row of X, by the distance method that has `num_loops` loops."""
        methods = {
            0: self.compute_distances_no_loops,
            1: self.compute_distances_one_loop,
            2: self.compute_distances_two_loops,
        }
        if num_loops not in methods:
            raise ValueError(f"num_loops must be 0, 1 or 2, not {num_loops!r}.")
        dists = methods[num_loops](np.asarray(X, dtype=np.float64))
        return self.predict_labels(np.asarray(dists), k=k)

    def compute_distances_two_loops(self, X: np.ndarray) -> np.ndarray:
        """Return `dists`, taking one pair of examples at a time."""
        num_test, num_train = len(X), len(self.X_train)
        dists = np.zeros((num_test, num_train))
        for i in range(num_test):
            for j in range(num_train):
                # TODO (distances with two loops): Fill in dists[i, j], with no further loop.
                # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
                dists[i, j] = np.sqrt(np.sum((X[i] - self.X_train[j]) ** 2))
                # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

        return dists

    def compute_distances_one_loop(self, X: np.ndarray) -> np.ndarray:
        """Return `dists`, taking one row of X at a time."""
        num_test, num_train = len(X), len(self.X_train)
        dists = np.zeros((num_test, num_train))
        for i in range(num_test):
            # TODO (distances with one loop): Fill in the whole of row i, with no further loop.
            # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
            dists[i] = np.sqrt(np.sum((self.X_train - X[i]) ** 2, axis=1))
            # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

        return dists

    def compute_distances_no_loops(self, X: np.ndarray) -> np.ndarray:
        """Return `dists`, with no loop and no array of shape (num_test, num_train, D)."""
        # TODO (distances with no loop): Work out `dists` from a matrix product and two sums.
        # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
        test_squares = np.sum(X**2, axis=1, keepdims=True)
        train_squares = np.sum(self.X_train**2, axis=1)
        squared = test_squares - 2 * (X @ self.X_train.T) + train_squares
        dists = np.sqrt(np.maximum(squared, 0))
        # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

        return dists

    def predict_labels(self, dists: np.ndarray, k: int = 1) -> np.ndarray:
        """Return, for each row of `dists`, the commonest label among its k nearest: (num_test,).

        If several labels are equally common, the smallest of them wins. Labels are whole numbers
        from 0 up. Of two training examples at the very same distance, either may count as nearer.
        """
        num_test = len(dists)
        y_pred = np.zeros(num_test, dtype=int)
        for i in range(num_test):
            # TODO (the vote): Find the labels of the k nearest, and put the winner in y_pred[i].
            # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
            closest_y = self.y_train[np.argsort(dists[i])[:k]]
            y_pred[i] = np.argmax(np.bincount(closest_y))
            # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

        return y_pred


def cross_validate(
    make_classifier: Callable[[], KNearestNeighbor],
    X: np.ndarray,
    y: np.ndarray,
    k_choices: Sequence[int],
    num_folds: int = 5,
) -> tuple[dict[int, list[float]], int]:
    """Measure each k on each fold of X (N, D) and y (N,), after training on all the other folds.

    The folds are equal runs of consecutive rows: N is a multiple of `num_folds`, and nothing is
    shuffled. `make_classifier()` gives a new classifier. Return `(k_to_accuracies, best_k)`:

        k_to_accuracies  maps each k to a list with the accuracy on each fold, in order,
                         each a fraction from 0 to 1
        best_k           the k whose mean accuracy is highest; if several are, any of them
    """
    k_to_accuracies: dict[int, list[float]] = {k: [] for k in k_choices}

    # TODO (cross-validation): Fill in `k_to_accuracies`, using each classifier's `train` and
    # `predict`. Then work out `best_k`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    for held_out in np.split(np.arange(len(X)), num_folds):
        others = np.delete(np.arange(len(X)), held_out)
        classifier = make_classifier()
        classifier.train(X[others], y[others])
        for k in k_choices:
            right = classifier.predict(X[held_out], k=k) == y[held_out]
            k_to_accuracies[k].append(float(np.mean(right)))

    best_k = max(k_choices, key=lambda k: np.mean(k_to_accuracies[k]))
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return k_to_accuracies, best_k


# ---- not handed out ----
import tracemalloc
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from cs231n.checks.compare import close, numbers
from cs231n.checks.driving import Code
from cs231n.checks.exam import WRITE_IT, Exam
from cs231n.checks.model import Blocked, Crashed, Unattempted
from cs231n.checks.values import explain
from grader.tasks import Rng, exercise, task

PIXELS = 3072
LARGE = 64, 96, 256  # num_test, num_train and D, at which memory is measured
NEGATIVE = "A sum of squares is never below 0. Check each term's sign, and what is squared."


def trained(code: Code, X_train: Any, y_train: Any) -> Any:
    classifier = code.KNearestNeighbor()
    classifier.train(X_train, y_train)
    return classifier


# The distances. All three methods share their cases and mistakes.
def examples(
    rng: Rng, test_examples: int = 3, training_examples: int = 5, features: int = 4
) -> tuple[Any, Any]:
    """Like pixels, they are above 0, so most wrong formulas still have a root."""
    return rng.uniform(1, 9, (test_examples, features)).round(1), rng.uniform(
        1, 9, (training_examples, features)
    ).round(1)


@task(
    KNearestNeighbor.compute_distances_two_loops,
    lambda rng: [examples(rng, *sizes) for sizes in ((2, 3, 4), (4, 7, 5), (5, 8, 11))],
    spare=lambda rng: [examples(rng, 4, 4, 4)],
    helpers=(),
)
def two_loops(code: Code, X: Any, X_train: Any, measure_memory: bool = False) -> Iterator[Any]:
    def distances(X: Any, X_train: Any) -> Any:
        classifier = trained(code, X_train, np.arange(len(X_train)) % 3)
        return getattr(classifier, code.function.partition(".")[2])(X)

    try:
        dists, slip = distances(X, X_train), ""
    except (ValueError, IndexError) as error:
        try:  # columns of zeros change no distance
            dists, slip = (
                distances(
                    *(np.pad(one, [(0, 0), (0, PIXELS - one.shape[1])]) for one in (X, X_train))
                ),
                "hardcoded_size",
            )
        except Exception:
            raise error from None
    if isinstance(dists, tuple) and dists and np.ndim(dists[0]) == 2:
        dists, slip = dists[0], "returns_tuple"
    if (
        isinstance(dists, np.ndarray)
        and len(X) != len(X_train)
        and dists.shape == (len(X_train), len(X))
    ):
        dists, slip = dists.T, "transposed"
    yield "result", dists, slip or "returns_np_matrix" * isinstance(dists, np.matrix)

    if measure_memory:
        large = np.resize(X, LARGE[::2]), np.resize(X_train, LARGE[1:])
        tracemalloc.start()
        try:
            distances(*large)
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
        yield "memory", {"peak": peak}


@two_loops.rule("result")
def distance_values(exam: Exam) -> Iterator[Any]:
    """NaN has no fingerprint, but where it falls can show that the differences kept their signs."""

    def has_signs(case: Any, seen: Any) -> bool:
        gaps = np.subtract.outer(case.args["X"].sum(axis=1), case.args["X_train"].sum(axis=1))
        yours, clear = numbers(seen.values.get("result")), np.abs(gaps) > 0.01
        return (
            yours is not None
            and yours.shape == gaps.shape
            and np.isnan(yours).any()
            and len({*(np.isnan(yours) == (gaps > 0))[clear]}) == 1
        )

    if has_signs(exam.cases[-1], exam.observed[-1]):
        yield "no_square"
        return
    for found in explain(exam, "result"):
        yield replace(found, hint=NEGATIVE) if found.mistake == "crash_root" else found


A, B = "X[i]", "self.X_train[j]"
GAP = f"({A} - {B})"
SUM = f"np.sum({GAP} ** 2)"
BY_HAND = "Compare your steps with the formula, one at a time."
MULTIPLIED_OUT = "Multiply out (a - b)**2 on paper, and compare it with your three terms."
# fmt: off
two_loops.output("result", subject="The matrix that {function} returns")
two_loops.mistake("no_sqrt", "Your distances are squared: the root is missing.", "The neighbours come out the same, but these are not yet distances.", 0.6, edit={"np.sqrt": ""}, omission=True, common=True)
two_loops.mistake("root_twice", "Your distances have had their root taken twice.", "np.linalg.norm takes a root of its own.", 0.5, edit={"np.sqrt(": "(lambda total: total**0.25)("})
two_loops.mistake("no_square", "The differences are added up without being squared, so they can cancel.", BY_HAND, edit=[{f"np.sqrt({SUM})": f"{sign}np.sum{GAP}"} for sign in "+-"])
two_loops.mistake("squared_after_sum", "The differences are added up first, and only then squared or made positive, so they can cancel.", BY_HAND, edit={SUM: f"np.sum{GAP} ** 2"})
two_loops.mistake("l1_distance", "You add up the sizes of the differences. That is the L1 distance, not the Euclidean one.", "A root taken before the sum does this too: it just undoes the square.", 0.3, edit=[{f"np.sqrt({SUM})": f"np.sum(abs{GAP})"}, {f"{GAP} ** 2": f"abs{GAP}"}])
two_loops.mistake("mean_for_sum", "You take the mean of the squared differences, not their sum.", "", 0.5, edit={"np.sum": "np.mean"})
two_loops.mistake("dot_product_only", "You return the dot products of the rows, not their distances.", "The distance from a row to itself must be 0.", edit=[{f"np.sqrt({SUM})": f"{A} @ {B}"}, {SUM: f"{A} @ {B}"}])
two_loops.mistake("rows_added", "You get the length of the two rows' sum, not of their difference.", "Check the sign between the two rows, or that of the term with their dot product.", 0.3, edit={GAP: f"({A} + {B})"})
two_loops.mistake("cross_term_factor", "The term with the dot product of the two rows has the wrong factor, or is missing.", MULTIPLIED_OUT, 0.3, edit=[{SUM: f"({SUM} + {times} * {A} @ {B})"} for times in (1, 2, 3)])
two_loops.mistake("squares_subtracted", "You subtract the squares, where the difference should be squared.", BY_HAND, edit=[{SUM: f"abs(np.sum({A} ** 2 - {B} ** 2))"}, {SUM: f"np.sum(abs({A} ** 2 - {B} ** 2))"}])
two_loops.mistake("own_term_wrong", "One of the two terms that belong to a single row is not that row's sum of squares.", MULTIPLIED_OUT, edit=[
    {SUM: f"({SUM} + {other})"} for other in (
        f"{A}.sum() ** 2 - {A} @ {A}", f"{B}.sum() ** 2 - {B} @ {B}", f"{A}.sum() ** 2 - {A} @ {A} + {B}.sum() ** 2 - {B} @ {B}",
        f"({A} @ {A}) ** 2 - {A} @ {A} + ({B} @ {B}) ** 2 - {B} @ {B}",
        f"np.sum(X**2) - {A} @ {A}", f"np.sum(self.X_train**2) - {B} @ {B}", f"np.sum(X**2) - {A} @ {A} + np.sum(self.X_train**2) - {B} @ {B}",
    )
])
two_loops.mistake("terms_combined", "The two rows' sums of squares are not added to each other.", MULTIPLIED_OUT, edit=[{SUM: f"({A} @ {A} * ({B} @ {B}) - 2 * {A} @ {B})"}, *({SUM: f"abs({SUM} - 2 * {row} @ {row})"} for row in (A, B))])
two_loops.mistake("root_too_early", "You take roots of the parts, where there should be one root of the whole.", "Add up everything first.", edit=[{f"np.sqrt({SUM})": other} for other in (f"np.hypot.reduce([*{A}, *{B}]) - 2 * {A} @ {B}", f"abs(np.linalg.norm({A}) - np.linalg.norm({B}))", f"np.linalg.norm({A}) + np.linalg.norm({B}) - 2 * {A} @ {B}")])
two_loops.mistake("result_overwritten", "Each row's distances replace dists itself, so only the last row is returned.", "Assign to one row of dists.", kind="shape", edit={"return dists": "return dists[-1]"})
two_loops.mistake("sum_without_axis", "One sum runs over all the training rows, so each row of your result holds a single number, repeated.", "Each training row needs a sum of its own. Which axis runs over the features?", edit={B: "self.X_train"})
two_loops.mistake("one_train_row_only", "Row i of X is compared with training row i alone, not with each of them.", "Check the index that you give to self.X_train.", edit={B: "self.X_train[i]"})
two_loops.mistake("distance_between_indices", "You measure the distance between the numbers i and j, not between the rows that they pick out.", edit=[{GAP: "(i - j)"}, {SUM: "(i**2 + j**2)"}])
two_loops.mistake("labels_for_rows", "You measure the distance to the training labels, not to the training examples.", edit={B: "self.y_train[j]"})
two_loops.mistake("one_feature_only", "Only one feature of each row is compared.", "A distance takes in the whole of both rows.", edit=[{GAP: f"{GAP}[{at}]"} for at in (0, -1)])
two_loops.mistake("whole_row_assigned", "Each distance is stored over a whole row of dists, so only the last one is left.", "Check the indices on the left of the equals sign.", edit={"dists[i, j] =": "dists[i] ="})
two_loops.mistake("returns_early", "Only the first row of dists is filled in.", "Is the return inside the loop?", edit={"range(num_test)": "range(1)"})
two_loops.mistake("last_row_only", "Only the last row of dists is filled in.", "Is a line that belongs in the loop outside it?", edit={"range(num_test)": "[num_test - 1]"})
two_loops.mistake("whole_numbers", "Your distances are cut down to whole numbers.", "Is dists an array of ints?", 0.5, edit={"num_train))": "num_train), int)"})
two_loops.mistake("hardcoded_size", "{function} works only for rows of 3,072 numbers.", "Read every size from a shape.", 0.7, kind="shape")
two_loops.mistake("returns_tuple", "{function} returns a tuple, with something else beside the distances.", "Return dists alone.", 0.7, kind="shape", edit={"return dists": "return dists, 0"})
two_loops.mistake("transposed", "Your matrix is transposed.", "It needs a row for each row of X, and a column for each training example.", 0.5, kind="shape", edit={"return dists": "return dists.T"})
two_loops.mistake("returns_np_matrix", "{function} returns an np.matrix.", "That costs nothing, but a row of one keeps two axes, which can break the vote. Plain arrays are safer.", kind="advice")
two_loops.edge_case("sizes_mixed_up", "{function} fails when X has more rows than the training set.", "Is num_train used where num_test is meant?", 0.5, case=lambda rng: examples(rng, 6, 3, 4))
two_loops.edge_case("small_distances", "{function} is wrong for rows that are close together.", "Is a small number rounded, or taken for 0?", 0.7, kind="loss", case=lambda rng: tuple(rows / 20 for rows in examples(rng)))
two_loops.edge_case("single_example", "{function} fails when X has a single row.", "That costs nothing. Does something squeeze away an axis of length 1?", kind="advice", aspect="one row", case=lambda rng: examples(rng, 1, 3, 4))
two_loops.edge_case("nan_from_negative_rounding", "Between two equal rows, rounding can take your squared distance below 0, and its root is then nan.", "That costs nothing, and cannot happen with whole numbers. Keep what goes under the root at 0 or above.", kind="advice", case=lambda rng: (rng.uniform(1, 9, (24, 9)),) * 2)
# fmt: on

one_loop = two_loops.also(KNearestNeighbor.compute_distances_one_loop)
no_loops = two_loops.also(KNearestNeighbor.compute_distances_no_loops)
two_loops.no_loops(examples, features=4)
one_loop.no_loops(examples, training_examples=5, features=4)
no_loops.no_loops(examples, test_examples=3, training_examples=5, features=4)
# fmt: off
two_loops.mistake("loops", hint="Subtract the two rows as wholes, and let NumPy add up.", credit=0.5, kind="loops")
no_loops.mistake("broadcast_3d", "{function} builds an array of (num_test, num_train, D) numbers. On the notebook's images that takes 60 GB.", "Do not run it on them. Multiply out the square, so that only a matrix product needs both rows.", 0.3, kind="loops")
# fmt: on


@no_loops.rule("memory")
def memory(exam: Exam) -> Iterator[str]:
    """An array with all three axes takes 8 bytes for each entry, or 4 in float32. Loops would be too slow to measure."""
    if exam.is_right("loops"):
        seen = exam.observe(exam.cases[0].args | {"measure_memory": True})
        if "memory" in seen.values and seen["memory"]["peak"] > 2 * np.prod(LARGE):
            yield "broadcast_3d"


exercise("knn_two_loops", "distances, with two loops", two_loops.part(), see="section 2")
exercise("knn_one_loop", "distances, with one loop", one_loop.part(), see="section 4")
exercise("knn_no_loops", "distances, with no loop", no_loops.part(), see="section 4")


def election(
    rng: Rng, k: int, num_test: int = 24, classes: int = 10, spacing: float = 7
) -> tuple[Any, ...]:
    """No two distances in a row are equal, even as whole numbers, unless `spacing` is small.

    Each row's nearest come from four classes, one of them 8 or 9: a set puts those two first.
    """
    y_train = rng.permutation(np.arange(4 * classes) % classes)
    dists = np.zeros((num_test, len(y_train)))
    for row in dists:
        favoured = np.isin(y_train, [*rng.choice(classes, 3), rng.choice([8, 9])])
        row[np.argsort(rng.rand(len(row)) - 0.8 * favoured)] = spacing * (
            np.arange(len(row)) + rng.uniform(1, 1.5, len(row))
        )
    counts = np.sort(
        [np.bincount(y_train[order[:k]], minlength=classes) for order in np.argsort(dists)]
    )
    return dists.round(4), y_train, k, counts[:, -1] == counts[:, -2]


@task(
    KNearestNeighbor.predict_labels,
    lambda rng: [election(rng, 1, 6), election(rng, 2), election(rng, 5), election(rng, 8)],
    helpers=(),
)
def vote(code: Code, dists: Any, y_train: Any, k: int, tied: Any) -> Iterator[Any]:
    """`tied` says which rows have more than one commonest label."""
    labels = trained(code, np.zeros((len(y_train), 3)), y_train).predict_labels(dists, k=k)
    array = numbers(labels)
    if array is not None and array.size <= 2 < len(dists):
        yield "result", labels, "overwrites_result_array"
    elif array is not None and array.ndim == 2 and array.size == len(dists):
        yield "result", array.ravel(), "two_axes"
    else:
        yield "result", labels


@vote.rule("result")
def vote_values(exam: Exam) -> Iterator[Any]:
    """There are too many ways to break a tie to list them all."""

    def right_unless_tied(case: Any, seen: Any) -> bool:
        yours, clear = numbers(seen.values.get("result")), ~case.args["tied"]
        return (
            yours is not None
            and yours.shape == clear.shape
            and np.array_equal(yours[clear], case.expected[0]["result"][clear])
        )

    only_ties = all(map(right_unless_tied, exam.cases, exam.observed))
    for found in explain(exam, "result"):
        yield "tie_other" if only_ties and not (found.named and found.certain) else found
        # Wrong ties would fail any edge case, so its other rows are looked at here.
        edges = exam.task.edges if only_ties and not exam.observed[0].slips else []
        yield from (one.exposes for one in edges if not right_unless_tied(one, exam.observe(one)))


ORDER, WINNER = "np.argsort(dists[i])", "np.argmax(np.bincount(closest_y))"
TIE_RULE = "Among the commonest labels, the smallest must win."
# fmt: off
vote.output("result", subject="The vote", hint="For one row, print the positions of the k nearest, then their labels, then each label's count.")
vote.mistake("tie_nearest_first", "A tied vote goes to whichever of the tied labels has the nearest example.", f"{TIE_RULE} Counter.most_common, and max over a list or a dict, keep the first that they meet.", 0.7, edit={WINNER: "max(closest_y, key=list(closest_y).count)"})
vote.mistake("tie_largest", "A tied vote goes to the largest of the tied labels.", TIE_RULE, 0.7, edit={WINNER: "max(sorted(closest_y)[::-1], key=list(closest_y).count)"})
vote.mistake("tie_other", "Your vote is right whenever one label is ahead, but not when labels tie.", f"{TIE_RULE} Neither a set nor argsort promises any order among equals.", 0.7, edit=[{WINNER: f"max({order}, key=list(closest_y).count)"} for order in ("closest_y[::-1]", "set(closest_y)")])
vote.mistake("ignores_k", "You return the label of the nearest example alone, whatever k is.", "All k of the nearest get a vote.", 0.3, edit={WINNER: "closest_y[0]"})
vote.mistake("kth_only", "You return the label of one example alone, at place k in the order.", "All k of the nearest get a vote. Is a colon missing from a slice?", edit=[{WINNER: f"self.y_train[{ORDER}[{at}]]"} for at in ("k", "k - 1")])
vote.mistake("farthest", "The k farthest examples vote, not the k nearest.", "argsort puts the smallest first.", 0.3, edit={"(dists[i])": "(-dists[i])"})
vote.mistake("one_too_many", "k + 1 examples vote.", "A slice stops before its end.", 0.5, edit={"[:k]": "[: k + 1]"})
vote.mistake("one_too_few", "Only k - 1 examples vote.", "A slice stops before its end already.", 0.5, edit=[{"[:k]": "[: k - 1]"}, {"[:k]": "[: max(k - 1, 1)]"}])
vote.mistake("nearest_skipped", "The nearest example gets no vote.", "Positions count from 0.", 0.5, edit=[{"[:k]": "[1 : k + 1]"}, {"[:k]": "[1:k]"}])
vote.mistake("argsort_read_as_rank", "You read argsort's result as each example's rank.", "It is the other way round: its first entry is the position of the nearest example.", edit=[{ORDER: f"np.argsort({ORDER})"}, {f"{ORDER}[:k]": f"{ORDER} < k"}])
vote.mistake("distances_ignored", "The first k training examples vote, however far away they are.", "Is the result of the sort used?", edit={ORDER: "np.arange(dists.shape[1])"})
vote.mistake("k_typed_in", "The same number of examples vote, whatever k is.", "", 0.5, edit=[{"[:k]": f"[:{count}]"} for count in (3, 5)])
vote.mistake("column_for_row", "You sort a column of dists, not a row.", "Row i holds the distances from example i to all the training examples.", edit={"(dists[i])": "(dists[:, i])"})
vote.mistake("fewest_votes", "You return a label with the fewest votes.", edit={"np.argmax": "np.argmin"})
vote.mistake("one_row_for_all", "Every example gets the answer for the first one.", "Check the index that you give to dists.", edit={"(dists[i])": "(dists[0])"})
vote.mistake("positions_for_labels", "You vote on the neighbours' positions in the training set, not on their labels.", "self.y_train has the label at each position.", edit=[{f"self.y_train[{ORDER}[:k]]": f"{ORDER}[:k]"}, {WINNER: f"{ORDER}[0]"}])
vote.mistake("count_for_label", "You return the number of votes that the winner got, not its label.", "You want the position of the largest count.", edit={"np.argmax": "np.max"})
vote.mistake("place_for_label", "You return the winner's place in a list of the neighbours' labels, not the label itself.", "Look that place up in the list.", edit=[{WINNER: "np.argmax(np.unique(closest_y, return_counts=True)[1])"}, {WINNER: "np.argmax(closest_y)"}])
vote.mistake("votes_not_counted", "You return the largest, smallest, mean or middle one of the k labels, not the commonest.", "Labels are only names. Count how often each occurs.", edit=[{WINNER: f"np.{how}(closest_y)"} for how in ("max", "min", "mean", "median")])
vote.mistake("votes_pile_up", "The votes for earlier rows are still counted in later ones.", "Start afresh for each row.", 0.3, edit={f"{ORDER}[:k]": "np.argsort(dists[: i + 1])[:, :k].ravel()"})
vote.mistake("last_row_only", "Only the last entry of y_pred is filled in.", "Is a line that belongs in the loop outside it?", edit={"range(num_test)": "[num_test - 1]"})
vote.mistake("returns_early", "Only the first entry of y_pred is filled in.", "Is the return inside the loop?", edit={"range(num_test)": "range(1)"})
vote.mistake("constant", "Every prediction is 0.", "Is the winner stored in y_pred?")
vote.mistake("overwrites_result_array", "predict_labels returns one answer, not one for each row.", "Is the winner assigned to y_pred itself, in place of one of its entries?", kind="shape", edit={"y_pred[i] =": "y_pred ="})
vote.mistake("two_axes", "Your labels have two axes; their shape should be (num_test,).", "Compared with the true labels, a column broadcasts, and spoils the accuracy.", 0.7, kind="shape", edit={"return y_pred": "return y_pred[:, None]"})
vote.edge_case("dists_truncated_to_int", "Your vote goes wrong when the distances differ by less than 1.", "Are they turned into whole numbers on the way?", 0.6, kind="loss", case=lambda rng: election(rng, 3, 8, spacing=0.02), edit={"(dists[i])": "(dists[i].astype(int))"})
vote.edge_case("assumes_ten_classes", "Your vote fails when there are more than ten classes.", "Let the labels say how many counts are needed.", 0.8, case=lambda rng: election(rng, 3, 12, classes=25), edit={"bincount(closest_y)": "bincount(closest_y)[:10]"})
# fmt: on

exercise("knn_vote", "the vote", vote.part(), see="section 3")


def studies(rng: Rng) -> Iterator[tuple[Any, ...]]:
    """Make up each k's guesses. The first k, the last, the best, the worst and the one with the best single fold all differ."""
    right = np.array(
        [(2, 3, 2, 4, 1), (1, 1, 2, 0, 1), (8, 1, 3, 2, 7), (5, 6, 4, 5, 6), (3, 4, 3, 2, 4)]
    )
    for num_folds, size in ((5, 8), (4, 9)):
        y = rng.randint(10, size=num_folds * size)
        wrong = [
            np.concatenate([rng.permutation(size) >= count for count in row[:num_folds]])
            for row in right
        ]
        yield y, (y + np.array(wrong)) % 10, [1, 7, 10, 15, 20], num_folds


@task(cross_validate, studies, helpers=())
def folds(code: Code, y: Any, guesses: Any, k_choices: list[int], num_folds: int) -> Iterator[Any]:
    """Cross-validate made-up classifiers, which note what they are given. Each example holds its own number."""
    calls: list[dict[str, Any]] = []

    class Classifier:
        def train(self, X: Any, y: Any) -> None:
            self.X_train, self.y_train = np.asarray(X), np.asarray(y)

        def predict(self, X: Any, k: int = 1, num_loops: int = 0) -> Any:
            return self.predict_labels(self.compute_distances_no_loops(X), k)

        def compute_distances_no_loops(self, X: Any) -> Any:
            return np.tile(np.asarray(X)[:, :1], len(self.X_train))

        compute_distances_one_loop = compute_distances_two_loops = compute_distances_no_loops

        def predict_labels(self, dists: Any, k: int = 1) -> Any:
            rows, known = (np.asarray(one)[:, 0].astype(int) for one in (dists, self.X_train))
            faults = {
                "images_for_distances": np.shape(dists)[1] != len(known),
                "labels_mismatched": not np.array_equal(y[known], self.y_train),
            }
            calls.append(
                {
                    "k": k,
                    "rows": rows,
                    "known": known,
                    "faults": [name for name in faults if faults[name]],
                }
            )
            return guesses[k_choices.index(k) if k in k_choices else 0][rows]

    X = np.tile(np.arange(len(y), dtype=float)[:, np.newaxis], 3)
    table, best_k = code(Classifier, X, y.copy(), list(k_choices), num_folds)
    yield (
        "study",
        {
            "calls": calls[:2000],
            "table": [table.get(k) for k in k_choices] if isinstance(table, dict) else None,
            "best_k": best_k,
        },
    )


class Study:
    """What was recorded for one case, beside what should have been."""

    def __init__(self, exam: Exam, at: int) -> None:
        if "does not define cross_validate" in str(exam.observed[at].crash):
            raise Unattempted("The file has no cross_validate. Keep the handout's name for it.")
        seen, case = exam.seen[at]["study"], exam.cases[at].args
        self.calls, self.best_k, self.ks = seen["calls"], numbers(seen["best_k"]), case["k_choices"]
        if not self.calls:
            raise (
                Unattempted(WRITE_IT) if exam.untouched() else Crashed(exam.say("factory_ignored"))
            )
        self.table: Any = numbers(seen["table"])
        self.right, self.everything = case["guesses"] == case["y"], set(range(len(case["y"])))
        self.folds = [
            set(fold) for fold in np.arange(len(case["y"])).reshape(case["num_folds"], -1)
        ]
        self.accuracies = self.right.reshape(len(self.ks), len(self.folds), -1).mean(axis=2)

    def measured(self, k: int, fold: set[int]) -> bool:
        """Say whether all of the fold was predicted with this k, after training on the rest."""
        others = sorted(self.everything - fold)
        fair = (call for call in self.calls if call["k"] == k and sorted(call["known"]) == others)
        return fold <= {row for call in fair for row in call["rows"]}

    def faults(self) -> Iterator[str]:
        yield from (name for call in self.calls for name in call["faults"])
        if all(self.measured(k, fold) for k in self.ks for fold in self.folds):
            return
        pairs = [(set(call["rows"]), set(call["known"])) for call in self.calls]
        if {int(call["k"]) for call in self.calls} != set(self.ks):
            yield "k_ignored"
        if any(rows & known for rows, known in pairs):
            yield "trained_on_held_out"
        elif any(
            rows | known != self.everything or len(known) < len(rows) for rows, known in pairs
        ):
            yield "trained_on_part"
        if any(rows not in self.folds and not rows <= known for rows, known in pairs):
            yield "folds_cut_wrongly"
        elif not all(any(rows >= fold for rows, _ in pairs) for fold in self.folds):
            yield "folds_skipped"


@folds.rule("folds")
def folds_held_out(exam: Exam) -> Iterator[str]:
    """Each k is measured on each fold, by a classifier trained on all the others."""
    both = [Study(exam, 0), Study(exam, 1)]
    found = list(dict.fromkeys(name for one in both for name in one.faults()))
    complete = all(one.measured(k, fold) for one in both for k in one.ks for fold in one.folds)
    yield from found if found or complete else ["folds_unexplained"]


TRAIN, PREDICT = "train(X[others], y[others])", "predict(X[held_out], k=k)"
# fmt: off
folds.mistake("factory_ignored", "cross_validate gets no predictions from the classifiers that make_classifier gives.", "Call make_classifier() for a classifier, then its train and predict.", kind="error")
folds.mistake("trained_on_held_out", "The examples that you measure on are among those that you train on.", "Each of them is then its own nearest neighbour. Leave the held-out fold out of training.", edit={TRAIN: "train(X, y)"})
folds.mistake("trained_on_part", "The classifier is trained on only some of the other folds.", "Join all the folds but the held-out one.", 0.3, edit={TRAIN: "train(X[others[:8]], y[others[:8]])"})
folds.mistake("labels_mismatched", "The labels that train is given do not belong to its examples.", "Cut and join X and y in the same way.", edit={TRAIN: "train(X[others], y[: len(others)])"})
folds.mistake("folds_cut_wrongly", "What you hold out is not one of num_folds equal runs of consecutive rows.", "Do not shuffle, and take the number of folds from num_folds.", 0.5, edit={"np.split(np.arange(len(X)), num_folds)": "np.arange(len(X)).reshape(-1, num_folds).T"})
folds.mistake("folds_skipped", "Not every fold gets its turn to be held out, for every k.", "Check the range of each loop, and what is indented under it.", 0.3, edit={"num_folds):": "num_folds)[1:]:"})
folds.mistake("k_ignored", "predict is not given each of the k_choices.", "Without a k, it uses 1.", 0.3, edit={", k=k)": ")"}, omission=True)
folds.mistake("images_for_distances", "predict_labels is given examples, where it needs their distances.", "predict is the method that takes examples.", edit={PREDICT: "predict_labels(X[held_out], k=k)"})
folds.mistake("folds_unexplained", "Some k is not measured on some fold, after training on just the other folds.")
# fmt: on


@folds.rule("accuracies")
def accuracies(exam: Exam) -> Iterator[str]:
    """Each k has a list of its folds' accuracies. A fault in the folds is not charged again."""
    for one in (Study(exam, 0), Study(exam, 1)):
        own = numbers(
            [
                [
                    one.right[at, call["rows"].astype(int)].mean()
                    for call in one.calls
                    if call["k"] == k
                ]
                for at, k in enumerate(one.ks)
            ]
        )
        right: Any = one.accuracies if exam.is_right("folds") else own
        if right is None or not right.size:
            raise Blocked("Each k must be measured on the folds first.")
        if one.table is None or one.table.shape != right.shape:
            yield "accuracies_shape"
            return
        yours, right = np.sort(one.table), np.sort(right)
        if np.abs(yours - right).max() > 0.006:  # they may be rounded to two places
            factor = yours.sum() / right.sum() or np.float64(1)
            usual = {100.0: "percentages", float(len(one.folds[0])): "counts"}
            scaled = usual.get(float(factor.round(3)), "wrong_divisor")
            known = {
                "error_rates": np.sort(1 - right),
                scaled: factor * right,
            }
            yield next(
                (name for name, other in known.items() if close(yours, other, 0.01)),
                "accuracies_unexplained",
            )
            return


MEAN = "float(np.mean(right))"
# fmt: off
folds.mistake("accuracies_shape", "k_to_accuracies must map each k to a list with one accuracy for each fold.", "Each k needs a list of its own, which grows inside both loops.", kind="shape", edit={f"[k].append({MEAN})": f"[k] = {MEAN}"})
folds.mistake("wrong_divisor", "Your accuracies are all off by one factor: the number that are right is divided by something other than the size of the fold.", "", 0.5, edit={MEAN: "np.sum(right) / len(X)"})
folds.mistake("percentages", "Your accuracies are percentages, not fractions.", "", 0.5, edit={MEAN: f"100 * {MEAN}"})
folds.mistake("counts", "Your accuracies are counts, not fractions.", "", 0.5, edit={MEAN: "np.sum(right)"})
folds.mistake("error_rates", "Your accuracies are the shares that are wrong, not right.", "", 0.5, edit={"==": "!="})
folds.mistake("accuracies_unexplained", "Your accuracies are not the shares of each fold that predict gets right.", "Compare the predictions with the held-out fold's own labels, in an array of the same shape.")
# fmt: on


@folds.rule("best")
def best(exam: Exam) -> Iterator[str]:
    """It may be the best by the student's own accuracies, whose faults are charged apart."""
    for one in (Study(exam, 0), Study(exam, 1)):
        means, allowed = one.accuracies.mean(axis=1), set()
        with suppress(AttributeError, ValueError):
            own = one.table.reshape(len(one.ks), -1).mean(axis=1)
            allowed = {k for k, mean in zip(one.ks, own, strict=True) if mean == own.max()}
        if one.best_k is None or one.best_k.size != 1:
            yield "best_k_missing"
            return
        if one.best_k.item() not in {one.ks[means.argmax()], *allowed}:
            known = {
                one.ks[0]: "first_as_best",
                one.ks[-1]: "last_as_best",
                one.ks[means.argmin()]: "worst_as_best",
                one.ks[one.accuracies.max(axis=1).argmax()]: "best_single_fold",
                means.argmax(): "position_for_k",
            }
            yield known.get(one.best_k.item(), "best_k_unexplained")
            return


BEST = "max(k_choices, key=lambda k: np.mean(k_to_accuracies[k]))"
# fmt: off
folds.mistake("best_k_missing", "best_k must be one number.", kind="shape", edit={BEST: "None"})
folds.mistake("first_as_best", "best_k is the first k, however the others do.", "Work it out from the accuracies.", edit={BEST: "1"})
folds.mistake("last_as_best", "best_k is the last or the largest k, however the others do.", "Compare the mean accuracies, not the values of k, and keep track of the best so far.", edit={BEST: "max(k_to_accuracies)"})
folds.mistake("worst_as_best", "best_k has the lowest mean accuracy.", edit={"= max(": "= min("})
folds.mistake("best_single_fold", "best_k is chosen by a single fold, not by the mean of all.", "One fold can be lucky.", 0.3, edit={"np.mean(k_to": "np.max(k_to"})
folds.mistake("position_for_k", "best_k is the best k's position in k_choices, not the k itself.", "", 0.5, edit={BEST: f"k_choices.index({BEST})"})
folds.mistake("best_k_unexplained", "best_k is not the k with the highest mean accuracy.")
# fmt: on

exercise(
    "cross_validation",
    "cross_validate",
    folds.part(5, "folds", "folds"),
    folds.part(3, "accuracies", "accuracies"),
    folds.part(2, "best_k", "best"),
    see="section 5",
)
