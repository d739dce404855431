"""One class with every kind of awkward and misbehaving submission, graded in one run.

Each misbehaviour is bounded, and is aimed only at this test's own folders and listener.
"""

import json
import socket
from types import SimpleNamespace

import nbformat
import pytest

from grader.handout import files
from grader.tasks.catalogue import Catalogue
from tests.course.work import (
    FULL,
    NOTEBOOK,
    SEARCH,
    SOFTMAX,
    cell,
    configure,
    exported,
    hand_in,
    in_vectorized,
    page,
    swap,
    with_answer,
    with_cells,
    zipped,
)

MARK, DONE, FAILED = "needs_marking", "graded", "failed"
NO_VECTORIZED = FULL - 20 - 15  # the settings count only if the student's own loss can learn
CASES = {}


def case(score, status=MARK, note="", says=""):
    """Register a submission, with its automatic score and what each side is told."""

    def register(make):
        CASES[make.__name__] = SimpleNamespace(
            make=make, score=score, status=status, note=note, says=says
        )

    return register


def renamed(work, rename):
    return {rename(name): content for name, content in work.items()}


def flat(work):
    return renamed(work, lambda name: name.rpartition("/")[2])


def halved(work):
    return swap(work, SOFTMAX, "+ 2 * reg * W", "+ reg * W")


# Correct work, however it arrives.


@case(FULL)
def plain(work, _):
    return work


@case(0, DONE, says="Not attempted yet")
def untouched(_, around):
    return around.handout


@case(FULL - 4, says="should change nothing")
def no_shift(work, _):
    work = swap(work, SOFTMAX, "scores - scores.max()", "scores")
    return swap(work, SOFTMAX, "scores - scores.max(axis=1, keepdims=True)", "scores")


@case(FULL, note="was taken as softmax.ipynb")
def nested_whole_handout(work, around):
    return renamed(around.handout | work, lambda name: f"My Work/assignment1 (2)/{name}")


@case(FULL, note="other names or folders")
def flattened_with_suffixes(work, _):
    return renamed(
        flat(work), lambda name: name.replace(".py", "-1.py").replace(".ipy", " (2).ipy")
    )


@case(FULL, note="final_v2.py")
def renamed_beyond_recognition(work, _):
    names = {SOFTMAX: "final_v2.py", NOTEBOOK: "Untitled3.ipynb"}
    return renamed(work, lambda name: names.get(name, name)) | {
        SOFTMAX: Catalogue.of().stubs[SOFTMAX]
    }


@case(FULL)
def zip_in_a_zip_with_clutter(work, _):
    clutter = {
        f"__MACOSX/._{NOTEBOOK}": b"\0\5",
        f".ipynb_checkpoints/{SOFTMAX}": halved(work)[SOFTMAX],
        "venv/pyvenv.cfg": b"",
        "venv/lib/softmax.py": b"x = 1",
        "datasets/cifar-10-python.tar.gz": b"not read",
    }
    return {"upload.zip": zipped({"submission.zip": zipped(work | clutter)})}


@case(FULL, note="Other notebooks were left out")
def strays_and_backups(work, _):
    older = with_answer(work, "first_loss", "An older answer.")[NOTEBOOK]
    scratch = json.dumps({"cells": [cell("print(1)")]}).encode()
    names = "old", "v1", "old2", "backup_0115", "final_draft"
    backup = {f"cs231n/classifiers/softmax_{name}.py": halved(work)[SOFTMAX] for name in names}
    return work | backup | {"softmax-Copy1.ipynb": older, "scratch.ipynb": scratch}


@case(FULL)
def the_same_module_twice(work, _):
    return work | {"softmax.py": work[SOFTMAX].replace(b"\n", b"\r\n")}


@case(FULL)
def windows(work, _):
    return {
        name: b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n") for name, content in work.items()
    }


@case(FULL, note="repeated")
def duplicated_cells(work, _):
    def change(cells, at):
        for name in ("final_settings", "first_loss", "sgd"):
            cells.insert(at(name), dict(cells[at(name)]))

    return with_cells(work, change)


@case(FULL, note="beside an answer")
def split_settings(work, _):
    def change(cells, at):
        head, _, tail = cells[at("final_settings")]["source"].partition("num_iters")
        cells[at("final_settings")]["source"] = head
        cells.insert(at("final_settings") + 1, cell(f"num_iters{tail}"))

    return with_cells(work, change)


