"""A mark counts for as long as the work that it was given for does, and is never lost."""

import os
import random
import signal
import sys

import pytest
import sqlalchemy as sql

from grader.course import gradebook as ours
from grader.course import marks
from grader.course.folder import Course
from grader.course.schemes import read_rubric, schemes
from grader.handout import files
from grader.marking import saving
from tests.course.work import (
    NOTEBOOK,
    SEARCH,
    SOFTMAX,
    configure,
    exported,
    gradebook,
    hand_in,
    in_vectorized,
    mark,
    page,
    swap,
    with_answer,
    with_cells,
)


def resubmit(course, **students):
    for student in students:
        for path in (course / "submitted" / student).rglob("*.*"):
            path.unlink()
    hand_in(course, **students)


def needing(work, statement):
    return swap(work, SEARCH, "    return results", f"    {statement}\n    return results")


def change_source(course, change):
    source = course / "source/assignment1"
    files.write(source, with_cells(files.read(source), change))


def mark_on_page(course, student, cell, **form):
    with ours.opened(Course.open(course)) as book:
        (piece,) = marks.take_from_nbgrader(book, student=student, cell=cell)
        form = {"ticks": [], "score": "", "comment": "", "why": ""} | form
        saving.save_mark(book, "ta", cell, {student: saving.as_shown(piece)}, form)


def test_marks_lapse_with_the_work_and_return_with_it(course, right, grader):
    def answered(work):
        return work | {"answers.md": b"Each class gets a tenth."}

    blank = with_answer(right, "first_loss", "")
    helped = needing(right, "from . import aid")
    # What each sends first, what they send next, and the marks that then still count.
    every = {"first_loss", "naive_loss", "vectorized_loss", "search", "settings"}
    cases = {
        "commented": (right, right | {SOFTMAX: b"# Hello\n" + right[SOFTMAX]}, every),
        "one_function": (right, in_vectorized(right, "pass"), every - {"vectorized_loss"}),
        "retuned": (
            right,
            swap(right, NOTEBOOK, "batch_size = 32", "batch_size = 31"),
            every - {"settings"},
        ),
        "reworded": (right, with_answer(right, "first_loss", "New."), every - {"first_loss"}),
        "one_file": (right, {SOFTMAX: right[SOFTMAX]}, {"naive_loss", "vectorized_loss"}),
        "truncated": (
            right,
            right | {NOTEBOOK: right[NOTEBOOK][:999]},
            every - {"first_loss", "settings"},
        ),
        "helper": (helped, helped | {"cs231n/classifiers/aid.py": b"x = 1"}, every - {"search"}),
        "document": (answered(blank), blank | {"answers.md": b"Other."}, every - {"first_loss"}),
        "same_document": (
            answered(blank),
            answered(in_vectorized(blank, "pass")),
            every - {"vectorized_loss"},
        ),
    }
    hand_in(course, **{student: first for student, (first, _, _) in cases.items()})
    grader("grade", course)
    for student in cases:
        mark(course, student, **dict.fromkeys(every, 1.25))
        mark(course, student, "A comment alone.", class_templates=None)

    def counting():
        rows = exported(course)
        return {key: {cell for cell in every if row[cell] == "1.25"} for key, row in rows.items()}

    resubmit(course, **{student: second for student, (_, second, _) in cases.items()})
    said = grader("grade", course).out
    assert counting() == {student: kept for student, (_, _, kept) in cases.items()}
    assert "reworded: first_loss has changed, so its mark is reopened. It was 1.25." in said
    assert "one_file: class_templates has changed" in said
    assert "It was the comment 'A comment alone.'" in said

    resubmit(course, **{student: first for student, (first, _, _) in cases.items()})
    assert "first_loss is back as it was, and so is its mark: 1.25" in grader("grade", course).out
    assert counting() == dict.fromkeys(cases, every)
    assert all("A comment alone." in page(course, student) for student in cases)


def test_a_mark_on_held_work_ends_with_the_hold(course, right, grader, tmp_path, monkeypatch):
    hand_in(course, one=needing(right, "import lacking"))
    grader("grade", course)
    mark_on_page(course, "one", "search", score="0", comment="It does not run.")
    assert "Looked at 0 of 1" in grader("grade", course).out
    assert exported(course)["one"]["search"] == "0"
    text = page(course, "one")
    assert ("A marker set this score" in text, "It does not run." in text) == (True, True)

    monkeypatch.syspath_prepend(tmp_path)  # as if some other package had been installed
    assert "Looked at 1 of 1" in grader("grade", course).out
    assert exported(course)["one"]["search"] == "0"

    (course / "source/assignment1/lacking.py").write_text("")
    assert "search is judged now, so its mark is dropped. It was 0" in grader("grade", course).out
    assert exported(course)["one"]["search"] == "10"
    assert "It does not run." not in page(course, "one")


