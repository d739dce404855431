"""The handout's modules as the course gave them out, and what the course runs them with."""

import json
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from ..checks.assignment import Assignment
from .home_record import digest
from .sorting import CHECKS, may_be_writing

FILE = f"{CHECKS}originals.json"


@dataclass(frozen=True)
class Originals:
    stubs: dict[str, str]  # each module that students may edit, by its path
    supplied: dict[str, str]  # the others, but for the checks
    documents: dict[str, str]  # a digest of each that could pass for the student's writing
    python: list[int] = field(default_factory=lambda: [sys.version_info[0], sys.version_info[1]])
    numpy: int = int(np.__version__.partition(".")[0])

    def dumps(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode() + b"\n"

    @classmethod
    def among(cls, stubs: dict[str, bytes], supplied: dict[str, bytes]) -> "Originals":
        modules = (p for p in supplied if p.endswith(".py") and not p.startswith(CHECKS))
        return cls(
            {path: content.decode(errors="replace") for path, content in stubs.items()},
            {path: supplied[path].decode(errors="replace") for path in sorted(modules)},
            {path: digest(supplied[path]) for path in sorted(filter(may_be_writing, supplied))},
        )

    @classmethod
    def of(cls, handout: Path) -> "Originals":
        if (handout / FILE).is_file():
            return cls(**json.loads((handout / FILE).read_bytes()))
        # In the project's repository, the supplied modules are their own originals.
        paths = (path for path in Assignment.of(handout).supplied if (handout / path).is_file())
        return cls.among({}, {path: (handout / path).read_bytes() for path in paths})
