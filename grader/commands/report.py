"""`grader report`: write one page on how the class did."""

from pathlib import Path

import click

from grader.course.folder import Course
from grader.report import class_report

from .options import against_option, course_argument
from .settled import settled


@click.command()
@course_argument
@against_option
def command(folder: Path, against: tuple[Path, ...]) -> int:
    course = Course.open(folder)
    page = class_report.write(course, *settled(course), against)
    print(f"Wrote {page}. It names every student, so keep it among the staff.")
    return 0
