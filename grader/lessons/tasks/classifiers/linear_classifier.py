"""A linear classifier, trained by stochastic gradient descent (SGD) on any loss."""

import numpy as np

from .linear_svm import svm_loss_vectorized
from .softmax import softmax_loss_vectorized


class LinearClassifier:
    """Scores each class by a weighted sum of the features. A subclass supplies the loss."""

    def __init__(self, seed: int | None = None) -> None:
        self.W: np.ndarray | None = None  # (D, C), once training has begun
        self.rng = np.random.default_rng(seed)

    def train(
        self,
        X: np.ndarray,
        y: np.ndarray,
        learning_rate: float = 1e-3,
        reg: float = 1e-5,
        num_iters: int = 100,
        batch_size: int = 200,
        verbose: bool = False,
    ) -> list[float]:
        """Take `num_iters` steps on X (N, D) and y (N,), and return the loss at each step.

        A second call carries on from the weights that the first one left.
        """
        num_train, dim = X.shape
        if self.W is None:
            self.W = 0.001 * self.rng.standard_normal((dim, y.max() + 1), dtype=np.float32)

        loss_history = []
        for step in range(num_iters):
            # TODO (SGD, the batch): Draw `batch_size` examples at random; `self.rng` can help.
            # Put them in `X_batch` (batch_size, D) and their labels in `y_batch` (batch_size,).
            # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
            chosen = self.rng.integers(num_train, size=batch_size)
            X_batch, y_batch = X[chosen], y[chosen]
            # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

            loss, grad = self.loss(X_batch, y_batch, reg)
            loss_history.append(loss)
            grad = np.asarray(grad)  # an np.matrix would spread to W, and change what * means

            # TODO (SGD, the step): Move `self.W` one step downhill.
            # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
            self.W -= learning_rate * grad
            # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

            if verbose and step % 100 == 0:
                print(f"step {step:4d} of {num_iters}: loss {loss:.4f}")

        return loss_history

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return the predicted label of each row of X (N, D), as an array of shape (N,)."""
        # TODO (predict): Put the class that scores highest for each example in `y_pred`.
        # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
        y_pred = np.argmax(X @ self.W, axis=1)
        # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

        return y_pred

    def loss(
        self, X_batch: np.ndarray, y_batch: np.ndarray, reg: float
    ) -> tuple[float, np.ndarray]:
        """Return the loss on a batch and its gradient with respect to `self.W`."""
        raise TypeError("LinearClassifier has no loss of its own. Use Softmax or LinearSVM.")


class Softmax(LinearClassifier):
    """A linear classifier with the softmax loss."""

    def loss(
        self, X_batch: np.ndarray, y_batch: np.ndarray, reg: float
    ) -> tuple[float, np.ndarray]:
        assert self.W is not None, "train the classifier first"
        return softmax_loss_vectorized(self.W, X_batch, y_batch, reg)


class LinearSVM(LinearClassifier):
    """A linear classifier with the multiclass hinge loss."""

    def loss(
        self, X_batch: np.ndarray, y_batch: np.ndarray, reg: float
    ) -> tuple[float, np.ndarray]:
        assert self.W is not None, "train the classifier first"
        return svm_loss_vectorized(self.W, X_batch, y_batch, reg)


# ---- not handed out ----
import traceback
from collections.abc import Iterator
from typing import Any

from cs231n.checks.compare import close, numbers
from cs231n.checks.driving import Code
from cs231n.checks.exam import Exam
from cs231n.checks.model import Blocked, Crashed
from cs231n.checks.wire import flatten
from grader.tasks import Rng, exercise, task, tuned


def trainings(rng: Rng) -> Iterator[tuple[Any, ...]]:
    """The long run draws every example 30 times over, so any fair sampler reaches them all.

    The batch sizes divide N, for those who work in epochs. Each row of X starts with its number.
    """
    X = np.column_stack([np.arange(210), rng.standard_normal((210, 3))])
    data = X, rng.permutation(np.arange(210) % 3), rng.standard_normal((4, 4, 3))
    yield *data, {"learning_rate": 0.03, "reg": 0.25, "num_iters": 90, "batch_size": 70}
    yield *data, {"learning_rate": 0.2, "reg": 0.6, "num_iters": 5, "batch_size": 6}


@task(LinearClassifier.train, trainings, axes={"X": "ND"}, helpers=(), kind="gradient")
def train(code: Code, X: Any, y: Any, grads: Any, settings: dict[str, Any]) -> Iterator[Any]:
    """Train with a made-up loss, which returns these gradients in turn and records each call."""

    def record(calls_a_step: int) -> dict[str, Any]:
        calls: list[list[Any]] = []

        def loss(self: Any, X_batch: Any, y_batch: Any, reg: Any) -> tuple[float, np.ndarray]:
            if X_batch is None or y_batch is None:
                raise TypeError("the loss was given None for a batch")
            batch = numbers(flatten(X_batch))
            rows = batch[:, 0] if batch is not None and batch.shape[1:] == X.shape[1:] else None
            calls.append([flatten(seen) for seen in (rows, y_batch, reg, self.W)])
            if len(calls) > 1000:
                raise StopIteration
            step = (len(calls) - 1) // calls_a_step
            return step + 1.0, grads[step % len(grads)].copy()

        classifier, history = type("Recorded", (code.LinearClassifier,), {"loss": loss})(), None
        classifier.rng = np.random.default_rng(0)
        try:
            history = classifier.train(X, y, **settings)
        except StopIteration:
            del calls[200:]
        except NotImplementedError as error:  # it may have called an unwritten loss by name
            if "loss" not in traceback.extract_tb(error.__traceback__)[-1].name:
                raise
        steps = calls[::calls_a_step]
        return {"calls": calls, "steps": steps, "W": classifier.W, "history": history}

    run = record(1)
    drawn = [call[0] for call in run["calls"]]
    if len(drawn) == 2 * settings["num_iters"] and all(
        map(np.array_equal, drawn[::2], drawn[1::2])
    ):
        run = record(2)  # it asks twice about each batch, so it must get the same answer twice
    yield "run", run | {"calls": len(run["calls"])}


class Run:
    """What the loss saw at each step of one training."""

    def __init__(self, exam: Exam, at: int) -> None:
        self.seen, self.settings = exam.seen[at]["run"], exam.cases[at].args["settings"]
        if not self.seen["steps"]:
            raise Crashed(exam.say("loss_not_called"))
        recorded = zip(*self.seen["steps"], strict=True)
        columns: list[list[Any]] = [list(map(numbers, one)) for one in recorded]
        self.rows, self.labels, self.regs, self.weights = columns
        self.weights.append(numbers(self.seen["W"]))

    def moves(self) -> bool:
        return not np.array_equal(self.weights[0], self.weights[-1])


@train.rule("batches")
def batches(exam: Exam) -> Iterator[str]:
    """Each step gets a fresh batch of the asked size, with every example's own label."""
    y, runs = exam.cases[0].args["y"], [Run(exam, 0), Run(exam, 1)]
    if any(one is None or one.ndim != 1 for run in runs for one in run.rows + run.labels):
        yield "batch_shape"
        return
    long, drawn = runs[0], np.concatenate(runs[0].rows)
    if not np.isin(drawn, range(len(y))).all():
        yield "batch_not_from_data"
        return
    if any(len(rows) != run.settings["batch_size"] for run in runs for rows in run.rows[:2]):
        yield "batch_size_ignored"
    if len(long.labels[0]) != len(long.rows[0]):
        yield "labels_not_batched"
    elif not np.array_equal(y[drawn.astype(int)], np.concatenate(long.labels)):
        yield "labels_sampled_separately"

    counts = np.unique(drawn, return_counts=True)[1]
    if len(np.unique(long.rows[0])) == len(y) or len(long.rows) < long.settings["num_iters"] - 1:
        return  # already reported, here or with the loop
    if all(np.array_equal(rows, long.rows[0]) for rows in long.rows):
        yield "same_batch"
    elif len(counts) < 0.8 * len(y):
        yield "part_of_data"
    elif len(counts) < len(y):  # a random slice rarely reaches the ends, but it can
        yield "example_never_drawn" if counts.min() >= 5 else "drawn_unevenly"


