"""Sort a submission's files into the student's modules, their data and their writing."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from ..checks.copies import choose, parsed, plain_name, tidy
from ..checks.notebooks import checksum

MB = 2**20
MAX_DATA = MB  # one file that a module reads
MAX_OTHERS, MAX_OTHERS_SIZE = 200, 32 * MB  # all the files that are neither notebook nor module

MODULE = re.compile(r"\.py(\.txt)?$", re.I)
NOTEBOOK = re.compile(r"\.ipynb(\.json|\.txt)?$", re.I)
# Programs read and write these. A file of any other type may hold a written answer.
NOT_WRITING = re.compile(
    r"\.(json|csv|tsv|ya?ml|toml|ini|cfg|conf|xml|np[yz]|pkl|pickle|pth?|h5|mat|bin|dat|db|log|out"
    r"|lock|py[cdx]|so|c|sh|bat|ps1|zip|tar|t?gz|bz2|xz|part|tmp|orig|bak|swp|identifier)$|[~#]$"
    r"|(^|/)(datasets/|(requirements[^/]*\.txt|licen[cs]e[^/]*|makefile|dockerfile|pipfile)$)",
    re.I,
)
CHECKS = "cs231n/checks/"
OLD_README = 1929070408  # the checksum of version 0.1's, less the lines that name notebooks


@dataclass(frozen=True)
class OwnFiles:
    """The first three are by their paths in a handout, wherever the submission had them."""

    modules: dict[str, bytes]  # those with tasks, and helpers
    data: dict[str, bytes]  # small files that the modules name, such as "config.json"
    edited: dict[str, bytes]  # supplied modules that differ from the course's, which is used
    documents: dict[str, bytes]  # what only a person can read
    taken_from: dict[str, str]  # the path in the submission of each graded module that was found


def sort(
    files: Mapping[str, bytes],
    graded: Collection[str],
    stubs: Mapping[str, bytes],
    supplied: Mapping[str, bytes],
) -> OwnFiles:
    """Raise Ambiguous if a graded module has copies that differ.

    `stubs` are the files that students may edit, and `supplied` is the rest of the handout.
    """
    paths = [path for path in sorted(files) if f"/{CHECKS}" not in f"/{path}"]
    code = {path: files[path] for path in paths if MODULE.search(path)}
    others = {path: files[path] for path in paths if not (path in code or NOTEBOOK.search(path))}
    taken_from = {place: path for place in graded if (path := choose(place, stubs, code))}

    modules = {place: code[path] for place, path in taken_from.items()}
    edited = {}
    helpers = _places(code.keys() - taken_from.values(), taken_from)
    # "helper (1).py" counts as helper.py, unless that is there too.
    for path, place in sorted(helpers, key=lambda pair: not _is_importable(pair[0])):
        if not _is_importable(path):
            place = str(PurePosixPath(place).with_name(f"{plain_name(path)}.py"))
        if place in supplied:
            # A loose __init__.py may be the one from cs231n/classifiers/.
            if tidy(code[path]) not in map(tidy, [supplied[place], *stubs.values()]):
                edited[place] = code[path]
        elif place not in graded:
            modules.setdefault(place, code[path])

    named = _named_in(modules, {p for p in others if len(others[p]) <= MAX_DATA})
    # Code may look for a loose file in the working folder, or beside itself.
    spots = [*_places(named, taken_from), *((p, p) for p in sorted(named) if "/" not in p)]
    data = {place: others[path] for path, place in spots if place not in supplied}
    documents = {
        path: content
        for path, content in others.items()
        if may_be_writing(path) and path not in named and not _as_given(path, content, supplied)
    }
    return OwnFiles(modules, data, edited, documents, taken_from)


def may_be_writing(path: str) -> bool:
    return not (NOT_WRITING.search(path) or MODULE.search(path) or NOTEBOOK.search(path))


def sealed(readme: str) -> str:
    """End the handout's README with its checksum, to show later that nobody has written in it."""
    return f"{readme}\n<!-- {checksum(readme)} -->\n"


def _is_importable(path: str) -> bool:
    return PurePosixPath(path).stem.isidentifier()


def _as_given(path: str, content: bytes, supplied: Mapping[str, bytes]) -> bool:
    """Recognize a file that is empty or the course's, even if the course has since changed it."""
    suffix, content = PurePosixPath(path).suffix, tidy(content)
    if not content or any(tidy(supplied[p]) == content for p in supplied if p.endswith(suffix)):
        return True
    if suffix != ".md":
        return False
    lines = content.decode(errors="replace").splitlines()
    if plain_name(path) == "readme.md" and len(lines) == 1 and lines[0].startswith("#"):
        return True  # the title alone, as a new git repository has
    old = checksum(" ".join(line for line in lines if ".ipynb" not in line)) == OLD_README
    return old or sealed(" ".join(lines[:-1])).splitlines()[-1] == lines[-1]


def _places(paths: Collection[str], taken_from: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Yield each path with its place in a handout: it moves as the modules around it have moved.

    If cs231n/classifiers/softmax.py came from work/classifiers/, then work/mine.py belongs in
    cs231n/. A file among loose modules belongs beside each of them.
    """
    moves = []
    for place, path in taken_from.items():
        old, new = PurePosixPath(path).parent, PurePosixPath(place).parent
        while new.name and old.name == new.name:
            old, new = old.parent, new.parent
        moves.append((old, new))
    for old, new in dict.fromkeys(moves):
        for path in sorted(paths):
            if PurePosixPath(path).is_relative_to(old):
                rest = PurePosixPath(path).relative_to(old)
                yield path, str(rest if rest.parts[0] in ("cs231n", "datasets") else new / rest)


def _named_in(modules: Mapping[str, bytes], paths: Collection[str]) -> set[str]:
    """Return the paths whose last part also ends a string in one of the modules."""
    names = {PurePosixPath(path).name for path in paths}
    found = set()
    for source in modules.values():
        if any(name.encode() in source for name in names) and (tree := parsed(source)):
            strings = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
            found |= {re.split(r"[/\\]", text)[-1] for text in strings if isinstance(text, str)}
    return {path for path in paths if PurePosixPath(path).name in found}
