"""Find what works with the student's Python and numpy, but not with the course's."""

import ast
import io
import sys
import tokenize
from collections.abc import Iterator

from ..checks.copies import parsed
from .originals import Originals

# Those of the names in numpy's guide to version 2 that a solution is likely to use.
GONE_IN_NUMPY_2 = {
    *("mat", "float_", "complex_", "longfloat", "string_", "unicode_", "asfarray", "math"),
    *("Inf", "Infinity", "infty", "NINF", "PINF", "NaN", "NAN", "NZERO", "PZERO"),
    *("product", "cumproduct", "round_", "alltrue", "sometrue", "msort", "cast"),
}


def differences(path: str, source: bytes, course: Originals) -> Iterator[str]:
    if not (tree := parsed(source)):
        return  # the checks have said so
    major, minor = course.python
    if line := _newer_syntax(source, (major, minor)):
        yield f"{path}, line {line}: the course's Python {major}.{minor} cannot read this line"
    for node in ast.walk(tree) if course.numpy >= 2 else ():
        match node:
            case ast.Attribute(ast.Name("np" | "numpy"), name) if name in GONE_IN_NUMPY_2:
                yield f"{path}, line {node.lineno}: the course's numpy has no np.{name}"


def _newer_syntax(source: bytes, version: tuple[int, int]) -> int | None:
    """Return the first line that an older Python would reject."""
    if version >= sys.version_info[:2]:
        return None
    try:
        ast.parse(source, feature_version=version)
    except SyntaxError as error:
        return error.lineno
    # That does not cover f"{d["key"]}": before 3.12, an f-string ended at its own kind of quote.
    quotes: list[str] = []
    for token in tokenize.tokenize(io.BytesIO(source).readline) if version < (3, 12) else ():
        kind = tokenize.tok_name[token.type]
        if kind in ("STRING", "FSTRING_START"):
            if quotes and ("\\" in token.string or any(q in token.string for q in quotes)):
                return token.start[0]
            quotes += [token.string.lstrip("fFrR")] * (kind == "FSTRING_START")
        elif kind == "FSTRING_END":
            quotes.pop()
        elif kind == "NL" and any(len(quote) == 1 for quote in quotes):
            return token.start[0]
    return None
