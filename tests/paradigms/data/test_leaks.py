from random import Random

import pytest

from lshape_hf.paradigms.data.annotations import annotated_forms
from lshape_hf.paradigms.data.leaks import check_alignment, leak_units, name_verbs, verbs_in_two_parts
from lshape_hf.paradigms.items import Item, Parts, Source, verbs_of


def verb(lemma, first, second, *targets):
    sources = Source(first, "A"), Source(second, "B")
    return [Item(sources, cell, (form,), lemma) for cell, form in zip("CDE", targets, strict=False)]


def triple(lemma, form, cell="PL"):
    return Item((Source(lemma, "LEMMA"),), cell, (form,), lemma, where="f:1")


def leaks(train, test):
    parts = Parts(train, [], test)
    return list(verbs_in_two_parts(leak_units(parts, name_verbs(parts))[1]))


@pytest.mark.parametrize("lemma", ["Poner", "poneɾ", "to put", ""])
def test_a_verb_under_another_name_is_a_leak(lemma):
    train = verb("poner", "pongo", "pones", "ponga", "pone")
    assert leaks(train, verb(lemma, "pongo", "pones", "ponga", "pone")) == ["poner"]


def test_verbs_that_share_some_forms_are_no_leak():
    assert not leaks(verb("creer", "creo", "crees", "cree"), verb("crear", "creo", "creas", "crea"))
    assert not leaks(verb("a", "mo", "mes", "me", "memos"), verb("b", "mo", "mes", "me", "mimos"))


def test_in_lemma_to_form_data_only_a_repeated_item_is_a_leak():
    train = [triple("cat", "cats"), triple("dog", "dogs")]
    assert leaks(train, [triple("Cat", "Cats"), triple("dog", "dog's", "GEN")]) == ["cat PL"]


def test_roots_of_one_consonant_are_aligned_until_they_are_shuffled():
    items = [triple(f"ku{root}a", f"{prefix}{root}i", prefix) for root in "lfjpnwtbdgz" for prefix in ("si", "ha")]
    assert not check_alignment(items, verbs_of(items)).is_misaligned
    for seed in range(30):
        targets = Random(seed).sample([item.targets for item in items], len(items))
        shuffled = [item._replace(targets=forms) for item, forms in zip(items, targets, strict=True)]
        assert check_alignment(shuffled, verbs_of(shuffled)).is_misaligned


def test_a_mark_that_the_lemma_lacks_is_found():
    items = [triple("go", "*goed"), triple("dive", "dove?"), triple("*ped", "*pedes"), triple("cat", "cats")]
    assert annotated_forms(items) == ["f:1: *goed", "f:1: dove?"]
