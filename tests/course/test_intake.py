"""Where each file of a submission belongs, and when a blank answer is really blank."""

import json
import tarfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cs231n.checks.copies import Ambiguous
from cs231n.checks.model import Finding, PartResult, Result
from cs231n.checks.notebooks import Answer
from cs231n.handin import sorting
from cs231n.handin.home_record import HomeRecord
from grader.course.folder import Course
from grader.course.holds import with_holds
from grader.course.intake import take_in
from grader.course.rubric import Rubric
from grader.handout import files
from grader.unpack import Work
from tests.course.work import NOTEBOOK, SOFTMAX, cell, with_cells

WRITTEN = "first_loss", "class_templates"
ANSWER = "Each class gets about a tenth, so the loss is near log(10)."


@pytest.fixture(scope="module")
def course(new_course, tmp_path_factory):
    return Course.open(new_course(tmp_path_factory.mktemp("intake") / "course"))


@pytest.fixture(scope="module")
def rubric(course):
    return Rubric.of(course)


@pytest.fixture(scope="module")
def untouched(course):
    return files.read(course.release)


def blanks(work, rubric):
    """Say what becomes of each written answer: "zero", "held" for a person to find, or "read"."""
    answers = take_in(Work(work, []), rubric).answers
    found = (answers.get(name, Answer((), ())) for name in WRITTEN)
    return ["held" if one is None else "read" if one.text else "zero" for one in found]


def inserting(new, after="first_loss", offset=1):
    return lambda cells, at: cells.insert(at(after) + offset, new)


def editing(offset, edit):
    def change(cells, at):
        edited = cells[at("first_loss") + offset]
        edited["source"] = edit(edited["source"])

    return change


@pytest.mark.parametrize(
    "name",
    [
        "a.md",
        "a.txt",
        "a.odt",
        "a.rtf",
        "a.tex",
        "scans/1.JPG",
        "a.png",
        "a.heic",
        "a.pdf",
        "a.docx",
        "a.pages",
        "ANSWERS",
    ],
)
def test_an_answer_may_be_in_any_document(name, untouched, rubric):
    work = untouched | {name: b"It is log(10)."}
    assert blanks(work, rubric) == ["held", "held"]
    assert take_in(Work(work, []), rubric).documents == {name: b"It is log(10)."}
    del work[NOTEBOOK]
    assert blanks(work, rubric) == ["held", "held"]


def test_an_answer_may_be_in_the_readme_or_in_another_notebook(untouched, rubric):
    readme = untouched["README.md"].replace(b"\n", f"\n{ANSWER}\n".encode(), 1)
    notes = json.dumps({"cells": [cell(ANSWER, "markdown")]}).encode()
    assert blanks(untouched | {"README.md": readme}, rubric) == ["held", "held"]
    assert blanks(untouched | {"Untitled.ipynb": notes}, rubric) == ["held", "held"]


@pytest.mark.parametrize(
    "change",
    [
        editing(1, lambda text: f"{ANSWER}\n\n{text}"),
        editing(1, lambda text: f"log 10\n\n{text}"),
        editing(-1, lambda text: ANSWER),
        editing(-3, lambda text: f"{text}\n\n{ANSWER}"),
        lambda cells, at: cells.append(cell(ANSWER, "markdown")),
        lambda cells, at: cells.append(cell(ANSWER, "raw")),
        lambda cells, at: cells.append(cell(f"# {ANSWER}")),
        lambda cells, at: cells.append(cell("每个类别的概率都接近十分之一", "markdown")),
        lambda cells, at: cells.append(cell("![image.png](attachment:image.png)", "markdown")),
    ],
)
def test_an_answer_may_be_anywhere_in_the_notebook(change, untouched, rubric):
    work = with_cells(untouched, change)
    assert blanks(work, rubric) == ["held", "held"]
    ((where, passage),) = take_in(Work(work, []), rubric).passages.items()
    number = int(where.removeprefix(f"{NOTEBOOK}, cell "))
    assert passage.text == json.loads(work[NOTEBOOK])["cells"][number - 1]["source"]


@pytest.mark.parametrize(
    "change",
    [
        inserting(cell(ANSWER, "markdown")),
        inserting(cell(ANSWER)),
        inserting(cell(f"# {ANSWER}")),
        inserting(cell(f"print({ANSWER!r})"), offset=0),
        editing(-1, lambda text: f"{text}\n\n{ANSWER}"),
    ],
)
def test_words_beside_an_answer_cell_are_its_answer(change, untouched, rubric):
    assert blanks(with_cells(untouched, change), rubric) == ["read", "zero"]


