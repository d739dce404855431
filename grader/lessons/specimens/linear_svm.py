"""Specimens of linear_svm.py."""

from . import Specimen, losses
from .writing import Module, fault, style

SLOTS = {"delta": "1", "own_margin": "0", "count": "count", "slope": "1"}

NAIVE = (
    style("a count for each example", """
        loss, dW = 0.0, np.zeros(W.shape)
        for i in $examples:
            s, count = X[i].dot(W), 0
            for j in range(C):
                m = s[j] - s[y[i]] + $delta
                if j == y[i]:
                    loss += $own_margin
                elif m > 0:
                    loss += m
                    count += 1
                    dW[:, j] += $slope * X[i]
            dW[:, $column] -= ($count) * X[i]
    """, column="y[i]"),
    style("classes outermost", """
        loss, dW, S = 0.0, np.zeros((C, len(W))), X @ W
        for j in range(C):
            for i in $examples:
                m = 0 if j == y[i] else max(0, S[i, j] - S[i, y[i]] + $delta)
                loss += m
                dW[j] += (m > 0) * X[i]
                dW[y[i]] -= (m > 0) * X[i]
        dW = dW.T
    """),
    style("slopes", losses.BY_SLOPES.format(
        "np.delete(f - f[..., [label]] + 1, label, -1).clip(min=0).sum(-1)",
        "slopes = 1.0 * (f + 1 > f[label]); own = 1 - sum(slopes)",
    )),
)  # fmt: skip

VECTORIZED = (
    style("indexing", """
        s = X.dot(W).reshape(N, C)
        m = np.maximum(0, s - s[range(N), y].reshape(-1, 1) + $delta)
        m[$true] = 0
        loss = m.sum() + N * $own_margin
        ds, count = (m > 0) * 1.0 * $slope, (m > 0).sum(axis=1)
        ds[range(N), y] = -($count)
        dW = X.T.dot(ds)
    """, true="range(N), y"),
    style("np.choose", """
        s = (X @ W).T.reshape(C, N)
        m = np.fmax(s - np.choose(y, s) + $delta, 0) * (np.arange(C)[:, None] != y)
        loss, count, ds = m.sum(), np.sum(m > 0, axis=0), np.where(m > 0, 1.0, 0.0)
        np.put_along_axis(ds, y[None], -($count), axis=0)
        dW = np.inner(X.T, ds)
    """),
    style("one-hot, classes in rows", """
        hot, s = np.eye(C)[:, y], W.T @ X.T
        m = (s - (s * hot).sum(axis=0) + $delta).clip(min=0) * (1 - hot)
        loss, count = np.sum(m + $own_margin * hot), np.count_nonzero(m, axis=0)
        dW = np.einsum("cn,nd->dc", np.sign(m) * $slope - hot * ($count), X)
    """),
)  # fmt: skip

GROUPS = (
    (
        fault("true_margin_counted", own_margin="1"),
        fault("margin_missing", delta="0"),
        fault("margin_wrong", delta="2"),
        fault("true_missing", count="0"),
        fault("true_sign", count="-count"),
        fault("true_class_once", count="1"),
        fault("true_class_always", count="C - 1"),
        fault("true_margin_counted", count="count + 1"),
        fault("others_missing", slope="0"),
        fault("others_sign", slope="-1"),
        fault("margin_as_slope", slope="m"),
    ),
)
LONE = (
    fault("labelled_columns_zeroed", true=":, y"),
    fault("stale_class", column="j"),
    fault("label_misplaced", column="y[i - 1]"),
)
MARGIN, CHARGE = "s[j] - s[y[i]] + $delta", "dW[:, $column] -= ($count) * X[i]"
IN_LOOPS = (
    fault("margin_reversed", {MARGIN: "s[y[i]] - s[j] + 1"}),
    fault("stops_at_true_class", {"loss += $own_margin": "break"}),
    fault("hinge_missing", {"elif m > 0": "else"}),
    fault("hinge_reversed", {"elif m > 0": "elif m < 0"}),
    fault("count_on_others", {"$slope * X[i]": "count * X[i]"}),
    fault("count_not_reset", {"s, count = X[i].dot(W), 0": "s = X[i].dot(W)"}, first="count = 0"),
    fault("running_count", {CHARGE: f"        {CHARGE}"}),
    fault("tied_scores", {"if j == y[i]:": "if s[j] == s[y[i]]:"}),
)  # fmt: skip
TOP, TOTAL, SHARE = (
    "s[range(N), y].reshape(-1, 1)",
    "m.sum() + N * $own_margin",
    "ds[range(N), y] = -($count)",
)
ON_ARRAYS = (
    fault("true_score_ignored", {f" - {TOP}": ""}),
    fault("predicted_for_true", {TOP: "np.amax(s, 1)[:, None]"}),
    fault("worst_class_only", {"m[$true] = 0": "m[$true] = 0; m[m < m.max(1)[:, None]] = 0"}),
    fault("true_margin_overcorrected", {TOTAL: "m.sum() - N"}),
    fault("margin_after_hinge", {TOTAL: f"np.sum(np.maximum(0, s - {TOP}) + 1) - N"}),
    fault("hinge_after_sum", {TOTAL: f"np.fmax(0, np.sum(s - {TOP} + 1, axis=1) - 1).sum()"}),
    fault("hinge_squared", {TOTAL: "np.sum(m * m)"}),
    fault("violations_counted", {TOTAL: "np.count_nonzero(m)"}),
    fault("true_share_kept", {SHARE: "ds[range(N), y] = 1"}),
    fault("boolean_shares", {"(m > 0) * 1.0 * $slope": "m > 0"}),
    fault("count_of_batch", {"(m > 0).sum(axis=1)": "(m > 0).sum()"}),
    fault("hinge_missing", {"(m > 0)": "(m >= 0)"}),
    fault("margin_as_slope", {"(m > 0).sum(axis=1)": "m.sum(axis=1)"}),
    fault("true_to_all", {SHARE: "ds -= count[:, None]"}),
)  # fmt: skip

MODULE = Module(
    "linear_svm",
    losses.HEAD,
    (
        losses.task("svm_loss_naive", SLOTS, NAIVE, GROUPS, LONE + IN_LOOPS),
        losses.task("svm_loss_vectorized", SLOTS, VECTORIZED, GROUPS, LONE + ON_ARRAYS),
    ),
)


def specimens() -> list[Specimen]:
    return list(MODULE.specimens())
