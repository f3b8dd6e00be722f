"""`lshape learners`."""

import sys
from itertools import groupby
from textwrap import fill
from typing import Annotated, Any

import typer

from lshape_hf.cli.options import Assignments, Json
from lshape_hf.cli.train import recipe_options
from lshape_hf.errors import InputError
from lshape_hf.files import json_text
from lshape_hf.models import registry
lazy from lshape_hf.models.presets import described
lazy from lshape_hf.runs.conformance import check_learner


def _print_list(listed: list[dict[str, Any]]) -> None:
    """Variants of one class come together, and share the lines under them."""

    def lists(learner: dict[str, Any]) -> dict[str, list[str]]:
        return {"can": learner["abilities"], "presets": learner["presets"], "options": [*learner["options"]]}

    for shared, alike in groupby(listed, lists):
        print(*(f"{learner['name']}: {learner['description']}" for learner in alike), sep="\n")
        for title, names in shared.items():
            if names:
                print(fill(", ".join(names), 110, initial_indent=f"    {title}: ", subsequent_indent=8 * " "))
        print()


def learners(
    name: Annotated[
        str | None, typer.Argument(help="Show this one, with each option's meaning.", metavar="NAME|FILE.py:Class")
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Test that it keeps to the protocol.")] = False,
    settings: Assignments = None,
    as_json: Json = False,
) -> None:
    """List the learners that --variant takes, with their options."""
    if (check and not name) or (settings and not check):
        raise InputError("--check needs a learner's name, and --set needs --check")
    if name and check:
        findings = check_learner(name, recipe_options(settings))
        lines = (f"{one.outcome:8}{one.check}{f': {one.detail}' if one.detail else ''}" for one in findings)
        print(json_text({"checks": [one._asdict() for one in findings]}) if as_json else "\n".join(lines))
        sys.exit(int(any(one.outcome == "failed" for one in findings)))
    listed = [*map(described, [registry.find_learner(name)] if name else registry.learners())]
    if as_json:
        print(json_text({"learners": listed}))
        return
    _print_list(listed)
    for option, facts in listed[0]["options"].items() if name else ():
        print(f"{option} = {json_text(facts['default'])}", *filter(None, [facts["description"]]), sep="\n    ")
