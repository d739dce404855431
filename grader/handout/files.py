"""A handout's files, by their paths in it."""

import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from traitlets.config import Config

import cs231n
from cs231n.checks import assignment
from cs231n.checks.assignment import Assignment
from cs231n.checks.tuning import ACCURACY_SCALE
from cs231n.handin import originals
from cs231n.handin.sorting import sealed
from grader.errors import GraderError
from grader.tasks.catalogue import Catalogue

from . import masters, notebooks
from .stubs import FOLDER, LESSONS

PACKAGE = Path(cs231n.__file__).parent


@dataclass(frozen=True)
class Edition:
    """The assigned notebooks in each of their forms, in the order of the lessons."""

    source: dict[str, NotebookNode]  # with model answers
    for_grading: dict[str, NotebookNode]  # without them, but with any hidden tests
    released: dict[str, NotebookNode]
    assignment: Assignment
    catalogue: Catalogue

    @classmethod
    def of(
        cls, source: Mapping[str, NotebookNode], config: Config, catalogue: Catalogue
    ) -> "Edition":
        order = sorted(source, key=lambda name: (source[name].metadata.get("lesson", 99), name))
        whole = {
            name: notebooks.apply(notebooks.FOR_GRADING, source[name], config) for name in order
        }
        released = {
            name: notebooks.apply(notebooks.FOR_STUDENTS, whole[name], config) for name in order
        }
        outlines = {name: notebooks.outline(released[name], whole[name]) for name in order}
        scale = tuple(config.get("Policy", {}).get("accuracy_scale", ACCURACY_SCALE))
        fixed = sorted(path for path in supplied() if path.endswith(".py"))
        described = Assignment(outlines, scale, fixed)
        return cls({name: source[name] for name in order}, whole, released, described, catalogue)

    @classmethod
    def from_masters(cls, assigned: Collection[str] = ()) -> "Edition":
        """Use the given notebooks, or all of them."""
        assigned = assigned or masters.names()
        if unknown := sorted(set(assigned) - set(masters.names())):
            known = ", ".join(masters.names())
            raise GraderError(f"There is no notebook {unknown[0]!r}. Choose from: {known}.")
        return cls.of(
            {name: masters.source_notebook(name, assigned) for name in assigned},
            Config(),
            Catalogue.of(),
        )

    def around_notebooks(self) -> dict[str, bytes]:
        """Return all of the handout but its notebooks."""
        files = supplied() | self.catalogue.stubs | {assignment.FILE: self.assignment.dumps()}
        files[originals.FILE] = originals.Originals.among(self.catalogue.stubs, supplied()).dumps()
        titles = (
            f"- `{name}.ipynb`: {outline[0].opening.lstrip('# ')}"
            for name, outline in self.assignment.outlines.items()
        )
        readme = files["README.md"].decode()
        readme = readme.format(first=next(iter(self.source)), notebooks="\n".join(titles))
        return files | {"README.md": sealed(readme).encode()}

    def handout(self) -> dict[str, bytes]:
        return self.around_notebooks() | as_files(self.released)

    def solution(self) -> dict[str, bytes]:
        solved = {
            name: notebooks.solved(self.released[name], self.source[name]) for name in self.source
        }
        return self.around_notebooks() | self.catalogue.solutions | as_files(solved)


def supplied() -> dict[str, bytes]:
    """Return the files that are the same in every handout."""
    package = {f"cs231n/{path}": content for path, content in read(PACKAGE).items()}
    # The classifiers are left out because, in a checkout, someone may have solved them.
    kept = {
        path: content
        for path, content in package.items()
        if path.endswith((".py", ".json")) and not path.startswith((FOLDER, assignment.FILE))
    }
    return kept | read(LESSONS / "handout")


def as_files(by_name: Mapping[str, NotebookNode]) -> dict[str, bytes]:
    return {f"{name}.ipynb": f"{nbformat.writes(nb)}\n".encode() for name, nb in by_name.items()}


def read(folder: Path, skip: str = "") -> dict[str, bytes]:
    """Return a folder's files, less hidden ones, caches and whatever matches `skip`."""
    patterns = ".*", "__pycache__", skip
    paths = {path.relative_to(folder): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {
        relative.as_posix(): path.read_bytes()
        for relative, path in paths.items()
        if not any(fnmatch(part, pattern) for part in relative.parts for pattern in patterns)
    }


def write(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@contextmanager
def filling(folder: Path) -> Iterator[None]:
    """Insist on an empty folder, and empty it again on failure, so that a second try can work."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise GraderError(f"{folder} exists and is not empty. Name a new folder.")
    try:
        yield
    except BaseException:
        for path in folder.glob("*"):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
        raise