def forget_metadata(cells, at):
    cells[:] = [cell(one["source"], one["cell_type"]) for one in cells]


@pytest.mark.parametrize(
    "change",
    [
        inserting(cell("print(W.shape)")),
        inserting(cell("# Let me see what the log of ten is\nnp.log(10)"), offset=0),
        inserting(cell("# print(loss)")),
        inserting(cell("!pip install numpy scipy and matplotlib")),
        inserting(cell("np.log(")),
        inserting(cell("", "markdown")),
        editing(1, lambda text: f"{text}\n"),
        editing(-2, lambda text: f"# see what happens with larger weights\n{text}"),
        lambda cells, at: cells.insert(1, cell("Name: A. Student, number 20270001", "markdown")),
        lambda cells, at: cells.append(cell("## Scratch", "markdown")),
        forget_metadata,
    ],
)
def test_scratch_work_is_no_answer(change, untouched, rubric):
    assert blanks(with_cells(untouched, change), rubric) == ["zero", "zero"]


def test_ordinary_files_are_no_answer(untouched, rubric):
    names = "run.log", "best.npy", "results.csv", "LICENSE", "Thumbs.db", "softmax.py~"
    work = untouched | dict.fromkeys(names, b"x") | {"empty.md": b"\n", "rates.txt": b"1e-3"}
    work["repository/README.md"] = b"# assignment1\n"
    work[SOFTMAX] += b"\nRATES = 'rates.txt'\n"
    work["README.md"] = work["README.md"].replace(b"\n", b"\r\n")
    changed_since = replace(rubric, own={"README.md": b"Another."})
    assert blanks(work, changed_since) == ["zero", "zero"]


@pytest.mark.parametrize(
    ("loss", "held"), [("right", True), ("held", True), ("wrong", False), ("unattempted", False)]
)
def test_settings_that_cannot_be_tried_wait_unless_a_check_shows_why(loss, held, untouched, rubric):
    def result(name, state):
        return Result(name, name, (PartResult(name, "", 1, state, reason="Because."),))

    results = {"naive_loss": result("naive_loss", loss), "settings": result("settings", "blocked")}
    submission = take_in(Work(untouched, []), rubric)
    assert bool(with_holds(results, submission, rubric)["settings"].held) == held
    failed_at_home = replace(submission, home=HomeRecord({}, {"settings": 0}))
    assert not with_holds(results, failed_at_home, rubric)["settings"].held


def test_an_accuracy_below_the_estimate_at_home_waits_for_nobody(untouched, rubric):
    low = Finding("loss", "low_accuracy", "It is low.", credit=0.5)
    results = {"settings": Result("settings", "", (PartResult("", "", 1, "wrong", (low,)),))}
    submission = take_in(Work(untouched, []), rubric)
    submission = replace(submission, home=HomeRecord({}, {"settings": 100}))
    assert with_holds(results, submission, rubric) == results


def test_an_untouched_handout_of_the_last_release_has_no_writing(rubric):
    """The prose has changed since, and so have the README and the supplied modules."""
    with tarfile.open(Path(__file__).with_name("format_1.tar.xz")) as archive:
        old = {one.name: archive.extractfile(one).read() for one in archive if one.isfile()}
    source = "course/source/assignment1/"
    work = {path.removeprefix(source): old[path] for path in old if path.startswith(source)}
    work[NOTEBOOK] = old[f"course/submitted/unmarked/assignment1/{NOTEBOOK}"]

    def unanswer(cells, at):
        for one in (cells[at(name)] for name in WRITTEN):
            one["source"] = one["source"].partition("\n")[0] + "\n\nYOUR ANSWER HERE"

    work = with_cells(work, unanswer)
    submission = take_in(Work(work, []), rubric)
    assert blanks(work, rubric) == ["zero", "zero"]
    assert not submission.edited
    assert submission.modules.keys() <= rubric.catalogue.stubs.keys()
    written_over = with_cells(work, editing(1, lambda text: f"{ANSWER}\n{text}"))
    assert blanks(written_over, rubric)[0] != "zero"


def module(*names, body="raise NotImplementedError"):
    return "".join(f"def {name}():\n    {body}\n" for name in names).encode()


