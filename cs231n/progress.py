"""Say how a search is getting on, and what it found."""

import itertools
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

# (learning_rate, reg) -> (training accuracy, validation accuracy)
Results = Mapping[tuple[float, float], tuple[float, float]]


def with_progress(kind: type, total: int) -> Callable[[], Any]:
    """Return a `make_classifier` whose classifiers print a line when they have been trained.

    All get the same seed, so that they differ by their settings and not by luck.
    """
    count = itertools.count(1)

    class Reporting(kind):
        def train(
            self, X: Any, y: Any, learning_rate: float, reg: float, *rest: Any, **named: Any
        ) -> list[float]:
            start = time.perf_counter()
            with np.errstate(all="ignore"):  # a search is meant to try settings that blow up
                losses = super().train(X, y, learning_rate, reg, *rest, **named)
            last = np.squeeze(losses[-1])
            outcome = f"last loss {last:.3f}" if np.isfinite(last) else "blew up"
            print(
                f"{next(count):2d} of {total}:  learning_rate {learning_rate:<8g} reg {reg:<8g} "
                f"{outcome}  ({time.perf_counter() - start:.1f} s)",
                flush=True,
            )
            return losses

    return lambda: Reporting(seed=0)


def print_settings(results: Results, num_iters: int, batch_size: int) -> None:
    """Print the settings at the top of a finished search, as lines to paste."""
    top = max(results, key=lambda pair: results[pair][1])
    print(f"Validation accuracy {results[top][1]:.3f} came from:\n")
    print(f"learning_rate = {top[0]:g}\nreg = {top[1]:g}")
    print(f"num_iters = {num_iters}\nbatch_size = {batch_size}\n")
    for name, value, tried in zip(
        ("learning rate", "reg"), top, zip(*results, strict=True), strict=True
    ):
        if value == max(tried):
            print(f"That is the largest {name} you tried. A larger one may do better.")
        elif value == min(tried) > 0:
            print(f"That is the smallest {name} you tried. A smaller one may do better.")
