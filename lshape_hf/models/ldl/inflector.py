"""Linear discriminative learning (Baayen, Chuang, Shafaei-Bajestan and Blevins 2019), for unseen verbs.

Comprehension maps a form's n-grams c to a meaning cF, and production a meaning s to n-gram support sG.
We depart from the paper in learning each new verb from its sources; `docs/baselines.md` has the details.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from lshape_hf.errors import InputError
from lshape_hf.models.accounts import CardFacts, CardText
from lshape_hf.models.alphabet import Alphabet
from lshape_hf.models.inflector import Exposure, Hypothesis, Inflector
from lshape_hf.models.ldl.paths import find_paths, ngrams, repeats
from lshape_hf.models.options import Factor, Options
from lshape_hf.models.stored import read_options, read_stored, write_stored
from lshape_hf.models.stress import Places, bearers_in, letters_of, stress_places, with_stress
from lshape_hf.models.training import Training, timed_fit
from lshape_hf.paradigms.cells import features_of
from lshape_hf.paradigms.items import Item, paradigms_of

INVENTORY_FILE, MAPS_FILE = "ldl.json", "ldl.safetensors"
CUE_SIZES = (2, 3)
_BATCH = 128

Repeats = dict[tuple[str, int], float]
"""The support for each occurrence of an n-gram after its first."""


class LdlOptions(Options):
    """The last three defaults were chosen on dev verbs."""

    dimensions: Annotated[int, Field(ge=1, le=10_000)] = 256
    """Of a lexeme's random meaning."""
    paths: Annotated[int, Field(ge=1, le=1000)] = 24
    """The width of the search for words."""
    ridge: Annotated[Factor, Field(gt=0)] = 1.0
    """How strongly comprehension is drawn towards zero."""
    min_support: Factor = 0.05
    """A trigram with no more support than this starts no path."""
    feature_length: Annotated[Factor, Field(gt=0)] = 0.35
    """Of a feature's or cell's vector, where a lexeme's is 1."""
    cue_cost: Factor = 0.6
    """The support above which an n-gram adds to a word's score."""
    analysis_weight: Factor = 30.0
    """What it counts that a word is understood as it was meant."""


@dataclass(frozen=True)
class Inventory:
    cues: list[str]
    cells: list[str]
    stress: list[Places]
    """Each cell's commonest."""
    bearers: str


def _cue_matrix(words: Sequence[str], cues: dict[str, int]) -> sparse.csr_array:
    """Which n-grams (word, cue) each word has. New ones are added to `cues`."""
    rows = [[cues.setdefault(cue, len(cues)) for size in CUE_SIZES for cue in ngrams(word, size)] for word in words]
    columns = [column for row in rows for column in row]
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(words), len(cues)))


def _cell_meanings(cells: Sequence[str], options: LdlOptions) -> np.ndarray:
    """The sum of a vector for each feature and one for the whole bundle, all orthogonal, after the lexeme's."""
    parts = [[*features_of(cell), f"<{cell}>"] for cell in cells]
    dimensions = {name: index for index, name in enumerate(sorted(set().union(*parts)), options.dimensions)}
    meanings = np.zeros((len(cells), options.dimensions + len(dimensions)), np.float32)
    for meaning, names in zip(meanings, parts, strict=True):
        meaning[[dimensions[name] for name in names]] = options.feature_length
    return meanings


def _comprehension(forms: sparse.csr_array, meanings: np.ndarray, ridge: float) -> np.ndarray:
    """Ridge regression by conjugate gradients, which never builds a dense cue × cue table."""
    gram = (forms.T @ forms + ridge * sparse.eye_array(forms.shape[1], dtype=np.float32)).tocsr()
    wanted, diagonal = forms.T @ meanings, gram.diagonal()[:, None]
    shape = (wanted.size, wanted.size)
    system = LinearOperator(shape, lambda flat: gram @ flat.reshape(wanted.shape), dtype=np.float32)
    scaling = LinearOperator(shape, lambda flat: flat.reshape(wanted.shape) / diagonal, dtype=np.float32)
    return cg(system, wanted.ravel(), rtol=1e-3, M=scaling)[0].reshape(wanted.shape)


def _production(forms: sparse.csr_array, meanings: np.ndarray) -> np.ndarray:
    # Only enough ridge to make the system regular, since cells' vectors are sums of features'.
    gram = (meanings.T @ meanings).astype(float) + 1e-2 * np.eye(meanings.shape[1])
    return np.linalg.solve(gram, (forms.T @ meanings).T).astype(np.float32)


def _support_of_repeats(word: str, supported: Repeats) -> float:
    return sum(supported.get(repeat, 0.0) for size in CUE_SIZES for repeat in repeats(word, size))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


