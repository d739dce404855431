"""One simulated class in which much goes wrong, from Moodle's download to the upload.

The work is collected, graded and marked. Some students then send it again, and a TA scores
whatever still waits. Each misbehaviour stays in this test's own folders.
"""

import json
import os
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from datetime import UTC, timedelta
from types import SimpleNamespace

import pytest

from cs231n.handin import home_record
from cs231n.handin.home_record import HomeRecord
from grader.handout import files
from tests.course.work import (
    NOTEBOOK,
    SEARCH,
    SOFTMAX,
    cell,
    configure,
    exported,
    in_vectorized,
    mark,
    page,
    swap,
    with_cells,
)
from tests.lms import simulated
from tests.lms.simulated import SENT, Member

LOSSES = {"naive_loss": 15, "gradient_check": 15, "vectorized_loss": 20}
POINTS = LOSSES | {"sgd": 15, "search": 10, "settings": 15}
WRITTEN = {"first_loss": 4, "class_templates": 4}  # what the TA gives, of 5 each
RIGHT = sum(POINTS.values()) + sum(WRITTEN.values())
MODULE, VECTORIZED = {*LOSSES, "settings"}, {"vectorized_loss", "settings"}
ANSWER = "Each class gets about a tenth, so the loss is near log(10)."
OUT_OF = 40  # in Moodle
KOREAN = "--encoding", "cp949"
HEADINGS = "식별자,이름,이메일,상태,모둠,성적,최고 성적,변경 가능,제출 시각,채점 시각\n"
CLASS = {}


@dataclass(frozen=True)
class Student:
    work: object
    score: float | None  # of 100, in the end; None if nothing may be posted
    waits: frozenset  # the cells that a person must score, besides answers in their own cells
    says: str  # in the feedback page


def student(score, waits=(), says=""):
    def register(work):
        CLASS[work.__name__] = Student(work, score, frozenset(waits), says)

    return register


def at_top(work, code):
    return swap(work, SOFTMAX, "import numpy as np", f"import numpy as np\n{code}")


def in_search(work, code):
    return swap(work, SEARCH, "best_accuracy = -1.0", f"{code}; best_accuracy = -1.0")


def recorded(work, **scores):
    """Add the record that `submit` makes on a machine where the checks give these scores."""
    cells = json.loads(work[NOTEBOOK])["cells"]
    (settings,) = (one["source"] for one in cells if one["id"] == "final_settings")
    code = {path: work[path] for path in work if path.endswith(".py")}
    code["final_settings"] = "".join(settings).encode()
    digests = {name: home_record.digest(content) for name, content in code.items()}
    record = HomeRecord(digests, dict.fromkeys(POINTS, 100) | scores, "Python 3.99, numpy 1.26")
    return work | {home_record.FILE: record.dumps()}


def unanswered(work, home):
    blank = {one["id"]: one for one in json.loads(home.handout[NOTEBOOK])["cells"]}

    def change(cells, at):
        for name in WRITTEN:
            cells[at(name)] = blank[name]

    return with_cells(work, change)


@student(RIGHT)
def plain(work, home):
    return work


@student(0, says="Not attempted yet")
def untouched(_, home):
    return home.handout


@student(RIGHT * 0.8)
def late(work, home):
    return work


# Code that passes at home.


@student(RIGHT, MODULE)
def newer_syntax_and_no_record(work, home):
    return at_top(work, "syntax of a later Python")


@student(RIGHT, VECTORIZED)
def older_numpy(work, home):
    return recorded(in_vectorized(work, "np.Inf"))


@student(RIGHT, MODULE)
def changes_folder_and_no_record(work, home):
    return at_top(work, "import os; os.chdir('my/assignment1')")


@student(RIGHT, VECTORIZED)
def older_numpy_and_no_record(work, home):
    return in_vectorized(work, "np.float_(1)")


@student(RIGHT, VECTORIZED)
def file_not_sent_and_no_record(work, home):
    return in_vectorized(work, "open('config.json').close()")


@student(RIGHT, VECTORIZED)
def helper_not_sent_and_no_record(work, home):
    return in_vectorized(work, "import cs231n; cs231n.mine()")


@student(RIGHT)
def left_a_breakpoint(work, home):
    return in_vectorized(work, "import pdb; pdb.set_trace()")


@student(RIGHT, MODULE)
def opens_a_log(work, home):
    return home.submit(at_top(work, "open('logs/run.log', 'a').close()") | {"logs/old.log": b""})


@student(RIGHT, {"search"}, says="cannot start processes")
def pool_and_no_record(work, home):
    return in_search(work, "import multiprocessing; multiprocessing.Pool(1).terminate()")


