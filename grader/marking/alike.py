"""Put texts in an order in which each is much like the one before."""

import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse


def in_order(texts: Sequence[str]) -> list[int]:
    """Return the texts' indices: the most typical first, then always the nearest that is left."""
    words: dict[str, int] = {}
    rows, columns = [], []
    for row, text in enumerate(texts):
        for word in sorted(set(re.findall(r"\w+", text.lower()))):
            rows.append(row)
            columns.append(words.setdefault(word, len(words)))
    if not words:
        return list(range(len(texts)))

    # A rare word says more than a common one. Each row has length 1, so a product is a cosine.
    weights = np.log(1 + len(texts) / np.bincount(columns))[columns]
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    vectors = sparse.csr_array((weights, (rows, columns)), (len(texts), len(words)))
    likeness = (vectors @ vectors.T).toarray()

    order = [int(likeness.sum(axis=0).argmax())]
    while len(order) < len(texts):
        likeness[:, order[-1]] = -1
        order.append(int(likeness[order[-1]].argmax()))
    return order
