"""Simulated bulk downloads and gradebook files, for any class given as {student: {name: bytes}}.

    download("Canvas", work, folder)    # the path of a bulk download
    gradebook("Canvas", work, folder)   # the path of the gradebook file to fill in
    scores("Canvas", filled_bytes)      # {student: the assignment's cell}

A student is a login such as "s017" or a `Member`. One whose files are None sent nothing.
"""

import csv
import io
import zipfile
import zlib
from dataclasses import dataclass
from datetime import datetime

import yaml

GRADEBOOKS = ["Canvas", "Moodle", "Blackboard", "Brightspace"]
DOWNLOADS = [*GRADEBOOKS, "Gradescope", "plain"]
SENT = datetime(2026, 10, 9, 23, 58)


@dataclass(frozen=True)
class Member:
    login: str
    first: str = "Student"
    last: str = ""
    sent: datetime = SENT
    late: bool = False
    group: str = ""

    @property
    def surname(self):
        return self.last or self.login

    @property
    def name(self):
        return f"{self.first} {self.surname}"

    @property
    def email(self):
        return f"{self.login}@example.edu"

    def number(self, system):
        """Each system numbers people in its own way."""
        return str(10_000 + zlib.crc32(f"{system} {self.login}".encode()))

    @property
    def sid(self):
        return "00" + self.number("university")


def member(student):
    return student if isinstance(student, Member) else Member(student)


def zipped(files, when=SENT, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, when.timetuple()[:6]), content, method, 1)
    return buffer.getvalue()


def canvas_files(one, files):
    name = "".join(c for c in (one.surname + one.first).lower() if c.isalnum())
    start = f"{name}{'_LATE' * one.late}_{one.number('Canvas')}_{one.sent:%m%d%H%M%S}"
    return {f"{start}_{file}": content for file, content in files.items()}


def moodle_files(one, files, joint="/"):
    start = f"{one.name.replace('_', ' ')}_{one.number('Moodle')}_assignsubmission_file{joint}"
    return {start + file: content for file, content in files.items()}


def blackboard_files(one, files, zone="UTC"):
    start = f"Softmax_HW 1_{one.login}_attempt_{one.sent:%Y-%m-%d-%H-%M-%S}"
    receipt = (
        f"Name: {one.name} ({one.login})\nAssignment: Softmax_HW 1\n"
        f"Date Submitted: {one.sent:%A, %B %d, %Y %I:%M:%S %p} {zone}\n"
        "Current Grade: Needs Grading\n\nFiles:\n"
    )
    return {f"{start}.txt": receipt.encode()} | {f"{start}_{f}": c for f, c in files.items()}


def brightspace_files(one, files, joint="/"):
    sent = one.sent
    time = f"{sent:%b} {sent.day}, {sent.year} {int(f'{sent:%I}')}{sent:%M %p}"
    start = f"{one.number('Brightspace')}-204551 - {one.name} - {time}{joint}"
    return {"index.html": b"<p>Comments</p>"} | {start + f: c for f, c in files.items()}


def gradescope_files(work):
    """Students of one group share a submission."""
    files, about = {}, {}
    for one, theirs in work.items():
        folder = f"submission_{Member(one.group or one.login).number('Gradescope')}"
        files |= {f"{folder}/{name}": content for name, content in theirs.items()}
        entry = about.setdefault(folder, {":submitters": []})
        entry[":created_at"] = f"{one.sent}.000000000 Z"
        entry[":submitters"].append({":name": one.name, ":sid": one.sid, ":email": one.email})
    files["submission_metadata.yml"] = yaml.safe_dump(about, allow_unicode=True).encode()
    return {f"assignment_7001234_export/{name}": content for name, content in files.items()}


LAYOUTS = {
    "Canvas": canvas_files,
    "Moodle": moodle_files,
    "Blackboard": blackboard_files,
    "Brightspace": brightspace_files,
    "plain": lambda one, files: {f"{one.login}.zip": files["submission.zip"]},
}


