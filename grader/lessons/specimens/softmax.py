"""Specimens of softmax.py. Every style uses C, so that a wrong number of classes shows."""

from . import Specimen, losses
from .writing import Module, fault, style

SLOTS = {"top": "s.max()", "log": "np.log", "minus": "-", "one": "1", "share": "p[j]", "axis": "1"}
ROW_TOPS = "s.max(axis=1, keepdims=True)"

NAIVE = (
    style("two loops", """
        loss, dW = 0.0, np.zeros_like(W)
        for i in $examples:
            s = X[i].dot(W)
            e = np.exp(s - $top)
            p = e / np.sum(e)
            loss $add $minus$log(p[y[i]])
            for j in range(C):
                dW[:, j] += ($share - $one * (j == y[i])) * X[i]
    """),
    style("three loops and math", """
        loss, dW = 0, np.zeros((len(W), C))
        for i in $examples:
            s = np.array([sum(X[i, d] * W[d, j] for d in range(len(W))) for j in range(C)])
            top = $top
            total = sum(math.exp(score - top) for score in s)
            p = [math.exp(score - top) / total for score in s]
            loss += $minus$log(p[y[i]])
            for j in range(C):
                for d in range(len(W)):
                    dW[d][j] += X[i][d] * ($share - $one if j == y[i] else $share)
    """, log="math.log"),
    style("outer products and prints", """
        loss, dW = 0.0, np.zeros((len(W), C))
        for i in $examples:
            s = W.T @ X[i]  # θᵀx, 分数
            s = s - $top
            print("scores", s)
            loss += np.log(np.exp(s).sum()) - s[y[i]]
            dW += np.outer(X[i], np.exp(s) / np.exp(s).sum())
            dW[:, y[i]] -= $one * X[i]
    """),
    style("a lambda and a guard in the log", """
        softmax = lambda s: np.exp(s - $top) / np.exp(s - $top).sum()
        rows = [softmax(x @ W) for x in X]
        loss = sum($minus$log(p[label] + 1e-8) for p, label in zip(rows, y))
        dW = np.zeros((C, len(W)))
        for p, x, label in zip(rows, X, y):
            for j in range(C):
                dW[j] += $share * x
            dW[label] -= $one * x
        dW = dW.T
    """),
    style("a while loop in float32", """
        loss, dW, i = np.float32(0), np.zeros((len(W), C), np.float32), 0
        while i < N:
            s = (X[i] @ W).astype(np.float32)
            p = np.exp(s - $top)
            p /= p.sum()
            loss += $minus$log(p[y[i]])
            p[y[i]] -= $one
            dW += X[i][:, None] * p[None, :]
            i += 1
    """),
    style("no loop", """
        s = X @ W
        s -= np.logaddexp.reduce(s, axis=1)[:, None]
        loss = -np.take_along_axis(s, y[:, None], 1).sum()
        dW = X.T @ (np.exp(s) - $one * np.eye(C)[y])
    """, result="np.array(loss), dW"),
    style("a sum by hand", """
        loss, dW, S = 0.0, np.zeros((len(W), C)), np.dot(X, W)
        for i in $examples:
            z = S[i] - max(S[i])
            bottom = 0.0
            for c in range(C):
                bottom += np.exp(z[c])
            for c in range(C):
                q = np.exp(z[c]) / bottom
                if c == y[i]:
                    loss -= np.log(q)
                    dW[:, c] += (q - 1) * X[i]
                else:
                    dW[:, c] += q * X[i]
    """),
    style("slopes", losses.BY_SLOPES.format(
        "np.logaddexp.reduce(f, -1) - f[..., label]",
        "slopes = np.exp(f - np.logaddexp.reduce(f)); own = slopes[label] - 1",
    )),
)  # fmt: skip

