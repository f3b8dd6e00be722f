"""One character for each segment, so that the baselines' string operations never cut one in two."""

import unicodedata
from functools import lru_cache

from lshape_hf.models.inflector import Exposure
from lshape_hf.paradigms.segmentation import segments

_FIRST_PRIVATE_CODE = 0xF0000


class Alphabet:
    """The model's own segments have fixed codes, and others get theirs as they come. Format 1 used none."""

    def __init__(self, exposure: Exposure) -> None:
        self._codes: dict[str, str] = {}
        self._segments: dict[int, str] = {}
        self._is_used = exposure.format > 1
        self.encode = lru_cache(1 << 16)(self._encode)
        for symbol in exposure.symbols:
            self.encode(symbol)

    def _code(self, segment: str) -> str:
        if segment not in self._codes:
            self._codes[segment] = segment
            if len(unicodedata.normalize("NFD", segment)) > 1 or ord(segment) >= _FIRST_PRIVATE_CODE:
                code = _FIRST_PRIVATE_CODE + len(self._segments)
                self._codes[segment], self._segments[code] = chr(code), segment
        return self._codes[segment]

    def _encode(self, form: str) -> str:
        return "".join(map(self._code, segments(form))) if self._is_used else form

    def decode(self, text: str) -> str:
        return unicodedata.normalize("NFC", text.translate(self._segments)) if self._segments else text
