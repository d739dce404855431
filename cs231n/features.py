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
    raise NotImplementedError("To do: the image gradients")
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
    raise NotImplementedError("To do: strength and angle")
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
    raise NotImplementedError("To do: the histograms")
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def split_into_cells(maps: np.ndarray, size: int) -> np.ndarray:
    """Cut each map of (N, H, W) into squares of size x size. H and W are multiples of `size`.

    Return (number of squares, size * size), with one square in each row: first those of map 0,
    then those of map 1. Both the squares of a map and the entries of a square go in reading order.
    """
    N, H, W = maps.shape

    # TODO (the cells): Split the axes, bring a square's two together, and join them again.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    raise NotImplementedError("To do: the cells")
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def hog_features(images: np.ndarray, cell_size: int = 8, num_bins: int = 9) -> np.ndarray:
    """Return each image's histograms of oriented gradients, of shape (N, cells * num_bins).

    Each cell has a histogram of its pixels' angles, weighted by their strengths and divided by
    its number of pixels. An image's row holds its first cell's histogram, then its second's...
    """
    # TODO (the oriented-gradient histograms): Build them from the functions above.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    raise NotImplementedError("To do: the oriented-gradient histograms")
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
    raise NotImplementedError("To do: the hue histogram")
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****


def standardize(features: np.ndarray, train_features: np.ndarray) -> np.ndarray:
    """Return `features` (N, F), shifted and scaled by the columns of `train_features` (M, F).

    From each column take the training column's mean, then divide by its standard deviation, as
    `np.std` gives it. Where that is 0, divide by 1 instead.
    """
    # TODO (standardizing): Measure `train_features`, and apply what you find to `features`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    raise NotImplementedError("To do: standardizing")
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
