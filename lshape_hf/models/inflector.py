"""The protocol of a learner. Scoring, the wug test, studies, reports and cards know nothing else of models."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property, partial
from itertools import chain, permutations
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self, overload

from pydantic import TypeAdapter, ValidationError

from lshape_hf.errors import InputError
from lshape_hf.files import read_versioned, write_json
from lshape_hf.models.accounts import CardFacts, CardText, Explanation
from lshape_hf.models.options import Options, Variant
from lshape_hf.paradigms.cells import LEMMA, paradigm_order, resolve_cell, respell_cell
from lshape_hf.paradigms.form_columns import is_spaced, unspaced_form
from lshape_hf.paradigms.forms import STRESS, clean_form, describe_symbol
from lshape_hf.paradigms.items import Item, Source
from lshape_hf.paradigms.lexicons import read_typed_forms
from lshape_hf.paradigms.lexicons.notations import Notation, notation_of
from lshape_hf.paradigms.segmentation import TIE, KnownSegments, Splitter, marked_letters, segments, untied
lazy from lshape_hf.models.starts import Start
lazy from lshape_hf.models.training import Training

MANIFEST = "lshape.json"
CHECKPOINT_FORMAT = 2
_LOOK_ALIKES = ({"g", "ɡ"}, {"'", "’", "ˈ"}, {":", "ː"})
logger = logging.getLogger(__name__)


class Hypothesis(NamedTuple):
    form: str
    log_probability: float


@dataclass(frozen=True)
class Exposure:
    """What a model met in training, short of the forms themselves."""

    cells: list[str]
    symbols: list[str]
    source_counts: list[int]
    stressed: bool
    lexicon: str | None = None
    """The built-in lexicon, if the items came from one; it decides how typed forms are read."""
    pattern: str = "L"
    also_untied: list[str] = field(default_factory=list)
    """The symbols with a tie bar whose letters also came without one: there `t͡s` and `ts` differ."""
    sounds: dict[str, str] = field(default_factory=dict)
    """The features that the lexicon gives its sounds, as `phones.bundle_of` takes them."""
    format: int = CHECKPOINT_FORMAT
    """The checkpoint's. Format 1 has other segments."""

    @classmethod
    def of(cls, items: Sequence[Item], lexicon: str | None = None, pattern: str = "L") -> Self:
        sources = set(chain.from_iterable(item.sources for item in items))
        forms = {source.form for source in sources} | {item.targets[0] for item in items}
        symbols = sorted({segment for form in forms for segment in segments(form)})
        text = "\n".join(forms)
        return cls(
            cells=paradigm_order({source.cell for source in sources} | {item.target_cell for item in items}),
            symbols=symbols,
            source_counts=sorted({len(item.sources) for item in items}),
            stressed=2 * sum(STRESS in form for form in forms) > len(forms),
            lexicon=lexicon,
            pattern=pattern,
            also_untied=[symbol for symbol in symbols if untied(symbol) != symbol and untied(symbol) in text],
        )

    @property
    def segments(self) -> Splitter:
        return segments if self.format > 1 else marked_letters

    @property
    def notation(self) -> Notation | None:
        return notation_of(self.lexicon, self.symbols)

    @cached_property
    def _known(self) -> KnownSegments:
        return KnownSegments(set(self.symbols).difference(self.also_untied) if self.format > 1 else ())

    def respeller(self, forms: Iterable[str]) -> Callable[[str], str]:
        """Knows a segment with its modifiers in another order and, if these forms have no tie bars, without its own."""
        return partial(self._known.respell, joins=not any(TIE in form for form in forms))

    def unseen_symbols(self, form: str) -> list[str]:
        return sorted(set(self.segments(form)).difference(self.symbols))

    def look_alike(self, symbol: str) -> str | None:
        """The known symbol that an unseen one was probably typed for."""
        twins = (symbol.replace(*pair) for group in _LOOK_ALIKES for pair in permutations(sorted(group), 2))
        return next((twin for twin in twins if twin in self.symbols), None)


