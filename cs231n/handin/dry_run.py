"""Run the checks in a fresh process, where it can be refused what grading would refuse."""

import json
import multiprocessing.process
import os
import shutil
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NoReturn

from .. import handout
from ..checks import local
from ..checks.assignment import Assignment
from ..checks.model import Result
from .sorting import CHECKS

PATIENCE = 900  # seconds; the checks have their own limit for each call, which C code can outlast
# Python's audit events, listed at https://docs.python.org/3/library/audit_events.html
REFUSED = {
    *("subprocess.Popen", "os.system", "os.fork", "os.exec", "os.spawn", "os.posix_spawn"),
    *("socket.__new__", "os.chmod", "os.chown", "os.utime", "os.link", "os.symlink"),
}
ON_A_PATH = {"open", "os.chdir", "os.listdir", "os.scandir", "os.mkdir", "os.remove", "os.rename"}


def as_at_home(names: list[str], train: bool = False) -> dict[str, Result]:
    """Judge the handout as `check` does. A check that ends or hangs Python gives no result."""
    return _run(handout.ROOT, names, "train" if train else "quick", {})


def as_graded(files: Mapping[str, bytes], names: list[str]) -> dict[str, Result]:
    """Judge these files, in a folder that holds nothing else but the checks."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary, "submission").resolve()
        shutil.copytree(handout.ROOT / CHECKS, folder / CHECKS, copy_function=shutil.copyfile)
        (folder / "datasets").mkdir()
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        no_images = {"CS231N_DATA": temporary, "TMPDIR": str(folder)}
        return _run(folder, names, "confined", no_images)


def _run(folder: Path, names: list[str], mode: str, environ: dict[str, str]) -> dict[str, Result]:
    results: dict[str, Result] = {}
    while names:
        with tempfile.TemporaryFile() as replies, suppress(subprocess.TimeoutExpired):
            start = f"import sys; sys.path.insert(0, {str(folder)!r}); from {__name__} import main"
            try:
                subprocess.run(
                    [sys.executable, "-c", f"{start}; main()", mode, *names],
                    cwd=folder,
                    env=os.environ | environ,
                    stdin=subprocess.DEVNULL,
                    stdout=replies,
                    stderr=subprocess.DEVNULL,
                    timeout=PATIENCE,
                )
            finally:
                replies.seek(0)
                lines = [line for line in replies if line.startswith(b'{"name"')]
                results |= {one.name: one for one in map(Result.from_dict, map(json.loads, lines))}
        names = names[len(lines) + 1 :]  # go on after the one that ended the process
    return results


def main() -> None:
    mode, *names = sys.argv[1:]
    with os.fdopen(os.dup(1), "w") as replies:
        os.dup2(2, 1)  # so that nothing which the student's code prints is taken for a reply
        if mode == "confined":
            _imitate_grading()
        for result in local.results(names, train=mode == "train", lines=False):
            print(json.dumps(asdict(result)), file=replies, flush=True)


def _imitate_grading() -> None:
    """This warns an honest student. It is no protection, and grading does not use it."""
    root = handout.ROOT
    supplied = {str(root / path) for path in Assignment.of(root).supplied}
    libraries = [Path(p).resolve() for p in (sys.prefix, sys.base_prefix, *sys.path) if p]

    def refuse() -> NoReturn:
        raise PermissionError(1, "Operation not permitted")

    def by_the_student() -> bool:
        """What a library does while it is imported, and what the judge does, are not theirs."""
        for frame, _ in traceback.walk_stack(sys._getframe()):
            file = frame.f_code.co_filename
            if file.startswith(str(root)) and file not in supplied:
                return True
            if file.startswith("<frozen importlib"):
                return False
        return False

    def is_allowed(event: str, path: Any, *args: Any) -> bool:
        if path is None or isinstance(path, int) or os.fsdecode(path) == os.devnull:
            return True
        reads = event == "open" and not args[1] & (os.O_WRONLY | os.O_RDWR)
        places = [root, *libraries] if reads or event in ("os.listdir", "os.scandir") else [root]
        return any(map(Path(os.fsdecode(path)).resolve().is_relative_to, places))

    def audit(event: str, args: tuple[Any, ...]) -> None:
        doubtful = event in REFUSED or (event in ON_A_PATH and not is_allowed(event, *args))
        if doubtful and by_the_student():
            refuse()

    def guard(kind: type, method: str) -> None:
        original = getattr(kind, method)
        setattr(kind, method, lambda *a, **k: refuse() if by_the_student() else original(*a, **k))

    sys.addaudithook(audit)
    # These raise no audit event. A pool needs the lock even if it is a pool of threads.
    guard(multiprocessing.process.BaseProcess, "start")
    with suppress(ImportError):  # some systems have no such locks
        from multiprocessing.synchronize import SemLock

        guard(SemLock, "__init__")
