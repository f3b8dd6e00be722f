import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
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
    assert promised <= {name for name in lshape_hf.__all__ if callable(getattr(lshape_hf, name))}


CARRIED = sorted(ROOT.glob("lshape_hf/models/*/network/*_lshape.py"))


@pytest.mark.parametrize("path", CARRIED, ids=lambda path: path.name)
def test_code_that_checkpoints_carry_suits_python_3_10_and_calls_nothing_private_of_torch(path):
    tree = ast.parse(path.read_text(encoding="utf-8"), feature_version=(3, 10))
    names = [ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.Attribute)]
    assert [name for name in names if re.match(r"(torch|nn|functional)\b.*\.(_|ops\b)", name)] == []


@pytest.mark.parametrize("folder", sorted(ROOT.glob("model_cards/*")), ids=lambda path: path.name)
def test_the_ready_models_carry_the_current_code(folder):
    current = {path.name: path.read_bytes() for path in CARRIED if "transformer" in path.parts}
    assert {path.name: path.read_bytes() for path in folder.glob("*.py")} == current


def test_help_imports_no_large_library():
    code = "import sys, lshape_hf.cli as c; c.app(['train', '--help'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "typer" in loaded and not {"torch", "numpy", "pandas", "transformers", "huggingface_hub"}.intersection(
        loaded
    )
