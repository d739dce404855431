"""From the download to the filled gradebook, with every score on the right row."""

import csv
from dataclasses import replace

import pytest

from grader.lms import collect, fill
from tests.lms.course import grade, outcome, work
from tests.lms.simulated import DOWNLOADS, GRADEBOOKS, Member, download, gradebook, scores

FIRST = ["Student", "Étudiant", "Студент", "学生", "طالب", "छात्रा", "학생", "O'First-Name", "A B"]
STYLES = {
    "excel": {"encoding": "utf-8-sig", "newline": "\r\n"},
    "european": {"separator": ";", "encoding": "utf-8-sig", "newline": "\r\n"},
    "unicode text": {"separator": "\t", "encoding": "utf-16", "newline": "\r\n"},
    "quoted": {"quoting": csv.QUOTE_ALL},
}


def simulated_class(size):
    people = [Member(f"s_{n:03}", FIRST[n % len(FIRST)], f"{n:03}") for n in range(size)]
    return {one: None if n % 25 == 7 else work(n / 4) for n, one in enumerate(people)}


def expected(everyone, scale=1.0, missing=""):
    return {
        one.login: f"{n / 4 * scale:.2f}" if files else missing
        for n, (one, files) in enumerate(everyone.items())
    }


@pytest.mark.parametrize("lms", DOWNLOADS)
def test_a_class_of_300_in_every_kind_of_saved_file(lms, course, tmp_path):
    everyone = simulated_class(300)
    roster = gradebook(lms, everyone, tmp_path)
    collected = collect(course, download(lms, everyone, tmp_path), roster)
    assert (len(collected.students), len(collected.added), collected.problems) == (300, 288, [])
    assert {s.name for s in collected.students} == {one.name for one in everyone}
    standings = grade(course, collected)
    for style in STYLES.values():
        sheet = gradebook(lms, dict(reversed(everyone.items())), tmp_path, points=40, **style)
        filled = fill(course, sheet, standings, missing_as_zero=True)
        separator = style.get("separator", ",")
        got = scores(lms, filled.content, separator, style.get("encoding", "utf-8"))
        wanted = expected(everyone, 0.4 if lms in GRADEBOOKS else 1, "0.00")
        if separator == ";":
            wanted = {login: mark.replace(".", ",") for login, mark in wanted.items()}
        assert got == wanted
        assert (filled.posted, filled.blank, filled.problems) == (300, 0, [])


@pytest.mark.parametrize(
    ("source", "target"),
    [(lms, lms) for lms in DOWNLOADS]
    + [("Gradescope", lms) for lms in GRADEBOOKS]
    + [("plain", lms) for lms in GRADEBOOKS],
)
def test_without_a_roster(source, target, course, tmp_path):
    everyone = simulated_class(12)
    collected = collect(course, download(source, everyone, tmp_path))
    filled = fill(course, gradebook(target, everyone, tmp_path), grade(course, collected))
    assert scores(target, filled.content) == expected(everyone)


@pytest.mark.parametrize("roster_first", [True, False])
@pytest.mark.parametrize("kind", ["own", "plain"])
@pytest.mark.parametrize("lms", DOWNLOADS)
def test_ids_stay_whenever_the_roster_comes(lms, kind, roster_first, course, tmp_path):
    everyone = simulated_class(10)
    bulk = download(lms, everyone, tmp_path)
    roster = gradebook(lms if kind == "own" else kind, everyone, tmp_path)
    first = collect(course, bulk, roster if roster_first else None)
    second = collect(course, bulk, None if roster_first else roster)
    assert sorted(second.unchanged + second.updated) == sorted(first.added)
    assert (len(second.students), second.added, second.problems) == (10, [], [])


TWINS = {Member("one", "Same", "Name"): work(10), Member("two", "Same", "Name"): work(20)}
ONE, TWO = (twin.number("Brightspace") for twin in TWINS)


@pytest.mark.parametrize("lms", sorted(set(DOWNLOADS) - {"Brightspace"}))
def test_namesakes_are_told_apart_by_identifier(lms, course, tmp_path):
    roster = gradebook(lms, TWINS, tmp_path)
    collected = collect(course, download(lms, TWINS, tmp_path), roster)
    filled = fill(course, roster, grade(course, collected))
    assert scores(lms, filled.content) == {"one": "10.00", "two": "20.00"}


def test_namesakes_without_identifiers_wait_for_a_match(course, tmp_path):
    bulk, roster = (
        download("Brightspace", TWINS, tmp_path),
        gradebook("Brightspace", TWINS, tmp_path),
    )
    collected = collect(course, bulk, roster)
    assert outcome(course, collected) == {"one": "failed", "two": "failed"}
    assert all("--match" in problem for problem in collected.problems)
    assert fill(course, roster, grade(course, collected), missing_as_zero=True).posted == 0

    collected = collect(course, bulk, matches=[f"{ONE}=two"])
    assert (outcome(course, collected), collected.problems) == ({"one": 20, "two": 10}, [])
    collect(course, bulk, matches=[f"{ONE}=one", f"{TWO}=two"])
    assert outcome(course, collect(course, bulk, roster)) == {"one": 10, "two": 20}


def test_the_namesake_who_sent_nothing_is_missing_once_settled(course, tmp_path):
    bulk = download("Brightspace", dict([next(iter(TWINS.items()))]), tmp_path)
    collect(course, bulk, gradebook("Brightspace", TWINS, tmp_path))
    collected = collect(course, bulk, matches=[f"{ONE}=one"])
    assert outcome(course, collected) == {"one": 10, "two": "missing"}


def test_namesakes_graded_before_the_roster_keep_their_ids(course, tmp_path):
    bulk, roster = (
        download("Brightspace", TWINS, tmp_path),
        gradebook("Brightspace", TWINS, tmp_path),
    )
    standings = grade(course, collect(course, bulk))
    filled = fill(course, roster, standings, missing_as_zero=True)
    assert filled.posted == 0
    assert "namesake" in filled.problems[0]
    assert len(collect(course, bulk, roster).problems) >= 2

    collected = collect(course, bulk, roster, matches=[f"{ONE}=one"])
    assert (outcome(course, collected), collected.problems) == ({ONE: 10, TWO: 20}, [])
    filled = fill(course, roster, standings)
    assert scores("Brightspace", filled.content) == {"one": "10.00", "two": "20.00"}


@pytest.mark.parametrize("roster_first", [True, False])
def test_nobody_gets_zero_while_an_upload_is_unmatched(roster_first, course, tmp_path):
    listed = Member("one", "Formal", "Name")
    sender = replace(listed, first="Nick")
    bulk = download("Brightspace", {sender: work(10), "two": work(20)}, tmp_path)
    roster = gradebook("Brightspace", [listed, "two", "three"], tmp_path)

    def posted(collected):
        filled = fill(course, roster, grade(course, collected), missing_as_zero=True)
        return scores("Brightspace", filled.content)

    if not roster_first:
        collect(course, bulk)
    collected = collect(course, bulk, roster)
    assert "Nick Name" in collected.problems[0]
    assert posted(collected) == {"one": "", "two": "20.00", "three": ""}
    collected = collect(course, bulk, matches=[f"{ONE}=one"])
    assert posted(collected) == {"one": "10.00", "two": "20.00", "three": "0.00"}
    assert len(collected.students) == 3
