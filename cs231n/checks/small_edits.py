"""The thousand or so small edits that might undo a slip in a function, the likeliest first."""

import ast
import copy
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

# The order in which edits are tried. Taking out a stray sign or term comes first, since the
# same slip can often be cancelled elsewhere. Those from NEGATE on add to the code.
UNDO, TOKEN, STATEMENT, DROP, NAME, NEGATE, WRAP, FACTOR, MEAN = range(9)

OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub, ast.Mult),
    ast.Sub: (ast.Add, ast.Div, ast.Mult),
    ast.Mult: (ast.Div, ast.Add, ast.Sub, ast.MatMult, ast.Pow),
    ast.Div: (ast.Mult, ast.Sub, ast.FloorDiv),
    ast.FloorDiv: (ast.Div, ast.Mod),
    ast.Mod: (ast.FloorDiv,),
    ast.MatMult: (ast.Mult,),
    ast.Pow: (ast.Mult,),
    ast.BitXor: (ast.Pow,),
}
COMPARISONS = ast.Gt, ast.Lt, ast.GtE, ast.LtE, ast.Eq, ast.NotEq
# Names of functions and methods, in groups of those that are mistaken for each other.
CONFUSED = [
    group.split()
    for group in (
        "sum mean max prod", "max min argmax argmin", "amax amin", "maximum minimum", "exp log",
        "log log2 log10 log1p", "zeros ones", "zeros_like ones_like", "dot multiply outer",
        "add subtract multiply", "softmax log_softmax", "arange permutation",
        "square sqrt abs", "sort argsort", "vstack hstack column_stack", "randn rand", "std var",
        "floor ceil round", "normal uniform", "append extend", "sin cos", "arctan arctan2",
    )
]  # fmt: skip
WRAPPERS = (
    "{}.T", "{}[:, None]", "{}.copy()", "{} + 1", "{} - 1", "1 - {}", "{} ** 2", "{} > 0",
    "np.exp({})", "np.log({})", "np.sqrt({})", "np.sum({})", "np.maximum({}, 0)",
)  # fmt: skip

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
    attributes = {n.attr for n in nodes if isinstance(n, ast.Attribute) and _is_self(n.value)}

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
                options = [*_changed(node, names, sizes, keys, attributes, called)]
                options += _added_to(node, parent, names, sizes) if loaded and not called else ()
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


