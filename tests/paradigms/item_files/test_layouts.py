import gzip
import logging
import zipfile

import openpyxl
import pytest

from lshape_hf.errors import InputError
from lshape_hf.paradigms.data import DataSpec, load_parts
from lshape_hf.paradigms.item_files import read_items
from lshape_hf.paradigms.lexicons import load_lexicon
from lshape_hf.tables import records

GOLD, SCORED = ("sources", "target"), ("target", "prediction")
FIRST, SECOND, SUBJUNCTIVE = "V;IND;PRS;1;SG", "V;IND;PRS;2;SG", "V;SBJV;PRS;1;SG"
WIDE = "lemma\t1SG.IND\t2SG.IND\t1SG.SBJV\n"
PONER = {"poner": {FIRST: ("pongo",), SECOND: ("pones",), SUBJUNCTIVE: ("ponga",)}}


@pytest.fixture(autouse=True)
def notices(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("lshape_hf"), "propagate", True)
    caplog.set_level(logging.INFO, "lshape_hf")


@pytest.mark.parametrize(
    "content",
    [
        "Lexeme\t1SG IND\t2s.ind\t1sg.pres.subj\tlog.freq\tN\tgloss\nponer\tpongo\tpones\tponga\t2.5\t7\tput\n",
        "lemma,form,mood,person,number\nponer,pongo,IND.,1.0,SG\nponer,pones,ind,2,sg\nponer,ponga,subjunctive,1,S\n",
        "Lemma,Form,Gloss\nponer,pongo,1SG.IND\nponer,pones,2SG.IND\nponer,ponga,1SG.SBJV\n",
        "form_id,lexeme,cell,phon_form,orth_form\nf1,poner,ind.prs.1sg,p o n g o,a\nf2,poner,ind.prs.2sg,p o n e s,b\n"
        "f3,poner,sbjv.prs.1sg,p o n g a,c\nf4,poner,sbjv.prs.2sg,#DEF#,#DEF#\n",
        "poner\tpos=V,mood=IND,tense=PRS,per=1,num=SG\tpongo\nponer\tpos=V,mood=IND,tense=PRS,per=2,num=SG\tpones\n"
        "poner\tpos=V,mood=SBJV,tense=PRS,per=1,num=SG\tponga\n",
        "Verb,Said,Cell\nponer,pongo,1SG.IND\nponer,pones,2SG.IND\nponer,ponga,1SG.SBJV\n",
        "1,poner,pongo,1SG.IND\n2,poner,pones,2SG.IND\n3,poner,ponga,1SG.SBJV\n",
    ],
    ids=["wide", "features", "unnamed tags", "paralex", "key=value", "other header", "numbered"],
)
def test_every_layout_gives_one_lexicon(write, content):
    assert load_lexicon(write("verbs.txt", content)).paradigms == PONER


def test_odd_tags_head_columns(write):
    path = write("a.tsv", "lemma\tNOM.SG\tACC.DU/PL\tIN+ESS.SG\t{DAT/GEN}.PL\tINF\ntalo\ta\tb\tc\td\te\n")
    assert set(load_lexicon(path).cells) == {"NOM;SG", "ACC;DU/PL", "IN+ESS;SG", "{DAT/GEN};PL", "NFIN"}


@pytest.mark.parametrize("tag", ["N;NOM;PL", "nom.pl", "foo.bar"])
@pytest.mark.parametrize("row", ["{0}\t{1}\t{0}.ni\n", "{0}\t{0}.ni\t{1}\n"])
def test_syllables_are_not_tags(write, tag, row):
    items = read_items(write("a", row.format("ka.ta", tag) + row.format("mi.su", tag)))
    assert [item.targets for item in items] == [("ka.ta.ni",), ("mi.su.ni",)]