class LdlInflector(Inflector):
    """Linear discriminative learning, which maps n-grams to meanings and back."""

    kind = "ldl"
    Options = LdlOptions
    files = (INVENTORY_FILE, MAPS_FILE)
    seconds_needed = classmethod(timed_fit)

    def __init__(
        self,
        inventory: Inventory,
        comprehension: np.ndarray,
        production: np.ndarray,
        exposure: Exposure,
        options: LdlOptions,
    ) -> None:
        """`comprehension` is (cue, meaning) and `production` is (meaning, cue)."""
        super().__init__(exposure)
        self.inventory, self.comprehension, self.production = inventory, comprehension, production
        self.options = options
        # Production spells out a training verb from its lexeme's vector. A built-in lexicon's verbs are no secret.
        self.stores_training_forms = exposure.lexicon is None
        self._alphabet = Alphabet(exposure)
        self._cues = {cue: index for index, cue in enumerate(inventory.cues)}
        self._cells = {cell: index for index, cell in enumerate(inventory.cells)}
        self._cell_meanings = _cell_meanings(inventory.cells, options)
        self._cell_support = self._cell_meanings @ production

    @classmethod
    def fit(cls, training: Training) -> Self:
        """Each form of each verb counts once: the end state of learning does not depend on frequency."""
        exposure, options = training.exposure, training.options
        paradigms = [paradigm for _, paradigm in sorted(paradigms_of(training.items).items())]
        alphabet = Alphabet(exposure)
        events = [
            (verb, cell, alphabet.encode(forms[0]))
            for verb, paradigm in enumerate(paradigms)
            for cell, forms in sorted(paradigm.items())
        ]
        bearers = bearers_in(form for _, _, form in events)
        stress: dict[str, Counter[Places]] = defaultdict(Counter)
        for _, cell, form in events:
            stress[cell][stress_places(form, bearers, from_end=True)] += 1
        cells = {cell: index for index, cell in enumerate(sorted(stress))}
        lexemes = _unit(np.random.default_rng(0).standard_normal((len(paradigms), options.dimensions)))
        meanings = _cell_meanings(list(cells), options)[[cells[cell] for _, cell, _ in events]]
        meanings[:, : options.dimensions] = lexemes[[verb for verb, _, _ in events]]
        cues: dict[str, int] = {}
        forms = _cue_matrix([letters_of(form) for _, _, form in events], cues)
        usual = [stress[cell].most_common(1)[0][0] for cell in cells]
        inventory = Inventory(list(cues), list(cells), usual, bearers)
        return cls(
            inventory, _comprehension(forms, meanings, options.ridge), _production(forms, meanings), exposure, options
        )

    def _letters(self, form: str) -> str:
        return letters_of(self._alphabet.encode(form))

    def _repeats(self, item: Item) -> Repeats:
        """Cues are present or absent, which would shorten `bananat`. Sources that repeat a trigram support more."""
        words = [self._letters(form) for form, _ in item.sources]
        if self.exposure.format == 1 or all(len(ngrams(word, 3)) == len(word) for word in words):
            return {}
        counts = Counter(repeat for word in words for size in CUE_SIZES for repeat in repeats(word, size))
        return {repeat: count / len(words) for repeat, count in counts.items()}

    def _understand(self, forms: sparse.csr_array) -> np.ndarray:
        """An n-gram that training never showed means nothing."""
        return forms[:, : len(self._cues)] @ self.comprehension

    def _intend(self, items: Sequence[Item], cues: dict[str, int]) -> tuple[np.ndarray, np.ndarray]:
        """The meaning (item, meaning) of the wanted form, and its support (item, cue).

        The verb means what its sources are understood to mean, less their cells. Production is corrected by
        its error on those sources, which leaves their own n-grams, shifted by the difference of the cells.
        """
        sources = [source for item in items for source in item.sources]
        counts = np.array([len(item.sources) for item in items])
        weights = np.repeat(1 / counts, counts).astype(np.float32)
        mean = sparse.csr_array((weights, np.arange(len(sources)), np.cumsum([0, *counts])))
        forms = mean @ _cue_matrix([self._letters(form) for form, _ in sources], cues)
        cells = sparse.eye_array(len(self._cells), format="csr", dtype=np.float32)
        shift = cells[[self._cells[item.target_cell] for item in items]]
        shift -= mean @ cells[[self._cells[cell] for _, cell in sources]]
        support = forms.toarray()
        support[:, : len(self._cues)] += shift @ self._cell_support
        return self._understand(forms) + shift @ self._cell_meanings, support

    def _judge(self, words: np.ndarray, meanings: np.ndarray, support: np.ndarray, cues: dict[str, int]) -> np.ndarray:
        """Synthesis by analysis of words (item, word): their support, and how near they come in meaning."""
        distinct, numbers = np.unique(words, return_inverse=True)
        forms = _cue_matrix(distinct.tolist(), dict(cues))
        nearness = np.einsum("iwm,im->iw", _unit(self._understand(forms))[numbers], _unit(meanings))
        found = forms[:, : support.shape[1]][numbers.ravel()].tocoo()
        supported = np.bincount(found.row, support[found.row // words.shape[1], found.col], words.size)
        costs = self.options.cue_cost * len(CUE_SIZES) * np.strings.str_len(words)
        return supported.reshape(words.shape) - costs + self.options.analysis_weight * nearness

    def _candidates(
        self, items: Sequence[Item], support: np.ndarray, cues: dict[str, int], repeated: Sequence[Repeats]
    ) -> np.ndarray:
        """The best paths (item, word). The first source stands in for those that are lacking."""
        names = np.array(list(cues))
        rows, columns = np.nonzero((support > self.options.min_support) & (np.strings.str_len(names) == 3))
        strengths = support[rows, columns]
        if copies := [
            (row, cues[cue], share)
            for row, found in enumerate(repeated)
            for (cue, _), share in found.items()
            if len(cue) == 3
        ]:
            rows, columns, strengths = map(
                np.append, (rows, columns, strengths), zip(*copies, strict=True), strict=True
            )
            order = np.lexsort((-strengths, columns, rows))
            rows, columns, strengths = rows[order], columns[order], strengths[order]
        counts = np.bincount(rows, minlength=len(items))
        filled = np.arange(counts.max(initial=1)) < counts[:, None]
        shortlist, gains = np.full(filled.shape, "", "U3"), np.full(filled.shape, -np.inf)
        shortlist[filled] = names[columns]
        gains[filled] = strengths - self.options.cue_cost
        words = find_paths(shortlist, gains, self.options.cue_cost, self.options.paths)
        return np.where(words == "", [[self._letters(item.sources[0].form)] for item in items], words)

    def _answers(
        self, items: Sequence[Item], asked: Sequence[str] | None = None
    ) -> Iterator[tuple[dict[str, float], float]]:
        """For each item the log-probability of each word found, and that of the word `asked` about."""
        for start in range(0, len(items), _BATCH):
            batch, cues = items[start : start + _BATCH], dict(self._cues)
            meanings, support = self._intend(batch, cues)
            repeated = [*map(self._repeats, batch)]
            words = self._candidates(batch, support, cues, repeated)
            if asked is not None:
                words = np.column_stack([words, [*map(self._letters, asked[start : start + _BATCH])]])
            scores = self._judge(words, meanings, support, cues)
            for index, supported in enumerate(repeated):
                if supported:
                    scores[index] += [_support_of_repeats(word, supported) for word in words[index].tolist()]
            for row, row_scores in zip(words.tolist(), scores.tolist(), strict=True):
                found = dict(zip(row[: self.options.paths], row_scores, strict=False))
                total = float(np.logaddexp.reduce([*found.values()]))
                yield {word: score - total for word, score in found.items()}, row_scores[-1] - total

    def _stressed(self, word: str, cell: str) -> str:
        places = self.inventory.stress[self._cells[cell]]
        return self._alphabet.decode(with_stress(word, places, self.inventory.bearers))

    def predict(self, items: Sequence[Item], beams: int = 5, nbest: int = 1) -> list[list[Hypothesis]]:
        """The search always keeps `paths` paths, so `beams` has no effect."""
        return [
            [
                Hypothesis(self._stressed(word, item.target_cell), found[word])
                for word in sorted(found, key=lambda word: (-found[word], self._alphabet.decode(word)))[:nbest]
            ]
            for item, (found, _) in zip(items, self._answers(items), strict=True)
        ]

    def score(self, items: Sequence[Item], candidates: Sequence[str]) -> list[float]:
        """Any word is judged as the paths are, and on their scale; its stress is ignored."""
        return [min(0.0, score) for _, score in self._answers(items, candidates)]

    def to_folder(self, folder: Path) -> None:
        write_stored(folder / INVENTORY_FILE, asdict(self.inventory), self.options)
        maps = {"comprehension": self.comprehension, "production": self.production}
        (folder / MAPS_FILE).write_bytes(save({name: np.ascontiguousarray(m) for name, m in maps.items()}))

    @classmethod
    def from_folder(cls, folder: Path, exposure: Exposure) -> Self:
        inventory = read_stored(folder / INVENTORY_FILE, Inventory)
        options = read_options(folder / INVENTORY_FILE, LdlOptions)
        try:
            maps = load_file(folder / MAPS_FILE)
            comprehension, production = maps["comprehension"], maps["production"]
        except (OSError, KeyError, SafetensorError) as error:
            raise InputError(f"cannot be loaded ({error})", folder / MAPS_FILE) from error
        if not (np.isfinite(comprehension).all() and np.isfinite(production).all()):
            raise InputError("is damaged (some weights are not numbers)", folder / MAPS_FILE)
        shape = len(set(inventory.cues)), _cell_meanings(inventory.cells, options).shape[1]
        fits = comprehension.shape == production.shape[::-1] == shape
        if not (fits and len(inventory.stress) == len(inventory.cells) and {*exposure.cells} <= {*inventory.cells}):
            raise InputError("the maps, cues and cells are not of one model", folder)
        return cls(inventory, comprehension, production, exposure, options)

    def card_text(self, facts: CardFacts) -> CardText:
        return CardText(
            ["The model is after Baayen, Chuang, Shafaei-Bajestan and Blevins (2019), *The discriminative lexicon*."],
            stored="Most training verbs can be recovered from the weights.",
        )
