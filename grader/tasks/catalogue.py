"""Every task that a course can assign."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from cs231n.checks.judge import catalogue
from cs231n.checks.model import Exercise
from grader.handout.stubs import solutions, stubs, task_modules


@dataclass(frozen=True)
class Catalogue:
    exercises: dict[str, Exercise]  # by the name that `check` takes
    stubs: dict[str, bytes]  # each module that students may edit, by its path in a handout
    solutions: dict[str, bytes]  # the same modules, solved
    task_modules: dict[str, str]  # the path of each that has a TODO, by the module's name

    @staticmethod
    @cache
    def of(course: Path | None = None) -> "Catalogue":
        return Catalogue(catalogue(), stubs(), solutions(), task_modules())

    def path_of(self, exercise: str) -> str:
        """Return the module that an exercise judges; nothing if its work is in the notebook."""
        return self.task_modules.get(self.exercises[exercise].module, "")
