"""`lshape report`."""

from pathlib import Path
from typing import Annotated

import typer

from lshape_hf.cli.options import ScoredPattern
lazy from lshape_hf.paradigms.patterns import parse_pattern
lazy from lshape_hf.reports import write_report


def report(
    folder: Annotated[
        Path, typer.Argument(help="A study, a training folder, or SYSTEM_CONDITION_RUN.tsv prediction files.")
    ],
    out: Annotated[Path | None, typer.Option(help="Where to write; by default report/ in the folder.")] = None,
    pattern: ScoredPattern = None,
) -> None:
    """Write one HTML page, CSV tables and figures, and print the page's path."""
    print(write_report(folder, out, parse_pattern(pattern) if pattern else None))
