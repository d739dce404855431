from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pytest

from cs231n import vis_utils as vis
from cs231n.data_utils import load_prepared
from grader.lessons.tasks.classifiers.linear_classifier import Softmax
from grader.lessons.tasks.classifiers.search import grid_search

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

RESULTS = {(1e-7, 0.0): (0.3, 0.2), (1e-7, 5.0): (0.2, 0.1), (1e-6, 0.0): (0.25, 0.24)}
PLOTS = {
    "samples": vis.plot_samples,
    "preparation": vis.plot_preparation,
    "predictions": lambda data: vis.plot_predictions(data, data.y_val),
    "templates": lambda data: vis.plot_templates(data, {"zero": np.zeros((3073, 10))}),
    "gradient": lambda data: vis.plot_gradient_check(data, {"a": [(1, 1), (2, 3)]}),
    "timings": lambda data: vis.plot_timings(data, {"a": lambda: sum(range(1000))}),
    "losses": lambda data: vis.plot_losses(data, {"a": [3, 2, np.inf, np.nan]}),
    "search": lambda data: vis.plot_search(data, RESULTS),
    "confusion": lambda data: vis.plot_confusion(data, data.y_test),
}


@pytest.fixture(scope="module")
def data(stand_in_folder):
    return load_prepared(stand_in_folder)


@pytest.fixture(autouse=True)
def figures_stay_open(monkeypatch):
    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", lambda: None)
    yield
    plt.close("all")


@pytest.mark.parametrize("name", PLOTS)
def test_every_plot_of_the_stand_in_says_so(name, data):
    PLOTS[name](data)
    assert "stand-in" in plt.gcf().get_supxlabel()


def test_real_data_carries_no_warning(data):
    PLOTS["search"](replace(data, stand_in=False))
    assert not plt.gcf().get_supxlabel()


def test_confusion_has_a_row_for_each_true_class(data):
    vis.plot_confusion(data, np.full_like(data.y_test, 3))
    assert (plt.gca().images[0].get_array()[:, 3] == 100).all()


def test_a_curve_marks_where_it_is_not_finite():
    vis.plot_curves(np.arange(3), {"loss": [np.inf, 1, np.nan]}, "x", "y", "title")
    assert list(plt.gca().lines[1].get_xdata()) == [0, 2]


def test_a_loss_curve_survives_infinite_batches(data):
    vis.plot_losses(data, {"wild": [2.0, np.inf] * 50})
    _, mean, marks = plt.gca().lines
    assert set(mean.get_ydata()) == {2}
    assert list(marks.get_xdata()) == list(range(1, 100, 2))


def test_plots_take_labels_as_a_list_of_floats(data):
    vis.plot_predictions(data, [3.0] * len(data.y_val))
    assert plt.gcf().axes[0].get_title() == "cat"
    vis.plot_confusion(data, [3.0] * len(data.y_test))
    assert (plt.gca().images[0].get_array()[:, 3] == 100).all()


def test_a_search_reports_each_pair_on_stdout(data, capsys):
    splits = data.X_dev, data.y_dev, data.X_val, data.y_val
    grid_search(vis.with_progress(Softmax, total=2), *splits, [1e-7, 1.0], [1e4], num_iters=20)
    shown = capsys.readouterr()
    first, second = shown.out.splitlines()
    assert "1 of 2" in first and "last loss" in first
    assert "2 of 2" in second and "blew up" in second
    assert not shown.err


def test_the_lines_to_paste_go_by_validation_accuracy(capsys):
    vis.print_settings(RESULTS, num_iters=1000, batch_size=200)
    shown = capsys.readouterr().out
    assert "learning_rate = 1e-06\nreg = 0\nnum_iters = 1000\nbatch_size = 200\n" in shown
    assert "largest learning rate" in shown and "smallest reg" not in shown
