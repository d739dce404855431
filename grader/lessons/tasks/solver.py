"""The training loop, for any model and any update rule. There is nothing to write here."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from . import optim


@dataclass(eq=False, repr=False)
class Solver:
    """Trains a model on random batches, and records how it went.

    The model has a dictionary `params`. Its `loss(X)` returns the scores, and its `loss(X, y)` the
    loss and a dictionary of gradients. `data` holds "X_train" and "y_train", and also "X_val" and
    "y_val" if accuracies are to be measured along the way.
    """

    model: Any
    data: Mapping[str, Any]
    _: KW_ONLY
    update_rule: str = "sgd"  # a function in optim.py
    optim_config: Mapping[str, float] = field(default_factory=dict)  # its settings
    batch_size: int = 100
    num_epochs: int = 10  # an epoch is as many examples as the training set holds
    num_iters: int | None = None  # a number of steps, in place of `num_epochs`
    falling_rate: bool = False  # lower the learning rate in a straight line, to 0 at the end
    lr_decay: float = 1.0  # multiply the learning rate by this after each epoch
    seed: int | None = None  # for drawing the batches
    check_every: int | None = None  # steps between measurements; an epoch unless given
    num_train_samples: int | None = 1000  # measure on this many examples; None for all
    num_val_samples: int | None = None
    keep_best: bool = True  # end with the parameters that measured best, not with the last ones
    verbose: bool = True  # print each measurement, and the loss every `print_every` steps
    print_every: int | None = None

    def __post_init__(self) -> None:
        if not hasattr(optim, self.update_rule):
            raise ValueError(f"optim.py has no update rule named {self.update_rule!r}.")
        self.rng = np.random.default_rng(self.seed)
        self.loss_history: list[float] = []  # one for each step
        self.checked_at: list[int] = []  # the steps after which the two accuracies were measured
        self.train_acc_history: list[float] = []
        self.val_acc_history: list[float] = []
        self.best_val_acc = 0.0
        self.best_params: dict[str, np.ndarray] = {}

    def train(self) -> None:
        """Train the model. If the gradients become inf or nan, stop there."""
        X, y, params = self.data["X_train"], self.data["y_train"], self.model.params
        rule, batch_size = getattr(optim, self.update_rule), int(self.batch_size)
        epoch = max(len(X) // batch_size, 1)
        steps = int(self.num_epochs * epoch if self.num_iters is None else self.num_iters)
        rate = rule(np.zeros(1), np.zeros(1), dict(self.optim_config))[1]["learning_rate"]
        configs = {name: dict(self.optim_config) for name in params}
        # On float32 data the parameters are kept in float32 too, which is twice as fast.
        dtype = np.result_type(X[:1].dtype, np.float32)
        params.update({name: np.asarray(w, dtype) for name, w in params.items()})

        for step in range(steps):
            chosen = self.rng.integers(len(X), size=batch_size)
            left = 1 - step / steps if self.falling_rate else 1
            with np.errstate(all="ignore"):  # a rate that is too large overflows
                loss, grads = self.model.loss(X[chosen], y[chosen])
                for name in params.keys() & grads.keys():
                    configs[name]["learning_rate"] = rate * left * self.lr_decay ** (step // epoch)
                    next_w, configs[name] = rule(params[name], grads[name], configs[name])
                    params[name] = np.asarray(next_w, dtype)
            self.loss_history.append(float(loss))

            done = step + 1
            if self.print_every and done % self.print_every == 0:
                self._say(f"step {done:5d} of {steps}:  loss {loss:.3f}")
            # The loss alone may be inf, from the log of 0, while the gradients are still right.
            if not np.isfinite(loss) and not all(np.isfinite(g).all() for g in grads.values()):
                self._say(f"The loss became {loss} at step {done}. Try a smaller learning rate.")
                break
            if "X_val" in self.data and (done % (self.check_every or epoch) == 0 or done == steps):
                self._measure(done, steps)

        if self.keep_best:
            params.update(self.best_params)

    def check_accuracy(
        self, X: np.ndarray, y: np.ndarray, num_samples: int | None = None, batch_size: int = 100
    ) -> float:
        """Return the model's accuracy on X, or on its first `num_samples` examples."""
        count = min(len(X), num_samples or len(X))
        right = 0
        for start in range(0, count, batch_size):
            rows = slice(start, min(start + batch_size, count))
            with np.errstate(all="ignore"):
                right += int(np.sum(np.argmax(self.model.loss(X[rows]), axis=1) == y[rows]))
        return right / count

    def _measure(self, done: int, steps: int) -> None:
        data = self.data
        train = self.check_accuracy(data["X_train"], data["y_train"], self.num_train_samples)
        val = self.check_accuracy(data["X_val"], data["y_val"], self.num_val_samples)
        self.checked_at.append(done)
        self.train_acc_history.append(train)
        self.val_acc_history.append(val)
        if val > self.best_val_acc:
            self.best_val_acc = val
            self.best_params = {name: w.copy() for name, w in self.model.params.items()}
        self._say(
            f"step {done:5d} of {steps}:  accuracy {train:.3f} training, {val:.3f} validation"
        )

    def _say(self, line: str) -> None:
        if self.verbose:
            print(line, flush=True)
