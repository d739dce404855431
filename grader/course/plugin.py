"""Our steps in nbgrader's own commands, which so share `grader`'s judge and recorder."""

from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import api, preprocessors
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import CsvExportPlugin
from traitlets.config import Config

from cs231n.checks import assignment
from grader import ASSIGNMENT
from grader.errors import GraderError
from grader.handout import files, notebooks

from . import gradebook
from .cells import SaveCellsAnyTime
from .folder import Course
from .grading import grade_one
from .rubric import DATA_SET, Rubric
from .standings import compute_grades


def connect(config: Config) -> None:
    """Put our steps into a course's configuration."""
    config.GenerateAssignment.preprocessors = [
        *notebooks.FOR_GRADING,
        SaveCellsAnyTime,
        *notebooks.FOR_STUDENTS,
        DescribeAssignment,
    ]
    config.Autograde.sanitize_preprocessors = [Grade]
    config.Autograde.autograde_preprocessors = []
    # nbgrader would first copy every submitted file, following links. We read them ourselves.
    config.AutogradeApp.CourseDirectory.ignore = ["*"]
    # Hidden files stay behind too: a .git folder in the source holds the model answers.
    config.CourseDirectory.ignore = [*CourseDirectory().ignore, DATA_SET, ".*"]
    config.ExportApp.plugin_class = Export
    config.Execute.timeout = 600  # `nbgrader validate` runs the whole search


def _course(step: Any, resources: Any = None) -> Course:
    if resources and resources["nbgrader"]["assignment"] != ASSIGNMENT:
        raise GraderError(
            f"This course holds {ASSIGNMENT} alone. Give others a course of their own."
        )
    return Course.open(Path(step.config.CourseDirectory.root))


class DescribeAssignment(preprocessors.NbGraderPreprocessor):
    """Tell the handout's `check` which cells and points the course has now."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        course = _course(self, resources)
        rubric = Rubric.of(course)
        rubric.refuse_solved_modules()
        files.write(course.release, {assignment.FILE: rubric.edition.assignment.dumps()})
        return nb, resources


class Grade(preprocessors.NbGraderPreprocessor):
    """Grade the whole submission, and hand back this notebook as graded.

    That replaces the student's folder in autograded/, and with it anything nbgrader copied there.
    """

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        course, names = _course(self, resources), resources["nbgrader"]
        with course.locked(), gradebook.opened(course) as book:
            rubric = Rubric.of(course)
            record = grade_one(course, rubric, book, names["student"])
            compute_grades(course, rubric, book, only=record.student)
        graded = course.folder("autograded", record.student) / f"{names['notebook']}.ipynb"
        return nbformat.read(graded, 4), resources


class Export(CsvExportPlugin):
    """nbgrader's own export, with late penalties up to date, and no score for work that failed."""

    def export(self, book: api.Gradebook) -> None:
        course = _course(self)
        with course.locked(), gradebook.opened(course) as ours:
            entries = compute_grades(course, Rubric.of(course), ours)
        failed = {
            one.standing.student.id
            for one in entries
            if one.standing.status == "failed"
            or (one.record and one.record.waiting(one.standing.points))
        }
        super().export(book)
        target, lines = Path(self.to or "grades.csv"), []
        for line in target.read_text().splitlines():
            about, *_, most = line.rsplit(",", 4)  # the last four are scores; nothing is quoted
            lines.append(f"{about},,,,{most}" if set(about.split(",")[3:4]) & failed else line)
        target.write_text("\n".join(lines) + "\n")
