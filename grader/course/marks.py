"""Every mark that a person has given. None is ever changed or deleted.

A mark holds a digest of what it was given for: its evidence (see evidence.py). The mark that counts
is the latest whose evidence is that of the present work. nbgrader's rows always show that mark, so
a row that shows something else was changed through nbgrader, and becomes a mark too.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, NamedTuple

import sqlalchemy as sql
from nbgrader import api

from .schemes import TABLES, Scheme, schemes

NBGRADER = "nbgrader"  # stands for the marker, whose name nbgrader does not record
GRADES, COMMENTS = api.Grade.__table__, api.Comment.__table__

MARKS = sql.Table(
    "cs231n_mark",
    TABLES,
    sql.Column("student", sql.String(128), nullable=False),
    sql.Column("cell", sql.String(128), nullable=False),
    sql.Column("evidence", sql.Text, nullable=False),
    sql.Column("marker", sql.Text, nullable=False),
    sql.Column("ticks", sql.Text, nullable=False),
    sql.Column("score", sql.Float),
    sql.Column("out_of", sql.Float, nullable=False),
    sql.Column("extra", sql.Float),
    sql.Column("comment", sql.Text, nullable=False),
    sql.Column("why", sql.Text, nullable=False),
    sql.Column("time", sql.Text, nullable=False),
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Index("cs231n_mark_by_student", "student", "cell"),
)
# Each student's cells as they were last graded, and nbgrader's rows for them.
PIECES = sql.Table(
    "cs231n_piece",
    TABLES,
    sql.Column("student", sql.String(128), primary_key=True),
    sql.Column("cell", sql.String(128), primary_key=True, index=True),
    sql.Column("evidence", sql.Text, nullable=False),
    sql.Column("failed", sql.Boolean, nullable=False, default=False),  # later work has no grade
    sql.Column("grade_id", sql.String(32)),
    sql.Column("comment_id", sql.String(32)),
)


class Mark(NamedTuple):
    student: str
    cell: str
    evidence: str
    marker: str
    ticks: str = ""  # the ids of the rubric's items, such as "3 5"
    score: float | None = None  # a free score, which counts in place of the ticks
    out_of: float = 0.0  # the cell's points when that score was given
    extra: float | None = None  # nbgrader's extra credit
    comment: str = ""  # for the student
    why: str = ""  # for the staff: the reason for a change
    time: str = ""
    id: int = 0

    @property
    def ticked(self) -> set[int]:
        return set(map(int, self.ticks.split()))

    @property
    def content(self) -> tuple[Any, ...]:
        """What two marks must share to be the same to the student."""
        score = None if self.score is None else (self.score, self.out_of)
        return self.ticks, score, self.extra, self.comment

    def points(self, scheme: Scheme) -> float | None:
        """Return the mark's worth under the cell's present points and rubric, if it has one."""
        if self.score is None:
            return scheme.worth(self.ticked)
        if self.out_of == scheme.points:
            return self.score
        # A score that was given out of 0 says nothing about any other number of points.
        return self.score * scheme.points / self.out_of if self.out_of else None


class Piece(NamedTuple):
    """One cell of one student's work, with the mark that counts for it."""

    student: str
    cell: str
    evidence: str
    failed: bool
    grade_id: str | None  # None if nbgrader has no such row
    comment_id: str | None
    auto: float | None
    in_nbgrader: tuple[float | None, float | None, str]  # the score, extra credit and comment
    scheme: Scheme
    mark: Mark | None

    @property
    def given(self) -> float | None:
        """The points from a person, less any extra credit."""
        return self.mark.points(self.scheme) if self.mark else None

    @property
    def points(self) -> float | None:
        """What the cell earns in all; None while it waits for a person."""
        extra = (self.mark and self.mark.extra) or 0.0
        if not self.scheme.points:  # a question that was dropped waits for no mark
            return extra
        given = self.given
        points = self.auto if given is None else given
        return None if points is None else points + extra

    @property
    def for_nbgrader(self) -> tuple[float | None, float | None, str]:
        """What nbgrader's rows should show. It has no comment on a test cell."""
        if self.mark is None:
            return None, None, ""
        score, extra = (self.given, self.mark.extra) if self.grade_id else (None, None)
        return score, extra, self.mark.comment if self.comment_id else ""


