"""Which files a worker may read: libraries and the student package, less what is private."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy

import cs231n
import grader

GRADER = Path(grader.__file__).resolve().parent
CS231N = Path(cs231n.__file__).resolve().parent

SYSTEM = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts /usr/share/zoneinfo
    /usr/share/matplotlib /etc/matplotlibrc /etc/ld.so.cache /etc/localtime /dev/urandom
    /proc/cpuinfo /sys/devices/system/cpu
""".split()  # noqa: SIM905


def resolved(paths: Iterable[str | Path]) -> list[Path]:
    return list(dict.fromkeys(Path(path).resolve() for path in paths))


def libraries() -> list[Path]:
    # Not the whole prefix: conda keeps other environments and its downloads there.
    prefixes = (sys.prefix, sys.base_prefix)
    return resolved([*SYSTEM, *(Path(p, lib) for p in prefixes for lib in ("lib", sys.platlibdir))])


def import_folders() -> list[Path]:
    """The part of sys.path that holds libraries, and not a checkout or the current folder."""
    roots = [*libraries(), Path(numpy.__file__).resolve().parents[1]]
    return [
        folder
        for folder in resolved(sys.path)
        if folder.name in ("site-packages", "dist-packages")
        or any(folder.is_relative_to(root) for root in roots)
    ]


def solutions() -> list[Path]:
    """Wherever solutions may be installed, for this interpreter or another."""
    sites = [site for root in libraries() for site in root.glob("python*/*-packages")]
    # In a checkout, someone may have solved the stubs.
    stubs = [one.name for one in (GRADER / "lessons/tasks").glob("[!_]*")]
    names = ["grader", *(f"cs231n/{name}" for name in stubs)]
    copies = [site / name for site in [*sites, *import_folders()] for name in names]
    return resolved([GRADER, *filter(os.path.exists, [*copies, *map(CS231N.joinpath, stubs)])])


def cover(root: Path, hidden: list[Path]) -> Iterator[Path]:
    """Yield the largest pieces of `root` that hold nothing hidden: Landlock can only allow."""
    if root in hidden or root.is_symlink() or not root.exists():
        return
    inside = [path for path in hidden if path.is_relative_to(root)]
    if not inside:
        yield root
    elif root.is_dir():
        for entry in root.iterdir():
            yield from cover(entry, inside)
