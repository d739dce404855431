"""`grader grade --container`. The real one takes minutes to build: set TEST_CONTAINER=1 for it."""

import os
import subprocess

import pytest

from tests.course.work import FULL, SOFTMAX, exported, hand_in, in_vectorized, own_work

# It fails its exercises if it can reach any of this.
PRYING = b"""
def pry():
    import glob, os, grader
    assert os.getuid() >= 20_000
    tries = [(grader.__file__, "r"), ("/private/course/course.json", "r")]
    tries += [(f"{shared}/stash", "w") for shared in ("/tmp", "/var/tmp", "/dev/shm", "/data")]
    others = set(glob.glob("/tmp/grader-*/scratch")) - {os.getcwd()}
    tries += [(f"{scratch}/stash", "w") for scratch in others]
    for path, mode in tries:
        try:
            open(path, mode).close()
        except OSError:
            continue
        raise SystemExit
    assert set(glob.glob("/sys/class/net/*")) <= {"/sys/class/net/lo"}
pry()
"""


@pytest.mark.parametrize(("script", "advice"), [(None, "Install one"), ("exit 1", "Start podman")])
def test_without_an_engine_it_says_what_to_do(script, advice, grader, course, monkeypatch):
    if script:
        (course / "podman").write_text(f"#!/bin/sh\n{script}\n")
        (course / "podman").chmod(0o755)
    monkeypatch.setenv("PATH", str(course))
    ran = grader("grade", course, "--container")
    assert (ran.code, advice in ran.err) == (2, True)


@pytest.mark.skipif("TEST_CONTAINER" not in os.environ, reason="needs docker or podman, and time")
def test_it_grades_safely_and_leaves_the_files_to_their_owner(grader, course, solved):
    right = own_work(solved)
    prying = right | {SOFTMAX: right[SOFTMAX] + PRYING}
    hand_in(course, flawed=in_vectorized(right, "reg = reg / 2"), one=prying, two=prying)
    # As on a laptop, the mounted files' own permissions protect nothing.
    subprocess.run(["chmod", "-R", "a+rwX", course], check=True)
    owner = os.geteuid() or 1234
    subprocess.run(["chown", "-R", str(owner), course], check=True)
    assert grader("grade", course, "--container", "--jobs", 3).code == 0
    assert {path.lstat().st_uid for path in course.rglob("*")} == {owner}
    scores = {student: float(row["auto_score"]) for student, row in exported(course).items()}
    assert 0 < scores["flawed"] < scores["one"] == scores["two"] == FULL
