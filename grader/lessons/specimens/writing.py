"""Write specimens: a style is a template with slots, and a fault is other text for some slots."""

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
    slots: Mapping[str, str]

    def fits(self, style: Style) -> bool:
        return set(self.slots) <= set(Template(style.template).get_identifiers())


def style(name: str, template: str, **slots: str) -> Style:
    return Style(name, dedent(template).strip("\n"), slots)


def fault(mistakes: str, **slots: str) -> Fault:
    return Fault(tuple(mistakes.split()), slots)


@dataclass(frozen=True)
class Task:
    """One function. Faults from different groups can be mixed; a `lone` one hides others."""

    function: str
    signature: str  # its indentation is the function's
    slots: Mapping[str, str]  # the right text, unless a style has its own
    styles: Sequence[Style]
    groups: Sequence[Sequence[Fault]]
    lone: Sequence[Fault] = ()

    def write(self, style: Style, faults: Sequence[Fault]) -> str:
        slots = {**self.slots, **style.slots}
        for one in faults:
            slots |= one.slots
        margin = " " * (len(self.signature) - len(self.signature.lstrip()) + 4)
        return f"{self.signature}\n{indent(Template(style.template).substitute(slots), margin)}\n"


Choice = tuple[Style, Sequence[Fault]]


@dataclass(frozen=True)
class Module:
    name: str
    head: str
    tasks: Sequence[Task]

    def specimen(self, choices: Sequence[Choice]) -> Specimen:
        """Write the module with a style and some faults for each of its tasks."""
        labels, source, mistakes = [], [self.head], {}
        for task, (style, faults) in zip(self.tasks, choices, strict=True):
            planted = [mistake for one in faults for mistake in one.mistakes]
            changes = [f"{slot}={text}" for one in faults for slot, text in one.slots.items()]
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
        for at in range(max(map(len, faulty))):
            yield self.specimen(
                [
                    choices[at] if at < len(choices) else (task.styles[0], [])
                    for task, choices in zip(self.tasks, faulty, strict=True)
                ]
            )


def _each_fault(task: Task) -> Iterator[Choice]:
    styles = cycle(task.styles)
    for one in (one for group in (*task.groups, task.lone) for one in group):
        if any(map(one.fits, task.styles)):  # the naive and vectorized tasks share their tables
            yield next(filter(one.fits, styles)), [one]
