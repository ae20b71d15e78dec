"""The one import rule that import-linter cannot state: the only libraries allowed. pyproject.toml has the rest."""

import ast
import sys
from pathlib import Path

import grimp
import pytest

BARE_HOST = {"wordpin", "torch", "numpy", "pyarrow", "safetensors", "rich", *sys.stdlib_module_names}


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph("wordpin", include_external_packages=True, cache_dir=None)


def libraries_behind(graph, modules):
    upstream = (graph.find_upstream_modules(name) for name in modules & graph.modules)
    return {name.partition(".")[0] for name in modules.union(*upstream)}


def test_the_models_run_on_a_bare_host(graph):
    modules = graph.find_descendants("wordpin.models")
    assert {"torch"} < libraries_behind(graph, modules) <= BARE_HOST


@pytest.mark.parametrize("script", ["train", "plain_coupled", "gibbs", "gpu", "gpu_checks"])
def test_the_benchmarks_for_a_gpu_run_on_a_bare_host(graph, script):
    folder = Path(__file__).parents[1] / "benchmarks"
    nodes = list(ast.walk(ast.parse((folder / f"{script}.py").read_bytes())))
    modules = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    modules |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules -= {path.stem for path in folder.glob("*.py")}
    assert {"torch"} < libraries_behind(graph, modules) <= BARE_HOST
