"""Do a model and people prefer the L stem in the same items?"""

from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from lshape_hf.errors import InputError, unknown_name
from lshape_hf.paradigms.cells import resolve_cell
from lshape_hf.paradigms.form_columns import read_forms
from lshape_hf.paradigms.forms import clean_form
from lshape_hf.paradigms.lexicons import read_typed_forms
from lshape_hf.scoring.wug import WugResult, stem_chosen
from lshape_hf.tables.reader import located, read_table

_MIN_ITEMS = 3


def _human_choices(result: WugResult, expected: pd.DataFrame, path: Path) -> Counter[tuple[str, str, str]]:
    """Verb, cell and stem → responses. Those to a verb that the model cannot read are passed over."""
    forms = expected[["l_response", "other_response"]].to_dict("index")
    verbs, cells = (list(expected.index.unique(level)) for level in (0, 1))
    choices: Counter[tuple[str, str, str]] = Counter()
    for where, values in read_forms(read_table(path, ("verb", "target_tag", "response")), ["response"], path):
        with located(where):
            verb, cell = clean_form(values["verb"]), resolve_cell(values["target_tag"], cells)
            if verb in result.summary["unreadable_verbs"]:
                continue
            if verb not in verbs:
                raise unknown_name("nonce verb", verb, verbs)
            if (verb, cell) not in forms:
                raise InputError(f"the wug test does not ask for {cell} of {verb!r}")
            typed = clean_form(values["response"])
            # A response such as `daxo` may be IPA as it stands, or spelling.
            readings = (typed, *read_typed_forms([typed], result.lexicon))
            stems = [stem_chosen(form, **forms[verb, cell], cell=cell, stem_of=result.stem_of) for form in readings]
            choices[verb, cell, stems[stems[0] == "neither"]] += 1
    return choices


def correlate(result: WugResult, path: Path) -> dict[str, Any]:
    """Correlate the model's forced choice with people's L / (L + other), over pairs of verb and target cell.

    The file has a row a response, with `verb`, `target_tag` and `response`. A coefficient is None if one
    side does not vary.
    """
    main = result.responses[result.responses["test"] == "main"].groupby(["verb", "target_tag"])
    choices = _human_choices(result, main.first(), path)
    people = {
        (verb, cell): choices[verb, cell, "L"] / (choices[verb, cell, "L"] + choices[verb, cell, "other"])
        for verb, cell, stem in choices
        if stem != "neither"
    }
    model = main["forced_choice"].mean().dropna().to_dict()
    pairs = pd.DataFrame([(share, model[item]) for item, share in people.items() if item in model])
    if len(pairs) < _MIN_ITEMS:
        raise InputError(f"has usable responses to {len(pairs)} items; a correlation needs {_MIN_ITEMS}", path)
    varies = pairs.round(9).nunique().min() > 1
    return {
        **{method: float(pairs.corr(method).iloc[0, 1]) if varies else None for method in ("pearson", "spearman")},
        "items": len(pairs),
        "responses": choices.total(),
        "responses_with_neither_stem": sum(count for key, count in choices.items() if key[2] == "neither"),
    }
