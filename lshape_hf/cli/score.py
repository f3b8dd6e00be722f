"""`lshape score`."""

from pathlib import Path
from typing import Annotated

import typer

from lshape_hf.cli.options import Json, ScoredPattern
from lshape_hf.files import json_text
from lshape_hf.scoring.collector import collector_paused
lazy from lshape_hf.paradigms.item_files import read_items
lazy from lshape_hf.paradigms.patterns import parse_pattern
lazy from lshape_hf.scoring.summary import format_scores, score_items


@collector_paused()
def score(
    file: Annotated[Path, typer.Argument(help="A table with `target` and `prediction` columns.")],
    as_published: Annotated[
        bool, typer.Option("--as-published", help="Ignore stress, and strip any Spanish ending in any cell.")
    ] = False,
    pattern: ScoredPattern = None,
    all_verbs: Annotated[
        bool, typer.Option("--all-verbs", help="Cluster the cells on all verbs, not only the pattern's.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Score any system's predictions: accuracy, stems, paradigm shape and contrast."""
    followed = parse_pattern(pattern) if pattern else None
    scores = score_items(read_items(file, needs=("target", "prediction")), as_published, followed, all_verbs)
    print(json_text(scores) if as_json else format_scores(scores))
