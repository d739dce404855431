"""Prove confinement by trying, in a real worker, what it should forbid and what it must allow."""

import os
import resource
import socket
import threading
from collections.abc import Callable
from pathlib import Path

import numpy

from grader.sandbox import linux, paths


def succeeds(act: Callable[[], object]) -> bool:
    try:
        return act() is not False
    except (OSError, RuntimeError):
        return False


def faults(canary: str, missing: list[str], closed: list[str]) -> list[str]:
    """Say what is wrong. `canary` is a file made for this; `closed` relies on permissions alone."""
    try:
        return _faults(canary, missing, closed)
    except Exception as error:  # this Python lacks something, and would on a second try too
        return [f"failed with {error!r} under this Python"]


def _faults(canary: str, missing: list[str], closed: list[str]) -> list[str]:
    file, warm = Path(canary), os.getppid()
    forbidden: dict[str, dict[str, Callable[[], object]]] = {
        "Landlock": {
            "read files outside its folder": file.read_bytes,
            "write files outside its folder": lambda: file.write_bytes(b""),
            "read the grader": (paths.GRADER / "__init__.py").read_bytes,
        },
        "seccomp": {
            "change a file's mode": lambda: file.chmod(0o666),
            "open a socket": lambda: socket.socket().close(),
            "signal another process": lambda: os.kill(warm, 0),
            # Through libc, as a Python built on old headers has no resource.prlimit.
            "reach another process's limits": lambda: linux.checked(
                linux.libc.prlimit(warm, resource.RLIMIT_CORE, None, None)
            ),
            "start a process": lambda: os.fork() or os._exit(0),
        },
    }
    needed: dict[str, Callable[[], object]] = {
        "write in its own folder": lambda: Path.home().joinpath("note").write_bytes(b"."),
        "start a thread": threading.Thread().start,
    }
    for library in (os.__file__, numpy.__file__, paths.CS231N / "__init__.py"):
        needed[f"read {library}"] = Path(library).read_bytes
    found = [f"cannot {name}" for name, act in needed.items() if not succeeds(act)]
    for wall in sorted(forbidden.keys() - missing):
        found += [f"can {name}" for name, act in forbidden[wall].items() if succeeds(act)]
    for path in closed:
        if any(os.access(path, mode) for mode in (os.R_OK, os.W_OK, os.X_OK)):
            found.append(f"has permissions on {path} (give it mode 700)")
    return found
