"""The inflection classes of a lexicon: the sets of affixes that recur, less those that only hide an alternation.

Verbs like pongo, pones, ponga leave -go, -es, -ga beside their core. But they also have the affixes -o, -es, -a of
another class, on two stems. So they form no class, however many they are.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from statistics import median_high

from lshape_hf.paradigms.affixes.alignment import Aligned, align
from lshape_hf.paradigms.affixes.readings import Affix, fewest_stems
from lshape_hf.paradigms.affixes.words import Words, is_vowel

_MAX_FORMS, _MIN_LEXEMES = 30_000, 200
"""Classes are learned from a sample of so many forms, or lexemes if that is more."""
_MAX_CLASSES, _EXAMPLES, _EDGE_EXAMPLES = 150, 5, 40
_MIN_SHARE, _MINOR_SHARE, _INFIXING_SHARE = 0.005, 0.02, 0.2
_MIN_FITTING_CELLS = 0.75
_OUTWEIGHED = 20
_ROOT_LETTERS = 3


@dataclass
class InflectionClass:
    affixes: dict[str, Affix]
    members: list[Aligned] = field(default_factory=list)
    is_plain: bool = True
    """Whether a fair part of its members have one stem."""

    @property
    def roots(self) -> int:
        """Its members, with those that differ only in a derivational affix counted once."""
        cores = ["".join(member.core) for member in self.members]
        return min(len({core[:_ROOT_LETTERS] for core in cores}), len({core[-_ROOT_LETTERS:] for core in cores}))


def _grouped(lexemes: Sequence[Aligned], infixing: bool) -> list[InflectionClass]:
    """Lexemes with the same residues, the largest group first. One with missing cells joins any group that it fits."""
    alike: dict[frozenset[tuple[str, Affix]], list[Aligned]] = defaultdict(list)
    for lexeme in lexemes:
        residues = lexeme.residues.items()
        if not infixing and len(lexeme.core) > 1:
            residues = {cell: affix._replace(infixes=()) for cell, affix in residues}.items()
        alike[frozenset(residues)].append(lexeme)
    counts: Counter[tuple[str, Affix]] = Counter()
    for pairs, members in alike.items():
        counts.update(dict.fromkeys(pairs, len(members)))
    groups: list[InflectionClass] = []
    for pairs in sorted(alike, key=lambda pairs: -len(pairs) * len(alike[pairs])):
        if len(alike) > 1 and 2 * sum(counts[pair] == 1 for pair in pairs) > len(pairs) and max(counts.values()) > 1:
            continue
        for group in groups:
            shared = (group.affixes[cell] == affix for cell, affix in pairs if cell in group.affixes)
            if next(shared, False) and next(shared, False) and all(shared):
                break
        else:
            groups.append(group := InflectionClass({}))
        group.affixes.update(pairs)
        group.members += alike[pairs]
    for group in groups:
        group.is_plain = infixing or 4 * sum(len(member.core) == 1 for member in group.members) > len(group.members)
    groups.sort(key=lambda group: -len(group.members))
    needed = min(2, max((group.roots for group in groups), default=0))
    large = [group for group in groups if group.roots >= needed and len(group.members) >= _MIN_SHARE * len(lexemes)]
    return large[:_MAX_CLASSES]


def _is_glued(joints: Sequence[tuple[str, str, str]], edges: Sequence[str]) -> list[bool]:
    """For each core, longer stem and affix after it, whether what the stem adds only joins the core to the affix.

    That is a vowel before no other. It may be a consonant between two vowels, if the core also stands without one,
    though never before a vowel. But if the core never stands alone, and the `edges` of other stems are often vowels,
    then the vowel is the stem's own.
    """
    before_vowel = [bool(affix) and is_vowel(affix[0]) for _, _, affix in joints]
    bare = [vowel for vowel, (core, stem, _) in zip(before_vowel, joints, strict=True) if core == stem]
    if not bare and 4 * sum(map(is_vowel, edges)) >= len(edges):
        return [False] * len(joints)
    glued = []
    for vowel, (core, stem, _) in zip(before_vowel, joints, strict=True):
        added = stem[len(core) :]
        parts_vowels = len(added) == 1 and is_vowel(core[-1]) and bool(bare) and not any(bare)
        glued.append(stem.startswith(core) and (parts_vowels if vowel else all(map(is_vowel, added))))
    return glued


def _fits(member: Aligned, own: InflectionClass, known: InflectionClass, displaces: bool) -> bool:
    """Whether a lexeme has a known class's affixes: on one stem, or on stems that alternate."""
    words = {cell: word for cell, word in member.words.items() if cell in known.affixes}
    fitting = {cell: word for cell, word in words.items() if known.affixes[cell].stems(word)}
    if len(fitting) < max(2, _MIN_FITTING_CELLS * len(member.words if displaces else words)):
        return False
    read, before = (fewest_stems(fitting, {cell: [by.affixes[cell]] for cell in fitting}) for by in (known, own))
    if len({reading.stem for reading in read.values()}) == 1:
        return len(fitting) == len(member.words) and not displaces
    joints = [(before[cell].stem, read[cell].stem, known.affixes[cell]) for cell in fitting]
    cores = [other.core for other in known.members[:_EDGE_EXAMPLES]]
    after = _is_glued([(core, stem, affix.suffix) for core, stem, affix in joints], [core[-1][-1] for core in cores])
    ahead = _is_glued(
        [(core[::-1], stem[::-1], affix.prefix[::-1]) for core, stem, affix in joints], [core[0][0] for core in cores]
    )
    served: dict[str, set[str]] = defaultdict(set)
    changed: dict[str, set[str]] = defaultdict(set)
    for word, (core, stem, _), *glued in zip(fitting.values(), joints, after, ahead, strict=True):
        served[stem].add(word)
        if stem != core and not any(glued) and (len(stem) > len(core) or not displaces):
            changed[stem].add(word)
    # A difference in one word alone is as well described by another affix.
    recurs = any(len(its_words) > 1 for its_words in changed.values())
    return recurs and (len(fitting) == len(words) or sum(len(its_words) > 1 for its_words in served.values()) > 1)


