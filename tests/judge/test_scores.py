"""What mistakes cost, and what the student is told."""

import json
import subprocess
import sys

import pytest

from cs231n.checks.notebooks import Answer
from grader.judging.verdicts import judge_on
from grader.lessons.specimens import sgd, softmax
from grader.lessons.specimens.writing import fault
from grader.tasks.catalogue import Catalogue

HALVED = {"penalty": "reg * np.sum(W * W) / 2", "penalty_gradient": "reg * W"}


def written(**slots):
    choices = [(task.styles[0], [fault("", **slots)]) for task in softmax.MODULE.tasks]
    return softmax.MODULE.specimen(choices).source


def charged(results):
    return [mark.title for result in results for mark in result.parts if mark.credit < 1]


@pytest.mark.parametrize(
    ("slots", "part"),
    [
        (HALVED, "penalty"),
        ({"penalty": "np.sum(W * W)", "penalty_gradient": "2 * W"}, "penalty"),
        ({"loss_mean": "", "gradient_mean": ""}, "loss"),
        ({"one": "0"}, "data gradient"),
        ({"top": "0"}, "large scores"),
        ({"classes": "10"}, "any size"),
    ],
)
def test_one_mistake_is_charged_once_in_each_function(judged, slots, part):
    assert charged(judged("softmax", written(**slots))) == [part, part]


def test_a_mistake_that_leaves_no_finite_loss_is_charged_once(judged):
    source = written().replace("np.exp(s - s.max())", "np.exp(s) - s.max()")
    results = judged("softmax", source)
    assert [one.mistake for one in results[1].findings] == ["shift_after_exp"]
    assert (results[0].passed, results[1].score(15)) == (False, 15)


def test_finding_the_true_class_by_its_score_gets_advice_alone(judged):
    results = judged("softmax", written().replace("(j == y[i])", "(s[j] == s[y[i]])"))
    assert all(result.passed for result in results)
    assert "tied_scores" in [one.mistake for one in results[0].findings]


def test_a_random_slice_is_a_batch_too(judged):
    slices = fault(
        "", then="chosen = np.random.randint(N - batch_size + 1) + np.arange(batch_size)"
    )
    training, predicting = sgd.MODULE.tasks
    choices = [(training.styles[0], [slices]), (predicting.styles[0], [])]
    (result,) = judged("linear_classifier", sgd.MODULE.specimen(choices).source)
    assert result.passed


def test_code_that_lacks_only_the_shift_earns_most(judged):
    assert all(result.score(1) > 0.85 for result in judged("softmax", written(top="0")))


@pytest.mark.parametrize("result", ["0.0, 0 * W", "2.3, 0 * W", "np.log(C), np.ones_like(W)"])
def test_constants_earn_nothing(judged, result):
    assert [one.score(10) for one in judged("softmax", written(result=result))] == [0, 0, 0]


def test_scores_do_not_depend_on_the_seed(judged):
    source = written(top="0", one="C", log="(lambda p: np.log(p + 1e-5))", **HALVED)
    scores = {tuple(one.score(10) for one in judged("softmax", source, seed)) for seed in "abcde"}
    assert len(scores) == 1


def test_a_crash_shows_the_line_the_shapes_and_the_cause(judged):
    (finding,) = judged("softmax", written(top="s.max(axis=-1)"))[-1].findings
    assert "shapes that do not fit" in finding.message
    assert finding.source == "e = np.exp(s - s.max(axis=-1))"
    assert "s has shape (13, 10)" in finding.detail
    assert "s.max" not in finding.message + finding.hint


def test_diagnose_prints_the_stated_json(tmp_path):
    path = Catalogue.of().task_modules["softmax"]
    sources = {
        "correct": b"from past.builtins import xrange\n" + Catalogue.of().solutions[path],
        "wrong": written(**HALVED).encode(),
        "unattempted": Catalogue.of().stubs[path],
        "error": b"def softmax_loss_naive(:",
    }
    for verdict, source in sources.items():
        (tmp_path / f"{verdict}_softmax.py").write_bytes(source)
    names = [f"{verdict}_softmax.py" for verdict in sources]
    command = [sys.executable, "-m", "grader", "diagnose", "--json", "--no-sandbox", *names]
    report = json.loads(subprocess.check_output(command, cwd=tmp_path))

    assert list(report) == names
    for verdict, functions in zip(sources, report.values(), strict=True):
        assert {name: one["verdict"] for name, one in functions.items()} == {
            "softmax_loss_naive": verdict,
            "softmax_loss_vectorized": verdict,
        }
    findings = report["wrong_softmax.py"]["softmax_loss_naive"]["findings"]
    finding, follows = (one for one in findings if one["kind"] != "advice")
    assert "charged only once" in follows["message"]
    assert "reg * np.sum(W * W) / 2" in sources["wrong"].decode().splitlines()[finding["line"] - 1]
    assert (finding["kind"], finding["named"]) == ("penalty", True)
    assert "half" in finding["message"]


@pytest.mark.parametrize("training", sgd.TRAINING.styles, ids=lambda style: style.name)
def test_any_right_loss_learns_with_any_right_train(sandbox, training):
    paths, (naive, vectorized) = Catalogue.of().task_modules, softmax.MODULE.tasks
    trainer = sgd.MODULE.specimen([(training, []), (sgd.PREDICTING.styles[0], [])])
    catalogue = Catalogue.of()
    answers = {"final_settings": Answer(("learning_rate=1;reg=1;num_iters=1;batch_size=1",), ())}
    for style in vectorized.styles:
        loss = softmax.MODULE.specimen([(naive.styles[0], []), (style, [])])
        work = Catalogue.of().stubs | {
            paths[one.module]: one.source.encode() for one in (trainer, loss)
        }
        judged = judge_on(
            sandbox,
            work,
            catalogue,
            [catalogue.exercises["settings"]],
            catalogue.public,
            answers=answers,
        )
        assert judged["settings"].passed, style.name
