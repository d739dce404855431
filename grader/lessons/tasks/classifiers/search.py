"""The search for a good learning rate and penalty."""

from collections.abc import Callable, Sequence

import numpy as np

from .linear_classifier import LinearClassifier


def grid_search(
    make_classifier: Callable[[], LinearClassifier],
    X_train: np.ndarray,
    y_train: np.ndarray,
    X_val: np.ndarray,
    y_val: np.ndarray,
    learning_rates: Sequence[float],
    regs: Sequence[float],
    num_iters: int = 1000,
    batch_size: int = 200,
) -> tuple[dict[tuple[float, float], tuple[float, float]], LinearClassifier | None]:
    """Train a classifier for every pair of a learning rate and a penalty strength.

    `make_classifier()` gives a new, untrained classifier. Return `(results, best)`:

        results  maps (learning_rate, reg) to (training accuracy, validation accuracy),
                 each a fraction from 0 to 1
        best     the trained classifier with the highest validation accuracy
    """
    results: dict[tuple[float, float], tuple[float, float]] = {}
    best = None

    # TODO (the search): Try every pair, training for `num_iters` steps of `batch_size`
    # examples. Fill in `results` and keep `best`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    best_accuracy = -1.0
    for learning_rate in learning_rates:
        for reg in regs:
            classifier = make_classifier()
            classifier.train(X_train, y_train, learning_rate, reg, num_iters, batch_size)
            train_accuracy = float(np.mean(classifier.predict(X_train) == y_train))
            val_accuracy = float(np.mean(classifier.predict(X_val) == y_val))
            results[learning_rate, reg] = train_accuracy, val_accuracy
            if val_accuracy > best_accuracy:
                best, best_accuracy = classifier, val_accuracy
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return results, best


# ---- not handed out ----
from collections.abc import Iterator
from itertools import product
from typing import Any

from cs231n.checks.compare import numbers
from cs231n.checks.driving import Code
from cs231n.checks.exam import WRITE_IT, Exam
from cs231n.checks.model import Blocked, Crashed, Unattempted
from grader.tasks import Rng, exercise, task

Pair = tuple[float, ...]
NUM_TRAIN, NUM_VAL = 40, 20


def cases(rng: Rng) -> Iterator[tuple[Any, ...]]:
    """Make up what the classifier for each pair of settings guesses.

    The first, the last, the best and the worst on validation, and the best on training are five
    different pairs, whichever loop is the outer one.
    """
    y, guesses = rng.randint(10, size=NUM_TRAIN + NUM_VAL), []
    right = np.array([(9, 3), (13, 1), (11, 9), (25, 6), (17, 4), (21, 7)])
    for on_train, on_val in right + rng.randint(1, 6) * np.array([2, 1]):
        wrong = np.r_[rng.permutation(NUM_TRAIN) >= on_train, rng.permutation(NUM_VAL) >= on_val]
        guesses.append((y + wrong) % 10)
    rates = [scale * rng.randint(2, 10) for scale in (1e-7, 1e-6, 1e-5)]
    regs = [scale * rng.randint(2, 10) for scale in (1e2, 1e3)]
    yield rates, regs, [rng.randint(5, 10), rng.randint(11, 20)], y, np.array(guesses)


