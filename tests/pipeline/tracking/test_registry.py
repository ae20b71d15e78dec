import json
import os
import shutil
import sys
import urllib.error
import urllib.request
from importlib.metadata import packages_distributions
from pathlib import Path

import grimp
import pytest

from tests.servers import answers, free_port, mlflow_server, running, wait_until
from wordpin import Generator
from wordpin.lineage.manifest import Manifest
from wordpin.pipeline.tracking.registry import Registry
from wordpin.pipeline.tracking.store import store_uri
from wordpin.storage import md5_of, write_json


@pytest.fixture(scope="module")
def moved_project(bundle, tmp_path_factory):
    """Registered in one folder, which then got another name."""
    old = tmp_path_factory.mktemp("registry") / "old"
    other = shutil.copytree(bundle, old / "generator")
    Manifest(**Manifest.load(other).model_dump() | {"corpus": "other"}).save(other)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(old)
        assert [int(Registry("tiny").register(folder).version) for folder in (bundle, other, bundle)] == [1, 2, 1]
    return old.rename(old.with_name("new café"))


def test_the_first_version_is_the_champion_and_loads_after_a_move(moved_project, generator, monkeypatch):
    monkeypatch.chdir(moved_project)
    assert Generator.load("models:/tiny@champion").generate("plot") == generator.generate("plot") != []
    assert Generator.load("models:/tiny/2").generate()[0].receipt["model"] != generator.generate()[0].receipt["model"]
    assert not moved_project.with_name("old").exists()
    with pytest.raises(ValueError, match="models:/tiny@best cannot be loaded"):
        Generator.load("models:/tiny@best")


def test_mlflow_serves_constrained_sentences_and_clear_errors(moved_project, generator, monkeypatch, tmp_path):
    monkeypatch.chdir(moved_project)
    Registry("tiny")
    port, log = free_port(), tmp_path / "log"
    command = f"mlflow models serve -m models:/tiny@champion --env-manager local --host 127.0.0.1 --port {port}"

    def post(*requests):
        body, kind = json.dumps({"inputs": requests}).encode(), {"Content-Type": "application/json"}
        with urllib.request.urlopen(
            urllib.request.Request(f"http://127.0.0.1:{port}/invocations", body, kind)
        ) as reply:
            return json.load(reply)["predictions"]

    with running(command.split(), log, env=os.environ | {"MLFLOW_TRACKING_URI": store_uri()}) as server:
        wait_until(lambda: answers(f"http://127.0.0.1:{port}/ping") or server.poll() is not None, "the model server")
        assert server.poll() is None, log.read_text()
        requests = [
            {"words": {"music": 2}, "labels": {"sentiment": "positive"}, "length": [8, 12]},
            {"n": 1, "seed": 7},
        ]
        expected = [{"sentences": list(map(vars, generator.generate(**r))), "shortfall": None} for r in requests]
        assert [len(answer["sentences"]) for answer in expected] == [5, 1]
        assert post(*requests) == expected
        with pytest.raises(urllib.error.HTTPError) as refusal:
            post({"words": ["musik"]})
        reply = json.load(refusal.value)
    assert refusal.value.code == 400
    assert "'musik' is not in the model's vocabulary" in reply["message"] and "stack_trace" not in reply


def test_the_logged_model_carries_its_code_and_names_all_else_that_it_imports(moved_project):
    model = next(moved_project.glob("mlruns/**/MLmodel")).parent
    assert (model / "code/wordpin/generator.py").is_file()
    required = {line.partition("==")[0] for line in (model / "requirements.txt").read_text().split()}
    graph = grimp.build_graph("wordpin", include_external_packages=True, cache_dir=None)
    entries = "wordpin.generator", "wordpin.generation.writers.endpoint.files"  # the registry finds the second by name
    imported = {name.partition(".")[0] for entry in entries for name in graph.find_upstream_modules(entry)}
    imported -= {"filelock", "packaging", "requests", "sqlalchemy"}  # MLflow and torch bring these
    imported -= {"dvc", "model_signing"}  # one is used only if it is there, and the other only with a `key`
    imported -= {"wordpin", "compression" if sys.version_info < (3, 14) else "backports", *sys.stdlib_module_names}
    distributions = packages_distributions() | {"backports": ["backports.zstd"]}
    imported.add("spellchecker")  # its dictionary is read as a file
    assert {distributions[name][0].replace("_", "-") for name in imported - {"mlflow"}} | {"mlflow"} <= required
    assert not required & {"dvc", "prefect", "great-expectations", "peft", "wordpin"}


def test_another_project_on_the_same_server_is_refused_and_a_clone_is_not(bundle, tmp_path, monkeypatch):
    with mlflow_server(tmp_path / "server.db", tmp_path) as uri:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
        for name in ("first", "second"):
            (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / "first")
        digest = Registry("tiny").register(bundle).tags["digest"]
        monkeypatch.chdir(tmp_path / "second")
        with pytest.raises(ValueError, match="'tiny' is another project's"):
            Registry("tiny").register(bundle)
        write_json(registered := Path("registered.json"), {"digest": digest})
        stage = {"cmd": "", "outs": [{"path": "data/tiny/registered.json", "md5": md5_of(registered)}]}
        Path("dvc.lock").write_text(json.dumps({"stages": {"register@tiny": stage}}))
        assert Registry("tiny").is_own()
