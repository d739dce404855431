"""The `grader` command: a whole course from download to upload, and the likely slips."""

import json
import subprocess
import sys
import zipfile

import pytest

from grader import standin
from grader.course import create
from grader.handout import files
from tests.course.work import SOFTMAX, configure, exported, hand_in, mark, swap
from tests.lms import simulated


@pytest.mark.parametrize("lms", simulated.GRADEBOOKS)
def test_from_the_download_to_the_upload(course, right, grader, tmp_path, lms):
    flawed = swap(right, SOFTMAX, "scores - scores.max()", "scores")
    work = {"one": right, "two": flawed, "unmarked": right, "absent": None}
    sheet = simulated.gradebook(lms, work, tmp_path, points=50)
    collected = grader(
        "collect", course, simulated.download(lms, work, tmp_path), "--roster", sheet
    )
    assert (collected.code, "3 new" in collected.out, "1 sent nothing" in collected.out) == (
        0,
        True,
        True,
    )
    assert grader("grade", course).code == 0
    for student, row in exported(course).items():
        if row["last_name"] in ("one", "two") or student in ("one", "two"):
            mark(course, student, first_loss=5, class_templates=5)

    filled, pages = tmp_path / "filled.csv", tmp_path / "feedback.zip"
    ran = grader("export", course, "--into", sheet, "--output", filled, "--feedback", pages)
    assert (ran.code, "left 2 blank" in ran.err) == (0, True), ran.err
    posted = {
        who: float(score)
        for who, score in simulated.scores(lms, filled.read_bytes()).items()
        if score
    }
    assert posted == {"one": 50, "two": 49}
    with zipfile.ZipFile(pages) as archive:
        assert len(archive.namelist()) == 2


def test_a_corrected_match_leaves_nothing_with_the_wrong_student(course, right, grader, tmp_path):
    files.write(tmp_path / "download/mystery", right)
    (tmp_path / "class.csv").write_text("id,name\ns1,Student One\ns2,Student Two\n")
    for owner in ("s1", "s2"):
        options = "--roster", tmp_path / "class.csv", "--match", f"mystery={owner}"
        grader("collect", course, tmp_path / "download", *options)
        assert grader("grade", course).code == 0
    assert [row["status"] for row in exported(course).values()] == ["missing", "needs_marking"]
    assert not list(course.glob("*/s1/assignment1/softmax.*"))


def test_answers_sent_as_a_pdf_wait_for_a_person(course, right, grader, tmp_path):
    modules = {name: content for name, content in right.items() if name.endswith(".py")}
    files.write(tmp_path / "download/one", modules | {"softmax.pdf": b"%PDF"})
    grader("collect", course, tmp_path / "download")
    assert "softmax.pdf" in grader("grade", course).out
    assert exported(course)["one"]["status"] == "needs_marking"


def test_a_real_course_never_grades_on_the_stand_in(grader, right, tmp_path):
    course = tmp_path / "real"
    assert grader("init", course, "--notebooks", "softmax").code == 0
    configure(course, "c.Policy.data = 'datasets'")
    standin.write(course / "datasets")
    hand_in(course, one=right)
    ran = grader("grade", course)
    assert (ran.code, "grader download" in ran.err) == (2, True)
    assert exported(course)["one"]["score"] == ""


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("c.Policy.pionts = {}", "There is no c.Policy.pionts"),
        ("c.Policy.points = {'serch': 1}", "'serch', which is not a graded cell"),
        ("c.Policy.points = {'search': -1}", "points"),
        ("c.Policy.due_date = '01/02/2027'", "write it like 2027-02-01"),
        ("c.Policy.accuracy_scale = (37, 30)", "accuracy_scale"),
        ("c.Policy.late_penalty_per_day = 10", "late_penalty_per_day"),
        ("c.Policy.limits = {'cpu': 1}", "There is no limit 'cpu'"),
        ("c.Policy.limits = {'cpu_seconds': 0}", "positive number"),
        ("c.Policy.extensions = {'one': 1e9}", "below 10,000"),
        ("c.LateSubmissionPlugin.penalty_method = 'zeros'", "penalty_method"),
        ("c.AssignLatePenalties.plugin_class = 'absent.Plugin'", "absent"),
        ("c.Policy.points = {", "nbgrader_config.py"),
        ("c.CourseDirectory.submitted_directory = 'in'", "Keep nbgrader's default"),
    ],
)
def test_a_faulty_configuration_is_named(course, grader, line, complaint):
    configure(course, line)
    ran = grader("grade", course)
    assert (ran.code, complaint in ran.err) == (2, True), ran.err


def test_the_likely_slips(course, grader, tmp_path):
    def complaint(*arguments):
        ran = grader(*arguments)
        assert ran.code == 2
        return ran.err

    assert "is not a course" in complaint("grade", tmp_path)
    assert "exists and is not empty" in complaint("init", course)
    assert "exists and is not empty" in complaint("solution", course)
    assert "softmax, softmax_r" in complaint("init", tmp_path / "new", "--notebooks", "sofmax")
    assert not (tmp_path / "new").exists()
    assert "square brackets" in complaint("init", tmp_path / "course [2027]")
    assert "nothing to grade" in complaint("grade", course)
    assert "is a folder" in complaint("export", course, "--feedback", ".")
    assert "x>=1" in complaint("grade", course, "--jobs", "0")
    assert "nowhere.zip" in complaint("collect", course, tmp_path / "nowhere.zip")
    (course / "source/assignment1/softmax.ipynb").write_text("{")
    assert "is not valid" in complaint("export", course)
    (course / "course.json").write_text(json.dumps({"format": 99, "seed": ""}))
    assert "newer grader" in complaint("export", course)


def test_an_interrupted_init_can_be_run_again(grader, tmp_path, monkeypatch):
    def interrupt(course):
        raise KeyboardInterrupt

    monkeypatch.setattr(create, "release", interrupt)
    assert grader("init", tmp_path / "new", "--notebooks", "svm").code == 130
    monkeypatch.undo()
    assert grader("init", tmp_path / "new", "--notebooks", "svm").code == 0


def test_help_imports_nothing_slow():
    code = "import sys, grader.cli; grader.cli.main([]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()[-1]
    assert not {"numpy", "nbgrader"} & set(modules.split())
