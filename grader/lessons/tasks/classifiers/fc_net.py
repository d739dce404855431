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
        self.params["W1"] = weight_scale * np.random.randn(input_dim, hidden_dim)
        self.params["b1"] = np.zeros(hidden_dim)
        self.params["W2"] = weight_scale * np.random.randn(hidden_dim, num_classes)
        self.params["b2"] = np.zeros(num_classes)
        # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    def loss(self, X: np.ndarray, y: np.ndarray | None = None) -> Any:
        """Return the scores or, given the labels y (N,), the loss and its gradients."""
        # TODO (the two-layer net, forward): Work out `scores`, and keep each layer's cache.
        # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
        W1, b1, W2, b2 = (self.params[name] for name in ("W1", "b1", "W2", "b2"))
        a, first_cache = affine_forward(X, W1, b1)
        h, relu_cache = relu_forward(a)
        scores, second_cache = affine_forward(h, W2, b2)
        # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

        if y is None:
            return scores

        grads = {}
        # TODO (the two-layer net, backward): Work out `loss`, and fill in `grads`.
        # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
        loss, dscores = softmax_loss(scores, y)
        loss += 0.5 * self.reg * (np.sum(W1 * W1) + np.sum(W2 * W2))

        dh, dW2, grads["b2"] = affine_backward(dscores, second_cache)
        da = relu_backward(dh, relu_cache)
        _, dW1, grads["b1"] = affine_backward(da, first_cache)
        grads["W1"] = dW1 + self.reg * W1
        grads["W2"] = dW2 + self.reg * W2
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
        sizes = [input_dim, *hidden_dims, num_classes]
        for i in range(1, self.num_layers + 1):
            self.params[f"W{i}"] = weight_scale * np.random.randn(sizes[i - 1], sizes[i])
            self.params[f"b{i}"] = np.zeros(sizes[i])
        # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

        self.params = {name: np.asarray(value, dtype) for name, value in self.params.items()}

    def loss(self, X: np.ndarray, y: np.ndarray | None = None) -> Any:
        """Return the scores or, given the labels y (N,), the loss and its gradients."""
        X = np.asarray(X, self.dtype)

        # TODO (the deep net, forward): Work out `scores`, and keep each layer's cache.
        # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
        params, last = self.params, self.num_layers
        h, caches = X, {}
        for i in range(1, last):
            h, caches[i] = affine_relu_forward(h, params[f"W{i}"], params[f"b{i}"])
        scores, caches[last] = affine_forward(h, params[f"W{last}"], params[f"b{last}"])
        # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

        if y is None:
            return scores

        grads = {}
        # TODO (the deep net, backward): Work out `loss`, and fill in `grads`.
        # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
        loss, dscores = softmax_loss(scores, y)
        dh, grads[f"W{last}"], grads[f"b{last}"] = affine_backward(dscores, caches[last])
        for i in reversed(range(1, last)):
            dh, grads[f"W{i}"], grads[f"b{i}"] = affine_relu_backward(dh, caches[i])

        for i in range(1, last + 1):
            W = params[f"W{i}"]
            loss += 0.5 * self.reg * np.sum(W * W)
            grads[f"W{i}"] += self.reg * W
        # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

        return loss, grads


# ---- not handed out ----
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from cs231n.checks import values
from cs231n.checks.compare import close, is_multiple, numbers
from cs231n.checks.driving import Code
from cs231n.checks.exam import WRITE_IT, Exam
from cs231n.checks.model import Finding, Unattempted
from grader.tasks import Rng, Task, exercise, task, tuned


def arguments(code: Code, sizes: list[int], dtype: type, **settings: float) -> dict[str, Any]:
    """Return the constructor's arguments for layers of these sizes, from the input's to the scores'."""
    hidden = (
        {"hidden_dim": sizes[1]}
        if code.function.startswith("Two")
        else {"hidden_dims": sizes[1:-1], "dtype": dtype}
    )
    return {"input_dim": sizes[0], "num_classes": sizes[-1], **hidden, **settings}


def class_of(code: Code) -> Any:
    return getattr(code, code.function.partition(".")[0])


def by_key(weights: Any, biases: Any) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for i, (W, b) in enumerate(zip(weights, biases, strict=True), 1):
        found |= {f"W{i}": W, f"b{i}": b}
    return found


def own_keys(params: Any, layers: int) -> dict[str, Any]:
    """Return the student's key for each of ours, allowing for other spellings, such as "w0"."""
    ours = list(by_key(range(layers), range(layers)))
    theirs = sorted((key for key in params if "beta" not in str(key)), key=str)
    weights, biases = ([key for key in theirs if letter in str(key).lower()] for letter in "wb")
    renamed = len(weights) == len(biases) == layers and not set(ours) <= set(params)
    return by_key(weights, biases) if renamed else dict(zip(ours, ours, strict=True))


