"""The step from one cell to another as a linear map of the source, so that it can differ between verbs."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Self

import numpy as np
from scipy import sparse

from lshape_hf.models.ldl.maps import ridge_regression

_MOST_PREDICTORS = 400
_LEAST_WEIGHT = 0.005
ARRAYS = ("form_cues", "form_starts", "form_verbs", "form_cells")


class Shifts:
    """A map for each pair of cells, fitted when it is first needed: a large paradigm has too many to store."""

    def __init__(self, forms: sparse.csr_array, verbs: np.ndarray, cells: np.ndarray, ridge: float) -> None:
        """The training forms (form, cue), with each one's verb and cell."""
        self._forms, self._verbs, self._cells, self._ridge = forms, verbs, cells, ridge
        self._in_cell = lru_cache(None)(lambda cell: np.flatnonzero(cells == cell))
        self._map = lru_cache(1 << 13)(self._fit)
        self._joined = lru_cache(1)(self._join)

    def arrays(self) -> dict[str, np.ndarray]:
        parts = self._forms.indices, self._forms.indptr, self._verbs, self._cells
        return {name: part.astype(np.int32) for name, part in zip(ARRAYS, parts, strict=True)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], cue_count: int, ridge: float) -> Self:
        cues, starts, verbs, cells = (arrays[name] for name in ARRAYS)
        forms = sparse.csr_array((np.ones(len(cues), np.float32), cues, starts), (len(verbs), cue_count))
        forms.check_format()
        return cls(forms, verbs, cells.reshape(verbs.shape), ridge)

    def _fit(self, source: int, target: int) -> tuple[np.ndarray, sparse.csr_array]:
        """The predictors, and the weights (predictor and intercept, cue and one more).

        Only n-grams that some verb loses on the way predict, which leaves out the stems that never change.
        The last column predicts a constant 1: it says how far the map can stand in for the constant shift.
        """
        rows = self._in_cell(source), self._in_cell(target)
        _, first, second = np.intersect1d(self._verbs[rows[0]], self._verbs[rows[1]], return_indices=True)
        before = self._forms[rows[0][first]]
        change = self._forms[rows[1][second]] - before
        lost, counts = np.unique(change.indices[change.data < 0], return_counts=True)
        predictors = np.sort(lost[np.argsort(-counts, kind="stable")[:_MOST_PREDICTORS]])
        outputs = _with_ones(change)
        changed = np.unique(outputs.indices)
        weights = ridge_regression(_with_ones(before[:, predictors]), outputs[:, changed], self._ridge)
        row, column = np.nonzero(np.abs(weights) > _LEAST_WEIGHT)
        shape = len(weights), outputs.shape[1]
        return predictors, sparse.csr_array((weights[row, column], (row, changed[column])), shape)

    def _join(self, pairs: tuple[tuple[int, int], ...]) -> tuple[np.ndarray, sparse.csr_array]:
        """These pairs' maps, one below the other. A row's key is its pair's number and its cue, in rising order."""
        maps, width = [self._map(*pair) for pair in pairs], self._forms.shape[1] + 1
        keys = [number * width + np.append(cues.astype(int), width - 1) for number, (cues, _) in enumerate(maps)]
        return np.concatenate(keys), sparse.vstack([weights for _, weights in maps], "csr")

    def __call__(self, forms: sparse.csr_array, pairs: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
        """For forms (form, cue) and their (source, target) cells: the change, and the share left to the constant."""
        distinct, numbers = np.unique(pairs, axis=0, return_inverse=True)
        keys, weights = self._joined(tuple(map(tuple, distinct.tolist())))
        # One product serves all pairs: each form has its predictors at the rows of its own pair's map.
        inputs = _with_ones(forms).tocoo()
        wanted = numbers[inputs.row] * inputs.shape[1] + inputs.col
        places = np.searchsorted(keys, wanted)
        known = keys[places] == wanted
        placed = sparse.csr_array((inputs.data[known], (inputs.row[known], places[known])), (len(pairs), len(keys)))
        outputs = placed @ weights
        return outputs[:, :-1], 1 - outputs[:, [-1]].toarray()[:, 0]


def _with_ones(matrix: sparse.csr_array) -> sparse.csr_array:
    ends, (height, width) = matrix.indptr[1:], matrix.shape
    parts = np.insert(matrix.data, ends, 1), np.insert(matrix.indices, ends, width), matrix.indptr + range(height + 1)
    return sparse.csr_array(parts, (height, width + 1))
