"""`lshape probe`."""

from pathlib import Path
from typing import Annotated

import typer

from lshape_hf.cli.options import Json, Model, Overwrite, assignments
from lshape_hf.errors import InputError
from lshape_hf.files import json_text, read_json, refuse_existing
from lshape_hf.publishing import published, settle
lazy from lshape_hf.models.loading import load
lazy from lshape_hf.paradigms.item_files import read_items
lazy from lshape_hf.probes import probing
lazy from lshape_hf.probes.figures import PROBE_FILES, write_probe
lazy from lshape_hf.probes.states import attention_of
lazy from lshape_hf.probes.text import format_probe
lazy from lshape_hf.runs.folder import PREDICTIONS


def _earlier_files(out: Path) -> tuple[str, ...]:
    """A probe may share its folder with anything, but replaces only an earlier probe."""
    record = read_json(out / PROBE_FILES[0]) if (out / PROBE_FILES[0]).is_file() else None
    return PROBE_FILES if isinstance(record, dict) and record.keys() >= {"format", "questions"} else ()


def probe(
    model: Model,
    file: Annotated[
        Path | None, typer.Argument(help="Items of real verbs.", show_default="the run's test items")
    ] = None,
    verbs: Annotated[Path | None, typer.Option(help="Your own nonce verbs, as for `lshape wug`.")] = None,
    sample: Annotated[int, typer.Option(min=4, help="Use at most this many items.")] = 2000,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="For the sample, folds and shuffles.")] = 0,
    out: Annotated[Path | None, typer.Option(help="Write the results and figures to this folder.")] = None,
    show: Annotated[
        list[str] | None,
        typer.Option(help="A source of the item whose attention is drawn; repeat it.", metavar="CELL=FORM"),
    ] = None,
    to: Annotated[str | None, typer.Option(help="That item's target.", metavar="CELL")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Which layers of a Transformer encode the pattern, and do they for nonce verbs?"""
    if (show or to) and not (show and to and out):
        raise InputError("to draw an item's attention, give all of --show, --to and --out")
    if out and out.is_file():
        raise InputError("is a file; --out takes a folder", out)
    given = assignments(show or [], "1SG.IND=pongo")

    inflector = probing.with_layers(load(model), model)
    if out:
        settle(out)
        for name in PROBE_FILES:
            refuse_existing(out / name, overwrite)
    if file is None:
        file = Path(model, PREDICTIONS)
        if not file.is_file():
            raise InputError(f"has no {PREDICTIONS}; name a file of items after the model", model)
    items = probing.sample_items(inflector, inflector.in_own_notation(read_items(file)), sample, seed)
    drawn = inflector.item(given, to) if to else probing.telling_item(inflector, items)
    inflector.require_readable([drawn])
    result = probing.probe(inflector, items, verbs, seed, file)
    if out:
        with published(out, _earlier_files, last=PROBE_FILES[0]) as draft:
            write_probe(draft, result, attention_of(inflector, drawn))
    print(json_text(result) if as_json else format_probe(result))