@student(RIGHT, VECTORIZED)
def helper_in_the_package(work, home):
    package = home.handout["cs231n/__init__.py"] + b"\ndef mine():\n    pass\n"
    return in_vectorized(work, "import cs231n; cs231n.mine()") | {"cs231n/__init__.py": package}


@student(RIGHT)
def reads_and_saves_files(work, home):
    work = in_search(work, "np.save('datasets/results.npy', 1)")
    work = in_vectorized(work, "import json; assert json.load(open('config.json')) == 1")
    return home.submit(work | {"config.json": b"1"})


# Code that fails at home too, and records that are not to be believed.


@student(RIGHT - 65, says="SyntaxError")
def typo(work, home):
    return home.submit(in_vectorized(work, "scores = ("))


@student(RIGHT, MODULE)
def record_of_other_code(work, home):
    failing = recorded(at_top(work, "scores = ("), **dict.fromkeys(MODULE, 0))
    return failing | at_top(work, "syntax of a later Python")


@student(RIGHT - 10, {"search"})
def forged_record(work, home):
    return recorded(work | {SEARCH: home.handout[SEARCH]})


@student(RIGHT - 10, says="search.py was not handed in")
def forgot_a_module(work, home):
    return {path: work[path] for path in work.keys() - {SEARCH}}


@student(None)
def two_copies(work, home):
    halved = swap(work, SOFTMAX, "+ 2 * reg * W", "+ reg * W")[SOFTMAX]
    return home.submit(work | {"cs231n/classifiers/softmax_final.py": halved})


# Answers that are not in their cells.


@student(RIGHT, WRITTEN)
def answers_in_a_file(work, home):
    return home.submit(unanswered(work, home) | {"answers.md": ANSWER.encode()})


@student(RIGHT, WRITTEN)
def answers_in_the_next_cell(work, home):
    def change(cells, at):
        following = cells[at("first_loss") + 1]
        following["source"] = f"{ANSWER}\n\n{following['source']}"

    return with_cells(unanswered(work, home), change)


@student(RIGHT - 8)
def only_scratch_code(work, home):
    scratch = cell("print(np.log(10))")
    return with_cells(unanswered(work, home), lambda c, at: c.insert(at("first_loss") + 1, scratch))


# These send their work again after it is marked.


@student(RIGHT, says="Well put.")
def sends_one_file_again(work, home):
    return work


@student(RIGHT, {"search"})
def sends_the_helper_later(work, home):
    return in_search(work, "from my_helper import mine")


@student(RIGHT - 3)
def adds_a_comment(work, home):
    return work


@student(RIGHT - 65, MODULE)
def adds_a_record(work, home):
    return at_top(work, "scores = (")


@student(RIGHT)
def loses_the_record(work, home):
    return recorded(at_top(work, "scores = ("), **dict.fromkeys(MODULE, 0))


def second_attempts(first):
    one_file, helper, comment = "sends_one_file_again", "sends_the_helper_later", "adds_a_comment"
    return first | {
        "adds_a_record": first["loses_the_record"],
        "loses_the_record": first["adds_a_record"],
        one_file: {"softmax.py": first[one_file][SOFTMAX]},
        helper: first[helper] | {"my_helper.py": b"mine = 1"},
        comment: first[comment] | {SEARCH: first[comment][SEARCH] + b"# A comment.\n"},
    }


class Home:
    """A student's machine, with the course's handout on it."""

    def __init__(self, course, root):
        self.handout, self.root, self.said = files.read(course / "release/assignment1"), root, []

    def submit(self, work):
        folder = self.root / f"home{len(self.said)}"
        files.write(folder, self.handout | work)
        command = [sys.executable, "-m", "cs231n", "submit"]
        self.said.append(subprocess.run(command, cwd=folder, capture_output=True, text=True))
        with zipfile.ZipFile(folder / "submission.zip") as packed:
            return {name: packed.read(name) for name in packed.namelist()}


def in_cp949(info):
    return info.filename.encode("cp949"), 0


