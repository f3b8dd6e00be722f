from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lshape_hf.errors import InputError
from lshape_hf.paradigms.data.groups import forms_of
from lshape_hf.paradigms.data.reinflection import verb_items
from lshape_hf.paradigms.data.splits import draw_split
from lshape_hf.paradigms.lexicons.lexicon import Lexicon
from lshape_hf.paradigms.patterns import L_PATTERN


@pytest.mark.parametrize(
    ("condition", "l_verbs"),
    [("10L_90NL", [23, 3, 7]), ("50L_50NL", [116, 17, 33]), ("90L_10NL", [209, 31, 59])],
)
def test_the_papers_sizes(spanish, condition, l_verbs):
    split = draw_split(spanish, condition, 1, 332)
    assert [*map(len, split.values())] == [232, 34, 66]
    assert [sum(spanish.shapes[verb] == "L" for verb in verbs) for verbs in split.values()] == l_verbs
    assert split == draw_split(spanish, condition, 1, 332) != draw_split(spanish, condition, 2, 332)


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.integers(0, 100), st.integers(1, 99), st.integers(3, 360))
def test_any_ratio_and_size_gives_disjoint_parts(spanish, percent, number, size):
    split = draw_split(spanish, f"{percent}L_{100 - percent}NL", number, size)
    assert len({verb for verbs in split.values() for verb in verbs}) == size
    for verbs in split.values():
        assert verbs
        assert abs(sum(spanish.shapes[verb] == "L" for verb in verbs) - len(verbs) * percent / 100) <= 1
    forms = [{form for verb in verbs for form in forms_of(spanish.paradigms[verb])} for verbs in split.values()]
    assert all(one.isdisjoint(other) for one, other in combinations(forms, 2))


def test_the_natural_condition_can_take_a_whole_lexicon(spanish):
    split = draw_split(spanish, "natural", 1, len(spanish.paradigms))
    assert sorted(verb for verbs in split.values() for verb in verbs) == list(spanish.paradigms)


def test_too_few_verbs_are_refused_with_both_counts(spanish):
    there = Counter(spanish.shapes.values())["L"]
    with pytest.raises(InputError, match=f"needs 900 L verbs, but there are {there}"):
        draw_split(spanish, "90L_10NL", 1, 1000)


def test_two_spellings_of_a_verb_stay_in_one_part():
    stems = ["miß", "miss", "bal", "tor", "kun", "lep", "dim", "fot", "gur", "han"]
    cells = {"V;IND;PRS;1;SG": "e", "V;IND;PRS;2;SG": "st", "V;IND;PRS;3;SG": "t"}
    lexicon = Lexicon("x", {stem: {cell: (stem + end,) for cell, end in cells.items()} for stem in stems}, L_PATTERN)
    for number in range(1, 13):
        assert any({"miß", "miss"} <= {*verbs} for verbs in draw_split(lexicon, "natural", number, 10).values())


def test_relatives_can_be_kept_in_one_part(spanish):
    def parts_with(root, split):
        return sum(any(verb.endswith(root) for verb in verbs) for verbs in split.values())

    mixed, grouped = (draw_split(spanish, "90L_10NL", 1, 332, group_relatives=flag) for flag in (False, True))
    for root in ("ponˈeɾ", "tenˈeɾ", "benˈiɾ", "dusˈiɾ", "tɾaˈeɾ"):
        assert parts_with(root, mixed) > parts_with(root, grouped) == 1


@pytest.mark.parametrize("condition", ["10L_90NL", "50L_50NL", "90L_10NL"])
@pytest.mark.parametrize("group_relatives", [False, True])
def test_classes_can_be_matched(spanish, condition, group_relatives):
    split = draw_split(spanish, condition, 1, 332, group_relatives, match_classes=True)
    matched = [verb for verbs in split.values() for verb in verbs] if group_relatives else split["train"]
    classes = [[verb[-2] for verb in matched if spanish.shapes[verb] == shape] for shape in ("L", "NL")]
    assert set(classes[0]) == set(classes[1]) == {"e", "i"}
    assert classes[0].count("e") / len(classes[0]) == pytest.approx(classes[1].count("e") / len(classes[1]), abs=0.06)


def test_test_has_every_item_and_the_subsamples_are_its_quarters(spanish):
    whole = verb_items(spanish, "ponˈeɾ", 1)
    cells = spanish.cells
    expected = {(frozenset(pair), cell) for pair in combinations(cells, 2) for cell in cells if cell not in pair}
    assert len(whole) == 660
    assert {(frozenset(cell for _, cell in item.sources), item.target_cell) for item in whole} == expected
    assert 270 < sum(cells.index(item.sources[0].cell) < cells.index(item.sources[1].cell) for item in whole) < 390
    quarters = [verb_items(spanish, "ponˈeɾ", 1, quarter) for quarter in (1, 2, 3, 4)]
    assert [*map(len, quarters)] == [165] * 4
    assert {item[:3] for quarter in quarters for item in quarter} == {item[:3] for item in whole}


def test_the_published_order_changes_only_the_order(spanish):
    shuffled, ordered = (verb_items(spanish, "ponˈeɾ", 1, 2, order) for order in ("random", "published"))
    assert [item._replace(sources={*item.sources}) for item in shuffled] == [
        item._replace(sources={*item.sources}) for item in ordered
    ]
    pairs = {tuple(form for form, _ in item.sources) for item in verb_items(spanish, "ponˈeɾ", 1, None, "published")}
    assert {("pˈones", "pˈonɡo"), ("pˈones", "pˈonɡas"), ("ponˈemos", "pˈones")} <= pairs
    assert not any(first == "pˈonɡo" or second == "ponˈejs" for first, second in pairs)


@pytest.mark.parametrize(("cells", "count"), [(2, 0), (5, 30), (2000, 660)])
def test_missing_cells_yield_nothing_and_large_paradigms_are_sampled(cells, count):
    lexicon = Lexicon("toy", {"a": {f"V;X{n}": (f"a{n}",) for n in range(cells)}}, L_PATTERN)
    items = verb_items(lexicon, "a", 1)
    assert len({(frozenset(item.sources), item.target_cell) for item in items}) == len(items) == count
    assert all(item.target_cell not in {cell for _, cell in item.sources} for item in items)
