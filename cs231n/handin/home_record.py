"""What the checks said on the student's machine. It can make grading wait, but earns nothing."""

import hashlib
import json
import platform
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field

import numpy as np

from ..checks.copies import tidy
from ..checks.model import Result, faults
from ..checks.notebooks import Notebook, Outline
from .sorting import OwnFiles

FILE = "checked.json"


@dataclass(frozen=True)
class HomeRecord:
    code: dict[str, str]  # see `digests`
    scores: dict[str, float]  # by exercise, out of 100
    versions: str = f"Python {platform.python_version()}, numpy {np.__version__}"
    verdicts: dict[str, str] = field(default_factory=dict)  # by exercise; see `verdict`

    def dumps(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode()

    @classmethod
    def loads(cls, content: bytes) -> "HomeRecord | None":
        """Return None for anything else: a student can write what they like in the file."""
        try:
            fields = json.loads(content)
        except (ValueError, RecursionError):
            return None
        match fields:
            case {"code": dict(code), "scores": dict(scores), "versions": str(versions)} if all(
                type(score) in (int, float) and 0 <= score <= 100 for score in scores.values()
            ):
                verdicts = fields.get("verdicts")
                return cls(code, scores, versions[:60], verdicts if type(verdicts) is dict else {})
        return None

    def is_for(self, code: Mapping[str, str], handed_out: Collection[str]) -> bool:
        """Say whether it was made on this code. At home, a course's added files count as code."""
        same = all(self.code.get(name) == one for name, one in code.items())
        return same and self.code.keys() <= {*code, *handed_out}


def verdict(result: Result) -> str:
    """Name each part's state and mistakes, leaving out their cost, which a course may change."""
    return "; ".join(
        " ".join([part.state, *sorted(finding.mistake for finding in faults(part.findings))])
        for part in result.parts
    )


def digests(
    own: OwnFiles, notebooks: Mapping[str, Notebook], outlines: Mapping[str, Outline]
) -> dict[str, str]:
    """Return a digest of each file that the checks run, and of each code cell that they read."""
    code = own.modules | own.data
    for name, notebook in notebooks.items():
        for slot in outlines[name]:
            if slot.kind == "code" and slot.stub is not None:
                code[slot.name] = notebook.answers[slot.name].text.encode()
    return {name: digest(content) for name, content in code.items() if content}


def digest(content: bytes) -> str:
    return hashlib.sha256(tidy(content)).hexdigest()
