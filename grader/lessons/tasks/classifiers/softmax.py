"""The softmax loss and its gradient, first with loops and then without.

    loss = mean over examples of -log(probability of the true class) + reg * sum(W * W)

Both functions take

    W    (D, C)  the weights, one column for each class
    X    (N, D)  a batch of examples, one to a row
    y    (N,)    their labels, whole numbers from 0 to C - 1
    reg          the strength of the penalty

and return `(loss, dW)`: one number, and its gradient with respect to W, of shape (D, C).
They work for any N, D and C, and leave their arguments unchanged.
"""

import numpy as np


def softmax_loss_naive(
    W: np.ndarray, X: np.ndarray, y: np.ndarray, reg: float
) -> tuple[float, np.ndarray]:
    """Return the loss and dW, taking one example at a time."""
    loss = 0.0
    dW = np.zeros_like(W)

    # TODO (the naive softmax loss): Loop over the examples and work out `loss`. Once that
    # passes its check, come back and fill in `dW` in the same loop.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    for x, label in zip(X, y, strict=True):
        scores = x @ W
        shifted = scores - scores.max()
        log_probabilities = shifted - np.log(np.exp(shifted).sum())
        loss -= log_probabilities[label]
        for j, probability in enumerate(np.exp(log_probabilities)):
            dW[:, j] += (probability - (j == label)) * x

    loss = loss / len(X) + reg * np.sum(W * W)
    dW = dW / len(X) + 2 * reg * W
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return loss, dW


def softmax_loss_vectorized(
    W: np.ndarray, X: np.ndarray, y: np.ndarray, reg: float
) -> tuple[float, np.ndarray]:
    """Return the same loss and dW as `softmax_loss_naive`, with no loop."""
    # TODO (the vectorized softmax loss): Work out `loss` and `dW` for the whole batch at once.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    true_class = np.arange(len(X)), y
    scores = X @ W
    shifted = scores - scores.max(axis=1, keepdims=True)
    log_probabilities = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    loss = -log_probabilities[true_class].mean() + reg * np.sum(W * W)

    dscores = np.exp(log_probabilities)
    dscores[true_class] -= 1
    dW = X.T @ (dscores / len(X)) + 2 * reg * W
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return loss, dW