@pytest.mark.parametrize(("row", "message"), [("{1}\tgo\t{0}\n", "holds tags"), ("{0}\t{1}\tgo\n", "hold the forms")])
def test_triples_that_do_not_start_with_the_lemma_are_refused(write, row, message):
    with pytest.raises(InputError, match=message):
        read_items(write("a", "".join(row.format(f"go{n}", f"V;PST;X{n}") for n in range(6))))


def test_the_first_rows_are_no_title_for_having_other_tags(write):
    assert len(read_items(write("a", "a\tb\tprs.1\nc\td\tprs.1sg\ne\tf\tprs.2sg\n"))) == 3


def test_spaced_forms_with_spelling_beside_them(write):
    [item, _] = read_items(write("a", "w ɔ k\tw ɔ k t\tV;PST;\twalk\twalked\np ʊ l\tp ʊ l d\tV;PST;\tpull\tpulled\n"))
    assert (item.lemma, item.targets, [*item.extra.values()]) == ("wɔk", ("wɔkt",), ["walk", "walked"])


@pytest.mark.parametrize("mark", ["", "-", "NA", "#DEF#", "#N/A", "N/A"])
def test_missing_forms_are_counted(write, caplog, mark):
    path = write("a.tsv", f"go\t{mark}\tV;PST\ndo\t{mark}\tV;PST\nna\tnan\tV;PST\nni\tna\tV;PST\n")
    assert [item.targets for item in read_items(path, needs=GOLD)] == [("nan",), ("na",)]
    assert "a.tsv:1: missing forms, which yield no item: 2" in caplog.text
    assert load_lexicon(write("b.tsv", f"{WIDE}a\tb\t{mark}\tc\nd\te\tf\tg\n")).missing_cells == 1


def test_na_is_a_word_among_capitals(write):
    assert read_items(write("a", "NI\tNA\tV;PST\nKI\tKA\tV;PST\n"))[0].targets == ("NA",)


def test_homonyms_stay_apart_and_a_few_cells_add_forms(write, caplog):
    rows = "apostar\tapuesto\tapuestas\tapueste\n" + "apostar\taposto\tapostas\taposte\n" * 2
    lexicon = load_lexicon(write("a.tsv", f"{WIDE}{rows}yacer\tyazco\tyaces\tyazca\nyacer\tyago\t\t\n"))
    assert {verb: forms[FIRST] for verb, forms in lexicon.paradigms.items()} == {
        "apostar": ("apuesto",),
        "apostar (2)": ("aposto",),
        "yacer": ("yazco", "yago"),
    }
    assert "a.tsv:3: homonyms" in caplog.text


def test_training_refuses_a_pattern_whose_cells_have_unknown_names(write):
    rows = "".join(f"v{n}\ta{n}\tb{n}\tc{n}\n" for n in range(10))
    path = write("a.tsv", WIDE.replace("SBJV", "KONJ") + rows)
    with pytest.raises(InputError, match=r"has no cell 1SG\.SBJV.*unknown: KONJ"):
        load_parts(DataSpec(lexicon=str(path), condition="natural", verbs=10))


def test_valid_forms_on_two_lines_are_one_item(write):
    path = write("a", "dream\tdreamed\tV;PST\ngo\twent\tV;PST\ndream\tdreamt\tV;PST\ngo\twent\tV;PST\n")
    assert [item.targets for item in read_items(path, needs=GOLD)] == [("dreamed", "dreamt"), ("went",)]
    assert len(read_items(path, needs=GOLD, keep_repeats=True)) == 3
    assert len(read_items(path)) == 4


def test_repeated_predictions_count_once_unless_they_are_anothers(write, caplog):
    header, row = "source1\ttag1\ttarget_tag\ttarget\tprediction\trun\n", "a\tN;SG\tN;PL\tb\tb\t"
    assert len(read_items(write("a.tsv", f"{header}{row}1\n{header}{row}1\n{row}2\n"), needs=SCORED)) == 2
    assert "a.tsv:4: repeated rows, which count once: 1" in caplog.text
    assert len(read_items(write("b.tsv", "target\tprediction\na\ta\na\ta\n"), needs=SCORED)) == 2


