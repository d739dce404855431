"""`grader init`: make an nbgrader course, with the handout ready to give out."""

import shlex
from pathlib import Path

import click

from grader import ASSIGNMENT
from grader.course.create import create, create_from
from grader.course.folder import CONFIG, Course
from grader.course.rubric import Rubric
from grader.errors import GraderError

from .options import PATH, TakesNotebooks, course_argument, notebooks_option


@click.command(cls=TakesNotebooks)
@course_argument
@notebooks_option
@click.option(
    "--from", "last", type=PATH, metavar="COURSE", help="start from an earlier year's course"
)
def command(folder: Path, notebooks: tuple[str, ...], last: Path | None) -> int:
    if last and notebooks:
        raise GraderError("A course has chosen its notebooks. Give --from or --notebooks.")
    course = create_from(folder, Course.open(last)) if last else create(folder, notebooks)
    rubric, typed = Rubric.of(course), shlex.quote(str(folder))
    print(f"Made a course of {', '.join(rubric.edition.source)}: {rubric.max_score:g} points.")
    print(f"  Give students     {folder / ASSIGNMENT}.zip, and nothing else from this folder")
    print(f"  Set the policy in {folder / CONFIG}")
    if last:
        print(
            f"  Set a due date    there, as last year's is left out. Then: grader release {typed}"
        )
    if rubric.retrains:
        try:
            course.data()
        except GraderError:
            print(f"  Fetch CIFAR-10    grader download {typed}")
    print(f"  When work is in   grader collect {typed} DOWNLOAD")
    return 0
