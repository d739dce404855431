"""Work of known quality, right and wrong, by which the judge itself is tested.

A module here with a `specimens()` function adds its own to `all_specimens()`.
"""

import importlib
import pkgutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from cs231n.checks.model import Result, faults
from grader.tasks.catalogue import Catalogue


@dataclass(frozen=True)
class Specimen:
    """One student's module, with the mistakes that were planted in it."""

    name: str
    module: str  # its file's name, without ".py"
    source: str  # the whole of that module
    # Every `Finding.mistake` that each function should get. Advice that is not listed is ignored.
    mistakes: Mapping[str, frozenset[str]] = field(default_factory=dict, hash=False)

    def files(self, catalogue: Catalogue) -> dict[str, bytes]:
        """Return the module, and solutions for those that it imports."""
        path = catalogue.task_modules[self.module]
        (file,) = (one for one in catalogue.files.values() if one.place == path)
        around = (one.place for one in catalogue.solved.imported_by(file))
        return {one: catalogue.solutions[one] for one in around} | {path: self.source.encode()}


def all_specimens() -> list[Specimen]:
    names = [f"{__name__}.{module.name}" for module in pkgutil.iter_modules(__path__)]
    modules = [importlib.import_module(name) for name in names]
    return [one for module in modules for one in getattr(module, "specimens", list)()]


def disagreement(specimen: Specimen, results: Iterable[Result]) -> str:
    """Say how the results of the specimen's exercises differ from what was planted, if they do."""
    parts = [part for result in results for part in result.parts]
    complaints = [] if parts else ["nothing was judged"]
    for function in sorted({part.function for part in parts} | set(specimen.mistakes)):
        own = [part for part in parts if part.function == function]
        findings = [one for part in own for one in part.findings]
        planted, wrong = specimen.mistakes.get(function, frozenset()), faults(findings)
        found = {one.mistake for one in findings if one in wrong or one.mistake in planted}
        if found != planted:
            complaints.append(f"{function}: planted {sorted(planted)}, found {sorted(found)}")
        elif not wrong and (short := [part.title for part in own if part.credit < 1]):
            complaints.append(f"{function} is correct, but lost points for {', '.join(short)}")
        elif wrong and all(part.credit == 1 for part in own):
            complaints.append(f"{function} is wrong, but lost no points")
    return "; ".join(complaints)
