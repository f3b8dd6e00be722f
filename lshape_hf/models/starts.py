"""The model that a run starts from. A learner takes one by having the option `init_from`."""

import hashlib
import time
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from lshape_hf.errors import InputError
from lshape_hf.files import read_json
from lshape_hf.hub_client import HubId, hub_id
from lshape_hf.models.inflector import MANIFEST, read_manifest
from lshape_hf.models.loading import download
from lshape_hf.models.registry import DEFAULT_VARIANT, learners
from lshape_hf.publishing import settle

CONFIG, RECORD = "config.json", "run.json"
TOKENIZER_FILES = (
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"),
    *("vocab.json", "vocab.txt", "merges.txt", "tokenizer.model", "spiece.model", "sentencepiece.bpe.model"),
    *("source.spm", "target.spm"),
)
SETTINGS = (MANIFEST, CONFIG, "generation_config.json", *TOKENIZER_FILES)
SAFETENSORS = ("model.safetensors", "model.safetensors.index.json", "model-*.safetensors")
PICKLES = ("pytorch_model.bin", "pytorch_model.bin.index.json", "pytorch_model-*.bin")
_REMEMBERED_SECONDS = 60
"""A study asks for its model several times a run, and the Hub limits requests."""


def _anchored(name: str) -> str:
    return name if hub_id(name) else str(Path(name).expanduser().resolve())


ModelName = Annotated[str, Field(min_length=1), AfterValidator(_anchored)]
"""A Hub id, or else an absolute path."""


@lru_cache(64)
def _file_digest(path: Path, *state: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


@dataclass(frozen=True)
class Start:
    name: str
    folder: Path
    """Of a model on the Hub, it has only the manifest and the configuration until more is fetched."""
    on_hub: HubId | None = None
    """With the commit as its revision."""

    @property
    def kind(self) -> str | None:
        """None unless it is a checkpoint of this package."""
        return read_manifest(self.folder)[0] if (self.folder / MANIFEST).is_file() else None

    @property
    def digest(self) -> str:
        """The commit on the Hub, or a digest of a folder's weights and settings."""
        if self.on_hub:
            return str(self.on_hub.revision)
        digest = hashlib.sha256()
        for path in self.files(*SETTINGS, *SAFETENSORS, *PICKLES):
            state = path.stat()
            digest.update(path.name.encode() + _file_digest(path, state.st_ino, state.st_size, state.st_ctime_ns))
        return digest.hexdigest()[:16]

    def files(self, *patterns: str) -> list[Path]:
        """Those that the model has, downloaded if need be."""
        if self.on_hub:
            download(self.on_hub, *patterns)
        return sorted(path for pattern in patterns for path in self.folder.glob(pattern) if path.is_file())

    def read(self, name: str) -> dict[str, Any]:
        """A JSON file that is already here; empty if there is none."""
        content = read_json(path) if (path := self.folder / name).is_file() else {}
        if not isinstance(content, dict):
            raise InputError("is damaged (it holds no settings)", path)
        return content


@lru_cache(64)
def _on_hub(name: str, place: HubId, period: float) -> Start:
    folder = download(place, MANIFEST, CONFIG)
    commit = folder.parts[-1 - len(Path(place.subfolder).parts)]  # The cache names a snapshot so.
    return Start(name, folder, place._replace(revision=commit))


def find_start(name: str) -> Start:
    """A folder, or `OWNER/NAME[@REVISION][:SUBFOLDER]` on the Hub."""
    if place := hub_id(name):
        start = _on_hub(name, place, time.monotonic() // _REMEMBERED_SECONDS)
    elif (folder := Path(_anchored(name))).exists():
        settle(folder)
        start = Start(str(folder), folder)
    else:
        raise InputError("does not exist; a model is a folder, or OWNER/NAME on the Hub", name)
    if not any((start.folder / file).is_file() for file in (MANIFEST, CONFIG)):
        raise InputError(f"is not a finished model: it has no {CONFIG}", name)
    return start


def implied_variant(init_from: str | None) -> str:
    """The variant of a run that names none."""
    if not init_from:
        return DEFAULT_VARIANT
    start = find_start(str(init_from))
    for learner in learners():
        if variant := learner.inflector.variant_for(start):
            return variant
    raise InputError(f"no learner goes on from a model of the kind {start.kind}; train a new one", init_from)