@task(grid_search, cases, helpers=())
def search(
    code: Code, rates: list, regs: list, budget: list, labels: Any, guesses: Any
) -> Iterator[Any]:
    """Search with made-up classifiers, which remember how they were trained.

    Each example is a row of the identity matrix, so it is known wherever it turns up.
    """
    pairs, examples = list(product(rates, regs)), np.eye(len(labels))
    made, trainings, weights = [], [], []

    class Classifier:
        def __init__(self, seed: int | None = None) -> None:
            self.W: Any = None
            self.runs: list[dict[str, Any]] = []
            made.append(self)

        def train(
            self,
            X: Any,
            y: Any,
            learning_rate: float = 1e-3,
            reg: float = 1e-5,
            num_iters: int = 100,
            batch_size: int = 200,
            verbose: bool = False,
        ) -> list[float]:
            if not isinstance(self, Classifier):
                raise TypeError("make_classifier must be called, with no arguments, before train")
            pair, rows = (float(learning_rate), float(reg)), np.argmax(X, axis=1)
            run = {
                "pair": pair,
                "budget": [int(num_iters), int(batch_size)],
                "fresh": self.W is None,
                "saw_validation": bool(np.any(X[:, NUM_TRAIN:])),
                "saw_all": set(rows) >= set(range(NUM_TRAIN)),
                "own_labels": np.array_equal(labels[rows], y),
            }
            known = next((each for each in (pair, pair[::-1]) if each in pairs), pairs[0])
            self.W = np.eye(10)[guesses[pairs.index(known)]]
            self.runs.append(run)
            trainings.append(run)
            weights.append(self.W)
            return [1.0] * num_iters

        def loss(self, X: Any, y: Any, reg: float) -> tuple[float, np.ndarray]:
            return 1.0, np.zeros_like(self.W)

        def predict(self, X: Any) -> np.ndarray:
            return np.nonzero(self.W[np.nonzero(X)[1]])[1]

    # A search may copy its best by pickling it, and pickle finds a class by its name.
    Classifier.__qualname__, globals()["Classifier"] = "Classifier", Classifier
    train, val = slice(NUM_TRAIN), slice(NUM_TRAIN, None)
    data = examples[train], labels[train].copy(), examples[val], labels[val].copy()
    results, best = code(Classifier, *data, list(rates), list(regs), *budget)
    # The best is known by its weights, since a search may copy them into a new classifier.
    W: Any = best.W if isinstance(best, Classifier) else None
    chosen = (run for run, own in zip(trainings, weights, strict=True) if np.array_equal(own, W))
    yield (
        "search",
        {
            "trainings": trainings[:200],
            "results": list(results.items()) if isinstance(results, dict) else None,
            "best": next(chosen, None),
            "overwritten": best.runs[:-1][:200] if any(best is one for one in made) else [],
        },
    )


class Search:
    """What was recorded, beside what should have been."""

    def __init__(self, exam: Exam) -> None:
        self.seen, case = exam.seen[0]["search"], exam.cases[0].args
        self.runs, self.budget = self.seen["trainings"], case["budget"]
        if not self.runs:
            if exam.untouched():
                raise Unattempted(WRITE_IT)
            raise Crashed(exam.say("factory_ignored"))
        right = case["guesses"] == case["labels"]
        self.accuracies: dict[Pair, Any] = {
            pair: (row[:NUM_TRAIN].mean(), row[NUM_TRAIN:].mean())
            for pair, row in zip(product(case["rates"], case["regs"]), right, strict=True)
        }
        table = numbers(self.seen["results"])
        self.table: Any = table if table is not None and table.shape[1:] == (2, 2) else None

    def in_order(self, pair: Any) -> Pair:
        """Undo a swap of the two settings, which is charged elsewhere."""
        return tuple(pair) if tuple(pair) in self.accuracies else tuple(pair[::-1])

    def tried(self) -> list[Pair]:
        tried = [self.in_order(run["pair"]) for run in self.runs]
        if not set(tried) <= self.accuracies.keys():
            raise Blocked("train must be given the grid's own values first.")
        return list(dict.fromkeys(tried))  # the winner may be trained again


@search.rule("training")
def training(exam: Exam) -> Iterator[str]:
    """Every pair trains a fresh classifier, on the training data, for the given budget."""
    one = Search(exam)
    tried, pairs = {tuple(run["pair"]) for run in one.runs}, set(one.accuracies)
    if {pair[::-1] for pair in tried} == pairs:
        yield "arguments_swapped"
    elif tried != pairs:
        yield "pairs_skipped" if tried < pairs else "grid_ignored"
    if not all(run["fresh"] for run in one.runs):
        yield "model_reused"
    if any(run["saw_validation"] for run in one.runs):
        yield "trained_on_validation"
    elif not all(run["saw_all"] for run in one.runs):
        yield "trained_on_part"
    if not all(run["own_labels"] for run in one.runs):
        yield "labels_mismatched"
    if any(run["budget"] != one.budget for run in one.runs):
        yield "budget_ignored"


