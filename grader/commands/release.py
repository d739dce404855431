"""`grader release`: make the handout again, after a change to the notebooks or the points."""

from pathlib import Path

import click

from grader.course.folder import Course
from grader.course.release import release
from grader.course.repairs import some

from .console import listing
from .options import course_argument


@click.command()
@course_argument
def command(folder: Path) -> int:
    """It is refused, and the last one kept, if it would hold an answer or earn a point."""
    course = Course.open(folder)
    rubric, added = release(course)
    written = (one for one in rubric.graded.values() if one.kind == "markdown" and one.stub)
    listing(
        "Questions left out, as they are worth 0", (one.name for one in written if not one.points)
    )
    if added:
        print(f"Added the grader's own files that source/ lacked: {some(added)}.")
    if rubric.for_students:
        print(f"Your own files in the handout: {some(list(rubric.for_students))}.")
    print(f"Give students {course.archive}")
    return 0
