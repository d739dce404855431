"""Tell an untouched stub, ours or in Stanford's shape, from code that someone has written."""

import ast
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeGuard

from . import loading
from .frozen import Driver

# What a starter does outside its TODOs: it reads sizes, makes room, loops and sets defaults.
SETTING_UP = {"zeros", "zeros_like", "len", "range", "xrange", "setdefault", "get", "astype"}


def definition(tree: ast.AST, name: str) -> Any:
    """Return the last definition of "function" or "Class.method" in a module, or None."""
    found: Any = tree
    for word in name.split("."):
        nodes = (node for node in getattr(found, "body", ()) if getattr(node, "name", "") == word)
        found = [None, *nodes][-1]
    return found


def statements(function: ast.FunctionDef) -> dict[str, int]:
    """Return the first line of each statement, whatever its layout, and that line's number."""
    nodes = (node for node in ast.walk(function) if _does_something(node))
    return {ast.unparse(node).partition("\n")[0]: node.lineno for node in nodes}


def is_untouched(fields: dict[str, Any], raised: bool) -> bool:
    """Probe: say whether the function is still a stub. `raised` means that it reached a TODO."""
    driver = Driver(**fields)
    path = str(loading.load(driver.module).__file__)
    function = definition(_parsed(path, Path(path).read_bytes()), driver.function)
    if function is None:
        return False
    if raised:
        return statements(function).keys() <= set(driver.given)

    inside, regions = 0, set()
    for line in range(function.lineno, function.end_lineno + 9):
        text = loading.place(path, line)[2]
        if line > function.end_lineno and text[:1] not in "#":
            break
        if text.startswith("#") and "END OF YOUR CODE" in text:
            regions |= set(range(inside or line, line))
            inside = 0
        elif text.startswith("#") and "TODO" in text:
            inside = inside or line
    if regions:
        return not regions & {node.lineno for node in ast.walk(function) if _does_something(node)}
    return not any(map(_computes, ast.walk(ast.Module(function.body, []))))


@lru_cache(16)
def _parsed(path: str, source: bytes) -> ast.Module:
    """Parse each version of a file once: a search for a line asks after every edit that crashes."""
    return loading.parse(path)


def _does_something(node: ast.AST) -> TypeGuard[ast.stmt]:
    match node:
        case ast.Pass() | ast.Raise() | ast.FunctionDef() | ast.Expr(ast.Constant()):
            return False
    return isinstance(node, ast.stmt)


def _computes(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
            return name not in SETTING_UP
        case ast.BinOp() | ast.AugAssign() | ast.UnaryOp(ast.USub()):
            return True
    return False
