"""Every task that a course can assign: those of the lessons, then those in COURSE/tasks/."""

import hashlib
import importlib
import keyword
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

import cs231n
from cs231n.checks import frozen, probes, wire
from cs231n.checks.compare import arrays_in
from cs231n.checks.frozen import EDGES, INPUTS, LOOPS, Driver, Exercise, Part, TunedModel
from cs231n.checks.interception import as_returned
from grader.errors import GraderError

from . import proof
from .authoring import PACKAGE, Assigned, Task
from .editing import Solutions
from .files import TaskFile
from .freezing import Freezer, reference
from .wrong_answers import Table

LESSONS = Path(__file__).parents[1] / "lessons"
STUDENTS = Path(cs231n.__file__).parent
OWN = "tasks"  # the folder, in a course
PUBLIC_SEED = "public"
# The modules, here and in the judge, that decide what is stored.
FREEZING = "freezing", "wrong_answers", "losses", "loop_errors"
FROZEN = "frozen", "losses", "fitting"
MOST_NUMBERS, MOST_COUNT = 5_000, 500  # in the arguments that a helper is answered for


class Catalogue:
    def __init__(self, lessons: dict[str, TaskFile], own: dict[str, TaskFile]) -> None:
        self.files, self.own = lessons | own, own
        self.solved = Solutions(self.files)
        self.tasks = {task.key: task for file in self.files.values() for task in file.tasks}
        # Each module that students may edit, by its path in a handout.
        self.stubs = {file.place: file.stub.encode() for file in self.files.values()}
        self.solutions = {file.place: file.solution.encode() for file in self.files.values()}
        # The path of each that has a TODO, by the module's name.
        self.task_modules = {
            file.path.stem: file.place for file in self.files.values() if file.stub != file.solution
        }
        self._seeded: dict[str, Lazy] = {}

    @staticmethod
    def of(course: Path | None = None) -> "Catalogue":
        paths = sorted((course / OWN).glob("[!._]*.py")) if course else []
        return _catalogue(tuple((path, path.read_bytes()) for path in paths))

    def path_of(self, exercise: str) -> str:
        """Return the module that an exercise judges; nothing if its work is in the notebook."""
        return self.task_modules.get(self.exercises[exercise].module, "")

    @cached_property
    def digest(self) -> str:
        """Changes whenever the course's own tasks do. It is empty if there are none."""
        texts = [f"{name}\n{file.text}" for name, file in self.own.items()]
        return hashlib.sha256("".join(texts).encode()).hexdigest() if texts else ""

    @cached_property
    def exercises(self) -> dict[str, Exercise]:
        """By the name that `check` takes."""
        found: dict[str, Exercise] = {}
        for file in self.files.values():
            for assigned in self.assigned_in(file):
                if assigned.name in found:
                    raise GraderError(
                        f"{assigned.line}: there is an exercise {assigned.name!r} already. "
                        "Rename the function, or name the exercise with exercise(...)."
                    )
                tuned = _tuned(file, assigned) if assigned.tuning else None
                module = "" if tuned else file.path.stem
                found[assigned.name] = Exercise(
                    assigned.name, assigned.title, module, assigned.parts, assigned.see, tuned
                )
        return found

    def assigned_in(self, file: TaskFile) -> Iterator[Assigned]:
        yield from file.assigned
        placed = {part.task for one in file.assigned if not one.tuning for part in one.parts}
        for task in (task for task in file.tasks if task.key not in placed and not task.label):
            name = task.function.__qualname__
            word = re.sub(r"[\W_]+", "_", name).strip("_")
            yield Assigned(word, name, self._parts(task), task.see, task.line)

    def _parts(self, task: Task) -> list[Part]:
        """Share a task's points evenly among its outputs, its rules and its loops."""
        made = self.on(PUBLIC_SEED, whole=False)[task.key]
        conduct = [*dict.fromkeys(case.aspect for case in made.edges), INPUTS]
        main = list(dict.fromkeys([*made.outputs, *made.rules]))
        parts = [
            task.part(1, "" if name == "result" else name, name, *conduct)
            for name in main
            if name not in (*conduct, LOOPS, EDGES)
        ]
        return parts + [task.part(1, "no loops", LOOPS)] * bool(task.growth)

    def on(self, seed: str, whole: bool = False) -> Mapping[str, frozen.Task]:
        """Return the tasks on a seed's cases. Only `whole` ones have their wrong answers."""

        def freeze(key: str) -> frozen.Task:
            with explained(self.tasks[key].line):
                freezer = Freezer(self.tasks[key], self.solved, seed)
                made = freezer.freeze()
                if whole:
                    made = replace(
                        made, helper_calls=freezer.helper_calls(made), stages=freezer.stages(made)
                    )
                    made = made if made.wrong else replace(made, wrong=Table(freezer, made).whole())
                return made

        return self._seeded.setdefault(f"{seed} {whole}", Lazy(self.tasks, freeze))

    def with_wrong_answers(self, key: str, seed: str, rows: Iterable[int]) -> frozen.Task:
        """Return a task on a seed's cases, with just these rows of the public wrong answers."""
        task = self.tasks[key].like or self.tasks[key]
        public = self.public[task.key].wrong
        assert isinstance(public, frozen.WrongAnswers)
        edits = [public.edits[row] for row in sorted(rows)]
        wrong = Table(Freezer(task, self.solved, seed), self.on(seed)[task.key]).only(edits)
        return replace(self.on(seed)[key], wrong=wrong)

    def flaws(self, file: TaskFile, seed: str) -> Iterator[str]:
        for task in file.tasks:
            with explained(task.line):
                yield from proof.flaws(Freezer(task, self.solved, seed), self.on(seed, whole=True))

    def stored(self, file: TaskFile) -> bytes:
        """Prove a file's tasks on the public cases, and return what a handout holds of them."""
        if flaws := list(self.flaws(file, PUBLIC_SEED)):
            raise GraderError("\n".join([*flaws, "Correct that, and try again."]))
        tasks = {task.key: self.on(PUBLIC_SEED, whole=True)[task.key] for task in file.tasks}
        exercises = {one.name: self.exercises[one.name] for one in self.assigned_in(file)}
        stored = {"digest": self.digest_of(file), "exercises": exercises, "tasks": tasks}
        return wire.encode(frozen.tagged(stored)) + b"\n"

    def digest_of(self, file: TaskFile) -> str:
        """Changes with anything that the stored form of a file's tasks is made from."""
        ours = [Path(__file__).with_name(f"{name}.py") for name in FREEZING]
        ours += [STUDENTS / "checks" / f"{name}.py" for name in FROZEN]
        texts = [one.text for one in self.solved.imported_by(file)]
        return hashlib.sha256("".join([*texts, *map(Path.read_text, ours)]).encode()).hexdigest()

    @cached_property
    def own_files(self) -> dict[str, bytes]:
        """What the course's own tasks add to a handout, beside their stubs."""
        judged = (file for file in self.own.values() if file.tasks or file.assigned)
        return {stored_at(file): self.stored(file) for file in judged}

    @cached_property
    def public(self) -> Mapping[str, frozen.Task]:
        """The tasks just as students have them."""
        return _built_tasks() | frozen.read(self.own_files.values())[1]

    def oracle(self, key: str, args: list[Any]) -> Any:
        """Return a solution's result for arguments that a student chose, if they are small."""
        arrays = list(arrays_in(args))
        counts: list[Any] = [
            one for one in [*args, *arrays] if isinstance(one, int | float | np.ndarray)
        ]
        if sum(one.size for one in arrays) > MOST_NUMBERS or any(
            np.ndim(one) == 0 and abs(one) > MOST_COUNT for one in counts
        ):
            return None
        try:
            with probes.quietly():
                return wire.flatten(self.tasks[key].function(*map(as_returned, args)))
        except Exception:  # such arguments have no right result
            return None


