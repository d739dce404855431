"""The judge finds what was planted and nothing else, whatever the style and the seed.

Each specimen alone is judged by `grader verify`, in tests/project/test_rehearsal.py.
"""

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from grader.lessons.specimens import (
    Specimen,
    all_specimens,
    disagreement,
    linear_svm,
    search,
    sgd,
    softmax,
)
from tests.judge.judging import CATALOGUE

MODULES = [each.MODULE for each in (softmax, linear_svm, sgd, search)]


@pytest.mark.parametrize("module", CATALOGUE.task_modules)
def test_every_declared_mistake_is_planted(module):
    """Two functions that share their mistakes, through `also`, need each planted in only one."""
    tasks = [task for task in CATALOGUE.tasks.values() if task.module.split(".")[-1] == module]
    specimens = [one for one in all_specimens() if one.module == module]
    unplanted = {(task, task.prefix + name) for task in tasks for name in task.mistakes}
    for task in tasks:
        driver = CATALOGUE.public[task.key].driver
        for specimen in specimens:
            planted = specimen.mistakes.get(driver.title or driver.function, ())
            unplanted -= {(task.like or task, name) for name in planted}
    assert sorted(f"{task.key}: {name}" for task, name in unplanted if not task.like) == []


@st.composite
def mixtures(draw):
    module, choices = draw(st.sampled_from(MODULES)), []
    for task in module.tasks:
        style, faults = draw(st.sampled_from(task.styles)), []
        for group in task.groups:
            fitting = [one for one in group if one.fits(style)]
            if fitting and draw(st.booleans()):
                faults.append(draw(st.sampled_from(fitting)))
        choices.append((style, faults))
    return module.specimen(choices)


@settings(derandomize=True, deadline=None, max_examples=60, database=None, phases=[Phase.generate])
@given(mixtures(), st.integers(0, 999).map(str))
def test_mixed_faults_are_each_found(judged, specimen, seed):
    assert disagreement(specimen, judged(specimen.module, specimen.source, seed)) == ""


def test_disagreement_notices_a_missed_fault_and_a_false_one(judged):
    right, *_, wrong = search.specimens()
    assert "planted []" in disagreement(right, judged("search", wrong.source))
    assert "found []" in disagreement(wrong, judged("search", right.source))
    assert disagreement(Specimen("empty", "search", ""), []) == "nothing was judged"
