"""Lateness and second attempts, from the download to the score."""

from dataclasses import replace
from datetime import timedelta

import pytest

from tests.course.work import (
    SOFTMAX,
    configure,
    exported,
    gradebook,
    hand_in,
    in_vectorized,
    mark,
    page,
    with_answer,
)
from tests.lms import simulated
from tests.lms.simulated import SENT, Member, download

ONE = Member("one")
LATER = replace(ONE, sent=SENT + timedelta(days=2), late=True)
LAST = replace(ONE, sent=SENT + timedelta(days=3))
PENALTY, DUE = "c.Policy.late_penalty_per_day = 0.1", 'c.Policy.due_date = "2026-10-09 23:59Z"'


@pytest.fixture
def after(course, grader, tmp_path):
    """Collect one student's upload, grade it, and return their row."""

    def after(lms, student, work, *options):
        bulk = download(lms, {student: work}, tmp_path)
        grader("collect", course, bulk, "--timezone", "UTC", *options)
        grader("grade", course)
        (row,) = exported(course).values()
        return row

    return after


def test_lateness_applies_to_the_final_total(course, right, grader):
    times = {
        "prompt": "2027-02-02 07:59:40",
        "late": "2027-02-03 09:00:00",
        "excused": "2027-02-03 09:00:00",
    }
    hand_in(
        course,
        **{who: right | {"timestamp.txt": f"{at} UTC".encode()} for who, at in times.items()},
    )
    hand_in(course, flagged=right | {"late.txt": b""})
    configure(course, 'c.Policy.due_date = "2027-02-01 23:59-08:00"')
    grader("grade", course)
    for student in (*times, "flagged"):
        mark(course, student, first_loss=5, class_templates=5)

    def scores():
        return {who: row["score"] for who, row in exported(course).items()}

    assert set(scores().values()) == {"100"}
    configure(course, 'c.LateSubmissionPlugin.penalty_method = "zero"')
    assert scores() == {"prompt": "100", "late": "0", "excused": "0", "flagged": "0"}
    configure(course, "c.Policy.late_penalty_per_day = 0.1", 'c.Policy.extensions = {"excused": 2}')
    assert scores() == {"prompt": "100", "late": "80", "excused": "100", "flagged": "90"}
    assert "2 days late" in page(course, "late")
    with gradebook(course) as book:
        assert book.find_submission("assignment1", "late").late_submission_penalty == 20


def test_new_moodle_work_is_not_on_time_for_want_of_a_worksheet(after, course, right, tmp_path):
    configure(course, PENALTY, DUE)
    old, new = (
        ("--roster", simulated.gradebook("Moodle", [ONE], tmp_path)),
        in_vectorized(right, "pass"),
    )
    assert after("Moodle", ONE, right, *old)["score"] == "90"
    for roster in ((), old):
        row = after("Moodle", LATER, new, *roster)
        assert (row["status"], "grading worksheet" in row["note"]) == ("failed", True)
    fresh = "--roster", simulated.gradebook("Moodle", [LATER], tmp_path)
    assert after("Moodle", LATER, new, *fresh)["score"] == "72"
    assert after("Moodle", LATER, new)["score"] == "72"


def test_no_time_is_needed_without_a_penalty(after, right):
    assert after("Moodle", ONE, right)["score"] == "90"


def test_a_penalty_needs_a_due_date(after, course, right):
    configure(course, PENALTY)
    assert "Set c.Policy.due_date" in after("Blackboard", LATER, right)["note"]
    configure(course, DUE)
    assert exported(course)["one"]["score"] == "72"


def test_a_plug_in_in_the_course_folder_is_used(after, course, right, grader):
    (course / "hourly.py").write_text(
        "from nbgrader.plugins import BasePlugin\n"
        "class Hourly(BasePlugin):\n"
        "    def late_submission_penalty(self, student, score, seconds): return seconds // 3600\n"
        "class Faulty(BasePlugin):\n"
        "    def late_submission_penalty(self, *given): return 1 / 0\n"
    )
    configure(course, DUE, 'c.AssignLatePenalties.plugin_class = "hourly.Hourly"')
    assert after("Blackboard", LATER, right)["score"] == "43"
    configure(course, 'c.AssignLatePenalties.plugin_class = "hourly.Faulty"')
    assert "plug-in failed for one" in grader("export", course).err


