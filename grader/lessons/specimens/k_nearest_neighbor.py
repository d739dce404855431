"""Specimens of k_nearest_neighbor.py, in the shape of Stanford's starter."""

from . import Specimen
from .writing import Module, Task, fault, style

HEAD = """from collections import Counter

import numpy as np
from past.builtins import xrange


class KNearestNeighbor(object):
    def train(self, X, y):
        self.X_train, self.y_train = X, y
"""
SHARED = {"root": "np.sqrt", "result": "dists"}
NO_ROOT, RESULTS = (
    fault("no_sqrt", root=""),
    [fault("returns_tuple", result="dists, 0.25"), fault("transposed", result="dists.T")],
)

TWO_LOOPS = Task(
    "compute_distances_two_loops",
    "    def compute_distances_two_loops(self, X):",
    SHARED | {"rows": "self.X_train[j, :], X[i, :]", "total": "np.dot(a - b, a - b)", "at": "i][j"},
    [
        style(
            "a dot product",
            """
            dists = np.zeros((X.shape[0], self.X_train.shape[0]))
            for i in xrange(X.shape[0]):
                for j in xrange(self.X_train.shape[0]):
                    a, b = $rows
                    dists[$at] = $root($total)
            return $result
        """,
        ),
        style(
            "norms", "return np.array([[np.linalg.norm(a - b) for b in self.X_train] for a in X])"
        ),
    ],
    [[NO_ROOT], RESULTS],
    [
        fault("distance_between_indices", rows="i, j"),
        fault("no_square", total="sum(a - b)"),
        fault("no_square", total="sum(b - a)", root=""),
        fault("squared_after_sum", total="np.square((a - b).sum())"),
        fault("mean_for_sum", total="np.square(a - b).mean()"),
        fault("root_twice", total="np.linalg.norm(a - b)"),
        fault("squares_subtracted", total="abs(a @ a - b @ b)"),
        fault("labels_for_rows", rows="self.y_train[j], X[i]"),
        fault("one_feature_only", rows="self.X_train[j, 0], X[i, 0]"),
        fault("whole_row_assigned", at="i, :"),
        fault("whole_numbers", root="(lambda total: int(total**0.5))"),
        fault("loops", total="sum((p - q) ** 2 for p, q in zip(a, b))"),
    ],
)

ONE_LOOP = Task(
    "compute_distances_one_loop",
    "    def compute_distances_one_loop(self, X):",
    SHARED | {"gaps": "row - self.X_train", "total": "np.square(gaps).sum(-1)", "store": "    "},
    [
        style(
            "enumerate",
            """
            dists = np.zeros((len(X), len(self.y_train)))
            for i, row in enumerate(X):
                gaps = $gaps
            ${store}dists[i, :] = $root($total)
            return $result
        """,
        ),
        style(
            "float32 norms",
            "return [np.linalg.norm(np.float32(self.X_train - row), axis=1) for row in X]",
        ),
    ],
    [[NO_ROOT], RESULTS],
    [
        fault("dot_product_only", total="self.X_train.dot(row)", root=""),
        fault("hardcoded_size", gaps="row.reshape(1, 3072) - self.X_train"),
        fault("l1_distance", total="np.sqrt(gaps**2).sum(1)", root=""),
        fault("one_train_row_only", gaps="row - self.X_train[i, :]"),
        fault("sum_without_axis", total="np.square(gaps).sum()"),
        fault("loops", total="[gap @ gap for gap in gaps]"),
        fault("last_row_only", store=""),
        fault("returns_early", total="np.square(gaps).sum(-1) * (i == 0)"),
    ],
)

