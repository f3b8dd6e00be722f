"""Configuration of the modular network."""

from typing import Any

from huggingface_hub.dataclasses import strict
from transformers import PreTrainedConfig

MODULAR_FORMAT = 1
PAD_ID, START_ID, END_ID, FIRST_SYMBOL_ID = range(4)
PRESENT, EDGE, FIRST_FEATURE = range(3)
"""The rows of a column: whether it holds anything, which word edge it is, then the phonological features."""
SCALE = 3.0
"""Features enter at ±3, where the matcher's sigmoids and the final tanh are nearly saturated."""


@strict
class ModularConfig(PreTrainedConfig):
    """Token ids run: padding, the two word edges, then `symbols`. Cell ids count along `cells`.

    Args:
        features: the names of the phonological features. Vowels are the symbols with `syl`.
        symbols: each phone with its plus features; its others are minus.
        base_cell: the cell of the forms that it inflects.
        discrete: each pass is read out as symbols, and the likelihood sums over alignments. Otherwise,
            as published, columns may be blends and are compared with the target place by place.
        replacing_places: an affix may stand in place of a part of the stem, which is not so as published.
        rules: what `lshape modular rules` prints. The network does not read it.
        listing: allomorphs and exceptions, which `lshape_hf.load` puts before the network's answer.
    """

    model_type = "lshape-modular"

    format: int = MODULAR_FORMAT
    features: list[str] | None = None
    symbols: dict[str, list[str]] | None = None
    base_cell: str = "LEMMA"
    cells: list[str] | None = None
    feature_overrides: dict[str, str] | None = None
    num_constraints: int = 20
    num_passes: int = 2
    max_affix_length: int = 10
    discrete: bool = True
    replacing_places: bool = True
    rules: list[str] | None = None
    listing: list[dict[str, Any]] | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format > MODULAR_FORMAT:
            raise ValueError(f"it has format {self.format}, which needs a newer lshape-hf")
        if self.symbols and "syl" not in (self.features or ()):
            raise ValueError("the features must include syl, which tells vowels from consonants")
        bundles = [frozenset(bundle) for bundle in (self.symbols or {}).values()]
        if len(set(bundles)) < len(bundles):
            raise ValueError("two symbols have the same features")
        super().__post_init__(**kwargs)

    def column(self, bundle: Any) -> list[float]:
        """The vector of a phone with these plus features."""
        return [1.0, 0.0, *(1.0 if name in bundle else -1.0 for name in self.features or ())]

    def table(self) -> list[list[float]]:
        """The vector of each token id."""
        blank = [0.0] * len(self.features or ())
        edges = [[0.0, 0.0, *blank], [1.0, 1.0, *blank], [1.0, -1.0, *blank]]
        return edges + [self.column(bundle) for bundle in (self.symbols or {}).values()]
