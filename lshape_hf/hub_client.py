"""What uploads and downloads share: patience with a busy Hub, and telling its failures from the user's."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus

lazy from huggingface_hub import get_session
lazy from huggingface_hub.errors import HfHubHTTPError, HTTPError
lazy from huggingface_hub.utils import http_backoff

from lshape_hf.errors import InputError


class UnreachableError(InputError):
    """The Hub gave no answer, is busy or failed, so the same command may work later."""


@contextmanager
def retrying() -> Iterator[None]:
    """Give the client's own backoff, which heeds the Hub's rate-limit headers, to all its requests.

    It uses it for transfers, but not for a commit or a repository's details. The session is kept, since it may hold
    the user's proxy settings. A missing network is not waited for.
    """
    methods = vars(get_session())
    methods.update({name: partial(http_backoff, name.upper(), retry_on_exceptions=()) for name in ("get", "post")})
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
