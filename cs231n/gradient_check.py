"""Test a gradient by nudging one weight at a time and watching the loss."""

from collections.abc import Callable

import numpy as np

Loss = Callable[[np.ndarray], float]


def numerical_slope(f: Loss, x: np.ndarray, index: tuple[int, ...], h: float = 1e-5) -> float:
    """Estimate the derivative of f with respect to x[index], from a step of h to either side."""
    # In float32, a change as small as h would be lost in rounding.
    above, below = x.astype(np.float64), x.astype(np.float64)
    above[index] += h
    below[index] -= h
    return float(np.squeeze(f(above) - f(below))) / (2 * h)


def relative_error(a: float, b: float) -> float:
    """Return |a - b| / (|a| + |b|): 0 for equal numbers, and 1 at the most."""
    return 0.0 if a == b else abs(a - b) / (abs(a) + abs(b))


def grad_check_sparse(
    f: Loss, x: np.ndarray, analytic_grad: np.ndarray, num_checks: int = 10, h: float = 1e-5
) -> list[tuple[float, float]]:
    """Compare `analytic_grad` with the slope of f at a few entries of x, the same few each time.

    Print a line for each entry, and return the (numerical, analytic) pairs.
    """
    analytic_grad = np.asarray(analytic_grad)
    if analytic_grad.shape != x.shape:
        raise ValueError(f"The gradient has shape {analytic_grad.shape}, but needs {x.shape}.")

    pairs = []
    print(f"{'entry':>12} {'numerical':>13} {'analytic':>13} {'relative error':>16}")
    for position in np.random.default_rng(0).permutation(x.size)[:num_checks]:
        index = tuple(map(int, np.unravel_index(position, x.shape)))
        numerical, analytic = numerical_slope(f, x, index, h), float(analytic_grad[index])
        error = relative_error(numerical, analytic)
        print(f"{index!s:>12} {numerical:13.6f} {analytic:13.6f} {error:16.1e}")
        pairs.append((numerical, analytic))
    return pairs
