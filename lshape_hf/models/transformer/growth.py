"""Going on from a trained Transformer, with room for the symbols, cells and features of new data."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from lshape_hf.errors import InputError
from lshape_hf.models.inflector import Exposure, read_manifest
from lshape_hf.models.starts import Start
from lshape_hf.models.transformer.features import bit_names
from lshape_hf.models.transformer.inflector import TransformerInflector
from lshape_hf.models.transformer.network import LShapeTokenizer
from lshape_hf.models.transformer.recipe import Recipe
from lshape_hf.paradigms.cells import paradigm_order
from lshape_hf.paradigms.items import Item

_TAGS = "encoder.embeddings.tags.weight"


def _joined(old: Exposure, new: Exposure, forms: set[str]) -> Exposure:
    """New symbols come last, so the old keep their order. The old format stays, and so do its segments."""
    added = sorted({symbol for form in forms for symbol in old.unseen_symbols(form)})
    return replace(
        new,
        cells=paradigm_order({*old.cells, *new.cells}),
        symbols=[*old.symbols, *added],
        source_counts=sorted({*old.source_counts, *new.source_counts}),
        also_untied=sorted({*old.also_untied, *new.also_untied}),
        format=old.format,
    )


def _by_name(rows: Tensor, names: Sequence[str], wanted: Sequence[str], filler: Tensor) -> Tensor:
    known = dict(zip(names, rows, strict=True))
    return torch.stack([known.get(name, filler) for name in wanted])


def _tag_rows(old: TransformerInflector, new: TransformerInflector, recipe: Recipe, where: str) -> Tensor:
    """A new tag starts at the mean. A new bit starts at zero, since old cells may have it too."""
    before, after = old.model.encoder.embeddings, new.model.encoder.embeddings
    rows = before.tags.weight.detach()
    if not old.model.config.tag_features:
        return _by_name(rows, old.tokenizer.init_kwargs["tags"], new.tokenizer.init_kwargs["tags"], rows.mean(0))
    names, wanted = (
        bit_names(model.exposure.cells, recipe.tag_representation, recipe.feature_table) for model in (old, new)
    )
    if len(names) == len(rows):
        grown = _by_name(rows, names, wanted, torch.zeros_like(rows[0]))
        places = [new.exposure.cells.index(cell) for cell in old.exposure.cells]
        if torch.allclose(after.tag_features[places] @ grown, before.tag_features @ rows, atol=1e-5):
            return grown
    advice = "give the `feature_table` that it was trained with, and new properties for new features"
    raise InputError(f"would read its own cells otherwise than it did; {advice}", where)


def continued[Learner: TransformerInflector](
    learner: type[Learner], start: Start, items: Sequence[Item], exposure: Exposure, recipe: Recipe
) -> tuple[Learner, list[Item]]:
    """The grown model, and the items with their cells and segments spelt as it spells them."""
    start.files(*(name for name in learner.files if not name.endswith(".py")))
    # Without its lexicon, or another language's forms would be taken for that one's spelling.
    old = learner.from_folder(start.folder, replace(read_manifest(start.folder)[1], lexicon=None))
    old.model.cpu()
    items = old.in_own_notation(items)
    forms = {form for item in items for form in (item.targets[0], *(source.form for source in item.sources))}
    exposure = _joined(old.exposure, Exposure.of(items, exposure.lexicon, exposure.pattern), forms)
    new = learner.untrained(exposure, max(len(exposure.segments(form)) for form in forms), **recipe.network_options())
    generation = new.model.generation_config
    generation.max_length = max(generation.max_length, old.model.generation_config.max_length)

    # The features of an old tag must keep their order. A tokenizer of format 1 leaves them as the tag has them.
    order, settings = old.tokenizer.init_kwargs["feature_order"], new.tokenizer.init_kwargs
    order = [*dict.fromkeys([*order, *settings["feature_order"]])] if order else []
    new.tokenizer = LShapeTokenizer(**settings | {"feature_order": order})

    old.model.resize_token_embeddings(old.model.config.vocab_size + len(exposure.symbols) - len(old.exposure.symbols))
    new.model.load_state_dict(old.model.state_dict() | {_TAGS: _tag_rows(old, new, recipe, start.name)})
    return new, items
