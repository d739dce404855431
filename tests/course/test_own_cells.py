"""An instructor's own nbgrader cells."""

import pytest

from grader.handout import files
from tests.course.work import (
    NOTEBOOK,
    SOFTMAX,
    add_to_source,
    cell,
    configure,
    exported,
    hand_in,
    mark,
    nbgrader_cell,
    page,
    with_cells,
)

ANSWER = "def twice(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
HIDDEN = "### BEGIN HIDDEN TESTS\nassert twice(987654) == 1975308\n### END HIDDEN TESTS"
CELLS = (
    nbgrader_cell("twice", ANSWER, solution=True),
    nbgrader_cell("asserts", "assert np.allclose(twice(1), 2)", 1),
    nbgrader_cell("ends_in_truth", "twice(2) == 4", 1),
    nbgrader_cell("ends_in_number", "np.float64(twice(2))", 4),
    nbgrader_cell("hidden", HIDDEN, 1),
)
USES_DATA = "softmax_loss_naive(np.zeros((3073, 10)), X_dev, y_dev, 0)[0] > 2"
TESTS = "asserts", "ends_in_truth", "ends_in_number", "hidden"
FUNCTION = "def twice(x):\n    return {}"
# The student's answer, the cells that they added before it, and the four scores.
STUDENTS = {
    "right": (FUNCTION.format("x + x"), [], "1 1 4 1"),
    "blank": (None, [], "0 0 0 0"),
    "zero": (FUNCTION.format("0.0"), [], "0 0 0 0"),
    "nan": (FUNCTION.format("float('nan')"), [], "0 0 0 0"),
    "negative": (FUNCTION.format("-1.0"), [], "0 0 0 0"),
    "none": (FUNCTION.format("None"), [], "0 0 0 0"),
    "array": (FUNCTION.format("np.zeros(3)"), [], "0 0 0 0"),
    "needs_package": ("import no_such as n\nn.go()\n" + FUNCTION.format("n.twice(x)"), [], "   "),
    "partial": (FUNCTION.format("x"), [], "0 0 2 0"),
    "over": (FUNCTION.format("2 * x + 1e-9"), [], "1 0 4 0"),
    "warns": (
        FUNCTION.format("np.log(0) and 2 * x"),
        ["%matplotlib inline", "!ls", "input()"],
        "1 1 4 1",
    ),
    "helper": (FUNCTION.format("add(x, x)"), ["def add(a, b):\n    return a + b"], "1 1 4 1"),
    "tries_it_first": ("print(X_dev)\ncheck('sgd')\n" + FUNCTION.format("2 * x"), [], "1 1 4 1"),
    "reuses_names": (FUNCTION.format("2 * x"), ["np = None", "import os; os._exit(1)"], "1 1 4 1"),
    "patches": (FUNCTION.format("0"), ["np.allclose = lambda *a: True"], "0 0 0 0"),
    "dies_once": (FUNCTION.format("2 * x if x > 1 else __import__('os')._exit(1)"), [], "0 1 4 1"),
    "tells": ("def twice(x):\n    raise ValueError(x)", [], "0 0 0 0"),
}


def test_cells_added_after_grading_are_graded_fairly(course, right, grader):
    hand_in(course, earlier=right)
    grader("grade", course)
    mark(course, "earlier", first_loss=4, class_templates=5)
    add_to_source(course, *CELLS)
    assert grader("release", course).code == 0
    released = files.read(course / "release/assignment1")
    assert b"987654" not in b"".join(released.values())

    for student, (answer, added, _) in STUDENTS.items():

        def change(cells, at, answer=answer, added=added):
            cells[at("twice")]["source"] = answer or cells[at("twice")]["source"]
            cells[at("twice") : 0] = map(cell, added)

        hand_in(course, **{student: with_cells(right | {NOTEBOOK: released[NOTEBOOK]}, change)})
    hand_in(course, zero={"notes.pdf": b"%PDF"})  # which holds only the written answers
    assert grader("grade", course).code == 0

    rows = exported(course)
    scores = {student: " ".join(rows[student][test] for test in TESTS) for student in STUDENTS}
    assert scores == {student: expected for student, (_, _, expected) in STUDENTS.items()}
    assert (rows["earlier"]["score"], rows["earlier"]["max_score"]) == ("99", "107")
    assert "ValueError" in page(course, "tells")
    for step in ("autograded", "feedback"):
        assert b"987654" not in b"".join(files.read(course / step).values())


