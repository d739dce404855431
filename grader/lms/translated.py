"""Recognise a gradebook file by the order and contents of its columns, in whatever language."""

import re
from itertools import takewhile

from grader.lms.table import Table, cell

Columns = list[list[str]]


def by_structure(table: Table) -> tuple[str, dict[int, str]]:
    """Return the LMS, if any, and the English heading of each column that could be placed."""
    rows = [row for row in table.rows[table.top + 1 :] if any(row)]
    columns = [[cell(row, index) for row in rows] for index in range(len(table.header))]
    if any(re.search(r"\|\s*\d+$", heading) for heading in table.header):
        who = takewhile(lambda heading: "|" not in heading, table.header)
        return "Blackboard", dict(enumerate(["Last Name", "First Name", "Username"][: len([*who])]))
    if headings := _canvas(table.header, columns):
        return "Canvas", headings
    headings = _moodle(columns)
    return "Moodle" if headings else "", headings


def _canvas(header: list[str], columns: Columns) -> dict[int, str]:
    """Name, number, [student number], login, section, "Title (77120)". The points come first."""
    titles = [index for index, heading in enumerate(header) if re.search(r"\(\d+\)$", heading)]
    for at, column in enumerate(columns[: min([3, *titles]) if titles else 0]):
        if at and _all(r"\d+", column) and not column[0]:
            names = ["Student"] if at == 1 else ["Last Name", "First Name"]
            # Sections and notes repeat from row to row; identifiers do not.
            between = columns[at + 1 : titles[0] - 1][:2]
            count = sum(_distinct(column) for column in between)
            return dict(enumerate([*names, "ID", *["SIS User ID", "SIS Login ID"][2 - count :]]))
    return {}


def _moodle(columns: Columns) -> dict[int, str]:
    """Participant 12, name, ..., grade, maximum, [workflow], yes or no, time sent, time marked."""
    times = [at for at, column in enumerate(columns) if _all(r"-|(?=.*\d{4})(\D*\d+){3}.*", column)]
    if len(times) < 2 or (sent := times[-2]) < 5:
        return {}
    if not (re.fullmatch(r"\D+\d+", columns[0][0]) and _all(r"\D+", columns[sent - 1])):
        return {}
    headings = {0: "Identifier", sent: "Last modified (submission)"}
    for at in (sent - 2, sent - 3):
        if (
            len(set(columns[at]) - {""}) == 1
            and columns[at][0]
            and _all(r"\d[\d.,\s]*", columns[at])
        ):
            headings |= {at - 1: "Grade", at: "Maximum grade"}
            break
    if sent > 5 and _distinct(columns[1]):  # blind marking leaves the names out
        headings[1] = "Full name"
    emails = (at for at in range(2, sent) if _all(r"\S+@\S+", columns[at]))
    return headings | dict.fromkeys(emails, "Email address")


def _all(pattern: str, column: list[str]) -> bool:
    """Whether every cell fits, but for the blanks beside a remark or a total below the class."""
    return any(column) and all(re.fullmatch(pattern, text) for text in column if text)


def _distinct(column: list[str]) -> bool:
    """Whether most of the cells that hold anything differ. Two people may share a name."""
    filled = [*filter(None, column)]
    return 2 * len(set(filled)) > len(filled) or not filled
