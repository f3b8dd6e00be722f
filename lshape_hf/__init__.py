"""How do learners generalise an inflectional pattern? Data, models and measures for morphomes."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Resolved on first use, so that importing the package does not import torch.
_EXPORTS = {
    "InflectionPipeline": "lshape_hf.models.pipeline",
    "InputError": "lshape_hf.errors",
    "LShapeConfig": "lshape_hf.models.transformer",
    "LShapeForConditionalGeneration": "lshape_hf.models.transformer",
    "LShapeTokenizer": "lshape_hf.models.transformer",
    "ModularConfig": "lshape_hf.models.modular",
    "ModularForInflection": "lshape_hf.models.modular",
    "load": "lshape_hf.models.loading",
    "metric_path": "lshape_hf.scoring.metric_modules",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)