def pieces(book: api.Gradebook, **only: str | list[str]) -> list[Piece]:
    """Return everyone's pieces, or only those of some `student` or `cell`."""
    chosen = [
        PIECES.c[key].in_([value] if isinstance(value, str) else value)
        for key, value in only.items()
    ]
    same_work = [MARKS.c[key] == PIECES.c[key] for key in ("student", "cell", "evidence")]
    matching = book.db.execute(MARKS.select().where(*same_work, *chosen).order_by(MARKS.c.id))
    latest = {row[:2]: Mark(*row) for row in matching.all()}
    rows = sql.select(
        *PIECES.c["student", "cell", "evidence", "failed"],
        GRADES.c.id,
        COMMENTS.c.id,
        *GRADES.c["auto_score", "manual_score", "extra_credit"],
        sql.func.coalesce(COMMENTS.c.manual_comment, ""),
    ).select_from(
        PIECES.outerjoin(GRADES, GRADES.c.id == PIECES.c.grade_id).outerjoin(
            COMMENTS, COMMENTS.c.id == PIECES.c.comment_id
        )
    )
    by_cell, no_points = schemes(book), Scheme(0)
    return [
        Piece._make((*row[:7], row[7:], by_cell.get(row[1], no_points), latest.get(row[:2])))
        for row in book.db.execute(rows.where(*chosen)).all()
    ]


def history(book: api.Gradebook, student: str) -> list[Mark]:
    """Return every mark that a student has been given, the latest first."""
    rows = MARKS.select().where(MARKS.c.student == student).order_by(MARKS.c.id.desc())
    return [Mark(*row) for row in book.db.execute(rows)]


def add(book: api.Gradebook, marks: list[Mark]) -> None:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    rows = [mark._replace(time=mark.time or now)._asdict() for mark in marks]
    for row in rows:
        del row["id"]
    if rows:
        book.db.execute(MARKS.insert(), rows)


def take_from_nbgrader(book: api.Gradebook, **only: str | list[str]) -> list[Piece]:
    """Keep whatever was changed through nbgrader as new marks. The caller must commit."""
    # SQLite takes its write lock at the first write. This one keeps the formgrader out from here.
    book.db.execute(PIECES.delete().where(sql.false()))
    found = pieces(book, **only)
    changed = [_as_mark(piece) for piece in found if piece.in_nbgrader != piece.for_nbgrader]
    add(book, changed)
    return pieces(book, **only) if changed else found


def _as_mark(piece: Piece) -> Mark:
    score, extra, comment = piece.in_nbgrader
    mark = piece.mark or Mark(piece.student, piece.cell, piece.evidence, NBGRADER)
    if piece.grade_id:
        mark = mark._replace(extra=extra)
        if score != piece.given:
            mark = mark._replace(ticks="", score=score, out_of=piece.scheme.points)
    if piece.comment_id:
        mark = mark._replace(comment=comment)
    return mark._replace(marker=NBGRADER, why="", time="")


@contextmanager
def changing(book: api.Gradebook, **only: str | list[str]) -> Iterator[list[Piece]]:
    """Change marks, rubrics, points or evidence, all or nothing, and keep nbgrader in step.

    Yield the pieces as they are before the change.
    """
    try:
        yield take_from_nbgrader(book, **only)
        book.db.flush()
        _show_in_nbgrader(book, pieces(book, **only))
    except BaseException:
        book.db.rollback()
        raise
    book.db.commit()


def _show_in_nbgrader(book: api.Gradebook, found: list[Piece]) -> None:
    grades, comments = {}, {}
    for piece in found:
        score, extra, comment = wanted = piece.for_nbgrader
        if wanted != piece.in_nbgrader:
            grades[piece.grade_id] = {
                "manual_score": score,
                "extra_credit": extra,
                "needs_manual_grade": score is None and piece.auto is None,
            }
            comments[piece.comment_id] = {"manual_comment": comment or None}
    update(book, GRADES, grades)
    update(book, COMMENTS, comments)


def update(book: api.Gradebook, table: Any, by_id: Mapping[Any, dict[str, Any]]) -> None:
    """Change many of a table's rows in one statement."""
    if rows := [{"key": key} | values for key, values in by_id.items()]:
        book.db.execute(table.update().where(table.c.id == sql.bindparam("key")), rows)
