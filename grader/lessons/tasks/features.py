"""Features of an image: which way its edges run, and which colours it holds.

`images` is always a batch of floats from 0 to 255, of shape (N, H, W, 3): N pictures of H rows
and W columns, in red, green and blue. Every function works for any N, H and W, and leaves its
arguments unchanged. None loops over images or pixels. A loop over bins or cells is fine.
"""

import numpy as np

CHUNK = 100  # images at a time: few enough for the arrays of each step to stay in the CPU's cache


def to_grey(images: np.ndarray) -> np.ndarray:
    """Return each pixel's brightness, of shape (N, H, W). The eye is most sensitive to green."""
    return 0.299 * images[..., 0] + 0.587 * images[..., 1] + 0.114 * images[..., 2]


def image_gradients(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `(gx, gy)`, each of the same shape as `grey`, (N, H, W).

    gx  how much brighter the pixel to the right is; 0 in the last column
    gy  how much brighter the pixel below is; 0 in the last row
    """
    gx, gy = np.zeros_like(grey), np.zeros_like(grey)

    # TODO (the image gradients): Fill in `gx` and `gy`, each from two slices of `grey`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    gx[:, :, :-1] = grey[:, :, 1:] - grey[:, :, :-1]
    gy[:, :-1, :] = grey[:, 1:, :] - grey[:, :-1, :]
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return gx, gy


def strength_and_angle(gx: np.ndarray, gy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `(strength, angle)`, each of the same shape as gx and gy.

    strength  the length of the arrow (gx, gy)
    angle     its direction in degrees, folded to lie from 0 to 180: opposite arrows get the
              same angle. It is 0 along gx, 90 along gy, and 0 where there is no arrow.
    """
    # TODO (strength and angle): Work out `strength` and `angle`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    strength = np.sqrt(gx**2 + gy**2)
    angle = np.degrees(np.arctan2(gy, gx)) % 180
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return strength, angle


def histograms(values: np.ndarray, weights: np.ndarray, num_bins: int, top: float) -> np.ndarray:
    """Return one histogram for each row of `values`, of shape (M, num_bins).

    values   (M, P)  numbers from 0 to `top`
    weights  (M, P)  how much each of them adds to its bin

    The bins cut 0 to `top` into equal parts. A value on the border of two bins goes in the upper
    one, and `top` itself in the last.
    """
    # TODO (the histograms): Find each value's bin, then add up each row's weights by bin.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    bins = np.minimum((values * num_bins / top).astype(int), num_bins - 1)
    slots = bins + num_bins * np.arange(len(values))[:, np.newaxis]  # each row has its own
    totals = np.bincount(slots.ravel(), weights.ravel(), minlength=len(values) * num_bins)
    return totals.reshape(len(values), num_bins)
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def split_into_cells(maps: np.ndarray, size: int) -> np.ndarray:
    """Cut each map of (N, H, W) into squares of size x size. H and W are multiples of `size`.

    Return (number of squares, size * size), with one square in each row: first those of map 0,
    then those of map 1. Both the squares of a map and the entries of a square go in reading order.
    """
    N, H, W = maps.shape

    # TODO (the cells): Split the axes, bring a square's two together, and join them again.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    blocks = maps.reshape(N, H // size, size, W // size, size)
    return blocks.transpose(0, 1, 3, 2, 4).reshape(-1, size * size)
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def hog_features(images: np.ndarray, cell_size: int = 8, num_bins: int = 9) -> np.ndarray:
    """Return each image's histograms of oriented gradients, of shape (N, cells * num_bins).

    Each cell has a histogram of its pixels' angles, weighted by their strengths and divided by
    its number of pixels. An image's row holds its first cell's histogram, then its second's...
    """
    # TODO (the oriented-gradient histograms): Build them from the functions above.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    strength, angle = strength_and_angle(*image_gradients(to_grey(images)))
    angles, strengths = split_into_cells(angle, cell_size), split_into_cells(strength, cell_size)
    totals = histograms(angles, strengths, num_bins, 180)
    return totals.reshape(len(images), -1) / cell_size**2
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def to_hue(images: np.ndarray) -> np.ndarray:
    """Return each pixel's place on the colour wheel, from 0 to 360 degrees, of shape (N, H, W).

    Red is at 0, green at 120 and blue at 240. A grey pixel has no hue, and is given 0.
    """
    red, green, blue = images[..., 0], images[..., 1], images[..., 2]
    angle = np.degrees(np.arctan2(3**0.5 * (green - blue), 2 * red - green - blue))
    return np.where(angle < 0, angle + 360, angle)


def hue_features(images: np.ndarray, num_bins: int = 25) -> np.ndarray:
    """Return the fraction of each image's pixels in each bin of hue, of shape (N, num_bins)."""
    # TODO (the hue histogram): One histogram for each whole image, in which all pixels count alike.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    hues = to_hue(images).reshape(len(images), -1)
    return histograms(hues, np.ones_like(hues), num_bins, 360) / hues.shape[1]
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def standardize(features: np.ndarray, train_features: np.ndarray) -> np.ndarray:
    """Return `features` (N, F), shifted and scaled by the columns of `train_features` (M, F).

    From each column take the training column's mean, then divide by its standard deviation, as
    `np.std` gives it. Where that is 0, divide by 1 instead.
    """
    # TODO (standardizing): Measure `train_features`, and apply what you find to `features`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    mean, deviation = train_features.mean(axis=0), train_features.std(axis=0)
    return (features - mean) / np.where(deviation == 0, 1, deviation)
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def extract_features(images: np.ndarray, verbose: bool = False) -> np.ndarray:
    """Return both kinds of feature side by side, in float32: 144 + 25 for a CIFAR-10 image."""
    rows = []
    for start in range(0, len(images), CHUNK):
        chunk = images[start : start + CHUNK].astype(np.float32)
        rows.append(np.hstack([hog_features(chunk), hue_features(chunk)], dtype=np.float32))
        if verbose:
            print(f"\r{start + len(chunk):,} of {len(images):,} images", end="", flush=True)
    if verbose:
        print()
    return np.asarray(np.vstack(rows))


# ---- not handed out ----
from collections.abc import Iterator
from typing import Any

from cs231n.checks.driving import Code
from grader.tasks import Rng, exercise, task, tuned

from .classifiers.fc_net import NO_INPUT_GRADIENT, two_init, two_loss


def draw(rng: Rng, *shape: int) -> np.ndarray:
    return rng.uniform(0, 255, shape).round(1)


@task(
    image_gradients,
    lambda rng: [draw(rng, *shape) for shape in ((1, 3, 4), (3, 5, 4), (4, 4, 4))],
    prefix="gradients_",
    helpers=(),
)
def gradients(code: Code, grey: Any) -> Iterator[Any]:
    gx, gy = code(grey)
    yield "gx", gx
    yield "gy", gy


GX, GY = "grey[:, :, 1:] - grey[:, :, :-1]", "grey[:, 1:, :] - grey[:, :-1, :]"
AXES = "The axes of grey are image, row and column, in that order."
# fmt: off
gradients.mistake("swapped", "gx and gy are the wrong way round.", f"gx runs along a row, from one column to the next. {AXES}", 0.5, edit={"return gx, gy": "return gy, gx"})
gradients.mistake("image_axis_forgotten", "Your slices treat grey as one picture, so the differences are taken along the wrong axes.", AXES, 0.3, edit=[
    {f"gy[:, :-1, :] = {GY}": "gy[:-1] = grey[1:] - grey[:-1]", f"gx[:, :, :-1] = {GX}": f"gx[:, :-1] = {GY}"},
    {f"gy[:, :-1, :] = {GY}": "gy[:-1] = grey[1:] - grey[:-1]"},
])
gradients.mistake("sign", "{it} has the wrong sign.", "It is positive where the next pixel is the brighter one.", 0.5)
gradients.mistake("one_place_late", "Each difference in {it} is stored one place too far on, so the zeros come first.", "A pixel's gradient compares it with the next one. The zeros belong at the end.", 0.5, edit=[{"gx[:, :, :-1]": "gx[:, :, 1:]", "gy[:, :-1, :]": "gy[:, 1:, :]"}])
gradients.mistake("wraps_round", "The last entries of {it} compare the far side of the picture with the near side.", "They should be 0.", 0.5, edit={"return gx, gy": "return np.roll(grey, -1, 2) - grey, np.roll(grey, -1, 1) - grey"})
gradients.mistake("border_dropped", "{it} is one column or row short.", "It keeps the shape of grey. Assign to a slice of it, so that the zeros stay.", 0.5, kind="shape", edit={"return gx, gy": "return gx[:, :, :-1], gy[:, :-1]"})
gradients.mistake("central_differences", "{it} compares the pixels on both sides, as np.gradient does.", "Here each pixel is compared with the next one.", 0.3, edit={"return gx, gy": "return np.gradient(grey, axis=(2, 1))"})
gradients.mistake("sizes_only", "{it} is never negative.", "Keep each difference's sign: the angle needs it.", 0.5, edit={"return gx, gy": "return abs(gx), abs(gy)"})
# fmt: on
gradients.no_loops(
    lambda rng, images, rows, columns: draw(rng, images, rows, columns), images=2, rows=3, columns=4
)


def arrows(rng: Rng, *shape: int) -> tuple[Any, Any]:
    """They point into every quadrant, and along no axis."""
    turn = rng.permutation(np.arange(np.prod(shape)) % 4).reshape(shape) + rng.uniform(
        0.1, 0.9, shape
    )
    tips = rng.uniform(2, 9, shape) * 1j**turn
    return tips.real.round(1), tips.imag.round(1)


def with_arrow(rng: Rng, gx: float, gy: float) -> tuple[Any, Any]:
    both = arrows(rng, 1, 2, 2)
    both[0][0, 0, 0], both[1][0, 0, 0] = gx, gy
    return both


@task(
    strength_and_angle,
    lambda rng: [arrows(rng, 1, 2, 2), arrows(rng, 2, 3, 4)],
    prefix="polar_",
    helpers=(),
)
def polar(code: Code, gx: Any, gy: Any) -> Iterator[Any]:
    strength, angle = code(gx, gy)
    yield "strength", strength
    yield "angle", angle


ANGLE = "np.degrees(np.arctan2(gy, gx))"
FOLD = "Opposite arrows lie 180 degrees apart, and must get the same angle."
# fmt: off
polar.mistake("swapped", "strength and angle are returned the wrong way round.", "", 0.5, edit={"return strength, angle": "return angle, strength"})
polar.mistake("no_root", "The strength is squared: the root is missing.", "", 0.6, edit={"np.sqrt": ""}, omission=True)
polar.mistake("sizes_added", "The strength is the sum of the sizes of gx and gy, not the arrow's length.", "Use Pythagoras.", 0.5, edit={"np.sqrt(gx**2 + gy**2)": "abs(gx) + abs(gy)"})
polar.mistake("radians", "The angle is worked out in radians.", "Turn it into degrees before you fold it.", 0.5, edit=[{"np.degrees": ""}, {f"{ANGLE} % 180": "np.arctan2(gy, gx) % np.pi"}, {f"{ANGLE} % 180": "np.degrees(np.arctan2(gy, gx) % 180)"}])
polar.mistake("arguments_swapped", "The angle is measured from gy, not from gx.", "arctan2 takes y first.", 0.6, edit={"(gy, gx)": "(gx, gy)"})
polar.mistake("not_folded", "The angle is not folded to lie from 0 to 180.", FOLD, 0.5, edit=[{" % 180": ""}, {"% 180": "% 360"}, {"% 180": "+ 180"}, {f"{ANGLE} % 180": "np.degrees(np.arctan(gy / gx))"}], omission=True)
polar.mistake("mirrored", "You fold the angle by dropping its sign, which mirrors the arrow.", f"{FOLD} -45 should become 135.", 0.5, edit={f"{ANGLE} % 180": f"abs({ANGLE})"})
polar.mistake("quarter_turn", "Every angle is 90 degrees off.", "An arrow along gx has the angle 0.", 0.5, edit={" % 180": ".__add__(90) % 180"})
polar.edge_case("half_turn", "An arrow straight against gx, such as (-3, 0), does not get the angle 0.", FOLD, 0.8, kind="loss", case=lambda rng: with_arrow(rng, -3, 0), edit={f"{ANGLE} % 180": f"(a := {ANGLE}) + 180 * (a < 0)"})
polar.edge_case("no_arrow", "Where gx and gy are both 0, your angle is not 0.", "Flat patches are common. Do you divide by gx? np.arctan2 does not.", 0.7, kind="stability", case=lambda rng: with_arrow(rng, 0, 0), edit={"np.arctan2(gy, gx)": "np.arctan(gy / gx)"})
# fmt: on
polar.no_loops(
    lambda rng, images, rows, columns: arrows(rng, images, rows, columns),
    images=2,
    rows=3,
    columns=4,
)

exercise("edges", "the edges", gradients.part(), polar.part(), see="section 2")


def samples(
    rng: Rng,
    rows: int = 2,
    values: int = 7,
    num_bins: int = 4,
    top: float = 8,
    first: float | None = None,
) -> tuple[Any, ...]:
    """Each row has a value in every bin, and two in some. Only `first` can lie on a border."""
    bins = np.array([rng.permutation(values) % num_bins for _ in range(rows)])
    drawn = ((bins + rng.uniform(0.1, 0.9, bins.shape)) * top / num_bins).round(3)
    if first is not None:
        drawn = np.insert(drawn, 0, first, axis=1)
    return drawn, rng.uniform(1, 9, drawn.shape).round(1), num_bins, top


BINS, SHAPE = "(values * num_bins / top)", "totals.reshape(len(values), num_bins)"
bins = task(
    histograms,
    lambda rng: [
        samples(rng, 2, 5, 3, 180),
        samples(rng, 3, 14, 9, 180),
        samples(rng, 4, 11, 7, 10),
    ],
    prefix="histograms_",
    helpers=(),
)
# fmt: off
bins.mistake("weights_ignored", "histograms counts the values in each bin, whatever their weights.", "", 0.5, edit={"weights.ravel(), ": ""})
bins.mistake("values_added", "histograms adds up the values themselves, not their weights.", "The value only chooses the bin.", 0.3, edit=[{"weights.ravel()": "values.ravel()"}, {"weights.ravel()": "(values * weights).ravel()"}])
bins.mistake("rounded", "Values in the upper part of a bin go into the next one.", "Round down, not to the nearest or up.", 0.5, edit=[{BINS: f"np.round{BINS}"}, {BINS: f"np.ceil{BINS}"}])
bins.mistake("width_wrong", "Your bins are not top / num_bins wide.", "Work the width out from the arguments, with a division that keeps its fraction.", 0.5, edit=[{BINS: other} for other in ("(values * (num_bins - 1) / top)", "(values / (top // num_bins))", "(values * num_bins / 180)", "(values / 20)", "(values / num_bins)")])
bins.mistake("range_from_values", "Your bins depend on the values that happen to occur.", "They always run from 0 to top, so that histograms can be compared.", 0.5, edit=[{"/ top": "/ values.max()"}, {"/ top": "/ values.max(axis=1, keepdims=True)"}])
bins.mistake("last_weight_only", "When several values share a bin, only the last one's weight is kept.", "With an array of positions, += changes each position once, however often it is listed.", 0.3, edit={f"return {SHAPE}": f"totals[slots] = weights\nreturn {SHAPE}"})
bins.mistake("rows_mixed", "All the rows are added into one histogram.", "Each row needs its own. Which axis do you add along?", 0.3, edit=[{SHAPE: f"{SHAPE}.sum(axis=0)"}, {SHAPE: f"{SHAPE}.sum(axis=0) + 0 * values[:, :1]"}])
bins.mistake("normalized", "Your histograms are divided by their totals, or by the number of values.", "Each bin should hold the plain sum of its weights.", 0.6, edit=[{SHAPE: f"{SHAPE} / {by}"} for by in ("weights.sum(axis=1)[:, None]", "values.shape[1]")])
bins.mistake("cumulative", "Each bin also holds the weights of all the bins on one side of it.", "A value must lie between both of a bin's borders.", 0.3, edit=[{SHAPE: f"{SHAPE}.cumsum(axis=1)"}, {SHAPE: f"{SHAPE}[:, ::-1].cumsum(axis=1)[:, ::-1]"}])
bins.mistake("transposed", "Your histograms are the columns of the result, not its rows.", "", 0.6, kind="shape", edit={SHAPE: f"{SHAPE}.T"})
bins.edge_case("border", "A value on the border of two bins does not go in the upper one alone.", "Check each < and <=.", 0.8, kind="loss", case=lambda rng: samples(rng, first=4), edit={BINS: f"({BINS} - 1e-9)"})
bins.edge_case("zero", "A value of 0 does not go in the first bin.", "Check each < and <=.", 0.8, kind="loss", case=lambda rng: samples(rng, first=0))
bins.edge_case("top", "A value equal to top does not go in the last bin.", "Its bin's number comes out one too high.", 0.8, aspect="top", case=lambda rng: samples(rng, first=8), edit={"num_bins - 1)": "num_bins)"})
bins.edge_case("empty_bins", "histograms fails when the last bins are empty.", "The result always has num_bins columns.", 0.8, case=lambda rng: (*samples(rng)[:2], 8, 16), edit={", minlength=len(values) * num_bins": ""})
# fmt: on
bins.no_loops(samples, rows=2, values=7)

exercise("histograms", "many histograms at once", bins.part(), see="section 3")


def squares(
    rng: Rng, maps: int = 2, size: int = 2, down: int = 2, across: int = 3
) -> tuple[Any, int]:
    return rng.permutation(maps * down * across * size**2).reshape(
        maps, down * size, across * size
    ) * 1.0, size


ORDER = "(0, 1, 3, 2, 4)"
cells = task(
    split_into_cells,
    lambda rng: [squares(rng, 1, 2, 2, 2), squares(rng, 2, 2, 2, 3), squares(rng, 3, 3, 4, 2)],
    prefix="cells_",
    helpers=(),
)
# fmt: off
cells.mistake("strips", "Your rows hold runs of entries in their old order, not squares.", "reshape never changes the order. Bring the two axes within a cell together first.", edit={f".transpose{ORDER}": ""})
cells.mistake("cells_by_column", "The cells are right, but they go down the columns, not in reading order.", "", 0.6, edit={ORDER: "(0, 3, 1, 2, 4)"})
cells.mistake("entries_by_column", "Within each cell the entries go down the columns, not in reading order.", "", 0.7, edit={ORDER: "(0, 1, 3, 4, 2)"})
cells.mistake("maps_interleaved", "The cells of different maps are mixed together.", "All the cells of map 0 come first.", 0.5, edit={ORDER: "(1, 3, 0, 2, 4)"})
cells.mistake("scattered", "Your rows hold entries from all over a map, not from one square.", "When an axis is split, the number of cells comes first, and the size of a cell second.", edit=[{"H // size, size, W // size, size": "size, H // size, size, W // size"}, {ORDER: "(0, 2, 4, 1, 3)"}])
cells.mistake("sides_swapped", "It works only when a map is square: its height and width are mixed up.", "", 0.5, edit=[{"H // size, size, W // size": "W // size, size, H // size"}, {"W // size, size)": "H // size, size)"}])
cells.mistake("axes_left", "The cells are right, but the result has more than two axes.", "It needs one row for each cell, whichever map that is from.", 0.7, kind="shape", edit=[{"(-1, size * size)": shape} for shape in ("(N, -1, size * size)", "(-1, size, size)", "(N, H // size, W // size, -1)", "(N, H // size, W // size, size, size)")])
# fmt: on
cells.no_loops(squares, maps=2, size=2)


def pictures(rng: Rng, images: int = 2, cell_size: int = 2, num_bins: int = 5) -> tuple[Any, ...]:
    """An odd number of bins keeps the 90 degrees of the last column off a border."""
    return draw(rng, images, 2 * cell_size, 3 * cell_size, 3), cell_size, num_bins


hog = task(
    hog_features,
    lambda rng: [pictures(rng, 2, 2, 3), pictures(rng, 3, 3, 9)],
    prefix="hog_",
    helpers=[image_gradients, strength_and_angle, split_into_cells, histograms],
)
# fmt: off
hog.mistake("not_divided", "The histograms are not divided by the number of pixels in a cell.", "", 0.6, edit={" / cell_size**2": ""}, omission=True)
hog.mistake("wrong_divisor", "The histograms are divided by something other than the number of pixels in a cell.", "A cell has cell_size rows and cell_size columns.", 0.6, edit=[{"cell_size**2": by} for by in ("cell_size", "64", "num_bins", "images[0, ..., 0].size")])
hog.mistake("unweighted", "Every pixel has the same weight, however weak its edge.", "", 0.5, edit={"angles, strengths, num": "angles, np.ones_like(angles), num"})
hog.mistake("roles_swapped", "The strengths choose the bins, and the angles are added up.", "It should be the other way round.", 0.5, edit={"(angles, strengths, num": "(strengths, angles, num"})
hog.mistake("top_wrong", "The bins run up to 360 degrees.", "Folded angles stop at 180.", 0.6, edit={"num_bins, 180": "num_bins, 360"})
hog.mistake("gradients_swapped", "gx and gy change places on their way to strength_and_angle.", "", 0.6, edit={"(to_grey(images))": "(to_grey(images))[::-1]"})
hog.mistake("grey_differs", "The brightness is not the one that to_grey gives.", "", 0.7, edit=[{"to_grey(images)": "images.mean(axis=3)"}, {"to_grey(images)": "images[..., 0]"}])
hog.mistake("row_for_each_cell", "The result does not have one row for each image.", "An image's histograms go side by side in its row.", 0.6, kind="shape", edit=[{".reshape(len(images), -1)": ""}, {"(len(images), -1)": "(len(images), -1, num_bins)"}])
hog.mistake("settings_ignored", "cell_size or num_bins is ignored.", "Use the arguments, not the notebook's 8 and 9.", 0.6, kind="shape", edit={"strengths, num_bins": "strengths, 9"})
# fmt: on
hog.no_loops(pictures, images=2, cell_size=2)

exercise("hog", "oriented gradients", cells.part(), hog.part(), see="section 4")


hue = task(
    hue_features,
    lambda rng: [(draw(rng, 2, 2, 4, 3), 4), (draw(rng, 3, 5, 4, 3), 25)],
    prefix="hue_",
    helpers=[histograms],
)
# fmt: off
hue.mistake("counts", "hue_features gives counts of pixels, not fractions.", "Each row should add up to 1.", 0.6, edit={" / hues.shape[1]": ""}, omission=True)
hue.mistake("wrong_divisor", "The counts are divided by something other than the number of pixels in one image.", "Each row should add up to 1.", 0.6, edit=[{"hues.shape[1]": by} for by in ("hues.size", "images[0].size", "1024", "len(images)", "num_bins", "images.shape[1]", "images.shape[1] ** 2")])
hue.mistake("top_wrong", "The bins do not run up to 360 degrees.", "Hues are not folded: opposite colours differ.", 0.6, edit=[{"num_bins, 360": f"num_bins, {top}"} for top in (180, 255)])
hue.mistake("weighted", "Each pixel is weighted by its hue.", "All pixels count alike.", 0.5, edit={"np.ones_like(hues)": "hues"})
# fmt: on
hue.no_loops(lambda rng, images, rows: (draw(rng, images, rows, 4, 3), 4), images=2, rows=3)

exercise("hue_histogram", "the hue histogram", hue.part(), see="section 5")


def tables(rng: Rng, rows: int = 3, columns: int = 2, constant: bool = False) -> tuple[Any, Any]:
    features, train_features = (
        rng.uniform(0, 9, (n, columns)).round(1) * (1 + np.arange(columns))
        for n in (rows, rows + 2)
    )
    train_features[:, 0] = 2 if constant else train_features[:, 0]
    return features, train_features


scaling = task(
    standardize, lambda rng: [tables(rng), tables(rng, 6, 4)], prefix="standardize_", helpers=()
)
# fmt: off
scaling.mistake("own_statistics", "The mean or the deviation is measured on features, not on train_features.", "Both are part of the model, so they come from the training images.", 0.4, edit=[{"train_features.mean": "features.mean"}, {"train_features.std": "features.std"}, {"train_features.mean(axis=0), train_": "features.mean(axis=0), "}])
scaling.mistake("wrong_table", "train_features is standardized, in place of features.", "", 0.4, edit={"(features - mean)": "(train_features - mean)"})
scaling.mistake("axis_missing", "One mean or deviation serves for all the columns.", "Each column needs its own. Which axis runs over the examples?", 0.4, edit=[{"(axis=0)": "()"}, {"mean(axis=0)": "mean()"}, {"std(axis=0)": "std()"}])
scaling.mistake("variance", "You divide by the variance.", "The standard deviation is its root.", 0.5, edit={".std(": ".var("})
scaling.mistake("sample_deviation", "Your deviation divides by M - 1.", "Use np.std as it comes.", 0.8, edit={"std(axis=0)": "std(axis=0, ddof=1)"})
scaling.mistake("not_centred", "The mean is not subtracted.", "", 0.4, edit={"(features - mean)": "features"}, omission=True)
scaling.mistake("brackets", "Only the mean is divided by the deviation.", "Python divides before it subtracts.", 0.5, edit={"(features - mean)": "features - mean"})
scaling.mistake("not_scaled", "Nothing is divided by the deviation.", "Only a deviation of 0 should be replaced by 1.", 0.4, edit={"1, deviation)": "1, 1)"})
scaling.edge_case("constant_column", "standardize fails for a column that never varies in training.", "Its deviation is 0. Divide that column by 1.", 0.7, kind="stability", case=lambda rng: tables(rng, constant=True), edit={"deviation == 0": "False"})
# fmt: on

exercise("standardize", "standardizing", scaling.part(), see="section 6")


# The final settings. The student's own features and network must work first.
def described(code: Code, pictures: Any, others: Any) -> list[np.ndarray]:
    raw = [code.extract_features(one) for one in (pictures, others)]
    return [np.asarray(code.standardize(one, raw[0]), np.float32) for one in raw]


@tuned(
    "feature_settings",
    "Final settings on features",
    cell="final_feature_settings",
    prepare=described,
    needs=[gradients, polar, bins, cells, hog, hue, scaling, two_init, two_loss],
    fields={"learning_rate": "rate", "reg": "size"},
    budget={},
    scale=(0.48, 0.58),
    stand_in_scale=(0.10, 0.12),
    shortcuts=NO_INPUT_GRADIENT,
)
def final_training(
    code: Code, X: Any, y: Any, seed: int, learning_rate: float, reg: float
) -> tuple[Any, list[float]]:
    net = code.module("classifiers.fc_net").TwoLayerNet(X.shape[1], 100, 10, 1e-2, reg)
    options = {
        "num_epochs": 6,
        "batch_size": 200,
        "falling_rate": True,
        "seed": seed,
        "verbose": False,
    }
    solver = code.module("solver").Solver(
        net, {"X_train": X, "y_train": y}, optim_config={"learning_rate": learning_rate}, **options
    )
    solver.train()
    return net.loss, solver.loss_history
