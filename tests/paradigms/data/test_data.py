import os
import subprocess
import sys
from random import Random

import pytest

from lshape_hf.errors import InputError
from lshape_hf.paradigms.data import DataSpec, load_parts, parts_digest, training_parts
from lshape_hf.paradigms.data.reinflection import verb_items
from lshape_hf.paradigms.item_files import read_items, write_items
from lshape_hf.paradigms.lexicons import load_lexicon
from lshape_hf.paradigms.stems import affixes_of_items, pattern_of_items


@pytest.fixture
def save(spanish, tmp_path):
    def save(name, lemmas, quarter=1, change=lambda item: item):
        items = [change(item) for lemma in lemmas.split() for item in verb_items(spanish, lemma, 1, quarter)]
        write_items(tmp_path / name, items)
        return str(tmp_path / name)

    return save


def unnamed(item):
    return item._replace(lemma="", shape="")


def test_a_run_is_the_same_in_another_process_and_needs_no_heavy_library():
    code = (
        "import sys; from lshape_hf.paradigms.data import *;"
        "print(parts_digest(load_parts(DataSpec(verbs=30, group_relatives=True, match_classes=True))),"
        "*{'torch', 'datasets', 'pandas'} & set(sys.modules))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", code], text=True, env=environment)
    assert printed.split() == [parts_digest(load_parts(DataSpec(verbs=30, group_relatives=True, match_classes=True)))]


def test_every_option_changes_the_data():
    changes = [
        {},
        {"run": "1_2"},
        {"run": "2_1"},
        {"condition": "50L_50NL"},
        {"pattern": "N"},
        {"match_classes": True},
    ]
    assert len({parts_digest(load_parts(DataSpec(verbs=20, **change))) for change in changes}) == len(changes)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"train": "a", "lexicon": "italian"}, "--lexicon has no effect with --train"),
        ({"splits": "a", "match_classes": True}, "--match-classes has no effect with --splits"),
        ({"test": "a"}, "need --train"),
        ({"condition": "10L_80NL"}, "sum to 100"),
        ({"condition": "10U_90NU"}, "the condition '10U_90NU'"),
        ({"run": "1_5"}, "the run '1_5'"),
        ({"on_leak": "ignore"}, "on_leak is 'ignore'"),
        ({"verbs": 10**9}, "from 3 to 20,000"),
        ({"lexicn": "a"}, "lexicn"),
    ],
)
def test_contradictions_are_refused(fields, message):
    with pytest.raises(InputError, match=message):
        DataSpec.parse(fields)


@pytest.mark.parametrize("change", [lambda item: item, unnamed])
def test_leaks_are_refused_dropped_or_kept(save, change):
    files = {
        "train": save("train.tsv", "ponˈeɾ kantˈaɾ", 1, change),
        "dev": save("dev.tsv", "komˈeɾ"),
        "test": save("test.tsv", "ponˈeɾ", 2, change),
    }
    with pytest.raises(InputError, match=r"1 verb is in two parts, such as pon\S+ \(train and test\)"):
        training_parts(DataSpec(**files))
    assert [*map(len, training_parts(DataSpec(**files, on_leak="keep")))] == [330, 165, 165]
    dropped = training_parts(DataSpec(**files, on_leak="drop"))
    assert ({item.targets[0][0] for item in dropped.train}, len(dropped.test)) == ({"k"}, 165)


def test_shared_forms_and_relatives_are_no_leak_and_shapes_are_inferred(save):
    train, dev = save("a.tsv", "kɾeˈeɾ tenˈeɾ", 1, unnamed), save("b.tsv", "kɾeˈaɾ mantenˈeɾ", 1, unnamed)
    parts = training_parts(DataSpec(train=train, dev=dev))
    assert [item.shape for item in parts.dev] == ["NL"] * 165 + ["L"] * 165


def test_without_dev_whole_verbs_are_held_out(spanish, save):
    parts = training_parts(DataSpec(train=save("a.tsv", " ".join(list(spanish.paradigms)[:20]))))
    assert [*map(len, parts)] == [18 * 165, 2 * 165, 0]


def test_lemmas_may_recur_in_lemma_to_form_data_but_shuffled_targets_are_refused(spanish, write):
    rows = [
        (lemma, form, cell)
        for lemma in list(spanish.paradigms)[::300]
        for cell, (form,) in spanish.paradigms[lemma].items()
    ]
    path = str(write("triples", "".join("\t".join(row) + "\n" for row in rows)))
    test = str(write("test", "".join(f"{lemma}\t{lemma}\tV;NFIN\n" for lemma, _, _ in rows[::12])))
    assert len(training_parts(DataSpec(train=path, test=test)).test) == len(rows) // 12
    with pytest.raises(InputError, match="leak"):
        training_parts(DataSpec(train=path, test=path))
    forms = Random(0).sample([form for _, form, _ in rows], len(rows))
    write("triples", "".join(f"{row[0]}\t{form}\t{row[2]}\n" for row, form in zip(rows, forms, strict=True)))
    with pytest.raises(InputError, match="misaligned"):
        training_parts(DataSpec(train=path))


def test_a_table_of_items_carries_its_pattern_and_stems(tmp_path):
    test = load_parts(DataSpec(lexicon="italian", pattern="U", condition="50U_50NU", verbs=10)).test
    write_items(tmp_path / "test.csv", test)
    items, lexicon = read_items(tmp_path / "test.csv"), load_lexicon("italian", "U")
    assert pattern_of_items(items) == lexicon.pattern
    affixes = affixes_of_items(items)
    assert all(
        affixes.stems(lexicon.paradigms[verb]) == lexicon.affixes.stems(lexicon.paradigms[verb])
        for verb in {item.lemma for item in items}
    )


def test_items_from_a_file_are_relabelled_for_another_pattern(save):
    spec = DataSpec(train=save("a.tsv", "pensˈaɾ ponˈeɾ"), dev=save("b.tsv", "komˈeɾ"), pattern="N")
    labels = {(item.lemma, item.shape, item.extra["pattern"]) for item in load_parts(spec).train}
    assert labels == {("pensˈaɾ", "N", "N"), ("ponˈeɾ", "NN", "N")}
