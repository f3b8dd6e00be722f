"""A package's frequencies, which may be of forms, of a lexeme's cells, of lexemes or of cells."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

from lshape_hf.paradigms.lexicons.paralex.package import Package
from lshape_hf.tables.numbers import read_frequency

logger = logging.getLogger(__name__)


class Frequencies:
    """A `frequency` column comes before the frequencies table. There, the source with the most rows counts."""

    def __init__(self, package: Package) -> None:
        found: dict[str, dict[str, Counter[tuple[str, ...]]]] = defaultdict(lambda: defaultdict(Counter))
        for where, row in package.rows("frequencies"):
            links = ["form"] if row.get("form") else [name for name in ("lexeme", "cell") if row.get(name)]
            # The standard's text calls the column `value`, and its schema `frequency`.
            if links and (text := row.get("frequency") or row.get("value")):
                counts = found[" and ".join(links)][row.get("source", "")]
                counts[tuple(row[name] for name in links)] += read_frequency(text, where)  # type: ignore[assignment]
        self._counts: dict[str, Mapping[tuple[str, ...], float]] = defaultdict(dict)
        for level, sources in found.items():
            source, self._counts[level] = max(sources.items(), key=lambda pair: len(pair[1]))
            if len(sources) > 1:
                logger.info(f"{package.path}: of {len(sources)} sources of frequency by {level}, {source!r} is read")
        for level in ("lexeme", "cell"):
            rows = package.rows(f"{level}s", f"{level}_id")
            column: dict[tuple[str, ...], float] = {
                (row[f"{level}_id"],): read_frequency(row["frequency"], where)
                for where, row in rows
                if row.get("frequency")
            }
            self._counts[level] = column or self._counts[level]

    def of_form(self, row: Mapping[str, str], where: str) -> float | None:
        if text := row.get("frequency"):
            return read_frequency(text, where)
        return self._counts["form"].get((row.get("form_id", ""),))

    def of_cells(self, lexeme: str, cells: Collection[str]) -> dict[str, float]:
        """Where forms have none. A lexeme's tokens are shared out as its cells' frequencies say, or else evenly."""
        pairs, by_lexeme, by_cell = (self._counts[level] for level in ("lexeme and cell", "lexeme", "cell"))
        if pairs:
            return {cell: pairs[lexeme, cell] for cell in cells if (lexeme, cell) in pairs}
        shares = {cell: by_cell[cell,] for cell in cells if (cell,) in by_cell}
        if not by_lexeme:
            return shares
        if (lexeme,) not in by_lexeme:
            return {}
        shares = shares if any(shares.values()) else dict.fromkeys(cells, 1.0)
        total = sum(shares.values())
        return {cell: by_lexeme[lexeme,] * share / total for cell, share in shares.items()}
