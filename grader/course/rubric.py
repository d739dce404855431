"""What a course grades against: its source notebooks and files, under its policy."""

import hashlib
import json
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cached_property
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader.preprocessors import IncludeHeaderFooter

from cs231n.checks.notebooks import Slot, opening
from grader import ASSIGNMENT
from grader.errors import GraderError
from grader.handout import files
from grader.handout.files import Edition
from grader.judging.cells import is_own_test
from grader.tasks.catalogue import Catalogue

from . import source
from .folder import CONFIG, Course
from .policy import Policy


@dataclass(frozen=True)
class Rubric:
    edition: Edition
    own: dict[str, bytes]  # the files that the instructor added to source/, or changed there
    written: frozenset[str]  # the fingerprints of our own files, in every version handed out
    editable: list[str]  # the paths at which the student's version is the one graded
    withheld: list[str]  # patterns for the files and folders that nbgrader does not release
    policy: Policy

    @classmethod
    def of(cls, course: Course) -> "Rubric":
        found = files.read(course.source, skip=files.DATA_SET)
        names = [name for name in found if name.endswith(".ipynb") and "/" not in name]
        if not names:
            raise GraderError(f"There is no notebook in {course.source}. Put the assignment back.")
        catalogue = Catalogue.of(course.root)
        try:
            notebooks = {name[:-6]: _notebook(course, found.pop(name)) for name in names}
            edition = Edition.of(notebooks, course.config, catalogue)
        except Exception as error:  # nbformat and nbgrader raise many kinds at a faulty notebook
            raise GraderError(
                f"A notebook in {course.source} is not valid: {error}\nCorrect it, and try again."
            ) from error
        written = source.written(course.source, edition.around_notebooks())
        own = {
            path: one for path, one in found.items() if source.fingerprint(path, one) not in written
        }
        theirs = course.config.get("Autograde", {}).get("exclude_overwriting", {})
        editable = [*edition.stubs, *theirs.get(ASSIGNMENT, [])]
        withheld = [*course.nbgrader.ignore, "*.ipynb"]
        rubric = cls(edition, own, written, editable, withheld, course.policy)
        rubric._validate(course)
        return rubric

    @cached_property
    def handed_out(self) -> dict[str, bytes]:
        """The files around the notebooks: our current ones, and the instructor's."""
        return self.edition.around_notebooks() | self.own

    @cached_property
    def for_students(self) -> dict[str, bytes]:
        """Those of the instructor's files that go into the handout."""
        return {
            path: content
            for path, content in self.own.items()
            if not any(fnmatch(part, one) for part in path.split("/") for one in self.withheld)
        }

    def is_supplied(self, path: str, content: bytes) -> bool:
        """Whether a submitted file is a supplied module, unedited, of this or an older handout."""
        place = "cs231n/" + path.rpartition("cs231n/")[2]
        return place not in self.editable and source.fingerprint(place, content) in self.written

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
        """Whether a tuned model is assigned, which takes the images to grade."""
        return any(self.catalogue.exercises[name].tuned for name in self.edition.assignment.points)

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
        left_out = {"cs231n/classifiers/__init__.py", *(() if self.has_own_tests else unused)}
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
        added = {path for path in self.own.keys() - ours if not path.endswith(".ipynb")}
        return {path: self.own[path] for path in sorted(added)}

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
        rules = self.edition.assignment.scales, self.policy.limits, self.policy.all_cells
        return digest(code, points, rules, self.editable, self.extras, self.catalogue.digest)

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
        tuned = [name for name, one in self.catalogue.exercises.items() if one.tuned]
        if unknown := sorted(set(course.policy.accuracy_scales) - set(tuned)):
            raise GraderError(
                f"{CONFIG} gives a scale to {unknown[0]!r}, which is not a tuned model.\n"
                f"Those are: {', '.join(tuned)}."
            )
        if unknown := sorted(set(course.policy.points) - set(self.graded)):
            raise GraderError(
                f"{CONFIG} gives points to {unknown[0]!r}, which is not a graded cell.\n"
                f"Those are: {', '.join(self.graded)}."
            )


def _notebook(course: Course, content: bytes) -> NotebookNode:
    """Read a source notebook, and add the course's header and footer, if it has them."""
    step = IncludeHeaderFooter(config=course.config)
    step.header, step.footer = (
        one and str(course.root / one) for one in (step.header, step.footer)
    )
    notebook = nbformat.reads(content.decode("utf-8-sig"), 4)
    if step.header and notebook.cells:  # its first line will be its title no longer
        notebook.metadata.setdefault("title", opening(notebook.cells[0].source).lstrip("# "))
    notebook, _ = step(notebook, {})
    for at, cell in enumerate(notebook.cells):
        if notebook.nbformat_minor >= 5:  # which needs ids that an older header's cells lack
            cell.setdefault("id", f"cell-{at}")
    return notebook


def digest(*parts: Any) -> str:
    """Return a short fingerprint of JSON-like values, which may hold bytes."""
    text = json.dumps(parts, sort_keys=True, default=lambda data: hashlib.sha256(data).hexdigest())
    return hashlib.sha256(text.encode()).hexdigest()[:24]
