"""Courses and handouts that tests copy. Nothing here needs CIFAR-10 or a network."""

import contextlib
import io
import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock

from grader import cli, standin

# Kernels, `nbgrader` and `jupyter` must be this environment's.
os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
os.environ.pop("CS231N_DATA", None)
# Every core has a test on it, so a kernel's second BLAS thread would only spin.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# If a test ever reaches for the download by mistake, it stays on this machine.
os.environ["CS231N_MIRROR"] = "http://127.0.0.1:9/cifar-10-python.tar.gz"


def pytest_collection_modifyitems(items):
    """Start the longest file first, so that the other cores do not wait for it at the end."""
    items.sort(key=lambda item: item.path.name != "test_rehearsal.py")


@dataclass
class Ran:
    code: int
    out: str
    err: str


def run_grader(*arguments):
    """Run the `grader` command in this process, which spares each test nbgrader's import."""
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        code = cli.main([str(argument) for argument in arguments])
    out.flush()
    return Ran(code, out.buffer.getvalue().decode(errors="surrogateescape"), err.getvalue())


@pytest.fixture(scope="session")
def grader():
    return run_grader


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """Return a function that builds a folder once, for all of pytest's processes."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def once(name, build):
        with FileLock(root / f"{name}.lock"):
            if not (root / f"{name}.done").exists():
                shutil.rmtree(root / name, ignore_errors=True)
                build(root / name)
                (root / f"{name}.done").touch()
        return root / name

    return once


@pytest.fixture(scope="session")
def stand_in(shared):
    return shared("stand-in", standin.write)


@pytest.fixture(scope="session")
def solved(shared):
    """A solved handout of the softmax notebook alone. Do not change it."""
    return shared("solved", lambda to: run_grader("solution", to, "--notebooks", "softmax"))


@pytest.fixture(scope="session")
def new_course(shared, stand_in):
    """Return a function that puts a softmax-only course, on the stand-in images, in a folder."""
    from grader.course.create import create

    def build(folder):
        create(folder, ["softmax"], simulated=True)
        identity = json.loads((folder / "course.json").read_text())
        (folder / "course.json").write_text(json.dumps(identity | {"seed": "5eed" * 8}))
        with (folder / "nbgrader_config.py").open("a") as config:
            config.write(f"c.Policy.data = {str(stand_in)!r}\n")

    return lambda folder: shutil.copytree(shared("course", build), folder)


@pytest.fixture
def course(new_course, tmp_path):
    return new_course(tmp_path / "course")
