from itertools import combinations
from random import Random

import pytest
from scipy.stats import t as student

from lshape_hf.models.exemplars.sounds import Sounds
from lshape_hf.models.rules.confidence import confidence, student_quantile
from lshape_hf.models.rules.grammar import Change, Rules

SOUNDS = Sounds(str)


@pytest.mark.parametrize("level", [0.55, 0.75, 0.95])
def test_the_quantile_is_students(level):
    for freedom in 1, 2, 3, 4, 10, 4000:
        assert student_quantile(level, freedom) == pytest.approx(student.ppf(level, freedom), rel=1e-3)


def merged(one, other):
    """Two contexts, read outward. Each is (letters, then the letters that span a class); `*` is anything."""
    (letters, spanning), (others, other_spanning) = one, other
    depth = next((n for n, (a, b) in enumerate(zip(letters, others, strict=False)) if a != b), None)
    depth = min(len(letters), len(others)) if depth is None else depth
    span = frozenset(letters[depth : depth + 1] or spanning) | frozenset(others[depth : depth + 1] or other_spanning)
    return letters[:depth], frozenset("*") if span & {"#", "*"} else span


def fits(context, text):
    letters, spanning = context
    if not text.startswith(letters) or not spanning or "*" in spanning:
        return text.startswith(letters)
    if text[len(letters)] == "#":
        return False
    first, *rest = map(SOUNDS.features, spanning)
    varying = 0
    for features in rest:
        varying |= first ^ features
    return not (SOUNDS.features(text[len(letters)]) ^ first) & ~varying


def best_of_all_rules(words, hits, word, sides):
    """As the method is published: generalise rules pair by pair until no new one comes, then count."""
    rules = {tuple((side, frozenset()) for side in sides(hit)) for hit in hits}
    while more := {tuple(map(merged, *pair, strict=True)) for pair in combinations(rules, 2)} - rules:
        rules |= more
    scopes = [
        [other for other in words if all(map(fits, rule, sides(other), strict=True))]
        for rule in rules
        if all(map(fits, rule, sides(word), strict=True))
    ]
    return max((confidence(len(set(scope) & hits), len(scope), 0.55) for scope in scopes), default=0)


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize("change", [Change("", "d"), Change("i", "a", at_end=False)])
def test_the_search_finds_the_best_of_all_rules(change, seed):
    random = Random(seed)

    def cluster(least):
        return "".join(random.choices("ptksbnl", k=random.randint(least, 2)))

    word, *words = dict.fromkeys(f"{cluster(0)}i{cluster(1)}" for _ in range(30))
    hits = set(random.sample(words, 7))

    def place(word):
        return len(word) if change.at_end else word.index("i")

    def sides(word):
        return word[: place(word)][::-1] + "#", word[place(word) + len(change.old) :] + "#"

    changes = [(change, place(w)) if w in hits else (Change("", "x"), len(w)) for w in words]
    found = [use.match.confidence for use in Rules(words, changes, SOUNDS, 1).uses(word, 0.55) if use.change == change]
    assert max(found, default=0) == pytest.approx(best_of_all_rules(words, hits, word, sides))
