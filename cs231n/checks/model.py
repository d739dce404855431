"""What judging gives: a Result has a PartResult for each line of the rubric, with Findings."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

Kind = Literal[
    "loss", "gradient", "penalty", "stability", "shape", "mutation", "loops", "error", "advice"
]
State = Literal["right", "wrong", "unattempted", "error", "blocked", "held"]


@dataclass(frozen=True)
class Finding:
    """One thing that the judge has to say.

    Numbers from a case, and any text that the student's code produced, go in `detail` and
    the three fields of the line. Those are withheld when the case is a secret one.
    """

    kind: Kind
    mistake: str  # a stable name, by which a class's mistakes are counted
    message: str
    hint: str = ""
    detail: str = ""
    credit: float = 0.0  # the share of the part's points that survives this finding
    named: bool = True  # False if only the place is known, not the cause
    certain: bool = True  # False if the cause is only put as a question
    environmental: bool = False  # a failure that another machine or Python might not have
    file: str = ""  # the module's path in a handout, if a line is known
    line: int | None = None
    source: str = ""  # that line, as the student wrote it


def faults(findings: Iterable[Finding]) -> list[Finding]:
    """Leave out the advice."""
    return [finding for finding in findings if finding.kind != "advice"]


def advice(mistake: str, message: str, hint: str = "") -> Finding:
    """Return a finding that costs nothing."""
    return Finding("advice", mistake, message, hint, credit=1.0)


@dataclass(frozen=True)
class PartResult:
    """The outcome of one part."""

    title: str
    function: str
    weight: float
    state: State
    findings: tuple[Finding, ...] = ()
    reason: str = ""  # why it could not be judged

    @property
    def credit(self) -> float:
        if self.state in ("right", "wrong"):
            return math.prod(finding.credit for finding in self.findings)
        return 0.0


@dataclass(frozen=True)
class Result:
    """The outcome of one exercise."""

    name: str
    title: str
    parts: tuple[PartResult, ...]

    @property
    def passed(self) -> bool:
        return all(part.state == "right" for part in self.parts)

    @property
    def held(self) -> str:
        """Why a person must score this exercise, if one must."""
        return next((part.reason for part in self.parts if part.state == "held"), "")

    @property
    def findings(self) -> list[Finding]:
        """Each finding once, with advice last."""
        return distinct(finding for part in self.parts for finding in part.findings)

    def score(self, points: float) -> float:
        earned = sum(part.weight * part.credit for part in self.parts)
        return round(points * earned / sum(part.weight for part in self.parts), 2)

    @classmethod
    def for_a_person(cls, name: str, title: str, reason: str) -> "Result":
        return cls(name, title, (PartResult(title, "", 1, "held", reason=reason),))

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Result":
        """Undo `dataclasses.asdict`."""
        parts = (
            PartResult(**part | {"findings": tuple(Finding(**found) for found in part["findings"])})
            for part in fields["parts"]
        )
        return cls(fields["name"], fields["title"], tuple(parts))


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    """Say each thing once, and move advice to the end."""
    first: dict[tuple[str, str], Finding] = {}
    for finding in findings:
        first.setdefault((finding.mistake, finding.message), finding)
    return sorted(first.values(), key=lambda finding: finding.kind == "advice")


class Unjudged(Exception):
    """A part has no findings to go by."""


class Unattempted(Unjudged):
    """The student has not written this yet. The argument says where to write it."""


class Blocked(Unjudged):
    """This part cannot be judged until something else is put right. The argument says what."""


class Held(Unjudged):
    """Only a person can settle this part. The argument says why."""


class Crashed(Unjudged):
    """The student's code gave no answer."""

    def __init__(self, finding: Finding) -> None:
        self.finding = finding