def _independent(groups: Sequence[InflectionClass], lexemes: int) -> list[InflectionClass]:
    def explains(known: InflectionClass, other: InflectionClass) -> bool:
        size, displaces = len(other.members), len(other.members) > len(known.members)
        # The bare past of strong verbs must not make the weak verbs' -te a stem, nor a few like put the past in -ed.
        if not known.is_plain and (displaces or size >= _MINOR_SHARE * lexemes):
            return False
        if 2 * size > lexemes and size > _OUTWEIGHED * len(known.members):
            return False
        examples = other.members[:_EXAMPLES]
        return 2 * sum(_fits(member, other, known, displaces) for member in examples) > len(examples)

    classes: list[InflectionClass] = []
    for group in groups:
        if not any(explains(known, group) for known in classes):
            # An alternation may be commoner than the class that it belongs to.
            classes = [*(known for known in classes if not explains(group, known)), group]
    return classes


def usual_size(lexemes: Collection[Words]) -> int:
    """Half of the forms are in paradigms of this size or more."""
    sizes = Counter(map(len, lexemes))
    return median_high([*Counter({size: size * count for size, count in sizes.items()}).elements()] or [1])


def sample(lexemes: Collection[Words]) -> list[Words]:
    """Of lexemes with several words and a fair part of a paradigm, since a few words may share an affix's start."""
    varied = [words for words in lexemes if len(set(words.values())) > 1]
    usual = usual_size(varied)
    full = sorted((words for words in varied if 2 * len(words) >= usual), key=lambda words: min(words.items()))
    return Random(0).sample(full, min(len(full), max(_MIN_LEXEMES, _MAX_FORMS // usual)))


def analyses(lexemes: Collection[Words]) -> Iterator[list[InflectionClass]]:
    """The likelier first: what lies within the core is an infix if a large class has it, and else an alternation."""
    aligned = align(sample(lexemes))
    large = _INFIXING_SHARE * len(aligned)
    infixing = []
    if sum(len(lexeme.core) > 1 for lexeme in aligned) >= large:
        infixing = _independent(_grouped(aligned, infixing=True), len(aligned))
    if any(len(group.members) >= large and any(a.infixes for a in group.affixes.values()) for group in infixing):
        yield infixing
    yield _independent(_grouped(aligned, infixing=False), len(aligned))
    yield infixing


def inventory_of(classes: Sequence[InflectionClass]) -> dict[str, list[Affix]]:
    counts: dict[str, Counter[Affix]] = defaultdict(Counter)
    for group in classes:
        for cell, affix in sorted(group.affixes.items()):
            counts[cell][affix] += len(group.members)
    return {cell: [affix for affix, _ in found.most_common()] for cell, found in counts.items()}
