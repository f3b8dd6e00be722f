import csv
import json
import re
from itertools import permutations

import pandas as pd
import pytest
from matplotlib.figure import Figure

from lshape_hf.errors import InputError
from lshape_hf.paradigms.cells import PRESENT_CELLS, parse_cell
from lshape_hf.paradigms.item_files import write_items
from lshape_hf.paradigms.items import Item, Source
from lshape_hf.paradigms.patterns import L_PATTERN
from lshape_hf.reports import write_report
from lshape_hf.reports.analysis import analyse
from lshape_hf.reports.drawing import outline, paradigm_layout, reading_order, top_legend
from lshape_hf.reports.folders import find_runs
from lshape_hf.reports.results import load_run
from lshape_hf.scoring.frames import write_frame

ENDINGS = dict(
    zip(PRESENT_CELLS, ["o", "es", "e", "emos", "ejs", "en", "a", "as", "a", "amos", "ajs", "an"], strict=True)
)
VERBS = {"pˈon": "L", "sˈal": "L", "bˈal": "L", "kˈom": "NL", "bˈeb": "NL"}
HOSTILE = "=<script>$x_$"


def items(regularises):
    for stem, shape in VERBS.items():
        forms = {
            cell: stem + "ɡ" * (shape == "L" and cell in L_PATTERN.cells) + ending for cell, ending in ENDINGS.items()
        }
        for source, cell in permutations(forms, 2):
            prediction = forms[cell].replace("ɡ", "") if regularises else forms[cell]
            yield Item((Source(forms[source], source),), cell, (forms[cell],), stem, shape, prediction)


def write_run(folder, regularises=False, finished=True):
    write_items(folder / "predictions.tsv", items(regularises))
    record = {"format": 1, "variant": "copy", "parameters": 1234, "training_seconds": 5.5, "data": {}}
    (folder / "run.json").write_text(json.dumps(record))
    stem = "other" if regularises else "L"
    responses = [
        {"test": test, "verb": verb, "target_tag": parse_cell(cell), "stem": answer, "forced_choice": 0.5}
        for verb in ("but-bus", "mip-mif")
        for test, cell, answer in [
            ("main", "1SG.IND", stem),
            ("main", "2SG.SBJV", "neither"),
            ("outside", "3SG.IND", "L"),
        ]
    ]
    write_frame(folder / "wug.tsv", pd.DataFrame(responses))
    speakers = {"distance": {"l_stem_rate": 0.25, "l_share": None}}
    (folder / "wug.json").write_text(json.dumps({"format": 1, "speakers": speakers}))
    if finished:
        (folder / "metrics.json").write_text("{}")


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    study = tmp_path_factory.mktemp("study")
    settings = {"variants": ["vanilla", HOSTILE], "conditions": ["10L_90NL"], "runs": ["1_1", "2_1", "3_1"]}
    (study / "study.json").write_text(json.dumps({"format": 1, "name": "<b>mine", "study": settings}))
    for run in ("1_1", "2_1"):
        write_run(study / "runs/vanilla" / f"10L_90NL_{run}")
        write_run(study / "runs" / HOSTILE / f"10L_90NL_{run}", regularises=True)
    write_run(study / "runs/vanilla/10L_90NL_3_1", regularises=True, finished=False)
    return write_report(study).parent


def rows(path, **wanted):
    with path.open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]


def test_runs_table(report):
    perfect, _, regular, _ = rows(report / "runs.csv")
    assert (perfect["system"], perfect["run"], perfect["parameters"]) == ("vanilla", "1_1", "1234")
    expected = {
        **{"accuracy": (1, 0.65), "l_accuracy": (1, 5 / 12), "nl_stem_accuracy": (1, 1), "contrast": (1, 0)},
        **{"wug_l_stem_rate": (0.5, 0), "wug_l_stem_rate_1SG.IND": (1, 0), "wug_l_share": (1, 0)},
        **{"wug_outside_l_stem_rate": (1, 1), "wug_distance_l_stem_rate": (0.25, 0.25)},
    }
    for name, values in expected.items():
        assert (float(perfect[name]), float(regular[name])) == pytest.approx(values, abs=1e-6), name


def test_unfinished_runs_are_named_and_not_counted(report):
    page = (report / "index.html").read_text(encoding="utf-8")
    assert "2 unfinished" in page
    assert "vanilla/10L_90NL_3_1" in page
    (estimate,) = rows(report / "estimates.csv", system="vanilla", measure="accuracy")
    assert (estimate["mean"], estimate["runs"]) == ("1.0", "2")


def test_published_values_differences_and_errors(report):
    published = rows(report / "estimates.csv", measure="l_accuracy_ignoring_stress")
    assert [row["published_low"] for row in published] == ["0.37", ""]
    (difference,) = rows(report / "differences.csv", measure="l_accuracy")
    assert float(difference["mean"]) == pytest.approx(7 / 12, abs=1e-6)
    (error,) = rows(report / "errors.csv", change="ɡ → ∅")
    assert int(error["errors"]) == 2 * 3 * 7 * 11
    assert {row["cluster"] for row in rows(report / "cells.csv", system="vanilla", in_pattern="True")} == {"L"}


