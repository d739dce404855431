"""Bring a course of format 1 up to format 2, the first time that it is opened."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path

from .folder import FORMAT, IDENTITY, Course

BACKUP = "gradebook.format-1.db"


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
    renames = {
        b"cs231n/live.py": b"cs231n/autoreload.py",
        b"from cs231n import check, live": b"from cs231n import autoreload, check",
        b"live.reload_on_save(": b"autoreload.reload_on_save(",
    }
    for notebook in course.source.glob("*.ipynb"):
        content = notebook.read_bytes()
        for old, new in renames.items():
            content = content.replace(old, new)
        _replace(notebook, content)


# In order. Each must be safe to run twice.
STEPS: list[Callable[[Course], None]] = [
    _back_up_gradebook,
    _rename_set_up_module,
]
