"""Load CIFAR-10, split it, and prepare it for a linear classifier."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from .batch_files import (
    CLASSES,
    PIXELS,
    DataError,
    batch_size,
    data_folder,
    find_batches,
    has_data,
    is_stand_in,
    read_batch,
)

__all__ = [
    "CLASSES",
    "Data",
    "DataError",
    "Images",
    "as_pictures",
    "data_folder",
    "has_data",
    "load_CIFAR10",
    "load_images",
    "load_prepared",
    "prepare",
    "read_images",
]

NUM_VAL = 1_000  # the last of the training images are held out for validation
NUM_DEV = 500  # the first few double as a small set for trying out code
PIECES = 4  # of a batch, copied side by side
STAND_IN_NOTE = "These are generated stand-in images, not CIFAR-10."


@dataclass(frozen=True, eq=False)
class Images:
    """The three splits as stored: uint8 rows of 3,072 pixels, and a label for each."""

    train: np.ndarray
    train_labels: np.ndarray
    val: np.ndarray
    val_labels: np.ndarray
    test: np.ndarray
    test_labels: np.ndarray
    mean: np.ndarray  # (3072,) float32, of the training split alone
    stand_in: bool


@dataclass(frozen=True, eq=False)
class Data:
    """The splits ready for training: each X is float32 (n, 3073), each y is (n,)."""

    X_train: np.ndarray
    y_train: np.ndarray
    X_val: np.ndarray
    y_val: np.ndarray
    X_dev: np.ndarray
    y_dev: np.ndarray
    test_batch: Path
    y_test: np.ndarray
    mean: np.ndarray
    stand_in: bool

    @cached_property
    def X_test(self) -> np.ndarray:
        """Read at first use, since it takes 123 MB and is wanted only at the very end."""
        return prepare(read_batch(self.test_batch)[0], self.mean)


def prepare(rows: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Turn uint8 rows (n, 3072) into float32 (n, 3073): less the mean, with a 1 at the end."""
    X = np.empty((len(rows), PIXELS + 1), np.float32)
    X[:, :PIXELS] = rows
    X[:, PIXELS] = 1
    return _centre(X, mean)


def as_pictures(rows: np.ndarray) -> np.ndarray:
    """View rows (n, 3072) as pictures (n, 32, 32, 3). A bias column is left out."""
    return rows[:, :PIXELS].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)


def read_images(folder: str | Path) -> Images:
    """Read the data in `folder` in its compact form, 185 MB in all."""
    *training, testing = _batches(folder)
    rows, labels = _stack(training, np.uint8, PIXELS)
    test, test_labels = read_batch(testing)
    return Images(
        train=rows[:-NUM_VAL],
        train_labels=labels[:-NUM_VAL],
        val=rows[-NUM_VAL:],
        val_labels=labels[-NUM_VAL:],
        test=np.ascontiguousarray(test),
        test_labels=test_labels,
        mean=_mean_image(rows[:-NUM_VAL]),
        stand_in=is_stand_in(testing),
    )


def load_images(folder: str | Path | None = None) -> Images:
    """Load the images as they are stored, for a notebook, downloading them if they are missing."""
    images = read_images(_downloaded(folder))
    if images.stand_in:
        print(STAND_IN_NOTE)
    return images


def load_prepared(folder: str | Path | None = None) -> Data:
    """Load the data for a notebook, downloading it first if it is missing."""
    *training, testing = _batches(_downloaded(folder))
    y_test = read_batch(testing)[1]
    X, y = _stack(training, np.float32, PIXELS + 1)
    X[:, PIXELS] = 1
    mean = _mean_image(X[:-NUM_VAL])
    _centre(X, mean)
    if is_stand_in(testing):
        print(STAND_IN_NOTE)
    return Data(
        X_train=X[:-NUM_VAL],
        y_train=y[:-NUM_VAL],
        X_val=X[-NUM_VAL:],
        y_val=y[-NUM_VAL:],
        X_dev=X[:NUM_DEV].copy(),
        y_dev=y[:NUM_DEV].copy(),
        test_batch=testing.resolve(),
        y_test=y_test,
        mean=mean,
        stand_in=is_stand_in(testing),
    )


def load_CIFAR10(root: str | Path) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return X_train, y_train, X_test, y_test. Each X is float32 (n, 32, 32, 3), from 0 to 255."""
    *training, testing = _batches(root)
    train, y_train = _stack(training, np.uint8, PIXELS)
    test, y_test = read_batch(testing)
    X_train, X_test = (as_pictures(rows).astype(np.float32, order="C") for rows in (train, test))
    return X_train, y_train, X_test, y_test


def _downloaded(folder: str | Path | None) -> Path:
    folder = Path(folder or data_folder())
    if not has_data(folder):
        from .download import download  # here, because importing requests is slow

        download(folder)
    return folder


def _batches(folder: str | Path) -> list[Path]:
    batches = find_batches(folder)
    if not batches:
        raise DataError(
            f"There is no complete copy of CIFAR-10 in {folder}.\n"
            "Fetch it with: python datasets/get_cifar10.py\n"
            "If you have it elsewhere, set CS231N_DATA to that folder."
        )
    return batches


def _stack(batches: list[Path], dtype: type, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Read the batches one at a time into one array, so that no second copy is ever held."""
    size = batch_size(batches[0])
    rows: np.ndarray = np.empty((len(batches), size, width), dtype)
    labels = np.empty((len(batches), size), np.int64)
    # Most of the time goes in the system's providing fresh memory, which several cores can share.
    with ThreadPoolExecutor(PIECES) as threads:
        for index, batch in enumerate(batches):
            pixels, labels[index] = read_batch(batch)
            places = np.array_split(rows[index, :, :PIXELS], PIECES)
            list(threads.map(np.copyto, places, np.array_split(pixels, PIECES)))
            del pixels  # before the next batch is read
    return rows.reshape(-1, width), labels.ravel()


def _mean_image(rows: np.ndarray) -> np.ndarray:
    # The sums are exact: 49,000 * 255 is below 2 ** 24, where float32 starts to skip integers.
    return rows.sum(axis=0, dtype=np.float32)[:PIXELS] / np.float32(len(rows))


def _centre(X: np.ndarray, mean: np.ndarray) -> np.ndarray:
    # Whole rows are quicker to work on than a slice that leaves out the bias.
    X -= np.append(mean, np.float32(0))
    return X
