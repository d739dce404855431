"""Decide which checks wait for a person: those whose failure may not be the work's fault."""

import ast
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from cs231n.checks.copies import parsed
from cs231n.checks.model import Finding, PartResult, Result
from cs231n.handin.home_record import verdict

from .intake import Submission
from .rubric import Rubric

NO_MODULES = "No modules were handed in."
ELSEWHERE = "A module is missing, and may be in a file or an earlier attempt that was not read."
SETTINGS_ELSEWHERE = "The cell is blank, but the submission holds other writing."
EDITED = "The code relies on a change to {}, of which grading uses the course's copy."
BETTER_AT_HOME = "This code scored more on the student's machine ({})."
ENVIRONMENT = "This may fail only in grading, and work on the student's machine."
DEPENDS = "This needs code that waits for a person."
UNEXPLAINED = "The code that this needs cannot run, though the other checks in its notebook pass."


def with_holds(
    results: Mapping[str, Result], submission: Submission, rubric: Rubric
) -> dict[str, Result]:
    """Take the results by graded cell, and return them with the doubtful ones held."""
    exercises = {cell: rubric.graded[cell].exercise for cell in results}
    paths = {cell: name and rubric.catalogue.path_of(name) for cell, name in exercises.items()}
    short = [cell for cell, result in results.items() if not (result.passed or result.held)]
    edited = _edit_relied_on(submission, rubric) if short else ""
    at_home = submission.home.scores if submission.home else {}

    decided = dict(results)
    for cell in short:
        result, path = results[cell], paths[cell]
        if path and path not in submission.modules:
            result = _not_handed_in(result, path)
        decided[cell] = _held(result, _why(result, exercises[cell], path, submission, edited))

    # A tuned model, or a test of the instructor's, may fall with any module.
    code_waits = any(decided[cell].held and paths[cell] for cell in results)
    for cell in short:
        exercise, states = exercises[cell], {part.state for part in decided[cell].parts}
        if decided[cell].held or exercise in at_home:
            continue
        cannot_train = exercise and not paths[cell] and states & {"blocked", "error"}
        if code_waits and (cannot_train or "blocked" in states or not exercise):
            decided[cell] = _held(decided[cell], DEPENDS)
        elif cannot_train and not any(paths[c] for c in _beside(cell, rubric) if c in short):
            decided[cell] = _held(decided[cell], UNEXPLAINED)
    return decided


def _beside(cell: str, rubric: Rubric) -> list[str]:
    """Return the names of the cells in the same notebook."""
    notebooks = ([slot.name for slot in one] for one in rubric.edition.assignment.outlines.values())
    return next(names for names in notebooks if cell in names)


def _why(result: Result, exercise: str, path: str, submission: Submission, edited: str) -> str:
    """Say why a result that falls short must wait, if it must."""
    states = {part.state for part in result.parts}
    if exercise and not submission.modules:
        return NO_MODULES
    if path in submission.elsewhere:
        return ELSEWHERE
    if exercise and not path:  # a tuned model
        if "unattempted" in states and (submission.documents or submission.passages):
            return SETTINGS_ELSEWHERE
        if states <= {"right", "wrong"}:  # it was measured; the figure at home is an estimate
            return ""
    if edited and states != {"unattempted"}:
        return EDITED.format(edited)
    home = submission.home
    if home and exercise in home.scores:
        better = home.scores[exercise] > result.score(100)
        same_mistakes = home.verdicts.get(exercise) == verdict(result)
        return BETTER_AT_HOME.format(home.versions) if better and not same_mistakes else ""
    findings = (finding for part in result.parts for finding in part.findings)
    return ENVIRONMENT if any(finding.environmental for finding in findings) else ""


def _held(result: Result, why: str) -> Result:
    """Hold the parts that fall short. Their findings stay, for the marker and the student."""
    if not why:
        return result
    parts = (
        part if part.state == "right" else replace(part, state="held", reason=why)
        for part in result.parts
    )
    return replace(result, parts=tuple(parts))


def _not_handed_in(result: Result, path: str) -> Result:
    """The judge ran the stub in its place, and would call the task not attempted."""
    hint = "`python -m cs231n submit` packs every file that grading needs."
    finding = Finding("error", "module_missing", f"{path} was not handed in.", hint)
    return replace(result, parts=(PartResult(result.title, "", 1, "error", (finding,)),))


def _edit_relied_on(submission: Submission, rubric: Rubric) -> str:
    """Return a supplied module in which the student added or changed something that they use."""
    if not submission.edited:
        return ""
    used = _names(submission.modules.values())
    # What the stubs use may differ just because the student has an older handout.
    their_own = used - _names(rubric.catalogue.stubs.values())
    for path, content in submission.edited.items():
        if PurePosixPath(path.removesuffix("/__init__.py")).stem in used:
            ours, theirs = _definitions(rubric.handed_out[path]), _definitions(content)
            if any(theirs[name] != ours.get(name) for name in theirs.keys() & their_own):
                return path
    return ""


def _names(sources: Iterable[bytes]) -> set[str]:
    """Return every name and attribute in some modules, and each part of what they import."""
    names: set[str] = set()
    for tree in filter(None, map(parsed, sources)):
        for node in ast.walk(tree):
            match node:
                case ast.Name(name) | ast.Attribute(_, name) | ast.alias(name):
                    names.update(name.split("."))
                case ast.ImportFrom(module, _, level):
                    names.update([*(module or "").split("."), *["cs231n"] * (level > 1)])
    return names


def _definitions(source: bytes) -> dict[str, list[bytes]]:
    """Return the lines of the statement that defines each of a module's names."""
    tree, lines = parsed(source), source.splitlines()
    found: dict[str, list[bytes]] = {}
    for statement in tree.body if tree else ():
        match statement:
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.AnnAssign(ast.Name(name)):
                names = [name]
            case ast.Assign(targets):
                names = [target.id for target in targets if isinstance(target, ast.Name)]
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                names = [alias.asname or alias.name for alias in aliases]
            case _:
                names = []
        found |= dict.fromkeys(names, lines[statement.lineno - 1 : statement.end_lineno])
    return found
