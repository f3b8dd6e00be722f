"""Simulates studies whose truth is known, to show that the intervals and tests hold their level.

    python results/calibration.py && python results/tables.py

A verb's chance of a right answer is the logistic of a sum of normal effects: the verb's own, which both systems share,
and for each system the verb's, the run's and that of the verb in that run. Each verb has 60 items.
"""

from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from lshape_hf.scoring.intervals import Scores, Spread

STUDIES, ITEMS, GAP = 2000, 60, 0.3
RUNS, VERBS = (1, 2, 3, 6, 12), (7, 15, 66)
DESIGNS = ("same verbs", "own verbs", "three splits")


class World(NamedTuple):
    """The true accuracy, and each effect's standard deviation in logits."""

    accuracy: float
    verb: float
    system_verb: float
    run: float
    run_verb: float


WORLDS = {
    "typical": World(0.7, 1, 0.3, 0.15, 0.5),
    "runs differ": World(0.6, 0.3, 0.1, 0.5, 0.2),
    "verbs differ": World(0.6, 1.5, 1, 0.05, 0.3),
    "near 100": World(0.97, 3, 1, 0.3, 1),
    "near 0": World(0.05, 1, 0.5, 0.3, 0.5),
    "all or none": World(0.9, 20, 10, 1, 5),
}


def intercept(accuracy: float, deviation: float) -> float:
    """The logit at which the mean over normal effects is this accuracy."""
    grid = np.linspace(-8, 8, 4001)
    density = np.exp(-(grid**2) / 2)
    return brentq(lambda logit: np.average(expit(logit + deviation * grid), weights=density) - accuracy, -200, 200)


def simulate(
    world: World, design: str, runs: int, verbs: int, studies: int = STUDIES, seed: int = 0
) -> dict[str, float]:
    """Two systems alike, and a third that is `GAP` nearer the other end of the scale."""
    generator = np.random.default_rng([runs, verbs, DESIGNS.index(design), seed])
    sets = {"same verbs": 1, "own verbs": runs, "three splits": 3}[design]
    its_set = np.arange(runs) % sets
    names = [f"{run % 3 if design == 'three splits' else run}_{run}" for run in range(runs)]
    if runs == 1:  # One run says nothing of other seeds: its truth is that of the model at hand.
        world = world._replace(run=0)

    def effect(deviation: float, *shape: int) -> np.ndarray:
        return deviation * generator.standard_normal((studies, *shape), np.float32)

    def spread_out(values: np.ndarray) -> np.ndarray:
        """Each set of verbs gets its own columns."""
        table = np.zeros((len(values), runs, sets, verbs))
        table[:, np.arange(runs), its_set] = values
        return table.reshape(len(values), runs, -1)

    def system(accuracy: float) -> Scores:
        logits = intercept(accuracy, np.linalg.norm(world[1:])) + common + effect(world.run_verb, runs, verbs)
        logits += effect(world.system_verb, sets, verbs)[:, its_set]
        if design == "three splits":  # Half of the runs' variance comes from the training verbs of their split.
            logits += (effect(world.run, 3, 1)[:, its_set] + effect(world.run, runs, 1)) / np.sqrt(2)
        else:
            logits += effect(world.run, runs, 1)
        right = generator.binomial(ITEMS, expit(logits))
        return Scores.of(spread_out(right), spread_out(np.full((1, runs, verbs), ITEMS)))

    common = effect(world.verb, sets, verbs)[:, its_set]
    gap = GAP if world.accuracy > 0.5 else -GAP
    first, alike, apart = map(system, (world.accuracy, world.accuracy, world.accuracy - gap))
    low, high = Spread(first, names).interval((0, 1))
    null_low, null_high = Spread(first.less(alike), names).difference_interval((0, 1))
    gap_low, gap_high = Spread(first.less(apart), names).difference_interval((0, 1))
    return {
        "false_positives": np.mean((null_low > 0) | (null_high < 0)),
        "coverage": np.mean((low <= world.accuracy) & (world.accuracy <= high)),
        "gap_coverage": np.mean((gap_low <= gap) & (gap <= gap_high)),
        "power": np.mean(gap_low > 0 if gap > 0 else gap_high < 0),
        "width": np.mean(high - low),
    }


def settled(*setting: Any) -> dict[str, float]:
    """Chance moves a rate by half a point in one batch of studies, so a setting near a limit gets five."""
    first = simulate(*setting)
    near = first["false_positives"] > 0.05 or min(first["coverage"], first["gap_coverage"]) < 0.94
    batches = [first, *(simulate(*setting, seed=seed) for seed in range(1, 5 if near else 1))]
    return pd.DataFrame(batches).mean().to_dict() | {"studies": STUDIES * len(batches)}


if __name__ == "__main__":
    rows = [
        {"world": world, "design": design, "runs": runs, "verbs": verbs} | settled(WORLDS[world], design, runs, verbs)
        for world, design, runs, verbs in product(WORLDS, DESIGNS, RUNS, VERBS)
        if runs > {"same verbs": 0, "own verbs": 1, "three splits": 3}[design]
    ]
    pd.DataFrame(rows).to_csv(Path(__file__).with_name("calibration.csv"), index=False, float_format="%.4f")
