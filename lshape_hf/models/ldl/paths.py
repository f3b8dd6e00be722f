"""Path finding: from trigrams with more or less support to the words that they can spell."""

from collections import Counter

import numpy as np

EDGE = "\n"
"""Marks both ends of a word. No form contains it."""
_START, _END = 0, 1


def _occurrences(letters: str, size: int) -> list[str]:
    padded = EDGE + letters + EDGE
    return [padded[index : index + size] for index in range(len(padded) - size + 1)]


def ngrams(letters: str, size: int) -> list[str]:
    """A word's distinct n-grams, edges included."""
    return list(dict.fromkeys(_occurrences(letters, size)))


def repeats(letters: str, size: int) -> list[tuple[str, int]]:
    """Each occurrence of an n-gram after its first, with its number."""
    counts = Counter(_occurrences(letters, size))
    return [(ngram, number) for ngram, count in counts.items() for number in range(1, count)]


def _steps(nodes: np.ndarray, gains: np.ndarray, link_cost: float) -> tuple[np.ndarray, np.ndarray]:
    """From each trigram to each (item, from, to): how many letters they share, and what the step earns."""
    before, after = nodes[:, :, None], nodes[:, None]
    by_two = (before[..., 1] == after[..., 0]) & (before[..., 2] == after[..., 1])
    overlaps = np.where(by_two, np.int8(2), (before[..., 2] == after[..., 0]).view(np.int8))
    earnings = gains[:, None] - np.float32(link_cost) * (2 - overlaps)
    opens, closes = nodes[..., 0] == ord(EDGE), nodes[..., 2] == ord(EDGE)
    opens[:, _END] = closes[:, _START] = False
    allowed = ~(opens[:, None] | closes[:, :, None])
    allowed[:, _START] = allowed[:, :, _END] = True
    allowed[:, _END] = allowed[:, :, _START] = allowed[:, _START, _END] = False
    earnings[~allowed] = -np.inf
    earnings[:, _END, _END] = 0
    return overlaps, earnings


def _spell(nodes: np.ndarray, overlaps: np.ndarray, paths: np.ndarray) -> np.ndarray:
    rows = np.arange(len(nodes))[:, None, None]
    codes = nodes[rows, paths[..., 1:]]
    is_new = np.arange(3) >= overlaps[rows, paths[..., :-1], paths[..., 1:]][..., None]
    kept = (is_new & (codes > 0) & (codes != ord(EDGE))).reshape(*paths.shape[:2], -1)
    lengths = kept.sum(-1)
    words = np.zeros((*lengths.shape, max(1, lengths.max())), np.uint32)
    words[np.arange(words.shape[-1]) < lengths[..., None]] = codes.reshape(kept.shape)[kept]
    return words.view(f"U{words.shape[-1]}")[..., 0]


def find_paths(cues: np.ndarray, gains: np.ndarray, link_cost: float, width: int) -> np.ndarray:
    """Beam search for the words (item, width) whose trigrams gain most; "" fills unused places.

    `cues` (item, cue) are trigrams, each usable once, so one that may recur stands several times in a row.
    A gain of minus infinity marks padding. Two that overlap by less than two letters are joined through one or two
    trigrams outside `cues`, at `link_cost` each.
    """
    count = len(cues)
    ends = np.broadcast_to(np.array([[0, 0, ord(EDGE)], [ord(EDGE), 0, 0]], np.uint32), (count, 2, 3))
    nodes = np.concatenate([ends, cues.astype("U3")[..., None].view(np.uint32)], 1)
    overlaps, earnings = _steps(nodes, np.pad(gains.astype(np.float32), ((0, 0), (2, 0))), link_cost)
    rows, size = np.arange(count)[:, None], nodes.shape[1]
    paths = np.full((count, width, 1), _START, np.int16)
    scores = np.full((count, width), -np.inf, np.float32)
    scores[:, 0] = 0
    used = np.zeros((count, width, size), bool)
    # Copies are used in order, or the beam would fill with the same word.
    is_copy = np.pad((cues[:, 1:] == cues[:, :-1]) & (cues[:, 1:] != ""), ((0, 0), (3, 0)))[:, None]
    has_copies = is_copy.any()
    while (np.isfinite(scores) & (paths[..., -1] != _END)).any():
        extended = earnings[rows, paths[..., -1]] + scores[..., None]
        extended[used | (is_copy & ~np.roll(used, 1, -1)) if has_copies else used] = -np.inf
        extended = extended.reshape(count, -1)
        best = np.argpartition(-extended, width - 1)[:, :width]
        parents, steps = np.divmod(best, size)
        scores, used = extended[rows, best], used[rows, parents]
        used[rows, np.arange(width), steps] = steps != _END
        paths = np.concatenate([paths[rows, parents], steps[..., None].astype(np.int16)], -1)
    return np.where(np.isfinite(scores), _spell(nodes, overlaps, paths), "")
