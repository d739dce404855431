"""A mistake in one part of a net is charged there alone, and loose files may have other shapes."""

import subprocess
import sys

import pytest

from grader.judging.diagnose import diagnose
from grader.tasks.files import emptied
from tests.judge.judging import CATALOGUE

LAYERS, NETS, RULES = (CATALOGUE.task_modules[name] for name in ("layers", "fc_net", "optim"))


def edited(path, *edits):
    source = CATALOGUE.solutions[path].decode()
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    return source


def mistakes(results):
    return {one.name: {found.mistake for found in one.findings} for one in results if one.findings}


@pytest.mark.parametrize(
    "edit",
    [
        ("dw = rows.T @ dout", "dw = rows.T @ dout / len(x)"),
        ("out = rows @ w + b", "out = rows @ w.T + b"),
        ("out = np.maximum(x, 0)", "x *= x > 0; out = x + 1"),
        (" - x.max(axis=1, keepdims=True)", ""),
    ],
)
def test_a_wrong_layer_costs_the_nets_nothing(judged, edit):
    results = judged("fc_net", edited(NETS), beside={LAYERS: edited(LAYERS, edit).encode()})
    assert all(one.passed for one in results)
    assert mistakes(results) == {"two_layer_loss": {"inherits"}, "deep_loss": {"inherits"}}


def test_a_nets_own_mistake_is_named_through_a_wrong_layer(judged):
    layers = edited(LAYERS, ("dout * (x > 0)", "dout * (dout > 0)")).encode()
    results = judged("fc_net", edited(NETS, ("0.5 * self", "self")), beside={LAYERS: layers})
    assert list(mistakes(results).values()) == [{"half_missing", "inherits"}] * 2


def test_a_wrong_layer_costs_the_net_nothing_at_home_either(tmp_path):
    folder = tmp_path / "handout"
    solve = [sys.executable, "-m", "grader", "solution", folder, "--notebooks", "two_layer_net"]
    subprocess.run(solve, check=True, capture_output=True)
    (folder / LAYERS).write_text(edited(LAYERS, ("dout.sum(", "dout.mean(")))
    check = [sys.executable, "-c", "import cs231n; cs231n.check('two_layer_loss')"]
    said = subprocess.run(check, cwd=folder, capture_output=True, encoding="utf-8").stdout
    assert "15 / 15" in said
    assert "depends on your affine_backward" in said


def loosely(folder, **sources):
    for name, source in sources.items():
        (folder / f"{name}.py").write_text(source)
    found = diagnose([str(folder / f"{name}.py") for name in sources], CATALOGUE, False, 1)
    return {
        function: (said["verdict"], *sorted(one["mistake"] for one in said["findings"]))
        for file in found
        for function, said in file.by_function().items()
    }


def test_stubs_that_return_none_are_unattempted(tmp_path):
    names = "out = dx = dw = db = loss = next_w = scores = None"
    stubs = {
        name: emptied(edited(path), "pass").replace("import numpy", f"{names}\nimport numpy")
        for name, path in {"layers": LAYERS, "fc_net": NETS, "optim": RULES}.items()
    }
    verdicts = loosely(tmp_path, **stubs)
    assert len(verdicts) == 12
    assert set(verdicts.values()) == {("unattempted",)}


def test_a_loss_may_follow_its_own_keys_or_outlive_its_init(tmp_path):
    nets = edited(NETS, ('f"W{', 'f"w{'), ("np.zeros(hidden_dim)", "np.zeros(hidden)"))
    assert loosely(tmp_path, fc_net=nets) == {
        "TwoLayerNet.__init__": ("error", "crash_name"),
        "TwoLayerNet.loss": ("correct",),
        "FullyConnectedNet.__init__": ("wrong", "wrong_keys"),
        "FullyConnectedNet.loss": ("correct",),
    }


def test_a_loose_net_keeps_its_helpers_and_runs_on_right_layers(tmp_path):
    (tmp_path / "layers.py").write_text(edited(LAYERS, ("x > 0", "x < 0")))
    (tmp_path / "layer_utils.py").write_text(
        "from cs231n.layers import *\nfrom cs231n.fast_layers import *\n"
        + CATALOGUE.solutions["cs231n/layer_utils.py"].decode().replace("affine_relu", "hidden")
    )
    nets = edited(NETS, ("affine_relu", "hidden"), ("from ..", "from cs231n."))
    assert set(loosely(tmp_path, fc_net=nets).values()) == {("correct",)}
