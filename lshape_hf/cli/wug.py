"""`lshape wug`."""

from pathlib import Path
from typing import Annotated

import typer

from lshape_hf.cli.options import Json, Model, Overwrite
from lshape_hf.errors import InputError
from lshape_hf.files import json_text, refuse_existing
lazy from lshape_hf.models.loading import load
lazy from lshape_hf.paradigms.experiments import load_experiment
lazy from lshape_hf.scoring.frames import write_frame
lazy from lshape_hf.scoring.wug import wug_test
lazy from lshape_hf.scoring.wug.experiments import run_experiment
lazy from lshape_hf.scoring.wug.participants import correlate
lazy from lshape_hf.scoring.wug.text import format_experiment, format_wug


def wug(
    model: Model,
    experiment: Annotated[
        str | None,
        typer.Option(
            help="Compare with speakers item by item: a published experiment, such as albright-hayes, "
            "or your table of lemma, target_tag, candidate and human.",
            metavar="NAME|FILE",
        ),
    ] = None,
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
    out: Annotated[
        Path | None, typer.Option(help="Also write every response, or every candidate's score, to this table.")
    ] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Does a model inflect words that do not exist as speakers do?"""
    if out:
        refuse_existing(out, overwrite)
    if experiment is not None:
        if verbs or participants:
            raise InputError("--verbs and --participants have no effect with --experiment; give only one")
        loaded = load_experiment(experiment)
        scored = run_experiment(load(model), loaded, as_published)
        scored.require_scores()
        if out:
            scored.write_rows(out)
        print(json_text(scored.summary) if as_json else format_experiment(scored.summary))
        return
    result = wug_test(load(model), as_published, verbs)
    summary = result.summary | ({"participants": correlate(result, participants)} if participants else {})
    if out:
        write_frame(out, result.responses)
    print(json_text(summary) if as_json else format_wug(summary))
