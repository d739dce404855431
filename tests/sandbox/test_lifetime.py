"""Our failures are never the student's, and nothing is left behind."""

import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest

from grader.sandbox import Limits, Sandbox, SandboxError, Unconfinable
from tests.sandbox.student import linux_only, module, run


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox(Limits(), confine=sys.platform == "linux") as sandbox:
        yield sandbox


def ends(process):
    with suppress(psutil.NoSuchProcess):
        for _ in range(500):
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
            time.sleep(0.01)
        return False
    return True


@linux_only
@pytest.mark.parametrize("victim", ["os:getpid", "os:getppid"])
def test_an_outside_kill_is_our_failure_and_the_sandbox_recovers(sandbox, victim):
    with sandbox.worker({}) as worker:
        process = psutil.Process(worker.call("os:getpid"))
        os.kill(worker.call(victim), signal.SIGKILL)
        with pytest.raises(SandboxError, match="killed"):
            worker.call("time:sleep", 20)
    assert ends(process)
    assert run(sandbox, "return 1") == 1


def test_a_warm_process_that_died_idle_is_replaced(sandbox):
    warm = psutil.Process(run(sandbox, "return os.getppid()"))
    warm.kill()
    assert ends(warm)
    assert run(sandbox, "return os.getppid()") != warm.pid


@linux_only
@pytest.mark.parametrize("with_warm", [False, True])
def test_no_worker_outlives_a_killed_grader(tmp_path, with_warm):
    script = """if True:
        from grader.sandbox import Limits, Sandbox
        with Sandbox(Limits()) as sandbox, sandbox.worker({"s.py": %r}) as worker:
            print(worker.call("os:getpid"), worker.call("os:getcwd"), flush=True)
            worker.call("s:hang")
    """
    script %= b"import time\ndef hang(): open('began', 'w'); time.sleep(20)"
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as grader:
        pid, folder = grader.stdout.readline().split()
        worker = psutil.Process(int(pid))
        warm = worker.parent()
        while not Path(folder, "began").exists():
            assert grader.poll() is None
        if with_warm:
            warm.suspend()
        grader.kill()
        if with_warm:
            warm.kill()
    assert ends(worker)
    assert ends(warm)
    assert with_warm or not list(tmp_path.iterdir())


@linux_only
def test_an_unconfined_worker_leaves_no_process():
    with Sandbox(Limits(), confine=False) as sandbox:
        pid = run(sandbox, "return subprocess.Popen(['sleep', '9'], start_new_session=True).pid")
        assert not psutil.pid_exists(pid)


def test_sandboxes_run_side_by_side_and_outlive_the_thread_that_started_them():
    def echo(sandbox):
        with sandbox.worker(module("return x")) as worker:
            return [worker.call("student:act", number) for number in range(100)]

    descriptors = psutil.Process().num_fds()
    with ExitStack() as stack:
        sandboxes = [Sandbox(Limits(), confine=sys.platform == "linux") for _ in range(2)]
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(stack.enter_context, sandboxes))
        with ThreadPoolExecutor(2) as pool:
            assert list(pool.map(echo, sandboxes)) == [list(range(100))] * 2
        folder, warm = run(sandboxes[0], "return os.getcwd(), os.getppid()")
    assert not Path(folder).parent.exists()
    assert not psutil.pid_exists(warm)
    assert psutil.Process().num_fds() <= descriptors


def test_the_current_folder_cannot_shadow_our_packages(tmp_path, monkeypatch):
    (tmp_path / "cs231n.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    with Sandbox(Limits(), confine=False) as sandbox:
        file, loaded = run(sandbox, "return sys.modules['cs231n'].__file__, list(sys.modules)")
    assert Path(file).samefile(sys.modules["cs231n"].__file__)
    assert not [name for name in loaded if name.startswith(("nbgrader", "grader.lessons"))]


def test_misuse_is_refused(sandbox):
    with pytest.raises(SandboxError, match="leads out"), sandbox.worker({"../file": b""}):
        pass
    with sandbox.worker({"a/b.txt": b""}) as worker:
        with pytest.raises(SandboxError, match="one worker at a time"), sandbox.worker({}):
            pass
        assert worker.call("os:listdir", "a") == ["b.txt"]


def test_a_failed_start_names_its_cause():
    broken = Sandbox(Limits(), confine=False, preload=["absent"])
    with pytest.raises(SandboxError, match="No module named 'absent'"), broken:
        pass


def test_a_full_disk_is_our_failure():
    with (
        pytest.raises(SandboxError, match="disk is free"),
        Sandbox(Limits(disk_mb=10**12), confine=False) as sandbox,
    ):
        run(sandbox, "pass")


def test_a_disk_that_fills_meanwhile_is_our_failure_too(sandbox, monkeypatch):
    full = shutil.disk_usage("/")._replace(free=0)
    with pytest.raises(SandboxError, match="disk is free"), sandbox.worker({}):
        monkeypatch.setattr(shutil, "disk_usage", lambda path: full)
    monkeypatch.undo()
    assert run(sandbox, "return 1") == 1


@linux_only
def test_the_self_test_notices_a_hole():
    leaky = Sandbox(Limits(), readable=[sys.modules["grader"].__file__])
    with pytest.raises(Unconfinable, match="can read the grader"), leaky:
        pass


def test_other_systems_are_told_the_way_forward(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(Unconfinable, match=r"(?s)not Linux.*grader gradescope.*--no-sandbox"):
        Sandbox(Limits())
