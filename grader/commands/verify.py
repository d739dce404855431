"""`grader verify`: prove the assignment: right work passes, mistakes are named, nothing leaks."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from grader.course.folder import Course
from grader.handout import masters
from grader.rehearsal import verify
from grader.rehearsal.simulated import can_confine, simulated_course
from grader.specimens import all_specimens


@click.command()
@click.option("--seed", help="judge on this seed's cases, to repeat a failure (default: a new one)")
def command(seed: str | None) -> int:
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        course = simulated_course(Path(folder) / "course")
        for claim, proof in _claims(course, seed or course.seed, can_confine()):
            print(f"{claim} ...", end=" ", flush=True)
            faults = list(proof)
            print("NO" if faults else "yes", *faults, sep="\n  ")
            failures += bool(faults)
    return int(failures > 0)


def _claims(course: Course, seed: str, confine: bool) -> Iterator[tuple[str, Iterable[str]]]:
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
