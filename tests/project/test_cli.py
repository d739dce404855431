"""What the `grader` command does for every subcommand alike."""

import os
import subprocess
import sys

import pytest


def test_the_bare_command_lists_the_others(grader):
    assert "grade what is new or changed" in grader().out


def test_a_mistyped_option_gets_a_suggestion(grader):
    ran = grader("grade", "course", "--froce")
    assert ran.code == 2
    assert "--froce" in ran.err and "--force" in ran.err


def test_a_name_that_the_console_cannot_show_is_escaped(tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "grader", "solution", "김민준", "--notebooks", "svm", "softmax"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": "latin-1"},
        capture_output=True,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert "김민준".encode("unicode_escape") in done.stdout
    assert {path.stem for path in tmp_path.glob("*/*.ipynb")} == {"svm", "softmax"}


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_reader_that_has_left_is_no_error(unbuffered, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        done = subprocess.run(
            [sys.executable, "-m", "grader", "solution", tmp_path, "--notebooks", "svm"],
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            stdout=pipe,
            stderr=subprocess.PIPE,
        )
    assert (done.returncode, done.stderr) == (141, b"")