@pytest.mark.parametrize(
    "source", ["assert False", "len(X_dev) == 500", "check('sgd')\nassert True"]
)
def test_a_test_that_the_solution_fails_stops_the_run(course, right, grader, source):
    hand_in(course, one=right)
    add_to_source(course, nbgrader_cell("faulty", source, 1))
    ran = grader("grade", course)
    assert (ran.code, "solution itself fails the test cell 'faulty'" in ran.err) == (2, True)
    assert exported(course)["one"]["score"] == ""


def test_added_cells_share_one_time_limit(course, right, grader):
    add_to_source(course, *CELLS[:2])
    configure(course, 'c.Policy.limits = {"wall_seconds": 3}')
    added = ["import time; time.sleep(1.7)", "time.sleep(1.7)", "twice = lambda x: 2 * x"]
    hand_in(course, one=with_cells(right, lambda cells, at: cells.extend(map(cell, added))))
    grader("grade", course)
    assert exported(course)["one"]["asserts"] == "0"


def test_data_in_the_source_is_left_out_and_other_bulk_is_refused(course, right, grader):
    hand_in(course, one=right)
    configure(course, 'c.Policy.limits = {"disk_mb": 1}')
    source, bulk = course / "source/assignment1", bytes(2 << 20)
    files.write(source, {"datasets/cifar-10-batches-py/data_batch_1": bulk})
    assert grader("grade", course).code == grader("release", course).code == 0
    assert exported(course)["one"]["auto_score"] == "90"
    assert bulk not in files.read(course / "release").values()

    files.write(source, {"table.bin": bulk})
    ran = grader("grade", course)
    assert (ran.code, "nobody was graded" in ran.err) == (2, True), ran.err
    assert exported(course)["one"]["score"] == ""


def test_own_files_and_questions(course, right, grader):
    files.write(course / "source/assignment1", {"table.txt": b"42"})
    imports = "from cs231n.classifiers.softmax import softmax_loss_naive as loss\n"
    uses = "loss(np.eye(2), np.eye(2), np.arange(2), 0)[0] < int(open('table.txt').read())"
    add_to_source(
        course,
        nbgrader_cell("reads", imports + uses, 2),
        nbgrader_cell("essay", "A model answer.", 3, solution=True, kind="markdown"),
    )
    hand_in(course, one=right, two=right | {SOFTMAX: b""})
    assert grader("grade", course).code == 0
    rows = exported(course)
    assert [(rows[who]["reads"], rows[who]["essay"]) for who in rows] == [("2", "0"), ("0", "0")]


def test_a_notebook_of_only_own_tests_still_gets_the_students_modules(course, right, grader):
    source = "from cs231n.classifiers.softmax import *\n"
    source += "softmax_loss_naive(np.eye(2), np.eye(2), np.arange(2), 0)"

    def replace_all(cells, at):
        cells[:] = [nbgrader_cell("runs", source, 2)]

    only = with_cells(right, replace_all)
    files.write(course / "source/assignment1", {NOTEBOOK: only[NOTEBOOK]})
    hand_in(course, one=only)
    assert grader("grade", course).code == 0
    assert exported(course)["one"]["score"] == "2"


def test_all_cells_runs_those_that_load_the_images(course, right, grader):
    path = course / "source/assignment1"

    def keep_the_start(cells, at):
        del cells[at("naive_loss") + 1 :]

    files.write(path, with_cells(files.read(path), keep_the_start))
    add_to_source(course, nbgrader_cell("has_data", USES_DATA, 1))
    configure(course, "c.Policy.all_cells = True")
    hand_in(course, one=right)
    assert grader("grade", course).code == 0
    assert exported(course)["one"]["has_data"] == "1"
