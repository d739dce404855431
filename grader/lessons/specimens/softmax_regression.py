"""Specimens of softmax_regression.py."""

from . import Specimen
from .writing import Fault, Module, Task, fault, style


def task(signature: str, *lines: str | Fault) -> Task:
    """Each text is a right body. The first is in loops, and most faults are planted there."""
    name = signature.partition("(")[0]
    bodies = [one for one in lines if isinstance(one, str)]
    styles = [style(f"{name} {at + 1}", body) for at, body in enumerate(bodies)]
    faults = [one for one in lines if isinstance(one, Fault)]
    return Task(name, f"def {signature}:", {}, styles, [], faults, prefix=f"{name}_")


# fmt: off
TOP = " max(s)"
SHIFTS = (
    fault("overflow", {TOP: " 0"}),
    fault("shared_shift", {TOP: " np.max(scores)"}),
    fault("shift_not_largest", {TOP: " np.mean(s)"}),
)
BY_LINES = """
    def one(s):
        top = max(s)
        total = sum(np.exp(v - top) for v in s)
        return [{} for v in s]
    return np.apply_along_axis(one, axis, scores)
"""
ALONG_AN_AXIS = (
    *SHIFTS,
    fault("wrong_axis", {"(one, axis,": "(one, 0,"}),
    fault("axis_ignored", {"(one, axis,": "(one, 1,"}),
    fault("axis_missing", {"np.apply_along_axis(one, axis, scores)": "np.reshape(one(scores.ravel()), scores.shape)"}),
    fault("keepdims", {"max(s)": "0", "v in s]": "v, total in zip(s, np.exp(scores).sum(axis) + 0 * s)]"}),
    fault("half_shifted", {"sum(np.exp(v - top)": "sum(np.exp(v)"}),
    fault("twice", {"top = max(s)": "s = np.exp(s) / sum(np.exp(s)); top = 0"}),
)
ABSENT = fault("classes_from_labels", {"scores.shape[1]": "max(y) + 1"})

