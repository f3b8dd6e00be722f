"""Writing to a folder here what a push would send, with sample predictions that guard the stored format."""

from collections import Counter
from pathlib import Path

from lshape_hf.errors import InputError
from lshape_hf.files import read_versioned, refuse_existing, write_json
from lshape_hf.hub.cards.examples import example_items
from lshape_hf.hub.cards.model import Address
from lshape_hf.hub.contents import finished_runs, model_file_names, model_files
from lshape_hf.models.inflector import MANIFEST
from lshape_hf.models.loading import load
from lshape_hf.models.prediction import stream_predictions
from lshape_hf.paradigms.item_files import write_items
from lshape_hf.publishing import files_under, is_occupied, published, settle
from lshape_hf.reports.folders import is_study
from lshape_hf.runs.folder import RECORD

EXAMPLES = "examples.tsv"
LISTING, LISTING_FORMAT = "lshape-cards.json", 1
"""Lists the files that were written, which are the only ones that the next release may replace."""


def _sources(folder: Path) -> dict[str, Path]:
    """A place under the output → its training folder. A system's only run takes the system's name."""
    if not is_study(folder):
        return {"": folder}
    runs = finished_runs(folder)
    sizes = Counter(run.parent.name for run in runs.values())
    return {name if sizes[run.parent.name] > 1 else run.parent.name: run for name, run in runs.items()}


def _earlier_files(target: Path) -> set[str]:
    """What an earlier release wrote there. A place that holds anything else is refused."""
    if not is_occupied(target):
        return set()
    if (target / LISTING).is_file() and (files := read_versioned(target / LISTING, LISTING_FORMAT).get("files")):
        return {LISTING, *files}
    # A folder of 0.2.0 has no listing.
    if not ((target / EXAMPLES).is_file() and (target / MANIFEST).is_file()) or (target / RECORD).exists():
        raise InputError("was not written by `lshape cards`, so it is not replaced; choose another --out", target)
    return {EXAMPLES, *model_file_names(type(load(target)))}


def _write(source: Path, target: Path, address: Address) -> None:
    inflector = load(source)
    with published(target, _earlier_files, last=MANIFEST) as draft:
        for name, content in model_files(source, inflector, address).items():
            (draft / name).write_bytes(content if isinstance(content, bytes) else content.read_bytes())
        write_items(draft / EXAMPLES, stream_predictions(inflector, example_items(inflector), nbest=1))
        write_json(draft / LISTING, {"format": LISTING_FORMAT, "files": files_under(draft)})


def release(folder: Path, out: Path, overwrite: bool = False) -> list[Path]:
    """Write a model, or each model of a study, with its card. Returns the folders written."""
    sources = _sources(folder)
    for target in (out / place for place in sources):
        settle(target)
        refuse_existing(target, overwrite)
        _earlier_files(target)
    for place, source in sources.items():
        # Only the output's last name: the path above it is local.
        _write(source, out / place, Address(Path(out.resolve().name, place).as_posix()))
    return [out / place for place in sources]
