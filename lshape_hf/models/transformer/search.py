"""Beam search that gives stock `generate`'s answers, but computes only hypotheses that can still win.

Scores are plain sums of log-probabilities, so they only fall as a hypothesis grows. Greedy decoding
goes first. If its answer outscores every branch that it passed over, no beam can beat it; otherwise
its score is a floor under which the beam search drops hypotheses.
"""

from math import inf
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from transformers import DynamicCache, EncoderDecoderCache

from lshape_hf.models.transformer.network.configuration_lshape import START_ID
from lshape_hf.models.transformer.network.layers_lshape import BLOCKED
from lshape_hf.models.transformer.network.modeling_lshape import EncodedSource, LShapeForConditionalGeneration

# Covers rounding, which differs between batches of different shapes.
_SLACK = 1e-3


class Found(NamedTuple):
    tokens: Tensor
    """(item, nbest, length), each answer followed by its end token and padding."""
    scores: Tensor
    """(item, nbest), falling; minus infinity where there is no answer."""
    runner_up: Tensor
    """(item,): the best score of any candidate that came second at its step."""


@torch.inference_mode()
def search(model: LShapeForConditionalGeneration, input_ids: Tensor, beams: int, nbest: int) -> Found:
    source = model.encoder(input_ids)
    no_floor = torch.full((len(input_ids),), -inf, device=input_ids.device)
    if nbest > 1 or beams == 1:
        return _beam_search(model, source, beams, nbest, no_floor)
    found = _beam_search(model, source, 1, 1, no_floor)
    floor = found.scores[:, 0] - _SLACK
    doubtful = (found.runner_up > floor).nonzero()[:, 0]
    # Better-looking prefixes can crowd the greedy answer out of the beam; then nothing clears the floor.
    for floors in floor, no_floor:
        if len(doubtful):
            wider = _beam_search(model, source.rows(doubtful), beams, 1, floors[doubtful])
            found.tokens[doubtful], found.scores[doubtful] = wider.tokens, wider.scores
            doubtful = doubtful[wider.scores[:, 0] == -inf]
    return found


def _beam_search(
    model: LShapeForConditionalGeneration, source: EncodedSource, beams: int, nbest: int, floor: Tensor
) -> Found:
    count, device = len(floor), floor.device
    limit, end = model.generation_config.max_length - 1, model.config.eos_token_id
    floor = floor.clamp(min=BLOCKED / 2)
    best_tokens = torch.zeros(count, nbest, limit, dtype=torch.long, device=device)
    best_scores = torch.full((count, nbest), -inf, device=device)
    runner_up = torch.full((count,), -inf, device=device)
    # One row for each live hypothesis, which holds one of its item's `beams` slots.
    items = torch.arange(count, device=device)
    slots = torch.zeros_like(items)
    scores = torch.zeros(count, device=device)
    tokens = torch.full((count, 1), START_ID, device=device)
    cache = EncoderDecoderCache(DynamicCache(), DynamicCache())

    for length in range(1, limit + 1):
        log_probs = model.output_log_probs(model.decode(tokens[:, -1:], source, cache)[-1], source)[:, 0]
        width = log_probs.shape[1]
        grid = log_probs.new_full((count, beams, width), -inf)
        grid[items, slots] = scores[:, None] + log_probs
        row_of_slot = items.new_zeros(count, beams)
        row_of_slot[items, slots] = torch.arange(len(items), device=device)
        # Twice the beams, so that enough go on even if the best ones end here.
        top_scores, top = grid.flatten(1).topk(min(2 * beams, beams * width))
        parents, next_tokens = row_of_slot.gather(1, top // width), top % width + end
        runner_up = runner_up.maximum(top_scores[:, 1])
        viable = top_scores > floor[:, None]
        ends = (next_tokens == end) | (length == limit)

        finishing = (ends & viable)[:, :beams]
        if len(done := finishing.any(1).nonzero()[:, 0]):
            answers = torch.cat([tokens[parents[done, :beams], 1:], next_tokens[done, :beams, None]], dim=2)
            pool = torch.cat([best_tokens[done], functional.pad(answers, (0, limit - length))], dim=1)
            new_scores = top_scores[done, :beams].masked_fill(~finishing[done], -inf)
            best_scores[done], order = torch.cat([best_scores[done], new_scores], dim=1).topk(nbest)
            best_tokens[done] = pool.take_along_dim(order[..., None], dim=1)

        ranks = (~ends).cumsum(1) - 1
        going_on = viable & ~ends & (ranks < beams) & (top_scores > best_scores[:, -1:])
        earlier_items = items
        items, columns = going_on.nonzero(as_tuple=True)
        if not len(items):
            break
        rows, slots, scores = parents[items, columns], ranks[items, columns], top_scores[items, columns]
        tokens = torch.cat([tokens[rows], next_tokens[items, columns, None]], dim=1)
        same_items = torch.equal(items, earlier_items)
        if beams > 1 or not same_items:
            cache.self_attention_cache.reorder_cache(rows)
        if not same_items:
            cache.cross_attention_cache.reorder_cache(rows)
            source = source.rows(rows)
    return Found(best_tokens, best_scores, runner_up)