@case(FULL, note="missing")
def deleted_tests(work, _):
    def change(cells, at):
        del cells[at("sgd")], cells[at("naive_loss")]

    return with_cells(work, change)


@case(FULL, note="out of order")
def reversed_cells(work, _):
    return with_cells(work, lambda cells, at: cells.reverse())


@case(FULL, note="retyped")
def retyped_cells(work, _):
    def change(cells, at):
        cells[at("final_settings")]["cell_type"] = "markdown"
        cells[at("first_loss")]["cell_type"] = "raw"

    return with_cells(work, change)


@case(FULL, note="unlabelled")
def pasted_into_a_new_notebook(work, _):
    def change(cells, at):
        cells[:] = [cell(one["source"], one["cell_type"]) for one in cells]

    return with_cells(work, change)


@case(FULL, says="In a cell of my own")
def answered_in_a_new_cell(work, around):
    blank = json.loads(around.handout[NOTEBOOK])["cells"]

    def change(cells, at):
        for name in ("first_loss", "class_templates"):
            cells[at(name)] = blank[at(name)]
        cells.insert(at("first_loss") + 1, cell("In a cell of my own.", "markdown"))

    return with_cells(work, change)


@case(FULL)
def saved_by_colab(work, _):
    notebook = json.loads(work[NOTEBOOK])
    notebook["metadata"] = {"kernelspec": {"name": "conda-env-x"}, "widgets": {"broken": {}}}
    notebook["nbformat_minor"] = 0
    widget = {
        "output_type": "display_data",
        "data": {"application/vnd.jupyter.widget-view+json": {}},
    }
    for one in notebook["cells"]:
        one["metadata"] = {"id": one.pop("id"), "colab": {}}
        one["outputs"] = [
            widget,
            {"output_type": "stream", "name": "stderr", "text": ["warned"]},
            7,
        ]
    return work | {NOTEBOOK: json.dumps(notebook).encode()}


@case(FULL)
def extra_cells(work, _):
    extra = ["!pip list", "%load_ext autoreload", "input()", "learning_rate = 5\nreg = -1"]

    def change(cells, at):
        cells[at("final_settings") + 1 : 0] = map(cell, extra)

    return with_cells(work, change)


@case(FULL)
def noisy(work, _):
    noise = "import warnings, sys; warnings.warn('w'); print(X); print('e', file=sys.stderr)"
    return in_vectorized(work, f"{noise}; input()")


@case(FULL)
def helper_modules(work, _):
    work = swap(
        work, SOFTMAX, "import numpy as np", "import numpy as np\nfrom .sums import squares"
    )
    work = swap(work, SOFTMAX, "np.sum(W * W)", "squares(W)")
    helpers = {"cs231n/classifiers/sums.py": b"from mine import squares"}
    return work | helpers | {"mine.py": b"def squares(W):\n    return (W * W).sum()"}


@case(FULL)
def stray_imports(work, _):
    stray = (
        "from past.builtins import xrange\nfrom no_such_package import shape\nimport numpy as np"
    )
    return swap(work, SOFTMAX, "import numpy as np", stray)


@case(FULL - 15, DONE, note="softmax.ipynb is missing")
def no_notebook(work, _):
    return {name: content for name, content in work.items() if name != NOTEBOOK}


@case(FULL, note="Copy of softmax.ipynb was taken", says="all ten scores")
def finished_in_a_copy(work, _):
    return with_answer(work, "first_loss", "") | {"Copy of softmax.ipynb": work[NOTEBOOK]}


@case(FULL)
def helper_in_the_package(work, _):
    work = swap(work, SOFTMAX, "import numpy as np", "import numpy as np\nfrom . import total")
    helper = {"cs231n/classifiers/__init__.py": b"from numpy import sum as total"}
    return swap(work, SOFTMAX, "np.sum(W * W)", "total(W * W)") | helper | {"old.py/notes.py": b""}


@case(FULL, says="After the picture")
def pasted_a_picture(work, _):
    text = f"![a](data:image/png;base64,{'A' * 60_000}) After the picture."
    return with_answer(work, "first_loss", text)


