"""Readers for the published experiments' files. Each gives the nonce words in its lexicon's transcription."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from lshape_hf.paradigms.cells import LEMMA, parse_cell
from lshape_hf.paradigms.experiments.downloads import PublishedFile, fetch
from lshape_hf.paradigms.experiments.experiment import Experiment, Judgement, Response, Task
from lshape_hf.paradigms.form_columns import unspaced_form
from lshape_hf.paradigms.items import Item, Source
from lshape_hf.paradigms.segmentation import VOWELS
from lshape_hf.settings import Settings
from lshape_hf.tables.reader import read_table
from lshape_hf.tables.records import read_records

_PAST, _NEUTER_PLURAL = parse_cell("V;PST"), parse_cell("N;NOM;NEUT;PL")


class Entry(Settings):
    """An experiment in `catalogue.yaml`."""

    name: str
    title: str
    citation: str
    licence: str
    format: str
    files: Mapping[str, PublishedFile]
    respell: Mapping[str, str] = frozendict()
    """Patterns in the nonce forms → what the lexicon writes for them."""
    regular_ending: str | None = None
    """A regular form has this ending and its lemma's vowels. Without one, a verb's first candidate is regular."""

    def path(self, role: str) -> Path:
        return fetch(self.files[role])

    def table(self, role: str, *columns: str) -> list[dict[str, str]]:
        return [row.values for row in read_table(self.path(role), columns)]

    def lines(self, role: str) -> list[list[str]]:
        """The rows of a file that has no header."""
        return [fields for _, fields in read_records(self.path(role))]


def _item(lemma: str, cell: str, *forms: str) -> Item:
    return Item((Source(lemma, LEMMA),), cell, forms, lemma)


def _spaced_item(lemma: str, cell: str, form: str) -> Item:
    return _item(unspaced_form(lemma), cell, unspaced_form(form))


def _celex_lexicon(entry: Entry) -> list[Item]:
    return [_spaced_item(lemma, _PAST, past) for lemma, past, *_ in entry.lines("lexicon")]


def _albright_hayes(entry: Entry) -> Experiment:
    def respelled(form: str) -> str:
        for pattern, replacement in entry.respell.items():
            form = re.sub(pattern, replacement, form)
        return form

    header, *lines = (line for line in entry.lines("judgements") if not line[0].startswith("#"))
    table = [dict(zip(header, line, strict=True)) for line in lines]
    rows = [
        Judgement(
            _spaced_item(respelled(row["lemma_ipa"]), _PAST, respelled(row["past_ipa"])),
            float(row["mean_rating"]),
            row["past_type2"].lower().removesuffix("s"),
        )
        for row in table
    ]
    columns = {"published rules": "Rule-based model predicted", "published analogy": "Analogical model predicted"}
    published = {name: [float(row[column]) for row in table] for name, column in columns.items()}
    return Experiment(entry.name, "rating", rows, published=published)


def _sigmorphon_lexicon(entry: Entry) -> list[Item]:
    """The lexicon has one cell and does not name it, so it takes the nonce verbs' tag."""
    cell = parse_cell(entry.lines("judgements")[0][2])
    pairs = entry.table("lexicon", "wordform1", "wordform2")
    return [_spaced_item(row["wordform1"], cell, row["wordform2"]) for row in pairs]


def _in_known_segments(form: str, known: Collection[str]) -> str:
    """The nonce verbs run some segments together (iːə) that the lexicon parts."""

    def parted(token: str) -> str:
        cuts = ((token[:cut], token[cut:]) for cut in range(1, len(token)))
        return token if token in known else next((" ".join(cut) for cut in cuts if {*cut} <= {*known}), token)

    return " ".join(map(parted, form.split()))


def _is_regular(lemma: str, form: str, ending: str) -> bool:
    def vowels(word: str) -> list[str]:
        return [token for token in word.split() if token[0] in VOWELS and token != "ə"]

    return bool(re.search(f"(?:{ending})$", form)) and vowels(lemma) == vowels(form)


