"""The one way to write. A result is drafted out of sight, and takes the place of the old one only when it is whole.

A file moves in by one rename. A folder is never itself replaced, since it may hold the user's files or their shell.
Its files move in one by one, under a journal by which `settle` finishes the move after a kill.
"""

import json
import os
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from logging import getLogger
from pathlib import Path

lazy from filelock import FileLock, Timeout

from lshape_hf.errors import InputError

WORK = ".lshape-work"
"""In a folder, what belongs to a result that is not yet published. It goes when one is."""
_LOCK, _PARTIAL = ".lshape-lock", ".partial-"
_DRAFT, _JOURNAL = f"{WORK}/draft", f"{WORK}/journal.json"
logger = getLogger(__name__)

type OwnFiles = Callable[[Path], Collection[str]]
"""Names the files that our earlier result in a folder recorded as its own, or refuses the folder."""


def is_occupied(path: Path) -> bool:
    """What a killed command left behind does not count."""
    if not path.is_dir():
        return path.exists()
    return any(not entry.name.startswith((WORK, _LOCK, _PARTIAL)) for entry in path.iterdir())


def files_under(folder: Path, top: Path | None = None) -> list[str]:
    return sorted(path.relative_to(top or folder).as_posix() for path in folder.rglob("*") if path.is_file())


@contextmanager
def writing(place: Path, *errors: type[Exception]) -> Iterator[None]:
    """A full disk is the user's to mend. `errors` are those by which a library reports one."""
    caught: tuple[type[Exception], ...] = (OSError, *errors)
    try:
        yield
    except caught as error:
        cause = getattr(error, "strerror", None) or f"is the disk full? {str(error).partition('\n')[0]}"
        raise InputError(f"cannot be written ({cause})", place) from error


