"""What uploads and downloads share: patience with a busy Hub, and telling its failures from the user's."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

lazy from huggingface_hub import get_session
lazy from huggingface_hub.errors import HfHubHTTPError, HTTPError
lazy from huggingface_hub.utils import http_backoff

from lshape_hf.errors import InputError

_PATH = r"\w[\w.+-]*(?:/\w[\w.+-]*)*"
_HUB_ID = re.compile(
    rf"(?P<repository>\w[\w.-]*/[\w.-]+)(?:@(?P<revision>{_PATH}))?(?::(?P<subfolder>{_PATH}))?"
    rf"(?(revision)|(?:@(?P<last_revision>{_PATH}))?)"
)


class HubId(NamedTuple):
    repository: str
    revision: str | None
    subfolder: str

    def __str__(self) -> str:
        return self.repository + f"@{self.revision}" * bool(self.revision) + f":{self.subfolder}" * bool(self.subfolder)


def hub_id(name: str, beside: Path = Path()) -> HubId | None:
    """`OWNER/NAME[@REVISION][:SUBFOLDER]`, unless OWNER is a folder here: a mistyped path should not go to the Hub."""
    if not (found := _HUB_ID.fullmatch(name)) or (beside / name.partition("/")[0]).exists():
        return None
    return HubId(found["repository"], found["revision"] or found["last_revision"], found["subfolder"] or "")


class UnreachableError(InputError):
    """The Hub gave no answer, is busy or failed, so the same command may work later."""


@contextmanager
def retrying() -> Iterator[None]:
    """Give the client's own backoff, which heeds the Hub's rate-limit headers, to all its requests.

    It uses it for transfers, but not for a commit or a repository's details. The session is kept, since it may hold
    the user's proxy settings. A missing network is not waited for.
    """
    methods = vars(get_session())
    patient = partial(http_backoff, retry_on_exceptions=())
    methods.update(get=partial(patient, "GET"), post=partial(patient, "POST"))
    try:
        yield
    finally:
        for name in "get", "post":
            methods.pop(name, None)


def outage(error: BaseException | None, where: object) -> UnreachableError | None:
    """What to say of an error that lies with the Hub or the network. The client wraps some in others."""
    while error and not isinstance(error, HTTPError | ConnectionError | TimeoutError):
        error = error.__cause__
    if error is None:
        return None
    if not isinstance(error, HfHubHTTPError):
        return UnreachableError(f"the Hub cannot be reached ({type(error).__name__}); try again later", where)
    status = error.response.status_code
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return UnreachableError(f"the Hub is limiting requests ({status}); try again in a few minutes", where)
    if status >= 500 or status == HTTPStatus.REQUEST_TIMEOUT:
        return UnreachableError(f"the Hub has a fault of its own ({status}); try again later", where)
    return None
