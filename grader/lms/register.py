"""The course's lms.json: who has which id, and what has been collected for them."""

import json
import re
import unicodedata
from dataclasses import asdict, dataclass, field
from itertools import chain, count
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from grader.errors import GraderError
from grader.lms.identity import Person, fold
from grader.people import Student

FILE = "lms.json"
FORMAT = 1


@dataclass
class Attempt:
    """The upload that a student's folder was last written from."""

    label: str
    digest: str
    order: tuple[str, float]
    stamp: dict[str, str]  # the files that date it, as written
    reply_as: str
    earlier: list[str]  # digests of the attempts it replaced
    outdated: list[str]  # and their times
    time: str | None = None  # as the LMS gave it; None from 0.1.0, which digested other files


@dataclass
class Register:
    people: dict[str, Person] = field(default_factory=dict)
    listed: set[str] = field(default_factory=set)  # who has been on a roster
    attempts: dict[str, Attempt] = field(default_factory=dict)
    matches: dict[str, list[str]] = field(default_factory=dict)  # the instructor's decisions
    waiting: dict[str, Person] = field(default_factory=dict)  # uploads whose owners are not known
    timezone: str | None = None
    groups: dict[str, list[str]] = field(default_factory=dict)  # Moodle's, by their plain names
    encoding: str | None = None  # of names and files that are not in UTF-8

    def __post_init__(self) -> None:
        self._taken = {id.casefold() for id in self.people}

    @property
    def zone(self) -> ZoneInfo | None:
        try:
            return ZoneInfo(self.timezone) if self.timezone else None
        except (KeyError, ValueError, OSError) as error:
            raise GraderError(
                f"There is no time zone {self.timezone!r}. Give one such as America/New_York."
            ) from error

    def add(self, one: Person, id: str = "") -> str:
        """Give someone an id for good. It is safe as a folder's name and in nbgrader's patterns."""
        if not id:
            wish = one.key("canvas", "moodle", "id", "login") or one.key("email").partition("@")[0]
            wish = wish or one.key("sid", "brightspace", "upload") or one.name
            safe = (c if unicodedata.category(c)[0] in "LMN" or c in ".-" else "_" for c in wish)
            stem = "".join(safe)[:56].strip("._-") or "student"
            choices = chain([stem], (f"{stem}-{number}" for number in count(2)))
            id = next(choice for choice in choices if choice.casefold() not in self._taken)
        self._taken.add(id.casefold())
        self.people[id] = one
        return id

    def learn(self, id: str, one: Person, rename: bool = False) -> None:
        old = self.people[id]
        named = one if one.name and (rename or not old.name) else old
        self.people[id] = Person(named.first, named.last, old.keys | one.keys)

    def find(self, text: str) -> list[str]:
        """Who an instructor could mean by an id, a username, a number or an address."""
        if text in self.people:
            return [text]
        return [id for id, one in self.people.items() if fold(text) in one.loose]

    def students(self) -> list[Student]:
        kinds = "canvas", "moodle", "login", "sid", "id"
        return [
            Student(id, one.first, one.last, one.key("email"), one.key(*kinds))
            for id, one in sorted(self.people.items())
        ]

    def dumps(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, default=sorted, sort_keys=True)


def load(course: Path) -> Register:
    path = course / FILE
    if not path.exists():
        return Register()

    def people(saved: dict[str, Any]) -> dict[str, Person]:
        return {
            id: Person(one["first"], one["last"], frozenset(map(tuple, one["keys"])))
            for id, one in saved.items()
        }

    try:
        state = json.loads(path.read_bytes())
        if state.pop("format") != FORMAT:
            raise GraderError(f"{path} is from another version of the grader. Use that version.")
        state["people"], state["waiting"] = people(state["people"]), people(state["waiting"])
        state["attempts"] = {id: Attempt(**attempt) for id, attempt in state["attempts"].items()}
        return Register(**state | {"listed": set(state["listed"])})
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise GraderError(
            f"{path} is damaged. Restore it from a backup, or delete it and collect again."
        ) from error


def describe(id: str, one: Person) -> str:
    text = f"{id} ({one.name})" if one.name and one.name != id else id
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "?", text)  # it is bound for a terminal
