"""`lshape explain`."""

from typing import Annotated, Any

import typer

from lshape_hf.cli.options import Json, Model, assignments
from lshape_hf.files import json_text
lazy from lshape_hf.models.loading import load


def _plain(value: Any) -> Any:
    """With named tuples as objects, which JSON would make lists."""
    if hasattr(value, "_asdict"):
        return {name: _plain(field) for name, field in value._asdict().items()}
    return [*map(_plain, value)] if isinstance(value, list) else value


def explain(
    model: Model,
    forms: Annotated[list[str], typer.Argument(help="Known forms, such as 1SG.IND=pongo 2SG.IND=pones.")],
    to: Annotated[str, typer.Option(help="The cell to fill.", metavar="CELL")],
    answers: Annotated[int, typer.Option(min=1, help="Show this many answers.")] = 3,
    top: Annotated[int, typer.Option(min=1, help="Show this many reasons for each.")] = 5,
    as_json: Json = False,
) -> None:
    """Show the training words or the rules behind a model's answer."""
    given = assignments(forms, "1SG.IND=pongo")
    explained = load(model).explain(given, to, answers)
    if as_json:
        print(json_text({"answers": [_plain(one._replace(precedents=one.precedents[:top])) for one in explained]}))
        return
    for form, probability, precedents in explained:
        print(f"{form}  {probability:.1%}")
        for precedent in precedents[:top]:
            print(f"  {precedent.line(form)}")
        if len(precedents) > top:
            print(f"  and {len(precedents) - top:,} more")
        if not precedents:
            print("  no training verb's change applies, so the first form is copied")
