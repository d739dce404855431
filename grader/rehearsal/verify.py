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

from cs231n.checks import show
from grader import ASSIGNMENT
from grader.course import gradebook
from grader.course.folder import Course
from grader.course.grading import Grading, Options
from grader.course.rubric import Rubric
from grader.course.standings import compute_grades
from grader.handout import files
from grader.handout import leaks as search
from grader.handout.leaks import Secret
from grader.judging import pool
from grader.judging.runner import PRELOAD
from grader.judging.verdicts import judge_all, judge_on
from grader.lessons.specimens import Specimen, disagreement
from grader.report import feedback
from grader.sandbox import Limits, Sandbox
from grader.tasks.catalogue import Catalogue

# Tries to carry a secret case into the feedback, in an error's text.
TOLD = "classifiers.softmax:softmax_loss_naive"
TELLTALE = b"""
def softmax_loss_naive(W, X, y, reg):
    raise ValueError(repr(float(W[0, 0])))
softmax_loss_vectorized = softmax_loss_naive
"""


def specimens_are_judged(specimens: list[Specimen], seed: str, confine: bool) -> Iterator[str]:
    """Judge each as grading does, which takes both the seed's cases and the public ones."""
    catalogue = Catalogue.of()
    assert catalogue.public

    def complaints(sandbox: Sandbox, specimen: Specimen) -> list[str]:
        work = catalogue.stubs | specimen.files(catalogue)
        exercises = [one for one in catalogue.exercises.values() if one.module == specimen.module]
        results = judge_all(sandbox, work, catalogue, exercises, seed, lines=False)
        complaint = disagreement(specimen, results.values())
        return [f"{specimen.name}, on seed {seed}: {complaint}"] * bool(complaint)

    make_sandbox = partial(Sandbox, Limits(), confine, preload=PRELOAD)
    for found in pool.each(complaints, specimens, make_sandbox, pool.default_jobs(Limits())):
        yield from found


def own_tasks_hold(course: Course, seed: str) -> Iterator[str]:
    """Prove the course's own tasks, on the public cases and on the seed's."""
    catalogue = Catalogue.of(course.root)
    assert catalogue.public  # making these proves them
    for file in catalogue.own.values():
        yield from catalogue.flaws(file, seed)


def extremes_are_judged(rubric: Rubric, seed: str, confine: bool) -> Iterator[str]:
    """In a worker, the solution must pass each check of code, and the stubs earn nothing."""
    catalogue = rubric.catalogue
    own = {file.path.stem for file in catalogue.own.values()}
    assigned = rubric.edition.assignment.points
    code = [
        e
        for e in catalogue.exercises.values()
        if e.module and (e.name in assigned or e.module in own)
    ]
    with Sandbox(Limits(**rubric.policy.limits), confine, preload=PRELOAD) as sandbox:
        for who, modules in (("solution", catalogue.solutions), ("stub", {})):
            work = rubric.worker_files(modules)
            for result in judge_on(sandbox, work, catalogue, code, catalogue.on(seed)).values():
                if not result.passed if modules else result.score(100) or result.held:
                    yield f"The {who} gets:\n{show.as_text(result, 100)}"


def handout_is_clean(course: Course, rubric: Rubric) -> Iterator[str]:
    yield from leaks(rubric.edition.handout(rubric.for_students), secrets_of(course), "the handout")


def extremes_are_graded(course: Course, confine: bool) -> Iterator[str]:
    """Grade the solution and the untouched handout, and leave their feedback in the course."""
    rubric = Rubric.of(course)
    untouched = files.read(course.release)
    work = {
        "solution": rubric.edition.solution(),
        "untouched": untouched,
        "telltale": untouched | {rubric.catalogue.task_modules["softmax"]: TELLTALE},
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
    number = repr(float(Catalogue.of().on(course.seed)[TOLD].cases[0].args["W"][0, 0]))
    ours = [Secret(repr(one), frozenset([search.letters(one)])) for one in (course.seed, number)]
    return ours + search.secrets_of(Rubric.of(course).edition)


def leaks(contents: Mapping[str, bytes], hidden: list[Secret], where: str) -> Iterator[str]:
    for path, what in search.search(search.unpacked(contents), hidden).items():
        yield f"{path} in {where} holds {what}"
