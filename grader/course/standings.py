"""Where each student stands, by the gradebook as it is now, with marks and lateness."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from grader import ASSIGNMENT
from grader.people import Standing, Status, Student

from . import gradebook, lateness
from .folder import Course
from .freshness import why_stale
from .record import Record
from .rubric import Rubric


@dataclass(frozen=True)
class Entry:
    """A student's standing, and what lies behind it."""

    standing: Standing
    record: Record | None  # None unless there is a grade
    comments: dict[str, str]  # the marker's, by cell
    overridden: list[str]  # the automatic scores that a person has changed


def totals(book: api.Gradebook) -> dict[str, float]:
    """Return each submission's total as the gradebook has it, however old that is."""
    columns = api.SubmittedAssignment.student_id, api.SubmittedNotebook.late_submission_penalty
    total: dict[str, float] = defaultdict(float)
    for student, penalty in _rows(book, api.SubmittedNotebook, *columns):
        total[student] -= penalty or 0
    for student, score in _rows(book, api.Grade, columns[0], api.Grade.score):
        total[student] += score
    return {student: round(score, 2) for student, score in total.items()}


def compute_grades(
    course: Course, rubric: Rubric, book: api.Gradebook, only: str = ""
) -> list[Entry]:
    """Return everyone's entry, or `only` one, and store the late penalties for nbgrader."""
    records, submissions = gradebook.records(book), gradebook.submitted(book)
    who = api.SubmittedAssignment.student_id, api.BaseCell.name
    marks = api.Grade.auto_score, api.Grade.manual_score, api.Grade.extra_credit
    grades: dict[str, dict] = defaultdict(dict)
    for student, cell, *grade in _rows(book, api.Grade, *who, *marks):
        grades[student][cell] = grade
    comments: dict[str, dict] = defaultdict(dict)
    for student, cell, comment in _rows(book, api.Comment, *who, api.Comment.manual_comment):
        comments[student] |= {cell: comment} if comment else {}

    people = {row.id: _student(row) for row in book.students}
    submitters, entries = set(course.submitters()), []
    for key in [only] if only else sorted(people.keys() | submitters):
        student, record = people.get(key, Student(key)), records.get(key)
        if key not in submitters:
            entries.append(_ungraded(student, rubric, "missing", ""))
        elif why := why_stale(course, rubric, key, record):
            advice = "" if record and record.failure else " Run: grader grade"
            entries.append(_ungraded(student, rubric, "failed", why + advice))
        elif record is None or not rubric.graded.keys() <= grades[key].keys():
            entries.append(
                _ungraded(student, rubric, "failed", "Its scores are gone. Run: grader grade")
            )
        elif why := lateness.why_unknown(course, submissions[key], record):
            entries.append(_ungraded(student, rubric, "failed", why))
        else:
            late = lateness.seconds(course, submissions[key], record)
            standing = _graded(course, rubric, student, record, grades[key], late)
            overridden = [name for name in record.results if grades[key][name][1] is not None]
            entries.append(Entry(standing, record, comments[key], overridden))
    _store_penalties(
        book, {entry.standing.student.id: entry.standing for entry in entries if entry.record}
    )
    return entries


def _graded(
    course: Course, rubric: Rubric, student: Student, record: Record, grades: dict, late: float
) -> Standing:
    points = {}
    for name, slot in rubric.graded.items():
        auto, manual, extra = grades[name]
        given = auto if manual is None else manual
        points[name] = None if given is None else given + (extra or 0)
        if not slot.points:  # a question that was dropped waits for no mark
            points[name] = extra or 0.0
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
        auto_score=round(sum(grades[name][0] or 0 for name in rubric.graded), 2),
        late_penalty=penalty,
        days_late=math.ceil(late / lateness.DAY),
        points=points,
        note=" ".join(notes),
    )


def _ungraded(student: Student, rubric: Rubric, status: Status, note: str) -> Entry:
    points: dict[str, float | None] = dict.fromkeys(rubric.graded)
    return Entry(
        Standing(student, status, None, rubric.max_score, None, 0, 0, points, note), None, {}, []
    )


def _store_penalties(book: api.Gradebook, standings: dict[str, Standing]) -> None:
    """nbgrader keeps a penalty for each notebook, so ours is shared among them by their scores."""
    notebook = api.SubmittedNotebook
    for student, row in _rows(book, notebook, api.SubmittedAssignment.student_id, notebook):
        if standing := standings.get(student):
            share = None
            if standing.late_penalty:
                share = (
                    standing.late_penalty
                    * row.score
                    / ((standing.score or 0) + standing.late_penalty)
                )
            if share != row.late_submission_penalty:
                row.late_submission_penalty = share
    book.db.commit()


def _rows(book: api.Gradebook, table: Any, *columns: Any) -> list[sql.Row]:
    """Select from submitted notebooks, or from their grades or comments, in one query."""
    query = book.db.query(*columns).select_from(table)
    if table is not api.SubmittedNotebook:
        query = query.join(api.BaseCell, table.cell_id == api.BaseCell.id)
        query = query.join(api.SubmittedNotebook, table.notebook_id == api.SubmittedNotebook.id)
    query = query.join(api.SubmittedNotebook.assignment).join(api.SubmittedAssignment.assignment)
    return query.filter(api.Assignment.name == ASSIGNMENT).all()


def _student(row: api.Student) -> Student:
    details = row.first_name, row.last_name, row.email, row.lms_user_id
    return Student(row.id, *(detail or "" for detail in details))
