"""The `lshape` command. Commands import their libraries lazily, so that `--help` is instant."""

import errno
import gc
import logging
import sys
from io import TextIOWrapper
from typing import Annotated

import typer

from lshape_hf.cli import data
from lshape_hf.cli.explain import explain
from lshape_hf.cli.learners import learners
from lshape_hf.cli.predict import inflect, predict
from lshape_hf.cli.probe import probe
from lshape_hf.cli.push import cards, push
from lshape_hf.cli.report import report
from lshape_hf.cli.score import score
from lshape_hf.cli.study import study
from lshape_hf.cli.train import train
from lshape_hf.cli.wug import wug
from lshape_hf.errors import InputError
from lshape_hf.models.registry import own_commands, register_file
from lshape_hf.version import __version__

app = typer.Typer(
    help="Train learners on inflectional paradigms and measure how they generalise.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(train)
app.command()(learners)
app.command()(predict)
app.command()(inflect)
app.command()(explain)
app.command()(score)
app.command()(wug)
app.command()(probe)
app.command()(study)
app.command()(report)
app.command()(push)
app.command()(cards)
app.add_typer(data.app, name="data")
for kind, commands in own_commands():
    app.add_typer(commands, name=kind)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"lshape-hf {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_print_version)] = False,
    learner: Annotated[
        list[str] | None, typer.Option(help="Run this file, to open models of your own class.", metavar="FILE.py:Class")
    ] = None,
) -> None:
    for name in learner or ():
        register_file(name)


class _Once(logging.Filter):
    """A study reads its lexicon for every split, with the same notices each time."""

    def __init__(self) -> None:
        super().__init__()
        self._seen: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        is_new = (message := record.getMessage()) not in self._seen
        self._seen.add(message)
        return is_new


def run(command: typer.Typer) -> None:
    """Run with notices on standard error, and bad input as a short message with exit status 2."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    notices = logging.getLogger("lshape_hf")
    notices.setLevel(logging.INFO)
    handler = logging.StreamHandler()
    handler.addFilter(_Once())
    notices.addHandler(handler)
    try:
        command()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        if not (error.filename or error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)):
            raise
        print(f"error: {InputError(str(error.strerror), error.filename)}", file=sys.stderr)
        sys.exit(2)


def main() -> None:
    # Importing torch and Transformers makes a million lasting objects. Searching them for cycles again and again
    # slows every short command.
    gc.set_threshold(200_000)
    run(app)
