"""The search for a good learning rate and penalty."""

from collections.abc import Callable, Sequence

import numpy as np

from .linear_classifier import LinearClassifier


def grid_search(
    make_classifier: Callable[[], LinearClassifier],
    X_train: np.ndarray,
    y_train: np.ndarray,
    X_val: np.ndarray,
    y_val: np.ndarray,
    learning_rates: Sequence[float],
    regs: Sequence[float],
    num_iters: int = 1000,
    batch_size: int = 200,
) -> tuple[dict[tuple[float, float], tuple[float, float]], LinearClassifier | None]:
    """Train a classifier for every pair of a learning rate and a penalty strength.

    `make_classifier()` gives a new, untrained classifier. Return `(results, best)`:

        results  maps (learning_rate, reg) to (training accuracy, validation accuracy),
                 each a fraction from 0 to 1
        best     the trained classifier with the highest validation accuracy
    """
    results: dict[tuple[float, float], tuple[float, float]] = {}
    best = None

    # TODO (the search): Try every pair, training for `num_iters` steps of `batch_size`
    # examples. Fill in `results` and keep `best`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    best_accuracy = -1.0
    for learning_rate in learning_rates:
        for reg in regs:
            classifier = make_classifier()
            classifier.train(X_train, y_train, learning_rate, reg, num_iters, batch_size)
            train_accuracy = float(np.mean(classifier.predict(X_train) == y_train))
            val_accuracy = float(np.mean(classifier.predict(X_val) == y_val))
            results[learning_rate, reg] = train_accuracy, val_accuracy
            if val_accuracy > best_accuracy:
                best, best_accuracy = classifier, val_accuracy
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return results, best
