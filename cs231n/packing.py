"""Pack the student's work for handing in."""

import zipfile
from pathlib import Path

from . import handout
from .checks import local
from .checks.assignment import Assignment
from .checks.copies import claiming
from .checks.notebooks import Notebook


def submit() -> None:
    """Write submission.zip, and then say what is still unfinished."""
    assignment = Assignment.of(handout.ROOT)
    notebooks = handout.saved_notebooks(assignment)
    # One that cannot be read is packed all the same, so that a person gets to look at it.
    saved = {name: f"{name}.ipynb" for name in assignment.outlines}
    saved |= {name: found.path for name, found in notebooks.items()}
    files = {f"{name}.ipynb": handout.NOTEBOOKS / path for name, path in saved.items()}
    files = {name: path for name, path in files.items() if path.is_file()}
    files |= {path.relative_to(handout.ROOT).as_posix(): path for path in handout.own_modules()}

    # Packing comes first, so that code which hangs cannot stop anyone from handing in.
    target, draft = handout.ROOT / "submission.zip", handout.ROOT / ".submission.zip"
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, path in files.items():
            archive.write(path, name)
    draft.replace(target)
    print(f"Packed {len(files)} files, as last saved, into {target}", flush=True)

    left = []
    for result in local.results(list(assignment.points)):
        name, points = result.name, assignment.points[result.name]
        if not result.passed:
            left.append(f'check("{name}") gives {result.score(points):g} of {points:g} points')
    left += unanswered(assignment, notebooks) + second_copies(assignment, files)
    if left:
        print("Still unfinished:", *left, sep="\n  ")
        print("You can hand the file in as it is, or finish these and pack it again.")
    else:
        print("Every check passes and every question has an answer. Hand that file in.")


def unanswered(assignment: Assignment, notebooks: dict[str, Notebook]) -> list[str]:
    """Describe each missing notebook, and each written answer that is blank in a saved one."""
    left = []
    for name, outline in assignment.outlines.items():
        if name not in notebooks:
            left.append(f"{name}.ipynb is not in {handout.NOTEBOOKS}, or cannot be read")
            continue
        left += [
            f'{name}.ipynb has nothing under "{slot.opening.strip("*#: ")}"'
            for slot in outline
            if slot.stub is not None and slot.points and not notebooks[name].answers[slot.name].text
        ]
    return left


def second_copies(assignment: Assignment, files: dict[str, Path]) -> list[str]:
    """Describe each file that grading could not tell from a module with a task."""
    code = {name: path.read_bytes() for name, path in files.items() if name.endswith(".py")}
    places = set(local.task_modules().values())
    return [
        f"{name} differs from {place}, which is the one that the checks judge. "
        "Keep your best work there, and move the other file out of the handout"
        for place in sorted(places & code.keys())
        for name in claiming(place, code[place], code)
        if code[name] != code[place]
    ]
