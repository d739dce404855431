"""Write specimens. A style is one right way to write a function, and a fault changes its text.

A `$slot` marks a place that several styles have, so that one fault can be planted in any of them:
`fault("no_shift", top="0")`. Any other text is replaced outright: `fault("uphill", {"-=": "+="})`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from string import Template
from textwrap import dedent, indent

from . import Specimen


@dataclass(frozen=True)
class Style:
    """One correct way to write a function's body."""

    name: str
    template: str
    slots: Mapping[str, str]


@dataclass(frozen=True)
class Fault:
    mistakes: tuple[str, ...]
    edits: Mapping[str, str]
    slots: Mapping[str, str]

    def fits(self, style: Style) -> bool:
        has_slots = set(self.slots) <= set(Template(style.template).get_identifiers())
        return has_slots and all(old in style.template for old in self.edits)


def style(name: str, template: str, **slots: str) -> Style:
    return Style(name, dedent(template).strip("\n"), slots)


def fault(mistakes: str, edits: Mapping[str, str] | None = None, /, **slots: str) -> Fault:
    """`mistakes` are the names that the judge should give, with spaces between. It may be empty."""
    return Fault(tuple(mistakes.split()), edits or {}, slots)


@dataclass(frozen=True)
class Task:
    """One function. Faults from different groups can be mixed; a `lone` one hides others."""

    function: str
    signature: str  # its indentation is the function's
    slots: Mapping[str, str]  # the right text, unless a style has its own
    styles: Sequence[Style]
    groups: Sequence[Sequence[Fault]]
    lone: Sequence[Fault] = ()
    prefix: str = ""  # of its mistakes' names

    def write(self, style: Style, faults: Sequence[Fault]) -> str:
        slots, template = {**self.slots, **style.slots}, style.template
        for one in faults:
            slots |= one.slots
            for old, new in one.edits.items():
                template = template.replace(old, new)
        margin = " " * (len(self.signature) - len(self.signature.lstrip()) + 4)
        return f"{self.signature}\n{indent(Template(template).substitute(slots), margin)}\n"


Choice = tuple[Style, Sequence[Fault]]


@dataclass(frozen=True)
class Module:
    name: str
    head: str
    tasks: Sequence[Task]
    at_once: int = 99  # the most functions that have faults in one specimen

    def specimen(self, choices: Sequence[Choice]) -> Specimen:
        """Write the module with a style and some faults for each of its tasks."""
        labels, source, mistakes = [], [self.head], {}
        for task, (style, faults) in zip(self.tasks, choices, strict=True):
            planted = [task.prefix + mistake for one in faults for mistake in one.mistakes]
            changes = [str({**one.edits, **one.slots}) for one in faults]
            labels.append(f"{style.name} ({', '.join(changes)})" if faults else style.name)
            source.append(task.write(style, faults))
            if planted:
                mistakes[task.function] = frozenset(planted)
        return Specimen(f"{self.name}: {'; '.join(labels)}", self.name, "\n".join(source), mistakes)

    def specimens(self) -> Iterator[Specimen]:
        """Yield every style written correctly, and then every fault in some style that it fits."""
        for at in range(max(len(task.styles) for task in self.tasks)):
            yield self.specimen([(task.styles[at % len(task.styles)], []) for task in self.tasks])
        faulty = [list(_each_fault(task)) for task in self.tasks]
        while turn := [at for at, left in enumerate(faulty) if left][: self.at_once]:
            yield self.specimen(
                [
                    faulty[at].pop(0) if at in turn else (task.styles[0], [])
                    for at, task in enumerate(self.tasks)
                ]
            )


def _each_fault(task: Task) -> Iterator[Choice]:
    styles = cycle(task.styles)
    for one in (one for group in (*task.groups, task.lone) for one in group):
        if any(map(one.fits, task.styles)):  # the naive and vectorized tasks share their tables
            yield next(filter(one.fits, styles)), [one]
