"""The thousand or so small edits that might undo a slip in a function, the likeliest first."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from .expression_edits import (
    DROP,
    FACTOR,
    OPERATORS,
    STATEMENT,
    TOKEN,
    WRAP,
    additions_to,
    altered,
    changes_to,
    is_self,
)

Change = tuple[Any, Any, Any]  # a node and a field's name, or a list and an index; then the value


@dataclass(frozen=True)
class Edit:
    rank: int
    line: int
    changes: list[Change]

    @contextmanager
    def applied(self) -> Iterator[None]:
        before = [(holder, key, _get(holder, key)) for holder, key, _ in self.changes]
        try:
            for holder, key, value in self.changes:
                _set(holder, key, _expanded(value, _get(holder, key)))
            yield
        finally:
            for change in reversed(before):
                _set(*change)


def _get(holder: Any, key: Any) -> Any:
    return holder[key] if isinstance(holder, list) else getattr(holder, key)


def _set(holder: Any, key: Any, value: Any) -> None:
    if isinstance(holder, list):
        holder[key] = value
    else:
        setattr(holder, key, value)


def _expanded(value: Any, old: Any) -> Any:
    """An expression may be given as text, with {} for the old one. Most are never needed."""
    if isinstance(value, str) and isinstance(old, ast.expr):
        return ast.parse(value.replace("{}", f"({ast.unparse(old)})"), mode="eval").body
    return ast.fix_missing_locations(value) if isinstance(value, ast.AST) else value


def nudges(function: ast.FunctionDef) -> Iterator[Edit]:
    """Yield an edit that enlarges each term of each assignment and return."""

    def terms(holder: Any, key: Any) -> Iterator[Edit]:
        match node := _get(holder, key):
            case ast.BinOp(_, ast.Add() | ast.Sub()):
                yield from (*terms(node, "left"), *terms(node, "right"))
            case ast.Tuple(items):
                yield from (edit for at in range(len(items)) for edit in terms(items, at))
            case ast.expr() if not (returned and isinstance(node, ast.Name)):
                yield Edit(FACTOR, node.lineno, [(holder, key, "{} * 1.5")])

    for statement in ast.walk(function):
        returned = isinstance(statement, ast.Return)  # a name that is returned was made earlier
        if isinstance(statement, ast.Assign | ast.AugAssign | ast.Return):
            yield from terms(statement, "value")


def edits_of(function: ast.FunctionDef, shapes: Mapping[str, tuple[int, ...]]) -> list[Edit]:
    """`shapes` has those of the driver's arguments, which the function's may share a name with."""
    body = ast.Module(function.body, [])
    nodes = list(ast.walk(body))
    stored = (n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
    arguments = [one.arg for one in function.args.args if one.arg != "self"]
    names = list(dict.fromkeys([*arguments, *stored]))
    axes = {
        length: f"{name}.shape[{axis}]"
        for name in arguments
        for axis, length in enumerate(shapes.get(name, ()))
    }
    sizes = [*_sizes(nodes), *(axes.values() or (f"len({name})" for name in arguments[:3]))]
    keys = {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}
    attributes = {n.attr for n in nodes if isinstance(n, ast.Attribute) and is_self(n.value)}

    read = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    idle = {*names} - read - {*sizes}
    picks = [ast.unparse(node) for node in nodes if isinstance(node, ast.Subscript)]
    picks = [pick for pick in dict.fromkeys(picks) if ".shape" not in pick]

    found = list(_numbers_together(nodes, sizes))
    for parent in [function, *nodes[1:]]:
        for holder, key, node in _children(parent):
            if isinstance(node, ast.expr) and parent is not function:
                loaded = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
                called = getattr(parent, "func", None) is node
                options = [*changes_to(node, names, sizes, keys, attributes, called)]
                options += additions_to(node, parent, names, sizes) if loaded and not called else ()
                if loaded and not called and _may_be_a_pick(node, parent, names):
                    options += ((WRAP, pick) for pick in picks)
                for rank, new in options:
                    # A name that is set and never read was probably meant to be.
                    revives = idle & {getattr(one, "id", one) for one in (node, new)}
                    found.append(
                        Edit(TOKEN if revives else rank, node.lineno, [(holder, key, new)])
                    )
        for field in ("body", "orelse"):
            if isinstance(getattr(parent, field, None), list):
                found += _statements(parent, field)
    return found


def _children(node: ast.AST) -> Iterator[tuple[Any, Any, Any]]:
    for field, value in ast.iter_fields(node):
        if isinstance(value, list):
            yield from ((value, at, item) for at, item in enumerate(value))
        else:
            yield node, field, value


def _may_be_a_pick(node: ast.expr, parent: ast.AST, names: list[str]) -> bool:
    """Say whether an entry of an array, such as y[i], could stand here."""
    compared = isinstance(parent, ast.Compare) and getattr(node, "id", "") in names
    return compared or isinstance(node, ast.Subscript) or "max" in ast.unparse(node)[-5:]


def _sizes(nodes: list[ast.AST]) -> Iterator[str]:
    """Yield the names that are given a length, such as N in `N, D = X.shape`."""
    for node in nodes:
        if isinstance(node, ast.Assign):
            text = ast.unparse(node.value)
            if "(" not in text.replace("len(", "") and (".shape" in text or "len(" in text):
                yield from (n.id for n in ast.walk(node.targets[0]) if isinstance(n, ast.Name))


def _numbers_together(nodes: list[ast.AST], sizes: list[str]) -> Iterator[Edit]:
    """A size that is typed in is often typed more than once."""
    places = defaultdict(list)
    for holder, key, node in (child for parent in nodes for child in _children(parent)):
        if (
            isinstance(node, ast.Constant)
            and isinstance(node.value, int | float)
            and node.value > 2
        ):
            places[node.value].append((holder, key, node.lineno))
    for same in (same for same in places.values() if len(same) > 1):
        line = min(line for *_, line in same)
        yield from (Edit(TOKEN, line, [(h, key, size) for h, key, _ in same]) for size in sizes)


def _statements(parent: Any, field: str) -> Iterator[Edit]:
    """Yield the edits of a block: change a statement's kind, drop it, or move it."""
    block: list[Any] = getattr(parent, field)

    def edit(rank: int, line: ast.stmt, new: list[Any], *more: Change) -> Edit:
        return Edit(rank, line.lineno, [(parent, field, new or [_pass(line)]), *more])

    for at, statement in enumerate(block):
        before, after = block[:at], block[at + 1 :]
        for other in _other_kinds(statement):
            yield edit(TOKEN, statement, [*before, ast.copy_location(other, statement), *after])
        if not isinstance(statement, ast.For | ast.While):
            yield edit(DROP, statement, before + after)
        for distance in range(1, min(len(after), 3) + 1):  # it comes too early
            moved = [*after[:distance], statement, *after[distance:]]
            yield edit(DROP, statement, before + moved)
        inner = statement.body if isinstance(statement, ast.For | ast.While | ast.If) else []
        for count in range(1, min(len(inner), 5)):  # the last lines are indented too far
            new = [*before, statement, *inner[-count:], *after]
            yield edit(STATEMENT, inner[-count], new, (statement, "body", inner[:-count]))
        if inner:
            for count in range(1, min(len(after), 4) + 1):  # the next lines are not indented
                new = [*before, statement, *after[count:]]
                yield edit(STATEMENT, after[0], new, (statement, "body", inner + after[:count]))
            for one in before[-3:]:  # something is set once, but should be in each pass
                yield edit(DROP, one, block, (statement, "body", [one, *inner]))
            for one in inner[:2]:  # or the other way round
                rest = [other for other in inner if other is not one] or [_pass(one)]
                yield edit(DROP, one, [*before, one, statement, *after], (statement, "body", rest))


def _pass(like: ast.stmt) -> ast.stmt:
    return ast.copy_location(ast.Pass(), like)


def _other_kinds(statement: ast.stmt) -> Iterator[ast.stmt]:
    match statement:
        case ast.Assign([target], value) if not isinstance(target, ast.Tuple):
            yield from (ast.AugAssign(target, op(), value) for op in (ast.Add, ast.Sub))  # type: ignore
        case ast.AugAssign(target, operator, value):
            yield from (altered(statement, op=op()) for op in OPERATORS.get(type(operator), ())[:3])
            yield ast.Assign([target], value)
            anew = ast.copy_location(
                ast.BinOp(altered(target, ctx=ast.Load()), operator, value), value
            )
            yield ast.Assign([target], anew)
        case ast.Expr(
            ast.BinOp(ast.Name() | ast.Attribute() | ast.Subscript() as target, op, value)
        ):
            yield ast.AugAssign(altered(target, ctx=ast.Store()), op, value)
        case ast.Expr(ast.Call(ast.Attribute(ast.Name() as target)) as value):
            yield ast.Assign([altered(target, ctx=ast.Store())], value)
        case ast.Break():
            yield ast.Continue()
