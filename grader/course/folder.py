"""A course's folder: where things are in it, and its configuration."""

import json
import logging
import os
import shlex
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import BasePlugin
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import URL
from traitlets import TraitError
from traitlets.config import Config, PyFileConfigLoader

from cs231n.batch_files import data_folder, find_batches, is_stand_in
from grader import ASSIGNMENT, IN_CONTAINER
from grader.errors import GraderError

from .policy import Policy

CONFIG = "nbgrader_config.py"
CONTAINER_DATA = "/data"  # where `grader grade --container` mounts the images
IDENTITY = "course.json"  # the format's version, and the secret seed of the cases
FORMAT = 2


@dataclass(frozen=True)
class Course:
    root: Path
    config: Config
    policy: Policy
    nbgrader: CourseDirectory
    late_plugin: BasePlugin
    seed: str
    simulated: bool  # a demonstration, which alone may be graded on the stand-in images

    @classmethod
    def open(cls, folder: Path) -> "Course":
        root = folder.resolve()
        if not (root / IDENTITY).is_file() or not (root / CONFIG).is_file():
            raise GraderError(
                f"{folder} is not a course: it needs both {IDENTITY} and {CONFIG}.\n"
                "Check the path, or make a course with: grader init COURSE"
            )
        try:
            identity = json.loads((root / IDENTITY).read_bytes())
            version, seed = int(identity["format"]), identity["seed"]
        except (ValueError, LookupError, TypeError):
            raise GraderError(f"{root / IDENTITY} is damaged. Restore it from a backup.") from None
        if version > FORMAT:
            raise GraderError(f"{folder} was made by a newer grader. Upgrade this one.")
        course = cls(root, *_configuration(root), seed, identity.get("simulated", False))
        if version < FORMAT:
            from .migrate import upgrade  # which needs this module

            upgrade(course)
        return course

    @property
    def source(self) -> Path:
        return self.root / "source" / ASSIGNMENT

    @property
    def release(self) -> Path:
        return self.root / "release" / ASSIGNMENT

    @property
    def archive(self) -> Path:
        """The release as one file, which is what students are given."""
        return self.root / f"{ASSIGNMENT}.zip"

    def folder(self, step: str, student: str) -> Path:
        """Return a student's folder under submitted, autograded or feedback."""
        return self.root / step / student / ASSIGNMENT

    def submitters(self) -> list[str]:
        """Return the id of everyone who has more in submitted/ than other assignments' folders."""
        others = {path.name for path in self.source.parent.glob("*/")} - {ASSIGNMENT}
        folders = (path for path in self.root.glob("submitted/[!.]*") if path.is_dir())
        return sorted(f.name for f in folders if any(one.name not in others for one in f.iterdir()))

    def submission(self, student: str) -> Path:
        """Return the student's work, which someone may have put one folder too high."""
        folder = self.folder("submitted", student)
        if not os.path.lexists(folder):
            return folder.parent
        for stray in folder.parent.iterdir():
            if stray.suffix.lower() in (".zip", ".py", ".ipynb") and stray.name[0] != ".":
                raise GraderError(
                    f"{stray.name} lies beside its {ASSIGNMENT} folder. Move it in, or away."
                )
        return folder

    def data_places(self) -> list[Path]:
        """Return where CIFAR-10 may be, starting with where a download goes."""
        if IN_CONTAINER:
            return [Path(CONTAINER_DATA)]
        if self.policy.data:
            return [self.root / Path(self.policy.data).expanduser()]
        return [self.root / "datasets", data_folder()]

    def data(self) -> tuple[Path, bool]:
        """Return the folder of images to grade on, and whether they are the stand-in."""
        places = self.data_places()
        for place in places:
            if (batches := find_batches(place)) and (self.simulated or not is_stand_in(batches[0])):
                return place.resolve(), is_stand_in(batches[0])
        raise GraderError(
            f"Grading needs the real CIFAR-10, and it is not in {places[0]}.\n"
            f"Fetch it with: grader download {shlex.quote(str(self.root))}\n"
            "If you have it already, set CS231N_DATA to its folder."
        )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Let one command at a time change the course. The lock dies with its process."""
        # The command that started the container holds the course's own lock.
        lock = FileLock(
            "/private/.lock" if IN_CONTAINER else self.root / ".lock", is_singleton=True
        )
        try:
            lock.acquire(blocking=False)
        except Timeout:
            print("Waiting for another grader command on this course to end.", file=sys.stderr)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()


def gradebook_url(root: str) -> str:
    """nbgrader pastes the path into a URL, where a ? ends it and a % begins an escape."""
    path = Path(root, "gradebook.db").absolute()
    if not set("?%") & set(str(path)):
        return f"sqlite:///{path}"
    return URL.create("sqlite", database=path.as_uri(), query={"uri": "true"}).render_as_string()


def _configuration(root: Path) -> tuple[Config, Policy, CourseDirectory, BasePlugin]:
    try:
        config = PyFileConfigLoader(CONFIG, str(root)).load_config()
        known = Policy.class_trait_names(config=True)
        if unknown := sorted(set(config.Policy) - set(known)):
            raise TraitError(f"There is no c.Policy.{unknown[0]}; there are {', '.join(known)}.")
        policy, directory = Policy(config=config), CourseDirectory(config=config)
        late_plugin = _late_plugin(root, config)
    except Exception as error:  # it is the instructor's Python, and can raise anything
        lines = [
            f.lineno for f in traceback.extract_tb(error.__traceback__) if CONFIG in f.filename
        ]
        where = f", line {lines[-1]}" if lines else ""
        raise GraderError(f"{root / CONFIG}{where}: {error}\nCorrect it, and try again.") from error
    directory.root = str(root)
    stray = Path(str(root).partition("?")[0])
    if stray.is_file() and not (root / "gradebook.db").exists() and (root / "release").exists():
        raise GraderError(
            f"Because of the ? in its path, this course's gradebook was kept in {stray}.\n"
            f"Move that file to {root / 'gradebook.db'}, and try again."
        )
    for step in ("source", "release", "submitted", "autograded", "feedback"):
        path = directory.format_path(getattr(directory, f"{step}_directory"), "id", ASSIGNMENT)
        if Path(path) != root / step / "id" / ASSIGNMENT:
            raise GraderError(f"{root / CONFIG} moves the {step} folder. Keep nbgrader's default.")
    return config, policy, directory, late_plugin


def _late_plugin(root: Path, config: Config) -> BasePlugin:
    sys.path.insert(0, str(root))  # nbgrader's commands find a plug-in in the course's folder
    try:
        plugin = AssignLatePenalties(config=config).plugin_class
    finally:
        sys.path.remove(str(root))
    return plugin(config=config, log=logging.getLogger(__name__))
