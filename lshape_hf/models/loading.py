"""Opening any checkpoint as an `Inflector`."""

import re
from pathlib import Path

lazy from huggingface_hub import snapshot_download
lazy from huggingface_hub.errors import HTTPError, RevisionNotFoundError

from lshape_hf.errors import InputError
from lshape_hf.hub_client import outage, retrying
from lshape_hf.models.inflector import MANIFEST, Inflector, read_manifest
from lshape_hf.models.registry import inflector_class
from lshape_hf.publishing import settle

_PATH = r"\w[\w.+-]*(?:/\w[\w.+-]*)*"
_HUB_ID = re.compile(
    rf"(?P<repository>\w[\w.-]*/[\w.-]+)(?:@(?P<revision>{_PATH}))?(?::(?P<subfolder>{_PATH}))?"
    rf"(?(revision)|(?:@(?P<last_revision>{_PATH}))?)"
)


def _class_of(folder: Path) -> type[Inflector]:
    kind, _ = read_manifest(folder)
    if (found := inflector_class(kind)) is None:
        advice = "install the package that has it, or name its file: lshape --learner FILE.py:Class ..."
        raise InputError(f"is a model of the unknown kind {kind!r}; {advice}", folder)
    return found


def _download(repository: str, revision: str | None, subfolder: str) -> Path:
    prefix = f"{subfolder}/" if subfolder else ""

    def fetch(*names: str) -> Path:
        patterns = [prefix + name for name in names]
        return Path(snapshot_download(repository, revision=revision, allow_patterns=patterns), subfolder)

    try:
        with retrying():
            if (found := fetch(MANIFEST) / MANIFEST).is_file():
                return fetch(*(name for name in _class_of(found.parent).files if not name.endswith(".py")))
        return found.parent
    except InputError:
        raise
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
    return _class_of(folder).from_folder(folder, read_manifest(folder)[1])
