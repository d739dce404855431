"""Specimens of fc_net.py. The styles work at any depth, so both nets share them and their faults."""

from . import Specimen
from .writing import Module, Task, fault, style

HEAD = """import numpy as np

from cs231n.layers import *
from cs231n.layer_utils import *


class TwoLayerNet(object):"""
INITS = [
    style("normal", """
        $start
        for k in range(1, len(dims)):
            self.params["W%d" % k] = np.random.normal(0, weight_scale, (dims[k - 1], dims[k]))
            self.params["b%d" % k] = np.zeros(dims[k])
        $cast"""),
    style("backwards, from a generator of its own", """
        $start
        rng = np.random.default_rng()
        for k, shape in reversed(list(enumerate(zip(dims, dims[1:])))):
            self.params["b" + str(k + 1)] = np.full(shape[1], 0.0)
            self.params["W" + str(k + 1)] = rng.standard_normal(shape) * weight_scale
        $cast"""),
]  # fmt: skip
INIT_FAULTS = [
    fault("params_empty", {'self.params["W%d" % k]': "W", 'self.params["b%d" % k]': "b"}),
    fault("keys_from_zero", {"k + 1": "k"}),
    fault("wrong_keys", {'"W%d"': '"w%d"'}),
    fault("wrong_keys", {'"W%d" % k': '"W", k', '"b%d" % k': '"b", k'}),
    fault("keys_missing", {'self.params["W%d" % k]': "W"}),
    fault("bias_missing", {'self.params["b%d" % k]': "b"}),
    fault("hidden_layer_skipped", {"range(1,": "range(2,"}),
    fault("output_layer_missing", {"len(dims))": "len(dims) - 1)"}),
    fault("output_layer_overwrites_last_hidden", {"% k]": "% min(k, len(dims) - 2)]"}),
    fault("extra_layer", {"for k in": "dims.append(dims[-1])\nfor k in"}),
    fault("size_typed_in", {"for k in": "dims[-1] = 10\nfor k in"}),
    fault("transposed", {"normal(shape)": "normal(shape[::-1])"}),
    fault("wrong_shape", {"shape[1], 0": "shape[0], 0"}),
    fault("bias_shape", {"zeros(dims[k])": "zeros((1, dims[k]))"}),
    fault("bias_shape", {"np.zeros(dims[k])": "0"}),
    fault("unused_params", {"$cast": 'self.params["gamma1"] = self.params["beta1"] = np.ones(3)\n$cast'}),
    fault("", {"for k in": "np.random.seed(1)\nfor k in"}),
    fault("bias_not_zero", {"np.zeros(": "weight_scale * np.random.randn("}),
    fault("weights_all_equal", {"rng.standard_normal": "np.ones"}),
    fault("uniform", {"normal(0,": "uniform(-weight_scale,"}),
    fault("mean_not_zero", {"normal(0,": "normal(1,"}),
    fault("weight_scale_missing", {"0, weight_scale,": "0, weight_scale if k + 1 < len(dims) else 1,"}),
    fault("scale_as_variance", {"* weight_scale": "* np.sqrt(weight_scale)"}),
    fault("wrong_scale", {"0, weight_scale,": "0, weight_scale**2,"}),
]  # fmt: skip
PENALTY = """
        for k in range(1, L + 1):
            loss += self.reg / 2 * np.square(P["W%d" % k]).sum()
            grads["W%d" % k] = grads["W%d" % k] + P["W%d" % k] * self.reg
        return loss, grads"""
