"""Read a master notebook, and expand its short cell metadata into nbgrader's.

test="name" points=15      a test cell
answer="name" [points=5]   an answer cell; one with points is marked by a person
given="softmax svm"        a cell kept only if all of those notebooks are assigned too
unless="softmax svm"       a cell kept only if none of them is

In the front matter, `lesson: 3` places the notebook among the others, and `needs: [softmax]` has
those assigned whenever it is.
"""

import copy
import hashlib
import re
from collections.abc import Collection
from functools import cache
from typing import Any

from nbformat import NotebookNode, v4

from grader.errors import GraderError
from grader.tasks.catalogue import LESSONS

SET_UP = "# SET-UP"


def names() -> list[str]:
    return sorted(path.stem for path in (LESSONS / "notebooks").glob("*.md"))


@cache
def _master(name: str) -> NotebookNode:
    import jupytext  # slow to import, and a course that has been made never needs it

    if name not in names():
        raise GraderError(f"There is no notebook {name!r}. Choose from: {', '.join(names())}.")
    return jupytext.read(LESSONS / "notebooks" / f"{name}.md")


def source_notebooks(chosen: Collection[str]) -> dict[str, NotebookNode]:
    """Return the notebooks, and those that they need, as nbgrader's `source/` holds them."""
    assigned = list(dict.fromkeys(chosen))
    for name in assigned:  # the list grows meanwhile
        assigned += [one for one in _master(name).metadata.get("needs", []) if one not in assigned]
    assigned.sort(key=lambda name: (_master(name).metadata.lesson, name))
    return {name: _source_notebook(name, assigned) for name in assigned}


def _source_notebook(name: str, assigned: list[str]) -> NotebookNode:
    notebook = copy.deepcopy(_master(name))
    for key in ("jupytext", "needs"):
        notebook.metadata.pop(key, None)
    notebook.metadata["language_info"] = {"name": "python"}
    notebook.cells = [
        cell
        for cell in notebook.cells
        if set(assigned).issuperset(cell.metadata.get("given", "").split())
        and set(assigned).isdisjoint(cell.metadata.get("unless", "").split())
    ]
    if later := assigned[assigned.index(name) + 1 :]:
        title = _master(later[0]).cells[0].source.partition("\n")[0].lstrip("# ")
        link = f"[{later[0]}.ipynb]({later[0]}.ipynb)"
        notebook.cells.append(v4.new_markdown_cell(f"**Next:** {link}, *{title}*"))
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
