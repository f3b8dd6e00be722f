"""The built-in lexicons, derived on the user's machine and cached, since their source tables are GPL.

The tables are verbecc's (Brett Tolbert, after Sekou Diao and Pierre Sarrazin); importing it would train a model.
"""

import json
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution, version
from pathlib import Path
from xml.etree import ElementTree

from lshape_hf.files import cached_file, read_json
from lshape_hf.paradigms.cells import PRESENT_CELLS
from lshape_hf.paradigms.forms import split_forms
from lshape_hf.paradigms.items import Paradigm
from lshape_hf.paradigms.lexicons.languages import LANGUAGES


def _table(name: str) -> ElementTree.Element:
    return ElementTree.parse(str(distribution("verbecc").locate_file(f"verbecc/data/xml/{name}"))).getroot()


def _present_tenses(code: str) -> Iterator[tuple[str, Paradigm]]:
    """Each infinitive with its twelve cells as the tables spell them, faults included."""
    templates = {
        template.get("name"): [
            [ending.text or "" for ending in person]
            for mood in ("Indicativo", "Subjuntivo", "Congiuntivo")
            for person in template.findall(f"{mood}/presente/p")
        ]
        for template in _table(f"conjugations/conjugations-{code}.xml")
    }
    for verb in _table(f"verbs/verbs-{code}.xml"):
        infinitive, template = verb.findtext("i", ""), verb.findtext("t", "")
        persons, termination = templates.get(template, []), template.partition(":")[2]
        if len(persons) == len(PRESENT_CELLS) and all(persons) and infinitive.endswith(termination):
            root = infinitive.removesuffix(termination)
            forms = [split_forms("/".join(root + ending for ending in endings)) for endings in persons]
            yield infinitive, dict(zip(PRESENT_CELLS, forms, strict=True))


@cache
def built_in_paradigms(name: str) -> dict[str, Paradigm]:
    """Of two verbs that sound alike (cocer, coser), the first is kept."""
    language = LANGUAGES[name]

    def derive() -> bytes:
        verbs: dict[str, list[tuple[str, ...]]] = {}
        for lemma, paradigm in filter(None, (language.entry(*verb) for verb in _present_tenses(language.code))):
            verbs.setdefault(lemma, [*paradigm.values()])
        return json.dumps(verbs).encode()

    rules = map(Path(__file__).with_stem, ("built_in", "languages", "spanish"))
    verbs = read_json(cached_file(f"{name}.json", [version("verbecc"), *rules], derive))
    return {lemma: dict(zip(PRESENT_CELLS, map(tuple, forms), strict=True)) for lemma, forms in verbs.items()}
