"""What every command that reads grades does first."""

from grader.course import gradebook
from grader.course.folder import Course
from grader.course.rubric import Rubric
from grader.course.standings import Entry, compute_grades
from grader.report import feedback


def settled(course: Course) -> tuple[Rubric, list[Entry]]:
    """Carry the latest marks into the late penalties and the feedback pages."""
    with course.locked(), gradebook.opened(course) as book:
        rubric = Rubric.of(course)
        entries = compute_grades(course, rubric, book)
        feedback.write_all(course, rubric, entries)
    return rubric, entries
