"""Write the scores into the gradebook file that an LMS takes back."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.lms.columns import choose_column
from grader.lms.folders import UNFINISHED
from grader.lms.identity import Person, match, person
from grader.lms.register import Attempt, Register, describe, load
from grader.lms.roster import Roster, read_roster
from grader.lms.table import cell, squash
from grader.lms.upload import parse_time
from grader.people import Standing

EXCUSED = {"ex", "excused", "exempt", "exempted", "na"}
UNMARKED = {"needsgrading", "needsmarking", "inprogress"}  # Blackboard's words for work that is in


@dataclass(frozen=True)
class Filled:
    """The file to upload. `posted` and `blank` count rows; `reasons` splits `blank` by cause."""

    content: bytes
    lms: str  # empty for a plain class list
    column: str
    posted: int
    blank: int
    reasons: dict[str, int]
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def fill(
    course: Path,
    gradebook_file: Path,
    standings: Sequence[Standing],
    column: str | None = None,
    missing_as_zero: bool = False,
    encoding: str | None = None,
) -> Filled:
    """Put the final scores into a gradebook file, and leave every other cell as it is."""
    register = load(course)
    sheet = read_roster(gradebook_file, encoding or register.encoding)
    target = choose_column(sheet, column)
    by_id = {standing.student.id: standing for standing in standings}
    ids, unplaced, problems = _join(register, sheet, by_id)
    if (course / UNFINISHED).exists():  # anyone's work may be yet to come
        unplaced.append(Person())
    changeable, sent = sheet.values("gradecanbechanged"), sheet.values("lastmodifiedsubmission")
    sent = {one: sent[one].strip("-") or said for one, said in sheet.values("status").items()}
    posted, notes = 0, []
    if not target.points and standings:
        notes.append(f"The file gives no maximum: scores are out of {standings[0].max_score:g}.")
    reasons: dict[str, int] = defaultdict(int)
    for number, one in sheet.people.items():
        row = sheet.table.rows[number]
        before = cell(row, target.index)
        has_mark = bool(re.search(r"\d", before)) and not before.endswith(")")
        standing = by_id.get(ids.get(one, ""))
        status: str = standing.status if standing else "unmatched"
        if squash(before) in EXCUSED:
            status = "excused"
        elif changeable[one].lower() == "no":
            status = "locked"
        elif status == "missing" and not all(map(one.differs, unplaced)):
            status = "unmatched"
        elif standing and _lacks_work(status, register.attempts.get(ids[one]), sent[one], before):
            status = "not collected"
            problems.append(
                f"{describe(ids[one], one)} sent work that is not in the course, so nothing was "
                "posted. Download the submissions and collect again, or enter their grade by hand."
            )
        if standing and status == "graded" and standing.score is not None:
            after = target.write(standing.score, standing.max_score)
        elif status == "missing" and missing_as_zero and not squash(before):
            after = target.write(0, 1)
        else:
            reasons[status] += 1
            if standing and has_mark and status in ("failed", "needs_marking"):
                problems.append(
                    f"{describe(standing.student.id, one)} is {status}, and keeps the {before} "
                    f"that {sheet.name} already had. Export again once that is settled."
                )
            continue
        if has_mark and target.read(before) != target.read(after):
            notes.append(f"{describe(ids[one], one)}: {before} became {after}.")
        row.extend([""] * (target.index + 1 - len(row)))
        row[target.index] = after
        posted += 1
    # Blackboard takes commas only with every field quoted, which a spreadsheet undoes.
    quote = sheet.table.quote_all or (sheet.lms, sheet.table.separator) == ("Blackboard", ",")
    content = replace(sheet.table, quote_all=quote).to_bytes()
    blank = sum(reasons.values())
    return Filled(content, sheet.lms, target.title, posted, blank, {**reasons}, problems, notes)


def _lacks_work(status: str, attempt: Attempt | None, sent: str, mark: str) -> bool:
    """Whether a student sent work that the course lacks. `sent` is Moodle's time, or its status."""
    if status == "missing":
        return bool(
            attempt or re.search(r"\d{4}|\d:\d|^Submitted", sent) or squash(mark) in UNMARKED
        )
    return bool(attempt and attempt.time and str(parse_time(sent) or "") > attempt.time)


def _join(
    register: Register, sheet: Roster, standings: dict[str, Standing]
) -> tuple[dict[Person, str], list[Person], list[str]]:
    """Each row's student id, the senders of work that reached no row, and what to do about them."""
    people = dict(register.people)
    for id in standings.keys() - people.keys():
        student = standings[id].student
        keys = person(upload=id, email=student.email, alias=student.lms_id).keys
        people[id] = Person(student.first_name, student.last_name, keys)
    found = match(sheet.people.values(), people)
    ids = dict(found.sure)
    # A Moodle group that was collected without the worksheet stands for all of its members.
    groups = {squash(one.name): id for id, one in people.items() if id not in register.listed}
    placed = set(ids.values())
    for one, group in sheet.values("group").items():
        if sheet.lms == "Moodle" and group and squash(group) in groups:
            ids.setdefault(one, groups[squash(group)])
            placed.add(groups[squash(group)])
    unplaced = list(register.waiting.values())
    problems = [
        f"The upload {describe(label, one)} still waits for `grader collect --match`."
        for label, one in register.waiting.items()
    ]
    for one, id in found.sure.items():
        if sheet.lms == "Canvas" and id not in register.listed and not one.named_like(people[id]):
            unplaced.append(Person())
            problems.append(
                f"{describe(id, people[id])} looks like a group's upload, and reached only "
                f"{one.name}. Collect again with --roster {sheet.name} to name the others."
            )
    doubtful = {id for candidates in found.doubts.values() for id in candidates}
    for id, standing in standings.items():
        if id not in placed and standing.status != "missing":
            unplaced.append(people[id])
            cause = "cannot be told from a namesake" if id in doubtful else "has no row"
            problems.append(
                f"{describe(id, people[id])} {cause} in {sheet.name}, so nothing was posted. "
                f"Collect again with --roster {sheet.name} to settle it."
            )
    strangers = [one for one in sheet.people.values() if one not in ids and one not in found.doubts]
    if strangers:
        problems.append(
            f"{len(strangers)} rows of {sheet.name} match nobody in the course, such as "
            f"{strangers[0].name or min(strangers[0].keys)[1]}. To count them as missing, collect "
            f"again with --roster {sheet.name}."
        )
    return ids, unplaced, problems