def _sigmorphon(entry: Entry) -> Experiment:
    pairs = entry.table("lexicon", "wordform1", "wordform2")
    known = {token for row in pairs for column in ("wordform1", "wordform2") for token in row[column].split()}
    lines = entry.lines("judgements")
    cell, rows, places = parse_cell(lines[0][2]), [], dict[tuple[str, str], int]()
    for place, (lemma, form, _, rating) in enumerate(lines):
        places.setdefault((lemma.replace(" ", ""), form.replace(" ", "")), place)
        is_first = place == 0 or lines[place - 1][0] != lemma
        lemma, form = _in_known_segments(lemma, known), _in_known_segments(form, known)
        is_regular = _is_regular(lemma, form, entry.regular_ending) if entry.regular_ending else is_first
        rows.append(Judgement(_spaced_item(lemma, cell, form), float(rating), "regular" if is_regular else "irregular"))
    responses = [
        Response(row["pid"], places[row["lemma"], row["form"]], float(row["past_rating"]))
        for row in entry.table("responses", "pid", "past_rating")
        if row["isreal"] == "0" and (row["lemma"], row["form"]) in places
    ]
    # The score is empty where no rule gives the form, which its authors read as 0.
    scores = [float(row["model_rating"] or 0) for row in entry.table("predictions", "model_rating")]
    return Experiment(entry.name, "rating", rows, responses, {"published rules": scores}, top_rating=7)


def _noun_lexicon(entry: Entry) -> list[Item]:
    """In lower case, as the nonce nouns are."""
    lines = (line for role in entry.files if role.startswith("lexicon") for line in entry.lines(role))
    return [_item(singular.lower(), parse_cell(tag), plural.lower()) for singular, plural, tag in lines]


def _plural_experiment(
    entry: Entry, task: Task, candidates: Mapping[tuple[str, ...], Collection[str]], answers: Iterator[Response]
) -> Experiment:
    responses, values = list(answers), defaultdict(list)
    for response in responses:
        values[response.row].append(response.value)
    rows = [
        Judgement(_item(noun, _NEUTER_PLURAL, *forms), fmean(values[place]), group)
        for place, ((noun, group, *_), forms) in enumerate(candidates.items())
    ]
    return Experiment(entry.name, task, rows, responses)


def _plurals_produced(entry: Entry) -> Experiment:
    """A candidate is a suffix, with umlaut or without, as the paper counts them."""
    table = entry.table("responses", "q_task", "q_lemma")
    candidates: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
    for row in sorted(table, key=lambda row: (row["q_lemma"], row["q_pl_suffix"], row["q_pl_form"])):
        if row["q_task"] != "check" and row["q_pl_suffix"] != "other":
            candidates[row["q_lemma"], row["q_pl_suffix"]][row["q_pl_form"]] = None
    answers = (
        Response(row["s_participant_id"], place, float(suffix == row["q_pl_suffix"]))
        for row in table
        if row["q_task"] == "production"
        for place, (noun, suffix) in enumerate(candidates)
        if noun == row["q_lemma"]
    )
    return _plural_experiment(entry, "production", candidates, answers)


def _plurals_rated(entry: Entry) -> Experiment:
    table = entry.table("responses", "q_task", "q_lemma")
    rated = {
        (row["s_participant_id"], (row["q_lemma"], row["q_pl_label"], row["q_pl_form"])): float(row["q_response"])
        for row in table
        if row["q_task"] == "rating" and row["q_response"].isdecimal()
    }
    places = {key: place for place, key in enumerate(sorted({key for _, key in rated}))}
    answers = (Response(participant, places[key], value) for (participant, key), value in rated.items())
    return _plural_experiment(entry, "rating", {key: key[2:] for key in places}, answers)


class Format(NamedTuple):
    experiment: Callable[[Entry], Experiment]
    lexicon: Callable[[Entry], list[Item]]


FORMATS = {
    "albright-hayes": Format(_albright_hayes, _celex_lexicon),
    "sigmorphon": Format(_sigmorphon, _sigmorphon_lexicon),
    "plurals-produced": Format(_plurals_produced, _noun_lexicon),
    "plurals-rated": Format(_plurals_rated, _noun_lexicon),
}
