"""An instructor's own tasks, written as the manual shows them."""

import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from grader.handout import files
from tests.course.work import (
    FULL,
    add_to_source,
    exported,
    hand_in,
    nbgrader_cell,
    own_work,
    page,
    swap,
)

MANUAL = (Path(__file__).parents[2] / "docs/tasks.md").read_text()
SHOWN = dict(re.findall(r"`course/(tasks/\w+\.py)`\n\n```python\n(.*?)```", MANUAL, re.DOTALL))
HINGE, ADAGRAD = "cs231n/squared_hinge.py", "cs231n/adagrad.py"


def assign(course, *names):
    add_to_source(course, *(nbgrader_cell(name, f'check("{name}")', 10) for name in names))


def test_own_tasks_go_everywhere(course, grader, solved, tmp_path):
    hand_in(course, early=own_work(solved))
    assert grader("grade", course).code == 0

    files.write(course, {path: text.encode() for path, text in SHOWN.items()})
    assert grader("task", course, "squared_error").code == 0
    assert 'check("adagrad") yet' in grader("verify", course).out
    assign(course, "squared_hinge", "adagrad", "squared_error")
    for command in ("verify", "release"):
        ran = grader(command, course)
        assert (ran.code, ran.err) == (0, ""), ran.out
    handout = files.read(course / "release/assignment1")
    assert b"NotImplementedError" in handout[HINGE]
    assert not any(b"margins[own]" in content for content in handout.values())

    assert grader("solution", tmp_path / "solved", "--course", course).code == 0
    whole = files.read(tmp_path / "solved")
    right = own_work(solved) | {p: whole[p] for p in (HINGE, ADAGRAD, "cs231n/squared_error.py")}
    halved = swap(right, HINGE, "+ reg * np.sum(W * W)", "+ 0.5 * reg * (W**2).sum()")
    wrong = swap(halved, ADAGRAD, 'config["total"] + dw**2', "np.square(dw)")
    idle = swap(right, ADAGRAD, "return w - ", "return w - 0 * ")
    hand_in(course, right=right, wrong=wrong, idle=idle)
    assert grader("grade", course).code == 0
    rows = exported(course)
    scores = {name: float(row["auto_score"]) - FULL for name, row in rows.items()}
    assert scores == {"early": 0, "right": 30, "wrong": pytest.approx(24.4, abs=0.11), "idle": 20}
    for text in ("exactly half", "starts afresh", "0.5 * reg * (W**2).sum()"):
        assert text in page(course, "wrong")
    assert grader("report", course).code == 0
    assert "starts afresh" in (course / "report.html").read_text()

    files.write(tmp_path / "home", handout | wrong)
    command = [sys.executable, "-m", "cs231n", "check", "adagrad"]
    said = subprocess.run(command, cwd=tmp_path / "home", capture_output=True, text=True).stdout
    assert ("5 / 10" in said, "np.square(dw)" in said) == (True, True)

    (tmp_path / "adagrad.py").write_bytes(wrong[ADAGRAD])
    loose = json.loads(
        grader("diagnose", tmp_path / "adagrad.py", "--json", "--course", course).out
    )
    assert [one["mistake"] for one in loose.popitem()[1]["adagrad"]["findings"]] == ["forgets"]
    assert grader("gradescope", course).code == 0
    assert "course/tasks/adagrad.py" in zipfile.ZipFile(course / "autograder.zip").namelist()

    # A change of mind is regraded, and no outdated grade is posted meanwhile.
    task = course / "tasks/adagrad.py"
    task.write_text(task.read_text().replace("credit=0.5", "credit=0.9"))
    assert exported(course)["wrong"]["status"] == "failed"
    grader("grade", course)
    assert float(exported(course)["wrong"]["adagrad"]) == 9

    # A mistake that now costs more than it did at home is no reason to wait for a person.
    command = [sys.executable, "-m", "cs231n", "submit"]
    subprocess.run(command, cwd=tmp_path / "home", capture_output=True, check=True)
    with zipfile.ZipFile(tmp_path / "home/submission.zip") as packed:
        assert json.loads(packed.read("checked.json"))["scores"]["adagrad"] == 50
        hand_in(course, packed={name: packed.read(name) for name in packed.namelist()})
    task.write_text(task.read_text().replace("credit=0.9", "credit=0.2"))
    grader("grade", course)
    assert exported(course)["packed"]["adagrad"] == "2"


@pytest.mark.parametrize(
    ("old", "new", "line", "why"),
    [
        ("def cases(rng):", "def cases(rng)", "def cases(rng)", "SyntaxError"),
        ("standard_normal(shape)", "normal_standard(shape)", "normal_standard", "AttributeError"),
        ("before = w.copy()", "before = v.copy()", "v.copy", "NameError"),
        ('{"np.sqrt": ""}', '{"np.root": ""}', "no_root", "no line of the solution holds"),
        ('{"np.sqrt": ""}', '{"1e-8": "1e-9"}', "no_root", "right answer on every case"),
        ('{"np.sqrt": ""}', '{"np.sqrt": "("}', "no_root", "not Python"),
        ('{"np.sqrt": ""}', """{'config["total"] + dw': "dw"}""", "no_root", "same numbers"),
        ("code.adagrad", "adagrad", "def adagrad", "go to students"),
        ('"the step", w - before', '"the rate", before * 0', "@task", "doing nothing"),
        ("# ---- not handed out ----", "", "from grader", "students would get"),
        ("rng.standard_normal(shape)", "np.random.randn(*shape)", "@task", "from run to run"),
        ('yield "the step", w - before', "return w - before", "@task", "must yield"),
        ("credit=0.5", "credit=5", "forgets", "from 0 to 1"),
    ],
)
def test_a_slip_in_a_task_is_reported_with_its_line(course, grader, solved, old, new, line, why):
    text = SHOWN["tasks/adagrad.py"].replace(old, new)
    files.write(course, {"tasks/adagrad.py": text.encode()})
    assign(course, "adagrad")
    hand_in(course, one=own_work(solved))
    number = next(at for at, one in enumerate(text.splitlines(), 1) if line in one)
    for command in ("verify", "grade"):
        ran = grader(command, course)
        assert (ran.code, f"adagrad.py, line {number}:" in ran.err, why in ran.err) == (
            2,
            True,
            True,
        ), ran.err
    assert not (course / "autograded/one").exists()


def test_a_driver_that_fails_on_right_work_costs_no_point(course, grader, solved):
    brittle = SHOWN["tasks/adagrad.py"].replace(
        '        yield "the step', "        config['total']\n        yield \"the step"
    )
    files.write(course, {"tasks/adagrad.py": brittle.encode()})
    assign(course, "adagrad")
    own_key = SHOWN["tasks/adagrad.py"].partition("# ----")[0].replace('"total"', '"sum"')
    hand_in(course, one=own_work(solved) | {ADAGRAD: own_key.encode()})
    grader("grade", course)
    assert exported(course)["one"]["adagrad"] == ""


def test_a_small_change_to_a_large_argument_is_what_is_compared(course, grader, tmp_path):
    whole = SHOWN["tasks/adagrad.py"].replace('"the step", w - before', '"w", w')
    files.write(
        course,
        {"tasks/adagrad.py": whole.replace("0.01)", "1e-5)").replace("0.3)", "2e-5)").encode()},
    )
    (tmp_path / "adagrad.py").write_text("def adagrad(w, dw, config):\n    return w, config")
    ran = grader("diagnose", tmp_path / "adagrad.py", "--course", course)
    assert "The change that adagrad makes to w is all zeros" in ran.out, ran
