"""Keep the gradebook's notebooks and cells in line with the source, even after grading."""

from collections.abc import Iterable
from typing import Any

from nbformat import NotebookNode
from nbgrader import api
from nbgrader.preprocessors import SaveCells

from grader import ASSIGNMENT
from grader.errors import GraderError

from . import marks, schemes
from .folder import Course
from .gradebook import opened
from .questions import questions
from .rubric import Rubric

CELL_KINDS = "grade", "solution", "task", "source"


def save_cells(course: Course, rubric: Rubric) -> None:
    """Bring the gradebook's notebooks, cells and points into line with the source."""
    with opened(course) as book:
        for notebook in book.update_or_create_assignment(ASSIGNMENT).notebooks:
            if notebook.name not in rubric.edition.source:
                _refuse_if_marked(notebook.grade_cells + notebook.task_cells)
                marks.take_from_nbgrader(book)
                book.remove_notebook(notebook.name, ASSIGNMENT)
    for name, notebook in rubric.edition.for_grading.items():
        names = {"notebook": name, "assignment": ASSIGNMENT, "db_url": course.nbgrader.db_url}
        SaveCellsAnyTime(config=course.config).preprocess(notebook, {"nbgrader": names})


class SaveCellsAnyTime(SaveCells):
    """nbgrader will not add or remove a cell once anyone is graded, so this does that first."""

    def _create_notebook(self, nb: NotebookNode) -> None:
        for notebook in self.gradebook.find_assignment(self.assignment_id).notebooks:
            if notebook.name == self.notebook_id and _has_submissions(self.gradebook, notebook):
                for kind in CELL_KINDS:
                    self._update(kind, getattr(notebook, f"{kind}_cells"))
        super()._create_notebook(nb)

    def _update(self, kind: str, cells: list[Any]) -> None:
        book, wanted = self.gradebook, getattr(self, f"new_{kind}_cells")
        _refuse_if_marked(cell for cell in cells if cell.name not in wanted)
        added = wanted.keys() - {cell.name for cell in cells}
        for cell in list(cells):
            if cell.name not in wanted:
                with marks.changing(book, cell=cell.name):
                    for row in (*_rows(cell, "grades"), *_rows(cell, "comments"), cell):
                        book.db.delete(row)
            elif kind in ("grade", "task") and cell.max_score != wanted[cell.name]["max_score"]:
                with marks.changing(book, cell=cell.name):  # which scales the marks to match
                    cell.max_score = wanted[cell.name]["max_score"]
        for name in added:
            add = getattr(book, f"add_{kind}_cell")
            add(name, self.notebook_id, self.assignment_id, **wanted[name])


def save_rubrics(book: api.Gradebook, rubric: Rubric) -> None:
    """Bring the rubric items into line with the model answers."""
    written = {name: question.items for name, question in questions(rubric).items()}
    if schemes.differ_from_source(book, written):
        with marks.changing(book):
            schemes.copy_from_source(book, written)


def _has_submissions(book: api.Gradebook, notebook: api.Notebook) -> bool:
    return bool(book.db.query(api.SubmittedNotebook.id).filter_by(notebook_id=notebook.id).first())


def _rows(cell: Any, kind: str) -> list[Any]:
    return getattr(cell, kind, None) or []


def _refuse_if_marked(cells: Iterable[Any]) -> None:
    for cell in cells:
        if any(grade.manual_score is not None for grade in _rows(cell, "grades")):
            raise GraderError(
                f"The cell {cell.name!r} is gone from the source, but it has been marked.\n"
                "Put it back. To drop it from the total, set its points to 0."
            )
