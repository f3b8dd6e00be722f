"""`lshape wug`."""

from pathlib import Path
from typing import Annotated

import typer

from lshape_hf.cli.options import Json, Model, Overwrite
from lshape_hf.files import json_text, refuse_existing
lazy from lshape_hf.models.loading import load
lazy from lshape_hf.scoring.frames import write_frame
lazy from lshape_hf.scoring.wug import wug_test
lazy from lshape_hf.scoring.wug.participants import correlate
lazy from lshape_hf.scoring.wug.text import format_wug


def wug(
    model: Model,
    verbs: Annotated[
        Path | None,
        typer.Option(help="Your own nonce verbs: l_stem, other_stem and, outside Spanish, a column a cell."),
    ] = None,
    participants: Annotated[
        Path | None, typer.Option(help="People's responses to correlate with: verb, target_tag, response.")
    ] = None,
    as_published: Annotated[
        bool, typer.Option("--as-published", help="Leave the nonce forms unstressed, as the paper did.")
    ] = False,
    out: Annotated[Path | None, typer.Option(help="Also write every response to this table.")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Does a model extend the pattern to verbs that do not exist, as speakers do?"""
    if out:
        refuse_existing(out, overwrite)
    result = wug_test(load(model), as_published, verbs)
    summary = result.summary | ({"participants": correlate(result, participants)} if participants else {})
    if out:
        write_frame(out, result.responses)
    print(json_text(summary) if as_json else format_wug(summary))
