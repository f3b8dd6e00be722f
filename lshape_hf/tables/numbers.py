"""Frequencies as tables have them."""

import re
from collections.abc import Collection

from lshape_hf.errors import InputError

_PLAIN = re.compile(r"(\d{1,18}(\.\d*)?|\.\d+)([eE][+-]?\d{1,2})?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")


def dots_may_group(texts: Collection[str]) -> bool:
    """Among whole numbers, 1.200 may well be twelve hundred."""
    dotted = [text for text in texts if "." in text]
    return bool(dotted) and any(map(str.isdecimal, texts)) and all(map(_THOUSANDS.fullmatch, dotted))


def read_frequency(text: str, where: str, refuse_dots: bool = False) -> float:
    if not _PLAIN.fullmatch(text) or (refuse_dots and "." in text):
        raise InputError(f"the frequency {text!r} is not a plain number such as 1200 or 0.5", where)
    return float(text)
