"""Opening any checkpoint as an `Inflector`."""

from pathlib import Path

lazy from huggingface_hub import snapshot_download
lazy from huggingface_hub.errors import HTTPError, RevisionNotFoundError

from lshape_hf.errors import InputError
from lshape_hf.hub_client import HubId, hub_id, outage, retrying
from lshape_hf.models.inflector import MANIFEST, Inflector, read_manifest
from lshape_hf.models.registry import inflector_class
from lshape_hf.publishing import settle


def _class_of(folder: Path) -> type[Inflector]:
    kind, _ = read_manifest(folder)
    if (found := inflector_class(kind)) is None:
        advice = "install the package that has it, or name its file: lshape --learner FILE.py:Class ..."
        raise InputError(f"is a model of the unknown kind {kind!r}; {advice}", folder)
    return found


def download(place: HubId, *patterns: str) -> Path:
    """The model's folder in the Hub's cache, with those of its files that match."""
    repository, revision, subfolder = place
    prefixed = [f"{subfolder}/{pattern}" if subfolder else pattern for pattern in patterns]
    try:
        with retrying():
            return Path(snapshot_download(repository, revision=revision, allow_patterns=prefixed), subfolder)
    except RevisionNotFoundError as error:
        raise InputError(f"has no tag, branch or commit {revision!r} on the Hub", repository) from error
    except (HTTPError, OSError, ValueError) as error:
        if unreachable := outage(error, repository):
            raise unreachable from error
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"is no folder here, and no model on the Hub that can be read ({cause})", repository
        ) from error


def load(model: str | Path) -> Inflector:
    """Open a training folder, or `OWNER/NAME[@REVISION][:SUBFOLDER]` on the Hub. No code from it runs."""
    folder = Path(model)
    if (
        isinstance(model, str)
        and (place := hub_id(model))
        and ((folder := download(place, MANIFEST)) / MANIFEST).is_file()
    ):
        folder = download(place, *(name for name in _class_of(folder).files if not name.endswith(".py")))
    settle(folder)
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"is not a finished model: it has no {MANIFEST}" if folder.exists() else "does not exist", model
        )
    return _class_of(folder).from_folder(folder, read_manifest(folder)[1])
