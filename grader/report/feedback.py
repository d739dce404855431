"""Each student's one page: their scores, the reasons, and their own code."""

import shutil
from collections import Counter
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from cs231n.checks import show
from cs231n.checks.notebooks import Slot
from grader.course.folder import Course
from grader.course.graded_notebook import less_marker, question
from grader.course.grading import RECEIPTS
from grader.course.rubric import Rubric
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
    for entry in entries:
        try:
            _write(course, rubric, entry)
        except OSError as error:
            errors.append(f"{entry.standing.student.id}: {error}")
    if errors:
        raise GraderError(
            f"The grades are saved, but {len(errors)} of the feedback pages could not be written, "
            f"the first being that of {errors[0]}.\nPut that right, and run the command again."
        )


def _write(course: Course, rubric: Rubric, entry: Entry) -> None:
    student = entry.standing.student.id
    page, graded = page_of(course, rubric, student), course.folder("autograded", student)
    if entry.record is None:  # someone with no grade has no page, not an old one
        page.unlink(missing_ok=True)
        return
    pages.write(
        page,
        "feedback.html",
        entry=entry,
        sections=sections(rubric),
        modules=_modules(graded, rubric),
        lines=show.lines,
        heading=partial(heading, rubric),
        lost=_lost(entry, rubric),
        less_marker=less_marker,
        simulated=course.simulated,
    )
    for receipt in RECEIPTS:
        shutil.copyfile(graded / receipt, page.with_name(receipt))


def sections(rubric: Rubric) -> list[tuple[str, list[Slot]]]:
    """Return each notebook's title, and its cells that carry points."""
    return [
        (outline[0].opening.lstrip("# "), [slot for slot in outline if slot.points is not None])
        for outline in rubric.edition.assignment.outlines.values()
    ]


def heading(rubric: Rubric, slot: Slot) -> str:
    """Return the title of a cell that carries points."""
    return rubric.catalogue.exercises[slot.exercise].title if slot.exercise else question(slot)


def _lost(entry: Entry, rubric: Rubric) -> list[Slot]:
    """Return the cells where the most points were lost, the costliest first."""
    scored = {name: given for name, given in entry.standing.points.items() if given is not None}
    short = {name: (rubric.graded[name].points or 0) - given for name, given in scored.items()}
    return [rubric.graded[name] for name, lost in Counter(short).most_common(3) if lost > 0]


def _modules(graded: Path, rubric: Rubric) -> dict[str, str]:
    """Return the modules that the student wrote in, those with the tasks first."""
    found = filter(Path.is_file, graded.rglob("*.py"))
    paths = {path.relative_to(graded).as_posix(): path for path in found}
    names = sorted(paths, key=lambda name: (name not in rubric.editable, name))[:MAX_MODULES]
    contents = {name: paths[name].read_bytes() for name in names}
    return {
        name: content.decode("utf-8-sig", "replace")[:MAX_CODE].replace("\r\n", "\n")
        for name, content in contents.items()
        if content != rubric.handed_out.get(name)
    }
