"""The first lesson: its published figures, its notebook in a real kernel, and its judge."""

import importlib.util
import itertools
from functools import partial

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from grader.lessons.specimens import disagreement
from grader.lessons.tasks.classifiers import softmax_regression as ours
from grader.tasks.catalogue import Catalogue
from tests.judge import judging
from tests.lessons import slips as work

X = np.array([[10, 7], [8, 5], [4, 5], [3, 3], [2, 4], [2, 2], [12, 1]], dtype=float)
y = np.array([2, 2, 1, 1, 1, 0, 0])
COSTS = [
    "1.098612", "0.451352", "0.429448", "0.422606", "0.419385", "0.417534",
    "0.416335", "0.415494", "0.414870", "0.414386", "0.413999",
]  # fmt: skip
PATH = f"cs231n/classifiers/{work.MODULE}.py"


def test_published_softmax_and_cross_entropy():
    def near(*figures):
        return pytest.approx(figures, abs=1e-4)

    S = np.array(
        [
            [0.1673, 0.2409, 0.5161, 0.0681, 0.6781],
            [0.2962, 0.2215, 0.5359, 0.0104, 0.1005],
            [0.6030, 0.5795, 0.6532, 0.0886, 0.8187],
        ]
    )
    labels = np.array([1, 0, 3])
    assert ours.softmax(np.array([1, 2, 3])) == near(0.0900, 0.2447, 0.6652)
    assert ours.softmax(S)[0] == near(0.1648, 0.1775, 0.2337, 0.1493, 0.2747)
    assert ours.log_softmax(S)[0] == near(-1.8027, -1.7291, -1.4539, -1.9019, -1.2919)
    written_out = ours.cross_entropy_one_hot(ours.softmax(S), ours.one_hot(labels, 5))
    assert (written_out, ours.cross_entropy(S, labels)) == near(1.7963, 1.7963)


def test_published_costs_and_the_run_that_needs_a_bias():
    W, costs = ours.gradient_descent(X, y, 3, 0.1, 1001)
    assert [f"{cost:.6f}" for cost in costs[::100]] == COSTS
    assert X[(X @ W).argmax(axis=1) != y].tolist() == [[2, 2]]

    W, costs = ours.gradient_descent(ours.append_ones(X), y, 3, 0.1, 1001)
    assert (f"{costs[100]:.6f}", f"{costs[1000]:.6f}") == ("0.365235", "0.121091")
    assert ((ours.append_ones(X) @ W).argmax(axis=1) == y).all()


@pytest.mark.parametrize("with_torch", [False, True])
def test_the_solved_notebook_in_a_kernel(grader, tmp_path, with_torch):
    if with_torch and not importlib.util.find_spec("torch"):
        pytest.skip("PyTorch is not installed")
    assert grader("solution", tmp_path, "--notebooks", work.MODULE).code == 0
    notebook = nbformat.read(tmp_path / f"{work.MODULE}.ipynb", 4)
    if not with_torch:
        hide = "import sys; sys.modules['torch'] = None"
        notebook.cells.insert(0, nbformat.v4.new_code_cell(hide))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 10
    text = "".join(output.get("text") or output.data["text/plain"] for output in outputs)
    assert (text.count("✓"), text.count("✗")) == (7, 0)
    for figure in [*COSTS, "0.365235", "0.121091", "0.2447 0.6652", "1.7963", "0.68 1.28"]:
        assert figure in text
    assert ("section is skipped" in text) != with_torch
    assert text.count("agrees") == 5 * with_torch
    for figure in ("0.413999", "0.121091"):
        assert (f"PyTorch {figure}, yours {figure}" in text) == with_torch


@pytest.fixture(scope="module")
def judged():
    """Return a function that judges a module's source in a worker, as grading does."""
    with judging.sandbox() as sandbox:
        yield partial(judging.results, sandbox, work.MODULE)


def marks(results):
    return {mark.function: mark for result in results for mark in result.parts}


def test_each_slip_in_the_solution_is_named(judged):
    for specimen in map(work.faulty, work.FAULTS):
        assert disagreement(specimen, judged(specimen.source)) == "", specimen.name


def test_a_mistake_in_each_of_two_functions_is_charged_once_each(judged):
    wanted = ("keepdims", "sign", "divided_twice", "transposed", "softmax_twice")
    faults = [fault for fault in work.FAULTS if fault[3] in wanted]
    for first, second in itertools.combinations({fault[0]: fault for fault in faults}.values(), 2):
        specimen = work.faulty(first, second)
        assert disagreement(specimen, judged(specimen.source)) == "", specimen.name


def test_a_helpers_mistake_is_pointed_out_but_not_charged_again(judged):
    found = marks(judged(work.written({"nll_loss": "return undefined"})))
    assert found["nll_loss"].state == "error"
    for function, helper in (("cross_entropy", "nll_loss"), ("gradient_descent", "cross_entropy")):
        (note,) = found[function].findings
        assert (found[function].credit, note.kind) == (1, "advice")
        assert f"your {helper}" in note.message


def test_a_mistake_is_found_behind_a_faulty_helper(judged):
    step = work.BODIES["gradient_descent"].replace("learning_rate", "learning_rate**2")
    found = marks(judged(work.written({"nll_loss": "return 0.0", "gradient_descent": step})))
    assert (found["gradient_descent"].state, found["gradient_descent"].credit) == ("wrong", 0)


def test_two_functions_cannot_leave_the_work_to_each_other(judged):
    circle = {
        "softmax": "return np.exp(log_softmax(scores, axis))",
        "log_softmax": "return np.log(softmax(scores, axis))",
    }
    found = marks(judged(work.written(circle)))
    assert [found[name].findings[0].mistake for name in circle] == ["crash_recursion"] * 2


def test_the_untouched_handout_is_unattempted(judged):
    assert {mark.state for mark in marks(judged(Catalogue.of().stubs[PATH].decode())).values()} == {
        "unattempted"
    }


@pytest.mark.parametrize(
    "body",
    [
        "pass",
        "return 0",
        "return 0.5",
        "return 'a'",
        "return []",
        "return [[1], [1, 2]]",
        "return np.nan",
        "return np.zeros_like(next(iter(locals().values())))",
        "return np.ones_like(next(iter(locals().values())))",
        "return next(iter(locals().values()))",
    ],
)
def test_empty_answers_earn_nothing(judged, body):
    results = judged(work.written(dict.fromkeys(work.FUNCTIONS, body)))
    assert [result.score(1) for result in results] == [0] * 7


def test_only_the_detail_depends_on_the_seed(judged):
    def said(source, seed):
        findings = [found for result in judged(source, seed) for found in result.findings]
        return [(found.mistake, found.message, found.hint, found.credit) for found in findings]

    source = work.faulty(*{fault[0]: fault for fault in work.FAULTS[:-10]}.values()).source
    assert said(source, "one") == said(source, "another") != []
