"""Training and decoding at the paper's size, beside the peers, on the same items of the built-in lexicon."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import torch
from table import Row

import lshape_hf
from lshape_hf.models.inflector import Exposure
from lshape_hf.models.presets import resolve_recipe
from lshape_hf.models.seq2seq.timing import now, seconds_a_step
from lshape_hf.models.seq2seq.trainer import has_fast_bf16
from lshape_hf.models.training import Training
from lshape_hf.models.transformer.coder import line_of, unspaced
from lshape_hf.models.transformer.trainer import build_trainer
from lshape_hf.paradigms.data import DataSpec, training_parts

VARIANT = "feature-invariant"
PAPER = resolve_recipe(VARIANT, "paper")
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
WARM_UP, TIMED = (60, 200) if DEVICE == "cuda" else (1, 3)
DECODED, PEER_BATCH = (32_768, 2048) if DEVICE == "cuda" else (512, 128)


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    started = now()
    result = work()
    return now() - started, result


def time_peers(names: Sequence[str], yoyodyne: str | None, **job: Any) -> dict[str, list[float]]:
    job |= PAPER.model_dump() | {"device": DEVICE, "threads": torch.get_num_threads()}
    seconds = {}
    for name in names:
        if python := yoyodyne if name == "Yoyodyne" else sys.executable:
            with TemporaryDirectory() as scratch:
                (file := Path(scratch, "job.json")).write_text(json.dumps(job | {"peer": name}))
                command = [python, Path(__file__).with_name("peers.py"), file]
                output = subprocess.run(command, stdout=subprocess.PIPE, check=True, text=True).stdout
            seconds[name] = json.loads(output.splitlines()[-1])
    return seconds


def training(yoyodyne: str | None) -> Iterator[Row]:
    """Our figure is the whole trainer's, with its batching; a peer's is its forward, backward and update."""
    parts = training_parts(DataSpec())
    peers: dict[str, float] = {}
    for precision in ["fp32", "auto"] if has_fast_bf16() else ["fp32"]:
        recipe = resolve_recipe(VARIANT, "paper", {"precision": precision, "cuda_graphs": DEVICE == "cuda"})
        with TemporaryDirectory() as scratch:
            trainer = build_trainer(
                Training(parts.train, Exposure.of(parts.train), recipe, 0, parts.dev, Path(scratch))
            )
            ours = seconds_a_step(trainer, WARM_UP, TIMED)
        name = "bf16" if trainer.bf16 else "fp32"
        times = time_peers(
            ["torch.nn.Transformer", "Yoyodyne"],
            yoyodyne,
            work="training",
            bf16=trainer.bf16,
            vocabulary=trainer.model.config.vocab_size,
            batches=[trainer.train_dataset[step] for step in range(WARM_UP + TIMED)],
        )
        own = {peer: median(seconds[WARM_UP:]) for peer, seconds in times.items()}
        measured = "; ".join(f"{who} {seconds:.3g} s" for who, seconds in ({"ours": ours} | own).items())
        target = 5 if DEVICE == "cuda" else 2.8 if trainer.bf16 else 2
        yield Row(f"`paper` training step, all in {name}", measured, min(own.values()) / ours, at_least=target)
        if peers:
            ratio = min(peers.values()) / ours
            yield Row("the same, peers in their default fp32", "as above", ratio, at_least=max(4, target))
        peers = own


def _trained_at_paper_size(folder: Path) -> Any:
    """Briefly trained, since our search does less for a model that is sure. It is kept for the next time."""
    if not (folder / "lshape.json").is_file():
        sizes = PAPER.model_dump(include={"width", "feedforward", "layers", "heads"})
        recipe = resolve_recipe(VARIANT, "quick", sizes | {"steps": 500, "batch_size": 32, "learning_rate": 0.002})
        parts = training_parts(DataSpec())
        with TemporaryDirectory() as scratch:
            exposure = Exposure.of(parts.train, "spanish")
            trainer = build_trainer(Training(parts.train, exposure, recipe, 0, parts.dev[::100], Path(scratch)))
            trainer.fit()
        trainer.inflector.save(folder)
    return lshape_hf.load(folder)


def decoding(yoyodyne: str | None, cache: Path) -> Iterator[Row]:
    """The peers are untrained and stop at the mean length of our answers, which is the least that they could do."""
    inflector = _trained_at_paper_size(cache / "paper-size")
    test = training_parts(DataSpec()).test
    readable = [item for item, obstacle in zip(test, inflector.obstacles(test), strict=True) if not obstacle]
    items, coder = Random(0).sample(readable, DECODED), inflector.coder()
    items.sort(key=lambda item: len(coder.source(item)))
    inflector.predict(readable[:PEER_BATCH])
    ours, answers = timed(lambda: inflector.predict(items))
    forms = [ranked[0].form for ranked in answers]
    starts = range(0, DECODED, PEER_BATCH)

    def generate(start: int) -> list[str]:
        lines = [line_of(item) for item in items[start : start + PEER_BATCH]]
        output = inflector.model.generate(**inflector.tokenizer(lines, padding=True, return_tensors="pt").to(DEVICE))
        return [unspaced(line.split()) for line in inflector.tokenizer.batch_decode(output, skip_special_tokens=True)]

    stock, stock_forms = timed(lambda: [form for start in starts for form in generate(start)])
    pairs = [(coder.source(item), coder.target(form)) for item, form in zip(items, forms, strict=True)]
    times = time_peers(
        ["Marian", "torch.nn.Transformer", "Yoyodyne"],
        yoyodyne,
        work="decoding",
        vocabulary=inflector.model.config.vocab_size,
        batches=[pairs[:8], *(pairs[start : start + PEER_BATCH] for start in starts)],
    )
    peers = {peer: sum(seconds[1:]) for peer, seconds in times.items()}
    fastest = min(peers.values())
    right = sum(form in item.targets for item, form in zip(items, forms, strict=True)) / DECODED
    measured = "; ".join(f"{who} {DECODED / seconds:,.0f}" for who, seconds in ({"ours": ours} | peers).items())
    yield Row(f"beam 5, our model {right:.0%} right", f"items a second: {measured}", fastest / ours, at_least=3)
    same = sum(map(str.__eq__, forms, stock_forms, strict=True))
    yield Row("answers equal to stock `generate`'s", f"{same} of {DECODED}", 100 * same / DECODED, "%", at_least=100)
    yield Row("stock `generate` on our model", f"{DECODED / stock:,.0f} items a second", fastest / stock, at_least=2)
    unpruned, _ = timed(lambda: inflector.predict(items, nbest=5))
    yield Row("beam 5 with all five answers", f"{DECODED / unpruned:,.0f} items a second", fastest / unpruned)
