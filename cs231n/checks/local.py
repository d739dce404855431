"""Run the judge on the student's own machine, with the public cases."""

import _thread
import os
import sys
import threading
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from .. import handout
from ..data_utils import DataError, data_folder, has_data, load_prepared
from . import notebooks, probes, show, wire
from .assignment import Assignment
from .exercises.settings import own_classifier
from .judge import catalogue, judge, public_cases
from .model import Blocked, Crashed, Result, Unattempted
from .notebooks import Answer
from .trial import Trial
from .tuning import Outcome, Settings, measure

PATIENCE = 20  # seconds for one call on a tiny input


def check(name: str) -> None:
    """Judge one exercise, and show the verdict as the notebook or the terminal can."""
    if name not in catalogue():
        known = ", ".join(Assignment.of(handout.ROOT).points)
        raise handout.HandoutError(f"There is no exercise {name!r}. The exercises are: {known}.")
    result = judge(catalogue()[name], sitting(with_answers=not catalogue()[name].module))
    points = Assignment.of(handout.ROOT).points.get(name)
    text = show.as_text(result, points)
    # `nbgrader validate` counts a cell as passed unless it raises.
    if os.environ.get("NBGRADER_EXECUTION") and not result.passed:
        raise handout.HandoutError(text)
    if _shell():
        bundle = {"text/plain": text, "text/html": show.as_html(result, points)}
        sys.modules["IPython"].display.display(bundle, raw=True)
    else:
        print(text)


def results(names: list[str], train: bool = True) -> Iterator[Result]:
    """Judge several exercises, and yield each result as it comes."""
    trial = sitting(train=train)
    return (judge(catalogue()[name], trial) for name in names)


def task_modules() -> dict[str, str]:
    """Return the path of the module that each assigned exercise judges, if it has one."""
    modules = {name: catalogue()[name].module for name in Assignment.of(handout.ROOT).points}
    return {name: f"cs231n/classifiers/{one}.py" for name, one in modules.items() if one}


def sitting(with_answers: bool = True, train: bool = True) -> Trial:
    handout.reload_modules()
    assignment = Assignment.of(handout.ROOT)
    answers = _answers(assignment) if with_answers else {}
    retrain = _estimate if train else None
    return Trial(_run_here, public_cases(), answers, assignment.accuracy_scale, retrain)


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def _answers(assignment: Assignment) -> dict[str, Answer | None]:
    """Read the saved notebooks. In a kernel, an answer cell that has just been run is newer."""
    answers: dict[str, Answer | None] = {}
    for notebook in handout.saved_notebooks(assignment).values():
        answers |= notebook.answers
    ran = _shell().user_ns.get("In", []) if _shell() else []
    for slot in assignment.slots:
        texts = [text.strip() for text in ran if notebooks.opening(text) == slot.opening]
        saved = answers.get(slot.name)
        if slot.stub is None or not texts or texts[-1] == slot.stub.strip():
            continue
        if not saved or texts[-1] not in saved.versions:
            print(
                "The saved notebook differs from the cell that you last ran, which is checked here."
            )
            print("Save the notebook before you hand it in: what is saved is what is graded.")
            answers[slot.name] = Answer((texts[-1],), ())
    return answers


def _run_here(probe: str, args: list[Any]) -> Any:
    """Run a probe in this process, and interrupt it if it never ends."""
    timer = threading.Timer(PATIENCE, _thread.interrupt_main)
    random_state = np.random.get_state()
    timer.start()
    try:
        # The copy is what grading's worker would be sent, and keeps the cases safe from changes.
        return wire.decode(wire.encode(probes.attempt(probe, wire.decode(wire.encode(args)))))
    except KeyboardInterrupt:
        timer.join(0.1)
        if timer.is_alive():  # it was the student who interrupted
            raise
        return {"stopped": f"did not finish within {PATIENCE} s"}
    finally:
        timer.cancel()
        np.random.set_state(random_state)


def _estimate(settings: Settings) -> Outcome:
    if not has_data(data_folder()):
        raise Blocked(
            "The accuracy needs the images. Fetch them with: python datasets/get_cifar10.py"
        )
    try:
        data = load_prepared()
    except DataError as error:
        raise Blocked(str(error)) from error
    trial = Trial(probes.attempt, {})
    try:
        accuracy, diverged = trial.run(train_own, data, asdict(settings))
    except (Crashed, Unattempted) as error:
        why = "Your own code fails on the images. Train it in the notebook to see where."
        raise Blocked(why) from error
    return Outcome(accuracy, diverged, estimate=True, stand_in=data.stand_in)


def train_own(data: Any, settings: dict[str, Any]) -> tuple[float, bool]:
    """Probe: measure the settings with the student's own classifier."""
    train, test = (data.X_train, data.y_train), (data.X_test, data.y_test)
    return measure(own_classifier(), train, test, Settings(**settings))
