"""The modules in `cs231n/classifiers/`: solved, and with their TODO regions emptied."""

import re
from functools import cache
from pathlib import Path

from grader import lessons

LESSONS = Path(lessons.__file__).parent
FOLDER = "cs231n/classifiers"
REGION = re.compile(
    r"(?P<head>^(?P<indent> *)# TODO \((?P<task>[^)]+)\).*?START OF YOUR CODE[^\n]*\n)"
    r"(?P<code>.*?)(?P<foot>^ *# \*+END OF YOUR CODE)",
    re.MULTILINE | re.DOTALL,
)


@cache
def solutions() -> dict[str, bytes]:
    """Return the solved modules, by their paths in a handout."""
    paths = sorted((LESSONS / "tasks" / "classifiers").glob("*.py"))
    paths = [path for path in paths if path.stem not in ("fc_net", "k_nearest_neighbor")]
    return {f"{FOLDER}/{path.name}": path.read_bytes() for path in paths}


@cache
def stubs() -> dict[str, bytes]:
    """Return the modules as students get them. An empty region raises, naming its task."""
    empty = r'\g<head>\g<indent>raise NotImplementedError("To do: \g<task>")\n\g<foot>'
    return {path: REGION.sub(empty, code.decode()).encode() for path, code in solutions().items()}


def task_modules() -> dict[str, str]:
    """Return the path in a handout of each module that has a TODO, by the module's name."""
    return {Path(path).stem: path for path in stubs() if stubs()[path] != solutions()[path]}
