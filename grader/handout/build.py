"""Regenerate the repository's generated files, without ever overwriting someone's work."""

import hashlib
import json
import re
import tomllib

from cs231n.checks import assignment
from grader.errors import GraderError
from grader.tasks.catalogue import LESSONS, stored_at

from .files import PACKAGE, Edition, as_files, write

ROOT = PACKAGE.parent
# The digest of each stub and notebook as last built: one that differs has been worked on.
BUILT = "grader/lessons/built.json"
STUDENTS_NEED = ("numpy", "matplotlib", "requests", "urllib3", "tqdm", "filelock", "jupyterlab")


def stale() -> dict[str, bytes]:
    """Return the new content of each generated file that is out of date."""
    if not (ROOT / "pyproject.toml").is_file():
        raise GraderError("`grader build` works in a clone of the project, installed with pip -e.")
    edition = Edition.from_masters()
    worked_on = edition.catalogue.stubs | {
        f"assignment1/{name}": nb for name, nb in as_files(edition.released).items()
    }
    digests = {path: _digest(content) for path, content in worked_on.items()}
    files = worked_on | _environments()
    files[BUILT] = json.dumps(digests, indent=1).encode() + b"\n"
    files[assignment.FILE] = edition.assignment.dumps()
    files["datasets/get_cifar10.py"] = (LESSONS / "handout/datasets/get_cifar10.py").read_bytes()
    for file in edition.catalogue.files.values():
        # Making these takes seconds, and their last digits depend on the processor.
        fresh = edition.catalogue.digest_of(file).encode() in _current(stored_at(file))[:100]
        if (file.tasks or file.assigned) and not fresh:
            files[stored_at(file)] = edition.catalogue.stored(file)
    return {path: content for path, content in files.items() if content != _current(path)}


def build() -> list[str]:
    """Write the stale files, and return their paths."""
    files = stale()
    built = json.loads(_current(BUILT) or b"{}")
    edited = [
        path
        for path in files
        if path in built and _current(path) and _digest(_current(path)) != built[path]
    ]
    if edited:
        raise GraderError(
            f"These files have been edited since they were built: {', '.join(edited)}.\n"
            "Nothing was written. Move them away, and build again."
        )
    write(ROOT, files)
    return list(files)


def _current(path: str) -> bytes:
    return (ROOT / path).read_bytes() if (ROOT / path).exists() else b""


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _environments() -> dict[str, bytes]:
    project = tomllib.loads(_current("pyproject.toml").decode())["project"]
    python = f"python{project['requires-python']}"
    # What has a marker is for Linux alone and is not on conda-forge, so pip installs it.
    portable = [need for need in project["dependencies"] if ";" not in need]
    students = [need for need in portable if re.split(r"[<>=]", need)[0] in STUDENTS_NEED]

    def conda(name: str, needs: list[str]) -> str:
        listed = "".join(f"  - {need}\n" for need in (python, *needs))
        return f"name: {name}\nchannels:\n  - conda-forge\n  - nodefaults\ndependencies:\n{listed}"

    ours = conda("cs231n-grader", [*portable, "pip", "pip:\n      - -e ."])
    texts = {
        "environment.yml": f"# Written by `grader build` from pyproject.toml.\n{ours}",
        "grader/lessons/handout/environment.yml": conda("cs231n", students),
        "grader/lessons/handout/requirements.txt": "\n".join(students) + "\n",
    }
    return {path: text.encode() for path, text in texts.items()}
