"""What a run's figures rest on, as `run.json` records it for the report. It holds counts, and no verb or form."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from lshape_hf.errors import InputError, without_notices
from lshape_hf.paradigms.data import DataSpec
from lshape_hf.paradigms.data.audit import audit
from lshape_hf.paradigms.items import Item, Parts, telling_items, verbs_of


def _size(items: Sequence[Item]) -> dict[str, Any]:
    shapes = dict(zip(verbs_of(items), (item.shape for item in items), strict=True))
    return {"items": len(items), "verbs": len(shapes), "shapes": Counter(filter(None, shapes.values()))}


@without_notices()
def _findings(spec: DataSpec, given: Parts) -> dict[str, int] | None:
    try:
        # These findings are about verbs, which a few of a lexicon's items show in full.
        found = audit(spec, Parts(*map(telling_items, given)) if spec.is_drawn else given)
    except InputError:  # The lexicon may come from a pipe, which cannot be read twice.
        return None
    return {name: len(getattr(found, name)) for name in ("leaks", "relatives", "shared_forms", "contradicted_shapes")}


def data_basis(spec: DataSpec, used: Parts, given: Parts) -> dict[str, Any]:
    """The size of each part as it was used, and the audit of the data as it was given."""
    return {"parts": {name: _size(items) for name, items in used._asdict().items()}, "audit": _findings(spec, given)}