def run_the_class(course, right, grader, root):
    configure(course, "c.Policy.late_penalty_per_day = 0.1")
    configure(course, 'c.Policy.due_date = "2026-10-10 23:59Z"')
    home = Home(course, root)
    first = {name: one.work(right, home) for name, one in CLASS.items()}
    second, told = second_attempts(first), []

    def collect_and_grade(work, hours_on):
        again = timedelta(hours=hours_on)
        sent = {name: SENT + again * (work[name] != first[name]) for name in work}
        sent["late"] = SENT + timedelta(days=3)
        people = {Member(name, "학생", sent=sent[name]): work[name] for name in work}
        with pytest.MonkeyPatch.context() as patch:  # zipfile itself writes only UTF-8 names
            patch.setattr("zipfile.ZipInfo._encodeFilenameFlags", in_cp949)
            bulk = simulated.download("Moodle", people, root)
        # One student sent nothing, and another's upload is not in the download.
        listed = people | {Member("absent"): None, Member("not_downloaded"): right}
        sheet = simulated.gradebook("Moodle", listed, root, points=OUT_OF, encoding="cp949")
        for path in (bulk, sheet):
            os.utime(path, (0, (sent["late"] + again).replace(tzinfo=UTC).timestamp()))
        grader("collect", course, bulk, "--roster", sheet, "--timezone", "UTC", *KOREAN)
        told.append(grader("grade", course).out)
        return sheet

    def id_of(name):
        return Member(name).number("Moodle")

    def waiting():
        """Return the cells that have no score, by student."""
        rows = exported(course)
        return {name: {c for c in POINTS | WRITTEN if not rows[id_of(name)][c]} for name in CLASS}

    def upload(sheet):
        translated, filled = root / "translated.csv", root / "filled.csv"
        translated.write_bytes(HEADINGS.encode("cp949") + sheet.read_bytes().partition(b"\n")[2])
        options = "--into", translated, "--output", filled, "--missing-as-zero", *KOREAN
        grader("export", course, *options)
        return simulated.scores("Moodle", filled.read_bytes(), encoding="cp949")

    sheet = collect_and_grade(first, 0)
    graded = [name for name, one in CLASS.items() if one.score is not None]
    for name, cells in waiting().items():
        if name in graded:
            answers = {cell: WRITTEN[cell] for cell in WRITTEN.keys() & cells - CLASS[name].waits}
            mark(course, id_of(name), "Well put.", **answers)
    seen = SimpleNamespace(waiting=waiting(), early=upload(sheet), submits=home.said, told=told)
    mark(course, id_of("sends_the_helper_later"), search=0)
    mark(course, id_of("adds_a_comment"), settings=12)

    sheet = collect_and_grade(second, 2)
    seen.between = upload(sheet)
    # As the manual says, the files that only the earlier attempt had are copied back.
    id = id_of("sends_one_file_again")
    earlier = files.read(course / "replaced" / id / "1")
    files.write(course / "submitted" / id / "assignment1", {p: earlier[p] for p in right})
    grader("grade", course)

    for name, cells in waiting().items():
        if name in graded and not name.startswith(("sends", "adds")):  # those need no more marks
            worth = WRITTEN | (POINTS if name != "forged_record" else {"search": 0})
            mark(course, id_of(name), **{cell: worth[cell] for cell in cells})
    seen.posted, rows = upload(sheet), exported(course)
    seen.statuses = {name: rows[id_of(name)]["status"] for name in CLASS}
    seen.pages = {name: page(course, id_of(name)) for name in graded}
    return seen


@pytest.fixture(scope="module")
def seen(new_course, right, grader, tmp_path_factory):
    root = tmp_path_factory.mktemp("second_tries")
    return run_the_class(new_course(root / "course"), right, grader, root)


@pytest.mark.parametrize("name", CLASS)
def test_what_waits_and_what_is_posted(seen, name):
    one = CLASS[name]
    if one.score is None:
        assert (seen.statuses[name], seen.early[name], seen.posted[name]) == ("failed", "", "")
        return
    assert seen.waiting[name] == one.waits
    assert (seen.early[name] == "") == bool(one.waits)
    assert (seen.statuses[name], seen.posted[name]) == ("graded", f"{one.score * OUT_OF / 100:.2f}")
    assert one.says in seen.pages[name]


def test_an_absence_becomes_a_number_only_if_nothing_was_sent(seen):
    assert (seen.posted["absent"], seen.posted["not_downloaded"]) == ("0.00", "")
    assert seen.between["sends_one_file_again"] == ""


def test_the_staff_are_told_why_each_check_waits(seen):
    for reason in ("numpy 1.26", "a change to cs231n/__init__.py", "only in grading", "answers.md"):
        assert reason in seen.told[0]


def test_submit_told_each_student_what_grading_would_do(seen):
    log, files_, typo, copies, answers = seen.submits
    assert "not in grading" in log.stdout
    assert "FileNotFoundError" in log.stdout
    assert "not in grading" not in files_.stdout + typo.stdout + answers.stdout
    assert 'check("naive_loss") gives 0 of 15' in typo.stdout
    assert "for whoever marks your answers: answers.md" in answers.stdout
    assert [one.returncode for one in seen.submits] == [0, 0, 0, 1, 0]
    assert "Grading will refuse" in copies.stderr
    assert "softmax_final.py" in copies.stderr
