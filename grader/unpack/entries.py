"""List the files in a folder, a zip or a tar, in one form."""

import lzma
import os
import re
import stat
import tarfile
import threading
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from . import limits
from .limits import Refused, past
from .names import CLUTTER, ENVIRONMENT_MARKS, ENVIRONMENT_PARTS, decode_name

DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, ValueError)


class Entry(NamedTuple):
    """A file in a folder or an archive. Links and special files have no `open`."""

    name: str
    size: int
    open: Callable[[], Any] | None
    modified: float = 0


@contextmanager
def refusing_damage(entry: Entry) -> Iterator[Callable[[], Any]]:
    """Give the entry's `open`, and name the entry if anything about it cannot be read."""
    assert entry.open
    try:
        yield entry.open
    except (*DAMAGE, OSError, NotImplementedError, RecursionError, OverflowError) as error:
        raise Refused(
            f"{entry.name!r} cannot be read ({error}). If it is damaged, ask for it again."
        ) from error


def disk_entry(name: str, path: Path | os.DirEntry[str]) -> Entry:
    status = os.lstat(path)
    regular = stat.S_ISREG(status.st_mode)
    return Entry(
        name, status.st_size, partial(open, path, "rb") if regular else None, status.st_mtime
    )


def folder_entries(folder: Path | str, prefix: str = "") -> Iterator[Entry]:
    """List a folder, without entering links, clutter or environments."""
    with os.scandir(folder) as listing:
        children = sorted(islice(listing, limits.MAX_ENTRIES + 1), key=lambda child: child.name)
    environment = any(child.name in ENVIRONMENT_MARKS for child in children)
    for child in children:
        if CLUTTER.match(child.name) or (environment and child.name.lower() in ENVIRONMENT_PARTS):
            continue
        # The limit on depth is enforced per student, later. This one only ends the walk.
        if child.is_dir(follow_symlinks=False) and prefix.count("/") < 2 * limits.MAX_FOLDERS:
            yield from folder_entries(child.path, f"{prefix}{child.name}/")
        else:
            yield disk_entry(prefix + child.name, child)


def zip_entries(archive: zipfile.ZipFile, encoding: str | None = None) -> Iterator[Entry]:
    """List a zip. `encoding` is that of the names which do not say that they are Unicode."""
    turn = threading.Lock()  # zipfile does not promise that threads can share an archive

    @contextmanager
    def open_member(info: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
        if info.flag_bits & 1:
            raise Refused("The zip is encrypted. Ask for one without a password.")
        # zipfile inflates the other methods without any bound.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Refused("The zip uses an unusual compression method. Ask for an ordinary zip.")
        with turn, archive.open(info) as member:
            yield member

    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & 0x800 and name == info.orig_filename:  # zipfile assumed cp437
            name = decode_name(name.encode("cp437"), encoding)
        name = name.replace("\\", "/")
        if not name.endswith("/"):
            link = stat.S_ISLNK(info.external_attr >> 16)
            opener = None if link else partial(open_member, info)
            yield Entry(name, info.file_size, opener, time.mktime((*info.date_time, 0, 0, -1)))


def tar_entries(archive: tarfile.TarFile) -> Iterator[Entry]:
    for info in archive:
        if not info.isdir():
            opener = partial(archive.extractfile, info) if info.isreg() else None
            yield Entry(info.name, info.size, opener)


class Metered:
    """A tar's stream. Its headers are the student's, so their reads and seeks are bounded."""

    def __init__(self, stream: IO[bytes], spend: Callable[[int], None]) -> None:
        self.stream, self.spend, self.reached = stream, spend, 0
        self.tell, self.close = stream.tell, stream.close

    def _reach(self, position: int) -> None:
        self.spend(max(0, position - self.reached))
        self.reached = max(position, self.reached)

    def read(self, size: int) -> bytes:
        if not 0 <= size <= limits.MAX_FILE:
            raise past("a tar file with an oversized header")
        self._reach(self.tell() + size)
        return self.stream.read(size)

    def seek(self, position: int) -> int:
        self._reach(position)
        return self.stream.seek(position)


@contextmanager
def archive_entries(stream: IO[bytes], spend: Callable[[int], None]) -> Iterator[Iterator[Entry]]:
    """List a zip or a tar, whatever it is called. `spend` is told how much a tar inflates."""

    class MeteredTar(tarfile.TarFile):
        def __init__(self, name: Any, mode: Any, fileobj: IO[bytes]) -> None:
            inflated: Any = Metered(fileobj, spend)
            super().__init__(name, mode, inflated)

    try:  # a tar first, as one that ends with a zip would pass for that zip
        archive: tarfile.TarFile | zipfile.ZipFile = MeteredTar.open(fileobj=stream)
    except tarfile.ReadError:
        archive = zipfile.ZipFile(stream)
    with archive:
        yield zip_entries(archive) if isinstance(archive, zipfile.ZipFile) else tar_entries(archive)


def without_clutter(entries: list[Entry]) -> Iterator[Entry]:
    """Tidy each name, and drop hidden files, caches, data sets and environments."""
    paths = [re.sub(r"(?<![^/])\./|(?<=/)/", "", entry.name).split("/") for entry in entries]
    environments = {
        (*parts[:index], part)
        for parts in paths
        for index, mark in enumerate(parts[: limits.MAX_FOLDERS])
        if mark in ENVIRONMENT_MARKS
        for part in ENVIRONMENT_PARTS
    }
    for entry, parts in zip(entries, paths, strict=True):
        if len(parts) > limits.MAX_FOLDERS + 1:
            raise past(f"folders nested more than {limits.MAX_FOLDERS} deep")
        if not any(
            (part != ".." and CLUTTER.match(part))
            or (environments and (*parts[:index], part.lower()) in environments)
            for index, part in enumerate(parts)
        ):
            name = re.sub(r"[\x00-\x1f\x7f-\x9f\\\ud800-\udfff]", "_", "/".join(parts))
            yield entry._replace(name=unicodedata.normalize("NFC", name))
