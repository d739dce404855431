"""What stops a handout from going out: it holds an answer, earns points, or misleads students."""

import ast
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from grader.handout import files, leaks
from grader.judging import cells
from grader.sandbox import Limits, Sandbox

from .folder import Course
from .own_tests import OwnTests
from .rubric import Rubric

# Runs in the handout, as a student's `check` does.
CHECK_ALL = """
import json, sys
from cs231n.checks import local
results = local.results(sys.argv[1:], train=False, lines=False)
earned = [result.name for result in results if result.score(100)]
print("\\n" + json.dumps(earned))
"""
CHECK_SECONDS = 120
# An older copy of a source notebook has these, though its answers may have been reworded since.
MARKERS = b"BEGIN SOLUTION", b"BEGIN HIDDEN TESTS", b"BEGIN MARK SCHEME"


def find(course: Course, rubric: Rubric, handout: Path) -> list[str]:
    """Describe what is wrong with a drafted handout. Its code is run only if all else is well."""
    faults = [*_answers(course, rubric), *_changes_that_grading_ignores(rubric)]
    return faults or [*_checks_passed(rubric, handout), *_own_tests_passed(rubric)]


def _answers(course: Course, rubric: Rubric) -> Iterator[str]:
    try:
        own = leaks.unpacked(rubric.for_students)
    except leaks.Unsearchable as error:
        yield f"{error}. Unpack it."
        return
    secrets = leaks.secrets_of(rubric.edition)
    secrets.append(leaks.Secret("the course's secret seed", frozenset([course.seed])))
    found = leaks.search(own | files.as_files(rubric.edition.for_students), secrets)
    for path, content in own.items():
        if any(marker in content for marker in MARKERS):
            found.setdefault(path, "what is marked as a solution or a hidden test")
        elif module := _worked_on(content, rubric.catalogue.stubs):
            found.setdefault(path, f"a solution or other code that the stub of {module} lacks")
    yield from (f"{path} holds {what}." for path, what in sorted(found.items()))


def _worked_on(content: bytes, stubs: Mapping[str, bytes]) -> str | None:
    """Name the module of which this is a copy with other code, as a solution in any style is."""
    theirs = _functions(content)
    for path, stub in stubs.items() if theirs else ():
        ours = _functions(stub)
        shared = ours.keys() & theirs.keys()
        if len(shared) > len(ours) / 2 and any(ours[name] != theirs[name] for name in shared):
            return Path(path).name
    return None


def _functions(code: bytes) -> dict[str, str]:
    """Return each function's and class's syntax tree, less docstrings, by its name."""
    try:
        tree = ast.parse(code if b"def " in code else "")  # a large table would parse too, slowly
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # so it is no module
        return {}
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            del node.body[0]
    return {n.name: ast.dump(n) for n in tree.body if isinstance(n, ast.FunctionDef | ast.ClassDef)}


def _changes_that_grading_ignores(rubric: Rubric) -> Iterator[str]:
    ours, stubs = rubric.edition.around_notebooks(), rubric.edition.stubs
    for path, content in rubric.own.items():
        if path in stubs:
            if not _functions(stubs[path]).keys() <= _functions(content).keys():
                yield f"{path} does not parse, or lacks a function that the assignment needs."
        elif path == "README.md" and "\ufffd" in content.decode(errors="replace"):
            yield f"{path} is not UTF-8 text. Save it as that."
        elif path.startswith("cs231n/checks/") or (path.startswith("cs231n/") and path in ours):
            yield f"{path} has been changed, but grading would use the installed copy."


def _checks_passed(rubric: Rubric, handout: Path) -> Iterator[str]:
    """The handout is the instructor's own code, so it needs no confinement."""
    command = [sys.executable, "-B", "-c", CHECK_ALL, *rubric.edition.assignment.points]
    settings = os.environ | {"PYTHONPATH": str(handout), "PYTHONUTF8": "1"}
    try:
        done = subprocess.run(
            command,
            cwd=handout,
            env=settings,
            input=b"",
            capture_output=True,
            timeout=CHECK_SECONDS,
        )
        earned = json.loads(done.stdout.splitlines()[-1] if done.stdout else "")
    except subprocess.TimeoutExpired:
        yield f"The handout's checks did not end within {CHECK_SECONDS} s."
    except ValueError:
        yield f"The handout's checks do not run:\n{done.stderr.decode(errors='replace')[-1000:]}"
    else:
        yield from (f'The untouched handout earns points from check("{name}").' for name in earned)


def _own_tests_passed(rubric: Rubric) -> list[str]:
    if not rubric.has_own_tests or os.name == "nt":  # Windows has no workers, but grading tries too
        return []
    limits, environ = Limits(**rubric.policy.limits), {"NBGRADER_EXECUTION": "autograde"}
    with Sandbox(limits, confine=False, environ=environ, preload=[cells.SHELL]) as sandbox:
        return OwnTests(rubric, all_cells=False).passed_untouched(sandbox)
