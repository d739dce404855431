"""The probe for the search, with its made-up classifiers."""

from itertools import product
from typing import Any

import numpy as np

from ...loading import load
from ...wire import flatten


def record_search(case: dict[str, Any]) -> Any:
    """Probe: search with classifiers whose answers are looked up by their last settings.

    Each example is a row of the identity matrix, so it is known wherever it turns up.
    """
    pairs = list(product(case["learning_rates"], case["regs"]))
    labels, split = case["y"], case["num_train"]
    examples = np.eye(len(labels))
    made, trainings, weights = [], [], []

    class Classifier:
        def __init__(self, seed: int | None = None) -> None:
            self.W: Any = None
            self.runs: list[dict[str, Any]] = []
            made.append(self)

        def train(
            self,
            X: np.ndarray,
            y: np.ndarray,
            learning_rate: float = 1e-3,
            reg: float = 1e-5,
            num_iters: int = 100,
            batch_size: int = 200,
            verbose: bool = False,
        ) -> list[float]:
            if not isinstance(self, Classifier):
                raise TypeError("make_classifier must be called, with no arguments, before train")
            pair = float(learning_rate), float(reg)
            rows = np.argmax(X, axis=1)
            run = {
                "pair": pair,
                "budget": [int(num_iters), int(batch_size)],
                "fresh": self.W is None,
                "saw_validation": bool(np.any(X[:, split:])),
                "saw_all": set(rows) >= set(range(split)),
                "own_labels": np.array_equal(labels[rows], y),
            }
            known = next((each for each in (pair, pair[::-1]) if each in pairs), pairs[0])
            self.W = np.eye(10)[case["guesses"][pairs.index(known)]]
            self.runs.append(run)
            trainings.append(run)
            weights.append(self.W)
            return [1.0] * num_iters

        def loss(self, X: np.ndarray, y: np.ndarray, reg: float) -> tuple[float, np.ndarray]:
            return 1.0, np.zeros_like(self.W)

        def predict(self, X: np.ndarray) -> np.ndarray:
            return np.nonzero(self.W[np.nonzero(X)[1]])[1]

    # A search may copy its best by pickling it, and pickle finds a class by its name.
    Classifier.__qualname__, globals()["Classifier"] = "Classifier", Classifier
    data = examples[:split], labels[:split], examples[split:], labels[split:]
    results, best = load("search").grid_search(
        Classifier, *data, list(case["learning_rates"]), list(case["regs"]), *case["budget"]
    )
    # The best is known by its weights, since a search may copy them into a new classifier.
    W: Any = best.W if isinstance(best, Classifier) else None
    chosen = (run for run, own in zip(trainings, weights, strict=True) if np.array_equal(own, W))
    return {
        "trainings": trainings[:200],
        "results": flatten(list(results.items())) if isinstance(results, dict) else None,
        "best": next(chosen, None),
        "overwritten": best.runs[:-1][:200] if any(best is one for one in made) else [],
    }
