"""The errors that users can fix themselves, and their notices."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. `where` is a file, or `file:line`; the command line prints it and exits with status 2."""

    def __init__(self, cause: str, where: object = "") -> None:
        super().__init__(f"{where}: {cause}" if where else cause)


class DivergedError(InputError):
    """The run would fail in the same way again, so its checkpoints are worth nothing."""

    def __init__(self, step: int) -> None:
        super().__init__(f"training diverged by step {step:,}; --set a lower learning_rate")


def unknown_name(kind: str, name: str, known: Iterable[str], where: object = "") -> InputError:
    """Refuse a name, and offer the nearest known one or else all of them."""
    choices = list(known)
    nearest = get_close_matches(name, choices, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(choices)}"
    return InputError(f"unknown {kind} {name!r}; {hint}", where)


@contextmanager
def without_notices() -> Iterator[None]:
    """For data that is read a second time."""
    disabled = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(disabled)
