"""`lshape data`: audit, describe and export."""

import json
import logging
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from lshape_hf.cli.options import LEXICON_OPTIONS, Json, Overwrite, data_options
lazy from lshape_hf.paradigms.data.audit import Audit
lazy from lshape_hf.paradigms.data.audit import audit as audit_data
lazy from lshape_hf.paradigms.data.export import export as export_data
lazy from lshape_hf.paradigms.lexicons.description import Description
lazy from lshape_hf.paradigms.lexicons.description import describe as describe_lexicon
lazy from lshape_hf.reports.lexicon_page import write_page

logger = logging.getLogger(__name__)
app = typer.Typer(help="Audit, describe and export data.", no_args_is_help=True)


def _print(findings: Audit | Description, as_json: bool) -> None:
    print(json.dumps(asdict(findings), ensure_ascii=False) if as_json else "\n".join(findings.lines()))


@app.command()
@data_options()
def audit(data: Any, as_json: Json = False) -> None:
    """Find leaks, relatives across parts, misaligned targets, wrong shape labels and class confounds."""
    _print(audit_data(data), as_json)


@app.command()
@data_options(*LEXICON_OPTIONS, "pattern")
def describe(
    data: Any,
    as_json: Json = False,
    out: Annotated[
        Path | None, typer.Option(help="Also draw the sets and the cells' entropies.", metavar="DIR|FILE.html")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Rank the sets of cells that share a stem in a lexicon."""
    lexicon = data.load_lexicon(needs_pattern="pattern" in data.model_fields_set)
    description = describe_lexicon(lexicon)
    if out:
        logger.info(f"The page is {write_page(lexicon, description, out, overwrite)}")
    _print(description, as_json)


@app.command()
@data_options(
    *LEXICON_OPTIONS,
    "condition",
    "splits",
    "on_leak",
    "pattern",
    "verbs",
    "group_relatives",
    "match_classes",
    "source_order",
)
def export(
    data: Any,
    out: Annotated[Path, typer.Option(help="The folder to write.", metavar="DIR")],
    overwrite: Overwrite = False,
) -> None:
    """Write the twelve runs of all three conditions, or of --condition alone, as a Hub dataset folder."""
    print(f"{len(export_data(data, out, overwrite))} configurations in {out}")