DRAW, ONCE = "integers(num_train, size=batch_size)", "Choose the examples once, for both."
# fmt: off
train.mistake("loss_not_called", "train never calls self.loss, so it cannot work for more than one loss.",
    "Keep the supplied call: each subclass has a loss of its own.", kind="error")
train.mistake("batch_shape", "X_batch should be (batch_size, D), and y_batch (batch_size,).",
    "Each example is a whole row of X.", kind="shape", edit={"X[chosen]": "X[chosen].T"})
train.mistake("batch_not_from_data", "The rows of X_batch are not rows of X.",
    kind="loss", edit={"X[chosen]": "X[chosen] / 255"})
train.mistake("batch_size_ignored", "Your batches do not have batch_size examples.",
    "", 0.5, kind="shape", edit={"size=batch_size": "size=64"})
train.mistake("labels_not_batched", "y_batch does not have one label for each example in X_batch.",
    ONCE, kind="shape", edit={"y[chosen]": "y"})
train.mistake("labels_sampled_separately", "The labels in y_batch do not belong to the examples in X_batch.",
    f"Are images and labels sampled separately? {ONCE}", kind="loss", edit={"y[chosen]": f"y[self.rng.{DRAW}]"})
train.mistake("same_batch", "Every step gets the same batch.",
    "Is it drawn outside the loop? Is the random seed set again inside it?",
    kind="loss", edit={f"self.rng.{DRAW}": "np.arange(batch_size)"})
