"""`lshape modular`."""

import logging
import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from lshape_hf.cli.options import Assignments, Json, Model, Overwrite, Seed, Size, Task, data_options
from lshape_hf.cli.push import Public, PushToHub, WithTrainingForms, pushed_afterwards
from lshape_hf.cli.train import recipe_options
from lshape_hf.errors import InputError
from lshape_hf.files import json_text, read_json, refuse_existing
lazy from lshape_hf.models.loading import load
lazy from lshape_hf.models.modular.commands import text as modular_text
lazy from lshape_hf.models.modular.commands.figure import write_constraints
lazy from lshape_hf.models.modular.inflector import ModularInflector
lazy from lshape_hf.paradigms.data.pairs.tasks import export_parts, task_parts
lazy from lshape_hf.paradigms.item_files import read_items
lazy from lshape_hf.paradigms.items import Item
lazy from lshape_hf.runs.folder import PREDICTIONS, RECORD
lazy from lshape_hf.runs.training import planned_run
lazy from lshape_hf.runs.training import train as train_run
lazy from lshape_hf.scoring.text import percent, text_table

logger = logging.getLogger(__name__)
app = typer.Typer(help="Wilson's network, which learns affixes and rules that you can read.", no_args_is_help=True)


@app.command()
@data_options("task", "size", "train", "test", "on_leak", training=True)
def train(
    data: Any,
    out: Annotated[Path, typer.Option(help="The training folder, which is also the checkpoint.")],
    seed: Seed = 0,
    allomorphy: Annotated[bool, typer.Option("--allomorphy", help="Also list allomorphs and exceptions.")] = False,
    preset: Annotated[str, typer.Option(metavar="default|paper", help="paper is the model as published.")] = "default",
    steps: Annotated[int | None, typer.Option(help="The number of updates in each attempt.")] = None,
    settings: Assignments = None,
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
    options = recipe_options(settings, steps=steps, allomorphy=allomorphy or None, features=features)
    run = planned_run(ModularInflector.kind, data, preset, seed, options)
    with pushed_afterwards(out, push_to_hub, public, with_training_forms):
        metrics = train_run(run, out, overwrite) or {}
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


def _run_examples(folder: Path, inflector: ModularInflector) -> list[Item]:
    """The items that a training folder offers as examples: its test items, or else the file it was trained on."""
    paths = [folder / PREDICTIONS]
    if (folder / RECORD).is_file():
        paths.append(Path(read_json(folder / RECORD).get("data", {}).get("train") or ""))
    for path in filter(Path.is_file, paths):
        try:
            items = read_items(path)
        except InputError as error:  # The user did not ask for this file, and may have reused its name.
            logger.warning(f"no examples from {error}")
            continue
        logger.info(f"examples and agreement are from {path}")
        return [item for item, obstacle in zip(items, inflector.obstacles(items), strict=True) if not obstacle]
    return []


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
        items = read_items(file) if file else _run_examples(Path(model), inflector)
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
