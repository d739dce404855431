"""`grader demo`: grade a simulated class, and say where to look."""

from pathlib import Path

import click

from grader.course.folder import IDENTITY, Course
from grader.course.grading import Options
from grader.course.rubric import Rubric
from grader.errors import GraderError
from grader.handout import files
from grader.rehearsal.simulated import can_confine, simulated_class, simulated_course
from grader.report import class_report, feedback

from .grade import grade
from .options import COUNT, PATH
from .settled import settled


@click.command()
@click.argument("folder", type=PATH, default="demo", metavar="[DIR]")
@click.option("--students", type=COUNT, default=24, metavar="N", help="default: 24")
def command(folder: Path, students: int) -> int:
    """DIR is `demo` unless you name another."""
    if (folder / IDENTITY).exists():
        course, options = Course.open(folder), Options()
        if not course.simulated:
            raise GraderError(f"{folder} is a real course. Name a new folder for the demo.")
        print(f"{folder} holds a demo already, which is kept. Delete it to start afresh.")
    else:
        print(f"Making a course in {folder}, with {students} simulated students.")
        with files.filling(folder):
            course, options = simulated_course(folder), Options(confine=can_confine())
            for student, work in simulated_class(Rubric.of(course).edition, students):
                files.write(course.folder("submitted", student), work)

    code = grade(folder, options)
    rubric, entries = settled(course)
    report = class_report.write(course, rubric, entries)
    started = [entry.standing for entry in entries if entry.standing.score]
    print(f"\nThe class report:    {report}")
    if started:
        weakest = min(started, key=lambda standing: standing.score or 0).student.id
        print(f"A student's page:    {feedback.page_of(course, rubric, weakest)}")
    print(f"What students get:   {course.release}")
    return code
