"""The warm process: it imports the libraries once, then forks, watches and ends each worker.

No student's file, argument or result passes through it, so a fork has none to inherit.
"""

import gc
import importlib
import json
import os
import pwd
import random
import resource
import select
import shutil
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import numpy.random
import psutil

from grader.sandbox import child, linux, scratch
from grader.sandbox.limits import MAX_THREADS, MB, TICK, Limits

LINUX = sys.platform == "linux"
GRACE = 2  # seconds for a worker that has hung up to finish dying


class Warm:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.limits = Limits(**settings["limits"])
        self.folder = Path(settings["scratch"])
        user = settings["user"]  # a name, a number that needs no account, or None
        account = pwd.getpwnam(user) if isinstance(user, str) else None
        self.user = account.pw_uid if account else user
        self.group = account.pw_gid if account else user
        self.confined = settings["confine"]
        self.worker: psutil.Process | None = None
        self.cause: str | None = None
        self.headless = 0
        self.walls: dict[str, Callable[[], None]] = {}
        self.missing: dict[str, str] = {}
        if self.confined:
            private, readable = (list(map(Path, settings[key])) for key in ("private", "readable"))
            self.build("Landlock", lambda: linux.file_rules(self.folder, private, readable))
            self.build("seccomp", linux.call_filter)
        if LINUX:  # orphans come to us, so that none can slip away
            linux.prctl(linux.PR_SET_CHILD_SUBREAPER, 1)
        for module in settings["preload"]:
            importlib.import_module(module)
        scratch.empty(self.folder)
        if LINUX:  # BLAS reserves its buffer at first use, and exits if the memory limit refuses
            numpy.ones((128, 128)) @ numpy.ones((128, 128))
        numpy.random.seed(0)
        gc.freeze()
        self.baseline = psutil.Process().memory_info()

    def build(self, name: str, make: Callable[[], Callable[[], None]]) -> None:
        try:
            self.walls[name] = make()
        except Exception as error:  # whatever this Python or kernel lacks, a second try will too
            self.missing[name] = getattr(error, "strerror", None) or str(error)

    def start(self, fds: list[int]) -> int:
        try:
            if not (pid := os.fork()):
                self.become_worker(*fds)
        finally:
            for fd in fds:
                os.close(fd)
        self.worker, self.cause, self.headless = psutil.Process(pid), None, 0
        return pid

    def become_worker(self, requests: int, replies: int, output: int) -> NoReturn:
        try:
            os.setsid()
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(output, 1)
            os.dup2(output, 2)
            inherited = set(map(int, os.listdir("/dev/fd")))  # noqa: PTH208
            os.chdir(self.folder)
            self.restrict()
            # Among them is the Landlock ruleset, to which a worker could add rules for the next.
            for fd in inherited - {0, 1, 2, requests, replies}:
                with suppress(OSError):
                    os.close(fd)
            sys.path.insert(0, str(self.folder))
            sys.dont_write_bytecode = True
            random.seed(0)
            child.serve(requests, replies)
        except BaseException as error:
            os.write(replies, f"-{error!r}".encode())
        finally:
            os._exit(1)

    def restrict(self) -> None:
        ceilings = {
            resource.RLIMIT_FSIZE: self.limits.disk_mb * MB,
            resource.RLIMIT_NOFILE: 256,
            resource.RLIMIT_CORE: 1,  # Linux ignores 0 where cores are piped to a program
        }
        if LINUX:
            ceilings[resource.RLIMIT_AS] = self.baseline.vms + self.limits.memory_mb * MB
        if self.user:
            ceilings[resource.RLIMIT_NPROC] = 4 * MAX_THREADS
        for kind, ceiling in ceilings.items():
            hard = resource.getrlimit(kind)[1]
            ceiling = int(ceiling if hard == resource.RLIM_INFINITY else min(ceiling, hard))
            resource.setrlimit(kind, (ceiling, ceiling))
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        if self.user:
            os.setgroups([])
            os.setgid(self.group)
            os.setuid(self.user)
        if self.confined:
            linux.drop_privileges()
        if LINUX:  # after the change of user, which would clear it
            linux.prctl(linux.PR_SET_PDEATHSIG, signal.SIGKILL)
        for apply in self.walls.values():
            apply()

    def watch(self) -> str | None:
        """Kill the worker if it is over a limit, even between calls. Return the limit's name."""
        if self.worker and not self.cause:
            with suppress(psutil.Error, ProcessLookupError):
                self.cause = self.excess(self.worker)
                if self.cause:
                    os.kill(self.worker.pid, signal.SIGKILL)
        return self.cause

    def excess(self, worker: psutil.Process) -> str | None:
        disk = self.limits.disk_mb * MB
        deleted = scratch.deleted_size(self.folder, worker.pid, disk)
        if scratch.size(self.folder, disk) + deleted > disk:
            return "disk"
        if worker.memory_info().rss > self.baseline.rss + self.limits.memory_mb * MB:
            return "memory"
        threads = worker.num_threads()
        # Threads that outlive the first are hidden from /proc. Any death looks so for a moment.
        self.headless += threads > 1 and worker.status() == psutil.STATUS_ZOMBIE
        if self.headless * TICK > 0.5:
            return "exited"
        return "threads" if threads > MAX_THREADS else None

    def end(self, patience: float = 0) -> tuple[str | None, int | None]:
        """Leave no process or file. Return the limit passed, and the exit code unless we killed."""
        if not self.worker:
            return None, None
        pid, deadline = self.worker.pid, time.monotonic() + patience
        while not (waited := os.waitpid(pid, os.WNOHANG))[0] and time.monotonic() < deadline:
            time.sleep(0.001)
        if not waited[0]:
            os.kill(pid, signal.SIGKILL)
        self.worker = None
        if "seccomp" not in self.walls:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(pid, signal.SIGKILL)
        with suppress(ChildProcessError):
            if not waited[0]:
                os.waitpid(pid, 0)
            while True:  # until waitpid finds no children
                if not os.waitpid(-1, os.WNOHANG)[0]:
                    for orphan in psutil.Process().children(recursive=True):
                        with suppress(psutil.NoSuchProcess):
                            orphan.kill()
        scratch.empty(self.folder)
        return self.cause, os.waitstatus_to_exitcode(waited[1]) if waited[0] else None


def main(settings: dict[str, Any]) -> None:
    control = socket.socket(fileno=settings["control"])
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if ignored, exit codes would be lost
    warm = Warm(settings)
    commands: dict[bytes, Callable[[], Any]] = {
        b"m": lambda: warm.missing,
        b"c": warm.watch,
        b"k": warm.end,
        b"w": lambda: warm.end(GRACE),
    }
    poll = select.poll()
    poll.register(control, select.POLLIN)
    try:
        # The grader's death closes the socket, unless a fork of the grader still holds it.
        while os.getppid() == settings["grader"]:
            if not poll.poll(TICK * 1000):
                warm.watch()
                continue
            command, fds, _, _ = socket.recv_fds(control, 1, 3)
            if not command:
                break
            reply = warm.start(fds) if fds else commands[command]()
            control.sendall(json.dumps(reply).encode())
    finally:
        warm.end()
        shutil.rmtree(warm.folder.parent)
    os._exit(0)
