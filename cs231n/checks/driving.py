"""Run a task's driver on the student's code, and report what it yields. This is a probe."""

import __future__

import copy
import inspect
import pkgutil
import random
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from functools import cache, partial, reduce
from types import ModuleType
from typing import Any

import numpy as np

from . import loading
from .compare import arrays_in, numbers
from .frozen import Arguments, Driver
from .interception import Interception, Question
from .probes import TASKS_FILE, describe
from .steps import counting_steps
from .wire import flatten


class Code:
    """The student's module, as a driver gets it.

    `code.name` is whatever the module calls that, and `code(...)` calls the task's own function.
    A function is handed copies of the case's arrays, so one that changes them spoils no later call.
    """

    def __init__(self, driver: Driver, guarded: Arguments | None = None) -> None:
        self.function = driver.function
        self.changed: set[str] = set()
        self.returned = ""  # the form of the last result, if no call has begun since
        self.forms: set[str] = set()  # of every result
        self._module = driver.module
        self._guarded = {
            id(value): name
            for name, value in (guarded or {}).items()
            if isinstance(value, np.ndarray) and value.flags.writeable
        }

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return reduce(getattr, self.function.split("."), self)(*args, **keywords)

    def __getattr__(self, name: str) -> Any:
        module = self.module()
        if name not in vars(module):
            raise AttributeError(f"{self._module.rpartition('.')[2]}.py does not define {name}")
        value = vars(module)[name]
        return partial(self._call, value) if inspect.isfunction(value) else value

    def module(self, name: str = "") -> ModuleType:
        """Return the module itself, or another by its name below cs231n, such as "layers"."""
        return loading.load(name or self._module)

    def _call(self, function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
        given = [arg.copy() if id(arg) in self._guarded else arg for arg in args]
        self.returned = ""
        result = function(*given, **keywords)
        self.returned = form(result)
        self.forms.add(self.returned)
        for arg, passed in zip(args, given, strict=True):
            if passed is not arg and not _same(arg, passed):
                self.changed.add(self._guarded[id(arg)])
        return result


def call(code: Code, /, **args: Any) -> Iterator[tuple[str, Any]]:
    """The driver of a task that has none of its own: one call, with one result."""
    yield "result", code(*args.values())


def form(value: Any, outermost: bool = True) -> str:
    """Describe a result by its structure alone, such as "((), (4, 3))"."""
    if outermost and isinstance(value, tuple):
        return f"({', '.join(form(item, False) for item in value[:9])})"
    if isinstance(value, np.ndarray | np.generic):
        return str(value.shape)
    array = numbers(flatten(value)) if isinstance(value, list | int | float) else None
    return "None" if value is None else "an object" if array is None else str(array.shape)


@cache
def resolve(source: str, name: str) -> Callable[..., Any]:
    """Return a driver, a rule or a trainer."""
    return pkgutil.resolve_name(name) if ":" in name else _namespace(source)[name]


@cache
def _namespace(source: str) -> dict[str, Any]:
    # A real module, since pickle finds a class by its module's name.
    name = f"cs231n_task_{zlib.crc32(source.encode())}"
    names = vars(sys.modules.setdefault(name, ModuleType(name)))
    exec(compile(source, TASKS_FILE, "exec", __future__.annotations.compiler_flag), names)
    return names


def drive(
    fields: dict[str, Any], cases: list[Arguments], mode: str = "", answers: Any = None
) -> list[dict[str, Any]]:
    """Probe: run the driver on each case.

    In the mode "strict", the first NaN or infinity raises. In "read-only", so does a change to an
    argument. In "count", Python's steps are counted. For `answers`, see `Interception`.
    """
    driver = Driver(**fields)
    # A module first imported under the interception would keep that run's wrappers for good.
    with suppress(Exception, SystemExit):  # the driver will meet the error
        loading.load(driver.module)
    with Interception(driver.helpers, answers) as helpers:
        return [_run(driver, args, mode, helpers) for args in cases]


def start(driver: Driver, args: Arguments, read_only: bool = False) -> tuple[Code, Arguments, Any]:
    """Return the code, the driver's own copy of the case, and the driver's generator."""
    own = copy.deepcopy(args)
    guarded = {name: value for name, value in own.items() if name not in driver.may_change}
    for array in arrays_in(guarded) if read_only else ():
        array.flags.writeable = False
    code = Code(driver, guarded)
    np.random.seed(0)
    random.seed(0)
    return code, own, resolve(driver.source, driver.name)(code, **own)


def _run(driver: Driver, args: Arguments, mode: str, helpers: Interception) -> dict[str, Any]:
    code, own, yields = start(driver, args, mode == "read-only")
    report: dict[str, Any] = {"yields": []}
    strict: AbstractContextManager[Any] = nullcontext()
    if mode == "strict":
        strict = np.errstate(all="raise", under="ignore")
    try:
        if not isinstance(yields, Iterator):
            raise TypeError('a driver must yield each output with its name, as in: yield "w", w')
        with strict, ExitStack() as stack:
            if mode == "count":
                report["steps"] = stack.enter_context(counting_steps(code.module()))
            for name, value, *slip in yields:
                report["yields"].append([name, flatten(value), *slip])
    except Question:
        pass
    except (Exception, SystemExit) as error:
        report["crash"] = describe(error) | {"returned": code.returned}
    unchanged = {name for name in args if name in driver.may_change or _same(args[name], own[name])}
    report["forms"] = sorted(code.forms)
    report["changed"] = sorted(code.changed | args.keys() - unchanged)
    return report | helpers.take_notes()


def _same(before: Any, after: Any) -> bool:
    """A dict is where state is kept, so it may change."""
    if isinstance(before, list):
        return len(before) == len(after) and all(map(_same, before, after))
    if isinstance(before, np.ndarray):
        return before.shape == np.shape(after) and before.tobytes() == np.asarray(after).tobytes()
    return isinstance(before, dict) or (type(before) is type(after) and before == after)
