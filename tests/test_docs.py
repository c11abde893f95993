"""Runs each page's ```python blocks in order. A block that cannot run here is fenced ```py."""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^( *)```python *\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
PAGES = [
    path
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if "```python" in path.read_text(encoding="utf-8")
]


def script_of(page):
    """The page's code, with every line where the page has it, so that tracebacks point there."""
    blocks = list(BLOCK.finditer(page))
    assert len(blocks) == len(re.findall(r"^ *```python", page, re.MULTILINE)), "a block is broken"
    script = ""
    for block in blocks:
        script += "\n" * (page.count("\n", 0, block.start(2)) - script.count("\n"))
        script += textwrap.dedent(block[2])
    return script


def run(page, folder):
    """In a process of its own, so that no page leans on what another has imported or set."""
    script = folder / "page.py"
    script.write_text(script_of(page), encoding="utf-8")
    command = [sys.executable, "-X", "utf8", script]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=600)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_the_examples_run(path, tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    result = run(path.read_text(encoding="utf-8"), tmp_path)
    assert result.returncode == 0, result.stderr


def test_a_wrong_example_fails_at_its_line_of_the_page(tmp_path):
    page = (
        "```python\nx = 1\n```\n```py\nskipped\n```\n- a list\n  ```python\n  assert x > 1\n  ```"
    )
    result = run(page, tmp_path)
    assert result.returncode and "line 9" in result.stderr and "AssertionError" in result.stderr
