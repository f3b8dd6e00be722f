from dataclasses import replace

import pytest

from lshape_hf.paradigms.data import DataSpec
from lshape_hf.runs.record import Record, Run
from lshape_hf.scoring.wug import wug_test


@pytest.mark.parametrize(("variant", "options"), [("fine-tuned", {"steps": 1}), ("prompted", {"examples": 1})])
def test_a_pretrained_model_takes_the_wug_test(variant, options, trial_options, tmp_path):
    record = Record(Run(DataSpec(verbs=10, condition="30L_70NL"), variant, options=options | trial_options(variant)))
    training = record.training(tmp_path)
    inflector = record.learner.inflector.fit(replace(training, dev=training.dev[:2]))
    responses = wug_test(inflector, verbs=[("lus", "lut")]).responses
    assert {*responses["test"]} == {"main", "swapped", "outside"}
    assert responses["forced_choice"].between(0, 1, inclusive="neither").all()
