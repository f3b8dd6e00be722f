"""`lshape modular`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from lshape_hf.cli.options import Json, Model, Overwrite, data_options
from lshape_hf.cli.push import Public, PushToHub, WithTrainingForms, pushed_afterwards
from lshape_hf.cli.train import recipe_options
from lshape_hf.errors import InputError
from lshape_hf.files import json_text, refuse_existing
lazy from lshape_hf.models.loading import load
lazy from lshape_hf.models.modular.commands import text as modular_text
lazy from lshape_hf.models.modular.commands.figure import write_constraints
lazy from lshape_hf.models.modular.inflector import ModularInflector
lazy from lshape_hf.paradigms.data.pairs.tasks import export_parts, task_parts
lazy from lshape_hf.paradigms.item_files import read_items
lazy from lshape_hf.paradigms.phones import read_overrides
lazy from lshape_hf.runs.modular import ModularRun, run_examples, train_modular
lazy from lshape_hf.scoring.text import percent, text_table

app = typer.Typer(help="Wilson's network, which learns affixes and rules that you can read.", no_args_is_help=True)

Task = Annotated[
    str | None,
    typer.Option(help="english or korean; or the made-up prefix, infix or assimilation.", show_default="english"),
]
Size = Annotated[str | None, typer.Option(metavar="minimal|regular|all", show_default="regular")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Decides a task's split, and training.")]


@app.command()
@data_options("train", "test", "on_leak")
def train(
    data: Any,
    out: Annotated[Path, typer.Option(help="The training folder, which is also the checkpoint.")],
    task: Task = None,
    size: Size = None,
    seed: Seed = 0,
    allomorphy: Annotated[bool, typer.Option("--allomorphy", help="Also list allomorphs and exceptions.")] = False,
    preset: Annotated[str, typer.Option(metavar="default|paper", help="paper is the model as published.")] = "default",
    steps: Annotated[int | None, typer.Option(help="The number of updates in each attempt.")] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", help="Replace a recipe option.", metavar="NAME=VALUE")
    ] = None,
    features: Annotated[
        str | None, typer.Option(help="A table of `symbol` and `features` that overrides PanPhon.", metavar="FILE")
    ] = None,
    push_to_hub: PushToHub = None,
    public: Public = False,
    with_training_forms: WithTrainingForms = False,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Learn affixes and phonology from pairs of forms in IPA, and score the test pairs."""
    if data.train and (task or size):
        raise InputError(f"--{'task' if task else 'size'} has no effect with --train; give only one")
    given = {"steps": steps, "allomorphy": allomorphy or None, "features": features and read_overrides(features)}
    options = recipe_options(settings, "constraints=40", **given)
    run = ModularRun(task or "english", size or "regular", data if data.train else None, preset, seed, options)
    with pushed_afterwards(out, push_to_hub, public, with_training_forms):
        metrics = train_modular(run, out, overwrite)
        if as_json:
            print(json_text(metrics))
            return
        titles = {
            "train_accuracy": "training accuracy (%)",
            "accuracy": "test accuracy (%)",
            **({"network_accuracy": "  without the listed forms"} if run.recipe().allomorphy else {}),
            "rule_agreement": "rules agree with the network (%)",
        }
        print(text_table([[title, percent(metrics[key])] for key, title in titles.items() if key in metrics]))
        print(f"\nModel: {out}\nRead it with: lshape modular rules {shlex.quote(str(out))}")


@app.command()
def rules(
    model: Model,
    file: Annotated[
        Path | None, typer.Argument(help="Items for examples and agreement.", show_default="the run's test items")
    ] = None,
    word: Annotated[str | None, typer.Option(help="Show this stem's derivation instead.", metavar="IPA")] = None,
    picture: Annotated[Path | None, typer.Option(help="Draw the constraints: a .png, .pdf or .svg file.")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Print each affix with its place, and the rules that the network follows."""
    if picture:
        refuse_existing(picture, overwrite)

    inflector = load(model)
    if not isinstance(inflector, ModularInflector):
        raise InputError(f"is of the kind {inflector.kind}; train one with `lshape modular train`", model)
    if word is not None:
        result = modular_text.derivations_of(inflector, word)
        text = modular_text.format_derivations(result)
    else:
        items = read_items(file) if file else run_examples(Path(model), inflector)
        inflector.require_readable(items)
        result = modular_text.grammar_of(inflector, items)
        text = modular_text.format_grammar(result)
    if picture:
        write_constraints(picture, inflector)
    print(json_text(result) if as_json else text)


@app.command()
def data(
    out: Annotated[Path, typer.Option(help="A new folder for train.tsv, dev.tsv and test.tsv.")],
    task: Task = None,
    size: Size = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Write a built-in task's split, to read it or to train another learner on it."""
    export_parts(task_parts(task or "english", size or "regular", seed), out, overwrite)
    print(out)
