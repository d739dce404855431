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

from . import headings

CHECK = re.compile(r"""check\(\s*["'](\w+)["']\s*\)""")
DELIMITER = re.compile(r"^.*(BEGIN|END) SOLUTION.*\n?", re.MULTILINE)


class SetPoints(preprocessors.NbGraderPreprocessor):
    """Apply the course's points, and show each cell's in the heading of its task."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        chosen, found = self.config.get("Policy", {}).get("points", {}), headings.find(nb)
        for at, cell in enumerate(nb.cells):
            if utils.is_grade(cell) or utils.is_task(cell):
                meta = cell.metadata.nbgrader
                meta.points = chosen.get(meta.grade_id, meta.points)
                if heading := found.get(at):
                    nb.cells[heading.cell].source = heading.showing(meta.points)
        return nb, resources


class RefuseAutotests(preprocessors.InstantiateTests):
    """Left as they are, nbgrader's AUTOTEST lines are comments, which every answer passes."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        directive = rf"^\s*#.*{re.escape(self.autotest_delimiter)}.*"
        for cell in nb.cells:
            if cell.cell_type == "code" and (line := re.search(directive, cell.source, re.M)):
                raise ValueError(
                    f"{line[0].strip()!r} needs nbgrader's InstantiateTests, which this assignment "
                    "does not support. Write the test out with `assert`."
                )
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
    RefuseAutotests,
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
        notebook, _ = step(config=config)(notebook, {})
    return notebook


def without_dropped_questions(notebook: NotebookNode) -> NotebookNode:
    """Cut each written question that is worth 0 points, from its heading to its answer."""
    notebook = copy.deepcopy(notebook)
    found, dropped = headings.find(notebook), set()
    for at, cell in enumerate(notebook.cells):
        written = cell.cell_type == "markdown" and utils.is_solution(cell) and utils.is_grade(cell)
        if not written or cell.metadata.nbgrader.points:
            continue
        first = found[at].cell if at in found else max(at - 1, 0)
        if at in found and (before := found[at].text_before.strip()):
            notebook.cells[first].source = before
            notebook.cells[first].metadata["seal"] = checksum(before)
            first += 1
        dropped |= {at, *(one for one in range(first, at) if _is_prose(notebook.cells[one]))}
    notebook.cells = [cell for at, cell in enumerate(notebook.cells) if at not in dropped]
    return notebook


def _is_prose(cell: NotebookNode) -> bool:
    return cell.cell_type == "markdown" and not (utils.is_solution(cell) or utils.is_task(cell))


def solved(released: NotebookNode, source: NotebookNode) -> NotebookNode:
    """Return the students' notebook with the model answers written in."""
    notebook = copy.deepcopy(released)
    answers = _by_name(source)
    for cell in filter(utils.is_solution, notebook.cells):
        cell.source = DELIMITER.sub("", answers[cell.metadata.nbgrader.grade_id]).strip()
    return notebook


def _by_name(notebook: NotebookNode) -> dict[str, str]:
    """Return the text of each of nbgrader's cells."""
    return {
        cell.metadata.get("nbgrader", {}).get("grade_id"): cell.source for cell in notebook.cells
    }


def outline(released: NotebookNode, for_grading: NotebookNode) -> list[Slot]:
    """Describe each cell of the students' notebook, so that it can be known again."""
    slots, with_hidden_tests = [], _by_name(for_grading)
    for at, cell in enumerate(released.cells):
        meta: Mapping[str, Any] = cell.metadata.get("nbgrader", {})
        code = re.sub(r"#.*", "", with_hidden_tests.get(meta.get("grade_id", ""), "")).strip()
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
