"""Search files of any type for the solutions' code and the model answers.

Only letters and digits are compared. So a copy is found whether it was commented out, laid out
afresh, highlighted, escaped or saved as UTF-16. Pictures are not read.
"""

import bz2
import difflib
import gzip
import html
import io
import json
import lzma
import re
import tarfile
import unicodedata
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any

from nbgrader.utils import is_solution

from .files import Edition

# These sizes count letters and digits.
SHORTEST_PIECE, PROSE_PIECE = 8, 32
# Less than TELLING is in anyone's code. Up to SHORT, only the whole secret counts as a copy.
TELLING, SHORT, AMPLE = 30, 80, 150
MAX_DEPTH, MAX_UNPACKED = 6, 256 << 20
COMPRESSED: dict[bytes, Any] = {b"\x1f\x8b\x08": gzip, b"BZh": bz2, b"\xfd7zXZ": lzma}
# 7-Zip, RAR, Zstandard and git's packs
CLOSED = b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd", b"PACK\0\0\0", b"# v2 git bundle"


@dataclass(frozen=True)
class Secret:
    what: str  # such as "a solution from softmax.py"
    pieces: frozenset[str]  # its lines, as `letters` gives them

    def share_in(self, text: str) -> float:
        """Return how much of it the text holds, or 0 if that is too little to be a copy."""
        size = sum(map(len, self.pieces))
        found = sum(len(piece) for piece in self.pieces if piece in text)
        return found / size if found >= (size if size <= SHORT else min(size / 2, AMPLE)) else 0


def letters(text: str) -> str:
    """Normalizing takes apart the joined letters of a PDF, such as its "fi"."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text)).lower()


def secrets_of(edition: Edition) -> list[Secret]:
    """Return each stretch of a solution that its stub lacks, and each model answer."""
    found = []
    for path, solution in edition.catalogue.solutions.items():
        stretches = _cleared(solution.decode(), edition.catalogue.stubs[path].decode())
        # The stretches count together too, as each may be too short to tell anything.
        for code in (*stretches, "\n".join(stretches)):
            found.append(_secret(f"a solution from {path.rpartition('/')[2]}", code, prose=False))
    for name, notebook in edition.source.items():
        for cell, stub in zip(notebook.cells, edition.released[name].cells, strict=True):
            if is_solution(cell):
                what = f"the model answer to {cell.metadata.nbgrader.grade_id!r}"
                answer = "\n".join(_cleared(cell.source, stub.source))
                answer = re.sub(r".*(BEGIN|END) SOLUTION.*", "", answer)
                found.append(_secret(what, answer, prose=cell.cell_type != "code"))
    return [secret for secret in found if sum(map(len, secret.pieces)) >= TELLING]


def _cleared(whole: str, stub: str) -> list[str]:
    lines = whole.splitlines()
    changes = difflib.SequenceMatcher(None, lines, stub.splitlines(), autojunk=False).get_opcodes()
    return ["\n".join(lines[start:end]) for kind, start, end, _, _ in changes if kind != "equal"]


def _secret(what: str, text: str, prose: bool) -> Secret:
    if prose:
        text = letters(text)
        pieces = [text[at : at + PROSE_PIECE] for at in range(0, len(text), PROSE_PIECE)]
    else:
        pieces = [letters(line.partition("#")[0]) for line in text.splitlines()]
    return Secret(what, frozenset(piece for piece in pieces if len(piece) >= SHORTEST_PIECE))


def search(files: Mapping[str, bytes], secrets: Collection[Secret]) -> dict[str, str]:
    """Return what each file holds, of those that hold a secret. Give it `unpacked` files."""
    found = {}
    for path, content in files.items():
        text = _readings(content)
        share, what = max(((one.share_in(text), one.what) for one in secrets), default=(0, ""))
        if share:
            found[path] = what
    return found


def _readings(content: bytes) -> str:
    """Return the letters of a file as it is and, after them, without its markup."""
    text = content.decode(errors="ignore")
    with suppress(ValueError, RecursionError):  # JSON may spell any letter as \uXXXX
        text = json.dumps(json.loads(text), ensure_ascii=False)
    text = re.sub(r"\\[nrt]", " ", text)
    readings = content.decode(errors="ignore"), text, html.unescape(re.sub(r"<[^<>]*>", "", text))
    return " ".join(dict.fromkeys(map(letters, dict.fromkeys(readings))))


class Unsearchable(Exception):
    """A file that cannot be looked into, and so may hold anything."""


def unpacked(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the files, with what is in each archive or PDF in its place, as "a.zip/b.py"."""
    found, room = {}, MAX_UNPACKED
    waiting = [(path, content, 0) for path, content in files.items()]
    while waiting:
        path, content, depth = waiting.pop()
        members = []
        try:
            for name, stream in _members(path, content):
                members.append((f"{path}/{name}".rstrip("/"), stream.read(room + 1), depth + 1))
                room -= len(members[-1][1])
                if room < 0 or depth == MAX_DEPTH:
                    raise ValueError(f"past {MAX_UNPACKED >> 20} MB or {MAX_DEPTH} archives deep")
        except Exception as error:  # each format's reader has errors of its own
            raise Unsearchable(f"{path} cannot be searched for solutions ({error})") from error
        waiting += members
        if not members:
            found[path] = content
    return found


def _members(path: str, content: bytes) -> Iterator[tuple[str, IO[bytes]]]:
    stream = io.BytesIO(content)
    if content.startswith(CLOSED) or path.endswith(".pyc") or "/.git/objects/" in path:
        raise ValueError("it is compiled, or packed in a way that is not read")
    if content.startswith(b"%PDF-"):
        from pypdf import PdfReader  # slow to import, and seldom needed

        pages = (page.extract_text() for page in PdfReader(stream).pages)
        yield "", io.BytesIO("\n".join(pages).encode(errors="ignore"))
    elif methods := [one for start, one in COMPRESSED.items() if content.startswith(start)]:
        yield "", methods[0].open(stream)
    elif tarfile.is_tarfile(stream):
        with tarfile.open(fileobj=stream) as tar:
            yield from ((one.name, held) for one in tar if (held := tar.extractfile(one)))
    elif zipfile.is_zipfile(stream):  # as .docx, .odt, .npz and wheels are
        with zipfile.ZipFile(stream) as archive:
            yield from ((one.filename, archive.open(one)) for one in archive.infolist())
