"""The cells that a person marks, as the source notebooks have them."""

from dataclasses import dataclass

from cs231n.checks.notebooks import Slot
from grader.handout.notebooks import DELIMITER

from .pictures import picture
from .rubric import Rubric
from .schemes import read_rubric

MARKER = "Your answer to the"  # how the cell of a written answer begins


@dataclass(frozen=True)
class Question:
    asked: str  # Markdown, as is the model answer
    model_answer: str
    items: dict[str, float]  # the rubric: each item's share of the points
    pictures: list[tuple[str, str]]  # those attached to either


def questions(rubric: Rubric) -> dict[str, Question]:
    found = {}
    for name, source in rubric.edition.source.items():
        cells = [cell.metadata.get("nbgrader", {}).get("grade_id") for cell in source.cells]
        for slot in rubric.edition.assignment.outlines[name]:
            if slot.points is None or slot.exercise or slot.name not in cells:
                continue
            at = cells.index(slot.name)
            cell, before = source.cells[at], source.cells[at - 1]
            is_task = cell.metadata.nbgrader.get("task")
            if not is_task and slot.stub is None:  # a test
                continue
            asks = at > 0 and not is_task and before.cell_type == "markdown"
            answer, items = read_rubric(DELIMITER.sub("", less_marker(slot, cell.source)))
            attached = cell.get("attachments", {}) | (before.get("attachments", {}) if asks else {})
            found[slot.name] = Question(
                before.source if asks else "",
                f"````\n{answer}\n````" if slot.kind == "code" else answer,
                items,
                list(filter(None, map(picture, attached.values()))),
            )
    return found


def title(slot: Slot) -> str:
    """Return the title of a cell that a person marks."""
    marker = slot.opening.strip("*#: ")
    return marker.replace(MARKER, "The", 1) if marker.startswith(MARKER) else slot.name


def less_marker(slot: Slot, answer: str) -> str:
    """Return an answer without the line that marks its cell, which its title repeats."""
    return answer.removeprefix(slot.opening if MARKER in slot.opening else "").strip()
