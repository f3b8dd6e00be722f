"""The HTML report, with its tables and figures."""

from lshape_hf.reports.report import write_report

__all__ = ["write_report"]
