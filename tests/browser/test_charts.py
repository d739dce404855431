"""Whatever the class chose and scored, every mark lands inside its chart."""

from hypothesis import given, settings
from hypothesis import strategies as st

from cs231n.checks.tuning import Outcome
from grader.course.record import Record
from grader.course.standings import Entry
from grader.people import Standing, Student
from grader.report import charts

SETTING = st.floats(0, allow_infinity=False)
SCALE = st.sampled_from([(0.3, 0.37), (0.5, 1.0), (1.0, 1.0)])


def entry(rate, reg, accuracy, scale):
    standing = Standing(Student("id"), "graded", 0, 100, 0, 0, 0, {}, "")
    outcome = Outcome(accuracy, False, settings={"learning_rate": rate, "reg": reg}, scale=scale)
    record = Record("id", tuned={"model": outcome})
    return Entry(standing, record, {})


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(SETTING, SETTING, st.floats(0, 1)), min_size=1), SCALE)
def test_everyone_is_plotted_within_the_axes(choices, scale):
    model = charts.tuning([entry(*choice, scale) for choice in choices], "model")
    assert [chart.setting for chart in model.scatters] == ["learning_rate", "reg"]
    for chart in model.scatters:
        assert sum(len(dot.students) for dot in chart.dots) == len(choices)
        assert all(0 <= dot.x <= 1 and 0 <= dot.y <= 1 for dot in chart.dots)
        ordered = sorted(chart.dots, key=lambda dot: dot.outcome.settings[chart.setting])
        assert [dot.x for dot in ordered] == sorted(dot.x for dot in ordered)


def test_full_marks_and_extra_credit_count_in_the_top_bar():
    bars = charts.histogram([0, 9.99, 10, 100, 104], 100)
    assert [bar.count for bar in bars] == [2, 1, 0, 0, 0, 0, 0, 0, 0, 2]
