"""What the learners that are Transformers models share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

lazy import numpy as np
lazy import torch
lazy from huggingface_hub.errors import StrictDataclassError
lazy from safetensors import SafetensorError
lazy from transformers.utils import logging

from lshape_hf.errors import InputError
from lshape_hf.files import read_json


def network_files(code: Path) -> tuple[str, ...]:
    """What `save_pretrained` writes for a model whose code is in this folder."""
    return ("model.safetensors", "config.json", *sorted(path.name for path in code.glob("*_lshape.py")))


@contextmanager
def quiet_progress() -> Iterator[None]:
    """Without the bar that Transformers draws for each weights file; ours take milliseconds."""
    shown = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if shown:
            logging.enable_progress_bar()


@quiet_progress()
def load_network(network: Any, folder: Path, *other_settings: str) -> Any:
    """Our own class, by name: no code from the folder runs, and no pickle is opened."""
    # Transformers would put defaults in the place of some missing files.
    for name in "config.json", *other_settings:
        if not (isinstance(content := read_json(folder / name), dict) and content):
            raise InputError("is damaged (it holds no settings)", folder / name)
        if "transformers_weights" in content:  # It would override `use_safetensors`.
            raise InputError("names a weights file; only model.safetensors is read", folder / name)
    # Left to config.json, the attention could be a kernel that Transformers fetches and runs.
    try:
        model, report = network.from_pretrained(
            folder, output_loading_info=True, use_safetensors=True, attn_implementation="eager"
        )
    except (OSError, ValueError, RuntimeError, SafetensorError, StrictDataclassError) as error:
        raise InputError(f"cannot be loaded ({error})", folder / "model.safetensors") from error
    if report["missing_keys"]:
        raise InputError("the weights and configuration are not of one model", folder)
    return model


def padded(rows: Sequence[Sequence[int]], multiple: int = 1, filler: int = 0) -> torch.Tensor:
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    grid = np.full((len(rows), -(-lengths.max() // multiple) * multiple), filler, np.int64)
    grid[np.arange(grid.shape[1]) < lengths[:, None]] = np.fromiter(chain.from_iterable(rows), np.int64)
    return torch.from_numpy(grid)


def require_nbest(nbest: int, beams: int) -> None:
    if not 1 <= nbest <= beams:
        raise InputError(f"nbest ({nbest}) must be between 1 and the number of beams ({beams})")
