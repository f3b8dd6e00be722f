"""`transformers.pipeline("inflection")`. Importing this module registers it."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from transformers import AutoModelForSeq2SeqLM, Pipeline
from transformers.pipelines import PIPELINE_REGISTRY

from lshape_hf.errors import InputError
from lshape_hf.models.lines import line_of, unspaced
from lshape_hf.models.neural import TransformerInflector
from lshape_hf.paradigms.inflector import Exposure
from lshape_hf.paradigms.item_files import table_item

TASK = "inflection"


class InflectionPipeline(Pipeline):
    """Takes the tokenizer's lines, or rows of an item table, and gives `{"prediction": form}` for each.

    Keywords, such as `num_beams`, go to `generate`.
    """

    _load_tokenizer = True
    _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = False

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if options.get("num_return_sequences", 1) != 1:
            raise InputError("the pipeline gives one form an item; `lshape predict --nbest` gives several")
        return {}, options, {}

    @cached_property
    def _reader(self) -> TransformerInflector:
        """Judges forms only: Transformers does not load the manifest, so the symbols are all that is known."""
        symbols = [unspaced([token]) for token in self.tokenizer.init_kwargs["segments"]]
        return TransformerInflector(self.model, self.tokenizer, Exposure([], symbols, [], stressed=False))

    def _line(self, row: Any) -> str:
        if not (isinstance(row, Mapping) and row.get("source1") and row.get("target_tag")):
            raise InputError("give a line, or a row with source1, tag1, source2, tag2 and target_tag, or a list")
        item = table_item({name: value for name, value in row.items() if isinstance(value, str)}, {}, "")
        for form, _ in item.sources:
            if obstacle := self._reader.form_obstacle(form):
                raise InputError(obstacle)
        return line_of(item)

    def preprocess(self, given: str | Mapping[str, Any]) -> Any:
        line = given if isinstance(given, str) else self._line(given)
        return self.tokenizer(line, return_tensors="pt", split_special_tokens=True)

    def _forward(self, batch: Mapping[str, Any], **options: Any) -> dict[str, Any]:
        return {"ids": self.model.generate(**batch, **options)}

    def postprocess(self, output: Mapping[str, Any]) -> dict[str, str]:
        tokens = self.tokenizer.convert_ids_to_tokens(output["ids"][0], skip_special_tokens=True)
        return {"prediction": unspaced(tokens)}

    def save_pretrained(self, save_directory: str | Path, **options: Any) -> None:
        """Without this class's own code, which would make the folder demand `trust_remote_code`."""
        self.model.save_pretrained(save_directory, **options)
        self.tokenizer.save_pretrained(save_directory, **options)


PIPELINE_REGISTRY.register_pipeline(TASK, InflectionPipeline, pt_model=AutoModelForSeq2SeqLM, type="text")