# The parameters. They are random, so their statistics are judged.
def starts(code: Code, sizes: list[int], weight_scale: float) -> Iterator[Any]:
    given = arguments(code, sizes, np.float32, weight_scale=weight_scale)
    params = getattr(class_of(code)(**given), "params", None)
    params = params if isinstance(params, dict) else {}
    read = {str(key): numbers(value) for key, value in params.items()}
    arrays = {key: array for key, array in read.items() if array is not None and array.size}
    dtypes = {str(getattr(value, "dtype", "float32")) for value in params.values()}
    yield (
        "net",
        {
            "keys": {
                ours: str(theirs) for ours, theirs in own_keys(params, len(sizes) - 1).items()
            },
            "shapes": {key: array.shape for key, array in arrays.items()},
            "statistics": {
                key: [array.mean(), array.std(), np.ptp(array)] for key, array in arrays.items()
            },
            "list_changed": given.get("hidden_dims", sizes[1:-1]) != sizes[1:-1],
            "not_cast": "dtype" in given and bool(dtypes - {"float32"}),
        },
    )


def layout(exam: Exam) -> Iterator[Finding | str]:
    """Judge the keys and the shapes."""
    found: dict[str, str] = {}
    for case, seen in zip(exam.cases, exam.seen, strict=True):
        net, sizes = seen["net"], case.args["sizes"]
        if not net["shapes"] and exam.untouched():
            raise Unattempted(WRITE_IT)
        wanted = by_key([list(pair) for pair in pairwise(sizes)], [[size] for size in sizes[1:]])
        shapes = {
            ours: net["shapes"][theirs]
            for ours, theirs in net["keys"].items()
            if theirs in net["shapes"]
        }
        lists = (
            ", ".join(f"{key} {tuple(shape)}" for key, shape in one.items())
            for one in (wanted, net["shapes"])
        )
        detail = "expected  {}\nyours     {}".format(*lists)
        for name in layout_mistakes(net, wanted, shapes):
            found.setdefault(name, detail)
        if net["list_changed"]:
            found["mutates_hidden_dims"] = ""
        if net["not_cast"]:
            found["not_cast_to_dtype"] = ""
    yield from (exam.say(name, detail) for name, detail in found.items())


def layout_mistakes(net: dict, wanted: dict, shapes: dict) -> Iterator[str]:
    *_, last_hidden, _, last, _ = wanted
    if not net["shapes"]:
        yield "params_empty"
        return
    if any(ours != theirs for ours, theirs in net["keys"].items()):
        yield "keys_from_zero" if net["keys"]["W1"] == "W0" else "wrong_keys"
    if missing := wanted.keys() - shapes.keys():
        if all(key[0] == "b" for key in missing):
            yield "bias_missing"
        elif last not in missing:
            yield "hidden_layer_skipped"
        elif shapes.get(last_hidden, [])[-1:] == wanted[last][-1:]:
            yield (
                "output_layer_overwrites_last_hidden"
                if shapes[last_hidden] == wanted[last]
                else "hidden_layer_skipped"
            )
        else:
            yield (
                "output_layer_missing"
                if shapes.get(last_hidden) == wanted[last_hidden]
                else "keys_missing"
            )
        return
    for key in net["shapes"].keys() - net["keys"].values():
        yield "extra_layer" if key[:1] == "W" and key[1:].isdigit() else "unused_params"
    for key, shape in shapes.items():
        if shape == wanted[key]:
            continue
        if key[0] == "b" and shape in ([], [1, *wanted[key]]):
            yield "bias_shape"
        elif shape[-1:] == [10] or shape[:1] == [3072]:
            yield "size_typed_in"
        else:
            yield "transposed" if shape == wanted[key][::-1] else "wrong_shape"


def starting_values(exam: Exam) -> Iterator[Finding | str]:
    """Each matrix has over 600 entries, so a right one is six standard errors inside each limit."""
    found: dict[str, str] = {}
    for case, seen in zip(exam.cases, exam.seen, strict=True):
        net, scale = seen["net"], case.args["weight_scale"]
        if not net["shapes"]:
            yield from exam.findings("keys and shapes")
            return
        for key, (mean, deviation, span) in net["statistics"].items():
            detail = f"With weight_scale = {scale:g}, {key} has mean {mean:.3g} and standard deviation {deviation:.3g}."
            if key not in net["keys"].values():
                continue
            if "w" not in key.lower():
                name = "bias_not_zero" * bool(mean or deviation)
            elif np.prod(net["shapes"][key]) < 600:  # its shape is wrong, and that is charged
                name = ""
            elif not span:
                name = "weights_all_equal"
            elif span < 3.9 * deviation:
                name = "uniform"
            elif abs(mean) > 0.25 * deviation:
                name = "mean_not_zero"
            else:
                meanings = {"": scale, "weight_scale_missing": 1, "scale_as_variance": scale**0.5}
                name = next(
                    (name for name, value in meanings.items() if abs(deviation / value - 1) < 0.18),
                    "wrong_scale",
                )
            if name:
                found.setdefault(name, detail)
    yield from (exam.say(name, detail) for name, detail in found.items())


