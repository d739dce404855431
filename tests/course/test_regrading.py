"""Marks, changes to the work, the tests or the policy, and runs that go wrong."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time

import psutil
import pytest

from grader.course import examiner
from grader.handout import files
from grader.sandbox import SandboxError
from tests.course.work import (
    FULL,
    NOTEBOOK,
    SOFTMAX,
    configure,
    exported,
    gradebook,
    hand_in,
    in_vectorized,
    mark,
    page,
    swap,
    with_answer,
    with_cells,
)


@pytest.fixture
def marked(course, right, grader):
    hand_in(course, one=right, two=right)
    assert grader("grade", course).code == 0
    mark(course, "one", "Well <b>put</b>.", first_loss=4, class_templates=5)
    return course


def standing(course, student="one"):
    row = exported(course)[student]
    return row["status"], row["score"]


def test_marks_and_comments_reach_the_export_and_the_page(marked):
    assert standing(marked) == ("graded", "99")
    assert standing(marked, "two") == ("needs_marking", "90")
    assert "Well &lt;b&gt;put&lt;/b&gt;." in page(marked, "one")


def test_a_copied_course_needs_no_regrade(marked, grader, tmp_path):
    assert "Looked at 0 of 2" in grader("grade", shutil.copytree(marked, tmp_path / "copy")).out


def test_a_second_run_does_nothing(marked, grader):
    exported(marked)
    before = files.read(marked / "autograded"), files.read(marked / "feedback")
    assert "Looked at 0 of 2" in grader("grade", marked).out
    assert (files.read(marked / "autograded"), files.read(marked / "feedback")) == before


def test_new_code_keeps_the_marks_and_shows_the_move(marked, right, grader):
    hand_in(marked, one=swap(right, SOFTMAX, "scores - scores.max()", "scores"))
    assert standing(marked) == ("failed", "")  # the old grade is not for this work
    out = grader("grade", marked).out
    assert "Looked at 1 of 2" in out
    assert "one: 99 -> 97" in out
    assert standing(marked) == ("graded", "97")


def test_new_points_rerun_no_exercise_and_reach_the_handout(marked, grader, monkeypatch):
    configure(marked, 'c.Policy.points = {"search": 30}', "c.Policy.accuracy_scale = (0.8, 0.9)")
    judge_all, judged = examiner.judge_all, set()

    def watch(sandbox, work, catalogue, exercises, *more, **context):
        judged.update(exercise.name for exercise in exercises)
        return judge_all(sandbox, work, catalogue, exercises, *more, **context)

    monkeypatch.setattr(examiner, "judge_all", watch)
    assert "one: 99 -> 104" in grader("grade", marked, "--jobs", 1).out
    assert judged == {"settings"}
    with gradebook(marked) as book:
        assert book.find_submission("assignment1", "one").max_score == 120

    assert grader("release", marked).code == 0
    handout = files.read(marked / "release/assignment1")
    assert b"the search (30 points)" in handout[NOTEBOOK]
    assert json.loads(handout["cs231n/checks/assignment.json"])["scales"] == {
        "settings": [0.8, 0.9]
    }


def test_marks_keep_their_share_when_points_change(marked, grader):
    for points, total in ((10, 103), (0, 95), (2.5, 97)):
        configure(marked, f'c.Policy.points = {{"first_loss": {points}}}')
        assert f"-> {total}" in grader("grade", marked).out
        assert standing(marked) == ("graded", str(total))
        with gradebook(marked) as book:
            assert book.find_submission("assignment1", "one").score == total


def test_another_picture_is_another_answer(course, right, grader):
    def drawn(content):
        pasted = {"source": "![](attachment:a)", "attachments": {"a": {"image/png": content}}}
        return with_cells(right, lambda cells, at: cells[at("first_loss")].update(pasted))

    hand_in(course, one=drawn("AAAA"))
    grader("grade", course)
    mark(course, "one", first_loss=4, class_templates=5)
    hand_in(course, one=drawn("BBBB"))
    assert "first_loss has changed" in grader("grade", course).out


def test_a_change_to_the_course_reopens_no_mark(marked, right, grader):
    def edit_prose(cells, at):
        cells[at("first_loss") - 1]["source"] = "Why?"
        del cells[at("first_loss") + 1]

    source = marked / "source/assignment1"
    files.write(source, with_cells(files.read(source), edit_prose) | {"errata.txt": b"None."})
    mark(marked, "one", settings=12)
    grader("grade", marked)
    assert standing(marked) == ("graded", "96")
    hand_in(marked, one=with_answer(right, "class_templates", ""))
    grader("grade", marked)
    assert standing(marked) == ("graded", "91")


def test_new_limits_outdate_the_grades(marked):
    configure(marked, 'c.Policy.limits = {"memory_mb": 2000}')
    assert standing(marked) == ("failed", "")


def test_a_marked_question_cannot_be_dropped_by_accident(marked, grader):
    source = marked / "source/assignment1"
    files.write(
        source, with_cells(files.read(source), lambda cells, at: cells.pop(at("first_loss")))
    )
    for command in ("grade", "release"):
        ran = grader(command, marked)
        assert (ran.code, "it has been marked" in ran.err) == (2, True)
    assert (marked / "release/assignment1" / NOTEBOOK).exists()


def test_scores_are_the_same_at_any_number_of_jobs(course, right, grader):
    rates = {f"s{n}": swap(right, NOTEBOOK, "= 1e-6", f"= {n}e-7") for n in (1, 2, 3)}
    hand_in(course, **rates)
    grader("grade", course, "--jobs", 1)
    first = exported(course)
    configure(course, 'c.Policy.limits = {"cpu_seconds": 11}')  # so that nothing is reused
    assert "Looked at 3 of 3" in grader("grade", course, "--jobs", 3).out
    assert exported(course) == first
    assert len({row["settings"] for row in first.values()}) > 1


@pytest.mark.parametrize(
    "error", [SandboxError("A worker was killed."), OSError(28, "No space"), KeyError()]
)
def test_our_failure_is_never_a_zero(course, right, grader, monkeypatch, error):
    hand_in(course, one=right, two=in_vectorized(right, "pass"))
    judge_all = examiner.judge_all

    def fail_for_one(sandbox, work, *more, **context):
        if work[SOFTMAX] == right[SOFTMAX]:
            raise error
        return judge_all(sandbox, work, *more, **context)

    with monkeypatch.context() as patch:
        patch.setattr(examiner, "judge_all", fail_for_one)
        assert grader("grade", course).code == 1
    assert (standing(course), standing(course, "two")) == (("failed", ""), ("needs_marking", "90"))
    assert grader("grade", course).code == 0
    assert standing(course) == ("needs_marking", "90")


def test_a_page_that_cannot_be_written_holds_up_no_other(course, right, grader):
    hand_in(course, one=right, two=right)
    (course / "feedback").mkdir()
    (course / "feedback/one").touch()
    ran = grader("grade", course)
    assert (ran.code, "1 of the feedback pages" in ran.err) == (2, True)
    assert (course / "feedback/two/assignment1/softmax.html").is_file()
    (course / "feedback/one").unlink()
    assert "Looked at 0 of 2" in grader("grade", course).out
    assert (course / "feedback/one/assignment1/softmax.html").is_file()


def start(course, *before):
    command = [*before, sys.executable, "-m", "grader", "grade", course]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def slow_class(course, right):
    slow = right | {SOFTMAX: right[SOFTMAX] + b"\nimport time; time.sleep(0.2)\n"}
    hand_in(course, **{f"s{number}": slow for number in range(8)})


def assert_whole(course, grader):
    with sqlite3.connect(course / "gradebook.db") as database:
        assert database.execute("pragma integrity_check").fetchall() == [("ok",)]
    assert {row["score"] for row in exported(course).values()} <= {"", str(FULL)}
    assert grader("grade", course).code == 0
    assert [row["score"] for row in exported(course).values()] == [str(FULL)] * 8


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_leaves_no_worker_and_the_next_finishes(course, right, grader, how):
    slow_class(course, right)
    run = start(course)
    while len(list(course.glob("autograded/*"))) < 2:
        assert run.poll() is None, run.communicate()
        time.sleep(0.01)
    children = psutil.Process(run.pid).children(recursive=True)
    os.kill(run.pid, how)
    assert "Traceback" not in run.communicate()[1]
    assert children
    alive = psutil.wait_procs(children, timeout=20)[1]
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
    assert_whole(course, grader)


def test_two_runs_at_once_take_turns(course, right, grader):
    slow_class(course, right)
    runs = [start(course), start(course)]
    said = "".join(run.communicate()[0] for run in runs)
    assert [run.returncode for run in runs] == [0, 0]
    assert ("Looked at 8 of 8" in said, "Looked at 0 of 8" in said) == (True, True)


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_gradebook_that_cannot_grow_stays_whole(course, right, grader):
    slow_class(course, right)
    run = start(course, "prlimit", f"--fsize={(course / 'gradebook.db').stat().st_size + 20_000}:")
    error = run.communicate()[1]
    assert (run.returncode, "Traceback" in error) == (2, False), error
    assert "gradebook could not be used" in error
    assert_whole(course, grader)
