"""What the figures rest on, and how they were made, from what each run recorded."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import PureWindowsPath
from typing import Any

import pandas as pd

from lshape_hf.paradigms.data import options_in_effect
from lshape_hf.reports.results import Groups, RunResult
from lshape_hf.scoring.measures import overall

FEW_VERBS = 10
_FINDINGS = {
    "leaks": "verbs in two parts",
    "relatives": "families of relatives across parts",
    "shared_forms": "forms shared across parts",
    "contradicted_shapes": "shape labels that the forms contradict",
}
_LEAKS = {"drop": "dropped from the earlier part", "keep": "kept"}
_UNEVEN_DRAWS = ("favour_rare", "balance_shapes", "verb_frequencies", "token_frequencies")
_FILES = ("lexicon", "splits", "train", "dev", "test")
_NOT_RECORDED = "not recorded"


def span(values: Iterable[float], scale: int = 1) -> str:
    """The least and the greatest, or one figure if they are alike."""
    values = [scale * value for value in values]
    return "–".join(dict.fromkeys(f"{bound:,.0f}" for bound in (min(values), max(values)))) if values else ""


def _recipe(result: RunResult) -> Mapping[str, Any]:
    return result.record.get("recipe") or {}


def _test_verbs(result: RunResult, prefix: str = "") -> int:
    return len({*result.measures[f"{prefix}accuracy"].index} - {""}) if f"{prefix}accuracy" in result.measures else 0


def _label(results: Sequence[RunResult]) -> str:
    return results[0].tally.pattern.label(True)


def _draws(results: Sequence[RunResult]) -> str:
    """Empty if training met the shapes as often as the data has them."""
    label = _label(results)
    if shares := [drawn.get(label, 0) for result in results if (drawn := result.record.get("drawn_shapes"))]:
        return f"draws {label} verbs {span(shares, 100)}% of the time"
    if options := [name for name in _UNEVEN_DRAWS if any(_recipe(result).get(name) for result in results)]:
        return f"draws some verbs more often than others ({options[0]}; the share was {_NOT_RECORDED})"
    return ""


def _audit(results: Sequence[RunResult]) -> str:
    if not (audits := [audit for result in results if (audit := result.record.get("audit"))]):
        return _NOT_RECORDED
    found = {name: span(a[name] for a in audits) for name in _FINDINGS if any(a[name] for a in audits)}
    if "leaks" in found:
        found["leaks"] += f" ({_LEAKS.get(results[0].record['data'].get('on_leak'), 'found')})"
    return "; ".join(f"{_FINDINGS[name]}: {count}" for name, count in found.items()) or "nothing found"


def _cautions(results: Sequence[RunResult]) -> Iterator[str]:
    pattern = results[0].tally.pattern
    label = pattern.label(True)
    for prefix, shape in (("l_", label), ("nl_", pattern.label(False))):
        if 0 < min(verbs := [_test_verbs(result, prefix) for result in results]) < FEW_VERBS:
            yield f"A test set has only {span(verbs)} {shape} verb{'s' * (max(verbs) > 1)}."
    if len(results) == 1:
        yield "There is one run, so the intervals and tests are of this model, and say nothing of another seed."
    if (
        len(releases := sorted({used["lshape-hf"] for used in _recorded(results, "versions") if "lshape-hf" in used}))
        > 1
    ):
        yield f"The runs were made with lshape-hf {' and '.join(releases)}, whose learners may differ."
    if (audit := _audit(results)) != "nothing found" and any(result.record for result in results):
        yield f"Audit of the data: {audit}."
    starts = _recorded(results, "start_audit")
    if any(leaks := [start["leaks"] for start in starts]):
        yield f"Test verbs or items that the starting model was trained on: {span(leaks)}. The scores are too high."
    if not all(start["complete"] for start in starts):
        yield "It starts from a model whose training data could not be checked, and may have held the test verbs."
    if draws := _draws(results):
        yield f"Training {draws}, whatever the condition says."
    if any(_recipe(result).get("invented_alternations") for result in results):
        yield "Training includes invented alternations, a built-in bias that the wug test measures too."
    if any(empty := [int(result.tally.counts["empty"].sum()) for result in results]):
        yield f"Empty predictions in a run, which count as wrong: {span(empty)}."
    for result in results:
        now = overall(result.measures["accuracy"])
        if abs(now - (then := result.metrics.get("accuracy", now))) > 1e-9:
            yield f"The predictions of run {result.files.run} score {now:.2%}, but its metrics.json has {then:.2%}."


def cautions(groups: Groups) -> dict[str, dict[str, list[str]]]:
    """Condition → what a reader must know → the systems of which it is true."""
    found: dict[str, dict[str, list[str]]] = {}
    for (system, condition), results in groups.items():
        for caution in _cautions(results):
            found.setdefault(condition, {}).setdefault(caution, []).append(system)
    return found


def _without_folders(name: str, value: str) -> str:
    """A path names its owner's folders, and the page is made to be passed on."""
    return path.name if (path := PureWindowsPath(value)).root or name in _FILES else value


