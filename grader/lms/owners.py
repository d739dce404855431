"""Decide whose each upload is, from the roster, the download and the instructor's --match."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from grader.errors import GraderError
from grader.lms.identity import Person, fold, match, spellings
from grader.lms.register import Register, describe
from grader.lms.roster import Roster
from grader.lms.table import squash
from grader.lms.upload import Upload


@dataclass
class Owners:
    uploads: dict[str, list[Upload]] = field(default_factory=lambda: defaultdict(list))
    doubted: dict[str, str] = field(default_factory=dict)  # may own an upload; with the reason
    disowned: set[str] = field(default_factory=set)  # hold work that is someone else's
    problems: list[str] = field(default_factory=list)


def find_owners(
    register: Register, uploads: list[Upload], roster: Roster | None, matches: Sequence[str]
) -> Owners:
    """Enrol everyone in the register, and sort the uploads by student id."""
    owners = Owners()
    unsure = _enrol(register, list(roster.people.values()) if roster else [])
    for decision in matches:
        _apply_match(register, decision, uploads, unsure, owners)
    for one, ids in _enrol(register, list(unsure)).items():
        row = one.key("login", "id", "sid", "email", "canvas", "moodle")
        owners.problems.append(
            f"The roster's {describe(row, one)} could be {_either(register, ids)}. "
            f"Say which, as in {_option(_label(register, ids[0]), row)}"
        )
    if roster and roster.lms == "Moodle":
        _learn_groups(register, roster)
    for upload in uploads:
        group = register.groups.get(squash(upload.people[0].name), [])
        members = [register.people[id] for id in group if id in register.people]
        if upload.lms == "Moodle" and members:
            upload.people = members
    _reopen_namesakes(register, uploads, owners)
    _assign(register, uploads, owners)
    strangers = [id for id in register.people if id not in register.listed]
    for id in strangers if register.listed else []:
        label = _label(register, id)
        if id in owners.uploads and label not in register.matches:
            owners.problems.append(
                f"{describe(id, register.people[id])} is not on the roster, but was collected. "
                f"Give a newer roster, or use {_option(label, 'STUDENT')}, or "
                f"{_option(label, id)} to keep it so."
            )
    return owners


def _enrol(register: Register, rows: list[Person]) -> dict[Person, list[str]]:
    """Add a roster's people. Return each who could be several known students, with their ids."""
    found = match(rows, register.people)
    for one in dict.fromkeys(rows):
        if one not in found.doubts:
            id = found.sure.get(one) or register.add(one)
            register.learn(id, one, rename=True)
            register.listed.add(id)
    return found.doubts


def _apply_match(
    register: Register,
    decision: str,
    uploads: list[Upload],
    unsure: dict[Person, list[str]],
    owners: Owners,
) -> None:
    """Carry out one --match. `unsure` has the roster's rows that fit several known students."""
    label, equals, names = (part.strip() for part in decision.rpartition("="))
    senders = [one for upload in uploads if upload.label == label for one in upload.people]
    if not equals or not (senders or label in register.waiting):
        raise GraderError(
            f"--match {decision} names no upload in this download. Write UPLOAD=STUDENT, with "
            "the upload's label as the list of problems gives it."
        )
    holders = [id for id, attempt in register.attempts.items() if attempt.label == label]
    # Work collected before its owner was known has a provisional id. The owner takes that id
    # over, and with it the marks.
    provisional = next((id for id in holders if id not in register.listed), None)
    ids = []
    for name in filter(None, map(str.strip, names.split(","))):
        rows = [one for one in unsure if fold(name) in one.loose]
        found = register.find(name)
        if not found and len(rows) == 1:
            found = [register.add(rows[0])]
            register.listed.add(found[0])
            del unsure[rows[0]]
        elif not found and name == label and senders:
            found = holders or [register.add(senders[0])]
        if len(found) != 1:
            raise GraderError(
                f"--match {decision}: {name!r} fits {len(found)} students. Give --roster, and "
                "the student's username, number or address as it stands there."
            )
        (id,) = found
        if provisional and id not in register.attempts:
            register.learn(provisional, register.people.pop(id), rename=True)
            register.listed = register.listed - {id} | {provisional}
            id, provisional = provisional, None
        ids.append(id)
    for id in set(holders) - set(ids):
        theirs = {key for one in senders for key in one.keys if key[0] not in ("canvas", "moodle")}
        register.people[id] = replace(register.people[id], keys=register.people[id].keys - theirs)
        owners.disowned.add(id)
    register.matches[label] = ids
    register.waiting.pop(label, None)


