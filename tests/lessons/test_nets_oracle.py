"""PyTorch is an independent oracle for the layers, the nets, the update rules and the solver."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.lessons.tasks import layers, optim
from grader.lessons.tasks.classifiers.fc_net import FullyConnectedNet, TwoLayerNet
from grader.lessons.tasks.solver import Solver

torch = pytest.importorskip("torch")
F = torch.nn.functional

seeded = settings(derandomize=True, deadline=None, max_examples=25, database=None)
generators = st.integers(0, 2**32).map(np.random.default_rng)
sizes = st.lists(st.integers(1, 5), min_size=1, max_size=3)


def leaves(*arrays):
    return [torch.tensor(array, requires_grad=True) for array in arrays]


def agree(ours, theirs):
    for mine, oracle in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(mine, oracle.detach().numpy(), 1e-7, 1e-9, strict=True)


def torch_affine(x, w, b):
    return F.linear(x.flatten(1), w.T, b)


@seeded
@given(generators, st.integers(1, 4), sizes)
def test_affine_and_relu(rng, N, shape):
    x, w, b = (rng.standard_normal(size) for size in [(N, *shape), (np.prod(shape), 3), 3])
    for forward, backward, arguments, oracle in [
        (
            layers.affine_forward,
            layers.affine_backward,
            (x, w, b),
            lambda x, w, b: F.linear(x.flatten(1), w.T, b),
        ),
        (layers.relu_forward, lambda *given: [layers.relu_backward(*given)], (x,), F.relu),
    ]:
        out, cache = forward(*arguments)
        dout, inputs = rng.standard_normal(out.shape), leaves(*arguments)
        expected = oracle(*inputs)
        gradients = torch.autograd.grad(expected, inputs, torch.tensor(dout))
        agree([out, *backward(dout, cache)], [expected, *gradients])


@seeded
@given(generators, st.integers(1, 6), st.sampled_from([0.01, 1, 1000]))
def test_softmax_loss(rng, N, scale):
    x, y = scale * rng.standard_normal((N, 4)), rng.integers(4, size=N)
    (scores,) = leaves(x)
    loss = F.cross_entropy(scores, torch.tensor(y))
    agree(layers.softmax_loss(x, y), [loss, *torch.autograd.grad(loss, scores)])


def torch_loss(params, X, y, reg):
    h, weights = torch.tensor(X), params[::2]
    for W, b in zip(weights, params[1::2], strict=True):
        scores = torch_affine(h, W, b)
        h = F.relu(scores)
    penalty = reg / 2 * sum(W.square().sum() for W in weights)
    return scores, F.cross_entropy(scores, torch.tensor(y)) + penalty


@seeded
@given(generators, sizes, st.sampled_from([0.0, 0.7]))
def test_the_nets(rng, hidden, reg):
    X, y = rng.standard_normal((5, 2, 3)), rng.integers(4, size=5)
    for net in TwoLayerNet(6, hidden[0], 4), FullyConnectedNet(hidden, 6, 4, dtype=np.float64):
        net.reg = reg
        net.params = {name: rng.standard_normal(w.shape) for name, w in net.params.items()}
        params = leaves(*net.params.values())
        scores, expected = torch_loss(params, X, y, reg)
        loss, grads = net.loss(X, y)
        agree([net.loss(X), loss], [scores, expected])
        agree(map(grads.get, net.params), torch.autograd.grad(expected, params))


@pytest.mark.parametrize(
    ("rule", "config", "oracle", "options"),
    [
        (optim.sgd, {}, "SGD", {}),
        (optim.sgd_momentum, {"momentum": 0.7}, "SGD", {"momentum": 0.7}),
        (optim.rmsprop, {"decay_rate": 0.8, "epsilon": 0.1}, "RMSprop", {"alpha": 0.8, "eps": 0.1}),
        (optim.adam, {"beta1": 0.6, "beta2": 0.8}, "Adam", {"betas": (0.6, 0.8)}),
    ],
)
def test_the_update_rules(rule, config, oracle, options):
    w, *gradients = np.random.default_rng(0).standard_normal((7, 3, 4))
    (theirs,) = leaves(w)
    optimizer = getattr(torch.optim, oracle)([theirs], lr=0.3, **options)
    config = config | {"learning_rate": 0.3}
    for dw in gradients:
        w, config = rule(w, dw, config)
        theirs.grad = torch.tensor(dw)
        optimizer.step()
        agree([w], [theirs])


def problem(dtype):
    np.random.seed(0)
    X, y = np.random.randn(40, 6).astype(dtype), np.arange(40) % 4
    return TwoLayerNet(6, 5, 4, weight_scale=0.5, reg=0.1), {"X_train": X, "y_train": y}


def test_the_solver_lowers_its_rate_in_a_straight_line():
    net, data = problem(np.float64)
    params, batches = leaves(*net.params.values()), np.random.default_rng(3)
    optimizer = torch.optim.Adam(params, lr=0.05)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, total_iters=12)
    for _ in range(12):
        chosen = batches.integers(40, size=8)
        optimizer.zero_grad()
        torch_loss(params, data["X_train"][chosen], data["y_train"][chosen], 0.1)[1].backward()
        optimizer.step()
        schedule.step()

    options = {"num_iters": 12, "batch_size": 8, "seed": 3, "falling_rate": True}
    Solver(net, data, update_rule="adam", optim_config={"learning_rate": 0.05}, **options).train()
    agree(net.params.values(), params)


def test_the_solver_keeps_float32_and_the_best_parameters():
    net, data = problem(np.float32)
    data |= {"X_val": data["X_train"], "y_val": (data["y_train"] + 1) % 4}
    solver = Solver(net, data, optim_config={"learning_rate": 0.5}, batch_size=10, seed=0)
    solver.train()
    assert solver.checked_at == list(range(4, 41, 4))
    best = max(solver.val_acc_history)
    assert solver.check_accuracy(data["X_val"], data["y_val"]) == best > solver.val_acc_history[-1]
    assert {w.dtype for w in net.params.values()} == {np.dtype(np.float32)}


def test_the_solver_goes_on_while_only_the_loss_is_infinite():
    net, data = problem(np.float32)
    right = net.loss
    net.loss = lambda X, y: (np.inf, right(X, y)[1])
    solver = Solver(net, data, num_iters=5)
    solver.train()
    assert solver.loss_history == [np.inf] * 5


def test_the_solver_stops_when_the_loss_blows_up(capsys):
    solver = Solver(*problem(np.float32), optim_config={"learning_rate": 1e9}, num_iters=500)
    solver.train()
    assert len(solver.loss_history) < 10
    assert "smaller learning rate" in capsys.readouterr().out
