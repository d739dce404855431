"""Whatever the student's code does ends in a value or a fixed sentence. All of it is bounded."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.errors import GraderError
from grader.sandbox import Limits, Sandbox, SandboxError, Stopped, parent
from tests.sandbox.student import linux_only, module, run

pytestmark = linux_only

TIGHT = Limits(cpu_seconds=1, wall_seconds=20, memory_mb=100, output_mb=1, disk_mb=1)
SPIN = "end = time.process_time() + x\nwhile time.process_time() < end: pass"
# The frame of the loop that serves calls, where a forger finds the token and the pipe.
FORGE = """
serving = sys._getframe(2).f_locals
def send(body, token=serving["token"], outcome=0, length=None):
    size = len(body) if length is None else length
    os.write(serving["reply_fd"], struct.pack("<8sBQ", token, outcome, size) + body)
    time.sleep(5)
"""
FORGED = "interfered with the grader's connection to it"
DISK = "wrote more than 1 MB of files"

# Code that uses an amount x: an amount that passes, one that does not, and the reason.
GREEDY = {
    "cpu": (SPIN, 0.1, 4, "used more than 1 s of CPU time"),
    "memory": ("np.ones(x << 20, 'u1')", 60, 200, "used more than 100 MB of memory"),
    "shared memory": (
        "try: mmap.mmap(-1, x << 20)\nexcept OSError: raise MemoryError",
        *(60, 200, "used more than 100 MB of memory"),
    ),
    "stdout": ("for _ in range(x): print('.' * 999)", 900, 2000, "printed more than 1 MB"),
    "stderr": ("os.write(2, bytes(x))", 900_000, 2_000_000, "printed more than 1 MB"),
    "one file": ("Path('f').write_bytes(bytes(x))", 900_000, 2_000_000, DISK),
    "many files": (
        "for i in range(x): Path(str(i)).write_bytes(bytes(400_000))\ntime.sleep(0.02)",
        *(2, 4, DISK),
    ),
    "empty files": ("for i in range(x): Path(str(i)).touch()\ntime.sleep(0.02)", 50, 400, DISK),
    "deleted files": (
        "np.kept = [tempfile.TemporaryFile(buffering=0) for _ in range(x)]\n"
        "for file in np.kept: file.write(bytes(400_000))\ntime.sleep(0.02)",
        *(2, 4, DISK),
    ),
    "mapped files": (
        "for _ in range(x):\n"
        "    with tempfile.TemporaryFile(buffering=0) as file:\n"
        "        file.write(bytes(900_000))\n"
        "        ctypes.CDLL(None).mmap(None, 1, 1, 1, file.fileno(), None)\n"
        "time.sleep(0.02)",
        *(0, 2, DISK),
    ),
    "threads": (
        "threading.stack_size(1 << 17)\n"
        "for _ in range(x): threading.Thread(target=time.sleep, args=[2]).start()\n"
        "time.sleep(0.02)",
        *(20, 150, "started more than 128 threads"),
    ),
    "reply": ("return np.zeros(x)", 500_000, 1_000_000, "returned more than 8 MB of data"),
}

ENDINGS = {
    "sys.exit('secret')": "made Python exit",
    "os._exit(0)": "made Python exit",
    "threading.Thread(target=time.sleep, args=[5]).start(); ctypes.CDLL(None).pthread_exit(0)": (
        "made Python exit"
    ),
    "ctypes.string_at(0)": "crashed Python",
    "os.abort()": "crashed Python",
    "raise KeyboardInterrupt('secret')": "raised an exception that ended the check",
    "os.kill(os.getpid(), signal.SIGKILL)": "raised an exception that ended the check",
    "input()": "raised an exception that ended the check",
    "return object()": "raised an exception that ended the check",
}

FORGERIES = [
    "send(b'true', token=b'guessed!')",
    "send(b'true', outcome=200)",
    "send(b'true and more', length=4)",
    "send(b'\\x80\\x04pickle')",
    "send(b'[' * 50_000)",
    """send(b'{"__array__": "", "dtype": "|O", "shape": [0]}')""",
    "os.close(serving['reply_fd']); time.sleep(5)",
]


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox(TIGHT) as sandbox:
        yield sandbox


def reason(sandbox, body, x=None):
    with pytest.raises(Stopped) as stop:
        run(sandbox, body, x)
    assert run(sandbox, "return 'next'") == "next"
    return stop.value.reason


@pytest.mark.parametrize(("body", "fair", "greedy", "expected"), GREEDY.values(), ids=GREEDY)
def test_a_limit_stops_only_what_exceeds_it(sandbox, body, fair, greedy, expected):
    run(sandbox, body, fair)
    assert reason(sandbox, body, greedy) == expected


@pytest.mark.parametrize(("body", "expected"), ENDINGS.items())
def test_an_ending_gets_a_fixed_sentence(sandbox, body, expected):
    assert reason(sandbox, body) == expected


@pytest.mark.parametrize("forgery", FORGERIES)
def test_a_forged_reply_stops_the_worker(sandbox, forgery):
    assert reason(sandbox, FORGE + forgery) == FORGED


def test_a_well_formed_forgery_is_worth_no_more_than_returning_it(sandbox):
    assert run(sandbox, FORGE + "send(b'7')") == 7


def test_time_and_output_count_per_call(sandbox):
    with sandbox.worker(module(SPIN + "\nprint('.' * 600_000)")) as worker:
        assert [worker.call("student:act", 0.4) for _ in range(3)] == [None] * 3


@pytest.mark.parametrize("confine", [True, False])
def test_wall_time_covers_sleeping_and_refusing_to_read(confine):
    with Sandbox(Limits(wall_seconds=1), confine=confine) as sandbox:
        assert reason(sandbox, "time.sleep(5)") == "did not finish within 1 s"
        with sandbox.worker(module(FORGE + "send(b'1')")) as worker:
            worker.call("student:act")
            with pytest.raises(Stopped, match="did not finish"):
                worker.call("builtins:len", np.zeros(100_000))
            with pytest.raises(SandboxError, match="has ended"):
                worker.call("os:getpid")


def test_memory_is_watched_where_the_kernel_does_not_limit_it(monkeypatch):
    not_linux = "import grader.sandbox.forkserver as warm; warm.LINUX = False; warm.main(settings)"
    monkeypatch.setattr(parent, "BOOT", parent.BOOT.strip().rpartition("\n")[0] + "\n" + not_linux)
    body = "held = np.ones(x << 20, 'u1')\ntime.sleep(0.02)\nnp.held = held"
    with Sandbox(TIGHT, confine=False) as sandbox:
        assert run(sandbox, "return resource.getrlimit(resource.RLIMIT_AS)[0]") == -1
        run(sandbox, body, 20)
        assert reason(sandbox, body, 150) == "used more than 100 MB of memory"


def test_deep_nesting_is_cleared_away(sandbox):
    body = "for _ in range(1500): os.mkdir('deep'); os.chdir('deep')\ntime.sleep(0.02)"
    assert reason(sandbox, body) == DISK
    assert run(sandbox, "return os.listdir()") == ["student.py"]


def test_default_limits_fit_plotting_and_printing():
    body = """
        import warnings, matplotlib.pyplot as plt
        for i in range(200_000):
            print(i, "\\udc80 é")
        warnings.warn("overflow")
        plt.plot([1, 2])
        plt.savefig("loss.png")
        return np.ones((20_000, 3073), "f4").shape
    """
    with Sandbox(Limits()) as sandbox:
        assert run(sandbox, body) == [20_000, 3073]


def test_plain_data_makes_the_round_trip(sandbox):
    leaves = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
    with sandbox.worker(module("return x")) as worker:

        @settings(derandomize=True, deadline=None, max_examples=25)
        @given(st.recursive(leaves, st.lists), st.integers(0, 40_000))
        def check(value, size):
            echoed, array = worker.call("student:act", [value, np.arange(size)])
            assert echoed == value
            assert np.array_equal(array, np.arange(size))

        check()


@pytest.mark.parametrize("value", [0, -1, "20", None, True, float("nan"), float("inf")])
def test_a_bad_limit_is_named(value):
    with pytest.raises(GraderError, match="cpu_seconds"):
        Limits(cpu_seconds=value)
