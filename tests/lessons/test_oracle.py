"""PyTorch is an independent oracle for the value and the gradient of every solution."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.lessons.tasks.classifiers import linear_svm, softmax
from grader.lessons.tasks.classifiers import softmax_regression as ours
from grader.lessons.tasks.classifiers.linear_classifier import LinearSVM, Softmax

torch = pytest.importorskip("torch")
F = torch.nn.functional

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)


@st.composite
def problems(draw, scales=(0.01, 1, 300)):
    """W, X and y. Normal draws keep clear of the hinge's kink, where any slope would do."""
    N, D, C = draw(st.integers(1, 8)), draw(st.integers(1, 6)), draw(st.integers(2, 6))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    W = draw(st.sampled_from(scales)) * rng.standard_normal((D, C))
    return W, rng.standard_normal((N, D)), rng.integers(C, size=N)


def leaf(array):
    return torch.tensor(array, requires_grad=True)


def agree(yours, theirs, atol=1e-9):
    theirs = torch.as_tensor(theirs).detach().numpy()
    assert np.shape(yours) == theirs.shape
    np.testing.assert_allclose(yours, theirs, rtol=1e-7, atol=atol, equal_nan=False)


def agree_with_slope(function, oracle, at):
    """Compare the values, then a measured slope in one direction with autograd's."""
    direction = np.random.default_rng(0).standard_normal(at.shape)
    value, slope = torch.autograd.functional.jvp(oracle, torch.tensor(at), torch.tensor(direction))
    agree(function(at), value)
    step = 1e-7 * direction
    agree((function(at + step) - function(at - step)) / 2e-7, slope, atol=1e-4)


def hinge(scores, y):
    return F.multi_margin_loss(scores, y) * scores.shape[1]  # PyTorch divides by C


@pytest.mark.parametrize(
    ("solution", "oracle"),
    [
        (softmax.softmax_loss_naive, F.cross_entropy),
        (softmax.softmax_loss_vectorized, F.cross_entropy),
        (linear_svm.svm_loss_naive, hinge),
        (linear_svm.svm_loss_vectorized, hinge),
    ],
)
@seeded
@given(problem=problems(), reg=st.sampled_from([0.0, 0.3, 50.0]))
def test_losses(solution, oracle, problem, reg):
    W, X, y = problem
    weights = leaf(W)
    expected = oracle(torch.tensor(X) @ weights, torch.tensor(y)) + reg * weights.square().sum()
    expected.backward()
    loss, dW = solution(W, X, y, reg)
    agree(loss, expected)
    agree(dW, weights.grad)


@seeded
@given(problems(scales=(0.01, 0.5)))
def test_functions_of_probabilities(problem):
    W, X, y = problem
    S, C, yes = X @ W, W.shape[1], y % 2
    agree_with_slope(ours.sigmoid, torch.sigmoid, S)
    agree_with_slope(
        lambda h: ours.logistic_cost(h, yes),
        lambda h: F.binary_cross_entropy(h, torch.tensor(yes).double()),
        ours.sigmoid(S[:, 0]),
    )
    agree_with_slope(
        lambda P: ours.cross_entropy_one_hot(P, ours.one_hot(y, C)),
        lambda P: F.nll_loss(P.log(), torch.tensor(y)),
        ours.softmax(S),
    )


@seeded
@given(problems(), st.sampled_from([0, 1, -1]))
def test_functions_of_scores(problem, axis):
    W, X, y = problem
    S, labels = X @ W, torch.tensor(y)
    agree(ours.one_hot(y, W.shape[1]), F.one_hot(labels, W.shape[1]))
    agree_with_slope(ours.append_ones, lambda x: F.pad(x, (0, 1), value=1), X)
    agree_with_slope(lambda w: ours.class_scores(X, w), lambda w: F.linear(leaf(X), w.T), W)
    agree_with_slope(lambda s: ours.softmax(s, axis), lambda s: F.softmax(s, axis), S)
    agree_with_slope(lambda s: ours.log_softmax(s, axis), lambda s: F.log_softmax(s, axis), S)
    agree_with_slope(lambda s: ours.nll_loss(s, y), lambda s: F.nll_loss(s, labels), S)
    agree_with_slope(lambda s: ours.cross_entropy(s, y), lambda s: F.cross_entropy(s, labels), S)

    scores = leaf(S)
    F.cross_entropy(scores, labels).backward()
    agree(ours.score_gradient(S, y), scores.grad)


def descend(weights, cost_of, rate, steps):
    optimizer, costs = torch.optim.SGD([weights], lr=rate), []
    for _ in range(steps):
        optimizer.zero_grad()
        costs.append(cost_of(weights))
        costs[-1].backward()
        optimizer.step()
    return torch.stack(costs)


@seeded
@given(problems(), st.floats(0.01, 1), st.integers(1, 10))
def test_gradient_descent(problem, rate, epochs):
    W, X, y = problem
    weights = leaf(np.zeros_like(W))
    expected = descend(
        weights, lambda w: F.cross_entropy(leaf(X) @ w, torch.tensor(y)), rate, epochs
    )
    found, costs = ours.gradient_descent(X, y, W.shape[1], rate, epochs)
    agree(found, weights)
    agree(costs, expected)


@pytest.mark.parametrize(("kind", "oracle"), [(Softmax, F.cross_entropy), (LinearSVM, hinge)])
@seeded
@given(problem=problems(scales=(1,)))
def test_train_and_predict(kind, oracle, problem):
    W, X, y = problem
    # With one example, every batch is the same whatever is drawn.
    one, label = torch.tensor(X[:1]), torch.tensor(y[:1])
    weights = leaf(W)
    expected = descend(weights, lambda w: oracle(one @ w, label) + 0.2 * w.square().sum(), 0.05, 5)
    model = kind(seed=0)
    model.W = W.copy()
    agree(model.train(X[:1], y[:1], 0.05, 0.2, num_iters=5, batch_size=3), expected)
    agree(model.W, weights)
    agree(model.predict(X), (torch.tensor(X) @ weights).argmax(dim=1))
