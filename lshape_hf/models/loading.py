"""Opening any checkpoint as an `Inflector`."""

import re
from collections.abc import Callable
from pathlib import Path

lazy from huggingface_hub import snapshot_download
lazy from huggingface_hub.errors import HTTPError, RevisionNotFoundError

from lshape_hf.errors import InputError, unknown_name
from lshape_hf.hub_client import outage, retrying
from lshape_hf.models.inflector import MANIFEST, Inflector, read_manifest
from lshape_hf.publishing import settle
lazy from lshape_hf.models.analogy.inflector import AnalogyInflector
lazy from lshape_hf.models.ldl.inflector import LdlInflector
lazy from lshape_hf.models.modular.inflector import ModularInflector
lazy from lshape_hf.models.transformer.inflector import TransformerInflector

# Each is imported only when called for, so that a baseline loads without torch.
_CLASSES: dict[str, Callable[[], type[Inflector]]] = {
    "transformer": lambda: TransformerInflector,
    "analogy": lambda: AnalogyInflector,
    "ldl": lambda: LdlInflector,
    "modular": lambda: ModularInflector,
}
_PATH = r"\w[\w.+-]*(?:/\w[\w.+-]*)*"
_HUB_ID = re.compile(
    rf"(?P<repository>\w[\w.-]*/[\w.-]+)(?:@(?P<revision>{_PATH}))?(?::(?P<subfolder>{_PATH}))?"
    rf"(?(revision)|(?:@(?P<last_revision>{_PATH}))?)"
)


def inflector_class(kind: str) -> type[Inflector]:
    if kind not in _CLASSES:
        raise unknown_name("kind of model", kind, _CLASSES)
    return _CLASSES[kind]()


def _download(repository: str, revision: str | None, subfolder: str) -> Path:
    prefix = f"{subfolder}/" if subfolder else ""
    wanted = [f"{prefix}*.json", f"{prefix}*.safetensors"]
    try:
        with retrying():
            root = snapshot_download(
                repository, revision=revision, allow_patterns=wanted, ignore_patterns=f"{prefix}*/*"
            )
        return Path(root, subfolder)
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
    # A mistyped path should not become a request to the Hub.
    if isinstance(model, str) and (found := _HUB_ID.fullmatch(model)) and not Path(folder.parts[0]).exists():
        folder = _download(found["repository"], found["revision"] or found["last_revision"], found["subfolder"] or "")
    settle(folder)
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"is not a finished model: it has no {MANIFEST}" if folder.exists() else "does not exist", model
        )
    kind, exposure = read_manifest(folder)
    return inflector_class(kind).from_folder(folder, exposure)
