"""A linear classifier, trained by stochastic gradient descent (SGD) on any loss."""

import numpy as np

from .linear_svm import svm_loss_vectorized
from .softmax import softmax_loss_vectorized


class LinearClassifier:
    """Scores each class by a weighted sum of the features. A subclass supplies the loss."""

    def __init__(self, seed: int | None = None) -> None:
        self.W: np.ndarray | None = None  # (D, C), once training has begun
        self.rng = np.random.default_rng(seed)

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
        """Take `num_iters` steps on X (N, D) and y (N,), and return the loss at each step.

        A second call carries on from the weights that the first one left.
        """
        num_train, dim = X.shape
        if self.W is None:
            self.W = 0.001 * self.rng.standard_normal((dim, y.max() + 1), dtype=np.float32)

        loss_history = []
        for step in range(num_iters):
            # TODO (SGD, the batch): Draw `batch_size` examples at random; `self.rng` can help.
            # Put them in `X_batch` (batch_size, D) and their labels in `y_batch` (batch_size,).
            # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
            raise NotImplementedError("To do: SGD, the batch")
            # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

            loss, grad = self.loss(X_batch, y_batch, reg)
            loss_history.append(loss)
            grad = np.asarray(grad)  # an np.matrix would spread to W, and change what * means

            # TODO (SGD, the step): Move `self.W` one step downhill.
            # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
            raise NotImplementedError("To do: SGD, the step")
            # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

            if verbose and step % 100 == 0:
                print(f"step {step:4d} of {num_iters}: loss {loss:.4f}")

        return loss_history

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return the predicted label of each row of X (N, D), as an array of shape (N,)."""
        # TODO (predict): Put the class that scores highest for each example in `y_pred`.
        # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
        raise NotImplementedError("To do: predict")
        # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

        return y_pred

    def loss(
        self, X_batch: np.ndarray, y_batch: np.ndarray, reg: float
    ) -> tuple[float, np.ndarray]:
        """Return the loss on a batch and its gradient with respect to `self.W`."""
        raise TypeError("LinearClassifier has no loss of its own. Use Softmax or LinearSVM.")


class Softmax(LinearClassifier):
    """A linear classifier with the softmax loss."""

    def loss(
        self, X_batch: np.ndarray, y_batch: np.ndarray, reg: float
    ) -> tuple[float, np.ndarray]:
        assert self.W is not None, "train the classifier first"
        return softmax_loss_vectorized(self.W, X_batch, y_batch, reg)


class LinearSVM(LinearClassifier):
    """A linear classifier with the multiclass hinge loss."""

    def loss(
        self, X_batch: np.ndarray, y_batch: np.ndarray, reg: float
    ) -> tuple[float, np.ndarray]:
        assert self.W is not None, "train the classifier first"
        return svm_loss_vectorized(self.W, X_batch, y_batch, reg)
