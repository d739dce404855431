"""Specimens of layers.py."""

from . import Specimen
from .writing import Module, Task, fault, style

AFFINE = Task(
    "affine_forward",
    "def affine_forward(x, w, b):",
    {},
    [
        style("dot", "flat = np.reshape(x, (x.shape[0], w.shape[0]))\nout = np.dot(flat, w) + b\nreturn out, (x, w, b)"),
        style("by rows", "return np.array([one.ravel().dot(w) for one in x]) + b[None, :], (x, w, b)"),
    ],
    [],
    [
        fault("cache_holds_flat_x", {"flat": "x"}),
        fault("cache_spoiled", {"return out": "x = out\nreturn out"}),
        fault("not_flattened", {"dot(flat": "dot(x"}),
        fault("scrambled", {"(x.shape[0], w.shape[0]))": "(w.shape[0], x.shape[0])).T"}),
        fault("bias_missing", {" + b[None, :]": ""}),
        fault("bias_subtracted", {"+ b": "- b"}),
        fault("bias_summed", {"b[None, :]": "sum(b)"}),
        fault("transposed", {"np.dot(flat, w) + b": "w.T.dot(flat.T) + b[:, None]"}),
        fault("relu_inside", {"return out": "return out * (out > 0)"}),
        fault("single_example", {"return out": "return out.squeeze()"}),
        fault("changes_input", {"return out": "b += 1\nreturn out"}),
    ],
)  # fmt: skip
AFFINE_BACK = Task(
    "affine_backward",
    "def affine_backward(dout, cache):",
    {},
    [
        style("dot", """
            x, w, b = cache
            N = x.shape[0]
            dx = np.dot(dout, w.T).reshape(*x.shape)
            dw = np.dot(x.reshape(N, -1).T, dout)
            return dx, dw, np.sum(dout, axis=0)"""),
        style("einsum", """
            x, w, _ = cache
            dx = np.einsum("nm,dm->nd", dout, w).reshape(x.shape)
            return dx, np.tensordot(x, dout, (0, 0)).reshape(w.shape), np.ones(len(x)).dot(dout)"""),
    ],
    [],
    [
        fault("dx_left_flat", {".reshape(*x.shape)": ""}),
        fault("dx_scrambled", {"->nd": "->dn"}),
        fault("reshape_for_transpose", {"(N, -1).T": "(-1, N)"}),
        fault("dw_transposed", {"dx, dw,": "dx, dw.T,"}),
        fault("dw_not_flattened", {"x.reshape(N, -1).T": "x.T"}),
        fault("db_keeps_row_dim", {"np.ones(len(x))": "np.ones((1, len(x)))"}),
        fault("db_column", {"np.ones(len(x)).dot(dout)": "dout.T.dot(np.ones((len(x), 1)))"}),
        fault("db_not_summed", {"np.sum(dout, axis=0)": "1 * dout"}),
        fault("db_wrong_axis", {"axis=0": "axis=-1"}),
        fault("db_one_example", {"np.sum(dout, axis=0)": "dout[0, :]"}),
        fault("db_times_b", {"np.sum(dout,": "np.sum(dout * b,"}),
        fault("dout_ignored", {"np.sum(dout, axis=0)": "np.ones(b.shape)"}),
        fault("divided_by_N", {"np.sum(": "np.mean("}),
        fault("single_example", {"return dx": "return dx.squeeze()"}),
        fault("crash_index_type", {"(N, -1)": "(N, x.size / N)"}),
    ],
)  # fmt: skip
RELU = Task(
    "relu_forward",
    "def relu_forward(x):",
    {},
    [
        style("a copy", "out = x.copy()\nout[out < 0] = 0\nreturn out, x"),
        style("where", "return np.where(x > 0, x, np.zeros(x.shape)), x"),
    ],
    [],
    [
        fault("returns_mask", {"0, x, np": "0, 1, np"}),
        fault("keeps_negatives", {"out < 0": "out > 0"}),
        fault("absolute_value", {"] = 0": "] *= -1"}),
        fault("max_for_maximum", {"return out": "return np.max(x, 0)"}),
        fault("clipped", {"return out": "return np.minimum(out, 1)"}),
        fault("changes_input", {"x.copy()": "x"}),
        fault("two_dimensional_only", {"(x.shape)": "((len(x), len(x[0])))"}),
    ],
)
RELU_BACK = Task(
    "relu_backward",
    "def relu_backward(dout, x):",
    {},
    [
        style("slope 1 at 0", "slope = np.ones(x.shape)\nslope[x < 0] = 0\nreturn slope * dout"),
        style("in the cache", "x[x > 0] = 1\nx[x <= 0] = 0\nreturn x * dout"),
        style("in dout", "dout[x <= 0] = 0\nreturn dout"),
    ],
    [],
    [
        fault("masks_by_dout", {"[x < 0]": "[dout < 0]"}),
        fault("mask_inverted", {"dout[x <= 0]": "dout[x >= 0]"}),
        fault("dout_ignored", {"slope * dout": "slope"}),
        fault("value_for_slope", {"x[x > 0] = 1": "pass"}),
        fault("sign_for_slope", {"[x < 0] = 0": "[x < 0] = -1"}),
        fault("negatives_kept", {"x[x <= 0] = 0": "pass"}),
        fault("nothing_blocked", {"[x < 0] = 0": "[x < 0] == 0"}),
        fault("changes_input", {"dout[x <= 0] = 0": "dout *= x > 0"}),
        fault("two_dimensional_only", {"(x.shape)": "((len(x), len(x[0])))"}),
    ],
)
SOFTMAX = Task(
    "softmax_loss",
    "def softmax_loss(x, y):",
    {},
    [
        style("probabilities", """
            N = x.shape[0]
            e = np.exp(x - np.max(x, axis=1)[:, None])
            p = e / np.sum(e, axis=1)[:, None]
            loss = -np.sum(np.log(p[range(N), y])) / N
            p[range(N), y] -= 1
            return loss, p / N"""),
        style("a constant in the log", """
            hot = np.eye(x.shape[1])[y]
            p = np.exp(x.T - x.max(1))
            p = (p / p.sum(0)).T
            return -(hot * np.log(p + 1e-8)).sum(1).mean(), (p - hot) / len(y)"""),
        style("a loop", """
            loss, dx = 0, np.zeros(x.shape)
            for i, row in enumerate(x):
                s = row - max(row)
                loss += np.log(np.exp(s).sum()) - s[y[i]]
                dx[i] = np.exp(s) / np.exp(s).sum()
                dx[i, y[i]] -= 1
            return loss / len(x), dx / len(x)"""),
    ],
    [],
    [
        fault("gradient_missing", {"p / N": "None"}),
        fault("log_missing", {"np.log(p[": "(p["}),
        fault("log_of_mean", {"np.sum(np.log(": "np.log(np.sum("}),
        fault("all_classes_counted", {"hot * np.log": "np.log"}),
        fault("every_label_for_every_example", {"log(p[range(N), y])) / N": "log(p[:, y])) / N**2"}),
        fault("normalized_wrongly", {"np.sum(e, axis=1)[:, None]": "np.sum(e)"}),
        fault("shift_per_class", {"np.max(x, axis=1)[:, None]": "np.max(x, axis=0)"}),
        fault("shift_in_one_term", {"- s[y[i]]": "- row[y[i]]"}),
        fault("label_missing", {"(p - hot)": "p"}),
        fault("label_sign", {"p - hot": "p + hot"}),
        fault("label_replaces", {"y[i]] -= 1": "y[i]] = -1"}),
        fault("label_everywhere", {"p - hot": "p - 1"}),
        fault("mean_of_one_term", {"(p - hot) / len(y)": "p - hot / len(y)"}),
        fault("not_probabilities", {"np.exp(s) / np.exp(s).sum()": "np.exp(s)"}),
        fault("no_shift", {"row - max(row)": "row"}),
        fault("batch_shift", {"x.max(1)": "x.max()"}),
        fault("scores_far_apart", {"max(row)": "min(row)"}),
        fault("log_of_zero", {"1e-8": "1e-12"}),
        fault("single_example", {"p / N": "p.squeeze() / N"}),
        fault("changes_input", {"s = row - max(row)": "s = row; s -= max(row)"}),
        fault("sum_for_mean", {"dx / len(x)": "dx"}),
    ],
)  # fmt: skip
MODULE = Module("layers", "import numpy as np\n", [AFFINE, AFFINE_BACK, RELU, RELU_BACK, SOFTMAX])

# Each changes both halves of a layer: (which layer, the forward pass's fault, the backward pass's).
PAIRS = [
    (0, fault("", {"(x, w, b)": "(flat, x.shape, w)"}), fault("", {"x, w, b = cache": "x, shape, w = cache", "*x.shape": "shape"})),
    (0, fault("cache_spoiled", {"(x, w, b)": "(x, w.T, b)"}), fault("")),
    (0, fault("cache_holds_flat_x", {"flat": "x"}), fault("")),
    (2, fault("", {"out, x": "out, x > 0"}), fault("", {"[x < 0]": "[~x]"})),
    (2, fault("", {"out, x": "out, out"}), fault("", {"[x < 0]": "[x <= 0]"})),
    (2, fault("cache_spoiled", {"out, x": "out, out"}), fault("")),
]  # fmt: skip


def specimens() -> list[Specimen]:
    found = list(MODULE.specimens())
    for at, *faults in PAIRS:
        planted = dict(enumerate(([one] for one in faults), at))
        choices = [(task.styles[0], planted.get(n, [])) for n, task in enumerate(MODULE.tasks)]
        found.append(MODULE.specimen(choices))
    return found
