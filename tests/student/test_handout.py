"""The handout as a student uses it: from a terminal, and from a real kernel."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient

from cs231n.handin.originals import Originals
from grader.handout import files
from grader.tasks.catalogue import Catalogue
from tests.course.work import NOTEBOOK, SOFTMAX, exported, hand_in, own_work, swap, with_answer


@pytest.fixture
def handout(solved, tmp_path, stand_in, monkeypatch):
    monkeypatch.setenv("CS231N_DATA", str(stand_in))
    folder = shutil.copytree(solved, tmp_path / "mon devoir é")
    files.write(folder, own_work(solved))
    return folder


def cs231n(folder, *arguments, start=("-m", "cs231n"), **environment):
    command = [sys.executable, *start, *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, env=os.environ | environment)
    assert done.stderr == b"" or done.returncode, done.stderr
    assert b"Traceback" not in done.stderr
    return done.returncode, (done.stdout + done.stderr).decode()


def test_check_passes_only_right_work(handout):
    code, said = cs231n(handout, "check")
    assert (code, "6 of 6 checks pass" in said, "validation accuracy" in said) == (
        0,
        True,
        True,
    )
    assert "stand-in" in said
    files.write(handout, Catalogue.of().stubs)
    code, said = cs231n(handout, "check")
    assert (code, "0 of 6 checks pass" in said) == (1, True)


def test_check_is_the_same_from_any_folder(handout, tmp_path):
    path = handout / SOFTMAX
    path.write_text(path.read_text().replace("+ 2 * reg * W", "+ reg * W"))
    expected = cs231n(handout, "check", "--quick")
    assert expected[0] == 1
    assert "exactly half" in expected[1]
    # From here Python finds the installed package, whose stubs must not be what is checked.
    assert cs231n(handout / "cs231n/classifiers", "check", "--quick") == expected
    assert cs231n(tmp_path, "check", "--quick", start=[handout / "cs231n"]) == expected


def test_slips_get_a_message(handout, tmp_path):
    assert "choose from naive_loss" in cs231n(handout, "check", "niave_loss")[1]
    code, said = cs231n(handout, "check", "settings", CS231N_DATA=str(tmp_path))
    assert (code, "get_cifar10.py" in said) == (1, True)
    assert cs231n(handout, "check", "sgd", PYTHONIOENCODING="cp1252")[0] == 0


def test_an_unfilled_stub_names_its_task(handout):
    files.write(handout, Catalogue.of().stubs)
    code = "from cs231n.classifiers.softmax import *; softmax_loss_vectorized(0, 0, 0, 0)"
    done = subprocess.run([sys.executable, "-c", code], cwd=handout, capture_output=True, text=True)
    assert "NotImplementedError: To do: the vectorized softmax loss" in done.stderr


def test_submit_packs_just_the_work_and_grading_agrees(handout, course, grader):
    work = with_answer(files.read(handout), "first_loss", "")
    work = swap(work, SOFTMAX, "scores - scores.max()", "scores")
    clutter = {
        "env/pyvenv.cfg": b"",
        "env/lib/x.py": b"",
        "datasets/big.bin": b"",
        "notes.txt": b"",
    }
    files.write(handout, work | clutter | {"cs231n/mine.py": b"x = 1"})
    code, said = cs231n(handout, "submit")
    assert code == 0
    assert 'check("naive_loss") gives 13 of 15' in said
    assert "nothing under" in said
    with zipfile.ZipFile(handout / "submission.zip") as packed:
        assert set(packed.namelist()) == {
            NOTEBOOK,
            "checked.json",
            "cs231n/mine.py",
            *Originals.of(handout).stubs,
        }

    hand_in(course, one={"submission.zip": (handout / "submission.zip").read_bytes()})
    grader("grade", course)
    assert exported(course)["one"]["auto_score"] == "88"


def test_submit_packs_a_damaged_notebook_and_no_lock_file(handout):
    (handout / "cs231n/classifiers/.#softmax.py").symlink_to("nowhere")
    (handout / NOTEBOOK).write_text("<<<<<<< HEAD")
    assert "cannot be read" in cs231n(handout, "submit")[1]
    with zipfile.ZipFile(handout / "submission.zip") as packed:
        assert set(packed.namelist()) == {NOTEBOOK, "checked.json", *Originals.of(handout).stubs}


def test_the_student_side_imports_nothing_of_the_instructors(handout):
    code = "import sys, cs231n.packing, cs231n.autoreload; cs231n.check('sgd'); print(*sys.modules)"
    modules = set(cs231n(handout, start=["-c", code])[1].split())
    assert not modules & {"grader", "nbgrader", "nbformat", "jinja2", "resource", "pty"}


def test_a_saved_edit_is_what_the_next_cell_runs(handout):
    def save(old, new):
        return f"path.write_text(path.read_text().replace({old!r}, {new!r}));"

    cells = json.loads((handout / NOTEBOOK).read_bytes())["cells"]
    set_up = next("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    call = "print(model.loss(*batch)[1][0, 0], loss(model.W, *batch)[1][0, 0])"
    sources = [
        set_up,
        "from cs231n.classifiers.softmax import softmax_loss_vectorized as loss\n"
        "from cs231n.classifiers.linear_classifier import Softmax\n"
        "batch = np.eye(2), np.arange(2), 1\n"
        f"model = Softmax(); model.W = np.ones((2, 2)); path = Path({SOFTMAX!r})",
        call,
        save("+ 2 * reg", "+ 1 * reg"),  # the same size, in the same second
        call,
        "check('vectorized_loss')",
        save("+ 1 * reg", "+ ( * reg"),
        call,
        save("+ ( * reg", "+ 2 * reg"),
        call,
        "# Your final settings\nlearning_rate = 1.0\nreg = 1e3\nnum_iters = 50\nbatch_size = 20",
        "check('settings')",
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])
    NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": handout}}).execute()
    shown = [
        "".join(
            one.get("text") or one.get("ename") or one.data["text/plain"] for one in cell.outputs
        )
        for cell in notebook.cells
    ]
    assert [shown[at] for at in (2, 4, 7, 9)] == [
        "1.75 1.75\n",
        "0.75 0.75\n",
        "SyntaxError",
        "1.75 1.75\n",
    ]
    assert "exactly half" in shown[5]
    assert "The saved ones are graded" in shown[11]
    assert "learning_rate = 1e-06, reg = 1000" in shown[11]
