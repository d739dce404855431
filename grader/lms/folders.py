"""Change students' folders under submitted/, in a way that can be undone.

Every change is a rename, and is logged first. A collection keeps its log in .collecting/ until it
ends, and then in .collections/<n>/. Work that is replaced moves to replaced/<id>/<n>/.
"""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from grader import ASSIGNMENT
from grader.errors import GraderError
from grader.unpack.names import PROBLEM

UNFINISHED, FINISHED, UNDONE = ".collecting", ".collections", "undone"
LOG = "renames.jsonl"


def submitted(course: Path, id: str) -> Path:
    return course / "submitted" / id / ASSIGNMENT


@contextmanager
def undoable(course: Path) -> Iterator[None]:
    """Make the changes inside one collection. If there are none, there is nothing to undo."""
    (journal := course / UNFINISHED).mkdir()
    yield
    if any(journal.iterdir()):
        _rename(journal, _numbered(course / FINISHED, +1))
    else:
        journal.rmdir()


def undo(course: Path) -> Path:
    """Reverse the last collection. Return the folder that keeps what it had brought in."""
    journal, log = course / UNFINISHED, course / UNFINISHED / LOG
    if not journal.exists():
        if not (last := _numbered(course / FINISHED)).exists():
            raise GraderError(f"{course} has no collection left to undo.")
        last.rename(journal)
    lines = log.read_bytes().splitlines(keepends=True) if log.exists() else []
    for line in reversed(lines):
        source, target = (course / path for path in json.loads(line))
        if target.exists() and not source.exists():
            _rename(target, source)
        os.truncate(log, log.stat().st_size - len(line))
    _rename(journal, kept := _numbered(course / UNDONE, +1))
    return kept


def install(course: Path, id: str, files: dict[str, bytes]) -> None:
    """Make a student's folder appear whole."""
    draft = _spare(course, id)
    for parent in {(draft / name).parent for name in files}:
        parent.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (draft / name).write_bytes(content)
    set_aside(course, id)
    _move(course, draft, submitted(course, id))


def rewrite(course: Path, file: Path, text: str | None) -> None:
    """Replace a file's text, or with None remove the file."""
    if file.exists():
        if text is not None and file.read_bytes() == text.encode():
            return
        _move(course, file, _spare(course, file.name))
    if text is not None:
        (draft := _spare(course, file.name)).write_bytes(text.encode())
        _move(course, draft, file)


def set_aside(course: Path, id: str) -> None:
    if is_placeholder(folder := submitted(course, id)):
        _move(course, folder, _spare(course, id))
    elif folder.exists():
        _move(course, folder, _numbered(course / "replaced" / id, +1))


def earlier_files(course: Path, id: str) -> list[str]:
    """Return the name of every file in the attempts collected so far."""
    folders = submitted(course, id), course / "replaced" / id
    return [path.name for folder in folders for path in folder.rglob("*")]


def is_placeholder(folder: Path) -> bool:
    """Whether a folder holds only our note that an upload waits for --match."""
    problem = folder / PROBLEM
    return (
        problem.exists() and [*folder.iterdir()] == [problem] and b"--match" in problem.read_bytes()
    )


def _move(course: Path, source: Path, target: Path) -> None:
    with (course / UNFINISHED / LOG).open("a") as log:
        print(json.dumps([p.relative_to(course).as_posix() for p in (source, target)]), file=log)
    _rename(source, target)


def _rename(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.rename(target)
    with suppress(OSError):
        source.parent.rmdir()  # if that has left it empty


def _spare(course: Path, name: str) -> Path:
    return course / UNFINISHED / f"{name}-{uuid.uuid4().hex[:8]}"


def _numbered(folder: Path, step: int = 0) -> Path:
    """Return the last of the folders 1, 2, 3... in a folder, or the one `step` after it."""
    numbers = (int(path.name) for path in folder.glob("*") if path.name.isdecimal())
    return folder / str(max(numbers, default=0) + step)
