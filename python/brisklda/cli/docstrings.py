"""The demo's corpus: the docstrings of the standard library, read from its source files."""

from __future__ import annotations

import ast
import inspect
import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

LEAST_WORDS = 20
_SKIPPED_FOLDERS = {"test", "tests", "idle_test", "__pycache__"}

# Patterns find docstrings many times faster than parsing every file does.
_COMMENTS = r"\s*(?:#[^\n]*\n\s*)*"
_LITERAL = r"""(?P<literal>[rR]?(?P<quotes>\"\"\"|''')(?s:.*?)(?<!\\)(?P=quotes))"""
_ARGUMENTS = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
_MODULE = re.compile(_COMMENTS + _LITERAL)
_DEFINITION = re.compile(
    rf"\n *(?:async )?(?P<kind>def|class) (?P<name>\w+)(?:{_ARGUMENTS})?[^:\n(]*:"
    + _COMMENTS
    + _LITERAL
)


def standard_library() -> Iterator[dict[str, str]]:
    """A record of id, package, kind and text for each long docstring. Nothing is imported."""
    root = Path(sysconfig.get_path("stdlib"))
    for package in sorted(sys.stdlib_module_names):
        for path in _sources(root / package):
            module = ".".join(path.relative_to(root).with_suffix("").parts)
            module = module.removesuffix(".__init__")
            for name, kind, text in docstrings(path.read_text("utf-8", "replace")):
                if len(text.split()) >= LEAST_WORDS:
                    label = f"{module}: {name}" if name else module
                    yield {"id": label, "package": package, "kind": kind, "text": text}


def docstrings(source: str) -> Iterator[tuple[str, str, str]]:
    """The name, kind and text of each triple-quoted docstring in a module's source."""
    found = [("", "module", match) for match in [_MODULE.match(source)] if match]
    for match in _DEFINITION.finditer("\n" + source, found[0][2].end() if found else 0):
        found.append((match["name"], "class" if match["kind"] == "class" else "function", match))
    for name, kind, match in found:
        try:
            yield name, kind, inspect.cleandoc(ast.literal_eval(match["literal"]))
        except SyntaxError:  # The pattern matched inside another string.
            continue


def _sources(package: Path) -> Iterator[Path]:
    if (module := package.with_suffix(".py")).is_file():
        yield module
    for folder, folders, names in os.walk(package):
        folders[:] = sorted(set(folders) - _SKIPPED_FOLDERS)
        yield from (Path(folder, name) for name in sorted(names) if name.endswith(".py"))
