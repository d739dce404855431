"""The judge finds what was planted and nothing else, whatever the style and the seed.

Each specimen alone is judged by `grader verify`, in tests/project/test_rehearsal.py.
"""

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from grader.lessons.specimens import Specimen, all_specimens, disagreement, linear_svm, search, sgd, softmax
from tests.judge.judging import CATALOGUE

MODULES = [each.MODULE for each in (softmax, linear_svm, sgd, search)]


@pytest.mark.parametrize("file", [f for f in CATALOGUE.files.values() if f.tasks], ids=lambda file: file.name)
def test_every_declared_mistake_is_planted(file):
    """Two functions that share their mistakes, through `also`, need each planted in only one."""
    specimens = [one for one in all_specimens() if one.module == file.path.stem]
    unplanted = []
    for task in (task for task in file.tasks if not task.like):
        drivers = [CATALOGUE.public[one.key].driver for one in file.tasks if task in (one, one.like)]
        functions = [driver.title or driver.function for driver in drivers]
        planted = {name for one in specimens for f in functions for name in one.mistakes.get(f, ())}
        names = {task.prefix + name for name in task.mistakes}
        unplanted += [f"{functions[0]}: {name}" for name in sorted(names - planted)]
    assert unplanted == []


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
