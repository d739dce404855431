"""What a course grades against: its source notebooks and files, under its policy."""

import hashlib
import io
import json
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import nbformat

from cs231n.checks.notebooks import Slot
from grader import ASSIGNMENT
from grader.errors import GraderError
from grader.handout import files
from grader.handout.files import Edition
from grader.handout.stubs import FOLDER, REGION
from grader.judging.cells import is_own_test
from grader.tasks.catalogue import Catalogue
from grader.unpack import read_entries
from grader.unpack.entries import Entry
from grader.unpack.names import ARCHIVE

from .folder import CONFIG, Course
from .policy import Policy

DATA_SET = "cifar-10-*"  # lands in source/ if someone runs a notebook there


@dataclass(frozen=True)
class Rubric:
    edition: Edition
    handed_out: dict[str, bytes]  # the source folder's files, less the notebooks
    editable: list[str]  # the paths at which the student's version is the one graded
    policy: Policy

    @classmethod
    def of(cls, course: Course) -> "Rubric":
        found = files.read(course.source, skip=DATA_SET)
        names = [name for name in found if name.endswith(".ipynb") and "/" not in name]
        if not names:
            raise GraderError(f"There is no notebook in {course.source}. Put the assignment back.")
        catalogue = Catalogue.of(course.root)
        try:
            source = {name[:-6]: nbformat.reads(found.pop(name).decode(), 4) for name in names}
            edition = Edition.of(source, course.config, catalogue)
        except Exception as error:  # nbformat and nbgrader raise many kinds at a faulty notebook
            raise GraderError(
                f"A notebook in {course.source} is not valid: {error}\nCorrect it, and try again."
            ) from error
        own = course.config.get("Autograde", {}).get("exclude_overwriting", {}).get(ASSIGNMENT, [])
        rubric = cls(edition, found, [*catalogue.stubs, *own], course.policy)
        rubric._validate(course)
        return rubric

    @property
    def catalogue(self) -> Catalogue:
        return self.edition.catalogue

    @cached_property
    def graded(self) -> dict[str, Slot]:
        """The cells that carry points, by name, in order."""
        slots = self.edition.assignment.slots
        return {slot.name: slot for slot in slots if slot.points is not None}

    @property
    def retrains(self) -> bool:
        """Whether the final settings are assigned, which takes the images to grade."""
        return "settings" in self.edition.assignment.points

    @property
    def has_own_tests(self) -> bool:
        return any(map(is_own_test, self.graded.values()))

    @cached_property
    def modules(self) -> list[str]:
        """The paths of the modules that are graded. An instructor's own test may use any."""
        checked = {self.catalogue.exercises[name].module for name in self.edition.assignment.points}
        unused = {
            path for module, path in self.catalogue.task_modules.items() if module not in checked
        }
        left_out = {f"{FOLDER}/__init__.py", *(() if self.has_own_tests else unused)}
        return sorted(set(self.editable) - left_out)

    @property
    def max_score(self) -> float:
        return sum(slot.points or 0 for slot in self.graded.values())

    @property
    def page(self) -> str:
        """The feedback page's name: the exchange delivers only a page named for a notebook."""
        names = self.edition.source
        return f"{'softmax' if 'softmax' in names else next(iter(names))}.html"

    @cached_property
    def extras(self) -> dict[str, bytes]:
        """The files that the instructor added, which their own cells may need."""
        ours = self.edition.around_notebooks()
        added = {path for path in self.handed_out.keys() - ours if not path.endswith(".ipynb")}
        return {path: self.handed_out[path] for path in sorted(added)}

    def worker_files(self, modules: dict[str, bytes]) -> dict[str, bytes]:
        return self.catalogue.stubs | self.extras | modules

    @cached_property
    def rubric_digest(self) -> str:
        """A digest of all that decides a score. Prose is left out, so typos can be fixed."""
        cells = [cell for nb in self.edition.for_grading.values() for cell in nb.cells]
        code = [
            (cell.source, cell.metadata.get("tags")) for cell in cells if cell.cell_type == "code"
        ]
        points = [(name, slot.points) for name, slot in self.graded.items()]
        rules = self.policy.accuracy_scale, self.policy.limits, self.policy.all_cells
        return digest(code, points, rules, self.editable, self.extras)

    def refuse_solved_modules(self) -> None:
        """nbgrader clears solutions from notebooks alone, and releases the rest as it is."""
        tasks = set(self.modules) & set(self.catalogue.task_modules.values())
        for path, content in self.handed_out.items():
            text = content.decode(errors="replace")
            regions = [found["code"] for found in REGION.finditer(text)] + [text] * (path in tasks)
            solved = any("NotImplementedError" not in region for region in regions)
            marked = "BEGIN SOLUTION" in text and not path.endswith(".ipynb")
            if ARCHIVE.search(path) and _holds_code(path, content):
                raise GraderError(
                    f"source/{ASSIGNMENT}/{path} holds notebooks or modules, which may be solved, "
                    "and students would get them.\nUnpack it or move it away."
                )
            if solved or marked:
                raise GraderError(
                    f"source/{ASSIGNMENT}/{path} holds a solution, which students would get.\n"
                    "Unsolve it or move it away. For a solved copy, run: grader solution DIR"
                )

    def _validate(self, course: Course) -> None:
        if empty := [name for name, nb in self.edition.source.items() if not nb.cells]:
            raise GraderError(f"{course.source / empty[0]}.ipynb has no cells. Move it away.")
        slots = self.edition.assignment.slots
        names = [slot.name for slot in slots if slot.points is not None or slot.stub is not None]
        if twice := sorted({name for name in names if names.count(name) > 1}):
            raise GraderError(
                f"Two notebooks in {course.source} have a cell {twice[0]!r}. Rename one."
            )
        if unknown := sorted(set(self.edition.assignment.points) - set(self.catalogue.exercises)):
            known = ", ".join(self.catalogue.exercises)
            raise GraderError(
                f"A source notebook checks {unknown[0]!r}. The exercises are: {known}."
            )
        if unknown := sorted(set(course.policy.points) - set(self.graded)):
            raise GraderError(
                f"{CONFIG} gives points to {unknown[0]!r}, which is not a graded cell.\n"
                f"Those are: {', '.join(self.graded)}."
            )


def _holds_code(name: str, archive: bytes) -> bool:
    entry = Entry(f"source/{ASSIGNMENT}/{name}", len(archive), partial(io.BytesIO, archive))
    return bool(read_entries([entry]).code)


def digest(*parts: Any) -> str:
    """Return a short fingerprint of JSON-like values, which may hold bytes."""
    text = json.dumps(parts, sort_keys=True, default=lambda data: hashlib.sha256(data).hexdigest())
    return hashlib.sha256(text.encode()).hexdigest()[:24]
