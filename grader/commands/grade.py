"""`grader grade`: grade what is new or changed, and write the feedback."""

from collections.abc import Iterator
from pathlib import Path

import click

from grader import ASSIGNMENT, container
from grader.course import gradebook, standings
from grader.course.folder import Course
from grader.course.grading import Grading, Options
from grader.course.rubric import Rubric
from grader.course.standings import Entry
from grader.errors import GraderError
from grader.report import feedback

from .console import listing, next_step, progress, tally
from .options import TakesNotebooks, course_argument, jobs_option, no_sandbox_option


@click.command(cls=TakesNotebooks)
@course_argument
@jobs_option
@no_sandbox_option
@click.option("--force", is_flag=True, help="judge everyone again; manual marks are kept")
@click.option("--all-cells", is_flag=True, help="run the notebooks too, with their slow cells")
@click.option("--container", "contained", is_flag=True, help="use Docker or Podman, as on a Mac")
def command(
    folder: Path, jobs: int | None, no_sandbox: bool, force: bool, all_cells: bool, contained: bool
) -> int:
    """It is safe to stop and run again."""
    if contained:
        if no_sandbox:
            raise click.UsageError("Give --container or --no-sandbox, not both.")
        flags = {f"--jobs={jobs}": jobs, "--force": force, "--all-cells": all_cells}
        return container.grade(Course.open(folder), [flag for flag in flags if flags[flag]])
    options = Options(jobs, not no_sandbox, all_cells=all_cells, force=force)
    return grade(folder, options)


def grade(folder: Path, options: Options) -> int:
    course = Course.open(folder)
    with course.locked(), gradebook.opened(course) as book:
        rubric, students = Rubric.of(course), course.submitters()
        grading = Grading(course, rubric, book, students, options)
        if not students:
            raise GraderError(
                f"There is nothing to grade in {folder / 'submitted'}.\n"
                f"Run `grader collect`, or put each student's work in submitted/ID/{ASSIGNMENT}/."
            )
        before = standings.totals(book)
        graded = progress(grading, len(grading.waiting), "student")
        notes = {record.student: record.notes for record in graded}
        entries = standings.compute_grades(course, rubric, book)
        feedback.write_all(course, rubric, entries)

    now = {entry.standing.student.id: entry.standing for entry in entries}
    failed = [f"{key}: {one.note}" for key, one in now.items() if one.status == "failed"]
    listing("Repairs and notes", (f"{key}: {note}" for key in sorted(notes) for note in notes[key]))
    listing("Scores that moved", _moved(entries, before))
    listing("For a person to score, with grader mark", _held(entries))
    listing("Failed, and left without a grade", failed)
    listing("Extensions for ids not in the class", course.policy.extensions.keys() - now.keys())

    unchanged = "; the rest are unchanged" * (len(notes) < len(students))
    print(f"Looked at {len(notes)} of {len(students)} submissions{unchanged}.")
    print(tally(now.values()))
    if any(one.record and one.record.stand_in for one in entries):
        print("Accuracies are on generated stand-in images, not CIFAR-10.")
    print(next_step(now.values(), folder))
    return int(bool(failed))


def _moved(entries: list[Entry], before: dict[str, float]) -> Iterator[str]:
    for standing in (entry.standing for entry in entries):
        was = before.get(standing.student.id)
        if was is not None and standing.score is not None and abs(standing.score - was) > 0.005:
            yield f"{standing.student.id}: {was:g} -> {standing.score:g}"


def _held(entries: list[Entry]) -> Iterator[str]:
    return (
        f"{entry.standing.student.id}: {reason}"
        for entry in entries
        if entry.record
        for reason in entry.record.waiting(entry.standing.points)
    )
