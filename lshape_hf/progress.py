"""Progress bars, on standard error."""

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress


def progress_bar(visible: bool = True) -> Progress:
    return Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        refresh_per_second=2,
        speed_estimate_period=3600,
        redirect_stdout=False,
        disable=not visible,
    )
