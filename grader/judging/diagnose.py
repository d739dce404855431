"""Judge loose modules, with no course and no data set."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from cs231n.checks.copies import parsed, plain_name
from cs231n.checks.frozen import path_of
from cs231n.checks.model import PartResult, Result, distinct
from grader.errors import GraderError
from grader.sandbox import Limits, Sandbox
from grader.tasks.catalogue import Catalogue
from grader.unpack import MAX_FILE

from . import pool
from .runner import PRELOAD
from .verdicts import judge_on


@dataclass(frozen=True)
class Diagnosis:
    path: str
    results: list[Result]

    def by_function(self) -> dict[str, dict[str, Any]]:
        """Return the verdict and findings of each function, as `diagnose --json` prints them."""
        functions: dict[str, list[PartResult]] = {}
        for part in (part for result in self.results for part in result.parts):
            functions.setdefault(part.function, []).append(part)
        return {name: _summary(parts) for name, parts in functions.items()}


def diagnose(
    paths: Sequence[str], catalogue: Catalogue, confine: bool = True, jobs: int | None = None
) -> Iterator[Diagnosis]:
    """Yield a diagnosis of each file, as each is ready."""
    modules = {path: _module_of(Path(path), catalogue) for path in paths}
    tasks = catalogue.public

    def work(sandbox: Sandbox, path: str) -> Diagnosis:
        place = catalogue.task_modules[modules[path]]
        files = _around(Path(path), place, catalogue) | {place: Path(path).read_bytes()}
        exercises = [one for one in catalogue.exercises.values() if one.module == modules[path]]
        results = judge_on(sandbox, files, catalogue, exercises, tasks, lines=True)
        return Diagnosis(path, list(results.values()))

    def make_sandbox() -> Sandbox:
        return Sandbox(Limits(), confine, preload=PRELOAD)

    return pool.each(work, modules, make_sandbox, jobs or pool.default_jobs(Limits()))


def _module_of(path: Path, catalogue: Catalogue) -> str:
    """Go by the file's name: the longest module name that it contains."""
    if not path.is_file():
        raise GraderError(f"{path} is not a file. Name the .py files themselves.")
    if path.stat().st_size > MAX_FILE:
        raise GraderError(
            f"{path} is over {MAX_FILE >> 20} MB, which no module of this assignment is."
        )
    named = [module for module in catalogue.task_modules if module in plain_name(path.name)]
    if not named:
        names = ", ".join(f"{module}.py" for module in catalogue.task_modules)
        raise GraderError(
            f"The name of {path} does not say what it holds. Call it one of: {names}."
        )
    return max(named, key=len)


def _around(path: Path, place: str, catalogue: Catalogue) -> dict[str, bytes]:
    """Return the other modules for a loose one to run on.

    Those that it imports are taken from beside it, or from the folder above. Where one has tasks
    of its own, our solutions are added at its end: the student's extra helpers stay, and a
    mistake in that file is not blamed on this one.
    """
    solved = _called_by(place, catalogue)
    files = catalogue.stubs | {at: catalogue.solutions[at] for at in solved}
    known = {PurePosixPath(at).name: at for at in files}
    seen, waiting = {path.name, PurePosixPath(place).name}, [path.read_bytes()]
    while waiting:
        for name in {f"{name}.py" for name in _imported(waiting.pop())} - seen:
            seen.add(name)
            folders = [path.parent, *[path.resolve().parent.parent] * (name in known)]
            for sibling in (folder / name for folder in folders):
                if (
                    sibling.is_symlink()
                    or not sibling.is_file()
                    or sibling.stat().st_size > MAX_FILE
                ):
                    continue
                waiting.append(content := sibling.read_bytes())
                at = known.get(name, str(PurePosixPath(place).with_name(name)))
                if at not in solved:
                    files[at] = content
                elif parsed(content):
                    files[at] = content + b"\n" + files[at]
                break
    return files


def _called_by(place: str, catalogue: Catalogue) -> set[str]:
    """Return the modules with the functions that this module's tasks may use as helpers."""
    tasks = (task for key, task in catalogue.public.items() if path_of(key) == place)
    return {path_of(key) for task in tasks for key in task.driver.helpers} - {place}


def _imported(source: bytes) -> Iterator[str]:
    for node in ast.walk(parsed(source) or ast.Pass()):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for name in (getattr(node, "module", None) or "", *(one.name for one in node.names)):
                yield from (word for word in name.split(".") if 0 < len(word) < 100)


def _summary(parts: list[PartResult]) -> dict[str, Any]:
    states = {part.state for part in parts}
    names = (found.mistake for part in parts if part.state == "error" for found in part.findings)
    if "held" in states or any(
        name.startswith(("crash", "stopped", "raise_left")) for name in names
    ):
        verdict = "error"
    elif "unattempted" in states and not states & {"wrong", "error"}:
        verdict = "unattempted"
    else:
        verdict = "correct" if states == {"right"} else "wrong"
    findings = [
        {
            "kind": found.kind,
            "named": found.named,
            "certain": found.certain,
            "message": f"{found.message} {found.hint}".strip(),
            "mistake": found.mistake,
            "detail": found.detail,
            "file": PurePosixPath(found.file).name or None,
            "line": found.line,
            "source": found.source or None,
        }
        for found in distinct(found for part in parts for found in part.findings)
    ]
    return {"verdict": verdict, "findings": findings}
