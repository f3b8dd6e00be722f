"""What every kind of model answers. Scoring, the wug test, studies and reports know nothing else of models."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from typing import ClassVar, NamedTuple, Self, overload

from pydantic import TypeAdapter, ValidationError

from lshape_hf.errors import InputError
from lshape_hf.files import read_versioned, write_json
from lshape_hf.paradigms.cells import LEMMA, paradigm_order, resolve_cell
from lshape_hf.paradigms.forms import STRESS, clean_form, describe_symbol, segments
from lshape_hf.paradigms.items import Item, Source
from lshape_hf.paradigms.lexicons import read_typed_form

MANIFEST = "lshape.json"
CHECKPOINT_FORMAT = 1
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

    @classmethod
    def of(cls, items: Sequence[Item], lexicon: str | None = None, pattern: str = "L") -> Self:
        sources = set(chain.from_iterable(item.sources for item in items))
        forms = {source.form for source in sources} | {item.targets[0] for item in items}
        return cls(
            cells=paradigm_order({source.cell for source in sources} | {item.target_cell for item in items}),
            symbols=sorted({segment for form in forms for segment in segments(form)}),
            source_counts=sorted({len(item.sources) for item in items}),
            stressed=2 * sum(STRESS in form for form in forms) > len(forms),
            lexicon=lexicon,
            pattern=pattern,
        )

    def unseen_symbols(self, form: str) -> list[str]:
        return sorted(set(segments(form)).difference(self.symbols))

    def look_alike(self, symbol: str) -> str | None:
        """The known symbol that an unseen one was probably typed for."""
        twins = chain.from_iterable(sorted(group) for group in _LOOK_ALIKES if symbol in group)
        return next((twin for twin in twins if twin in self.symbols), None)


class Inflector(ABC):
    kind: ClassVar[str]
    """Names the class in a checkpoint's manifest."""
    copies_unseen_symbols = False
    reads_features = False
    """Whether it knows an unseen symbol by its sound."""
    stores_training_forms = False

    def __init__(self, exposure: Exposure) -> None:
        self.exposure = exposure
        self._notice = cache(logger.warning)  # Each is said once.

    @abstractmethod
    def predict(self, items: Sequence[Item], beams: int = 5, nbest: int = 1) -> list[list[Hypothesis]]:
        """For each item, in order, from one to `nbest` answers, the best first. Items must be readable."""

    @abstractmethod
    def score(self, items: Sequence[Item], candidates: Sequence[str]) -> list[float]:
        """The log-probability of each item's one candidate; minus infinity if it cannot be produced."""

    @abstractmethod
    def _save_weights(self, folder: Path) -> None: ...

    @classmethod
    @abstractmethod
    def from_folder(cls, folder: Path, exposure: Exposure) -> Self: ...

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._save_weights(folder)
        manifest = {"format": CHECKPOINT_FORMAT, "kind": self.kind, "exposure": asdict(self.exposure)}
        write_json(folder / MANIFEST, manifest)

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
        sources = tuple(
            Source(read_typed_form(clean_form(form), self.exposure.lexicon), resolve_cell(tag, cells))
            for tag, form in forms.items()
        )
        if not all(source.form for source in sources):
            raise InputError("a source form is empty")
        if len({source.cell for source in sources}) < len(sources):
            raise InputError(f"{' and '.join(forms)} name the same cell")
        return Item(sources, resolve_cell(to, cells))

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


def read_manifest(folder: Path) -> tuple[str, Exposure]:
    """A checkpoint's kind and exposure."""
    path = folder / MANIFEST
    manifest = read_versioned(path, CHECKPOINT_FORMAT)
    try:
        return str(manifest["kind"]), TypeAdapter(Exposure).validate_python(manifest["exposure"])
    except (KeyError, ValidationError) as error:
        raise InputError("is damaged (its kind or exposure is missing or faulty)", path) from error
