"""The notebook that the formgrader shows: the course's cells, the student's answers, our findings.

nbgrader renders a notebook's Markdown and HTML as they are, in the marker's signed-in browser.
So nothing of the student's gets in but as text, or as a checked PNG or JPEG.
"""

import json
import re
from collections.abc import Iterator
from html import escape
from itertools import islice
from typing import Any

from cs231n.checks import show
from cs231n.checks.notebooks import Cell, Slot, joined

from .intake import Submission
from .pictures import pasted, picture, readable
from .questions import less_marker
from .record import Record
from .rubric import Rubric

MAX_TEXT = 50_000  # characters, for each cell or output
MAX_OUTPUTS = 20  # for each cell
MAX_ADDED = 200  # cells, for each notebook
THEIRS = "[Saved by the student. Grading did not produce or use this.]\n"


def graded_notebook(name: str, rubric: Rubric, submission: Submission, record: Record) -> bytes:
    released, outline = rubric.edition.released[name], rubric.edition.assignment.outlines[name]
    theirs = submission.notebooks[name].cells if name in submission.notebooks else []
    added = [cell for cell in theirs if cell.added and cell.text.strip()][:MAX_ADDED]
    beside = _beside(outline, rubric, submission, record)

    cells = [_added(cell) for cell in added if cell.slot < 0]
    for at, (template, slot) in enumerate(zip(released.cells, outline, strict=True)):
        cell, own = dict(template), [one for one in theirs if one.slot == at and not one.added]
        if slot.name in record.results:
            result = record.results[slot.name]
            data = {
                "text/plain": show.as_text(result, slot.points),
                "text/html": show.as_html(result, slot.points),
            }
            cell["outputs"] = [_display(data)]
        elif slot.stub is not None:
            cell["source"] = _answer(slot, submission, rubric)
        elif slot.kind == "code" and own:
            cell["outputs"] = list(_saved_outputs(own[0]))
            if not slot.name:  # not locked, so theirs to experiment in
                cell["source"] = own[0].text[:MAX_TEXT]
        cells.append(cell)
        if slot.points is not None and slot.name not in record.results:
            cells.append(_cell("markdown", beside))
        shown = record.answers.get(slot.name, "") + record.answers.get(
            outline[min(at + 1, len(outline) - 1)].name, ""
        )
        cells += [_added(one) for one in added if one.slot == at and one.text.strip() not in shown]

    numbered = [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells)]
    notebook = {
        "cells": numbered,
        "metadata": released.metadata,
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook).encode()


def _answer(slot: Slot, submission: Submission, rubric: Rubric) -> str:
    answer = submission.answers.get(slot.name)
    text = answer.text if answer else ""
    if slot.kind == "code":
        return text[:MAX_TEXT] or slot.stub or ""
    if slot.name in submission.answers and answer is None:
        return "*No answer could be read. Look for one in the files that the student sent.*"
    shown = _as_text(less_marker(slot, text), "pre-wrap")
    pictures = _as_images(submission.pictures(rubric, slot.name))
    return "\n\n".join([shown, *pictures]) if text else "*No answer.*"


def _beside(outline: list[Slot], rubric: Rubric, submission: Submission, record: Record) -> str:
    """Return what a marker wants at hand: this notebook's findings, and the student's modules."""
    slots = [slot for slot in outline if slot.exercise]
    findings = "\n\n".join(show.as_text(record.results[slot.name], slot.points) for slot in slots)
    passed = sum(record.results[slot.name].passed for slot in slots)
    panels = {f"Findings: {passed} of {len(slots)} checks passed": findings} if slots else {}
    for slot in slots:
        path = rubric.catalogue.path_of(slot.exercise)
        if path in submission.modules:
            panels[path] = submission.modules[path].decode("utf-8-sig", "replace")
    fold = '<details><summary style="display:list-item;cursor:pointer">{}</summary>{}</details>'
    return "".join(fold.format(name, _as_text(text, "pre")) for name, text in panels.items())


def _as_text(text: str, wrap: str) -> str:
    """Return HTML on one line, in which neither Markdown nor MathJax finds anything to act on."""
    text = show.printable(readable(text, MAX_TEXT).replace("\r\n", "\n"))
    inert = re.sub(r"[\n$\\]", lambda found: f"&#{ord(found[0])};", escape(text))
    return (
        f'<pre style="white-space:{wrap};word-break:normal;overflow-x:auto;margin:0">{inert}</pre>'
    )


def _added(cell: Cell) -> dict[str, Any]:
    if cell.kind != "code":
        return _cell(
            "markdown", "\n\n".join([_as_text(cell.text, "pre-wrap"), *_as_images(pasted(cell))])
        )
    outputs = list(_saved_outputs(cell))
    return _cell("code", cell.text[:MAX_TEXT]) | {"outputs": outputs, "execution_count": None}


def _saved_outputs(cell: Cell) -> Iterator[dict[str, Any]]:
    outputs = cell.raw.get("outputs")
    if not isinstance(outputs, list) or not outputs:
        return
    yield _stream(THEIRS)
    for output in outputs[:MAX_OUTPUTS]:
        match output:
            case {"data": data} if found := picture(data):
                yield _display(dict([found]))
            case {"data": {"text/plain": text}} | {"text": text}:
                yield _stream(joined(text))
            case {"ename": name, "evalue": text}:
                yield _stream(f"{joined(name)}: {joined(text)}")


def _as_images(pictures: Iterator[tuple[str, str]]) -> Iterator[str]:
    for found in islice(pictures, MAX_OUTPUTS):
        yield '<img style="max-width:100%" src="data:{};base64,{}">'.format(*found)


def _cell(kind: str, source: str) -> dict[str, Any]:
    return {"cell_type": kind, "metadata": {}, "source": source}


def _display(data: dict[str, str]) -> dict[str, Any]:
    return {"output_type": "display_data", "metadata": {}, "data": data}


def _stream(text: str) -> dict[str, Any]:
    return {"output_type": "stream", "name": "stdout", "text": show.printable(text[:MAX_TEXT])}
