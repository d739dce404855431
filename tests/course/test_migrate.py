"""A course of format 1, as version 0.1.0 made, graded and exported it.

Its marks were given through nbgrader's API. To keep the archive small, release/ and the public
cases in source/ were left out.
"""

import csv
import json
import tarfile
from pathlib import Path

import pytest

from grader.course import migrate
from grader.handout import files
from tests.course.work import NOTEBOOK, SOFTMAX, configure, exported, gradebook, page

COMMENTS = {
    "marked": ["Say why it rises.", "One template is missing.", "A small batch."],
    "unmarked": ["Ask about this one."],
}


@pytest.fixture
def old(tmp_path, stand_in):
    with tarfile.open(Path(__file__).with_name("format_1.tar.xz")) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    configure(tmp_path / "course", f"c.Policy.data = {str(stand_in)!r}")
    return tmp_path / "course"


def assert_as_it_was(course):
    with (course.parent / "exported.csv").open(encoding="utf-8-sig") as file:
        then = {row["student_id"]: row for row in csv.DictReader(file)}
    now = exported(course)
    assert len(then) == 5
    for student, row in then.items():
        del row["note"]
        assert {key: now[student][key] for key in row} == row
    for student, comments in COMMENTS.items():
        assert [one for one in comments if one not in page(course, student)] == []


def test_it_opens_with_every_score_mark_and_comment(old, grader):
    assert_as_it_was(old)
    assert json.loads((old / "course.json").read_text())["format"] == 2
    assert (old / "course.json").stat().st_mode & 0o077 == 0
    assert (old / migrate.BACKUP).is_file()
    assert "cs231n/autoreload.py" in (old / "source/assignment1" / NOTEBOOK).read_text()
    assert "live.reload" not in (old / "source/assignment1" / NOTEBOOK).read_text()

    # The marks of a dropped question and of failed work were not in the export, but are kept too.
    (old / "submitted/failed/assignment1/softmax.py").unlink()
    with (old / "submitted/overridden/assignment1" / SOFTMAX).open("a") as module:
        module.write("# Sent again.\n")
    configure(old, "c.Policy.points = {}")
    assert grader("grade", old).code == 0
    now = exported(old)
    assert (now["marked"]["first_loss"], now["marked"]["class_templates"]) == ("4.5", "3")
    assert (now["overridden"]["gradient_check"], now["overridden"]["settings"]) == ("14", "12")
    assert (now["held"]["search"], now["failed"]["first_loss"]) == ("7", "1")
    assert "Too short." in page(old, "failed")
    with gradebook(old) as book:
        assert book.find_grade("class_templates", "softmax", "assignment1", "marked").score == 3


def test_its_next_handout_has_the_current_package_and_its_own_notebook(old, grader, solved):
    assert grader("release", old).code == 0
    released, new = files.read(old / "release/assignment1"), files.read(solved)
    assert released.keys() == new.keys()
    supplied = [path for path in new if path.endswith(".py") and "classifiers" not in path]
    assert [path for path in supplied if released[path] != new[path]] == []
    assert not (old / "source/assignment1/cs231n/live.py").exists()
    assert_as_it_was(old)


def test_an_upgrade_that_was_stopped_is_finished_by_the_next_command(old, grader, monkeypatch):
    def full_disk(course):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(migrate, "STEPS", [*migrate.STEPS, full_disk])
        assert grader("export", old).code == 2
    assert json.loads((old / "course.json").read_text())["format"] == 1
    assert_as_it_was(old)


def test_a_grade_that_was_out_of_date_stays_so(old):
    configure(old, 'c.Policy.points = {"search": 20}')
    assert {row["status"] for row in exported(old).values()} == {"failed"}
