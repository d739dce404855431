"""The final settings, and the one seeded training run that measures them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

SEED = 231
MAX_STEPS = 2_000
MAX_EXAMPLES = 200_000
ACCURACY_SCALE = 0.30, 0.37  # no points at the first test accuracy, all of them at the second


@dataclass(frozen=True)
class Settings:
    learning_rate: float
    reg: float
    num_iters: int
    batch_size: int


@dataclass(frozen=True)
class Outcome:
    accuracy: float
    diverged: bool
    estimate: bool = False  # made with the student's own code
    stand_in: bool = False  # made on generated images
    settings: dict[str, float] = field(default_factory=dict, hash=False)  # as the student gave them
    scale: Sequence[float] = field(default=ACCURACY_SCALE, hash=False)  # for no points, and for all


def measure(classifier: Any, train: Any, test: Any, settings: Settings) -> tuple[float, bool]:
    """Train on one (X, y) pair. Return the accuracy on the other, and whether the loss blew up."""
    (X, y), right = test, 0
    with np.errstate(all="ignore"):
        losses = classifier.train(*train, **asdict(settings))
        for start in range(0, len(y), 200):
            scores = X[start : start + 200] @ classifier.W
            true = scores[np.arange(len(scores)), y[start : start + 200], np.newaxis]
            right += int(np.sum((scores < true).sum(axis=1) == scores.shape[1] - 1))
        diverged = not np.mean(losses[-10:]) < 1.5 * losses[0]
    return right / len(y), diverged
