"""Store what a marker entered, but never over something that their page did not show."""

import re
from typing import Any

from nbgrader import api

from grader.course import marks
from grader.course.marks import Mark, Piece
from grader.course.schemes import ITEMS, schemes
from grader.errors import GraderError

# At most two decimals, so that 1,000 is never read as 1.
NUMBER = re.compile(r"-?([0-9]+([.,][0-9]{0,2})?|[.,][0-9]{1,2})")
MAX_TEXT = 10_000  # characters


class Moved(GraderError):
    """Something has changed since the page was made."""


def as_shown(piece: Piece) -> list[Any]:
    """Return what a page sends back with a mark, to say what it showed."""
    return [piece.evidence, piece.scheme.points, piece.mark.id if piece.mark else 0]


def save_mark(
    book: api.Gradebook, marker: str, cell: str, shown: dict[str, list[Any]], form: dict[str, Any]
) -> dict[str, list[Any]]:
    """Give one mark to every student in `shown`, or to none. Return what the page now shows."""
    with marks.changing(book, cell=cell, student=list(shown)) as pieces:
        if len(pieces) < len(shown):
            raise Moved("This work is no longer in the course.")
        new = []
        for piece in pieces:
            evidence, points, mark_id = shown[piece.student]
            if piece.evidence != evidence:
                raise Moved("The work has changed since this page showed it. Read it again.")
            if piece.scheme.points != points:
                raise Moved(f"This is now out of {piece.scheme.points:g}.")
            mark = _entered(piece, marker, form)
            if piece.mark and piece.mark.content == mark.content and not mark.why:
                continue
            if piece.mark and piece.mark._replace(time="", id=0) == mark:
                continue  # sent twice, as the first reply was lost
            if piece.mark and piece.mark.id != mark_id:
                raise Moved(f"{piece.mark.marker} has marked this meanwhile. Here is that mark.")
            new.append(mark)
        marks.add(book, new)
        saved = marks.pieces(book, cell=cell, student=list(shown))
    return {piece.student: as_shown(piece) for piece in saved}


def _entered(piece: Piece, marker: str, form: dict[str, Any]) -> Mark:
    ticked, most = sorted(set(map(int, form["ticks"]))), piece.scheme.points
    if ticked and piece.scheme.worth(ticked) is None:
        raise Moved("An item that you ticked has been taken out of the rubric.")
    return Mark(
        piece.student,
        piece.cell,
        piece.evidence,
        marker,
        ticks=" ".join(map(str, ticked)),
        score=_number(form["score"], 0, most) if form["score"].strip() else None,
        out_of=most,
        extra=piece.mark.extra if piece.mark else None,
        comment=_text(form["comment"]),
        why=_text(form["why"]),
    )


def save_item(book: api.Gradebook, cell: str, form: dict[str, str]) -> None:
    """Add, reword or reprice an item of a rubric. Every mark that has it ticked follows."""
    with marks.changing(book, cell=cell):
        scheme, text = schemes(book)[cell], " ".join(_text(form["text"]).split())
        if not text or not scheme.points:
            raise GraderError("An item needs some words, and a question that has points.")
        share = _number(form["points"], -scheme.points, scheme.points) / scheme.points
        if not form["id"]:
            if text in (item.text for item in scheme.items):
                raise GraderError("The rubric has that item already.")
            book.db.execute(ITEMS.insert().values(cell=cell, text=text, share=share))
            return
        item = next((item for item in scheme.items if str(item.id) == form["id"]), None)
        if item is None or f"{item.share} {item.text}" != form["shown"]:
            raise GraderError("Someone has changed that item meanwhile. Reload the page to see it.")
        if round(item.share * scheme.points, 2) == round(share * scheme.points, 2):
            share = item.share  # three thirds must still make a whole
        marks.update(book, ITEMS, {item.id: {"text": text, "share": share}})


def _number(text: str, least: float, most: float) -> float:
    if NUMBER.fullmatch(text := text.strip()):
        number = float(text.replace(",", ".")) + 0.0  # which turns -0 into 0
        if least <= number <= most:
            return number
    raise GraderError(
        f"“{text[:20]}” is not a number from {least:g} to {most:g}, such as 0.5 or 0,5."
    )


def _text(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise GraderError(f"A comment can have at most {MAX_TEXT:,} characters.")
    return text.strip().encode(errors="replace").decode()
