"""Where each student stands, by the gradebook as it is now, with marks and lateness."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import sqlalchemy as sql
from nbgrader import api

from grader.people import Standing, Status, Student

from . import gradebook, lateness, marks
from .cells import save_rubrics
from .folder import Course
from .freshness import why_stale
from .marks import Piece
from .record import Record
from .rubric import Rubric
from .schemes import OURS


@dataclass(frozen=True)
class Entry:
    """A student's standing, and what lies behind it."""

    standing: Standing
    record: Record | None  # None unless there is a grade
    pieces: dict[str, Piece]  # by cell, each with its mark

    @property
    def overridden(self) -> list[str]:
        """The exercises that a person has scored."""
        results = self.record.results if self.record else ()
        return [name for name in results if self.pieces[name].given is not None]


def totals(book: api.Gradebook) -> dict[str, float]:
    """Return each submission's total as the gradebook has it, however old that is."""
    notebooks = (
        sql.select(api.SubmittedAssignment.student_id)
        .join_from(api.SubmittedNotebook, api.SubmittedNotebook.assignment)
        .where(api.SubmittedAssignment.assignment_id == OURS)
    )
    columns = api.SubmittedNotebook.score, api.SubmittedNotebook.late_submission_penalty
    total: dict[str, float] = defaultdict(float)
    for student, score, penalty in book.db.execute(notebooks.add_columns(*columns)).all():
        total[student] += score - (penalty or 0)
    return {student: round(score, 2) for student, score in total.items()}


def compute_grades(
    course: Course, rubric: Rubric, book: api.Gradebook, only: str = ""
) -> list[Entry]:
    """Return everyone's entry, or `only` one, and store the late penalties for nbgrader."""
    save_rubrics(book, rubric)
    pieces: dict[str, dict[str, Piece]] = defaultdict(dict)
    for piece in marks.take_from_nbgrader(book, **({"student": only} if only else {})):
        pieces[piece.student][piece.cell] = piece
    book.db.commit()
    records, submissions = gradebook.records(book, only), gradebook.submitted(book)

    people = gradebook.people(book)
    submitters, entries = set(course.submitters()), []
    for key in [only] if only else sorted(people.keys() | submitters):
        student, record = people.get(key, Student(key)), records.get(key)
        if key not in submitters:
            entries.append(_ungraded(student, rubric, "missing", ""))
        elif why := why_stale(course, rubric, key, record):
            advice = "" if record and record.failure else " Run: grader grade"
            entries.append(_ungraded(student, rubric, "failed", why + advice))
        elif record is None or not has_scores(rubric, pieces[key].values()):
            entries.append(
                _ungraded(student, rubric, "failed", "Its scores are gone. Run: grader grade")
            )
        elif why := lateness.why_unknown(course, submissions[key], record):
            entries.append(_ungraded(student, rubric, "failed", why))
        else:
            late = lateness.seconds(course, submissions[key], record)
            standing = _graded(course, rubric, student, record, pieces[key], late)
            entries.append(Entry(standing, record, pieces[key]))
    _store_penalties(
        book, rubric, {one.standing.student.id: one.standing for one in entries if one.record}
    )
    return entries


def has_scores(rubric: Rubric, pieces: Iterable[Piece]) -> bool:
    """Whether nbgrader still has a row for each of a student's graded cells."""
    return rubric.graded.keys() <= {piece.cell for piece in pieces if piece.grade_id}


def _graded(
    course: Course,
    rubric: Rubric,
    student: Student,
    record: Record,
    pieces: dict[str, Piece],
    late: float,
) -> Standing:
    points = {name: pieces[name].points for name in rubric.graded}
    total = sum(value or 0 for value in points.values())
    penalty = lateness.penalty(course, student.id, total, late)
    notes = record.waiting(points)
    if late == lateness.JUST and record.late_mark:
        notes.append("The LMS says late, but not by how much; it counts as one day.")
    if record.stand_in:
        notes.append("Graded on stand-in images, not CIFAR-10.")
    return Standing(
        student,
        "needs_marking" if None in points.values() else "graded",
        score=round(total - penalty, 2),
        max_score=rubric.max_score,
        auto_score=round(sum(pieces[name].auto or 0 for name in rubric.graded), 2),
        late_penalty=penalty,
        days_late=math.ceil(late / lateness.DAY),
        points=points,
        note=" ".join(notes),
    )


def _ungraded(student: Student, rubric: Rubric, status: Status, note: str) -> Entry:
    points: dict[str, float | None] = dict.fromkeys(rubric.graded)
    standing = Standing(student, status, None, rubric.max_score, None, 0, 0, points, note)
    return Entry(standing, None, {})


def _store_penalties(book: api.Gradebook, rubric: Rubric, standings: dict[str, Standing]) -> None:
    """nbgrader keeps a penalty for each notebook, so ours is shared among them by their scores."""
    table = api.SubmittedNotebook
    rows = (
        sql.select(api.SubmittedAssignment.student_id, api.Notebook.name)
        .add_columns(table.id, table.late_submission_penalty)
        .join_from(table, table.assignment)
        .join(table.notebook)
        .where(api.Notebook.assignment_id == OURS)
    )
    changed = {}
    for student, notebook, key, stored in book.db.execute(rows).all():
        if standing := standings.get(student):
            share = None
            if standing.late_penalty:
                outline = rubric.edition.assignment.outlines.get(notebook, ())
                score = sum(standing.points.get(slot.name) or 0 for slot in outline)
                total = (standing.score or 0) + standing.late_penalty
                share = standing.late_penalty * score / total
            if share != stored:
                changed[key] = {"late_submission_penalty": share}
    marks.update(book, table.__table__, changed)
    book.db.commit()
