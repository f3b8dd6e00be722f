"""What a Transformer's card says that no other learner's does."""

from lshape_hf.models.accounts import CardFacts, CardText
from lshape_hf.models.inflector import Exposure
from lshape_hf.paradigms.lines import line_of, spaced

_USAGE = """With Transformers alone, which runs the `*_lshape.py` files; read them first:

```python
>>> from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
>>> model = AutoModelForSeq2SeqLM.from_pretrained({address}, trust_remote_code=True)
>>> tokenizer = AutoTokenizer.from_pretrained({address}, trust_remote_code=True)
>>> batch = tokenizer([{line!r}], return_tensors='pt')
>>> tokenizer.batch_decode(model.generate(**batch), skip_special_tokens=True)
[{decoded!r}]
```"""


def card_text(facts: CardFacts, exposure: Exposure) -> CardText:
    option, split, usage = facts.recipe.get, exposure.segments, ""
    if item := facts.example:
        usage = _USAGE.format(
            address=facts.address, line=line_of(item, split), decoded=spaced(item.prediction or "", split)
        )
    has_regime = any(map(option, ("balance_shapes", "verb_frequencies", "cell_frequencies", "token_frequencies")))
    citations = {
        "Copying is after Gu et al. (2016).": option("pointer"),
        "Invented stems are after Anastasopoulos and Neubig (2019).": option("invented_stems"),
        "Fixed tag positions are after Wu, Cotterell and Hulden (2021).": option("tag_position") == "fixed",
    }
    limits = {
        "The quick preset is far smaller than the published networks of 7.4M parameters, "
        "so these are not the paper's results.": facts.preset == "quick" and not option("init_from"),
        "Rare ways of inflecting were drawn more often than the data has them, "
        "so the training shares are not the condition's.": option("favour_rare") and not has_regime,
        "Training included invented alternations. They build in a bias towards the pattern, "
        "which the wug test measures too.": option("invented_alternations"),
    }
    return CardText([*filter(citations.get, citations)], [*filter(limits.get, limits)], usage, library="transformers")
