import csv
import json
import math
import statistics
import sys
from dataclasses import replace

import pytest

from lshape_hf.errors import InputError
from lshape_hf.models.inflector import Exposure, Hypothesis, Inflector
from lshape_hf.paradigms.cells import PRESENT_CELLS, parse_cell
from lshape_hf.paradigms.experiments import load_experiment
from lshape_hf.paradigms.forms import unstressed
from lshape_hf.paradigms.patterns import parse_pattern
from lshape_hf.scoring.wug import read_responses, suitable_wug, wug_test
from lshape_hf.scoring.wug.experiments import run_experiment
from lshape_hf.scoring.wug.participants import correlate
from lshape_hf.scoring.wug.text import format_experiment

SPANISH = Exposure(list(PRESENT_CELLS), list("aeioubdfɡklmnpɾrstxʃˈ"), [2], stressed=True)
ENDINGS = dict(
    zip(PRESENT_CELLS, ["o", "es", "e", "emos", "ejs", "en", "a", "as", "a", "amos", "ajs", "an"], strict=True)
)
FIRST, THIRD = parse_cell("1SG.IND"), parse_cell("3SG.IND")
SUBJUNCTIVES = [parse_cell("2SG.SBJV"), parse_cell("3SG.SBJV")]


class Chooser(Inflector):
    """Puts the target's ending on one of the sources' stems, and gives that form odds of 3 to 1."""

    copies_unseen_symbols = False

    def __init__(self, choose, exposure=SPANISH):
        super().__init__(exposure)
        self.choose, self.cells = choose, parse_pattern(exposure.pattern).cells

    def answer(self, item):
        stems = {cell in self.cells: unstressed(form).removesuffix(ENDINGS[cell]) for form, cell in item.sources}
        return self.choose(stems[True], stems[False], item.target_cell, self.cells) + ENDINGS[item.target_cell]

    def predict(self, items, beams=5, nbest=1):
        return [[Hypothesis(self.answer(item), 0)] for item in items]

    def score(self, items, candidates):
        pairs = zip(items, candidates, strict=True)
        return [math.log(0.6 if unstressed(form) == self.answer(item) else 0.2) for item, form in pairs]

    fit = None


def follower(inside, outside, cell, cells):
    return inside if cell in cells else outside


def fricative(inside, outside, cell, cells):
    return inside if inside[-1] in "sfx" else outside


def rates(summary):
    return [test["overall"]["l_stem_rate"] for test in (summary, *summary["controls"].values())]


def test_the_items_are_the_published_ones(shared):
    columns = ["verb", "source1", "tag1", "source2", "tag2", "target_tag", "l_response", "other_response"]
    with (shared / "spanish/nonce/items.tsv").open(encoding="utf-8") as file:
        published = [[row[column] for column in columns] for row in csv.DictReader(file, delimiter="\t")]
    responses = wug_test(Chooser(follower), as_published=True).responses
    assert sorted(responses.loc[responses["test"] == "main", columns].to_numpy().tolist()) == sorted(published)


def test_forms_are_stressed_as_in_training():
    assert {"bˈuso", "bˈutes", "pɾafˈisas"} <= set(wug_test(Chooser(follower)).responses["source1"])
    assert "buso" in set(wug_test(Chooser(follower, replace(SPANISH, stressed=False))).responses["source1"])


def test_the_controls_tell_the_pattern_from_a_liking_for_fricatives():
    summary = wug_test(Chooser(follower)).summary
    assert rates(summary) == [1, 1, 0]
    assert summary["items"] == {FIRST: 60, SUBJUNCTIVES[0]: 30, SUBJUNCTIVES[1]: 30}
    assert summary["overall"]["forced_choice"] == pytest.approx(0.75)
    assert summary["controls"]["outside"]["forced_choice"] == {THIRD: pytest.approx(0.25)}
    assert summary["speakers"]["distance"]["l_stem_rate"] == pytest.approx((0.63 + 0.72 + 0.72) / 3)
    assert rates(wug_test(Chooser(fricative)).summary) == [1, 0, 1]


def test_responses_with_neither_stem_and_impossible_forms():
    model = Chooser(lambda inside, outside, *_: {"s": inside, "f": outside}.get(inside[-1], "zz"))
    model.score = lambda items, candidates: [-math.inf] * len(items)
    summary = wug_test(model).summary
    third = pytest.approx(1 / 3)
    assert summary["overall"] == {
        **{"l_stem_rate": third, "other_stem_rate": third, "neither_rate": third},
        **{"l_share": 0.5, "forced_choice": None, "items": 120},
    }
    json.dumps(summary, allow_nan=False)


def test_an_unreadable_verb_is_named_and_counted_apart():
    exposure = replace(SPANISH, symbols=[symbol for symbol in SPANISH.symbols if symbol != "ʃ"])
    summary = wug_test(Chooser(follower, exposure)).summary
    assert list(summary["unreadable_verbs"]) == ["ʃut-ʃus"]
    assert (summary["verbs"], summary["overall"]["items"]) == (14, 112)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"symbols": list("aeioubcdfglmnprstxáñ")}, "spelling or another language"),
        ({"symbols": [*SPANISH.symbols, "ɐ"]}, "spelling or another language"),
        ({"lexicon": "italian"}, "spelling or another language"),
        ({"pattern": "N"}, "test the L pattern"),
        ({"source_counts": [1]}, "takes only one"),
        ({"symbols": list("aeoɾˈ")}, "can read none"),
    ],
)
def test_the_built_in_verbs_are_for_spanish_ipa_only(tmp_path, change, cause):
    model = Chooser(follower, replace(SPANISH, **change))
    with pytest.raises(InputError, match=cause):
        wug_test(model)
    assert suitable_wug(model) is None
    assert not list(tmp_path.iterdir())


