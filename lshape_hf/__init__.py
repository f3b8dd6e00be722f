"""How do learners generalise an inflectional pattern? Data, models and measures for morphomes."""

from lshape_hf.version import __version__
lazy from lshape_hf.errors import InputError
lazy from lshape_hf.models.inflector import Hypothesis, Inflector
lazy from lshape_hf.models.loading import load
lazy from lshape_hf.models.modular.network import ModularConfig, ModularForInflection
lazy from lshape_hf.models.options import Options
lazy from lshape_hf.models.registry import register
lazy from lshape_hf.models.training import Training
lazy from lshape_hf.models.transformer.network import LShapeConfig, LShapeForConditionalGeneration, LShapeTokenizer
lazy from lshape_hf.models.transformer.pipeline import InflectionPipeline
lazy from lshape_hf.runs.conformance import check_learner
lazy from lshape_hf.runs.training import fit
lazy from lshape_hf.scoring.metric_modules import metric_path

__all__ = [
    "Hypothesis",
    "InflectionPipeline",
    "Inflector",
    "InputError",
    "LShapeConfig",
    "LShapeForConditionalGeneration",
    "LShapeTokenizer",
    "ModularConfig",
    "ModularForInflection",
    "Options",
    "Training",
    "__version__",
    "check_learner",
    "fit",
    "load",
    "metric_path",
    "register",
]
