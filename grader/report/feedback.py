"""Each student's one page: their scores, the reasons, and their own code."""

import html
import shutil
from collections import Counter
from collections.abc import Iterable
from dataclasses import astuple
from functools import partial
from pathlib import Path

from markupsafe import Markup

from cs231n.checks.model import Result
from cs231n.checks.notebooks import Slot
from grader.course.examiner import own_code
from grader.course.folder import Course
from grader.course.grading import RECEIPTS
from grader.course.questions import less_marker, title
from grader.course.rubric import Rubric, digest
from grader.course.standings import Entry
from grader.errors import GraderError

from . import pages

MAX_MODULES = 20
MAX_CODE = 50_000  # characters of each


def page_of(course: Course, rubric: Rubric, student: str) -> Path:
    return course.folder("feedback", student) / rubric.page


def write_all(course: Course, rubric: Rubric, entries: Iterable[Entry]) -> None:
    """Bring every page up to date. One that cannot be written holds up no other."""
    errors = []
    layout = digest(own_code(), [astuple(slot) for slot in rubric.edition.assignment.slots])
    for entry in entries:
        try:
            _write(course, rubric, entry, layout)
        except OSError as error:
            errors.append(f"{entry.standing.student.id}: {error}")
    if errors:
        raise GraderError(
            f"The grades are saved, but {len(errors)} of the feedback pages could not be written, "
            f"the first being that of {errors[0]}.\nPut that right, and run the command again."
        )


def _write(course: Course, rubric: Rubric, entry: Entry, layout: str) -> None:
    student = entry.standing.student.id
    page, graded = page_of(course, rubric, student), course.folder("autograded", student)
    if entry.record is None:  # someone with no grade has no page, not an old one
        page.unlink(missing_ok=True)
        return
    # A page carries a digest of all that it was made from, so that it is made only once.
    marked = [(one.mark, one.scheme) for one in entry.pieces.values() if one.mark]
    stamp = digest(layout, repr(entry.standing), marked, graded.stat().st_mtime_ns)
    if page.is_file() and stamp.encode() in page.read_bytes():
        return
    page.parent.mkdir(parents=True, exist_ok=True)
    for receipt in RECEIPTS:
        shutil.copyfile(graded / receipt, page.with_name(receipt))
    pages.write(
        page,
        "feedback.html",
        stamp=stamp,
        entry=entry,
        sections=sections(rubric),
        modules=listings(graded, rubric, entry.record.results.values()),
        missing=_missing(graded, rubric),
        heading=partial(heading, rubric),
        lost=_lost(entry, rubric),
        less_marker=less_marker,
        simulated=course.simulated,
    )


def sections(rubric: Rubric) -> list[tuple[str, list[Slot]]]:
    """Return each notebook's title, and its cells that carry points."""
    return [
        (outline[0].opening.lstrip("# "), [slot for slot in outline if slot.points is not None])
        for outline in rubric.edition.assignment.outlines.values()
    ]


def heading(rubric: Rubric, slot: Slot) -> str:
    """Return the title of a cell that carries points."""
    return rubric.catalogue.exercises[slot.exercise].title if slot.exercise else title(slot)


def _lost(entry: Entry, rubric: Rubric) -> list[Slot]:
    """Return the cells where the most points were lost, the costliest first."""
    scored = {name: given for name, given in entry.standing.points.items() if given is not None}
    short = {name: (rubric.graded[name].points or 0) - given for name, given in scored.items()}
    return [rubric.graded[name] for name, lost in Counter(short).most_common(3) if lost > 0]


def listings(graded: Path, rubric: Rubric, results: Iterable[Result]) -> dict[str, Markup]:
    """Return each module that the student wrote in, with the lines that findings name marked."""
    named = {(found.file, found.line) for result in results for found in result.findings}
    found = filter(Path.is_file, graded.rglob("*.py"))
    paths = {path.relative_to(graded).as_posix(): path for path in found}
    shown = {}
    for name in sorted(paths, key=lambda name: (name not in rubric.editable, name))[:MAX_MODULES]:
        content = paths[name].read_bytes()
        if content != rubric.catalogue.stubs.get(name, rubric.handed_out.get(name)):
            text = b"\n".join(content.rstrip().splitlines()).decode("utf-8-sig", "replace")
            lines = html.escape(text[:MAX_CODE]).split("\n")
            for number in (n for file, n in named if file == name and n and n <= len(lines)):
                anchor = html.escape(f"{name}:{number}")
                lines[number - 1] = f'<mark id="{anchor}">{lines[number - 1]}</mark>'
            shown[name] = Markup("<i></i>" + "\n<i></i>".join(lines))
    return shown


def _missing(graded: Path, rubric: Rubric) -> list[str]:
    assigned = {rubric.catalogue.path_of(name) for name in rubric.edition.assignment.points}
    return sorted(path for path in assigned if path and not (graded / path).is_file())
