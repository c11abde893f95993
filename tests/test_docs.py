"""The manual is true: its examples run, its links lead somewhere, and its reference is whole."""

import doctest
import importlib
import inspect
import pkgutil
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import brisklda

ROOT = Path(__file__).parents[1]
PAGES = {
    str(path.relative_to(ROOT)): path.read_text(encoding="utf-8")
    for pattern in ("*.md", "docs/*.md", "bench/*.md")
    for path in sorted(ROOT.glob(pattern))
}
# A block that cannot run here is fenced ```py.
BLOCK = re.compile(r"^( *)```python *\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
# What one module of the package offers to another, and not to users.
INTERNAL = {"reading", "chunks", "contents", "from_stream", "nonempty", "replace", "stream"}
USE_GENSIM = "brisklda.compat.gensim", "brisklda.compat.convert"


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


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if "```python" in page])
def test_the_examples_run(name, tmp_path):
    if "gensim" in script_of(PAGES[name]):
        pytest.importorskip("gensim")
    result = run(PAGES[name], tmp_path)
    assert result.returncode == 0, result.stderr


def test_a_wrong_example_fails_at_its_line_of_the_page(tmp_path):
    page = (
        "```python\nx = 1\n```\n```py\nskipped\n```\n- a list\n  ```python\n  assert x > 1\n  ```"
    )
    result = run(page, tmp_path)
    assert result.returncode and "line 9" in result.stderr and "AssertionError" in result.stderr


@pytest.mark.parametrize("with_gensim", [False, True])
def test_the_docstring_examples_run(with_gensim, tmp_path, monkeypatch):
    if with_gensim:
        pytest.importorskip("gensim")
    monkeypatch.chdir(tmp_path)
    results = {
        name: doctest.testmod(importlib.import_module(name), verbose=False)
        for _, name, _ in pkgutil.walk_packages(brisklda.__path__, "brisklda.")
        if name.startswith(USE_GENSIM) == with_gensim and not name.endswith("__main__")
    }
    assert [name for name, result in results.items() if result.failed] == []
    for name in ["compat.convert"] if with_gensim else ["model", "corpus.corpus"]:
        assert results[f"brisklda.{name}"].attempted


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page)


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for link, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(PAGES[name])):
        target = (ROOT / name).parent / link if link else ROOT / name
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", prose(target.read_text(encoding="utf-8")))
            slugs = [re.sub(r"[^\w -]", "", line.lower()).replace(" ", "-") for line in headings]
            assert anchor in slugs, f"{link}#{anchor}"


def public_names(owner):
    if hasattr(owner, "__all__"):
        return set(owner.__all__)
    names = {name for name in dir(owner) if not name.startswith("_")} - INTERNAL
    if inspect.isclass(owner):
        return names
    return {n for n in names if getattr(getattr(owner, n), "__module__", "") == owner.__name__}


def call_of(value):
    """Its arguments as the reference shows them, or nothing if it is not for calling."""
    if not callable(value) or (inspect.isclass(value) and issubclass(value, Exception)):
        return ""
    parameters = inspect.signature(value).parameters.values()
    shown = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    return str(inspect.Signature(shown))


@pytest.mark.parametrize("title", ["", ".LDA", ".Corpus", ".reference", ".compat"])
def test_the_reference_has_every_public_name_with_its_arguments(title):
    owner = pkgutil.resolve_name(f"brisklda{title}")
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    section = page.split(f"\n## brisklda{title}\n")[1].split("\n## ")[0]
    listed = dict(re.findall(r"(?m)^\| `(\w+)(.*?)` \|", section))
    assert set(listed) == public_names(owner)
    for name, shown in listed.items():
        actual = call_of(getattr(owner, name))
        assert actual == shown or (shown.endswith("...)") and actual.startswith(shown[:-4])), name
