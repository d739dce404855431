"""`grader release`: what goes into a handout, and what stops one."""

import ast
import gzip
import io
import itertools
import json
import re
import resource
import shutil
import subprocess
import sys
import tarfile

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from nbconvert import HTMLExporter

from grader.course import source
from grader.course.schemes import ITEMS, schemes
from grader.handout import files, headings, masters
from tests.course.work import (
    FULL,
    NOTEBOOK,
    SEARCH,
    SOFTMAX,
    add_to_source,
    cell,
    configure,
    exported,
    gradebook,
    hand_in,
    mark,
    nbgrader_cell,
    with_cells,
    zipped,
)

SOURCE, RELEASE = "source/assignment1", "release/assignment1"
RAISE = re.compile(rb"raise NotImplementedError.*")


def given_out(course):
    return files.read(course / "release"), (course / "assignment1.zip").read_bytes()


def as_pdf(text):
    figure, saved = Figure(), io.BytesIO()
    figure.text(0, 0, text, fontsize=4, parse_math=False)
    figure.savefig(saved, format="pdf")
    return saved.getvalue()


def as_tar_gz(name, content):
    saved, entry = io.BytesIO(), tarfile.TarInfo(name)
    entry.size = len(content)
    with tarfile.open(fileobj=saved, mode="w") as archive:
        archive.addfile(entry, io.BytesIO(content))
    return gzip.compress(saved.getvalue())


def test_every_file_that_holds_an_answer_is_named_and_the_last_handout_stays(course, right, grader):
    before, stubs = given_out(course), files.read(course / SOURCE)
    code, notebook = right[SOFTMAX].decode(), nbformat.reads(right[NOTEBOOK].decode(), 4)
    (answer,) = (one.source for one in notebook.cells if one.id == "first_loss")
    another_style = RAISE.sub(b"loss = 1.0  # raise NotImplementedError", stubs[SOFTMAX])
    leaking = {
        SOFTMAX: another_style,
        SEARCH: ast.unparse(ast.parse(right[SEARCH])).encode(),
        "old/mine.bak": another_style,
        "commented.py": re.sub("(?m)^", "# ", code).encode(),
        "from notepad.txt": code.encode("utf-16"),
        "solved.html": HTMLExporter(template_name="basic").from_notebook_node(notebook)[0].encode(),
        "solved.pdf": as_pdf(answer),
        "answers.docx": zipped({"word/document.xml": answer.replace(" ", " </w:t><w:t>")}),
        "data.bin": zipped({"inner": as_tar_gz("notes", right[SOFTMAX])}),
        "softmax.ipynb.bak": stubs[NOTEBOOK],
        "course.json": (course / "course.json").read_bytes(),
    }
    innocent = {"notes.md": b"scores = X @ W", "table.zip": zipped({"helper.py": b"def f(): pass"})}
    pasted = with_cells(stubs, lambda cells, at: cells[0].update(source=answer))
    files.write(course / SOURCE, pasted | leaking | innocent)
    ran = grader("release", course)
    named = re.findall(r"^  (.*) holds ", ran.err, re.MULTILINE)
    assert (ran.code, len(named)) == (2, len(leaking) + 1), ran.err
    assert all(any(one.startswith(path) for one in named) for path in [*leaking, NOTEBOOK])
    assert given_out(course) == before


@pytest.mark.parametrize(
    ("path", "added", "complaint"),
    [
        ("cs231n/data_utils.py", b"# mine", "data_utils.py has been changed, but grading would"),
        ("cs231n/checks/assignment.json", b" ", "assignment.json has been changed"),
        (SOFTMAX, b"def", "softmax.py does not parse"),
        ("more.7z", b"7z\xbc\xaf\x27\x1c", "more.7z cannot be searched"),
        (
            SOFTMAX,
            b"softmax_loss_naive = lambda W, X, y, r: "
            b"(np.mean(np.logaddexp.reduce(X @ W, 1) - (X @ W)[range(len(y)), y]), 0 * W)",
            'earns points from check("naive_loss")',
        ),
    ],
    ids=["supplied", "points", "broken", "closed", "earns"],
)
def test_a_change_that_cannot_be_honoured_is_refused_and_kept(
    course, grader, path, added, complaint
):
    with (course / SOURCE / path).open("ab") as file:
        file.write(added)
    ran = grader("release", course)
    assert (ran.code, complaint in ran.err) == (2, True), ran.err
    assert (course / SOURCE / path).read_bytes().endswith(added)


