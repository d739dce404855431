"""Bring a course of format 1 up to format 2, the first time that it is opened."""

import json
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from grader.errors import GraderError
from grader.unpack import RECORDS, read_work

from . import gradebook, marks
from .evidence import evidence
from .folder import FORMAT, IDENTITY, Course
from .freshness import file_times, fingerprint
from .intake import Submission, take_in
from .record import Record
from .rubric import Rubric, digest

BACKUP = "gradebook.format-1.db"
OLD_MODULES = "__init__ linear_classifier linear_svm search softmax softmax_regression"
SET_UP_RENAMES = {
    "cs231n/live.py": "cs231n/autoreload.py",
    "from cs231n import check, live": "from cs231n import autoreload, check",
    "live.reload_on_save(": "autoreload.reload_on_save(",
}


def upgrade(course: Course) -> None:
    """The format's number changes last, so an upgrade that was stopped is simply run again."""
    with course.locked():
        identity = json.loads((course.root / IDENTITY).read_bytes())
        if identity["format"] == FORMAT:  # another command got here first
            return
        for step in STEPS:
            step(course)
        _replace(course.root / IDENTITY, json.dumps(identity | {"format": FORMAT}).encode())


def _replace(path: Path, content: bytes) -> None:
    """Write a file whole or not at all, with the permissions that it had."""
    draft = path.with_name(f".{path.name}.new")
    shutil.copy(path, draft)
    draft.write_bytes(content)
    draft.replace(path)


def _back_up_gradebook(course: Course) -> None:
    book, backup = course.root / "gradebook.db", course.root / BACKUP
    if book.exists() and not backup.exists():
        Path(shutil.copy(book, course.root / f".{BACKUP}.new")).replace(backup)


def _rename_set_up_module(course: Course) -> None:
    """The notebooks' first cell imports what is now cs231n/autoreload.py."""
    for notebook in course.source.glob("*.ipynb"):
        content = notebook.read_bytes()
        for old, new in SET_UP_RENAMES.items():
            content = content.replace(old.encode(), new.encode())
        _replace(notebook, content)


def _keep_grades_and_marks(course: Course) -> None:
    """Rewrite each record, and make a mark of whatever a person put in nbgrader's rows."""
    rubric = Rubric.of(course)
    old_rubric_digest = _old_rubric_digest(course, rubric)
    with gradebook.opened(course) as book:
        for (text,) in book.db.execute(sql.select(gradebook.RECORDS.c.record)).all():
            if "terms" not in (fields := json.loads(text)):  # an upgrade that was stopped did this
                continue
            record = _with_new_digests(course, rubric, _record(fields, course))
            if record.rubric_digest == old_rubric_digest:
                record = replace(record, rubric_digest=rubric.rubric_digest)
            gradebook.store_record(book, record)
            gradebook.store_pieces(book, record.student, record.evidence)
            if record.failure:
                own = marks.PIECES.c.student == record.student
                book.db.execute(marks.PIECES.update().where(own).values(failed=True))
        pieces = marks.take_from_nbgrader(book)

        # Format 1 kept apart the marks of a question whose points were set to 0.
        if sql.inspect(book.db.connection()).has_table("cs231n_share"):
            shares = dict(book.db.execute(sql.text("select * from cs231n_share")).all())
            for piece in pieces:
                if piece.mark and not piece.mark.score and piece.grade_id in shares:
                    marks.add(book, [piece.mark._replace(score=shares[piece.grade_id], out_of=1)])
            book.db.execute(sql.text("drop table cs231n_share"))
        book.db.commit()


def _record(fields: dict[str, Any], course: Course) -> Record:
    fields["rubric_digest"] = fields.pop("terms")
    for result in fields["results"].values():
        result["parts"] = result.pop("marks")
    settings, outcome = fields.pop("settings"), fields.pop("outcome")
    measured = {"settings": settings, "scale": list(course.policy.accuracy_scale or (0.30, 0.37))}
    fields["tuned"] = {"settings": outcome | measured} if settings else {}
    return Record.loads(json.dumps(fields))


def _with_new_digests(course: Course, rubric: Rubric, record: Record) -> Record:
    """Wherever the submitted work is still what was graded, describe it in format 2's terms."""
    try:
        folder = course.submission(record.student)
        work = read_work(folder)
        submission = take_in(work, rubric)
    except (GraderError, OSError):
        return record
    then_read = {name: work.files[name] for name in work.files.keys() & {*work.code, *RECORDS}}
    same = record.files == file_times(folder) or record.work == digest(then_read, work.notes)
    old, new = _old_evidence(submission, rubric), evidence(submission, record.results, rubric)
    changed = {cell: was for cell, was in record.evidence.items() if was != old.get(cell)}
    if same:
        return replace(record, work=fingerprint(work), evidence=new)
    if changed:
        return replace(record, evidence=new | changed)
    # All that was graded is the same, but some other file, such as the time's, may not be.
    return replace(record, work=fingerprint(work), evidence=new, rubric_digest="")


def _old_evidence(submission: Submission, rubric: Rubric) -> dict[str, str]:
    words = {
        name: one and one.text and one.text.split() for name, one in submission.answers.items()
    }
    in_code = [slot.name for slot in rubric.edition.assignment.slots if slot.kind == "code"]
    found = {}
    for name, slot in rubric.graded.items():
        if slot.exercise and (path := rubric.catalogue.path_of(slot.exercise)):
            found[name] = digest(submission.modules.get(path, b"").splitlines())
        elif slot.stub is not None:
            found[name] = digest(words.get(name), *submission.pictures(rubric, name))
        elif slot.kind == "code":
            found[name] = digest(submission.modules, [words[n] for n in in_code if words.get(n)])
        else:
            found[name] = digest(submission.modules, words)
    return found


def _old_rubric_digest(course: Course, rubric: Rubric) -> str:
    """Return the digest that format 1 gave to these tests. A grade that has it is up to date."""
    code = []
    for cell in (cell for nb in rubric.edition.for_grading.values() for cell in nb.cells):
        if cell.cell_type == "code":
            source = cell.source
            for old, new in SET_UP_RENAMES.items():
                source = source.replace(new, old)
            code.append((source, cell.metadata.get("tags")))
    points = [(name, slot.points) for name, slot in rubric.graded.items()]
    policy = course.policy
    rules = policy.accuracy_scale or (0.30, 0.37), policy.limits, policy.all_cells
    own = [path for path in rubric.editable if path not in rubric.catalogue.stubs]
    editable = [f"cs231n/classifiers/{name}.py" for name in OLD_MODULES.split()] + own
    extras = {path: data for path, data in rubric.extras.items() if not path.startswith("cs231n/")}
    return digest(code, points, rules, editable, extras)


# In order. Each must be safe to run twice.
STEPS: list[Callable[[Course], None]] = [
    _back_up_gradebook,
    _rename_set_up_module,
    _keep_grades_and_marks,
]
