"""Take a download into submitted/<id>/assignment1/, losing nothing that is already there."""

import re
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from zoneinfo import ZoneInfo

from grader import ASSIGNMENT
from grader.errors import GraderError
from grader.lms import dating, folders
from grader.lms.attempts import digest, is_older, latest, noting_gaps
from grader.lms.downloads import open_download
from grader.lms.identity import person
from grader.lms.owners import Owners, find_owners
from grader.lms.register import FILE, Attempt, Register, describe, load
from grader.lms.roster import TEST_STUDENT, read_roster
from grader.lms.upload import Upload, parse_time
from grader.people import Student
from grader.unpack import Work
from grader.unpack.names import LATE, PROBLEM, SKIPPED, TIME, UNDATED

READERS = 2  # uploads that are inflated while an earlier one is written


@dataclass(frozen=True)
class Collected:
    """`students` is the whole class so far. The three lists after it hold ids."""

    lms: str  # empty for a plain folder
    students: list[Student] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # each needs a decision
    notes: list[str] = field(default_factory=list)


def collect(
    course: Path,
    download: Path,
    roster: Path | None = None,
    timezone: str | None = None,
    matches: Sequence[str] = (),
    encoding: str | None = None,
    sent: str | None = None,
    needs_zone: bool = False,
) -> Collected:
    """Collect a zip or folder. Each of `matches` is "UPLOAD=STUDENT[,STUDENT...]".

    The time zone, the encoding and the matches are remembered for later collections. `sent` is
    the time of work that has none. With `needs_zone`, this computer's zone is no default.
    """
    here, there = course.resolve(), download.resolve()
    if here.is_relative_to(there) or there.is_relative_to(here / "submitted"):
        raise GraderError(f"{download} overlaps the course's own files. Give just the download.")
    if (course / folders.UNFINISHED).exists():  # a run was stopped, so start from before it
        folders.undo(course)
    register = load(course)
    register.timezone = timezone or register.timezone
    register.encoding = encoding or register.encoding
    zone, sent_time = register.zone, parse_time(sent or "")
    if sent and not sent_time:
        raise GraderError(f"--sent is {sent!r}. Write it like '2027-02-01 23:59-08:00'.")
    sheet = read_roster(roster, register.encoding) if roster else None
    for folder in sorted(course.glob(f"submitted/*/{ASSIGNMENT}")):
        if (id := folder.parent.name) not in register.people:  # put there by hand
            register.add(person(upload=id), id)
    everyone = [*register.people.values(), *(sheet.people.values() if sheet else ())]
    canvas_ids = {one.key("canvas") for one in everyone}
    with open_download(download, canvas_ids, register.encoding) as uploads:
        result = Collected(max(upload.lms for upload in uploads))
        uploads = [u for u in uploads if u.lms != "Canvas" or u.people[0].name not in TEST_STUDENT]
        if sheet and sheet.lms == "Moodle" and uploads:
            dating.date_from_worksheet(uploads, download, sheet, zone)
        times = [sent_time, *(upload.time for upload in uploads)]
        if not zone and any(time and not time.tzinfo for time in times):
            if needs_zone:
                raise GraderError(
                    "There is a late penalty, and these times name no zone. Give the one that "
                    "the LMS shows you, as in --timezone America/New_York."
                )
            result.notes.append("Times were read in this computer's zone; --timezone sets another.")
        if any(re.search(r"%[89A-F][\dA-F]", u.label + u.people[0].name) for u in uploads):
            result.notes.append(
                "Some names are not in UTF-8, so their bytes are spelt out. To read them, --undo "
                "this and collect again with their encoding, as in --encoding cp949."
            )
        owners = find_owners(register, uploads, sheet, matches)
        result.problems.extend(owners.problems)
        try:
            with folders.undoable(course):
                sent_stamp = {TIME: dating.timestamp(sent_time, zone)} if sent_time else {}
                _Writing(course, register, zone, sent_stamp, result).write(owners)
        except OSError as error:
            raise GraderError(
                f"Cannot write to {course}: {error}. Put that right and collect again."
            ) from error
    result.students.extend(register.students())
    result.problems[:] = dict.fromkeys(result.problems)
    return result


