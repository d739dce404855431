"""What an expression in a student's code may have been meant to be, and how likely each is."""

import ast
import copy
from collections.abc import Iterator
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


def is_self(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id == "self"


def altered(node: Any, **fields: Any) -> Any:
    new = copy.copy(node)
    vars(new).update(fields)
    return new


def changes_to(
    node: ast.expr, names: list[str], sizes: list[str], keys: set[str], own: set[str], called: bool
) -> Iterator[tuple[int, Any]]:
    """Yield what an expression may have been meant to be."""
    if (inner := _inside(node)) and (innermost := _inside(inner)):  # such as sum(x) ** 2
        yield TOKEN, _around(inner, _around(node, innermost))
    match node:
        case ast.BinOp(left, operator, right):
            yield from ((TOKEN, altered(node, op=op())) for op in OPERATORS.get(type(operator), ()))
            yield TOKEN, altered(node, left=right, right=left)
            stray = isinstance(right, ast.Constant)
            yield from ((UNDO if stray else DROP, left), (DROP, right))
            if isinstance(left, ast.Call) and (inner := _inside(left)):  # the call closes too early
                yield TOKEN, _around(left, altered(node, left=inner))
            if isinstance(left, ast.BinOp):  # the brackets go the other way
                yield TOKEN, altered(left, right=altered(node, left=left.right))
            if isinstance(right, ast.BinOp):
                yield TOKEN, altered(right, left=altered(node, right=right.left))
        case ast.UnaryOp(_, operand):
            yield UNDO, operand
            yield from ((NAME, name) for name in names if isinstance(operand, ast.Constant))
        case ast.Compare(_, [operator]):
            kinds = (op for op in COMPARISONS if not isinstance(operator, op))
            yield from ((TOKEN, altered(node, ops=[op()])) for op in kinds)
        case ast.BoolOp(operator, operands):
            yield TOKEN, altered(node, op=ast.Or() if isinstance(operator, ast.And) else ast.And())
            yield from ((DROP, operand) for operand in operands)
        case ast.IfExp(_, first, second):
            yield TOKEN, altered(node, body=second, orelse=first)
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
            yield from ((rank[one], altered(node, id=one)) for one in names if one != name)
            if name in sizes and isinstance(node.ctx, ast.Load):
                yield from ((NAME, size) for size in sizes if size not in names)
        case ast.Attribute(value, "T"):
            yield TOKEN, value
        case ast.Attribute(value, name):
            others = sorted(own - {name}) if is_self(value) else _confused_with(name)
            yield from ((TOKEN, altered(node, attr=other)) for other in others)
        case ast.Call(ast.Name("len")):
            yield from ((TOKEN, size) for size in sizes if size not in names)
        case ast.Call():
            yield from _calls(node)
            if isinstance(inner := _inside(node), ast.BinOp):  # it closes too late
                yield TOKEN, altered(inner, left=_around(node, inner.left))
            if getattr(node.func, "attr", "") == "mean":
                total = ast.unparse(altered(node, func=altered(node.func, attr="sum")))
                yield from ((TOKEN, f"{total} / {size}") for size in sizes)
        case ast.Subscript(value, index):
            yield DROP, altered(value, ctx=node.ctx)
            if isinstance(index, ast.Tuple):
                yield TOKEN, altered(node, slice=altered(index, elts=index.elts[::-1]))
            else:
                for size in sizes[:2]:
                    rows = ast.parse(f"np.arange({size})", mode="eval").body
                    yield NAME, altered(node, slice=ast.Tuple([rows, index], ast.Load()))
                yield NAME, altered(node, slice=ast.Tuple([ast.Slice(), index], ast.Load()))
        case ast.Slice(None, None, None):
            yield from ((TOKEN, f"np.arange({size})") for size in sizes)
            yield from ((NAME, name) for name in names)
        case ast.Slice():
            yield from ((TOKEN, altered(node, **{end: None})) for end in ("lower", "upper", "step"))
            yield TOKEN, altered(node, lower=None, upper=getattr(node.upper, "left", None))
            yield TOKEN, altered(node, lower=node.upper, upper=node.lower)
            yield from ((NAME, name) for name in names)
        case ast.Tuple([first, second]) | ast.List([first, second]):
            yield from ((TOKEN, altered(node, elts=[second, first])), (TOKEN, first))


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
        yield TOKEN, altered(node, args=swapped)
    for keyword in keywords:
        yield TOKEN, altered(node, keywords=[one for one in keywords if one is not keyword])
    for one, other in combinations(keywords, 2):
        values = {one: other.value, other: one.value}
        yield (
            TOKEN,
            altered(node, keywords=[altered(k, value=values.get(k, k.value)) for k in keywords]),
        )
    yield from ((DROP, altered(node, args=args[:at] + args[at + 1 :])) for at in range(len(args)))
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
                yield TOKEN, altered(node, args=arrays, keywords=rest + added)


def additions_to(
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
