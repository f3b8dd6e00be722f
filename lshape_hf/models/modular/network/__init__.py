"""Colin Wilson's modular network of morphology and phonology, registered with the Auto classes.

Transformers copies the `*_lshape.py` modules into every checkpoint, so they import only from each other.
"""

from transformers import AutoConfig, AutoModel

from .configuration_modular_lshape import ModularConfig
from .modeling_modular_lshape import ModularForInflection

__all__ = ["ModularConfig", "ModularForInflection"]

AutoConfig.register(ModularConfig.model_type, ModularConfig)
AutoModel.register(ModularConfig, ModularForInflection)
ModularConfig.register_for_auto_class()
ModularForInflection.register_for_auto_class("AutoModel")
