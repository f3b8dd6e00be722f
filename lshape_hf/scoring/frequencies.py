"""How many tokens each item stands for."""

import logging
from collections.abc import Sequence

from lshape_hf.errors import InputError
from lshape_hf.paradigms.items import Item
from lshape_hf.tables.numbers import dots_may_group, read_frequency
from lshape_hf.tables.reader import column_key

logger = logging.getLogger(__name__)


def frequencies_of(items: Sequence[Item]) -> list[float] | None:
    """The column `frequency`. If it holds anything but plain numbers, a notice says so and only types are scored."""
    column = next((name for name in items[0].extra if column_key(name) == "frequency"), None)
    if column is None:
        return None
    texts = [item.extra.get(column, "") for item in items]
    refuse_dots = dots_may_group(texts)
    try:
        return [read_frequency(text, item.where, refuse_dots) for item, text in zip(items, texts, strict=True)]
    except InputError as error:
        logger.warning(f"{error}, so there is no accuracy by tokens")
        return None
