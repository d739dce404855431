"""The test cells that an instructor has added to the course's notebooks."""

from dataclasses import replace

from cs231n.checks import notebooks
from cs231n.checks.model import Result
from grader.errors import GraderError
from grader.handout.notebooks import solved
from grader.judging import cells
from grader.sandbox import Sandbox

from .intake import Submission
from .rubric import Rubric


class OwnTests:
    def __init__(self, rubric: Rubric, all_cells: bool) -> None:
        self._rubric, self._all_cells = rubric, all_cells
        self._valued: set[str] | None = None

    def prove(self, sandbox: Sandbox) -> set[str]:
        """Refuse a test that the solution fails, or that the untouched handout passes.

        Return the tests that end in a truth or a number.
        """
        if self._valued is None:
            solved, valued, free = self._try(sandbox)
            for test, result in solved.items():
                if not result.passed:
                    raise _refusal(test, result)
            if free:
                raise GraderError(f"{free[0]}\nNobody was graded. Correct it in source/.")
            self._valued = valued
        return self._valued

    def passed_untouched(self, sandbox: Sandbox) -> list[str]:
        """Describe each test that gives points for no work."""
        return self._try(sandbox)[2]

    def _try(self, sandbox: Sandbox) -> tuple[dict[str, Result], set[str], list[str]]:
        rubric, edition = self._rubric, self._rubric.edition
        results: dict[str, Result] = {}
        valued, free = set(), []
        for name, outline in edition.assignment.outlines.items():
            answered = solved(edition.released[name], edition.source[name]).cells
            steps = self._steps(name, notebooks.read(name, answered, outline))
            if not steps:
                continue
            replies = cells.replies(sandbox, rubric.worker_files(rubric.catalogue.solutions), steps)
            shown = [replace(step, hidden=False) for step in steps]
            results |= cells.results(shown, replies, set())
            valued |= cells.valued(steps, replies)
            stubs = {path: rubric.handed_out[path] for path in edition.stubs}
            untouched = cells.run(
                sandbox, rubric.worker_files(stubs), self._steps(name, None), valued
            )
            free += [
                f"The untouched handout earns points from the test cell {test!r} in {name}.ipynb."
                for test, result in untouched.items()
                if results[test].passed and result.score(rubric.graded[test].points or 0)
            ]
        return results, valued, free

    def run(self, sandbox: Sandbox, submission: Submission) -> dict[str, Result]:
        valued, files = self.prove(sandbox), self._rubric.worker_files(submission.files)
        results = {}
        for name, outline in self._rubric.edition.assignment.outlines.items():
            steps = self._steps(name, submission.notebooks.get(name))
            code = (slot.name for slot in outline if slot.kind == "code")
            unread = any(submission.answers.get(cell, "") is None for cell in code)
            for test, result in cells.run(sandbox, files, steps, valued).items():
                if unread and not result.passed:
                    result = Result.for_a_person(test, test, "The notebook could not be read.")
                results[test] = result
        return results

    def _steps(self, name: str, theirs: notebooks.Notebook | None) -> list[cells.Step]:
        edition = self._rubric.edition
        outline = edition.assignment.outlines[name]
        return cells.steps(edition.for_grading[name], outline, theirs, self._all_cells)


def _refusal(test: str, result: Result) -> GraderError:
    why = " ".join([result.held, *(f"{one.message} {one.detail}" for one in result.findings)])
    return GraderError(
        f"The solution itself fails the test cell {test!r}, so nobody was graded.\n{why.strip()}\n"
        'Correct it in source/. If it needs a cell tagged "explore", set c.Policy.all_cells.'
    )
