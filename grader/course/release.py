"""Make a course's handout. It is drafted and examined first, and only then replaces the last."""

import shutil
from pathlib import Path

from nbgrader.converters import GenerateAssignment

from grader import ASSIGNMENT
from grader.errors import GraderError
from grader.handout import files

from . import handout_faults, source
from .cells import save_cells
from .folder import CONFIG, Course
from .rubric import Rubric

DRAFT = ".draft"


def release(course: Course) -> tuple[Rubric, list[str]]:
    """Write release/assignment1 and assignment1.zip.

    Return what they were made from, and those of our files that source/ lacked.
    """
    for option in ("preprocessors", "pre_convert_hook", "post_convert_hook"):
        if option in course.config.GenerateAssignment:
            raise GraderError(
                f"{CONFIG} sets c.GenerateAssignment.{option}, and grading would not see what that "
                "does to the handout.\nTake it out, and make the change in source/."
            )
    with course.locked():
        rubric, draft = Rubric.of(course), course.root / DRAFT
        shutil.rmtree(draft, ignore_errors=True)  # left by a run that was killed
        try:
            files.write(draft / ASSIGNMENT, rubric.edition.handout(rubric.for_students))
            archive = shutil.make_archive(str(draft / ASSIGNMENT), "zip", draft, ASSIGNMENT)
            if faults := handout_faults.find(course, rubric, draft / ASSIGNMENT):
                raise GraderError(_refusal(course, faults))
            save_cells(course, rubric)
            added = source.refresh(course.source, rubric.edition.around_notebooks(), rubric.own)
            _swap(draft / ASSIGNMENT, course.release)
            Path(archive).replace(course.archive)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        GenerateAssignment(course.nbgrader, config=course.config).set_permissions(ASSIGNMENT, ".")
    return rubric, added


def _refusal(course: Course, faults: list[str]) -> str:
    listed = "".join(f"\n  {fault}" for fault in faults)
    return (
        f"No handout was made, and the last one is as it was. In {course.source}:{listed}\n"
        "Correct each file, or move it away: a release puts back any file of the grader's own.\n"
        "For a solved copy, run: grader solution DIR --course COURSE"
    )


def _swap(new: Path, folder: Path) -> None:
    old = new.with_name("old")
    folder.parent.mkdir(exist_ok=True)
    if folder.exists():
        folder.rename(old)
    try:
        new.rename(folder)
    except BaseException:
        if old.exists():
            old.rename(folder)
        raise