def _learn_groups(register: Register, roster: Roster) -> None:
    """Moodle names a group's folder after the group, and lists its members in the worksheet."""
    ids, members = match(roster.people.values(), register.people).sure, defaultdict(list)
    for one, group in roster.values("group").items():
        if squash(group) and one in ids:
            members[squash(group)].append(ids[one])
    register.groups |= members


def _reopen_namesakes(register: Register, uploads: list[Upload], owners: Owners) -> None:
    """Undo a match that was made by name alone, once a namesake has joined the roster."""
    undecided = register.listed - {id for ids in register.matches.values() for id in ids}
    names = Counter(name for id in undecided for name in spellings(register.people[id].name))
    holders = {one.label: id for id, one in register.attempts.items() if id in undecided}
    for upload in uploads:
        sender, id = upload.people[0], holders.get(upload.label)
        by_name = upload.lms in ("Brightspace", "")
        if id and by_name and any(names[name] > 1 for name in spellings(sender.name)):
            one = replace(register.people[id], keys=register.people[id].keys - sender.keys)
            if fold(sender.key("hint")) not in one.loose:
                register.people[id] = one
                owners.disowned.add(id)


def _assign(register: Register, uploads: list[Upload], owners: Owners) -> None:
    decided = {id for ids in register.matches.values() for id in ids}
    senders = [one for u in uploads if u.label not in register.matches for one in u.people]
    # Someone already given an upload is no candidate for a namesake's.
    known = {
        id: replace(one, first="", last="") if id in decided else one
        for id, one in register.people.items()
    }
    found = match(senders, known)
    listed = [register.people[id] for id in register.listed]
    new: dict[object, str] = {}
    from_lms = any(upload.lms for upload in uploads)
    for upload in uploads:
        label = upload.label
        register.waiting.pop(label, None)
        if label in register.matches:
            for id in register.matches[label]:
                owners.uploads[id].append(upload)
            continue
        for one in upload.people:
            id = found.sure.get(one, "")
            if not id:
                stray = from_lms and not upload.lms
                if stray or one in found.doubts or not all(map(one.differs, listed)):
                    _hold(register, upload, one, found.doubts.get(one, []), owners)
                    continue
                # The same student may have sent another attempt, even under a changed name.
                same = one.keys or one
                id = new[same] = new.get(same) or register.add(one)
            elif upload.lms == "Canvas" and not one.named_like(register.people[id]):
                register.waiting[label] = Person(one.first, one.last)
                owners.problems.append(
                    f"{describe(label, one)} looks like a group's upload, and Canvas names only "
                    f"the member {describe(id, register.people[id])}. Name them all with "
                    f"--match {label}={id},STUDENT"
                )
            register.learn(id, one)
            owners.uploads[id].append(upload)


def _hold(register: Register, upload: Upload, one: Person, ids: list[str], owners: Owners) -> None:
    label = upload.label
    if ids:
        doubt = f"could be from {_either(register, ids)}. Say whose: {_option(label, ids[0])}"
    else:
        doubt = (
            f"matches nobody for certain. Use {_option(label, 'STUDENT')}, or "
            f"{_option(label, label)} for a new student, or {_option(label, '')} to leave it out."
        )
    problem = f"The upload {describe(label, one)} was not collected, as it {doubt}"
    owners.problems.append(problem)
    register.waiting[label] = one
    owners.doubted |= dict.fromkeys(ids, problem)


def _option(label: str, student: str) -> str:
    """Text for the instructor to paste into a shell, though a student may have chosen the label."""
    return describe("--match " + shlex.quote(f"{label}={student}"), Person())


def _label(register: Register, id: str) -> str:
    return register.attempts[id].label if id in register.attempts else id


def _either(register: Register, ids: list[str]) -> str:
    return " or ".join(describe(id, register.people[id]) for id in ids[:5])
