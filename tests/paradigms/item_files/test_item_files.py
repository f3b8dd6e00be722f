import csv
import gzip
import io
import unicodedata

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lshape_hf.errors import InputError
from lshape_hf.paradigms.forms import clean_form
from lshape_hf.paradigms.item_files import iter_items, read_items, write_items
from lshape_hf.paradigms.items import Item, Source
from lshape_hf.tables.reader import read_table

FIRST, SECOND, THIRD = (f"V;IND;PRS;{person};SG" for person in "123")
TABLE = [
    ["source1", "tag1", "source2", "tag2", "target_tag", "target"],
    ["actúo", FIRST, "actúas", SECOND, THIRD, "actúa"],
    ["nan", FIRST, "null", SECOND, THIRD, "NA/None"],
    ["me voy", FIRST, "", "", "V;COND;NOM(3,SG)", "=1+1"],
]
TABLE_ITEMS = [
    ((Source("actúo", FIRST), Source("actúas", SECOND)), THIRD, ("actúa",)),
    ((Source("nan", FIRST), Source("null", SECOND)), THIRD, ("NA", "None")),
    ((Source("me voy", FIRST),), "V;COND;NOM(3,SG)", ("=1+1",)),
]
TRIPLES = [
    ["target", "targeted", "V;PST"],
    ["lemma", "lemmas", "N;PL"],
    ["irse", "él se iría", "V;COND;NOM(3,SG)"],
]
TRIPLE_ITEMS = [((Source(lemma, "LEMMA"),), tag, (form,)) for lemma, form, tag in TRIPLES]
LAYOUTS = [(TABLE, TABLE_ITEMS), (TRIPLES, TRIPLE_ITEMS), ([[a, c, b] for a, b, c in TRIPLES], TRIPLE_ITEMS)]
HABITS = ["bom", "crlf", "gaps", "title", "spaces", "case", "order", "nfd", "gz", "quotes"]


def save(folder, rows, delimiter, habits):
    def typed(field):
        if "order" in habits and ";" in field:
            field = ";".join(reversed(field.split(";")))
        if "case" in habits and (";" in field or (rows is TABLE and field in TABLE[0])):
            field = field.swapcase()
        field = unicodedata.normalize("NFD", field) if "nfd" in habits else field
        return f" {field}  " if "spaces" in habits else field

    saved = [[*map(typed, row)] for row in rows]
    empty = [""] * len(rows[0])
    if "gaps" in habits:
        saved = [[], saved[0], empty, *saved[1:], empty]
    if "title" in habits:
        saved = [["My verbs, 2nd version; draft"], [], *saved]
    if delimiter == "xlsx":
        workbook = openpyxl.Workbook()
        for row in saved:
            workbook.active.append(row)
        for cell in (cell for row in workbook.active for cell in row if cell.value):
            cell.data_type = "s"
        workbook.save(folder / "items.xlsx")
        return folder / "items.xlsx"
    text = io.StringIO()
    quoting = csv.QUOTE_ALL if "quotes" in habits else csv.QUOTE_MINIMAL
    ending = "\r\n" if "crlf" in habits else "\n"
    csv.writer(text, delimiter=delimiter, lineterminator=ending, quoting=quoting).writerows(saved)
    content = text.getvalue().encode("utf-8-sig" if "bom" in habits else "utf-8")
    path = folder / ("items.txt.gz" if "gz" in habits else "items.txt")
    path.write_bytes(gzip.compress(content) if "gz" in habits else content)
    return path


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.sampled_from(LAYOUTS), st.sampled_from(["\t", ",", ";", "xlsx"]), st.sets(st.sampled_from(HABITS)))
def test_files_as_people_save_them(tmp_path_factory, layout, delimiter, habits):
    rows, expected = layout
    items = read_items(save(tmp_path_factory.getbasetemp(), rows, delimiter, habits))
    assert [item[:3] for item in items] == expected


forms = st.text("aé한 /\\\"',;=+-@<1", min_size=1, max_size=5).map(lambda start: clean_form(f"{start}stem"))
items = st.builds(
    Item,
    sources=st.lists(st.builds(Source, forms, st.just(FIRST)), min_size=1, max_size=2).map(tuple),
    target_cell=st.sampled_from([SECOND, "V;COND;NOM(3,SG)"]),
    targets=st.lists(forms, max_size=2, unique=True).map(tuple),
    lemma=forms | st.just(""),
    shape=st.sampled_from(["", "L"]),
    prediction=forms | st.just(""),
    extra=st.fixed_dictionaries({"My Note": st.text('a\n\t",=', max_size=4).map(str.strip)}),
)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(items, min_size=1, max_size=4), st.sampled_from([".tsv", ".csv", ".xlsx", ".csv.gz", ".gz"]))
def test_what_is_written_reads_back(tmp_path_factory, written, suffix):
    path = tmp_path_factory.getbasetemp() / f"written{suffix}"
    write_items(path, iter(written))
    assert [item[:-1] for item in read_items(path)] == [item[:-1] for item in written]


