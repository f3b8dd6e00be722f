"""The summaries of stem tests and of experiments, as plain text."""

from collections.abc import Mapping, Sequence
from typing import Any

from lshape_hf.paradigms.cells import gloss
from lshape_hf.paradigms.patterns import parse_pattern
from lshape_hf.scoring.text import percent, text_table
from lshape_hf.scoring.wug import follows_order
from lshape_hf.scoring.wug.agreement import METHODS

_MEASURES = ("l_stem_rate", "other_stem_rate", "neither_rate", "l_share", "forced_choice")
CONTROL_TITLES = {"swapped": "control: stems swapped", "outside": "control: target outside"}


def _rows(title: str, test: Mapping[str, Any], speakers: Mapping[str, str] | None) -> list[list[str]]:
    shares = {cell: {name: test[name][cell] for name in test["overall"]} for cell in test["items"]}
    rows = [[title, *[""] * (len(_MEASURES) + 1 + (speakers is not None))]]
    for cell, values in (shares | {"all": test["overall"]} if len(shares) > 1 else shares).items():
        row = [f"  {gloss(cell)}", *(percent(values[name], 1) for name in _MEASURES), str(values["items"])]
        rows.append(row if speakers is None else [*row, speakers.get(cell, "")])
    return rows


def format_wug(summary: Mapping[str, Any]) -> str:
    name = parse_pattern(summary["pattern"]).name
    header = [
        "% of responses",
        f"{name} stem",
        "other",
        "neither",
        f"{name}/({name}+other)",
        "forced",
        "items",
    ]
    agreement, means = summary["order_agreement"], None
    notes = [f"order agreement: {percent(agreement, 1)}% of items get the same answer in both orders of their sources"]
    if follows_order(agreement):
        notes.append("the answers depend on that order, so these rates do not show how the model treats the pattern")
    if speakers := summary["speakers"]:
        header.append("speakers")
        means = {"all": percent(speakers["overall"], 0)} | {
            cell: "-".join(dict.fromkeys(percent(bound, 0) for bound in bounds))
            for cell, bounds in speakers["l_stem_rate_range"].items()
        }
        gaps = {measure: percent(gap, 1) for measure, gap in speakers["distance"].items()}
        if not follows_order(agreement):
            notes.append(f"points from the speakers: {gaps['l_stem_rate']}, or {gaps['l_share']} by L/(L+other)")
    rows = [header, *_rows(f"{summary['verbs']} nonce verbs", summary, means)]
    for control, test in summary["controls"].items():
        rows += _rows(CONTROL_TITLES[control], test, None if means is None else {})
    if fit := summary.get("participants"):
        pearson, spearman = ("undefined" if fit[key] is None else f"{fit[key]:.2f}" for key in ("pearson", "spearman"))
        notes.append(f"against your participants, over {fit['items']} items: Pearson {pearson}, Spearman {spearman}")
    notes += [f"left out {verb}: {reason}" for verb, reason in summary["unreadable_verbs"].items()]
    return "\n".join([text_table(rows), "", *notes, f"signature: {summary['signature']}"])


def _coefficient(value: float | None, interval: Sequence[float] | None = None) -> str:
    if value is None:
        return "undefined"
    return f"{value:z.3f}" + (f" [{interval[0]:z.2f}, {interval[1]:z.2f}]" if interval else "")


def _agreement_row(name: str, found: Mapping[str, Any]) -> list[str]:
    coefficients = [_coefficient(found[method], found[f"{method}_interval"]) for method in METHODS]
    return [
        name,
        str(found["candidates"]),
        *coefficients,
        "-" if found["ceiling"] is None else f"{found['ceiling']:.2f}",
    ]


def format_experiment(summary: Mapping[str, Any]) -> str:
    rows = [[summary["experiment"], "candidates", "Pearson [95%]", "Spearman [95%]", "ceiling"]]
    rows += [
        _agreement_row(f"  {name or '(none)'}", found) for name, found in ({"all": summary} | summary["groups"]).items()
    ]
    human = "ratings" if summary["task"] == "rating" else f"shares of {summary['task']}s"
    notes = [f"the speakers' {human} are set beside the model's {summary['score']}"]
    if summary["pearson"] is None:
        notes.append("a correlation needs three candidates, and scores and ratings that are not all the same")
    if summary["unscored"]:
        notes.append(f"unscored: {summary['unscored']} that the model cannot read or gives no chance; they are kept in")
    if summary["floor"] is not None:
        notes.append(f"floor: the groups' means alone give Pearson {summary['floor']:.3f}")
    if summary["distance"] is not None:
        notes.append(
            f"distance: {percent(summary['distance'], 1)}% of the model's answers differ from the speakers' shares"
        )
    if summary["aic"] is not None:
        notes.append(f"AIC: {summary['aic']:.1f} (lower is better)")
    for name, found in summary["published"].items():
        official = "" if found["aic"] is None else f", AIC {found['aic']:.1f}"
        notes.append(f"{name}: Pearson {found['pearson']:.3f}, Spearman {found['spearman']:.3f}{official}")
    if summary["citation"]:
        notes.append(f"data: {summary['citation']}")
    ending = f"\n{format_wug(summary)}" if "controls" in summary else f"signature: {summary['signature']}"
    return "\n".join([text_table(rows), "", *notes, ending])
