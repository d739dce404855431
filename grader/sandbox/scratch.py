"""Fill, measure and empty a worker's folder, whatever has been done to it."""

import math
import os
import shutil
import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from grader.sandbox.limits import SandboxError

BLOCK = 4096  # what an empty file or a folder counts for


def fill(folder: Path, files: Mapping[str, bytes], user: str | int | None) -> None:
    for name, content in files.items():
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise SandboxError(f"The file name {name!r} leads out of the worker's folder.")
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    if user:
        for path in [folder, *folder.rglob("*")]:
            shutil.chown(path, user)


def size(folder: Path, limit: float) -> float:
    """Count the bytes below `folder`, stopping once past `limit`."""
    total, pending = 0, [str(folder)]
    while pending:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    with suppress(FileNotFoundError):
                        total += max(entry.stat(follow_symlinks=False).st_size, BLOCK)
                    if total > limit:
                        return total
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # unreadable or too deep to look into, so it could hold anything
            return math.inf
    return total


def deleted_size(folder: Path, pid: int, limit: float) -> float:
    """Count the bytes of deleted files that a process keeps alive, where /proc shows them."""

    def inodes_mapped() -> set[int]:
        lines = Path(f"/proc/{pid}/maps").read_bytes().splitlines()
        ours = (line for line in lines if line.endswith(b"(deleted)") and bytes(folder) in line)
        return {int(line.split()[4]) for line in ours}

    sizes = {}
    with suppress(OSError):
        mapped = inodes_mapped()
        for descriptor in Path(f"/proc/{pid}/fd").iterdir():
            with suppress(FileNotFoundError):
                if not (status := descriptor.stat()).st_nlink:
                    sizes[status.st_ino] = status.st_size
        # A file held only by a mapping has no size that we can see, so assume the worst.
        if unseen := mapped - sizes.keys():
            return sum(sizes.values()) + limit * len(unseen & inodes_mapped())
    return sum(sizes.values())


def empty(folder: Path) -> None:
    """Keep the folder itself, to which the Landlock rule is tied.

    Subfolders are moved to the top, since rmtree fails on deep nesting and on mode 000.
    """
    folder.mkdir(exist_ok=True)
    folder.chmod(0o700)
    pending = [folder]
    while pending:
        current = pending.pop()
        for entry in list(os.scandir(current)):
            path = Path(entry)
            if entry.is_dir(follow_symlinks=False):
                path.chmod(0o700)
                pending.append(path.rename(folder / uuid.uuid4().hex))
            else:
                path.unlink()
        if current != folder:
            current.rmdir()
