"""Tell the instructor what had to be put right in a submission."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from cs231n.checks.notebooks import Cell, Notebook, Outline, Slot, opening
from cs231n.handin.sorting import OwnFiles

CHOOSE = "Move the one that should not count out of the student's folder in submitted/."


def file_repairs(own: OwnFiles, missing: list[str]) -> Iterator[str]:
    yield from (f"{PurePosixPath(place).name} is missing." for place in missing)
    if moved := [path for place, path in own.taken_from.items() if not _in_place(path, place)]:
        yield f"Modules were taken from other names or folders: {some(moved)}."
    if own.edited:
        yield f"Changes to supplied files were ignored: {some(sorted(own.edited))}."


def notebook_repairs(name: str, notebook: Notebook | None, outline: Outline) -> Iterator[str]:
    if notebook is None:
        yield f"{name}.ipynb is missing."
        return
    if not _in_place(notebook.path, f"{name}.ipynb"):
        yield f"{notebook.path} was taken as {name}.ipynb."
    damaged: dict[str, list[str]] = {}
    for at, slot in enumerate(outline):
        cells = [
            one for one in notebook.cells if one.slot == at and (_labelled(one) or not one.added)
        ]
        for how in _damage(slot, cells) if slot.name and slot.points != 0 else ():
            damaged.setdefault(how, []).append(slot.name)
    for how, names in damaged.items():
        yield f"Cells of {name}.ipynb were {how}, and were repaired: {some(names)}."

    order = [cell.slot for cell in notebook.cells if not cell.added]
    if order != sorted(order):
        yield f"Cells of {name}.ipynb were out of order, and were put back."
    if beside := [key for key, answer in notebook.answers.items() if answer.nearby]:
        yield f"Cells beside an answer were read as part of it: {some(beside)}."


def some(names: list[str]) -> str:
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")


def _in_place(path: str, place: str) -> bool:
    return path.removeprefix("submission.zip/") == place


def _damage(slot: Slot, cells: list[Cell]) -> list[str]:
    looks = {(opening(cell.text), len(cell.text)) for cell in cells}
    happened = {
        "missing": not cells,
        "repeated": len(cells) > 1,
        "retyped": any(cell.kind != slot.kind for cell in cells),
        "edited": slot.stub is None and looks - {(slot.opening, slot.length)},
        "unlabelled": not all(map(_labelled, cells)),
    }
    return [how for how in happened if happened[how]]


def _labelled(cell: Cell) -> bool:
    metadata = cell.raw.get("metadata")
    return isinstance(metadata, dict) and "nbgrader" in metadata
