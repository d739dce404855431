"""Undoing a collection, and stopping one at any step."""

import shutil
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import count

import pytest

from grader.errors import GraderError
from grader.lms import Collected, collect, fill, folders, undo
from grader.lms.register import load
from tests.lms.course import grade, outcome, work
from tests.lms.simulated import SENT, Member, download, gradebook, scores

ONE, TWO, THREE = Member("one"), Member("two"), Member("three")
LATER = replace(ONE, sent=SENT + timedelta(days=1))
SECOND = {LATER: work(3), replace(TWO, late=True): work(2), THREE: work(4)}


def state(course):
    paths = [*course.glob("submitted/**/*"), *course.glob("replaced/**/*")]
    return load(course), {path: path.is_file() and path.read_bytes() for path in paths}


@pytest.fixture
def roster(course, tmp_path):
    roster = gradebook("Canvas", [ONE, TWO, THREE], tmp_path)
    collect(course, download("Canvas", {ONE: work(1), TWO: work(2)}, tmp_path), roster)
    return roster


def test_collections_are_undone_one_by_one(course, roster, tmp_path):
    (folders.submitted(course, ONE.number("Canvas")) / "repair.py").write_text("by hand")
    first = state(course)
    wrong = download("Canvas", SECOND | {"stranger": work(9)}, tmp_path)
    for _ in range(2):  # the second changes nothing, and so is not a step to undo
        collect(course, wrong)
    kept = undo(course)
    assert state(course) == first
    assert sorted(path.read_text() for path in kept.rglob("softmax.py")) == ["3", "4", "9"]
    undo(course)
    assert not load(course).people and not state(course)[1]
    with pytest.raises(GraderError, match="no collection left"):
        undo(course)


@pytest.mark.parametrize("stopped", ["collect", "undo"])
@pytest.mark.parametrize("then", ["collect", "undo"])
def test_a_stop_at_any_rename_costs_nothing(stopped, then, course, roster, tmp_path, monkeypatch):
    bulk, first, rename = download("Canvas", SECOND, tmp_path), state(course), folders._rename
    start = shutil.copytree(course, tmp_path / "start")
    for last in count():
        shutil.rmtree(course)
        shutil.copytree(start, course)
        steps = count()

        def stopping(source, target, steps=steps, last=last):
            if next(steps) == last:
                raise KeyboardInterrupt
            rename(source, target)

        if stopped == "undo":
            collect(course, bulk)
        with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
            patch.setattr(folders, "_rename", stopping)
            collect(course, bulk) if stopped == "collect" else undo(course)
            break
        standings = grade(course, Collected("Canvas", first[0].students()))
        filled = fill(course, roster, standings, missing_as_zero=True)
        assert "0.00" not in scores("Canvas", filled.content).values()
        if then == "collect":
            assert sorted(outcome(course, collect(course, bulk)).values()) == [2, 3, 4]
        undo(course)
        assert state(course) == first
    assert last == 7
