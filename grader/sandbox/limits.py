"""What a student's code may use, and the ways in which a call can fail."""

import math
from dataclasses import asdict, dataclass

from grader.errors import GraderError

MB = 1 << 20
MAX_REPLY_MB = 8
MAX_THREADS = 128
TICK = 0.05  # seconds between looks at a running worker

REASONS = {
    "cpu": "used more than {cpu_seconds:g} s of CPU time",
    "wall": "did not finish within {wall_seconds:g} s",
    "memory": "used more than {memory_mb:g} MB of memory",
    "output": "printed more than {output_mb:g} MB",
    "disk": "wrote more than {disk_mb:g} MB of files",
    "threads": f"started more than {MAX_THREADS} threads",
    "oversized": f"returned more than {MAX_REPLY_MB} MB of data",
    "forged": "interfered with the grader's connection to it",
    "raised": "raised an exception that ended the check",
    "exited": "made Python exit",
    "crashed": "crashed Python",
}


@dataclass(frozen=True)
class Limits:
    """Time and output count per call; memory and disk per worker."""

    cpu_seconds: float = 10
    wall_seconds: float = 60
    memory_mb: float = 1024
    output_mb: float = 256
    disk_mb: float = 64

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if type(value) not in (int, float) or not 0 < value < math.inf:
                raise GraderError(f"The limit {name} is {value!r}. Set it to a positive number.")

    def reason(self, cause: str) -> str:
        """Finish the sentence "Your code ..." for a key of REASONS."""
        return REASONS[cause].format(**asdict(self))


class Stopped(Exception):
    """The student's code ended the call, and its worker is dead. No text comes from the worker."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class SandboxError(GraderError):
    """The grader or the machine failed. This says nothing about the student's code."""


class Unconfinable(GraderError):
    """This machine cannot confine students' code."""

    @classmethod
    def because(cls, why: str) -> "Unconfinable":
        return cls(
            f"Students' code cannot be confined here: {why}.\n"
            "Use `grader grade COURSE --container`, which needs Docker Desktop or Podman. Or grade "
            "on Linux 5.13 or later with Landlock and libseccomp, or on Gradescope (`grader "
            "gradescope`), or pass --no-sandbox for code that you trust."
        )
