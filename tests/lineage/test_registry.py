import json
import os
import shutil
import urllib.error
import urllib.request

import pytest

from tests.servers import answers, free_port, running, wait_until
from wordpin import Generator
from wordpin.lineage.manifest import Manifest
from wordpin.lineage.registry import Registry
from wordpin.lineage.store import store_uri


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
