from random import Random

import pytest

from lshape_hf.errors import InputError
from lshape_hf.models.inflector import Exposure
from lshape_hf.models.presets import resolve_recipe
from lshape_hf.models.transformer.alignment import StemAligner
from lshape_hf.models.transformer.augmentation import find_vowels
from lshape_hf.models.transformer.batches import Batches
from lshape_hf.models.transformer.inflector import TransformerInflector
from lshape_hf.models.transformer.sampling import item_weights, rarity_weights
from lshape_hf.paradigms.cells import parse_cell
from lshape_hf.paradigms.data import training_parts
from lshape_hf.paradigms.forms import unstressed
from lshape_hf.paradigms.items import Item, Source
from lshape_hf.paradigms.lexicons.spanish import SPANISH_ENDINGS
from lshape_hf.paradigms.patterns import L_PATTERN

SOURCES = (Source("a", parse_cell("1SG.IND")),)
ITEMS = [
    Item(SOURCES, parse_cell(cell), ("a",), lemma, shape)
    for lemma, shape in (("ponˈeɾ", "L"), ("kantˈaɾ", "NL"), ("bibˈiɾ", "NL"))
    for cell in ("2SG.IND", "3SG.IND")
]


def weights(**options):
    return list(item_weights(ITEMS, resolve_recipe("copy", "quick", options), Exposure.of(ITEMS, "spanish")))


def test_weights_by_hand(tmp_path):
    assert weights(balance_shapes=True) == pytest.approx([1 / 4] * 2 + [1 / 8] * 4)
    (file := tmp_path / "verbs.csv").write_text("Lemma;Frequency\nponer;6\ncantar;3\nvivir;1\nir;99\n")
    found = weights(verb_frequencies=str(file), cell_frequencies={"2SG.IND": 1, "3sg.ind": 3})
    assert found == pytest.approx([0.15, 0.45, 0.075, 0.225, 0.025, 0.075])
    file.write_text("lemma;frequency\nponer;6\ncantar;-3\n")
    with pytest.raises(InputError, match=r"verbs.csv:3: the frequency '-3'"):
        weights(verb_frequencies=str(file))
    with pytest.raises(InputError, match=r"lacks 2 .* such as bibˈiɾ, kantˈaɾ"):
        weights(verb_frequencies={"poner": 1})


def test_rare_ways_of_inflecting_are_drawn_more_often():
    cells = [*map(parse_cell, ("1SG.IND", "2SG.IND", "3SG.IND"))]
    verbs = ["kanto kantas kanta", "miro miras mira", "pulo pulas pula", "pjenso pjensas pensa", "salgo salas sala"]
    items = [
        Item(tuple(map(Source, forms[:2], cells[:2], strict=True)), cells[2], (forms[2],), forms[0])
        for forms in map(str.split, verbs)
    ]
    # Only the last verb's sources show anything unusual; the one before it differs in its target alone.
    assert rarity_weights(items, StemAligner(items), 1) == pytest.approx([1 / 8] * 4 + [1 / 2])
    assert rarity_weights(items, StemAligner(items), 0.5) == pytest.approx([1 / 6] * 4 + [1 / 3])


def test_a_regime_is_followed_whatever_is_rare(batches):
    recipe = resolve_recipe("copy", "quick", {"balance_shapes": True})
    inflector = TransformerInflector.untrained(Exposure.of(batches.items), 9, **recipe.network_options())
    found = Batches(batches.items, inflector, recipe, 0).weights
    assert recipe.favour_rare
    assert found[[item.shape == "L" for item in batches.items]].sum() == pytest.approx(0.5)


def test_sukhotin_finds_vowels_in_any_script():
    assert find_vowels(["молоко", "голова", "работа", "дорога", "болото", "рама"]) == {"о", "а"}
    assert find_vowels(["a"]) == set()


@pytest.fixture(scope="module")
def batches(toy_data):
    items = training_parts(toy_data.model_copy(update={"verbs": 30})).train
    recipe = resolve_recipe("copy", "quick", {"pointer": False})
    inflector = TransformerInflector.untrained(Exposure.of(items), 9, **recipe.network_options())
    return Batches(items, inflector, recipe, 0)


def invented(batches, item, random, new_alternation):
    """Cell → (stem, ending), of the item's forms and of the invented ones."""
    cells = [*(source.cell for source in item.sources), item.target_cell]
    old = [*(source.form for source in item.sources), item.targets[0]]
    new = [batches.coder.text(tuple(ids)) for ids in batches.inventor.invent(item, random, new_alternation)]
    assert [form.count("ˈ") for form in new] == [1, 1, 1]
    stems = {}
    for cell, before, after in zip(cells, old, new, strict=True):
        ending = unstressed(before).removeprefix(SPANISH_ENDINGS.stem(before, cell))
        assert unstressed(after).endswith(ending)
        stems[cell] = SPANISH_ENDINGS.stem(before, cell), unstressed(after).removesuffix(ending)
    return stems


def test_invented_stems_keep_stress_endings_and_alternation(batches):
    random, changed = Random(0), 0
    for item in random.sample(batches.items, 300):
        stems = invented(batches, item, random, False).values()
        assert len({new.removesuffix("ɡ") if old.endswith("ɡ") else new for old, new in stems}) == 1
        changed += any(old != new for old, new in stems)
    assert changed > 150


def test_invented_alternations_are_varied_and_follow_the_training_verbs_cells(batches):
    random, finals = Random(0), set()
    for index in random.choices(batches.alternating, k=300):
        stems = invented(batches, batches.items[index], random, True)
        inside, outside = (
            {new for cell, (_, new) in stems.items() if (cell in L_PATTERN.cells) == side} for side in (1, 0)
        )
        assert len(inside) == len(outside) == 1
        finals.add((inside.pop()[-1], outside.pop()[-1]))
    assert len({pair for pair in finals if pair[0] != pair[1]}) > 40
