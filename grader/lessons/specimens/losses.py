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
# Each loss fills in one example's cost, and its slopes: `own` is the true class's.
BY_SLOPES = """
cost_of = lambda f, label: {}
loss, dW = 0.0, np.zeros((len(W), C))
for i in $examples:
    x, label = X[i], y[i]
    f = x.dot(W)
    {}
    cost = cost_of(f, label)
    loss += cost
    for k in range(C):
        if k != label:
            dW[:, k] += slopes[k] * x
    dW[:, label] += own * x"""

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

ADDED = "loss = loss $loss_mean + $penalty"
TRUE, OTHERS = "dW[:, label] += own * x", "dW[:, k] += slopes[k] * x"
NUDGED = """for k in range(C):
        step = 1e-6 * np.outer(x, np.arange(C) == k)
        dW[:, k] += (cost_of(f + step, label) - cost_of(f - step, label)) / 2e-6"""
IN_LOOPS = (
    fault("first_example_only", {TRUE: f"{TRUE}\n    break"}),
    fault("last_example_only", {"    x, label": "    loss, dW = 0.0, np.zeros(W.shape)\n    x, label"}),
    fault("mean_inside_loop", {TRUE: f"{TRUE}\n    loss /= N\n    dW /= N"}, loss_mean="", gradient_mean=""),
    fault("running_total", {"loss += cost": "so_far += cost\n    loss += so_far"}, first="so_far = 0"),
    fault("class_skipped", {"k in range(C)": "k in range(C - 1)"}),
    fault("last_class_only", {f"    if k != label:\n            {OTHERS}": f"    pass\n    if k != label: {OTHERS}"}),
    fault("column_overwritten", {"+= own": "= own"}),
    fault("stale_class", {"dW[:, label]": "dW[:, k]"}),
    fault("classes_summed", {"dW[:, k] += slopes[k] * x": "dW += slopes[k] * x[:, None]"}),
    fault("true_sign", {"+= own": "-= own"}),
    fault("others_sign", {"+= slopes": "-= slopes"}),
    fault("true_times_N", {OTHERS: f"{OTHERS} / N"}, gradient_mean=""),
    fault("others_times_N", {TRUE: f"{TRUE} / N"}, gradient_mean=""),
    fault("true_over_N", {TRUE: f"{TRUE} / N"}),
    fault("others_over_N", {OTHERS: f"{OTHERS} / N"}),
    fault("true_times_C", {TRUE: f"    {TRUE}"}),
    fault("others_times_C", {OTHERS: f"for j in range(C): {OTHERS}"}),
    fault("data_times_C", {"    loss += cost": "    for k in range(C): loss += cost"}),
    fault("features_left_out", {" * x": ""}),
    fault("features_miss_a_term", {"own * x": "own"}),
    fault("weights_for_features", {"[k] * x": "[k] * W[:, k]", "own * x": "own * W[:, label]"}),
    fault("wrong_example", {"[k] * x": "[k] * X[k]", "own * x": "own * X[label]"}),
    fault("features_summed", {" * x": " * x.sum()"}),
    fault("penalty_one_column", {TRUE: f"{TRUE}; w = W[:, k]"}, penalty="reg * w.dot(w)"),
    fault("penalty_times_N", {"loss += cost": "loss += cost / N + reg * np.sum(W * W)"}, loss_mean="", penalty="0"),
    fault("penalty_over_N_minus_one mean_inside_loop", {"+= cost": "= (loss + cost + reg * np.sum(W * W)) / N", ADDED: ""}),
    fault("loss_per_example", {"loss += cost": "costs.append(cost)"}, first="costs = []", loss_mean="+ np.array(costs)"),
    fault("sizes_confused", {"own * x": "own * x; print(x, W[i])"}),
    fault("few_features", {"loss += cost": "loss += cost; true_score = x[label]"}),
    fault("numerical_gradient", {TRUE: NUDGED, OTHERS: "pass"}),
    fault("raise_left", {TRUE: f"{TRUE}\nraise NotImplementedError('To do: the loss')"}),
    fault("crash_xrange", {"k in range": "k in xrange"}),
)  # fmt: skip
AT_THE_END = (
    fault("loss_not_a_number", result="print(loss), dW"),
    fault("loss_is_array", last="loss = loss + np.sum(X @ W, axis=0)"),
    fault("gradient_shape", result="loss, dW.ravel()"),
    fault("gradient_missing", {"dW = dW $gradient_mean + $penalty_gradient": "", "dW =": "unused ="}),
    fault("reshaped", last="dW = (dW - 2 * reg * W).T.reshape(W.shape) + 2 * reg * W"),
    fault("data_over_C", loss_mean="/ (N * C)"),
    fault("data_log2", loss_mean="/ N / math.log(2)"),
    fault("data_log10", loss_mean="/ N / math.log(10)"),
    fault("data_sign", gradient_mean="/ -N"),
    fault("penalty_absolute", penalty="reg * np.abs(W).sum()", penalty_gradient="reg * np.sign(W)"),
    fault("penalty_squared_sum", penalty="reg * np.sum(W) ** 2"),
    fault("penalty_matrix_product", penalty="reg * W.dot(W.T).sum()"),
    fault("penalty_on_features", penalty="reg * np.square(X).sum()"),
    fault("penalty_in_divisor", {"loss = loss $loss_mean +": "loss /= N +"}),
    fault("penalty_multiplies", {"$loss_mean + $penalty": "/ N * (1 + $penalty)"}),
    fault("penalty_on_loss", penalty="reg * loss / N"),
    fault("penalty_on_gradient", penalty_gradient="2 * reg * dW / N"),
    fault("few_examples", first="true_scores = (X @ W)[y]"),
    fault("single_example", first="X = X.squeeze()"),
    fault("", {"[range(N), y]": "[[i for i in range(N)], y]"}),
)  # fmt: skip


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
        [*lone, *LONE, *((LARGE_BATCH, *AT_THE_END) if vectorized else IN_LOOPS)],
    )
