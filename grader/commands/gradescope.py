"""`grader gradescope`: build the autograder zip for Gradescope."""

from pathlib import Path

import click

from grader.course.folder import Course
from grader.course.rubric import Rubric
from grader.gradescope import bundle, results

from .options import PATH, course_argument


@click.command()
@course_argument
@click.option("--output", type=PATH, metavar="ZIP", help="default: COURSE/autograder.zip")
def command(folder: Path, output: Path | None) -> int:
    course = Course.open(folder)
    rubric, target = Rubric.of(course), output or folder / "autograder.zip"
    bundle.write(course, rubric, target)
    automatic = sum(results.automatic(rubric).values())
    print(f"Wrote {target}. It holds the solutions and the seed: keep it from your students.")
    print(f"Upload it to a programming assignment, with {automatic:g} autograder points.")
    if written := round(rubric.max_score - automatic, 2):
        print(f"Enable manual grading there for the written answers, worth {written:g} more.")
    print("The autograder applies no due date, extension or late penalty.")
    if course.simulated:
        print("This course is simulated, so it grades on generated stand-in images, not CIFAR-10.")
    return 0
