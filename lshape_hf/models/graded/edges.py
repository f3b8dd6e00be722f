"""Contexts at a word's edge, the widest first: any word, a like last letter, the same one, and so on."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from lshape_hf.models.exemplars.neighbours import numbered
from lshape_hf.models.exemplars.sounds import Sounds

_DEPTH = 16
_BEYOND = "\n"


class Matches(NamedTuple):
    """For each source and training word: how many letters they share, and the similarity of the next two."""

    depths: np.ndarray
    likeness: np.ndarray

    @classmethod
    def joined(cls, each: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*each, strict=True)))

    def of(self, words: np.ndarray) -> Matches:
        return Matches(self.depths.take(words, 1), self.likeness.take(words, 1))

    def backed_off(self, weights: np.ndarray, smoothing: float) -> np.ndarray:
        """Each word's say, when a context's estimate has the next wider one's as a prior of `smoothing` words."""
        depths, weights = self.depths.ravel(), np.broadcast_to(weights / len(self.depths), self.depths.shape)
        ending_here = np.bincount(depths, weights.ravel()).tolist()
        alike_next = np.bincount(depths, (weights * self.likeness).ravel()).tolist()
        left, deeper, in_class, in_context = 1.0, 0.0, list[float](), list[float]()
        for here, alike in zip(reversed(ending_here), reversed(alike_next), strict=True):
            for count, says in (deeper + alike, in_class), (deeper + here, in_context):
                says.append(left / (count + smoothing))
                left *= smoothing / (count + smoothing)
            deeper += here
        by_class = np.array(in_class[::-1])
        up_to = np.cumsum(by_class + in_context[::-1]) - by_class
        return (weights * (up_to[self.depths] + by_class[self.depths] * self.likeness)).sum(0)


class Edge:
    """Words read inward from one edge."""

    def __init__(self, words: Sequence[str], sounds: Sounds) -> None:
        letters, codes = numbered("".join(word[:_DEPTH].ljust(_DEPTH + 1, _BEYOND) for word in words))
        self._codes = np.ascontiguousarray(codes.reshape(-1, _DEPTH + 1).T)
        self._numbers = {letter: number for number, letter in enumerate(letters)}
        self._likeness = cache(lambda letter: np.array([sounds.similarity(letter, other) for other in letters]))

    def matches(self, word: str) -> Matches:
        words = np.arange(self._codes.shape[1])
        depths, likeness = np.zeros(len(words), np.intp), np.zeros(len(words))
        for depth, letter in enumerate(word[:_DEPTH] + _BEYOND):
            codes = self._codes[depth].take(words)
            likeness[words] = self._likeness(letter).take(codes)
            words = words[codes == self._numbers.get(letter, -1)]
            depths[words] = depth + 1
        return Matches(depths[None], likeness[None])
