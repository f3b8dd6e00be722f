"""`lshape train`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from lshape_hf.cli.options import Json, Overwrite, assignments, data_options
from lshape_hf.cli.push import Public, PushToHub, WithTrainingForms, pushed_afterwards
from lshape_hf.errors import InputError
from lshape_hf.files import json_text
lazy from lshape_hf.runs import training
lazy from lshape_hf.scoring.summary import format_scores


def recipe_options(settings: list[str] | None, example: str, **flags: Any) -> dict[str, Any]:
    """The options of `--set`, and those that have flags of their own."""
    options: dict[str, Any] = assignments(settings or [], example)
    for name, value in flags.items():
        if value is not None:
            if str(options.get(name, value)).lower() != str(value).lower():
                raise InputError(f"{name} is given twice, by --{name} and by --set")
            options[name] = value
    return options


@data_options()
def train(
    data: Any,
    out: Annotated[Path, typer.Option(help="The training folder, which is also the checkpoint.")],
    variant: Annotated[
        str,
        typer.Option(
            help="copy, vanilla, character-separated, feature-invariant, feature-onehot, feature-geometric, "
            "analogy or ldl."
        ),
    ] = "copy",
    preset: Annotated[
        str | None,
        typer.Option(
            help="quick, inflection, paper or a YAML file.",
            metavar="NAME|FILE",
            show_default="quick; inflection for lemma → form data",
        ),
    ] = None,
    steps: Annotated[int | None, typer.Option(help="Replaces the preset's number of steps.")] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", help="Replace a recipe option.", metavar="NAME=VALUE")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Decides weights, batches and dropout.")] = 0,
    push_to_hub: PushToHub = None,
    public: Public = False,
    with_training_forms: WithTrainingForms = False,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Train a model and score it on the test items. An interrupted run resumes."""
    options = recipe_options(settings, "dropout=0.2", steps=steps)
    with pushed_afterwards(out, push_to_hub, public, with_training_forms):
        metrics = training.train(training.Run(data, variant, preset, seed, options), out, overwrite)
        if metrics is None:
            return
        if as_json:
            print(json_text(metrics))
        else:
            print(
                format_scores(metrics) if metrics else "There are no test items to score.",
                f"Model: {out}",
                sep="\n\n",
            )
