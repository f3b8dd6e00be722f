"""What a Transformer's layers encode of the pattern, for real verbs and for nonce ones."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from lshape_hf.errors import InputError
from lshape_hf.models.inflector import Inflector
from lshape_hf.models.transformer.inflector import TransformerInflector
from lshape_hf.paradigms.cells import paradigm_order
from lshape_hf.paradigms.items import Item, Source, verbs_of
from lshape_hf.paradigms.patterns import Pattern, parse_pattern
from lshape_hf.paradigms.stems import with_shapes
from lshape_hf.probes.linear import balanced_accuracy, control_folds, fit_probe, verb_folds
from lshape_hf.probes.states import mean_states
from lshape_hf.scoring.text import signature
from lshape_hf.scoring.wug import UnreadableVerbsError, wug_test
from lshape_hf.scoring.wug.verbs import NonceVerbs, Setting

PROBE_FORMAT = 1
SAMPLE = 2000
States = Mapping[str, np.ndarray]
logger = logging.getLogger(__name__)


def with_layers(inflector: Inflector, where: object) -> TransformerInflector:
    if not isinstance(inflector, TransformerInflector):
        raise InputError(f"is of the kind {inflector.kind}; only a Transformer has layers to probe", where)
    return inflector


def shows_both_stems(item: Item, pattern: Pattern) -> bool:
    """Whether one source is inside the pattern and one outside, as in a wug item."""
    return len({cell in pattern.cells for _, cell in item.sources}) == 2


def sample_items(
    inflector: TransformerInflector, items: Sequence[Item], size: int = SAMPLE, seed: int = 0
) -> list[Item]:
    """Readable items, as evenly spread over the verbs as can be, each with its verb's name and shape."""
    items = with_shapes(items, parse_pattern(inflector.exposure.pattern))
    obstacles = inflector.obstacles(items)
    named = [(v, item) for v, item, bar in zip(verbs_of(items), items, obstacles, strict=True) if not bar]
    if not named:
        inflector.require_readable(items)
        raise InputError("there are no items")
    if len(named) < len(items):
        logger.info(f"Left out {len(items) - len(named):,} items, as {next(filter(None, obstacles))}.")
    Random(seed).shuffle(named)
    taken: Counter[str] = Counter()
    turns = []
    for verb, _ in named:
        taken[verb] += 1
        turns.append(taken[verb])
    chosen = sorted(range(len(named)), key=turns.__getitem__)[:size]
    return [item._replace(lemma=verb) for verb, item in map(named.__getitem__, chosen)]


def telling_item(inflector: TransformerInflector, items: Sequence[Item]) -> Item:
    """An item worth drawing: if there is one, an L verb that shows both stems and needs its L stem."""
    pattern = parse_pattern(inflector.exposure.pattern)
    return max(
        items,
        key=lambda item: (
            item.shape == pattern.name,
            shows_both_stems(item, pattern),
            item.target_cell in pattern.cells,
        ),
    )


def _own_states(inflector: TransformerInflector, items: Sequence[Item]) -> States:
    """The decoder reads the model's own answers; the true ones would give the labels away."""
    return mean_states(inflector, items, [answers[0].form for answers in inflector.predict(items)])


def _question(
    states: States, rows: np.ndarray, labels: np.ndarray, verbs: np.ndarray, units: np.ndarray, seed: int
) -> dict[str, Any] | None:
    labels, verbs, units = labels[rows], verbs[rows], units[rows]
    tasks = verb_folds(labels, verbs, seed), control_folds(labels, verbs, units, seed)
    if min(map(len, tasks)) < 2:
        return None
    layers = {}
    for layer, values in states.items():
        real, control = (balanced_accuracy(values[rows], folds) for folds in tasks)
        is_clear = real["mean"] - real["sd"] > max(0.5, control["mean"] + control["sd"])
        layers[layer] = {"accuracy": real, "control": control, "above_control": is_clear}
    counts = {"items": len(labels), "verbs": len(set(verbs)), "positives": len(set(units[labels]))}
    return counts | {"layers": layers}


def nonce_items(responses: pd.DataFrame) -> tuple[list[Item], list[Item]]:
    """The wug test's items, and for each two controls that have just one of its stems in both sources."""
    items = []
    swapped: dict[tuple[str, str], Source] = {}
    for row in responses.itertuples():
        sources = Source(row.source1, row.tag1), Source(row.source2, row.tag2)
        if row.test == "swapped":
            swapped |= {(row.verb, source.cell): source for source in sources}
        else:
            items.append(Item(sources, row.target_tag, lemma=row.verb))
    controls = []
    for item in items:
        first, second = item.sources
        levelled = (first, swapped[item.lemma, second.cell]), (swapped[item.lemma, first.cell], second)
        controls += [item._replace(sources=sources) for sources in levelled]
    return items, controls


