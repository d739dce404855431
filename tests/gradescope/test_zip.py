"""What `grader gradescope` packs, and what it refuses."""

import zipfile

import pytest

from grader.tasks.catalogue import Catalogue
from tests.course.work import configure, hand_in


def test_it_holds_the_course_and_nothing_of_the_students(grader, course):
    hand_in(course, student001={"softmax.py": b"# handed in by a student"})
    (course / "tasks").mkdir(exist_ok=True)
    (course / "tasks/mine.py").write_text('"""No task yet."""')
    ran = grader("gradescope", course)
    assert "90 autograder points" in ran.out
    assert "worth 10 more" in ran.out
    assert (course / "autograder.zip").stat().st_mode & 0o077 == 0

    archive = zipfile.ZipFile(course / "autograder.zip")
    ours = {name.split("/")[1] for name in archive.namelist() if name.startswith("course/")}
    assert ours == {"source", "tasks", "course.json", "nbgrader_config.py"}
    assert not any(b"handed in by a student" in archive.read(name) for name in archive.namelist())
    stubs = Catalogue.of().stubs
    assert all(archive.read(f"packages/{path}") == stub for path, stub in stubs.items())
    assert archive.read("course/tasks/mine.py") == b'"""No task yet."""'
    assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
    assert b"nbgrader" in archive.read("requirements.txt")
    assert b"pytest" not in archive.read("requirements.txt")


@pytest.mark.parametrize("folder", ["source/assignment1", "release"])
def test_it_is_not_written_where_students_would_get_it(grader, course, folder):
    ran = grader("gradescope", course, "--output", course / folder / "a.zip")
    assert (ran.code, (course / folder / "a.zip").exists()) == (2, False)
    assert "would reach students" in ran.err


def test_a_course_that_runs_every_cell_is_refused(grader, course):
    configure(course, "c.Policy.all_cells = True")
    assert "all_cells" in grader("gradescope", course).err
    assert not (course / "autograder.zip").exists()
