"""Sending files to a repository on the Hub, in one commit, so that a failed push changes no file there."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HTTPError, RepositoryNotFoundError
from huggingface_hub.utils import validate_repo_id

from lshape_hf.errors import InputError
from lshape_hf.hub.contents import MODEL, Layout, Upload
from lshape_hf.version import __version__

# The Hub puts these in a new repository; the last two in a static Space.
_STARTER_FILES = {"space": {".gitattributes", "README.md", "index.html", "style.css"}}
_ADVICE = {401: "check the token with `hf auth whoami`", 403: "the token needs write access to this repository"}
_LOG_IN = "run `hf auth login`, or set HF_TOKEN, with a token that may write"
_TIMEOUT = 30
logger = logging.getLogger(__name__)


class UnreachableError(InputError):
    """The Hub gave no answer or is busy, so the same command may work later."""


def _may_only_read(api: HfApi) -> bool:
    """A fine-grained token has another role. The question is strictly rate-limited, so no answer is no objection."""
    with suppress(HfHubHTTPError, KeyError, TypeError):
        return api.whoami()["auth"]["accessToken"]["role"] == "read"
    return False


@dataclass(frozen=True)
class Repository:
    """Private unless `public`. `overwrite` allows replacing something other than an earlier version."""

    name: str
    public: bool = False
    overwrite: bool = False

    def __post_init__(self) -> None:
        try:
            validate_repo_id(self.name)
            _owner, _name = self.name.split("/")
        except ValueError as error:
            raise InputError(f"{self.name!r} is no repository id; write OWNER/NAME, as in ana/l-shape") from error

    @contextmanager
    def _api(self) -> Iterator[HfApi]:
        """The client, with its failures as short messages."""
        if not (token := get_token()):
            raise InputError(f"there is no Hub token; {_LOG_IN}")
        try:
            yield HfApi(token=token, library_name="lshape-hf", library_version=__version__)
        except InputError:
            raise
        except (HTTPError, OSError, RuntimeError, ValueError) as error:
            # A large file's failure comes wrapped.
            cause = error.__cause__ if isinstance(error, RuntimeError) and error.__cause__ else error
            said = cause.server_message if isinstance(cause, HfHubHTTPError) else None
            reason = " ".join((said or str(cause) or type(cause).__name__).replace(token, "…").split())[:200]
            status = cause.response.status_code if isinstance(cause, HfHubHTTPError) else None
            if status and status < 500 and status != HTTPStatus.TOO_MANY_REQUESTS:
                advice = f"; {_ADVICE[status]}" if status in _ADVICE else ""
                raise InputError(f"the Hub refused ({status}: {reason}){advice}", self.name) from error
            if isinstance(cause, HTTPError | ConnectionError | TimeoutError):
                raise UnreachableError(f"the Hub cannot be reached ({reason}); try again later", self.name) from error
            raise InputError(f"the upload failed ({reason})", self.name) from error

    def _admitted(self, api: HfApi, layout: Layout) -> list[str] | None:
        """The files that the repository holds, or None if it is new. One that we may not write to is refused."""
        try:
            info: Any = api.repo_info(self.name, repo_type=layout.repo_type, timeout=_TIMEOUT)
        except RepositoryNotFoundError:
            return None
        if not (info.private or self.public):
            raise InputError("exists and is public; pass --public to publish there, or choose another name", self.name)
        if info.private and self.public:
            logger.warning(f"{self.name} exists and stays private; its settings on the Hub can make it public")
        held = [sibling.rfilename for sibling in info.siblings or ()]
        is_empty = _STARTER_FILES.get(layout.repo_type, {".gitattributes"}).issuperset(held)
        if not (is_empty or self.overwrite or any(re.fullmatch(layout.marker, name) for name in held)):
            cause = f"holds something other than a {layout.name} of lshape-hf"
            raise InputError(f"{cause}; choose another name, or use `lshape push --overwrite`", self.name)
        return held

    def check_before_training(self) -> None:
        """Refuse now what would be refused afterwards. The network may yet come back, so its absence only warns."""
        try:
            with self._api() as api:
                self._admitted(api, MODEL)
                if _may_only_read(api):
                    raise InputError(f"the token may only read; {_LOG_IN}")
        except UnreachableError as error:
            logger.warning(f"{error}. Training goes ahead")

    def push(self, upload: Upload) -> str:
        """Returns the commit's address."""
        layout = upload.layout
        with self._api() as api:
            held = self._admitted(api, layout)
            stale = [name for name in held or () if name not in upload.files and re.fullmatch(layout.replaced, name)]
            if stale and not self.overwrite:
                cause = f"holds files that this push would remove ({len(stale)}, such as {stale[0]})"
                raise InputError(f"{cause}; choose another name, or use `lshape push --overwrite`", self.name)
            if held is None:
                # Without `exist_ok`: a repository that appeared meanwhile might be public.
                sdk = "static" if layout.repo_type == "space" else None
                api.create_repo(self.name, private=not self.public, repo_type=layout.repo_type, space_sdk=sdk)
            additions = [CommitOperationAdd(name, content) for name, content in upload.files.items()]
            commit = api.create_commit(
                self.name,
                [*additions, *map(CommitOperationDelete, stale)],
                commit_message=f"Publish a {layout.name} with lshape-hf {__version__}",
                repo_type=layout.repo_type,
            )
        return commit.commit_url
