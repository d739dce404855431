"""Work on many submissions at once: a forked process, with a sandbox, for each core.

The forks share their parent's memory, and so one copy of the images.
"""

import ctypes
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import psutil
from threadpoolctl import threadpool_limits

from grader.errors import GraderError
from grader.sandbox import Limits, Sandbox

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

OWN_MB = 500

_job: Callable[[Any], Any]  # set in each fork


def default_jobs(limits: Limits) -> int:
    """Use every core that is really available, if memory allows each worker its limit."""
    if sys.platform != "linux":  # elsewhere, numpy may not survive a fork
        return 1
    cores, memory = len(os.sched_getaffinity(0)), psutil.virtual_memory().available
    # A container's share is in these files; "max", or no file, means that there is no limit.
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        cores = min(cores, quota // period)
    with suppress(OSError, ValueError):
        memory = min(memory, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return max(1, min(cores, int((memory / 2**20 - OWN_MB) // limits.memory_mb)))


def each(
    work: Callable[[Sandbox, Item], Outcome],
    items: Iterable[Item],
    make_sandbox: Callable[[], Sandbox],
    jobs: int,
) -> Iterator[Outcome]:
    """Yield `work(sandbox, item)` for each item, in the order in which they finish."""
    items = list(items)
    # One BLAS thread each, so that a training run gives the same digits at any --jobs.
    with threadpool_limits(1):
        if min(jobs, len(items)) <= 1:
            with make_sandbox() as sandbox:
                yield from (work(sandbox, item) for item in items)
            return
        with suppress(AttributeError):  # glibc keeps what preparing the images has freed
            ctypes.CDLL(None).malloc_trim(0)
        gc.freeze()  # or a collection, here or in a fork, would copy every page of these objects
        fork = multiprocessing.get_context("fork")
        forks = ProcessPoolExecutor(min(jobs, len(items)), fork, _begin, (work, make_sandbox))
        try:
            for future in as_completed([forks.submit(_do, item) for item in items]):
                yield future.result()
        except BrokenProcessPool:
            raise GraderError(
                "One of the grader's processes was killed, perhaps for lack of memory.\n"
                "Nothing is lost. Run the command again, with fewer --jobs if this recurs."
            ) from None
        finally:
            forks.shutdown(cancel_futures=True)
            gc.unfreeze()


def _begin(work: Callable[[Sandbox, Any], Any], make_sandbox: Callable[[], Sandbox]) -> None:
    """Set a fork up. It ends when its parent does, and its sandbox then clears itself away."""
    global _job
    sandbox = cache(lambda: make_sandbox().__enter__())
    _job = lambda item: work(sandbox(), item)  # noqa: E731
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(1)


def _do(item: Any) -> Any:
    return _job(item)