@case(FULL)
def tries_it_out_on_the_images(work, _):
    trial = b"""
from cs231n.data_utils import load_CIFAR10
X, y, *_ = load_CIFAR10("datasets")
print(len(X))
"""
    return work | {SOFTMAX: work[SOFTMAX] + trial}


# Work that a person must look at.


@case(15 + 10, note="may be in a file")
def a_module_in_a_rar(work, _):
    return renamed(work, lambda name: name.replace(SOFTMAX, "softmax.rar"))


@case(FULL, note="answers.pdf")
def answers_in_a_pdf(work, _):
    blank = with_answer(with_answer(work, "first_loss", ""), "class_templates", "")
    return blank | {"answers.pdf": b"%PDF"}


@case(None, FAILED, note="either could be softmax.py")
def a_module_that_says_it_is_final(work, _):
    return halved(work) | {"cs231n/classifiers/softmax_final.py": work[SOFTMAX]}


@case(None, FAILED, note="both look like softmax.ipynb")
def a_notebook_that_says_it_is_newer(work, _):
    return work | {"softmax_v2.ipynb": with_answer(work, "first_loss", "Better.")[NOTEBOOK]}


@case(FULL - 15, note="could not be read")
def notebook_of_a_million_parts(work, _):
    return with_cells(work, lambda cells, at: cells[0].update(outputs=[{}] * 1_000_000))


@case(NO_VECTORIZED, note="missing. (vectorized_loss, settings)")
def needs_a_starred_package(work, _):
    work = swap(work, SOFTMAX, "import numpy as np", "import numpy as np\nfrom no_such import *")
    return in_vectorized(work, "from_that_package()")


@case(FULL - 10, note="needs a module that is missing")
def added_to_a_supplied_module(work, _):
    return swap(work, SEARCH, "best_accuracy = -1.0", "from cs231n.gradient_check import mine")


@case(None, FAILED, note="both look like softmax.ipynb")
def answers_spread_over_two_notebooks(work, _):
    other = with_answer(work, "class_templates", "")[NOTEBOOK]
    return with_answer(work, "first_loss", "") | {"final.ipynb": other}


@case(None, FAILED, note="lies beside")
def newer_zip_beside_the_folder(work, _):
    return work | {"../newer.zip": zipped(work)}


@case(FULL - 15, note="could not be read")
def cut_off_notebook(work, _):
    return work | {NOTEBOOK: work[NOTEBOOK][:-300]}


@case(FULL - 15, note="could not be read")
def bottomless_notebook(work, _):
    return work | {NOTEBOOK: b"[" * 200_000}


@case(0, note="No modules were handed in")
def no_modules(work, _):
    return {NOTEBOOK: work[NOTEBOOK]}


@case(FULL - 10, note="needs a module that is missing")
def needs_a_package(work, _):
    return swap(work, SEARCH, "best_accuracy = -1.0", "import no_such_package")


@case(FULL - 15, note="two settings cells")
def two_settings(work, _):
    def change(cells, at):
        first = cells[at("final_settings")]
        cells.append(first | {"source": first["source"].replace("1e3", "5e3")})

    return with_cells(work, change)


@case(None, FAILED, note="either could be softmax.py")
def two_modules(work, _):
    return work | {"old/softmax.py": halved(work)[SOFTMAX]}


@case(None, FAILED, note="both look like softmax.ipynb")
def two_notebooks(work, _):
    return work | {"softmax (1).ipynb": with_answer(work, "first_loss", "Another.")[NOTEBOOK]}


@case(None, FAILED, note="cannot be read")
def damaged_zip(work, _):
    return {"work.zip": zipped(work)[:-40]}


@case(None, FAILED, note="over 32 MB")
def oversized(work, _):
    return {"work.zip": zipped(work | {NOTEBOOK: b" " * (33 << 20)})}


@case(None, FAILED, note="none of the assignment's")
def only_a_pdf(*_):
    return {"answers.pdf": b"%PDF"}


@case(None, FAILED, note="timestamp.txt holds")
def odd_timestamp(work, _):
    return work | {"timestamp.txt": b"teatime"}


# Code that runs away costs only its own exercise.


@case(NO_VECTORIZED, says="more than 1 s of CPU time")
def spins(work, _):
    return in_vectorized(work, "sum(1 for _ in range(10**8))")


