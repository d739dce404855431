"""`submit` refuses what grading refuses, and nothing else. Each try stays in the test's folders."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from cs231n.handin import versions
from cs231n.handin.originals import Originals
from grader.handout import files
from tests.course.work import SEARCH, SOFTMAX, own_work, swap


def submit(solved, folder, work):
    shutil.copytree(solved, folder)
    files.write(folder, work)
    command = [sys.executable, "-m", "cs231n", "submit"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def test_what_is_refused(solved, tmp_path):
    """The module fails unless every try is answered as it would be in grading."""
    (tmp_path / "outside.txt").write_text("1")
    tries = f"""
import concurrent.futures, multiprocessing.pool, os, socket, subprocess, sys, tempfile
from cs231n.data_utils import data_folder, has_data

def refused(act):
    try:
        act()
    except PermissionError:
        return True
    return False

if not os.path.exists("submission.zip"):  # so, not at home
    assert not has_data(data_folder())
    assert refused(lambda: open({str(tmp_path / "outside.txt")!r}).close())
    assert refused(lambda: open({str(tmp_path / "made.txt")!r}, "w").close())
    assert refused(lambda: os.chdir({str(tmp_path)!r}))
    assert refused(lambda: subprocess.run([sys.executable, "-c", ""]))
    assert refused(lambda: multiprocessing.Process().start())
    assert refused(lambda: multiprocessing.pool.ThreadPool(1).close())
    assert refused(lambda: socket.socket().close())
    import scipy.special
    with concurrent.futures.ThreadPoolExecutor(2) as threads, tempfile.TemporaryFile():
        list(threads.map(np.save, ["datasets/a.npy", "b.npy"], [1, 2]))
    raise RuntimeError("all as in " + "grading")
"""
    work = own_work(solved)
    said = submit(solved, tmp_path / "home", work | {SEARCH: work[SEARCH] + tries.encode()})
    assert "RuntimeError: all as in grading" in said.partition("but not in grading:")[2]
    assert "You can hand the file in" not in said
    assert not (tmp_path / "made.txt").exists()


def test_the_courses_own_modules_are_used_and_work_in_a_copy_is_found(solved, tmp_path):
    work = own_work(solved)
    work = swap(work, SEARCH, "best_accuracy = -1.0", "import cs231n; best_accuracy = cs231n.LOW")
    work["cs231n/__init__.py"] = (solved / "cs231n/__init__.py").read_bytes() + b"LOW = -1.0\n"
    stub = Originals.of(solved).stubs[SOFTMAX].encode()
    work |= {"cs231n/classifiers/softmax_v2.py": work[SOFTMAX], SOFTMAX: stub, "key.json": b"1"}
    said = submit(solved, tmp_path / "home", work)
    assert 'check("search") gives 0 of 10' in said
    assert "naive_loss" not in said
    assert "cs231n/__init__.py has changes" in said
    assert "was packed from your cs231n/classifiers/softmax_v2.py" in said
    with zipfile.ZipFile(tmp_path / "home/submission.zip") as packed:
        assert packed.read(SOFTMAX) == own_work(solved)[SOFTMAX]
        assert not {"key.json", "README.md"} & set(packed.namelist())


@pytest.mark.parametrize(
    ("code", "python", "numpy", "told"),
    [
        ("x = 1\ny = -np.Inf", [3, 11], 2, ["a.py, line 2: the course's numpy has no np.Inf"]),
        ("y = -np.Inf", [3, 11], 1, []),
        ("y = np.inf + self.mat  # np.Inf", [3, 11], 2, []),
        ("match x:\n  case 1: pass", [3, 9], 2, ["Python 3.9 cannot read this line"]),
        ("""print(f"{d['a']:>{n}}", 'b', f'{x}')""", [3, 9], 2, []),
    ],
)
def test_what_the_courses_versions_lack(code, python, numpy, told):
    found = versions.differences("a.py", code.encode(), Originals({}, {}, {}, python, numpy))
    assert all(part in line for part, line in zip(told, found, strict=True))
