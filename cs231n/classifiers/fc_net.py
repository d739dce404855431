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
        raise NotImplementedError("To do: the two-layer net's parameters")
        # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    def loss(self, X: np.ndarray, y: np.ndarray | None = None) -> Any:
        """Return the scores or, given the labels y (N,), the loss and its gradients."""
        # TODO (the two-layer net, forward): Work out `scores`, and keep each layer's cache.
        # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
        raise NotImplementedError("To do: the two-layer net, forward")
        # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

        if y is None:
            return scores

        grads = {}
        # TODO (the two-layer net, backward): Work out `loss`, and fill in `grads`.
        # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
        raise NotImplementedError("To do: the two-layer net, backward")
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
        raise NotImplementedError("To do: the deep net's parameters")
        # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

        self.params = {name: np.asarray(value, dtype) for name, value in self.params.items()}

    def loss(self, X: np.ndarray, y: np.ndarray | None = None) -> Any:
        """Return the scores or, given the labels y (N,), the loss and its gradients."""
        X = np.asarray(X, self.dtype)

        # TODO (the deep net, forward): Work out `scores`, and keep each layer's cache.
        # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
        raise NotImplementedError("To do: the deep net, forward")
        # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

        if y is None:
            return scores

        grads = {}
        # TODO (the deep net, backward): Work out `loss`, and fill in `grads`.
        # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
        raise NotImplementedError("To do: the deep net, backward")
        # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

        return loss, grads
