"""Stored images that act, in a matrix product, as their prepared float32 rows.

This lets the solution's own `train` run on a quarter of the memory, at about twice the speed.
The mean image is never taken from the pixels: it goes through each product as one more row.
And the pixels are laid out in tiles that fit the processor's cache.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from cs231n.checks.rows import Centred

TILE_ROWS, TILE_COLUMNS = 256, 64


def rows(pixels: np.ndarray, mean: np.ndarray, bias: bool) -> Any:
    """Return rows of which a trainer can take batches, in place of one large float32 array."""
    return Compact(pixels, mean) if bias else Centred(pixels, mean)


@dataclass(frozen=True, eq=False)
class Compact:
    """Stands for `prepare(pixels, mean)`. Index it to get a batch."""

    pixels: np.ndarray  # contiguous, or `take` would copy them all for each batch
    mean: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.pixels), len(self.mean) + 1

    def __len__(self) -> int:
        return len(self.pixels)

    def __getitem__(self, rows: Any) -> "Batch":
        chosen = np.arange(len(self.pixels))[rows] if isinstance(rows, slice) else rows
        return Batch(self, chosen, _slab(self, chosen))


@dataclass(frozen=True, eq=False)
class Batch:
    """Supports `len(X)`, `X @ W` and `X.T @ dscores`."""

    images: Compact
    chosen: np.ndarray
    first_slab: np.ndarray  # for most batches the only one, which both products use

    def __len__(self) -> int:
        return len(self.chosen)

    def __matmul__(self, W: np.ndarray) -> np.ndarray:
        weights = W[:-1].reshape(-1, TILE_COLUMNS, W.shape[1])
        products = ((tiles @ weights).sum(axis=0) for _, tiles in self.slabs())
        scores = np.concatenate([rows[:-1] + (W[-1] - rows[-1]) for rows in products])
        return np.asfortranarray(scores)  # numpy is slow to reduce many short rows

    @property
    def T(self) -> "Transposed":
        return Transposed(self)

    def slabs(self) -> Iterator[tuple[int, np.ndarray]]:
        """Yield the rows a few hundred at a time, so that no batch size needs much memory."""
        yield 0, self.first_slab
        for start in range(TILE_ROWS, len(self), TILE_ROWS):
            yield start, _slab(self.images, self.chosen[start:])


def _slab(images: Compact, chosen: np.ndarray) -> np.ndarray:
    """Return the first of the chosen rows, and then the mean image, as (tile, row, column)."""
    rows = images.pixels.take(chosen[:TILE_ROWS], axis=0)
    mean = images.mean.reshape(-1, TILE_COLUMNS)
    tiles = np.empty((len(mean), len(rows) + 1, TILE_COLUMNS), np.float32)
    tiles[:, :-1] = rows.reshape(len(rows), *mean.shape).swapaxes(0, 1)
    tiles[:, -1] = mean
    return tiles


@dataclass(frozen=True, eq=False)
class Transposed:
    batch: Batch

    def __matmul__(self, dscores: np.ndarray) -> np.ndarray:
        dW = reduce(np.add, self._products(dscores))
        return np.concatenate([dW.reshape(-1, dscores.shape[1]), dscores.sum(axis=0)[None]])

    def _products(self, dscores: np.ndarray) -> Iterator[np.ndarray]:
        for start, tiles in self.batch.slabs():
            shares = dscores[start : start + TILE_ROWS]
            shares = np.concatenate([shares, -shares.sum(axis=0)[None]])
            yield tiles.swapaxes(1, 2) @ np.ascontiguousarray(shares)
