"""Tell whether a stored grade is still the right one."""

import secrets
import sys
from itertools import islice
from pathlib import Path

from grader.errors import GraderError
from grader.unpack import MAX_ENTRIES, Work, folder_entries, read_work

from .folder import Course
from .record import Record
from .rubric import Rubric, digest


def why_stale(course: Course, rubric: Rubric, student: str, record: Record | None) -> str:
    """Say why a grade is not for the student's present work and the present tests, if so."""
    if record is None:
        return "It has not been graded yet."
    if record.failure:
        return record.failure
    try:
        path = course.submission(student)
        if record.files != file_times(path) and record.work != fingerprint(read_work(path)):
            return "It has changed since it was graded."
    except (GraderError, OSError) as error:
        return str(error)
    if record.rubric_digest != rubric.rubric_digest:
        return "The tests, points or limits have changed since it was graded."
    folder = course.folder("autograded", student)
    if not all((folder / f"{name}.ipynb").is_file() for name in rubric.edition.source):
        return "Its graded notebooks are missing."
    return ""


def file_times(folder: Path) -> str:
    """Return a digest that any write in the folder changes. While it holds, nothing is read."""
    if folder.is_symlink() or not folder.is_dir():
        return secrets.token_hex(8)
    entries = islice(folder_entries(folder), MAX_ENTRIES)
    return digest(
        [(one.name, one.size, (folder / one.name).lstat().st_ctime_ns) for one in entries]
    )


def installed_packages() -> str:
    """Return a digest that changes when a package is installed, upgraded or removed."""
    folders = [Path(name) for name in sys.path if name]
    return digest([(str(one), one.stat().st_mtime_ns) for one in folders if one.exists()])


def fingerprint(work: Work) -> str:
    return digest(work.files, work.notes)
