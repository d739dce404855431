"""The grader's end of the warm process."""

import json
import math
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self

import psutil

from grader import IN_CONTAINER
from grader.errors import GraderError
from grader.sandbox import paths, scratch
from grader.sandbox.limits import MB, Limits, SandboxError, Stopped, Unconfinable
from grader.sandbox.worker import CHUNK, PATIENCE, Worker

# Our two packages are loaded by location, so that no other copy can take their place.
BOOT = """
import importlib.util, json, sys
settings = json.loads(sys.argv.pop())
sys.path[:] = settings["path"]
for name, file in settings["packages"].items():
    spec = importlib.util.spec_from_file_location(name, file)
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
importlib.import_module("grader.sandbox.forkserver").main(settings)
"""

ENVIRONMENT = {
    "PATH": os.defpath,
    "PYTHONUTF8": "1",
    "PYTHONIOENCODING": "utf-8:backslashreplace",
    "PYTHONHASHSEED": "0",
    "PYTHONBREAKPOINT": "0",
    "MPLBACKEND": "Agg",
    "MPL_IGNORE_SYSTEM_FONTS": "1",
    "MALLOC_ARENA_MAX": "1",  # or each thread reserves 64 MB of the memory limit
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}

# Before a deadline, one call may take this share of the time left, but at least these seconds.
SHARE, LEAST_SECONDS = 1 / 20, 2