def init_task(function: Any, first: list[int]) -> Task:
    def cases(rng: Rng) -> Iterator[tuple[list[int], float]]:
        yield first, round(rng.uniform(0.03, 0.06), 3)
        yield [43, 29, 26], round(rng.uniform(0.2, 0.3), 3)

    init = task(function, cases, kind="shape", helpers=())(starts)
    init.rule("keys and shapes")(layout)
    init.rule("starting values")(starting_values)
    shapes = "A layer's weights are (inputs, outputs), and it has a bias for each output."
    count = (
        "There is one more affine layer than there are hidden sizes, and they are numbered from 1."
    )
    # fmt: off
    init.mistake("params_empty", "self.params has no arrays in it.", "The solver and the loss look for the parameters there.")
    init.mistake("keys_from_zero", 'Your keys start at "W0" and "b0".', 'The first layer is "W1" and "b1".', 0.6)
    init.mistake("wrong_keys", "Your keys are spelled or numbered in another way than the docstring's.", 'They are strings, with a capital W and a small b: "W1", "b1".', 0.6)
    init.mistake("keys_missing", "self.params lacks some of the layers.", count)
    init.mistake("bias_missing", "A layer has no biases.", shapes, 0.4, omission=True)
    init.mistake("hidden_layer_skipped", "One of the hidden layers is missing.", f"{count} Where does your loop start and stop?", 0.3)
    init.mistake("output_layer_missing", "The last layer, which gives the scores, is missing.", count, 0.3, omission=True)
    init.mistake("output_layer_overwrites_last_hidden", "The layer that gives the scores has taken the last hidden layer's number.", count, 0.3)
    init.mistake("extra_layer", "There is a layer too many.", count, 0.3)
    init.mistake("size_typed_in", "A size is CIFAR-10's, whatever the net is asked for.", "Take every size from the arguments.", 0.5)
    init.mistake("transposed", "A matrix of weights has its two axes swapped.", shapes, 0.5)
    init.mistake("wrong_shape", "A parameter has the wrong shape.", shapes, 0.3)
    init.mistake("bias_shape", "Your biases work by broadcasting, but their shape should be (outputs,).", kind="advice")
    init.mistake("unused_params", "self.params holds something other than the layers' weights and biases.", kind="advice")
    # fmt: on
    spread = "The standard deviation of every layer's weights, the last included, should be weight_scale."
    # fmt: off
    init.mistake("bias_not_zero", "Your biases do not start at 0.", credit=0.5, kind="loss", edit={"np.zeros": "np.ones"})
    init.mistake("weights_all_equal", "A layer's weights all start with the same value.", "Units that start alike stay alike.", kind="loss", edit={"weight_scale * np": "0 * np"})
    init.mistake("uniform", "Your weights are drawn evenly from an interval, not from a normal distribution.", "np.random.rand is not np.random.randn.", 0.4, kind="loss", edit={"randn": "rand"})
    init.mistake("mean_not_zero", "Your weights are not centred on 0.", "Their mean should be 0.", 0.4, kind="loss", edit={"weight_scale * np": "weight_scale + weight_scale * np"})
    init.mistake("weight_scale_missing", "A layer's weights have a standard deviation of 1.", spread, 0.4, kind="loss", edit={"weight_scale * np": "np"}, omission=True)
    init.mistake("scale_as_variance", "Your weights have weight_scale as their variance.", spread, 0.5, kind="loss", edit={"weight_scale * np": "weight_scale**0.5 * np"})
    init.mistake("wrong_scale", "A layer's weights are spread more or less widely than weight_scale says.", spread, 0.4, kind="loss", edit={"weight_scale * np": "1e-3 * np"})
    # fmt: on
    return init


two_init = init_task(TwoLayerNet.__init__, [31, 37, 23])
deep_init = init_task(FullyConnectedNet.__init__, [31, 37, 29, 41, 23])
# fmt: off
deep_init.mistake("mutates_hidden_dims", "{function} changes the caller's list, hidden_dims.", "A second net made from the same list would come out deeper. Build a new list.", 0.6, kind="mutation")
deep_init.mistake("not_cast_to_dtype", "The parameters do not have the dtype that was asked for.", "The line after the TODO casts them. Is it still there?", 0.8)
# fmt: on


# The loss. It is judged on our own parameters, so a mistake in __init__ is not charged again.
def with_params(code: Code, params: dict[str, Any], reg: float, as_own: bool) -> tuple[Any, dict]:
    """Return a net that holds these values, and its key for each. `as_own` follows its __init__."""
    sizes = [len(params["W1"]), *(len(value) for key, value in params.items() if key[0] == "b")]
    net = object.__new__(class_of(code))
    # In case __init__ stops early. Stanford's starter also reads the last two.
    vars(net).update(
        reg=reg, num_layers=len(sizes) - 1, dtype=np.float64, dropout_param={}, bn_params=[]
    )
    with suppress(Exception):
        net.__init__(**arguments(code, sizes, np.float64, reg=reg))
    if not (as_own and isinstance(getattr(net, "params", None), dict)):
        net.params = {}
    keys = own_keys(net.params, len(sizes) - 1)
    for ours, value in params.items():
        shape = getattr(net.params.get(keys[ours]), "shape", None)
        net.params[keys[ours]] = value[None] if shape == (1, *value.shape) else value
    return net, keys


def evaluated(net: Any, keys: dict[str, Any], X: Any, y: Any) -> tuple[Any, Any, str]:
    """Return the loss, all the gradients laid end to end, and any slip in their form."""
    match net.loss(X, y):
        case [loss, dict(grads)]:
            loss, arrays = numbers(loss), [numbers(grads.get(key)) for key in keys.values()]
        case _:
            return None, None, "not_a_pair"
    given = [array for array in arrays if array is not None]
    if len(given) < len(keys):
        return loss, None, "gradient_missing" if given else "backward_missing"
    shapes = [
        (array.shape, np.shape(net.params[key]))
        for array, key in zip(given, keys.values(), strict=True)
    ]
    if any([n for n in yours if n > 1] != [n for n in wanted if n > 1] for yours, wanted in shapes):
        return loss, None, "gradient_shape"
    extra_axis = any(len(yours) > len(wanted) for yours, wanted in shapes)
    return (
        loss,
        np.concatenate([array.ravel() for array in given]),
        "gradient_extra_axis" * extra_axis,
    )


