"""Every condition and run of a lexicon, as a folder that `datasets.load_dataset` and the Hub read."""

import re
import sys
from functools import partial
from itertools import product, starmap
from pathlib import Path
from textwrap import indent
from typing import Any

import pyarrow
import pyarrow.parquet
import yaml
from huggingface_hub import DatasetCard, DatasetCardData

from lshape_hf.errors import InputError
from lshape_hf.files import read_versioned, refuse_existing, write_json
from lshape_hf.paradigms.data import DataSpec, checked_parts, lexicon_parts, parts_digest
from lshape_hf.paradigms.data.conditions import CONDITIONS, RUNS, parse_run
from lshape_hf.paradigms.data.configurations import configuration_name
from lshape_hf.paradigms.item_files import item_columns
from lshape_hf.paradigms.items import Item
from lshape_hf.paradigms.lines import line_of, spaced
from lshape_hf.progress import progress_bar
from lshape_hf.publishing import is_occupied, published
from lshape_hf.version import __version__

SPLIT_NAMES = ("train", "validation", "test")
MANIFEST = "lshape-data.json"
EXPORT_FORMAT = 1

_CARD = """\
# Two-source reinflection

From two forms of a verb with their tags (`source1`, `tag1`, `source2`, `tag2`) and a third tag
(`target_tag`), produce the third form (`target`; several valid forms are joined by `/`). `shape` says
whether the verb follows the pattern under study. `input_line` and `target_line` are the item and its first
valid form as the models' tokenizer takes them. The design is that of Kakolu Ramarao, Tang and
Baer-Henney, *Character-aware Transformers Learn an Irregular Morphological Pattern Yet None Generalize
Like Humans* (CMCL 2026).

A configuration is a condition, which is the share of verbs with the pattern, and a run: lemma split 1-3 and
subsample 1-4, as in `10L_90NL_2_3`. Run `1_1` has the condition's name alone. Each configuration's
description holds a digest of its rows.

| Configuration | train | validation | test |
|---|--:|--:|--:|
{sizes}

Made by lshape-hf {version} with these settings:

{settings}
{source}
"""
_BUILT_IN_SOURCE = """\
The forms derive from the conjugation tables of [verbecc](https://github.com/bretttolbert/verbecc) (Brett
Tolbert, Sekou Diao and Pierre Sarrazin; GPL-2.0-or-later). Those are machine-learned, and some faults
remain."""


def with_lines(item: Item) -> Item:
    """With further columns, which the tokenizer takes as `text` and as `text_target`."""
    return item._replace(extra={**item.extra, "input_line": line_of(item), "target_line": spaced(item.targets[0])})


def _write_parquet(path: Path, items: list[Item]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    pyarrow.parquet.write_table(pyarrow.table(item_columns(map(with_lines, items))), path)


def _card(spec: DataSpec, configs: list[dict[str, Any]], sizes: dict[str, list[int]]) -> DatasetCard:
    settings = spec.model_dump(exclude={"condition", "run"}, exclude_none=True)
    settings |= {name: Path(settings[name]).name for name in ("lexicon", "splits") if name in settings}
    licence = "gpl-2.0" if spec.built_in_lexicon else None
    metadata = DatasetCardData(license=licence, tags=["morphology", "inflection"], configs=configs)
    text = _CARD.format(
        version=__version__,
        sizes="\n".join("| `{}` | {:,} | {:,} | {:,} |".format(name, *rows) for name, rows in sorted(sizes.items())),
        settings=indent(yaml.safe_dump(settings, sort_keys=False, allow_unicode=True), "    "),
        source=_BUILT_IN_SOURCE if spec.built_in_lexicon else "The terms of the lexicon apply to these rows.",
    )
    return DatasetCard(f"---\n{metadata.to_yaml()}\n---\n\n{text}")


def _table_path(condition: str, run: str, split: str) -> str:
    """A lemma split's subsamples have one test set."""
    return f"data/{condition}/{split}_{parse_run(run)[0] if split == 'test' else run}.parquet"


def _earlier_files(out: Path, overwrite: bool) -> set[str]:
    """An earlier export's manifest names its configurations, and so its tables."""
    refuse_existing(out, overwrite)
    if not is_occupied(out):
        return set()
    manifest = read_versioned(out / MANIFEST, EXPORT_FORMAT) if (out / MANIFEST).is_file() else {}
    if not isinstance(names := manifest.get("digests"), dict):
        raise InputError("is no earlier export, so it is not replaced; choose another name", out)
    conditions = [name for name in names if f"{name}_{RUNS[-1]}" in names]
    return {MANIFEST, "README.md", *starmap(_table_path, product(conditions, RUNS, SPLIT_NAMES))}


def export(spec: DataSpec, out: Path, overwrite: bool = False) -> dict[str, str]:
    """Write the twelve runs of each condition, or of the one that `spec` sets. Returns their digests."""
    if not re.fullmatch(r"[\w-]+", spec.condition):
        raise InputError(f"the condition {spec.condition!r} cannot name a configuration; use letters, digits and _")
    conditions = [spec.condition] if "condition" in spec.model_fields_set else CONDITIONS
    configs: list[dict[str, Any]] = []
    digests, sizes = {}, {}
    with (
        published(out, partial(_earlier_files, overwrite=overwrite), last=MANIFEST) as draft,
        progress_bar(sys.stderr.isatty()) as bar,
    ):
        lexicon = spec.load_lexicon()
        for run, condition in bar.track([*product(RUNS, conditions)], description="exporting"):
            one = spec.model_copy(update={"condition": condition, "run": run})
            parts = checked_parts(lexicon_parts(one, lexicon), one)
            name = configuration_name(condition, run)
            files = []
            for split, items in zip(SPLIT_NAMES, parts, strict=True):
                path = _table_path(condition, run, split)
                if items:
                    files.append({"split": split, "path": path})
                    if not (draft / path).exists():
                        _write_parquet(draft / path, items)
            digests[name], sizes[name] = parts_digest(parts), [*map(len, parts)]
            # Without the digest here, `datasets` serves cached rows for a rewritten folder.
            configs.append(
                {"config_name": name, "description": f"digest {digests[name]}, with lines", "data_files": files}
            )
        configs[0]["default"] = True
        _card(spec, configs, sizes).save(draft / "README.md")
        write_json(draft / MANIFEST, {"format": EXPORT_FORMAT, "digests": digests})
    return digests
