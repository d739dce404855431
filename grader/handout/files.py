"""A handout's files, by their paths in it."""

import ast
import re
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from traitlets.config import Config

import cs231n
from cs231n.checks import assignment, frozen
from cs231n.checks.assignment import Assignment
from cs231n.handin import originals
from cs231n.handin.sorting import sealed
from grader.errors import GraderError
from grader.tasks.catalogue import LESSONS, Catalogue

from . import masters, notebooks

PACKAGE = Path(cs231n.__file__).parent
DATA_SET = "cifar-10-*"  # lands in source/ if someone runs a notebook there
MAGIC = re.compile(r"^(\s*)[%!](?![= ]).*", re.MULTILINE)  # a line for IPython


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
        fixed = sorted(path for path in supplied() if path.endswith(".py"))
        described = Assignment(outlines, _scales(config), fixed, _notice(config))
        return cls({name: source[name] for name in order}, whole, released, described, catalogue)

    @classmethod
    def from_masters(cls, assigned: Collection[str] = ()) -> "Edition":
        """Use the given notebooks, or all of them."""
        source = masters.source_notebooks(assigned or masters.names())
        return cls.of(source, Config(), Catalogue.of())

    @cached_property
    def stubs(self) -> dict[str, bytes]:
        """The modules that the checks judge or the notebooks import, and those that they import."""
        every = self.catalogue.stubs
        cells = (cell for nb in self.source.values() for cell in nb.cells)
        names = {"__init__"}.union(*(_imports(c.source) for c in cells if c.cell_type == "code"))
        judged = self.assignment.points.keys() & self.catalogue.exercises.keys()
        parts = (part for name in judged for part in self.catalogue.exercises[name].parts)
        names |= {Path(frozen.path_of(part.task)).stem for part in parts}
        needed: list[str] = []
        while more := [path for path in every if Path(path).stem in names and path not in needed]:
            needed += more
            names = names.union(*(_imports(self.catalogue.solutions[p].decode()) for p in more))
        return {path: every[path] for path in sorted(needed)}

    @cached_property
    def for_students(self) -> dict[str, NotebookNode]:
        """Grading still knows a dropped question, since earlier handouts have it."""
        return {name: notebooks.without_dropped_questions(nb) for name, nb in self.released.items()}

    def around_notebooks(self) -> dict[str, bytes]:
        """Return our own files of a handout, but for its notebooks."""
        outlines = {
            name: notebooks.outline(self.for_students[name], self.for_grading[name])
            for name in self.source
        }
        described = replace(self.assignment, outlines=outlines)
        files = supplied() | self.stubs | self.catalogue.own_files
        files[assignment.FILE] = described.dumps()
        titles = (
            f"- `{name}.ipynb`: "
            + self.source[name].metadata.get("title", outline[0].opening.lstrip("# "))
            for name, outline in self.assignment.outlines.items()
            if outline
        )
        readme = files["README.md"].decode()
        readme = readme.format(first=next(iter(self.source)), notebooks="\n".join(titles))
        return files | {"README.md": readme.encode()}

    def handout(self, own: Mapping[str, bytes] = {}) -> dict[str, bytes]:
        """Return what students get, with the instructor's `own` files in place of ours."""
        files = {**self.around_notebooks(), **own}
        title, _, rest = files["README.md"].decode("utf-8-sig", "replace").partition("\n")
        notice = "".join(f"\n{line}\n" for line in self.assignment.notice)
        files["README.md"] = sealed(f"{title}\n{notice}{rest}").encode()
        stubs = {path: files[path] for path in self.stubs}
        others = {path: files[path] for path in files if path not in stubs}
        files[originals.FILE] = originals.Originals.among(stubs, others).dumps()
        return files | as_files(self.for_students)

    def solution(self, own: Mapping[str, bytes] = {}) -> dict[str, bytes]:
        modules = {path: self.catalogue.solutions[path] for path in self.stubs}
        solved = {
            name: notebooks.solved(self.for_students[name], self.source[name])
            for name in self.source
        }
        return self.handout(own) | modules | as_files(solved)


def _scales(config: Config) -> dict[str, list[float]]:
    policy = config.get("Policy", {})
    chosen = {"settings": policy.get("accuracy_scale"), **policy.get("accuracy_scales", {})}
    return {name: list(scale) for name, scale in chosen.items() if scale}


def _notice(config: Config) -> list[str]:
    labels = {"course_name": "Course", "due_date": "Due", "hand_in": "How to hand in"}
    policy = config.get("Policy", {})
    return [f"{label}: {policy[key]}" for key, label in labels.items() if policy.get(key)]


def _imports(code: str) -> set[str]:
    """Return every name in the code's imports: "from a.b import c" gives a, b and c."""
    names = []
    with suppress(SyntaxError):  # such as a cell in another language
        for node in ast.walk(ast.parse(MAGIC.sub(r"\1pass", code))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names += [getattr(node, "module", None) or "", *(one.name for one in node.names)]
    return {part for name in names for part in name.split(".")}


def supplied() -> dict[str, bytes]:
    """Return the files that are the same in every handout."""
    package = under("cs231n", read(PACKAGE))
    # The stubs are left out because, in a checkout, someone may have solved them.
    left_out = {*Catalogue.of().stubs, assignment.FILE}
    kept = {
        path: content
        for path, content in package.items()
        if path.endswith((".py", ".json"))
        and path not in left_out
        and not path.startswith("cs231n/classifiers/")
    }
    return kept | read(LESSONS / "handout")


def as_files(by_name: Mapping[str, NotebookNode]) -> dict[str, bytes]:
    return {f"{name}.ipynb": f"{nbformat.writes(nb)}\n".encode() for name, nb in by_name.items()}


def under(folder: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {f"{folder}/{path}": content for path, content in files.items()}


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
