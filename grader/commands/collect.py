"""`grader collect`: take in a download from the LMS, a zip or a folder."""

import shlex
from pathlib import Path
from typing import Any

import click

from grader import lms
from grader.course import gradebook, lateness
from grader.course.folder import Course
from grader.lms import register

from .console import listing
from .options import PATH, course_argument, encoding_option


@click.command()
@course_argument
@click.argument("download", type=PATH, metavar="PATH", required=False)
@click.option(
    "--roster", type=PATH, metavar="FILE", help="the LMS's gradebook file, or a class list"
)
@click.option(
    "--match", "matches", multiple=True, metavar="UPLOAD=STUDENT", help="settle whose an upload is"
)
@click.option(
    "--timezone", metavar="ZONE", help="the LMS's, e.g. Europe/Paris (default: this machine's)"
)
@click.option("--sent", metavar="TIME", help="when the work that has no time was handed in")
@encoding_option
@click.option("--undo", is_flag=True, help="put things back as they were before the last collect")
def command(folder: Path, download: Path | None, undo: bool, **options: Any) -> int:
    """PATH is the download, as it came. Run it again to add late work."""
    if undo == bool(download) or (undo and any(options.values())):
        raise click.UsageError("Give the PATH of a download, or else --undo alone.")
    course = Course.open(folder)
    with course.locked(), gradebook.opened(course) as book:
        submitters, enrolled = set(course.submitters()), set(register.load(course.root).people)
        if download:
            needs_zone = lateness.needs_zone(course)
            got = lms.collect(course.root, download, needs_zone=needs_zone, **options)
        else:
            kept = lms.undo(course.root)
        students = register.load(course.root).students()
        gradebook.enrol(book, students)
        remaining, ids = set(course.submitters()), {student.id for student in students}
        left = enrolled - ids
        lapsed = [
            f"{student}: {marks}"
            for student in sorted((submitters | left) - remaining)
            if (marks := gradebook.forget(course, book, student, enrolment=student in left))
        ]
    if download:
        print(
            f"Collected from {got.lms or 'a plain folder'}: {len(got.added)} new, "
            f"{len(got.updated)} updated, {len(got.unchanged)} unchanged; "
            f"{len(ids - remaining)} sent nothing."
        )
        listing("Notes", got.notes)
        listing("These need you", got.problems)
    else:
        print(f"Undid the last collect. What it had brought in is kept in {kept}.")
    listing("Marks for work that these students no longer have", lapsed)
    if remaining:
        print(f"Next: grader grade {shlex.quote(str(folder))}")
    return int(bool(download and (got.problems or lapsed)))
