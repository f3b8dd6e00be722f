"""Forms as n-grams, meanings as sums of vectors, and the linear maps between the two."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, cg

from lshape_hf.models.ldl.options import LdlOptions
from lshape_hf.models.ldl.paths import ngrams
from lshape_hf.paradigms.cells import features_of

CUE_SIZES = (2, 3)
_MOST_DENSE_CUES = 8000


def cue_matrix(words: Sequence[str], cues: dict[str, int], counted: bool = True) -> sparse.csr_array:
    """Which n-grams (word, cue) each word has. New ones are added to `cues`."""
    rows = [
        [cues.setdefault(cue, len(cues)) for size in CUE_SIZES for cue in ngrams(word, size, counted)] for word in words
    ]
    columns = [column for row in rows for column in row]
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(words), len(cues)))


def cell_meanings(cells: Sequence[str], options: LdlOptions) -> np.ndarray:
    """The sum of a vector for each feature and one for the whole bundle, all orthogonal, after the lexeme's."""
    parts = [[*features_of(cell), f"<{cell}>"] for cell in cells]
    dimensions = {name: index for index, name in enumerate(sorted(set().union(*parts)), options.dimensions)}
    meanings = np.zeros((len(cells), options.dimensions + len(dimensions)), np.float32)
    for meaning, names in zip(meanings, parts, strict=True):
        meaning[[dimensions[name] for name in names]] = options.feature_length
    return meanings


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def ridge_regression(inputs: sparse.csr_array, outputs: np.ndarray | sparse.csr_array, ridge: float) -> np.ndarray:
    """Exact where a dense input × input table is small and well conditioned, and else by conjugate gradients."""
    gram = (inputs.T @ inputs + ridge * sparse.eye_array(inputs.shape[1], dtype=np.float32)).tocsr()
    wanted = inputs.T @ outputs
    wanted, diagonal = wanted.toarray() if sparse.issparse(wanted) else wanted, gram.diagonal()[:, None]
    if len(wanted) <= _MOST_DENSE_CUES:
        with suppress(linalg.LinAlgError):
            return np.ascontiguousarray(
                linalg.cho_solve(linalg.cho_factor(gram.toarray("F"), overwrite_a=True), wanted)
            )
    shape = (wanted.size, wanted.size)
    system = LinearOperator(shape, lambda flat: gram @ flat.reshape(wanted.shape), dtype=np.float32)
    scaling = LinearOperator(shape, lambda flat: flat.reshape(wanted.shape) / diagonal, dtype=np.float32)
    return cg(system, wanted.ravel(), rtol=1e-3, M=scaling)[0].reshape(wanted.shape)


def production_map(forms: sparse.csr_array, meanings: np.ndarray) -> np.ndarray:
    # Only enough ridge to make the system regular, since cells' vectors are sums of features'.
    gram = (meanings.T @ meanings).astype(float) + 1e-2 * np.eye(meanings.shape[1])
    return np.linalg.solve(gram, (forms.T @ meanings).T).astype(np.float32)
