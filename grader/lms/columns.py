"""Find the assignment's column in a gradebook file, with its points and its decimal mark."""

import re
from dataclasses import dataclass, replace

from grader.errors import GraderError
from grader.lms.roster import MEANINGS, Roster
from grader.lms.table import cell, squash

# How each system heads a column that takes grades.
HEADINGS = {
    "Canvas": r"(?P<title>.+?)\s*\((?P<id>\d+)\)",
    "Moodle": r"(?P<title>Grade)",
    "Blackboard": r"(?P<title>.+?) *(\[[^\[:]*: *(?P<points>[\d.,]+)?[^\[]*\])? *\| *(?P<id>\d+)",
    "Brightspace": r"(?P<title>.+?) Points Grade(\s*<.*?(Max ?Points:\s*(?P<points>[\d.,]+).*)?>)?",
    "": r"(?P<title>.+)",
}
OURS = re.compile(
    r"(?<![^\W_])((assignment|assign|a|hw|homework|pset|problem set)[\s#_-]*(0*1|one)"
    r"(?![^\W_]|\.\d)|softmax)",
    re.I,
)
NOT_OURS = re.compile(r"\b(quiz|exam|survey|reading|bonus|extra credit|peer review)\b", re.I)


@dataclass(frozen=True)
class Column:
    index: int
    title: str
    points: float | None = None
    mark: str = "."

    def read(self, text: str) -> float | None:
        digits = re.sub(r"[\s']", "", text).replace("," if self.mark == "." else ".", "")
        digits = digits.replace(",", ".")
        return float(digits) if re.fullmatch(r"\d+(\.\d+)?", digits) else None

    def write(self, score: float, out_of: float) -> str:
        scaled = score * self.points / out_of if self.points and out_of else score
        return f"{scaled:.2f}".replace(".", self.mark)


def choose_column(sheet: Roster, wanted: str | None) -> Column:
    header = sheet.table.header
    gradable = {
        index: parts.groupdict()
        for index, heading in enumerate(sheet.english)
        if (parts := re.fullmatch(HEADINGS[sheet.lms], heading, re.I | re.S))
        and squash(heading) not in MEANINGS
    }
    if wanted:
        chosen = [i for i in gradable if header[i] == wanted.strip()] or [
            index
            for index, parts in gradable.items()
            if squash(wanted) in map(squash, (header[index], parts["title"], parts.get("id", "")))
        ]
    else:
        chosen = [
            index
            for index, parts in gradable.items()
            if sheet.lms == "Moodle"
            or (OURS.search(parts["title"]) and not NOT_OURS.search(parts["title"]))
        ]
    if not gradable:
        raise GraderError(
            f"{sheet.name} has no column that takes points. Create the assignment in the LMS, "
            "then download the gradebook again."
        )
    if len(chosen) != 1:
        names = ", ".join(
            f'"{header[i] if chosen else gradable[i]["title"]}"' for i in chosen or gradable
        )
        what = f'"{wanted}"' if wanted else "this assignment"
        fault = (
            f"several columns for {what}:" if chosen else f"no column for {what}. Its columns are"
        )
        raise GraderError(f"{sheet.name} has {fault} {names}. Choose one with --column.")
    (index,) = chosen
    stated = gradable[index].get("points") or _stated_points(sheet, index)
    title = header[index] if sheet.lms == "Moodle" else gradable[index]["title"]
    # Spreadsheets separate with semicolons where the comma is the decimal mark.
    mark_seen = _mark_in_cells(sheet, index)
    column = Column(index, title, mark=mark_seen or ("," if sheet.table.separator == ";" else "."))
    # A spreadsheet may turn 7.50 into 7,50 in the cells, and leave "[Total Pts: 12.5]" as it is.
    points = replace(column, mark=_mark_in(stated) or column.mark).read(stated)
    if not points and (stated or sheet.lms):
        raise GraderError(
            f'{sheet.name} gives "{column.title}" no number of points to scale to. Give it points '
            "in the LMS, then download the file again and leave its headings as they are."
        )
    if not points and (re.search(r"[)\]>）]$|/ *\d+$", title) or _has_maximum_beside(sheet, index)):
        raise GraderError(
            f'"{title}" in {sheet.name} seems to have a maximum, which the file does not give. '
            "Download the LMS's file again (in Moodle, the grading worksheet), or add a row that "
            'starts with "Points Possible" and has the maximum in that column.'
        )
    if points and re.fullmatch(r"[1-9]\d?[.,]\d{3}", stated) and not mark_seen:
        raise GraderError(
            f'The maximum for "{column.title}" in {sheet.name}, {stated}, can be read two ways. '
            "Write it there without a thousands separator, or with two decimals."
        )
    return replace(column, points=points)


def _stated_points(sheet: Roster, index: int) -> str:
    if sheet.lms == "Moodle":
        return next(filter(None, sheet.values("maximumgrade").values()), "")
    rows = [row for row in sheet.table.rows if "pointspossible" in map(squash, row)]
    if sheet.lms == "Canvas":  # in any language, that row lies above the students
        rows += sheet.table.rows[sheet.table.top + 1 : min(sheet.people)]
    return next((cell(row, index) for row in rows if re.search(r"\d", cell(row, index))), "")


def _has_maximum_beside(sheet: Roster, index: int) -> bool:
    """Whether a neighbouring column gives everyone the same points, as Moodle's does."""
    rows = [sheet.table.rows[row] for row in sheet.people]
    beside = [[cell(row, at) for row in rows] for at in (index - 1, index + 1)]
    return any(rows[1:] and len({*c}) == 1 and re.fullmatch(r"\d+[.,]00", c[0]) for c in beside)


def _mark_in(text: str) -> str:
    """A number's decimal mark, unless three digits follow it: it may then group thousands."""
    number = re.fullmatch(r"[\d.,\s']*\d([.,])(\d{1,2}|\d{4,})", text)
    return number[1] if number else ""


def _mark_in_cells(sheet: Roster, index: int) -> str:
    rows = sheet.table.rows[sheet.table.top + 1 :]
    others = [i for i, heading in enumerate(sheet.english) if squash(heading) not in MEANINGS]
    marks = (_mark_in(cell(row, column)) for column in (index, *others) for row in rows)
    return next(filter(None, marks), "")