class Lazy(Mapping[str, frozen.Task]):
    """Freezes each task when it is first asked for."""

    def __init__(self, keys: Mapping[str, Any], freeze: Callable[[str], frozen.Task]) -> None:
        self._keys, self._freeze = keys, cache(freeze)

    def __getitem__(self, key: str) -> frozen.Task:
        return self._freeze(key)

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


def stored_at(file: TaskFile) -> str:
    return f"{frozen.FOLDER}/{file.path.stem}.json"


def _tuned(file: TaskFile, assigned: Assigned) -> TunedModel:
    tuning = assigned.tuning
    assert tuning
    source = file.shipped(filter(None, [tuning.train, tuning.prepare]))
    return TunedModel(
        tuning.cell,
        tuning.fields,
        tuning.budget,
        list(tuning.scale),
        list(tuning.stand_in_scale or tuning.scale),
        Driver(file.name, "", source, reference(tuning.train)),
        reference(tuning.prepare) if tuning.prepare else "",
        tuning.bias,
        tuning.examples,
    )


@contextmanager
def explained(otherwise: str) -> Iterator[None]:
    """Turn whatever a task's file raises into a message that gives its line."""
    try:
        yield
    except GraderError:
        raise
    except Exception as error:
        places = [
            f"{frame.f_code.co_filename}, line {line}"
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_globals.get("__name__", "").startswith(PACKAGE)
        ]
        if isinstance(error, SyntaxError):
            places.append(f"{error.filename}, line {error.lineno}")
        why = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
        raise GraderError(
            f"{[otherwise, *places][-1]}: {why}\nCorrect it, and try again."
        ) from error


