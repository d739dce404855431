"""Work out when each upload was sent, or else say why that is not known."""

from datetime import UTC, datetime, tzinfo
from pathlib import Path

from grader.lms.identity import match
from grader.lms.register import Attempt
from grader.lms.roster import Roster
from grader.lms.upload import Upload, parse_time
from grader.unpack.names import LATE, TIME, UNDATED

HOUR = 3600
ZONES_APART = 14 * HOUR  # a date in a zip has no zone
NO_DATE = datetime(1981, 1, 1).timestamp()  # a zip says 1980 for want of a date
AGAIN = (
    "Download the submissions and the grading worksheet together, in English, and collect again "
    "with --roster. Or write the time in the folder's timestamp.txt."
)
OLDER = f"The grading worksheet is older than the download. {AGAIN}"
NEWER = f"The grading worksheet tells of an attempt after the download. {AGAIN}"
NO_TIME = {
    "Moodle": f"Only the worksheet has it. {AGAIN}",
    "Brightspace": "Download it with Brightspace set to English, and collect again.",
}


def seconds(time: datetime, zone: tzinfo | None) -> float:
    return (time if time.tzinfo else time.replace(tzinfo=zone)).timestamp()


def date_from_worksheet(
    uploads: list[Upload], download: Path, sheet: Roster, zone: tzinfo | None
) -> None:
    """Moodle's download has no times. Its worksheet has them, if both are of the same moment."""
    times, statuses = sheet.values("lastmodifiedsubmission"), sheet.values("status")
    rows = {str(row): one for row, one in sheet.people.items()}
    names = [upload.people[0] for upload in uploads]
    found = match(names, rows).sure
    groups = {group: one for one, group in sheet.values("group").items() if group}
    senders = [groups.get(one.name) or rows.get(found.get(one, "")) for one in names]

    # Moodle 4.1 dates every file in its zip by the download; earlier versions, by the upload.
    dates = [upload.order[1] for upload in uploads]
    dated_by_upload = max(dates) - min(dates) > HOUR
    saved = max(dates) if download.is_dir() else download.stat().st_mtime
    # A copy of the download is saved later than it was made, but the dates inside it stay.
    made_by = min(saved, max(dates) + ZONES_APART) if max(dates) > NO_DATE else saved
    older = sheet.saved < saved - HOUR or any(one and times[one] == "-" for one in senders)
    for upload, one, date in zip(uploads, senders, dates, strict=True):
        if not one or not (time := parse_time(times[one])):
            continue
        sent = seconds(time, zone)
        if older or (dated_by_upload and date > sent + ZONES_APART):
            upload.undated = OLDER
        elif made_by < sent <= sheet.saved:
            upload.undated = NEWER
        else:
            upload.time, upload.late = time, "late" in statuses[one].lower().split()


def stamp_of(upload: Upload, zone: tzinfo | None, outdated: list[str]) -> dict[str, str]:
    """The files that say when an upload was sent. `outdated` has the times of earlier attempts."""
    stamp = {LATE: f"{upload.lms} marked this submission late.\n"} if upload.late else {}
    if upload.time:
        stamp[TIME] = timestamp(upload.time, zone)
        # A worksheet that gives new work the time of the old was saved before it was sent.
        return {UNDATED: OLDER} if upload.lms == "Moodle" and stamp[TIME] in outdated else stamp
    why = upload.undated or NO_TIME.get(upload.lms)
    return {UNDATED: why} if why else stamp


def contradiction(new: Attempt, last: Attempt) -> dict[str, str]:
    """The stamp for one download to which two worksheets give different times, if they do."""
    newer_download = new.order[1] > last.order[1]
    if new.order[0] != "file date" or newer_download or last.time in (None, "", new.time):
        return {}
    return {UNDATED: f"Its worksheets disagree: {last.time} or {new.time}. {AGAIN}"}


def timestamp(time: datetime, zone: tzinfo | None) -> str:
    return f"{datetime.fromtimestamp(seconds(time, zone), UTC):%Y-%m-%d %H:%M:%S.%f} UTC"
