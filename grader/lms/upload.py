"""One attempt in a download: whose it says it is, when it was sent, and its files."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone

from dateutil import parser

from grader.lms.identity import Person
from grader.unpack.entries import Entry


@dataclass
class Upload:
    """One attempt. `label` is what the instructor calls it in --match."""

    lms: str
    label: str
    people: list[Person]
    time: datetime | None = None
    undated: str = ""  # why Moodle's worksheet cannot be trusted for the time
    late: bool = False
    attachment: int = 0  # Canvas gives no time, but its attachment numbers rise
    reply_as: str = ""  # the name under which the LMS takes feedback
    entries: list[Entry] = field(default_factory=list)

    @property
    def order(self) -> tuple[str, float]:
        """What attempts are sorted by, as in ("attachment", 9001733). --timezone never moves it."""
        if self.time and self.lms != "Moodle":  # whose time comes apart from the download
            exact = self.lms == "Gradescope" and self.time.tzinfo
            wall = self.time if exact else self.time.replace(tzinfo=timezone(timedelta()))
            return "time", wall.timestamp()
        if self.attachment:
            return "attachment", self.attachment
        return "file date", max((entry.modified for entry in self.entries), default=0)


def parse_time(text: str) -> datetime | None:
    """Read a date and time. None if the month is a bare number that may be the day."""
    text = re.sub(r"(\d{4},? \d{1,2})h?(\d\d)( ?[ap]\.?m\.?)?$", r"\1:\2\3", text, flags=re.I)
    if re.search(r"\d{4}-\d\d-\d\d|[^\W\d]{3}", text) and re.search(r"\d{4}.*\d:\d\d", text):
        with suppress(ValueError, OverflowError):
            return parser.parse(text)
    return None
