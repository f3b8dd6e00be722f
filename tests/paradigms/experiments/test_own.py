import csv
import gzip

import pytest

from lshape_hf.errors import InputError
from lshape_hf.paradigms.experiments import load_experiment
from lshape_hf.tables.writer import write_table

CLEAN = "lemma,target_tag,candidate,human\nspling,V;PST,splung,5.5\nspling,V;PST,splinged,4\nwug,V;PST,wugged,6.25\n"
RATINGS = [
    ("spling", "V;PST", ("splung",), 5.5),
    ("spling", "V;PST", ("splinged",), 4),
    ("wug", "V;PST", ("wugged",), 6.25),
]


@pytest.fixture
def read(tmp_path):
    def read(text, name="mine.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_experiment(tmp_path / name)

    return read


def rows(experiment):
    return [(row.item.lemma, row.item.target_cell, row.item.targets, row.human) for row in experiment.rows]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffMy wug test\r\n\r\n" + CLEAN.replace("\n", "\r\n") + ",,,\r\n",
        'Lemma;Target Tag;Candidate;Rating\nspling;"V;PST";splung;5,5\n'
        "spling;v.pst;splinged;4\nwug;V.PST;wugged;6,25\n",
        '"","form","mean rating","tags","lexeme"\n1,splung,5.5,V;PST,spling\n2,splinged,4,V;PST,spling\n'
        "3,wug,NA,V;PST,wug\n4,wugged,625e-2,V;PST,wug\n",
        "s p l i n g\ts p l u n g\tV;PST\t5.5\ns p l i n g\ts p l i n g e d\tV;PST\t4\n"
        "w u g\tw u g g e d\tV;PST\t6.25\n",
        "participant,lemma,tag,candidate,human\n"
        "a,spling,V;PST,splung,5\na,spling,V;PST,splinged,4\nb,spling,V;PST,splung,6\nb,wug,V;PST,wugged,6.25\n"
        "b,spling,V;PST,splinged,\n",
        "who,lemma,tag,candidate,human\n"
        "a,spling,V;PST,splung,5\na,spling,V;PST,splinged,4\nb,spling,V;PST,splung,6\nb,wug,V;PST,wugged,6.25\n"
        "b,spling,V;PST,splinged,4\n",
    ],
)
def test_ratings_read_alike_however_they_were_saved(read, text):
    experiment = read(text)
    assert (experiment.name, experiment.task, rows(experiment)) == ("mine", "rating", RATINGS)


def test_workbooks_and_gzip(read, tmp_path):
    header, *lines = csv.reader(CLEAN.splitlines())
    write_table(tmp_path / "mine.xlsx", header, [[*line[:3], float(line[3])] for line in lines])
    packed = read(gzip.compress(CLEAN.encode()), "mine.csv.gz")
    assert (packed.name, rows(packed), rows(load_experiment(tmp_path / "mine.xlsx"))) == ("mine", RATINGS, RATINGS)


@pytest.mark.parametrize(
    ("values", "task", "shares"),
    [
        ("0.7 0.3 0.33 0.66", "choice", [0.7, 0.3, 0.33, 0.66]),
        ("70% 30% 40% 60%", "choice", [0.7, 0.3, 0.4, 0.6]),
        ("70 30 40 60", "choice", [0.7, 0.3, 0.4, 0.6]),
        ("0.7 0.1 0.4 0.6", "production", [0.7, 0.1, 0.4, 0.6]),
        ("0.7 0.6 0.4 0.6", "rating", [0.7, 0.6, 0.4, 0.6]),
        ("0.7 -0.6 0.4 −0.6", "rating", [0.7, -0.6, 0.4, -0.6]),
    ],
)
def test_shares_are_told_from_ratings(read, values, task, shares):
    pairs = zip(["wug,wugs", "wug,wugen", "tor,tors", "tor,toren"], values.split(), strict=True)
    experiment = read("lemma,candidate,human\n" + "".join(f"{pair},{value}\n" for pair, value in pairs))
    assert (experiment.task, [row.human for row in experiment.rows]) == (task, pytest.approx(shares))


