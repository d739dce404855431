"""Grade a class: judge in parallel, and commit each student whole from one process."""

import secrets
import shutil
import traceback
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from nbgrader import api
from nbgrader.utils import parse_utc

from grader import fingerprints
from grader.errors import GraderError
from grader.handout import files
from grader.judging import pool
from grader.sandbox import Sandbox
from grader.unpack import Work, read_work
from grader.unpack.names import LATE, SECRET, TIME, UNDATED

from . import gradebook, marks
from .cells import save_cells
from .examiner import Examiner
from .folder import Course
from .freshness import file_times, fingerprint, installed_packages, why_stale
from .graded_notebook import graded_notebook
from .intake import take_in
from .record import Record
from .rubric import Rubric
from .standings import has_scores

STAGING = ".staging"
# nbgrader's release_feedback needs both of these beside a page.
RECEIPTS = TIME, SECRET


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    confine: bool = True
    all_cells: bool = False
    force: bool = False  # judge even what has not changed


class Grading:
    """One run. `waiting` lists who needs grading, and iterating grades them."""

    def __init__(
        self,
        course: Course,
        rubric: Rubric,
        book: api.Gradebook,
        students: Sequence[str],
        options: Options,
    ) -> None:
        self.course, self.rubric, self.book, self.options = course, rubric, book, options
        self.earlier = gradebook.records(book)
        self.examiner = Examiner(course, rubric, self.earlier, options.all_cells)
        self.packages = installed_packages()
        self.pieces = defaultdict(list)
        for piece in marks.pieces(book):
            self.pieces[piece.student].append(piece)
        self.waiting = [student for student in students if self._needs_grading(student)]

    def __iter__(self) -> Iterator[Record]:
        if not self.waiting:
            return
        make_sandbox = partial(self.examiner.sandbox, self.options.confine)
        with make_sandbox() as sandbox:
            self.examiner.prove(sandbox)
        save_cells(self.course, self.rubric)
        self.book.db.expire_all()
        self.examiner.prepare()

        staging = self.course.root / STAGING
        shutil.rmtree(staging, ignore_errors=True)  # left by a run that was killed
        jobs = self.options.jobs or pool.default_jobs(self.examiner.limits)
        for record in pool.each(self._grade, self.waiting, make_sandbox, jobs):
            if not record.failure:
                # The files go first: if the run ends here, the old record no longer matches them.
                _swap(staging / record.student, self.course.folder("autograded", record.student))
            yield gradebook.commit(self.book, record, self.earlier.get(record.student))
        shutil.rmtree(staging, ignore_errors=True)

    def _needs_grading(self, student: str) -> bool:
        record = self.earlier.get(student)
        if record is None or self.options.force or record.judge != self.examiner.version:
            return True
        if not has_scores(self.rubric, self.pieces[student]):
            return True
        if record.held and record.packages != self.packages:  # the missing one may be there now
            return True
        return bool(why_stale(self.course, self.rubric, student, record))

    def _grade(self, sandbox: Sandbox, student: str) -> Record:
        """Return the student's record, with their files staged. A failure stops no one else."""
        try:
            return self._examine(sandbox, student)
        except (GraderError, OSError) as error:
            return Record(student, failure=str(error))
        except Exception as error:
            failure = (
                f"The grader failed ({type(error).__name__}). The fault is ours: please report it."
            )
            return Record(student, failure=failure, notes=[traceback.format_exc(limit=-3)])

    def _examine(self, sandbox: Sandbox, student: str) -> Record:
        times = file_times(self.course.submission(student))
        work = read_work(self.course.submission(student))
        submission = take_in(work, self.rubric)
        record = Record(
            student,
            files=times,
            work=fingerprint(work),
            rubric_digest=self.rubric.rubric_digest,
            packages=self.packages,
            notes=submission.notes,
            timestamp=_timestamp(work),
            late_mark=LATE in work.files,
            undated=work.files.get(UNDATED, b"").decode(errors="replace")[:200],
        )
        before = None if self.options.force else self.earlier.get(student)
        record = self.examiner.examine(sandbox, submission, record, before)

        graded = {
            f"{name}.ipynb": graded_notebook(name, self.rubric, submission, record)
            for name in self.rubric.edition.source
        }
        receipts = dict(zip(RECEIPTS, (b"", secrets.token_hex(16).encode()), strict=True))
        receipts |= {name: work.files[name] for name in RECEIPTS if name in work.files}
        graded |= fingerprints.stored(submission.modules, self.rubric.modules)
        files.write(self.course.root / STAGING / student, submission.modules | graded | receipts)
        return record


def _timestamp(work: Work) -> str | None:
    text = work.files.get(TIME, b"").decode("utf-8-sig", "replace").strip()
    try:
        return parse_utc(text).isoformat() if text else None
    except (ValueError, OverflowError):
        raise GraderError(
            f"timestamp.txt holds {text[:40]!r}. Write it like 2027-02-01 23:58:07 UTC."
        ) from None


def _swap(new: Path, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    old = new.with_name(f".{new.name}")
    if folder.exists():
        folder.rename(old)
    shutil.move(new, folder)
    shutil.rmtree(old, ignore_errors=True)
