"""From a folder of runs to a folder with the page, the tables and the figures."""

import logging
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from lshape_hf.errors import InputError
from lshape_hf.files import is_occupied, write_json
from lshape_hf.paradigms.patterns import Pattern
from lshape_hf.reports.analysis import analyse
from lshape_hf.reports.figures import write_figures
from lshape_hf.reports.folders import FOLDER_FORMAT, Contents, RunFiles, find_runs, read_record
from lshape_hf.reports.page import render_page
from lshape_hf.reports.results import RunResult, load_run
from lshape_hf.runs.progress import progress_bar
from lshape_hf.scoring.collector import collector_paused
from lshape_hf.scoring.frames import write_frame

MANIFEST = "lshape-report.json"
"""Lists the files that a report wrote, which are the only ones that the next may replace."""

logger = logging.getLogger(__name__)


def _earlier_files(out: Path) -> set[str]:
    """The files of an earlier report. A place that never held one must be free."""
    if not is_occupied(out):
        return set()
    if not (out / MANIFEST).exists():
        raise InputError("already exists and is not a report; choose another place with --out", out)
    return {MANIFEST, *read_record(out / MANIFEST).get("files", [])} & {path.name for path in out.iterdir()}


def _publish(draft: Path, out: Path) -> None:
    """Move the finished files in one by one, so that whatever the user keeps beside them stays."""
    earlier, new = _earlier_files(out), {path.name for path in draft.iterdir()}
    for name in new - earlier:
        if (out / name).exists():
            raise InputError("is not part of the earlier report; move it, or use --out", out / name)
    out.mkdir(exist_ok=True)
    for name in earlier - new:
        (out / name).unlink()
    for name in [MANIFEST, *sorted(new - {MANIFEST})]:
        (draft / name).replace(out / name)


def _load(runs: Sequence[RunFiles], pattern: Pattern | None) -> list[RunResult]:
    results: list[RunResult] = []
    with progress_bar(sys.stderr.isatty()) as bar:
        for files in bar.track(runs, description="scoring runs"):
            with collector_paused():
                results.append(load_run(files, pattern))
            first, last = results[0].tally.pattern, results[-1].tally.pattern
            if first != last:
                cause = f"has the pattern {last}, but {runs[0].predictions} has {first}; name one with --pattern"
                raise InputError(cause, files.predictions)
    return results


def _write(contents: Contents, results: Sequence[RunResult], draft: Path) -> None:
    analysis = analyse(results)
    draft.mkdir()
    for name, table in analysis.tables.items():
        write_frame(draft / f"{name}.csv", table)
    page = render_page(contents, results, analysis, write_figures(analysis, draft), draft)
    (draft / "index.html").write_text(page, encoding="utf-8")
    write_json(draft / MANIFEST, {"format": FOLDER_FORMAT, "files": sorted(path.name for path in draft.iterdir())})


def write_report(folder: Path | str, out: Path | str | None = None, pattern: Pattern | None = None) -> Path:
    """Report on a study, one training folder or a folder of prediction files; return the page's path.

    The report goes to `out`, by default `report/` in the folder, where it replaces only an earlier report.
    """
    contents = find_runs(Path(folder))
    out = Path(out or Path(folder, "report"))
    _earlier_files(out)
    if contents.unfinished:
        logger.info("Unfinished runs, named on the page and not counted: %d", len(contents.unfinished))
    results = _load(contents.runs, pattern)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out.resolve().parent, prefix=".partial-") as scratch:
            _write(contents, results, draft := Path(scratch, "report"))
            _publish(draft, out)
    except OSError as error:
        raise InputError(f"cannot be written ({error.strerror}); choose another place with --out", out) from error
    return out / "index.html"
