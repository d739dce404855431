"""What this handout assigns: its notebooks, their cells and points, and the accuracy scale."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from .notebooks import Slot

FILE = "cs231n/checks/assignment.json"


@dataclass(frozen=True)
class Assignment:
    outlines: dict[str, list[Slot]]  # by notebook, in the order in which they are meant to be done
    scales: dict[str, list[float]]  # by tuned model, where the course has set its own
    supplied: list[str]  # the modules of which grading uses the course's own copy
    notice: list[str]  # the course's name, the due date and how to hand in, a line for each

    @property
    def slots(self) -> list[Slot]:
        return [slot for outline in self.outlines.values() for slot in outline]

    @property
    def points(self) -> dict[str, float]:
        """The points of each exercise that `check` judges."""
        return {slot.exercise: slot.points or 0 for slot in self.slots if slot.exercise}

    def dumps(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode() + b"\n"

    @classmethod
    def of(cls, handout: Path) -> "Assignment":
        fields = json.loads((handout / FILE).read_bytes())
        outlines = {
            name: [Slot(**slot) for slot in slots] for name, slots in fields["outlines"].items()
        }
        return cls(outlines, fields["scales"], fields["supplied"], fields["notice"])