def test_counts_become_shares_when_the_file_names_its_task(read):
    experiment = read("lemma,candidate,human,task\nwug,wugs,9,Production\nwug,wugen,3,production\n")
    assert (experiment.task, [row.human for row in experiment.rows]) == ("production", [0.75, 0.25])


def test_a_row_for_each_form_that_a_participant_gave(read):
    answers = ["a,wug,wugs", "b,wug,wugs", "c,wug,wugen", "d,wug,wugs", "a,tor,tors", "b,tor,"]
    for column, value in ("human", 1), ("task", "production"):
        experiment = read(f"subject,lemma,candidate,{column}\n" + "".join(f"{line},{value}\n" for line in answers))
        assert (experiment.task, [row.human for row in experiment.rows]) == ("production", [0.75, 0.25, 1])
        assert ("c", 0, 0) in experiment.responses


def test_forced_choices_with_two_sources(read):
    lines = [
        f"{who},buso,1SG.IND,butes,2SG.IND,2SG.SBJV,{form},{int(form == chosen)}\n"
        for who, chosen in {"a": "busas", "b": "butas", "c": "butas", "d": "butas"}.items()
        for form in ("busas", "butas")
    ]
    experiment = read("participant,source1,tag1,source2,tag2,target_tag,candidate,human\n" + "".join(lines))
    assert (experiment.task, [row.human for row in experiment.rows]) == ("choice", [0.25, 0.75])
    assert {(row.item.lemma, len(row.item.sources)) for row in experiment.rows} == {("buso", 2)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("5.5", "good"), r"mine.csv:2: the rating or share 'good' is not a number"),
        (CLEAN.replace("5.5", "1e999"), r":2: .*not a number"),
        (CLEAN.replace("human", "Bewertung"), r":1: the column 'human' is missing"),
        (CLEAN.replace("wug,", ","), r":4: the lemma is empty"),
        (CLEAN.replace("wugged", ""), r":4: the candidate is empty"),
        ("lemma,form,rating,share\nwug,wugs,1,2\n", "both 'rating' and 'share'"),
        ("lemma,form,human\nwug,wugs,NA\n", "no row with a response"),
        ("lemma,form,human,task\nwug,wugs,1,rating\nwug,wugs,1,choice\n", ":3: .*one task"),
        ("pid,lemma,form,human,group\na,wug,wugs,1,young\nb,wug,wugs,2,old\n", ":3: .*not the participants"),
    ],
)
def test_faulty_files_are_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_misspelt_name():
    with pytest.raises(InputError, match="did you mean 'albright-hayes'"):
        load_experiment("albright_hayes")


def test_the_spanish_verbs_have_the_means_read_off_the_figure(shared):
    with (shared / "human/nevins2015/figure3_items.tsv").open(encoding="utf-8") as file:
        shares = {row["verb"]: float(row["l_share"]) for row in csv.DictReader(file, delimiter="\t") if row["verb"]}
    experiment = load_experiment("nevins-spanish")
    assert {row.item.lemma: row.human for row in experiment.rows} == shares
    assert "read off" in experiment.citation


def test_typed_answers_are_one_form_whatever_their_capitals(read):
    answers = ["Wug,Wugs", "wug,wugs.", "wug,wugs", "WUG,wugen"]
    experiment = read("lemma,candidate,human\n" + "".join(f"{line},1\n" for line in answers))
    assert (experiment.task, rows(experiment)) == (
        "production",
        [("wug", "", ("wugs",), 0.75), ("wug", "", ("wugen",), 0.25)],
    )
    assert len({row.item.lemma for row in read("lemma,form,human\nSIp,SIpt,3\nsIp,sIpt,4\n").rows}) == 2
