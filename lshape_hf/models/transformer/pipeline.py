"""`transformers.pipeline("inflection")`. Importing this module registers it."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from transformers import AutoModelForSeq2SeqLM, Pipeline
from transformers.pipelines import PIPELINE_REGISTRY

from lshape_hf.errors import InputError
from lshape_hf.models.inflector import CHECKPOINT_FORMAT, Exposure, exposure_in
from lshape_hf.models.transformer.inflector import TransformerInflector
from lshape_hf.paradigms.forms import STRESS
from lshape_hf.paradigms.item_files import table_item
from lshape_hf.paradigms.items import Item
from lshape_hf.paradigms.lines import item_of_line, line_of, unspaced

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
        """Judges forms only. Without a manifest, the tokenizer's tags and symbols are all that is known."""
        saved = self.tokenizer.init_kwargs
        if manifest := getattr(self.model, "manifest", None):
            exposure = exposure_in(json.loads(manifest))
        else:
            version = CHECKPOINT_FORMAT if self.tokenizer.segment_pattern else 1
            exposure = Exposure([tag[1:-1] for tag in saved["tags"]], [], [], stressed=False, format=version)
        symbols = [unspaced([token]) for token in saved["segments"]]
        return TransformerInflector(self.model, self.tokenizer, replace(exposure, symbols=symbols))

    def _row_item(self, row: Any) -> Item:
        if not (isinstance(row, Mapping) and row.get("source1") and row.get("target_tag")):
            raise InputError("give a line, or a row with source1, tag1, source2, tag2 and target_tag, or a list")
        values = {name: value for name, value in row.items() if isinstance(value, str)}
        forms = {name: values[name] for name in ("source1", "source2") if name in values}
        return table_item(values | dict(zip(forms, self._reader.typed_forms(forms.values()), strict=True)), {}, "")

    def preprocess(self, given: str | Mapping[str, Any]) -> Any:
        reader, exposure = self._reader, self._reader.exposure
        item = item_of_line(given, exposure.cells) if isinstance(given, str) else self._row_item(given)
        (item,) = reader.in_own_notation([item], announce=False)
        for form, _ in item.sources:
            if obstacle := reader.form_obstacle(form):
                raise InputError(obstacle)
            # Such a form may be spelling, which only a model of the built-in lexicon has transcribed by now.
            if STRESS not in form and STRESS in exposure.symbols and exposure.notation and not exposure.lexicon:
                raise InputError(f"the model reads IPA with the stress mark {STRESS}, which {form!r} lacks")
        return self.tokenizer(line_of(item, exposure.segments), return_tensors="pt", split_special_tokens=True)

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