def test_saved_files(tmp_path):
    (result := suitable_wug(Chooser(fricative))).save(tmp_path)
    assert json.loads((tmp_path / "wug.json").read_text(encoding="utf-8")) == result.summary
    assert read_responses(tmp_path / "wug.tsv")["stem"].tolist() == result.responses["stem"].tolist()


def test_own_stems_have_no_speakers():
    summary = wug_test(Chooser(fricative), verbs=[("lus", "lum"), ("dek", "def")]).summary
    assert (summary["verbs"], summary["overall"]["l_stem_rate"], summary["speakers"]) == (2, 0.5, None)
    with pytest.raises(InputError, match="list of pairs"):
        wug_test(Chooser(follower), verbs=["lu", "de"])


def test_own_verbs_in_another_pattern(tmp_path):
    path = tmp_path / "verbs.csv"
    path.write_text(
        "L_stem,other_stem,1SG.IND,3PL.IND,1PL.IND,1PL.SBJV,note\n"
        "mˈuf,mˈof,mˈufo,mˈufen,mofˈemos,mofˈamos,back\n"
        "tˈal,tˈal,tˈalo,tˈalen,talˈemos,talˈamos,filler\n",
        encoding="utf-8",
    )
    result = wug_test(Chooser(follower, replace(SPANISH, pattern="N", lexicon="italian")), verbs=path)
    assert rates(result.summary) == [1, 1, 0]
    assert (result.summary["verbs"], result.summary["overall"]["items"]) == (1, 2 * 2 * 2)
    assert {"mˈofo", "mufˈemos"} <= set(result.responses["source1"])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (
            "l_stem,other_stem,1SG.IND,2SG.IND,2SG.SBJV\nbus,but,buso,buses,busas",
            ":2: the 2SG.IND form 'buses'",
        ),
        ("l_stem,other_stem,1SG.IND,2SG.IND\nbus,but,buso,butes", ":2: .*two cells inside"),
        ("l_stem,other_stem,1SG.IND.PST\nbus,but,busi", "never saw the tag"),
        ("l_stem,other_stem\nbus,but\nbus,but", "given twice"),
        ("l_stem,other_stem\nbus,", ":2: .*both"),
        ("l_stem,stem\nbus,but", "'other_stem' is missing"),
    ],
)
def test_faulty_verbs_are_refused(tmp_path, table, message):
    (tmp_path / "verbs.csv").write_text(table)
    with pytest.raises(InputError, match=message):
        suitable_wug(Chooser(follower), tmp_path / "verbs.csv")


def test_correlation_with_participants(tmp_path):
    result = wug_test(Chooser(lambda inside, outside, *_: inside if inside[-1] != "f" else outside))
    # People: 1, 0.5 and 0; the model: 0.75, 0.75 and 0.25. `dajo` and `dago` are spelling.
    rows = ["but-bus,buso", "daɡ-dax,dajo", "daɡ-dax,dago", "mip-mif,mipo", "mip-mif,milo"]
    path = tmp_path / "people.csv"
    path.write_text("verb,response,target_tag\n" + "".join(f"{row},1SG.IND\n" for row in rows), encoding="utf-8")
    fit = correlate(result, path)
    assert fit["pearson"] == pytest.approx(math.sqrt(3) / 2)
    assert (fit["items"], fit["responses"], fit["responses_with_neither_stem"]) == (3, 5, 1)
    assert correlate(wug_test(Chooser(follower)), path)["pearson"] is None


def test_the_command(lshape, monkeypatch, tmp_path):
    monkeypatch.setattr(sys.modules["lshape_hf.cli.wug"], "load", lambda name: Chooser(fricative))
    assert json.loads(lshape("wug", "model", "--json").out)["l_stem_rate"] == dict.fromkeys([FIRST, *SUBJUNCTIVES], 1)
    text = lshape("wug", "model", "--out", tmp_path / "responses.csv").out
    assert "2SG.SBJV 100.0 0.0 0.0 100.0 75.0 30 27-29" in " ".join(text.split())
    assert len((tmp_path / "responses.csv").read_text(encoding="utf-8").splitlines()) == 1 + 120 + 120 + 90
    assert lshape("wug", "model", "--out", tmp_path / "responses.csv").status == 2


def test_the_spanish_test_as_an_experiment_keeps_its_keys_and_needs_only_to_be_named():
    # With ɐ among its symbols, nothing says that the model learned Spanish.
    model = Chooser(lambda inside, outside, *_: outside if inside[-1] == "s" else inside)
    plain, experiment = wug_test(model).summary, load_experiment("nevins-spanish")
    model.exposure = replace(SPANISH, symbols=[*SPANISH.symbols, "ɐ"])
    result = run_experiment(model, experiment)
    assert plain.items() <= result.summary.items()
    assert result.scores.values.tolist() == pytest.approx([0.25] * 5 + [0.75] * 10)
    expected = statistics.correlation([0] * 5 + [1] * 10, [row.human for row in experiment.rows])
    assert (result.summary["pearson"], result.summary["candidates"]) == (pytest.approx(expected), 15)
    assert "control: stems swapped" in format_experiment(result.summary)
