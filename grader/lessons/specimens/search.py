"""Specimens of search.py."""

from . import Specimen
from .writing import Module, Task, fault, style

HEAD = "import copy\nimport itertools\nimport pickle\n\nimport numpy as np\nfrom tqdm import tqdm\n"
SLOTS = {
    "first": "None",
    "make": "make_classifier()",
    "data": "X_train, y_train",
    "settings": "learning_rate=lr, reg=reg",
    "budget": "num_iters=num_iters, batch_size=batch_size",
    "key": "lr, reg",
    "value": "train, val",
    "measure": "val",
    "better": ">",
    "record": "top",
    "pairs": "itertools.product",
}

STYLES = (
    style("nested loops", """
        results, best, top, shared = {}, $first, None, make_classifier()
        for lr in learning_rates:
            for reg in regs:
                model = $make
                model.train($data, $settings, $budget)
                train = np.mean(model.predict(X_train) == y_train)
                val = np.mean(model.predict(X_val) == y_val)
                results[$key] = ($value)
                if top is None or $measure $better top:
                    best, $record = model, $measure
        return results, best
    """),
    style("itertools, tqdm and deepcopy", """
        results, best, top, shared = {}, None, None, make_classifier()
        for lr, reg in tqdm(list($pairs(learning_rates, regs))):
            model = $make
            print(model.train($data, $settings, $budget, verbose=True))
            train = (y_train == model.predict(X_train)).sum() / len(y_train)
            val = (y_val == model.predict(X_val)).sum() / len(y_val)
            results[($key)] = [$value]
            if top is None or $measure $better top:
                best, $record = copy.deepcopy(model), $measure
        return results, best
    """),
    style("the best weights in a new classifier", """
        results, weights = {}, {}
        for lr, reg in $pairs(learning_rates, regs):
            model = make_classifier()
            model.train($data, $settings, $budget)
            print(model.loss(X_val, y_val, reg)[0])
            train = round(np.mean(model.predict(X_train) == y_train), 2)
            val = round(np.mean(model.predict(X_val) == y_val), 2)
            results[$key], weights[$measure] = ($value), model.W.copy()
        best = make_classifier()
        best.W = weights[max(weights)]
        return results, best
    """),
    style("the winner trained again", """
        def fit(lr, reg):
            model = make_classifier()
            model.train($data, $settings, $budget)
            return model

        results, marks = {}, {}
        for reg, lr in $pairs(np.array(regs), np.array(learning_rates)):
            model = fit(lr, reg)
            train, val = (
                float(np.equal(model.predict(X), y).mean())
                for X, y in ((X_train, y_train), (X_val, y_val))
            )
            results[$key], marks[lr, reg] = ($value), $measure
        return results, pickle.loads(pickle.dumps(fit(*max(marks, key=marks.get))))
    """),
)  # fmt: skip

GROUPS = (
    (fault("trained_on_validation", data="np.r_[X_train, X_val], np.r_[y_train, y_val]"),),
    (fault("arguments_swapped", settings="reg, lr"),),
    (fault("budget_ignored", budget="num_iters=1500"),),
    (fault("keys_swapped", key="reg, lr"),),
    (
        fault("percentages", value="100 * train, 100 * val"),
        fault("validation_twice", value="val, val"),
    ),
    (
        fault("model_reused", make="shared"),
        fault("chosen_on_training", measure="train"),
        fault("worst_as_best", better="<"),
        fault("last_as_best", record="_"),
    ),
)
LONE = (
    fault("pairs_skipped", pairs="zip"),
    fault("grid_ignored", settings="learning_rate=lr"),
    fault("results_shape", value="val"),
    fault("accuracies_swapped", value="val, train"),
    fault("accuracies_swapped", value="val, train", measure="train"),
    fault("error_rates", value="1 - train, 1 - val", measure="1 - val"),
    fault("model_reused", make="make_classifier() if reg == regs[0] else model", first="None"),
    fault("best_overwritten", make="shared; model.W = None", first="None"),
    fault("crash_arguments", make="make_classifier", settings="lr, reg"),
    fault("labels_mismatched", data="X_train, y_val"),
    fault("trained_on_part", data="X_train[:batch_size], y_train[:batch_size]"),
    fault("crash_old_print", {"print(model.loss(X_val, y_val, reg)[0])": "print 'trained', lr, reg"}),
    fault("factory_ignored", {"for lr in learning_rates": "for lr in results"}),
    fault("results_incomplete", {"        results[$key] = ($value)\n": "", "return": "results[$key] = $value\nreturn"}),
    fault("counts", {".sum() / len(y_train)": ".sum()", ".sum() / len(y_val)": ".sum()"}),
    fault("training_twice", value="train, train"),
    fault("accuracies_unexplained", {"/ len(y_val)": "/ len(y_train)"}),
    fault("best_missing", {"best, $record = model,": "best, $record = (lr, reg),"}),
    fault("first_as_best", {"$measure $better top": "val > 100 * top"}),
    fault("best_unexplained", {"$measure $better top": "reg == regs[0]"}),
)  # fmt: skip

SIGNATURE = (
    "def grid_search(make_classifier, X_train, y_train, X_val, y_val, learning_rates, regs,"
    " num_iters=1000, batch_size=200):"
)
MODULE = Module("search", HEAD, (Task("grid_search", SIGNATURE, SLOTS, STYLES, GROUPS, LONE),))


def specimens() -> list[Specimen]:
    return list(MODULE.specimens())
