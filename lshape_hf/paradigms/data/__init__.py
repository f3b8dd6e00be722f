"""From the DATA arguments to the items of train, dev and test."""

import hashlib
import logging
import re
from collections.abc import Mapping
from pathlib import Path
from random import Random
from typing import Any, Literal, Self

from pydantic import PositiveInt, model_validator

from lshape_hf.errors import InputError, unknown_name
from lshape_hf.paradigms.components import connected
from lshape_hf.paradigms.data.annotations import ANNOTATED, annotated_forms
from lshape_hf.paradigms.data.conditions import parse_condition, parse_run
from lshape_hf.paradigms.data.groups import forms_of
from lshape_hf.paradigms.data.leaks import (
    check_alignment,
    leak_units,
    lemmas_recur_by_design,
    name_verbs,
    verbs_in_two_parts,
)
from lshape_hf.paradigms.data.pairs.tasks import task_parts
from lshape_hf.paradigms.data.reinflection import SourceOrder, verb_items
from lshape_hf.paradigms.data.splits import MAX_VERBS, MIN_VERBS, Split, draw_split, read_splits
from lshape_hf.paradigms.experiments import experiment_lexicon
from lshape_hf.paradigms.item_files import read_items
from lshape_hf.paradigms.items import Item, Parts, paradigms_of, verbs_of
from lshape_hf.paradigms.lexicons import BUILT_IN
from lshape_hf.paradigms.lexicons.lexicon import Lexicon
from lshape_hf.paradigms.lexicons.loading import lexicon_pattern, read_lexicon
from lshape_hf.paradigms.lexicons.options import LexiconOptions
from lshape_hf.paradigms.patterns import needs_lexicon, parse_pattern
from lshape_hf.paradigms.stems import is_from_lemma, with_shapes

_HELD_OUT_SHARE = 0.1
SPLITTER_FIELDS = ("verbs", "group_relatives", "match_classes")
_DRAWING_FIELDS = (*LexiconOptions.model_fields, "condition", "splits", "source_order", *SPLITTER_FIELDS)
logger = logging.getLogger(__name__)


