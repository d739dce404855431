"""`grader solution`: write a handout filled in for full marks."""

from pathlib import Path

import click

from grader.course.folder import Course
from grader.course.rubric import Rubric
from grader.errors import GraderError
from grader.handout import files

from .options import PATH, TakesNotebooks, notebooks_option


@click.command(cls=TakesNotebooks)
@click.argument("folder", type=PATH, metavar="DIR")
@click.option("--course", type=PATH, metavar="COURSE", help="solve this course's own handout")
@notebooks_option
def command(folder: Path, course: Path | None, notebooks: tuple[str, ...]) -> int:
    """DIR is a new folder."""
    if course and notebooks:
        raise GraderError("A course has chosen its notebooks. Give --course or --notebooks.")
    if course:
        rubric = Rubric.of(Course.open(course))
        solved = rubric.edition.solution(rubric.for_students)
    else:
        solved = files.Edition.from_masters(notebooks).solution()
    with files.filling(folder):
        files.write(folder, solved)
    print(f"Wrote a solved handout to {folder}. Keep it from your students.")
    return 0
