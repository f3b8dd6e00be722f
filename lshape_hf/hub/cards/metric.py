"""The card of a metric module, which `evaluate` looks for in a Space."""

from importlib.metadata import metadata as package_metadata

from huggingface_hub import SpaceCard, SpaceCardData

from lshape_hf.hub.cards.markdown import render_card
from lshape_hf.scoring.metric_modules import METRICS


def metric_card(name: str, repository: str) -> SpaceCard:
    # A static Space runs nothing; it only holds the script.
    metadata = SpaceCardData(title=name, sdk="static", app_file="README.md", license="apache-2.0")
    metadata["tags"] = ["evaluate", "metric", "lshape-hf"]
    python = package_metadata("lshape-hf")["Requires-Python"].removeprefix(">=")
    return render_card(
        SpaceCard, metadata, "metric", name=name, repository=repository, scores=METRICS[name], python=python
    )
