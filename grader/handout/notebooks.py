"""From a source notebook to the one that students get, by nbgrader's steps and a few of ours."""

import copy
import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import unquote

from nbformat import NotebookNode
from nbgrader import preprocessors, utils
from traitlets.config import Config

from cs231n.checks.notebooks import Slot, checksum, opening

CHECK = re.compile(r"""check\(\s*["'](\w+)["']\s*\)""")
HEADING_POINTS = re.compile(r"\([\d.]+ points?\)")
DELIMITER = re.compile(r"^.*(BEGIN|END) SOLUTION.*\n?", re.MULTILINE)


class SetPoints(preprocessors.NbGraderPreprocessor):
    """Apply the course's points, and show each cell's in the heading of its task."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        chosen, heading = self.config.get("Policy", {}).get("points", {}), None
        for cell in nb.cells:
            if utils.is_grade(cell) or utils.is_task(cell):
                meta = cell.metadata.nbgrader
                meta.points = chosen.get(meta.grade_id, meta.points)
                if heading:
                    shown = f"({meta.points:g} point{'s' * (meta.points != 1)})"
                    heading.source, heading = HEADING_POINTS.sub(shown, heading.source, 1), None
            elif cell.cell_type == "markdown" and HEADING_POINTS.search(cell.source):
                heading = cell
        return nb, resources


class ClearAnswers(preprocessors.ClearSolutions):
    """Clear the solutions, leaving a cell's own `stub` where its metadata has one."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: Any, index: int
    ) -> tuple[NotebookNode, Any]:
        cell, resources = super().preprocess_cell(cell, resources, index)
        cell.source = cell.metadata.pop("stub", cell.source)
        return cell, resources


class ClearAttachments(preprocessors.NbGraderPreprocessor):
    """nbgrader clears the text of an answer or a mark scheme, but leaves its pictures."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: Any, index: int
    ) -> tuple[NotebookNode, Any]:
        for name in list(cell.get("attachments", ())):
            if f"attachment:{unquote(name)}" not in unquote(cell.source):
                del cell.attachments[name]
        return cell, resources


class Seal(preprocessors.NbGraderPreprocessor):
    """Mark the prose as ours, so that it is never taken for part of an answer."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: Any, index: int
    ) -> tuple[NotebookNode, Any]:
        if cell.cell_type == "markdown":
            cell.metadata["seal"] = checksum(cell.source)
        return cell, resources


# nbgrader records a notebook in the gradebook between these two runs of steps.
FOR_GRADING = (
    SetPoints,
    preprocessors.LockCells,
    ClearAnswers,
    preprocessors.ClearOutput,
    preprocessors.CheckCellMetadata,
    preprocessors.ComputeChecksums,
)
FOR_STUDENTS = (
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
    ClearAttachments,
    Seal,
    preprocessors.ComputeChecksums,
)


def apply(steps: Iterable[type], notebook: NotebookNode, config: Config) -> NotebookNode:
    notebook = copy.deepcopy(notebook)
    for step in steps:
        notebook, _ = step(config=config).preprocess(notebook, {})
    return notebook


def solved(released: NotebookNode, source: NotebookNode) -> NotebookNode:
    """Return the students' notebook with the model answers written in."""
    notebook = copy.deepcopy(released)
    for cell, original in zip(notebook.cells, source.cells, strict=True):
        if utils.is_solution(cell):
            cell.source = DELIMITER.sub("", original.source).strip()
    return notebook


def outline(released: NotebookNode, for_grading: NotebookNode) -> list[Slot]:
    """Describe each cell of the students' notebook, so that it can be known again."""
    slots = []
    for at, (cell, whole) in enumerate(zip(released.cells, for_grading.cells, strict=True)):
        meta: Mapping[str, Any] = cell.metadata.get("nbgrader", {})
        code = re.sub(r"#.*", "", whole.source).strip()
        check = (
            CHECK.fullmatch(code) if utils.is_grade(cell) and not utils.is_solution(cell) else None
        )
        graded = utils.is_grade(cell) or utils.is_task(cell)
        slots.append(
            Slot(
                id=cell.get("id", str(at)),
                name=meta.get("grade_id", ""),
                kind=cell.cell_type,
                opening=opening(cell.source),
                length=len(cell.source),
                points=float(meta["points"]) if graded else None,
                exercise=check[1] if check else "",
                stub=cell.source if utils.is_solution(cell) else None,
            )
        )
    return slots
