"""Search the student's own code for the line where a mistake is. This is a probe.

The best evidence is one small edit that makes a wrong aspect right on the public cases, and spoils
no other. Failing that, a line will do if it alone can be making a wrong output. Only the line is
reported. Edited code is still the student's, so this runs in a process that is then thrown away.
"""

import _thread
import mmap
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from . import driving, probes
from .compare import arrays_in, close, is_multiple, numbers
from .exam import Exam, gives, read
from .expression_edits import FACTOR, MEAN, NAME, NEGATE
from .fitting import WIDTH, fingerprint
from .frozen import Case, Task, untagged
from .judge import judge_aspect
from .model import Unjudged, faults
from .rewriting import Function, functions_run_by
from .small_edits import Edit, edits_of, nudges
from .stages import right_lines
from .trial import Trial
from .untouched import statements

PATIENCE = 5  # times the budget of CPU time, on the clock, for a busy machine or a stuck edit
SPARE = 96 << 20  # bytes of memory for edited code
Goals = dict[str, dict[str, bool]]  # by aspect, its mistakes, and whether each is an omission
Line = tuple[Function, int]


def search(key: str, stored: Any, goals: Goals, right: list[str], seconds: float) -> dict[str, Any]:
    """Return each mistake's place, by aspect and then by name, and the last line that is right."""
    found: dict[str, Any] = {"places": {}, "right_until": None}
    timer = threading.Timer(PATIENCE * seconds, _thread.interrupt_main)
    with suppress(KeyboardInterrupt):
        timer.start()
        try:
            prepared = Search(key, untagged(stored), goals, right, found)
            with _little_memory():
                prepared.run(time.process_time() + seconds)
        finally:
            timer.cancel()
            timer.join()
    return found


