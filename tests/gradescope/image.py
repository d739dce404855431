"""A mock of Gradescope's image, in which the zip's own scripts run with no network."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from dataclasses import dataclass
from pathlib import Path

from grader.handout import files
from tests.conftest import run_grader

# Stands in for `python3.13 -m venv FOLDER`. The new environment borrows this one's libraries.
VENV = """#!/bin/sh
{python} -m venv --without-pip "$3"
for site in "$3"/lib/*/site-packages; do echo {libraries} > "$site/libraries.pth"; done
"""
# An outer filter makes the kernel answer as one with neither Landlock nor seccomp does.
BARE_KERNEL = """
import errno, os, sys, pyseccomp as seccomp
rules = seccomp.SyscallFilter(seccomp.ALLOW)
rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
rules.add_rule(seccomp.ERRNO(errno.EINVAL), "prctl", seccomp.Arg(0, seccomp.EQ, 22))
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""
LIBRARIES = sysconfig.get_path("purelib")


def shared_python():
    """Return a Python like this one that `nobody` may run, or None."""
    for python in (sys.executable, f"/usr/bin/python{sysconfig.get_python_version()}"):
        command = [python, "-c", f"import os, venv; os.listdir({LIBRARIES!r})"]
        try:
            subprocess.run(command, check=True, cwd="/", user="nobody", extra_groups=[])
        except (OSError, subprocess.CalledProcessError):
            continue
        return python
    return None


@dataclass
class Image:
    top: Path

    @property
    def home(self):
        return self.top / "autograder"

    def build(self, course, python, mirror=os.environ["CS231N_MIRROR"]):
        self.top.chmod(0o755)
        assert run_grader("gradescope", course).code == 0
        with zipfile.ZipFile(course / "autograder.zip") as archive:
            archive.extractall(self.home / "source")
        shutil.copy(self.home / "source/run_autograder", self.home)
        venv = VENV.format(python=python, libraries=LIBRARIES)
        # As on Ubuntu 22.04, the system's own Python is too old.
        programs = {"python3": b"#!/bin/sh\nexit 1\n", "python3.13": venv.encode()}
        programs |= dict.fromkeys(["apt-get", "add-apt-repository"], b"#!/bin/sh\n")
        files.write(self.top / "bin", programs)
        (self.top / "tmp").mkdir(exist_ok=True)
        for path in [self.home / "run_autograder", *(self.top / "bin").iterdir()]:
            path.chmod(0o755)
        (self.top / "tmp").chmod(0o1777)
        return self.call("bash", "source/setup.sh", CS231N_MIRROR=mirror, PIP_NO_INDEX="1")

    def call(self, *command, **more):
        environment = {"AUTOGRADER_PREFIX": str(self.top), "PATH": f"{self.top}/bin:{os.defpath}"}
        return subprocess.run(
            command, cwd=self.home, env=environment | more, capture_output=True, text=True
        )

    def grade(self, work, bare_kernel=False):
        for name in ("submission", "results"):
            shutil.rmtree(self.home / name, ignore_errors=True)
            (self.home / name).mkdir()
        files.write(self.home / "submission", work)
        (self.home / "submission_metadata.json").write_text('{"id": 1}')
        self.home.chmod(0o755)  # in case the harness opens it again
        outer = [sys.executable, "-c", BARE_KERNEL] * bare_kernel
        done = self.call(*outer, self.home / "run_autograder")
        assert done.returncode == 0, done.stderr
        self.printed = done.stdout + done.stderr
        return json.loads((self.home / "results/results.json").read_text())