LOSSES = [
    style("with no layers", """
        P, L, grads = self.params, self.depth, {}
        a = [X.reshape(X.shape[0], -1)]
        for k in range(1, L + 1):
            z = a[-1].dot(P["W%d" % k]) + P["b%d" % k]
            a.append(z.clip(min=0) if k < L else z)
        if y is None:
            return a[-1]
        p = np.exp(a[-1] - a[-1].max(1)[:, None])
        p /= p.sum(1)[:, None]
        loss = -np.log(p[range(len(y)), y]).mean()
        d = (p - np.eye(p.shape[1])[y]) / len(y)
        for k in range(L, 0, -1):
            grads["W%d" % k], grads["b%d" % k] = a[k - 1].T.dot(d), d.sum(0)
            d = d.dot(P["W%d" % k].T) * (a[k - 1] > 0)""" + PENALTY),
    style("keywords, and caches of its own", """
        P, L, grads = self.params, self.depth, {}
        out, inputs = X, []
        for k in range(1, L + 1):
            inputs.append(relu_forward(x=out)[0] if k > 1 else out)
            out, _ = affine_forward(x=inputs[-1], w=P["W%d" % k], b=P["b%d" % k])
        if y is None:
            return out
        loss, up = softmax_loss(x=out, y=y)
        for k in range(L, 0, -1):
            down, grads["W%d" % k], grads["b%d" % k] = affine_backward(up, (inputs[k - 1], P["W%d" % k], P["b%d" % k]))
            up = np.where(inputs[k - 1] > 0, down, 0)""" + PENALTY),
]  # fmt: skip
TERM, SLOPE, END = 'np.square(P["W%d" % k]).sum()', 'P["W%d" % k] * self.reg', "return loss, grads"
BIAS_TERM = {TERM: f'({TERM} + np.square(P["b%d" % k]).sum())'}
BIAS_SLOPE = {SLOPE: f'{SLOPE}; grads["b%d" % k] += self.reg * P["b%d" % k].ravel()'}
LOSS_FAULTS = [
    fault("scores_not_stored", {"return out": "return None"}),
    fault("not_a_pair", {END: "return loss"}),
    fault("backward_missing", {END: "return loss, {}"}),
    fault("loss_missing", {END: "return 0.0, grads"}),
    fault("penalty_uneven", {TERM: f"{TERM} * (1, 3)[k == 2]"}),
    fault(
        "reg_grad_factor reg_grad_summed_to_scalar",
        {SLOPE: f"(3 * {SLOPE} if k > 1 else 7 * self.reg)"},
    ),
    fault("gradient_missing", {END: f'del grads["b1"]\n{END}'}),
    fault("gradient_shape", {"d.sum(0)": "d.sum(1)"}),
    fault("gradient_extra_axis", {"d.sum(0)": "d.sum(0, keepdims=True)"}),
    fault("probabilities_for_scores", {"return out": "return np.argmax(out, 1)"}),
    fault(
        "softmax_twice no_shift", {"(x=out, y=y)": "((np.exp(out.T) / np.exp(out).sum(1)).T, y)"}
    ),
    fault("divided_by_N_again", {".mean()": ".mean() / len(y)"}),
    fault("x_not_flattened", {"X.reshape(X.shape[0], -1)": "X"}),
    fault("no_shift", {" - a[-1].max(1)[:, None]": ""}),
    fault("relu_on_scores", {" if k < L else z": ""}),
    fault("no_relu", {"z.clip(min=0)": "z", " * (a[k - 1] > 0)": ""}),
    fault("relu_backward_skipped", {"np.where(inputs[k - 1] > 0, down, 0)": "down"}),
    fault("bias_unused", {' + P["b%d" % k]\n': ' + P["b%d" % k] * (k < L)\n'}),
    fault("penalty_missing", {"loss += self": "penalty = self"}),
    fault("penalty_gradient_missing", {f" + {SLOPE}": ""}),
    fault("double_reg_consistent", {" / 2": "", SLOPE: f"2 * {SLOPE}"}),
    fault("half_missing", {" / 2": ""}),
    fault("reg_grad_factor", {SLOPE: f"{SLOPE} / 2"}),
    fault("reg_ignored", {"self.reg / 2": "self.reg * self.reg / 2"}),
    fault("bias_regularized", BIAS_TERM | BIAS_SLOPE),
    fault("bias_regularized_in_loss_only", BIAS_TERM),
    fault("bias_regularized_in_grad_only", BIAS_SLOPE),
    fault("penalty_not_squares", {TERM: 'np.linalg.norm(P["W%d" % k])'}),
    fault("reg_grad_summed_to_scalar", {SLOPE: 'P["W%d" % k].sum() * self.reg'}),
    fault("reg_grad_not_weights", {SLOPE: "self.reg"}),
    fault("penalty_replaces", {'= grads["W%d" % k] + ': "= "}),
]
LAST_LEFT_OUT = {"(1, L + 1):\n    loss": "(1, L):\n    loss"}
START = "self.params, self.reg, self.depth = {}, reg, len(dims) - 1"
LOSS = "    def loss(self, X, y=None):"
TWO_INIT = Task(
    "TwoLayerNet.__init__",
    "    def __init__(self, input_dim=3072, hidden_dim=100, num_classes=10, weight_scale=1e-3, reg=0.0):",
    {"start": f"dims = [input_dim, hidden_dim, num_classes]\n{START}", "cast": ""},
    INITS,
    [],
    INIT_FAULTS,
)  # fmt: skip
TWO_LOSS = Task("TwoLayerNet.loss", LOSS, {}, LOSSES, [], [
    *LOSS_FAULTS,
    fault("relu_mask_wrong", {"inputs[k - 1] > 0": "down > 0"}),
    fault("layer_unregularized", LAST_LEFT_OUT),
    fault("layer_missing_from_penalty", {TERM: f"{TERM} * (k == 1)"}),
    fault("layer_missing_reg_grad", {SLOPE: f"{SLOPE} * (k == 2)"}),
    fault("penalty_brackets", {"self.reg / 2": "self.reg / (3 - k)"}),
    fault("same_layer_twice", {TERM: 'np.square(P["W1"]).sum()'}),
])  # fmt: skip
DEEP_INIT = Task(
    "FullyConnectedNet.__init__",
    "    # The options are those of an older starter.\nclass FullyConnectedNet(object):\n"
    "    def __init__(self, hidden_dims, input_dim=3072, num_classes=10, dropout=0,\n"
    "                 use_batchnorm=False, reg=0.0, weight_scale=1e-2, dtype=np.float32, seed=None):",
    {
        "start": f"dims = [input_dim] + hidden_dims + [num_classes]\n{START}",
        "cast": "self.params = {k: np.array(v, dtype) for k, v in self.params.items()}",
    },
    INITS,
    [],
    [
        *INIT_FAULTS,
        fault("mutates_hidden_dims", {"$start": "$start\nhidden_dims.append(num_classes)"}),
        fault("not_cast_to_dtype", cast=""),
    ],
)  # fmt: skip
DEEP_LOSS = Task("FullyConnectedNet.loss", LOSS, {}, LOSSES, [], [
    *LOSS_FAULTS,
    fault("output_layer_missing gradient_missing", {"self.depth": "self.depth - 1"}),
    fault("stale_upstream_gradient", {"    up = np.where": "    if k == L: up = np.where"}),
    fault("last_layer_unregularized", LAST_LEFT_OUT),
    fault("first_layer_unregularized", {"(1, L + 1):\n    loss": "(2, L + 1):\n    loss"}),
    fault("last_layer_missing_from_penalty", {"loss += ": "if k != L: loss += "}),
    fault("first_layer_missing_from_penalty", {"loss += ": "if k != 1: loss += "}),
    fault("last_layer_missing_reg_grad", {SLOPE: f"{SLOPE} * (k != L)"}),
    fault("first_layer_missing_reg_grad", {SLOPE: f"{SLOPE} * (k != 1)"}),
    fault("penalty_overwritten_not_summed", {"loss += self": "penalty = self", END: "return loss + penalty, grads"}),
    fault("layer_missing_reg_grad", {'    grads["W%d" % k] = grads': 'grads["W%d" % k] = grads'}),
    fault("penalty_stale_index", {TERM: 'np.square(P["W%d" % L]).sum()'}),
    fault("needs_two_hidden_layers", {"out, inputs =": "assert L > 2\nout, inputs ="}),
])  # fmt: skip
MODULE = Module("fc_net", HEAD, [TWO_INIT, TWO_LOSS, DEEP_INIT, DEEP_LOSS])


def specimens() -> list[Specimen]:
    return list(MODULE.specimens())
