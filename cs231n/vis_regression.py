"""The pictures of the softmax regression notebook. They draw whatever your functions return."""

from collections.abc import Callable, Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgba_array
from matplotlib.figure import Figure

from .vis_figures import chart, plot_curves, show

__all__ = [
    "plot_agreement",
    "plot_bars",
    "plot_classifiers",
    "plot_costs",
    "plot_curves",
    "plot_regions",
    "plot_runs",
    "plot_tables",
]

# Takes runs, of shape (N, 2), to their probabilities, of shape (N, 3).
Model = Callable[[np.ndarray], np.ndarray]

RANKS = "CBA"  # their names by label, unless a notebook gives others
COLOURS = ("#a8501e", "#6f93b8", "#f0c419")  # distinct to colour-blind readers too
MARKERS = "so^"
TIME, BEATEN = np.meshgrid(np.linspace(0, 13.5, 136), np.linspace(0, 8.5, 86))


def plot_runs(X: np.ndarray, y: np.ndarray, ranks: Sequence[str] = RANKS) -> None:
    """Show the runs, marked by rank."""
    figure, _ = _maps([""], X, y, ranks, width=5.6)
    show(figure, "Seven runs and their ranks")


def plot_classifiers(
    X: np.ndarray, y: np.ndarray, model: Model, ranks: Sequence[str] = RANKS
) -> None:
    """Shade each rank's own probability, with a line where it is one half."""
    figure, axes = _maps([f"{rank}, or not?" for rank in ranks], X, y, ranks, width=3.5)
    for ax, colour, chances in zip(axes, COLOURS, _everywhere(model), strict=True):
        shades = LinearSegmentedColormap.from_list("", ["white", colour])
        _paint(ax, shades(chances))
        ax.contour(TIME, BEATEN, chances, [0.5], colors="black", linewidths=1)
    show(figure, "One against the rest: darker is more probable, and the line is at 1/2")


def plot_regions(
    X: np.ndarray, y: np.ndarray, models: Mapping[str, Model], ranks: Sequence[str] = RANKS
) -> None:
    """Mix the ranks' colours by each named model's probabilities, and draw where two tie."""
    figure, axes = _maps(list(models), X, y, ranks, width=4.9)
    for ax, model in zip(axes, models.values(), strict=True):
        chances = _everywhere(model)
        _paint(ax, np.tensordot(chances, to_rgba_array(COLOURS), (0, 0)))
        for label, own in enumerate(chances):
            lead = own - np.delete(chances, label, axis=0).max(axis=0)
            ax.contour(TIME, BEATEN, lead, [0], colors="black", linewidths=1)
    show(figure, "Which rank the model favours")


def plot_costs(histories: Mapping[str, Sequence[float]]) -> None:
    """Plot each named list of costs, all of one length, against the epoch."""
    epochs = np.arange(max(map(len, histories.values())))
    plot_curves(epochs, histories, "epoch", "cross-entropy", "The cost during training")


def plot_agreement(z: np.ndarray, costs: Mapping[str, Sequence[float]]) -> None:
    """Plot two named costs that should be equal: one as a line, and one as dots on top of it."""
    figure, ax = chart("score z", "cost, when the truth is yes")
    for (name, values), style in zip(costs.items(), ("-", "o"), strict=True):
        ax.plot(z, np.ravel(values), style, label=name, linewidth=2, markevery=6)
    ax.legend()
    show(figure, "Two routes to one cost")


def plot_bars(panels: Mapping[str, np.ndarray], title: str, ranks: Sequence[str] = RANKS) -> None:
    """Draw each named vector of three probabilities as bars."""
    size = (2.2 * len(panels), 2.8)
    figure, axes = plt.subplots(1, len(panels), figsize=size, sharey=True, layout="constrained")
    for ax, (name, chances) in zip(figure.axes, panels.items(), strict=True):
        ax.bar_label(ax.bar(list(ranks), np.ravel(chances), color=COLOURS), fmt="%.2f")
        ax.set_title(name, fontsize=10)
        ax.set_ylim(0, 1.12)
        ax.spines[["top", "right"]].set_visible(False)
    axes[0].set_ylabel("probability")
    show(figure, title)


def plot_tables(tables: Mapping[str, np.ndarray], title: str) -> None:
    """Draw each named (N, C) array with its numbers: blue above zero, and red below."""
    size = (3.4 * len(tables), 2.6)
    figure, _ = plt.subplots(1, len(tables), figsize=size, sharey=True, layout="constrained")
    for ax, (name, table) in zip(figure.axes, tables.items(), strict=True):
        values = np.asarray(table, float)
        reach = 2 * np.abs(values).max()  # keeps every shade light enough for black text
        ax.imshow(values, cmap="RdBu", vmin=-reach, vmax=reach, aspect="auto")
        for (row, column), value in np.ndenumerate(values):
            ax.text(column, row, f"{value:.2f}", ha="center", va="center")
        ax.set(title=name, xlabel="class", xticks=range(values.shape[1]), yticks=range(len(values)))
    figure.axes[0].set_ylabel("example")
    show(figure, title)


def _maps(
    titles: Sequence[str], X: np.ndarray, y: np.ndarray, ranks: Sequence[str], width: float
) -> tuple[Figure, list[Axes]]:
    size = (width * len(titles) + 1, 0.6 * width + 1.1)
    figure, _ = plt.subplots(1, len(titles), figsize=size, sharey=True, layout="constrained")
    for ax, title in zip(figure.axes, titles, strict=True):
        for label, rank in enumerate(ranks):
            runs, name = X[y == label].T, f"{rank} ({label})"
            ax.plot(*runs, MARKERS[label], mfc=COLOURS[label], mec="black", ms=9, label=name)
        ax.set(title=title, xlabel="time survived", xlim=(0, TIME.max()), ylim=(0, BEATEN.max()))
    figure.axes[0].set_ylabel("monsters beaten")
    figure.axes[-1].legend(title="rank", loc="upper left", bbox_to_anchor=(1, 1), reverse=True)
    return figure, figure.axes


def _everywhere(model: Model) -> np.ndarray:
    """Return one map for each rank, of its probability at every point of the plane."""
    chances = np.asarray(model(np.dstack([TIME, BEATEN]).reshape(-1, 2)))
    return chances.T.reshape(len(RANKS), *TIME.shape)


def _paint(ax: Axes, colours: np.ndarray) -> None:
    extent = (0, TIME.max(), 0, BEATEN.max())
    ax.imshow(colours[..., :3].clip(0, 1), alpha=0.5, origin="lower", extent=extent, aspect="auto")
