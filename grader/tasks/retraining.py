"""Measure a student's settings with the solution's code, on images that the class shares."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from cs231n.checks import loading, rows
from cs231n.checks.frozen import Exercise
from cs231n.checks.tuning import Outcome, Settings, measure
from cs231n.data_utils import DataError, Images, read_images
from grader.errors import GraderError

from . import uint8_images
from .catalogue import Catalogue, explained


class Retrainer:
    def __init__(
        self, catalogue: Catalogue, folder: Path, earlier: Iterable[Mapping[str, Outcome]] = ()
    ) -> None:
        self._catalogue, self._folder = catalogue, folder
        self._known = {
            _key(name, one.settings, one.scale): one
            for tuned in earlier
            for name, one in tuned.items()
        }
        self._declared = {a.name: a for file in catalogue.files.values() for a in file.assigned}
        self._images: Images | None = None
        self._splits: dict[str, tuple[rows.Split, rows.Split]] = {}

    def load(self, exercises: Iterable[Exercise]) -> Images:
        """Read and prepare the images. Done before a fork, that leaves one copy for all."""
        try:
            images = self._images = self._images or read_images(self._folder)
        except DataError as error:
            cause = str(error).partition("\n")[0]  # the rest is advice for a student
            raise GraderError(
                f"{cause}\nReplace that file, or delete it and run: grader download COURSE"
            ) from error
        for one in exercises:
            if one.tuned and one.name not in self._splits:
                with loading.using(self._catalogue.solved.modules):
                    self._splits[one.name] = rows.splits(
                        one.tuned, images, "test", uint8_images.rows
                    )
        return images

    def __call__(
        self, exercise: Exercise, settings: Settings, scale: Sequence[float] | None = None
    ) -> Outcome:
        model, declared = exercise.tuned, self._declared[exercise.name]
        assert model and declared.tuning
        stand_in = self.load([exercise]).stand_in
        scale = scale or (model.stand_in_scale if stand_in else model.scale)
        if (key := _key(exercise.name, settings, scale)) not in self._known:
            solved = self._catalogue.solved
            with (
                explained(declared.line),
                loading.using(solved.modules),
                solved.edited(declared.tuning.train, [declared.tuning.shortcuts]),
            ):
                outcome = measure(model, settings, scale, *self._splits[exercise.name])
            self._known[key] = replace(outcome, stand_in=stand_in)
        return self._known[key]


def _key(exercise: str, settings: Settings, scale: Sequence[float]) -> tuple[object, ...]:
    return exercise, *sorted(settings.items()), *scale
