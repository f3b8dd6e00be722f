"""The forms in a file's rows: whether a column has spaces between segments, and a word on what was changed."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice

from lshape_hf.errors import InputError
from lshape_hf.paradigms.cells import tag_likeness
from lshape_hf.paradigms.forms import INVISIBLE, STRESS_MARKS, normalised
from lshape_hf.paradigms.segmentation import TIE, TONES, KnownSegments, join_segments, segments, tied, untied

_SAMPLE_ROWS = 1000
_MAX_TOKEN_LETTERS = 3
_MIN_SINGLE_SHARE, _MAX_WORD_SHARE = 0.6, 0.02
_WORD_GAPS = {"_": " ", "\\s": " ", "\\#": "#"}
_ANY_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_MAX_FIELD_LENGTH = 10_000
_SUSPECT = re.compile("[;=\n\ufffdÂ-ð]")
_ANSWERS = ("prediction", "response")
"""These may be anything, and are then simply wrong."""
logger = logging.getLogger(__name__)


def _is_misdecoded(text: str) -> bool:
    """`aÃ±o` is *año* in UTF-8, read as Windows-1252."""
    with suppress(UnicodeError):
        return text.encode("cp1252").decode() != text
    return False


def _damage(text: str) -> str | None:
    """Why this cannot be what its writer meant for a form."""
    if "\ufffd" in text or _is_misdecoded(text):
        return "was garbled by a wrong encoding; open the original as UTF-8 and save it again"
    if "\n" in text:
        return "has a line break; write several valid forms as a/b"
    if (";" in text or "=" in text) and tag_likeness(text) > 0.5:
        return "is a tag, but stands among the forms; give every row the same order of columns"
    return None


def _size(token: str) -> int:
    return sum(segment[0] not in STRESS_MARKS + TONES + "\\" for segment in segments(token))


def is_spaced(texts: Iterable[str]) -> bool:
    """Whether spaces part segments (`p ˈ o n ɡ o`) and not words (`me pongo`), judging by all of these texts."""
    rows = [normalised(text[:_MAX_FIELD_LENGTH]).split() for text in texts]
    tokens = [token for row in rows if len(row) > 1 for token in row]
    sizes = [*map(_size, tokens)]
    # A Chinese character is a word, or a good part of one.
    singles = sum(
        size <= 1 and not unicodedata.name(token[0], "").startswith("CJK")
        for token, size in zip(tokens, sizes, strict=True)
    )
    return (
        any(len(row) > 2 for row in rows)
        and singles >= _MIN_SINGLE_SHARE * len(tokens)
        and sum(size > _MAX_TOKEN_LETTERS for size in sizes) <= _MAX_WORD_SHARE * len(tokens)
        # Among words, a few letter names or abbreviations (a b c) are words too.
        and 2 * sum(len(row) > 2 for row in rows) >= sum(len(row) == 1 and _size(row[0]) > 2 for row in rows)
    )


@lru_cache(maxsize=1 << 16)
def unspaced_form(text: str) -> str:
    """The form whose segments the spaces part. `_`, or three spaces in a row, is a space within the form.

    >>> unspaced_form("tʃ aɪ l d"), unspaced_form("m e _ b o j")
    ('t͡ʃa͡ɪld', 'me boj')
    """
    tokens = normalised(re.sub(r"(?<=\S) {3}(?=\S)", " _ ", text)).split()
    return join_segments(_WORD_GAPS.get(token) or tied(token) for token in tokens)


class _Reader:
    def __init__(self, sample: list[Mapping[str, str]], columns: Collection[str]) -> None:
        self.columns = columns
        self.spaced = {name for name in columns if is_spaced(row.get(name, "") for row in sample)}
        # A column with few forms cannot show it alone.
        if self.spaced:
            shown = [row.get(min(self.spaced), "") for row in sample[:10]]
            for name in set(columns) - self.spaced:
                texts = [row.get(name, "") for row in sample]
                if any(" " in text.strip() for text in texts) and is_spaced(texts + shown) and _is_short(texts):
                    self.spaced.add(name)
        self.known = KnownSegments()
        self.ties: set[str] = set()
        self.dropped: Counter[str] = Counter()
        self.first_dropped = ""
        for row in sample:
            self._joined(row)

    def _joined(self, row: Mapping[str, str]) -> dict[str, str]:
        joined = {}
        for name in self.spaced:
            if " " in (text := row.get(name, "").strip()) and len(text) <= _MAX_FIELD_LENGTH:
                joined[name] = form = unspaced_form(text)
                if form.count(TIE) > text.count(TIE):
                    new = {segment for segment in segments(form) if TIE in segment} - self.ties
                    self.ties |= new
                    self.known.add(new)
        return joined

    def read(self, where: str, row: dict[str, str]) -> dict[str, str]:
        for name in self.columns:
            text = row.get(name, "")
            if name not in _ANSWERS and _SUSPECT.search(text) and (damage := _damage(text)):
                raise InputError(f"{text[:40]!r} {damage}", where)
            if not text.isascii() and _ANY_INVISIBLE.search(text):
                self.dropped.update(_ANY_INVISIBLE.findall(text))
                self.first_dropped = self.first_dropped or where
                row = row | {name: _ANY_INVISIBLE.sub("", text).strip()}
        if not self.spaced:
            return row
        joined = self._joined(row)
        if self.ties:
            # What has no spaces must equal the same form with spaces, in this row above all.
            beside = {untied(part): part for form in joined.values() for part in (form, *form.split("/"))}
            for name in self.columns:
                if name not in joined and 0 < len(text := normalised(row.get(name, ""))) <= _MAX_FIELD_LENGTH:
                    joined[name] = beside.get(text) or self.known.respell(text)
        return row | joined


def _is_short(texts: Iterable[str]) -> bool:
    return all(_size(token) < _MAX_TOKEN_LETTERS for text in texts for token in text[:_MAX_FIELD_LENGTH].split())


@lru_cache(maxsize=1 << 12)
def _lemma_key(lemma: str) -> str:
    return unicodedata.normalize("NFKC", lemma).casefold().rstrip(".")


def point_out_near_lemmas(places: Iterable[tuple[str, str]]) -> None:
    """Of (lemma, place): `Poner` beside `poner` is often a slip, but German `Essen` and `essen` are two words."""
    first: dict[str, str] = {}
    near: dict[str, str] = {}
    for lemma, where in places:
        if (other := first.setdefault(_lemma_key(lemma), lemma)) != lemma:
            near.setdefault(lemma, f"{where}: {lemma!r} and {other!r} are read as two lemmas")
    if near:
        logger.warning(f"{next(iter(near.values()))}; lemmas that differ only in case or a period: {len(near):,}")


def read_forms(
    rows: Iterable[tuple[str, dict[str, str]]], columns: Collection[str], file: object
) -> Iterator[tuple[str, dict[str, str]]]:
    """Rows (place, values) with the `columns` that hold forms freed of invisible characters and spaced segments.

    Slashes and the markers of missing forms are left for the caller. The first rows decide which columns are spaced.
    """
    rows = iter(rows)
    sample = list(islice(rows, _SAMPLE_ROWS))
    reader = _Reader([values for _, values in sample], columns)
    for where, values in chain(sample, rows):
        yield where, reader.read(where, values)
    if reader.dropped:
        codes = ", ".join(f"U+{ord(character):04X}" for character in sorted(reader.dropped))
        logger.info(f"{reader.first_dropped}: invisible characters dropped ({codes}): {reader.dropped.total():,}")
    if reader.spaced:
        ties = f"; {len(reader.ties):,} of several letters get a tie bar, as in {min(reader.ties, default='')}"
        logger.info(f"{file}: the spaces in forms are read as parting segments{ties if reader.ties else ''}")
