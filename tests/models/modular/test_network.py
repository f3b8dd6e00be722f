import re
from itertools import product
from math import exp, inf
from random import Random

import pytest
import torch

from lshape_hf.errors import InputError
from lshape_hf.models.inflector import Exposure
from lshape_hf.models.modular.induction import induce_rules
from lshape_hf.models.modular.inflector import Affix, ModularInflector
from lshape_hf.models.modular.listing import Listing, fit_listing
from lshape_hf.models.modular.network.morphology_modular_lshape import PLACES
from lshape_hf.models.modular.network.phonology_modular_lshape import MODIFY, aligned_log_likelihood, blend
from lshape_hf.models.modular.rules import Rule, run_rules
from lshape_hf.models.modular.start import likely_affixes, set_affixes
from lshape_hf.paradigms.items import Item, Source

V, C = "[aiu]", "[^aiu]"
# What each place replaces, as a regular expression.
PATTERNS = {
    "suffix": "$",
    "prefix": "^",
    "before the first vowel": f"(?={V})",
    "after the first vowel": f"(?<={V})",
    "before the last vowel": f"(?={V}{C}*$)",
    "after the last vowel": f"(?<={V})(?={C}*$)",
    "before the first consonant": f"(?={C})",
    "after the first consonant": f"(?<={C})",
    "before the last consonant": f"(?={C}{V}*$)",
    "after the last consonant": f"(?<={C})(?={V}*$)",
    "after the first segment": "(?<=.)",
    "before the last segment": "(?=.$)",
    "in place of the last segment": ".$",
    "in place of the last two segments": ".{1,2}$",
    "in place of the last three segments": ".{1,3}$",
    "in place of the first segment": "^.",
    "in place of the first two segments": "^.{1,2}",
    "in place of the last vowel": f"{V}(?={C}*$)",
    "in place of the first vowel": V,
}


def pair(stem, target=""):
    return Item((Source(stem, "LEMMA"),), "V;PST", (target or stem,))


def network(letters="ptkbdszmnaiu", **options):
    torch.manual_seed(0)
    return ModularInflector.untrained(Exposure.of([pair(letters)]), [pair(letters)], {}, **options)


@torch.no_grad()
def faithful(affix="", place="suffix", **options):
    inflector = network(**options)
    set_affixes(inflector, [Affix(tuple(affix), place)])
    for parameter in inflector.model.phonology.parameters():
        parameter.zero_()
    inflector.model.phonology.faithfulness.fill_(2.5)
    return inflector


def words(count, letters="ptkbdszmnaiu", seed=0):
    random = Random(seed)
    return ["".join(random.choices(letters, k=random.randint(1, 7))) for _ in range(count)]


@pytest.mark.parametrize("place", [place.name for place in PLACES])
def test_each_place_agrees_with_a_regular_expression(place):
    stems = [stem for stem in words(60) if re.search(V, stem) and re.search(C, stem)]
    expected = [re.sub(PATTERNS[place], "umi", stem, count=1) for stem in stems]
    assert faithful("umi", place).network_forms([*map(pair, stems)]) == expected


@torch.no_grad()
def test_uncertain_affixation_is_the_mean_of_the_certain_ones():
    inflector = network(max_affix_length=2)
    morphology, stems = inflector.model.morphology, inflector.model.table[inflector.encode([("p", "a", "t"), ("i",)])]
    cells = torch.zeros(2, dtype=torch.long)
    places, lengths = morphology.place.normal_().softmax(1)[0], morphology.length.normal_().softmax(1)[0]
    blended, expected = morphology(stems, cells), 0
    for place, length in product(range(len(places)), range(3)):
        morphology.place.fill_(-50)[0, place] = morphology.length.fill_(-50)[0, length] = 0
        expected += places[place] * lengths[length] * morphology(stems, cells)
    torch.testing.assert_close(blended, expected)


@torch.no_grad()
def test_blending_matches_a_write_pointer():
    inflector = network(discrete=False)
    inflector.model.phonology.strength.mul_(8)
    proposal = inflector.model.phonology(3 * inflector.model.table[inflector.encode([("s", "a", "m")])])
    found = blend(proposal, torch.tensor(2.0))[0]
    expected, pointer = torch.zeros_like(found), 0
    for column, gates, modified, (before, after) in zip(*(part[0] for part in proposal[:4]), strict=True):
        deleted, first, second, *_ = gates.sigmoid()
        itself = torch.lerp(column, modified, gates[MODIFY:].sigmoid())
        for mass, vector in (first, before), (1 - deleted, itself), (second, after):
            expected += mass * torch.outer((-2.0 * (torch.arange(len(found)) - pointer) ** 2).softmax(0), vector)
            pointer += mass
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)
    assert len(found) > pointer


