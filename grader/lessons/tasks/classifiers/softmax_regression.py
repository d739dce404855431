"""Softmax regression, one small function at a time.

N is the number of examples, D of features and C of classes. Every function works for any N, D
and C, and leaves its arguments unchanged. Logs are natural ones. A function may call any other
in this file.
"""

import numpy as np


def sigmoid(z: np.ndarray) -> np.ndarray:
    """Return the sigmoid of each entry of z, in an array of the same shape."""
    # TODO (sigmoid): Squash each score into a probability.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    return 1 / (1 + np.exp(-z))
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def logistic_cost(h: np.ndarray, y: np.ndarray) -> float:
    """Return the mean logistic cost, as one number.

    h  (N,)  each example's predicted probability of "yes", strictly between 0 and 1
    y  (N,)  the truth: 1 for "yes", 0 for "no"
    """
    # TODO (the logistic cost): Work out each example's cost, then their mean.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    return np.mean(-y * np.log(h) - (1 - y) * np.log(1 - h))
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def append_ones(X: np.ndarray) -> np.ndarray:
    """Return X, of shape (N, D), with a column of ones after its last: shape (N, D + 1)."""
    # TODO (the column of ones): Build a new, wider array.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    return np.column_stack([X, np.ones(len(X))])
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def class_scores(X: np.ndarray, W: np.ndarray) -> np.ndarray:
    """Return every example's score for every class, of shape (N, C).

    X  (N, D)  the examples, one to a row
    W  (D, C)  the weights, one column for each class
    """
    # TODO (the scores): Score all the examples with all the classifiers at once.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    return X @ W
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def softmax(scores: np.ndarray, axis: int = -1) -> np.ndarray:
    """Return probabilities of the same shape as `scores`, which add up to 1 along `axis`.

    `scores` is a vector or a matrix, and its entries may be very large.
    """
    # TODO (softmax): Shift, exponentiate and normalize, all along `axis`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    powers = np.exp(scores - scores.max(axis=axis, keepdims=True))
    return powers / powers.sum(axis=axis, keepdims=True)
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def one_hot(y: np.ndarray, num_classes: int) -> np.ndarray:
    """Return an (N, num_classes) array of zeros, with a 1 in each row at that example's label.

    y  (N,)  labels, whole numbers from 0 to num_classes - 1; some may not occur
    """
    # TODO (one-hot labels): Turn each label into a row.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    return np.eye(num_classes)[y]
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def cross_entropy_one_hot(P: np.ndarray, Y: np.ndarray) -> float:
    """Return the mean cross-entropy, as one number.

    P  (N, C)  the predicted probabilities, all above 0
    Y  (N, C)  the one-hot labels
    """
    # TODO (cross-entropy, written out): Add up over the classes, and average over the examples.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    return -np.sum(Y * np.log(P), axis=1).mean()
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def log_softmax(scores: np.ndarray, axis: int = -1) -> np.ndarray:
    """Return the logs of the softmax along `axis`, finite however far apart the scores are."""
    # TODO (log_softmax): Go from scores to logs without working out the probabilities.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    shifted = scores - scores.max(axis=axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=axis, keepdims=True))
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def nll_loss(log_P: np.ndarray, y: np.ndarray) -> float:
    """Return the mean negative log-likelihood of the labels, as one number.

    log_P  (N, C)  the logs of the predicted probabilities
    y      (N,)    the labels
    """
    # TODO (nll_loss): Only one entry of each row counts.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    return -log_P[np.arange(len(y)), y].mean()
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def cross_entropy(scores: np.ndarray, y: np.ndarray) -> float:
    """Return the mean cross-entropy, as one number, finite however far apart the scores are.

    scores  (N, C)  raw scores, not probabilities
    y       (N,)    the labels
    """
    # TODO (cross_entropy): Build it from what you have already written.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    return nll_loss(log_softmax(scores, axis=1), y)
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def score_gradient(scores: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the gradient of `cross_entropy(scores, y)` with respect to the scores: (N, C)."""
    # TODO (the gradient): Find the slope of the mean cost with respect to each score.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    return (softmax(scores, axis=1) - one_hot(y, scores.shape[1])) / len(y)
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def gradient_descent(
    X: np.ndarray, y: np.ndarray, num_classes: int, learning_rate: float, epochs: int
) -> tuple[np.ndarray, list[float]]:
    """Train from zero weights, with one step on all of X, of shape (N, D), in each epoch.

    Return `(W, costs)`: the final weights, of shape (D, num_classes), and a list with one
    cross-entropy for each epoch, measured before that epoch's step.
    """
    W = np.zeros((X.shape[1], num_classes))
    costs: list[float] = []

    # TODO (gradient descent): In each epoch, record the cost, then move W downhill.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    for _ in range(epochs):
        scores = class_scores(X, W)
        costs.append(cross_entropy(scores, y))
        W -= learning_rate * X.T @ score_gradient(scores, y)
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return W, costs
