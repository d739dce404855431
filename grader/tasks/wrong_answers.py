"""Run a task's driver on each edit of its solution, and on pairs, and keep their fingerprints."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from typing import Any

import numpy as np

from cs231n.checks import frozen
from cs231n.checks.causes import fingerprints
from cs231n.checks.compare import arrays_in, is_multiple
from cs231n.checks.exam import Exam
from cs231n.checks.fitting import agree
from cs231n.checks.judge import judge_aspect
from cs231n.checks.trial import Observation, Trial
from grader.errors import GraderError

from .freezing import Freezer

ALL_PAIRS = 50  # with more edits than this, only the common ones are tried with the others
Row = tuple[int, ...]  # one edit or two, by position


class Table:
    def __init__(self, freezer: Freezer, made: frozen.Task) -> None:
        self.freezer, self.made, self.planted = freezer, made, freezer.task.planted
        self.exam = Exam(Trial(freezer.solutions.run, {"": made}), "", judge_aspect)
        self.cases, self.ordinary = made.cases + made.spare, slice(len(made.cases))

    def only(self, rows: Sequence[Sequence[int]]) -> frozen.WrongAnswers:
        return self._packed({tuple(row): self._run(row)[1] for row in rows})

    def whole(self) -> frozen.WrongAnswers:
        """Return every edit that changes an output, and the pairs that give something new."""
        if not self.made.outputs:
            return self._packed({})
        right = self._run([])[1]
        table: dict[Row, np.ndarray] = {}
        spoils: dict[int, Any] = {}  # which outputs each edit makes wrong
        for at in range(len(self.planted)):
            own = self._run([at])[1]
            with np.errstate(all="ignore"):
                wrong = ~agree(right, own, self.made.tolerance)[:, self.ordinary].all(axis=1)
            if wrong.any() and self._answers(own):
                table[at,], spoils[at] = own, wrong
        known = {_rounded(one) for one in (right, *table.values())}
        pairs = {row: both for row, both in self._pairs(spoils) if _rounded(both) not in known}
        return self._packed({**table, **pairs})

    def _pairs(self, spoils: dict[int, np.ndarray]) -> Iterator[tuple[Row, np.ndarray]]:
        """Two edits that spoil different outputs need no row: each output is explained alone."""
        for a, b in combinations(spoils, 2):
            one, other = self.planted[a], self.planted[b]
            likely = len(spoils) <= ALL_PAIRS or one.common or other.common
            if not (likely and one.mistake != other.mistake and any(spoils[a] & spoils[b])):
                continue
            for row in ((a, b), (b, a)):
                with suppress(GraderError):  # one may replace the text that the other needs
                    seen, both = self._run(row)
                    if self._answers(both) and not self._echoes(seen):
                        yield row, both
                    break

    def _run(self, row: Sequence[int]) -> tuple[Observation, np.ndarray]:
        freezer, inputs = self.freezer, [case.args for case in self.cases]
        with freezer.edited([self.planted[at] for at in row]), np.errstate(all="ignore"):
            seen = freezer.trial.observe(freezer.driver, inputs)
            return seen[0], fingerprints(self.exam, self.cases, seen).astype(np.float32)

    def _answers(self, numbers: np.ndarray) -> bool:
        """A row that always crashed would be taken for the cause of every crash."""
        return bool((numbers[:, self.ordinary, 0] >= 0).any())

    def _echoes(self, seen: Observation) -> bool:
        """Between them, two edits may undo all the work. Handing an argument back earns nothing."""
        given = list(arrays_in(self.cases[0].args))
        return all(any(is_multiple(value, one) for one in given) for value in seen.values.values())

    def _packed(self, table: dict[Row, np.ndarray]) -> frozen.WrongAnswers:
        mistakes = [[self.planted[at].mistake for at in sorted(row)] for row in table]
        return frozen.WrongAnswers.of(mistakes, list(map(list, table)), list(table.values()))


def _rounded(numbers: np.ndarray) -> bytes:
    """Return what is equal for two answers that differ only by rounding."""
    return (numbers.view(np.uint32) >> 8).tobytes()
