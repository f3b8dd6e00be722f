import pytest

from lshape_hf.errors import InputError
from lshape_hf.paradigms.data.pairs.korean import conjugate
from lshape_hf.paradigms.data.pairs.tasks import all_verbs, task_parts
from lshape_hf.paradigms.items import Item, Source
from lshape_hf.paradigms.phones import Inventory, bundle_of, phones, read_overrides


def inventory(form, **overrides):
    return Inventory.of([Item((Source(form, "LEMMA"),), "V;PST", (form,), where="pairs.tsv:7")], overrides)


def test_ties_modifiers_and_stress_stay_with_their_letter():
    assert phones("t͡ɕʰˈaːk͈ʷo") == ("t͡ɕʰ", "ˈaː", "k͈ʷ", "o")


@pytest.mark.parametrize(
    ("plain", "marked", "difference"),
    [
        ("t", "d", {"voi"}),
        ("t", "t͈", {"cg"}),
        ("a", "ˈaː", {"stress", "long"}),
        ("ɾ", "r", {"cont"}),
        ("k", "g", {"voi"}),
        ("t͡s", "d͜z", {"voi"}),
        ("ɚ", "ɚː", {"long"}),
        ("t͡ʃ", "ʧʰ", {"sg"}),
    ],
)
def test_minimal_pairs_differ_as_in_a_textbook(plain, marked, difference):
    assert bundle_of(marked, {}) == bundle_of(plain, {}) | difference


@pytest.mark.parametrize(("symbol", "features"), [("N", "n -cor +placeless"), ("š", "ʃ"), ("t͡s", "t͡s +odd")])
def test_a_modifier_works_on_a_symbol_of_the_user(symbol, features):
    overrides = {symbol: features}
    assert bundle_of(f"{symbol}ː", overrides) == bundle_of(symbol, overrides) | {"long"}


@pytest.mark.parametrize(
    ("form", "advice"),
    [("p a t", "without spaces"), ("/pat/", "brackets"), ("pa.ta", "boundaries"), ("pa:t", "write 'ː'"), ("Pa", "IPA")],
)
def test_a_refusal_says_what_to_write(form, advice):
    with pytest.raises(InputError, match=f"has no features; .*{advice}"):
        inventory(form)


def test_phones_that_panphon_confuses_are_kept_apart():
    found = inventory("rɾeɐəɜaɑɨɯɘɤβvɸf")
    assert len(set(found.bundles.values())) == 16
    assert found.twins
    assert all(f"is_{phone}" in found.features for phone in found.twins)


def test_a_symbol_without_features_is_refused_by_name_unless_overridden(tmp_path):
    with pytest.raises(InputError, match=r"pairs.tsv:7: the symbol 'N' \(U\+004E\) of 'aN'"):
        inventory("aN")
    path = tmp_path / "features.tsv"
    path.write_text("symbol\tfeatures\nN\tn -cor +placeless\n")
    assert inventory("aN", **read_overrides(path)).bundles["N"] == {"son", "cons", "nas", "voi", "ant", "placeless"}
    path.write_text("symbol\tfeatures\nN\tn nasal\n")
    with pytest.raises(InputError, match=r"features.tsv:2: 'n nasal' should be"):
        read_overrides(path)


def test_english_forms():
    verbs = {verb.lemma: (verb.base, *verb.forms.values(), verb.irregular) for verb in all_verbs("english")}
    assert verbs["paint"] == ("pent", "pentəd", "pents", [])
    assert verbs["judge"] == ("d͡ʒʌd͡ʒ", "d͡ʒʌd͡ʒd", "d͡ʒʌd͡ʒəz", [])
    assert verbs["laugh"] == ("læf", "læft", "læfs", [])
    assert verbs["think"] == ("θɪŋk", "θɔt", "θɪŋks", ["V;PST"])
    assert verbs["read"] == ("ɹid", "ɹɛd", "ɹidz", ["V;PST"])
    assert verbs["say"] == ("se", "sɛd", "sɛz", ["V;PST", "V;PRS;3;SG"])


@pytest.mark.parametrize(
    ("stem", "verb_class", "forms", "is_regular"),
    [
        ("덮", 18, "tʌpʰʌ tʌpt͈a tʌpʰɯmjʌn", True),
        ("살", 15, "saɾa salda salmjʌn", True),
        ("신", 18, "sinʌ sint͈a sinɯmjʌn", True),
        ("주", 28, "t͡ɕuʌ t͡ɕuda t͡ɕumjʌn", True),
        ("읽", 18, "ilɡʌ ikt͈a ilɡɯmjʌn", False),
        ("놓", 17, "noa notʰa noɯmjʌn", False),
        ("가", 27, "ka kada kamjʌn", False),
        ("돕", 21, "towa topt͈a toumjʌn", False),
        ("듣", 20, "tɯɾʌ tɯtt͈a tɯɾɯmjʌn", False),
        ("모르", 25, "molla moɾɯda moɾɯmjʌn", False),
        ("노랗", 37, "noɾe noɾatʰa noɾamjʌn", False),
    ],
)
def test_korean_forms(stem, verb_class, forms, is_regular):
    verb = conjugate(stem, verb_class)
    assert ([verb.base, *verb.forms.values()], not verb.irregular) == (forms.split(), is_regular)


@pytest.mark.parametrize(
    ("task", "size", "pairs", "irregular_verbs"),
    [
        ("english", "minimal", 64, 0),
        ("english", "regular", 2193, 0),
        ("english", "all", 2375, 0.08),
        ("korean", "minimal", 34, 0),
        ("korean", "regular", 854, 0),
        ("korean", "all", 1572, 0.46),
    ],
)
def test_tasks_have_the_published_sizes_and_no_verb_in_two_parts(task, size, pairs, irregular_verbs):
    parts = task_parts(task, size, seed=3)
    assert len(parts.train) == pairs
    for key in (lambda item: item.lemma, lambda item: item.sources):
        verbs = [set(map(key, items)) for items in parts]
        assert sum(map(len, verbs)) == len(set().union(*verbs))
    irregular = {item.lemma for items in parts for item in items if item.extra["regular"] == "no"}
    assert len(irregular) / sum(map(len, verbs)) == pytest.approx(irregular_verbs, abs=0.01)
    assert parts == task_parts(task, size, seed=3) != task_parts(task, size, seed=4)
