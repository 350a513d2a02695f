"""Runs the examples: `pycon` blocks as doctests, `python` blocks as scripts, `sh` in bash.

`shell` blocks install, download or start servers; CI and the project's tests cover those.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from helpers import ROOT, python

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return "\n".join(re.findall(f"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M))


def pages_with(language):
    found = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


@pytest.fixture
def clone(tmp_path, monkeypatch):
    for name in ("assets/sample", "configs"):
        shutil.copytree(ROOT / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)


@pages_with("pycon")
def test_python_examples(page, clone):
    test = doctest.DocTestParser().get_doctest(blocks(page, "pycon"), {}, page.name, str(page), 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted and not failed


@pages_with("python")
def test_examples_with_other_packages(page):
    script = blocks(page, "python")
    for package in re.findall("textacy|en_core_web_sm|nltk|pymorphy3", script):
        pytest.importorskip(package)
    assert "assert " in script  # each example checks its own result
    with tempfile.TemporaryDirectory(dir=Path.home()) as home:  # NLTK distrusts a shared folder
        python("-c", script, env={"HOME": home}, cwd=home)


@pytest.mark.skipif(not shutil.which("bash"), reason="no bash")
@pages_with("sh")
def test_shell_examples(page, clone):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["bash", "-e", "-o", "pipefail", "-c", blocks(page, "sh")]
    done = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
        assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_ci_runs_the_readmes_commands_in_order():
    first, second = filter(None, blocks(PAGES[0], "shell").splitlines())
    lines = (ROOT / ".ci" / "run").read_text("utf-8").splitlines()
    assert lines.index(first) < lines.index(second)
