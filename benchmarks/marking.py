"""Time the marking page, and the commands that follow marking, on a large simulated class.

python -m benchmarks.marking FOLDER SIZE
"""

import random
import shutil
import statistics
import sys
import time
from dataclasses import replace
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from grader.course import gradebook
from grader.course.freshness import file_times
from grader.course.questions import questions
from grader.course.rubric import Rubric, digest
from grader.handout import files
from grader.rehearsal.simulated import simulated_class, simulated_course
from tests.browser.conftest import NAMES, QUIET
from tests.browser.servers import marking

from .measure import run

GRADED, MARKED = 8, 100
# From Enter, through the save and the next answer's arrival, to the frame that shows it.
SAVE_AND_GO_ON = """async () => {
    const started = performance.now();
    BUTTONS.full();
    await saveThen(() => load(form.dataset.next));
    await new Promise(requestAnimationFrame);
    return performance.now() - started }"""


def build(folder: Path, size: int) -> None:
    """Grade a few students, and give the rest those results, with answers that all differ."""
    course, rng = simulated_course(folder), random.Random(0)
    rubric = Rubric.of(course)
    for student, work in simulated_class(rubric.edition, GRADED):
        files.write(course.folder("submitted", student), work)
    run("grader", "grade", folder)
    models = {name: one.model_answer.split() for name, one in questions(rubric).items()}
    with gradebook.opened(course) as book:
        graded = [one for one in gradebook.records(book).values() if None in one.scores.values()]
        for number in range(GRADED, size):
            like, student = graded[number % len(graded)], f"copy{number}"
            for step in ("submitted", "autograded"):
                origin, copy = course.folder(step, like.student), course.folder(step, student)
                shutil.copytree(origin, copy)
            answers = {name: " ".join(rng.choices(words, k=60)) for name, words in models.items()}
            record = replace(
                like,
                student=student,
                files=file_times(course.submission(student)),
                answers=like.answers | answers,
                scores=like.scores | dict.fromkeys(answers),
                evidence=like.evidence | {name: digest(text) for name, text in answers.items()},
            )
            gradebook.commit(book, record, None)
    run("grader", "export", folder)  # writes everyone's feedback, as `grade` would have


def main(folder: Path, size: int) -> None:
    if not folder.exists():
        build(folder, size)
    chromium = next(filter(None, map(shutil.which, NAMES)))
    with marking(folder, folder / ".home") as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()
        (link,), process = server.links.values(), psutil.Process(server.pid)
        for what, address in (("overview", link), ("first answer", f"{link}/cell/first_loss")):
            started = time.perf_counter()
            page.goto(address)
            print(f"{what}: {time.perf_counter() - started:.2f} s")
        before = sum(process.cpu_times()[:2])
        times = sorted(page.evaluate(SAVE_AND_GO_ON) for _ in range(MARKED))
        cpu = (sum(process.cpu_times()[:2]) - before) / MARKED * 1000
    print(
        f"next answer: median {statistics.median(times):.0f} ms, "
        f"95th percentile {times[MARKED * 95 // 100]:.0f} ms; the server's CPU {cpu:.0f} ms"
    )
    for name in ("grade", "export"):
        print(f"{name}: {run('grader', name, folder)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]))