def _is_self(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id == "self"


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


def _with(node: Any, **fields: Any) -> Any:
    new = copy.copy(node)
    vars(new).update(fields)
    return new


def _changed(
    node: ast.expr, names: list[str], sizes: list[str], keys: set[str], own: set[str], called: bool
) -> Iterator[tuple[int, Any]]:
    """Yield what an expression may have been meant to be."""
    if (inner := _inside(node)) and (innermost := _inside(inner)):  # such as sum(x) ** 2
        yield TOKEN, _around(inner, _around(node, innermost))
    match node:
        case ast.BinOp(left, operator, right):
            yield from ((TOKEN, _with(node, op=op())) for op in OPERATORS.get(type(operator), ()))
            yield TOKEN, _with(node, left=right, right=left)
            stray = isinstance(right, ast.Constant)
            yield from ((UNDO if stray else DROP, left), (DROP, right))
            if isinstance(left, ast.Call) and (inner := _inside(left)):  # the call closes too early
                yield TOKEN, _around(left, _with(node, left=inner))
            if isinstance(left, ast.BinOp):  # the brackets go the other way
                yield TOKEN, _with(left, right=_with(node, left=left.right))
            if isinstance(right, ast.BinOp):
                yield TOKEN, _with(right, left=_with(node, right=right.left))
        case ast.UnaryOp(_, operand):
            yield UNDO, operand
            yield from ((NAME, name) for name in names if isinstance(operand, ast.Constant))
        case ast.Compare(_, [operator]):
            kinds = (op for op in COMPARISONS if not isinstance(operator, op))
            yield from ((TOKEN, _with(node, ops=[op()])) for op in kinds)
        case ast.BoolOp(operator, operands):
            yield TOKEN, _with(node, op=ast.Or() if isinstance(operator, ast.And) else ast.And())
            yield from ((DROP, operand) for operand in operands)
        case ast.IfExp(_, first, second):
            yield TOKEN, _with(node, body=second, orelse=first)
        case ast.Constant(bool(value)):
            yield TOKEN, str(not value)
        case ast.Constant(int(value) | float(value)):
            near = dict.fromkeys(
                [0, 1, 2, -1, value + 1, value - 1, value * 2, value / 2, "-1e300"]
            )
            yield from ((TOKEN, str(other)) for other in near if other != value)
            yield from ((TOKEN if value > 2 else NAME, size) for size in sizes)
            yield from ((NAME, name) for name in names if name not in sizes)
        case ast.Constant(str(value)) if len(value) < 20:
            yield from ((TOKEN, repr(key)) for key in sorted(keys - {value}) if len(key) < 20)
        case ast.Name(name) if called:
            yield from ((TOKEN, other) for other in _confused_with(name))
        case ast.Name(name) if name in names:
            rank = {other: TOKEN if {name, other} <= {*sizes} else NAME for other in names}
            yield from ((rank[one], _with(node, id=one)) for one in names if one != name)
            if name in sizes and isinstance(node.ctx, ast.Load):
                yield from ((NAME, size) for size in sizes if size not in names)
        case ast.Attribute(value, "T"):
            yield TOKEN, value
        case ast.Attribute(value, name):
            others = sorted(own - {name}) if _is_self(value) else _confused_with(name)
            yield from ((TOKEN, _with(node, attr=other)) for other in others)
        case ast.Call(ast.Name("len")):
            yield from ((TOKEN, size) for size in sizes if size not in names)
        case ast.Call():
            yield from _calls(node)
            if isinstance(inner := _inside(node), ast.BinOp):  # it closes too late
                yield TOKEN, _with(inner, left=_around(node, inner.left))
            if getattr(node.func, "attr", "") == "mean":
                total = ast.unparse(_with(node, func=_with(node.func, attr="sum")))
                yield from ((TOKEN, f"{total} / {size}") for size in sizes)
        case ast.Subscript(value, index):
            yield DROP, _with(value, ctx=node.ctx)
            if isinstance(index, ast.Tuple):
                yield TOKEN, _with(node, slice=_with(index, elts=index.elts[::-1]))
            else:
                for size in sizes[:2]:
                    rows = ast.parse(f"np.arange({size})", mode="eval").body
                    yield NAME, _with(node, slice=ast.Tuple([rows, index], ast.Load()))
                yield NAME, _with(node, slice=ast.Tuple([ast.Slice(), index], ast.Load()))
        case ast.Slice(None, None, None):
            yield from ((TOKEN, f"np.arange({size})") for size in sizes)
            yield from ((NAME, name) for name in names)
        case ast.Slice():
            yield from ((TOKEN, _with(node, **{end: None})) for end in ("lower", "upper", "step"))
            yield TOKEN, _with(node, lower=None, upper=getattr(node.upper, "left", None))
            yield TOKEN, _with(node, lower=node.upper, upper=node.lower)
            yield from ((NAME, name) for name in names)
        case ast.Tuple([first, second]) | ast.List([first, second]):
            yield from ((TOKEN, _with(node, elts=[second, first])), (TOKEN, first))


def _inside(node: ast.expr) -> ast.expr | None:
    """Return the one array that a call, or an operation with a number, is applied to."""
    match node:
        case ast.Call(ast.Attribute(ast.Name("np" | "math")) | ast.Name(), [first, *_]):
            return first
        case ast.Call(ast.Attribute(first)) | ast.BinOp(first, _, ast.Constant()):
            return first
        case ast.BinOp(ast.Constant(), _, first) | ast.UnaryOp(_, first):
            return first
    return None


def _around(node: ast.expr, new: ast.expr) -> ast.expr:
    """Return a copy of such an expression, applied to another array."""
    return copy.deepcopy(node, {id(_inside(node)): new})


def _confused_with(name: str) -> list[str]:
    return [other for group in CONFUSED if name in group for other in group if other != name]


def _calls(node: ast.Call) -> Iterator[tuple[int, Any]]:
    args, keywords = node.args, node.keywords
    for first, second in combinations(range(len(args)), 2):
        swapped = list(args)
        swapped[first], swapped[second] = args[second], args[first]
        yield TOKEN, _with(node, args=swapped)
    for keyword in keywords:
        yield TOKEN, _with(node, keywords=[one for one in keywords if one is not keyword])
    for one, other in combinations(keywords, 2):
        values = {one: other.value, other: one.value}
        yield (
            TOKEN,
            _with(node, keywords=[_with(k, value=values.get(k, k.value)) for k in keywords]),
        )
    yield from ((DROP, _with(node, args=args[:at] + args[at + 1 :])) for at in range(len(args)))
    yield from ((DROP, arg) for arg in args[:2])
    if isinstance(node.func, ast.Attribute):
        yield from [(DROP, node.func.value)] * (node.func.attr != "copy")
        if node.func.attr == "reshape":
            yield TOKEN, ast.Attribute(node.func.value, "T", ast.Load())
        if node.func.attr.removeprefix("arg") in ("sum", "mean", "max", "min", "amax", "sort"):
            rest = [one for one in keywords if one.arg not in ("axis", "keepdims")]
            arrays = [arg for arg in args if not isinstance(arg, ast.Constant | ast.UnaryOp)]
            for axis, kept in product(("1", "0", "-1", "axis"), (True, False)):
                added = ast.parse(f"f(axis={axis}, keepdims={kept})").body[0].value.keywords  # type: ignore
                yield TOKEN, _with(node, args=arrays, keywords=rest + added)


def _added_to(
    node: ast.expr, parent: ast.AST, names: list[str], sizes: list[str]
) -> Iterator[tuple[int, str]]:
    """Yield the expression with something around it."""
    modules = isinstance(node, ast.Name) and node.id not in names
    if modules or isinstance(node, ast.Constant | ast.Slice | ast.Tuple | ast.Starred):
        return
    yield from ((WRAP, wrapper) for wrapper in WRAPPERS)
    if isinstance(node, ast.Call | ast.Subscript | ast.BinOp):
        yield from ((WRAP, name) for name in names)
    # A factor goes on a whole term, and not on each of its own factors too.
    in_product = isinstance(parent, ast.BinOp) and not isinstance(parent.op, ast.Add | ast.Sub)
    if not in_product and isinstance(parent, ast.stmt | ast.BinOp | ast.Tuple | ast.Call):
        yield from ((NEGATE, change) for change in ("-{}", "{} * 2", "{} / 2"))
        yield from ((FACTOR, f"{{}} * {name}") for name in dict.fromkeys(sizes + names))
        yield from ((MEAN, f"{{}} / {size}") for size in sizes)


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
            yield from (_with(statement, op=op()) for op in OPERATORS.get(type(operator), ())[:3])
            yield ast.Assign([target], value)
            anew = ast.copy_location(
                ast.BinOp(_with(target, ctx=ast.Load()), operator, value), value
            )
            yield ast.Assign([target], anew)
        case ast.Expr(
            ast.BinOp(ast.Name() | ast.Attribute() | ast.Subscript() as target, op, value)
        ):
            yield ast.AugAssign(_with(target, ctx=ast.Store()), op, value)
        case ast.Expr(ast.Call(ast.Attribute(ast.Name() as target)) as value):
            yield ast.Assign([_with(target, ctx=ast.Store())], value)
        case ast.Break():
            yield ast.Continue()
