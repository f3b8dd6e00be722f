"""The packages of the `modular` extra. Their data files are read directly, which is faster than importing them."""

from importlib.metadata import Distribution, PackageNotFoundError, distribution
from pathlib import Path

from lshape_hf.errors import InputError


def installed(package: str) -> Distribution:
    try:
        return distribution(package)
    except PackageNotFoundError as error:
        raise InputError(f"this needs the package {package}; in the checkout run: pip install '.[modular]'") from error


def data_file(package: str, name: str) -> Path:
    return Path(str(installed(package).locate_file(f"{package}/{name}")))
