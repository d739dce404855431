"""`grader release`: make the handout again, after a change to the notebooks or the points."""

from pathlib import Path

import click

from grader.course.create import release
from grader.course.folder import Course

from .options import course_argument


@click.command()
@course_argument
def command(folder: Path) -> int:
    print(f"Give students {release(Course.open(folder))}")
    return 0
