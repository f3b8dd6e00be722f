"""Checks that a learner keeps to the protocol, on a small made-up language."""

import logging
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from math import exp, isclose
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from lshape_hf.models.inflector import MANIFEST, Hypothesis, Inflector
from lshape_hf.models.loading import load
from lshape_hf.paradigms.data import DataSpec
from lshape_hf.runs.record import Record, Run

_DATA = DataSpec(task="assimilation", size="minimal", run="0")
_ITEMS, _NBEST, _TOLERANCE = 12, 3, 1e-3
logger = logging.getLogger(__name__)


class Finding(NamedTuple):
    check: str
    outcome: str
    """`passed`, `failed`, or `skipped` for what is optional and absent."""
    detail: str = ""


class _Interruption(BaseException):
    """Not an Exception, so that no learner catches it."""


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise AssertionError(fault)


def _alike(first: list[Hypothesis], second: list[Hypothesis]) -> bool:
    return all(
        one.form == other.form and isclose(one.log_probability, other.log_probability, abs_tol=_TOLERANCE)
        for one, other in zip(first, second, strict=True)
    )


class _Trial:
    def __init__(self, record: Record, scratch: Path) -> None:
        self.record, self.scratch = record, scratch

    def _fit(self, place: str, **options: Any) -> Inflector:
        training = self.record.training(self.scratch / place, **options)
        return self.record.learner.inflector.fit(replace(training, items=[*training.items], dev=training.dev[:_ITEMS]))

    def _best(self, model: Inflector) -> list[Hypothesis]:
        return [answers[0] for answers in model.predict(self.items)]

    def fit(self) -> None:
        self.model = self._fit("first")
        _require(isinstance(self.model, Inflector), "fit must return the fitted learner")
        test = self.record.parts.test
        readable = [item for item, obstacle in zip(test, self.model.obstacles(test), strict=True) if not obstacle]
        _require(readable, "it can read no test item")
        self.known = readable[:_ITEMS]
        self.items = [item._replace(targets=(), lemma="", extra={}) for item in self.known]
        self.answers = self._best(self.model)

    def predict(self) -> None:
        ranked = self.model.predict(self.items, nbest=_NBEST)
        _require(len(ranked) == len(self.items), "there must be one list of answers an item")
        for answers in ranked:
            _require(1 <= len(answers) <= _NBEST, "an item must have from one to nbest answers")
            _require(all(isinstance(form, str) for form, _ in answers), "an answer must be a string")
            scores = [score for _, score in answers]
            _require(scores == sorted(scores, reverse=True), "the best answer must come first")
        alone = [self.model.predict([item])[0][0] for item in reversed(self.items)][::-1]
        _require(_alike(alone, self.answers), "an answer depends on the other items, or on the calls before")
        informed = [answers[0] for answers in self.model.predict(self.known)]
        _require(_alike(informed, self.answers), "an answer depends on the item's target or lemma, which are not input")
        _require(self.model.predict([]) == [], "no items must give no answers")

    def score(self) -> None:
        for item, (form, _) in zip(self.items, self.answers, strict=True):
            candidates = [*dict.fromkeys([form, item.sources[0].form, form + item.sources[0].form])]
            scores = self.model.score([item] * len(candidates), candidates)
            _require(len(scores) == len(candidates), "there must be one score a candidate")
            _require(all(exp(min(score, 1)) <= 1 + _TOLERANCE for score in scores), "a log-probability is at most 0")
            (alone,) = self.model.score([item], [form])
            _require(isclose(alone, scores[0], abs_tol=_TOLERANCE), "a score depends on the other candidates")

    def save_and_load(self) -> None:
        self.model.save(saved := self.scratch / "saved")
        _require(_alike(self._best(load(saved)), self.answers), "the reopened model answers otherwise")
        _require(self.model.files, "`files` must name what to_folder writes")
        (published := self.scratch / "published").mkdir()
        for name in (MANIFEST, *self.model.files):
            with suppress(FileNotFoundError):
                shutil.copy(saved / name, published)
        _require(_alike(self._best(load(published)), self.answers), "`files` lacks something that the model needs")

    def same_seed(self) -> None:
        _require(_alike(self._best(self._fit("second")), self.answers), "the same seed gave other answers")

    def resume(self) -> None:
        """Stopped at its second evaluation or, if it has none, at its end."""
        evaluations: list[Inflector] = []

        def interrupt(model: Inflector) -> dict[str, float]:
            evaluations.append(model)
            if len(evaluations) == 2:
                raise _Interruption
            return {}

        with suppress(_Interruption):
            self._fit("resumed", observe=interrupt)
        _require(_alike(self._best(self._fit("resumed")), self.answers), "a resumed run gave other answers")


def _finding(name: str, check: Callable[[], None]) -> Finding:
    try:
        check()
    except AssertionError as fault:
        return Finding(name, "failed", str(fault))
    except Exception as error:
        logger.exception(f"{name} raised an error")
        return Finding(name, "failed", f"{type(error).__name__}: {error}")
    return Finding(name, "passed")


def check_learner(variant: str, options: Mapping[str, Any] = frozendict()) -> list[Finding]:
    """`options` are added to the learner's `trial_options`. Accuracy is not judged."""
    learner = Run(variant=variant).learner.inflector
    record = Record(Run(_DATA, variant, seed=1, options={**learner.trial_options, **options}))
    with TemporaryDirectory() as scratch:
        trial = _Trial(record, Path(scratch))
        findings = [_finding("fit", trial.fit)]
        checks = {
            "predict": (trial.predict, "fit"),
            "score": (trial.score, "score"),
            "save and load": (trial.save_and_load, "to_folder"),
            "same seed, same answers": (trial.same_seed, "fit"),
            "resume": (trial.resume, "fit"),
        }
        for name, (check, method) in checks.items() if findings[0].outcome == "passed" else ():
            lacking = Finding(name, "skipped", f"the class has no method {method}")
            findings.append(_finding(name, check) if learner.defines(method) else lacking)
    return findings