@pytest.mark.parametrize("target", [[1], [1, 2], [2, 2], [1, 2, 2, 1]])
def test_likelihood_and_gradient_match_an_enumeration_of_alignments(target):
    torch.manual_seed(1)
    logits = torch.randn(6, 3, dtype=torch.double, requires_grad=True)
    slots = logits.log_softmax(1)
    paths = [path for path in product(range(3), repeat=6) if [symbol for symbol in path if symbol] == target]
    expected = torch.stack([slots[range(6), path].sum() for path in paths]).logsumexp(0)
    found = aligned_log_likelihood(slots[None], torch.tensor([2]), torch.tensor([[*target, 0]]))[0]
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad(value, logits, retain_graph=True) for value in (found, expected)))


@pytest.mark.parametrize("discrete", [True, False])
@torch.no_grad()
def test_phonology_applies_twice(discrete):
    inflector = faithful("t", discrete=discrete)
    phonology, voice = inflector.model.phonology, 2 + inflector.model.config.features.index("voi")
    # A segment loses its voice before a voiceless one.
    phonology.pattern[0, 2, voice], phonology.strength[0, MODIFY + voice], phonology.target[0, 2, voice] = -12, 500, -1
    if not discrete:
        phonology.sharpness.fill_(2)
    assert ["".join(stage) for stage in inflector.derive([pair("adzb")])[0]] == ["adzbt", "adzpt", "adspt"]


def test_no_form_is_cut_short_and_none_depends_on_its_batch():
    items = [pair("pa" * 100), pair("u"), pair("xaʃ")]
    inflector = faithful("bibibibibi")
    together = inflector.predict(items)
    assert [answers[0].form for answers in together] == [item.sources[0].form + "bi" * 5 for item in items]
    for item, answers in zip(items, together, strict=True):
        assert inflector.predict([item])[0][0].log_probability == pytest.approx(answers[0].log_probability, abs=1e-4)


def test_scores_are_probabilities():
    inflector = faithful("a", letters="pta")
    with torch.no_grad():
        inflector.model.phonology.faithfulness.fill_(2.1)
    candidates = ["".join(letters) for length in range(5) for letters in product("pta", repeat=length)]
    scores = inflector.score([pair("p")] * len(candidates), candidates)
    assert 0.98 < sum(map(exp, scores)) <= 1
    assert candidates[scores.index(max(scores))] == "pa"
    assert inflector.score([pair("p")] * 2, ["pa?", "pa" * 20]) == [-inf, -inf]


def test_unreadable_symbols_are_named():
    inflector = network("ɘpa")
    assert "'!' (U+0021) of 'pa!' has no features" in inflector.form_obstacle("pa!")
    assert "has the features of" in network("ɡa").form_obstacle("ga")
    assert inflector.form_obstacle("xa") is None


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("[-son] → [-voi] / _ #", "badaz", "badas"),
        ("[] → [-voi] / _ #", "ban", "ban"),
        ("∅ → i / [-syl] _ [-syl]", "pstu", "pisitu"),
        ("∅ → i / # _ s [-syl]", "stasta", "istasta"),
        ("∅ → u / [-syl] _ #", "pat", "patu"),
        ("[+syl] → ∅ / [+syl] _", "paiut", "pat"),
        ("n → m", "nan", "mam"),
    ],
)
def test_rules_print_as_they_parse_and_run(text, before, after):
    rule = Rule.parse(text)
    assert str(rule) == text
    assert "".join(rule.apply(tuple(before), network().bundles)) == after


@pytest.mark.parametrize("text", ["", "a b → c", "[son] → a", "∅ → [+voi] / a _", "a → b / c"])
def test_malformed_rules_are_refused(text):
    with pytest.raises(InputError, match="should"):
        Rule.parse(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[-son] → [-voice] / _ #", "did you mean 'voi'"),
        ("∅ → V / s _", r"'V' \(U\+0056\) of 'V' has no features"),
        ("∅ → i / st _", "'st' is not one phone"),
    ],
)
def test_a_rule_that_could_never_apply_as_meant_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        faithful("d").rule_agreement([pair("ast")], [Rule.parse(text)])


