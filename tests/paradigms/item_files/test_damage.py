"""Files that were sorted, joined, or saved through another program."""

import logging

import openpyxl
import pytest

from lshape_hf.errors import InputError
from lshape_hf.paradigms.data.annotations import annotated_forms
from lshape_hf.paradigms.item_files import read_items
from lshape_hf.paradigms.lexicons import load_lexicon

GOLD, SCORED = ("sources", "target"), ("target", "prediction")
WIDE = "lemma\tNOM.SG\tGEN.SG\tNOM.PL\n"
KASI, VESI = "käsi\tkäsi\tkäden\tkädet\n", "vesi\tvesi\tveden\tvedet\n"


@pytest.fixture(autouse=True)
def notices(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("lshape_hf"), "propagate", True)
    caplog.set_level(logging.INFO, "lshape_hf")


def workbook(path, **sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_header_that_was_sorted_among_the_rows_is_refused(write):
    with pytest.raises(InputError, match=r"a\.tsv:1: a row stands above the header, which is on line 2"):
        load_lexicon(write("a.tsv", KASI + WIDE + VESI))


def test_a_title_and_a_row_of_group_names_are_counted(write, caplog):
    assert len(load_lexicon(write("a.tsv", f"Nouns\t2024\n\tSingular\t\tPlural\n{WIDE}{KASI}{VESI}")).paradigms) == 2
    assert "a.tsv:3: rows above the header, which are taken for a title: 2" in caplog.text


def test_joined_tables_need_the_same_columns(write):
    assert [*load_lexicon(write("a.tsv", f"{WIDE}{KASI}\ufeff{WIDE.title()}{VESI}")).paradigms] == ["käsi", "vesi"]
    with pytest.raises(InputError, match=r"b\.tsv:3: a second header"):
        load_lexicon(write("b.tsv", f"{WIDE}{KASI}lemma\tNOM.SG\tNOM.PL\tGEN.SG\nvesi\tvesi\tvedet\tveden\n"))


def test_the_words_of_a_header_may_be_inflected(write):
    assert (
        len(read_items(write("a.tsv", "lemma\tform\ttag\nform\tforms\tN;PL\ntag\ttags\tN;PL\nlemma\tlemma\tN;SG\n")))
        == 3
    )


def test_joined_triples_need_one_order_of_columns(write):
    with pytest.raises(InputError, match=r"a:61: 'N;GEN;SG' is a tag"):
        read_items(write("a", "käsi\tkäden\tN;GEN;SG\n" * 60 + "vesi\tN;GEN;SG\tveden\n"))


def test_tags_whose_order_tells_subject_from_object_are_not_merged(write):
    with pytest.raises(InputError, match=r"a:2: the tags 'V;1SG;3PL' and 'V;3SG;1PL' differ only in order"):
        read_items(write("a", "ona\tninawaona\tV;1SG;3PL\nona\tanatuona\tV;3SG;1PL\n"))
    assert len(read_items(write("b", "ona\tninawaona\tV;1SG;3PL\npiga\tninawapiga\t1sg;3pl;v\n"))) == 2


@pytest.mark.parametrize("form", ["käden", "pˈonɡo", "воды", "ხელი"])
@pytest.mark.parametrize(("encoding", "errors"), [("cp1252", "replace"), ("ascii", "replace")])
def test_text_that_was_decoded_wrongly_is_refused_except_in_answers(write, form, encoding, errors):
    garbled = form.encode().decode(encoding, errors)
    with pytest.raises(InputError, match=r"a\.tsv:2: .* was garbled"):
        read_items(write("a.tsv", f"target\tprediction\n{garbled}\t{form}\n"), needs=SCORED)
    assert len(read_items(write("b.tsv", f"target\tprediction\n{form}\t{garbled}\n"), needs=SCORED)) == 1


@pytest.mark.parametrize("form", ["Äpfel", "maður", "Île", "né’", "Éire", "a=b", "mãos"])
def test_letters_of_western_europe_are_no_damage(write, form):
    assert read_items(write("a", f"x\t{form}\tN;PL\ny\tys\tN;PL\n"))[0].targets == (form,)


@pytest.mark.parametrize("mark", ["?", "???", "−", "_", "…", "#NV", "#Н/Д", "\\N", "n.a."])
def test_other_marks_of_a_missing_form(write, mark):
    assert load_lexicon(write("a.tsv", WIDE + KASI.replace("käden", mark) + VESI)).missing_cells == 1


@pytest.mark.parametrize("error", ["#WERT!", "#¿NOMBRE?", "#ИМЯ?", "#DIV/0!", "Err:509", "####"])
def test_a_spreadsheets_error_is_refused_in_any_language(write, error):
    with pytest.raises(InputError, match=r"a\.tsv:2: .* is a spreadsheet's error"):
        load_lexicon(write("a.tsv", WIDE + KASI.replace("käden", error)))


@pytest.mark.parametrize("form", ["dreamt, dreamed", "dreamt~dreamed", "dreamt|dreamed", "dream(e)d", "dr?mt"])
def test_a_list_or_a_lost_letter_is_pointed_out(write, form):
    [found] = annotated_forms(read_items(write("a", f"dream\t{form}\tV;PST\nwho?\twho?s\tN;PL\n")))
    assert found.endswith(f"a:1: {form}")


def test_a_workbooks_other_tables_are_named_and_its_cells_read_as_typed(tmp_path, caplog):
    rows = [["target", "prediction"], [True, "true"], ["went_x000D_", "went"]]
    items = read_items(workbook(tmp_path / "a.xlsx", first=rows, second=rows), needs=SCORED)
    assert [item.targets for item in items] == [("true",), ("went",)]
    assert "only the sheet 'first' is read, and not 'second'" in caplog.text


def test_forms_on_two_lines_of_a_cell_are_refused(tmp_path):
    path = workbook(tmp_path / "a.xlsx", verbs=[["lemma", "form", "tags"], ["dream", "dreamt\ndreamed", "V;PST"]])
    with pytest.raises(InputError, match=r"a\.xlsx:2: .* has a line break"):
        read_items(path, needs=GOLD)


@pytest.mark.parametrize("lemma", ["Vesi", "vesi.", "ｖｅｓｉ"])
def test_lemmas_that_nearly_match_are_pointed_out(write, caplog, lemma):
    path = write("a", f"vesi\tveden\tN;GEN;SG\n{lemma}\tvedet\tN;NOM;PL\n")
    assert len(read_items(path, needs=GOLD)) == len(load_lexicon(path).paradigms) == 2
    assert f"a:2: {lemma!r} and 'vesi' are read as two lemmas" in caplog.text
    assert caplog.text.count("two lemmas") == 2
