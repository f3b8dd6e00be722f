"""`lshape study`."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from lshape_hf.errors import InputError
lazy from lshape_hf.paradigms.data import DataSpec
lazy from lshape_hf.reports.report import study_report
lazy from lshape_hf.runs.estimate import estimate
lazy from lshape_hf.runs.grid import Study
lazy from lshape_hf.runs.study import format_results, pending_jobs, run_study


@contextmanager
def _naming_keys() -> Iterator[None]:
    """Advice on data names the options of `lshape train`, which this command does not have."""
    try:
        yield
    except InputError as error:
        keys = {name: name for name in DataSpec.model_fields} | {name: f"{name}s" for name in ("condition", "run")}
        named = {option: keys.get(option.replace("-", "_")) for option in re.findall(r"--([a-z-]+)", str(error))}
        if hints := [f"--{option} is the key '{key}'" for option, key in named.items() if key]:
            raise InputError(f"{error}\nIn the study file, {' and '.join(hints)}.") from error
        raise


def _print_estimate(grid: Study, out: Path, jobs: int | None) -> None:
    pending = pending_jobs(grid, out)
    costs, total = estimate(pending, jobs)
    for job, cost in zip(pending, costs, strict=True):
        print(job.name, "unknown" if cost is None else timedelta(seconds=round(cost)), sep="\t")
    time = f"{'more than' if None in costs else 'about'} {timedelta(seconds=round(total))}"
    print(f"{len(pending)} of {len(grid.jobs())} runs to do, in {time}")


def study(
    file: Annotated[Path, typer.Argument(help="A YAML file that lists variants, conditions and runs.")],
    out: Annotated[Path, typer.Option(help="The study's folder. Finished runs in it are kept.")],
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Runs at a time.", show_default="one a GPU, or else one a core")
    ] = None,
    slurm: Annotated[bool, typer.Option("--slurm", help="Submit the runs as a Slurm job array.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the runs and estimate their cost here.")] = False,
    report: Annotated[bool, typer.Option(help="End by writing the report.")] = True,
) -> None:
    """Run a grid of variants, conditions and runs, then write its report. Safe to kill and start again."""
    with _naming_keys():
        grid = Study.read(file)
        if dry_run:
            _print_estimate(grid, out, jobs)
            return
        failed = run_study(grid, out, jobs, slurm)
    print(format_results(grid, out))
    if report and len(failed) < len(grid.jobs()):
        print(study_report(out) or "There is no report, as no run has test items or an experiment.")
    if failed:
        print(f"error: {len(failed)} of {len(grid.jobs())} runs failed: {', '.join(failed)}", file=sys.stderr)
        raise typer.Exit(1)
