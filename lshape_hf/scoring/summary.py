"""All the measures of one set of predictions, as JSON and as text."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from lshape_hf.paradigms.cells import gloss
from lshape_hf.paradigms.items import Item
from lshape_hf.paradigms.patterns import Pattern, parse_pattern
from lshape_hf.scoring.measures import measures_by_verb, overall
from lshape_hf.scoring.mistakes import KINDS
from lshape_hf.scoring.shape import cluster_cells, l_stem_rate, shape_scores
from lshape_hf.scoring.tally import SHOWN, Tally, by_group, group_names, tally
from lshape_hf.scoring.text import percent, signature, text_table

SCORES_FORMAT = 1


def by_sources(counts: pd.DataFrame) -> dict[str, dict[str, float]]:
    """Scores by whether `both`, `one` or `neither` of the sources has the target's stem."""
    split: dict[str, dict[str, float]] = {}
    for shown in reversed(SHOWN):
        for prefix, rows in by_group(counts[counts["shown"] == shown]).items():
            items = int(rows["items"].sum())
            split.setdefault(shown, {})[f"{prefix}items"] = items
            split[shown][f"{prefix}accuracy"] = int(rows["right"].sum()) / items
            split[shown][f"{prefix}stem_accuracy"] = int(rows["stem_right"].sum()) / items
    return split


def _sizes(counted: Tally) -> dict[str, int]:
    sizes = {}
    for prefix, rows in by_group(counted.counts).items():
        sizes[f"{prefix}items"] = int(rows["items"].sum())
        if verbs := set(rows["verb"]) - {""}:
            sizes[f"{prefix}verbs"] = len(verbs)
    if counted.has_stems and "l_verbs" in sizes:
        alternating = counted.counts.loc[counted.counts["alternates"], "verb"].nunique()
        sizes["l_verbs_not_alternating"] = sizes["l_verbs"] - alternating
    if empty := int(counted.counts["empty"].sum()):
        sizes["empty_predictions"] = empty
    return sizes


def _stem_details(counted: Tally, all_verbs: bool) -> dict[str, Any]:
    cells = shape_scores(counted.counts, counted.pattern, all_verbs)
    clusters = cluster_cells(cells, counted.pattern)
    details = {
        "l_stem_rate": l_stem_rate(counted.counts),
        "shape_scores": cells if clusters else None,
        "clusters": clusters,
        "by_sources": by_sources(counted.counts),
        "errors": {
            kind: sum(count for mistake, count in counted.mistakes.items() if mistake.kind == kind) for kind in KINDS
        },
    }
    return {name: detail for name, detail in details.items() if detail}


def score_items(
    items: Sequence[Item], as_published: bool = False, pattern: Pattern | None = None, all_verbs: bool = False
) -> dict[str, Any]:
    """Every measure that the items allow, as fractions; `docs/measures.md` defines them.

    Keys say `l_` and `nl_` whatever the pattern. `all_verbs` clusters on all verbs instead of the L verbs.
    """
    counted = tally(items, as_published, pattern)
    settings = {
        "stress": "ignored" if as_published else "exact",
        "stems": counted.stem_rule,
        "pattern": counted.pattern,
        "clusters": "all-verbs" if all_verbs else "pattern-verbs",
    }
    return {
        "format": SCORES_FORMAT,
        **{name: overall(verbs) for name, verbs in measures_by_verb(counted).items()},
        **(_stem_details(counted, all_verbs) if counted.has_stems else {"why_no_stems": counted.why_no_stems}),
        "counts": _sizes(counted),
        "pattern": str(counted.pattern),
        "signature": signature(settings),
    }


def _main_table(scores: Mapping[str, Any], pattern: Pattern) -> str:
    counts = scores["counts"]
    names = group_names(pattern)
    prefixes = [prefix for prefix in names if f"{prefix}items" in counts]
    lines = [
        ("accuracy (%)", scores, "accuracy"),
        ("  ignoring stress", scores, "accuracy_ignoring_stress"),
        ("  by token frequency", scores, "token_accuracy"),
        ("stem accuracy (%)", scores, "stem_accuracy"),
        *(
            (f"  stem in {shown} source{'s' * (shown == 'both')}", split, "stem_accuracy")
            for shown, split in scores.get("by_sources", {}).items()
        ),
    ]
    rows = [["", *(names[prefix] for prefix in prefixes)]]
    for title, values, key in lines:
        if key in values:
            rows.append([title, *(percent(values.get(prefix + key)) for prefix in prefixes)])
    for key in ("items", "verbs"):
        if key in counts:
            rows.append([key, *(f"{counts.get(prefix + key, 0):,}" for prefix in prefixes)])
    return text_table(rows)


def _cell_table(scores: Mapping[str, Any], pattern: Pattern) -> str:
    rows = [["cell", f"{pattern.name}-stem rate (%)", "cluster", ""]]
    for cell, cluster in scores["clusters"].items():
        note = "" if cluster == pattern.label(cell in pattern.cells) else "misplaced"
        rows.append([gloss(cell), percent(scores.get("l_stem_rate", {}).get(cell)), cluster, note])
    return text_table(rows)


def format_scores(scores: Mapping[str, Any], cells: bool = True) -> str:
    """The result of `score_items` as text, with or without the table of cells."""
    pattern = parse_pattern(scores["pattern"])
    blocks = [_main_table(scores, pattern)]
    if cells and "clusters" in scores:
        blocks.append(_cell_table(scores, pattern))
    notes = []
    if empty := scores["counts"].get("empty_predictions"):
        notes.append(f"empty predictions, which count as wrong: {empty:,} of {scores['counts']['items']:,}")
    if "contrast" in scores:
        notes.append(f"{pattern.name}-stem contrast: {scores['contrast']:.3f} (0: one stem a verb; 1: perfect)")
    if left_out := scores["counts"].get("l_verbs_not_alternating"):
        notes.append(f"{pattern.name} verbs that do not alternate, left out of the contrast: {left_out}")
    if "why_no_stems" in scores:
        notes.append(f"no stem measures: {scores['why_no_stems']}")
    if "errors" in scores:
        notes.append("errors: " + ", ".join(f"{count:,} {kind}" for kind, count in scores["errors"].items()))
    return "\n\n".join([*blocks, "\n".join([*notes, f"signature: {scores['signature']}"])])