@dataclass(frozen=True)
class _Writing:
    """One collection's changes to the course."""

    course: Path
    register: Register
    zone: ZoneInfo | None
    sent: dict[str, str]  # the stamp that --sent gives
    result: Collected

    def write(self, owners: Owners) -> None:
        course, register = self.course, self.register
        for id in sorted(owners.disowned):
            folders.set_aside(course, id)
            del register.attempts[id]
            if id not in register.listed and id not in owners.uploads:
                del register.people[id]
        with ThreadPoolExecutor(READERS) as readers:
            ids = sorted(owners.uploads)
            ahead = (readers.submit(latest, course, owners.uploads[id]) for id in ids)
            readings = deque(islice(ahead, READERS))
            for id in ids:
                readings.extend(islice(ahead, 1))
                self.write_one(id, *readings.popleft().result())
        folders.rewrite(course, course / FILE, register.dumps())
        # A possible owner of an unsettled upload is held as failed, where they would look missing.
        present = {folder.name for folder in course.glob("submitted/*")}
        for id in (present | owners.doubted.keys()) - register.attempts.keys():
            folder = folders.submitted(course, id)
            if id in owners.doubted and not folder.exists():
                folders.install(course, id, {PROBLEM: owners.doubted[id].encode()})
            elif folders.is_placeholder(folder):
                one = register.people.get(id)
                if not one or all(map(one.differs, register.waiting.values())):
                    folders.set_aside(course, id)

    def write_one(self, id: str, upload: Upload, work: Work, remark: str) -> None:
        course, register, result = self.course, self.register, self.result
        who, folder = describe(id, register.people[id]), folders.submitted(course, id)
        last = register.attempts.get(id)
        new = Attempt(upload.label, digest(work), upload.order, {}, upload.reply_as, [], [])
        if last and last.time is None and tuple(last.order) == new.order:
            last.digest, last.time = new.digest, ""
        if last:
            new.earlier = sorted({*last.earlier, last.digest} - {new.digest})
        if not folder.exists():
            last = None
        if last:
            replaced = last.time and TIME in last.stamp and new.digest != last.digest
            new.outdated = last.outdated + ([last.stamp[TIME]] if replaced else [])
        new.stamp = dating.stamp_of(upload, self.zone, new.outdated)
        new.time = str(upload.time) if TIME in new.stamp else ""
        undated = TIME not in new.stamp and upload.lms != "Canvas"  # which marks late work
        if undated and self.sent:
            new.stamp = self.sent
        if upload.undated == dating.NEWER:
            result.problems.append(f"{who}: {upload.undated}")
        same = last is not None and last.digest == new.digest
        if last and is_older(new, last):
            result.unchanged.append(id)
            if not same:
                result.problems.append(
                    f"{who}: this download holds an older attempt than the one collected, which "
                    f"was kept. To go back to it, move {folder} away and collect again."
                )
            return
        if last and same:
            if undated and (not self.sent or (folder / TIME).exists()):
                new.stamp, new.time = last.stamp, last.time  # what was known of it still holds
            elif not undated and (doubt := dating.contradiction(new, last)):
                new.stamp, new.time = self.sent or doubt, last.time
            if new.order[0] == "file date":  # copying the same work again does not make it newer
                new.order = last.order
            if new.stamp != last.stamp:
                for name in (TIME, LATE, UNDATED):
                    folders.rewrite(course, folder / name, new.stamp.get(name))
            (result.unchanged if new.stamp == last.stamp else result.updated).append(id)
        else:
            fresh = not folder.exists() or folders.is_placeholder(folder)
            if PROBLEM not in work.files:
                work = noting_gaps(course, work, folders.earlier_files(course, id))
            texts = new.stamp | ({SKIPPED: "\n".join(work.notes)} if work.notes else {})
            folders.install(course, id, work.files | {n: t.encode() for n, t in texts.items()})
            (result.added if fresh else result.updated).append(id)
            result.notes.extend(f"{who}: {note}" for note in work.notes)
            if remark:
                result.problems.append(f"{who}: {remark}")
        register.attempts[id] = new
        if PROBLEM in work.files and (folder / PROBLEM).exists():
            result.problems.append(
                f"{who}: {work.files[PROBLEM].decode()} Put their work in {folder} and delete "
                f"{PROBLEM} there."
            )
