"""Each cell's marking scheme: its points, and the rubric items that a marker can tick.

The items are written in the model answer and copied to the gradebook, where markers can change
them. There each has an id, which stays when it is reworded, repriced or moved.
"""

import difflib
import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

import sqlalchemy as sql
from nbgrader import api

from grader import ASSIGNMENT

# The gradebook may hold other assignments too, whose cells may have the same names as ours.
OURS = sql.select(api.Assignment.id).filter_by(name=ASSIGNMENT).correlate(None).scalar_subquery()
TABLES = sql.MetaData()  # all of ours in the gradebook
ITEMS = sql.Table(
    "cs231n_item",
    TABLES,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("cell", sql.String(128), nullable=False),
    sql.Column("text", sql.Text, nullable=False),
    sql.Column("share", sql.Float, nullable=False),  # of the cell's points
    # The item as the model answer last had it; None if a marker added it.
    sql.Column("source_text", sql.Text),
    sql.Column("source_share", sql.Float),
    sql.Column("position", sql.Integer),
    sql.Column("removed", sql.Boolean, nullable=False, default=False),
)

HEADING = re.compile(r"^[ *_]*Marking:[*_]*", re.MULTILINE)
WEIGHT = r"([-+]?\d+(?:[.,]\d+)?)"
# "- 2: Says why", with any indented lines that carry it on
LISTED = re.compile(rf"^ *[-*] +{WEIGHT}: +(.+(?:\n +[^-*\s].*)*)\n?", re.MULTILINE)
# "2 for saying why; 1 for an example", as the lessons of format 1 have it
IN_PROSE = re.compile(rf"(?:\A|;)\s*{WEIGHT} for (.+?)(?=;\s*[\d.]+ for |\.?\s*\Z|\n\n)", re.DOTALL)


class Item(NamedTuple):
    id: int
    text: str
    share: float


class Scheme(NamedTuple):
    points: float
    items: tuple[Item, ...] = ()

    def worth(self, ticked: Collection[int]) -> float | None:
        """Return the points for some items; None if there are none, or one has been removed."""
        shares = [item.share for item in self.items if item.id in ticked]
        if not ticked or len(shares) < len(ticked):
            return None
        return min(max(round(sum(shares) * self.points, 2), 0.0), self.points)


def read_rubric(model_answer: str) -> tuple[str, dict[str, float]]:
    """Split a model answer into its text and its items, each with its share of the points."""
    answer, *rest = HEADING.split(model_answer, maxsplit=1)
    marking = "".join(rest)
    listed = LISTED.findall(marking)
    weights = {
        " ".join(text.split()): float(weight.replace(",", "."))
        for weight, text in listed or IN_PROSE.findall(marking)
    }
    total = sum(weight for weight in weights.values() if weight > 0)
    if not total:
        return model_answer, {}
    notes = LISTED.sub("", marking).strip()
    shares = {text: weight / total for text, weight in weights.items()}
    return f"{answer.strip()}\n\n**Marking:** {notes}" if notes else answer, shares


def schemes(book: api.Gradebook) -> dict[str, Scheme]:
    """Return the scheme of each cell that carries points."""
    items: dict[str, list[Item]] = {}
    in_order = ITEMS.c.position.is_(None), ITEMS.c.position, ITEMS.c.id
    for row in book.db.execute(ITEMS.select().where(~ITEMS.c.removed).order_by(*in_order)).all():
        items.setdefault(row.cell, []).append(Item(row.id, row.text, row.share))
    notebooks = sql.select(api.Notebook.id).filter_by(assignment_id=OURS)
    return {
        name: Scheme(points, tuple(items.get(name, ())))
        for kind in (api.GradeCell, api.TaskCell)
        for name, points in book.db.execute(
            sql.select(kind.name, kind.max_score).where(kind.notebook_id.in_(notebooks))
        ).all()
    }


def differ_from_source(book: api.Gradebook, written: Mapping[str, dict[str, float]]) -> bool:
    """Take each cell's items as its model answer has them."""
    rows = ITEMS.select().where(ITEMS.c.position.is_not(None), ~ITEMS.c.removed)
    stored = {(r.cell, r.position, r.source_text, r.source_share) for r in book.db.execute(rows)}
    return stored != {
        (cell, position, text, share)
        for cell, items in written.items()
        for position, (text, share) in enumerate(items.items())
    }


def copy_from_source(book: api.Gradebook, written: Mapping[str, dict[str, float]]) -> None:
    """Follow the model answers. A marker's change to an item stays until its line there changes."""
    from_source = ITEMS.c.position.is_not(None)
    rows = book.db.execute(ITEMS.select().where(from_source).order_by(ITEMS.c.id)).all()
    book.db.execute(ITEMS.update().where(from_source).values(removed=True))
    for cell, items in written.items():
        known = {row.source_text: row for row in rows if row.cell == cell}
        gone = [text for text in known if text not in items]
        for position, (text, share) in enumerate(items.items()):
            row = known.get(text)
            if not row and (reworded := difflib.get_close_matches(text, gone, n=1)):
                gone.remove(reworded[0])
                row = known[reworded[0]]
            values = {
                "cell": cell,
                "text": row.text if row and row.source_text == text else text,
                "share": row.share if row and row.source_share == share else share,
                "source_text": text,
                "source_share": share,
                "position": position,
                "removed": False,
            }
            change = ITEMS.update().where(ITEMS.c.id == row.id) if row else ITEMS.insert()
            book.db.execute(change.values(values))