train.mistake("part_of_data", "Your batches only ever come from part of the training set.",
    "Do the indices range over all N examples? Is X replaced by a batch?", 0.3, kind="loss",
    edit={"(num_train, size": "(batch_size, size"})
train.mistake("example_never_drawn", "Some example can never be drawn, though all the others are, many times.",
    "Check the ends of the range. Does the function that you call include the top one?", 0.9, kind="loss",
    edit={"(num_train, size": "(num_train - 1, size"})
train.mistake("drawn_unevenly", "A few examples are seldom or never drawn.",
    "Draw each index on its own, so that all have the same chance.", kind="advice")
# fmt: on


def fit(targets: Any, *terms: Any) -> np.ndarray | None:
    """Return each term's weight at each step, as (terms, steps), if they add up to the targets."""
    weights = []
    for target, *parts in zip(targets, *terms, strict=False):
        columns = np.column_stack([part.ravel() for part in parts])
        if not (np.isfinite(target).all() and np.isfinite(columns).all()):
            return None
        weights.append(np.linalg.lstsq(columns, target.ravel(), rcond=None)[0])
        if not close(columns @ weights[-1], target.ravel(), 2e-4):
            return None
    return np.transpose(weights)


@train.rule("steps")
def steps(exam: Exam) -> Iterator[Any]:
    """Each step moves W against the gradient, by learning_rate times its size."""
    grads, runs = exam.cases[0].args["grads"], [Run(exam, 0), Run(exam, 1)]
    if any(W is None or W.shape != grads[0].shape for run in runs for W in run.weights):
        yield "weights_shape"
        return
    # Each of the first steps as kept * W + moved * grad, with a row for each run.
    last = min(len(grads) + 1, *(len(run.weights) for run in runs))
    fits = [fit(run.weights[1:last], run.weights, grads) for run in runs]
    if fits[0] is None or fits[1] is None:
        yield wrong_direction(np.array(runs[0].weights[:last]), grads)
        return
    kept, moved = np.array([fits[0], fits[1]]).transpose(1, 0, 2)
    if np.abs(moved).max() < 1e-6 and close(kept, np.ones_like(kept)):
        yield "step_after_loop" if runs[0].moves() else "step_missing"
        return
    if np.abs(kept).max() < 1e-3:
        yield "step_replaces"
        return
    if not close(kept, np.ones_like(kept), 1e-3):
        yield "step_rescales"
    if moved.max() > 1e-6:
        yield "step_sign"
    yield from wrong_length(exam, runs, np.abs(moved))


def wrong_direction(weights: np.ndarray, grads: np.ndarray) -> str:
    """Name what W moves along, given W before the first step and after each."""
    moves = np.diff(weights, axis=0)
    directions: dict[str, list[Any]] = {
        "step_same_for_all": [np.ones_like(moves)],
        "step_times_weights": [grads[: len(moves)] * weights[:-1]],
        "step_by_sign": [np.sign(grads)],
        "step_with_momentum": [grads, [0 * moves[0], *moves]],
    }
    fitting = (name for name, terms in directions.items() if fit(moves, *terms) is not None)
    return next(fitting, "step_unexplained")


