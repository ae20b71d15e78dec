"""The import rules of docs/architecture.md."""

import ast
import sys
from pathlib import Path

import pytest

import wordpin
from wordpin.pipeline.fingerprint import fingerprint

PACKAGE = Path(wordpin.__file__).parent
LAYERS = [
    "corpus",
    "models",
    "training",
    "sampling",
    "serving",
    "evaluation",
    "lineage",
    "pipeline",
    "operations",
    "audit",
    "cli",
]


def modules_used_by(layer):
    return {name for path in (PACKAGE / layer).glob("*.py") for name in fingerprint(path)}


def libraries_used_by(layer):
    paths = {*(PACKAGE / layer).glob("*.py")}
    paths |= {PACKAGE.parent / (name.replace(".", "/") + ".py") for name in modules_used_by(layer)}
    nodes = [node for path in paths if path.exists() for node in ast.walk(ast.parse(path.read_bytes()))]
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    return {name.partition(".")[0] for name in names} - {"wordpin", *sys.stdlib_module_names}


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_imports_run_one_way(layer):
    above = tuple(f"wordpin.{name}" for name in LAYERS[LAYERS.index(layer) + 1 :])
    assert not [name for name in modules_used_by(layer) if name.startswith(above)]


@pytest.mark.parametrize("layer", ["models", "training", "sampling"])
def test_the_models_run_on_a_bare_host(layer):
    assert libraries_used_by(layer) <= {"torch", "numpy", "pyarrow", "safetensors", "rich"}


def test_the_data_stages_need_no_torch():
    assert "torch" not in libraries_used_by("corpus")