DEFINES = {
    "cs231n/classifiers/softmax.py": ["softmax_loss_naive", "softmax_loss_vectorized"],
    "cs231n/classifiers/softmax_regression.py": ["sigmoid", "softmax", "gradient_descent"],
    "cs231n/layers.py": ["affine_forward", "affine_backward", "relu_forward", "softmax_loss"],
    "cs231n/layer_utils.py": ["affine_relu_forward"],
    "cs231n/features.py": ["hog_feature"],
    "cs231n/hinge.py": ["hinge_loss"],
}
STUBS = {place: module(*names) for place, names in DEFINES.items()}
WORK = {place: module(*names, body="return 1") for place, names in DEFINES.items()}
LAYERS, REGRESSION = "cs231n/layers.py", "cs231n/classifiers/softmax_regression.py"


def sort(sent):
    return sorting.sort(sent, STUBS, STUBS, {"cs231n/data_utils.py": b"ours = 1"})


@settings(derandomize=True, deadline=None, max_examples=60)
@given(data=st.data())
def test_no_renaming_confuses_two_modules(data):
    sent = {"features.ipynb": b"{}", "cs231n/checks/exercises/softmax.py": WORK[SOFTMAX] + b"x"}
    for number, place in enumerate(WORK):
        stem = place.rpartition("/")[2].removesuffix(".py")
        folder = data.draw(st.sampled_from(["", "a.zip/", "My Work/cs231n/", "x/classifiers/"]))
        forms = [f"{stem}.py", f"{stem.upper()} (2).py", f"{stem}-1.py.txt", f"{stem}_final.py"]
        sent[folder + data.draw(st.sampled_from([*forms, f"part{number}.py"]))] = WORK[place]
        if data.draw(st.booleans()):
            sent.setdefault(place, STUBS[place])
    modules = sort(sent).modules
    assert {place: modules[place] for place in WORK} == WORK


@pytest.mark.parametrize(
    ("sent", "places"),
    [
        (["x/cs231n/layers.py", "x/mine.py"], ["mine.py"]),
        (["layers.py", "mine (1).py"], ["cs231n/mine.py"]),
        (["classifiers/softmax.py", "mine.py"], ["cs231n/mine.py"]),
        (["layers.py", "softmax.py", "mine.py"], ["cs231n/mine.py", "cs231n/classifiers/mine.py"]),
        (["a/layers.py", "b/mine.py"], []),
        (["cs231n/layers.py", "cs231n/data_utils.py"], []),
    ],
)
def test_a_helper_moves_with_the_modules_around_it(sent, places):
    known = {"layers.py": WORK[LAYERS], "softmax.py": WORK[SOFTMAX]}
    own = sort({path: known.get(path.rpartition("/")[2], b"mine = 1") for path in sent})
    assert own.modules.keys() - WORK.keys() == set(places)


def test_a_copy_of_a_helper_does_not_replace_it():
    own = sort(WORK | {"cs231n/mine (1).py": b"old = 1", "cs231n/mine.py": b"new = 1"})
    assert own.modules["cs231n/mine.py"] == b"new = 1"


def test_a_helper_that_resembles_a_module_stays_a_helper():
    helpers = {
        "cs231n/classifiers/layers.py": module("mine"),
        "cs231n/maths.py": module("sigmoid", body="return 2"),
        "cs231n/layer_utils.py": WORK["cs231n/layer_utils.py"] + WORK[LAYERS],
    }
    assert sort(STUBS | helpers).modules == STUBS | helpers


def test_copies_differ_only_if_their_code_does():
    commented = b'"""Mine."""\n# A comment.\n' + WORK[LAYERS]
    older_stub = b"# Worded otherwise.\n" + STUBS[LAYERS]
    sent = {LAYERS: WORK[LAYERS], "layers_final.py": commented, "old/layers.py": older_stub}
    assert sort(sent).modules[LAYERS] == WORK[LAYERS]
    with pytest.raises(Ambiguous, match=r"either could be layers\.py"):
        sort(sent | {"layers_final.py": WORK[LAYERS] + b"(a newer Python's syntax"})


def test_only_the_data_that_the_code_names_is_carried():
    reads = WORK[LAYERS] + b"open('conf/a.json'), open('big.npy')  # see notes.md\n"
    others = {"x/conf/a.json": b"1", "x/key.json": b"2", "x/notes.md": b"3"}
    own = sort({f"x/{LAYERS}": reads, "x/big.npy": bytes(sorting.MAX_DATA + 1)} | others)
    assert (own.data, own.documents) == ({"conf/a.json": b"1"}, {"x/notes.md": b"3"})


JSON = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.fixed_dictionaries({"code": JSON, "scores": JSON, "versions": JSON}))
def test_any_json_is_either_a_sound_record_or_none(fields):
    if record := HomeRecord.loads(json.dumps(fields).encode()):
        assert all(0 <= score <= 100 for score in record.scores.values())
        assert not record.is_for({"a.py": "digest"}, [])