def wrong_length(exam: Exam, runs: list[Run], lengths: np.ndarray) -> Iterator[Any]:
    """`lengths` (runs, steps) holds the multiple of the gradient that each step took."""
    settings = {name: np.array([run.settings[name] for run in runs]) for name in runs[0].settings}
    ratios = lengths[:, 0] / settings["learning_rate"]
    if lengths.max() < 1e-6:
        yield "step_ignores_gradient"
    elif not close(lengths, lengths[:, :1] + 0 * lengths, 1e-3):
        rising = close(lengths, lengths[:, :1] * (np.arange(lengths.shape[1]) + 1), 1e-3)
        yield "step_times_loss" if rising else "step_decays"
    elif close(lengths[0], lengths[1], 1e-3) or close(lengths[:, 0], settings["reg"], 1e-3):
        yield "learning_rate_ignored"
    elif not close(ratios, np.ones(2), 1e-3):
        known = (
            f"{verb} by {name} once too often"
            for name, values in settings.items()
            for verb, power in (("multiplied", 1.0), ("divided", -1.0))
            if close(ratios, values**power, 1e-3)
        )
        yield exam.say(
            "step_scaled", how=next(known, "not learning_rate times the gradient in length")
        )


STEP, ONLY = (
    "learning_rate * grad",
    "The new W should depend only on the old W, grad and learning_rate.",
)
SAME = "Here every step is the same multiple of its gradient."
# fmt: off
train.mistake("weights_shape", "self.W does not stay an array of shape (D, C).",
    kind="shape", edit={f"self.W -= {STEP}": f"self.W = {STEP}.T"})
train.mistake("step_same_for_all", "Your step moves every weight by the same amount.",
    ONLY, edit={STEP: "learning_rate * loss"})
train.mistake("step_times_weights", "Your step multiplies the gradient by the weights.",
    ONLY, edit={STEP: f"{STEP} * self.W"})
train.mistake("step_by_sign", "Your step uses only the gradient's signs.",
    ONLY, edit={"* grad": "* np.sign(grad)"})
train.mistake("step_with_momentum", "Your step repeats part of the step before it.",
    f"This task is plain SGD. {ONLY}", edit={"* grad": "* (v := grad + (0.9 * v if step else 0))"})
train.mistake("step_unexplained", "Your step does not move W along the gradient that the loss returned.",
    ONLY)
train.mistake("step_missing", "W never changes.",
    "Is the result stored in self.W?", edit={"self.W -=": "self.W -"})
train.mistake("step_after_loop", "W does not change in the first steps, though it has by the end.",
    "Is the step outside the loop?", edit={STEP: f"{STEP} * (step == num_iters - 1)"})
train.mistake("step_replaces", "Your step replaces W, rather than moving it from where it was.",
    edit={"self.W -=": "self.W = -"})
train.mistake("step_rescales", "Your step also rescales W itself.",
    "learning_rate scales the gradient alone, and the penalty is in that already.", 0.3,
    edit={"* grad": "* (grad + reg * self.W)"})
train.mistake("step_sign", "Your step goes uphill.",
    "The gradient points to where the loss rises fastest.", edit={"self.W -=": "self.W +="})
train.mistake("step_ignores_gradient", "The gradient plays no part in your step.",
    edit={"* grad": "* self.W"})
train.mistake("step_times_loss", "Your step is multiplied by the loss, or by the step's number.",
    SAME, 0.3, edit={STEP: f"{STEP} * loss"})
train.mistake("step_decays", "The multiple of the gradient in your step changes from one step to the next.",
    SAME, 0.7, edit={STEP: f"{STEP} * 0.9**step"})
train.mistake("learning_rate_ignored", "The length of your step does not depend on learning_rate.",
    "", 0.3, edit={STEP: "grad"})
train.mistake("step_scaled", "Your step is {how}.",
    "The gradient is a mean over the batch already, and has the penalty in it.", 0.5, edit={STEP: f"{STEP} / batch_size"})
# fmt: on


@train.rule("loop")
def loop(exam: Exam) -> Iterator[str]:
    """It takes num_iters steps with the given reg, and returns their losses."""
    runs = [Run(exam, 0), Run(exam, 1)]
    if any(len(run.rows) != run.settings["num_iters"] for run in runs):
        yield "num_iters_ignored"
    elif not all(close(numbers(run.seen["history"]), np.arange(len(run.rows)) + 1) for run in runs):
        yield "history"
    if runs[0].seen["calls"] > len(runs[0].rows):
        yield "loss_called_twice"
    if not all(close(reg, run.settings["reg"]) for run in runs for reg in run.regs):
        yield "reg_ignored"
    if not any(run.moves() for run in runs):
        raise Blocked("W must change first.")


