"""Judge loose modules, with no course and no data set."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cs231n.checks.copies import plain_name
from cs231n.checks.judge import catalogue, public_cases
from cs231n.checks.model import PartResult, Result, distinct
from grader.errors import GraderError
from grader.handout.stubs import FOLDER, stubs, task_modules
from grader.sandbox import Limits, Sandbox
from grader.unpack import MAX_FILE

from . import pool
from .runner import PRELOAD
from .verdicts import judge_on

IMPORTED = re.compile(rb"^[ \t]*(?:from|import)[ \t]+([^\n#]+)", re.MULTILINE)


@dataclass(frozen=True)
class Diagnosis:
    path: str
    results: list[Result]

    def by_function(self) -> dict[str, dict]:
        """Return the verdict and findings of each function, as `diagnose --json` prints them."""
        functions: dict[str, list[PartResult]] = {}
        for part in (part for result in self.results for part in result.parts):
            functions.setdefault(part.function, []).append(part)
        return {name: _summary(parts) for name, parts in functions.items()}


def diagnose(
    paths: Sequence[str], confine: bool = True, jobs: int | None = None
) -> Iterator[Diagnosis]:
    """Yield a diagnosis of each file, as each is ready."""
    modules = {path: _module_of(Path(path)) for path in paths}

    def work(sandbox: Sandbox, path: str) -> Diagnosis:
        module = modules[path]
        files = stubs() | _helpers(Path(path)) | {task_modules()[module]: Path(path).read_bytes()}
        exercises = [each for each in catalogue().values() if each.module == module]
        return Diagnosis(path, list(judge_on(sandbox, files, exercises, public_cases()).values()))

    def make_sandbox() -> Sandbox:
        return Sandbox(Limits(), confine, preload=PRELOAD)

    return pool.each(work, modules, make_sandbox, jobs or pool.default_jobs(Limits()))


def _module_of(path: Path) -> str:
    """Go by the file's name: the longest module name that it contains."""
    if not path.is_file():
        raise GraderError(f"{path} is not a file. Name the .py files themselves.")
    if path.stat().st_size > MAX_FILE:
        raise GraderError(
            f"{path} is over {MAX_FILE >> 20} MB, which no module of this assignment is."
        )
    named = [module for module in task_modules() if module in plain_name(path.name)]
    if not named:
        names = ", ".join(f"{module}.py" for module in task_modules())
        raise GraderError(
            f"The name of {path} does not say what it holds. Call it one of: {names}."
        )
    return max(named, key=len)


def _helpers(path: Path) -> dict[str, bytes]:
    """Return the modules beside this one that it imports, directly or through each other."""
    found: dict[str, bytes] = {}
    waiting = [path.read_bytes()]
    while waiting:
        for name in re.findall(rb"[A-Za-z_]\w{0,99}", b" ".join(IMPORTED.findall(waiting.pop()))):
            sibling = path.with_name(f"{name.decode()}.py")
            place = f"{FOLDER}/{sibling.name}"
            if place in found or sibling.is_symlink() or not sibling.is_file():
                continue
            if sibling.stat().st_size <= MAX_FILE:
                found[place] = sibling.read_bytes()
                waiting.append(found[place])
    return found


def _summary(parts: list[PartResult]) -> dict:
    states = {part.state for part in parts}
    if states <= {"error", "held"}:
        verdict = "error"
    elif states == {"unattempted"}:
        verdict = "unattempted"
    else:
        verdict = "correct" if states == {"right"} else "wrong"
    findings = [
        {
            "kind": found.kind,
            "named": found.named,
            "message": f"{found.message} {found.hint}".strip(),
            "mistake": found.mistake,
            "detail": found.detail,
        }
        for found in distinct(found for part in parts for found in part.findings)
    ]
    return {"verdict": verdict, "findings": findings}
