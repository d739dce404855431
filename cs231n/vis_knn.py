"""The pictures of the nearest-neighbour notebook, and two helpers that keep it quick and safe."""

import itertools
import tracemalloc
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from .data_utils import CLASSES, Images, as_pictures
from .vis_figures import RIGHT, WRONG, chart, show
from .vis_images import _bare, _grid, plot_samples
from .vis_utils import plot_timings

__all__ = [
    "changed_copies",
    "plot_changes",
    "plot_distances",
    "plot_folds",
    "plot_neighbours",
    "plot_samples",
    "plot_timings",
    "refuse_three_axes",
    "with_memory",
]


def refuse_three_axes(kind: type) -> None:
    """Try a classifier on a small input, and raise if a large one would fill the memory."""
    X_train, X = np.ones((100, 200)), np.ones((100, 200))
    classifier = kind()
    classifier.train(X_train, np.zeros(100, dtype=int))
    classifier.compute_distances_no_loops(X[:2])  # so that what it imports is not counted
    tracemalloc.start()
    try:
        classifier.compute_distances_no_loops(X)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    if peak > len(X) * X_train.nbytes / 4:
        raise MemoryError(
            "compute_distances_no_loops builds an array of (num_test, num_train, D) numbers, "
            "which on these images would fill the memory. Section 4 shows how to do without it."
        )


def with_memory(kind: type, total: int) -> Callable[[], Any]:
    """Return a `make_classifier` whose classifiers share their distances, and count their votes."""
    known: dict[tuple[bytes, bytes], np.ndarray] = {}
    count = itertools.count(1)

    class Remembering(kind):
        def compute_distances_no_loops(self, X: np.ndarray) -> np.ndarray:
            key = X[:, ::100].tobytes(), self.X_train[:, ::100].tobytes()  # enough to tell images
            if key not in known:
                known[key] = super().compute_distances_no_loops(X)
            return np.array(known[key])

        def predict_labels(self, dists: np.ndarray, k: int = 1) -> np.ndarray:
            print(f"\r{next(count)} of {total} measurements", end="", flush=True)
            return np.asarray(super().predict_labels(dists, k))

    return Remembering


def plot_distances(images: Images, dists: np.ndarray, X_train: np.ndarray) -> None:
    """Draw the matrix, and the training images whose columns have the highest and lowest means."""
    dists = np.asarray(dists)
    figure = plt.figure(figsize=(10, 4.8), layout="constrained")
    parts: Any = figure.subfigures(2, height_ratios=[2.3, 1])
    top, bottom = parts
    ax = top.subplots()
    top.colorbar(ax.imshow(dists, cmap="magma", aspect="auto"), label="distance")
    ax.set(xlabel="training image j", ylabel="validation image i")
    order = np.argsort(dists.mean(axis=0))
    ends = {"far from most": order[::-1][:5], "close to most": order[:5]}
    for half, (name, columns) in zip(bottom.subfigures(1, 2), ends.items(), strict=True):
        half.suptitle(name, fontsize=10)
        for ax, j in zip(half.subplots(1, 5), columns, strict=True):
            _bare(ax).imshow(_picture(X_train[j]))
            ax.set_xlabel(f"j = {j}", fontsize=8)
    show(figure, "The distance matrix", images)


def plot_neighbours(images: Images, dists: np.ndarray, predicted: np.ndarray) -> None:
    """Show the first validation images, each beside its nine nearest training images."""
    figure, axes = _grid(len(dists), 10, row_height=1.15)
    votes = np.ravel(predicted).astype(int)
    for i, (first, *others) in enumerate(axes):
        truth = images.val_labels[i]
        first.imshow(_picture(images.val[i]))
        first.set_title(CLASSES[truth], fontsize=9, weight="bold")
        colour = RIGHT if votes[i] == truth else WRONG
        first.set_ylabel(f"vote:\n{CLASSES[votes[i]]}", fontsize=9, color=colour)
        for ax, j in zip(others, np.argsort(np.asarray(dists)[i]), strict=False):
            label = images.train_labels[j]
            ax.imshow(_picture(images.train[j]))
            ax.set_title(CLASSES[label], fontsize=9, color=RIGHT if label == truth else WRONG)
    show(figure, "An image, then its neighbours from the nearest on", images)


def plot_folds(images: Images, k_to_accuracies: Mapping[int, Sequence[float]], best_k: int) -> None:
    """Plot each fold's accuracy against k, with a line through the means."""
    ks = sorted(k_to_accuracies)
    table = np.array([np.ravel(k_to_accuracies[k]) for k in ks])
    figure, ax = chart("k (log scale)", "accuracy on the held-out fold")
    ax.plot(np.repeat(ks, table.shape[1]), table.ravel(), ".", color="grey", label="one fold")
    ax.plot(ks, table.mean(axis=1), "o-", color=RIGHT, label="their mean")
    ax.axvline(best_k, color=WRONG, linestyle=":", label="your best_k")
    ax.set_xscale("log")
    ax.set_xticks(ks, [str(k) for k in ks])
    ax.minorticks_off()
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    show(figure, "Cross-validation", images)


def changed_copies(row: np.ndarray) -> dict[str, np.ndarray]:
    """Return altered copies of one image, as rows, by what was done to them."""
    planes = row.reshape(3, 32, 32)
    copies = {
        "moved 3 pixels": np.pad(planes, [(0, 0), (3, 0), (3, 0)], mode="edge")[:, :32, :32],
        "mirrored": planes[:, :, ::-1],
        "darker": planes / 2,
        "its mean colour": np.broadcast_to(planes.mean(axis=(1, 2), keepdims=True), planes.shape),
    }
    return {name: copy.ravel() for name, copy in copies.items()}


def plot_changes(
    images: Images, original: np.ndarray, changed: Mapping[str, np.ndarray], dists: np.ndarray
) -> None:
    """Show an image and its altered copies, each above its distance from the original."""
    rows = {"the original": original, **changed}
    figure, axes = plt.subplots(1, len(rows), figsize=(9, 2.6), layout="constrained")
    for ax, (name, row), distance in zip(axes, rows.items(), [0, *np.ravel(dists)], strict=True):
        _bare(ax).imshow(_picture(row))
        ax.set_title(name, fontsize=10)
        ax.set_xlabel(f"{distance:,.0f}")
    show(figure, "Which is most like the original?", images)


def _picture(row: np.ndarray) -> np.ndarray:
    return as_pictures(row[np.newaxis])[0].astype(np.uint8)
