"""The zip's own setup.sh and run_autograder, run as Gradescope runs them."""

import json
import os
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil
import pytest

from grader.handout import files
from grader.sandbox import Limits, Sandbox, Stopped
from tests.course import work as made
from tests.course.work import NOTEBOOK, SOFTMAX, configure, exported, hand_in, in_vectorized
from tests.data.mirror import Mirror
from tests.gradescope.image import Image, shared_python
from tests.sandbox.student import run

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid(), reason="the autograder needs root, on Linux"
)

# It fails its exercise if any of these succeeds. The process that it leaves ends by itself.
PRYING = """
import glob, os, subprocess
def pry(top):
    tries = [(path, "r") for path in {secrets!r}]
    tries += [(top + "/autograder/results/results.json", "a"), (top + "/tmp/stash", "w")]
    for path, mode in tries:
        try:
            open(path, mode).close()
        except PermissionError:
            continue
        raise SystemExit
    assert os.getuid() != 0
    subprocess.Popen(["sleep", "20"], start_new_session=True, env={{"LEFT_BY": top}})
pry({top!r})
"""


@pytest.fixture(scope="module")
def python():
    return shared_python() or pytest.skip("`nobody` cannot run this Python or read its libraries")


def shorten(course, *left_out):
    """Assign less, and train briefly, so that each run is quick."""
    source = course / "source/assignment1"
    work = made.swap(files.read(source), NOTEBOOK, "batch_size = 200", "batch_size = 32")
    work = made.with_cells(work, lambda cells, at: [cells.pop(at(name)) for name in left_out])
    files.write(source, work)


@pytest.fixture(scope="module")
def taught(new_course, tmp_path_factory):
    """A course with its own points and a test cell of its own."""
    course = new_course(tmp_path_factory.mktemp("gradescope") / "course")
    shorten(course, "gradient_check", "sgd")
    configure(course, "c.Policy.accuracy_scale = (0.1, 0.2)")
    test = "from cs231n.classifiers.softmax import softmax_loss_naive as f\n"
    test += "assert f(np.zeros((2, 3)), np.ones((1, 2)), np.array([0]), 0)[0] > 1"
    made.add_to_source(course, made.nbgrader_cell("own_test", test, points=3))
    configure(course, 'c.Policy.points = {"own_test": 4}')
    return course


@pytest.fixture(scope="module")
def image(taught, python):
    # Other users cannot enter pytest's own temporary folders.
    with tempfile.TemporaryDirectory() as folder:
        image = Image(Path(folder))
        built = image.build(taught, python)
        assert "full marks here: 64 points" in built.stdout, built.stdout + built.stderr
        yield image


@pytest.fixture(scope="module")
def right(solved):
    return made.own_work(solved)


def scores(results):
    return {test["tags"][0]: test["score"] for test in results["tests"] if "score" in test}


def text(results):
    return "\n".join([results["output"], *(test["output"] for test in results["tests"])])


def test_scores_and_hints_are_those_of_grader_grade(grader, taught, image, right):
    flawed = in_vectorized(right, "reg = reg / 2")
    untouched = files.read(taught / "release/assignment1")
    hand_in(taught, flawed=flawed, untouched=untouched)
    assert grader("grade", taught).code == 0
    rows = exported(taught)

    results = image.grade(flawed)
    assert 0 < results["score"] == float(rows["flawed"]["auto_score"]) < 64
    assert scores(results) == {name: float(rows["flawed"][name]) for name in scores(results)}
    assert scores(results)["own_test"] == 4
    hint = text(results).split("✗ ")[1][:30]
    assert hint in made.page(taught, "flawed").replace("&#39;", "'")
    assert "written answers, for 10 more" in results["output"]

    results = image.grade(untouched)
    assert results["score"] == float(rows["untouched"]["auto_score"]) == 0
    assert results["extra_data"] == {"status": "graded"}
    assert "No answer was found." in text(results)


def test_nothing_private_is_in_reach_on_a_bare_kernel(image, right):
    secrets = [
        *image.top.glob(
            "opt/grader/lib/*/site-packages/grader/lessons/tasks/classifiers/softmax.py"
        ),
        image.home / "source/packages/grader/lessons/tasks/classifiers/softmax.py",
        image.home / "source/course/course.json",
        image.home / "submission_metadata.json",
    ]
    prying = PRYING.format(secrets=list(map(str, secrets)), top=str(image.top))
    results = image.grade(right | {SOFTMAX: right[SOFTMAX] + prying.encode()}, bare_kernel=True)
    assert len(secrets) == 4
    assert results["score"] == 64, text(results)
    left = [one.info["environ"] or {} for one in psutil.process_iter(["environ"])]
    assert str(image.top) not in [environ.get("LEFT_BY") for environ in left]


def test_misbehaviour_costs_only_its_own_exercise(image, right):
    work = in_vectorized(right, "np.ones(400 << 20, np.uint8)")
    work[made.SEARCH] += b"\nimport os; os._exit(0)\n"
    work = made.with_answer(work, "first_loss", "<script>alert(1)</script>\x1b[2J")
    results = image.grade(work)
    assert "more than 300 MB" in text(results)
    assert "made Python exit" in text(results)
    assert results["tests"][0]["score"] == results["tests"][0]["max_score"]
    assert "<script>alert(1)</script>?[2J" in text(results)
    assert results["output_format"] == results["test_output_format"] == "text"


def test_an_ambiguous_submission_is_not_graded(image, right):
    other = in_vectorized(right, "reg = 0")[SOFTMAX]
    results = image.grade(right | {"old/softmax.py": other})
    assert results["output"].startswith("NOT GRADED")
    assert "either could be softmax.py.\nRun `python -m cs231n submit`" in text(results)


def test_a_failure_of_ours_is_not_graded_and_the_staff_see_why(image, right):
    data = image.home / "source/course/datasets"
    moved = data.rename(data.with_name("moved"))
    try:
        results = image.grade(right)
    finally:
        moved.rename(data)
    assert results["output"].startswith("NOT GRADED")
    assert results["extra_data"] == {"status": "failed"}
    assert "needs the real CIFAR-10" in image.printed


def test_the_build_fails_if_the_solution_falls_short(course, python):
    shorten(course, "naive_loss", "gradient_check", "vectorized_loss", "sgd", "search")
    configure(course, "c.Policy.accuracy_scale = (0.5, 0.99)")
    with tempfile.TemporaryDirectory() as folder:
        built = Image(Path(folder)).build(course, python)
    assert built.returncode
    assert "the solution does not earn full marks" in built.stderr


def test_a_real_course_is_never_built_on_the_stand_in(course, python):
    identity = json.loads((course / "course.json").read_text())
    (course / "course.json").write_text(json.dumps(identity | {"simulated": False}))
    with tempfile.TemporaryDirectory() as folder, Mirror() as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        built = Image(Path(folder)).build(course, python, *mirror.urls("altered"))
        mirror.shutdown()
    assert built.returncode
    assert "published SHA-256 checksum" in built.stderr


def test_calls_get_less_time_as_the_deadline_nears():
    with Sandbox(Limits(), confine=False) as sandbox:
        sandbox.deadline = time.monotonic()
        assert run(sandbox, "return 1") == 1
        with pytest.raises(Stopped, match="within 2 s"):
            run(sandbox, "time.sleep(6)")