VECTORIZED = (
    style("indexing", """
        s = X.dot(W).reshape(N, C)
        e = np.exp(s - $top)
        p = e / np.sum(e, axis=$axis, keepdims=True)
        loss = $minus np.sum($log(p[range(N), y]))
        p[$true] -= $one
        dW = X.T.dot(p)
    """, top=ROW_TOPS, true="range(N), y"),
    style("one-hot", """
        hot = np.zeros((N, C))
        hot[np.arange(N), y] = 1
        s = X @ W
        e = np.exp(s - $top)
        p = e / e.sum(axis=$axis, keepdims=True)
        loss = $minus(hot * $log(p)).sum()
        dW = X.T @ p - $one * X.T @ hot
    """, top=ROW_TOPS),
    style("classes in rows", """
        s = W.T @ X.T
        e = np.exp(s - $top)
        p = e / e.sum(axis=0)
        loss = $minus$log(p[y, np.arange(N)]).sum()
        dW = ((p - $one * (np.arange(C)[:, None] == y)) @ X).T
    """, top="s.max(axis=0)"),
    style("einsum", """
        s = np.einsum("nd,dc->nc", X, W)
        s = s - $top
        totals, hot = np.einsum("nc->n", np.exp(s)), np.eye(C)[y]
        loss = np.log(totals).sum() - np.einsum("nc,nc", s, hot)
        dW = np.einsum("nd,nc->dc", X, np.exp(s) / totals[:, None] - $one * hot)
    """, top=ROW_TOPS),
    style("the chain rule in stages", """
        s = X @ W
        s = s - $top
        e = np.exp(s)
        total = e.sum(axis=1)
        loss = np.sum(np.log(total) - s[np.arange(N), y])
        dtotal = 1 / total
        de = np.tile(dtotal[:, None], (1, C))
        ds = de * e
        np.subtract.at(ds, (np.arange(N), y), $one)
        dW = np.tensordot(X, ds, (0, 0))
    """, top=ROW_TOPS),
    style("np.matrix", """
        s = np.matrix(X) * np.matrix(W)
        e = np.exp(s - $top)
        p = e / e.sum(axis=1)
        loss = $minus$log(p[np.arange(N), y]).sum()
        dW = np.matrix(X).T * (p - $one * np.identity(C)[y])
    """, top="s.max(axis=1)"),
    style("a loop of fixed length and prints", """
        s = X @ W
        p = s - $top
        for step in (np.exp, lambda e: e / e.sum(axis=$axis, keepdims=True)):
            p = step(p)
            print(p, X, f"{y}")
        loss = $minus$log(np.clip(p[list(range(N)), list(y)], 1e-12, 1)).sum()
        dW = X.T @ np.where(np.eye(C, dtype=bool)[y], p - $one, p)
    """, top=ROW_TOPS),
)  # fmt: skip

