"""Specimens of features.py. A mistake in a helper must not be charged again in its callers."""

from . import Specimen
from .writing import Module, Task, fault, style

HEAD = """import numpy as np


def to_grey(images):
    return 0.299 * images[..., 0] + 0.587 * images[..., 1] + 0.114 * images[..., 2]


def to_hue(images):
    r, g, b = np.moveaxis(images, -1, 0)
    return np.degrees(np.arctan2(3**0.5 * (g - b), 2 * r - g - b)) % 360
"""


def task(
    signature: str,
    template: str,
    slots: dict[str, str],
    prefix: str,
    faults: list[tuple[str, str, str]],
    *styles: str,
) -> Task:
    """Each fault is a mistake's name, a slot, and the text for that slot."""
    written = [style(f"style {at}", text) for at, text in enumerate([template, *styles])]
    lone = [fault(prefix + name, **{slot: text}) for name, slot, text in faults]
    return Task(signature.partition("(")[0], f"def {signature}:", slots, written, [], lone)


GRADIENTS = task(
    "image_gradients(grey)",
    "return [$step for a in $axes]",
    {"step": "np.diff(grey, axis=a, append=grey.take([-1], a))", "axes": "(2, 1)"},
    "gradients_",
    [
        ("swapped", "axes", "(1, 2)"),
        ("image_axis_forgotten", "axes", "(1, 0)"),
        ("sign", "step", "-np.diff(grey, axis=a, append=grey.take([-1], a))"),
        ("one_place_late", "step", "np.diff(grey, axis=a, prepend=grey.take([0], a))"),
        ("wraps_round", "step", "np.diff(grey, axis=a, append=grey.take([0], a))"),
        ("border_dropped", "step", "np.diff(grey, axis=a)"),
        ("central_differences", "step", "np.gradient(grey, axis=a)"),
        ("sizes_only", "step", "abs(np.diff(grey, axis=a, append=grey.take([-1], a)))"),
    ],
)
POLAR = task(
    "strength_and_angle(gx, gy)",
    "z = $z\nreturn ($length, $angle)[::$order]",
    {
        "order": "1",
        "z": "gx + 1j * gy",
        "length": "abs(z)",
        "angle": "np.mod(np.angle(z, deg=True), 180)",
    },
    "polar_",
    [
        ("swapped", "order", "-1"),
        ("no_root", "length", "gx * gx + gy * gy"),
        ("sizes_added", "length", "np.abs([gx, gy]).sum(0)"),
        ("radians", "angle", "np.angle(z) % 180"),
        ("arguments_swapped", "z", "gy + 1j * gx"),
        ("not_folded", "angle", "np.angle(z, deg=True)"),
        ("mirrored", "angle", "abs(np.angle(z, deg=True))"),
        ("quarter_turn", "z", "1j * gx - gy"),
        ("half_turn", "angle", "np.angle(np.where(gy < 0, -z, z), deg=True)"),
        ("no_arrow", "angle", "np.rad2deg(np.arctan(gy / gx)) % 180"),
    ],
    "return np.hypot(gx, gy), np.arctan2(gy, gx) % np.pi * 180 / np.pi",
)
HISTOGRAMS = task(
    "histograms(values, weights, num_bins, top)",
    """
        index = np.clip($index, 0, $last)
        totals = [np.sum($adds * (index $test b), axis=$axis) for b in range($count)]
        return np.stack(totals, $stack)
    """,
    {
        "index": "values // (top / num_bins)",
        "last": "num_bins - 1",
        "adds": "weights",
        "test": "==",
        "axis": "1",
        "stack": "-1",
        "count": "num_bins",
    },
    "histograms_",
    [
        ("weights_ignored", "adds", "1"),
        ("values_added", "adds", "values"),
        ("rounded", "index", "np.rint(values / top * num_bins)"),
        ("width_wrong", "index", "values // 20"),
        ("range_from_values", "index", "values // (values.max() / num_bins)"),
        ("rows_mixed", "axis", "None"),
        ("normalized", "adds", "weights / weights.shape[1]"),
        ("cumulative", "test", ">="),
        ("transposed", "stack", "0"),
        ("border", "index", "np.ceil(values / top * num_bins) - 1"),
        ("zero", "adds", "weights * (values > 0)"),
        ("empty_bins", "count", "int(index.max()) + 1"),
        ("last_weight_only", "adds", "weights * ((index == b)[:, ::-1].cumsum(1)[:, ::-1] == 1)"),
        ("top", "last", "None"),
        ("loops", "index", "[row // (top / num_bins) for row in values]"),
    ],
    """
        out = np.zeros((len(values), num_bins), np.float32)
        index = np.digitize(values, np.linspace(0, top, num_bins + 1)[1:-1])
        np.add.at(out, (np.arange(len(out))[:, None], index), weights)
        return out
    """,
)
CELLS = task(
    "split_into_cells(maps, size)",
    """
        rows, columns = range(0, maps.shape[1], size), range(0, maps.shape[2], size)
        cells = [maps[:, r : r + size, c : c + size]$turn $loops]
        return $joined.reshape($shape)
    """,
    {
        "turn": "",
        "loops": "for r in rows for c in columns",
        "joined": "np.stack(cells, 1)",
        "shape": "-1, size**2",
    },
    "cells_",
    [
        ("strips", "joined", "maps"),
        ("cells_by_column", "loops", "for c in columns for r in rows"),
        ("entries_by_column", "turn", ".swapaxes(1, 2)"),
        ("maps_interleaved", "joined", "np.array(cells)"),
        (
            "scattered",
            "joined",
            "maps.reshape(len(maps), size, len(rows), size, -1).swapaxes(2, 3)",
        ),
        (
            "sides_swapped",
            "joined",
            "maps.reshape(-1, len(columns), size, len(rows), size).swapaxes(2, 3)",
        ),
        ("axes_left", "shape", "len(maps), -1, size**2"),
    ],
)
HOG = task(
    "hog_features(images, cell_size=8, num_bins=9)",
    """
        gx, gy = image_gradients($grey)
        weights, values = [split_into_cells(one, cell_size) for one in strength_and_angle($arrow)]
        return histograms($given, $bins, top=$top).reshape($shape) / $by
    """,
    {
        "grey": "to_grey(images)",
        "arrow": "gx, gy",
        "given": "values, weights",
        "top": "180",
        "bins": "num_bins",
        "shape": "images.shape[0], -1",
        "by": "(cell_size * cell_size)",
    },
    "hog_",
    [
        ("not_divided", "by", "1"),
        ("wrong_divisor", "by", "64"),
        ("unweighted", "given", "values, 1 + 0 * values"),
        ("roles_swapped", "given", "weights, values"),
        ("top_wrong", "top", "360"),
        ("settings_ignored", "bins", "9"),
        ("gradients_swapped", "arrow", "gy, gx"),
        ("grey_differs", "grey", "images.sum(-1) / 3"),
        ("row_for_each_cell", "shape", "-1, num_bins"),
    ],
)
HUE = task(
    "hue_features(images, num_bins=25)",
    """
        N, H, W, _ = images.shape
        hues = to_hue(images).reshape(N, H * W)
        return histograms(hues, np.full((N, H * W), $each), num_bins, $top)
    """,
    {"each": "1 / (H * W)", "top": "360"},
    "hue_",
    [
        ("counts", "each", "1"),
        ("weighted", "each", "hues / (H * W)"),
        ("wrong_divisor", "each", "1 / (3 * H * W)"),
        ("top_wrong", "top", "180"),
    ],
)
STANDARDIZE = task(
    "standardize(features, train_features)",
    """
        spread = $spread
        spread = spread + $guard
        return ($table - $centre) / spread
    """,
    {
        "spread": "np.std(train_features, 0)",
        "guard": "(spread < 1e-12)",
        "table": "features",
        "centre": "np.mean(train_features, 0, keepdims=True)",
    },
    "standardize_",
    [
        ("own_statistics", "centre", "np.mean(features, 0)"),
        ("axis_missing", "spread", "np.std(train_features)"),
        ("variance", "spread", "np.var(train_features, 0)"),
        ("sample_deviation", "spread", "np.std(train_features, 0, ddof=1)"),
        ("wrong_table", "table", "train_features"),
        ("brackets", "table", "features * spread"),
        ("not_scaled", "spread", "1"),
        ("not_centred", "centre", "0"),
        ("constant_column", "guard", "1e-8"),
    ],
)

MODULE = Module("features", HEAD, [GRADIENTS, POLAR, HISTOGRAMS, CELLS, HOG, HUE, STANDARDIZE])


def specimens() -> list[Specimen]:
    return list(MODULE.specimens())
