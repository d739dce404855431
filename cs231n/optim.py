"""Update rules: ways to turn a gradient into a step.

Every rule is called once a step for each array of parameters:

    next_w, config = rule(w, dw, config)

`dw` has the shape of `w`. The dictionary `config` holds the rule's settings, and whatever the rule
must remember until the next step. A rule may change `w` in place.
"""

import numpy as np


def sgd(w: np.ndarray, dw: np.ndarray, config: dict | None = None) -> tuple[np.ndarray, dict]:
    """Step straight downhill."""
    if config is None:
        config = {}
    config.setdefault("learning_rate", 1e-2)

    next_w = w - config["learning_rate"] * dw
    return next_w, config


def sgd_momentum(
    w: np.ndarray, dw: np.ndarray, config: dict | None = None
) -> tuple[np.ndarray, dict]:
    """Let the gradient change a velocity, and move by the velocity."""
    if config is None:
        config = {}
    config.setdefault("learning_rate", 1e-2)
    config.setdefault("momentum", 0.9)  # the share of the velocity that outlasts a step
    v = config.get("velocity", np.zeros_like(w))

    # TODO (momentum): Update the velocity `v`, and work out `next_w`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    raise NotImplementedError("To do: momentum")
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    config["velocity"] = v
    return next_w, config


def rmsprop(w: np.ndarray, dw: np.ndarray, config: dict | None = None) -> tuple[np.ndarray, dict]:
    """Divide each weight's step by the recent size of its gradient."""
    if config is None:
        config = {}
    config.setdefault("learning_rate", 1e-2)
    config.setdefault("decay_rate", 0.99)
    config.setdefault("epsilon", 1e-8)
    config.setdefault("cache", np.zeros_like(w))  # the running mean of the squared gradient

    # TODO (RMSProp): Update `config["cache"]`, and work out `next_w`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    raise NotImplementedError("To do: RMSProp")
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return next_w, config


def adam(w: np.ndarray, dw: np.ndarray, config: dict | None = None) -> tuple[np.ndarray, dict]:
    """Divide a running mean of the gradient by its recent size, correcting both for their start."""
    if config is None:
        config = {}
    config.setdefault("learning_rate", 1e-3)
    config.setdefault("beta1", 0.9)
    config.setdefault("beta2", 0.999)
    config.setdefault("epsilon", 1e-8)
    config.setdefault("m", np.zeros_like(w))  # the running mean of the gradient
    config.setdefault("v", np.zeros_like(w))  # the running mean of its square
    config.setdefault("t", 0)  # the number of steps taken so far

    # TODO (Adam): Update "t", "m" and "v" in `config`, and work out `next_w`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    raise NotImplementedError("To do: Adam")
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return next_w, config
