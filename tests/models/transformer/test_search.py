from random import Random

import pytest
import torch

import lshape_hf
from lshape_hf.models.transformer.coder import line_of, unspaced
from lshape_hf.paradigms.item_files import read_items
from lshape_hf.paradigms.items import Source


@pytest.fixture(scope="module", params=[0.0, 0.06], ids=["trained", "unsure"])
def inflector(request, demo_model):
    """Noise makes the model unsure, so that beams matter."""
    inflector = lshape_hf.load(demo_model)
    torch.manual_seed(0)
    for parameter in inflector.model.parameters():
        parameter.data += request.param * torch.randn_like(parameter)
    return inflector


@pytest.fixture(scope="module")
def items(demo_model):
    return Random(0).sample(read_items(demo_model / "predictions.tsv"), 80)


def stock(inflector, items, **options):
    batch = inflector.tokenizer([line_of(item) for item in items], return_tensors="pt", padding=True)
    output = inflector.model.generate(**batch.to(inflector.model.device), **options)
    return [unspaced(line.split()) for line in inflector.tokenizer.batch_decode(output, skip_special_tokens=True)]


def forms(answers):
    return [answer.form for ranked in answers for answer in ranked]


@pytest.mark.parametrize(("beams", "nbest"), [(1, 1), (2, 1), (5, 1), (5, 3)])
def test_search_gives_stock_generates_answers(inflector, items, beams, nbest):
    expected = stock(inflector, items, num_beams=beams, num_return_sequences=nbest)
    assert forms(inflector.predict(items, beams, nbest)) == expected


def test_an_item_decodes_the_same_alone(inflector, items):
    assert [inflector.predict([item])[0][0].form for item in items[:15]] == forms(inflector.predict(items))[:15]


def test_log_probabilities_equal_rescoring(inflector, items):
    limit = inflector.model.generation_config.max_length - 1
    pairs = [
        (item, answer)
        for item, ranked in zip(items, inflector.predict(items, 4, 4), strict=True)
        for answer in ranked
        if len(answer.form) < limit
    ]
    rescored = inflector.score([item for item, _ in pairs], [answer.form for _, answer in pairs])
    assert len(pairs) > len(items)
    assert rescored == pytest.approx([answer.log_probability for _, answer in pairs], abs=1e-3)


def test_copy_writes_symbols_that_it_never_saw(demo_model, items):
    inflector = lshape_hf.load(demo_model)
    odd = [
        item._replace(sources=tuple(Source(symbol + form, cell) for form, cell in item.sources))
        for item, symbol in zip(items, "ʒθβŋ" * 20, strict=True)
    ]
    ours = forms(inflector.predict(odd))
    assert sum(form[0] == item.sources[0].form[0] for form, item in zip(ours, odd, strict=True)) > 0.8 * len(odd)
    assert stock(inflector, odd) == ours
    assert inflector.score(items[:1], ["ʒo"]) == [float("-inf")]
