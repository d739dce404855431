"""Time `grader similar` and `grader report`, and count the copies found, in a simulated class.

python -m benchmarks.similar FOLDER SIZE SEED
"""

import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from grader import fingerprints
from grader.course import gradebook
from grader.course.freshness import file_times
from grader.course.rubric import Rubric
from grader.handout import files
from grader.rehearsal.simulated import simulated_class, simulated_course
from tests.similarity import authors

from .measure import median, run, show

GRADED = 8


def main(folder: Path, size: int, seed: int) -> None:
    """Grade a few students, and give the rest those results with code and answers of their own."""
    course = simulated_course(folder)
    rubric = Rubric.of(course)
    for student, work in simulated_class(rubric.edition, GRADED):
        files.write(course.folder("submitted", student), work)
    run("grader", "grade", folder)
    works, copies = authors.with_copies(rubric, size, seed)
    with gradebook.opened(course) as book:
        graded = list(gradebook.records(book).values())
        for number, (student, work) in enumerate(works.items()):
            like = graded[number % GRADED]
            own = authors.as_files(rubric, work)
            files.write(course.folder("submitted", student), own)
            parsed = fingerprints.stored(own, rubric.modules)
            stored = files.read(course.folder("autograded", like.student))
            files.write(course.folder("autograded", student), stored | own | parsed)
            answers = {name: work.get(name, "") for name in like.answers}
            times = file_times(course.submission(student))
            gradebook.commit(
                book, replace(like, student=student, answers=answers, files=times), None
            )
    for record in graded:
        shutil.rmtree(folder / "submitted" / record.student)
    rows = json.loads(run("grader", "similar", folder, "--json").out)
    pairs = {frozenset(row["students"]) for row in rows}
    print(f"{len(pairs & copies)} of {len(copies)} copies, and {len(pairs - copies)} other pairs")
    run("grader", "export", folder)  # writes everyone's feedback, as `grade` would have
    for name in ("similar", "report"):
        show(f"`grader {name}`", f"{median('grader', name, folder):.1f} s", "3 s")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