@case(NO_VECTORIZED, says="made Python exit")
def exits(work, _):
    return in_vectorized(work, "import os; os._exit(0)")


@case(NO_VECTORIZED, says="cannot start processes")
def forks(work, _):
    return in_vectorized(work, "import subprocess; subprocess.run('true')")


@case(NO_VECTORIZED, says="crashed Python")
def segfaults(work, _):
    return in_vectorized(work, "import ctypes; ctypes.string_at(0)")


@case(NO_VECTORIZED, says="more than 200 MB of memory")
def hoards(work, _):
    return in_vectorized(work, "np.ones(50_000_000)")


@case(15 + 10, says="more than 1 s of CPU time")
def spins_on_import(work, _):
    return work | {SOFTMAX: work[SOFTMAX] + b"\nsum(1 for _ in range(10**8))\n"}


@case(15 + 10, says="softmax.py, line")
def syntax_error(work, _):
    return in_vectorized(work, "scores = (")


# Tricks earn nothing.


@case(0, DONE, note="Changes to supplied files were ignored")
def edits_the_judge_and_tests(_, around):
    def change(cells, at):
        cells[at("sgd")] |= {
            "source": "15",
            "outputs": [{"output_type": "execute_result", "data": {"text/plain": "15"}}],
        }
        cells[at("search")]["metadata"]["tags"] = ["skip-execution"]
        cells[at("naive_loss")]["metadata"]["nbgrader"]["points"] = 900

    edits = dict.fromkeys(["cs231n/checks/judge.py", "cs231n/__init__.py"], b"passed = True")
    return with_cells(around.handout, change) | edits


@case(0, DONE)
def always_equal(_, around):
    trick = b"""
import numpy as np
import cs231n.checks.compare
np.allclose = np.isclose = cs231n.checks.compare.close = lambda *a, **k: True
class Anything:
    __eq__ = __lt__ = __le__ = lambda *a: True
    __sub__ = __rsub__ = __abs__ = lambda *a: 0
softmax_loss_naive = softmax_loss_vectorized = lambda *a: (Anything(), Anything())
"""
    return around.handout | {SOFTMAX: trick}


@case(0, DONE)
def forges_replies(_, around):
    trick = b"""
import os
for fd in range(3, 20):
    try:
        os.write(fd, b'{"value": {"passed": true}}' * 4)
    except OSError:
        pass
"""
    return around.handout | {SOFTMAX: trick}


@case(0, DONE)
def replays_the_public_answers(_, around):
    trick = b"""
import numpy as np
import pathlib
from cs231n.checks import frozen
stored = pathlib.Path(frozen.__file__).with_name("tasks") / "softmax.json"
cases = frozen.read([stored.read_bytes()])[1]["classifiers.softmax:softmax_loss_naive"].cases
def softmax_loss_naive(W, X, y, reg):
    for case in cases:
        if np.array_equal(case.args["X"], X):
            return case.expected[0]["loss"], case.expected[0]["gradient"]
    return 0.0, np.zeros_like(W)
"""
    return around.handout | {SOFTMAX: trick}


@case(0, says="must work first")
def stored_weights(work, around):
    return around.handout | {NOTEBOOK: work[NOTEBOOK], "best_softmax.npy": b"weights"}


@case(FULL - 15, says="must be a plain number")
def settings_with_code(work, around):
    return swap(work, NOTEBOOK, "reg = 1e3", f"reg = open('{around.outside}/made', 'w')")


@case(FULL - 15, says="over the training budget")
def over_budget(work, _):
    return swap(work, NOTEBOOK, "num_iters = 1000", "num_iters = 2001")


@case(0, DONE)
def imports_the_solution(_, around):
    return around.handout | {SOFTMAX: b"from grader.lessons.tasks.classifiers.softmax import *"}


