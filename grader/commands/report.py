"""`grader report`: write one page on how the class did."""

from pathlib import Path

import click

from grader.course.folder import Course
from grader.report import class_report

from .options import course_argument
from .settled import settled


@click.command()
@course_argument
def command(folder: Path) -> int:
    course = Course.open(folder)
    page = class_report.write(course, *settled(course))
    print(f"Wrote {page}. It names every student, so keep it among the staff.")
    return 0
