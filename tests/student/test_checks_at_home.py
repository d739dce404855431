"""What a check does in the student's own Python."""

import subprocess
import sys

import pytest

from grader.handout import files
from tests.course.work import SOFTMAX, in_vectorized, swap


def python(folder, code, **options):
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, cwd=folder, capture_output=True, text=True, timeout=90, **options
    )


@pytest.mark.parametrize("pause", ["import pdb; pdb.set_trace()", "breakpoint()", "input()"])
def test_a_debugger_does_not_hold_up_the_check(solved, tmp_path, pause):
    files.write(tmp_path, in_vectorized(files.read(solved), pause))
    # Standard input stays open, as a terminal's does.
    code = "import os, cs231n; os.dup2(os.pipe()[0], 0); cs231n.check('vectorized_loss')"
    assert "20 / 20" in python(tmp_path, code).stdout


def test_the_search_for_a_line_leaves_no_trace(solved, tmp_path):
    logs = "open('calls.txt', 'a').write('.'); CALLS.append(1)"
    work = swap(in_vectorized(files.read(solved), logs), SOFTMAX, "as np\n", "as np\nCALLS = []\n")
    files.write(tmp_path, swap(work, SOFTMAX, "[true_class] -= 1", "[true_class] += 1"))
    before = (tmp_path / SOFTMAX).read_bytes()
    said = python(
        tmp_path,
        "import cs231n, numpy as np; np.random.seed(5); cs231n.check('vectorized_loss')\n"
        "from cs231n.classifiers.softmax import CALLS\n"
        "print(np.random.rand() == np.random.RandomState(5).rand(), len(CALLS))",
    ).stdout
    assert "dscores[true_class] += 1" in said
    # Only the check's own calls are in this process and its folder, and none of the search's.
    assert said.split()[-2:] == ["True", str(len((tmp_path / "calls.txt").read_text()))]
    assert int(said.split()[-1]) < 100
    assert (tmp_path / SOFTMAX).read_bytes() == before


def test_a_helpers_mistake_is_charged_once_with_no_solution_at_hand(grader, tmp_path):
    assert grader("solution", tmp_path, "--notebooks", "softmax_regression").code == 0
    path = "cs231n/classifiers/softmax_regression.py"
    files.write(tmp_path, swap(files.read(tmp_path), path, "return -log_P", "return log_P"))
    code = "import cs231n; cs231n.check('cross_entropy'); cs231n.check('gradient_descent')"
    said = python(tmp_path, code).stdout
    assert ("8.5 / 10" in said, "7 / 7" in said, "depends on your" in said) == (True, True, True)


def test_an_old_python_is_named(solved):
    ran = python(solved, "import sys; sys.version_info = (3, 10); import cs231n")
    assert "needs Python 3.11 or later" in ran.stderr
