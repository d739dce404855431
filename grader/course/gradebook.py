"""Write to nbgrader's gradebook. Our records have a table in it, so that both change together."""

import os
import shutil
import sysconfig
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

import sqlalchemy as sql
from nbgrader import api
from sqlalchemy.orm import load_only

from grader import ASSIGNMENT
from grader.errors import GraderError
from grader.people import Student

from . import marks
from .evidence import HELD
from .folder import Course
from .marks import COMMENTS, GRADES, PIECES, Piece
from .record import Record
from .schemes import OURS, TABLES

# nbgrader's tables draw these from SQLAlchemy 2.1. They say nothing about a course.
warnings.filterwarnings("ignore", category=sql.exc.SAWarning)

RECORDS = sql.Table(
    "cs231n_record",
    TABLES,
    sql.Column("student_id", sql.String(128), primary_key=True),
    sql.Column("record", sql.Text, nullable=False),
)
# nbgrader adds up a score whenever it loads a student or a notebook, by a search of every grade.
INDEXES = [
    sql.Index(f"cs231n_by_{name}", table.__table__.c[column])
    for name, table, column in [
        ("student", api.SubmittedAssignment, "student_id"),
        ("submission", api.SubmittedNotebook, "assignment_id"),
        ("grade_notebook", api.Grade, "notebook_id"),
        ("comment_notebook", api.Comment, "notebook_id"),
    ]
]
# The formgrader writes a name into its marking page as HTML, and students can choose their names.
NO_TAGS = str.maketrans("<>", "‹›")
CELLS = api.BaseCell.__table__
DETAILS = api.Student.first_name, api.Student.last_name, api.Student.email, api.Student.lms_user_id


@contextmanager
def opened(course: Course) -> Iterator[api.Gradebook]:
    # nbgrader runs `alembic` for a new gradebook; only an active environment has it on PATH.
    programs = sysconfig.get_path("scripts")
    os.environ["PATH"] = os.pathsep.join(dict.fromkeys([programs, *os.get_exec_path()]))
    try:
        with api.Gradebook(course.nbgrader.db_url, course.nbgrader.course_id) as book:
            TABLES.create_all(book.engine)
            for index in INDEXES:
                index.create(book.engine, checkfirst=True)
            yield book
    except sql.exc.DatabaseError as error:
        raise GraderError(
            f"The gradebook could not be used: {error.orig}. Nothing was left half written.\n"
            "Check the disk's space and the file's permissions, and run the command again."
        ) from error


def records(book: api.Gradebook, only: str = "") -> dict[str, Record]:
    rows = RECORDS.select().where(RECORDS.c.student_id == only) if only else RECORDS.select()
    return {student: Record.loads(text) for student, text in book.db.execute(rows)}


def people(book: api.Gradebook, only: Collection[str] = ()) -> dict[str, Student]:
    rows = book.db.query(api.Student.id, *DETAILS)
    rows = rows.filter(api.Student.id.in_(only)) if only else rows
    return {row.id: Student(*(detail or "" for detail in row)) for row in rows}


def submitted(book: api.Gradebook) -> dict[str, api.SubmittedAssignment]:
    """Return nbgrader's row for each submission, by student."""
    table = api.SubmittedAssignment
    needed = load_only(table.student_id, table.assignment_id, table.timestamp, table.extension)
    rows = book.db.query(table).options(needed).join(api.Assignment)
    return {row.student_id: row for row in rows.filter(api.Assignment.name == ASSIGNMENT)}


def enrol(book: api.Gradebook, students: Iterable[Student]) -> None:
    """Add students, and fill in whatever is newly known about those already there."""
    known = {row.id: row for row in book.db.query(api.Student).options(load_only(*DETAILS))}
    for student in students:
        row = known.get(student.id) or api.Student(id=student.id)
        row.first_name = student.first_name.translate(NO_TAGS) or row.first_name
        row.last_name = student.last_name.translate(NO_TAGS) or row.last_name
        row.email = student.email or row.email
        row.lms_user_id = student.lms_id or row.lms_user_id
        book.db.add(row)
    book.db.commit()


def forget(course: Course, book: api.Gradebook, student: str, enrolment: bool) -> str:
    """Drop the grade for work that turned out to be someone else's, and perhaps the student too.

    Return its marks, in words. They are kept, and count again if that work comes back to this id.
    """
    with marks.changing(book, student=student) as pieces:
        book.db.execute(PIECES.delete().where(PIECES.c.student == student))
        book.db.execute(RECORDS.delete().where(RECORDS.c.student_id == student))
    for step in ("autograded", "feedback"):
        shutil.rmtree(course.folder(step, student), ignore_errors=True)
        with suppress(OSError):  # it stays if it holds another assignment
            course.folder(step, student).parent.rmdir()
    with suppress(api.MissingEntry):
        book.remove_submission(ASSIGNMENT, student)
    with suppress(api.MissingEntry):
        if enrolment and not book.find_student(student).submissions:
            book.remove_student(student)
    return "; ".join(f"{one.cell} {words}" for one in pieces if (words := _in_words(one)))


def commit(book: api.Gradebook, record: Record, before: Record | None) -> Record:
    """Store one student's scores and record, all or nothing. Return the record as stored."""
    student = record.student
    with marks.changing(book, student=student) as were:
        _row_id(book, api.Student, id=student)
        if record.failure:
            # nbgrader's rows stay as they are, and so does the digest of the work behind them.
            record = replace(record, work=before.work if before else "")
            book.db.execute(PIECES.update().where(PIECES.c.student == student).values(failed=True))
        else:
            _store_scores(book, record)
            store_pieces(book, student, record.evidence)
            if before and before.work == record.work:
                _carry_over(book, were, record)
            notes = _moved_marks(were, marks.pieces(book, student=student)) if were else []
            record = replace(record, notes=[*record.notes, *notes])
        store_record(book, record)
    return record


