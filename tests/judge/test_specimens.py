"""The judge finds what was planted and nothing else, whatever the style and the seed.

Each specimen alone is judged by `grader verify`, in tests/project/test_rehearsal.py.
"""

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from grader.lessons.specimens import Specimen, disagreement, linear_svm, search, sgd, softmax

MODULES = [each.MODULE for each in (softmax, linear_svm, sgd, search)]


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