@pytest.mark.parametrize(
    "rows", [[['"akal', "akal"], ["katab", "katab"], ['sama"', "sama"]], [['"a', '"a'], ['"b', 'b"'], ['c"d', "e"]]]
)
def test_stray_quotation_marks_in_tsv_are_letters(write, rows):
    path = write("a.tsv", "target\tprediction\n" + "".join("\t".join(row) + "\n" for row in rows))
    assert [[*item.targets, item.prediction] for item in read_items(path, needs=SCORED)] == rows


def test_stray_quotation_marks_in_csv_are_refused(write):
    with pytest.raises(InputError, match=r"a\.csv:2: a quotation mark"):
        read_items(write("a.csv", 'target,prediction\n"a,a\nb,b\nc",c\n'), needs=SCORED)


def test_a_slash_in_the_source_belongs_to_the_forms(write):
    rows = "I/O\tLEMMA\tN;PL\tI/Os\nI/O\tLEMMA\tN;PL\tI/Os / I/O's\nox\tLEMMA\tN;PL\toxen/oxes\n"
    items = read_items(write("a.tsv", "source1\ttag1\ttarget_tag\ttarget\n" + rows))
    assert [item.targets for item in items] == [("I/Os",), ("I/Os", "I/O's"), ("oxen", "oxes")]


@pytest.mark.parametrize("row", ["natural\t\ttest\tponer", "\t1\ttest\tponer"])
def test_a_split_with_a_blank_is_refused(write, row):
    lexicon = write("a.tsv", f"{WIDE}poner\tpongo\tpones\tponga\n")
    splits = write("s.tsv", f"condition\trun\tsplit\tlemma\nnatural\t1\ttrain\tponer\n{row}\n")
    with pytest.raises(InputError, match=r"s\.tsv:3: the (run|condition) is"):
        load_parts(DataSpec(lexicon=str(lexicon), splits=str(splits), condition="natural"))


@pytest.mark.parametrize("filler", [b"\n", b"abc\tabc\n"])
def test_an_expanding_gzip_is_refused(write, filler):
    path = write("a.tsv.gz", gzip.compress(b"target\tprediction\na\tb\n" + filler * 6_000_000))
    with pytest.raises(InputError, match="limit of 200 times"):
        read_items(path, needs=SCORED)


def test_too_many_lines_are_refused(write, monkeypatch):
    monkeypatch.setattr(records, "MAX_LINES", 3)
    with pytest.raises(InputError, match="limit of 3 lines"):
        read_items(write("a", "go\twent\tV;PST\n" * 4))


@pytest.mark.parametrize(
    ("filler", "message"), [(b"<row/>" * 1_000_000, "200 times"), (b'<row r="999999999"/>', "1,048,576 rows")], ids="ab"
)
def test_an_expanding_workbook_is_refused(tmp_path, filler, message):
    workbook = openpyxl.Workbook()
    for row in (["target", "prediction"], ["a", "b"]):
        workbook.active.append(row)
    workbook.save(tmp_path / "a.xlsx")
    with zipfile.ZipFile(tmp_path / "a.xlsx") as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w", 8) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</sheetData>", filler + b"</sheetData>"))
    with pytest.raises(InputError, match=message):
        read_items(tmp_path / "b.xlsx", needs=SCORED)


def test_published_layouts_are_read_line_by_line(shared):
    paths = sorted((shared / "lexicons/layouts").iterdir())
    assert paths
    for path in paths:
        rows = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
        form = 2 if path.name.startswith(("sigmorphon2016", "sigmorphon2023")) else 1
        items = read_items(path)
        assert [(item.lemma, "/".join(item.targets)) for item in items] == [(row[0], row[form]) for row in rows]
        assert len({item.target_cell for item in items}) == len({row[3 - form] for row in rows})
