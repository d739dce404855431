"""The instructor's other commands, start-up included."""

import shutil
import statistics
import tempfile
from pathlib import Path

import nbformat

from grader.handout import files
from grader.rehearsal.simulated import answered, simulated_class

from . import stock
from .grading import new_course
from .measure import median, run, show
from .student import with_outputs

SIZE = 300


def commands(root: Path) -> None:
    course, edition = new_course(root / "course")
    # Only the notebooks with a tuned model are shared, which spares the grading its retraining.
    edition = with_outputs(edition)
    tuned = {name for name, one in edition.catalogue.exercises.items() if one.tuned}
    model = answered(edition)
    shared = {
        f"{name}.ipynb": model[f"{name}.ipynb"]
        for name, outline in edition.assignment.outlines.items()
        if any(slot.exercise in tuned for slot in outline)
    }
    for student, work in simulated_class(edition, SIZE, flawless=True):
        with tempfile.TemporaryDirectory() as folder:
            files.write(Path(folder), work | shared)
            shutil.make_archive(str(root / "download" / student), "zip", folder)
    each = sum(map(len, work.values())) / 1e6
    collect = run("grader", "collect", course.root, root / "download").seconds
    show(f"`grader collect`, {SIZE} zips that each hold {each:.1f} MB", f"{collect:.1f} s", "3 s")
    run("grader", "grade", course.root)
    for name in ("grade", "export", "report", "similar"):
        what = f"`grader {name}`{' with nothing changed' * (name == 'grade')}"
        show(what, f"{median('grader', name, course.root):.1f} s", "3 s")


def own_task(root: Path) -> None:
    course, _ = new_course(root / "course")
    run("grader", "task", course.root, "squared_error")
    task, path = course.root / "tasks/squared_error.py", course.source / "svm.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells.append(stock.cell("squared_error", 'check("squared_error")', points=2))
    nbformat.write(notebook, path)
    for name in ("release", "verify"):
        seconds = []
        for _ in range(3):
            task.write_text(task.read_text().replace("(3, 5, 8", "(3, 5, 8, 6"))
            seconds.append(run("grader", name, course.root).seconds)
        show(f"`grader {name}` after an edit", f"{statistics.median(seconds):.1f} s", "5 s")
