"""Writes docs/options.md from the code: `python docs/options.py`."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import typer

from lshape_hf.cli import app
from lshape_hf.models.presets import described
from lshape_hf.models.registry import BUILT_IN, Learner, learners

PAGE = Path(__file__).with_suffix(".md")
INTRODUCTION = """# All options

This page lists the options of every [command](#commands) and every [learner](#learners). It is made from the code by
`python docs/options.py`. `lshape COMMAND --help` and `lshape learners NAME` print the same."""


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join("| " + " | ".join(field.replace("|", "\\|") for field in line) + " |" for line in lines)


def _parameter(parameter: Any) -> list[str]:
    is_option = parameter.param_type_name == "option"
    name = " / ".join([parameter.opts[0], *parameter.secondary_opts]) if is_option else parameter.name.upper()
    value = f" {parameter.metavar}" if is_option and parameter.metavar else ""
    default = parameter.show_default if isinstance(parameter.show_default, str) else parameter.default
    return [
        f"`{name}{value}`",
        "" if default is None or isinstance(default, bool) else str(default),
        parameter.help or "",
    ]


def _leaves(command: Any, name: str) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield name, command
    for part, inner in getattr(command, "commands", {}).items():
        yield from _leaves(inner, f"{name} {part}")


def _commands() -> Iterator[str]:
    header, data = ["Option", "Default", "Meaning"], dict[str, list[str]]()
    for name, command in _leaves(typer.main.get_command(app), "lshape"):
        shared = {one.opts[0]: _parameter(one) for one in command.params if one.rich_help_panel == "Data"}
        data = shared | data
        yield f"### `{name}`\n\n{' '.join(command.help.split())}"
        if own := [_parameter(one) for one in command.params if one.rich_help_panel != "Data"]:
            yield _table(header, own)
        if shared:
            yield f"It takes these [data options](#data-options): {', '.join(f'`{option}`' for option in shared)}."
    yield "### Data options\n\nThey say what to learn from. In a study file, write `_` for `-`."
    yield _table(header, [*data.values()])


def _default(values: dict[str, Any]) -> str:
    """Of one option, by variant."""
    shown = {name: "none" if value in (None, {}) else json.dumps(value).strip('"') for name, value in values.items()}
    usual = max(shown.values(), key=[*shown.values()].count)
    others = [f"`{name}` {value}" for name, value in shown.items() if value != usual]
    return "by variant" if len(others) > 1 else "; ".join([usual, *others])


def _learner(variants: Sequence[Learner]) -> Iterator[str]:
    presets = variants[0].inflector.Options.preset_names() or [None]
    columns = [{one.name: described(one, preset)["options"] for one in variants} for preset in presets]
    rows = [
        [
            f"`{option}`",
            *(_default({name: options[option]["default"] for name, options in by.items()}) for by in columns),
            facts["description"],
        ]
        for option, facts in columns[0][variants[0].name].items()
    ]
    yield "### " + ", ".join(f"`{one.name}`" for one in variants)
    yield _table(["Option", *(f"Preset `{name}`" if name else "Default" for name in presets), "Meaning"], rows)


def page() -> str:
    parts = [INTRODUCTION, "## Commands", *_commands(), "## Learners"]
    parts.append("Set one with `--set NAME=VALUE`, in a study file, or as a keyword of `lshape_hf.fit`.")
    for kind, variants in groupby(learners(), lambda learner: learner.inflector.kind):
        parts += _learner([*variants]) if kind in BUILT_IN else []
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
