"""Answers are found, and settings read, however they were typed or the notebook was shuffled."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cs231n.checks import notebooks
from cs231n.checks.assignment import Assignment
from cs231n.checks.judge import judge
from cs231n.checks.notebooks import Answer
from cs231n.checks.trial import Trial
from cs231n.checks.tuning import Outcome
from grader.tasks.catalogue import Catalogue
from tests.course.work import NOTEBOOK

CLEAN = "learning_rate = 1e-6\nreg = 1e3\nnum_iters = 1000\nbatch_size = 200"


def judged(text, accuracy=0.4):
    """Judge the settings of a student whose own code learns. Return the result and what was run."""
    ran = []

    def retrain(exercise, chosen, scale):
        ran.append(chosen)
        return Outcome(accuracy, diverged=False, scale=exercise.tuned.scale)

    catalogue, answers = Catalogue.of(), {"final_settings": Answer((text,), ())}
    trial = Trial(catalogue.solved.run, catalogue.public, answers, retrain=retrain)
    return judge(catalogue.exercises["settings"], trial), ran


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.upper().replace(" ", ""),
        CLEAN.replace("\n", "; "),
        CLEAN.replace("\n", "  # was 5; reg = 7\n\n\t"),
        CLEAN.replace("1000", "1_000.0").replace("1e-6", ".000001").replace("reg", "reg: float"),
        f"# reg = 5\nreg = 9\n{CLEAN}\nprint(reg == 4)",
        f"{CLEAN}\nmodel.train(X, y,\n    reg=reg,\n    learning_rate=f(1),\n)\nfit(reg=5)",
        f'{CLEAN}\n"""A first try:\nlearning_rate = 1e-9\n"""',
        CLEAN.replace("reg", "best_reg = reg"),
        "learning_rate, reg = 1e-6, 1e3\nnum_iters,batch_size=1000,200",
    ],
)
def test_settings_as_people_type_them(text):
    assert judged(text)[1] == [
        {"learning_rate": 1e-6, "reg": 1e3, "num_iters": 1000, "batch_size": 200}
    ]


@pytest.mark.parametrize(
    ("old", "new", "mistake"),
    [
        ("1e-6", "10**-6", "not_a_number"),
        ("1e3", "1,000", "not_a_number"),
        ("1000\n", "1000, reg=5\n", "not_a_number"),
        ("1e3", "nan", "not_a_number"),
        ("1e3", "...", "incomplete"),
        ("1e3", "-1", "range"),
        ("1e-6", "0", "range"),
        ("200", "2.5", "range"),
        ("200", "201", "over_budget"),
    ],
)
def test_faulty_settings_are_named_and_never_run(old, new, mistake):
    result, ran = judged(CLEAN.replace(old, new))
    assert ([found.mistake for found in result.findings], ran) == ([f"settings_{mistake}"], [])


@pytest.mark.parametrize(
    ("accuracy", "points"), [(0.1, 0), (0.3, 0), (0.335, 7.5), (0.37, 15), (0.5, 15)]
)
def test_points_rise_linearly(accuracy, points):
    assert judged(CLEAN, accuracy)[0].score(15) == points


@settings(derandomize=True, deadline=None, max_examples=150)
@given(data=st.data())
def test_no_reshuffle_loses_an_answer(solved, data):
    outlines, content = Assignment.of(solved).outlines, (solved / NOTEBOOK).read_bytes()
    expected = notebooks.find({NOTEBOOK: content}, outlines)[0]["softmax"].answers
    cells = json.loads(content)["cells"]
    for cell in list(cells):
        harm = data.draw(
            st.sets(st.sampled_from(["id", "metadata", "retype", "repeat", "delete"]), max_size=3)
        )
        if "delete" in harm and cell["id"] not in expected:
            cells.remove(cell)
        for key in harm & {"id", "metadata"}:
            del cell[key]
        cell["cell_type"] = "raw" if "retype" in harm else cell["cell_type"]
        cells += [cell] * ("repeat" in harm)
    shuffled = json.dumps({"cells": data.draw(st.permutations(cells))}).encode()
    assert notebooks.find({"renamed.ipynb": shuffled}, outlines)[0]["softmax"].answers == expected


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=5) | st.just("first_loss"),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["cells", "source", "id", "metadata", "nbgrader", "grade_id"]), inner
        )
    ),
)


@settings(derandomize=True, deadline=None)
@given(cells=JSON)
def test_any_json_is_either_a_notebook_or_unreadable(solved, cells):
    content = json.dumps({"cells": cells}).encode()
    found, unreadable = notebooks.find({NOTEBOOK: content}, Assignment.of(solved).outlines)
    assert len(found) + len(unreadable) == 1