def test_ticks_follow_the_rubric_in_the_model_answer(course, right, grader):
    def write(*items):
        def change(cells, at):
            answer = cells[at("first_loss")]["source"].partition("Marking:")[0]
            listed = "".join(f"- {item}\n" for item in items)
            cells[at("first_loss")]["source"] = f"{answer}Marking:\n{listed}=== END SOLUTION ==="

        change_source(course, change)
        return exported(course)["one"]["first_loss"]

    hand_in(course, one=right)
    grader("grade", course)
    write("3: Each class gets $1/10$", "2: Explains the rise")
    with ours.opened(Course.open(course)) as book:
        tenth, _ = schemes(book)["first_loss"].items
    mark_on_page(course, "one", "first_loss", ticks=[tenth.id])
    assert exported(course)["one"]["first_loss"] == "3"
    assert "<mn>10</mn>" in page(course, "one")
    assert write("5: Something new", "2: Explains the rise", "3: Every class gets $1/10$") == "1.5"
    assert write("5: Something new", "2: Explains the rise") == ""  # a person decides
    assert write("3: Every class gets $1/10$", "1: Explains the rise") == "3.75"
    with gradebook(course) as book:
        assert book.find_grade("first_loss", "softmax", "assignment1", "one").score == 3.75


@pytest.mark.parametrize(
    ("marking", "shares"),
    [
        (
            "\n- 3: One\n  more\n- 1: Two\n- -1: Slip\nA note.",
            {"One more": 0.75, "Two": 0.25, "Slip": -0.25},
        ),
        (
            " 3 for one (1 if half);\n1 for two; or so.",
            {"one (1 if half)": 0.75, "two; or so": 0.25},
        ),
        (" Be kind.", {}),
    ],
)
def test_a_rubric_is_read_from_a_list_or_from_prose(marking, shares):
    answer, items = read_rubric(f"The answer.\n\nMarking:{marking}\n")
    assert items == shares
    assert answer.startswith("The answer.")
    assert answer.strip().endswith(marking.strip().splitlines()[-1])


def grade_and_die(course, grader, writes):
    """Run `grader grade` in a child, which is killed at that many writes to the database."""
    if child := os.fork():
        return os.waitpid(child, 0)[1]

    @sql.event.listens_for(sql.Engine, "before_cursor_execute")
    def count(connection, cursor, statement, *_):
        nonlocal writes
        writes -= not statement.startswith(("SELECT", "PRAGMA"))
        if not writes:
            os.kill(os.getpid(), signal.SIGKILL)

    try:
        grader("grade", course, "--jobs", 1)
    finally:
        os._exit(0)


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 1))))
def test_no_sequence_loses_a_mark_or_puts_one_on_other_work(course, right, grader, seed):
    def keep_two(cells, at):
        graded = [one for one in cells if one["metadata"].get("nbgrader", {}).get("grade")]
        cells[:] = [c for c in cells if c not in graded or c["id"] in ("first_loss", "naive_loss")]

    def work(answer, code):
        module = right[SOFTMAX] + f"\nVERSION = {code}\n# {rng.random()}\n".encode()
        sent = with_answer(with_cells(right, keep_two), "first_loss", answer) | {SOFTMAX: module}
        return sent | ({"softmax.py": b"def softmax_loss_naive(): 0"} if code is None else {})

    def submit(student):
        sent[student] = rng.choice(["One.", "Two.", ""]), rng.choice([1, 1, 2, 2, None])
        resubmit(course, **{student: work(*sent[student])})

    def grade_and_check():
        grader("grade", course, "--jobs", 1)
        rows = exported(course)
        for student, versions in sent.items():
            if versions[1] is None:
                assert rows[student]["status"] == "failed"
                continue
            for cell, version in zip(points, versions, strict=True):
                share, comment = given.get((student, cell, version), (None, None))
                auto = {"": 0, "One.": None, "Two.": None}.get(version, 1)
                earned = auto if share is None else share
                expected = 0 if not points[cell] else earned and earned * points[cell]
                assert rows[student][cell] == ("" if expected is None else f"{expected:g}")
                with gradebook(course) as book:
                    row = book.find_grade(cell, "softmax", "assignment1", student)
                    assert row.manual_score == (share and pytest.approx(share * points[cell]))
                shown = [one for one in comments[student, cell] if one in page(course, student)]
                assert shown == ([comment] if comment else [])

    def give(student, cell):
        version, share = sent[student][cell == "naive_loss"], rng.choice([0, 0.25, 0.5, 1])
        if sent[student][1] is None or not points[cell]:
            return
        comment = f"Comment {rng.random()}."
        if cell == "first_loss" and rng.random() < 0.5:
            mark(course, student, comment, first_loss=share * points[cell])
        else:
            mark_on_page(course, student, cell, score=f"{share * points[cell]:g}", comment=comment)
        given[student, cell, version] = share, comment
        comments[student, cell].append(comment)

    rng, students = random.Random(seed), ["a", "b", "c"]
    points, sent, given = {"first_loss": 4, "naive_loss": 8}, {}, {}
    comments = {(student, cell): [] for student in students for cell in points}
    change_source(course, keep_two)
    killed = 0
    for _ in range(8):
        for student in students:
            if student not in sent or rng.random() < 0.6:
                submit(student)
        if rng.random() < 0.4:
            points[rng.choice(list(points))] = rng.choice([0, 4, 8, 20])
        configure(course, f"c.Policy.points = {points}")
        if rng.random() < 0.5:
            killed += bool(grade_and_die(course, grader, rng.randrange(1, 25)))
        grade_and_check()
        for _ in range(4):
            give(rng.choice(students), rng.choice(list(points)))
    assert killed
    assert len(given) > 3