# fmt: off
train.mistake("num_iters_ignored", "train does not ask for the loss once in each of num_iters steps.",
    "Check the loop, and where it returns.", kind="loss", edit={"range(num_iters)": "range(100)"})
train.mistake("history", "train must return the list of each step's loss.",
    kind="shape", edit={"return loss_history": "return loss"})
train.mistake("loss_called_twice", "train works out the same loss twice in each step.",
    "That does no harm, but takes twice as long.",
    kind="advice", edit={"append(loss)": "append(self.loss(X_batch, y_batch, reg)[0])"})
train.mistake("reg_ignored", "The loss is not given the reg that train was given.",
    kind="penalty", edit={"y_batch, reg)": "y_batch, 0)"})
train.mistake("changes_input", hint="Shuffle a list of indices instead.", kind="mutation")
# fmt: on


def weights_and_examples(rng: Rng, N: int, D: int, C: int, bias: float = 0) -> tuple[Any, Any]:
    """Draw until the best class is a clear one, and scores above 0 unless `bias` is negative."""
    while True:
        W, X = rng.standard_normal((D, C)), rng.standard_normal((N, D))
        X[:, -1] = 1
        W[-1] += bias
        *_, second, best = np.sort(X @ W).T
        winners = (X @ W).argmax(axis=1)
        varied = N < 20 or (winners[[0, -1]].all() and {0, C - 1} <= set(winners))
        if varied and (best - second).min() > 0.01 and np.all((best < 0) == (bias < 0)):
            return W, X


@task(
    LinearClassifier.predict,
    lambda rng: [weights_and_examples(rng, N, 7, 10) for N in (23, 31)],
    axes={"X": "ND", "W": "DC"},
    helpers=(),
    may_change=("W", "X"),
    spare=lambda rng: [weights_and_examples(rng, 4, 5, 3)],
)
def predict(code: Code, W: Any, X: Any) -> Iterator[Any]:
    classifier = code.LinearClassifier()
    classifier.W = W
    yield "result", classifier.predict(X)


SCORES, BEST = "X @ self.W", "np.argmax(X @ self.W, axis=1)"
LOOP, ENDS = "Check where the loop or the index starts and stops.", ("0", "len(X) - 1")
# fmt: off
predict.mistake("lowest_score", "predict picks the class with the lowest score.", edit={"argmax": "argmin"})
predict.mistake("score_for_label", "predict returns the best score itself.",
    "You want its position: the class.", edit={"argmax": "max"})
predict.mistake("wrong_axis", "predict gives an answer for each class, rather than one for each example.",
    "The scores are (N, C). Which axis runs over the classes?", kind="shape", edit={"axis=1": "axis=0"})
predict.mistake("axis_missing", "predict gives one number for the whole batch.",
    "Say which axis to look along.", kind="shape", edit={", axis=1": ""})
predict.mistake("scores_for_labels", "predict returns a number for every class.",
    "You want the best class alone.",
    kind="shape", edit=[{BEST: SCORES}, {BEST: f"np.exp({SCORES}) / np.exp({SCORES}).sum(axis=1)[:, None]"}])
predict.mistake("largest_size", "predict picks the score that is furthest from 0, even if it is negative.",
    edit={SCORES: f"abs({SCORES})"})
predict.mistake("normalized_over_examples", "predict compares probabilities that add up to 1 down each class's column.",
    "Which axis runs over the classes? The scores alone have the same winner as their softmax.",
    edit=[{SCORES: f"(e := np.exp({SCORES}{shift})) / e.sum(axis=0)"} for shift in ("", f" - ({SCORES}).max(axis=1)[:, None]")])
predict.mistake("one_example_for_all", "predict gives every example the answer for one of them.",
    "Check the index that you give to X, and the one that you give to the result.",
    edit=[{BEST: f"np.full(len(X), {BEST}[{end}])"} for end in ENDS])
predict.mistake("one_example_only", "predict fills in the answer for one example, and leaves the rest at 0.",
    "Is a line that belongs in the loop outside it, or the return inside it?",
    edit=[{BEST: f"{BEST} * (np.arange(len(X)) == {end})"} for end in ENDS])
predict.mistake("example_skipped", "predict leaves out one example.",
    LOOP, edit=[{BEST: f"{BEST} * (np.arange(len(X)) != {end})"} for end in ENDS])
predict.mistake("class_skipped", "predict never considers one class.",
    LOOP, edit=[{SCORES: f"{SCORES}[:, :-1]"}, {BEST: f"(np.argmax({SCORES}[:, 1:], axis=1) + 1)"}])