@pytest.mark.parametrize("together", [True, False])
def test_what_a_second_attempt_leaves_out_waits_for_a_person(
    together, course, right, grader, tmp_path
):
    first = simulated.blackboard_files(ONE, {"a.zip": simulated.zipped(right)})
    second = simulated.blackboard_files(LATER, {"softmax.py": right[SOFTMAX]})
    third = simulated.blackboard_files(LAST, {"softmax.py": right[SOFTMAX] + b"#"})
    for content in [first | second | third] if together else [first, second, third]:
        (tmp_path / "bulk.zip").write_bytes(simulated.zipped(content))
        said = grader("collect", course, tmp_path / "bulk.zip").out
    assert said.count("The last attempt lacks") == 1
    grader("grade", course)
    row = exported(course)["one"]
    assert (row["status"], row["naive_loss"]) == ("needs_marking", "15")
    assert {row[name] for name in ("sgd", "search", "settings", "first_loss")} == {""}


def test_answers_sent_later_as_a_pdf_are_not_given_zero(after, right):
    blank = with_answer(right, "first_loss", "")
    assert after("Canvas", ONE, blank)["first_loss"] == "0"
    assert after("Canvas", LAST, blank | {"answers.pdf": b"%PDF"})["first_loss"] == ""


def test_marks_that_go_with_a_corrected_match_are_printed(after, course, right, grader, tmp_path):
    after("plain", ONE, right)
    mark(course, "one", "Good.", first_loss=4)
    ran = grader("collect", course, tmp_path / "download.zip", "--match", "one=")
    assert "first_loss 4, with the comment 'Good.'" in ran.out


def test_work_with_no_time_waits_unless_canvas_vouches_for_it(after, course, right, grader):
    configure(course, PENALTY, DUE)
    row = after("plain", ONE, right)
    assert (row["status"], "--sent" in row["note"]) == ("failed", True)
    assert after("plain", ONE, right, "--sent", "2026-10-10 12:00")["score"] == "81"
    assert grader("collect", course, "--undo").code == grader("collect", course, "--undo").code == 0
    assert after("Canvas", ONE, right)["score"] == "90"


def test_a_due_date_is_never_read_in_this_machines_zone(course, right, grader, tmp_path):
    hand_in(
        course,
        early=right | {"timestamp.txt": b"2027-01-20 00:00:00 UTC"},
        close=right | {"timestamp.txt": b"2027-02-02 03:00:00 UTC"},
    )
    configure(course, PENALTY, 'c.Policy.due_date = "2027-02-01 23:59"')
    grader("grade", course)
    rows = exported(course)
    assert (rows["early"]["score"], rows["close"]["status"]) == ("90", "failed")
    bulk = download("Brightspace", {ONE: right}, tmp_path)
    assert "--timezone" in grader("collect", course, bulk).err
    grader("collect", course, bulk, "--timezone", "Europe/Paris")
    assert exported(course)["close"]["score"] == "81"
    configure(course, 'c.Policy.due_date = "2027-02-01 23:59 America/New_York"')
    assert exported(course)["close"]["score"] == "90"


def test_a_wrong_download_is_undone_and_the_marks_return(after, course, right, grader, tmp_path):
    after("plain", ONE, right)
    mark(course, "one", "Good.", first_loss=4, class_templates=5)
    before = exported(course)
    other = with_answer(right, "first_loss", "Another course's answer.")
    grader("collect", course, download("plain", {LATER: other, "stranger": other}, tmp_path))
    grader("grade", course)
    assert exported(course)["one"]["first_loss"] == ""
    assert grader("collect", course, "--undo").code == 0
    grader("grade", course)
    assert exported(course) == before
    assert "Good." in page(course, "one")
