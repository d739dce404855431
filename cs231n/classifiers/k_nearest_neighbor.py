"""The k-nearest-neighbour classifier, and cross-validation to choose its k.

The three distance methods take X, of shape (num_test, D), and return `dists`, of shape
(num_test, num_train), where

    dists[i, j] = the Euclidean distance, root included, from X[i] to self.X_train[j]

Everything here works for any sizes and any number of classes, and leaves its arguments
unchanged. Any NumPy function is allowed, `np.linalg.norm` too. A comprehension, `map` or
`np.apply_along_axis` counts as a loop.
"""

from collections.abc import Callable, Sequence

import numpy as np


class KNearestNeighbor:
    """Labels an example by a vote among the k training examples that are nearest to it."""

    def train(self, X: np.ndarray, y: np.ndarray) -> None:
        """Remember the examples X (num_train, D) and their labels y (num_train,)."""
        # Squared distances between images run to nine digits, and float32 holds only seven.
        self.X_train = np.asarray(X, dtype=np.float64)
        self.y_train = np.asarray(y)

    def predict(self, X: np.ndarray, k: int = 1, num_loops: int = 0) -> np.ndarray:
        """Return a label for each row of X, by the distance method that has `num_loops` loops."""
        methods = {
            0: self.compute_distances_no_loops,
            1: self.compute_distances_one_loop,
            2: self.compute_distances_two_loops,
        }
        if num_loops not in methods:
            raise ValueError(f"num_loops must be 0, 1 or 2, not {num_loops!r}.")
        dists = methods[num_loops](np.asarray(X, dtype=np.float64))
        return self.predict_labels(np.asarray(dists), k=k)

    def compute_distances_two_loops(self, X: np.ndarray) -> np.ndarray:
        """Return `dists`, taking one pair of examples at a time."""
        num_test, num_train = len(X), len(self.X_train)
        dists = np.zeros((num_test, num_train))
        for i in range(num_test):
            for j in range(num_train):
                # TODO (distances with two loops): Fill in dists[i, j], with no further loop.
                # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
                raise NotImplementedError("To do: distances with two loops")
                # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

        return dists

    def compute_distances_one_loop(self, X: np.ndarray) -> np.ndarray:
        """Return `dists`, taking one row of X at a time."""
        num_test, num_train = len(X), len(self.X_train)
        dists = np.zeros((num_test, num_train))
        for i in range(num_test):
            # TODO (distances with one loop): Fill in the whole of row i, with no further loop.
            # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
            raise NotImplementedError("To do: distances with one loop")
            # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

        return dists

    def compute_distances_no_loops(self, X: np.ndarray) -> np.ndarray:
        """Return `dists`, with no loop and no array of shape (num_test, num_train, D)."""
        # TODO (distances with no loop): Work out `dists` from a matrix product and two sums.
        # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
        raise NotImplementedError("To do: distances with no loop")
        # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

        return dists

    def predict_labels(self, dists: np.ndarray, k: int = 1) -> np.ndarray:
        """Return, for each row of `dists`, the commonest label among its k nearest: (num_test,).

        If several labels are equally common, the smallest of them wins. Labels are whole numbers
        from 0 up. Of two training examples at the very same distance, either may count as nearer.
        """
        num_test = len(dists)
        y_pred = np.zeros(num_test, dtype=int)
        for i in range(num_test):
            # TODO (the vote): Find the labels of the k nearest, and put the winner in y_pred[i].
            # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
            raise NotImplementedError("To do: the vote")
            # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

        return y_pred


def cross_validate(
    make_classifier: Callable[[], KNearestNeighbor],
    X: np.ndarray,
    y: np.ndarray,
    k_choices: Sequence[int],
    num_folds: int = 5,
) -> tuple[dict[int, list[float]], int]:
    """Measure each k on each fold of X (N, D) and y (N,), after training on all the other folds.

    The folds are equal runs of consecutive rows: N is a multiple of `num_folds`, and nothing is
    shuffled. `make_classifier()` gives a new classifier. Return `(k_to_accuracies, best_k)`:

        k_to_accuracies  maps each k to a list with the accuracy on each fold, in order,
                         each a fraction from 0 to 1
        best_k           the k whose mean accuracy is highest; if several are, any of them
    """
    k_to_accuracies: dict[int, list[float]] = {k: [] for k in k_choices}

    # TODO (cross-validation): Fill in `k_to_accuracies`, using each classifier's `train` and
    # `predict`. Then work out `best_k`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    raise NotImplementedError("To do: cross-validation")
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return k_to_accuracies, best_k
