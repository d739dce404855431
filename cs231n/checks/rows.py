"""The images as a tuned model's trainer gets them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..data_utils import Images, as_pictures, prepare
from .driving import Code, resolve
from .frozen import TunedModel

Split = tuple[Any, np.ndarray]  # X and y


def whole(pixels: np.ndarray, mean: np.ndarray, bias: bool) -> Any:
    """Return float32 rows, less the mean image. Grading has a way that takes less memory."""
    return prepare(pixels, mean) if bias else np.subtract(pixels, mean, dtype=np.float32)


def splits(
    model: TunedModel, images: Images, held_out: str, rows: Callable[..., Any] = whole
) -> tuple[Split, Split]:
    """Return the split to train on, and the one to measure on: "val" or "test"."""
    first = slice(model.examples or None)
    train = images.train[first], images.train_labels[first]
    other = getattr(images, held_out), getattr(images, f"{held_out}_labels")
    (pixels, y), (other_pixels, other_y) = train, train if model.examples else other
    if model.prepare:
        features = resolve(model.trainer.source, model.prepare)
        X, other_X = features(Code(model.trainer), as_pictures(pixels), as_pictures(other_pixels))
    else:
        make = whole if model.examples else rows
        X, other_X = (make(each, images.mean, model.bias) for each in (pixels, other_pixels))
    return (X, y), (other_X, other_y)
