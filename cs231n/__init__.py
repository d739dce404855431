"""Assignment 1. Your code goes in the TODO regions of this package's modules.

The work is imported on first use, so that `import cs231n` alone is quick.
"""

import sys

if sys.version_info < (3, 11):  # noqa: UP036
    raise ImportError(
        f"This assignment needs Python 3.11 or later, and this is {sys.version.split()[0]}. "
        "Nothing is wrong with your code. The README says how to set up a newer Python."
    )


def check(name: str) -> None:
    """Check one exercise, on your code as you last saved it, and show the verdict."""
    from .checks import local

    local.check(name)


def submit() -> None:
    """Pack your work as submission.zip, and say what is still unfinished."""
    from . import packing

    packing.submit()
