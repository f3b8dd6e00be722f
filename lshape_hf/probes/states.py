"""A look inside the Transformer as it writes given answers: its states by layer, and its attention."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from lshape_hf.models.networks import padded
from lshape_hf.models.transformer.inflector import TransformerInflector
from lshape_hf.models.transformer.network.configuration_lshape import PAD_ID
from lshape_hf.paradigms.items import Item
from lshape_hf.paradigms.lines import unspaced

_BATCH = 128


class Attention(NamedTuple):
    weights: np.ndarray
    """The decoder's attention to the input: (layer, head, output token, input token)."""
    inputs: list[str]
    outputs: list[str]


@torch.inference_mode()
def _run(
    inflector: TransformerInflector, items: Sequence[Item], answers: Sequence[str], **wanted: bool
) -> tuple[Any, torch.Tensor, torch.Tensor]:
    model, coder = inflector.model, inflector.coder()
    input_ids = padded([coder.source(item) for item in items]).to(model.device)
    labels = padded([coder.target(answer) for answer in answers]).to(model.device)
    decoder_input_ids = model.prepare_decoder_input_ids_from_labels(labels)
    return model(input_ids, decoder_input_ids=decoder_input_ids, **wanted), input_ids, labels


def mean_states(
    inflector: TransformerInflector, items: Sequence[Item], answers: Sequence[str]
) -> dict[str, np.ndarray]:
    """From `encoder 0` (the embeddings) to the last decoder layer, the mean over tokens: (item, width)."""
    batches = defaultdict(list)
    for start in range(0, len(items), _BATCH):
        batch = slice(start, start + _BATCH)
        output, input_ids, labels = _run(inflector, items[batch], answers[batch], output_hidden_states=True)
        for stack, ids in (("encoder", input_ids), ("decoder", labels)):
            real = (ids != PAD_ID)[..., None]
            for layer, states in enumerate(output[f"{stack}_hidden_states"]):
                batches[f"{stack} {layer}"].append(((states * real).sum(1) / real.sum(1)).cpu().numpy())
    return {name: np.concatenate(means) for name, means in batches.items()}


def attention_of(inflector: TransformerInflector, item: Item) -> Attention:
    """Where the decoder looks as it writes its own answer."""
    answer = inflector.predict([item])[0][0].form
    output, *ids = _run(inflector, [item], [answer], output_attentions=True)
    inputs, outputs = (
        [unspaced([token]) for token in inflector.tokenizer.convert_ids_to_tokens(row[0].tolist())] for row in ids
    )
    return Attention(torch.cat(output.cross_attentions).cpu().numpy(), inputs, outputs)
