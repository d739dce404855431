"""Judge one submission against a course's rubric. This reads and writes no course files."""

from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

from cs231n.checks import show
from cs231n.checks.judge import catalogue
from cs231n.checks.tuning import Outcome, Settings
from grader.errors import GraderError
from grader.exercises import cases_from
from grader.exercises.settings import Retrainer
from grader.handout import files
from grader.handout.stubs import solutions
from grader.judging import cells
from grader.judging.runner import PRELOAD
from grader.judging.verdicts import judge_all, judge_on
from grader.sandbox import Limits, Sandbox
from grader.sandbox.limits import MB
from grader.sandbox.scratch import BLOCK

from .folder import Course
from .holds import with_holds
from .intake import Submission
from .own_tests import OwnTests
from .record import Record
from .rubric import Rubric, digest
from .scoring import scored


class Examiner:
    def __init__(
        self, course: Course, rubric: Rubric, earlier: dict[str, Record], all_cells: bool = False
    ) -> None:
        self.course, self.rubric = course, rubric
        self.all_cells = all_cells or course.policy.all_cells
        self.limits = Limits(**course.policy.limits)
        if self.all_cells:  # room for the data set and the search
            roomy = {"cpu_seconds": 300, "wall_seconds": 900, "memory_mb": 3072}
            self.limits = Limits(**roomy | course.policy.limits)
        runs_cells = self.all_cells or rubric.has_own_tests
        self.own_tests = OwnTests(rubric, self.all_cells) if runs_cells else None

        needs_data = self.all_cells or rubric.retrains
        self.data, stand_in = course.data() if needs_data else (course.root, False)
        self.version = digest(own_code(), course.seed, asdict(self.limits), stand_in)
        current = [record for record in earlier.values() if record.judge == self.version]
        known = {
            Settings(**one.settings): one
            for record in current
            for one in record.tuned.values()  # type: ignore[arg-type]
        }
        self.retrain = Retrainer(self.data, known)

    def sandbox(self, confine: bool = True, user: str | None = None) -> Sandbox:
        return Sandbox(
            self.limits,
            confine,
            private=[self.course.root],
            readable=[self.data] * self.all_cells,
            environ={"NBGRADER_EXECUTION": "autograde"}
            | ({"CS231N_DATA": str(self.data)} if self.all_cells else {}),
            preload=[*PRELOAD, *[cells.SHELL] * bool(self.own_tests)],
            user=user,
        )

    def prove(self, sandbox: Sandbox) -> None:
        """Judge the solution first, so that a faulty test or limit costs nobody a point."""
        # A worker's disk use is only sampled, so a quick run of the solution could miss this.
        added = sum(max(len(content), BLOCK) for content in self.rubric.extras.values()) / MB
        if added > self.limits.disk_mb / 2:
            raise GraderError(
                f"The files added to source/ take {added:.0f} MB, over half of what a student's "
                "code may use, so nobody was graded.\nRemove some, or raise the limit disk_mb."
            )
        assigned = (catalogue()[name] for name in self.rubric.edition.assignment.points)
        exercises = [exercise for exercise in assigned if exercise.module]
        work = self.rubric.worker_files(solutions())
        for result in judge_on(sandbox, work, exercises, cases_from(self.course.seed)).values():
            if not result.passed:
                raise GraderError(
                    f"The solution itself falls short here, so nobody was graded.\n"
                    f"{show.as_text(result)}\n"
                    "Check c.Policy.limits, and any files that you added to source/."
                )
        if self.own_tests:
            self.own_tests.prove(sandbox)

    def examine(
        self, sandbox: Sandbox, submission: Submission, record: Record, before: Record | None
    ) -> Record:
        """Fill in the record, reusing earlier verdicts on the same code."""
        record = replace(
            record, judge=self.version, code=digest(submission.files, self.rubric.extras)
        )
        names = self.rubric.edition.assignment.points
        judged = {}
        if before and (before.judge, before.code) == (record.judge, record.code):
            reusable = (
                one for one in before.results.values() if one.name in names and not one.held
            )
            judged = {one.name: one for one in reusable if catalogue()[one.name].module}

        measured: list[tuple[Settings, Outcome]] = []

        def retrain(settings: Settings) -> Outcome:
            measured.append((settings, self.retrain(settings)))
            return measured[-1][1]

        judged |= judge_all(
            sandbox,
            self.rubric.worker_files(submission.files),
            [catalogue()[name] for name in names if name not in judged],
            self.course.seed,
            answers=submission.answers,
            accuracy_scale=self.rubric.edition.assignment.accuracy_scale,
            retrain=retrain,
        )
        results = {
            name: judged[slot.exercise]
            for name, slot in self.rubric.graded.items()
            if slot.exercise
        }
        if self.own_tests:
            results |= self.own_tests.run(sandbox, submission)
        results = with_holds(results, submission, self.rubric)
        if measured:
            record = replace(
                record,
                tuned={
                    "settings": replace(
                        measured[0][1],
                        settings=asdict(measured[0][0]),
                        scale=list(self.rubric.edition.assignment.accuracy_scale),
                    )
                },
            )
        return scored(replace(record, results=results), submission, self.rubric)


@cache
def own_code() -> str:
    """A digest of our two packages, so that a new version of either grades afresh."""
    ours = files.read(Path(__file__).parents[1])
    return digest(files.supplied(), ours)
