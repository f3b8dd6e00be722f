"""What a run's figures rest on, as `run.json` records it for the report. It holds counts, and no verb or form."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from lshape_hf.errors import InputError, without_notices
from lshape_hf.paradigms.data import DataSpec
from lshape_hf.paradigms.data.audit import audit
from lshape_hf.paradigms.items import Item, Parts, verbs_of


def _size(items: Sequence[Item]) -> dict[str, Any]:
    shapes = dict(zip(verbs_of(items), (item.shape for item in items), strict=True))
    return {"items": len(items), "verbs": len(shapes), "shapes": Counter(filter(None, shapes.values()))}


@without_notices()
def _findings(spec: DataSpec) -> dict[str, int] | None:
    try:
        found = audit(spec)
    except InputError:  # The data may come from a pipe, which cannot be read twice.
        return None
    return {name: len(getattr(found, name)) for name in ("leaks", "relatives", "shared_forms", "contradicted_shapes")}


def data_basis(spec: DataSpec, parts: Parts) -> dict[str, Any]:
    """The size of each part as it was used, and the audit of the data as it was given."""
    return {"parts": {name: _size(items) for name, items in parts._asdict().items()}, "audit": _findings(spec)}
