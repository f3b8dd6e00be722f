import json
import subprocess
import sys
from functools import cache
from math import exp, inf, sqrt
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import t as student

from lshape_hf import load
from lshape_hf.models.exemplars.distances import WordList
from lshape_hf.models.exemplars.parts import parts_between, usual_ending
from lshape_hf.models.exemplars.sounds import Sounds
from lshape_hf.models.graded.edges import Edge
from lshape_hf.models.graded.judgement import GradedOptions
from lshape_hf.models.inflector import Exposure
from lshape_hf.models.registry import inflector_class
from lshape_hf.models.training import Training
from lshape_hf.paradigms.cells import LEMMA
from lshape_hf.paradigms.data import DataSpec, training_parts
from lshape_hf.paradigms.experiments import experiment_lexicon, load_experiment
from lshape_hf.paradigms.items import Item, Source

EACH = pytest.mark.parametrize("kind", ["rules", "gcm", "graded"])
PAST = "V;PST"
WORDS = st.text("abe ", min_size=1, max_size=8)
ENGLISH = "klɪŋ klʌŋ,flɪŋ flʌŋ,zlɪŋ zlʌŋ,ɪglɪŋ ɪglɪŋd,bæŋ bæŋd,hʌg hʌgd,bɛg bɛgd,kɪs kɪst,pæk pækt,wɔk wɔkt"


def fitted(kind, items):
    learner = inflector_class(kind)
    return learner.fit(Training(items, Exposure.of(items), learner.Options()))


def asking(lemma, form="", cell=PAST):
    return Item((Source(lemma, LEMMA),), cell, (form,) if form else (), lemma)


def trained(kind, pairs=ENGLISH):
    return fitted(kind, [asking(*pair.split()) for pair in pairs.split(",")])


def rated(model, lemma, *candidates):
    return model.rate([asking(lemma)] * len(candidates), candidates)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(WORDS, WORDS, st.sampled_from(["", "e", "ab"]))
def test_a_change_gives_back_the_form_that_it_came_from(old, new, usual):
    assert parts_between(old, new, usual).apply(old) == new


@pytest.mark.parametrize(
    ("old", "new", "usual", "change"),
    [
        ("sing", "sang", "", "-i- → -a-"),
        ("tel", "told", "", "-e- → -o-, -∅ → -d"),
        ("aufmachen", "aufgemacht", "en", "auf- → aufge-, -en → -t"),
        ("vivimos", "vivamos", "mos", "-imos → -amos"),
        ("go", "went", "", "-go → -went"),
    ],
)
def test_a_change_has_the_parts_that_a_grammar_would_give_it(old, new, usual, change):
    assert str(parts_between(old, new, usual)) == change


def test_the_usual_ending_is_that_of_most_words():
    assert usual_ending(["sagen", "loben", "sein", "tun", "baden"]) == "en"
    assert usual_ending(["sagen"]) == ""


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(WORDS, min_size=1, max_size=6), st.lists(WORDS, min_size=1, max_size=20))
def test_distances_are_the_cheapest_edits(words, asked):
    def cost(one, other):
        return abs(ord(one) - ord(other)) % 7 / 6

    @cache
    def distance(one, other):
        if not (one and other):
            return 0.6 * len(one + other)
        gap = 0.6 + min(distance(one[1:], other), distance(one, other[1:]))
        return min(gap, cost(one[0], other[0]) + distance(one[1:], other[1:]))

    expected = [[distance(one, other) for other in words] for one in asked]
    np.testing.assert_allclose(WordList(words, cost, 0.6).distances(asked), expected, atol=1e-5)


def test_a_rule_has_the_confidence_of_its_hits_and_scope():
    model = trained("rules")
    share = 3.5 / 5
    expected = share - student.ppf(0.55, 3) * sqrt(share * (1 - share) / 4)
    assert rated(model, "glɪŋ", "glʌŋ", "glæŋ") == pytest.approx([expected, 0], abs=1e-4)
    (rule,) = next(one for one in model.explain({LEMMA: "glɪŋ"}, PAST) if one.form == "glʌŋ").precedents
    assert (rule.rule, rule.hits, rule.scope) == ("ɪ → ʌ / [fgkz] l _ ŋ #", 3, 4)


def test_gcm_rates_by_the_share_of_similarity():
    # From pat, bat differs in one feature and spat in one segment.
    near, far = exp(-0.5 / 0.4), exp(-0.6 / 0.4)
    ratings = rated(trained("gcm", "bat bata,spat spati"), "pat", "pata", "pati", "patu")
    assert ratings == pytest.approx([near / (near + far), far / (near + far), 0], abs=1e-5)


def test_a_narrow_context_has_the_wider_one_as_its_prior():
    matches = Edge(["pa", "ba", "бa"], Sounds(str)).matches("p")
    # All three words; then p and half of b; then p alone.
    estimate = np.ones(3) / (3 + 2)
    for counts in [1, 0.5, 0], [1, 0, 0]:
        estimate = (counts + 2 * estimate) / (sum(counts) + 2)
    assert matches.backed_off(np.ones(3), 2) == pytest.approx(estimate, abs=0.01)


def test_graded_tells_unlicensed_forms_apart_and_rules_out_none():
    model = trained("graded")
    good, unlicensed, another_verbs = rated(model, "glɪŋ", "glʌŋ", "glɔŋ", "pækt")
    assert good > unlicensed > another_verbs > 0
    assert -inf < model.score([asking("glɪŋ")], ["pækt"])[0] < -10


