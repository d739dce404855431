"""The multiclass SVM loss and its gradient, first with loops and then without.

    loss = mean over examples of the sum, over the wrong classes j, of
           max(0, score of j - score of the true class + 1)          + reg * sum(W * W)

Both functions take

    W    (D, C)  the weights, one column for each class
    X    (N, D)  a batch of examples, one to a row
    y    (N,)    their labels, whole numbers from 0 to C - 1
    reg          the strength of the penalty

and return `(loss, dW)`: one number, and its gradient with respect to W, of shape (D, C).
They work for any N, D and C, and leave their arguments unchanged.
"""

import numpy as np


def svm_loss_naive(
    W: np.ndarray, X: np.ndarray, y: np.ndarray, reg: float
) -> tuple[float, np.ndarray]:
    """Return the loss and dW, taking one example and one class at a time."""
    loss = 0.0
    dW = np.zeros_like(W)

    # TODO (the naive SVM loss): Loop over the examples and the classes, and work out `loss`.
    # Once that passes its check, come back and fill in `dW` in the same loops.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    for x, label in zip(X, y, strict=True):
        scores = x @ W
        for j, margin in enumerate(scores - scores[label] + 1):
            if j != label and margin > 0:
                loss += margin
                dW[:, j] += x
                dW[:, label] -= x

    loss = loss / len(X) + reg * np.sum(W * W)
    dW = dW / len(X) + 2 * reg * W
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return loss, dW


def svm_loss_vectorized(
    W: np.ndarray, X: np.ndarray, y: np.ndarray, reg: float
) -> tuple[float, np.ndarray]:
    """Return the same loss and dW as `svm_loss_naive`, with no loop."""
    # TODO (the vectorized SVM loss): Work out `loss` and `dW` for the whole batch at once.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    true_class = np.arange(len(X)), y
    scores = X @ W
    margins = np.maximum(0, scores - scores[true_class][:, np.newaxis] + 1)
    margins[true_class] = 0
    loss = margins.sum() / len(X) + reg * np.sum(W * W)

    dscores = (margins > 0).astype(W.dtype)
    dscores[true_class] = -dscores.sum(axis=1)
    dW = X.T @ (dscores / len(X)) + 2 * reg * W
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return loss, dW