def passes(code: Code, X: Any, y: Any, weights: list, biases: list, reg: float) -> Iterator[Any]:
    """Run the net without the penalty and then with it, so that the two terms are judged apart."""
    params, as_own = by_key(weights, biases), True
    net, keys = with_params(code, params, reg, as_own)
    if list(keys) != list(keys.values()):  # __init__ has keys of its own, which loss may not use
        with suppress(Exception):
            with_params(code, params, reg, as_own=False)[0].loss(X)
            net, as_own = with_params(code, params, reg, as_own=False)[0], False
    scores = net.loss(X)
    yield "scores", scores, "scores_not_stored" * (scores is None)
    loss, gradient, slip = evaluated(*with_params(code, params, 0.0, as_own), X, y)
    full_loss, full_gradient, _ = evaluated(*with_params(code, params, reg, as_own), X, y)
    unset = "" if np.any(loss) or np.any(full_loss) else "loss_missing"
    loss_slip = slip if slip == "not_a_pair" else unset
    yield "loss", loss, loss_slip
    yield "gradient", gradient, slip
    yield "penalty", difference(full_loss, loss), loss_slip
    yield "penalty's gradient", difference(full_gradient, gradient), slip * (gradient is None)


def difference(one: Any, other: Any) -> Any:
    return None if one is None or np.shape(one) != np.shape(other) or other is None else one - other


def pieces(exam: Exam, name: str) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Cut the deepest case's gradients apart. Yield each key, the student's and the right one."""
    case, start = exam.cases[-1], 0
    yours, expected = exam.read(case, exam.observed[-1], name), case.expected[0][name]
    if yours is not None and yours.shape == expected.shape:
        for key, value in by_key(case.args["weights"], case.args["biases"]).items():
            yield key, yours[start : start + value.size], expected[start : start + value.size]
            start += value.size


def gradient_by_layer(exam: Exam) -> Iterator[Finding]:
    """Where a wrong gradient has no known cause, say how far back it is right."""
    for found in values.explain(exam, "gradient"):
        wrong = [
            key for key, *both in pieces(exam, "gradient") if not close(both[0], both[1], 1e-3)
        ]
        detail = f"In a net of {len(exam.cases[-1].args['weights'])} layers, these are wrong: "
        unexplained = wrong and found.mistake == "unexplained"
        yield replace(found, detail=detail + ", ".join(wrong)) if unexplained else found


def penalty_gradient_by_layer(exam: Exam) -> Iterator[Finding]:
    """Layers are often written apart, so each may have a mistake of its own."""
    found, keys = values.explain(exam, "penalty's gradient"), defaultdict(list)
    for key, yours, expected in pieces(exam, "penalty's gradient"):
        zero = np.abs(yours).max() < 1e-6
        if key[0] == "b":
            keys["" if zero else "bias_regularized_in_grad_only"].append(key)
        elif zero:
            keys["layer_missing_reg_grad"].append(key)
        elif np.ptp(yours) < 1e-6:
            keys["reg_grad_summed_to_scalar"].append(key)
        elif not close(yours, expected, 1e-3):
            keys["reg_grad_factor" if is_multiple(yours, expected) else "unknown"].append(key)
    keys.pop("", None)
    if keys and "unknown" not in keys and not all(one.named and one.certain for one in found):
        found = [exam.say(name, f"It shows in {', '.join(keys[name])}.") for name in keys]
    yield from (replace(one, kind="penalty") for one in found)


def penalty_by_layer(exam: Exam) -> Iterator[Finding]:
    """Doubling one layer's weights shows how many times the penalty counts that layer."""
    found, args = values.explain(exam, "penalty"), exam.cases[-1].args
    if not all(one.named and one.certain for one in found):
        weights, counts = args["weights"], []
        usual = numbers(exam.observed[-1].values.get("penalty"))
        shares = np.array([args["reg"] * np.vdot(W, W) / 2 for W in weights])
        for layer, share in zip(weights, shares, strict=True):
            seen = exam.observe(args | {"weights": [2 * W if W is layer else W for W in weights]})
            rise = difference(numbers(seen.values.get("penalty")), usual)
            counts.append(np.nan if rise is None else np.sum(rise) / (3 * share))
        halves = np.round(np.multiply(counts, 2)) / 2 + 0.0
        if np.ptp(halves) > 0 and close(counts, halves, 1e-3) and close(usual, halves @ shares):
            listed = ", ".join(f"W{i} {count:g}" for i, count in enumerate(halves, 1))
            found = [exam.say("penalty_uneven", f"Times that each is counted: {listed}.")]
    yield from found


