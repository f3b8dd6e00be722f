"""Linear discriminative learning (Baayen, Chuang, Shafaei-Bajestan and Blevins 2019), for unseen verbs.

Comprehension maps a form's n-grams c to a meaning cF, and production a meaning s to n-gram support sG.
We depart from the paper in learning each new verb from its sources; `docs/baselines.md` has the details.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from math import inf, lcm
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from scipy import sparse
from scipy.special import logsumexp

from lshape_hf.errors import InputError
from lshape_hf.models.accounts import CardFacts, CardText
from lshape_hf.models.alphabet import Alphabet
from lshape_hf.models.inflector import Exposure, Hypothesis, Inflector
from lshape_hf.models.ldl.maps import CUE_SIZES, cell_meanings, cue_matrix, production_map, ridge_regression, unit
from lshape_hf.models.ldl.options import FORMER_OPTIONS, LdlOptions
from lshape_hf.models.ldl.paths import supported_words, trigrams_of
from lshape_hf.models.ldl.shifts import Shifts
from lshape_hf.models.stored import read_options, read_stored, write_stored
from lshape_hf.models.stress import Places, bearers_in, letters_of, stress_places, with_stress
from lshape_hf.models.training import Training, timed_fit
from lshape_hf.paradigms.items import Item, Source, paradigms_of

INVENTORY_FILE, MAPS_FILE = "ldl.json", "ldl.safetensors"
_BLOCK = 256

Prompt = tuple[tuple[Source, ...], str]
"""The sources from which one search starts, and its target cell."""


class _Intentions(NamedTuple):
    """Each has a row a prompt."""

    forms: sparse.csr_array
    """The mean n-grams of the sources."""
    steps: sparse.csr_array
    """The target cell less the mean of the sources' cells."""
    support: sparse.csr_array
    """For the target's n-grams, short of the constant shift."""
    constant_steps: sparse.csr_array
    """As much of `steps` as no map has taken over."""


@dataclass(frozen=True)
class Inventory:
    cues: list[str]
    cells: list[str]
    stress: list[Places]
    """Each cell's commonest."""
    bearers: str


