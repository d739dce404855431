"""The plots that show images: the data, predictions, and weights drawn as pictures."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .data_utils import CLASSES, Data, Images, as_pictures
from .vis_figures import RIGHT, WRONG, show


def plot_samples(data: Data | Images) -> None:
    """Show the first few training images of each class."""
    figure, axes = _grid(5, len(CLASSES))
    labels = data.train_labels if isinstance(data, Images) else data.y_train
    for label, name in enumerate(CLASSES):
        chosen = np.flatnonzero(labels == label)[: len(axes)]
        if isinstance(data, Images):
            pictures = as_pictures(data.train[chosen])
        else:
            pictures = _originals(data, data.X_train[chosen])
        axes[0, label].set_title(name, fontsize=10)
        for ax, picture in zip(axes[:, label], pictures, strict=True):
            ax.imshow(picture, interpolation="nearest")
    show(figure, "Training images", data)


def plot_preparation(data: Data) -> None:
    """Show one training image on its way to becoming a row of X."""
    row = data.X_train[7:8]  # any one image would do
    figure, (*axes, line) = plt.subplots(
        1, 4, figsize=(10, 2.5), width_ratios=[1, 1, 1, 2.6], layout="constrained"
    )
    steps = {
        "an image": _originals(data, row)[0],
        "− the mean image": _originals(data, np.zeros_like(row))[0],
        "= centred (grey is 0)": _signed(as_pictures(row)[0]),
    }
    for ax, (title, picture) in zip(axes, steps.items(), strict=True):
        _bare(ax).imshow(picture, interpolation="nearest")
        ax.set_title(title, fontsize=10)
    for plane, colour in enumerate(["tab:red", "tab:green", "tab:blue"]):
        columns = np.arange(1024) + 1024 * plane
        line.plot(columns, row[0, columns], color=colour, linewidth=0.5)
    line.set_title("the same numbers, as one row", fontsize=10)
    line.set(xticks=[0, 1024, 2048, 3072], xlabel="column of X")
    show(figure, "From an image to a row of X", data)


def plot_predictions(data: Data, predicted: np.ndarray) -> None:
    """Show the first validation images, given the labels predicted for the validation set."""
    figure, axes = _grid(2, 10, row_height=1.35)
    pictures = _originals(data, data.X_val[: axes.size])
    guesses = np.ravel(predicted).astype(int)
    for ax, picture, guess, truth in zip(axes.flat, pictures, guesses, data.y_val, strict=False):
        ax.imshow(picture, interpolation="nearest")
        ax.set_title(CLASSES[guess], fontsize=10, color=RIGHT if guess == truth else WRONG)
        ax.set_xlabel("" if guess == truth else f"is: {CLASSES[truth]}", fontsize=8)
    show(figure, "Predictions, with the true class under each mistake", data)


def plot_templates(
    data: Data, weights: Mapping[str, np.ndarray], title: str = "The columns of W, as pictures"
) -> None:
    """Draw each named (3073, 10) matrix as a row of ten pictures. Grey is a weight of zero."""
    figure, axes = _grid(len(weights), len(CLASSES))
    for row, (name, W) in zip(axes, weights.items(), strict=True):
        row[0].set_ylabel(name, fontsize=9)
        for ax, picture in zip(row, _signed(as_pictures(np.asarray(W).T)), strict=True):
            ax.imshow(picture, interpolation="nearest")
    for ax, name in zip(axes[0], CLASSES, strict=True):
        ax.set_title(name, fontsize=10)
    show(figure, title, data)


def _grid(rows: int, columns: int, row_height: float = 1.0) -> tuple[Figure, np.ndarray]:
    size = (columns, rows * row_height + 0.6)
    figure, axes = plt.subplots(rows, columns, figsize=size, squeeze=False, layout="constrained")
    for ax in axes.flat:
        _bare(ax)
    return figure, axes


def _bare(ax: Axes) -> Axes:
    ax.set(xticks=[], yticks=[], frame_on=False)
    return ax


def _originals(data: Data, X: np.ndarray) -> np.ndarray:
    return as_pictures(X[:, :-1] + data.mean).round().astype(np.uint8)


def _signed(values: np.ndarray) -> np.ndarray:
    """Scale values to lie from 0 to 1, with zero in the middle and a few extremes clipped."""
    limit = np.percentile(np.abs(values), 99.7) or 1.0
    return np.clip(0.5 + values / (2 * limit), 0, 1)
