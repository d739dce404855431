"""Everything that the CIFAR-10 notebooks draw. The charts are here; images are in vis_images."""

import timeit
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from .data_utils import CLASSES, Data, Images
from .progress import Results, print_settings, with_progress
from .vis_figures import chart, plot_curves, show
from .vis_images import plot_predictions, plot_preparation, plot_samples, plot_templates

__all__ = [
    "plot_confusion",
    "plot_curves",
    "plot_gradient_check",
    "plot_losses",
    "plot_predictions",
    "plot_preparation",
    "plot_samples",
    "plot_search",
    "plot_templates",
    "plot_timings",
    "print_settings",
    "with_progress",
]


def plot_gradient_check(data: Data, checks: Mapping[str, Sequence[tuple[float, float]]]) -> None:
    """Plot the named results of `grad_check_sparse`. A right gradient lies on the diagonal."""
    figure, ax = chart("numerical slope", "your gradient", size=(4.6, 4.2))
    ax.axline((0, 0), slope=1, color="grey", linewidth=1, label="agreement")
    for name, pairs in checks.items():
        ax.scatter(*np.transpose(pairs), label=name, alpha=0.8, zorder=2)
    ax.legend()
    show(figure, "The gradient check", data)


def plot_timings(data: Data | Images, calls: Mapping[str, Callable[[], object]]) -> None:
    """Time each named call, taking the best of three, and plot the times."""
    times = [1000 * min(timeit.repeat(call, number=1, repeat=3)) for call in calls.values()]
    figure, ax = chart("milliseconds for one call", "", size=(7, 2))
    ax.bar_label(ax.barh(list(calls), times), fmt="%.1f ms", padding=3)
    ax.set_xlim(0, 1.15 * max(times))
    ax.invert_yaxis()
    ax.grid(False)
    show(figure, f"The fastest is {max(times) / min(times):.1f} times as fast as the slowest", data)


def plot_losses(data: Data, histories: Mapping[str, Sequence[float]]) -> None:
    """Plot each named loss history: every batch faintly, and a running mean on top.

    Losses that are inf or nan are left out of the mean, and marked along the top.
    """
    figure, ax = chart("step", "loss on the batch (log scale)")
    for name, history in histories.items():
        losses = np.ravel(np.asarray(history, float))
        finite = np.isfinite(losses)
        (faint,) = ax.plot(losses, alpha=0.3, linewidth=0.8)
        window = np.ones(1 + len(losses) // 40)
        totals = np.convolve(np.where(finite, losses, 0), window, mode="valid")
        counts = np.convolve(finite, window, mode="valid")
        steps = np.arange(len(totals)) + (len(window) - 1) / 2
        ax.plot(steps, totals / np.where(counts, counts, np.nan), c=faint.get_color(), label=name)
        if not finite.all():
            lost = np.flatnonzero(~finite)
            top = ax.get_xaxis_transform()  # heights are shares of the axes' own
            style: dict[str, Any] = {"c": faint.get_color(), "label": f"{name}: inf or nan"}
            ax.plot(lost, np.full(len(lost), 0.98), "x", ms=4, transform=top, **style)
    ax.set_yscale("log", base=2)
    ax.yaxis.set_major_formatter("{x:g}")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)
    show(figure, "The loss during training", data)


def plot_search(data: Data | Images, results: Results, high: float = 0.45) -> None:
    """Draw the training and validation accuracies of a search as heat maps, darkest at `high`."""
    rates, regs = (sorted(set(values)) for values in zip(*results, strict=True))
    untried = (np.nan, np.nan)
    table = np.array([[results.get((rate, reg), untried) for reg in regs] for rate in rates])
    size = (3 + 1.5 * len(regs), 1.8 + 0.5 * len(rates))
    figure, axes = plt.subplots(1, 2, figsize=size, sharey=True, layout="constrained")
    for ax, values, name in zip(
        axes, table.transpose(2, 0, 1), ["training", "validation"], strict=True
    ):
        # One fixed scale, so that colours can be compared from one search to the next.
        _heat_map(ax, values, "{:.3f}", low=0.2, high=high)
        ax.set_xticks(range(len(regs)), [f"{reg:g}" for reg in regs])
        ax.set_yticks(range(len(rates)), [f"{rate:g}" for rate in rates])
        ax.set(title=name, xlabel="reg")
    axes[0].set_ylabel("learning rate")
    show(figure, "Accuracy over the grid", data)


def plot_confusion(data: Data, predicted: np.ndarray) -> None:
    """Show where each class's test images went, given the labels predicted for the test set."""
    counts = np.zeros((len(CLASSES), len(CLASSES)))
    np.add.at(counts, (data.y_test, np.ravel(predicted).astype(int)), 1)
    percent = 100 * counts / counts.sum(axis=1, keepdims=True)
    figure, ax = plt.subplots(figsize=(6.4, 5.6), layout="constrained")
    _heat_map(ax, percent, "{:.0f}", low=0, high=percent.max())
    ax.set_xticks(range(len(CLASSES)), CLASSES, rotation=45, ha="right")
    ax.set_yticks(range(len(CLASSES)), CLASSES)
    ax.set(xlabel="predicted class", ylabel="true class")
    show(figure, "Where each class's test images went (% of the row)", data)


def _heat_map(ax: Axes, values: np.ndarray, form: str, low: float, high: float) -> None:
    ax.imshow(values, cmap="Blues", vmin=low, vmax=high, aspect="auto")
    for (row, column), value in np.ndenumerate(values):
        colour = "white" if value > low + 0.6 * (high - low) else "black"
        ax.text(column, row, form.format(value), ha="center", va="center", color=colour)
