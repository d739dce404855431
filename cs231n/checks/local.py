"""Run the judge on the student's own machine, with the public cases."""

import _thread
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from .. import handout
from ..data_utils import Data, DataError, data_folder, has_data, load_prepared, read_images
from . import frozen, notebooks, probes, show, tuning, wire
from .assignment import Assignment
from .frozen import Exercise, Task
from .judge import judge
from .model import Blocked, Result
from .notebooks import Answer
from .rows import splits
from .trial import Trial

PATIENCE = 20  # seconds for one run of a driver, on tiny inputs
SEARCHER = (
    "import sys; sys.path.insert(0, sys.argv[1]); from cs231n.checks import probes; probes.serve()"
)


def check(name: str) -> None:
    """Judge one exercise, and show the verdict as the notebook or the terminal can."""
    points = Assignment.of(handout.ROOT).points
    if name not in _stored()[0]:
        known = ", ".join(points)
        raise handout.HandoutError(f"There is no exercise {name!r}. The exercises are: {known}.")
    (result,) = results([name])
    text = show.as_text(result, points.get(name))
    # `nbgrader validate` counts a cell as passed unless it raises.
    if os.environ.get("NBGRADER_EXECUTION") and not result.passed:
        raise handout.HandoutError(text)
    if _shell():
        bundle = {"text/plain": text, "text/html": show.as_html(result, points.get(name))}
        sys.modules["IPython"].display.display(bundle, raw=True)
    else:
        print(text)


def results(names: list[str], train: bool = True, lines: bool = True) -> Iterator[Result]:
    """Judge several exercises, and yield each result as it comes."""
    handout.reload_modules()
    assignment, (exercises, tasks) = Assignment.of(handout.ROOT), _stored()
    cells = [tuned.cell for name in names if (tuned := exercises[name].tuned)]
    trial = Trial(
        _run_here,
        tasks,
        _saved_answers(assignment, cells) if cells else {},
        assignment.scales,
        retrain=_estimate if train else None,
        searcher=_run_apart if lines else None,
    )
    return (judge(exercises[name], trial) for name in names)


def task_modules() -> dict[str, str]:
    """Return the path of the module that each assigned exercise judges, if it has one."""
    assigned = (_stored()[0][name] for name in Assignment.of(handout.ROOT).points)
    return {one.name: frozen.path_of(one.parts[0].task) for one in assigned if one.module}


@cache
def _stored() -> tuple[dict[str, Exercise], dict[str, Task]]:
    return frozen.read(path.read_bytes() for path in (handout.ROOT / frozen.FOLDER).glob("*.json"))


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def _saved_answers(assignment: Assignment, cells: list[str]) -> dict[str, Answer | None]:
    """Read the saved notebooks, which are what is graded. Warn if a cell was run unsaved."""
    answers: dict[str, Answer | None] = {}
    for notebook in handout.saved_notebooks(assignment).values():
        answers |= notebook.answers
    ran = _shell().user_ns.get("In", []) if _shell() else []
    for slot in (slot for slot in assignment.slots if slot.name in cells):
        last = [text for text in ran if notebooks.opening(text) == slot.opening][-1:]
        saved = tuning.assignments(answer.text if (answer := answers.get(slot.name)) else "")
        if last and not tuning.assignments(last[0]).items() <= saved.items():
            print("The settings that you last ran differ from those in the saved notebook.")
            print("The saved ones are graded, and are checked here. Save first, if those are old.")
    return answers


def _run_here(probe: str, args: list[Any]) -> Any:
    """Run a probe in this process, and interrupt it if it never ends."""
    timer = threading.Timer(PATIENCE, _thread.interrupt_main)
    timer.start()
    try:
        with probes.keeping_random_state():
            # The copies are what grading's worker would be sent, and would send back.
            return wire.decode(wire.encode(probes.attempt(probe, wire.decode(wire.encode(args)))))
    except KeyboardInterrupt:
        timer.join(0.1)
        if timer.is_alive():  # it was the student who interrupted
            raise
        return {"stopped": f"did not finish within {PATIENCE} s"}
    finally:
        timer.cancel()


def _run_apart(probe: str, args: list[Any]) -> Any:
    """Run a probe in another process, on copies of the modules, so that it leaves no trace."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for path in handout.own_modules():
            copy = Path(folder, path.relative_to(handout.ROOT))
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(path.read_bytes())
        try:
            ran = subprocess.run(
                [sys.executable, "-B", "-P", "-c", SEARCHER, str(handout.ROOT)],
                input=wire.encode([probe, args]),
                capture_output=True,
                cwd=folder,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                timeout=5,
            )
            return wire.decode(ran.stdout.rpartition(b"\n")[2])
        except (OSError, ValueError, subprocess.TimeoutExpired):
            return None


def _estimate(
    exercise: Exercise, settings: tuning.Settings, scale: Sequence[float] | None
) -> tuning.Outcome:
    """Train with the student's own code. The test images are kept for grading."""
    model = exercise.tuned
    assert model
    if not has_data(data_folder()):
        raise Blocked(
            "The accuracy needs the images. Fetch them with: python datasets/get_cifar10.py"
        )
    # Reading straight into floats saves holding the stored images too, beside the notebook's own.
    as_floats = model.bias and not (model.prepare or model.examples)
    try:
        with probes.quietly():
            images = (load_prepared if as_floats else read_images)(data_folder())
    except DataError as error:
        raise Blocked(str(error)) from error
    scale = scale or (model.stand_in_scale if images.stand_in else model.scale)
    try:
        with probes.quietly(), probes.keeping_random_state():
            if isinstance(images, Data):
                both = (images.X_train, images.y_train), (images.X_val, images.y_val)
            else:
                both = splits(model, images, "val")
            outcome = tuning.measure(model, settings, scale, *both)
    except (Exception, SystemExit) as error:
        why = "Your own code fails on the images. Train it in the notebook to see where."
        raise Blocked(why) from error
    return replace(outcome, estimate=True, stand_in=images.stand_in)
