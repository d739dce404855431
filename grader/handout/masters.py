"""Read a master notebook, and expand its short cell metadata into nbgrader's.

test="name" points=15      a test cell
answer="name" [points=5]   an answer cell; one with points is marked by a person
given="softmax"            a cell kept only if that notebook is assigned too
unless="softmax"           a cell kept only if it is not; with several names, if none of them is
"""

import hashlib
import re
from collections.abc import Collection
from typing import Any

import jupytext
from nbformat import NotebookNode

from .stubs import LESSONS

SET_UP = "# SET-UP"


def names() -> list[str]:
    return sorted(path.stem for path in (LESSONS / "notebooks").glob("*.md"))


def source_notebook(name: str, assigned: Collection[str]) -> NotebookNode:
    """Return the notebook as nbgrader's `source/` holds it, model answers included."""
    notebook = jupytext.read(LESSONS / "notebooks" / f"{name}.md")
    notebook.metadata.pop("jupytext", None)
    notebook.metadata["language_info"] = {"name": "python"}
    notebook.cells = [
        cell
        for cell in notebook.cells
        if cell.metadata.pop("given", name) in assigned
        and set(cell.metadata.pop("unless", "").split()).isdisjoint(assigned)
    ]
    taken: set[str] = set()
    for cell in notebook.cells:
        _expand(cell)
        # Ids come from the text, so that a rebuild changes only the cells that were edited.
        key = f"{name}/{cell.source}"
        while key in taken:
            key += "+"
        taken.add(key)
        digest = hashlib.sha256(key.encode()).hexdigest()[:8]
        cell.id = cell.metadata.get("nbgrader", {}).get("grade_id", digest)
    return notebook


def _expand(cell: NotebookNode) -> None:
    short: dict[str, Any] = cell.metadata
    cell.metadata = {"tags": short["tags"]} if "tags" in short else {}
    if cell.source == SET_UP:
        code = (LESSONS / "set_up_cell.py").read_text(encoding="utf-8")
        cell.source = re.sub(r"  # noqa.*", "", code).strip()
        cell.metadata["tags"] = ["set-up"]
    if name := short.get("test") or short.get("answer"):
        cell.metadata["nbgrader"] = {
            "grade_id": name,
            "grade": "points" in short,
            "solution": "answer" in short,
            "locked": "test" in short,
            "task": False,
            "schema_version": 3,
            **({"points": short["points"]} if "points" in short else {}),
        }
    if "answer" in short and cell.cell_type == "code":
        names = re.findall(r"^(\w+) = ", cell.source, re.MULTILINE)
        lines = [cell.source.partition("\n")[0], *(f"{name} = ..." for name in names)]
        cell.metadata["stub"] = "\n".join(lines)
