"""Specimens of linear_classifier.py."""

from . import Specimen
from .writing import Module, Style, Task, fault, style

HEAD = """import random

import numpy as np


class LinearClassifier:
    def __init__(self, seed=None):
        self.W, self.rng = None, np.random.default_rng(seed)
"""
TRAIN = """
    N, D = X.shape
    if self.W is None:
        self.W = 0.001 * np.random.randn(D, y.max() + 1)
    history, order = [], []
    for it in range($steps):
        {draw}
        $then
        loss, grad = self.loss(X[chosen], y[$labels], $reg)
        history.append(loss)
        {step}
    return $history
"""
SLOTS = {
    "steps": "num_iters",
    "then": "",
    "pool": "N",
    "size": "batch_size",
    "labels": "chosen",
    "reg": "reg",
    "minus": "-",
    "rate": "learning_rate",
    "weights": "self.W",
    "history": "history",
}
IN_PLACE, ANEW = "self.W $minus= $rate * grad", "self.W = $weights $minus grad * $rate"


def _train(name: str, step: str, *draw: str) -> Style:
    return style(name, TRAIN.format(draw="\n        ".join(draw), step=step))


TRAINING = Task(
    "train",
    "    def train(self, X, y, learning_rate=1e-3, reg=1e-5, num_iters=100, batch_size=200,"
    " verbose=False):",
    SLOTS,
    (
        _train("with replacement", IN_PLACE, "chosen = np.random.choice($pool, $size)"),
        _train("without replacement", ANEW, "chosen = np.random.choice($pool, $size, False)"),
        _train("its own generator", ANEW, "chosen = self.rng.permutation($pool)[:$size]"),
        _train("Python's random", IN_PLACE, "chosen = random.sample(range($pool), $size)"),
        _train(
            "by epochs",
            IN_PLACE,
            "if len(order) < $size:",
            "    order = list(np.random.permutation($pool))",
            "chosen, order = order[:$size], order[$size:]",
        ),
        _train(
            "a mask",
            ANEW,
            "chosen = np.arange(N) < $size",
            "np.random.default_rng().shuffle(chosen)",
        ),
    ),
    (
        (fault("labels_sampled_separately", labels="np.random.choice(N, len(y[chosen]))"),),
        (
            fault("batch_size_ignored", size="64"),
            fault("part_of_data", pool="N // 2"),
            fault("example_never_drawn", pool="N - 1"),
            fault("same_batch", then="chosen = np.arange(batch_size)"),
        ),
        (fault("step_sign", minus="+"),),
        (
            fault("learning_rate_ignored", rate="1e-3"),
            fault("step_scaled", rate="learning_rate / batch_size"),
            fault("step_times_loss", rate="learning_rate * loss"),
            fault("step_decays", rate="learning_rate * 0.9**it"),
        ),
        (fault("reg_ignored", reg="0"), fault("history", history="loss")),
    ),
    (
        fault("num_iters_ignored", steps="100"),
        fault("labels_not_batched", labels=":"),
        fault("learning_rate_ignored", rate="reg"),
        fault("step_times_weights", rate="learning_rate * self.W"),
        fault("step_by_sign", rate="learning_rate / abs(grad)"),
        fault("step_missing", rate="0"),
        fault("step_replaces", weights="0"),
        fault("step_rescales", weights="self.W * (1 - learning_rate * reg)"),
        fault("batch_size_ignored part_of_data", then="chosen = np.random.choice(batch_size, N)"),
        fault("crash_index", pool="N + 50"),
        fault("crash_generator_method", then="chosen = self.rng.randint(N, size=batch_size)"),
        fault("loss_not_called", {"self.loss(X[chosen], y[$labels], $reg)": "1.0, self.W * reg"}),
        fault("batch_shape", {"X[chosen]": "X.T[:, chosen]"}),
        fault("batch_not_from_data", {"X[chosen]": "X[chosen] - X[chosen].mean(axis=0)"}),
        fault(
            "drawn_unevenly", then="chosen = self.rng.choice(N - batch_size) + np.r_[:batch_size]"
        ),
        fault("weights_shape", {ANEW: "self.W = self.W - learning_rate * grad[None]"}),
        fault("step_same_for_all", {IN_PLACE: "self.W -= learning_rate * grad.mean()"}),
        fault("step_with_momentum", {IN_PLACE: "v = grad + (it and 0.5 * v); self.W -= $rate * v"}),
        fault("step_unexplained", {IN_PLACE: "self.W -= learning_rate * grad**2"}),
        fault("step_after_loop", {f"    {IN_PLACE}": IN_PLACE}),
        fault("step_ignores_gradient step_rescales", {IN_PLACE: "self.W *= 1 - learning_rate"}),
        fault("loss_called_twice", {"(loss)": "(self.loss(X[chosen], y[chosen], reg)[0])"}),
        fault("changes_input", then="X[:, 1:] /= 2"),
    ),
)

PREDICTING = Task(
    "predict",
    "    def predict(self, X):",
    {"best": "argmax", "axis": "1", "then": ""},
    (
        style("along rows", "return np.$best(X.dot(self.W), axis=$axis)$then"),
        style("classes in rows", "return (self.W.T @ X.T).$best(0)$then"),
        style("a list", "return [int((x @ self.W).$best()) for x in X]"),
        style(
            "a search by hand",
            """
            labels = np.zeros(len(X))
            for i in $examples:
                top = $lowest
                for j, score in enumerate($scores):
                    if score > top:
                        top, labels[i] = score, j
            return labels
            """,
            examples="range(len(X))",
            lowest="-np.inf",
            scores="X[i] @ self.W",
        ),
        style("sorted, as floats", "return np.argsort(X @ self.W)[:, -1].astype(float)$then"),
    ),
    (),
    (
        fault("lowest_score", best="argmin"),
        fault("score_for_label", best="max"),
        fault("wrong_axis", axis="0"),
        fault("axis_missing", axis="None"),
        fault("labels_from_one", then=" + 1"),
        fault("column", then="[:, None]"),
        fault("score_for_label wrong_axis", best="max", axis="0"),
        fault("single_example", then=".squeeze()"),
        fault("negative_scores", lowest="0"),
        fault("example_skipped", examples="range(1, len(X))"),
        fault("one_example_only", examples="[-1]"),
        fault("one_example_for_all", scores="X[0] @ self.W"),
        fault("largest_size", scores="abs(X[i] @ self.W)"),
        fault("class_skipped", scores="X[i] @ self.W[:, :-1]"),
        fault("bias_left_out", scores="X[i, :-1] @ self.W[:-1]"),
        fault("weights_ignored", scores="X[i]"),
        fault("normalized_over_examples", scores="np.exp(X[i] @ self.W) / sum(np.exp(X @ self.W))"),
        fault("other_sizes", scores="X[i] @ self.W[:, j] for j in range(10)"),
        fault("scores_for_labels", {"int((x @ self.W).$best())": "x @ self.W"}),
        fault("row", {"np.zeros(len(X))": "np.zeros((1, len(X)))", "labels[i]": "labels[0, i]"}),
        fault("sign", {"score, j\n": "score, -j\n"}),
        fault("scaled", then=" / 2"),
        fault("sum_for_mean", then=" * len(X)"),
        fault("divided_twice", then=" / len(X)"),
    ),
)

MODULE = Module("linear_classifier", HEAD, (TRAINING, PREDICTING))


def specimens() -> list[Specimen]:
    return list(MODULE.specimens())
