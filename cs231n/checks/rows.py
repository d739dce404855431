"""The images as a tuned model's trainer gets them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..data_utils import Images, as_pictures, prepare
from .driving import Code, resolve
from .frozen import TunedModel

Split = tuple[Any, np.ndarray]  # X and y


@dataclass(frozen=True, eq=False)
class Centred:
    """Stands for `pixels - mean`. Each batch is an ordinary array."""

    pixels: np.ndarray
    mean: np.ndarray
    dtype = np.dtype(np.float32)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.pixels.shape

    def __len__(self) -> int:
        return len(self.pixels)

    def __getitem__(self, chosen: Any) -> np.ndarray:
        batch = self.pixels[chosen].astype(np.float32)
        batch -= self.mean
        return batch


def at_home(pixels: np.ndarray, mean: np.ndarray, bias: bool) -> Any:
    """Return float32 rows, less the mean image. Grading's rows with a bias take less memory."""
    return prepare(pixels, mean) if bias else Centred(pixels, mean)


def splits(
    model: TunedModel, images: Images, held_out: str, rows: Callable[..., Any] = at_home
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
        make = at_home if model.examples else rows
        X, other_X = (make(each, images.mean, model.bias) for each in (pixels, other_pixels))
    return (X, y), (other_X, other_y)
