"""Run the benchmarks, and print a Markdown table. They need Linux, CIFAR-10 and an idle machine."""

import argparse
import csv
import io
import json
import os
import shutil
import statistics
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

import nbformat

from cs231n.data_utils import data_folder, has_data
from grader import standin
from grader.course.create import create
from grader.handout import files
from grader.handout.files import Edition
from grader.rehearsal.simulated import answered, simulated_class
from grader.tasks.catalogue import Catalogue

from . import stock
from .measure import Measured, median, nbgrader_import, run, show

Class = Iterable[tuple[str, dict[str, bytes]]]


@cache
def with_outputs() -> Edition:
    """Students hand in notebooks full of plots, so the simulated ones do too."""
    edition = Edition.from_masters()
    with tempfile.TemporaryDirectory() as folder:
        files.write(Path(folder), edition.solution())
        paths = {name: Path(folder, f"{name}.ipynb") for name in edition.source}
        run("jupyter", "execute", "--inplace", *paths.values())
        return replace(
            edition, released={name: nbformat.read(path, 4) for name, path in paths.items()}
        )


def correct_class(size: int, same_settings: bool = False) -> Class:
    shared = answered(with_outputs()) if same_settings else {}
    return (
        (student, work | shared)
        for student, work in simulated_class(with_outputs(), size, flawless=True)
    )


def grade(course: Path, students: Class, **environment: str) -> Measured:
    """Time `grader grade`, start-up included, and confirm that all the code earned full marks."""
    for student, work in students:
        files.write(course / "submitted" / student / "assignment1", work)
    measured = run("grader", "grade", course, "--jobs", 2, **environment)
    rows = list(csv.DictReader(io.StringIO(run("grader", "export", course, **environment).out)))
    assert (
        len({round(float(row["auto_score"]) - float(row.get("settings", 0))) for row in rows}) == 1
    )
    assert all(float(row["auto_score"]) >= 4 for row in rows)
    return replace(measured, seconds=measured.seconds / len(rows))


def whole_class(root: Path) -> None:
    baseline = stock.per_student(root / "stock", stock.USUAL, 4)
    show("Stock nbgrader, per student", f"{baseline.seconds:.1f} s, {baseline.megabytes:.0f} MB")
    for title, same in (("distinct", False), ("equal", True)):
        ours = grade(create(root / title).root, correct_class(100, same))
        figure = f"{ours.seconds:.3f} s: {baseline.seconds / ours.seconds:.0f}x"
        show(
            f"`grader grade`, 100 students with {title} settings, per student",
            figure,
            "" if same else "25x",
        )
        show("Memory of that run", f"{ours.megabytes:.0f} MB", "768 MB")


def same_cells(root: Path) -> None:
    baseline = stock.per_student(root / "stock", stock.LIGHT, 15)
    course = create(root / "ours", ["softmax"])
    work = files.as_files({"softmax": stock.LIGHT})
    files.write(course.source, work)
    ours = grade(
        course.root, ((f"s{number}", work | Catalogue.of().solutions) for number in range(100))
    )
    show("Stock nbgrader on a light notebook, per student", f"{baseline.seconds:.2f} s")
    figure = f"{ours.seconds:.3f} s: {baseline.seconds / ours.seconds:.0f}x"
    show("`grader grade` on the same cells, 100 students, per student", figure, "15x")


def scale(root: Path) -> None:
    standin.write(root / "data")
    for size in (100, 1000):
        course = create(root / str(size), simulated=True)
        ours = grade(course.root, correct_class(size), CS231N_DATA=str(root / "data"))
        figure = f"{ours.seconds:.3f} s, {ours.megabytes:.0f} MB"
        show(
            f"{size:,} students on the stand-in images, per student",
            figure,
            "within 20%; flat" * (size > 100),
        )
        shutil.rmtree(course.root)


def commands(root: Path) -> None:
    course = create(root / "course").root
    for student, work in correct_class(300, same_settings=True):
        files.write(root / "packing", work)
        shutil.make_archive(str(root / "download" / student), "zip", root / "packing")
    show("Importing nbgrader, left out of the next four", f"{nbgrader_import(True):.1f} s")
    seconds = {"collect": run("grader", "collect", course, root / "download").seconds}
    run("grader", "grade", course)
    seconds |= {name: median("grader", name, course) for name in ("grade", "export", "report")}
    for name, taken in seconds.items():
        what = f"`grader {name}`{' with nothing changed' * (name == 'grade')}, 300 students"
        show(what, f"{taken - nbgrader_import(True):.1f} s", "2 s" if name == "grade" else "3 s")
    show("`grader --help`", f"{median('grader', '--help'):.2f} s", "0.3 s")
    modules = sorted(course.glob("submitted/*/assignment1/cs231n/classifiers/softmax.py"))[:200]
    show(
        "`grader diagnose`, 200 files",
        f"{run('grader', 'diagnose', '--json', *modules).seconds:.1f} s",
    )


IN_A_NOTEBOOK = """
import psutil, resource, time
from cs231n import check
from cs231n.data_utils import load_prepared
def timed(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
checks = [[timed(lambda: check(name)) for _ in range(3)] for name in {names}]
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
before = psutil.Process().memory_info().rss / 1e6
load = timed(load_prepared)
print([max(sorted(times)[1] for times in checks), load, peak() - before, peak()])
"""


def student(root: Path) -> None:
    edition = Edition.from_masters()
    files.write(root, edition.solution())
    names = [name for name in edition.assignment.points if name != "settings"]
    timing = stock.notebook(nbformat.v4.new_code_cell(IN_A_NOTEBOOK.format(names=names)))
    figures = []
    for _ in range(3):
        nbformat.write(timing, root / "timing.ipynb")
        run("jupyter", "execute", "--inplace", root / "timing.ipynb")
        figures.append(
            json.loads(nbformat.read(root / "timing.ipynb", 4).cells[0].outputs[-1].text)
        )
    check, load, growth, peak = map(statistics.median, zip(*figures, strict=True))
    show("The slowest `check(...)` of a function, in a warm kernel", f"{check:.2f} s", "0.2 s")
    show(
        "Loading the data in that kernel",
        f"{load:.2f} s, {growth:.0f} MB (the whole kernel peaks at {peak:.0f} MB)",
        "0.5 s, 700 MB",
    )
    quick = median("python", "-m", "cs231n", "check", "--quick", cwd=root)
    show("`python -m cs231n check --quick`", f"{quick:.2f} s", "2 s")
    show("`python -m cs231n check`", f"{median('python', '-m', 'cs231n', 'check', cwd=root):.1f} s")


BENCHMARKS = {one.__name__: one for one in (whole_class, same_cells, commands, student, scale)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(BENCHMARKS)} (default: all)")
    chosen = parser.parse_args().names or list(BENCHMARKS)
    if unknown := set(chosen) - set(BENCHMARKS):
        parser.error(f"no benchmark {unknown.pop()!r}")
    if not has_data(data_folder()):
        sys.exit("The benchmarks need CIFAR-10. Fetch it with: python datasets/get_cifar10.py")
    os.environ["CS231N_DATA"] = str(data_folder().resolve())
    show("What", "Measured", "Target")
    show("---", "---", "---")
    for name in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            BENCHMARKS[name](Path(scratch))
