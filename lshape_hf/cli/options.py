"""The arguments that several commands take, declared once."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from lshape_hf.errors import InputError
lazy from lshape_hf.paradigms.data import DataSpec


def _option(text: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="Data", **settings)


# None stands for "not given", so that the defaults have one home, in DataSpec.
Lexicon = Annotated[
    str | None,
    _option("spanish, italian, portuguese, a table or a Paralex package.", metavar="NAME|PATH", show_default="spanish"),
]
Forms = Annotated[str | None, _option("Which of a Paralex package's forms to read.", metavar="phonetic|spelled")]
Cells = Annotated[
    list[str] | None, _option("Keep the cells with these features, such as V or 'V;PRS'. Repeatable.", metavar="TAG")
]
Columns = Annotated[
    str | None,
    _option("Name a table's columns, as in lemma=Verb,form=Word,tags=Cell,frequency=Count.", metavar="ROLE=NAME,…"),
]
Condition = Annotated[
    str | None, _option("The share of verbs with the pattern, or 'natural'.", show_default="10L_90NL")
]
Run = Annotated[str | None, _option("Lemma split and subsample (1-4).", show_default="1_1")]
Splits = Annotated[str | None, _option("Take each part's verbs from this table.", metavar="FILE")]
Train = Annotated[str | None, _option("Training items, instead of a lexicon.", metavar="FILE")]
Dev = Annotated[str | None, _option("Dev items; without them, part of train is held out.", metavar="FILE")]
Test = Annotated[str | None, _option("Test items.", metavar="FILE")]
OnLeak = Annotated[
    str | None,
    _option(
        "For a verb in two parts; with drop it stays only in the last of train, dev, test.",
        metavar="refuse|drop|keep",
        show_default="refuse",
    ),
]
Pattern = Annotated[
    str | None, _option("L, U, N, cells joined by +, or a rank or name from `lshape data describe`.", show_default="L")
]
Verbs = Annotated[int | None, _option("The number of verbs in all three parts.", show_default="332")]
GroupRelatives = Annotated[bool | None, _option("Keep prefixed relatives in one part.", "--group-relatives")]
MatchClasses = Annotated[
    bool | None, _option("Give verbs of both shapes the same conjugation classes.", "--match-classes")
]
SourceOrder = Annotated[
    str | None,
    _option("Which of an item's two sources comes first.", metavar="random|published", show_default="random"),
]
Task = Annotated[
    str | None,
    _option("Built-in pairs: english, korean, or the made-up prefix, infix or assimilation.", metavar="NAME"),
]
Size = Annotated[str | None, _option("How much of the task.", metavar="minimal|regular|all", show_default="regular")]
TrainVerbs = Annotated[int | None, _option("Train on only so many verbs; dev and test stay the same.", min=1)]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Decides all chance in training, and a task's split.")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", help="Set an option; `lshape learners` lists them.", metavar="NAME=VALUE")
]
Model = Annotated[str, typer.Argument(help="A training folder or a Hub id.")]
ScoredPattern = Annotated[
    str | None, typer.Option(help="L, U, N or cells joined by +. By default that of the predictions, or L.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace existing results.")]

LEXICON_OPTIONS = {"lexicon": Lexicon, "forms": Forms, "cells": Cells, "columns": Columns}
_DATA_OPTIONS = {
    **LEXICON_OPTIONS,
    "condition": Condition,
    "run": Run,
    "splits": Splits,
    "train": Train,
    "dev": Dev,
    "test": Test,
    "on_leak": OnLeak,
    "pattern": Pattern,
    "verbs": Verbs,
    "group_relatives": GroupRelatives,
    "match_classes": MatchClasses,
    "source_order": SourceOrder,
}
_TRAINING_OPTIONS = {"task": Task, "size": Size, "train_verbs": TrainVerbs}

Command = Callable[..., None]


def assignments(texts: list[str], example: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not (name and equals and value):
            raise InputError(f"{text!r} should look like {example}")
        if pairs.setdefault(name, value) != value:
            raise InputError(f"{name} is given twice")
    return pairs


def data_options(*names: str, training: bool = False) -> Callable[[Command], Command]:
    """Turn a command's parameter `data` into the named DATA options, or all; it then receives a DataSpec.

    For `training` there are more, and it receives those that were given, since the learner may have usual ones.
    Annotate it as `Any`: Typer reads annotations, so naming the class would import the readers for `--help`.

    @data_options()
    def train(data: Any, out: Path) -> None: ...
    """
    known = _DATA_OPTIONS | (_TRAINING_OPTIONS if training else {})
    options = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=known[name])
        for name in names or known
    ]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_spec(**arguments: Any) -> None:
            given = {option.name: arguments.pop(option.name, None) for option in options}
            given = {name: value for name, value in given.items() if value is not None}
            command(data=given if training else DataSpec.parse(given), **arguments)

        signature = inspect.signature(command)
        parameters = [*(own for own in signature.parameters.values() if own.name != "data"), *options]
        with_spec.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        with_spec.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return with_spec

    return decorate
