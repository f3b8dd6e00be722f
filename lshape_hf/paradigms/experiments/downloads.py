"""Other people's files, which may not be shipped: fetched once from a pinned commit, and checked by their SHA-256."""

import gzip
import hashlib
import os
from pathlib import Path, PurePosixPath
from typing import NamedTuple

lazy import pooch
lazy from huggingface_hub import constants

from lshape_hf.errors import InputError

SOURCE_VARIABLE = "LSHAPE_EXPERIMENT_DATA"
"""Names a folder that holds the files, or the address of a mirror, in place of GitHub."""
_GITHUB = "https://raw.githubusercontent.com"


class PublishedFile(NamedTuple):
    path: str
    """`owner/repository/commit/path`."""
    sha256: str

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name


def _digest(path: Path) -> str:
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, EOFError) as error:
        raise InputError(f"cannot be read ({error})", path) from error


def _find(file: PublishedFile, folder: Path) -> Path:
    """Two of the sources have a `deu.dev`, so a file is known by its content."""
    if not folder.is_dir():
        raise InputError(f"is not a folder, but {SOURCE_VARIABLE} names it", folder)
    named = sorted(path for name in (file.name, f"{file.name}.gz") for path in folder.rglob(name))
    for path in named:
        if _digest(path) == file.sha256:
            return path
    cause = "differs from the published file" if named else f"has no {file.name}"
    raise InputError(f"{cause}; get it from {_GITHUB}/{file.path}", named[0] if named else folder)


def _download(file: PublishedFile, server: str) -> Path:
    address, cache = f"{server.rstrip('/')}/{file.path}", Path(constants.HF_ASSETS_CACHE, "lshape_hf")
    name = f"{file.sha256[:16]}-{file.name}"
    instead = f"save it in a folder and set {SOURCE_VARIABLE} to that folder"
    if constants.HF_HUB_OFFLINE and server == _GITHUB and not (cache / name).exists():
        raise InputError(f"is not downloaded, as HF_HUB_OFFLINE is set; {instead}", address)
    try:
        return Path(pooch.retrieve(address, f"sha256:{file.sha256}", name, cache))
    except ValueError as error:
        raise InputError("is not the published file: its SHA-256 differs", address) from error
    except OSError as error:
        raise InputError(f"cannot be downloaded ({type(error).__name__}); {instead}", address) from error


def fetch(file: PublishedFile) -> Path:
    source = os.environ.get(SOURCE_VARIABLE) or _GITHUB
    is_server = source.startswith(("http://", "https://"))
    return _download(file, source) if is_server else _find(file, Path(source).expanduser())
