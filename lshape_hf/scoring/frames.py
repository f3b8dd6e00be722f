"""Writing a data frame through the one table writer, which keeps text from running in a spreadsheet."""

from pathlib import Path

import pandas as pd

from lshape_hf.tables.writer import write_table


def write_frame(path: Path, frame: pd.DataFrame) -> None:
    """A missing value is an empty field, and numbers keep six decimals."""
    fields = frame.round(6).astype(object).where(frame.notna(), "")
    write_table(path, list(frame.columns), fields.itertuples(index=False))
