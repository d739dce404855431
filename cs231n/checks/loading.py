"""Import a student's modules from a folder, exactly as they were last saved."""

import ast
import importlib
import linecache
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import cs231n

from ..batch_files import DataError

# Stanford's starter files take this name from the `future` package.
OLD_NAMES = {"xrange": range}

_ours = list(cs231n.__path__)
_theirs: dict[str, ModuleType] = {}  # the student's modules that have been run, by name
_places: dict[str, str] = {}  # the path in the handout of each one's file
_supplied: set[str] = set()
_folders: list[str] = []
_instead: dict[str, ModuleType] = {}


class Unavailable:
    """Stands for a name that could not be imported. Using it raises the import's error."""

    def __init__(self, error: BaseException) -> None:
        self.error = error

    def _fail(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise self.error

    __call__ = __getattr__ = __getitem__ = __mro_entries__ = _fail


class Loader(SourceFileLoader):
    """Runs a module from its source, never from a cached copy, a statement at a time.

    Two failures are passed over. One is an import: editors add stray ones, and it should cost only
    the code that uses it. The other is loading the images to try a function out, which works at
    home and not in grading; the lines that use what it would have given are skipped too.
    """

    root = Path()

    def exec_module(self, module: ModuleType) -> None:
        if self.path in _supplied:
            super().exec_module(module)
            return
        _theirs[self.name] = module
        _places[self.path] = Path(self.path).relative_to(self.root).as_posix()
        skipped: set[str] = set()
        for statement in parse(self.path).body:
            runs_now = not isinstance(statement, ast.FunctionDef | ast.ClassDef)
            if skipped and runs_now and skipped & _names(statement, ast.Load):
                skipped |= _names(statement, ast.Store)
                continue
            code = compile(ast.Module([statement], []), self.path, "exec", flags(module), True)
            try:
                exec(code, vars(module))
            except DataError:
                skipped |= _names(statement, ast.Store)
            except (Exception, SystemExit) as error:
                if not isinstance(statement, ast.Import | ast.ImportFrom):
                    raise
                for alias in statement.names:  # the name "*" is kept for `probes` to find
                    name = alias.asname or alias.name.partition(".")[0]
                    vars(module).setdefault(name, OLD_NAMES.get(name) or Unavailable(error))


class _PlainLists(ast.NodeTransformer):
    """Read `[i for i in range(N)]` as `[*range(N)]`: it does no work, so it is not a loop."""

    def visit_ListComp(self, node: ast.ListComp) -> ast.AST:
        match node:
            case ast.ListComp(ast.Name(item), [ast.comprehension(ast.Name(name), over, [])]) if (
                item == name
            ):
                starred = ast.copy_location(ast.Starred(self.visit(over), ast.Load()), node)
                return ast.copy_location(ast.List([starred], ast.Load()), node)
        return self.generic_visit(node)


def parse(path: str) -> ast.Module:
    source = Path(path).read_bytes()
    tree = ast.parse(source, path)
    maybe = any(b"[" in line and b" for " in line for line in source.splitlines())
    return _PlainLists().visit(tree) if maybe else tree


def _names(statement: ast.stmt, use: type) -> set[str]:
    nodes = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return {node.id for node in nodes if isinstance(node.ctx, use)}


def flags(module: ModuleType) -> int:
    """Carry `from __future__ import annotations` over from one statement to the next."""
    return getattr(vars(module).get("annotations"), "compiler_flag", 0)


def open_folder(folder: str, supplied: Iterable[str] = ()) -> None:
    """Forget the student's modules, and import them from the handout in `folder` from now on.

    `supplied` lists the files in that folder that are not the student's.
    """
    for name in list(sys.modules):
        if name.startswith("cs231n.classifiers") or name in _theirs:
            del sys.modules[name]
            if name.startswith("cs231n."):
                vars(cs231n).pop(name.split(".")[1], None)

    Loader.root = root = Path(folder).resolve()
    _supplied.update(str(root / path) for path in supplied)
    package, classifiers = str(root / "cs231n"), str(root / "cs231n" / "classifiers")
    # Last on the path, so that a student's random.py cannot take the place of Python's.
    sys.path[:] = [entry for entry in sys.path if entry not in _folders]
    _folders[:] = [entry for entry in (str(root), classifiers) if entry not in sys.path]
    sys.path += _folders
    cs231n.__path__[:] = dict.fromkeys([package, *_ours])
    for entry in (str(root), package, classifiers):
        sys.path_importer_cache[entry] = FileFinder(entry, (Loader, [".py"]))


def load(module: str) -> ModuleType:
    """Return the student's module, by its name below cs231n."""
    return _instead[module] if _instead else importlib.import_module(f"cs231n.{module}")


@contextmanager
def using(modules: Mapping[str, ModuleType]) -> Iterator[None]:
    """Take these modules for the student's. This is how the build runs the solutions."""
    before = dict(_instead)
    _instead.update(modules)
    _places.update({str(one.__file__): Path(str(one.__file__)).name for one in modules.values()})
    try:
        yield
    finally:
        _instead.clear()
        _instead.update(before)


def their_modules() -> list[ModuleType]:
    return list((_instead or _theirs).values())


def is_theirs(filename: str) -> bool:
    """Say whether this is the file of one of the student's modules."""
    return filename in _places


def defines(module: str) -> bool:
    """Say whether this is the name of one of the student's modules."""
    return module in _theirs


def place(filename: str, line: int) -> list[Any]:
    """Return the file's path in the handout, the line's number and its text."""
    linecache.checkcache(filename)
    return [_places[filename], line, linecache.getline(filename, line).strip()[:200]]
