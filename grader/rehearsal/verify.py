"""Prove the assignment. Each proof yields what is wrong, and nothing if it holds."""

import html
import logging
import os
import re
import subprocess
from collections.abc import Iterator, Mapping
from functools import partial

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbgrader.converters import GenerateFeedback
from nbgrader.utils import is_solution

from cs231n.checks.judge import catalogue, public_cases
from grader import ASSIGNMENT
from grader.course import gradebook
from grader.course.folder import Course
from grader.course.grading import Grading, Options
from grader.course.rubric import Rubric
from grader.course.standings import compute_grades
from grader.exercises import cases_from
from grader.handout import files
from grader.handout.stubs import REGION, solutions, stubs, task_modules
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


def secrets_of(course: Course) -> set[str]:
    """Return the seed, a secret case's number, and each telling line of a solution or answer."""
    edition = Rubric.of(course).edition
    texts = [
        found["code"] for code in solutions().values() for found in REGION.finditer(code.decode())
    ]
    for name, source in edition.source.items():
        for cell, stub in zip(source.cells, edition.released[name].cells, strict=True):
            if is_solution(cell):
                texts += set(cell.source.splitlines()) - set(stub.source.splitlines())
    lines = {line.strip() for text in texts for line in text.splitlines()}
    # A short line, or the head of a loop, is in anyone's code.
    telling = {line for line in lines if len(line) >= 20 and not line.endswith(":")}
    number = repr(float(cases_from(course.seed)["softmax"]["ordinary"][0]["W"][0, 0]))
    return telling | {course.seed, number}


def leaks(contents: Mapping[str, bytes], hidden: set[str], where: str) -> Iterator[str]:
    for path, content in contents.items():
        text = content.decode(errors="replace")
        if path.endswith(".html"):  # highlighting puts a tag around every word of code
            text = html.unescape(re.sub(r"<[^>]*>", "", text))
        elif path.endswith(".ipynb"):
            text = text.replace('\\"', '"')
        yield from (f"{path} in {where} holds {line!r}" for line in sorted(hidden) if line in text)