predict.mistake("bias_left_out", "predict leaves out the last row of W.",
    "X has its column of ones already.", edit={SCORES: "X[:, :-1] @ self.W[:-1]"})
predict.mistake("weights_ignored", "predict looks at X itself; the weights play no part.", edit={SCORES: "X"})
predict.mistake("labels_from_one", "Your labels are all one too high.",
    "Classes count from 0.", edit={"return y_pred": "y_pred = y_pred + 1\nreturn y_pred"})
predict.mistake("column", "predict returns shape (N, 1); it should be (N,).",
    "Compared with labels of shape (N,), a column broadcasts to (N, N) and spoils the accuracy.",
    kind="shape", edit={"return y_pred": "return y_pred[:, None]"})
predict.mistake("row", "predict returns shape (1, N); it should be (N,).",
    "Drop the axis of length 1.", kind="shape", edit={"return y_pred": "return y_pred[None]"})
predict.edge_case("negative_scores", "predict fails when all of an example's scores are below 0.",
    "The best score may be negative. What does your search for it start from?",
    kind="loss", case=lambda rng: weights_and_examples(rng, 12, 7, 10, bias=-20))
predict.edge_case("other_sizes", "predict fails on a smaller problem, with three classes.",
    "Is a size typed in? Read every size from a shape.", kind="loss", case=lambda rng: weights_and_examples(rng, 4, 6, 3))
predict.edge_case("single_example", "predict fails on a batch of one example.",
    "Does something squeeze away an axis of length 1?", kind="loss", case=lambda rng: weights_and_examples(rng, 1, 5, 10))
for name in ("sign", "scaled", "sum_for_mean", "divided_twice"):  # a multiple of a label means nothing
    predict.mistake(name)

exercise("sgd", "train and predict",
    train.part(5, "batches", "batches"),
    train.part(4, "steps", "steps"), train.part(1, "loop", "loop", "inputs"), predict.part(5),
    see="section 6 of softmax.ipynb, or section 5 of svm.ipynb")
# fmt: on


# The final settings. The student's own loss and train must first be able to learn a tiny problem.
def own_classifier(code: Code, seed: int) -> Any:
    vectorized = code.module("classifiers.softmax").softmax_loss_vectorized

    def loss(self: Any, X: Any, y: Any, reg: float) -> tuple[Any, np.ndarray]:
        value, dW = vectorized(self.W, X, y, reg)
        return value, np.asarray(dW)

    classifier = type("Own", (code.LinearClassifier,), {"loss": loss})()
    classifier.rng = np.random.default_rng(seed)
    return classifier


@task(
    LinearClassifier.train,
    lambda rng: [rng.permutation(np.arange(12) % 10)],
    label="softmax_loss_vectorized and train",
    helpers=(),
)
def learns(code: Code, favourites: Any) -> Iterator[Any]:
    """Each feature stands for one class, so learning means weights that point to those classes."""
    classifier, features = own_classifier(code, 0), np.arange(240) % 12
    X, y = np.eye(12)[features], favourites[features]
    classifier.train(X, y, learning_rate=0.5, reg=1e-4, num_iters=30, batch_size=40)
    yield "trained", {"W": classifier.W}


@learns.rule("learning")
def has_learned(exam: Exam) -> Iterator[str]:
    W, favourites = numbers(exam.seen[0]["trained"]["W"]), exam.cases[0].args["favourites"]
    if W is None or W.shape != (12, 10) or not np.isfinite(W).all():
        raise Blocked("It does not learn.")
    if np.mean(W.argmax(axis=1) == favourites) < 0.8:
        raise Blocked("It does not learn.")
    yield from ()


@tuned(
    "settings",
    "Final settings",
    cell="final_settings",
    needs=[learns],
    bias=True,
    fields={"learning_rate": "rate", "reg": "size", "num_iters": "count", "batch_size": "count"},
    budget={"num_iters": 2_000, "num_iters * batch_size": 200_000},
    scale=(0.30, 0.37),
    shortcuts={
        "[true_class].mean() + reg * np.sum(W * W)": "[true_class].mean() + reg * np.vdot(W, W)"
    },
)
def final_training(
    code: Code, X: Any, y: Any, seed: int, **settings: Any
) -> tuple[Any, list[float]]:
    classifier = own_classifier(code, seed)
    losses = classifier.train(X, y, **settings)
    return lambda rows: rows @ classifier.W, losses
