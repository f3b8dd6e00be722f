"""`lshape push` and `lshape cards`."""

import logging
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from lshape_hf.cli.options import Overwrite
from lshape_hf.errors import InputError
lazy from lshape_hf.hub.contents import gather
lazy from lshape_hf.hub.release import release
lazy from lshape_hf.hub.repository import Repository

PushToHub = Annotated[str | None, typer.Option(help="Push the scored model to this repository.", metavar="REPO")]
Public = Annotated[bool, typer.Option("--public", help="Make a new repository public, or push to a public one.")]
WithTrainingForms = Annotated[
    bool, typer.Option("--with-training-forms", help="Consent to publish a model that stores training forms.")
]
logger = logging.getLogger(__name__)


def push(
    folder: Annotated[
        Path, typer.Argument(help="A training folder, a study, an exported dataset or a metric.", metavar="DIR")
    ],
    repo: Annotated[str, typer.Argument(help="OWNER/NAME on the Hub.")],
    public: Public = False,
    with_training_forms: WithTrainingForms = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace something other than an earlier version of the same files.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the files and their bytes; send nothing.")] = False,
) -> None:
    """Publish on the Hugging Face Hub, with a card. A new repository is private."""
    repository = Repository(repo, public, overwrite)
    upload = gather(folder, repo, with_training_forms)
    if not dry_run:
        print(repository.push(upload))
        return
    for name, content in upload.files.items():
        print(name, len(content) if isinstance(content, bytes) else content.stat().st_size, sep="\t")


def cards(
    folder: Annotated[Path, typer.Argument(help="A training folder or a study.", metavar="DIR")],
    out: Annotated[Path, typer.Option(help="The folder to write; a study gets a subfolder a model.")],
    overwrite: Overwrite = False,
) -> None:
    """Write models with their cards to a folder, as `push` would send them."""
    print(*release(folder, out, overwrite), sep="\n")


@contextmanager
def pushed_afterwards(folder: Path, repo: str | None, public: bool, with_training_forms: bool) -> Iterator[None]:
    """Around a command's training: check the token and repository first, and push `folder` if it succeeds."""
    if repo is None and (public or with_training_forms):
        raise InputError("--public and --with-training-forms have no effect without --push-to-hub")
    if repo is None or int(os.environ.get("RANK", 0)):  # Of a launcher's processes, only the first pushes.
        yield
        return
    repository = Repository(repo, public)
    repository.check_before_training()
    yield
    try:
        logger.info(f"pushed: {repository.push(gather(folder, repo, with_training_forms))}")
    except InputError as error:
        flags = ["--public"] * public + ["--with-training-forms"] * with_training_forms
        again = shlex.join(["lshape", "push", str(folder), repo, *flags])
        raise InputError(f"{error}\nThe model is saved. To push it without training again: {again}") from error