@contextmanager
def _little_memory() -> Iterator[None]:
    """Make an edit that asks for a huge array fail at once, where it would fill the memory.

    A confined process may not lower its limit, so we reserve most of what the limit leaves.
    """
    with ExitStack() as stack:
        if sys.platform == "linux":
            import resource

            soft, hard = resource.getrlimit(resource.RLIMIT_AS)
            if soft == resource.RLIM_INFINITY:
                pages = int(Path("/proc/self/statm").read_text().split()[0])
                resource.setrlimit(resource.RLIMIT_AS, (pages * mmap.PAGESIZE + SPARE, hard))
                stack.callback(resource.setrlimit, resource.RLIMIT_AS, (soft, hard))
            else:
                with suppress(OSError), mmap.mmap(-1, SPARE, mmap.MAP_PRIVATE, prot=0):
                    while True:
                        stack.enter_context(mmap.mmap(-1, SPARE // 4, mmap.MAP_PRIVATE, prot=0))
        yield


class Search:
    def __init__(self, key: str, task: Task, goals: Goals, right: list[str], found: Any) -> None:
        self.key, self.goals, self.right, self.found = key, goals, right, found
        self.task = replace(task, driver=replace(task.driver, helpers=[]))
        self.before = self._exam()
        others = {name.partition(":")[2] for name in task.driver.helpers}
        self.functions = functions_run_by(
            lambda: self.before.observed, task.driver.function, others
        )
        # The lines that were handed out are not to blame.
        self.given = {
            (function, line)
            for function in self.functions
            for text, line in statements(function.tree).items()
            if text in task.driver.given
        }

    def run(self, deadline: float) -> None:
        shapes = {name: getattr(one, "shape", ()) for name, one in self.task.cases[0].args.items()}
        edits = [(one, edit) for one in self.functions for edit in edits_of(one.tree, shapes)]
        edits = [(one, edit) for one, edit in edits if (one, edit.line) not in self.given]
        reach = self._reach() if self.goals.keys() & self.task.outputs.keys() else {}
        for left, aspect in zip(range(len(self.goals), 0, -1), list(self.goals), strict=True):
            share = time.process_time() + (deadline - time.process_time()) / left
            if self.goals[aspect]:
                self._mend(aspect, edits, reach, share)

        driver, stages = self.task.driver, self.task.stages
        if not (any(self.goals.get(name) for name in self.task.outputs) and self.functions):
            return
        own = self.functions[0]
        right = right_lines(driver, self.task.cases[0].args, stages) if len(stages) else []
        self.found["right_until"] = right[-1] if right else None
        for aspect in self.goals.keys() & self.task.outputs.keys():
            makers = {line for line, sets in reach.items() if self._alone(aspect, sets)}
            makers -= self.given | {(own, line) for line in right}
            if len(makers) == 1:
                named = [name for name, omitted in self.goals[aspect].items() if not omitted]
                self._note(aspect, named, makers.pop())

    def _mend(self, aspect: str, edits: list[Any], reach: dict[Line, Any], deadline: float) -> None:
        """Try the edits, the likeliest first, until one mends the aspect or time runs out."""
        promising, scaled = self._first_test(aspect)

        def order(pair: tuple[Function, Edit]) -> tuple[Any, ...]:
            sets = reach.get((pair[0], pair[1].line), [])
            rank = NAME - 0.5 if scaled and pair[1].rank == NEGATE else pair[1].rank
            return rank >= NAME and not self._alone(aspect, sets), rank, -pair[1].line

        def matters(function: Function, edit: Edit) -> bool:
            sets = reach.get((function, edit.line)) if aspect in self.task.outputs else None
            return sets is None or edit.rank < NAME or any(aspect in one for one in sets)

        supplied: dict[Line | None, list[str]] = {}
        for function, edit in sorted((pair for pair in edits if matters(*pair)), key=order):
            if time.process_time() > deadline or not self.goals[aspect]:
                break
            if edit.rank > NAME and all(self.goals[aspect].values()):
                continue
            with suppress(Exception, SystemExit), function.edited(edit):
                mended = self._mended() if promising() else {}
                if edit.rank >= FACTOR and aspect in mended:
                    supplied[(function, edit.line) if edit.rank < MEAN else None] = mended[aspect]
                elif aspect in mended:
                    for name in mended:
                        self._note(name, mended[name], (function, edit.line))
        # A mean that is missing, or a factor that several lines could supply, is an omission.
        for line, mistakes in supplied.items():
            self._note(aspect, mistakes, line if len(supplied) == 1 else None)

    def _note(self, aspect: str, mistakes: list[str], line: Line | None) -> None:
        for name in self.goals[aspect].keys() & mistakes:
            del self.goals[aspect][name]
            self.found["places"].setdefault(aspect, {})[name] = line and line[0].place(line[1])

    def _first_test(self, aspect: str) -> tuple[Callable[[], bool], bool]:
        """Return a cheap test that nearly every edit fails, and whether only a factor is off."""
        task, wanted = self.task, self.goals[aspect]
        if aspect in task.outputs:
            cases, names = task.cases + task.spare, [aspect]
        else:
            cases = [case for case in task.edges if task.prefix + case.exposes in wanted]
            names = [name for name in task.outputs if name in self.right]
        for case in sorted(cases, key=lambda case: sum(one.size for one in arrays_in(case.args))):
            seen, asked = self.before.observe(case), [n for n in names if n in case.expected[0]]
            failed = not all(self.before.gives(case, seen, name) for name in asked)
            if asked and failed and not (seen.crash and case in task.spare):
                scaled = is_multiple(seen.values.get(asked[0]), case.expected[0][asked[0]])
                return partial(self._passes, case, set(asked), self._halves(aspect, case)), scaled
        return lambda: self._exam().is_right(aspect) or len(wanted) > 1, False

    def _halves(self, aspect: str, case: Case) -> list[Any]:
        """Of two mistakes an edit may mend one. Return the fingerprints that the other leaves."""
        task, wrong, wanted = self.task, self.before.wrong_answers, self.goals[aspect]
        if len(wanted) < 2 or aspect not in task.outputs or not wrong:
            return []
        cases = task.cases + task.spare
        rows = wrong.numbers.reshape(-1, len(task.outputs), len(cases), WIDTH)
        rows = rows[:, list(task.outputs).index(aspect), cases.index(case), 1:]
        alone = [len(names) == 1 and task.prefix + names[0] in wanted for names in wrong.mistakes]
        return [fingerprint(read(task, case, aspect, case.expected[0][aspect]))[1:], *rows[alone]]

    def _passes(self, case: Case, names: set[str], halves: list[Any]) -> bool:
        variants = range(len(case.expected))
        for name, value, *_ in driving.start(self.task.driver, case.args)[2]:
            if name in names:
                expected = case.expected[0][name]
                if (array := numbers(value)) is not None and array.size < expected.size:
                    # It may be yielded in pieces, and only the whole run shows.
                    return self._exam().gives(case, self._exam().observe(case), name)
                right = any(gives(self.task, case, name, value, at) for at in variants)
                own = fingerprint(read(self.task, case, name, value))[1:]
                if not (right or any(is_multiple(own, half) for half in halves)):
                    return False
                if not (names := names - {name}):
                    return True
        return False

    def _mended(self) -> dict[str, list[str]]:
        """Judge the code as it now stands. Return the mistakes that are gone, by aspect."""
        exam, mended = self._exam(), {}
        for aspect, wanted in self.goals.items():
            with suppress(Unjudged):
                left = {one.mistake for one in faults(exam.findings(aspect))}
                earlier = {one.mistake for one in self.before.findings(aspect)}
                if left <= earlier and (gone := wanted.keys() - left):
                    mended[aspect] = list(gone)
        return mended if mended and all(map(exam.is_right, self.right)) else {}

    def _reach(self) -> dict[Line, list[set[str]]]:
        """Nudge each term of each line, and return the outputs that each nudge moves."""
        case = self.task.cases[0]
        reach: dict[Line, list[set[str]]] = {}
        before = {name: numbers(value) for name, value in self.before.observed[0].values.items()}
        for function, edit in ((one, edit) for one in self.functions for edit in nudges(one.tree)):
            with suppress(Exception, SystemExit), function.edited(edit):
                seen = self._exam().observe(case)
                same = {
                    name
                    for name, value in before.items()
                    if value is not None and close(numbers(seen.values.get(name)), value)
                }
                moved = {*self.task.outputs, "a crash"} if seen.crash else before.keys() - same
                reach.setdefault((function, edit.line), []).append(moved)
        return reach

    def _alone(self, aspect: str, moved: list[set[str]]) -> bool:
        """Say whether some term of a line moves this output, and none that is right."""
        return any(aspect in one and not one & {*self.right, "a crash"} for one in moved)

    def _exam(self) -> Exam:
        trial = Trial(probes.attempt, {self.key: self.task})
        return Exam(trial, self.key, judge_aspect, aided=False)
