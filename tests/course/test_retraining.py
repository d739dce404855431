"""The compact images give what the prepared ones would."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from cs231n.checks.tuning import SEED, Settings, measure
from cs231n.data_utils import load_prepared, prepare, read_images
from grader.exercises.settings import Retrainer
from grader.exercises.uint8_images import Compact
from grader.lessons.tasks.classifiers.linear_classifier import Softmax
from grader.lessons.tasks.classifiers.softmax import softmax_loss_vectorized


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


def test_the_grade_is_what_the_same_code_estimates_at_home(stand_in):
    chosen, data = Settings(1e-6, 1e3, 300, 50), load_prepared(stand_in)
    at_home = measure(
        Softmax(SEED), (data.X_train, data.y_train), (data.X_test, data.y_test), chosen
    )
    graded = Retrainer(stand_in, {})(chosen)
    assert abs(graded.accuracy - at_home[0]) < 0.002
    assert (graded.diverged, graded) == (False, Retrainer(stand_in, {})(chosen))
    assert Retrainer(stand_in, {})(Settings(1.0, 1e3, 100, 10)).diverged
