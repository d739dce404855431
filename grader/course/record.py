"""What grading found out about one submission, beyond the numbers that nbgrader keeps."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

from cs231n.checks.model import Result
from cs231n.checks.tuning import Outcome


@dataclass(frozen=True)
class Record:
    """Its JSON is stored in the gradebook, so it is part of the course's format."""

    student: str
    # Digests, which tell what must be redone.
    files: str = ""  # the submitted files' names, sizes and times
    work: str = ""  # their contents
    rubric_digest: str = ""  # the tests and points
    judge: str = ""  # the grader's code, seed and limits
    code: str = ""  # the student's modules
    packages: str = ""  # what was installed

    failure: str = ""  # why there is no grade
    notes: list[str] = field(default_factory=list)  # for the instructor: repairs, mostly
    timestamp: str | None = None
    late_mark: bool = False  # the LMS says "late", but not by how much
    undated: str = ""  # how to get the time, if the LMS has one that it did not give

    # By the name of the graded cell.
    results: dict[str, Result] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    scores: dict[str, float | None] = field(default_factory=dict)  # None: for a person to give
    evidence: dict[str, str] = field(default_factory=dict)  # a digest of what a mark was given for

    tuned: dict[str, Outcome] = field(default_factory=dict)  # by exercise, if it was retrained

    @property
    def stand_in(self) -> bool:
        """Whether an accuracy is on generated images."""
        return any(outcome.stand_in for outcome in self.tuned.values())

    @property
    def held(self) -> dict[str, str]:
        return {name: result.held for name, result in self.results.items() if result.held}

    def waiting(self, points: Mapping[str, float | None]) -> list[str]:
        """Say why each held exercise that still has no `points` needs a person."""
        reasons: dict[str, list[str]] = {}
        for name, why in self.held.items():
            if points[name] is None:
                reasons.setdefault(why, []).append(name)
        return [f"{why} ({', '.join(names)})" for why, names in reasons.items()]

    def dumps(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def loads(cls, text: str) -> "Record":
        fields = json.loads(text)
        fields["results"] = {name: Result.from_dict(one) for name, one in fields["results"].items()}
        fields["tuned"] = {name: Outcome(**one) for name, one in fields["tuned"].items()}
        return cls(**fields)
