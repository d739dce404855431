"""The grader's end of a worker. Every byte that arrives here may be a stranger's."""

import os
import select
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any, NoReturn

import psutil

from cs231n.checks import wire
from grader.sandbox.child import HEADER, OUTCOMES, READY
from grader.sandbox.limits import MAX_REPLY_MB, MB, TICK, Limits, SandboxError, Stopped

CHUNK = 1 << 16
QUICK = 0.01  # seconds; a call this short cannot have written much
PATIENCE = 300  # seconds that our own processes may take to answer


class Worker:
    """One process, holding one submission's files. `Sandbox.worker` makes it."""

    def __init__(self, limits: Limits, ask: Callable[..., Any]) -> None:
        self._limits, self._ask = limits, ask
        with ExitStack() as theirs, ExitStack() as ours:

            def pipe(reader: ExitStack, writer: ExitStack) -> tuple[int, int]:
                ends = os.pipe()
                reader.callback(os.close, ends[0])
                writer.callback(os.close, ends[1])
                return ends

            requests, self._requests = pipe(theirs, ours)
            self._replies, replies = pipe(ours, theirs)
            self._output, output = pipe(ours, theirs)
            self._process = psutil.Process(ask(b"s", requests, replies, output))
            theirs.close()
            os.set_blocking(self._requests, False)
            self._poll = select.poll()
            self._poll.register(self._replies, select.POLLIN)
            greeting = os.read(self._replies, CHUNK) if self._poll.poll(PATIENCE * 1000) else b""
            if greeting != READY:
                raise OSError(greeting[1:].decode() or "it died at once")
            self._poll.register(self._output, select.POLLIN)
            self._pipes = ours.pop_all()
        self._alive = True

    def call(self, target: str, *arguments: Any) -> Any:
        """Return what "module:function" returns in the worker, or raise Stopped."""
        if not self._alive:
            raise SandboxError("This worker has ended. Start another.")
        token, body = os.urandom(8), wire.encode([target, *arguments])
        started = time.monotonic()
        reply = self._exchange(token, HEADER.pack(token, 0, len(body)) + body)
        if time.monotonic() - started > QUICK and (cause := self._ask(b"c")):
            self._stop(cause)
        try:
            return wire.decode(reply)
        except ValueError:
            self._stop("forged")

    def close(self, command: bytes = b"k") -> tuple[str | None, int | None]:
        """End the process. Return the limit that it passed and its own exit code, if any."""
        if not self._alive:
            return None, None
        self._alive = False
        with self._pipes:
            try:
                return self._ask(command)
            except SandboxError:
                with suppress(psutil.NoSuchProcess):  # only Linux ends it with the warm process
                    self._process.kill()
                raise

    def _exchange(self, token: bytes, request: bytes) -> bytes:
        unsent, received, printed = self._send(memoryview(request)), bytearray(), 0
        looked, waited, cpu_before = time.monotonic(), 0.0, None
        while True:
            for fd, _ in self._poll.poll(TICK * 1000):
                if fd == self._requests:
                    self._poll.unregister(fd)
                    unsent = self._send(unsent)
                elif fd == self._output:
                    printed += (count := len(os.read(fd, CHUNK)))
                    if not count:
                        self._poll.unregister(fd)
                elif chunk := os.read(fd, CHUNK):
                    received += chunk
                else:
                    self._died()
            if printed > self._limits.output_mb * MB:
                self._stop("output")
            if self._complete(token, received) and not unsent:
                return bytes(received[HEADER.size :])
            if (now := time.monotonic()) - looked >= TICK:
                # Time for which the grader itself was suspended is not the student's.
                looked, waited = now, waited + min(now - looked, 1)
                # Counting from the first look spares quick calls the cost of asking.
                cpu = self._cpu_seconds()
                cpu_before = cpu if cpu_before is None else cpu_before
                if cpu - cpu_before > self._limits.cpu_seconds:
                    self._stop("cpu")
                if waited > self._limits.wall_seconds:
                    self._stop("wall")

    def _send(self, data: memoryview) -> memoryview:
        """Write what fits without waiting, and return the rest."""
        try:
            with suppress(BlockingIOError):
                data = data[os.write(self._requests, data) :]
        except BrokenPipeError:
            self._died()
        if data:
            self._poll.register(self._requests, select.POLLOUT)
        return data

    def _complete(self, token: bytes, received: bytearray) -> bool:
        if len(received) < HEADER.size:
            return False
        echo, outcome, length = HEADER.unpack_from(received)
        if echo != token or outcome >= len(OUTCOMES) or len(received) > HEADER.size + length:
            self._stop("forged")
        if OUTCOMES[outcome] != "returned":
            self._stop(OUTCOMES[outcome])
        if length > MAX_REPLY_MB * MB:
            self._stop("oversized")
        return len(received) == HEADER.size + length

    def _cpu_seconds(self) -> float:
        try:
            return sum(self._process.cpu_times()[:2])
        except psutil.NoSuchProcess:
            self._died()

    def _stop(self, cause: str) -> NoReturn:
        self.close()
        raise Stopped(self._limits.reason(cause))

    def _died(self) -> NoReturn:
        cause, code = self.close(b"w")
        if cause:
            self._stop(cause)
        if code is None:
            self._stop("forged")
        if code in (-signal.SIGKILL, -signal.SIGTERM):  # a confined worker can send neither
            raise SandboxError(
                "A worker was killed from outside, perhaps because the machine ran out of memory. "
                "Grade again, with fewer --jobs if it recurs."
            )
        self._stop("exited" if code >= 0 else "disk" if code == -signal.SIGXFSZ else "crashed")