NO_LOOPS = Task(
    "compute_distances_no_loops",
    "    def compute_distances_no_loops(self, X):",
    SHARED | {"own": "(X * X).sum(1)[:, None]", "total": "own + others - 2 * products"},
    [
        style(
            "unclamped",
            """
            products, others = X.dot(self.X_train.T), np.square(self.X_train).sum(1)
            own = $own
            dists = $root($total)
            return $result
        """,
        ),
        style(
            "np.matrix and whole products",
            """
            A, B = np.matrix(X), np.matrix(self.X_train)
            return np.sqrt(np.matrix(np.diag(A * A.T)).T + np.diag(B * B.T) - 2 * A * B.T)
        """,
        ),
    ],
    [[NO_ROOT], RESULTS],
    [
        fault("broadcast_3d", total="((X[:, None, :] - self.X_train[None]) ** 2).sum(2)"),
        fault("broadcast_3d no_sqrt", total="np.square(X[:, None] - self.X_train).sum(2)", root=""),
        fault("dot_product_only", total="products", root=""),
        fault("rows_added", total="own + others + 2 * products"),
        fault("cross_term_factor", total="own + others - products"),
        fault("own_term_wrong", own="X.sum(1)[:, None] ** 2"),
        fault("nan_from_negative_rounding", total="own - 2 * products + others"),
        fault("returns_np_matrix", result="np.asmatrix(dists)"),
        fault("single_example", result="dists.squeeze()"),
        fault("terms_combined", total="own * others - 2 * products"),
        fault("root_too_early", total="(own + others) ** 0.5 - 2 * products", root=""),
        fault("result_overwritten", result="dists[len(X) - 1]"),
        fault("small_distances", result="dists * (dists > 0.4)"),
        fault("sizes_mixed_up", result="dists[: len(self.X_train)]"),
        fault("crash_broadcast", own="(X * X).sum(1)"),
        fault(
            "loops", total="np.apply_along_axis(lambda x: ((x - self.X_train) ** 2).sum(1), 1, X)"
        ),
    ],
)

VOTE = Task(
    "predict_labels",
    "    def predict_labels(self, dists, k=1):",
    {
        "nearest": "row.argsort()[0:k]",
        "labels": "[self.y_train[j] for j in nearest]",
        "winner": "max(sorted(labels), key=labels.count)",
        "target": "y_pred[i]",
        "shape": "dists.shape[0]",
    },
    [
        style(
            "lists and floats",
            """
            y_pred, seen = np.zeros($shape), []
            for i, row in enumerate(dists):
                nearest = $nearest
                labels = $labels
                $target = $winner
            return y_pred
        """,
        ),
        style(
            "argpartition, all at once",
            """
            labels = self.y_train[np.argpartition(dists, k, axis=1)[:, :k]]
            return list(np.eye(self.y_train.max() + 1)[labels].sum(axis=1).argmax(axis=1))
        """,
        ),
    ],
    [],
    [
        fault("tie_nearest_first", winner="Counter(labels).most_common(1)[0][0]"),
        fault("tie_other", winner="max(set(labels), key=labels.count)"),
        fault(
            "tie_other",
            winner="labels[np.argmax([labels[:n].count(c) for n, c in enumerate(labels)])]",
        ),
        fault("tie_largest", winner="max((labels.count(one), one) for one in labels)[1]"),
        fault("ignores_k", nearest="[row.argmin()]"),
        fault("kth_only", nearest="[row.argsort()[k]]"),
        fault("farthest", nearest="row.argsort()[-k:]"),
        fault("one_too_many", nearest="row.argsort()[: k + 1]"),
        fault("one_too_few", nearest="row.argsort()[: k - 1 or 1]"),
        fault("nearest_skipped", nearest="row.argsort()[1:][:k]"),
        fault(
            "argsort_read_as_rank", nearest="[np.where(row.argsort() == j)[0][0] for j in range(k)]"
        ),
        fault(
            "argsort_read_as_rank tie_nearest_first",
            nearest="[list(row.argsort()).index(j) for j in range(k)]",
            winner="Counter(labels).most_common()[0][0]",
        ),
        fault("distances_ignored", nearest="range(k)"),
        fault("k_typed_in", nearest="row.argsort()[:5]"),
        fault("column_for_row", nearest="dists.T[i].argsort()[:k]"),
        fault("fewest_votes", winner="min(range(max(labels) + 1), key=labels.count)"),
        fault("votes_pile_up", labels="(seen := seen + list(self.y_train[nearest]))"),
        fault("last_row_only", winner="np.bincount(labels).argmax() * (i + 1 == len(dists))"),
        fault("returns_early", winner="np.bincount(labels).argmax(); break"),
        fault("two_axes", shape="(len(dists), 1)"),
        fault("one_row_for_all", nearest="dists.argsort()[0, :k]"),
        fault("positions_for_labels", labels="list(nearest)"),
        fault("count_for_label", winner="Counter(labels).most_common(1)[0][1]"),
        fault("place_for_label", winner="labels.index(max(labels))"),
        fault("votes_not_counted", winner="max(labels)"),
        fault("dists_truncated_to_int", nearest="np.int32(row).argsort()[:k]"),
        fault("overwrites_result_array", target="y_pred"),
        fault("constant", target="answer"),
        fault("assumes_ten_classes", winner="np.argmax([labels.count(c) for c in range(10)])"),
    ],
)

