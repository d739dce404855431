"""Find the exercises, and judge one."""

import importlib
import pkgutil
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from . import exercises, wire
from .crashes import MISSING_MODULE
from .model import Blocked, Crashed, Exercise, Held, Part, PartResult, Result, State, Unattempted
from .trial import Trial

CASES = Path(__file__).with_name("cases")
NEEDS_MODULE = "The code needs a module that is missing."


def topics() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(exercises.__path__)]


@cache
def catalogue() -> dict[str, Exercise]:
    """Return every exercise by name. Each module in `exercises/` lists its own in EXERCISES."""
    modules = [importlib.import_module(f"{exercises.__name__}.{topic}") for topic in topics()]
    return {exercise.name: exercise for module in modules for exercise in module.EXERCISES}


@cache
def public_cases() -> dict[str, Any]:
    """Return the cases that come with the handout, by topic."""
    return {path.stem: wire.decode(path.read_bytes()) for path in CASES.glob("*.json")}


def judge(exercise: Exercise, trial: Trial) -> Result:
    with np.errstate(all="ignore"):  # a wrong answer may well be infinite or NaN
        marks = tuple(_mark(part, trial) for part in exercise.parts)
    return Result(exercise.name, exercise.title, marks)


def _mark(part: Part, trial: Trial) -> PartResult:
    heading = part.title, part.function, part.weight
    try:
        findings = tuple(part.look(trial))
    except Unattempted as where:
        return PartResult(*heading, "unattempted", reason=str(where))
    except Blocked as why:
        return PartResult(*heading, "blocked", reason=str(why))
    except Held as why:
        return PartResult(*heading, "held", reason=str(why))
    except Crashed as crash:
        if crash.finding.mistake == MISSING_MODULE:
            # It may well be installed on the student's machine, so this is no reason for a zero.
            return PartResult(*heading, "held", (crash.finding,), NEEDS_MODULE)
        return PartResult(*heading, "error", (crash.finding,))
    state: State = "wrong" if any(found.kind != "advice" for found in findings) else "right"
    return PartResult(*heading, state, findings)
