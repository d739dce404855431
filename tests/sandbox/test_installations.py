"""Confinement on other layouts, as other users, and on kernels that lack part of it."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

from tests.sandbox.student import linux_only

pytestmark = linux_only

ROOT = Path(__file__).parents[2]
VERSION = f"python{sysconfig.get_python_version()}"
LIBRARIES = sysconfig.get_path("purelib")
IS_ROOT = os.geteuid() == 0
root_only = pytest.mark.skipif(not IS_ROOT, reason="only root can change user")

# An outer filter makes the kernel answer as one built without the feature does.
CONTAINER = """
import errno, json, sys, psutil, pyseccomp as seccomp
from grader.sandbox import Limits, Sandbox, Unconfinable
from tests.sandbox.student import run, succeeds

user, course, *lacking = sys.argv[1:]
rules = seccomp.SyscallFilter(seccomp.ALLOW)
if "Landlock" in lacking:
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
if "seccomp" in lacking:
    rules.add_rule(seccomp.ERRNO(errno.EINVAL), "prctl", seccomp.Arg(0, seccomp.EQ, 22))
rules.load()
try:
    with Sandbox(Limits(), private=[course], user=user or None) as sandbox:
        acts = {
            "read": "open(x + '/results.json').close()",
            "write": "open(x + '/results.json', 'a').close()",
            "solutions": "import grader; open(grader.__file__).close()",
            "root": "os.setuid(0)",
            "scratch": "open('student.py', 'a').close()",
            "spawn": "subprocess.Popen(['sleep', '9'], start_new_session=True)",
        }
        done = [name for name, act in acts.items() if succeeds(sandbox, act, course)]
        processes = len(psutil.Process().children(recursive=True))
        print(json.dumps({"done": done, "processes": processes}))
except Unconfinable as error:
    print(json.dumps(str(error)))
"""


def identity(user):
    return {"user": user, "group": 65534, "extra_groups": []} if user else {}


@pytest.fixture(scope="module")
def interpreter():
    """A Python that an ordinary user may run, which one in root's home folder is not."""
    if not IS_ROOT:
        return sys.executable
    for python in (sys.executable, f"/usr/bin/{VERSION}"):
        command = [python, "-c", f"import os, venv; os.listdir({LIBRARIES!r})"]
        try:
            subprocess.run(command, check=True, cwd="/", **identity("nobody"))
        except (OSError, subprocess.CalledProcessError):
            continue
        return python
    return pytest.skip("an ordinary user cannot run this Python or read its libraries")


@pytest.fixture
def home():
    # Other users cannot enter pytest's own temporary folders.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


def install(interpreter, home, layout):
    """Copy the project into `home`, beside a new environment or inside it."""
    subprocess.run([interpreter, "-m", "venv", "--without-pip", home / ".venv"], check=True)
    site = home / ".venv/lib" / VERSION / "site-packages"
    (site / "libraries.pth").write_text(LIBRARIES)
    target = home if layout == "checkout" else site
    for package in ("grader", "cs231n"):
        shutil.copytree(ROOT / package, target / package)
    shutil.copytree(ROOT / "tests/sandbox", home / "tests/sandbox")
    secrets = [target / "cs231n/classifiers/softmax.py"]
    secrets.append(home / ".venv/lib/python3.0/site-packages/grader/errors.py")
    if layout == "checkout":
        secrets.append(home / ".git/HEAD")
    for secret in secrets:
        secret.parent.mkdir(parents=True, exist_ok=True)
        secret.write_text("secret")
    return target


def python(home, *arguments, user=None):
    environment = {"HOME": str(home), "PATH": os.defpath, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [home / ".venv/bin/python", *arguments]
    done = subprocess.run(
        command, cwd=home, env=environment, capture_output=True, text=True, **identity(user)
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("layout", "user"),
    [
        ("installed", None),
        pytest.param("installed", "nobody", marks=root_only),
        pytest.param("checkout", "nobody", marks=root_only),
    ],
)
def test_confinement_holds(interpreter, home, layout, user):
    install(interpreter, home, layout)
    (home / "work").mkdir()
    if user:
        shutil.chown(home / "work", user)
    options = ["-q", "--import-mode=importlib", "-p", "no:cacheprovider", "--basetemp=work/tmp"]
    output = python(home, "-m", "pytest", *options, "tests/sandbox/test_confinement.py", user=user)
    assert "skipped" not in output


@pytest.fixture
def container(interpreter, home):
    package = install(interpreter, home, "installed") / "grader"
    (home / "results").mkdir()
    (home / "results/results.json").touch()

    def start(user, lacking, mode=0o700):
        package.chmod(mode)
        (home / "results").chmod(mode)
        return json.loads(python(home, "-c", CONTAINER, user, home / "results", *lacking))

    return start


@pytest.mark.parametrize("feature", ["Landlock", "seccomp"])
def test_a_kernel_that_cannot_confine_is_refused(container, feature):
    message = container("", [feature])
    assert f"{feature} is unavailable" in message
    assert message.index("--container") < message.index("--no-sandbox")


@root_only
@pytest.mark.parametrize("lacking", [[], ["Landlock"], ["seccomp"], ["Landlock", "seccomp"]])
def test_another_user_is_kept_out_on_any_kernel(container, lacking):
    done = ["scratch", "spawn"] if len(lacking) == 2 else ["scratch"]
    assert container("nobody", lacking) == {"done": done, "processes": 1}


@root_only
def test_open_permissions_are_refused(container):
    message = container("nobody", ["Landlock", "seccomp"], mode=0o755)
    assert "results (give it mode 700)" in message
    assert "grader (give it mode 700)" in message


def test_a_python_built_on_old_headers_confines_all_the_same(interpreter, home):
    site = install(interpreter, home, "installed")
    (site / "old_headers.pth").write_text(
        "import os, resource; vars(os).pop('O_PATH', 0); vars(resource).pop('prlimit', 0)"
    )
    (home / "results").mkdir()
    (home / "results/results.json").touch()
    assert json.loads(python(home, "-c", CONTAINER, "", home / "results"))["done"] == ["scratch"]
