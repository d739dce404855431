"""The course under nbgrader's own commands."""

import csv
import json
import os
import shutil
import zipfile

from grader.handout import files
from tests.course.work import (
    FULL,
    NOTEBOOK,
    SOFTMAX,
    configure,
    exported,
    gradebook,
    hand_in,
    mark,
    nbgrader,
    nbgrader_cell,
    swap,
    with_cells,
    zipped,
)


def scores(course):
    with gradebook(course) as book:
        return {
            (submission.student_id, grade.name): grade.auto_score
            for submission in book.assignment_submissions("assignment1")
            for grade in submission.notebooks[0].grades
        }


def test_the_exchange_from_release_to_feedback(course, right, grader, tmp_path):
    exchange, home = tmp_path / "exchange", tmp_path / "home"
    exchange.mkdir()
    home.mkdir()
    places = [
        f"c.Exchange.root = {str(exchange)!r}",
        f"c.Exchange.cache = {str(tmp_path / 'cache')!r}",
    ]
    configure(course, *places)
    configure(home, "c = get_config()", "c.CourseDirectory.course_id = 'cs231n'", *places)

    before = files.read(course / "release")
    nbgrader(course, "generate_assignment", "assignment1", "--force")
    assert files.read(course / "release") == before
    nbgrader(course, "release_assignment", "assignment1")
    nbgrader(home, "fetch_assignment", "assignment1")
    files.write(home / "assignment1", right)
    nbgrader(home, "submit", "assignment1")
    nbgrader(course, "collect", "assignment1")

    hand_in(course, by_hand=right)
    assert grader("grade", course).code == 0
    assert [row["auto_score"] for row in exported(course).values()] == [str(FULL)] * 2
    nbgrader(course, "release_feedback", "assignment1")
    nbgrader(home, "fetch_feedback", "assignment1")
    (page,) = home.glob("assignment1/feedback/*/softmax.html")
    assert "Your code, as graded" in page.read_text()


def test_generate_assignment_is_guarded_and_keeps_the_last_release(course, right):
    before = files.read(course / "release")
    files.write(course / "source/assignment1", {SOFTMAX: right[SOFTMAX]})
    done = nbgrader(course, "generate_assignment", "assignment1", "--force", check=False)
    assert (done.returncode, "softmax.py holds a solution" in done.stderr) == (1, True)
    assert files.read(course / "release") == before


def test_another_assignment_is_left_to_nbgrader(course, right, grader, tmp_path):
    def only_these(cells, at):
        cells[:] = [
            nbgrader_cell("answer", "n = int(open('n.txt').read())", solution=True),
            nbgrader_cell("search", "assert n == 2", 3),
        ]

    other = with_cells(files.read(course / "source/assignment1"), only_these)[NOTEBOOK]
    files.write(course / "source/week2", {"sums.ipynb": other, "n.txt": b"2"})
    nbgrader(course, "generate_assignment", "week2")
    assert b"YOUR CODE HERE" in (course / "release/week2/sums.ipynb").read_bytes()
    files.write(course / "submitted/one/week2", {"sums.ipynb": other})
    nbgrader(course, "autograde", "week2")
    with gradebook(course) as book:
        book.find_submission("week2", "one").notebooks[0].late_submission_penalty = 1
        book.db.commit()
    assert exported(course)["one"]["status"] == "missing"

    files.write(tmp_path / "download/one", right)
    assert grader("collect", course, tmp_path / "download").code == 0
    assert "moved" not in grader("grade", course).out
    mark(course, "one", first_loss=5, class_templates=5, search=8)
    assert exported(course)["one"]["score"] == "98"
    assert grader("collect", course, "--undo").code == 0
    with gradebook(course) as book:
        theirs = book.find_submission("week2", "one")
        assert (theirs.score, theirs.late_submission_penalty) == (3, 1)
    assert len(list(course.glob("*/one/week2/sums.ipynb"))) == 2


def test_autograde_agrees_with_grade_and_is_as_safe(course, right, grader, tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("PRIVATE")
    snooping = f"\ntry:\n    open({str(private)!r})\nexcept OSError:\n    pass\nelse:\n    1 / 0\n"
    hand_in(
        course,
        right=right | {SOFTMAX: right[SOFTMAX] + snooping.encode()},
        flawed=swap(right, SOFTMAX, "+ 2 * reg * W", "+ reg * W"),
        untouched=files.read(course / "release/assignment1"),
        unclear=right | {"softmax.py": b"def softmax_loss_naive(): pass"},
    )
    (course / "submitted/right/assignment1/notes.txt").symlink_to(private)
    twin = shutil.copytree(course, tmp_path / "twin", symlinks=True)

    assert nbgrader(course, "autograde", "assignment1", check=False).returncode == 1
    assert grader("grade", twin).code == 1
    theirs = {key: score for key, score in scores(course).items() if key[0] != "unclear"}
    assert theirs == scores(twin)
    assert sum(score or 0 for key, score in theirs.items() if key[0] == "right") == FULL

    nbgrader(course, "generate_feedback", "assignment1")
    feedback = files.read(course / "feedback")
    assert b"half of what it should be" in feedback["flawed/assignment1/softmax.html"]
    assert b"PRIVATE" not in b"".join(feedback.values())

    nbgrader(course, "export")
    with (course / "grades.csv").open() as sheet:
        rows = {row["student_id"]: row["score"] for row in csv.DictReader(sheet)}
    assert (rows["right"], rows["untouched"], rows["unclear"]) == ("", "0.0", "")  # unmarked


def test_validate_tells_right_from_wrong(course, right, stand_in, tmp_path):
    handout = files.read(course / "release/assignment1") | right
    notebook = json.loads(handout[NOTEBOOK])
    # The plots and the search are run by `grader verify`.
    notebook["cells"] = [
        c for c in notebook["cells"] if "explore" not in c["metadata"].get("tags", [])
    ]
    handout[NOTEBOOK] = json.dumps(notebook).encode()
    files.write(tmp_path / "right", handout)
    files.write(tmp_path / "wrong", swap(handout, SOFTMAX, "scores - scores.max()", "scores"))

    environment = os.environ | {"CS231N_DATA": str(stand_in)}
    said = nbgrader(
        tmp_path, "validate", f"right/{NOTEBOOK}", f"wrong/{NOTEBOOK}", env=environment
    ).stdout
    assert said.startswith("Success!")
    assert "VALIDATION FAILED ON 1 CELL" in said
    assert "13 / 15" in said


def test_history_and_a_model_answers_picture_stay_out_of_the_handout(course, grader):
    def paste(cells, at):
        for offset, name in enumerate(["question", "answer"], -1):
            one = cells[at("first_loss") + offset]
            text, end, rest = one["source"].partition("=== END SOLUTION")
            one["source"] = f"{text}\n![](attachment:{name}%201.png)\n{end}{rest}"
            one["attachments"] = {f"{name} 1.png": {"image/png": f"{name}AAAA"}}

    source = course / "source/assignment1"
    added = {".git/objects/old": b"answerAAAA", "tables.zip": zipped({"table.csv": b"1"})}
    files.write(source, with_cells(files.read(source), paste) | added)
    assert grader("release", course).code == 0
    with zipfile.ZipFile(course / "assignment1.zip") as handout:
        everything = b"".join(map(handout.read, handout.namelist()))
    assert [word in everything for word in (b"questionAAAA", b"table.csv")] == [True, True]
    assert b"answerAAAA" not in everything
