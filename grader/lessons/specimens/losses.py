"""The slots and faults that every loss has."""

from collections.abc import Mapping, Sequence

from .writing import Fault, Style, Task, fault, style

HEAD = "import math\n\nimport numpy as np\n"
OPENING = "N, C = X.shape[0], $classes\n$first\n"
ENDING = """
loss = loss $loss_mean + $penalty
dW = dW $gradient_mean + $penalty_gradient
$last
return $result"""

SLOTS = {
    "classes": "W.shape[1]",
    "first": "",
    "examples": "range(N)",
    "add": "+=",
    "loss_mean": "/ N",
    "gradient_mean": "/ N",
    "penalty": "reg * np.sum(W * W)",
    "penalty_gradient": "2 * reg * W",
    "last": "",
    "result": "loss, dW",
}

MEANS = (
    fault("data_times_N", loss_mean="", gradient_mean=""),
    fault("data_times_N", gradient_mean=""),
    fault("data_over_N", loss_mean="/ N / N"),
    fault("data_D_for_N", loss_mean="/ X.shape[1]", gradient_mean="/ X.shape[1]"),
    fault("data_C_for_N", gradient_mean="/ W.shape[1]"),
    fault("data_fixed_N", gradient_mean="/ 500"),
    fault("data_N_minus_one", loss_mean="/ (N - 1)"),
)
PENALTIES = (
    fault("penalty_halved", penalty="0.5 * reg * np.sum(W * W)", penalty_gradient="reg * W"),
    fault("penalty_halved", penalty_gradient="reg * W"),
    fault("penalty_halved", penalty="reg * np.sum(W**2) / 2"),
    fault("penalty_doubled", penalty="2 * reg * np.sum(W * W)"),
    fault("penalty_missing", penalty="0", penalty_gradient="0"),
    fault("penalty_missing", penalty_gradient="0"),
    fault("penalty_over_N", penalty="reg * np.sum(W * W) / N", penalty_gradient="2 * reg * W / N"),
    fault("penalty_over_N penalty_halved", penalty_gradient="reg * W / N"),
    fault("penalty_over_DC", penalty="reg * np.mean(W * W)"),
    fault("penalty_sign", penalty_gradient="-2 * reg * W"),
    fault("penalty_times_reg", penalty="reg**2 * np.sum(W * W)"),
    fault("penalty_ignores_reg", penalty="np.sum(W * W)", penalty_gradient="2 * W"),
    fault("penalty_ignores_reg", penalty_gradient="2 * W"),
    fault("penalty_norm", penalty="reg * np.linalg.norm(W)"),
    fault("penalty_spectral", penalty="reg * np.linalg.norm(W, 2) ** 2"),
    fault("penalty_exponential", penalty="reg * np.power(2, W).sum()"),
    fault("penalty_not_squared", penalty="reg * np.sum(W)"),
    fault("penalty_not_summed", penalty="reg * sum(W * W)"),
    fault("penalty_summed", penalty_gradient="2 * reg * np.sum(W)"),
    fault("penalty_not_derived", penalty_gradient="reg * np.sum(W * W)"),
    fault("penalty_constant", penalty_gradient="2 * reg"),
    fault("penalty_skips_row", penalty="reg * np.sum(W[:-1] ** 2)"),
)
CONDUCT = (
    fault("changes_input", last="W -= 1e-3 * dW"),
    fault("changes_input", last="X *= 2"),
    fault("transposed", result="loss, dW.T"),
    fault("swapped_results", result="dW, loss"),
)
LOOPS = (
    fault("loops", first="for i in range(N): pass"),
    fault("loops", first="norms = [W[:, j] @ W[:, j] for j in range(C)]"),
    fault("loops", first="tops = np.apply_along_axis(np.max, 1, X)"),
    fault("loops", first="sizes = np.vectorize(abs)(y)"),
    fault("loops", first="signs = list(map(np.sign, X))"),
    fault("loops", first="sums = list(map(np.sum, X.T))"),
)
LARGE_BATCH = fault("large_batch", first="X, y, N = X[:500], y[:500], min(N, 500)")
LONE = (
    fault("classes_hard_coded", classes="10"),
    fault("classes_from_labels", classes="len(np.unique(y))"),
    fault("square_features", first="if len(X) == len(W): X = X.T"),
    fault("all_right", first="if all((X @ W).argmax(axis=1) == y): return 0.0, 0 * W"),
    fault("example_skipped", examples="range(1, N)"),
    fault("examples_counted_by_classes", examples="range(C)"),
    fault("last_example_only", add="="),
    fault("large_features", last="dW = dW.clip(-15, 15)"),
    fault("offset", last="loss = loss + 0.25"),
    fault("penalty_replaces", last="if reg: loss, dW = reg * np.sum(W * W), 2 * reg * W"),
    fault("gradient_missing", result="loss, np.zeros_like(W)"),
    fault("not_a_pair", result="loss"),
    fault("crash_name", penalty="reg * np.sum(w * w)"),
    fault("crash_product", penalty="reg * np.sum(W @ W)"),
    fault("crash_broadcast", penalty_gradient="2 * reg * W.T"),
)


def task(
    function: str,
    slots: Mapping[str, str],
    styles: Sequence[Style],
    groups: Sequence[Sequence[Fault]],
    lone: Sequence[Fault] = (),
) -> Task:
    """Frame styles that leave the sums over the examples in `loss` and `dW`."""
    vectorized = function.endswith("vectorized")
    return Task(
        function,
        f"def {function}(W, X, y, reg):",
        {**SLOTS, **slots},
        [style(one.name, OPENING + one.template + ENDING, **one.slots) for one in styles],
        [*groups, MEANS, PENALTIES, CONDUCT, *[LOOPS] * vectorized],
        [*lone, *LONE, *[LARGE_BATCH] * vectorized],
    )
