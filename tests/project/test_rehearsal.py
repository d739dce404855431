"""`grader verify` and `grader demo`, with no data set."""

import json
import re
from collections import Counter

from grader.course.folder import Course
from grader.handout import files
from grader.handout.files import Edition
from grader.lessons.specimens import Specimen
from grader.rehearsal import simulated, verify
from grader.tasks.catalogue import Catalogue
from tests.course.work import SOFTMAX, exported


def test_the_assignment_is_proved(grader, monkeypatch, stand_in):
    monkeypatch.setenv("CS231N_DATA", str(stand_in))
    ran = grader("verify", "--seed", "21e6c8c1")
    assert (ran.code, ran.err) == (0, ""), ran.out
    correct, faulty = map(int, re.findall(r"^\d+", ran.out, re.MULTILINE))
    assert correct >= 40
    assert faulty >= 400
    assert ran.out.count("runs in a real kernel ... yes") == 7


def test_the_proofs_can_fail(course):
    mislabelled = Specimen(
        "right",
        "softmax",
        Catalogue.of().solutions[SOFTMAX].decode(),
        {"softmax_loss_naive": {"no_shift"}},
    )
    assert len(list(verify.specimens_are_judged([mislabelled], "1", simulated.can_confine()))) == 1

    hidden = verify.secrets_of(Course.open(course))
    source = files.read(course / "source")
    for leaked in (
        Catalogue.of().solutions,
        source,
        {"page.html": (course / "course.json").read_bytes()},
    ):
        assert list(verify.leaks(leaked, hidden, "here"))


def test_the_demo_grades_a_simulated_class(grader, tmp_path, monkeypatch):
    monkeypatch.setenv("CS231N_DATA", str(tmp_path / "none"))
    demo = tmp_path / "demo"
    ran = grader("demo", demo, "--students", 5)
    assert (ran.code, ran.err, "stand-in" in ran.out) == (0, "", True)
    rows = exported(demo)
    scores = [float(row["auto_score"]) for row in rows.values()]
    assert scores[0] == 381
    assert scores[1] == 0
    assert any(0 < score < scores[0] for score in scores)
    assert "stand-in" in rows["simulated001"]["note"]
    for page in (demo / "report.html", demo / "feedback/simulated001/assignment1/softmax.html"):
        assert "simulated" in page.read_text()
        assert "stand-in" in page.read_text()
    assert "Looked at 0 of 5" in grader("demo", demo).out


def test_simulated_answers_and_settings_vary():
    edition = Edition.from_masters(["softmax"])
    cells = [
        {cell["id"]: "".join(cell["source"]) for cell in json.loads(work["softmax.ipynb"])["cells"]}
        for _, work in simulated.simulated_class(edition, 100)
    ]
    written = Counter(one["first_loss"] for one in cells)
    (blank,) = (text for text in written if simulated.LABEL not in text)
    assert "YOUR ANSWER HERE" in blank
    assert written.pop(blank) > 1
    assert len(written) > 20
    assert max(written.values()) > 1
    assert any("$" in text for text in written)
    assert not any("Marking" in text for text in written)
    lines = {line for one in cells[2:] for line in one["final_settings"].splitlines()}
    values = Counter(line.split()[0] for line in lines)
    assert min(values["learning_rate"], values["reg"]) > 90
    assert values["num_iters"] == 1
