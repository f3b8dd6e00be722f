"""A run's data as a `datasets.DatasetDict`."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import datasets

from lshape_hf.paradigms.data import DataSpec, parts_digest, training_parts
from lshape_hf.paradigms.data.export import SPLIT_NAMES, with_lines
from lshape_hf.paradigms.item_files import item_columns, item_values
from lshape_hf.paradigms.items import Parts


class ReinflectionBuilder(datasets.GeneratorBasedBuilder):
    """Its configuration is named for the rows' digest, so a changed lexicon never meets cached rows."""

    def __init__(self, parts: Parts, cache_dir: str | None = None) -> None:
        self.parts, self.columns = parts, list(item_columns(chain(*parts)))
        super().__init__(cache_dir=cache_dir, config_name=parts_digest(parts))

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(features=datasets.Features(dict.fromkeys(self.columns, datasets.Value("string"))))

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[datasets.SplitGenerator]:
        return [
            datasets.SplitGenerator(name, {"index": index})
            for index, name in enumerate(SPLIT_NAMES)
            if self.parts[index]
        ]

    def _generate_examples(self, index: int) -> Iterator[tuple[int, dict[str, str]]]:
        for number, item in enumerate(self.parts[index]):
            yield number, dict.fromkeys(self.columns, "") | item_values(item)


def build_dataset(spec: DataSpec, cache_dir: str | Path | None = None) -> datasets.DatasetDict:
    """The splits `train`, `validation` and `test`, with the columns of an item table and the tokenizer's lines."""
    parts = Parts(*([*map(with_lines, items)] for items in training_parts(spec)))
    builder = ReinflectionBuilder(parts, str(cache_dir) if cache_dir else None)
    builder.download_and_prepare()
    return builder.as_dataset()
