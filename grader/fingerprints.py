"""Reduce code or prose to numbers that renaming, comments, layout and order leave the same."""

import ast
import json
import re
import sys
import warnings
import zlib
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

# Parsing takes most of a comparison's time, so grading keeps the result beside the modules.
STORED = ".statements.json"
VERSION = zlib.crc32(Path(__file__).read_bytes() + sys.version.encode())
MAX_TEXT = 100_000  # characters of one module or answer
MAX_REPAIRS = 20
RUN = 4  # words in each fingerprint of prose
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
WORD = re.compile(r"[^\W_\u3040-\u9fff]+|[\u3040-\u9fff]")
FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef
IDLE = ast.Pass, ast.Assert, ast.Raise, ast.Import, ast.ImportFrom, ast.Delete
UNREAD = {"ctx", "annotation", "type_comment"}
BLOCKS = "body", "handlers", "orelse", "finalbody"


# A statement's shape, its size in nodes of the syntax tree, the shapes of the statements whose
# values it uses, and its first and last lines.
Step = tuple[int, int, list[int], int, int]


class Statement(NamedTuple):
    shape: int  # `a = b.T @ c` and `x = y.T @ z` have the same
    size: int
    reads: set[str]
    writes: set[str]
    only_assigns: bool  # so it does nothing unless one of `writes` is read


def as_text(content: bytes) -> str:
    return "\n".join(content[:MAX_TEXT].decode("utf-8-sig", "replace").splitlines()).expandtabs()


def checksum(source: str) -> str:
    return f"{zlib.crc32(source.encode(), VERSION)}-{len(source)}"


def stored(modules: Mapping[str, bytes], paths: Collection[str]) -> dict[str, bytes]:
    """Return the file that holds the steps of the modules at `paths`, by their checksums."""
    sources = (as_text(modules[path]) for path in paths if path in modules)
    return {STORED: json.dumps({checksum(one): steps(one) for one in sources}).encode()}


def steps(source: str) -> list[Step]:
    """Return the statements of a module's functions, less those that have no effect."""
    lines, found = source.split("\n"), []
    for function in _functions(_parse(lines)):
        last_write: dict[str, int] = {}
        for node, one in _needed(list(_statements(function, lines))):
            last = node.lineno if hasattr(node, "body") else node.end_lineno or node.lineno
            uses = sorted(last_write[name] for name in one.reads & last_write.keys())
            found.append((one.shape, one.size, uses, node.lineno, last))
            last_write |= dict.fromkeys(one.writes, one.shape)
    return found


def of_code(steps: list[Step], given: Collection[int]) -> dict[int, float]:
    """Return the size of each statement's shape, and of each link to one whose value it uses.

    Statements whose shapes are `given` are left out.
    """
    sizes: dict[int, float] = {}
    for shape, size, uses, _, _ in steps:
        if shape not in given:
            sizes[shape] = size
            for used in uses:
                if used not in given:
                    sizes[hash((used, shape))] = size / 2
    return sizes


def shapes(source: str) -> set[int]:
    """Return the shape of every statement, even of those that a stub leaves unused."""
    lines = source.split("\n")
    functions = _functions(_parse(lines))
    return {one.shape for function in functions for _, one in _statements(function, lines)}


def of_prose(text: str) -> list[int]:
    """Return a number for the run of words that starts at each word."""
    words = " ".join(WORD.findall(text)).lower().split()
    return list(map(hash, zip(*(words[at:] for at in range(RUN)), strict=False)))


def _parse(lines: list[str]) -> ast.Module:
    """Pass over lines that do not parse, such as the `print` of Python 2."""
    lines = lines.copy()
    for _ in range(MAX_REPAIRS):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse("\n".join(lines))
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
            code = lines[at].strip()
            margin = lines[at].removesuffix(lines[at].lstrip())
            filler = "if True:" if code.endswith(":") else "pass"
            lines[at] = "" if code == filler else margin + filler
        except (ValueError, RecursionError, MemoryError):
            break
    return ast.Module([], [])


def _functions(scope: ast.Module | ast.ClassDef) -> Iterator[ast.stmt]:
    for node in scope.body:
        if isinstance(node, FUNCTIONS):
            yield node
        elif isinstance(node, ast.ClassDef):
            yield from _functions(node)


_described: dict[tuple[str, int], Statement] = {}  # a class has most of its lines many times over


def _statements(function: ast.stmt, lines: list[str]) -> Iterator[tuple[ast.stmt, Statement]]:
    """Yield what a function does, in order. A loop or a test is its first line, then its body."""
    waiting = [function]
    while waiting:
        node = waiting.pop()
        if hasattr(node, "body"):
            waiting += reversed([inner for block in BLOCKS for inner in getattr(node, block, ())])
        if isinstance(node, (*FUNCTIONS, *IDLE)) or _only_shows(node):
            continue
        text = "\n".join(lines[node.lineno - 1 : node.end_lineno]), node.col_offset
        if text not in _described:
            _described[text] = _describe(node)
        yield node, _described[text]


def _only_shows(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(ast.Constant() | ast.Call(func=ast.Name("print"))):
            return True
    return False


def _describe(statement: ast.stmt) -> Statement:
    shape: list[str] = []
    reads, writes = set(), set()
    waiting: list[object] = [statement]
    while waiting:
        match node := waiting.pop():
            case ast.Name(name, ast.Store()):
                writes.add(name)
                shape.append("name")
            case ast.Name(name):
                reads.add(name)
                shape.append("name")
            case ast.Constant(value) | ast.Attribute(attr=value) | ast.keyword(arg=value):
                shape.append(ascii(hash(value) if isinstance(value, int | float) else value))
                waiting += [] if isinstance(node, ast.Constant) else [node.value]
            case list():
                waiting += node
            case ast.AST():
                shape.append(type(node).__name__)
                left_out = {*UNREAD, *BLOCKS} if node is statement else UNREAD
                waiting += [getattr(node, name) for name in node._fields if name not in left_out]
    only_assigns = False
    match statement:
        case ast.Assign([target]) | ast.AugAssign(target):
            only_assigns = isinstance(target, ast.Name | ast.Tuple) and not any(
                isinstance(one, ast.Subscript | ast.Attribute) for one in ast.walk(target)
            )
            if isinstance(target, ast.Subscript) and isinstance(target.value, ast.Name):
                writes.add(target.value.id)
    if isinstance(statement, ast.AugAssign):
        reads |= writes
    return Statement(zlib.crc32(" ".join(shape).encode()), len(shape), reads, writes, only_assigns)


def _needed(found: list[tuple[ast.stmt, Statement]]) -> list[tuple[ast.stmt, Statement]]:
    """Drop the assignments that nothing uses, so that padding hides nothing."""
    read = set().union(*(one.reads for _, one in found if not one.only_assigns))
    for _, one in found[::-1] * 2:  # twice, for a value that a loop's next pass reads
        if one.writes & read:
            read |= one.reads
    return [(node, one) for node, one in found if not one.only_assigns or one.writes & read]
