"""`grader export`: print the grades as CSV, or fill in an LMS's gradebook file."""

import sys
from pathlib import Path

import click

from grader import lms
from grader.course.folder import Course
from grader.errors import GraderError
from grader.lms.folders import UNFINISHED
from grader.report import feedback

from .console import listing, tally
from .options import PATH, course_argument, encoding_option
from .settled import settled


@click.command()
@course_argument
@click.option("--into", type=PATH, metavar="FILE", help="a gradebook file downloaded from the LMS")
@click.option("--column", metavar="NAME", help="the assignment's column in that file")
@click.option("--missing-as-zero", is_flag=True, help="post 0 for those who sent nothing")
@click.option(
    "--feedback",
    "feedback_zip",
    type=PATH,
    metavar="ZIP",
    help="also pack the feedback pages for upload",
)
@click.option("--output", type=PATH, metavar="FILE", help="write there instead of printing")
@encoding_option
def command(
    folder: Path,
    into: Path | None,
    column: str | None,
    missing_as_zero: bool,
    feedback_zip: Path | None,
    output: Path | None,
    encoding: str | None,
) -> int:
    if not into and (column or missing_as_zero):
        raise GraderError("--column and --missing-as-zero go with --into FILE.")
    course = Course.open(folder)
    rubric, entries = settled(course)
    standings = [entry.standing for entry in entries]
    problems = [f"{one.student.id}: {one.note}" for one in standings if one.status == "failed"]
    if (course.root / UNFINISHED).exists():
        problems.append("The last `grader collect` was stopped. Run it again, or --undo it.")

    if into:
        filled = lms.fill(course.root, into, standings, column, missing_as_zero, encoding)
        content, problems = filled.content, problems + filled.problems
        why = ", ".join(f"{count} {reason}" for reason, count in filled.reasons.items())
        summary = f'Posted {filled.posted} to "{filled.column}"; left {filled.blank} blank' + (
            f" ({why})." if why else "."
        )
        listing("Notes", filled.notes, sys.stderr)
    else:
        content = lms.plain_csv(standings).encode()
        summary = tally(standings)
    if output:
        output.write_bytes(content)
    else:
        sys.stdout.buffer.write(content)
        sys.stdout.flush()

    lines = [summary]
    if feedback_zip:
        done = [one.student.id for one in standings if one.status == "graded"]
        pages = {student: feedback.page_of(course, rubric, student) for student in done}
        by_id = lms.pack_feedback(course.root, pages, feedback_zip)
        lines.append(
            f"Packed the feedback that is final in {feedback_zip}: {len(done) - len(by_id)} named "
            f"for the LMS to take back, {len(by_id)} by student id."
        )
    listing("Exported", lines, sys.stderr)
    listing("These need you", problems, sys.stderr)
    return int(bool(problems))
