"""A simulated course: students put together from the specimens and the model answers."""

import random
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from cs231n.batch_files import data_folder, has_data
from grader import standin
from grader.course.create import create
from grader.course.folder import Course
from grader.handout import files, notebooks
from grader.handout.files import Edition
from grader.judging.runner import PRELOAD
from grader.lessons.specimens import all_specimens
from grader.sandbox import Limits, Sandbox, Unconfinable

SPREADS = {"learning_rate": 1.0, "reg": 1.5}  # the settings that vary, and how widely
LABEL = "*(Simulated answer.)*"
SHRUGS = "I am not sure.", "I ran out of time for this one."
OPENINGS = "", "", "I think the reason is this.", "From my plots:", "In short:", "My best guess:"
MATHS = (
    r"Recall that $p_j = e^{s_j} / \sum_k e^{s_k}$.",
    r"Each step is $W \leftarrow W - \alpha \nabla_W L$.",
    r"$$L = \frac{1}{N} \sum_{i=1}^{N} L_i + \lambda \lVert W \rVert^2$$",
)


def simulated_course(folder: Path, assigned: Collection[str] = ()) -> Course:
    """Make a course that grades on CIFAR-10 if that is here, and on the stand-in if not."""
    course = create(folder, assigned, simulated=True)
    if not has_data(data_folder()):
        standin.write(course.root / "datasets")
    return course


def can_confine() -> bool:
    """Our own specimens are safe to run anywhere, but are confined wherever that is possible."""
    try:
        with Sandbox(Limits(), preload=PRELOAD):
            return True
    except Unconfinable:
        return False


def simulated_class(
    edition: Edition, size: int, flawless: bool = False
) -> Iterator[tuple[str, dict[str, bytes]]]:
    """Yield each student's id and files. The first is right, and the second has not begun."""
    rng, catalogue = random.Random(231), edition.catalogue
    right: dict[str, list[str]] = {module: [] for module in catalogue.task_modules}
    wrong: dict[str, list[str]] = {module: [] for module in catalogue.task_modules}
    for specimen in all_specimens():
        kind = wrong if any(specimen.mistakes.values()) else right
        kind[specimen.module].append(specimen.source)
    for faulty in wrong.values():
        rng.shuffle(faulty)

    for number in range(1, size + 1):
        student = f"simulated{number:03d}"
        if number == 2 and not flawless:
            yield student, catalogue.stubs | files.as_files(edition.released)
            continue
        carelessness = 0 if flawless or number == 1 else rng.choice((0.1, 0.3, 0.6))
        modules = {}
        for module, path in catalogue.task_modules.items():
            if wrong[module] and rng.random() < carelessness:
                # As in a real class, a few mistakes are common and most are rare.
                weights = [1 / rank**1.5 for rank in range(1, len(wrong[module]) + 1)]
                (source,) = rng.choices(wrong[module], weights)
            else:
                source = rng.choice(right[module] or [catalogue.solutions[path].decode()])
            modules[path] = f"{source}\n# Written for {student}.\n".encode()
        yield student, modules | answered(edition, rng if number > 1 else None, carelessness)


def answered(
    edition: Edition, rng: random.Random | None = None, carelessness: float = 0
) -> dict[str, bytes]:
    """Return one student's notebooks. Without `rng`, the answers and settings are the model's."""
    solved = {
        name: notebooks.solved(edition.released[name], source)
        for name, source in edition.source.items()
    }
    for name, notebook in solved.items():
        for cell, slot in zip(notebook.cells, edition.assignment.outlines[name], strict=True):
            if slot.stub is None:
                continue
            if slot.kind == "markdown":
                model = cell.source.removeprefix(slot.opening).partition("\nMarking:")[0].strip()
                text = _written(model, rng, carelessness) if rng else model
                cell.source = f"{slot.opening}\n\n{LABEL} {text}" if text else slot.stub
            elif rng:
                lines = cell.source.splitlines()
                cell.source = "\n".join(_varied(line, rng, carelessness) for line in lines)
    return files.as_files(solved)


def _written(model: str, rng: random.Random, carelessness: float) -> str:
    """Return some of the model answer's sentences; now and then a shrug, or nothing."""
    if rng.random() < carelessness / 2:
        return rng.choice(("", *SHRUGS))
    sentences = re.split(r"(?<=[.?])\s+(?=[A-Z])", " ".join(model.split()))
    kept = [one for one in sentences if rng.random() > carelessness] or sentences[:1]
    maths = f"\n\n{rng.choice(MATHS)}" if rng.random() < 0.3 else ""
    return " ".join([rng.choice(OPENINGS), *kept]).strip() + maths


def _varied(line: str, rng: random.Random, carelessness: float) -> str:
    """Move a line such as `reg = 1e3` off the model's value, the more so the less careful."""
    name, _, value = line.partition("#")[0].partition(" = ")
    with suppress(KeyError, ValueError):
        factor = 10 ** rng.gauss(0, SPREADS[name] * (0.04 + carelessness))
        return f"{name} = {float(value) * factor:.4g}"
    return line