@pytest.mark.parametrize(
    ("test", "complaint"),
    [
        ("### HASHED AUTOTEST twice(2)", "InstantiateTests"),
        ("# to be written", "untouched handout earns points from the test cell 'free'"),
    ],
)
def test_a_test_that_any_answer_passes_is_refused(course, right, grader, test, complaint):
    hand_in(course, one=right)
    add_to_source(course, nbgrader_cell("free", test, 10))
    for command in ("release", "grade"):
        ran = grader(command, course)
        assert (ran.code, complaint in ran.err) == (2, True), ran.err


def test_a_write_that_fails_leaves_the_last_handout(course):
    before = given_out(course)
    files.write(course / SOURCE, {"notes.txt": b"new"})
    done = subprocess.run(
        [sys.executable, "-B", "-m", "grader", "release", course],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(before[1]) - 1,) * 2),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "File too large" in done.stderr) == (2, True), done.stderr
    assert given_out(course) == before


def test_an_upgrade_replaces_our_files_and_keeps_the_instructors(course, right, grader):
    current = files.read(course / SOURCE)
    older = {"cs231n/checks/gone/rules.py": b"old", "cs231n/data_utils.py": b"old", SEARCH: b"old"}
    with (course / SOURCE / source.WRITTEN).open("a") as written:
        written.writelines(f"\n{source.fingerprint(*one)}" for one in older.items())
    reworded = current[SOFTMAX].replace(b'"""Return', b'"""Calcule').replace(b"# TODO", b"# FAIRE")
    own = {SOFTMAX: reworded, "README.md": b"# Devoir 1\n", "cs231n/mine.py": b"N = 1"}
    crlf = {"cs231n/__init__.py": current["cs231n/__init__.py"].replace(b"\n", b"\r\n")}
    files.write(course / SOURCE, older | own | crlf)

    assert grader("release", course).code == 0
    assert files.read(course / SOURCE) == current | own
    assert not (course / SOURCE / "cs231n/checks/gone").exists()
    released = files.read(course / RELEASE)
    assert not older.items() & released.items()
    assert all(released[path].startswith(own[path]) for path in own)

    hand_in(course, one=older | right)  # the whole of the handout that they were given
    assert "supplied" not in grader("grade", course).out
    assert exported(course)["one"]["auto_score"] == str(FULL)