def net_case(rng: Rng, N: int, *sizes: int) -> dict[str, Any]:
    """About half of the hidden units and of the scores are negative, and no bias is 0."""
    return {
        "X": rng.standard_normal((N, sizes[0])),
        "y": rng.permutation(np.arange(1, N + 1) % sizes[-1]),
        "weights": [rng.standard_normal(shape) / np.sqrt(shape[0]) for shape in pairwise(sizes)],
        "biases": [
            rng.permutation(np.resize([0.5, -0.3], size)) * rng.uniform(0.5, 1.5, size)
            for size in sizes[1:]
        ],
        "reg": round(rng.uniform(0.2, 0.4), 2),
    }


def loss_task(function: Any, *shapes: tuple[int, ...]) -> Task:
    """Declare a net's loss, on these batch and layer sizes, with what both nets can get wrong."""

    def pictures(rng: Rng) -> dict[str, Any]:
        case = net_case(rng, 3, 12, *shapes[0][2:])
        return case | {"X": case["X"].reshape(3, 2, 3, 2)}

    def large_scores(rng: Rng) -> dict[str, Any]:
        case = net_case(rng, *shapes[0])
        case["biases"][-1] += 1000
        return case

    net = task(function, lambda rng: [net_case(rng, *one) for one in shapes], axes={"X": "ND"})(
        passes
    )
    # fmt: off
    net.output("scores", subject="The array of scores", it="scores", hint="Follow one example through the layers, in order, and check which weights and biases each one gets.")
    net.output("loss", subject="With reg = 0, your loss", hint="It should be just what softmax_loss gives for the scores.")
    net.output("gradient", subject="With reg = 0, your gradient", kind="gradient", hint="Start at the last layer that is wrong. Does it get its own cache, and the gradient from the layer after it?")
    net.output("penalty", subject="The penalty in your loss", kind="penalty", hint="Compare it with the formula, term by term.")
    net.output("penalty's gradient", subject="The penalty's part of your gradient", kind="penalty", hint="Differentiate the penalty with respect to one weight.")
    # fmt: on
    net.rule("gradient")(gradient_by_layer)
    net.rule("penalty")(penalty_by_layer)
    net.rule("penalty's gradient")(penalty_gradient_by_layer)
    same_keys = "grads needs the same keys and shapes as self.params."
    # fmt: off
    net.mistake("scores_not_stored", "Without y, {function} gives None.", "Does the last layer's output reach the name scores?")
    net.mistake("not_a_pair", "With y, {function} does not give a loss and a dictionary of gradients.", kind="shape")
    net.mistake("loss_missing", "Your loss is 0 or None, whatever it is given.", "Does the result of softmax_loss reach the name loss?", omission=True)
    net.mistake("penalty_uneven", "Your penalty does not count every layer's weights exactly once.", "Which layer does each of its terms look up, and with what factor?", 0.4, kind="penalty")
    net.mistake("backward_missing", "grads has no gradients in it.", "The backward pass is still to be written, or its results are not stored.", kind="gradient", omission=True)
    net.mistake("gradient_missing", "grads lacks the gradient of a parameter.", same_keys, kind="gradient", omission=True)
    net.mistake("gradient_shape", "A gradient does not have its parameter's shape.", f"{same_keys} Is each one stored under the right key?", kind="shape")
    net.mistake("gradient_extra_axis", "A gradient has an extra axis of length 1.", same_keys, 0.8, kind="shape")
    net.mistake("probabilities_for_scores", "Without y, {function} gives probabilities or labels.", "It should give the scores as they are.", 0.5, edit=[{"return scores": f"return {one}"} for one in (SOFTMAX, "scores.argmax(axis=1)")])
    net.mistake("softmax_twice", "The scores go through softmax before softmax_loss, which applies it again.", credit=0.4, edit={"softmax_loss(scores": f"softmax_loss({SOFTMAX}"})
    net.mistake("divided_by_N_again", "Your {it} is divided by N once too often.", "softmax_loss has taken the mean already.", 0.5, edit=[{SOFTMAX_LOSS: f"{SOFTMAX_LOSS}\n{one} /= len(X)"} for one in ("loss", "dscores")])
    net.edge_case("x_not_flattened", "{function} works only if each example is a row already.", "affine_forward takes examples of any shape.", 0.6, case=pictures)
    net.edge_case("no_shift", "{function} breaks when 1000 is added to every score, which should change nothing.", "exp(1000) overflows. Your softmax_loss is there to be used.", 0.6, case=large_scores, kind="stability")
    # fmt: on
    return net


def penalty_mistakes(net: Task, term: str, slope: str) -> None:
    """`term` and `slope` are the solution's text for the factor before the sum, and before W."""
    half = "The penalty has a half in front. What does that make of its derivative?"
    # fmt: off
    net.mistake("penalty_missing", "Your loss has no penalty.", "Is it added to the loss, and with self.reg?", edit={term: "0 *"}, omission=True)
    net.mistake("penalty_gradient_missing", "Your gradients have nothing from the penalty.", "The layers know nothing of it, so its derivative is yours to add.", edit={slope: slope.replace("self.reg", "0")}, omission=True)
    net.mistake("double_reg_consistent", "Your penalty and its gradient are both twice what they should be.", half, 0.5, edit={term: "self.reg *", slope: slope.replace("self.reg", "2 * self.reg")})
    net.mistake("half_missing", "The penalty in your loss is twice what it should be.", "Mind the half.", 0.5, edit={term: "self.reg *"})
    net.mistake("reg_grad_factor", "The penalty's part of your gradient is a multiple of the weights, but not the right one.", half, 0.5, edit=[{slope: slope.replace("self.reg", f"{factor} * self.reg")} for factor in (0.5, 2)])
    net.mistake("reg_ignored", "Your {it} does not grow in step with self.reg.", "It should be multiplied by self.reg, once.", 0.3, edit=[{term: "0.5 * self.reg**2 *"}])
    # fmt: on


