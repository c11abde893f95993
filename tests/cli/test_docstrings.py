import ast
import sys
import sysconfig
from pathlib import Path

import pytest

from brisklda.cli.docstrings import docstrings, standard_library

KINDS = ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef


@pytest.mark.parametrize(
    "name", ["argparse.py", "statistics.py", "asyncio/tasks.py", "json/__init__.py"]
)
def test_the_patterns_find_the_long_docstrings_that_the_parser_finds(name):
    source = Path(sysconfig.get_path("stdlib"), name).read_text("utf-8")
    nodes = [node for node in ast.walk(ast.parse(source)) if isinstance(node, KINDS)]
    parsed = {(getattr(node, "name", ""), ast.get_docstring(node) or "") for node in nodes}
    found = {(name, text) for name, _, text in docstrings(source)}
    assert {pair for pair in parsed if len(pair[1].split()) >= 20} <= found <= parsed


def test_the_corpus_has_only_long_docstrings_and_imports_none_of_their_modules():
    records = list(standard_library())
    assert min(len(record["text"].split()) for record in records) == 20
    assert "wave" in {record["package"] for record in records} and "wave" not in sys.modules
