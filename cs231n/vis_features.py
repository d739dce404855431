"""The pictures of the features notebook. They draw whatever your functions return."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import hsv_to_rgb

from .data_utils import CLASSES, Images
from .vis_figures import RIGHT, WRONG, chart, show
from .vis_images import _bare, _grid
from .vis_utils import plot_search

__all__ = [
    "plot_accuracies",
    "plot_edges",
    "plot_hog",
    "plot_hues",
    "plot_mistakes",
    "plot_search",
    "plot_spreads",
]


def plot_edges(images: Images, pictures: np.ndarray, maps: Mapping[str, np.ndarray]) -> None:
    """Show each picture above its maps "gx", "gy", "strength" and "angle"."""
    gx, gy, strength, angle = (np.asarray(maps[name]) for name in ("gx", "gy", "strength", "angle"))
    brightness = np.clip(strength / 50, 0, 1)
    wheel = hsv_to_rgb(np.stack([angle / 180 % 1, np.ones_like(angle), brightness], axis=-1))
    signed = {"cmap": "RdBu_r", "vmin": -80, "vmax": 80}
    rows: dict[str, tuple[np.ndarray, dict]] = {
        "picture": (pictures / 255, {}),
        "gx": (gx, signed),
        "gy": (gy, signed),
        "strength": (brightness, {"cmap": "gray"}),
        "angle": (wheel, {}),
    }
    figure, axes = _grid(len(rows), len(pictures))
    for row, (name, (values, style)) in zip(axes, rows.items(), strict=True):
        row[0].set_ylabel(name, fontsize=9)
        for ax, one in zip(row, values, strict=True):
            ax.imshow(one, **style)
    show(figure, "Edges: in gx and gy, red is positive and blue negative", images)


def plot_hog(images: Images, pictures: np.ndarray, fine: np.ndarray, coarse: np.ndarray) -> None:
    """Show each picture above its histograms of nine angles, for two sizes of cell."""
    figure, axes = _grid(3, len(pictures))
    for column, picture, *both in zip(
        axes.T, pictures, np.asarray(fine), np.asarray(coarse), strict=True
    ):
        column[0].imshow(picture / 255)
        for ax, features in zip(column[1:], both, strict=True):
            _draw_strokes(ax, features.reshape(-1, 9))
    for ax, name in zip(axes[:, 0], ["picture", "cell size 4", "cell size 8"], strict=True):
        ax.set_ylabel(name, fontsize=9)
    show(figure, "What the oriented gradients keep", images)


def _draw_strokes(ax: Axes, cells: np.ndarray) -> None:
    """Draw a stroke for each cell and bin, along the edge: at right angles to the gradient."""
    side = round(len(cells) ** 0.5)
    angles = (np.arange(9) + 0.5) * np.pi / 9
    halves = 0.5 * np.column_stack([-np.sin(angles), np.cos(angles)])
    centres = np.array([(x, y) for y, x in np.ndindex(side, side)])[:, np.newaxis]
    strokes = np.stack([centres - halves, centres + halves], axis=2).reshape(-1, 2, 2)
    opacity = np.clip(cells.ravel() / (cells.max() or 1), 0, 1)
    ax.imshow(np.zeros((side, side)), cmap="gray", vmin=0, vmax=1)
    ax.add_collection(
        LineCollection(list(strokes), colors=[(1, 1, 1, a) for a in opacity], linewidths=9 / side)
    )


def plot_hues(images: Images, pictures: np.ndarray, fractions: np.ndarray) -> None:
    """Show each picture above its histogram of hues."""
    figure, axes = _grid(2, len(pictures))
    for (top, ax), picture, bars in zip(axes.T, pictures, np.asarray(fractions), strict=True):
        top.imshow(picture / 255)
        hues = (np.arange(len(bars)) + 0.5) / len(bars)
        ax.bar(hues, bars, width=1 / len(bars), color=plt.get_cmap("hsv")(hues))
        ax.axhline(0, color="grey", linewidth=0.8)
    show(figure, "What the hue histogram keeps", images)


def plot_spreads(images: Images, tables: Mapping[str, np.ndarray]) -> None:
    """Plot the standard deviation of each column of each named table of features."""
    figure, ax = chart("feature: 144 of edges, then 25 of hue", "standard deviation (log scale)")
    for name, features in tables.items():
        ax.semilogy(np.asarray(features).std(axis=0), ".", label=name)
    ax.legend()
    show(figure, "How much each feature varies", images)


def plot_accuracies(images: Images, accuracies: Mapping[str, float]) -> None:
    """Draw each named validation accuracy as a bar."""
    figure, ax = chart("validation accuracy", "", size=(7, 2.4))
    ax.bar_label(ax.barh(list(accuracies), list(accuracies.values())), fmt="%.3f", padding=3)
    ax.set_xlim(0, 1.15 * max(accuracies.values()))
    ax.invert_yaxis()
    ax.grid(False)
    show(figure, "One network, four kinds of input", images)


def plot_mistakes(images: Images, pictures: np.ndarray, scores: np.ndarray) -> None:
    """Show, for each class, the test pictures of other classes that it claimed most surely."""
    scores = np.asarray(scores)
    ranked = np.sort(scores, axis=1)
    surest_first = np.argsort(ranked[:, -2] - ranked[:, -1])
    predicted, truth = scores.argmax(axis=1)[surest_first], images.test_labels[surest_first]
    figure, axes = _grid(3, len(CLASSES), row_height=1.2)
    for label, column in enumerate(axes.T):
        column[0].set_title(f"{CLASSES[label]}?", fontsize=10, color=WRONG)
        claimed = surest_first[(predicted == label) & (truth != label)]
        for ax, i in zip(column, claimed, strict=False):
            _bare(ax).imshow(pictures[i])
            ax.set_xlabel(CLASSES[images.test_labels[i]], fontsize=8, color=RIGHT)
    show(figure, "Its surest mistakes, with the true class under each", images)
