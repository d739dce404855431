"""Which answers there are to mark, in what order, and who has which open."""

import time
from collections.abc import Iterable
from functools import cache, lru_cache

from nbgrader import api

from grader.course import gradebook
from grader.course.folder import Course
from grader.course.marks import Piece
from grader.course.record import Record
from grader.course.rubric import digest

from . import alike

RESERVED_FOR = 15 * 60  # seconds for which an open answer is handed to no one else

Group = list[Piece]  # identical answers with the same mark, or with none


class Queue:
    def __init__(self, course: Course, markers: list[str], records: Iterable[Record]) -> None:
        self.course, self.markers = course, markers
        self.records = {record.student: record for record in records}
        self.withdrawn: set[str] = set()  # graded once, but no longer in submitted/
        self._open: dict[str, tuple[Piece, float]] = {}  # by marker, with the time

    def alias(self, student: str) -> str:
        """Return what stands for a student on the page and in its address."""
        return _alias(self.course.seed, student)

    def has_work(self, piece: Piece) -> bool:
        return bool(piece.grade_id) and not piece.failed and piece.student not in self.withdrawn

    def groups(self, book: api.Gradebook, pieces: list[Piece], written: bool) -> list[Group]:
        """Return one cell's pieces, less blank answers, with alike ones next to each other."""
        by_answer: dict[str, list[Piece]] = {}
        texts = {}
        for piece in sorted(filter(self.has_work, pieces), key=lambda p: self.alias(p.student)):
            if not (written and piece.auto == 0):
                text = self._text(book, piece)
                answer = piece.evidence if written and text else piece.student
                by_answer.setdefault(answer, []).append(piece)
                texts[answer] = text

        answers = list(by_answer.values())
        groups: list[Group] = []
        for at in _in_order(tuple(texts.values())):
            by_mark: dict[object, Group] = {}
            for piece in answers[at]:
                by_mark.setdefault(piece.mark and piece.mark.content, []).append(piece)
            groups += by_mark.values()
        return groups

    def next(self, marker: str, groups: list[Group], after: str, review: bool) -> Group | None:
        """Return what a marker should see after the student with that alias, if there is more."""
        aliases = ([self.alias(piece.student) for piece in group] for group in groups)
        at = next((at for at, names in enumerate(aliases) if after in names), None)
        if review:
            return next(iter(groups if at is None else groups[at + 1 :]), None)
        if at is None:  # markers start far apart, so that each gets a run of alike answers
            at = len(groups) * self.markers.index(marker) // len(self.markers)
            ahead = groups[at:] + groups[:at]
        else:
            ahead = groups[at + 1 :] + groups[:at]
        waiting = (group for group in ahead if group[0].points is None)
        return next((group for group in waiting if not self.others_at(marker, group)), None)

    def reserve(self, marker: str, group: Group | None) -> None:
        self._open.pop(marker, None)
        if group:
            self._open[marker] = group[0], time.monotonic()

    def others_at(self, marker: str, group: Group) -> list[str]:
        """Return the other markers who have this group open."""
        members = {(piece.student, piece.cell) for piece in group}
        return [
            name
            for name, (piece, since) in self._open.items()
            if name != marker and (piece.student, piece.cell) in members
            if time.monotonic() < since + RESERVED_FOR
        ]

    def _text(self, book: api.Gradebook, piece: Piece) -> str:
        """Return what likeness goes by: the answer, or what the judge said."""
        record = self.records.get(piece.student)
        if record is None or record.evidence.get(piece.cell) != piece.evidence:
            self.records |= gradebook.records(book, piece.student)
            record = self.records[piece.student]
        if result := record.results.get(piece.cell):
            return " ".join([result.held, *(found.mistake for found in result.findings)])
        return record.answers.get(piece.cell, "")


@cache
def _alias(seed: str, student: str) -> str:
    return digest(seed, student)[:12]


_in_order = lru_cache(64)(alike.in_order)
