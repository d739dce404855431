"""Find the assignment's notebooks, and the answers in them, whatever an editor has done to them."""

import ast
import json
import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .copies import Ambiguous, parsed, plain_name, sounds_newer

MAX_CELLS = 5_000
MAX_VALUES = 1_000_000  # in its JSON, where each takes far more memory than text
# Four words in a row, or a run of a script that is written without spaces.
SENTENCE = re.compile(r"(?:\b[^\W\d_]{1,30}\b[ ,']{1,3}){3}[^\W\d_]|[^\x00-\x7f]{6}")


@dataclass(frozen=True)
class Slot:
    """One cell of a notebook as it was handed out."""

    id: str
    name: str  # nbgrader's grade_id, if it has one
    kind: str  # "code" or "markdown"
    opening: str  # its first line
    length: int
    points: float | None = None  # None if the cell is not graded
    exercise: str = ""  # what a `check` cell checks
    stub: str | None = None  # the text of an answer cell before it is answered


@dataclass(frozen=True)
class Cell:
    """One cell of a student's notebook."""

    kind: str
    text: str
    raw: dict[str, Any]
    slot: int  # the slot that it fills or, if it is the student's own, the one that it follows
    added: bool


@dataclass(frozen=True)
class Answer:
    versions: tuple[str, ...]  # the answer cell and any copies of it, if they were written in
    nearby: tuple[str, ...]  # the student's own cells just before and after it

    @property
    def text(self) -> str:
        return "\n\n".join(self.versions + self.nearby)


@dataclass(frozen=True)
class Notebook:
    path: str
    cells: list[Cell]
    answers: dict[str, Answer]
    passages: dict[int, Cell]  # the student's writing that is in no answer, by the cell's number


Outline = Sequence[Slot]


def opening(text: str) -> str:
    return " ".join(text.strip().partition("\n")[0].split())


def find(
    files: Mapping[str, bytes], outlines: Mapping[str, Outline]
) -> tuple[dict[str, Notebook], list[str]]:
    """Return the notebooks that were recognized, by name, and the files that could not be read."""
    candidates: dict[str, list[Notebook]] = {name: [] for name in outlines}
    unreadable = []
    for path, content in files.items():
        if (cells := _cells(content)) is None:
            unreadable.append(path)
            continue
        # Only the outline that shares the most cells with it is worth reading it against.
        keys = {key for raw in cells for key in _keys(raw)}
        name = max(outlines, key=lambda n: (_shared(outlines[n], keys), plain_name(path) == n))
        notebook = read(path, cells, outlines[name])
        answered = any(answer.versions for answer in notebook.answers.values())
        if answered or _likeness(notebook) >= 3 or plain_name(path) == name:
            candidates[name].append(notebook)
    return {name: _choose(name, found) for name, found in candidates.items() if found}, unreadable


def read(path: str, raw_cells: list[dict[str, Any]], outline: Outline) -> Notebook:
    """Match each cell to its slot: by nbgrader's id, by Jupyter's, or by its first line."""
    names = {slot.name: at for at, slot in enumerate(outline) if slot.name}
    ids = {slot.id: at for at, slot in enumerate(outline)}
    openings: dict[str, list[int]] = {}
    for at, slot in enumerate(outline):
        openings.setdefault(slot.opening, []).append(at)

    cells, last, filled = [], -1, set()
    for raw in raw_cells:
        text = joined(raw.get("source"))
        match raw:
            case {"metadata": {"nbgrader": {"grade_id": str(name)}}} if name in names:
                found = names[name]
            case {"id": str(key)} | {"metadata": {"id": str(key)}} if key in ids:
                found = ids[key]
            case _:
                similar = openings.get(opening(text), [])
                found = next((at for at in similar if at > last), similar[-1] if similar else -1)
        if found >= 0 and outline[found].stub is None:
            # An answer pasted over a supplied cell is still an answer.
            marked = [at for at in openings.get(opening(text), []) if outline[at].stub is not None]
            found = (
                marked[0]
                if marked and outline[marked[0]].opening != outline[found].opening
                else found
            )
        added = found < 0 or (found in filled and outline[found].stub is None)
        last = last if found < 0 else found
        filled.add(found)
        cells.append(Cell(str(raw.get("cell_type")), text, raw, last, added))

    slots = [(at, slot) for at, slot in enumerate(outline) if slot.stub is not None]
    answers = {slot.name: _answer(cells, outline, at) for at, slot in slots}
    read_already = {text for answer in answers.values() for text in answer.nearby}
    passages = {
        number: cell
        for number, cell in enumerate(cells, 1)
        if _is_passage(cell, outline) and cell.text.strip() not in read_already
    }
    return Notebook(path, cells, answers, passages)


def notes_in(path: str, content: bytes, outlines: Mapping[str, Outline]) -> dict[int, Cell]:
    """Return the writing in a notebook of the student's own, which is no copy of the course's."""
    if find({path: content}, outlines)[0]:
        return {}
    return read(path, _cells(content) or [], []).passages


