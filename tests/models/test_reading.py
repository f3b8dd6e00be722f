"""Forms mean the same to every learner and at every entry point."""

from pathlib import Path
from random import Random

import pytest
from transformers import pipeline

import lshape_hf
from lshape_hf.models.analogy.inflector import AnalogyInflector
from lshape_hf.models.inflector import Exposure
from lshape_hf.models.ldl.inflector import LdlInflector
from lshape_hf.models.modular.inflector import ModularInflector
from lshape_hf.models.prediction import with_predictions
from lshape_hf.models.training import Training
from lshape_hf.models.transformer.inflector import TransformerInflector
from lshape_hf.models.transformer.network import LShapeTokenizer
from lshape_hf.models.transformer.pipeline import TASK
from lshape_hf.paradigms.cells import parse_cell
from lshape_hf.paradigms.items import Item, Source
from lshape_hf.scoring.wug.verbs import nonce_verbs

CARDS = Path(__file__).parents[2] / "model_cards"


def noun(stem, plural=None, cell="N;PL"):
    return Item((Source(stem, "LEMMA"),), cell, (plural or stem + "ek",), stem)


def answers(kind, training, items, folder):
    kind.fit(Training(training, Exposure.of(training), kind.Options())).save(folder)
    return [item.prediction for item in with_predictions(lshape_hf.load(folder), items)]


def stems(count, consonants="ptklmns"):
    random = Random(0)
    return ["".join(map(random.choice, [consonants, "aiou"] * 2 + [consonants])) for _ in range(count)]


@pytest.mark.parametrize("kind", [AnalogyInflector, LdlInflector])
def test_a_baseline_takes_a_complex_segment_as_it_would_a_letter(kind, tmp_path):
    def predicted(spelling):
        words = [(stem, stem[:-1] + "xi" if stem[-1] == "ʃ" else stem + "ek") for stem in stems(120, "ptʃчщ")]
        items = [noun(stem.translate(spelling), plural.translate(spelling)) for stem, plural in words]
        return answers(kind, items[:100], items[100:], tmp_path)

    spelling = str.maketrans({"ч": "t͡ʃ", "щ": "ⁿdʷ"})
    assert predicted(spelling) == [form.translate(spelling) for form in predicted({})]


def test_ldl_repeats_a_trigram_as_its_source_does(tmp_path):
    items = [noun(stem) for stem in ("bananat", "tiktik", "patpat", "nininit")]
    found = answers(LdlInflector, [*map(noun, stems(150))], items, tmp_path)
    assert found == ["bananatek", "tiktikek", "patpatek", "nininitek"]


def test_the_networks_have_the_same_segments(tmp_path):
    items = [noun("t͡ʃaːⁿdu˧˥", "t͡ʃaːⁿdu˧˥ˀbu˩")]
    exposure, expected = Exposure.of(items), {"t͡ʃ", "aː", "ⁿd", "u", "˧˥", "ˀb", "˩"}
    assert set(ModularInflector.untrained(exposure, items, {}).ids) == expected
    TransformerInflector.untrained(exposure, 9, hidden_size=16, pointer=True).save(tmp_path)
    tokenizer = LShapeTokenizer.from_pretrained(tmp_path)
    assert set(tokenizer.init_kwargs["segments"]) == expected
    assert tokenizer("tʃ \u200bu").input_ids == tokenizer("t͡ʃ u").input_ids
    assert len(tokenizer("kʷʰ").input_ids) == 2
    with pytest.raises(ValueError, match="not one segment"):
        tokenizer("u˩")


def test_separate_features_may_come_in_any_order():
    tokenizer = LShapeTokenizer.from_pretrained(CARDS / "character-separated")
    for tag in "<V;IND;PRS;1;SG>", "<V;1;SG;PRS;IND>", "<1sg.ind>":
        assert tokenizer(tag).input_ids == [3, 4, 5, 6, 7, 12]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([("bajo", "bajas"), ("conozco", "conoces")], ["bˈaxa", "konˈose"]),
        ([("baxo", "baxas"), ("ponɡo", "pones")], ["bˈaxa", "pˈone"]),
    ],
)
def test_predict_reads_spelling_and_unstressed_ipa(rows, expected, lshape, tmp_path):
    lines = ["source1,tag1,source2,tag2,target_tag", *(f"{a},1SG.IND,{b},2SG.IND,3SG.IND" for a, b in rows)]
    (tmp_path / "items.csv").write_text("\n".join(lines), encoding="utf-8")
    outcome = lshape("predict", CARDS / "copy", tmp_path / "items.csv")
    assert [line.split("\t")[-1] for line in outcome.out.splitlines()[1:]] == expected
    assert "forms read in the model's notation" in outcome.err


def test_the_pipeline_reads_spelling():
    inflect = pipeline(TASK, model=str(CARDS / "copy"))
    row = {"source1": "bajo", "tag1": "1SG.IND", "source2": "bajas", "tag2": "2SG.IND", "target_tag": "3SG.IND"}
    line = "b a j o <1SG.IND> # b a j a s <2SG.IND> # <3SG.IND>"
    assert (
        inflect([row, line, row | {"source1": "b ˈ a x o", "source2": "b ˈ a x a s"}]) == [{"prediction": "bˈaxa"}] * 3
    )


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ([("lej", "let"), ("luzc", "luc")], [("lex", "let"), ("lusk", "lus")]),
        ([("lej", "let"), ("dax", "daɡ")], [("lej", "let"), ("dax", "daɡ")]),
    ],
)
def test_nonce_stems_in_spelling_are_transcribed(given, expected):
    exposure = Exposure([], [], [2], stressed=True, lexicon="spanish")
    assert [(verb.l_stem, verb.other_stem) for verb in nonce_verbs(given, exposure)] == expected


def test_targets_that_cannot_be_written_are_counted(lshape, tmp_path):
    training = [*map(noun, stems(20))]
    AnalogyInflector.fit(Training(training, Exposure.of(training), AnalogyInflector.Options())).save(tmp_path)
    (tmp_path / "items.tsv").write_text("pat\tpatøk\tN;PL\nøt\tøtek\tN;PL\n", encoding="utf-8")
    assert "cannot write: 1 of 2" in lshape("predict", tmp_path, tmp_path / "items.tsv").err


def test_a_model_reads_cells_in_the_spelling_that_it_stored():
    training = [noun(stem, cell="NOM.PL") for stem in stems(20)]
    model = AnalogyInflector.fit(Training(training, Exposure.of(training), AnalogyInflector.Options()))
    assert with_predictions(model, [noun("pat", cell=parse_cell("NOM.PL"))])[0].prediction == "patek"