FOLDS = Task(
    "cross_validate",
    "def cross_validate(make_classifier, X, y, k_choices, num_folds=5):",
    {
        "make": "make_classifier()",
        "count": "num_folds",
        "turns": "len(Xs)",
        "others": "Xs[:f] + Xs[f + 1 :]",
        "labels": "ys[:f] + ys[f + 1 :]",
        "predict": "predict(Xs[f], k)",
        "value": "(guess == ys[f]).sum() / len(guess)",
        "best": "sorted(table, key=lambda k: sum(table[k]))[-1]",
    },
    [
        style(
            "k outermost",
            """
            Xs, ys, table = np.array_split(X, $count), np.array_split(y, $count), {}
            for k in k_choices:
                for f in range($turns):
                    model = $make
                    model.train(np.vstack($others), np.hstack($labels))
                    guess = model.$predict
                    table.setdefault(k, []).append($value)
            return table, $best
        """,
        ),
        style(
            "masks, with the distances found once",
            """
            model, table = make_classifier(), np.zeros((len(k_choices), num_folds))
            for f in range(num_folds):
                out = np.arange(len(X)) // (len(X) // num_folds) == f
                model.train(X[~out], y[~out])
                dists = model.compute_distances_no_loops(X[out])
                table[:, f] = [np.mean(model.predict_labels(dists, k) == y[out]) for k in k_choices]
            return dict(zip(k_choices, table.round(2))), np.array(k_choices)[table.mean(1).argmax()]
        """,
        ),
    ],
    [
        [
            fault("wrong_divisor", value="(guess == ys[f]).sum() / 500"),
            fault("percentages", value="np.mean(guess == ys[f]) * 100"),
            fault("counts", value="sum(guess == ys[f])"),
        ],
        [
            fault("first_as_best", best="1"),
            fault("last_as_best", best="k"),
            fault("best_single_fold", best="max(table, key=table.get)"),
            fault("position_for_k", best="np.mean(list(table.values()), 1).argmax()"),
        ],
    ],
    [
        fault("trained_on_held_out", others="Xs", labels="ys"),
        fault("trained_on_part", others="[Xs[f - 1]]", labels="[ys[f - 1]]"),
        fault("labels_mismatched", labels="ys[1:]"),
        fault("folds_cut_wrongly", count="5"),
        fault("folds_skipped", turns="num_folds - 1"),
        fault("k_ignored", predict="predict(Xs[f])"),
        fault("images_for_distances", predict="predict_labels(Xs[f], k)"),
        fault("factory_ignored", turns="0", best="1"),
        fault("accuracies_unexplained", value="np.mean(guess == ys[0])"),
        fault("best_k_missing", best="table"),
        fault("best_k_unexplained", best="12"),
        fault(
            "folds_unexplained",
            others="Xs[:f] + Xs[f + 1 :] + [Xs[f - 1]]",
            labels="ys[:f] + ys[f + 1 :] + [ys[f - 1]]",
        ),
        fault("error_rates", value="np.mean(guess != ys[f])"),
        fault("accuracies_shape", value="guess == ys[f]", best="15"),
        fault("worst_as_best", best="sorted(table, key=lambda k: sum(table[k]))[0]"),
    ],
)

MODULE = Module("k_nearest_neighbor", HEAD, [TWO_LOOPS, ONE_LOOP, NO_LOOPS, VOTE, FOLDS])


def specimens() -> list[Specimen]:
    return list(MODULE.specimens())
