"""Choose among the copies of a module that people make as they work and upload."""

import ast
import codecs
import re
import warnings
from collections.abc import Mapping
from functools import cache
from pathlib import PurePosixPath

MAX_PARSED = 200_000  # bytes; a syntax tree takes about a hundred times the memory of its text


class Ambiguous(Exception):
    """Several files hold different work, and any of them could be the one that is meant."""


def plain_name(path: str) -> str:
    """Return a file's name without its type, or the suffix that marks a second upload."""
    name = PurePosixPath(path).name.lower()
    return re.sub(r"( ?\(\d+\)|-\d+)*(\.(py|ipynb|json|txt)( ?\(\d+\)|-\d+)?)+$", "", name)


def sounds_newer(path: str) -> bool:
    """Say whether a copy's name, such as softmax_final or softmax_v2, claims to be newer."""
    name = plain_name(path)
    newer = re.search(r"final|new|fix|latest|updated|submi|solution|v[2-9]", name)
    return bool(newer) and not re.search(r"old|backup|bak|draft", name)


def tidy(content: bytes) -> bytes:
    """Undo what editors and git change in a text file: its line ends, and a byte order mark."""
    return b"\n".join(content.removeprefix(codecs.BOM_UTF8).strip().splitlines())


def parsed(source: str | bytes) -> ast.Module | None:
    """Return a syntax tree, or None if this is not Python or is too long to look into."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source) if len(source) <= MAX_PARSED else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def choose(place: str, stubs: Mapping[str, bytes], code: Mapping[str, bytes]) -> str | None:
    """Return the path in `code` of the module that belongs at `place`, or raise Ambiguous.

    Work comes before an untouched stub, and then the right name before the right contents.
    """
    name, stub, names = plain_name(place), stubs[place], set(map(plain_name, stubs))
    named: list[str] = []
    newer: list[str] = []
    others: list[str] = []
    for path in sorted(code):
        own = plain_name(path)
        # The longest name wins, so that softmax_regression_v2.py is no copy of softmax.py.
        owner = max((known for known in names if known in own), key=len, default=None)
        if own == name and (path == place or path not in stubs):
            named.append(path)
        elif own not in names:
            (newer if owner == name and sounds_newer(path) else others).append(path)

    has_task = b"NotImplementedError" in stub
    # A file of the right name that defines none of the right things is most likely a helper.
    claims = [path for path in named if path == place or _resembles(code[path], stub, 0)]
    claims += [path for path in newer if _resembles(code[path], stub, 0)]
    chosen = _the_work(place, stub, {path: code[path] for path in claims})
    if has_task and not chosen:
        alike = [path for path in others if _resembles(code[path], stub, 0.5)]
        chosen = _the_work(place, stub, {path: code[path] for path in alike})
    return chosen or min(claims or (named if has_task else []), key=len, default=None)


def _the_work(place: str, stub: bytes, candidates: Mapping[str, bytes]) -> str | None:
    """Return the one candidate that has been worked on. Of equal ones, the one in its place."""
    in_order = sorted(candidates, key=place.__eq__)
    versions = {tidy(candidates[path]): path for path in in_order}
    versions.pop(tidy(stub), None)
    if len(versions) > 1:  # only then is it worth the time to look past the comments
        versions = {_code_alone(candidates[p]): p for p in in_order if p in versions.values()}
        versions.pop(_code_alone(stub), None)
    if len(versions) > 1:
        first, second = sorted(versions.values())[:2]
        name = PurePosixPath(place).name
        raise Ambiguous(f"{first} and {second} differ, and either could be {name}.")
    return next(iter(versions.values()), None)


def _resembles(source: bytes, stub: bytes, share: float) -> bool:
    """Say whether a module defines one of a stub's functions and classes, and `share` of them."""
    wanted = _defined_by_stub(stub)
    needed = max(share * len(wanted), min(1, len(wanted)))
    if sum(name.encode() in source for name in wanted) < needed:  # spares most files the parse
        return False
    tree = parsed(source)
    return tree is None or len(wanted & _defined(tree)) >= needed


@cache
def _defined_by_stub(stub: bytes) -> set[str]:
    return _defined(tree) if (tree := parsed(stub)) else set()


def _defined(tree: ast.Module) -> set[str]:
    return {node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}


def _code_alone(source: bytes) -> bytes:
    """Describe a module without its comments, docstrings and layout."""
    if not (tree := parsed(source)):
        return tidy(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef):
            node.body = node.body[ast.get_docstring(node) is not None :]
    try:
        return ast.dump(tree).encode()
    except (RecursionError, ValueError):  # nested too deeply, or a number too long to print
        return tidy(source)