def test_spreadsheets_get_text_and_numbers_stay_numbers(tmp_path):
    item = Item((Source("=1+1", FIRST),), SECOND, ("-ar",), extra={"log_probability": "-0.5"})
    write_items(tmp_path / "a.csv", [item])
    write_items(tmp_path / "a.xlsx", [item])
    assert (tmp_path / "a.csv").read_text().splitlines()[1] == f"'=1+1,{FIRST},{SECOND},'-ar,-0.5"
    cell = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_a_faulty_input_leaves_no_output(write, tmp_path):
    path = write("in.tsv", "".join(f"a{n}\tb\tV;PST\n" for n in range(80)) + "short\n")
    stream = io.StringIO()
    for destination in (tmp_path / "out.tsv", stream):
        with pytest.raises(InputError, match=r"in\.tsv:81"):
            write_items(destination, iter_items(path))
    assert ([*tmp_path.iterdir()], stream.getvalue()) == ([path], "")


def test_scoring_needs_only_two_columns(write):
    items = read_items(write("p.csv", "Target,Prediction\nab,\n"), needs=("target", "prediction"))
    assert [item[:6] for item in items] == [((), "", ("ab",), "", "", "")]


def test_triples_without_answers_or_with_a_header(write):
    assert read_items(write("covered", "go\tV;PST\n"))[0][:3] == ((Source("go", "LEMMA"),), "V;PST", ())
    assert read_items(write("h.csv", "Lemma,Tag,Form\ngo,PST,went\n"))[0][1:4] == ("PST", ("went",), "go")


def test_source_lines_with_their_targets(write):
    path = write("a.src", f"p ˈ o <{FIRST}> # p e s <{SECOND}> # <{THIRD}>\n")
    assert read_items(path)[0][:3] == ((Source("pˈo", FIRST), Source("pes", SECOND)), THIRD, ())
    write("a.tgt", "p e\n")
    assert read_items(path)[0].targets == ("pe",)
    write("a.tgt", "p e\np a\np i\n")
    with pytest.raises(InputError, match=r"a\.tgt:2: a\.src has 1 lines, but a\.tgt has 3"):
        read_items(path)


HEADER = "source1\ttag1\ttarget_tag\ttarget\n"
ROW = "a\tN;SG\tN;PL\tb\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "\n\n", "a.tsv: is empty"),
        ("a.tsv", HEADER, "a.tsv:1: has a header and no rows"),
        ("a.tsv", HEADER + ROW + "a\tN;SG\n", "a.tsv:3: expected 4 columns, found 2"),
        ("a.tsv", HEADER + ROW[:-1] + "\tc\n", "a.tsv:2: expected 4 columns, found 5"),
        ("a.tsv", HEADER.replace("tag1", "tag") + ROW, "a.tsv:1: the column 'tag1' is missing"),
        ("a.tsv", HEADER[:-1] + "\tTarget\n", "a.tsv:1: two columns are named 'Target'"),
        ("a.tsv", HEADER + "a\tN(SG\tN;PL\tb\n", "a.tsv:2: the tag 'N(SG' has unbalanced"),
        ("a.tsv", HEADER + "\tN;SG\tN;PL\tb\n", "a.tsv:2: the source with the tag 'N;SG' is empty"),
        ("a.tsv", HEADER + "a\tN;SG\tN;PL\t\n", "a.tsv:2: the target is empty"),
        ("a.csv", 'target,prediction\na,"b\n', "a.csv:2: a quotation mark is out of place"),
        ("a.tsv", HEADER + "a" * 200 + ROW, "a.tsv:2: the form"),
        ("a.tsv", HEADER + "a" * 200_000, "a.tsv:2: the line is longer than the limit"),
        ("a.tsv", (HEADER + "é" + ROW).encode("cp1252"), "a.tsv:2: is not UTF-8 text; save it as UTF-8"),
        ("a.tsv", (HEADER + ROW).encode("utf-16"), "a.tsv:1: is not UTF-8"),
        ("a.gz", gzip.compress(ROW.encode())[:-9], "a.gz: cannot be read"),
        ("a.xlsx", "text", "a.xlsx: is not a readable xlsx"),
        ("a.src", "a <N;SG> # <N;PL>\n", "a.tgt: cannot be read"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "bytes",
)
def test_bad_files_are_named_with_line_and_cause(write, name, content, message):
    with pytest.raises(InputError) as refusal:
        read_items(write(name, content), needs=("sources", "target"))
    assert message in str(refusal.value)


def test_any_table_by_its_column_names(write):
    path = write("verbs.csv", "Nonce verbs\n\nL Stem;Other stem\nbus;but\n")
    assert read_table(path, ["l_stem"]) == [(f"{path}:4", {"l_stem": "bus", "other_stem": "but"})]


def test_a_workbooks_cover_sheet_is_passed_over(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Collected in May"])
    sheet = workbook.create_sheet()
    for row in (["lemma", "count"], ["ir", 12]):
        sheet.append(row)
    workbook.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx", ["lemma"])[0].values == {"lemma": "ir", "count": "12"}


def test_published_files_are_read_line_by_line(shared):
    for name, count in [
        ("sigmorphon2023/spa.dev", 1000),
        ("conll2017/navajo-dev", 1000),
        ("paradigms/eng-head", 2974),
    ]:
        assert len(read_items(shared / "unimorph" / name, needs=("sources", "target"))) == count
    lines, table = (read_items(shared / "spanish/nonce" / name) for name in ("nevins_test.src", "items.tsv"))
    assert [item[:2] for item in lines] == [item[:2] for item in table]
