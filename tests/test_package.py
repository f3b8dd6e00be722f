import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import lshape_hf

ROOT = Path(__file__).parents[1]


def imported_packages():
    for path in ROOT.glob("lshape_hf/**/*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_every_import_is_a_declared_dependency():
    """An installation would not show it while another dependency happens to bring the package."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    requirements = [*project["dependencies"], *project["optional-dependencies"]["modular"]]
    declared = {canonicalize_name(Requirement(text).name) for text in requirements}
    providers = packages_distributions()
    foreign = set(imported_packages()) - sys.stdlib_module_names - {"lshape_hf"}
    assert "torch" in foreign
    assert [name for name in foreign if declared.isdisjoint(map(canonicalize_name, providers[name]))] == []


def test_the_public_names_resolve():
    promised = {"load", "metric_path", "LShapeConfig", "LShapeForConditionalGeneration", "LShapeTokenizer"}
    assert promised <= {getattr(lshape_hf, name).__name__ for name in lshape_hf.__all__}
