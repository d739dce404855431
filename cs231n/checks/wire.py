"""Plain data: JSON with numeric arrays. Nothing else passes between a student's code and the judge.

Decoding runs no code, so it is safe on bytes that a stranger wrote.
"""

import base64
import json
import numbers
from typing import Any

import numpy as np

MAX_ITEMS = 100_000


def flatten(value: Any, depth: int = 6) -> Any:
    """Copy what a student's function returned as plain data. Any other object becomes its name."""
    if value is None or isinstance(value, bool | int):
        return value if value is None or abs(value) < 2**62 else "int"
    if isinstance(value, float):
        return float(value)
    if isinstance(value, str):
        return value[:200]
    if isinstance(value, np.ndarray | np.generic) and value.size <= MAX_ITEMS:
        array = np.asarray(value)
        if array.dtype.kind in "biuf":
            return array.astype(np.float64 if array.dtype.kind == "f" else np.int64)
        return flatten(array.tolist(), depth)
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, list | tuple | range) and depth and len(value) <= MAX_ITEMS:
        return [flatten(item, depth - 1) for item in value]
    if isinstance(value, dict) and depth and len(value) <= MAX_ITEMS:
        return {str(key): flatten(item, depth - 1) for key, item in value.items()}
    return type(value).__name__


def encode(value: Any, indent: int | None = None) -> bytes:
    """Serialize None, numbers, strings, arrays, and lists or string-keyed dicts of them."""
    return json.dumps(value, default=_pack, indent=indent).encode()


def decode(data: bytes) -> Any:
    """Undo `encode`, with lists for tuples. Raise ValueError on anything malformed."""
    try:
        return json.loads(data, object_hook=_unpack)
    except (TypeError, KeyError, OverflowError, RecursionError) as error:
        raise ValueError("not plain data") from error


_DTYPES = ("|b1", "|u1", "<i4", "<i8", "<f4", "<f8")


def _pack(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray) or value.dtype.str not in _DTYPES:
        raise TypeError(f"{type(value).__name__} is not plain data")
    content = base64.b64encode(value.tobytes()).decode()
    return {"__array__": content, "dtype": value.dtype.str, "shape": value.shape}


def _unpack(fields: dict[str, Any]) -> Any:
    if "__array__" not in fields:
        return fields
    if fields["dtype"] not in _DTYPES:
        raise ValueError("not a numeric array")
    content = bytearray(base64.b64decode(fields["__array__"]))
    return np.frombuffer(content, fields["dtype"]).reshape(fields["shape"])
