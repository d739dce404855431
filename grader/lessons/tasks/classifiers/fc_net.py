"""Fully connected networks: affine layers with a ReLU between each two, and the softmax loss.

A network keeps its parameters in the dictionary `self.params`, numbered from 1:

    "W1", "W2", ...  (inputs, outputs)  drawn from a normal distribution with mean 0 and standard
                                        deviation `weight_scale`, by np.random.randn or .normal
    "b1", "b2", ...  (outputs,)         zeros

    loss = mean cross-entropy + 0.5 * reg * (the sum of the squares of all the weights)

The biases are not penalized. `loss(X)` returns the scores (N, C) of a batch X (N, ...).
`loss(X, y)` returns `(loss, grads)`, where `grads` has the same keys and shapes as `self.params`.
"""

from typing import Any

import numpy as np

from ..layer_utils import affine_relu_backward, affine_relu_forward
from ..layers import affine_backward, affine_forward, relu_backward, relu_forward, softmax_loss


class TwoLayerNet:
    """X -> affine -> ReLU -> affine -> scores."""

    def __init__(
        self,
        input_dim: int = 3 * 32 * 32,
        hidden_dim: int = 100,
        num_classes: int = 10,
        weight_scale: float = 1e-3,
        reg: float = 0.0,
    ) -> None:
        self.params: dict[str, np.ndarray] = {}
        self.reg = reg

        # TODO (the two-layer net's parameters): Put "W1", "b1", "W2" and "b2" in `self.params`.
        # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
        self.params["W1"] = weight_scale * np.random.randn(input_dim, hidden_dim)
        self.params["b1"] = np.zeros(hidden_dim)
        self.params["W2"] = weight_scale * np.random.randn(hidden_dim, num_classes)
        self.params["b2"] = np.zeros(num_classes)
        # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    def loss(self, X: np.ndarray, y: np.ndarray | None = None) -> Any:
        """Return the scores or, given the labels y (N,), the loss and its gradients."""
        # TODO (the two-layer net, forward): Work out `scores`, and keep each layer's cache.
        # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
        W1, b1, W2, b2 = (self.params[name] for name in ("W1", "b1", "W2", "b2"))
        a, first_cache = affine_forward(X, W1, b1)
        h, relu_cache = relu_forward(a)
        scores, second_cache = affine_forward(h, W2, b2)
        # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

        if y is None:
            return scores

        grads = {}
        # TODO (the two-layer net, backward): Work out `loss`, and fill in `grads`.
        # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
        loss, dscores = softmax_loss(scores, y)
        loss += 0.5 * self.reg * (np.sum(W1 * W1) + np.sum(W2 * W2))

        dh, dW2, grads["b2"] = affine_backward(dscores, second_cache)
        da = relu_backward(dh, relu_cache)
        _, dW1, grads["b1"] = affine_backward(da, first_cache)
        grads["W1"] = dW1 + self.reg * W1
        grads["W2"] = dW2 + self.reg * W2
        # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

        return loss, grads


class FullyConnectedNet:
    """X -> (affine -> ReLU) for each size in `hidden_dims` -> affine -> scores."""

    def __init__(
        self,
        hidden_dims: list[int],
        input_dim: int = 3 * 32 * 32,
        num_classes: int = 10,
        reg: float = 0.0,
        weight_scale: float = 1e-2,
        dtype: type = np.float32,
    ) -> None:
        self.params: dict[str, np.ndarray] = {}
        self.reg = reg
        self.num_layers = len(hidden_dims) + 1  # the affine ones
        self.dtype = dtype  # float32 is faster; a gradient check needs float64

        # TODO (the deep net's parameters): Put the weights and biases of every layer in
        # `self.params`. Leave the list `hidden_dims` as it is.
        # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
        sizes = [input_dim, *hidden_dims, num_classes]
        for i in range(1, self.num_layers + 1):
            self.params[f"W{i}"] = weight_scale * np.random.randn(sizes[i - 1], sizes[i])
            self.params[f"b{i}"] = np.zeros(sizes[i])
        # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

        self.params = {name: np.asarray(value, dtype) for name, value in self.params.items()}

    def loss(self, X: np.ndarray, y: np.ndarray | None = None) -> Any:
        """Return the scores or, given the labels y (N,), the loss and its gradients."""
        X = np.asarray(X, self.dtype)

        # TODO (the deep net, forward): Work out `scores`, and keep each layer's cache.
        # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
        params, last = self.params, self.num_layers
        h, caches = X, {}
        for i in range(1, last):
            h, caches[i] = affine_relu_forward(h, params[f"W{i}"], params[f"b{i}"])
        scores, caches[last] = affine_forward(h, params[f"W{last}"], params[f"b{last}"])
        # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

        if y is None:
            return scores

        grads = {}
        # TODO (the deep net, backward): Work out `loss`, and fill in `grads`.
        # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
        loss, dscores = softmax_loss(scores, y)
        dh, grads[f"W{last}"], grads[f"b{last}"] = affine_backward(dscores, caches[last])
        for i in reversed(range(1, last)):
            dh, grads[f"W{i}"], grads[f"b{i}"] = affine_relu_backward(dh, caches[i])

        for i in range(1, last + 1):
            W = params[f"W{i}"]
            loss += 0.5 * self.reg * np.sum(W * W)
            grads[f"W{i}"] += self.reg * W
        # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

        return loss, grads
