"""Find where a heading gives the points of its task, in whatever language it is written."""

import re
from dataclasses import dataclass

from nbformat import NotebookNode
from nbgrader import utils

ENGLISH = re.compile(r"\((?P<number>\d+(\.\d+)?)(?P<unit> points?)\)")
# A heading's last number and what follows it, as in "(15 Punkte)", "15分" or "[баллы: 15]".
LAST_NUMBER = re.compile(
    r"^(#|\*\*).*?(?P<number>\d+([.,]\d+)?)(?P<unit>[^\S\n]*[^\W\d]+|[)\]）])[^\d\n]{0,12}$", re.M
)


@dataclass(frozen=True)
class Heading:
    cell: int
    match: re.Match[str]

    @property
    def points(self) -> float:
        return float(self.match["number"].replace(",", "."))

    @property
    def unit(self) -> str:
        return self.match["unit"]

    @property
    def text_before(self) -> str:
        """The lines that come before it in its cell."""
        return self.match.string[: self.match.start()].rpartition("\n")[0]

    def showing(self, points: float) -> str:
        """Return the cell's text with other points in it."""
        text, unit = self.match.string, self.unit
        if points == self.points:
            return text
        if unit in (" point", " points"):
            unit = " point" + "s" * (points != 1)
        return (
            f"{text[: self.match.start('number')]}{points:g}{unit}{text[self.match.end('unit') :]}"
        )


def find(notebook: NotebookNode) -> dict[int, Heading]:
    """Return the heading of each graded cell that has one, by that cell's position.

    "(2 classes)" looks just like "(2 Punkte)". So a word is taken to mean points only if, somewhere
    in the notebook, it follows the very number of points that the next graded cell has.
    """
    candidates: dict[int, list[Heading]] = {}
    since: list[Heading] = []
    units = {" point", " points"}
    for at, cell in enumerate(notebook.cells):
        if cell.cell_type == "markdown" and not utils.is_solution(cell):
            matches = [*LAST_NUMBER.finditer(cell.source), *ENGLISH.finditer(cell.source)]
            since += [Heading(at, match) for match in matches]
        if utils.is_grade(cell) or utils.is_task(cell):
            units |= {one.unit for one in since[-1:] if one.points == cell.metadata.nbgrader.points}
            candidates[at], since = since, []
    return {at: one for at, found in candidates.items() for one in found if one.unit in units}