class DataSpec(LexiconOptions):
    """The data of one run: verbs of a lexicon, the files `train`, `dev` and `test`, a built-in `task`, or the
    lexicon of a published `experiment`.
    """

    condition: str = "10L_90NL"
    run: str = "1_1"
    splits: str | None = None
    train: str | None = None
    dev: str | None = None
    test: str | None = None
    on_leak: Literal["refuse", "drop", "keep"] = "refuse"
    pattern: str = "L"
    verbs: int = 332
    group_relatives: bool = False
    match_classes: bool = False
    task: str | None = None
    size: str = "regular"
    experiment: str | None = None
    train_verbs: PositiveInt | None = None
    source_order: SourceOrder = "random"

    def _refuse_beside(self, option: str, *fields: str) -> None:
        for field in fields:
            if getattr(self, field) != DataSpec.model_fields[field].default:
                raise InputError(f"--{field.replace('_', '-')} has no effect with {option}; give only one")

    @model_validator(mode="before")
    @classmethod
    def _spell_out_pattern(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A rank or a name becomes its cells, so that runs and models keep their meaning without the lexicon."""
        text = str(given.get("pattern", "L"))
        if given.get("train") or given.get("task") or not needs_lexicon(text):
            return given
        options = LexiconOptions.parse({name: given[name] for name in given.keys() & LexiconOptions.model_fields})
        return given | {"pattern": str(lexicon_pattern(options, text))}

    @model_validator(mode="after")
    def _check(self) -> Self:
        pattern = parse_pattern(self.pattern)
        if self.experiment is not None:
            others = DataSpec.model_fields.keys() - {"experiment", "train_verbs"}
            self._refuse_beside(f"--experiment {self.experiment}, which has its own lexicon", *sorted(others))
        if self.task is not None:
            self._refuse_beside("--task", "train", "dev", "test", "pattern", *_DRAWING_FIELDS)
            if not re.fullmatch("[0-9]{1,10}", self.run):
                raise InputError(f"the run {self.run!r} is not the number of a random split, as a task needs")
            return self
        self._refuse_beside("a lexicon or --train", "size")
        parse_run(self.run)
        if self.train is not None:
            self._refuse_beside("--train", "run", *_DRAWING_FIELDS)
        elif self.dev is not None or self.test is not None:
            raise InputError("--dev and --test need --train")
        elif self.splits is not None:
            self._refuse_beside("--splits", *SPLITTER_FIELDS)
        else:
            parse_condition(self.condition, pattern.name)
        if not MIN_VERBS <= self.verbs <= MAX_VERBS:
            raise InputError(f"--verbs is {self.verbs:,}; it must be from {MIN_VERBS} to {MAX_VERBS:,}")
        return self

    @property
    def is_drawn(self) -> bool:
        """Whether the items are made from a lexicon."""
        return self.train is None and self.task is None and self.experiment is None

    @property
    def built_in_lexicon(self) -> str | None:
        """The name of the built-in lexicon that the items come from, if they do."""
        return self.lexicon if self.is_drawn and self.lexicon in BUILT_IN else None

    def load_lexicon(self, needs_pattern: bool = True) -> Lexicon:
        return read_lexicon(self, parse_pattern(self.pattern), needs_pattern)


def names_data(options: Mapping[str, Any]) -> bool:
    """Whether the options say which data, and not just how much of it or what to do about leaks."""
    return bool(options.keys() - {"size", "train_verbs", "on_leak"})


def options_in_effect(data: Mapping[str, Any]) -> dict[str, Any]:
    """Stored data options, less the defaults of those that the others leave unused."""
    if data.get("experiment"):
        return {name: data.get(name) for name in ("experiment", "train_verbs")}
    unused = {"size", *(SPLITTER_FIELDS if data.get("splits") else ())}
    if data.get("train") or data.get("task"):
        unused = {*_DRAWING_FIELDS, *(("size", "run") if data.get("train") else ())}
    return {name: value for name, value in data.items() if name not in unused}


def _split(spec: DataSpec, lexicon: Lexicon, number: int) -> Split:
    if spec.splits is None:
        return draw_split(lexicon, spec.condition, number, spec.verbs, spec.group_relatives, spec.match_classes)
    splits = read_splits(Path(spec.splits), lexicon)
    conditions = sorted({condition for condition, _ in splits})
    if (condition := spec.condition.upper()) not in conditions:
        raise unknown_name("condition", spec.condition, conditions, spec.splits)
    if not (split := splits.get((condition, str(number)))) or not split["train"]:
        raise InputError(f"lists no training verbs for lemma split {number} of {condition}", spec.splits)
    return split


def _hold_out(items: list[Item]) -> tuple[list[Item], list[Item]]:
    """Cut a tenth off: whole verbs, unless the items are lemma → form, where lemmas recur by design."""
    if all(map(is_from_lemma, items)):
        units = [f"{item.lemma} {item.target_cell}" for item in items]
        groups = [[unit] for unit in sorted(set(units))]
    else:
        units = verbs_of(items)
        groups = connected({verb: forms_of(forms) for verb, forms in sorted(paradigms_of(items).items())})
    if len(groups) < 2:
        raise InputError("has too few verbs; add some, or give dev items", items[0].where if items else "")
    held_groups = Random(0).sample(groups, max(1, round(_HELD_OUT_SHARE * len(groups))))
    held = {unit for group in held_groups for unit in group}
    train = [item for unit, item in zip(units, items, strict=True) if unit not in held]
    return train, [item for unit, item in zip(units, items, strict=True) if unit in held]


def _with_dev(parts: Parts) -> Parts:
    return parts if parts.dev else Parts(*_hold_out(parts.train), parts.test)


def holds_out_dev(spec: DataSpec) -> bool:
    """Whether dev is cut from train because the user's files name none. With `train_verbs` it is not put back."""
    if spec.train_verbs:
        return False
    if spec.splits is None:
        return (spec.train or spec.experiment) is not None and spec.dev is None
    return not _split(spec, spec.load_lexicon(), parse_run(spec.run)[0])["dev"]


def lexicon_parts(spec: DataSpec, lexicon: Lexicon) -> Parts:
    """`load_parts` for a lexicon that is already loaded."""
    lexicon.require_pattern()
    number, subsample = parse_run(spec.run)
    split = _split(spec, lexicon, number)

    def items(part: str, subsample: int | None) -> list[Item]:
        return [
            item for lemma in split[part] for item in verb_items(lexicon, lemma, number, subsample, spec.source_order)
        ]

    return _with_dev(Parts(items("train", subsample), items("dev", subsample), items("test", None)))


def load_parts(spec: DataSpec) -> Parts:
    """The data as given, unaudited. With no dev data, part of train is held out; test may be empty."""
    pattern = parse_pattern(spec.pattern)
    if spec.task is not None:
        return task_parts(spec.task, spec.size, int(spec.run))
    if spec.experiment is not None:
        return _with_dev(Parts(experiment_lexicon(spec.experiment), [], []))
    if spec.train is None:
        return lexicon_parts(spec, spec.load_lexicon())

    asked = pattern if "pattern" in spec.model_fields_set else None

    def items(path: str | None, keep_repeats: bool = False) -> list[Item]:
        if path is None:
            return []
        return with_shapes(read_items(path, needs=("sources", "target"), keep_repeats=keep_repeats), asked)

    return _with_dev(Parts(items(spec.train, keep_repeats=True), items(spec.dev), items(spec.test)))


def _refuse_misaligned(items: list[Item], verbs: list[str]) -> None:
    foreign, is_misaligned = check_alignment(items, verbs)
    if is_misaligned:
        first = foreign[0]
        raise InputError(
            f"the file is misaligned: {len(foreign):,} of {len(items):,} targets do not belong to their "
            f"sources, such as {first.targets[0]!r} for {first.sources[0].form!r}",
            first.where,
        )


def checked_parts(parts: Parts, spec: DataSpec) -> Parts:
    """Refuse misaligned files, and treat verbs in two parts as `spec.on_leak` says."""
    named = name_verbs(parts)
    if spec.train is not None:
        for items, verbs in zip(parts, named.values(), strict=True):
            _refuse_misaligned(items, verbs)
    if annotated := annotated_forms(item for items in parts for item in items):
        logger.warning(f"{ANNOTATED}, read as part of the form: {len(annotated):,}, such as {annotated[0]}")
    if lemmas_recur_by_design(parts) and (recurring := verbs_in_two_parts(named)):
        logger.info(f"lemmas in two parts, as is usual in lemma → form data: {len(recurring):,}")
    unit, named = leak_units(parts, named)
    if not (leaks := verbs_in_two_parts(named)):
        return parts
    examples = ", ".join(f"{verb} ({' and '.join(leaks[verb])})" for verb in list(leaks)[:3])
    found = f"leak: {len(leaks)} {unit}{' is' if len(leaks) == 1 else 's are'} in two parts, such as {examples}"
    where = spec.splits or spec.train
    if spec.on_leak == "refuse":
        raise InputError(f"{found}; pass --on-leak drop or --on-leak keep", where)
    if spec.on_leak == "keep":
        logger.warning(f"{found}; they are kept, so the scores are too high")
        return parts
    kept = {
        part: [item for verb, item in zip(named[part], items, strict=True) if leaks.get(verb, [part])[-1] == part]
        for part, items in parts._asdict().items()
    }
    if emptied := [part for part in ("train", "dev") if getattr(parts, part) and not kept[part]]:
        raise InputError(f"{found}; without them {emptied[0]} is empty", where)
    logger.info(f"{found}; each stays only in the last of its parts")
    return Parts(**kept)


def _first_verbs(items: list[Item], count: int) -> list[Item]:
    """The items of so many verbs, with the shapes in their proportions. A larger sample holds each smaller one."""
    verbs, places = verbs_of(items), dict[str, float]()
    shapes = dict(zip(verbs, (item.shape for item in items), strict=True))
    if count > len(shapes):
        raise InputError(f"--train-verbs is {count:,}, but train has only {len(shapes):,}")
    for shape in set(shapes.values()):
        alike = sorted(verb for verb in shapes if shapes[verb] == shape)
        Random(0).shuffle(alike)
        places |= {verb: (rank + 0.5) / len(alike) for rank, verb in enumerate(alike)}
    kept = set(sorted(places, key=lambda verb: (places[verb], verb))[:count])
    return [item for verb, item in zip(verbs, items, strict=True) if verb in kept]


def training_parts(spec: DataSpec, given: Parts | None = None) -> Parts:
    """The data fit to train on. `given` is the result of `load_parts`, if that is at hand."""
    given = given or load_parts(spec)
    parts = given if spec.task or spec.experiment else checked_parts(given, spec)
    return parts._replace(train=_first_verbs(parts.train, spec.train_verbs)) if spec.train_verbs else parts


def parts_digest(parts: Parts) -> str:
    """A digest of the items and their order, whatever files they came from."""
    digest = hashlib.sha256()
    for items in parts:
        for sources, cell, targets, lemma, shape, _, extra, _ in items:
            given = "\t".join([f"{form}\t{tag}" for form, tag in sources])
            digest.update(f"{given}\n{cell}\n{targets}\n{lemma}\n{shape}\n{[*extra.items()]}\n".encode())
        digest.update(b"\0")
    return digest.hexdigest()[:16]