GROUPS = (
    (fault("no_shift", top="0"), fault("batch_shift", top="(X @ W).max()")),
    (
        fault("data_sign", minus=""),
        fault("data_log2", log="np.log2"),
        fault("data_log10", log="np.log10"),
        fault("log_missing", log=""),
        fault("large_epsilon", log="(lambda p: np.log(p + 1e-3))"),
    ),
    (
        fault("label_missing", one="0"),
        fault("label_sign", one="-1"),
        fault("label_times_C", one="C"),
        fault("true_probability_for_all", share="np.array(p)[y[i]]", examples="range(N)"),
        fault("own_missing", share="p[j] * (j != y[i])", examples="range(N)"),
        fault("others_missing", share="p[j] * (j == y[i])", examples="range(N)"),
        fault("true_missing", share="(1 if j == y[i] else p[j])", examples="range(N)"),
        fault("last_class_only", share="p[j] * (j == C - 1)"),
        fault("others_minus_one", true=":, y"),
    ),
)
LONE = (
    fault("shift_not_largest", top="(X @ W).min(axis=1, keepdims=True)", axis="1"),
    fault("shift_one_way", top="np.maximum(s, 0).max(axis=-1, keepdims=True)", add="+="),
    fault("shift_by_class", top="s.max(axis=0)", axis="1"),
    fault("normalized_over_examples", axis="0"),
    fault("normalized_over_examples no_shift", axis="0", top="0"),
    fault("normalized_over_batch", axis="None"),
    fault("normalized_over_batch batch_shift", axis="None", top="s.max()"),
    fault("not_normalized", share="e[j]", add="+="),
    fault("not_normalized", share="(p[j] - (j == y[i])) * e.sum()", one="0", add="+="),
    fault("label_misplaced", true="range(N), y[::-1]"),
    fault(
        "crash_log batch_shift", log="(lambda p: np.log(p - 1))", top="s.max()", true="range(N), y"
    ),
    fault("label_picks_rows", true="y"),
    fault("crash_log", log="(lambda p: np.log(p - 1))", true="range(N), y"),
)
Q, SUM, COST, TRUE = (
    "np.exp(z[c]) / bottom",
    "bottom += np.exp(z[c])",
    "-= np.log(q)",
    "(q - 1) * X[i]",
)
IN_LOOPS = (
    fault("shift_divides", {"S[i] - max": "S[i] / max"}),
    fault("shift_after_exp crash_log", {"S[i] - max(S[i])": "S[i]", "np.exp(z[c])": "(np.exp(z[c]) - max(z))"}),
    fault("shift_half_applied", {Q: "np.exp(S[i, c]) / bottom"}),
    fault("true_class_not_in_sum", {SUM: f"if c != y[i]: {SUM}"}),
    fault("sum_unfinished", {f"{SUM}\n    for c in range(C):": SUM}),
    fault("sum_not_reset", {"    bottom = 0.0\n": ""}, first="bottom = 0.0"),
    fault("sigmoid", {Q: "1 / (1 + np.exp(-S[i, c]))"}),
    fault("scores_negated", {"np.dot(X, W)": "-np.dot(X, W)"}),
    fault("stale_scores", {"S[i] - max(S[i])": "S[0] - max(S[0])"}),
    fault("scores_not_reset", {"z = S[i] - max(S[i])": "z += S[i]; z -= max(z)"}, first="z = 0"),
    fault("multiplied_by_sum", {"/ bottom": "* bottom"}),
    fault("exp_missing crash_log", {Q: "z[c] / bottom"}),
    fault("exp_twice", {"S[i] - max(S[i])": "np.exp(S[i] - max(S[i]))"}),
    fault("numerator_missing", {TRUE: "(1 / bottom - 1) * X[i]", "q * X[i]": "X[i] / bottom"}),
    fault("probabilities_missing", {"q * X[i]": "X[i]"}),
    fault("all_classes_counted", {f"    loss {COST}": "    pass", "if c ==": f"loss {COST}\n        if c =="}),
    fault("weighted_by_probability", {COST: "-= q * np.log(q)"}),
    fault("binary_cross_entropy", {"else:": "else:\n            loss -= np.log(1 - q)"}),
    fault("true_score_sign", {COST: "+= z[c] + np.log(bottom)"}),
    fault("true_score_missing", {COST: "+= np.log(bottom)"}),
    fault("log_of_sum_missing", {COST: "+= bottom - z[c]"}),
    fault("log_of_sum_sign", {COST: "-= z[c] + np.log(bottom)"}),
    fault("log_of_top_only", {COST: "-= np.log(np.exp(z[c])) / bottom"}),
    fault("fixed_class", {f"loss {COST}": "pass", "+= q * X[i]": f"+= q * X[i]\n    loss {COST}"}),
    fault("label_times_C_minus_one", {TRUE: "q * X[i]", "else:": "else:\n            dW[:, y[i]] -= X[i]"}),
    fault("label_inverted", {"j == y[i]))": "j != y[i]))"}),
    fault("position_for_label", {"j == y[i]))": "j == i))"}),
    fault("minus_one_early", {TRUE: "(np.exp(z[c]) - 1) / bottom * X[i]"}),
    fault("predicted_for_true", {"c == y[i]": "c == np.argmax(z)"}),
    fault("own_sign", {TRUE: "-(q + 1) * X[i]"}),
    fault("own_doubled", {"else:\n            dW[:, c]": "dW[:, c]"}),
    fault("tied_scores", {"c == y[i]": "z[c] == z[y[i]]"}),
    fault("log_of_zero", {COST: "+= np.log(1 / q)"}),
    fault("gradient_underflow", {TRUE: "q * (q - 1) / q * X[i]"}),
)  # fmt: skip
P, LOSS, DW = (
    "e / np.sum(e, axis=$axis, keepdims=True)",
    "$minus np.sum($log(p[range(N), y]))",
    "X.T.dot(p)",
)
MINUS = "p[$true] -= $one"
ON_ARRAYS = (
    fault("softmax_twice", {P: f"{P}\np = np.exp(p) / np.exp(p).sum(1)[:, None]"}),
    fault("normalized_twice", {P: f"{P}\np /= e.sum(1)[:, None]"}),
    fault("stale_sum", {P: "e / sum(e[-1])"}),
    fault("mean_for_sum", {"np.sum(e,": "np.mean(e,"}),
    fault("log_probabilities", {MINUS: f"p = np.log(p); {MINUS}"}),
    fault("sigmoid_slope", {MINUS: "p *= 1 - p"}),
    fault("upside_down", {MINUS: f"p = e.sum(1)[:, None] / e; {MINUS}"}),
    fault("scores_for_probabilities", {MINUS: "s[range(N), y] -= 1", DW: "X.T.dot(s)"}),
    fault("log_after_mean", {LOSS: "-np.log(np.mean(p[range(N), y]))"}, loss_mean=""),
    fault("every_label_for_every_example", {LOSS: "-np.sum(np.log(p[:, y]))"}),
    fault("summed_over_examples", {"$minus(hot * $log(p)).sum()": "-np.log(np.sum(hot * p, axis=0)).sum()"}),
    fault("row_index_missing", {LOSS: "-np.sum(np.log(np.take(p, y)))"}),
    fault("label_times_N", {"X.T @ p -": "X.T @ p / N -"}, gradient_mean=""),
    fault("label_over_N", {"X.T @ hot": "X.T @ hot / N"}),
    fault("label_doubled", {DW: "X.T.dot(p - np.eye(C)[y])"}),
    fault("label_for_probability", {MINUS: "p -= y.reshape(-1, 1)"}),
    fault("label_off_by_one", {"hot[np.arange(N), y]": "hot[np.arange(N), y - 1]"}),
    fault("spread_missing", {"X.T @ p -": "-"}),
    fault("spread_sign", {"X.T @ p -": "-X.T @ p -"}),
    fault("spread_times_N", {"X.T @ hot": "X.T @ hot / N"}, gradient_mean=""),
    fault("spread_over_N", {"X.T @ p -": "X.T @ p / N -"}),
    fault("derivative_of_probability", {MINUS: f"own = p[range(N), y]; {MINUS}; p *= -own[:, None]"}),
    fault("divided_by_probability gradient_underflow", {MINUS: f"own = p[range(N), y]; {MINUS}; p /= own[:, None]"}),
    fault("probabilities_squared", {MINUS: "p = p * (p - np.eye(C)[y])"}),
    fault("exp_slope_missing shift_not_largest", {MINUS: "p = 1 / e.sum(1)[:, None] - np.eye(C)[y] / e"}),
)  # fmt: skip

MODULE = Module(
    "softmax",
    losses.HEAD,
    (
        losses.task("softmax_loss_naive", SLOTS, NAIVE, GROUPS, LONE + IN_LOOPS),
        losses.task("softmax_loss_vectorized", SLOTS, VECTORIZED, GROUPS, LONE + ON_ARRAYS),
    ),
)


def specimens() -> list[Specimen]:
    return list(MODULE.specimens())
