"""Judge one submission against a course's rubric. This reads and writes no course files."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

from cs231n.checks import show
from cs231n.checks.frozen import Exercise
from cs231n.checks.tuning import Outcome, Settings
from grader.errors import GraderError
from grader.handout import files
from grader.judging import cells
from grader.judging.runner import PRELOAD
from grader.judging.verdicts import judge_all, judge_on
from grader.sandbox import Limits, Sandbox
from grader.sandbox.limits import MB
from grader.sandbox.scratch import BLOCK
from grader.tasks.retraining import Retrainer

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
        self.version = digest(
            own_code(), course.seed, asdict(self.limits), stand_in, rubric.catalogue.digest
        )
        current = (record.tuned for record in earlier.values() if record.judge == self.version)
        self.retrain = Retrainer(rubric.catalogue, self.data, current)
        self.exercises = [
            rubric.catalogue.exercises[one] for one in rubric.edition.assignment.points
        ]

    def prepare(self) -> None:
        """Do once what every student's grading needs, so that the jobs can share it."""
        assert self.rubric.catalogue.public
        if self.rubric.retrains:
            self.retrain.load(self.exercises)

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
        catalogue = self.rubric.catalogue
        code = [replace(one, tuned=None) for one in self.exercises]
        work, tasks = self.rubric.worker_files(catalogue.solutions), catalogue.on(self.course.seed)
        for result in judge_on(sandbox, work, catalogue, code, tasks).values():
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
            judged = {one.name: one for one in reusable if self.rubric.catalogue.path_of(one.name)}

        tuned: dict[str, Outcome] = {}

        def retrain(exercise: Exercise, settings: Settings, scale: Sequence[float]) -> Outcome:
            return tuned.setdefault(exercise.name, self.retrain(exercise, settings, scale))

        judged |= judge_all(
            sandbox,
            self.rubric.worker_files(submission.files),
            self.rubric.catalogue,
            [one for one in self.exercises if one.name not in judged],
            self.course.seed,
            answers=submission.answers,
            scales=self.rubric.edition.assignment.scales,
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
        return scored(replace(record, results=results, tuned=tuned), submission, self.rubric)


@cache
def own_code() -> str:
    """A digest of our two packages, so that a new version of either grades afresh."""
    ours = files.read(Path(__file__).parents[1])
    return digest(files.supplied(), ours)
