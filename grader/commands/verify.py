"""`grader verify`: prove the assignment: right work passes, mistakes are named, nothing leaks."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from grader.course.folder import Course
from grader.course.rubric import Rubric
from grader.handout import masters
from grader.lessons.specimens import all_specimens
from grader.rehearsal import verify
from grader.rehearsal.simulated import can_confine, simulated_course

Claims = Iterator[tuple[str, Iterable[str]]]


@click.command()
@click.argument("folder", metavar="[COURSE]", required=False, type=click.Path(path_type=Path))
@click.option("--seed", help="judge on this seed's cases, to repeat a failure")
def command(folder: Path | None, seed: str | None) -> int:
    """With COURSE, it proves that course and its own tasks. Without, it proves the lessons."""
    if folder:
        course = Course.open(folder)
        return _prove(_course_claims(course, seed or course.seed))
    with tempfile.TemporaryDirectory() as scratch:
        course = simulated_course(Path(scratch) / "course")
        return _prove(_claims(course, seed or course.seed, can_confine()))


def _prove(claims: Claims) -> int:
    failures = 0
    for claim, proof in claims:
        print(f"{claim} ...", end=" ", flush=True)
        faults = list(proof)
        print("NO" if faults else "yes", *faults, sep="\n  ")
        failures += bool(faults)
    return int(failures > 0)


def _course_claims(course: Course, seed: str) -> Claims:
    rubric = Rubric.of(course)
    catalogue, assigned = rubric.catalogue, rubric.edition.assignment.points
    own = [one.name for file in catalogue.own.values() for one in catalogue.assigned_in(file)]
    if own:
        yield f"Each mistake is exposed, in {', '.join(own)}", verify.own_tasks_hold(course, seed)
    yield (
        "The solution passes every check of code, and the stubs earn nothing",
        verify.extremes_are_judged(rubric, seed, can_confine()),
    )
    yield (
        "No solution, model answer or secret is in the handout",
        verify.handout_is_clean(course, rubric),
    )
    for name in (name for name in own if name not in assigned):
        print(f'No notebook has a test cell with check("{name}") yet, so it carries no points.')


def _claims(course: Course, seed: str, confine: bool) -> Claims:
    specimens = all_specimens()
    correct = [one for one in specimens if not any(one.mistakes.values())]
    faulty = [one for one in specimens if any(one.mistakes.values())]
    images = "generated stand-in images" if course.data()[1] else "CIFAR-10"
    yield (
        f"{len(correct)} differently written correct modules earn full marks",
        verify.specimens_are_judged(correct, seed, confine),
    )
    yield (
        f"{len(faulty)} faulty modules each get their own diagnosis and no other",
        verify.specimens_are_judged(faulty, seed, confine),
    )
    yield (
        f"On {images}, the solution earns every automatic point and the handout none",
        verify.extremes_are_graded(course, confine),
    )
    for name in masters.names():
        yield f"The solved {name}.ipynb runs in a real kernel", verify.notebook_runs(course, name)
    yield (
        "No solution, model answer or secret is in the handout or in feedback",
        verify.nothing_leaks(course),
    )
