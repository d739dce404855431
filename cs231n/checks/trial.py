"""One sitting of the judge with one student's work, and what it sees of that work."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import crashes
from .compare import numbers
from .driving import drive
from .frozen import Arguments, Driver, Task
from .model import Crashed, Held
from .notebooks import Answer

# Takes a probe's name and arguments to where the student's code is, and brings back the reply.
Runner = Callable[[str, list[Any]], Any]
OURS = "The check itself failed here ({}), which is no fault of yours. Tell the course staff."


@dataclass(frozen=True)
class Observation:
    """What came of running a driver on one case. Any of it may be the student's invention."""

    values: dict[str, Any] = field(default_factory=dict)  # as yielded; stacked if more than once
    slips: dict[str, str] = field(default_factory=dict)  # in form, which the driver put right
    changed: Sequence[str] = ()  # the arguments that were changed in place
    crash: Any = None  # as `crashes.explain` takes it
    called: Sequence[str] = ()  # helpers, by key
    relies_on: Sequence[str] = ()  # those called by the student's code, not by the driver
    asks: Any = None
    steps: Any = None
    report: Any = None  # all of it, as it came
    answered: frozenset[str] = frozenset()  # the faulty helpers that the judge answered for
    unanswered: frozenset[str] = frozenset()  # those that it could not

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    @classmethod
    def of(cls, report: Any) -> "Observation":
        """Read a probe's report. Only the runner may say that the code was stopped."""
        try:
            listed: dict[str, list[Any]] = {}
            for name, value, *_ in report["yields"]:
                listed.setdefault(str(name), []).append(value)
            return cls(
                {name: _joined(values) for name, values in listed.items()},
                {str(one[0]): str(one[2]) for one in report["yields"] if one[2:] and one[2]},
                list(map(str, report["changed"])),
                {**crash, "stopped": None} if (crash := report.get("crash")) else None,
                list(map(str, report["called"])),
                list(map(str, report["relies_on"])),
                report.get("asks"),
                report.get("steps"),
                report,
            )
        except (TypeError, ValueError, LookupError, AttributeError):
            return cls(crash="not a report")


def _joined(values: list[Any]) -> Any:
    if len(values) == 1:
        return values[0]
    arrays = [array for array in map(numbers, values) if array is not None]
    if len(arrays) < len(values):
        return values
    same = len({array.shape for array in arrays}) == 1
    return np.stack(arrays) if same else np.concatenate([array.ravel() for array in arrays])


@dataclass(frozen=True)
class Trial:
    runner: Runner
    tasks: Mapping[str, Task]  # by key
    # The notebooks' answer cells. A notebook that could not be read gives None for each of its own.
    answers: Mapping[str, Answer | None] = field(default_factory=dict)
    scales: Mapping[str, Sequence[float]] = field(default_factory=dict)  # the course's own
    # Trains on the real images: with the student's own code at home, the course's in grading.
    retrain: Callable[..., Any] | None = None
    # Gives a helper's right result for any arguments. At home there is no solution to ask.
    oracle: Callable[[str, list[Any]], Any] | None = None
    # Runs edited copies of the student's code, where that leaves no trace. None: look for no lines.
    searcher: Runner | None = None
    seen: dict[Any, Any] = field(default_factory=dict)  # observations, which are made only once
    exams: dict[Any, Any] = field(default_factory=dict)

    def run(self, probe: Callable[..., Any], *args: Any) -> Any:
        """Run `probe(*args)` beside the student's code, and return the plain data that it gives."""
        match reply := self.runner(f"{probe.__module__}:{probe.__name__}", list(args)):
            case {"value": value}:
                return value
            case {"ours": _}:
                raise Held(OURS.format("in the engine"))
        raise Crashed(crashes.explain(reply, {}))

    def observe(
        self, driver: Driver, cases: list[Arguments], mode: str = "", answers: Any = None
    ) -> list[Observation]:
        """Run the driver on each case, in one trip."""
        fields: dict[str, Any] = {**vars(driver), "given": []}
        match reply := self.runner(f"{drive.__module__}:drive", [fields, cases, mode, answers]):
            case {"value": list(reports)} if len(reports) == len(cases):
                return list(map(Observation.of, reports))
            case {"ours": _}:
                raise Held(OURS.format("in the engine"))
            case {"stopped": _}:
                return [Observation(crash=reply)] * len(cases)
        return [Observation(crash="not a reply")] * len(cases)
