"""What a student waits for: a notebook, and a check."""

import json
import tempfile
from copy import deepcopy
from dataclasses import replace
from functools import cache
from pathlib import Path

import nbformat

from grader.handout import files
from grader.handout.files import Edition
from grader.lessons.specimens import all_specimens

from . import stock
from .measure import Measured, run, show

EVERY = 4  # of the faulty specimens, one in this many is checked


@cache
def executed(name: str) -> tuple[nbformat.NotebookNode, Measured]:
    """Run a solved notebook from top to bottom, in a kernel of its own."""
    with tempfile.TemporaryDirectory() as folder:
        files.write(Path(folder), Edition.from_masters().solution())
        path = Path(folder, f"{name}.ipynb")
        measured = run("jupyter", "execute", "--inplace", path)
        return nbformat.read(path, 4), measured


def with_outputs(edition: Edition) -> Edition:
    """Students hand in notebooks full of plots, so the simulated ones do too."""
    released = deepcopy(edition.released)
    for name, notebook in released.items():
        ran = {cell.id: cell for cell in executed(name)[0].cells}
        notebook.cells = [ran.get(cell.id, cell) for cell in notebook.cells]
    return replace(edition, released=released)


def notebooks(root: Path) -> None:
    for name in Edition.from_masters().source:
        show(f"The solved {name}.ipynb", str(executed(name)[1]), "60 s, 1,500 MB")


# Each trial saves a module and then checks its exercises, as a student would.
IN_A_NOTEBOOK = """
import json, time
from pathlib import Path
from IPython.utils.capture import capture_output
from cs231n import check

def timed(name):
    started = time.perf_counter()
    with capture_output():
        check(name)
    return time.perf_counter() - started

times = []
for label, path, source, names in json.loads(Path("trials.json").read_text()):
    solution = Path(path).read_text()
    Path(path).write_text(source)
    times += [(timed(name), f"{name}, {label}") for name in names]
    Path(path).write_text(solution)
Path("times.json").write_text(json.dumps(times))
"""


def checks(root: Path) -> None:
    edition = Edition.from_masters()
    catalogue = edition.catalogue
    files.write(root, edition.solution())
    nbformat.write(stock.notebook(stock.cell("timing", IN_A_NOTEBOOK)), root / "timing.ipynb")

    def trial(label: str, module: str, source: str) -> tuple[str, str, str, list[str]]:
        names = [name for name, one in catalogue.exercises.items() if one.module == module]
        return label, catalogue.task_modules[module], source, names

    warm_up = [
        trial("the solution", module, catalogue.solutions[path].decode())
        for module, path in catalogue.task_modules.items()
    ]
    skipped = sum(len(names) for *_, names in warm_up)
    faulty = [one for one in all_specimens() if any(one.mistakes.values())][::EVERY]
    for what, trials, target in (
        ("the solution", warm_up, "0.2 s"),
        (
            f"{len(faulty)} faulty specimens",
            [trial(one.name, one.module, one.source) for one in faulty],
            "1.5 s",
        ),
    ):
        (root / "trials.json").write_text(json.dumps(warm_up + trials))
        run("jupyter", "execute", root / "timing.ipynb")
        times = sorted(json.loads((root / "times.json").read_text())[skipped:])
        (seconds, which), most = times[-1], times[len(times) * 95 // 100][0]
        figure = f"{seconds:.2f} s ({which}); {most:.2f} s at the 95th percentile"
        show(f"The slowest of {len(times)} checks of {what}", figure, target)
