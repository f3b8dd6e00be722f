"""How well one cell of a paradigm predicts another: conditional entropy, after Ackerman and Malouf (2013)."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from itertools import combinations

import numpy as np
import pandas as pd

from lshape_hf.paradigms.forms import difference
from lshape_hf.paradigms.lexicons.lexicon import Lexicon

MAX_CELLS = 100
_MIN_LEXEMES = 2


def _exponents(lexicon: Lexicon, cells: list[str]) -> np.ndarray:
    """A number (lexeme, cell) for each affix with its change to the lexeme's commonest stem; -1 for no form."""
    numbers: dict[str, dict[Hashable, int]] = defaultdict(dict)
    table = np.full((len(lexicon.paradigms), len(cells)), -1, np.int64)
    for row, (lemma, read) in zip(table, lexicon.readings.items(), strict=True):
        stems = lexicon.stems(lemma)
        counts = Counter(stems.values())
        usual = max(counts, key=counts.__getitem__, default="")
        changes = {stem: difference(usual, stem) for stem in counts}
        row[:] = [
            numbers[cell].setdefault((read[cell].affix, changes[stems[cell]]), len(numbers[cell]))
            if cell in read
            else -1
            for cell in cells
        ]
    return table


def _entropy(values: np.ndarray, weights: np.ndarray) -> float:
    shares = np.bincount(np.unique(values, return_inverse=True)[1], weights) / weights.sum()
    return float(-(shares * np.log2(shares)).sum())


def conditional_entropies(lexicon: Lexicon) -> pd.DataFrame:
    """H(column | row) in bits, each lexeme with both cells counting once. Of a large paradigm, the fullest cells."""
    filled = Counter(cell for paradigm in lexicon.paradigms.values() for cell in paradigm)
    kept = set(sorted(lexicon.cells, key=lambda cell: -filled[cell])[:MAX_CELLS])
    cells = [cell for cell in lexicon.cells if cell in kept]
    classes, sizes = np.unique(_exponents(lexicon, cells), axis=0, return_counts=True)
    bits = np.full((len(cells), len(cells)), np.nan)
    np.fill_diagonal(bits, 0)
    for one, other in combinations(range(len(cells)), 2):
        both = (classes[:, one] >= 0) & (classes[:, other] >= 0)
        first, second, weights = classes[both, one], classes[both, other], sizes[both]
        if weights.sum() >= _MIN_LEXEMES:
            joint = _entropy(first * (second.max() + 1) + second, weights)
            bits[one, other], bits[other, one] = joint - _entropy(first, weights), joint - _entropy(second, weights)
    return pd.DataFrame(bits.clip(0), index=cells, columns=cells)
