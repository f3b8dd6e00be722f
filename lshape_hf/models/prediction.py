"""Adding a model's predictions to items."""

import logging
from collections.abc import Iterable, Iterator
from itertools import batched

from lshape_hf.errors import InputError
from lshape_hf.models.inflector import Inflector
from lshape_hf.paradigms.items import Item

# Enough items to sort into batches without padding, and few enough that memory stays flat.
_CHUNK = 8192
logger = logging.getLogger(__name__)


def _questions(items: Iterable[Item]) -> list[Item]:
    """Without the target, shape and stem that a file may have beside them, so that no learner can read its answer."""
    return [Item(item.sources, item.target_cell, where=item.where) for item in items]


def with_predictions(inflector: Inflector, items: Iterable[Item], beams: int = 5) -> list[Item]:
    """For scoring: an item that the model cannot read gets an empty prediction, and so counts as wrong."""
    predicted = []
    for given in batched(items, _CHUNK, strict=False):
        chunk = inflector.in_own_notation(given)
        obstacles = inflector.obstacles(chunk)
        readable = [item for item, obstacle in zip(chunk, obstacles, strict=True) if not obstacle]
        inflector.mention_unwritable(readable)
        answers = iter(inflector.predict(_questions(readable), beams))
        for item, obstacle in zip(chunk, obstacles, strict=True):
            predicted.append(item._replace(prediction="" if obstacle else next(answers)[0].form))
    return predicted


def stream_predictions(
    inflector: Inflector, items: Iterable[Item], beams: int = 5, nbest: int | None = None
) -> Iterator[Item]:
    """The items in order. With `nbest`, each is repeated for its answers, with `rank` and `log_probability`."""
    if nbest and nbest > beams:
        raise InputError(f"--nbest ({nbest}) cannot exceed --beams ({beams})")
    empty = []
    for given in batched(items, -(-_CHUNK // (nbest or 1)), strict=False):
        chunk = inflector.in_own_notation(given)
        inflector.require_readable(chunk)
        inflector.mention_unwritable(chunk)
        for item, answers in zip(chunk, inflector.predict(_questions(chunk), beams, nbest or 1), strict=True):
            if not answers[0].form:
                empty.append(item.where)
            for rank, (form, log_probability) in enumerate(answers, start=1):
                ranking = {"rank": str(rank), "log_probability": f"{log_probability:.6f}"} if nbest else {}
                yield item._replace(prediction=form, extra={**item.extra, **ranking})
    if empty:
        logger.warning(f"{empty[0]}: items for which the model wrote nothing: {len(empty):,}")
