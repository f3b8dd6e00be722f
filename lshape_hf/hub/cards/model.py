"""The card of one model, of any kind, and of a study's models together."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from huggingface_hub import EvalResult, ModelCard, ModelCardData

from lshape_hf.hub.cards.examples import example_items
from lshape_hf.hub.cards.figures import HEAT_MAP, WUG_PROFILE
from lshape_hf.hub.cards.markdown import render_card
from lshape_hf.hub.cards.provenance import METADATA_KEY, WITHHELD, provenance
from lshape_hf.models.accounts import CardFacts
from lshape_hf.models.inflector import Exposure, Inflector
from lshape_hf.models.prediction import with_predictions
from lshape_hf.models.registry import BUILT_IN, learners
from lshape_hf.paradigms.cells import gloss
from lshape_hf.paradigms.data.configurations import configuration_name
from lshape_hf.paradigms.experiments import catalogue
from lshape_hf.paradigms.items import Item
from lshape_hf.paradigms.patterns import parse_pattern
from lshape_hf.scoring.tally import group_names
from lshape_hf.scoring.wug import follows_order

_TAGS = ["lshape-hf", "morphology", "inflection"]
_LANGUAGES = {"spanish": "es", "italian": "it", "portuguese": "pt", "english": "en", "korean": "ko"}
_MEASURES = {"accuracy": "Accuracy", "stem_accuracy": "Stem accuracy"}


class Address(NamedTuple):
    """Where a card's readers find its model: a repository or a folder, and a study's subfolder in it."""

    place: str
    subfolder: str = ""

    def __str__(self) -> str:
        return f"{self.place}:{self.subfolder}" if self.subfolder else self.place


def _built_in_source(made: Mapping[str, Any], exposure: Exposure) -> str:
    """The lexicon or task that the items came from; empty for the user's own."""
    name = exposure.lexicon or made["data"].get("task")
    return name if name in _LANGUAGES else ""


def _example(inflector: Inflector) -> Item | None:
    return next(iter(with_predictions(inflector, example_items(inflector)[:1])), None)


def _eval_results(scores: Mapping[str, tuple[str, Any]], dataset: str, data: Mapping[str, Any]) -> list[EvalResult]:
    # No repository has these rows: `lshape data export` makes them from these options, under this configuration.
    config = configuration_name(data["condition"], data["run"]) if {"condition", "run"} <= data.keys() else None
    options = {name: value for name, value in data.items() if name not in ("condition", "run")}
    return [
        EvalResult(
            task_type="inflection",
            task_name="Morphological inflection",
            dataset_type=dataset,
            dataset_name=dataset,
            dataset_config=config,
            dataset_args=options or None,
            dataset_split="test",
            metric_type=key,
            metric_name=name,
            metric_value=round(value, 4),
        )
        for key, (name, value) in scores.items()
        if value is not None
    ]


def model_card(
    folder: Path,
    inflector: Inflector,
    address: Address,
    metrics: Mapping[str, Any],
    wug: Mapping[str, Any],
    figures: Collection[str],
) -> ModelCard:
    made, exposure = provenance(folder), inflector.exposure
    pattern, variant = parse_pattern(exposure.pattern), made.get("variant", inflector.kind)
    groups = {prefix: group for prefix, group in group_names(pattern).items() if f"{prefix}accuracy" in metrics}
    scores = {
        prefix + key: (f"{name}, {group} verbs", metrics.get(prefix + key))
        for key, name in _MEASURES.items()
        for prefix, group in groups.items()
    } | {"contrast": (f"{pattern.name}-stem contrast", metrics.get("contrast"))}
    source = _built_in_source(made, exposure)
    dataset, example = f"lshape-{source}" if source else WITHHELD, _example(inflector)
    arguments = repr(address.place) + (f", subfolder={address.subfolder!r}" if address.subfolder else "")
    text = inflector.card_text(CardFacts(made.get("preset"), made["recipe"], arguments, example))
    base = made["recipe"].get("init_from")
    metadata = ModelCardData(
        language=_LANGUAGES.get(source),
        library_name=text.library,
        tags=_TAGS,
        base_model=None if base in (None, WITHHELD) else re.split("[@:]", base)[0],
        model_name=variant,
        eval_results=_eval_results(scores, dataset, made["data"]) or None,
    )
    metadata[METADATA_KEY] = made
    return render_card(
        ModelCard,
        metadata,
        "model",
        variant=variant,
        made=made,
        base=base,
        source=source,
        experiment=catalogue().get(made["data"].get("experiment")),
        is_outsider=inflector.kind not in BUILT_IN,
        withheld=WITHHELD,
        inflector=inflector,
        exposure=exposure,
        address=address,
        description=next((learner.variant.description for learner in learners() if learner.name == variant), ""),
        text=text,
        example=example,
        forms=example and {gloss(cell): form for form, cell in example.sources},
        to=example and gloss(example.target_cell),
        pattern=pattern,
        groups=groups,
        measures={key: name for key, name in _MEASURES.items() if key in metrics},
        metrics=metrics,
        counts=metrics.get("counts", {}),
        wug=wug,
        follows_order=follows_order(wug.get("order_agreement")),
        heat_map=HEAT_MAP if HEAT_MAP in figures else None,
        wug_profile=WUG_PROFILE if WUG_PROFILE in figures else None,
    )


def study_card(repository: str, metrics_by_run: Mapping[str, Mapping[str, Any]]) -> ModelCard:
    """The front page of a repository that has a run in each subfolder."""
    first = Address(repository, next(iter(metrics_by_run)))
    patterns = {parse_pattern(metrics.get("pattern", "L")) for metrics in metrics_by_run.values()}
    shapes = ["/".join(sorted({pattern.label(follows) for pattern in patterns})) for follows in (True, False)]
    metadata = ModelCardData(library_name="lshape-hf", tags=_TAGS)
    return render_card(ModelCard, metadata, "study", address=first, runs=metrics_by_run, shapes=shapes)
