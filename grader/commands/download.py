"""`grader download`: fetch CIFAR-10 for grading (170 MB)."""

from contextlib import suppress
from pathlib import Path

import click

from cs231n.data_utils import DataError
from cs231n.download import download
from grader.course.folder import Course
from grader.errors import GraderError

from .options import course_argument


@click.command()
@course_argument
@click.option("--mirror", multiple=True, metavar="URL", help="use this address instead")
def command(folder: Path, mirror: tuple[str, ...]) -> int:
    course = Course.open(folder)
    with suppress(GraderError):
        images, stand_in = course.data()
        if not stand_in:
            print(f"CIFAR-10 is here already, in {images}.")
            return 0
    try:
        download(course.data_places()[0], list(mirror))
    except DataError as error:
        raise GraderError(str(error)) from error
    return 0
