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

MODULE = Module(
    "softmax",
    losses.HEAD,
    (
        losses.task("softmax_loss_naive", SLOTS, NAIVE, GROUPS, LONE),
        losses.task("softmax_loss_vectorized", SLOTS, VECTORIZED, GROUPS, LONE),
    ),
)


def specimens() -> list[Specimen]:
    return list(MODULE.specimens())
