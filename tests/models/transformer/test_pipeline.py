import pytest
from transformers import pipeline

import lshape_hf
from lshape_hf import InflectionPipeline
from lshape_hf.models.transformer.coder import line_of
from lshape_hf.paradigms.item_files import item_values, read_items


def test_the_pipeline_gives_our_predictions_for_rows_and_lines(demo_model, tmp_path):
    items = read_items(demo_model / "predictions.tsv")[::500]
    expected = [{"prediction": item.prediction} for item in items]
    inflect = pipeline("inflection", model=str(demo_model))
    assert isinstance(inflect, InflectionPipeline)
    assert inflect([item_values(item) for item in items], batch_size=4) == expected
    assert inflect(line_of(items[0])) == expected[0]
    assert len(inflect(line_of(items[0]), num_beams=1, max_length=3)["prediction"]) == 2
    with pytest.raises(lshape_hf.InputError, match="give a line, or a row"):
        inflect({"1SG.IND": "pˈonɡo"})
    for form, cause in ("pˈongo", "it knows 'ɡ'"), ("kˈa" + "ka" * 39, "has 81 segments"):
        with pytest.raises(lshape_hf.InputError, match=cause):
            inflect(item_values(items[0]) | {"source1": form})
    inflect.save_pretrained(tmp_path)
    assert pipeline("inflection", model=str(tmp_path))(line_of(items[0])) == expected[0]
