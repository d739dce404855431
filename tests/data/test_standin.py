import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from cs231n.batch_files import BINARY
from cs231n.data_utils import load_prepared, read_images
from grader import standin
from grader.errors import GraderError
from grader.lessons.tasks.classifiers.linear_classifier import Softmax
from tests.data import batches


def test_it_says_what_it_is(stand_in_folder, capsys):
    assert read_images(stand_in_folder).stand_in
    assert load_prepared(stand_in_folder).stand_in
    assert "stand-in" in capsys.readouterr().out


def test_it_is_the_same_each_time(stand_in_folder, tmp_path):
    standin.write(tmp_path)
    assert np.array_equal(read_images(tmp_path).train, read_images(stand_in_folder).train)


def test_it_never_overwrites_real_data(tmp_path, small_batches):
    with pytest.raises(GraderError, match="real data"):
        standin.write(batches.write(tmp_path, BINARY))
    assert np.array_equal(read_images(tmp_path).test, batches.PIXELS[-1])


@pytest.mark.parametrize(
    ("learning_rate", "reg", "low", "high"),
    [(1e-6, 1e3, 0.40, 0.50), (2e-7, 1e4, 0.30, 0.37), (1e-7, 0, 0.15, 0.27)],
    ids=["tuned", "best of the starting grid", "poor"],
)
def test_settings_rank_as_on_the_real_images(learning_rate, reg, low, high, stand_in_folder):
    data, model = load_prepared(stand_in_folder), Softmax(seed=0)
    with threadpool_limits(1):
        model.train(data.X_train, data.y_train, learning_rate, reg, 1000, 200)
    assert low < np.mean(model.predict(data.X_test) == data.y_test) < high