def _blocks(numbers: list[list[int]]) -> Iterator[slice]:
    """Stretches of items whose prompts are few enough for dense tables."""
    start, met = 0, set[int]()
    for index, prompts in enumerate(numbers):
        if len(met) >= _BLOCK:
            yield slice(start, index)
            start, met = index, set()
        met.update(prompts)
    yield slice(start, None)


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
        shifts: Shifts | None,
        exposure: Exposure,
        options: LdlOptions,
    ) -> None:
        """`comprehension` is (cue, meaning) and `production` is (meaning, cue)."""
        super().__init__(exposure)
        self.inventory, self.comprehension, self.production = inventory, comprehension, production
        self.shifts, self.options = shifts, options
        # Production spells out a training verb from its lexeme's vector. A built-in lexicon's verbs are no secret.
        self.stores_training_forms = exposure.lexicon is None
        self._alphabet = Alphabet(exposure)
        self._cues = {cue: index for index, cue in enumerate(inventory.cues)}
        self._cells = {cell: index for index, cell in enumerate(inventory.cells)}
        self._cell_meanings = cell_meanings(inventory.cells, options)
        self._cell_support = self._cell_meanings @ production
        self._stressed = lru_cache(1 << 16)(self._stress)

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
        lexemes = unit(np.random.default_rng(0).standard_normal((len(paradigms), options.dimensions)))
        its_verbs, its_cells = np.array([(verb, cells[cell]) for verb, cell, _ in events]).T
        meanings = cell_meanings(list(cells), options)[its_cells]
        meanings[:, : options.dimensions] = lexemes[its_verbs]
        cues: dict[str, int] = {}
        forms = cue_matrix([letters_of(form) for _, _, form in events], cues)
        usual = [stress[cell].most_common(1)[0][0] for cell in cells]
        inventory = Inventory(list(cues), list(cells), usual, bearers)
        maps = ridge_regression(forms, meanings, options.ridge), production_map(forms, meanings)
        shifts = Shifts(forms, its_verbs, its_cells, options.ridge) if options.shift == "mapped" else None
        return cls(inventory, *maps, shifts, exposure, options)

    def _letters(self, form: str) -> str:
        return letters_of(self._alphabet.encode(form))

    def _prompts(self, item: Item, count: int) -> Sequence[Prompt]:
        """A shift that is mapped has one source. Its search then serves every item with that source and target."""
        if not self.shifts:
            return [(item.sources, item.target_cell)]
        return [((source,), item.target_cell) for source in item.sources] * (count // len(item.sources))

    def _cue_matrix(self, words: Sequence[str], cues: dict[str, int]) -> sparse.csr_array:
        return cue_matrix(words, cues, counted=self.exposure.format > 1)

    def _understand(self, forms: sparse.csr_array) -> np.ndarray:
        """An n-gram that training never showed means nothing."""
        return (forms[:, : len(self._cues)] @ self.comprehension).astype(float)

    def _intend(self, prompts: Sequence[Prompt], cues: dict[str, int]) -> _Intentions:
        """Production is corrected by its error on the sources. That leaves their n-grams, shifted to the target."""
        sources: dict[Source, int] = {}
        columns = [sources.setdefault(source, len(sources)) for given, _ in prompts for source in given]
        counts = np.array([len(given) for given, _ in prompts])
        mean = sparse.csr_array((np.repeat(1 / counts, counts).astype(np.float32), columns, np.cumsum([0, *counts])))
        forms = mean @ self._cue_matrix([self._letters(form) for form, _ in sources], cues)
        starts, targets = [self._cells[cell] for _, cell in sources], [self._cells[cell] for _, cell in prompts]
        cells = sparse.eye_array(len(self._cells), format="csr", dtype=np.float32)
        steps = cells[targets] - mean @ cells[starts]
        if not self.shifts:
            return _Intentions(forms, steps, forms, steps)
        change, left = self.shifts(forms[:, : len(self._cues)], np.column_stack([np.take(starts, columns), targets]))
        change.resize(forms.shape)
        return _Intentions(forms, steps, forms + change, (steps * left[:, None]).tocsr())

    def _answers(
        self, items: Sequence[Item], asked: Sequence[str] | None = None
    ) -> Iterator[tuple[list[str], np.ndarray, np.ndarray]]:
        """Block by block: words, each item's as numbers (item, word), and their log-probabilities.

        A word that is `asked` about comes last, and has no share in the total.
        """
        if not items:
            return
        distinct: dict[Prompt, int] = {}
        count = lcm(*{len(item.sources) for item in items})
        numbers = [[distinct.setdefault(each, len(distinct)) for each in self._prompts(item, count)] for item in items]
        prompts, cues, options = [*distinct], dict(self._cues), self.options
        intended = self._intend(prompts, cues)
        trigrams = trigrams_of(cues)
        for block in _blocks(numbers):
            rows, own = np.unique(numbers[block], return_inverse=True)
            support = intended.support[rows].toarray()
            support[:, : len(self._cues)] += intended.constant_steps[rows] @ self._cell_support
            paths = supported_words(support, trigrams, options.min_support, options.cue_cost, options.paths)
            # The first source stands in for the paths that are lacking.
            paths = np.where(paths == "", [[self._letters(prompts[row][0][0].form)] for row in rows], paths)
            others = [*map(self._letters, asked[block])] if asked is not None else []
            words = sorted({*paths.ravel().tolist(), *others}, key=self._alphabet.decode)
            place = {word: index for index, word in enumerate(words)}
            found = np.array([[place[word] for word in row] for row in paths.tolist()])[own].reshape(len(own), -1)
            found.sort()
            is_repeated = np.diff(found, prepend=-1) == 0
            if others:
                found = np.column_stack([found, [place[word] for word in others]])

            forms = self._cue_matrix(words, dict(cues))
            costs = options.cue_cost * len(CUE_SIZES) * np.array([*map(len, words)])
            gains = forms[:, : len(cues)] @ support.T - costs[:, None]
            # Synthesis by analysis: the verb means what its sources are understood to mean, in the target's cell.
            directions = unit(self._understand(forms))
            meanings = self._understand(intended.forms[rows]) + intended.steps[rows] @ self._cell_meanings
            pairs = found[:, :, None], own[:, None]
            products = (meanings @ meanings.T)[own[:, :, None], own[:, None]].mean((1, 2))
            nearness = (directions @ meanings.T)[pairs].mean(-1) / np.sqrt(products.clip(1e-18))[:, None]
            scores = gains[pairs].mean(-1) + options.analysis_weight * nearness
            searched = scores[:, : is_repeated.shape[1]]
            searched[is_repeated] = -np.inf
            yield words, found, scores - logsumexp(searched, 1, keepdims=True)

    def _stress(self, word: str, cell: str) -> str:
        places = self.inventory.stress[self._cells[cell]]
        return self._alphabet.decode(with_stress(word, places, self.inventory.bearers))

    def predict(self, items: Sequence[Item], beams: int = 5, nbest: int = 1) -> list[list[Hypothesis]]:
        """The search always keeps `paths` paths, so `beams` has no effect."""
        answers, cells = [], (item.target_cell for item in items)
        for words, found, scores in self._answers(items):
            # Words with the same n-grams tie, but for rounding.
            best = np.argsort(-scores.round(4), kind="stable")[:, :nbest]
            found, scores = (np.take_along_axis(table, best, 1) for table in (found, scores))
            ranked = found.tolist(), np.minimum.accumulate(scores, 1).tolist()
            answers += [
                [
                    Hypothesis(self._stressed(words[number], cell), score)
                    for number, score in zip(its_numbers, its_scores, strict=True)
                    if score > -inf
                ]
                for its_numbers, its_scores, cell in zip(*ranked, cells, strict=False)
            ]
        return answers

    def score(self, items: Sequence[Item], candidates: Sequence[str]) -> list[float]:
        """Any word is judged as the paths are, and on their scale; its stress is ignored."""
        return [min(0.0, score) for *_, scores in self._answers(items, candidates) for score in scores[:, -1].tolist()]

    def to_folder(self, folder: Path) -> None:
        write_stored(folder / INVENTORY_FILE, asdict(self.inventory), self.options)
        maps = {"comprehension": self.comprehension, "production": self.production}
        maps |= self.shifts.arrays() if self.shifts else {}
        (folder / MAPS_FILE).write_bytes(save({name: np.ascontiguousarray(m) for name, m in maps.items()}))

    @classmethod
    def from_folder(cls, folder: Path, exposure: Exposure) -> Self:
        inventory = read_stored(folder / INVENTORY_FILE, Inventory)
        options = read_options(folder / INVENTORY_FILE, LdlOptions)
        if "shift" not in options.model_fields_set:
            options = LdlOptions(**{**FORMER_OPTIONS, **options.model_dump(exclude_unset=True)})
        try:
            maps = load_file(folder / MAPS_FILE)
            comprehension, production = maps["comprehension"], maps["production"]
            is_mapped = options.shift == "mapped"
            shifts = Shifts.from_arrays(maps, len(comprehension), options.ridge) if is_mapped else None
        except (OSError, KeyError, ValueError, SafetensorError) as error:
            raise InputError(f"cannot be loaded ({error})", folder / MAPS_FILE) from error
        if not (np.isfinite(comprehension).all() and np.isfinite(production).all()):
            raise InputError("is damaged (some weights are not numbers)", folder / MAPS_FILE)
        shape = len(set(inventory.cues)), cell_meanings(inventory.cells, options).shape[1]
        fits = comprehension.shape == production.shape[::-1] == shape
        if not (fits and len(inventory.stress) == len(inventory.cells) and {*exposure.cells} <= {*inventory.cells}):
            raise InputError("the maps, cues and cells are not of one model", folder)
        return cls(inventory, comprehension, production, shifts, exposure, options)

    def card_text(self, facts: CardFacts) -> CardText:
        return CardText(
            ["The model is after Baayen, Chuang, Shafaei-Bajestan and Blevins (2019), *The discriminative lexicon*."],
            stored="Most training verbs can be recovered from the weights.",
        )
