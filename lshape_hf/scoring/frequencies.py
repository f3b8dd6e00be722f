"""How many tokens each item stands for."""

import logging
import re
from collections.abc import Sequence

from lshape_hf.paradigms.items import Item
from lshape_hf.tables.reader import column_key

_PLAIN = re.compile(r"(\d{1,18}(\.\d*)?|\.\d+)([eE][+-]?\d{1,2})?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")

logger = logging.getLogger(__name__)


def frequencies_of(items: Sequence[Item]) -> list[float] | None:
    """The column `frequency`. If it holds anything but plain numbers, a notice says so and only types are scored."""
    column = next((name for name in items[0].extra if column_key(name) == "frequency"), None)
    if column is None:
        return None
    texts = [item.extra.get(column, "") for item in items]
    # Among whole numbers, 1.200 may well be twelve hundred.
    dots_may_group = any(map(str.isdecimal, texts)) and all(_THOUSANDS.fullmatch(t) for t in texts if "." in t)
    for item, text in zip(items, texts, strict=True):
        if not _PLAIN.fullmatch(text) or (dots_may_group and "." in text):
            cause = f"the frequency {text!r} is not a plain number such as 1200 or 0.5"
            logger.warning(f"{item.where}: {cause}, so there is no accuracy by tokens")
            return None
    return list(map(float, texts))