def _answer(cells: list[Cell], outline: Outline, at: int) -> Answer:
    stub_lines = {line.strip() for line in (outline[at].stub or "").splitlines()} | {""}
    versions, nearby = [], []
    for cell in cells:
        if cell.slot not in (at - 1, at) or _as_given(cell):
            continue
        if set(map(str.strip, cell.text.splitlines())) <= stub_lines:
            continue
        slot = outline[cell.slot]
        if cell.slot == at and not cell.added:
            versions.append(cell)
        elif cell.slot >= 0 and len(cell.text) > slot.length + 10 and slot.kind == "markdown":
            nearby.append(cell)  # written into the question's own cell
        elif cell.added and opening(cell.text) != slot.opening:
            nearby.append(cell)
    if outline[at].kind == "markdown":
        nearby = [c for c in nearby if c.kind != "code" or (not versions and _is_prose(c.text))]
    texts = (
        tuple(dict.fromkeys(cell.text.strip() for cell in group)) for group in (versions, nearby)
    )
    return Answer(*texts)


def _is_passage(cell: Cell, outline: Outline) -> bool:
    """Say whether the student has written something here that could be a misplaced answer."""
    text = cell.text.strip()
    if not text or _as_given(cell):
        return False
    if cell.added:
        if cell.kind == "code":
            return _is_prose(text)
        is_name = bool(outline) and cell.slot <= 0 and len(text) < 80  # by the notebook's title
        return not is_name and (len(text) > 25 or bool(SENTENCE.search(text)))

    slot = outline[cell.slot]
    if slot.stub is not None:
        return False
    around = outline[max(cell.slot - 1, 0) : cell.slot + 2]
    by_an_answer = any(one.stub is not None for one in around)
    new_start = opening(text) != slot.opening
    if slot.kind == "code":
        return by_an_answer and new_start and _is_prose(opening(text))
    grown = len(cell.text) - slot.length
    if by_an_answer:
        return new_start or abs(grown) > 2
    return grown > 80 if cell.slot == 0 else new_start or abs(grown) > 25


def _is_prose(code: str) -> bool:
    """Say whether a code cell holds words and nothing else: bare, in comments or in strings."""
    if not SENTENCE.search(code) or code.lstrip().startswith(("!", "%")):
        return False
    if not (tree := parsed(code)):
        return True
    for statement in tree.body:
        match statement:
            case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"), [ast.Constant()])):
                pass
            case _:
                return False
    return True


def checksum(text: str) -> int:
    """Return what a handed-out cell carries, to show later that it has not been written in."""
    return zlib.crc32(" ".join(text.split()).encode())


def _as_given(cell: Cell) -> bool:
    """Recognize the course's own text, even if the course has since changed or dropped it."""
    metadata = cell.raw.get("metadata")
    return isinstance(metadata, dict) and metadata.get("seal") == checksum(cell.text)


def _cells(content: bytes) -> list[dict[str, Any]] | None:
    if content.count(b",") + content.count(b"[") > MAX_VALUES:
        return None
    try:
        cells = json.loads(content)["cells"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    if not isinstance(cells, list) or len(cells) > MAX_CELLS:
        return None
    return [cell for cell in cells if isinstance(cell, dict)]


def joined(source: Any) -> str:
    """Join a notebook's string or list of lines, as valid text with Unix line ends."""
    lines = source if isinstance(source, list) else [source]
    text = "".join(line for line in lines if isinstance(line, str))
    return text.replace("\r\n", "\n").encode(errors="replace").decode()


def _keys(raw: dict[str, Any]) -> list[str]:
    """Return what a cell can be known by: its ids, and its first line."""
    metadata = raw["metadata"] if isinstance(raw.get("metadata"), dict) else {}
    nbgrader = metadata["nbgrader"] if isinstance(metadata.get("nbgrader"), dict) else {}
    keys = nbgrader.get("grade_id"), raw.get("id"), metadata.get("id")
    return [key for key in (*keys, opening(joined(raw.get("source")))) if key and type(key) is str]


def _shared(outline: Outline, keys: set[str]) -> int:
    return sum(not keys.isdisjoint((slot.name, slot.id, slot.opening)) for slot in outline)


def _likeness(notebook: Notebook) -> int:
    return len({cell.slot for cell in notebook.cells if not cell.added})


def _choose(name: str, found: list[Notebook]) -> Notebook:
    """Prefer the notebook that kept its name, unless a copy carries on from it."""

    def work(notebook: Notebook) -> set[tuple[str, str]]:
        return {(key, answer.text) for key, answer in notebook.answers.items() if answer.text}

    works = [work(notebook) for notebook in found]
    found = [one for one, own in zip(found, works, strict=True) if not any(own < w for w in works)]
    chosen = min(found, key=lambda one: (plain_name(one.path) != name, len(one.path), one.path))
    for other in found:
        # A renamed copy with other answers to the same questions is most often an old draft.
        is_copy = plain_name(other.path) != name == plain_name(chosen.path)
        is_draft = is_copy and not sounds_newer(other.path)
        adds = dict(work(other)).keys() - dict(work(chosen)).keys()
        if adds or (work(other) != work(chosen) and not is_draft):
            raise Ambiguous(
                f"{chosen.path} and {other.path} both look like {name}.ipynb, "
                "with different answers."
            )
    return chosen
