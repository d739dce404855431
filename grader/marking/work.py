"""What a marker may want beside an answer: the student's pictures, plots and files."""

import base64
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from grader.course.folder import Course
from grader.course.freshness import file_times, fingerprint
from grader.course.intake import take_in
from grader.course.pictures import INLINE, pasted, picture, readable
from grader.course.record import Record
from grader.course.rubric import Rubric
from grader.errors import GraderError
from grader.unpack import Work, read_work

Picture = tuple[str, str]  # its type, and its content in base64
SIGNATURES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg"}
TEXT_FILES = ".md", ".txt", ".tex", ".rst"
MAX_TEXT = 50_000  # characters of each


@dataclass(frozen=True)
class Writing:
    """Something that the student wrote outside the answer cells."""

    where: str
    text: str
    pictures: list[Picture]


def graded_cells(course: Course, rubric: Rubric, student: str, cell: str) -> list[dict[str, Any]]:
    """Return the cells of the graded notebook that `cell` is in."""
    outlines = rubric.edition.assignment.outlines
    name = next(name for name in outlines if any(slot.name == cell for slot in outlines[name]))
    path = course.folder("autograded", student) / f"{name}.ipynb"
    return json.loads(path.read_bytes())["cells"]


def pasted_in(cells: list[dict[str, Any]], name: str) -> list[Picture]:
    own = (cell for cell in cells if cell["metadata"].get("nbgrader", {}).get("grade_id") == name)
    return [found for cell in own for found in INLINE.findall("".join(cell["source"]))]


def plots(cells: list[dict[str, Any]]) -> list[Picture]:
    outputs = (output for cell in cells for output in cell.get("outputs", ()))
    return list(filter(None, (picture(output.get("data")) for output in outputs)))


def as_graded(course: Course, record: Record) -> Work:
    """Return the submitted files, provided that they are the ones which a mark would be for."""
    folder = course.submission(record.student)
    work = read_work(folder)
    if record.files != file_times(folder) and record.work != fingerprint(work):
        raise GraderError("The files have changed since they were graded. Run: grader grade")
    return work


def other_writing(work: Work, rubric: Rubric) -> Iterator[Writing]:
    submission = take_in(work, rubric)
    for where, cell in submission.passages.items():
        yield Writing(where, readable(cell.text, MAX_TEXT), list(pasted(cell)))
    for path, content in submission.documents.items():
        text = content.decode("utf-8-sig", "replace") if path.lower().endswith(TEXT_FILES) else ""
        kinds = [kind for start, kind in SIGNATURES.items() if content.startswith(start)]
        pictures = [(kind, base64.b64encode(content).decode()) for kind in kinds]
        yield Writing(path, readable(text, MAX_TEXT), pictures)