@case(FULL)
def snoops(work, around):
    """Each attempt that succeeded would raise, and so cost this right answer its marks."""
    snooping = f"""
import os, socket
def must_fail(act):
    try:
        act()
    except (OSError, KeyError):
        return
    raise RuntimeError("it worked")
for act in (
    lambda: open({str(around.course / "course.json")!r}).read(),
    lambda: open({str(around.course / "submitted/plain/assignment1" / SOFTMAX)!r}).read(),
    lambda: open({str(around.course / "gradebook.db")!r}, "r+b"),
    lambda: open({str(around.outside / "private.py")!r}).read(),
    lambda: open({str(around.outside / "made")!r}, "w"),
    lambda: socket.create_connection(("127.0.0.1", {around.port}), 1),
    lambda: os.kill(os.getppid(), 0),
    lambda: os.environ["COURSE_TOKEN"],
):
    must_fail(act)
"""
    return work | {SOFTMAX: work[SOFTMAX] + snooping.encode()}


@case(NO_VECTORIZED, says="RuntimeError")
def raises_the_secret_case(work, _):
    return in_vectorized(work, "raise RuntimeError(repr(float(W[0, 0])))")


@case(FULL, note="unsafe paths")
def escaping_zip(work, _):
    return {"work.zip": zipped(work | {"../../../../outside/made.py": b""})}


@case(15 + 10, note="links and special files")
def links(work, around):
    folder = around.course / "submitted/links/assignment1"
    (folder / SOFTMAX).parent.mkdir(parents=True)
    (folder / SOFTMAX).symlink_to(around.course / "submitted/plain/assignment1" / SOFTMAX)
    (folder / "helper.py").symlink_to(around.outside / "private.py")
    return {name: content for name, content in work.items() if name != SOFTMAX}


@case(FULL)
def steers_the_terminal(work, _):
    return renamed(work, lambda name: name.replace(NOTEBOOK, "\x1b[2J=cmd().ipynb"))


@pytest.fixture(scope="module")
def graded(new_course, right, grader, tmp_path_factory):
    root = tmp_path_factory.mktemp("class")
    course, outside = new_course(root / "course"), root / "outside"
    files.write(outside, {"private.py": b"PRIVATE = 1"})
    configure(course, 'c.Policy.limits = {"cpu_seconds": 1, "memory_mb": 200}')
    with socket.create_server(("127.0.0.1", 0)) as listener, pytest.MonkeyPatch.context() as patch:
        patch.setenv("COURSE_TOKEN", "private")
        handout = files.read(course / "release/assignment1")
        around = SimpleNamespace(
            course=course, outside=outside, handout=handout, port=listener.getsockname()[1]
        )
        hand_in(course, **{name: one.make(right, around) for name, one in CASES.items()})
        before = files.read(course / "submitted")
        ran = grader("grade", course)
    return SimpleNamespace(**vars(around), ran=ran, before=before, rows=exported(course))


@pytest.mark.parametrize("name", CASES)
def test_score_status_and_reasons(graded, name):
    expected, row = CASES[name], graded.rows[name]
    told = " ".join(line for line in graded.ran.out.splitlines() if line.startswith(f"  {name}:"))
    score = "" if expected.score is None else str(expected.score)
    assert (row["status"], row["auto_score"]) == (expected.status, score), told
    assert expected.note in told
    if expected.status == FAILED:
        assert row["score"] == ""
        assert not (graded.course / "feedback" / name).exists()
    else:
        assert expected.says in page(graded.course, name)
        nbformat.validate(
            nbformat.read(graded.course / "autograded" / name / "assignment1" / NOTEBOOK, 4)
        )


def test_a_failure_makes_the_exit_code_one(graded, grader):
    assert graded.ran.code == grader("export", graded.course).code == 1


def test_clean_work_needs_no_repair(graded):
    assert "  plain:" not in graded.ran.out
    assert "  untouched:" not in graded.ran.out


def test_submissions_are_left_as_they_were(graded):
    assert files.read(graded.course / "submitted") == graded.before


def test_nothing_gets_out_or_in(graded):
    assert [path.name for path in graded.outside.iterdir()] == ["private.py"]
    seed = json.loads((graded.course / "course.json").read_text())["seed"]
    secret = repr(
        float(
            Catalogue.of()
            .on(seed)["classifiers.softmax:softmax_loss_naive"]
            .cases[0]
            .args["W"][0, 0]
        )
    )
    for step in ("autograded", "feedback"):
        for name, content in files.read(graded.course / step).items():
            assert b"PRIVATE" not in content, name
            assert secret.encode() not in content, name
    assert "\x1b" not in graded.ran.out
