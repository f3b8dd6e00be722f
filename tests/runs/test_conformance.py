import pytest

import lshape_hf
from lshape_hf.models import registry

OURS = [learner.name for learner in registry.learners() if learner.inflector.kind in registry.BUILT_IN]


@pytest.mark.parametrize("variant", OURS)
def test_every_learner_of_ours_passes_every_check(variant, trial_options):
    findings = lshape_hf.check_learner(variant, trial_options(variant))
    assert [finding for finding in findings if finding.outcome != "passed"] == []
    assert len(findings) == 6


class Echo(lshape_hf.Inflector):
    @classmethod
    def fit(cls, training):
        return cls(training.exposure)

    def answer(self, item):
        return item.sources[0].form


class Peeks(Echo):
    def answer(self, item):
        return item.targets[0] if item.targets else "a"


class IgnoresTheSeed(Echo):
    fits = 0

    @classmethod
    def fit(cls, training):
        cls.fits += 1
        learner = cls(training.exposure)
        learner.answer = lambda item, ending="a" * cls.fits: ending
        return learner


class ScoresProbabilities(Echo):
    def score(self, items, candidates):
        return [0.5] * len(items)


class ForgetsAFile(Echo):
    files = ("first.txt",)

    def to_folder(self, folder):
        for name in "first.txt", "second.txt":
            (folder / name).write_text("learned")

    @classmethod
    def from_folder(cls, folder, exposure):
        (folder / "second.txt").read_text()
        return cls(exposure)


class ResumesBadly(Echo):
    @classmethod
    def fit(cls, training):
        learner = cls(training.exposure)
        if training.checkpoints.exists():
            learner.answer = lambda item: "a"
        (training.checkpoints / "checkpoint-1").mkdir(parents=True, exist_ok=True)
        return learner


@pytest.mark.parametrize(
    ("learner", "failed"),
    [
        (Echo, []),
        (Peeks, ["predict"]),
        (IgnoresTheSeed, ["same seed, same answers", "resume"]),
        (ScoresProbabilities, ["score"]),
        (ForgetsAFile, ["save and load"]),
        (ResumesBadly, ["resume"]),
    ],
)
def test_each_check_finds_its_fault(learner, failed):
    findings = lshape_hf.check_learner(lshape_hf.register(learner))
    assert [finding.check for finding in findings if finding.outcome == "failed"] == failed
