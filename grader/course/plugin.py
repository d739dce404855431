"""Our part in nbgrader's own commands, which so share `grader`'s guards, judge and recorder."""

from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader import api
from nbgrader.converters import Autograde, BaseConverter, GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import CsvExportPlugin
from nbgrader.preprocessors import SaveCells
from traitlets.config import Config

from grader import ASSIGNMENT
from grader.errors import GraderError
from grader.handout.files import DATA_SET

from . import gradebook
from .folder import CONFIG, Course, gradebook_url
from .grading import Grading, Options
from .release import release
from .rubric import Rubric
from .standings import compute_grades


def connect(config: Config) -> None:
    """Put our part into a course's configuration."""
    config.GenerateAssignment.exporter_class = config.Autograde.exporter_class = TakeOver
    # Hidden files stay behind: a .git folder in the source holds the model answers.
    config.CourseDirectory.ignore = [*CourseDirectory().ignore, DATA_SET, ".*"]
    if "root" in config.CourseDirectory:
        config.CourseDirectory.setdefault("db_url", gradebook_url(config.CourseDirectory.root))
    config.ExportApp.plugin_class = Export
    config.Validator.Execute.timeout = 600  # `nbgrader validate` runs the whole search


def _course(step: Any) -> Course:
    return Course.open(Path(step.config.CourseDirectory.root))


class TakeOver(NotebookExporter):
    """Do our assignment's share of a converter's work, and leave any other to nbgrader.

    A converter makes its exporter once it has listed the work. Every other hook comes too late:
    after the last release has been deleted, or a submission's links have been followed.
    """

    def __init__(self, parent: BaseConverter, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        if not (ours := [one for one in parent.assignments if Path(one).name == ASSIGNMENT]):
            return
        for folder in ours:
            del parent.assignments[folder]
        try:
            if isinstance(parent, Autograde):
                _autograde(parent, [Path(folder).parent.name for folder in ours])
            else:
                _generate(parent)
        except (GraderError, OSError) as error:
            parent.log.error("%s", error)
            raise NbGraderException(str(error)) from None


def _generate(converter: GenerateAssignment) -> None:
    course = _course(converter)
    for step in (one.__name__ for one in converter.preprocessors if one is not SaveCells):
        if converter.config.get(step, {}) != course.config.get(step, {}):
            raise GraderError(
                f"Grading would not see these options for {step}. Put them in {CONFIG}."
            )
    if course.release.exists() and not converter.force:
        converter.log.info("Skipping existing assignment: %s", course.release)
    else:
        release(course)
        converter.log.info("Wrote %s and %s", course.release, course.archive)


def _autograde(converter: Autograde, students: list[str]) -> None:
    course, left_out = _course(converter), converter.coursedir.student_id_exclude.split(",")
    students = sorted(set(students) - set(left_out))
    with course.locked(), gradebook.opened(course) as book:
        rubric = Rubric.of(course)
        records = list(Grading(course, rubric, book, students, Options(force=converter.force)))
        compute_grades(course, rubric, book)
    for record in records:
        converter.log.info("Graded %s. %s", record.student, " ".join(record.notes))
    if failed := [f"{record.student}: {record.failure}" for record in records if record.failure]:
        raise GraderError("\n".join(failed))


class Export(CsvExportPlugin):
    """nbgrader's own export, with late penalties up to date, and no score that is not final."""

    def export(self, book: api.Gradebook) -> None:
        course = _course(self)
        with course.locked(), gradebook.opened(course) as ours:
            entries = compute_grades(course, Rubric.of(course), ours)
        # nbgrader would give 0 for what is not marked, and for work that was not graded.
        unfinished = {
            one.standing.student.id
            for one in entries
            if one.standing.status in ("failed", "needs_marking")
        }
        super().export(book)
        target, lines = Path(self.to or "grades.csv"), []
        for line in target.read_text().splitlines():
            fields = line.split(",")  # nothing is quoted
            if fields[0] == ASSIGNMENT and fields[3] in unfinished:
                fields[-4:-1] = "", "", ""  # the raw score, the penalty and the score
            lines.append(",".join(fields))
        target.write_text("\n".join(lines) + "\n")
