"""Learners in languages whose words do not change at the end alone."""

import json
from random import Random
from types import SimpleNamespace

import pytest
from made_up_languages import CELLS, PLACINGS, made_up

import lshape_hf
from lshape_hf.models.transformer.alignment import StemAligner
from lshape_hf.models.transformer.augmentation import Inventor
from lshape_hf.paradigms.cells import LEMMA
from lshape_hf.paradigms.items import Item, Source

RECIPE = SimpleNamespace(least_context=0, kept_context=0)
LETTERS = SimpleNamespace(form=list)


def invented(items):
    inventor, random = Inventor(StemAligner(items), LETTERS, RECIPE, range(0)), Random(0)
    return [["".join(form) for form in inventor.invent(item, random, new_alternation=False)] for item in items]


@pytest.mark.parametrize(
    ("placing", "affixes"),
    [("prefixing", ["ma", "ti", "ko"]), ("infixing", ["um", "il", "or"]), ("circumfixing", ["ge", "ti", "ko"])],
)
def test_an_invented_stem_keeps_its_affixes(placing, affixes):
    def forms(stem):
        return [PLACINGS[placing](stem, affix, affix[::-1]) for affix in affixes]

    stems = list(made_up(placing, size=40).paradigms)
    items = [
        Item((Source(first, "A"), Source(second, "B")), "C", (third,), stem)
        for stem in stems
        for first, second, third in [forms(stem)]
    ]
    cut = {"prefixing": lambda form: form[2:], "infixing": lambda form: form[0] + form[3:]}
    made = invented(items)
    new_stems = [cut.get(placing, lambda form: form[2:-2])(three[0]) for three in made]
    assert made == [forms(stem) for stem in new_stems]
    assert not set(new_stems) & set(stems)


def test_analogy_finds_an_infix_and_a_model_stored_without_an_edge_still_compares_ends(tmp_path):
    paradigms = made_up("infixing", size=60, planted=0).paradigms
    rows = [f"{lemma}\t{forms[CELLS[0]][0]}\t{CELLS[0]}\n" for lemma, forms in paradigms.items()]
    (tmp_path / "train.tsv").write_text("".join(rows))
    lemma, forms = next(iter(paradigms.items()))
    model = lshape_hf.fit("analogy", train=str(tmp_path / "train.tsv"), out=tmp_path / "model")
    item = Item((Source(lemma + "ut", LEMMA),), CELLS[0])
    assert model.predict([item])[0][0].form == forms[CELLS[0]][0] + "ut"

    stored = json.loads((path := tmp_path / "model/analogy.json").read_text())
    assert stored.pop("options")["edge"] == "start"
    path.write_text(json.dumps(stored))
    assert lshape_hf.load(tmp_path / "model").predict([item])[0][0].form != forms[CELLS[0]][0] + "ut"
