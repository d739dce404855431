"""`grader grade` on simulated classes, beside stock nbgrader."""

import csv
import io
import shutil
from collections.abc import Iterable
from pathlib import Path

from grader.course import gradebook
from grader.course.folder import Course
from grader.course.rubric import Rubric
from grader.handout import files
from grader.handout.files import Edition
from grader.rehearsal.simulated import answered, simulated_class

from . import stock
from .measure import Measured, run, show
from .student import with_outputs

SIZE = 100
THREE = "softmax_regression", "softmax", "svm"

Class = Iterable[tuple[str, dict[str, bytes]]]


def new_course(folder: Path, *assigned: str) -> tuple[Course, Edition]:
    run("grader", "init", folder, *(["--notebooks", *assigned] if assigned else []))
    course = Course.open(folder)
    return course, Rubric.of(course).edition


def grade(course: Course, students: Class) -> Measured:
    """Time `grader grade`, start-up and feedback included."""
    for student, work in students:
        files.write(course.folder("submitted", student), work)
    return run("grader", "grade", course.root, "--jobs", 2)


def compare(root: Path, assigned: Iterable[str], baseline: Measured, targets: list[str]) -> None:
    """Grade a class whose code is all correct, and one with a third of its modules flawed."""
    show("Stock nbgrader, per student", str(baseline))
    seconds = []
    for flawless, target in zip((True, False), targets, strict=True):
        course, edition = new_course(root / "course", *assigned)
        ours = grade(course, simulated_class(with_outputs(edition), SIZE, flawless))
        seconds.append(ours.seconds / SIZE)
        gain = baseline.seconds / seconds[-1]
        show(
            f"{len(edition.source)} notebooks, {'correct' if flawless else 'flawed'}, per student",
            f"{seconds[-1]:.3f} s: {gain:.0f}x; {ours.megabytes:.0f} MB",
            target,
        )
        show("Graded in that run", _graded(course))
        shutil.rmtree(course.root)
    show("The flawed class against the correct one", f"{seconds[1] / seconds[0] - 1:+.0%}", "+25%")


def _graded(course: Course) -> str:
    """Confirm that the work was done, and say how much of it there was."""
    rows = list(csv.DictReader(io.StringIO(run("grader", "export", course.root).out)))
    with gradebook.opened(course) as book:
        records = list(gradebook.records(book).values())
    code = [one for r in records for one in r.results.values() if one.name not in r.tuned]
    assert len(rows) == len(records) == SIZE
    tuned = [(name, *one.settings.values()) for r in records for name, one in r.tuned.items()]
    short = sum(not one.passed for one in code) / len(code)
    return f"{len(set(tuned))} distinct models of {len(tuned)}; {short:.0%} of other checks failed"


def three(root: Path) -> None:
    compare(root, THREE, stock.softmax(root / "stock", 4), ["40x", ""])


def seven(root: Path) -> None:
    compare(root, (), stock.lessons(root / "stock", 2), ["", "50x"])


def memory(root: Path) -> None:
    for size in (100, 1000):
        course, edition = new_course(root / str(size))
        # Each is judged in full, but a job retrains only once, which makes this affordable.
        work = edition.catalogue.solutions | answered(edition)
        ours = grade(course, ((f"s{number}", work) for number in range(size)))
        show(f"{size:,} copies of the solution, without plots", str(ours), "768 MB, flat")
        shutil.rmtree(course.root)
