"""Verbs that are alike enough to give one another away: those that share a form, and prefixed relatives."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from lshape_hf.paradigms.components import connected
from lshape_hf.paradigms.forms import shared_start, unstressed
from lshape_hf.paradigms.items import Paradigm

_SHORT_ROOT, _LONG_ROOT = 3, 5
_MIN_PREFIX_USES = 3
_MIN_PREFIX_SHARE = 0.001
_ONE_LETTER_FACTOR = 10
_MAX_UNCOMMON_SHARE, _MAX_UNCOMMON_VERBS = 0.1, 40


def forms_of(paradigm: Paradigm) -> list[str]:
    return [form for forms in paradigm.values() for form in forms]


def families(paradigms: Mapping[str, Paradigm]) -> list[list[str]]:
    """Group prefixed relatives (tener, mantener), by their forms alone.

    A verb is built on another if each of its forms is one prefix plus the other's form, and either that
    prefix recurs or the two inflect in an uncommon way. A base that is no verb (conducir, reducir) also
    links verbs if three have it after recurring prefixes, or if it has an uncommon inflection to itself.
    """
    verbs: dict[str, tuple[str, int]] = {}
    inflections: dict[tuple[str, ...], int] = {}
    for verb, paradigm in paradigms.items():
        forms = [unstressed(paradigm[cell][0]) for cell in sorted(paradigm)]
        shared = shared_start(forms)
        inflection = tuple(form.removeprefix(shared) for form in forms)
        verbs[verb] = shared, inflections.setdefault(inflection, len(inflections))
    tails = [min(map(len, inflection), default=0) for inflection in inflections]
    attested, users = set(verbs.values()), Counter(inflection for _, inflection in verbs.values())
    cuts = [
        (verb, shared[:cut], (shared[cut:], inflection), length)
        for verb, (shared, inflection) in verbs.items()
        for cut in range(1, len(shared))
        if (length := len(shared) - cut + tails[inflection]) >= _SHORT_ROOT
    ]
    uses = Counter(prefix for _, prefix, base, length in cuts if base in attested and length >= _LONG_ROOT)
    needed = max(_MIN_PREFIX_USES, _MIN_PREFIX_SHARE * len(verbs))
    few = min(_MAX_UNCOMMON_VERBS, max(2, _MAX_UNCOMMON_SHARE * len(verbs)))
    keys = {verb: [itself] for verb, itself in verbs.items()}
    longest_base: dict[str, tuple[str, int]] = {}
    on_bound_base = defaultdict(list)
    for verb, prefix, base, length in cuts:
        # Any word less its first letter is another word often enough.
        recurs = length > _SHORT_ROOT and uses[prefix] >= needed * (1 if prefix[1:] else _ONE_LETTER_FACTOR)
        uncommon = users[base[1]] <= few and (len(prefix) > 1 or length > _SHORT_ROOT)
        if base in attested and (recurs or uncommon):
            # Only the longest base counts: comandar is co-mandar, not com-andar.
            longest_base.setdefault(verb, base)
        elif length > _SHORT_ROOT:
            on_bound_base[base].append((verb, recurs))
    for verb, base in longest_base.items():
        keys[verb].append(base)
    for base, built in on_bound_base.items():
        owns_inflection = users[base[1]] <= few and 2 * len(built) > users[base[1]]
        prefixed = [verb for verb, recurs in built if recurs or owns_inflection]
        if owns_inflection or len(prefixed) >= _MIN_PREFIX_USES:
            for verb in prefixed:
                keys[verb].append(base)
    return connected(keys)
