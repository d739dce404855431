"""The compact images give what the prepared ones would."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cs231n.checks import loading, rows
from cs231n.checks.tuning import measure
from cs231n.data_utils import prepare, read_images
from grader.lessons.tasks.classifiers.softmax import softmax_loss_vectorized
from grader.tasks.catalogue import Catalogue
from grader.tasks.retraining import Retrainer
from grader.tasks.uint8_images import Compact


@settings(derandomize=True, deadline=None, max_examples=15)
@given(size=st.sampled_from([1, 255, 256, 257, 512]) | st.integers(1, 700), seed=st.integers(0, 99))
def test_a_batch_of_any_size_gives_the_same_loss_and_gradient(stand_in, size, seed):
    images, rng = read_images(stand_in), np.random.default_rng(seed)
    chosen = rng.integers(len(images.train), size=size)
    W, y = 1e-3 * rng.standard_normal((3073, 10), np.float32), images.train_labels[chosen]
    loss, dW = softmax_loss_vectorized(W, Compact(images.train, images.mean)[chosen], y, 5)
    expected = softmax_loss_vectorized(W, prepare(images.train[chosen], images.mean), y, 5)
    assert dW.dtype == np.float32
    np.testing.assert_allclose(loss, expected[0], 1e-3, 1e-4)
    np.testing.assert_allclose(dW, expected[1], 1e-3, 1e-2)


def test_the_grade_is_what_the_same_code_gives_on_ordinary_arrays(stand_in):
    catalogue, images = Catalogue.of(), read_images(stand_in)
    exercise = catalogue.exercises["settings"]
    chosen = {"learning_rate": 1e-6, "reg": 1e3, "num_iters": 300, "batch_size": 50}
    with loading.using(catalogue.solved.modules):
        plain = measure(
            exercise.tuned, chosen, (0, 0), *rows.splits(exercise.tuned, images, "test")
        )
    graded = Retrainer(catalogue, stand_in)(exercise, chosen)
    assert abs(graded.accuracy - plain.accuracy) < 0.002
    assert (graded.diverged, graded) == (False, Retrainer(catalogue, stand_in)(exercise, chosen))


@pytest.mark.parametrize(
    ("rate", "too_large"), [(1.0, True), (1e-3, True), (3e-5, True), (1e-8, False)]
)
def test_a_rate_that_is_far_too_large_is_named(stand_in, rate, too_large):
    catalogue = Catalogue.of()
    chosen = {"learning_rate": rate, "reg": 1e3, "num_iters": 200, "batch_size": 50}
    assert (
        Retrainer(catalogue, stand_in)(catalogue.exercises["settings"], chosen).diverged
        == too_large
    )
