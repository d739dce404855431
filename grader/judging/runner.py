"""Carry the judge's probes to a worker, and start another whenever a student's code ends one."""

import time
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any, Self

from grader.sandbox import Sandbox, Stopped, Worker
from grader.sandbox.limits import REASONS

# What the fork server imports before it is confined. None of it holds an expected value.
PRELOAD = "numpy.ma", "tqdm", "pdb", "cs231n.checks.losses", "cs231n.checks.searching"


class Runner:
    """Runs probes on one submission's files. A limit that is passed costs only that call.

    `stubs` has the modules to import at the start, by path, as they were handed out.
    """

    def __init__(
        self, sandbox: Sandbox, files: Mapping[str, bytes], stubs: Mapping[str, bytes] = {}
    ) -> None:
        self._sandbox, self._files, self._stubs = sandbox, dict(files), dict(stubs)
        self._worker: Worker | None = None
        self._stack = ExitStack()
        self._isolated = False
        self._spent = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.end_worker()

    def end_worker(self) -> None:
        """The next call gets a new worker, which remembers nothing."""
        self._worker = None
        self._stack.close()

    def next_exercise(self) -> None:
        self._spent = 0.0

    def __call__(self, probe: str, args: list[Any]) -> Any:
        limits, started = self._sandbox.limits, time.monotonic()
        if self._spent > limits.wall_seconds:
            return {"stopped": limits.reason("wall")}
        try:
            reply = self.call("cs231n.checks.probes:attempt", probe, args)
        except Stopped as stop:
            return {"stopped": stop.reason}
        finally:
            # One long wait may be the grader's own, if it was suspended; several are the code's.
            self._spent += min(time.monotonic() - started, limits.wall_seconds / 3)
        match reply:
            case {"stopped": _}:  # only this side may say so: the reason is shown in feedback
                return None
            case {"value": [{"crash": {"type": "MemoryError"}}, *_]} | {"ours": "MemoryError"}:
                self.end_worker()
                return {"stopped": limits.reason("memory")}
            case {"value": [{"crash": {"type": "TimeoutError", "text": text}}, *_]} if text in [
                limits.reason(cause) for cause in REASONS
            ]:
                return {"stopped": text}
        return reply

    def call(self, target: str, *args: Any) -> Any:
        """Call a function in the worker, starting one if need be. Raise Stopped if it ends."""
        try:
            return self._started().call(target, *args)
        except Stopped:
            self.end_worker()
            raise

    def _started(self) -> Worker:
        if self._worker is None:
            try:
                self._worker = self._start(self._files)
            except Stopped:
                if self._isolated:
                    raise
                self._isolate_broken_modules()
                self._worker = self._start(self._files)
        return self._worker

    def _start(self, files: Mapping[str, bytes]) -> Worker:
        self.end_worker()
        worker = self._stack.enter_context(self._sandbox.worker(files))
        names = [path[len("cs231n/") : -len(".py")].replace("/", ".") for path in self._stubs]
        worker.call("cs231n.checks.probes:import_all", names)
        return worker

    def _isolate_broken_modules(self) -> None:
        """Make a module that hangs or crashes on import fail at once, and spare the others."""
        self._isolated = True
        for path in self._stubs:
            try:
                self._start(self._files | self._stubs | {path: self._files[path]})
            except Stopped as stop:
                self._files[path] = f"raise TimeoutError({stop.reason!r})".encode()
