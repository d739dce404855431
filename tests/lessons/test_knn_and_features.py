"""The solutions agree with the definitions, and the notebooks run on whatever passes its check."""

import math
from statistics import multimode

import nbformat
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbclient import NotebookClient

from cs231n import vis_knn
from grader.lessons.tasks import features
from grader.lessons.tasks.classifiers.k_nearest_neighbor import KNearestNeighbor, cross_validate

quick = settings(derandomize=True, deadline=None, max_examples=20, database=None)
generators = st.integers(0, 999).map(np.random.default_rng)


@quick
@given(generators, st.integers(1, 12), st.sampled_from([0, 1, 2]))
def test_a_prediction_is_the_smallest_of_the_commonest_near_labels(rng, k, num_loops):
    X_train, y = 255 * rng.random((12, 5), np.float32), rng.integers(12, size=12)
    classifier = KNearestNeighbor()
    classifier.train(X_train, y)
    nearest = [sorted(range(12), key=lambda j: math.dist(x, X_train[j]))[:k] for x in X_train]
    assert list(classifier.predict(X_train, k, num_loops)) == [
        min(multimode(y[n])) for n in nearest
    ]


@quick
@given(generators)
def test_hog_is_what_one_pixel_at_a_time_gives(rng):
    images = rng.integers(4, size=(2, 4, 6, 3)) * 60.0  # few values, so some arrows lie on an axis
    grey = np.pad(features.to_grey(images), [(0, 0), (0, 1), (0, 1)], mode="edge")
    expected = np.zeros((2, 2, 3, 9))
    for n, r, c in np.ndindex(2, 4, 6):
        gx, gy = grey[n, r, c + 1] - grey[n, r, c], grey[n, r + 1, c] - grey[n, r, c]
        angle = math.degrees(math.atan2(gy, gx)) % 180
        expected[n, r // 2, c // 2, min(int(angle // 20), 8)] += math.hypot(gx, gy) / 4
    assert features.hog_features(images, 2) == pytest.approx(expected.reshape(2, -1))


def test_a_negative_keeps_its_edges_and_turns_its_hues():
    images = np.random.default_rng(0).uniform(0, 255, (3, 16, 16, 3))
    assert features.hog_features(255 - images) == pytest.approx(features.hog_features(images))
    turned = np.roll(features.hue_features(images, 10), 5, axis=1)
    assert features.hue_features(255 - images, 10) == pytest.approx(turned)


def test_remembering_distances_changes_no_accuracy():
    rng = np.random.default_rng(0)
    data = rng.random((60, 300)), rng.integers(3, size=60), [1, 4, 9]
    remembering = vis_knn.with_memory(KNearestNeighbor, 15)
    assert cross_validate(remembering, *data) == cross_validate(KNearestNeighbor, *data)


def test_the_notebook_refuses_a_broadcast_over_three_axes():
    class Greedy(KNearestNeighbor):
        def compute_distances_no_loops(self, X):
            return np.linalg.norm(X[:, None] - self.X_train, axis=2)

    vis_knn.refuse_three_axes(KNearestNeighbor)
    with pytest.raises(MemoryError, match="Section 4"):
        vis_knn.refuse_three_axes(Greedy)


@pytest.mark.parametrize(
    ("name", "module", "usual", "unusual", "checks"),
    [
        ("knn", "k_nearest_neighbor", "return dists", "return np.matrix(dists)", 5),
        ("svm", "linear_svm", "return loss, dW", "return np.array([loss]), np.matrix(dW)", 4),
    ],
)
def test_unusual_results_that_pass_work_in_every_cell(
    grader, tmp_path, stand_in, monkeypatch, name, module, usual, unusual, checks
):
    assert grader("solution", tmp_path, "--notebooks", name).code == 0
    for path in (tmp_path / "cs231n/classifiers").glob("*.py"):
        text = path.read_text().replace("return y_pred", "return (1.0 * y_pred).tolist()")
        path.write_text(text.replace(usual, unusual) if path.stem == module else text)
    monkeypatch.setenv("CS231N_DATA", str(stand_in))
    notebook = nbformat.read(tmp_path / f"{name}.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()

    verdicts = [
        cell.outputs[0].data["text/plain"]
        for cell in notebook.cells
        if cell.source.startswith("check(")
    ]
    assert [("✓" in text, "✗" in text) for text in verdicts] == [(True, False)] * checks