def test_the_page_stands_alone_and_names_stay_text(report):
    page = (report / "index.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert "<b>" not in page
    assert "=&lt;script&gt;$x_$" in page
    assert all(link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)', page))
    assert rows(report / "runs.csv")[-1]["system"] == "'" + HOSTILE
    figures = {path.stem for path in report.glob("*.pdf")}
    assert figures == {path.stem for path in report.glob("*.png")} >= {"accuracy", "contrast", "wug"}
    assert page.count("<img") == len(figures)


@pytest.fixture
def bare(tmp_path):
    """Another system's predictions, with only the two columns that scoring needs."""
    (tmp_path / "mine.tsv").write_text("target\tprediction\na\ta\nb\tc\n")
    return tmp_path


def test_a_report_replaces_only_a_report(bare, lshape):
    assert lshape("report", bare).out.strip() == str(bare / "report/index.html")
    (bare / "report/notes.R").write_text("mine")
    (bare / "mine.tsv").write_text("target\tprediction\na\ta\n")
    write_report(bare)
    assert rows(bare / "report/runs.csv")[0]["accuracy"] == "1.0"
    assert (bare / "report/notes.R").read_text() == "mine"
    for taken in (bare, bare / "mine.tsv"):
        result = lshape("report", bare, "--out", taken)
        assert (result.status, "is not a report" in result.err) == (2, True)


def test_a_damaged_file_leaves_no_report(bare):
    (bare / "theirs.tsv").write_text("target\tprediction\na\ta\nb\n")
    with pytest.raises(InputError, match=r"theirs\.tsv:3"):
        write_report(bare)
    assert sorted(path.name for path in bare.iterdir()) == ["mine.tsv", "theirs.tsv"]


def test_file_names(tmp_path):
    for name in (
        "feature_onehot_10L_90NL_2_3.tsv.gz",
        "my_lstm_natural_1_2.tsv",
        "a_5U_95NU_10.tsv",
        "a_5U_95NU_9.tsv",
    ):
        (tmp_path / name).touch()
    assert [run[:3] for run in find_runs(tmp_path).runs] == [
        ("a", "5U_95NU", "9"),
        ("a", "5U_95NU", "10"),
        ("feature_onehot", "10L_90NL", "2_3"),
        ("my_lstm", "natural", "1_2"),
    ]
    (tmp_path / "a_5U_95NU_9.tsv.gz").touch()
    with pytest.raises(InputError, match="same run"):
        find_runs(tmp_path)


def test_a_training_folder(tmp_path):
    with pytest.raises(InputError, match="has no study"):
        find_runs(tmp_path)
    write_run(tmp_path, finished=False)
    with pytest.raises(InputError, match="unfinished"):
        find_runs(tmp_path)
    (tmp_path / "metrics.json").write_text("{}")
    data = {"condition": "10L_90NL", "run": "2_1"}
    for train, names in [(None, ("10L_90NL", "2_1")), ("mine.tsv", ("all", "1"))]:
        (tmp_path / "run.json").write_text(json.dumps({"variant": "copy", "data": data | {"train": train}}))
        assert [run[:3] for run in find_runs(tmp_path).runs] == [("copy", *names)]
    (tmp_path / "run.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="newer"):
        find_runs(tmp_path)


def test_the_authors_predictions(shared):
    runs = [run for run in find_runs(shared / "spanish/predictions").runs if run.condition == "10L_90NL"]
    estimates = analyse([load_run(run) for run in runs]).tables["estimates"].set_index("measure")
    assert estimates.loc["accuracy_ignoring_stress", "mean"] == pytest.approx((0.662 + 0.6838) / 2, abs=1e-4)


def test_forms_without_a_person_come_after_the_tenses():
    tenses = [f"V;IND;{tense};{person}" for tense in ("PRS", "PST") for person in ("1;SG", "2;SG", "1;PL")]
    cells = [*tenses, "V.PTCP;PST", "V;NFIN"]
    assert reading_order(cells[::-1]) == cells
    assert paradigm_layout(cells).columns == ["IND PRS", "IND PST", "V.PTCP PST", "NFIN"]


@pytest.mark.parametrize("count", [1, 4, 9])
def test_a_legend_of_long_names_stays_on_the_figure(count):
    figure = Figure((6, 3), layout="constrained")
    (line,) = figure.subplots().plot([0, 1])
    top_legend(figure, {f"50L_50NL+train_verbs-{number}00": line for number in range(count)})
    figure.draw_without_rendering()
    (legend,) = figure.legends
    assert len(legend.texts) == count
    assert 0 <= legend.get_window_extent().x0 < legend.get_window_extent().x1 <= figure.bbox.x1


def test_principal_parts_are_a_list():
    layout = paradigm_layout(["V;IND;PST;1;SG", "V;IND;FUT;3;SG", "V;NFIN", "V.PTCP;PST"])
    assert (len(layout.rows), layout.columns) == (4, [""])


def test_paradigms_are_laid_out_as_in_a_grammar():
    layout = paradigm_layout(PRESENT_CELLS[::-1])
    assert (layout.rows, layout.columns) == (["1SG", "2SG", "3SG", "1PL", "2PL", "3PL"], ["IND", "SBJV"])
    assert len(outline({layout.places[cell] for cell in L_PATTERN.cells})) == 16
    nouns = paradigm_layout([parse_cell(f"N;{case};{number}") for case in ("NOM", "GEN") for number in ("PL", "SG")])
    assert (nouns.rows, nouns.columns) == (["SG", "PL"], ["GEN", "NOM"])