def test_rules_run_on_phones_that_the_model_never_saw():
    rules = [*map(Rule.parse, ["k → x / _ #", "[-son +cont] → [+voi] / _ #", "ɣ → ∅ / e _"])]
    assert ["".join(steps[-1]) for steps in network().by_rules([tuple("ak"), tuple("ek")], rules)] == ["aɣ", "e"]


@pytest.mark.parametrize("seed", range(3))
def test_induced_rules_generalise_a_bleeding_order(seed):
    def spoken(word):
        word = re.sub("(?<=[sz])(?=[sz])", "i", word)
        return re.sub("[bdz]$", lambda last: {"b": "p", "d": "t", "z": "s"}[last[0]], word)

    inflector = network()
    pairs = [(tuple(word), tuple(spoken(word))) for word in words(400, seed=seed)]
    rules = induce_rules(pairs, inflector.model.config.features, inflector.bundles)
    assert len(rules) == 2
    for word in words(300, seed=99):
        assert "".join(run_rules(rules, tuple(word), inflector.bundles)[-1]) == spoken(word)


@pytest.mark.parametrize("seed", range(8))
def test_rules_for_contradictory_noise_still_print_and_parse(seed):
    random, inflector = Random(seed), network()
    stems = random.choices(words(12, seed=seed), k=30)
    noisy = [[random.choice([*[letter] * 5, "", "s", letter + "a"]) for letter in stem] for stem in stems]
    pairs = [(tuple(stem), tuple("".join(parts))) for stem, parts in zip(stems, noisy, strict=True)]
    rules = induce_rules(pairs, inflector.model.config.features, inflector.bundles)
    assert [Rule.parse(str(rule)) for rule in rules] == rules


def test_listing_finds_allomorphs_and_extends_exceptions_with_care():
    past = {"slip": "slɛpt", "swip": "swɛpt", "kɹip": "kɹɛpt", "stænd": "stʊd", "it": "et", "ɹɪŋ": "ɹæŋ"}
    past |= {stem: stem + "d" for stem in ("lænd", "hænd", "stɹɪŋ", "wɪŋ", "lʊk", "tæp", "hip", "bip", "ɡɹit")}
    items = [pair(*forms) for forms in past.items()]
    listing = Listing.parse(fit_listing(items, [stem + "d" for stem in past]).stored())
    assert [listing.form(item) or item.sources[0].form + "d" for item in items] == list(past.values())
    assert listing.form(pair("ʌndɚstænd")) == "ʌndɚstʊd"
    assert [listing.form(pair(stem)) for stem in ("bænd", "hit", "bɹɪŋ")] == [None] * 3

    items = [pair(stem + "he", stem + "hada") for stem in ("pa", "tu", "kin")] + [
        pair("pe", "peda"),
        pair("me", "meda"),
    ]
    listing = fit_listing(items, [item.sources[0].form + "da" for item in items])
    assert [(entry.ending, str(entry.change)) for entry in listing.entries] == [("he", "-e → -ada")]
    assert (listing.form(pair("sohe")), listing.form(pair("se"))) == ("sohada", None)


@pytest.mark.parametrize(
    ("spoken", "affix"),
    [
        (lambda stem: re.sub("(?<=[ptks])d", "t", stem + "da"), Affix(("d", "a"), "suffix")),
        (lambda stem: re.sub("z(?=[ptks])", "s", "uz" + stem), Affix(("u", "z"), "prefix")),
    ],
    ids=["suffix", "prefix"],
)
def test_the_basic_alternant_is_not_just_the_commonest(spoken, affix):
    random = Random(0)
    edges = [random.choice([*"ptksptks", "m", "n", "a", "i"]) for _ in range(150)]
    stems = [edge + "".join(map(random.choice, ["aiu", "tsdz", "aiu", "tsdz", "aiu"])) + edge for edge in edges]
    items = [pair(stem, spoken(stem)) for stem in stems]
    assert sum(edge in "ptks" for edge in edges) > 90
    assert likely_affixes(network(), items, "V;PST")[0] == affix
