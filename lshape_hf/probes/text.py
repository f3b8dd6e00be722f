"""A probe's results as plain text."""

from collections.abc import Mapping
from typing import Any

from lshape_hf.paradigms.cells import gloss
from lshape_hf.scoring.text import percent, text_table

TITLES = {
    "verb": "Is the verb {}?",
    "verb_shown": "Is the verb {}, with both stems shown?",
    "cell": "Is the target cell in the {}?",
}


def _spread(scores: Mapping[str, Any]) -> str:
    return f"{percent(scores['mean'], 0)} ± {percent(scores['sd'], 0):>2}"


def _question(name: str, found: Mapping[str, Any] | None, pattern: str) -> str:
    title = TITLES[name].format(pattern)
    if found is None:
        return f"{title} Not probed: too few verbs with each answer."
    unit = "cells" if name == "cell" else "verbs"
    rows = [
        [layer, _spread(tasks["accuracy"]), _spread(tasks["control"]), "yes" if tasks["above_control"] else "no"]
        for layer, tasks in found["layers"].items()
    ]
    counts = f"{found['items']:,} items, {found['verbs']} verbs, {found['positives']} {pattern} {unit}"
    return f"{title} ({counts})\n" + text_table([["layer", "probe", f"{unit} shuffled", "above control"], *rows])


def best_layers(question: Mapping[str, Any]) -> list[str]:
    """The best encoder and decoder layer after the embeddings, judged on real verbs alone."""
    means = {layer: tasks["accuracy"]["mean"] for layer, tasks in question["layers"].items()}
    return [
        max((name for name in means if name.startswith(stack) and name != f"{stack} 0"), key=means.__getitem__)
        for stack in ("encoder", "decoder")
    ]


def _nonce(nonce: Mapping[str, Any], layer: str, on_real: Mapping[str, Any], pattern: str) -> str:
    rows = [["target", "items", f"produced {pattern}", f"probe says {pattern}", "on controls", "AUC"]]
    for cell, found in nonce.items():
        for name, subset, produced in (
            (gloss(cell), found["all"], percent(found["l_stem_rate"], 0)),
            ("  not produced", found["not_produced"], ""),
        ):
            figures = (percent(value, 0) for value in subset["layers"][layer].values())
            rows.append([name, str(subset["items"]), produced, *figures])
    lines = [f"Nonce verbs at {layer} (%). Controls do not alternate; an AUC of 50 is chance.", text_table(rows)]
    if not on_real["above_control"]:
        lines.append(f"Inconclusive: this probe fails on real verbs too. Give a file with more {pattern} verbs.")
    return "\n".join(lines)


def format_probe(result: Mapping[str, Any]) -> str:
    pattern, questions = result["pattern"], result["questions"]
    parts = ["Balanced accuracy (%) on held-out verbs: mean ± SD over folds. Chance is 50."]
    parts += [_question(name, found, pattern) for name, found in questions.items()]
    if result["nonce"]:
        real = questions["verb_shown"]
        parts += [_nonce(result["nonce"], layer, real["layers"][layer], pattern) for layer in best_layers(real)]
    return "\n\n".join([*parts, result["signature"]])