def download(lms, work, folder, name="download.zip"):
    """Write the class's bulk download. Each student has uploaded one submission.zip."""
    work = {member(student): files for student, files in work.items() if files is not None}
    if lms == "Gradescope":
        files = gradescope_files(work)
    else:
        files = {}
        for one, theirs in work.items():
            files |= LAYOUTS[lms](one, {"submission.zip": zipped(theirs)})
    (folder / name).write_bytes(zipped(files, max(one.sent for one in work), zipfile.ZIP_STORED))
    return folder / name


def gradebook_rows(lms, students, points=100, title="Assignment 1", marks=None):
    """The gradebook as rows. `marks` holds what the assignment's column already says, by login."""
    people = [(one, (marks or {}).get(one.login, "")) for one in map(member, students)]
    if lms == "Canvas":
        who = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
        return [
            [*who, "Assignment 10 (77119)", f"{title} (77120)", "Current Score"],
            ["", "", "", "", "", "", "Manual Posting", ""],
            ["    Points Possible", "", "", "", "", "10.00", f"{points:.2f}", "(read only)"],
            *(
                [f"{o.surname}, {o.first}", o.number(lms), o.sid, o.login, "Sec 1", "7.50", m, ""]
                for o, m in people
            ),
            ["Student, Test", "999", "", "3f9c0a", "Sec 1", "", "", ""],
        ]
    if lms == "Moodle":
        work = students if isinstance(students, dict) else {}
        absent = {member(one) for one in work if not work[one]}
        who = ["Identifier", "Full name", "Email address", "Status", "Group"]
        dates = ["Last modified (submission)", "Last modified (grade)"]
        return [
            [*who, "Grade", "Maximum grade", "Grade can be changed", *dates],
            *(
                [
                    *(f"Participant {o.number(lms)}", o.name, o.email),
                    "No submission"
                    if o in absent
                    else "Submitted for grading" + " - late" * o.late,
                    *(o.group, m, f"{points:.2f}", "Yes"),
                    *("-" if o in absent else f"{o.sent:%A, %d %B %Y, %I:%M %p}", "-"),
                ]
                for o, m in people
            ),
        ]
    if lms == "Blackboard":
        columns = ["Total [Total Pts: up to 110 Score] |481500"]
        columns += [f"{title} [Total Pts: {points} Score] |481516"]
        return [
            ["Last Name", "First Name", "Username", "Student ID", *columns],
            *([o.surname, o.first, o.login, o.sid, "7.50", m] for o, m in people),
        ]
    if lms == "Brightspace":
        column = f"{title} Points Grade <Numeric MaxPoints:{points} Weight:10 Category:Homework>"
        who = ["OrgDefinedId", "Username", "Last Name", "First Name"]
        return [
            [*who, column, "End-of-Line Indicator"],
            *([f"#{o.sid}", f"#{o.login}", o.surname, o.first, m, "#"] for o, m in people),
        ]
    rows = ([o.login, o.name, o.email, m] for o, m in people)
    return [["id", "name", "email", title], *rows]


def saved(rows, separator=",", encoding="utf-8", newline="\n", quoting=csv.QUOTE_MINIMAL):
    """Rows as a spreadsheet saves them. Semicolons go with decimal commas."""
    if separator == ";":
        rows = [
            [c.replace(".", ",") if c.replace(".", "").isdigit() else c for c in row]
            for row in rows
        ]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=newline, quoting=quoting).writerows(rows)
    return text.getvalue().encode(encoding)


def gradebook(lms, students, folder, points=100, title="Assignment 1", marks=None, **style):
    """Write the gradebook file; for Gradescope or a plain folder, a plain class list."""
    path = folder / "grades.csv"
    path.write_bytes(saved(gradebook_rows(lms, students, points, title, marks), **style))
    return path


def scores(lms, content, separator=",", encoding="utf-8"):
    """Read a filled file back as the LMS would: {login: the assignment's cell}."""
    login, mark = {
        "Canvas": (3, 6),
        "Moodle": (2, 5),
        "Blackboard": (2, 5),
        "Brightspace": (1, 4),
    }.get(lms, (0, 3))
    rows = list(csv.reader(io.StringIO(content.decode(encoding), newline=""), delimiter=separator))
    rows = rows[3:-1] if lms == "Canvas" else rows[1:]
    return {row[login].lstrip("#").partition("@")[0]: row[mark] for row in rows}