FRESH, SETTINGS = "Make a new one for each pair.", "y_train, learning_rate, reg"
# fmt: off
search.mistake("factory_ignored", "Your search trains none of the classifiers that make_classifier gives.",
    "Call it for each pair.", kind="error")
search.mistake("arguments_swapped", "train is given learning_rate and reg the wrong way round.",
    "", 0.3, edit={SETTINGS: "y_train, reg, learning_rate"})
search.mistake("grid_ignored", "train is not given the learning rates and penalties that the search was given.",
    "Pass both on to train.", edit={SETTINGS: "y_train, 1e-3, reg"})
search.mistake("pairs_skipped", "Some pairs are never tried.",
    "Every learning rate should meet every reg. Does zip, or an early return, stop that?", 0.3, edit={"in regs": "in regs[:1]"})
search.mistake("model_reused", "A classifier is trained again, so one pair starts from another's weights.",
    f'If you keep it as "best", that changes too. {FRESH}',
    kind="mutation", edit={"= make_classifier()": "= best or make_classifier()"})
search.mistake("trained_on_validation", "You train on the validation data.",
    "Validation accuracy means something only for examples that training never saw.",
    edit={"train(X_train, y_train": "train(X_val, y_val"})
search.mistake("trained_on_part", "train is given only part of X_train.",
    "train draws its own batches.", edit={"train(X_train, y_train": "train(X_train[:9], y_train[:9]"})
search.mistake("labels_mismatched", "The labels that train is given do not belong to its examples.",
    edit={"train(X_train, y_train": "train(X_train, y_val"})
search.mistake("budget_ignored", "train does not get the num_iters and batch_size that the search was given.",
    "", 0.6, edit={"reg, num_iters, batch_size": "reg"}, omission=True)
# fmt: on


@search.rule("results")
def results(exam: Exam) -> Iterator[Any]:
    """results maps (learning_rate, reg) to (training accuracy, validation accuracy)."""
    one = Search(exam)
    if one.table is None:
        yield "results_shape"
        return
    keys, values = [tuple(key) for key in one.table[:, 0]], one.table[:, 1]
    if all(key[::-1] in one.accuracies for key in keys):
        yield "keys_swapped"
        keys = [key[::-1] for key in keys]
    if set(keys) != set(one.tried()):
        yield "results_incomplete"
        return
    right = np.array([one.accuracies[key] for key in keys])
    known = {
        "accuracies_swapped": right[:, ::-1],
        "percentages": 100 * right,
        "counts": right * [NUM_TRAIN, NUM_VAL],
        "error_rates": 1 - right,
        "training_twice": right[:, [0, 0]],
        "validation_twice": right[:, [1, 1]],
    }
    if not rounds_to(right, values):
        fitting = (name for name, other in known.items() if rounds_to(other, values))
        yield next(fitting, "accuracies_unexplained")


def rounds_to(exact: np.ndarray, values: np.ndarray) -> bool:
    """A fraction may be rounded to two places, and a percentage to none."""
    return np.abs(values - exact).max() < (0.6 if exact.max() > 1 else 0.006)


VALUES = "= train_accuracy, val_accuracy"
# fmt: off
search.mistake("results_shape", "results must map each (learning_rate, reg) to a pair of accuracies.",
    kind="shape", edit={VALUES: "= val_accuracy"})
search.mistake("keys_swapped", "The keys of results are (reg, learning_rate); they should be the other way round.",
    "", 0.5, kind="shape", edit={"[learning_rate, reg]": "[reg, learning_rate]"})
