"""Find the people in an LMS's gradebook file or a plain class list."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from grader.errors import GraderError
from grader.lms.identity import KINDS, Person, fold, person
from grader.lms.table import MAX_BYTES, Table, cell, read_table, squash
from grader.lms.translated import by_structure

WHO = {
    "id": "id identifier studentid studentnumber studentno",
    "sid": "sid sisuserid idnumber orgdefinedid",
    "login": "username login loginid sisloginid userid netid githubusername",
    "email": "email emailaddress mail studentemail",
    "name": "name fullname student studentname",
    "first": "first firstname givenname forename",
    "last": "last lastname surname familyname",
}
MEANINGS = {heading: meaning for meaning, headings in WHO.items() for heading in headings.split()}
TEST_STUDENT = {"studenttest", "teststudent"}  # whom Canvas adds


@dataclass(frozen=True)
class Roster:
    """A table, the system it came from, and the person in each row that has one."""

    name: str
    lms: str
    table: Table
    english: list[str]  # the header, with the headings that matter put into English
    people: dict[int, Person]
    saved: float = 0  # the file's time

    def values(self, heading: str) -> dict[Person, str]:
        """Each person's cell under a (squashed) heading, or "" if the file has no such column."""
        column = {squash(text): index for index, text in enumerate(self.english)}.get(heading)
        return {one: cell(self.table.rows[row], column) for row, one in self.people.items()}


def read_roster(path: Path, encoding: str | None = None) -> Roster:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise GraderError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    return replace(parse_roster(path.name, data, encoding), saved=path.stat().st_mtime)


def parse_roster(name: str, data: bytes, encoding: str | None = None) -> Roster:
    table = read_table(name, data, MEANINGS, encoding)
    lms, english = _recognise(table)
    columns: dict[str, int] = {}
    for number, heading in enumerate(map(squash, english)):
        meaning = MEANINGS.get(heading)
        if meaning == "id" and lms:
            meaning = lms.lower() if heading in ("id", "identifier") else "sid"
        if meaning:
            columns.setdefault("sid" if meaning == "id" and "id" in columns else meaning, number)
    if not columns:
        raise GraderError(
            f"{name} has no header that says who is who. Give the LMS's own gradebook file, or "
            "start the list with a row of headings such as: id,name,email"
        )
    header = [squash(heading) for heading in table.header]
    people = {}
    for number, row in enumerate(table.rows[table.top + 1 :], table.top + 1):
        said = {meaning: cell(row, column) for meaning, column in columns.items()}
        one = _person(said, lms)
        if lms == "Canvas" and (not one.key("canvas") or squash(one.name) in TEST_STUDENT):
            continue
        # Where a file has identifiers, a row with none may be a remark or a total.
        remark = not one.keys and columns.keys() - {"name", "first", "last"}
        total = squash(one.name or one.key(*KINDS)) in ("total", "average", "mean")
        if (remark and (lms or not one.name)) or (total and len(one.keys) + bool(one.name) == 1):
            continue
        cells = [squash(text) for text in row]
        if (one.keys or one.name) and cells != header and "pointspossible" not in cells:
            people[number] = one
    if not people:
        raise GraderError(f"{name} lists no students. Download the gradebook again.")
    return Roster(name, lms, table, english, _without_shared_keys(name, people))


def _recognise(table: Table) -> tuple[str, list[str]]:
    """Return the system that wrote a file ("" for a class list), and its header in English."""
    header = {squash(heading) for heading in table.header}
    below = {squash(text) for row in table.rows[table.top + 1 : table.top + 6] for text in row}
    numbered = any(re.search(r"\(\d+\)$", heading) for heading in table.header)
    canvas = numbered or "sisloginid" in header or "pointspossible" in below
    signs = {
        "Canvas": {"id", "section"} <= header and canvas,
        "Moodle": "identifier" in header and not {"grade", "lastmodifiedgrade"}.isdisjoint(header),
        "Brightspace": not {"orgdefinedid", "endoflineindicator"}.isdisjoint(header),
    }
    shape, placed = by_structure(table)
    lms = next((lms for lms, seen in signs.items() if seen), shape)
    english, meant = table.header, {MEANINGS.get(heading, heading) for heading in header}
    for index, heading in placed.items() if lms == shape else ():
        understood = squash(english[index]) in MEANINGS
        if not understood and MEANINGS.get(squash(heading), squash(heading)) not in meant:
            english[index] = heading
    return lms, english


def _person(said: dict[str, str], lms: str) -> Person:
    name, first, last = (" ".join(said.pop(part, "").split()) for part in ("name", "first", "last"))
    if lms == "Brightspace":
        said = {kind: value.removeprefix("#") for kind, value in said.items()}
    if "moodle" in said:
        said["moodle"] = re.sub(r"^\D*", "", said["moodle"])
    # A spreadsheet's 1.23457E+11 has lost the digits that told people apart.
    useless = re.compile(r"\W+|n/a|\d[.,]\d+e\+\d+", re.I)
    one = person(name, **{k: value for k, value in said.items() if not useless.fullmatch(value)})
    return replace(one, first=first, last=last) if (first and last) or not name else one


def _without_shared_keys(name: str, people: dict[int, Person]) -> dict[int, Person]:
    """A person may be listed twice. An address or number that two people share names neither."""
    owners: dict[tuple[str, str], dict[Person, int]] = defaultdict(dict)
    for row, one in people.items():
        for kind, value in one.keys:
            owners[kind, fold(value)][one] = row + 1
    shared = {key: rows for key, rows in owners.items() if len(rows) > 1}
    for (kind, value), rows in shared.items():
        if kind not in ("email", "sid"):
            first, second, *_ = rows.values()
            raise GraderError(
                f"Rows {first} and {second} of {name} differ, but share the id {value!r}. "
                "Correct or delete one of them."
            )
    people = {
        row: replace(one, keys=frozenset(k for k in one.keys if (k[0], fold(k[1])) not in shared))
        for row, one in people.items()
    }
    for one, times in Counter(people.values()).items():
        if times > 1 and not one.keys:
            raise GraderError(
                f"{name} lists {one.name!r} {times} times, with nothing to tell them apart. "
                "Give each row an id."
            )
    return people