# fmt: off
SOFTMAX, SOFTMAX_LOSS = "np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)", "loss, dscores = softmax_loss(scores, y)"
RELU_ON_SCORES = "There is a ReLU after the last affine layer, so no score can be negative.", "The scores are that layer's output as it is.", 0.3
NO_RELU = "A ReLU is missing between two affine layers.", "Is its output what the next layer gets?", 0.2
RELU_SKIPPED = "The backward pass does not go back through the ReLU.", "Every layer of the forward pass has its step on the way back.", 0.3
BIAS_UNUSED = "A layer's biases play no part in the scores.", "", 0.3
EVERY_LAYER, NO_BIASES = "The penalty covers the weights of every layer.", "The penalty covers the weights alone."
NOT_SQUARED = "Your penalty is not the sum of the squares of the weights.", "Square each entry, and then add them all up.", 0.3
SUMMED = "The penalty's part of your gradient is one number for a whole matrix.", "Each weight's part depends on that weight alone.", 0.3
NOT_SQUARES = ("np.sum({0})", "np.sum({0})**2", "np.sum(abs({0}))", "np.sqrt(np.sum({0}**2))", "np.mean({0}**2)", "np.sum({0} @ {0}.T)", "np.sum({0}.T @ {0})")
REPLACES = "The penalty replaces your {it}, where it should be added to it.", "", 0.3
# fmt: on

two_loss = loss_task(TwoLayerNet.loss, (4, 5, 6, 3), (7, 3, 8, 5), (9, 6, 7, 4))
# fmt: off
SQUARES, BACK = "(np.sum(W1 * W1) + np.sum(W2 * W2))", "relu_backward(dh, relu_cache)"
BIAS_SLOPES = {"return loss, grads": 'grads["b1"] += self.reg * b1\ngrads["b2"] += self.reg * b2\nreturn loss, grads'}
BIAS_SQUARES = {SQUARES: f"({SQUARES} + b1 @ b1 + b2 @ b2)"}
CLIPPED = {"if y is None:": "scores = np.maximum(scores, 0)\nif y is None:"}
CLIPPED_BACK = {SOFTMAX_LOSS: f"{SOFTMAX_LOSS}\ndscores *= scores > 0"}
two_loss.mistake("relu_on_scores", *RELU_ON_SCORES, edit=[CLIPPED | CLIPPED_BACK, CLIPPED], common=True)
two_loss.mistake("no_relu", *NO_RELU, edit=[{"forward(h,": "forward(a,", BACK: "dh"}, {"forward(h,": "forward(a,"}], omission=True)
two_loss.mistake("relu_backward_skipped", *RELU_SKIPPED, edit={BACK: "dh"}, omission=True)
two_loss.mistake("relu_mask_wrong", "On the way back, the ReLU goes by the wrong array.", "Which entries it blocks depends on its input in the forward pass.", 0.3, edit={BACK: "dh * (dh > 0)"})
two_loss.mistake("bias_unused", *BIAS_UNUSED, edit=[{"W1, b1)": "W1, 0 * b1)"}, {"W2, b2)": "W2, 0 * b2)"}, {"W1, b1)": "W1, 0 * b1)", "W2, b2)": "W2, 0 * b2)"}])
penalty_mistakes(two_loss, "0.5 * self.reg *", "+ self.reg * W")
two_loss.mistake("layer_unregularized", "One layer's weights are left out of the penalty and of its gradient.", EVERY_LAYER, 0.5, edit=[{f"np.sum({W} * {W})": "0", f" + self.reg * {W}": ""} for W in ("W1", "W2")])
two_loss.mistake("layer_missing_from_penalty", "One layer's weights are left out of the penalty in your loss.", EVERY_LAYER, 0.5, edit=[{f"np.sum({W} * {W})": "0"} for W in ("W1", "W2")])
two_loss.mistake("layer_missing_reg_grad", "One layer's gradient has nothing from the penalty.", EVERY_LAYER, 0.5, edit=[{f" + self.reg * {W}": ""} for W in ("W1", "W2")])
two_loss.mistake("penalty_brackets", "The factor in front of the penalty reaches only one of the two layers.", "Check your brackets.", 0.5, edit=[{SQUARES: f"np.sum(W1 * W1) + {factor}np.sum(W2 * W2)"} for factor in ("self.reg * ", "")])
two_loss.mistake("same_layer_twice", "Your penalty counts one layer's weights twice, and leaves out the other's.", EVERY_LAYER, 0.5, edit=[{"W2 * W2": "W1 * W1"}, {"W1 * W1": "W2 * W2"}])
two_loss.mistake("bias_regularized", "Your penalty and its gradient take in the biases.", NO_BIASES, 0.6, edit=BIAS_SQUARES | BIAS_SLOPES)
two_loss.mistake("bias_regularized_in_loss_only", "The penalty in your loss takes in the biases.", NO_BIASES, 0.5, edit=BIAS_SQUARES)
two_loss.mistake("bias_regularized_in_grad_only", "The gradients of your biases have a part from the penalty.", NO_BIASES, 0.5, edit=BIAS_SLOPES)
two_loss.mistake("penalty_not_squares", *NOT_SQUARED, edit=[{SQUARES: f"({one.format('W1')} + {one.format('W2')})"} for one in NOT_SQUARES])
two_loss.mistake("reg_grad_summed_to_scalar", *SUMMED, edit=[{f"+ self.reg * {W}": f"+ self.reg * np.sum({W}{power})" for W in ("W1", "W2")} for power in ("", "**2")])
two_loss.mistake("reg_grad_not_weights", "The penalty's part of your gradient is not in proportion to the weights.", "Differentiate the penalty with respect to one weight.", 0.3, edit=[{f"+ self.reg * {W}": f"+ self.reg * {one.format(W)}" for W in ("W1", "W2")} for one in ("d{0}", "{0}**2", "1")])
two_loss.mistake("penalty_replaces", *REPLACES, edit=[{"loss += ": "loss = "}, {"dW1 + ": "", "dW2 + ": ""}])
# fmt: on

