"""The names of a study's design: a condition (`10L_90NL`) and a run (`2_3`)."""

import re

from lshape_hf.errors import InputError

CONDITIONS = ("10L_90NL", "50L_50NL", "90L_10NL")
NATURAL = "natural"
"""The condition that keeps the lexicon's own share of verbs with the pattern."""
LEMMA_SPLITS = 3
SUBSAMPLES = 4
RUNS = tuple(f"{split + 1}_{part + 1}" for split in range(LEMMA_SPLITS) for part in range(SUBSAMPLES))


def looks_like_condition(name: str) -> bool:
    return bool(re.fullmatch(rf"{NATURAL}|\d+([A-Z])_\d+N\1", name, re.IGNORECASE))


def parse_condition(condition: str, pattern: str = "L") -> float | None:
    """The share of verbs that follow the pattern; None if it is left to the lexicon.

    `10L_90NL` serves for every pattern, as does the pattern's own letter (`10U_90NU`).
    """
    if condition.lower() == NATURAL:
        return None
    match = re.fullmatch(rf"(\d{{1,3}})(L|{pattern})_(\d{{1,3}})N\2", condition.upper())
    if not match or int(match[1]) + int(match[3]) != 100:
        cause = f"is not {NATURAL!r} or two shares that sum to 100, such as 10L_90NL"
        raise InputError(f"the condition {condition!r} {cause}")
    return int(match[1]) / 100


def parse_run(run: str) -> tuple[int, int]:
    """The lemma split and the subsample, both from 1."""
    match = re.fullmatch(rf"([1-9]\d{{0,5}})_([1-{SUBSAMPLES}])", run)
    if not match:
        raise InputError(f"the run {run!r} is not a lemma split and a subsample (1-{SUBSAMPLES}), such as 2_3")
    return int(match[1]), int(match[2])
