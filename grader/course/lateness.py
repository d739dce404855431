"""How late a submission is, and what that costs."""

import math
from datetime import UTC, datetime, timedelta, timezone
from functools import lru_cache
from pathlib import Path

from nbgrader import api
from nbgrader.plugins import LateSubmissionPlugin

from grader.errors import GraderError
from grader.lms import register

from .folder import CONFIG, Course
from .record import Record

DAY = 24 * 60 * 60
JUST = 1.0  # seconds late, where the LMS does not say by how much
FIRST_ZONE, LAST_ZONE = timezone(timedelta(hours=14)), timezone(timedelta(hours=-12))
NO_TIME = "Give it with `grader collect --sent`, or write it in the folder's timestamp.txt."


def why_unknown(course: Course, submission: api.SubmittedAssignment, record: Record) -> str:
    """Say why there is no telling whether a penalty is due, if one might be."""
    if not _has_penalty(course):
        return ""
    if not record.timestamp:
        # Canvas gives no time, but marks all that is late. Only its attempts are so numbered.
        attempt = _register(course).attempts.get(record.student)
        from_canvas = record.late_mark or (attempt and attempt.order[0] == "attachment")
        if record.undated or not from_canvas:
            advice = record.undated or NO_TIME
            return f"There is a late penalty, and this work's time is not known. {advice}"
    elif not (course.policy.due or submission.assignment.duedate):
        if course.policy.late_penalty_per_day:
            return f"There is a late penalty, but no due date. Set c.Policy.due_date in {CONFIG}."
    elif seconds(course, submission, record, FIRST_ZONE) != seconds(course, submission, record):
        return (
            "There is a late penalty, and the due date names no time zone. "
            f"End c.Policy.due_date in {CONFIG} with one, such as America/New_York."
        )
    return ""


def needs_zone(course: Course) -> bool:
    """Whether a penalty could come out wrong if the LMS's times are read in this machine's zone."""
    due = course.policy.due
    return bool(due and _has_penalty(course) and due.utcoffset() != due.astimezone().utcoffset())


def seconds(
    course: Course, submission: api.SubmittedAssignment, record: Record, zone: timezone = LAST_ZONE
) -> float:
    """The policy's due date and extensions come first, and then those that nbgrader holds.

    A due date with no zone is in that of `grader collect --timezone`, or else in `zone`.
    """
    extension = submission.extension or timedelta()
    if record.student in course.policy.extensions:
        extension = timedelta(days=course.policy.extensions[record.student])
    due: datetime | None = submission.assignment.duedate
    if given := course.policy.due:
        given = given.replace(tzinfo=given.tzinfo or _register(course).zone or zone)
        due = given.astimezone(UTC).replace(tzinfo=None)  # as nbgrader keeps times
    if submission.timestamp and due:
        return max(0, (submission.timestamp - due - extension).total_seconds())
    return JUST if record.late_mark and not extension else 0.0


def penalty(course: Course, student: str, total: float, late: float) -> float:
    """Return the points that come off a total for being `late` seconds late."""
    if not late:
        return 0.0
    if course.policy.late_penalty_per_day:
        points = total * course.policy.late_penalty_per_day * math.ceil(late / DAY)
    else:
        try:
            points = float(course.late_plugin.late_submission_penalty(student, total, late) or 0)
        except Exception as error:  # it may be the instructor's Python
            raise GraderError(
                f"The late submission plug-in failed for {student}: {error!r}.\n"
                "Correct it, and try again."
            ) from error
    return round(min(max(points, 0), total), 2)


def _has_penalty(course: Course) -> bool:
    plugin = course.late_plugin
    plugged_in = type(plugin) is not LateSubmissionPlugin or plugin.penalty_method != "none"
    return bool(course.policy.late_penalty_per_day or plugged_in)


def _register(course: Course) -> register.Register:
    file = course.root / register.FILE
    return _load_once(course.root, file.exists() and file.stat().st_ctime_ns)


@lru_cache(1)
def _load_once(root: Path, written: int) -> register.Register:
    """Read lms.json once for the class, and again only when it has been written."""
    return register.load(root)
