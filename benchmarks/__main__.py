"""Run the benchmarks, and print a Markdown table. They need Linux, CIFAR-10 and an idle machine."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from threadpoolctl import threadpool_info

from cs231n.data_utils import data_folder, has_data

from .commands import commands, own_task
from .grading import memory, seven, three
from .measure import show
from .student import checks, notebooks

BENCHMARKS = {
    one.__name__: one for one in (notebooks, three, seven, commands, own_task, checks, memory)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(BENCHMARKS)} (default: all)")
    chosen = parser.parse_args().names or list(BENCHMARKS)
    if unknown := set(chosen) - set(BENCHMARKS):
        parser.error(f"no benchmark {unknown.pop()!r}")
    if not has_data(data_folder()):
        sys.exit("The benchmarks need CIFAR-10. Fetch it with: python datasets/get_cifar10.py")
    os.environ["CS231N_DATA"] = str(data_folder().resolve())
    show("What", "Measured", "Target")
    show("---", "---", "---")
    for pool in (one for one in threadpool_info() if one["user_api"] == "blas"):
        show("BLAS", f"{pool['internal_api']} {pool['version']}, {pool.get('architecture')}")
    for name in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            BENCHMARKS[name](Path(scratch))
