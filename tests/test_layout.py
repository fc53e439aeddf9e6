"""A part of the library imports only from the parts above it, and no modules import in a circle."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import scrapy_charset

PACKAGE = Path(scrapy_charset.__file__).parent
ROWS = [
    "kernels",
    "decoding explanation keys masking options provenance repair_log safe_text signals "
    "versions whole_files",
    "formats model",
    "codec_names document labels",
    "detect repair",
    "record resolution",
    "audit sources",
    "components cli __main__",
]
ROW_OF = {part: number for number, row in enumerate(ROWS) for part in row.split()}


def imports():
    """Each module's imports from the library, those inside functions too."""
    paths = (path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))
    modules = {".".join(path.with_suffix("").parts): path for path in paths}
    del modules["__init__"]
    for module, path in modules.items():
        names = set()
        for node in ast.walk(ast.parse((PACKAGE / path).read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
            elif isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
        yield module, {name for name in modules if f"scrapy_charset.{name}" in names}


def test_imports_lead_upwards_and_repair_and_detection_do_not_know_each_other():
    parts = {(a.split(".")[0], b.split(".")[0]) for a, others in imports() for b in others}
    assert ("resolution", "repair") in parts
    assert [(a, b) for a, b in parts if ROW_OF[b] > ROW_OF[a]] == []
    assert not parts & {("repair", "detect"), ("detect", "repair")}


def test_there_are_no_circles():
    assert len(list(TopologicalSorter(dict(imports())).static_order())) > 50