def store_record(book: api.Gradebook, record: Record) -> None:
    book.db.execute(RECORDS.delete().where(RECORDS.c.student_id == record.student))
    book.db.execute(RECORDS.insert(), {"student_id": record.student, "record": record.dumps()})


def store_pieces(book: api.Gradebook, student: str, evidence: dict[str, str]) -> None:
    grades, comments = _ids(book, GRADES, student), _ids(book, COMMENTS, student)
    rows = [
        {
            "student": student,
            "cell": cell,
            "evidence": evidence.get(cell, ""),
            "grade_id": grades.get(cell),
            "comment_id": comments.get(cell),
        }
        for cell in grades | comments
    ]
    book.db.execute(PIECES.delete().where(PIECES.c.student == student))
    if rows:
        book.db.execute(PIECES.insert(), rows)


def _carry_over(book: api.Gradebook, were: list[Piece], record: Record) -> None:
    """The work is the same, so a new digest comes of a change to the course, or to the grader.

    That reopens no mark, but for one on an exercise that the judge can now score.
    """
    carried = []
    for piece in were:
        now = record.evidence.get(piece.cell, piece.evidence)
        hold_lifted = piece.evidence.endswith(HELD) and not now.endswith(HELD)
        if piece.mark and now != piece.evidence and not hold_lifted:
            carried.append(piece.mark._replace(evidence=now, why="Kept through a regrade."))
    marks.add(book, carried)


def _moved_marks(were: list[Piece], now: list[Piece]) -> Iterator[str]:
    earlier = {piece.cell: piece for piece in were}
    for piece in now:
        was = earlier.get(piece.cell, piece)
        if _in_words(was) == _in_words(piece):
            continue
        if _in_words(piece):
            yield f"{piece.cell} is back as it was, and so is its mark: {_in_words(piece)}."
        elif was.evidence.endswith(HELD) and not piece.evidence.endswith(HELD):
            yield f"{piece.cell} is judged now, so its mark is dropped. It was {_in_words(was)}."
        else:
            yield f"{piece.cell} has changed, so its mark is reopened. It was {_in_words(was)}."


def _in_words(piece: Piece) -> str:
    """Return such as "4, with the comment 'Why?'"; nothing if there is no mark."""
    if piece.mark is None:
        return ""
    scored = piece.given is not None or piece.mark.extra
    words = [f"{(piece.given or 0) + (piece.mark.extra or 0):g}"] if scored else []
    words += [f"the comment {piece.mark.comment!r}"] if piece.mark.comment else []
    return ", with ".join(words)


def _store_scores(book: api.Gradebook, record: Record) -> None:
    """Give nbgrader a row for each notebook, grade and comment, with the automatic scores."""
    assignment = book.db.scalar(sql.select(api.Assignment.id).filter_by(name=ASSIGNMENT))
    submission = _row_id(
        book, api.SubmittedAssignment, student_id=record.student, assignment_id=assignment
    )
    timestamp = datetime.fromisoformat(record.timestamp) if record.timestamp else None
    marks.update(book, api.SubmittedAssignment.__table__, {submission: {"timestamp": timestamp}})

    ours = sql.select(api.Notebook.id).filter_by(assignment_id=assignment)
    notebooks = {
        key: _row_id(book, api.SubmittedNotebook, assignment_id=submission, notebook_id=key)
        for key in book.db.scalars(ours).all()
    }
    cells = book.db.execute(CELLS.select().where(CELLS.c.notebook_id.in_(ours))).all()
    for table, kind in ((GRADES, "GradeCell"), (COMMENTS, "SolutionCell")):
        ids, new, changed = _ids(book, table, record.student), [], {}
        for cell in (cell for cell in cells if cell.type in (kind, "TaskCell")):
            score = record.scores.get(cell.name)
            values: dict[str, Any] = {"auto_comment": "No response." if score == 0 else None}
            if table is GRADES:
                values = {"auto_score": score}
            if cell.name in ids:
                changed[ids[cell.name]] = values
            else:
                new.append(
                    values | {"cell_id": cell.id, "notebook_id": notebooks[cell.notebook_id]}
                )
        marks.update(book, table, changed)
        if new:
            book.db.execute(table.insert(), new)
    unscored = GRADES.c.auto_score.is_(None) & GRADES.c.manual_score.is_(None)
    own = GRADES.c.notebook_id.in_(notebooks.values())
    book.db.execute(GRADES.update().where(own).values(needs_manual_grade=unscored))


def _row_id(book: api.Gradebook, kind: Any, **keys: str) -> str:
    """Return the id of nbgrader's row with these keys, which is added if it is not there."""
    table = kind.__table__
    found = book.db.scalar(sql.select(table.c.id).filter_by(**keys))
    return found or book.db.execute(table.insert(), keys).inserted_primary_key[0]


def _ids(book: api.Gradebook, table: Any, student: str) -> dict[str, str]:
    """Return the ids of a student's grades or comments, by the cell's name."""
    rows = (
        sql.select(CELLS.c.name, table.c.id)
        .join_from(table, CELLS)
        .join(api.SubmittedNotebook, table.c.notebook_id == api.SubmittedNotebook.id)
        .join(api.SubmittedNotebook.assignment)
        .where(api.SubmittedAssignment.student_id == student)
        .where(api.SubmittedAssignment.assignment_id == OURS)
    )
    return dict(book.db.execute(rows).all())
