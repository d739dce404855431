"""The layers from which a network is built.

A layer is a pair of functions:

    out, cache = layer_forward(x, ...)      `cache` keeps what the way back will need
    dx, ... = layer_backward(dout, cache)   `dout` is the gradient of the loss with respect to `out`

The gradient with respect to an array is named with a d in front, and has that array's shape.
Every function works for any sizes, and leaves its arguments unchanged.
"""

import numpy as np


def affine_forward(x: np.ndarray, w: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, tuple]:
    """Multiply each example by `w` and add `b`. Return `out` (N, M) and the cache.

    x  (N, ...)  N examples of any shape, such as (N, 3, 32, 32), with D numbers in each
    w  (D, M)    the weights, which take an example as one row of D numbers
    b  (M,)      the biases
    """
    # TODO (the affine layer, forward): Work out `out`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    raise NotImplementedError("To do: the affine layer, forward")
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    cache = (x, w, b)
    return out, cache


def affine_backward(dout: np.ndarray, cache: tuple) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Given `dout` (N, M), return `dx`, `dw` and `db`, with the shapes of x, w and b."""
    x, w, b = cache

    # TODO (the affine layer, backward): Work out `dx`, `dw` and `db`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    raise NotImplementedError("To do: the affine layer, backward")
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return dx, dw, db


def relu_forward(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `out`, which is x with 0 for each negative entry, and the cache. x has any shape."""
    # TODO (ReLU, forward): Work out `out`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    raise NotImplementedError("To do: ReLU, forward")
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    cache = x
    return out, cache


def relu_backward(dout: np.ndarray, cache: np.ndarray) -> np.ndarray:
    """Given `dout`, return `dx`. Both have the shape of x."""
    x = cache

    # TODO (ReLU, backward): Work out `dx`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    raise NotImplementedError("To do: ReLU, backward")
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return dx


def softmax_loss(x: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the mean cross-entropy of a batch, with no penalty, and its gradient `dx` (N, C).

    x  (N, C)  the scores, which may be very large
    y  (N,)    the labels, whole numbers from 0 to C - 1
    """
    # TODO (the softmax loss layer): Work out `loss` and `dx`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    raise NotImplementedError("To do: the softmax loss layer")
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return loss, dx
