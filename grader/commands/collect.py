"""`grader collect`: take in a download from the LMS, a zip or a folder."""

import shlex
from pathlib import Path

import click

from grader import lms
from grader.course import gradebook
from grader.course.folder import Course

from .console import listing
from .options import PATH, course_argument


@click.command()
@course_argument
@click.argument("download", type=PATH, metavar="PATH")
@click.option(
    "--roster", type=PATH, metavar="FILE", help="the LMS's gradebook file, or a class list"
)
@click.option("--match", multiple=True, metavar="UPLOAD=STUDENT", help="settle whose an upload is")
@click.option(
    "--timezone", metavar="ZONE", help="the LMS's, e.g. Europe/Paris (default: this machine's)"
)
def command(
    folder: Path, download: Path, roster: Path | None, match: tuple[str, ...], timezone: str | None
) -> int:
    """PATH is the download, as it came. Run it again to add late work."""
    course = Course.open(folder)
    with course.locked(), gradebook.opened(course) as book:
        before = set(course.submitters())
        got = lms.collect(course.root, download, roster, timezone, list(match))
        gradebook.enrol(book, got.students)
        for student in before - set(course.submitters()) | set(got.removed):
            if marks := gradebook.forget(course, book, student, enrolment=student in got.removed):
                got.problems.append(
                    f"{student} no longer has that work. Its marks, to give again: {marks}"
                )
    missing = len({student.id for student in got.students} - set(course.submitters()))
    print(
        f"Collected from {got.lms or 'a plain folder'}: {len(got.added)} new, "
        f"{len(got.updated)} updated, {len(got.unchanged)} unchanged; {missing} sent nothing."
    )
    listing("Notes", got.notes)
    listing("These need you", got.problems)
    print(f"Next: grader grade {shlex.quote(str(folder))}")
    return int(bool(got.problems))