def _setting(name: str, value: Any) -> str:
    if isinstance(value, dict):
        return f"{name}: a table of {len(value):,}"
    values = value if isinstance(value, list) else [value]
    return name if value is True else f"{name}: {' and '.join(_without_folders(name, str(one)) for one in values)}"


def _settings(options: Mapping[str, Any]) -> str:
    return ", ".join(_setting(name, value) for name, value in options.items() if value not in (None, False))


def _data(record: Mapping[str, Any]) -> str:
    used = options_in_effect(record.get("data") or {})
    return _settings({name: used[name] for name in used if name not in ("condition", "run", "on_leak", "pattern")})


def _listed(values: Iterable[Any], separator: str = "; ") -> str:
    return separator.join(dict.fromkeys(str(value) for value in values if value != ""))


def _recorded(results: Sequence[RunResult], name: str) -> list[Any]:
    return [result.record[name] for result in results if result.record.get(name) is not None]


def _verbs(results: Sequence[RunResult], verbs: Iterable[int], following: Sequence[int]) -> str:
    return span(filter(None, verbs)) + (f" ({span(following)} {_label(results)})" if any(following) else "")


def _training_verbs(results: Sequence[RunResult]) -> str:
    parts = [parts["train"] for parts in _recorded(results, "parts")]
    following = [part["shapes"].get(_label(results), 0) for part in parts]
    return _verbs(results, (part["verbs"] for part in parts), following)


_FACTS: dict[str, Callable[[Sequence[RunResult]], str]] = {
    "Learner": lambda runs: _listed(name for name in _recorded(runs, "variant") if name != runs[0].files.system),
    "Runs": lambda runs: f"{len(runs)} ({_listed((run.files.run for run in runs), ', ')})",
    "Seeds": lambda runs: _listed(_recorded(runs, "seed"), ", "),
    "Data": lambda runs: _listed(_data(run.record) for run in runs),
    "Training verbs": _training_verbs,
    "Training items": lambda runs: span(parts["train"]["items"] for parts in _recorded(runs, "parts")),
    "Sampling": _draws,
    "Dev verbs": lambda runs: span(parts["dev"]["verbs"] for parts in _recorded(runs, "parts")),
    "Test verbs": lambda runs: _verbs(runs, map(_test_verbs, runs), [_test_verbs(run, "l_") for run in runs]),
    "Test items": lambda runs: span(run.tally.counts["items"].sum() for run in runs),
    "Nonce verbs": lambda runs: span(run.wug["verbs"] for run in runs if "verbs" in run.wug),
    "Audit": _audit,
    "Parameters": lambda runs: span(_recorded(runs, "parameters")),
    "Preset": lambda runs: _listed(_recorded(runs, "preset")),
    "Recipe": lambda runs: _listed(map(_settings, _recorded(runs, "recipe"))),
    "Step kept, by dev accuracy": lambda runs: span(_recorded(runs, "best_step")),
    "Training time (s)": lambda runs: span(_recorded(runs, "training_seconds")),
    "Affixes taken off": lambda runs: _listed(run.tally.stem_rule for run in runs),
    "Software": lambda runs: _listed(", ".join(map(" ".join, used.items())) for used in _recorded(runs, "versions")),
}
FACTS = list(_FACTS)


def methods(groups: Groups) -> pd.DataFrame:
    """A row a system, condition and fact, with the range over runs."""
    return pd.DataFrame(
        {"system": system, "condition": condition, "fact": fact, "value": value}
        for (system, condition), results in groups.items()
        for fact, describe in _FACTS.items()
        if (value := describe(results))
    )
