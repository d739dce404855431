"""What a person's mark is given for, as a digest for each cell.

A mark counts while its cell's digest is the same. So a digest covers all that could bear on the
mark, and nothing else: mending one function must not reopen the mark on another.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from cs231n.checks.copies import parsed
from cs231n.checks.model import Result

from .intake import Submission
from .rubric import Rubric, digest

HELD = "+held"  # ends the digest of an exercise that the judge left to a person
WORD = re.compile(r"\w+")


def evidence(
    submission: Submission, results: Mapping[str, Result], rubric: Rubric
) -> dict[str, str]:
    modules = {path: _statements(source) for path, source in submission.modules.items()}
    for path, content in (submission.data | submission.edited).items():
        modules[path] = (Code("", digest(content), frozenset()),)
    everything = {path: [code.digest for code in modules[path]] for path in modules}
    # Where a person would look for an answer or a module that is not in its place.
    elsewhere = digest(
        submission.documents,
        [(cell.text, cell.raw.get("attachments")) for cell in submission.passages.values()],
        submission.unread,
    )
    tasks: dict[str, set[str]] = defaultdict(set)  # the functions that are judged, by module
    for name in results:
        if exercise := rubric.graded[name].exercise:
            tasks[rubric.catalogue.path_of(exercise)] |= _functions(results[name])
    texts = {name: answer and answer.text for name, answer in submission.answers.items()}

    found = {}
    for outline in rubric.edition.assignment.outlines.values():
        code_answers: list[str] = []  # the notebook's, so far
        for slot in outline:
            text = texts.get(slot.name, "")
            if slot.stub is not None:
                written = digest(text and text.split(), *submission.pictures(rubric, slot.name))
                found[slot.name] = elsewhere if text is None else written
                if slot.kind == "code":
                    code = _statements(text.encode()) if text else ()
                    code_answers.append(digest([one.digest for one in code] or elsewhere))
            if result := results.get(slot.name):
                if not slot.exercise:  # a test of the instructor's, which may use anything
                    judged = [everything, code_answers]
                elif not (path := rubric.catalogue.path_of(slot.exercise)):  # a tuned model
                    judged = [code_answers[-1:]]
                elif path in submission.modules:
                    # A mistake in another module's task is charged there, and not here too.
                    others = set().union(*(tasks[one] for one in tasks if one != path))
                    judged = [_code_used(modules, path, _functions(result), others)]
                else:
                    judged = [[elsewhere]]
                # The verdict stands for the rest, such as the code that a tuned model needs.
                verdict = result.passed, result.score(1) > 0
                found[slot.name] = digest(judged, verdict) + HELD * bool(result.held)
            elif slot.points is not None and slot.stub is None:  # a task, on the work as a whole
                words = {name: text and text.split() for name, text in texts.items()}
                found[slot.name] = digest(submission.modules, words, elsewhere)
    return found


def _functions(result: Result) -> set[str]:
    return {part.function.rpartition(".")[2] for part in result.parts} - {""}


class Code(NamedTuple):
    """A function, a method or another statement of a module, less its comments and layout."""

    function: str  # empty if it may run without being named, as an import or __init__ does
    digest: str
    names: frozenset[str]  # every word in it


def _code_used(
    modules: Mapping[str, tuple[Code, ...]],
    path: str,
    functions: Collection[str],
    skip: Collection[str],
) -> list[str]:
    """Return the digests of all that some functions may run; with none, of all that a module may.

    `skip` names functions of other modules to leave out. Going by names alone can only take
    in too much, which at worst reopens a mark.
    """
    # A statement runs if its module is named, and a function if its own name is too.
    statements = [
        ({_module_name(one), code.function} - {""}, code)
        for one in sorted(modules)
        for code in modules[one]
        if one == path or code.function not in skip
    ]
    by_name = defaultdict(list)
    for needs, code in statements:
        for name in needs:
            by_name[name].append((needs, code))
    defined = {code.function for code in modules[path]} - {""}
    names = {_module_name(path), *(functions if functions and defined >= {*functions} else defined)}
    pending = list(names)
    while pending:
        for needs, code in by_name[pending.pop()]:
            if needs <= names:
                pending += code.names - names
                names |= code.names
    return [code.digest for needs, code in statements if needs <= names]


@lru_cache(256)
def _module_name(path: str) -> str:
    return PurePosixPath(path.removesuffix("/__init__.py")).stem


@lru_cache(256)
def _statements(source: bytes) -> tuple[Code, ...]:
    tree = parsed(source)
    try:
        if tree:
            return tuple(code for node in tree.body for code in _split(node))
    except RecursionError:
        pass
    return (Code("", digest(source.split()), frozenset()),)


def _split(node: ast.stmt) -> list[Code]:
    if isinstance(node, ast.ClassDef):
        body, node.body = node.body, []
        return [_code("", node), *(code for inner in body for code in _split(inner))]
    if isinstance(node, ast.FunctionDef):
        node.body = [inner for inner in node.body if not _is_docstring(inner)]
        runs_unnamed = node.name.startswith("__") or node.decorator_list
        return [_code("" if runs_unnamed else node.name, node)]
    return [] if _is_docstring(node) else [_code("", node)]


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _code(function: str, node: ast.stmt) -> Code:
    text = ast.dump(node, annotate_fields=False)
    return Code(function, digest(text), frozenset(WORD.findall(text)))
