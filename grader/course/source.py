"""Tell the instructor's files in source/ from ours, and keep ours up to date.

A file is ours while it is exactly as some version of the grader wrote it.
"""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from grader.handout import files

WRITTEN = ".written"  # in source/assignment1: the fingerprint of each file that we ever put there
WRITTEN_BY_FORMAT_1 = Path(__file__).with_name("format_1.written")  # which kept no such list


def fingerprint(path: str, content: bytes) -> str:
    """Git may have changed the line ends, which is no edit."""
    return hashlib.sha256(b"\n".join([path.encode(), *content.splitlines()])).hexdigest()[:16]


def written(folder: Path, current: Mapping[str, bytes]) -> frozenset[str]:
    """Return the fingerprints of our files, past and current."""
    lists = (path for path in (WRITTEN_BY_FORMAT_1, folder / WRITTEN) if path.exists())
    past = [one for path in lists for one in path.read_text().split()]
    return frozenset([*past, *(fingerprint(*one) for one in current.items())])


def refresh(folder: Path, current: Mapping[str, bytes], own: Mapping[str, bytes]) -> list[str]:
    """Write our current files and remove our outdated ones. The instructor's `own` stay.

    Return the paths that had no file.
    """
    known, found = written(folder, current), files.read(folder, skip=files.DATA_SET)
    new = {path: one for path, one in current.items() if path not in own and found.get(path) != one}
    for path, content in ({WRITTEN: "\n".join(sorted(known)).encode()} | new).items():
        # A file left half written by a full disk would be taken for the instructor's.
        (folder / ".draft").write_bytes(content)
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / ".draft").replace(folder / path)
    for path, content in found.items():
        if path not in current and fingerprint(path, content) in known:
            (folder / path).unlink()
            with suppress(OSError):  # the first folder that is not empty ends this
                for parent in (folder / path).parents:
                    parent.rmdir()
    return [path for path in new if path not in found]
