"""Assignment 1: linear classifiers. Your code goes in `cs231n/classifiers/`.

The work is imported on first use, so that `import cs231n` alone is quick.
"""


def check(name: str) -> None:
    """Check one exercise, on your code as you last saved it, and show the verdict."""
    from .checks import local

    local.check(name)


def submit() -> None:
    """Pack your work as submission.zip, and say what is still unfinished."""
    from . import packing

    packing.submit()
