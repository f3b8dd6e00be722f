import numpy as np
import pytest

from lshape_hf.probes.linear import balanced_accuracy, control_folds, shuffled, verb_folds

VERBS = np.repeat(np.arange(60), 8)
LABELS = VERBS < 20


def test_folds_hold_out_each_verb_once_and_whole():
    folds = verb_folds(LABELS, VERBS, 0)
    assert (sum(fold.held_out.astype(int) for fold in folds) == 1).all()
    for labels, held_out in folds:
        assert not set(VERBS[held_out]) & set(VERBS[~held_out])
        assert labels[held_out].sum() == 4 * 8


@pytest.mark.parametrize(("positives", "folds"), [(0, 0), (1, 0), (3, 3), (7, 5)])
def test_there_are_no_more_folds_than_rare_verbs(positives, folds):
    assert len(verb_folds(positives > VERBS, VERBS, 0)) == folds


def test_a_shuffle_keeps_each_verb_together():
    dealt = shuffled(LABELS, VERBS, np.random.default_rng(0)).reshape(60, 8)
    assert (dealt == dealt[:, :1]).all() and dealt.sum() == LABELS.sum() and (dealt.ravel() != LABELS).any()


def test_a_planted_signal_is_found_and_a_verbs_identity_is_not():
    identity = np.random.default_rng(0).normal(size=(60, 40))[VERBS]
    planted = np.column_stack([identity[:, :5], LABELS])
    assert balanced_accuracy(planted, verb_folds(LABELS, VERBS, 0))["mean"] == 1
    assert balanced_accuracy(planted, control_folds(LABELS, VERBS, VERBS, 0))["mean"] < 0.65
    assert balanced_accuracy(identity, verb_folds(LABELS, VERBS, 0))["mean"] < 0.65


def test_the_control_exposes_a_probe_that_only_reads_the_tag():
    cells = np.tile(np.arange(8), 60)
    assert balanced_accuracy(np.eye(8)[cells], control_folds(cells < 3, VERBS, cells, 0))["mean"] == 1
