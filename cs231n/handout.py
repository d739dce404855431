"""Which files in the handout are the student's own work."""

import os
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path

from .checks import loading, notebooks
from .checks.assignment import Assignment
from .checks.copies import Ambiguous
from .handin import sorting
from .handin.home_record import digest

ROOT = Path(__file__).resolve().parent.parent
# In the project's repository the notebooks have a folder of their own; in a handout they do not.
NOTEBOOKS = (
    ROOT / "assignment1" if (ROOT / "assignment1").is_dir() and (ROOT / "grader").is_dir() else ROOT
)


class HandoutError(Exception):
    """Something that the student can put right. Jupyter shows the message without a traceback."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


def reload_modules() -> None:
    """Make the next import of any of the student's modules read it afresh."""
    loading.open_folder(str(ROOT), Assignment.of(ROOT).supplied)


def own_modules() -> list[Path]:
    """Return the modules with the TODOs, and any helper modules that the student has added."""
    supplied = {ROOT / path for path in Assignment.of(ROOT).supplied}
    return [path for path in _files() if path.suffix == ".py" and path not in supplied]


def own_files(given: Mapping[str, str]) -> tuple[dict[str, bytes], list[str]]:
    """Return the modules and what may be their data or writing, and the writing that did not fit.

    `given` has the digests of the course's own documents.
    """
    paths = {path.relative_to(ROOT).as_posix(): path for path in _files() if path.is_file()}
    sizes = {name: path.stat().st_size for name, path in paths.items()}
    modules = {name: paths[name].read_bytes() for name in paths if name.endswith(".py")}
    code = b"\n".join(modules.values()).decode(errors="replace")
    kept = [name for name in paths if sizes[name] <= sorting.MAX_DATA and paths[name].name in code]

    unchanged = {n for n in given.keys() & paths if digest(paths[n].read_bytes()) == given[n]}
    writing = sorted(
        filter(sorting.may_be_writing, paths.keys() - unchanged), key=sizes.__getitem__
    )
    # Half of what grading takes, which leaves room for data and for files sent beside the zip.
    totals = accumulate(sizes[name] for name in writing[: sorting.MAX_OTHERS // 2])
    fit = sum(total <= sorting.MAX_OTHERS_SIZE / 2 for total in totals)
    others = {name: paths[name].read_bytes() for name in kept + writing[:fit]}
    return modules | others, writing[fit:]


def _files() -> list[Path]:
    found = []
    for folder, subfolders, files in os.walk(ROOT if NOTEBOOKS == ROOT else ROOT / "cs231n"):
        subfolders[:] = [name for name in subfolders if _may_hold_work(Path(folder, name))]
        found += [Path(folder, name) for name in files if not name.startswith(".")]
    return sorted(found)


def _may_hold_work(folder: Path) -> bool:
    """Rule out hidden folders, the checks, the images, environments and copies of the handout."""
    foreign = any((folder / mark).exists() for mark in ("pyvenv.cfg", "conda-meta", "cs231n"))
    ours = folder == ROOT / sorting.CHECKS or folder.name.startswith("cifar-10")
    return not (foreign or ours or folder.name.startswith((".", "__")))


def saved_notebooks(assignment: Assignment) -> dict[str, notebooks.Notebook]:
    files = {path.name: path.read_bytes() for path in NOTEBOOKS.glob("*.ipynb")}
    try:
        return notebooks.find(files, assignment.outlines)[0]
    except Ambiguous as error:
        raise HandoutError(
            f"{error}\nMove the one that should not count out of {NOTEBOOKS}."
        ) from None
