"""Put texts in an order in which each is like the one before."""

import re
import zlib
from collections import Counter
from collections.abc import Sequence

import numpy as np

_COLUMNS = 512  # words are hashed into these, so memory does not grow with the vocabulary
_RUN = 2000  # texts; each run is ordered by itself, so time stays linear in a larger class


def alike_together(texts: Sequence[str]) -> list[int]:
    """Indices: from the most typical text, always on to the nearest one that is left."""
    runs = range(0, len(texts), _RUN)
    return [start + index for start in runs for index in _chain(texts[start : start + _RUN])]


def _chain(texts: Sequence[str]) -> list[int]:
    vectors = _vectors(texts)
    likeness = vectors @ vectors.T
    order = [int(likeness.sum(axis=1).argmax())]
    taken = np.zeros(len(texts), np.float32)
    for _ in texts[1:]:
        taken[order[-1]] = -np.inf
        order.append(int((likeness[order[-1]] + taken).argmax()))
    return order


def _vectors(texts: Sequence[str]) -> np.ndarray:
    """Of unit length, with a rare word weighing more than a common one."""
    bags = [set(re.findall(r"\w+", text.casefold())) for text in texts]
    counts = Counter(word for bag in bags for word in bag)
    columns = {word: zlib.crc32(word.encode(errors="replace")) % _COLUMNS for word in counts}
    vectors = np.zeros((len(texts), _COLUMNS), np.float32)
    for row, bag in zip(vectors, bags):
        row[[columns[word] for word in bag if counts[word] > 1]] = 1
    vectors *= np.log((2 + len(texts)) / (1 + vectors.sum(axis=0)))
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
