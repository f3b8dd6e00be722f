"""Runs each page's `console` and `python` blocks in order, in an empty folder with a small model at runs/demo.

A block with a file name after its language is saved as that file.
"""

import doctest
import re
import runpy
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(console|python|\w+ [\w.-]+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda p: p.name)
def test_examples_run(page, lshape, demo_model, tmp_path, monkeypatch):
    shutil.copytree(demo_model, tmp_path / "runs/demo")
    (tmp_path / "model_cards").symlink_to(ROOT / "model_cards")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in BLOCK.findall(page.read_text()):
        if file := language.partition(" ")[2]:
            Path(file).write_text(code, encoding="utf-8")
        elif language == "console":
            for command in re.findall(r"^\$ (.*)", code.replace("\\\n", ""), re.MULTILINE):
                if command.startswith("lshape "):
                    outcome = lshape(*shlex.split(command, comments=True)[1:])
                    assert outcome.status == 0, f"{command}\n{outcome.err}"
                else:
                    subprocess.run(command, shell=True, check=True)
        elif code.startswith(">>>"):
            example = doctest.DocTestParser().get_doctest(code, names, page.name, None, 0)
            assert not doctest.DocTestRunner().run(example, clear_globs=False).failed
            names = example.globs
        else:
            exec(compile(code, page.name, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("name", ["results.md", "measures.md", "speakers.md", "replication.md"])
def test_the_results_tables_are_those_of_the_committed_runs(name):
    page = (ROOT / "docs" / name).read_text()
    assert runpy.run_path(str(ROOT / "results/tables.py"))["refreshed"](page) == page


def test_the_page_of_options_is_that_of_the_code():
    page = runpy.run_path(str(ROOT / "docs/options.py"))["page"]()
    assert page == (ROOT / "docs/options.md").read_text(encoding="utf-8"), "run python docs/options.py"
    assert "  |\n" not in page, "an option has no description"
