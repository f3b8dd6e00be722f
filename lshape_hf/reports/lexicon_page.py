"""The page that `lshape data describe --out` writes: a grid for each pattern, and the heat map of entropies."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import asdict
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import matplotlib
import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from lshape_hf.errors import InputError
from lshape_hf.files import read_json, refuse_existing, write_json
from lshape_hf.paradigms.affixes.readings import Affix
from lshape_hf.paradigms.affixes.words import written
from lshape_hf.paradigms.cells import gloss
from lshape_hf.paradigms.lexicons.description import Description
from lshape_hf.paradigms.lexicons.lexicon import Lexicon
from lshape_hf.paradigms.morphomes.entropy import conditional_entropies
from lshape_hf.publishing import files_under, is_occupied, published, staged
from lshape_hf.reports.drawing import STYLE, paradigm_layout, reading_order
from lshape_hf.scoring.frames import write_frame
from lshape_hf.version import __version__

MANIFEST, DESCRIPTION_FORMAT = "lshape-description.json", 1
_SETS_DRAWN, _LEXEMES_DRAWN, _LONGEST_LABEL = 12, 2, 44


class Form(NamedTuple):
    before: str
    stem: str
    after: str


def _forms(lexicon: Lexicon, lemma: str) -> Iterator[tuple[str, Form]]:
    """Each form around its stem. An infix stays within the stem."""
    for cell, (word, _, affix) in lexicon.readings[lemma].items():
        prefix, _, suffix = affix or Affix()
        form, stem = lexicon.paradigms[lemma][cell][0], written(word[len(prefix) : len(word) - len(suffix)])
        bare = form.replace("ˈ", "").replace("ˌ", "")
        places = [at for at, letter in enumerate(form) if letter not in "ˈˌ"]
        start = bare.find(stem, bare.rfind(written(word)) + len(written(prefix))) if stem else -1
        if start < 0:
            yield cell, Form(form, "", "")
        else:
            first, last = places[start], places[start + len(stem) - 1] + 1
            yield cell, Form(form[:first], form[first:last], form[last:])


def _heat_map(bits: pd.DataFrame) -> Figure:
    names = [gloss(cell).removeprefix("V;") for cell in bits.index]
    labels = [name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…" for name in names]
    side = min(12, max(2.6, 1.5 + 0.06 * max(map(len, labels))) + 0.13 * len(bits))
    figure = Figure(figsize=(side + 0.9, side), layout="constrained")
    axes = figure.subplots()
    colours = matplotlib.colormaps["Blues"].with_extremes(bad="0.8")
    image = axes.imshow(bits, cmap=colours, vmin=0, vmax=max(1, np.nanmax(bits)))
    axes.set_xticks(range(len(bits)), labels, rotation=90, fontsize=6.5)
    axes.set_yticks(range(len(bits)), labels, fontsize=6.5)
    axes.set(xlabel="Cell to predict", ylabel="Known cell")
    axes.spines[:].set_visible(True)
    figure.colorbar(image, label="Conditional entropy (bits)", shrink=0.6)
    return figure


def _render(lexicon: Lexicon, description: Description, bits: pd.DataFrame | None, folder: Path | None) -> str:
    png, mean = BytesIO(), None
    if bits is not None:
        between = bits.to_numpy()[~np.eye(len(bits), dtype=bool)]
        mean = np.nanmean(between) if np.isfinite(between).any() else None
        with matplotlib.rc_context(STYLE):
            order = reading_order(set(bits.index))
            figure = _heat_map(bits.loc[order, order])
            figure.savefig(png, format="png", dpi=150)
            if folder:
                figure.savefig(folder / "entropy.pdf")
                write_frame(folder / "entropy.csv", bits.reset_index(names="known_cell"))
    layout = paradigm_layout(lexicon.cells)
    environment = Environment(
        loader=PackageLoader("lshape_hf.reports", "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return environment.get_template("lexicon.html.jinja").render(
        title=Path(lexicon.name).name,
        description=description,
        sets=[
            (shared, {lemma: dict(_forms(lexicon, lemma)) for lemma in shared.examples[:_LEXEMES_DRAWN]})
            for shared in description.patterns[:_SETS_DRAWN]
        ],
        layout=layout,
        cell_at={place: cell for cell, place in layout.places.items()},
        heat_map=b64encode(png.getvalue()).decode(),
        cells_mapped=0 if bits is None else len(bits),
        mean_entropy=mean,
        version=__version__,
    )


def write_page(lexicon: Lexicon, description: Description, out: Path, overwrite: bool = False) -> Path:
    """To one `.html` file, or to a folder that also gets the entropies and the description. Returns the page."""

    def earlier_files(folder: Path) -> list[str]:
        if not is_occupied(folder):
            return []
        if not (folder / MANIFEST).is_file():
            raise InputError("already exists and is not a lexicon's description; choose another --out", folder)
        refuse_existing(folder, overwrite)
        return [MANIFEST, *read_json(folder / MANIFEST).get("files", ())]

    bits = None if description.why_no_stems else conditional_entropies(lexicon)
    if out.suffix.lower() in (".html", ".htm"):
        refuse_existing(out, overwrite)
        with staged(out) as draft:
            draft.write_text(_render(lexicon, description, bits, None), encoding="utf-8")
        return out
    with published(out, earlier_files, last=MANIFEST) as draft:
        (draft / "index.html").write_text(_render(lexicon, description, bits, draft), encoding="utf-8")
        write_json(draft / MANIFEST, {"format": DESCRIPTION_FORMAT, "files": files_under(draft), **asdict(description)})
    return out / "index.html"