search.mistake("results_incomplete", "results does not have one entry for each pair that you tried.",
    "Is it filled in inside both loops?", kind="shape", edit={"[learning_rate, reg]": "[learning_rate, regs[0]]"})
search.mistake("accuracies_swapped", "The values in results have the validation accuracy first.",
    "", 0.5, edit={VALUES: "= val_accuracy, train_accuracy"})
search.mistake("percentages", "The values in results are percentages, not fractions.",
    "", 0.5, edit={"float(": "100 * float("})
search.mistake("counts", "The values in results are counts, not fractions.",
    "", 0.5, edit={"np.mean": "np.sum"})
search.mistake("error_rates", "The values in results are the shares that are wrong, not right.",
    "", 0.5, edit={"==": "!="})
search.mistake("training_twice", "The values in results have the training accuracy twice.",
    "", 0.5, edit={VALUES: "= train_accuracy, train_accuracy"})
search.mistake("validation_twice", "The values in results have the validation accuracy twice.",
    "", 0.5, edit={VALUES: "= val_accuracy, val_accuracy"})
search.mistake("accuracies_unexplained", "The accuracies in results are not the shares of examples that predict gets right.")
# fmt: on


@search.rule("best")
def best(exam: Exam) -> Iterator[Any]:
    """The classifier returned is the one with the highest validation accuracy."""
    one = Search(exam)
    if one.seen["best"] is None:
        yield "best_missing"
        return
    tried, chosen = one.tried(), one.in_order(one.seen["best"]["pair"])
    by_validation = sorted(tried, key=lambda pair: one.accuracies[pair][1])
    # It may be the best by the student's own accuracies, whose faults are charged apart.
    own = one.table is not None and one.in_order(one.table[one.table[:, 1, 1].argmax(), 0])
    if chosen in (by_validation[-1], own):
        return
    if by_validation[-1] in (one.in_order(run["pair"]) for run in one.seen["overwritten"]):
        if all(run["fresh"] for run in one.runs):  # or else it is charged with the training
            yield "best_overwritten"
        return
    known = {
        "last_as_best": tried[-1],
        "first_as_best": tried[0],
        "chosen_on_training": max(tried, key=lambda pair: one.accuracies[pair][0]),
        "worst_as_best": by_validation[0],
    }
    yield next((name for name, pair in known.items() if pair == chosen), "best_unexplained")


RETURNED, BETTER = "The classifier that you return is", "if val_accuracy > best_accuracy"
# fmt: off
search.mistake("best_missing", "best must be one of the trained classifiers.",
    kind="shape", edit={"= classifier, val": "= None, val"})
search.mistake("best_overwritten", "The classifier that you keep as best is then trained again, for other pairs.",
    FRESH, kind="mutation", edit={"= make_classifier()": "= best or make_classifier()\nclassifier.W = None"})
search.mistake("last_as_best", f"{RETURNED} the last one trained.",
    "Do you update the best accuracy so far, as well as the classifier?", edit={BETTER: "if True"})
search.mistake("first_as_best", f"{RETURNED} the first one trained.",
    "Check the value that the best accuracy starts from.", edit={BETTER: "if best is None"})
search.mistake("chosen_on_training", f"{RETURNED} the one with the best training accuracy.",
    "That rewards overfitting; choose by validation accuracy.",
    edit={BETTER: "if (val_accuracy := train_accuracy) > best_accuracy"})
search.mistake("worst_as_best", f"{RETURNED} the one with the lowest validation accuracy.",
    "Check the comparison.", edit={BETTER: "if best is None or val_accuracy < best_accuracy"})
search.mistake("best_unexplained", f"{RETURNED} not the one with the best validation accuracy.")

exercise("search", "grid_search",
    search.part(4, "training", "training"),
    search.part(3, "results", "results"), search.part(3, "best", "best"), see="section 7 of softmax.ipynb")
# fmt: on