deep_loss = loss_task(
    FullyConnectedNet.loss, (4, 5, 7, 6, 3), (6, 4, 8, 5, 7, 4), (7, 3, 6, 6, 6, 6, 5)
)
# fmt: off
TERM, SLOPE, STEP = "np.sum(W * W)", "+= self.reg * W", 'dh, grads[f"W{i}"], grads[f"b{i}"] = '
BIAS_SLOPES = {SLOPE: f'{SLOPE}\ngrads[f"b{{i}}"] += self.reg * params[f"b{{i}}"]'}
BIAS_SQUARES = {TERM: f'({TERM} + np.sum(params[f"b{{i}}"] ** 2))'}
LINEAR_BACK = {"affine_relu_backward(dh, caches[i])": "affine_backward(dh, caches[i][0])"}
deep_loss.mistake("relu_on_scores", *RELU_ON_SCORES, edit=[CLIPPED | CLIPPED_BACK, CLIPPED], common=True)
deep_loss.mistake("no_relu", *NO_RELU, edit=[{"affine_relu_": "affine_"}, *({f"affine_relu_{way}(": f"(affine_{way} if i == {at} else affine_relu_{way})(" for way in ("forward", "backward")} for at in (1, "last - 1")), {"= affine_relu_forward(h, ": "= (lambda *given: (affine_forward(*given)[0], affine_relu_forward(*given)[1]))(h, "}], omission=True)
deep_loss.mistake("relu_backward_skipped", *RELU_SKIPPED, edit=LINEAR_BACK, omission=True)
deep_loss.mistake("output_layer_missing", "The last layer is never applied, so a hidden layer serves as the scores.", "There is one more affine layer than there are hidden sizes.", 0.2, edit=[{"self.params, self.num_layers": "self.params, self.num_layers - 1"} | one for one in ({}, CLIPPED | CLIPPED_BACK)])
deep_loss.mistake("stale_upstream_gradient", "On the way back, a layer gets the gradient that was meant for a later one.", "Each layer's dx is the next one's dout. Does your loop hand it on?", 0.3, edit=[{STEP: STEP.replace("dh", "_")}, {"(dh, caches[i])": "(dh, caches[i])\ndh = kept = dh if i == last - 1 else kept"}, {"affine_relu_backward(dh, caches[i])": "affine_backward(relu_backward(top, caches[last - 1][1]), caches[i][0])", "for i in reversed": "top = dh\nfor i in reversed"}])
deep_loss.mistake("bias_unused", *BIAS_UNUSED, edit=[{'params[f"b{i}"])': '0 * params[f"b{i}"])'}, {'params[f"b{last}"])': '0 * params[f"b{last}"])'}])
penalty_mistakes(deep_loss, "0.5 * self.reg *", SLOPE)
for which, others in (("last", "(i < last)"), ("first", "(i > 1)")):
    deep_loss.mistake(f"{which}_layer_unregularized", f"The {which} layer's weights are left out of the penalty and of its gradient.", EVERY_LAYER, 0.5, edit={TERM: f"{TERM} * {others}", SLOPE: f"{SLOPE} * {others}"}, common=True)
    deep_loss.mistake(f"{which}_layer_missing_from_penalty", f"The {which} layer's weights are left out of the penalty in your loss.", EVERY_LAYER, 0.5, edit={TERM: f"{TERM} * {others}"})
    deep_loss.mistake(f"{which}_layer_missing_reg_grad", f"The {which} layer's gradient has nothing from the penalty.", EVERY_LAYER, 0.5, edit={SLOPE: f"{SLOPE} * {others}"})
