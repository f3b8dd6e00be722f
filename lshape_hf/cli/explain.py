"""`lshape explain`."""

from typing import Annotated

import typer

from lshape_hf.cli.options import Json, Model, assignments
from lshape_hf.errors import InputError
from lshape_hf.files import json_text
lazy from lshape_hf.models.analogy.inflector import AnalogyInflector
lazy from lshape_hf.models.loading import load


def explain(
    model: Model,
    forms: Annotated[list[str], typer.Argument(help="Known forms, such as 1SG.IND=pongo 2SG.IND=pones.")],
    to: Annotated[str, typer.Option(help="The cell to fill.", metavar="CELL")],
    answers: Annotated[int, typer.Option(min=1, help="Show this many answers.")] = 3,
    top: Annotated[int, typer.Option(min=1, help="Show this many analogies for each.")] = 5,
    as_json: Json = False,
) -> None:
    """Show the training verbs behind an `analogy` model's answer."""
    given = assignments(forms, "1SG.IND=pongo")
    inflector = load(model)
    if not isinstance(inflector, AnalogyInflector):
        raise InputError(f"is of the kind {inflector.kind}; train one with --variant analogy", model)
    explained = inflector.explain(given, to, answers)
    if as_json:
        listed = [
            answer._asdict()
            | {"precedents": [p._asdict() | {"given": p.given._asdict()} for p in answer.precedents[:top]]}
            for answer in explained
        ]
        print(json_text({"answers": listed}))
        return
    for form, probability, precedents in explained:
        print(f"{form}  {probability:.1%}")
        for verb, (known, _), source, target, change, share in precedents[:top]:
            print(f"  {share:6.1%}  {source} : {target} = {known} : {form}  ({verb}; {change})")
        if rest := precedents[top:]:
            print(f"  {sum(precedent.share for precedent in rest):6.1%}  {len(rest):,} more")
        if not precedents:
            print("  no training verb's change applies, so the first form is copied")