@contextmanager
def _made(folder: Path) -> Iterator[None]:
    """Make a folder, and take back whatever of it stays empty."""
    missing = [place for place in (folder, *folder.parents) if not place.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    finally:
        with suppress(OSError):
            for place in missing:
                place.rmdir()


def _seal(draft: Path, old: Path) -> None:
    """Get a draft onto the disk, which may only now prove full, with the old file's mode and owner."""
    with draft.open("rb+") as stream:
        os.fsync(stream.fileno())
    if old.is_file():
        with suppress(OSError, AttributeError):  # Not every user may, and Windows has no owners.
            os.chown(draft, -1, old.stat().st_gid)
            os.chown(draft, old.stat().st_uid, -1)
        with suppress(PermissionError):  # Some file systems have no modes.
            shutil.copymode(old, draft)


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yield a place to write a file, which replaces `path`, or what it links to, if the block succeeds."""
    if path.is_dir():
        raise InputError("is a folder; name a file", path)
    with writing(path):
        if path.exists() and not path.is_file():  # A pipe or a device has nothing to keep, and must stay.
            yield path
            return
        target = path.resolve()
        with _made(target.parent), tempfile.TemporaryDirectory(dir=target.parent, prefix=_PARTIAL) as scratch:
            yield (draft := Path(scratch, path.name))
            _seal(draft, target)
            draft.replace(target)


def is_swapping(folder: Path) -> bool:
    """Whether a new result is whole, but not yet all in place."""
    return (folder / _JOURNAL).is_file()


def _is_linked(folder: Path, name: str) -> bool:
    return (folder / name).resolve() != folder.resolve() / name


def _is_inside(name: object) -> bool:
    return isinstance(name, str) and not Path(name).anchor and ".." not in Path(name).parts


def _swap(folder: Path, follow_links: bool = True) -> None:
    """Do what is left of the journal. The old files go first: that frees room, and two results are never mixed."""
    try:
        old, new = map(list, json.loads((folder / _JOURNAL).read_bytes()))
    except (ValueError, TypeError) as error:
        raise InputError("is damaged", folder / _JOURNAL) from error
    # The folder may be a stranger's, and opening it must change nothing elsewhere.
    names = [*old, *new, _JOURNAL, *(f"{_DRAFT}/{name}" for name in new)]
    if not all(map(_is_inside, names)) or not (follow_links or not any(_is_linked(folder, name) for name in names)):
        raise InputError("was left half written; repeat the command that wrote it", folder)
    waiting = [name for name in new if (folder / _DRAFT / name).exists()]
    for name in old:
        if name not in new or (name in waiting and not _is_linked(folder, name)):
            (folder / name).unlink(missing_ok=True)
    for name in waiting:
        if _is_linked(folder, name):  # Perhaps to another disk.
            with staged(folder / name) as copy:
                shutil.copyfile(folder / _DRAFT / name, copy)
        else:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / _DRAFT / name).replace(folder / name)
    for place in sorted({place for name in old for place in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):
            (folder / place).rmdir()
    for entry in (folder / WORK).iterdir():
        if entry.is_dir():
            shutil.rmtree(entry, ignore_errors=True)
    (folder / _JOURNAL).unlink()


@contextmanager
def _locked(folder: Path, patience: float) -> Iterator[None]:
    with FileLock(folder / _LOCK, timeout=patience):
        try:
            yield
        finally:
            # FileLock notices when the file that it waited for is gone.
            for tidy in (folder / WORK).rmdir, (folder / _LOCK).unlink:
                with suppress(OSError):
                    tidy()


def settle(folder: Path) -> None:
    """Call before reading a folder of ours. It waits for a swap that is under way, or ends one that was cut short."""
    while is_swapping(folder):
        with writing(folder), suppress(Timeout), _locked(folder, 0.1):
            if is_swapping(folder):
                _swap(folder, follow_links=False)


@contextmanager
def held(folder: Path, own: OwnFiles) -> Iterator[None]:
    """Be the only one to write in a folder, unless `own` refuses it."""
    if not is_swapping(folder):
        own(folder)
    with ExitStack() as stack:
        with writing(folder):
            stack.enter_context(_made(folder.resolve()))
            try:
                stack.enter_context(_locked(folder, 1))
            except Timeout:
                logger.info(f"waiting for another process that is writing in {folder}")
                stack.enter_context(_locked(folder, -1))
            if is_swapping(folder):
                _swap(folder)
            own(folder)
            (folder / WORK).mkdir(mode=0o700, parents=True, exist_ok=True)
        yield


def _refuse_strangers(folder: Path, old: Collection[str], new: Collection[str]) -> None:
    for name in new:
        path = folder / name
        taken = [place for place in path.parents if place.is_file()]
        if path.is_dir() or (name not in old and path.exists(follow_symlinks=False)):
            taken.append(path)
        if taken:
            raise InputError("is not part of an earlier result, so it is not replaced; move it, or use --out", taken[0])


@contextmanager
def drafted(folder: Path, own: OwnFiles, last: str) -> Iterator[Path]:
    """In a folder that is `held`, yield an empty draft, whose files replace our earlier ones if the block succeeds.

    `last` is the file that marks a whole result: the first to go and the last to come.
    """
    draft = folder / _DRAFT
    try:
        with writing(folder):
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            yield draft
            old = [name for name in own(folder) if _is_inside(name) and not (folder / name).is_dir()]
            new = sorted(files_under(draft), key=lambda name: name == last)
            _refuse_strangers(folder, old, new)
            for name in new:
                _seal(draft / name, folder / name)
            journal = draft / _PARTIAL
            journal.write_text(json.dumps([sorted(old, key=lambda name: name != last), new]), encoding="utf-8")
            _seal(journal, journal)
            journal.replace(folder / _JOURNAL)
            _swap(folder)
    except BaseException:
        if is_swapping(folder):  # The new result is whole, and part of the old one may be gone.
            with suppress(OSError, InputError):
                _swap(folder)
        else:
            shutil.rmtree(draft, ignore_errors=True)
        raise


@contextmanager
def published(folder: Path, own: OwnFiles, last: str) -> Iterator[Path]:
    """`held` and `drafted`, for a result that is made in one go."""
    with held(folder, own), drafted(folder, own, last) as draft:
        yield draft
