"""Prove the assignment. Each proof yields what is wrong, and nothing if it holds."""

import logging
import os
import subprocess
from collections.abc import Iterator, Mapping
from functools import partial

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbgrader.converters import GenerateFeedback

from cs231n.checks.judge import catalogue, public_cases
from grader import ASSIGNMENT
from grader.course import gradebook
from grader.course.folder import Course
from grader.course.grading import Grading, Options
from grader.course.rubric import Rubric
from grader.course.standings import compute_grades
from grader.exercises import cases_from
from grader.handout import files
from grader.handout import leaks as search
from grader.handout.leaks import Secret
from grader.handout.stubs import stubs, task_modules
from grader.judging import pool
from grader.judging.runner import PRELOAD
from grader.judging.verdicts import judge_on
from grader.report import feedback
from grader.sandbox import Limits, Sandbox
from grader.specimens import Specimen, disagreement

# Tries to carry a secret case into the feedback, in an error's text.
TELLTALE = b"""
def softmax_loss_naive(W, X, y, reg):
    raise ValueError(repr(float(W[0, 0])))
softmax_loss_vectorized = softmax_loss_naive
"""


def specimens_are_judged(specimens: list[Specimen], seed: str, confine: bool) -> Iterator[str]:
    """Judge each on the public cases and on the seed's."""
    both = {"the public cases": public_cases(), f"seed {seed}": cases_from(seed)}

    def complaints(sandbox: Sandbox, specimen: Specimen) -> list[str]:
        work = stubs() | {task_modules()[specimen.module]: specimen.source.encode()}
        exercises = [each for each in catalogue().values() if each.module == specimen.module]
        return [
            f"{specimen.name}, on {where}: {complaint}"
            for where, cases in both.items()
            if (
                complaint := disagreement(
                    specimen, judge_on(sandbox, work, exercises, cases).values()
                )
            )
        ]

    make_sandbox = partial(Sandbox, Limits(), confine, preload=PRELOAD)
    for found in pool.each(complaints, specimens, make_sandbox, pool.default_jobs(Limits())):
        yield from found


def extremes_are_graded(course: Course, confine: bool) -> Iterator[str]:
    """Grade the solution and the untouched handout, and leave their feedback in the course."""
    rubric = Rubric.of(course)
    untouched = files.read(course.release)
    work = {
        "solution": rubric.edition.solution(),
        "untouched": untouched,
        "telltale": untouched | {task_modules()["softmax"]: TELLTALE},
    }
    for student, handed_in in work.items():
        files.write(course.folder("submitted", student), handed_in)
    with gradebook.opened(course) as book:
        list(Grading(course, rubric, book, list(work), Options(confine=confine)))
        entries = compute_grades(course, rubric, book)
    feedback.write_all(course, rubric, entries)

    automatic = sum(rubric.edition.assignment.points.values())
    for standing in (entry.standing for entry in entries):
        due = automatic if standing.student.id == "solution" else 0
        if standing.auto_score != due:
            yield f"{standing.student.id} earned {standing.auto_score} of {due:g} {standing.note}"


def notebook_runs(course: Course, name: str) -> Iterator[str]:
    """Run the solved notebook in a real kernel, where a check that does not pass raises."""
    folder = course.folder("submitted", "solution")
    notebook = nbformat.read(folder / f"{name}.ipynb", 4)
    client = NotebookClient(notebook, timeout=600, resources={"metadata": {"path": str(folder)}})
    settings = {"CS231N_DATA": str(course.data()[0]), "NBGRADER_EXECUTION": "validate"}
    try:
        # What the kernel itself logs is no business of the notebook's.
        client.execute(env=os.environ | settings, stderr=subprocess.DEVNULL)
    except CellExecutionError as error:
        yield str(error)
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        if output.get("name") == "stderr":
            yield f"It wrote to stderr: {output.text}"


def nothing_leaks(course: Course) -> Iterator[str]:
    """Search the handout, and all that reaches the students who wrote no solution themselves."""
    hidden = secrets_of(course)
    yield from leaks(files.read(course.release), hidden, "the handout")
    students = "untouched", "telltale"
    for student in students:
        yield from leaks(files.read(course.folder("feedback", student)), hidden, "our feedback")
    course.nbgrader.assignment_id = ASSIGNMENT
    quiet = logging.getLogger(__name__)
    quiet.setLevel(logging.ERROR)
    GenerateFeedback(course.nbgrader, config=course.config, force=True, log=quiet).start()
    for student in students:
        for step in ("feedback", "autograded"):
            yield from leaks(files.read(course.folder(step, student)), hidden, f"nbgrader's {step}")


def secrets_of(course: Course) -> list[Secret]:
    """Return the seed, a secret case's number, and the solutions and model answers."""
    number = repr(float(cases_from(course.seed)["softmax"]["ordinary"][0]["W"][0, 0]))
    ours = [Secret(repr(one), frozenset([search.letters(one)])) for one in (course.seed, number)]
    return ours + search.secrets_of(Rubric.of(course).edition)


def leaks(contents: Mapping[str, bytes], hidden: list[Secret], where: str) -> Iterator[str]:
    for path, what in search.search(search.unpacked(contents), hidden).items():
        yield f"{path} in {where} holds {what}"