def test_their_own_course_and_the_next_years(course, right, grader, tmp_path):
    hand_in(course, student042=right)
    grader("grade", course)
    mark(course, "student042", first_loss=5, class_templates=4)
    header = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("Work alone.")])
    nbformat.write(header, course / "header.ipynb")
    add_to_source(
        course,
        cell("### Frage: warum? (3 Punkte)", "markdown") | {"id": "heading"},
        nbgrader_cell("warum", "Darum.", 3, solution=True, kind="markdown"),
    )
    configure(
        course,
        "c.IncludeHeaderFooter.header = 'header.ipynb'",
        "c.Policy.course_name = 'Bildverstehen'",
        "c.Policy.hand_in = 'Per Moodle.'",
        "c.Policy.points = {'first_loss': 0, 'warum': 7}",
        "c.Policy.due_date = '2027-02-01 23:59+01:00'",
        "c.Policy.extensions = {\n    'student042': 2,  # ill\n}",
        "if True:\n    c.Policy.extensions['student043'] = 1",
        "# c.Policy.extensions = {'student044': 1}",
    )
    assert "first_loss" in grader("release", course).out
    released = files.read(course / RELEASE)
    assert b"Work alone." in released[NOTEBOOK] and b"(7 Punkte)" in released[NOTEBOOK]
    assert b"Work alone." not in released["README.md"]
    assert b"the first loss" not in released[NOTEBOOK]
    assert "cs231n/classifiers/softmax_regression.py" not in released

    solved = tmp_path / "solved"
    assert grader("solution", solved, "--course", course).code == 0
    command = [sys.executable, "-m", "cs231n", "submit"]
    said = subprocess.run(command, cwd=solved, capture_output=True, text=True).stdout
    for line in ("Course: Bildverstehen", "Due: 2027-02-01 23:59+01:00", "hand in: Per Moodle."):
        assert line in said and line.encode() in released["README.md"]
    assert "nothing under" not in said and b"Darum." in (solved / NOTEBOOK).read_bytes()

    configure(course, "c.Policy.due_date = ''")
    hand_in(course, new=right | {NOTEBOOK: (solved / NOTEBOOK).read_bytes()})
    assert "new:" not in grader("grade", course).out
    mark(course, "new", class_templates=5, warum=7)
    assert [row["score"] for row in exported(course).values()] == ["102", "94"]

    with gradebook(course) as book:  # as the marking page does
        book.db.execute(ITEMS.update().where(ITEMS.c.id == 1).values(text="Reworded by a marker"))
        book.db.commit()
        rubrics = schemes(book)
    following = tmp_path / "next"
    assert grader("init", following, "--from", course).code == 0
    assert (following / RELEASE / NOTEBOOK).read_bytes() == released[NOTEBOOK]
    assert b"Due:" not in (following / RELEASE / "README.md").read_bytes()
    everything = b"".join(files.read(following).values())
    seed = json.loads((course / "course.json").read_text())["seed"]
    assert b"student04" not in everything and seed.encode() not in everything
    assert exported(following) == {}
    with gradebook(following) as book:
        assert schemes(book) == rubrics and "Reworded" in str(rubrics)


def test_a_course_may_be_moved_to_any_path(course, right, grader, tmp_path):
    hand_in(course, one=right)
    grader("grade", course)
    mark(course, "one", first_loss=5, class_templates=4)
    moved = shutil.move(course, tmp_path / "why? 100%41 #1 *{é}")
    assert grader("release", moved).code == 0
    assert exported(moved)["one"]["score"] == "99"
    assert list(tmp_path.iterdir()) == [moved]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.sampled_from(
        ["(%s points)", "(%s Punkte)", "（%s分）", "[баллы: %s]", "- %s pts", "(%s점)"]
    ),
    st.integers(2, 99),
    st.sampled_from([2.5, 10, 120]),
)
def test_a_heading_follows_its_points_in_any_language(shape, before, after):
    cells = [
        cell(
            f"## 3. Softmax (200 classes)\n\n### Task 2 {shape % before}\nUse 4 loops.", "markdown"
        ),
        nbgrader_cell("first", "", before),
        cell("## Softmax (200 classes)", "markdown"),
        nbgrader_cell("second", "", before),
    ]
    found = headings.find(nbformat.from_dict({"cells": cells}))
    assert list(found) == [1]
    assert found[1].showing(after) == cells[0]["source"].replace(shape % before, shape % after)


def test_any_choice_of_notebooks_has_each_task_once_and_names_the_next():
    for size in range(1, len(masters.names()) + 1):
        for chosen in itertools.combinations(masters.names(), size):
            notebooks = masters.source_notebooks(chosen)
            ids = [one.id for notebook in notebooks.values() for one in notebook.cells]
            assert len(ids) == len(set(ids)), chosen
            named = [
                re.findall(r"\[(\w+)\.ipynb\]", nb.cells[-1].source) for nb in notebooks.values()
            ]
            assert named == [[name] for name in list(notebooks)[1:]] + [[]]
