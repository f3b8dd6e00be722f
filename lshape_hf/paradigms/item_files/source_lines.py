"""The authors' `.src` files, of lines `p o n e <TAG> # p o n ɡ o <TAG> # <TAG>`, with a `.tgt` beside."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path

from lshape_hf.errors import InputError
from lshape_hf.paradigms.cells import parse_cell
from lshape_hf.paradigms.form_columns import unspaced_form
from lshape_hf.paradigms.forms import clean_form
from lshape_hf.paradigms.items import Item, Source
from lshape_hf.tables.records import read_lines

_TAGGED = re.compile(r"([^<>]*)<([^<>]*)>\s*")
_LAYOUT = "expected a line such as 'p o n e <TAG> # p o n ɡ o <TAG> # <TAG>'"


def target_file(path: Path) -> Path:
    return path.with_name(re.sub(r"\.src(?=(\.gz)?$)", ".tgt", path.name, flags=re.IGNORECASE))


@lru_cache(maxsize=1 << 16)
def _form(tokens: str) -> str:
    return clean_form(unspaced_form(tokens))


@lru_cache(maxsize=1 << 16)
def _tagged(text: str) -> Source:
    if not (match := _TAGGED.fullmatch(text)):
        raise InputError(_LAYOUT)
    return Source(_form(match[1]), parse_cell(match[2]))


def _filled_lines(path: Path) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(read_lines(path), start=1) if line.strip())


def read_source_lines(path: Path, needs_targets: bool) -> Iterator[Item]:
    beside = target_file(path)
    has_targets = needs_targets or beside.exists()
    lines, answers = _filled_lines(path), _filled_lines(beside) if has_targets else iter(())
    count = 0
    for count, (line, answer) in enumerate(zip_longest(lines, answers), start=1):
        if line is None or (has_targets and answer is None):
            ours = count - (line is None) + sum(1 for _ in lines)
            theirs = count - (answer is None) + sum(1 for _ in answers)
            where = f"{path}:{line[0]}" if line else f"{beside}:{answer[0]}"
            raise InputError(f"{path.name} has {ours:,} lines, but {beside.name} has {theirs:,}", where)
        where = f"{path}:{line[0]}"
        try:
            *sources, wanted = map(_tagged, line[1].split("#"))
            if wanted.form or len(sources) not in (1, 2) or not all(source.form for source in sources):
                raise InputError(_LAYOUT)
            targets = (_form(answer[1]),) if answer else ()
        except InputError as error:
            raise InputError(str(error), where) from error
        yield Item(tuple(sources), wanted.cell, targets, where=where)
    if not count:
        raise InputError("is empty", path)
