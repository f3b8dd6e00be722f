"""Refusing a run that does not fit in memory, before it starts where its size is known."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

lazy import psutil

from lshape_hf.errors import InputError

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_ADVICE = "--set a smaller model or batch_size"
# Torch reports a failed allocation as a RuntimeError, in the words of the CPU's allocator or the GPU's.
_FAILED_ALLOCATION = re.compile(r"tried to allocate (?P<size>[\d.]+ \w+)|bad_alloc|out of memory(?!.*tried)", re.I)


def memory_limit() -> int:
    """The least of the machine's bytes, a container's and `ulimit -v`."""
    limits = [psutil.virtual_memory().total]
    if hasattr(psutil, "RLIMIT_AS"):
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    if _CONTAINER_LIMIT.is_file() and (text := _CONTAINER_LIMIT.read_text().strip()).isdecimal():
        limits.append(int(text))
    return min(limit for limit in limits if limit > 0)


def require_memory(work: str, needed: int, available: int | None = None) -> None:
    """Both sizes are in bytes; `available` is by default this process's."""
    available = available or memory_limit()
    if needed > available:
        sizes = f"at least {needed / 1e9:,.1f} GB of memory, and there are {available / 1e9:,.1f} GB"
        raise InputError(f"{work} takes {sizes}; {_ADVICE}")


@contextmanager
def within_memory() -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        found = _FAILED_ALLOCATION.search(str(error))
        if not (found or isinstance(error, MemoryError)):
            raise
        size = f" when it asked for {found['size']} more" if found and found["size"] else ""
        raise InputError(f"the run ran out of memory{size}; {_ADVICE}") from error
