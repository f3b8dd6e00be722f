"""Scores as plain text for people."""

import hashlib
from collections.abc import Mapping, Sequence

from lshape_hf.version import __version__


def signature(settings: Mapping[str, object]) -> str:
    """What to quote with a score: the settings and the version that produced it."""
    return "|".join(f"{name}:{value}" for name, value in {**settings, "version": __version__}.items())


def fingerprint(content: object) -> str:
    """Stands in a signature for a setting that is too long to spell out."""
    return hashlib.sha256(repr(content).encode()).hexdigest()[:8]


def percent(value: float | None, digits: int = 2) -> str:
    return "-" if value is None else f"{100 * value:.{digits}f}"


def text_table(rows: Sequence[Sequence[str]]) -> str:
    """Names to the left and figures to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:], strict=True)] for row in rows)
    return "\n".join("  ".join(line).rstrip() for line in lines)
