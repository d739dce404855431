"""`grader similar` and the class report, on simulated classes."""

import json
import random
import shutil
import subprocess
from dataclasses import replace
from itertools import combinations, product

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from cs231n.checks.model import Finding, PartResult, Result
from cs231n.checks.tuning import Outcome
from grader import fingerprints
from grader.commands.settled import settled
from grader.course import gradebook
from grader.course.folder import Course
from grader.course.rubric import Rubric
from grader.handout import files
from grader.people import Student
from grader.report import class_report
from tests.lms.simulated import zipped
from tests.similarity import authors

SOFTMAX = "cs231n/classifiers/softmax.py"


@pytest.fixture(scope="module")
def rubric(new_course, tmp_path_factory):
    return Rubric.of(Course.open(new_course(tmp_path_factory.mktemp("similar") / "course")))


@pytest.fixture(scope="module")
def honest(rubric):
    rng = random.Random(7)
    return [authors.honest(rubric, rng) for _ in range(12)]


def hand_in(course, rubric, works):
    for student, work in works.items():
        files.write(course / "submitted" / student / "assignment1", authors.as_files(rubric, work))


def listed(grader, course, *options):
    ran = grader("similar", course, "--json", *options)
    assert (ran.code, ran.err) == (0, "")
    return [frozenset(row["students"]) for row in json.loads(ran.out)]


def among(students):
    return set(map(frozenset, combinations(students, 2)))


def test_copies_stand_out_in_a_class_of_300_and_what_many_write_does_not(grader, course, rubric):
    works, copies = authors.with_copies(rubric, 300, seed=1)
    others = sorted(works.keys() - set().union(*copies))
    ring, crowd = others[:6], others[6:36]
    works |= dict.fromkeys(ring, works[ring[0]])
    for student in crowd:
        works[student] |= {
            path: rubric.catalogue.solutions[path].decode() for path in rubric.modules
        }
    hand_in(course, rubric, works)
    pairs = listed(grader, course)
    assert set(pairs[: 15 + 10]) == among(ring) | copies
    assert len(pairs) <= 15 + 10 + 2
    assert "30 students have nearly the same code" in grader("similar", course).out


def test_a_ring_stands_out_though_each_of_its_modules_is_common(grader, course, rubric, honest):
    code = [{path: work[path] for path in rubric.modules} for work in honest]
    works = {
        f"s{at:03}": one | {SOFTMAX: other[SOFTMAX]}
        for at, (one, other) in enumerate(product(code, code))
    }
    ring = ["s050", *"abcde"]
    hand_in(course, rubric, works | dict.fromkeys(ring, works["s050"]))
    assert set(listed(grader, course)) == among(ring)


@pytest.mark.parametrize(("same", "others"), [(3, 0), (3, 7), (5, 5), (0, 12), (1, 0), (0, 0)])
def test_a_small_class(grader, course, rubric, honest, same, others):
    model = {SOFTMAX: rubric.catalogue.solutions[SOFTMAX].decode()}
    copies = {f"copy{number}": model for number in range(same)}
    untouched = {path: rubric.handed_out[path].decode() for path in rubric.modules}
    hand_in(course, rubric, copies | {f"own{at}": honest[at] for at in range(others)})
    hand_in(course, rubric, dict.fromkeys(["idle", "idler"] * bool(others), untouched))
    assert set(listed(grader, course)) == among(copies)


def test_one_copied_answer_is_marked_and_stays_text(grader, course, rubric, honest):
    answer = f"<script>alert(1)</script> {honest[2]['first_loss']} {honest[3]['class_templates']}"
    works = {
        "a": honest[0] | {"first_loss": f"Purple elephants. {answer}"},
        "b": honest[1] | {"first_loss": answer.upper()},
    }
    hand_in(course, rubric, works)
    assert "a and b: The question on the first loss" in grader("similar", course).out
    page = BeautifulSoup((course / "similar.html").read_text(), "html.parser")
    left, right = page.select(".columns pre")
    assert left.mark.text.upper() == right.mark.text
    assert answer.strip("<.") in left.mark.text
    assert "Purple" not in left.mark.text
    assert not page.script


def test_members_of_a_group_are_no_pair(grader, course, rubric, honest, tmp_path):
    for upload, work in {"ann": honest[0], "cy": honest[0], "di": honest[1]}.items():
        files.write(tmp_path / "download" / upload, authors.as_files(rubric, work))
    (tmp_path / "class.csv").write_text("id,name\nann,Ann A\nbo,Bo B\ncy,Cy C\ndi,Di D\n")
    options = "--roster", tmp_path / "class.csv", "--match", "ann=ann,bo"
    assert grader("collect", course, tmp_path / "download", *options).code == 0
    assert set(listed(grader, course)) == {frozenset({"ann", "cy"}), frozenset({"bo", "cy"})}


