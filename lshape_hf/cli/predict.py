"""`lshape predict` and `lshape inflect`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from lshape_hf.cli.options import Json, Model, Overwrite, assignments
from lshape_hf.files import json_text, refuse_existing
lazy from lshape_hf.models.loading import load
lazy from lshape_hf.models.prediction import stream_predictions
lazy from lshape_hf.paradigms.cells import gloss, resolve_cell
lazy from lshape_hf.paradigms.item_files import iter_items, write_items
lazy from lshape_hf.progress import progress_bar


def predict(
    model: Model,
    file: Annotated[Path, typer.Argument(help="Items, UniMorph triples or a .src file.")],
    beams: Annotated[int, typer.Option(min=1, max=100, help="1 is greedy decoding.")] = 5,
    nbest: Annotated[
        int | None, typer.Option(min=1, help="Give this many rows an item, with rank and log-probability.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A .tsv, .csv or .xlsx file; else standard output.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write the items, in order, with a `prediction` column added."""
    if out:
        refuse_existing(out, overwrite)
    items = iter_items(file)
    predicted = stream_predictions(load(model), items, beams, nbest)
    with progress_bar(sys.stderr.isatty() and bool(out)) as bar:
        write_items(out or sys.stdout, bar.track(predicted, description="predicting"))


def inflect(
    model: Model,
    forms: Annotated[
        list[str], typer.Argument(help="Known forms, such as 1SG.IND=pongo 2SG.IND=pones, or LEMMA=poner.")
    ],
    to: Annotated[str | None, typer.Option(help="Give only this cell.", metavar="CELL")] = None,
    as_json: Json = False,
) -> None:
    """Complete a verb's paradigm."""
    given = assignments(forms, "1SG.IND=pongo")
    inflector = load(model)
    if to:
        paradigm = {resolve_cell(to, inflector.exposure.cells): inflector.inflect(given, to)}
    else:
        paradigm = inflector.inflect(given)
    if as_json:
        print(json_text(paradigm))
    else:
        print("\n".join(form if to else f"{gloss(cell)}\t{form}" for cell, form in paradigm.items()))