def test_graded_learns_from_cells_that_other_words_have_in_place_of_this_one():
    stems = Random(0).sample([a + b + c for a in "ptkbdgmn" for b in "aeiou" for c in "ptkbdg"], 200)

    def rating(other_endings):
        neuter = [asking(stem, stem + ("en" if n == 0 else "e"), "N;NEUT;PL") for n, stem in enumerate(stems[:100])]
        other = [asking(stem, stem + other_endings, "N;FEM;PL") for stem in stems[100:]]
        return fitted("graded", neuter + other).rate([asking("bral", cell="N;NEUT;PL")], ["bralen"])[0]

    assert rating("en") > 2 * rating("us")


def test_graded_treats_a_prefixing_language_as_the_mirror_image_of_a_suffixing_one(tmp_path):
    backwards = ",".join(" ".join(word[::-1] for word in pair.split()) for pair in ENGLISH.split(",")[3:])
    trained("graded", backwards).save(tmp_path)
    model, forwards = load(tmp_path), trained("graded", ",".join(ENGLISH.split(",")[3:]))
    assert rated(model, "gæw", "dgæw", "tgæw") == pytest.approx(rated(forwards, "wæg", "wægd", "wægt"), abs=1e-5)
    assert model.explain({LEMMA: "gæw"}, PAST)[0].precedents[0].change == "∅- → d-"


@EACH
def test_a_prefix_and_a_vowel_change_go_together(kind):
    model = trained(kind, "singen gesungen,ringen gerungen,klingen geklungen,sagen gesagt,loben gelobt,kaufen gekauft")
    assert model.inflect({LEMMA: "flingen"}, PAST) == "geflungen"


@EACH
def test_both_pasts_of_one_verb_are_learned(kind):
    assert min(rated(trained(kind, "dajv dajvd,dajv dowv"), "dajv", "dajvd", "dowv")) > 0.3


@EACH
def test_a_word_that_no_change_fits_is_copied(kind):
    assert trained(kind, "ama amo,ata ato").inflect({LEMMA: "жук"}, PAST) == "жук"


@EACH
@pytest.mark.filterwarnings("error")
def test_odd_questions_get_finite_answers(kind):
    """No verb has both of the first item's cells. The others are very long, very short, or ask for the given cell."""
    model = fitted(kind, [asking("kat", "kata"), asking("pin", "pini", "V;PRS")])
    unlinked = Item((Source("mata", PAST),), "V;PRS")
    items = [unlinked, asking("ba" * 150), asking("a"), Item((Source("mata", PAST),), PAST)]
    assert model.predict([unlinked])[0][0].form == "mata"
    for candidate in "ab" * 150, "ˈ", "a":
        assert np.isfinite(model.rate(items, [candidate] * 4)).all()
        assert all(score <= 0 for score in model.score(items, [candidate] * 4))
    assert all(model.explanations(item, 2) for item in items)


@EACH
def test_two_sources_give_a_distribution_whatever_their_order(kind, toy_lexicon):
    parts = training_parts(DataSpec(lexicon=str(toy_lexicon), condition="30L_70NL", verbs=40))
    model, items = fitted(kind, parts.train), Random(0).sample(parts.test, 60)
    answers = model.predict(items, nbest=100)
    assert answers == model.predict([item._replace(sources=item.sources[::-1]) for item in items], nbest=100)
    assert sum(found[0].form in item.targets for found, item in zip(answers, items, strict=True)) >= 54
    for item, found in zip(items[:10], answers, strict=False):
        forms, logs = zip(*found, strict=True)
        assert 0.9 < np.exp(logs).sum() < 1 + 1e-6
        assert model.score([item] * len(forms), forms) == pytest.approx(logs, abs=1e-4)


@EACH
def test_explain_names_the_training_words_without_torch(kind, tmp_path):
    trained(kind).save(tmp_path)
    code = "import sys, atexit, lshape_hf.cli as c; atexit.register(lambda: print('torch' in sys.modules)); c.main()"
    command = [sys.executable, "-c", code, "explain", tmp_path, "LEMMA=glɪŋ", "--to", PAST, "--json"]
    *lines, has_torch = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    answers = {answer["form"]: answer["precedents"] for answer in json.loads("".join(lines))["answers"]}
    assert "klʌŋ" in str(answers["glʌŋ"]) and has_torch == "False"


def agreement(kind, name, published=None):
    experiment = load_experiment(name)
    items = [row.item for row in experiment.rows]
    ratings = fitted(kind, experiment_lexicon(name)).rate(items, [item.targets[0] for item in items])
    human = np.corrcoef(ratings, [row.human for row in experiment.rows])[0, 1]
    return human, published and np.corrcoef(ratings, experiment.published[published])[0, 1]


@pytest.mark.parametrize(
    ("kind", "name", "published", "human", "least"),
    [
        ("rules", "sigmorphon-english", "published rules", 0.498, 0.95),
        ("rules", "albright-hayes", "published rules", 0.817, 0.85),
        ("gcm", "albright-hayes", "published analogy", 0.798, 0.95),
    ],
)
def test_the_published_models_are_reproduced(shared, kind, name, published, human, least):
    with_speakers, with_published = agreement(kind, name, published)
    assert with_speakers == pytest.approx(human, abs=0.03)
    assert with_published >= least


def test_graded_ships_the_constants_and_the_figure_that_were_found(shared):
    table = pd.read_csv(Path(__file__).parents[3] / "results/graded.csv")
    row = table.query("chosen_on == 'both' and experiment == 'albright-hayes' and group == 'all'").iloc[0]
    constants = GradedOptions().model_dump(exclude={"smoothing", "edge"})
    assert constants == row[list(constants)].to_dict()
    assert agreement("graded", "albright-hayes")[0] == pytest.approx(row["value"], abs=0.001)
