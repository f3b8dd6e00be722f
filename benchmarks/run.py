"""Time lshape-hf beside its peers, and print each ratio beside its target. Run it on an idle Linux machine."""

import argparse
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import against_peers
import against_release
import interfaces
import torch
from table import HEADER, Row

PARTS = ["training", "decoding", "interfaces", "release-commands", "release-training"]


def rows(parts: list[str], yoyodyne: str | None, cache: Path) -> Iterator[Row]:
    if "training" in parts:
        yield from against_peers.training(yoyodyne)
    if "decoding" in parts:
        yield from against_peers.decoding(yoyodyne, cache)
    if "interfaces" in parts:
        with TemporaryDirectory() as scratch:
            yield from interfaces.study(Path(scratch))
            yield from interfaces.commands(Path(scratch, "2"))
    for part, measure in ("release-commands", against_release.commands), ("release-training", against_release.training):
        if part in parts:
            with TemporaryDirectory() as scratch:
                yield from measure(Path(scratch))


def print_table(parts: list[str], yoyodyne: str | None, cache: Path) -> None:
    hardware = torch.cuda.get_device_name() if torch.cuda.is_available() else torch.backends.cpu.get_cpu_capability()
    versions = ", ".join(f"{name} {version(name)}" for name in ("torch", "transformers"))
    print(f"{hardware}; threads: {torch.get_num_threads()}; {versions}")
    if not yoyodyne:
        print("Yoyodyne is left out; pass --yoyodyne to time it.")
    print(f"\n{HEADER}")
    for row in rows(parts, yoyodyne, cache):
        print(row, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--yoyodyne", metavar="PYTHON", help="the interpreter of an environment that has Yoyodyne")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--cache", type=Path, default=Path("runs/benchmark"), help="keeps the model for decoding")
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    print_table(arguments.only, arguments.yoyodyne, arguments.cache)
