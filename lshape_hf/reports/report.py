"""From a folder of runs to a folder with the page, the tables and the figures."""

import hashlib
import logging
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lshape_hf.errors import InputError
from lshape_hf.files import read_versioned, write_json
from lshape_hf.publishing import files_under, is_occupied, published, settle
from lshape_hf.runs.folder import STUDY_MANIFEST
from lshape_hf.version import __version__
lazy from lshape_hf.paradigms.patterns import Pattern
lazy from lshape_hf.progress import progress_bar
lazy from lshape_hf.reports.analysis import analyse
lazy from lshape_hf.reports.curves import speakers_sweep_table
lazy from lshape_hf.reports.figures import write_figures
lazy from lshape_hf.reports.folders import Contents, RunFiles, find_runs, is_reportable, is_study, was_tested
lazy from lshape_hf.reports.page import render_page
lazy from lshape_hf.reports.results import RunResult, load_run
lazy from lshape_hf.reports.speakers.comparison import compare_with_speakers, speaker_tables
lazy from lshape_hf.scoring.collector import collector_paused
lazy from lshape_hf.scoring.frames import write_frame

MANIFEST, REPORT_FORMAT = "lshape-report.json", 1
"""Lists the files that a report wrote, which are the only ones that the next may replace."""

PAGE = "index.html"
logger = logging.getLogger(__name__)


def _earlier_files(out: Path) -> list[str]:
    """The files of an earlier report. A place that never held one must be free."""
    if not is_occupied(out):
        return []
    listing = read_versioned(out / MANIFEST, REPORT_FORMAT) if (out / MANIFEST).exists() else {}
    if not isinstance(files := listing.get("files"), list):
        raise InputError("already exists and is not a report; choose another place with --out", out)
    return [MANIFEST, *files]


def _study_digest(study: Path) -> str:
    """Of the files that a report may read. Each start writes `study.json` anew, so it counts by its content."""
    patterns = "[!.]*", "[!.]*/[!.]*", "runs/*/*/[!.]*", "*/runs/*/*/[!.]*"
    files = {path.relative_to(study): path for pattern in patterns for path in study.glob(pattern) if path.is_file()}
    stamps = [
        (name, path.stat().st_size, path.stat().st_mtime_ns)
        for name, path in sorted(files.items())
        if name.parts[0] not in (STUDY_MANIFEST, "logs", "report")
    ]
    return hashlib.sha256(f"{__version__} {stamps}".encode() + (study / STUDY_MANIFEST).read_bytes()).hexdigest()[:16]


def _load(runs: Sequence[RunFiles], pattern: Pattern | None, may_differ: bool) -> list[RunResult]:
    results: list[RunResult] = []
    with progress_bar(sys.stderr.isatty()) as bar:
        for files in bar.track(runs, description="scoring runs"):
            with collector_paused():
                results.append(load_run(files, pattern))
            first, last = results[0].tally.pattern, results[-1].tally.pattern
            if first != last and not may_differ:
                cause = f"has the pattern {last}, but {runs[0].predictions} has {first}; name one with --pattern"
                raise InputError(cause, files.predictions)
    return results


def _write(contents: Contents, results: Sequence[RunResult], draft: Path) -> None:
    analysis, comparisons = analyse(results, contents.swept) if results else None, compare_with_speakers(contents.runs)
    sweep = speakers_sweep_table(comparisons, contents.swept)
    tables = (analysis.tables if analysis else {}) | speaker_tables(comparisons) | {"speakers_sweep": sweep}
    for name, table in tables.items():
        if len(table):
            write_frame(draft / f"{name}.csv", table)
    figures = write_figures(analysis, comparisons, sweep, draft)
    page = render_page(contents, results, analysis, comparisons, figures, draft)
    (draft / PAGE).write_text(page, encoding="utf-8")


def _write_by_pattern(contents: Contents, results: Sequence[RunResult], draft: Path) -> None:
    """A page is about one pattern. Each further one has a subfolder, and the pages link to each other."""
    by_pattern: dict[Pattern, list[RunResult]] = {}
    for result in results:
        by_pattern.setdefault(result.tally.pattern, []).append(result)
    groups = [*by_pattern.values()] or [[]]
    places = {f"pattern-{number}/" * (number > 1): group for number, group in enumerate(groups, start=1)}
    untested = set(contents.runs).difference(result.files for result in results)
    for place, own in places.items():
        others = {
            f"{'../' * bool(place)}{other}{PAGE}": f"{group[0].tally.pattern.name} in "
            + ", ".join(dict.fromkeys(result.files.condition for result in group))
            for other, group in places.items()
            if other != place
        }
        shown = {result.files for result in own}.union(() if place else untested)
        (draft / place).mkdir(exist_ok=True)
        runs = [run for run in contents.runs if run in shown]
        _write(replace(contents, runs=runs, other_pages=others), own, draft / place)


def _reportable(contents: Contents, folder: Path) -> Contents:
    if not (runs := [run for run in contents.runs if is_reportable(run.folder)]):
        raise InputError("has nothing to report: no run has test items or an experiment", folder)
    untested = [f"{run.system}/{run.condition}_{run.run} (no test items)" for run in contents.runs if run not in runs]
    return replace(contents, runs=runs, left_out=contents.left_out + untested)


def write_report(folder: Path | str, out: Path | str | None = None, pattern: Pattern | None = None) -> Path:
    """Report on a study, one training folder or a folder of prediction files; return the page's path.

    The report goes to `out`, by default `report/` in the folder, where it replaces only an earlier report.
    """
    settle(folder := Path(folder))
    digest = _study_digest(folder) if is_study(folder) and not pattern else None
    contents = _reportable(find_runs(folder), folder)
    out = Path(out or folder / "report")
    with published(out, _earlier_files, last=MANIFEST) as draft:
        if contents.unfinished:
            logger.info("Unfinished runs, named on the page and not counted: %d", len(contents.unfinished))
        tested = [run for run in contents.runs if was_tested(run.folder)]
        _write_by_pattern(contents, _load(tested, pattern, may_differ=is_study(folder)), draft)
        write_json(draft / MANIFEST, {"format": REPORT_FORMAT, "files": files_under(draft), "study_digest": digest})
    return out / PAGE


def study_report(study: Path) -> Path | None:
    """A study's page, written only if it is missing or anything in the folder has changed since.

    There is none if no run has test items or an experiment.
    """
    settle(out := study / "report")
    listing = read_versioned(out / MANIFEST, REPORT_FORMAT) if (out / MANIFEST).is_file() else {}
    is_current = listing.get("study_digest") == _study_digest(study)
    if is_current and all((out / name).is_file() for name in listing["files"]):
        return out / PAGE
    return write_report(study) if any(is_reportable(run.folder) for run in find_runs(study).runs) else None
