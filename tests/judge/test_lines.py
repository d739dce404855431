"""A finding points at the student's own line, on evidence, and says nothing false."""

import pytest

from cs231n.checks import show
from cs231n.checks.model import faults

HELPER = "cs231n/classifiers/mine.py"
MINE = """import numpy as np

def normalize(table):
    table = table - table.max(1)[:, None]
    powers = np.exp(table)
    return powers / powers.sum(1)[:, None]
"""
RIGHT = """import numpy as np
from .mine import normalize

def softmax_loss_vectorized(W, X, y, reg):
    count = X.shape[0]
    P = normalize(X.dot(W))
    picked = P[np.arange(count), y]
    loss = np.sum(-np.log(picked)) / count
    loss += reg * np.sum(W**2)
    G = P.copy()
    G[np.arange(count), y] -= 1
    dW = X.T.dot(G) / count
    dW += 2 * reg * W
    return loss, dW

softmax_loss_naive = softmax_loss_vectorized
"""


def found(judged, old, new, lines=True):
    assert old in RIGHT + MINE
    beside = {HELPER: MINE.replace(old, new).encode()}
    result = judged("softmax", RIGHT.replace(old, new), lines=lines, beside=beside)[-1]
    return result, faults(result.findings)


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("-= 1", "+= 1", "G[np.arange(count), y] += 1"),
        ("dot(G)", "dot(P)", "dW = X.T.dot(P) / count"),
        ("X.shape[0]", "X.shape[0]; X = X / 255", "count = X.shape[0]; X = X / 255"),
        ("2 * reg * W", "reg * W", "dW += reg * W"),
        ("2 * reg * W", "np.cos(reg * W) * reg", "dW += np.cos(reg * W) * reg"),
        ("sum(1)[:, None]", "sum(0)", "return powers / powers.sum(0)"),
        ("table.max(1)[:, None]", "0", "powers = np.exp(table)"),
        ("    return loss", "    W *= 0.5\n    return loss", "W *= 0.5"),
        ("np.exp(table)", "np.array([np.exp(r) for r in table])", "np.exp(r) for r in table"),
        ("(picked)", "(pickd)", "loss = np.sum(-np.log(pickd)) / count"),
    ],
)
def test_the_line_is_the_students_own(judged, old, new, line):
    result, findings = found(judged, old, new)
    file, text = (HELPER, MINE) if old in MINE else ("cs231n/classifiers/softmax.py", RIGHT)
    assert findings
    for one in findings:
        assert (one.file, line in one.source) == (file, True)
        assert text.replace(old, new).splitlines()[one.line - 1].strip() == one.source
    assert f"{file}, line {findings[0].line}" in show.as_text(result)
    assert result.score(20) == found(judged, old, new, lines=False)[0].score(20) < 20


@pytest.mark.parametrize("left_out", ["dW += 2 * reg * W", "G[np.arange(count), y] -= 1"])
def test_an_omission_gets_no_line(judged, left_out):
    assert [one.line for one in found(judged, left_out, "pass")[1]] == [None]


def test_without_a_line_it_says_how_far_all_is_right(judged):
    two_lines = "half = np.tanh(G) * 3\n    dW = X.T.dot(np.cos(half)) / 7"
    (finding,) = found(judged, "dW = X.T.dot(G) / count", two_lines)[1]
    assert (finding.named, finding.line) == (False, None)
    assert "Line 11 still gives the right numbers" in finding.hint


def test_an_edit_that_never_ends_costs_nothing(judged):
    loop = "at = 0\n    while at < 3:\n        at += 1\n    dW = X.T.dot(G * G) / count"
    result, findings = found(judged, "dW = X.T.dot(G) / count", loop)
    assert {part.state for part in result.parts} == {"right", "wrong"}
    assert [one.source for one in findings] == ["dW = X.T.dot(G * G) / count"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        # Moving X wakes the feature that is zero, which is not a penalty that ignores reg.
        ("count = X.shape[0]", "count = len(X); X = X - X.max()", {"loss_unexplained"}),
        # A batch of one has fewer examples than classes too, and that is what matters here.
        ("    G = P", "    X[W.shape[1] - 1]\n    G = P", {"few_examples"}),
        ("    G = P", "    X[0, y.max()]\n    G = P", {"few_features"}),
        ("    G = P", "    X.squeeze()[0, 0]\n    G = P", {"single_example"}),
        ("np.arange(count)", "[i for i in range(count)]", set()),
    ],
)
def test_only_what_is_true_is_named(judged, old, new, said):
    assert {one.mistake for one in found(judged, old, new, lines=False)[1]} == said


def test_two_causes_with_the_same_numbers_are_put_as_a_question(judged):
    (finding,) = found(judged, "P[np.arange(count), y]", "P[0, y]", lines=False)[1]
    assert not finding.certain
    assert finding.message.count("?") == 2


def test_a_loss_that_is_written_before_its_gradient_earns_its_points(judged):
    source = RIGHT.replace("dW = X.T.dot(G) / count", "").replace("dW += 2 * reg * W", "")
    result = judged("softmax", source, beside={HELPER: MINE.encode()})[-1]
    assert result.score(20) == 15


def test_a_result_that_is_nan_throughout_earns_nothing(judged):
    nothing = "import numpy as np\ndef softmax_loss_naive(W, X, y, reg):\n"
    results = judged("softmax", f"{nothing}    return np.log(-1.0), W * np.log(-1.0)")
    assert [result.score(1) for result in results] == [0, 0, 0]


STARTER = """import numpy as np
def svm_loss_naive(W, X, y, reg):
    loss, dW = 0.0, np.zeros(W.shape)
    # TODO: the loss and the gradient
    {}
    {}
    return loss, dW
"""


@pytest.mark.parametrize("end", ["# END OF YOUR CODE", ""])
@pytest.mark.parametrize(
    ("body", "state"),
    [
        ("pass", "unattempted"),
        ("", "unattempted"),
        ("total = np.sum(X @ W)", "wrong"),
        ("loss = 1.0; raise NotImplementedError", "error"),
    ],
)
def test_written_code_is_told_from_a_stub(judged, body, end, state):
    assert judged("linear_svm", STARTER.format(body, end))[0].parts[0].state == state
