"""The baselines: two assignments as stock nbgrader grades them."""

from pathlib import Path

import nbformat
from nbgrader.api import Gradebook

from grader.handout import files
from grader.handout.files import Edition
from grader.tasks.catalogue import Catalogue

from .measure import Measured, median, run


def cell(name: str, source: str, points: int = 0, answer: bool = False) -> nbformat.NotebookNode:
    meta = {"grade_id": name, "grade": bool(points), "solution": answer, "locked": not answer}
    meta |= {"task": False, "schema_version": 3} | ({"points": points} if points else {})
    return nbformat.v4.new_code_cell(source.strip(), metadata={"nbgrader": meta})


def notebook(*cells: nbformat.NotebookNode) -> nbformat.NotebookNode:
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return nbformat.v4.new_notebook(cells=list(cells), metadata={"kernelspec": kernel})


IMPORTS = """
import numpy as np
from cs231n.classifiers.softmax import softmax_loss_naive, softmax_loss_vectorized
from cs231n.classifiers.linear_classifier import Softmax
rng = np.random.default_rng(0)
"""

# The usual shape: float64 images in every kernel, and the smallest search that students use.
USUAL = notebook(
    cell("imports", IMPORTS),
    cell("data", """
from cs231n.data_utils import data_folder, read_images
images = read_images(data_folder())
X_train, X_val = (
    np.hstack([rows.astype(float) - images.mean, np.ones((len(rows), 1))])
    for rows in (images.train, images.val)
)
y_train, y_val = images.train_labels, images.val_labels
dev = X_train[:500], y_train[:500]
W = 1e-4 * rng.standard_normal((3073, 10))"""),
    cell("naive", "assert 2.1 < softmax_loss_naive(W, *dev, 0)[0] < 2.5", 1),
    cell("gradient", """
from cs231n.gradient_check import grad_check_sparse
for reg in (0, 50):
    dW = softmax_loss_naive(W, *dev, reg)[1]
    pairs = grad_check_sparse(lambda W: softmax_loss_naive(W, *dev, reg)[0], W, dW, 10)
    assert np.allclose(*np.transpose(pairs), atol=1e-4)""", 1),
    cell("vectorized", """
slow, fast = softmax_loss_naive(W, *dev, 1), softmax_loss_vectorized(W, *dev, 1)
assert np.allclose(slow[1], fast[1])""", 1),
    cell("search", """
### BEGIN SOLUTION
tried = []
for rate, reg in ((1e-7, 2.5e4), (1e-7, 5e4), (5e-7, 2.5e4), (5e-7, 5e4)):
    model = Softmax(0)
    model.W = 10 * W
    model.train(X_train, y_train, rate, reg, num_iters=1500)
    print(np.mean(model.predict(X_train) == y_train))
    tried.append((np.mean(model.predict(X_val) == y_val), model))
accuracy, best = max(tried, key=lambda pair: pair[0])
### END SOLUTION""", answer=True),
    cell("tuned", "assert accuracy > 0.3", 1),
    cell("templates", """
import matplotlib.pyplot as plt
from cs231n.data_utils import as_pictures
for axes, picture in zip(plt.subplots(2, 5)[1].flat, as_pictures(best.W.T)):
    axes.imshow((picture - picture.min()) / np.ptp(picture))"""),
)  # fmt: skip


def softmax(root: Path, students: int) -> Measured:
    package = {path: code for path, code in files.supplied().items() if "/checks/" not in path}
    work = files.as_files({"softmax": USUAL})
    return per_student(root, work | package | Catalogue.of().solutions, work, students)


def lessons(root: Path, students: int) -> Measured:
    """Our own solved notebooks, in which a `check` that falls short fails its cell."""
    edition = Edition.from_masters()
    solution = edition.solution()
    work = {f"{name}.ipynb": solution[f"{name}.ipynb"] for name in edition.source}
    return per_student(root, solution | files.as_files(edition.source), work, students)


def per_student(
    root: Path, source: dict[str, bytes], work: dict[str, bytes], students: int
) -> Measured:
    """Run autograde and generate_feedback, and share out their time less their start-up."""
    files.write(root / "source/a1", source)
    files.write(root, {"nbgrader_config.py": b"get_config().Execute.timeout = 600"})
    for number in range(students):
        files.write(root / f"submitted/s{number}/a1", work)
    run("nbgrader", "generate_assignment", "a1", cwd=root)
    steps = [run("nbgrader", step, "a1", cwd=root) for step in ("autograde", "generate_feedback")]
    with Gradebook(f"sqlite:///{root}/gradebook.db") as book:
        graded = book.assignment_submissions("a1")
        scores = [(one.code_score, one.max_code_score) for one in graded]
        assert len(scores) == students and all(got == most > 0 for got, most in scores), scores
    start_up = median("python", "-c", "import nbgrader")
    seconds = sum(step.seconds - start_up for step in steps)
    return Measured(seconds / students, steps[0].megabytes, "")
