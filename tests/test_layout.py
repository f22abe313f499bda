"""Imports point one way, and the root says what is public."""

import ast
import re
from pathlib import Path

import pytest

import romgl_mini as rm

PACKAGE = Path(rm.__file__).parent
STEPS = [
    "version",
    "checks",
    "parallel",
    "network",
    "studies",
    "files",
    "datasets",
    "preparation",
    "solver",
    "estimators",
    "evidence",
    "analysis",
    "p1",
    "plot",
    "results",
    "workflow",
    "lesson",
    "cli",
    "__main__",
    "__init__",
]


@pytest.mark.parametrize("path", sorted(PACKAGE.rglob("*.py")), ids=lambda path: path.stem)
def test_a_module_imports_only_earlier_steps(path):
    parts = path.relative_to(PACKAGE).with_suffix("").parts
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level == len(parts):
            step = node.module.split(".")[0] if node.module else "__init__"
            assert STEPS.index(step) <= STEPS.index(parts[0])


def test_the_reference_documents_exactly_what_is_public():
    reference = (PACKAGE.parent / "book/appendices/api.md").read_text("utf-8")
    assert set(re.findall(r":: romgl_mini\.(\w+)", reference)) == {*rm.__all__, "lesson"}
    assert all(hasattr(rm, name) for name in rm.__all__)