@cache
def _built_tasks() -> dict[str, frozen.Task]:
    paths = (STUDENTS.parent / stored_at(file) for file in _lessons().values())
    return frozen.read(path.read_bytes() for path in paths if path.exists())[1]


@cache
def _lessons() -> dict[str, TaskFile]:
    folder = LESSONS / "tasks"
    paths = sorted(set(folder.rglob("*.py")) - {folder / "__init__.py"})
    names = (".".join(path.relative_to(folder).with_suffix("").parts) for path in paths)
    return {name: _load(name, path) for name, path in zip(names, paths, strict=True)}


def _load(name: str, path: Path) -> TaskFile:
    with explained(str(path)):
        module = importlib.import_module(f"{PACKAGE}.{name}".removesuffix(".__init__"))
        file = TaskFile(name, path, path.read_text(encoding="utf-8-sig"), module)
    file.check()
    return file


def check_name(path: Path, name: str) -> None:
    taken = {file.path.stem for file in _lessons().values()} | {p.stem for p in STUDENTS.iterdir()}
    if (
        name.lower() in taken
        or not name.isidentifier()
        or keyword.iskeyword(name)
        or name[0] == "_"
    ):
        raise GraderError(
            f"{path} would become cs231n/{path.name}, which is taken or cannot be imported. "
            "Choose another name, of letters, digits and _."
        )


@cache
def _catalogue(own: tuple[tuple[Path, bytes], ...]) -> Catalogue:
    """A course's files join the lessons' package while they load, so they can import from it."""
    lessons, package = _lessons(), importlib.import_module(PACKAGE)
    for path, _ in own:
        check_name(path, path.stem)
    before = list(package.__path__), sys.dont_write_bytecode
    package.__path__.extend({str(path.parent) for path, _ in own})
    sys.dont_write_bytecode = True  # a cached copy could outlive a quick edit
    importlib.invalidate_caches()
    try:
        return Catalogue(lessons, {path.stem: _load(path.stem, path) for path, _ in own})
    finally:
        package.__path__[:], sys.dont_write_bytecode = before
        for path, _ in own:
            sys.modules.pop(f"{PACKAGE}.{path.stem}", None)
            vars(package).pop(path.stem, None)
