"""Weighted edit distances from many words to a whole word list at once."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np


class WordList:
    """Words as a tree of their endings, so that those that end alike share their work."""

    def __init__(self, words: Sequence[str], cost: Callable[[str, str], float], gap: float) -> None:
        self._gap, self._size = gap, len(words)
        letters = {letter: number for number, letter in enumerate(sorted(set("".join(words))))}
        self._letters, self._cost, self._costs = letters, cost, dict[str, np.ndarray]()
        self._levels = []
        numbers, nodes = list(range(len(words))), {"": 0}
        for depth in range(1, max(map(len, words), default=0) + 1):
            numbers, parents = [n for n in numbers if len(words[n]) >= depth], nodes
            nodes = {tail: node for node, tail in enumerate(dict.fromkeys(words[n][-depth:] for n in numbers))}
            whole = [n for n in numbers if len(words[n]) == depth]
            level = (
                [parents[t[1:]] for t in nodes],
                [letters[t[0]] for t in nodes],
                whole,
                [nodes[words[n]] for n in whole],
            )
            self._levels.append([np.array(column, np.intp) for column in level])

    def _substitutions(self, letter: str) -> np.ndarray:
        if letter not in self._costs:
            self._costs[letter] = np.array([self._cost(letter, other) for other in self._letters], np.float32)
        return self._costs[letter]

    def _equally_long(self, words: Sequence[str]) -> np.ndarray:
        # Each cell holds its distance less that of deleting and inserting everything, which makes gaps free.
        costs = np.array([[self._substitutions(letter) for letter in word[::-1]] for word in words]) - 2 * self._gap
        costs = np.ascontiguousarray(costs.transpose(1, 2, 0))
        length = len(costs)
        found = np.full((self._size, len(words)), length * self._gap, np.float32)
        table = np.zeros((length + 1, 1, len(words)), np.float32)
        for depth, (parents, letters, whole, nodes) in enumerate(self._levels, start=1):
            table = table.take(parents, 1)
            matched = costs.take(letters, 1)
            matched += table[:-1]
            np.minimum(table[1:], matched, out=table[1:])
            for row in range(1, length):
                np.minimum(table[row + 1], table[row], out=table[row + 1])
            found[whole] = table[-1, nodes] + (length + depth) * self._gap
        return found.T

    def distances(self, words: Sequence[str]) -> np.ndarray:
        """A row for each of these words, a column for each of the list's."""
        by_length = defaultdict(list)
        for number, word in enumerate(words):
            by_length[len(word)].append(number)
        found = np.zeros((len(words), self._size), np.float32)
        for length, numbers in by_length.items():
            for first in range(0, len(numbers) if length else 0, 16):  # What fits the processor's cache.
                batch = numbers[first : first + 16]
                found[batch] = self._equally_long([words[number] for number in batch])
        return found
