"""What the plots of all the notebooks share."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .data_utils import Data, Images

RIGHT, WRONG = "#0072b2", "#d55e00"  # distinct to colour-blind readers too


def show(figure: Figure, title: str, data: Data | Images | None = None) -> None:
    """Give a figure its title and show it, with a warning if it comes from the stand-in."""
    figure.suptitle(title)
    if data is not None and data.stand_in:
        figure.supxlabel("Generated stand-in data, not CIFAR-10", color=WRONG, weight="bold")
    plt.show()


def chart(xlabel: str, ylabel: str, size: tuple[float, float] = (7, 3.6)) -> tuple[Figure, Axes]:
    """Start a figure with one pair of labelled axes."""
    figure, ax = plt.subplots(figsize=size, layout="constrained")
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(alpha=0.25)
    return figure, ax


def plot_curves(
    x: np.ndarray, curves: Mapping[str, Sequence[float]], xlabel: str, ylabel: str, title: str
) -> None:
    """Plot each named curve against x. Places where one is inf or nan are marked in red."""
    figure, ax = chart(xlabel, ylabel)
    for name, curve in curves.items():
        values = np.ravel(np.asarray(curve, float))
        ax.plot(x, values, label=name, linewidth=2)
        broken = x[~np.isfinite(values)]
        if broken.size:
            ax.plot(broken, np.zeros_like(broken), "rx", label=f"{name}: inf or nan")
    ax.legend()
    show(figure, title)