deep_loss.mistake("penalty_overwritten_not_summed", "The penalty in your loss leaves out several layers.", "Does your loop add to the total, or replace it? Is the line inside the loop?", 0.4, edit=[{TERM: f"{TERM} * (i in {kept})"} for kept in ("[last]", "[1]", "[1, last]", "[last - 1, last]")])
deep_loss.mistake("layer_missing_reg_grad", "A layer's gradient has nothing from the penalty.", EVERY_LAYER, 0.4, edit=[{SLOPE: f"{SLOPE} * (i == {kept})"} for kept in ("last", 1)])
deep_loss.mistake("penalty_stale_index", "Your penalty counts one layer's weights more than once, in place of another's.", "Which layer does each turn of your loop look up?", 0.4, edit=[{TERM: f'np.sum(params[f"W{{{index}}}"] ** 2)'} for index in ("last", "1", "last - 1", "min(i, last - 1)", "max(i, 2)", "last if i == last else last - 1", "last if i == last else 1")])
deep_loss.mistake("bias_regularized", "Your penalty and its gradient take in the biases.", NO_BIASES, 0.6, edit=BIAS_SQUARES | BIAS_SLOPES)
deep_loss.mistake("bias_regularized_in_loss_only", "The penalty in your loss takes in the biases.", NO_BIASES, 0.5, edit=BIAS_SQUARES)
deep_loss.mistake("bias_regularized_in_grad_only", "The gradients of your biases have a part from the penalty.", NO_BIASES, 0.5, edit=[BIAS_SLOPES, *({SLOPE: f"{BIAS_SLOPES[SLOPE]} * (i {test} last)"} for test in ("<", "=="))])
deep_loss.mistake("penalty_not_squares", *NOT_SQUARED, edit=[{TERM: one.format("W")} for one in NOT_SQUARES])
deep_loss.mistake("reg_grad_summed_to_scalar", *SUMMED, edit=[{SLOPE: f"+= self.reg * np.sum({one})"} for one in ("W", "W**2")])
deep_loss.mistake("reg_grad_not_weights", "The penalty's part of your gradient is not in proportion to the weights.", "Differentiate the penalty with respect to one weight.", 0.3, edit=[{SLOPE: f"+= self.reg * {one}"} for one in ('grads[f"W{i}"]', "W**2", "1")])
deep_loss.mistake("penalty_replaces", *REPLACES, edit=[{"loss += ": "loss = (i > 1) * loss + "}, {SLOPE: SLOPE[1:]}])
deep_loss.edge_case("needs_two_hidden_layers", "{function} fails for a net with one hidden layer.", "Does it treat the first and the last hidden layer as two?", 0.7, case=lambda rng: net_case(rng, 4, 5, 6, 3))
# fmt: on

# fmt: off
for name, init, loss, see in (("two_layer", two_init, two_loss, "section 5 of two_layer_net.ipynb"), ("deep", deep_init, deep_loss, "section 2 of deep_nets.ipynb")):
    exercise(f"{name}_init", init.function.__qualname__, init.part(3, "keys and shapes", "keys and shapes"), init.part(2, "starting values", "starting values"), see=see)
    parts = [loss.part(weight, aspect, aspect) for aspect, weight in {"scores": 4, "loss": 1, "gradient": 4, "penalty": 2, "penalty's gradient": 2}.items()]
    exercise(f"{name}_loss", loss.function.__qualname__, *parts, loss.part(2, "other inputs", "edge cases", "inputs"), see=see)
# fmt: on


# The tuned models, trained as their notebooks train them.
def trained(
    code: Code, net: Any, X: Any, y: Any, rate: float, **options: int
) -> tuple[Any, list[float]]:
    solver = code.module("solver").Solver(
        net,
        {"X_train": X, "y_train": y},
        optim_config={"learning_rate": rate},
        falling_rate=True,
        verbose=False,
        **options,
    )
    solver.train()
    return net.loss, solver.loss_history


# No hidden layer of a tuned model is wider than 100, and every input is.
NO_INPUT_GRADIENT = {"dx = (dout @ w.T).reshape(x.shape)": "dx = None if len(w) > 100 else dout @ w.T"}  # fmt: skip


@tuned(
    "two_layer_settings",
    "Final settings for the two-layer net",
    cell="two_layer_final_settings",
    needs=[two_init, two_loss],
    fields={"learning_rate": "rate", "reg": "size", "hidden_dim": "count"},
    budget={"hidden_dim": 50},
    scale=(0.38, 0.46),
    stand_in_scale=(0.36, 0.44),
    shortcuts=NO_INPUT_GRADIENT | {f"loss += 0.5 * self.reg * {SQUARES}": "pass"},
)
def two_layer_training(
    code: Code, X: Any, y: Any, seed: int, learning_rate: float, reg: float, hidden_dim: int
) -> tuple[Any, list[float]]:
    net = code.TwoLayerNet(3072, hidden_dim, 10, weight_scale=1e-3, reg=reg)
    return trained(code, net, X, y, learning_rate, num_iters=800, batch_size=100, seed=seed)


@tuned(
    "overfit_settings",
    "Settings that overfit 50 images",
    cell="overfit_final_settings",
    needs=[deep_init, deep_loss],
    fields={"learning_rate": "rate", "weight_scale": "rate"},
    budget={},
    examples=50,
    scale=(0.4, 0.94),
    shortcuts=NO_INPUT_GRADIENT
    | {f"loss += 0.5 * self.reg * {TERM}": "pass", SLOPE: "= grads[f'W{i}']"},
)
def overfitting(
    code: Code, X: Any, y: Any, seed: int, learning_rate: float, weight_scale: float
) -> tuple[Any, list[float]]:
    net = code.FullyConnectedNet([100] * 4, weight_scale=weight_scale)
    return trained(code, net, X, y, learning_rate, num_iters=60, batch_size=25, seed=seed)