class Inflector(ABC):
    """A learner: `fit`, and `answer` or `predict`, are all that it needs. `docs/extending.md` has the rest."""

    kind: ClassVar[str]
    """Names the class in the registry and in a checkpoint; by default its own name."""
    Options: ClassVar[type[Options]] = Options
    variants: ClassVar[Mapping[str, Variant]] = frozendict()
    """Its names for `--variant`, if it has others than its kind."""
    trial_options: ClassVar[Mapping[str, Any]] = frozendict()
    """Options with which it fits in a second or two, for the conformance checks."""
    usual_data: ClassVar[Mapping[str, Any]] = frozendict()
    """The data options for a run that names none, if the built-in lexicon does not suit it."""
    uses_dev: ClassVar[bool] = False
    """Whether it chooses anything on dev items. If not, no training item is held out from it."""
    preload: ClassVar[Sequence[str]] = ()
    """Slow modules, which a study imports once for all its runs."""
    files: ClassVar[Sequence[str]] = ()
    """The names of the files that `to_folder` writes and that may be published."""
    rating: ClassVar[str] = "log-probability"
    """What `rate` gives."""
    stores_training_forms = True
    """Whether its files give training forms away, so that publishing them needs consent."""
    unpublishable: str | None = None
    """Why nobody else could use its files, if that is so."""
    copies_unseen_symbols = True
    reads_features = False
    """Whether it knows an unseen symbol by its sound."""
    facts: Mapping[str, Any] = frozendict()
    """What `fit` wants kept in the run's record, such as `parameters`."""

    def __init_subclass__(cls) -> None:
        cls.kind = vars(cls).get("kind", cls.__name__)

    def __init__(self, exposure: Exposure) -> None:
        self.exposure = exposure
        self._notice = cache(logger.warning)  # Each is said once.

    @classmethod
    @abstractmethod
    def fit(cls, training: Training) -> Self:
        """Learn from `training.items`. The same options and seed must give the same model."""

    def answer(self, item: Item) -> str:
        """The form that an item asks for."""
        raise self._lacking("give answers", "answer")

    def predict(self, items: Sequence[Item], beams: int = 5, nbest: int = 1) -> list[list[Hypothesis]]:
        """For each item, in order, from one to `nbest` answers, the best first. Items must be readable."""
        forms = [self.answer(item) for item in items]
        scores = self.score(items, forms) if self.can_score else [0.0] * len(forms)
        return [[Hypothesis(*pair)] for pair in zip(forms, scores, strict=True)]

    def score(self, items: Sequence[Item], candidates: Sequence[str]) -> list[float]:
        """The log-probability of each item's one candidate; minus infinity if it cannot be produced."""
        raise self._lacking("score candidates", "score")

    def rate(self, items: Sequence[Item], candidates: Sequence[str]) -> list[float]:
        """Its one prediction of how well speakers like each candidate, on the scale that `rating` names."""
        return self.score(items, candidates)

    def explanations(self, item: Item, answers: int) -> list[Explanation]:
        """At most so many of the best answers, each with what lies behind it."""
        raise self._lacking("explain its answers", "explanations")

    def to_folder(self, folder: Path) -> None:
        """Write what `from_folder` needs."""
        raise self._lacking("be saved", "to_folder")

    @classmethod
    def from_folder(cls, folder: Path, exposure: Exposure) -> Self:
        raise cls._lacking("be opened again after training", "from_folder", folder)

    @classmethod
    def usual_preset(cls, items: Sequence[Item]) -> str | None:
        return None

    @classmethod
    def variant_for(cls, start: Start) -> str | None:
        """The variant that goes on from this model, for `--init-from` without `--variant`; None if it has none."""
        return None

    @classmethod
    def seconds_needed(cls, training: Training, test: Sequence[Item]) -> float | None:
        """A quick estimate of a run's time, for a study's dry run."""
        return None

    def own_metrics(self, train: Sequence[Item], test: Sequence[Item]) -> dict[str, Any]:
        """Measures of its own, for `metrics.json`."""
        return {}

    def card_text(self, facts: CardFacts) -> CardText:
        return CardText()

    @classmethod
    def defines(cls, method: str) -> bool:
        return method in {name for base in cls.__mro__ if base is not Inflector for name in vars(base)}

    @classmethod
    def _lacking(cls, ability: str, method: str, where: object = "") -> InputError:
        return InputError(f"a model of the kind {cls.kind} cannot {ability}: its class has no method {method}", where)

    @property
    def can_score(self) -> bool:
        return self.defines("score")

    def save(self, folder: Path) -> None:
        """A learner that cannot be saved still leaves its manifest, so that opening the folder can say why not."""
        folder.mkdir(parents=True, exist_ok=True)
        if self.defines("to_folder"):
            self.to_folder(folder)
        exposure = asdict(self.exposure)
        manifest = {"format": exposure.pop("format"), "kind": self.kind, "exposure": exposure}
        write_json(folder / MANIFEST, manifest)

    def typed_forms(self, texts: Collection[str]) -> list[str]:
        """Forms that come without a file. Too few to judge by, they are spaced only for a model that knows no space."""
        spaced = " " not in self.exposure.symbols and is_spaced(texts)
        return [clean_form(unspaced_form(text) if spaced else text) for text in texts]

    def in_own_notation(self, items: Sequence[Item], announce: bool = True) -> list[Item]:
        """The items with forms and cells written as in training. A built-in lexicon's spelling is transcribed."""
        forms = {form for item in items for form in (*(source.form for source in item.sources), *item.targets)}
        respell = self.exposure.respeller(forms)
        read = dict(zip(forms, map(respell, read_typed_forms(forms, self.exposure.lexicon)), strict=True))
        if (changed := [form for form in forms if read[form] != form]) and announce:
            first = min(changed)
            self._notice(f"forms read in the model's notation, such as {read[first]} for {first}: {len(changed):,}")
        tags = {source.cell for item in items for source in item.sources} | {item.target_cell for item in items}
        cells = {tag: tag and respell_cell(tag, self.exposure.cells) for tag in tags}
        if not changed and all(tag == cell for tag, cell in cells.items()):
            return list(items)
        return [
            item._replace(
                sources=tuple(Source(read[form], cells[cell]) for form, cell in item.sources),
                target_cell=cells[item.target_cell],
                targets=tuple(read[form] for form in item.targets),
            )
            for item in items
        ]

    def cell_obstacle(self, cell: str) -> str | None:
        return None if cell in self.exposure.cells else f"the model never saw the tag {cell}"

    def form_obstacle(self, form: str) -> str | None:
        for symbol in self.exposure.unseen_symbols(form):
            unseen = f"the model never saw the symbol {describe_symbol(symbol)} of {form!r}"
            if twin := self.exposure.look_alike(symbol):
                return f"{unseen}; it knows {describe_symbol(twin)}"
            if not self.copies_unseen_symbols:
                return unseen
        return None

    def obstacles(self, items: Iterable[Item]) -> list[str | None]:
        """For each item, why the model cannot read it, or None."""
        of_form, of_cell = cache(self.form_obstacle), cache(self.cell_obstacle)
        counts = self.exposure.source_counts

        def obstacle(item: Item) -> str | None:
            if len(item.sources) not in counts:
                return f"the model takes {' or '.join(map(str, counts))} source forms, not {len(item.sources)}"
            for form, cell in item.sources:
                if found := of_form(form) or of_cell(cell):
                    return found
            return of_cell(item.target_cell)

        return [obstacle(item) for item in items]

    def mention_unwritable(self, items: Sequence[Item]) -> None:
        """Say how many of these readable items have no target that the model could write."""
        of_form, unseen = cache(self.form_obstacle), cache(self.exposure.unseen_symbols)

        def obstacle(target: str, item: Item) -> str | None:
            for symbol in unseen(target):
                if not any(symbol in unseen(form) for form, _ in item.sources):
                    return f"the model never saw the symbol {describe_symbol(symbol)} of {target!r}"
            return of_form(target)

        if found := [item for item in items if item.targets and all(obstacle(form, item) for form in item.targets)]:
            cause = InputError(str(obstacle(found[0].targets[0], found[0])), found[0].where)
            self._notice(f"targets that the model cannot write: {len(found):,} of {len(items):,} ({cause})")

    def require_readable(self, items: Sequence[Item]) -> None:
        for item, obstacle in zip(items, self.obstacles(items), strict=True):
            if obstacle:
                raise InputError(obstacle, item.where)
        forms = {source.form for item in items for source in item.sources}
        unseen = {symbol for form in forms for symbol in self.exposure.unseen_symbols(form)}
        if unseen and not self.reads_features:
            self._notice(
                f"the model never saw {', '.join(map(describe_symbol, sorted(unseen)[:5]))}; it can only copy them"
            )
        if self.exposure.stressed and forms and not any(STRESS in form for form in forms):
            self._notice(f"the model learned forms with the stress mark {describe_symbol(STRESS)}, which these lack")

    def item(self, forms: Mapping[str, str], to: str) -> Item:
        """An item from typed forms (cell → form), which may be in a built-in lexicon's ordinary spelling."""
        if not isinstance(forms, Mapping):
            raise InputError("give the forms as a mapping from cell to form, such as {'1SG.IND': 'pongo'}")
        cells = self.exposure.cells
        typed = zip(self.typed_forms(forms.values()), forms, strict=True)
        sources = tuple(Source(form, resolve_cell(tag, cells)) for form, tag in typed)
        if not all(source.form for source in sources):
            raise InputError("a source form is empty")
        if len({source.cell for source in sources}) < len(sources):
            raise InputError(f"{' and '.join(forms)} name the same cell")
        return self.in_own_notation([Item(sources, resolve_cell(to, cells))], announce=False)[0]

    @overload
    def inflect(self, forms: Mapping[str, str], to: str) -> str: ...
    @overload
    def inflect(self, forms: Mapping[str, str], to: None = None) -> dict[str, str]: ...
    def inflect(self, forms: Mapping[str, str], to: str | None = None) -> str | dict[str, str]:
        """The form in cell `to` or, without it, the whole paradigm. A given form is returned as given."""
        wanted = [to] if to else [cell for cell in self.exposure.cells if cell != LEMMA]
        items = [self.item(forms, cell) for cell in wanted]
        self.require_readable(items)
        given = {cell: form for form, cell in items[0].sources}
        paradigm = {
            item.target_cell: given.get(item.target_cell, answers[0].form)
            for item, answers in zip(items, self.predict(items), strict=True)
        }
        return paradigm[items[0].target_cell] if to else paradigm

    def explain(self, forms: Mapping[str, str], to: str, answers: int = 3) -> list[Explanation]:
        """The best answers to `inflect(forms, to)`, each with the training words or rules behind it."""
        item = self.item(forms, to)
        self.require_readable([item])
        return self.explanations(item, answers)


def exposure_in(manifest: Mapping[str, Any]) -> Exposure:
    return TypeAdapter(Exposure).validate_python({**manifest["exposure"], "format": manifest.get("format", 1)})


def read_manifest(folder: Path) -> tuple[str, Exposure]:
    """A checkpoint's kind and exposure."""
    path = folder / MANIFEST
    manifest = read_versioned(path, CHECKPOINT_FORMAT)
    try:
        return str(manifest["kind"]), exposure_in(manifest)
    except (KeyError, TypeError, ValidationError) as error:
        raise InputError("is damaged (its kind or exposure is missing or faulty)", path) from error
