"""The import rules of docs/architecture.md."""

import ast
import sys
from pathlib import Path

import pytest

import wordpin
from wordpin.pipeline.fingerprint import fingerprint

PACKAGE = Path(wordpin.__file__).parent
BARE_HOST = {"torch", "numpy", "pyarrow", "safetensors", "rich"}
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


def files_of(layer):
    return {*(PACKAGE / layer).glob("*.py")}


def modules_used_by(paths):
    return {name for path in paths for name in fingerprint(path)}


def libraries_used_by(paths):
    paths = paths | {PACKAGE.parent / (name.replace(".", "/") + ".py") for name in modules_used_by(paths)}
    nodes = [node for path in paths if path.exists() for node in ast.walk(ast.parse(path.read_bytes()))]
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    return {name.partition(".")[0] for name in names} - {"wordpin", *sys.stdlib_module_names}


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_imports_run_one_way(layer):
    above = tuple(f"wordpin.{name}" for name in LAYERS[LAYERS.index(layer) + 1 :])
    assert not [name for name in modules_used_by(files_of(layer)) if name.startswith(above)]


@pytest.mark.parametrize("layer", ["models", "training", "sampling"])
def test_the_models_run_on_a_bare_host(layer):
    assert libraries_used_by(files_of(layer)) <= BARE_HOST


@pytest.mark.parametrize("script", ["train.py", "gibbs.py"])
def test_the_benchmarks_for_a_gpu_run_on_a_bare_host(script):
    assert libraries_used_by({Path(__file__).parents[1] / "benchmarks" / script}) <= BARE_HOST


def test_the_data_stages_need_no_torch():
    assert "torch" not in libraries_used_by(files_of("corpus"))
