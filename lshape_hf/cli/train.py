"""`lshape train`."""

import logging
from pathlib import Path
from typing import Annotated, Any

import typer

from lshape_hf.cli.options import Assignments, Json, Overwrite, Seed, assignments, data_options
from lshape_hf.cli.push import Public, PushToHub, WithTrainingForms, pushed_afterwards
from lshape_hf.errors import InputError
from lshape_hf.files import json_text
from lshape_hf.models.registry import DEFAULT_VARIANT
lazy from lshape_hf.runs.training import planned_run
lazy from lshape_hf.runs.training import train as train_run
lazy from lshape_hf.scoring.summary import format_scores
lazy from lshape_hf.scoring.wug.experiments import read_result
lazy from lshape_hf.scoring.wug.text import format_experiment

logger = logging.getLogger(__name__)


def recipe_options(settings: list[str] | None, **flags: Any) -> dict[str, Any]:
    """The options of `--set`, and those that have flags of their own."""
    options: dict[str, Any] = assignments(settings or [], "steps=500")
    for name, value in flags.items():
        if value is not None:
            if str(options.get(name, value)).lower() != str(value).lower():
                raise InputError(f"{name} is given twice, by --{name.replace('_', '-')} and by --set")
            options[name] = value
    return options


@data_options(training=True)
def train(
    data: Any,
    out: Annotated[Path, typer.Option(help="The training folder, which is also the checkpoint.")],
    variant: Annotated[
        str | None,
        typer.Option(
            help="A name that `lshape learners` lists, or your own class.",
            metavar="NAME|FILE.py:Class",
            show_default=f"{DEFAULT_VARIANT}, or the one that suits --init-from",
        ),
    ] = None,
    init_from: Annotated[
        str | None,
        typer.Option(help="A trained or pretrained model to start from.", metavar="FOLDER|OWNER/NAME"),
    ] = None,
    preset: Annotated[
        str | None,
        typer.Option(help="A named set of options, or a YAML file.", metavar="NAME|FILE", show_default="the learner's"),
    ] = None,
    steps: Annotated[int | None, typer.Option(help="Replaces the preset's number of steps.")] = None,
    experiment: Annotated[
        list[str] | None,
        typer.Option(
            help="Compare the model with speakers. A published experiment, such as albright-hayes, brings its lexicon.",
            metavar="NAME|FILE",
        ),
    ] = None,
    settings: Assignments = None,
    seed: Seed = 0,
    push_to_hub: PushToHub = None,
    public: Public = False,
    with_training_forms: WithTrainingForms = False,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Train a model and score it on the test items. An interrupted run resumes."""
    run = planned_run(
        variant, data, preset, seed, recipe_options(settings, steps=steps, init_from=init_from), experiment or ()
    )
    if variant is None:
        logger.info(f"The learner is {run.variant}; --variant chooses another.")
    with pushed_afterwards(out, push_to_hub, public, with_training_forms):
        if (metrics := train_run(run, out, overwrite)) is None:
            return
        if as_json:
            print(json_text(metrics))
        else:
            scores = [format_scores(metrics)] if "accuracy" in metrics else []
            scores += [format_experiment(read_result(out, name)) for name in metrics.get("experiments", ())]
            print(*scores or ["There are no test items to score."], f"Model: {out}", sep="\n\n")
