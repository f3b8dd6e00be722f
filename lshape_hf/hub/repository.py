"""Sending files to a repository on the Hub. A model is never split between commits, so each stays whole."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HTTPError, RepositoryNotFoundError
from huggingface_hub.utils import validate_repo_id

from lshape_hf.errors import InputError
from lshape_hf.hub.contents import Layout, Upload, model_layout
from lshape_hf.hub_client import UnreachableError, outage, retrying
from lshape_hf.version import __version__

# The Hub puts these in a new repository; the last two in a static Space.
_STARTER_FILES = {"space": {".gitattributes", "README.md", "index.html", "style.css"}}
_ADVICE = {401: "check the token with `hf auth whoami`", 403: "the token needs write access to this repository"}
_LOG_IN = "run `hf auth login`, or set HF_TOKEN, with a token that may write"
_TIMEOUT = 30
# The Hub advises 50 to 100, since it must check a commit within a minute.
FILES_A_COMMIT = 100
logger = logging.getLogger(__name__)


def commits_of(names: Iterable[str], layout: Layout) -> list[list[str]]:
    """A study goes up some runs at a time, and its front page last. Anything else is one commit."""
    folders = defaultdict(list)
    for name in names:
        folders[name.rpartition("/")[0] if layout.name == "study" else ""].append(name)
    commits: list[list[str]] = []
    for folder in sorted(folders, key=lambda folder: not folder):
        if not commits or len(commits[-1]) + len(folders[folder]) > FILES_A_COMMIT:
            commits.append([])
        commits[-1] += folders[folder]
    return commits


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
            if unreachable := outage(error, self.name):
                raise unreachable from error
            # A large file's failure comes wrapped.
            cause = error.__cause__ if isinstance(error, RuntimeError) and error.__cause__ else error
            said = cause.server_message if isinstance(cause, HfHubHTTPError) else None
            reason = " ".join((said or str(cause) or type(cause).__name__).replace(token, "…").split())[:200]
            status = cause.response.status_code if isinstance(cause, HfHubHTTPError) else None
            if status:
                advice = f"; {_ADVICE[status]}" if status in _ADVICE else ""
                raise InputError(f"the Hub refused ({status}: {reason}){advice}", self.name) from error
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
                self._admitted(api, model_layout())
                if _may_only_read(api):
                    raise InputError(f"the token may only read; {_LOG_IN}")
        except UnreachableError as error:
            logger.warning(f"{error}. Training goes ahead")

    def _create(self, api: HfApi, layout: Layout) -> None:
        sdk = "static" if layout.repo_type == "space" else None
        try:
            api.create_repo(self.name, private=not self.public, repo_type=layout.repo_type, space_sdk=sdk)
        except HfHubHTTPError as error:
            # A try whose answer was lost may have made it. So may someone else, and theirs might be public.
            if error.response.status_code != HTTPStatus.CONFLICT or self._admitted(api, layout) is None:
                raise

    def push(self, upload: Upload) -> str:
        """Returns the last commit's address. The client skips files that are there, so a second push goes on."""
        layout, files = upload.layout, upload.files
        with self._api() as api, retrying():
            held = self._admitted(api, layout)
            stale = [name for name in held or () if name not in files and re.fullmatch(layout.replaced, name)]
            if stale and not self.overwrite:
                cause = f"holds files that this push would remove ({len(stale)}, such as {stale[0]})"
                raise InputError(f"{cause}; choose another name, or use `lshape push --overwrite`", self.name)
            if held is None:
                self._create(api, layout)
            commits = commits_of([*files, *stale], layout)
            for number, names in enumerate(commits, start=1):
                part = f" (part {number} of {len(commits)})" if len(commits) > 1 else ""
                commit = api.create_commit(
                    self.name,
                    [
                        CommitOperationAdd(name, files[name]) if name in files else CommitOperationDelete(name)
                        for name in names
                    ],
                    commit_message=f"Publish a {layout.name} with lshape-hf {__version__}{part}",
                    repo_type=layout.repo_type,
                )
                if part:
                    logger.info(f"sent{part}; if this stops, the same command goes on")
        return commit.commit_url