def test_outside_work_in_every_shape(grader, course, new_course, rubric, honest, tmp_path):
    rng, old = random.Random(0), tmp_path / "old"
    for at, work in enumerate(honest[:8]):
        copied = {part: authors.disguised(part, text, rng) for part, text in work.items()}
        hand_in(course, rubric, {f"s{at}": copied})
    sent = [authors.as_files(rubric, work) for work in honest]
    files.write(old / "folder", sent[0])
    (old / "one.zip").write_bytes(zipped(sent[1]))
    (old / "class.zip").write_bytes(zipped({"x.zip": zipped(sent[2]), "y.zip": zipped(sent[9])}))
    # Python 2, another name, and more functions than our handout has.
    more = honest[10]["cs231n/classifiers/search.py"].encode()
    (old / "found.py").write_bytes(b"def f():\n  print 'x'\n" + sent[3][SOFTMAX] + b"\n" + more)
    hand_in(
        new_course(old / "last-year"), rubric, {"p": honest[4], "q": honest[11], "r": honest[11]}
    )
    answer = f"**Your Answer:** {honest[5]['first_loss']} {honest[5]['class_templates']}"
    cells = [{"cell_type": "markdown", "source": text} for text in ("# Another course", answer)]
    files.write(old / "another", {"softmax.ipynb": json.dumps({"cells": cells}).encode()})
    (old / "damaged.zip").write_bytes(b"PK\3\4")

    ran = grader("similar", course, "--against", old, "--json")
    assert "old/damaged.zip" in ran.err
    assert sorted(row["students"] for row in json.loads(ran.out)) == [
        ["s0", "old/folder"],
        ["s1", "old/one.zip"],
        ["s2", "old/class.zip/x.zip"],
        ["s3", "old/found.py"],
        ["s4", "old/last-year/submitted/p/assignment1"],
        ["s5", "old/another/softmax.ipynb"],
    ]
    assert listed(grader, course, "--against", old / "one.zip") == [{"s1", "one.zip"}]
    (tmp_path / "empty").mkdir()
    for place, cause in (("none", "There is no"), ("empty", "holds no"), ("course", "overlaps")):
        ran = grader("similar", course, "--against", tmp_path / place)
        assert (ran.code, cause in ran.err) == (2, True)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.randoms(use_true_random=True), st.text())
def test_a_disguise_or_a_broken_line_removes_no_fingerprint(honest, rng, junk):
    source = rng.choice(honest)[SOFTMAX]
    copy = authors.disguised(SOFTMAX, source, rng)
    assert fingerprints.shapes(source) <= fingerprints.shapes(f"{copy}\nprint 'hello'\n")
    assert all(fingerprints.of_code(fingerprints.steps(copy + junk), ()).values())


@pytest.fixture(scope="module")
def graded(grader, new_course, rubric, tmp_path_factory):
    """Three have no penalty in the gradient, two none in the loss, and one halves both."""
    course = new_course(tmp_path_factory.mktemp("graded") / "course")
    model = {path: rubric.catalogue.solutions[path].decode() for path in rubric.modules}
    right, in_loss, in_gradient = model[SOFTMAX], " + reg * np.sum(W * W)", " + 2 * reg * W"
    wrong = dict.fromkeys(["g1", "g2", "g3"], right.replace(in_gradient, ""))
    wrong |= dict.fromkeys(["l1", "l2"], right.replace(in_loss, ""))
    wrong["half"] = right.replace(in_loss, f"{in_loss} / 2").replace(in_gradient, " + reg * W")
    works = {student: model | {SOFTMAX: code} for student, code in wrong.items()}
    works["l2"] |= {SOFTMAX: "from .mine import *", SOFTMAX.replace("softmax", "mine"): wrong["l2"]}
    hand_in(course, rubric, works)
    with gradebook.opened(Course.open(course)) as book:
        gradebook.enrol(book, [Student("l1", "Same", "Name"), Student("l2", "Same", "Name")])
    assert grader("grade", course).code == 0
    return course


def test_the_report_names_each_for_their_own_mistake(grader, graded):
    assert grader("report", graded).code == 0
    page = BeautifulSoup((graded / "report.html").read_text(), "html.parser")
    assert "Written on 20" in page.text
    said = {one.h3.text: {link.text for link in one("a")} for one in page.select(".mistake")}
    assert list(said.values()) == [
        {"g1", "g2", "g3"},
        {"Same Name (l1)", "Same Name (l2)"},
        {"half"},
    ]
    assert ["gradient" in words for words in said][:2] == [True, False]
    assert "Both made a rare mistake" in page.find(id="alike").text


def test_the_report_takes_a_question_for_no_mistake_and_charts_every_model(graded):
    course = Course.open(graded)
    rubric, (entry, *_) = settled(course)
    wrong = next(name for name, result in entry.record.results.items() if result.findings)
    guess = Finding("gradient", "guess", "Is the sign wrong?", certain=False)
    result = Result(wrong, "A task", (PartResult("a part", "f", 1, "wrong", (guess,)),))
    first, second = list(rubric.edition.assignment.points)[-2:]
    tuned = {
        first: Outcome(0.4, False, settings={"learning_rate": 1, "reg": 0}, scale=(0.3, 0.4)),
        second: Outcome(1.0, False, settings={"learning_rate": 1, "depth": 5}, scale=(0.5, 1.0)),
    }
    record = replace(entry.record, results={wrong: result}, tuned=tuned)
    written = class_report.write(course, rubric, [replace(entry, record=record)])
    page = BeautifulSoup(written.read_text(), "html.parser")
    assert [one.text for one in page.select(".mistake h3")] == [class_report.UNSURE]
    assert [len(model("svg")) for model in page.select(".tuning")] == [2, 1]
    assert [cell.text for cell in page.table("td")][-2:] == ["0.400", "1.000"]


def test_a_rare_mistake_adds_weight_and_no_grade_or_feedback_changes(grader, graded, tmp_path):
    def score(course):
        rows = json.loads(grader("similar", course, "--json").out)
        return next(row["score"] for row in rows if row["students"] == ["l1", "l2"])

    ungraded = shutil.copytree(graded, tmp_path / "ungraded")
    shutil.rmtree(ungraded / "autograded")
    before = files.read(graded / "feedback"), grader("export", graded).out
    listing = grader("similar", graded, "--json").out
    assert score(graded) > score(ungraded)
    # Another process that parses one student afresh agrees with what grading stored.
    (graded / "autograded/l1/assignment1" / fingerprints.STORED).write_text("damaged")
    command = ["grader", "similar", graded, "--json"]
    assert subprocess.check_output(command, text=True) == listing
    assert before == (files.read(graded / "feedback"), grader("export", graded).out)