class Sandbox:
    """A warm process that forks one worker at a time. Use one Sandbox per thread.

    Of a `private` and a `readable` path, the inner one wins. With `user`, root's workers become
    that user, and file permissions stand in for whatever confinement the kernel lacks.
    As `deadline` (by time.monotonic) nears, `wall_seconds` shrinks, so that hangs leave time for
    the calls after them.
    """

    def __init__(
        self,
        limits: Limits,
        confine: bool = True,
        private: Iterable[str | Path] = (),
        readable: Iterable[str | Path] = (),
        environ: Mapping[str, str] | None = None,
        preload: Iterable[str] = ("cs231n.checks",),
        user: str | int | None = None,
    ) -> None:
        if os.name == "nt":
            raise GraderError("On Windows, use `grader grade COURSE --container`, or work in WSL.")
        if IN_CONTAINER:  # a user for each of the grader's processes keeps their workers apart
            user = 20_000 + os.getpid() % 40_000
        if confine and sys.platform != "linux":
            raise Unconfinable.because("this is not Linux")
        if user and os.geteuid():
            raise Unconfinable.because(f"only root can run workers as {user}")
        self.limits, self._confine, self._user = limits, confine, user
        self.deadline = math.inf
        self._private = [str(path) for path in paths.resolved(private)]
        self._readable = [str(path) for path in paths.resolved(readable)]
        self._environ = dict(environ or {})
        self._preload = [*preload, "grader.sandbox.selftest"]
        self._process: subprocess.Popen[bytes] | None = None
        self._resources = ExitStack()
        self._busy = False

    def __enter__(self) -> Self:
        with self._starting():
            self._start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._process = None
        self._resources.close()

    @contextmanager
    def worker(self, files: Mapping[str, bytes]) -> Iterator[Worker]:
        """Fork a worker whose current folder holds `files` and nothing else."""
        if self._busy:
            raise SandboxError("A Sandbox runs one worker at a time. End the other first.")
        share = max((self.deadline - time.monotonic()) * SHARE, LEAST_SECONDS)
        if share < self.limits.wall_seconds:
            self.limits = replace(self.limits, wall_seconds=int(share))
        with self._starting():
            if not self._process or self._process.poll() is not None:
                self._start()
            self._need_room()
            scratch.fill(self._scratch, files, self._user)
            worker = Worker(self.limits, self._ask)
        self._busy = True
        try:
            yield worker
        finally:
            self._busy = False
            worker.close()
            self._need_room()

    def _need_room(self) -> None:
        """On a full disk, honest code that saves a file would fail and take the blame."""
        folder = tempfile.gettempdir()
        if shutil.disk_usage(folder).free < self.limits.disk_mb * MB:
            raise SandboxError(
                f"Less than {self.limits.disk_mb:g} MB of disk is free in {folder}. "
                "Make room, or point TMPDIR elsewhere, and grade again."
            )

    @contextmanager
    def _starting(self) -> Iterator[None]:
        """After any failure, leave nothing behind, so that the next worker starts afresh."""
        try:
            yield
        except BaseException as error:
            self.__exit__()
            if isinstance(error, OSError | psutil.Error | Stopped):
                raise SandboxError(
                    f"A worker could not start: {error}. Check the limits, the machine's memory "
                    f"and the space in {tempfile.gettempdir()}, then grade again."
                ) from error
            raise

    def _start(self) -> None:
        self.__exit__()
        # A worker may own its folder, so that sits in one that it cannot change.
        root = Path(tempfile.mkdtemp(prefix="grader-")).resolve()
        self._scratch = root / "scratch"
        self._resources.callback(shutil.rmtree, root, ignore_errors=True)
        root.chmod(0o711)
        self._scratch.mkdir(0o700)
        self._log = self._resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._control, theirs = socket.socketpair()
        self._control.settimeout(PATIENCE)
        settings = {
            "path": [str(folder) for folder in paths.import_folders()],
            "packages": {p.name: str(p / "__init__.py") for p in (paths.CS231N, paths.GRADER)},
            "control": theirs.fileno(),
            "grader": os.getpid(),
            "scratch": str(self._scratch),
            "limits": asdict(self.limits),
            "confine": self._confine,
            "private": self._private,
            "readable": self._readable,
            "preload": self._preload,
            "user": self._user,
        }
        own = dict.fromkeys(("HOME", "TMPDIR"), str(self._scratch))
        linker = {name: os.environ[name] for name in os.environ.keys() & {"LD_LIBRARY_PATH"}}
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", BOOT, json.dumps(settings)],
                env=ENVIRONMENT | linker | own | self._environ,
                cwd=root,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # it must survive Ctrl-C to clear up
            )
        self._resources.callback(self._hang_up, self._process)
        missing = self._ask(b"m")
        if missing and not self._user:
            whys = (f"{name} is unavailable ({why})" for name, why in missing.items())
            raise Unconfinable.because(" and ".join(whys))
        if self._confine:
            self._prove(root / "canary", list(missing))

    def _prove(self, canary: Path, missing: list[str]) -> None:
        canary.touch()
        canary.chmod(0o666)
        closed = [*self._private, str(paths.GRADER)] if self._user else []
        with self.worker({}) as worker:
            faults = worker.call("grader.sandbox.selftest:faults", str(canary), missing, closed)
        canary.unlink()
        if faults:
            raise Unconfinable.because("a test worker " + ", and ".join(faults))

    def _hang_up(self, process: subprocess.Popen[bytes]) -> None:
        self._control.close()
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
        process.kill()
        process.wait()

    def _ask(self, command: bytes, *fds: int) -> Any:
        """Send the warm process a one-letter command, and return its answer."""
        if self._process:
            with suppress(OSError, ValueError):
                if fds:
                    socket.send_fds(self._control, [command], fds)
                else:
                    self._control.sendall(command)
                return json.loads(self._control.recv(CHUNK))
        why = ""
        if self._process:
            self._hang_up(self._process)
            self._log.seek(0)
            if self._process.returncode > 0:  # it raised an exception, and was not killed
                why = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
        self.__exit__()
        if why:
            raise SandboxError(
                f"The process that starts workers failed ({why}).\nIf that is no fault of this "
                f"machine, install the grader under a newer Python than {sys.executable}."
            )
        raise SandboxError("The process that starts workers has ended (killed). Grade again.")
