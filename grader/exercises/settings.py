"""The final settings: a tiny problem for the student's own code, and the course's retraining."""

from pathlib import Path
from typing import Any

import numpy as np

from cs231n.checks.tuning import SEED, Outcome, Settings, measure
from cs231n.data_utils import DataError, Images, read_images
from grader.errors import GraderError
from grader.lessons.tasks.classifiers.linear_classifier import Softmax

from .uint8_images import Compact


def make_cases(rng: np.random.RandomState) -> dict[str, Any]:
    favourites = rng.permutation(np.arange(12) % 10)
    features = np.arange(240) % 12
    return {"X": np.eye(12)[features], "y": favourites[features], "favourites": favourites}


class Retrainer:
    """Measures settings with the solution's code, and remembers the outcomes."""

    def __init__(self, folder: Path, known: dict[Settings, Outcome]) -> None:
        self._folder, self._known = folder, known
        self._images: Images | None = None

    def load(self) -> Images:
        """Read the images. Done before a fork, that leaves one copy for all to share."""
        try:
            self._images = self._images or read_images(self._folder)
        except DataError as error:
            cause = str(error).partition("\n")[0]  # the rest is advice for a student
            raise GraderError(
                f"{cause}\nReplace that file, or delete it and run: grader download COURSE"
            ) from error
        return self._images

    def __call__(self, settings: Settings) -> Outcome:
        if settings not in self._known:
            images = self.load()
            train = Compact(images.train, images.mean), images.train_labels
            test = Compact(images.test, images.mean), images.test_labels
            measured = measure(Softmax(SEED), train, test, settings)
            self._known[settings] = Outcome(*measured, stand_in=images.stand_in)
        return self._known[settings]
