"""What each page shows. Every function returns the values for the template of its name."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from nbgrader import api

from grader.course import gradebook, marks
from grader.course.folder import Course
from grader.course.marks import Piece
from grader.course.questions import Question, less_marker
from grader.course.rubric import Rubric
from grader.course.standings import compute_grades
from grader.errors import GraderError
from grader.report import feedback

from . import saving, work
from .queue import Group, Queue

MAX_FOUND = 50  # students, in a search
MAX_COMMENTS = 100  # offered for reuse


@dataclass(frozen=True)
class Views:
    course: Course
    book: api.Gradebook
    queue: Queue
    rubric: Rubric
    questions: dict[str, Question]

    def overview(self, search: str) -> dict[str, Any]:
        pieces = marks.take_from_nbgrader(self.book)
        self.queue.withdrawn = {piece.student for piece in pieces} - set(self.course.submitters())
        by_cell = defaultdict(list)
        for piece in pieces:
            by_cell[piece.cell].append(piece)
        people = gradebook.people(self.book).values() if search.strip() else ()
        found = [
            one
            for one in people
            if all(
                word in f"{one.name} {one.id} {one.email}".casefold()
                for word in search.casefold().split()
            )
        ]
        return {
            "sections": feedback.sections(self.rubric),
            "progress": {cell: self._progress(by_cell[cell]) for cell in self.rubric.graded},
            "failed": len({piece.student for piece in pieces if piece.failed}),
            "search": search,
            "found": found[:MAX_FOUND],
        }

    def answer(self, marker: str, pieces: list[Piece], group: Group) -> dict[str, Any]:
        """Take all of a cell's pieces, and those among them to show."""
        piece, rubric = group[0], self.rubric
        slot = rubric.graded[piece.cell]
        record = gradebook.records(self.book, piece.student)[piece.student]
        result, question = record.results.get(piece.cell), self.questions.get(piece.cell)
        modules, pictures = {}, []
        if result:
            graded = self.course.folder("autograded", piece.student)
            modules = feedback.listings(graded, rubric, [result])
        else:
            cells = work.graded_cells(self.course, rubric, piece.student, piece.cell)
            pictures = (
                work.pasted_in(cells, piece.cell) if slot.kind != "code" and slot.stub else []
            )
        comments = Counter(one.mark.comment for one in pieces if one.mark and one.mark.comment)
        people = gradebook.people(self.book, [one.student for one in group])
        history = marks.history(self.book, piece.student)
        return {
            "slot": slot,
            "piece": piece,
            "shown": {self.queue.alias(one.student): saving.as_shown(one) for one in group},
            "students": list(people.values()),
            "others": self.queue.others_at(marker, group),
            "progress": self._progress(pieces),
            "question": question,
            "text": less_marker(slot, record.answers.get(piece.cell, "")),
            "pictures": pictures,
            "result": result,
            "modules": modules,
            "own_module": slot.exercise and rubric.catalogue.path_of(slot.exercise),
            "code_answer": record.answers.get(self._code_answer_before(piece.cell), ""),
            "comments": [text for text, _ in comments.most_common(MAX_COMMENTS)],
            "history": [mark for mark in history if mark.cell == piece.cell],
        }

    def work(self, student: str, cell: str) -> dict[str, Any]:
        record = gradebook.records(self.book, student)[student]
        graded = self.course.folder("autograded", student)
        try:
            sent = work.as_graded(self.course, record)
            files, writing, problem = sent.files, list(work.other_writing(sent, self.rubric)), ""
        except GraderError as error:
            files, writing, problem = {}, [], str(error)
        return {
            "record": record,
            "problem": problem,
            "writing": writing,
            "plots": work.plots(work.graded_cells(self.course, self.rubric, student, cell)),
            "modules": feedback.listings(graded, self.rubric, record.results.values()),
            "files": sorted(files),
        }

    def student(self, student: str) -> dict[str, Any]:
        (entry,) = compute_grades(self.course, self.rubric, self.book, only=student)
        history = defaultdict(list)
        for mark in marks.history(self.book, student):
            history[mark.cell].append(mark)
        return {
            "standing": entry.standing,
            "pieces": {piece.cell: piece for piece in marks.pieces(self.book, student=student)},
            "sections": feedback.sections(self.rubric),
            "history": history,
        }

    def _progress(self, pieces: list[Piece]) -> dict[str, Any]:
        present = list(filter(self.queue.has_work, pieces))
        by_marker = defaultdict(list)
        for piece in present:
            if piece.mark and (given := piece.given) is not None:
                by_marker[piece.mark.marker].append(given)
        return {
            "waiting": sum(piece.points is None for piece in present),
            "marked": sum(map(len, by_marker.values())),
            "markers": {name: (len(given), fmean(given)) for name, given in by_marker.items()},
        }

    def _code_answer_before(self, cell: str) -> str:
        """Return the name of the cell with the settings that a tuned model's check reads."""
        last = ""
        for slot in self.rubric.edition.assignment.slots:
            if slot.name == cell:
                break
            last = slot.name if slot.kind == "code" and slot.stub is not None else last
        return last
