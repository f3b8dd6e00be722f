"""How do learners generalise an inflectional pattern? Data, models and measures for morphomes."""

from lshape_hf.version import __version__
lazy from lshape_hf.errors import InputError
lazy from lshape_hf.models.loading import load
lazy from lshape_hf.models.modular.network import ModularConfig, ModularForInflection
lazy from lshape_hf.models.transformer.network import LShapeConfig, LShapeForConditionalGeneration, LShapeTokenizer
lazy from lshape_hf.models.transformer.pipeline import InflectionPipeline
lazy from lshape_hf.scoring.metric_modules import metric_path

__all__ = [
    "InflectionPipeline",
    "InputError",
    "LShapeConfig",
    "LShapeForConditionalGeneration",
    "LShapeTokenizer",
    "ModularConfig",
    "ModularForInflection",
    "__version__",
    "load",
    "metric_path",
]
