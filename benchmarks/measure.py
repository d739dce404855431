"""Time a command, and watch the memory of all its processes."""

import os
import statistics
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

BIN = Path(sys.executable).parent


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float  # the highest total PSS seen, sampled twice a second
    out: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def run(*command: object, cwd: Path | None = None) -> Measured:
    """Run one of this environment's programs, which must succeed."""
    program, *arguments = map(str, command)
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    peak, done, started = 0, threading.Event(), time.perf_counter()
    process = psutil.Popen(
        [BIN / program, *arguments],
        cwd=cwd,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.5):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(one.memory_full_info().pss for one in family))

    threading.Thread(target=watch, daemon=True).start()
    out, err = process.communicate()
    seconds = time.perf_counter() - started
    done.set()
    if process.returncode:
        sys.exit(f"{program} {' '.join(arguments)} failed:\n{out}{err}")
    return Measured(seconds, peak / 1e6, out)


def median(*command: object, cwd: Path | None = None) -> float:
    return statistics.median(run(*command, cwd=cwd).seconds for _ in range(3))


def show(what: str, figure: str, target: str = "") -> None:
    print(f"| {what} | {figure} | {target} |", flush=True)
