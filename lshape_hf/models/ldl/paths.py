"""Path finding: from trigrams with more or less support to the words that they can spell."""

from collections.abc import Iterable

import numpy as np

EDGE = "\n"
"""Marks both ends of a word. No form contains it."""
_START, _END = 0, 1
_AGAIN = "\t"


def ngrams(letters: str, size: int, counted: bool = False) -> list[str]:
    """A word's distinct n-grams, edges included. If `counted`, each repetition is a cue too, marked by tabs."""
    padded = EDGE + letters + EDGE
    occurrences = [padded[index : index + size] for index in range(len(padded) - size + 1)]
    distinct = list(dict.fromkeys(occurrences))
    if not counted or len(distinct) == len(occurrences):
        return distinct
    return [ngram + _AGAIN * number for ngram in distinct for number in range(occurrences.count(ngram))]


def trigrams_of(cues: Iterable[str]) -> np.ndarray:
    """The trigram that each cue stands for; "" for a shorter cue."""
    return np.array([ngram if len(ngram := cue.rstrip(_AGAIN)) == 3 else "" for cue in cues], "U3")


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


def _best(scores: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Take out each row's highest: their places and values. Ties go to the earlier, whatever the row's padding."""
    rows = np.arange(len(scores))
    places, values = np.empty((len(scores), width), int), np.empty((len(scores), width), scores.dtype)
    for rank in range(width):
        places[:, rank] = place = scores.argmax(1)
        values[:, rank], scores[rows, place] = scores[rows, place], -np.inf
    return places, values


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
        best, scores = _best(extended, width)
        parents, steps = np.divmod(best, size)
        used = used[rows, parents]
        used[rows, np.arange(width), steps] = steps != _END
        paths = np.concatenate([paths[rows, parents], steps[..., None].astype(np.int16)], -1)
    return np.where(np.isfinite(scores), _spell(nodes, overlaps, paths), "")


def supported_words(support: np.ndarray, names: np.ndarray, least: float, cost: float, width: int) -> np.ndarray:
    """`find_paths` through the trigrams (`names`) whose support (item, cue) is above `least`."""
    rows, columns = np.nonzero((support > least) & (names != ""))
    strengths = support[rows, columns]
    # By name, since the numbers of n-grams that training lacked depend on the other items.
    order = np.lexsort((-strengths, names[columns], rows))
    counts = np.bincount(rows, minlength=len(support))
    filled = np.arange(counts.max(initial=1)) < counts[:, None]
    shortlist, gains = np.full(filled.shape, "", "U3"), np.full(filled.shape, -np.inf)
    shortlist[filled], gains[filled] = names[columns[order]], strengths[order] - cost
    return find_paths(shortlist, gains, cost, width)
