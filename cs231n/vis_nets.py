"""The plots of the two notebooks on neural networks."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from .data_utils import Data, as_pictures
from .vis_figures import RIGHT, WRONG, show
from .vis_images import _grid, _signed

CLASS_COLOURS = np.array([(0, 114, 178), (230, 159, 0), (0, 158, 115)]) / 255


def plot_graph(layers: Sequence[str], arrays: Mapping[str, tuple[Any, Any]]) -> None:
    """Draw a chain of layers, with each named (value, gradient) above and below the wire."""
    figure, ax = plt.subplots(figsize=(10, 2.9), layout="constrained")
    ax.set(xlim=(-0.4, len(layers) + 0.4), ylim=(-1.1, 1.1))
    ax.axis("off")
    box = {"boxstyle": "round,pad=0.5", "facecolor": "whitesmoke", "edgecolor": "grey"}
    for place, layer in enumerate(layers):
        ax.text(place + 0.5, 0, layer, ha="center", va="center", bbox=box, fontsize=11)
    for place, (name, (value, gradient)) in enumerate(arrays.items()):
        for side, label, numbers, colour in (
            (1, name, value, RIGHT),
            (-1, f"d{name}", gradient, WRONG),
        ):
            arrow = {"arrowstyle": "->", "color": colour, "linewidth": 1.5}
            head, tail = (place + 0.25 * side, 0.07 * side), (place - 0.25 * side, 0.07 * side)
            ax.annotate("", head, tail, arrowprops=arrow)
            ax.text(place, 0.22 * side, label, ha="center", va="center", c=colour, weight="bold")
            column = "\n".join(f"{number + 0.0:5.2f}" for number in np.ravel(numbers))
            align = "bottom" if side > 0 else "top"
            ax.text(place, 0.38 * side, column, ha="center", va=align, c=colour, family="monospace")
    show(figure, "Values flow to the right, and gradients back to the left")


def spirals(points_each: int = 150) -> tuple[np.ndarray, np.ndarray]:
    """Return X (N, 2) and y (N,) for three arms that wind around each other."""
    y = np.repeat(np.arange(3), points_each)
    radius = np.tile(np.linspace(0.1, 1, points_each), 3)
    angle = 2 * np.pi * y / 3 + 5 * radius + np.random.default_rng(0).normal(0, 0.2, len(y))
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)]), y


def plot_boundaries(X: np.ndarray, y: np.ndarray, models: Mapping[str, Any]) -> None:
    """Colour the plane by the class that each named model predicts, under the points."""
    figure, axes = plt.subplots(1, len(models), figsize=(3.2 * len(models), 3.7), squeeze=False)
    figure.set_layout_engine("constrained")
    ticks = np.linspace(-1.1, 1.1, 300)
    plane = np.stack(np.meshgrid(ticks, ticks), axis=-1)
    for ax, (name, model) in zip(axes[0], models.items(), strict=True):
        predicted = np.argmax(model.loss(plane.reshape(-1, 2)), axis=1).reshape(plane.shape[:2])
        ax.imshow(0.7 + 0.3 * CLASS_COLOURS[predicted], extent=(-1.1, 1.1) * 2, origin="lower")
        ax.scatter(*X.T, c=CLASS_COLOURS[y], s=7)
        accuracy = np.mean(np.argmax(model.loss(X), axis=1) == y)
        ax.set(title=f"{name}: {accuracy:.0%} right", xticks=[], yticks=[])
    show(figure, "The class predicted at each point of the plane")


def plot_training(data: Data, solvers: Mapping[str, Any]) -> None:
    """Plot the loss and the accuracies that each named solver recorded."""
    figure, (left, right) = _two_charts("step", "loss (running mean)", "accuracy")
    for name, solver in solvers.items():
        losses = np.array(solver.loss_history)
        window = 1 + len(losses) // 30
        smooth = np.convolve(losses, np.ones(window) / window, mode="valid")
        blew_up = not np.isfinite(losses[-1]) or losses[-1] > 3 * losses[0]
        label = f"{name} (blew up)" if blew_up else name
        (line,) = left.plot(np.arange(len(smooth)) + window / 2, smooth, label=label)
        right.plot(solver.checked_at, solver.train_acc_history, "--", c=line.get_color())
        right.plot(solver.checked_at, solver.val_acc_history, ".-", c=line.get_color())
    # A run that blows up leaves by the top, and does not flatten the others.
    firsts = [next(filter(np.isfinite, one.loss_history), 1) for one in solvers.values()]
    highest = 1.3 * max(firsts)
    if left.get_ylim()[1] > highest:
        left.set_ylim(0, highest)
    right.plot([], "--", c="grey", label="training")
    right.plot([], ".-", c="grey", label="validation")
    right.legend()
    figure.legend(handles=list(left.lines), loc="outside right center", frameon=False)
    show(figure, "The course of training", data)


def plot_first_layer(data: Data, W1: np.ndarray, start: np.ndarray) -> None:
    """Draw the 50 strongest columns of W1 (3072, H), less what is left of their random start."""
    W1 = W1 - start * np.sum(W1 * start) / np.sum(start * start)  # the penalty has shrunk it
    strongest = np.argsort(-np.linalg.norm(W1, axis=0))[:50]
    figure, axes = _grid(-(-len(strongest) // 10), 10)
    for ax, picture in zip(axes.flat, as_pictures(W1.T[strongest]), strict=False):
        ax.imshow(_signed(picture), interpolation="nearest")
    show(figure, "What each hidden unit has learned to look for", data)


def plot_depth(data: Data, sizes: Mapping[str, tuple[Sequence[float], Sequence[float]]]) -> None:
    """Plot each named pair of lists: the size of the activations and of the gradient, by layer."""
    figure, axes = _two_charts(
        "hidden layer", "size of the activations (log scale)", "size of the gradient (log scale)"
    )
    for name, pair in sizes.items():
        for ax, values in zip(axes, pair, strict=True):
            ax.semilogy(range(1, len(values) + 1), values, "o-", label=name)
            ax.set_xticks(range(1, len(values) + 1))
    axes[0].set_title("forward →", fontsize=10)
    axes[1].set_title("← backward", fontsize=10)
    figure.legend(handles=list(axes[0].lines), loc="outside right center", frameon=False)
    show(figure, "The signal at each depth, before any training", data)


def plot_race(height: Callable[[np.ndarray], Any], paths: Mapping[str, np.ndarray]) -> None:
    """Draw each named path (steps, 2) on a contour map of `height`, whose lowest point is 0."""
    rows = -(-len(paths) // 2)
    figure, axes = plt.subplots(
        rows, 2, figsize=(10, 0.5 + 2.3 * rows), sharex=True, sharey=True, layout="constrained"
    )
    plane = np.array(np.meshgrid(np.linspace(-10, 4, 200), np.linspace(-2.5, 2.5, 200)))
    for number, (ax, (name, path)) in enumerate(zip(axes.flat, paths.items(), strict=False)):
        ax.contour(*plane, np.sqrt(height(plane)), levels=12, colors="lightgrey", linewidths=0.8)
        ax.plot(*path.T, ".-", c=f"C{number}", linewidth=1, markersize=4)
        ax.plot(0, 0, "k+", markersize=12)
        ax.set_title(f"{name}: ends at a loss of {height(path[-1]):.2g}", fontsize=10)
        ax.set(xlim=(-10, 4), ylim=(-2.5, 2.5), xlabel="w[0]", ylabel="w[1]")
        ax.label_outer()
    show(figure, "Down a narrow valley, whose lowest point is at the cross")


def _two_charts(xlabel: str, *ylabels: str) -> tuple[Any, Sequence[Axes]]:
    figure, axes = plt.subplots(1, 2, figsize=(11, 3.8), layout="constrained")
    for ax, ylabel in zip(axes, ylabels, strict=True):
        ax.set(xlabel=xlabel, ylabel=ylabel)
        ax.spines[["top", "right"]].set_visible(False)
        ax.grid(alpha=0.25)
    return figure, axes
