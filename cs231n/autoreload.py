"""Make a notebook's next cell run the student's modules as last saved, with no kernel restart."""

import importlib
from contextlib import suppress
from types import ModuleType
from typing import Any

from . import handout
from .checks import loading


def reload_on_save(shell: Any) -> None:
    """Before each cell that `shell` runs, take up any module that has been saved since the last."""
    for hook in list(shell.events.callbacks["pre_run_cell"]):
        if getattr(hook, "__module__", None) == __name__:  # from an earlier run of the set-up cell
            shell.events.unregister("pre_run_cell", hook)
    saved: dict[Any, bytes] = {}

    def refresh(_: Any = None) -> None:
        now = {path: path.read_bytes() for path in handout.own_modules()}
        if now != saved:
            saved.clear()
            saved.update(now)
            handout.reload_modules()
            _rebind(shell.user_ns)

    refresh()
    shell.events.register("pre_run_cell", refresh)
    shell.set_custom_exc((SyntaxError,), _show_syntax_error)


def _show_syntax_error(shell: Any, kind: type, error: SyntaxError, *_: Any, **__: Any) -> None:
    """Show the student's faulty line without the ten frames of importing that lead to it."""
    shell.showsyntaxerror(running_compiled_code=not loading.is_theirs(error.filename or ""))


def _rebind(names: dict[str, Any]) -> None:
    """Point the notebook's names for modules, functions and classes at their new versions."""
    for name, value in list(names.items()):
        if isinstance(value, _Broken):
            names[name] = _fetch(*value.origin)
        elif isinstance(value, ModuleType):
            if loading.defines(value.__name__):
                names[name] = _fetch(value.__name__, None)
        elif loading.defines(type(value).__module__):
            # A classifier keeps its trained weights, and gains the new methods.
            kind = _fetch(type(value).__module__, type(value).__name__)
            with suppress(TypeError, AttributeError):  # its module is broken, or it is frozen
                value.__class__ = kind
        elif callable(value) and loading.defines(getattr(value, "__module__", "")):
            owner = getattr(value, "__self__", None)
            if owner is None and value.__qualname__.isidentifier():
                names[name] = _fetch(value.__module__, value.__name__)


class _Broken(loading.Unavailable):
    """Stands for a name from a module that does not import, until the next save."""

    def __init__(self, error: Exception, origin: tuple[str, str | None]) -> None:
        super().__init__(error)
        self.origin = origin


def _fetch(module: str, name: str | None) -> Any:
    try:
        found = importlib.import_module(module)
        return getattr(found, name) if name else found
    except Exception as error:
        return _Broken(error, (module, name))
