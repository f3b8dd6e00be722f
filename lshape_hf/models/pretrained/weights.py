"""Opening other people's models, without running anything that comes with them."""

import logging
from pickle import UnpicklingError
from typing import Any

import torch
from huggingface_hub.errors import StrictDataclassError
from safetensors import SafetensorError
from transformers import (
    CONFIG_MAPPING,
    MODEL_FOR_CAUSAL_LM_MAPPING,
    MODEL_FOR_MASKED_LM_MAPPING,
    MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING,
    AutoConfig,
    AutoTokenizer,
)

from lshape_hf.errors import InputError
from lshape_hf.models.networks import quiet_progress
from lshape_hf.models.starts import CONFIG, PICKLES, SAFETENSORS, SETTINGS, TOKENIZER_FILES, Start

# These would have Transformers open other files or import other packages.
_REFUSED = {
    "transformers_weights": "names a weights file of its own",
    "quantization_config": "is quantised; use the model that it was made from",
    "fusion_config": "asks for fused layers",
}
_FAULTS = (OSError, ValueError, RuntimeError, ImportError, KeyError, TypeError, SafetensorError, StrictDataclassError)
# Transformers warns of each T5 that has an output layer of its own, as ByT5 does, and then loads it rightly.
logging.getLogger("transformers.modeling_utils").addFilter(
    lambda record: "will NOT tie them" not in record.getMessage()
)


def _class_for(config: Any, causal: bool, where: str) -> Any:
    is_seq2seq = type(config) in MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING and config.is_encoder_decoder
    # Encoders such as BERT have a causal class too, in which they see the answer.
    reads_ahead = type(config) in MODEL_FOR_MASKED_LM_MAPPING and not getattr(config, "is_decoder", False)
    is_causal = type(config) in MODEL_FOR_CAUSAL_LM_MAPPING and not (config.is_encoder_decoder or reads_ahead)
    if is_causal if causal else is_seq2seq:
        return (MODEL_FOR_CAUSAL_LM_MAPPING if causal else MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING)[type(config)]
    if is_causal:
        raise InputError("is a causal language model, which is not trained here; add --variant prompted", where)
    if is_seq2seq:
        raise InputError("is a sequence-to-sequence model; leave out --variant to fine-tune it", where)
    raise InputError(f"is neither a sequence-to-sequence nor a causal language model ({config.model_type})", where)


def _open(start: Start, causal: bool) -> tuple[Any, Any]:
    if (model_type := start.read(CONFIG).get("model_type")) not in CONFIG_MAPPING:
        raise InputError(
            f"is of the type {model_type!r}, which Transformers lacks; its own code is never run", start.name
        )
    config = AutoConfig.from_pretrained(start.folder, trust_remote_code=False)
    for key, cause in _REFUSED.items():
        if any(getattr(part, key, None) for part in (config, config.get_text_config(decoder=True))):
            raise InputError(cause, start.name)
    network = _class_for(config, causal, start.name)
    if not any(path.name in TOKENIZER_FILES for path in start.files(*SETTINGS)):
        raise InputError("has no tokenizer", start.name)
    tokenizer = AutoTokenizer.from_pretrained(start.folder, trust_remote_code=False)
    has_safetensors = bool(start.files(*SAFETENSORS))
    if not (has_safetensors or start.files(*PICKLES)):
        raise InputError("has no weights: neither model.safetensors nor pytorch_model.bin", start.name)
    # With None, Transformers picks an attention of its own. Left to config.json, it could fetch and run a kernel.
    model, report = network.from_pretrained(
        start.folder,
        config=config,
        dtype=torch.float32,
        use_safetensors=has_safetensors,
        weights_only=True,
        trust_remote_code=False,
        use_kernels=False,
        attn_implementation=None,
        experts_implementation=None,
        output_loading_info=True,
    )
    if report["missing_keys"]:
        raise InputError(f"lacks some weights, such as {min(report['missing_keys'])}", start.name)
    for parameter in model.parameters():  # Mapped from the file they are unaligned, which changes the rounding.
        parameter.data = parameter.data.clone()
    return model.to("cuda" if torch.cuda.is_available() else "cpu"), tokenizer


@quiet_progress()
def open_pretrained(start: Start, causal: bool) -> tuple[Any, Any]:
    """The network and its tokenizer. A pickle is read only if there is no other file, and only for its tensors."""
    try:
        return _open(start, causal)
    except InputError:
        raise
    except (UnpicklingError, EOFError) as error:
        raise InputError("has a weights file that is damaged or holds more than tensors", start.name) from error
    except _FAULTS as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot be loaded ({cause:.200})", start.name) from error