def nonce_figures(alternating: np.ndarray, controls: np.ndarray) -> dict[str, float | None]:
    """From a probe's log-odds for some items (item,) and for their own controls (item, 2)."""
    if not len(alternating):
        return dict.fromkeys(("probe_l_rate", "control_l_rate", "auc"))
    truth = np.arange(alternating.size + controls.size) < alternating.size
    return {
        "probe_l_rate": float((alternating > 0).mean()),
        "control_l_rate": float((controls > 0).mean()),
        "auc": float(roc_auc_score(truth, np.append(alternating, controls))),
    }


def _wug_responses(inflector: TransformerInflector, verbs: NonceVerbs) -> pd.DataFrame | None:
    """A model that the built-in verbs do not suit is still probed on real ones."""
    obstacle = Setting.of(inflector.exposure).obstacle() if verbs is None else None
    if not obstacle:
        try:
            return wug_test(inflector, verbs=verbs).responses
        except UnreadableVerbsError as error:
            if verbs is not None:
                raise
            obstacle = str(error)
    logger.info(f"No nonce items: {obstacle}.")
    return None


def _nonce(
    inflector: TransformerInflector, responses: pd.DataFrame, real: States, labels: np.ndarray
) -> dict[str, Any]:
    items, controls = nonce_items(responses)
    asked = responses[responses["test"] != "swapped"]
    states = mean_states(inflector, items, asked["prediction"].tolist()), _own_states(inflector, controls)
    log_odds = {}
    for layer, values in real.items():
        probe = fit_probe(values, labels)
        alternating, levelled = (probe.decision_function(found[layer]) for found in states)
        log_odds[layer] = alternating, levelled.reshape(-1, 2)

    def figures(rows: np.ndarray) -> dict[str, Any]:
        layers = {layer: nonce_figures(own[rows], other[rows]) for layer, (own, other) in log_odds.items()}
        return {"items": int(rows.sum()), "layers": layers}

    cells, produced = asked["target_tag"].to_numpy(), (asked["stem"] == "L").to_numpy()
    return {
        cell: {
            "l_stem_rate": float(produced[cells == cell].mean()),
            "all": figures(cells == cell),
            "not_produced": figures((cells == cell) & ~produced),
        }
        for cell in paradigm_order(set(cells))
    }


def probe(
    inflector: TransformerInflector,
    items: Sequence[Item],
    verbs: NonceVerbs = None,
    seed: int = 0,
    where: Path | str = "",
) -> dict[str, Any]:
    """Probe the items of `sample_items`, and the nonce `verbs`. `docs/probe.md` lists the result's keys."""
    pattern = parse_pattern(inflector.exposure.pattern)
    responses = _wug_responses(inflector, verbs)
    names, cells = np.array([item.lemma for item in items]), np.array([item.target_cell for item in items])
    shapes = np.array([item.shape for item in items])
    follows, labelled = shapes == pattern.label(True), np.isin(shapes, [*map(pattern.label, (True, False))])
    if mixed := sorted(set(names[follows]) & set(names[labelled & ~follows])):
        raise InputError(f"the verb {str(mixed[0])!r} is given both shapes", where)
    shown = labelled & [shows_both_stems(item, pattern) for item in items]
    states = _own_states(inflector, items)
    inside = np.isin(cells, list(pattern.cells))
    questions = {
        "verb": _question(states, labelled, follows, names, names, seed),
        "verb_shown": _question(states, shown, follows, names, names, seed),
        "cell": _question(states, np.ones(len(items), bool), inside, names, cells, seed),
    }
    if not any(questions.values()):
        cause = f"two verbs of each shape, or two verbs with targets inside and outside the {pattern.name}"
        raise InputError(f"a probe needs at least {cause}", where)
    nonce = None
    if responses is not None and questions["verb_shown"]:
        real = {layer: values[shown] for layer, values in states.items()}
        nonce = _nonce(inflector, responses, real, follows[shown])
    return {
        "format": PROBE_FORMAT,
        "pattern": pattern.name,
        "questions": questions,
        "nonce": nonce,
        "signature": signature({"items": len(items), "seed": seed, "pattern": pattern}),
    }
