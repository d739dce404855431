"""`grader build`, in a copy of the repository."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cs231n.checks.assignment import Assignment
from grader.handout import files, masters
from grader.tasks.catalogue import Catalogue

ROOT = Path(__file__).parents[2]


def test_a_build_follows_the_masters_and_spares_a_students_work(tmp_path):
    for name in ("assignment1", "cs231n", "grader"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    files.write(tmp_path, Catalogue.of().stubs)

    def build(*options):
        command = [sys.executable, "-m", "grader", "build", *options]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    master, stub = (
        tmp_path / folder / "classifiers/search.py" for folder in ("grader/lessons/tasks", "cs231n")
    )
    master.write_text(master.read_text().replace("Try every pair", "Try each pair"))
    stale = build("--check")
    assert (stale.returncode, "cs231n/classifiers/search.py is out of date" in stale.stdout) == (
        1,
        True,
    )

    stub.write_text("my work")
    refused = build()
    assert (refused.returncode, "have been edited" in refused.stderr) == (2, True)
    assert stub.read_text() == "my work"

    stub.unlink()
    assert build().returncode == 0
    assert "Try each pair" in stub.read_text()


@pytest.mark.parametrize("name", masters.names())
def test_any_notebook_works_alone(name, grader, tmp_path, stand_in, monkeypatch):
    """With only its own tasks solved, it passes its checks; alone, the SVM brings SGD along."""
    monkeypatch.setenv("CS231N_DATA", str(stand_in))
    assert grader("solution", tmp_path, "--notebooks", name).code == 0
    assigned = Assignment.of(tmp_path).points
    needed = {Catalogue.of().exercises[exercise].module for exercise in assigned}
    others = (path for path in Catalogue.of().solutions if Path(path).stem not in needed)
    files.write(
        tmp_path,
        {path: Catalogue.of().stubs[path] for path in others if (tmp_path / path).exists()},
    )
    expected = {name, "two_layer_net"} if name == "features" else {name}
    assert {path.stem for path in tmp_path.glob("*.ipynb")} == expected
    assert ("sgd" in assigned) == (name in ("softmax", "svm"))
    command = (
        ["jupyter", "execute", f"{name}.ipynb"]
        if name == "svm"
        else [sys.executable, "-m", "cs231n", "check"]
    )
    monkeypatch.setenv("NBGRADER_EXECUTION", "validate")
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
