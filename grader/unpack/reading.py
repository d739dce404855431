"""Gather a submission's files, opening the archives in it and counting against the limits."""

import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from cs231n.handin import sorting

from . import limits
from .entries import (
    Entry,
    archive_entries,
    disk_entry,
    folder_entries,
    refusing_damage,
    without_clutter,
)
from .limits import MB, Refused, past
from .names import ARCHIVE, CODE, RECORDS, is_safe

DOCUMENTS = "files that cannot be graded"


@dataclass(frozen=True)
class Work:
    """Files by relative POSIX name, and notes on whatever was skipped that could matter."""

    files: dict[str, bytes]
    notes: list[str]

    @property
    def code(self) -> list[str]:
        """The names of the notebooks and modules."""
        return list(filter(CODE.search, self.files))


def read_work(path: Path | str) -> Work:
    """Return the code, writing and small files in a folder or archive, or raise `Refused`."""
    path = Path(path)
    if path.is_symlink():
        raise Refused(f"{path.name} is a link. Put the folder or file itself in its place.")
    if path.is_dir():
        return read_entries(folder_entries(path))
    entry = disk_entry(path.name, path)
    if entry.open and ARCHIVE.search(path.name):
        reading = _Reading()
        reading.take_archive(entry, prefix="", depth=0)
        return reading.work()
    return read_entries([entry])


def read_entries(entries: Iterable[Entry]) -> Work:
    """Do as `read_work` does, for files that are part of something larger."""
    reading = _Reading()
    reading.take(entries, prefix="", depth=0)
    return reading.work()


@dataclass
class _Reading:
    """What has been found in one submission so far, and how much of each limit it has used."""

    files: dict[str, bytes] = field(default_factory=dict)
    skipped: dict[str, list[str]] = field(default_factory=dict)
    listed: int = 0
    taken: int = 0
    code: int = 0
    unpacked: int = 0
    others: list[int] = field(default_factory=list)  # the size of each that is not code

    def work(self) -> Work:
        notes = [
            f"Skipped {why}: {', '.join(repr(name[-80:]) for name in names[:3])}"
            + (f" and {len(names) - 3} more." if len(names) > 3 else ".")
            for why, names in self.skipped.items()
        ]
        return Work(dict(sorted(self.files.items())), notes)

    def spend(self, size: int) -> None:
        self.unpacked += size
        if self.unpacked > limits.MAX_UNPACKED:
            raise past(f"archives that unpack to more than {limits.MAX_UNPACKED // MB} MB")

    def take(self, entries: Iterable[Entry], prefix: str, depth: int) -> None:
        listed = list(islice(entries, limits.MAX_ENTRIES - self.listed + 1))
        self.listed += len(listed)
        if self.listed > limits.MAX_ENTRIES:
            raise past(f"more than {limits.MAX_ENTRIES:,} files")
        for entry in without_clutter(listed):
            name = prefix + entry.name
            if f"/{sorting.CHECKS}" in f"/{name}":  # the handout's judge, and never the student's
                continue
            code = CODE.search(name) or name in RECORDS
            if entry.open is None:
                self.skipped.setdefault("links and special files", []).append(name)
            elif not code and not ARCHIVE.search(name):
                self.take_other(entry._replace(name=name))
            elif not is_safe(name):
                self.skipped.setdefault("unsafe paths", []).append(name)
            else:
                self.taken += 1
                if self.taken > limits.MAX_FILES:
                    raise past(f"more than {limits.MAX_FILES:,} notebooks, modules and archives")
                if code:
                    self.take_file(entry._replace(name=name))
                else:
                    self.take_archive(entry._replace(name=name), f"{name}/", depth)

    def take_other(self, entry: Entry) -> None:
        """Keep writing, and whatever is small enough to be data. Too much of it fails nobody."""
        if entry.name.rpartition("/")[2] in RECORDS:  # left over from another course folder
            return
        writing = sorting.may_be_writing(entry.name)
        room = sorting.MAX_OTHERS_SIZE - sum(self.others)
        fits = entry.size <= (room if writing else min(room, sorting.MAX_DATA))
        if fits and is_safe(entry.name) and len(self.others) < sorting.MAX_OTHERS:
            self.others.append(entry.size)
            self.read(entry)
        elif writing:
            self.skipped.setdefault(DOCUMENTS, []).append(entry.name)

    def take_file(self, entry: Entry) -> None:
        self.code += entry.size
        if entry.size > limits.MAX_FILE:
            raise past(f"{entry.name!r}, which is over {limits.MAX_FILE // MB} MB")
        if self.code > limits.MAX_CODE:
            raise past(f"more than {limits.MAX_CODE // MB} MB of notebooks and modules")
        self.read(entry)

    def read(self, entry: Entry) -> None:
        with refusing_damage(entry) as opened, opened() as stream:
            content = stream.read(entry.size)
        if self.files.get(entry.name, content) != content:
            self.skipped.setdefault("earlier files of the same name", []).append(entry.name)
        self.files[entry.name] = content

    def take_archive(self, entry: Entry, prefix: str, depth: int) -> None:
        if depth >= limits.MAX_NESTING:
            raise past(f"archives nested more than {limits.MAX_NESTING} deep")
        self.spend(entry.size)
        with (
            refusing_damage(entry) as opened,
            tempfile.SpooledTemporaryFile(limits.MAX_FILE) as stream,
        ):
            with opened() as source:
                shutil.copyfileobj(source, stream)  # seeking within a compressed member is slow
            stream.seek(0)
            with archive_entries(stream, self.spend) as entries:
                self.take(entries, prefix, depth + 1)
