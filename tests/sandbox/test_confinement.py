"""Each act fails in a confined worker and succeeds in an unconfined one.

test_installations.py runs this file again as other users, on other layouts.
"""

import os
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import cs231n
import grader
from grader.sandbox import Limits, Sandbox, Stopped
from tests.sandbox.student import linux_only, run, succeeds

pytestmark = linux_only


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    for name in ("notes", "shared/data", "shared/course/key", "shared/course/public/data"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text("text")
    (home / "shared/link").symlink_to(home / "shared/course")
    return home


@pytest.fixture(scope="module")
def confined(home):
    readable = [home / "shared", home / "shared/course/public"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LMS_TOKEN", "secret")
        sandbox = Sandbox(
            Limits(), private=[home / "shared/course"], readable=readable, environ={"GIVEN": "1"}
        )
        with sandbox:
            yield sandbox


@pytest.fixture(scope="module")
def unconfined():
    with Sandbox(Limits(), confine=False) as sandbox:
        yield sandbox


@pytest.fixture
def denied(confined, unconfined):
    def check(statement, x=None):
        assert not succeeds(confined, statement, x)
        assert succeeds(unconfined, statement, x)

    return check


@pytest.mark.parametrize("name", ["notes", "shared/course/key", "shared/link/key"])
def test_private_files_cannot_be_read(denied, home, name):
    denied("Path(x).read_text()", str(home / name))


@pytest.mark.parametrize("name", ["", "shared/course"])
def test_private_folders_cannot_be_listed(denied, home, name):
    denied("os.listdir(x)", str(home / name))


@pytest.mark.parametrize("name", ["shared/data", "shared/course/public/data"])
def test_readable_files_can_be_read_and_not_changed(confined, denied, home, name):
    assert run(confined, "return Path(x).read_text()", str(home / name)) == "text"
    denied("open(x, 'a').close()", str(home / name))
    denied("os.open(x, os.O_RDONLY | os.O_TRUNC)", str(home / name))


def test_solutions_cannot_be_read(denied):
    package = Path(grader.__file__).parent
    files = [
        package / "lessons/tasks/classifiers/softmax.py",
        *Path(cs231n.__file__).parent.glob("classifiers/softmax.py"),
        *package.parent.glob(".git/HEAD"),
        *Path(sys.prefix).glob("lib/python*/site-packages/grader/errors.py"),
        Path(__file__),
    ]
    for file in files:
        denied("Path(x).read_bytes()", str(file))


@pytest.mark.parametrize(
    "statement",
    [
        "Path(x).write_text('changed')",
        "Path(x + '.new').touch()",
        "os.mkdir(x + '.new')",
        "os.unlink(x)",
        "os.rename(x, x + '.new')",
        "os.truncate(x, 0)",
        "os.chmod(x, 0o666)",
        "os.chown(x, os.getuid(), -1)",
        "os.utime(x, (0, 0))",
        "os.link(x, x + '.new')",
        "os.symlink(x, 'link')",
    ],
)
def test_files_outside_cannot_be_changed(denied, tmp_path, statement):
    (tmp_path / "gradebook").write_text("grades")
    denied(statement, str(tmp_path / "gradebook"))


@pytest.mark.parametrize(
    "statement",
    [
        "os.kill(x, signal.SIGCONT)",
        "os.close(os.pidfd_open(x))",
        "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, x)",
        "resource.prlimit(x, resource.RLIMIT_CORE, (0, 0))",
        "os.setpriority(os.PRIO_PROCESS, x, 19)",
        "os.sched_setaffinity(x, os.sched_getaffinity(0))",
        "Path(f'/proc/{x}/environ').read_bytes()",
    ],
)
def test_other_processes_are_out_of_reach(denied, statement):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        denied(statement, bystander.pid)


@pytest.mark.parametrize(
    "statement",
    [
        "os.fork() or os._exit(0)",
        "subprocess.run(['true'])",
        "os.posix_spawn('/bin/true', ['true'], {})",
        "resource.prlimit(0, resource.RLIMIT_CORE, (0, 0))",
        "os.memfd_create('uncounted')",
    ],
)
def test_a_worker_cannot_multiply_or_escape_its_limits(denied, statement):
    denied(statement)


@pytest.mark.parametrize("family", ["AF_INET", "AF_UNIX"])
@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_there_is_no_network(denied, family, kind):
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as listener:
        listener.bind(("127.0.0.1", 0) if family == "AF_INET" else "")
        if kind == "SOCK_STREAM":
            listener.listen()
        address = listener.getsockname()
        denied(f"socket.socket(socket.{family}, socket.{kind}).connect({address!r})")


def test_the_environment_is_not_inherited(confined):
    environment = run(confined, "return dict(os.environ)")
    assert os.environ["LMS_TOKEN"] not in environment.values()
    assert environment["GIVEN"] == "1"
    assert environment["HOME"] == environment["TMPDIR"] == run(confined, "return os.getcwd()")


def test_a_worker_holds_only_its_pipes_and_no_capabilities(confined):
    with confined.worker({}) as worker:
        process = Path("/proc", str(worker.call("os:getpid")))
        held = sorted(str(fd.readlink()).partition(":")[0] for fd in (process / "fd").iterdir())
        assert held == ["/dev/null", "pipe", "pipe", "pipe", "pipe"]
        assert "CapPrm:\t0000000000000000" in (process / "status").read_text()


def test_workers_cannot_read_each_other(confined, unconfined):
    with unconfined.worker({"softmax.py": b"theirs"}) as other:
        file = other.call("os.path:abspath", "softmax.py")
        assert Path(file).read_bytes() == b"theirs"
        assert not succeeds(confined, "Path(x).read_bytes()", file)


def test_honest_work_is_unhindered(confined):
    body = """
        from concurrent.futures import ThreadPoolExecutor
        import shutil, sqlite3, cs231n.gradient_check
        os.makedirs("a/b")
        np.save("a/b/w.npy", np.eye(3))
        os.rename("a/b/w.npy", "w.npy")
        shutil.rmtree("a")
        with tempfile.TemporaryFile() as file, open(os.devnull, "w") as null:
            np.memmap(file, mode="w+", shape=9)[:] = 1
            print(1, file=null)
        with ThreadPoolExecutor(16) as pool:
            return sum(pool.map(np.linalg.det, [np.load("w.npy", mmap_mode="r")] * 32))
    """
    assert run(confined, body) == 32


def test_nothing_carries_over(confined):
    body = """
        found = [os.listdir(), hasattr(np, "mark"), os.getenv("MARK"), np.random.rand()]
        np.mark = os.environ["MARK"] = "1"
        Path("file").touch()
        return found
    """
    first = run(confined, body)
    assert first[:3] == [["student.py"], False, None]
    # A folder that cannot be measured counts as full, if the call lasts until the next look.
    with suppress(Stopped):
        run(confined, "os.mkdir('closed', 0o300); Path('closed/file').touch()")
    assert run(confined, body) == first