TASKS = (
    task(
        "sigmoid(z)",
        "return np.vectorize(lambda v: 1 / (1 + np.e**-v))(z)",
        "return np.vectorize(lambda v: 0.5 + math.tanh(v / 2) / 2)(z)",
        "return np.exp(-np.logaddexp(0, -z))",
        "print('σ', z)\nreturn np.exp(z) / (1 + np.exp(z))",
        "return np.matrix(1 / (1 + np.e ** -z))",
        fault("exponent_sign", {"**-v": "**v"}),
        fault("brackets", {"(1 + np.e**-v)": "1 + np.e**-v"}),
        fault("denominator", {"1 + np.e**-v": "1 - np.e**-v"}),
        fault("overflow", {"np.e**-v": "math.exp(-v)"}),
    ),
    task(
        "logistic_cost(h, y)",
        "return sum(-np.log(p) if t else -np.log(1 - p) for p, t in zip(h, y)) / len(y)",
        "return -np.where(y == 1, np.log(h), np.log1p(-h)).mean()",
        "return -np.mean(y * np.log(h + 1e-7) + (1 - y) * np.log(1 - h + 1e-7))",
        "return -(np.matrix(y) * np.log(h)[:, None] + np.matrix(1 - y) * np.log(1 - h)[:, None]) / len(y)",
        fault("term_sign", {"else -": "else "}),
        fault("term_missing", {"else -np.log(1 - p)": "else 0"}),
        fault("terms_swapped", {"if t": "if t == 0"}),
        fault("sigmoid_twice", {"zip(h, y)": "zip(1 / (1 + np.exp(-h)), y)"}),
        fault("one_minus_log", {"-np.log(1 - p)": "-(1 - np.log(p))"}),
        fault("mean_missing", {"sum(": "np.array([", "zip(h, y)) / len(y)": "zip(h, y)])"}),
    ),
    task(
        "append_ones(X)",
        "return [[*row, 1] for row in X]",
        "return np.pad(X, ((0, 0), (0, 1)), constant_values=1)",
        "return np.matrix(np.c_[X, np.ones(len(X))])",
        fault("ones_first", {"*row, 1": "1, *row"}),
        fault("zeros", {"*row, 1": "*row, 0"}),
        fault("row_for_column", {"((0, 0), (0, 1))": "((0, 1), (0, 0))"}),
        fault("flattened", {"[[*row, 1] for row in X]": "[*X.flat, 1]"}),
    ),
    task(
        "class_scores(X, W)",
        "return np.array([[sum(x * w) for w in W.T] for x in X])",
        "return X.astype(np.float32) @ W.astype(np.float32)",
        fault("elementwise", {"X.astype(np.float32) @": "X.astype(np.float32) *"}),
        fault("order", {"in W.T] for x in X": "in X.T] for x in W"}),
        fault("transposed", {"w in W.T] for x in X": "x in X] for w in W.T"}),
        fault("squashed", {"sum(x * w)": "1 / (1 + math.exp(-sum(x * w)))"}),
    ),
    task(
        "softmax(scores, axis=-1)",
        BY_LINES.format("np.exp(v - top) / total"),
        "return np.exp(log_softmax(scores, axis))",
        "e = np.exp(scores - np.expand_dims(scores.max(axis), axis))\nreturn e / (np.expand_dims(e.sum(axis), axis) + 1e-12)",
        *ALONG_AN_AXIS,
        fault("exp_missing", {"np.exp(v - top)": "v"}),
        fault("not_normalized", {" / total": ""}),
    ),
    task(
        "one_hot(y, num_classes)",
        "return np.array([[int(j == label) for j in range(num_classes)] for label in y])",
        "return y[:, None] == np.arange(num_classes)",
        fault("transposed", {"j in range(num_classes)] for label in y": "label in y] for j in range(num_classes)"}),
        fault("labels_from_one", {"j == label": "j == range(num_classes)[label - 1]"}),
        fault("whole_columns", {"j == label": "j in y"}),
        fault("classes_from_labels", {"in range(num_classes)": "in range(len(set(y)))"}),
    ),
    task(
        "cross_entropy_one_hot(P, Y)",
        "return -sum(t @ np.log(p) for p, t in zip(P, Y)) / len(P)",
        "return float(-(Y * np.log(np.clip(P, 1e-9, 1) + 1e-6)).sum() / len(Y))",
        "return np.array(-np.trace(Y.T @ np.log(P)) / len(P))",
        fault("log_missing", {"t @ np.log(p)": "t @ p"}),
        fault("labels_ignored", {"t @ np.log(p)": "sum(np.log(p))"}),
        fault("softmax_twice", {"np.log(p)": "np.log(np.exp(p) / sum(np.exp(p)))"}),
        fault("logistic_terms", {"t @ np.log(p)": "sum(np.log(np.where(t, p, 1 - p)))"}),
        fault("mean_missing", {"-sum(t": "[-t", "zip(P, Y)) / len(P)": "zip(P, Y)]"}),
    ),
    task(
        "log_softmax(scores, axis=-1)",
        BY_LINES.format("v - top - np.log(total)"),
        "return scores - np.logaddexp.reduce(scores, axis=axis, keepdims=True)",
        *ALONG_AN_AXIS,
        fault("log_missing", {"np.log(total)": "total"}),
        fault("log_of_softmax", {"v - top - np.log(total)": "np.log(np.exp(v - top) / total)"}),
    ),
    task(
        "nll_loss(log_P, y)",
        "return -sum(row[label] for row, label in zip(log_P, y)) / len(y)",
        "return -log_P[np.array(one_hot(y, log_P.shape[1]), bool)].mean()",
        "return -np.take_along_axis(log_P, y[:, None], 1).mean()",
        fault("whole_columns", {"row[label]": "row[y].mean()"}),
        fault("labels_ignored", {"row[label]": "row.mean()"}),
        fault("log_missing", {"row[label]": "math.exp(row[label])"}),
        fault("log_twice", {"row[label]": "math.log(abs(row[label]))"}),
        fault("mean_missing", {"-sum(row": "[-row", "zip(log_P, y)) / len(y)": "zip(log_P, y)]"}),
        fault("classes_from_labels", {"row[label]": "row @ np.eye(max(y) + 1)[label]"}),
    ),
    task(
        "cross_entropy(scores, y)",
        """
        costs = []
        for s, hot in zip(scores, np.eye(scores.shape[1])[y]):
            z = s - max(s)
            logs = z - np.log(sum(np.exp(z)))
            costs.append(-hot @ logs)
        return sum(costs) / len(costs)
        """,
        "return np.mean([-log_softmax(s)[t] for s, t in zip(scores, y)])",
        *SHIFTS,
        ABSENT,
        fault("softmax_twice", {"s - max(s)": "np.exp(s) / sum(np.exp(s))"}),
        fault("log_missing", {"@ logs": "@ np.exp(logs)"}),
        fault("softmax_missing", {"@ logs": "@ s"}),
        fault("wrong_axis", {"z - np.log(sum(np.exp(z)))": "s - np.log(sum(np.exp(scores)))"}),
        fault("mean_missing", {"sum(costs) / len(costs)": "costs"}),
        fault("log_of_softmax", {"z - np.log(sum(np.exp(z)))": "np.log(np.exp(z) / sum(np.exp(z)))"}),
    ),
    task(
        "score_gradient(scores, y)",
        """
        G = np.zeros((len(y), scores.shape[1]))
        for i, s in enumerate(scores):
            e = np.exp(s - max(s))
            G[i] = e / sum(e)
            G[i, y[i]] -= 1
        return G / len(G)
        """,
        "return np.matrix(np.exp(log_softmax(scores)) - np.eye(scores.shape[1])[y]) / len(y)",
        *SHIFTS,
        ABSENT,
        fault("labels_ignored", {"-= 1": "- 1"}),
        fault("softmax_missing", {"e / sum(e)": "s"}),
        fault("logs_for_probabilities", {"e / sum(e)": "np.log(e / sum(e))"}),
        fault("wrong_axis", {"e / sum(e)": "np.exp(s) / sum(np.exp(scores))"}),
        fault("raw_labels", {"G[i, y[i]] -= 1": "G[i] -= y[i]"}),
        fault("brackets", {"-= 1": "-= 1 / len(G)", "G / len(G)": "G"}),
        fault("averaged", {"G / len(G)": "sum(G) / len(G)"}),
    ),
    task(
        "gradient_descent(X, y, num_classes, learning_rate, epochs)",
        """
        W, costs, epoch = np.zeros((X.shape[1], num_classes)), [], 0
        while epoch < epochs:
            S = X.dot(W)
            costs += [cross_entropy(S, y)]
            if epoch % (epochs // 10) == 0:
                print(costs[-1])
            G = softmax(S) - one_hot(y, num_classes)
            W = W - learning_rate / len(X) * np.einsum("nd,nc->dc", X, G)
            epoch += 1
        return W, np.array(costs)
        """,
        fault("step_missing", {"W = W -": "new_W = W -"}),
        fault("uphill", {"W = W -": "W = W +"}),
        fault("step_replaces", {"W = W -": "W = -"}),
        fault("learning_rate_ignored", {"learning_rate /": "1 /"}),
        fault("divided_twice", {"softmax(S) - one_hot(y, num_classes)": "score_gradient(S, y)"}),
        fault("sum_for_mean", {" / len(X)": ""}),
        fault("stale_scores", {"    S = X.dot(W)\n": "", "while": "S = X.dot(W)\nwhile"}),
        fault("softmax_twice", {"X.dot(W)": "softmax(X.dot(W))"}),
        fault("cost_after_step", {"epoch += 1": "epoch += 1; costs[-1] = cross_entropy(X.dot(W), y)"}),
        fault("one_epoch", {"return": "    return"}),
        fault("epoch_count", {"epoch < epochs": "epoch <= epochs"}),
        fault("costs_not_kept", {"costs += ": "costs = "}),
    ),
)
# fmt: on

MODULE = Module("softmax_regression", "import math\n\nimport numpy as np\n", TASKS, at_once=3)


def specimens() -> list[Specimen]:
    return list(MODULE.specimens())
