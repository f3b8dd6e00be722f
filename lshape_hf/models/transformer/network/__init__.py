"""The encoder-decoder, registered with the Auto classes.

Transformers copies the `*_lshape.py` modules into every checkpoint, so they import only from each other, and keep to
what Python 3.10 and Transformers 5.17 have.
"""

from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer

from .configuration_lshape import LShapeConfig
from .fast_kernels import use_fast_kernels
from .modeling_lshape import LShapeForConditionalGeneration
from .tokenization_lshape import LShapeTokenizer

__all__ = ["LShapeConfig", "LShapeForConditionalGeneration", "LShapeTokenizer"]

use_fast_kernels()
AutoConfig.register(LShapeConfig.model_type, LShapeConfig)
AutoModelForSeq2SeqLM.register(LShapeConfig, LShapeForConditionalGeneration)
AutoTokenizer.register(LShapeConfig, LShapeTokenizer)
LShapeConfig.register_for_auto_class()
LShapeForConditionalGeneration.register_for_auto_class("AutoModelForSeq2SeqLM")
LShapeTokenizer.register_for_auto_class()
