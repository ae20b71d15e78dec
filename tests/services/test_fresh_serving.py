import json
import os
import subprocess
import urllib.request
from pathlib import Path

import mlflow
import psutil
import pytest

from tests.end_to_end.project import ROOT
from tests.servers import answers, free_port, running, wait_until
from wordpin.pipeline.tracking.registry import Registry
from wordpin.pipeline.tracking.store import store_in_use

FRESH = ROOT / ".services/serving"  # `make test-services` gives it the logged model's requirements, and nothing else


@pytest.mark.slow
@pytest.mark.parametrize("model", ["bundle", "tuned_bundle"])
def test_a_logged_model_is_served_with_its_own_requirements_alone(model, request, tmp_path, monkeypatch):
    bundle = request.getfixturevalue(model)
    monkeypatch.chdir(tmp_path)
    Registry("tiny").register(bundle)
    with store_in_use():
        folder = Path(mlflow.artifacts.download_artifacts("models:/tiny@champion", dst_path=str(tmp_path / "model")))
    assert (folder / "requirements.txt").read_text().split() == (FRESH / "requirements.txt").read_text().split()
    variables = os.environ | {"PATH": f"{FRESH / 'bin'}{os.pathsep}{os.defpath}"}
    for absent in ("wordpin", "dvc", "peft"):
        assert subprocess.run([FRESH / "bin/python", "-c", f"import {absent}"], env=variables).returncode

    address = f"http://127.0.0.1:{(port := free_port())}"
    command = [FRESH / "bin/mlflow", "models", "serve", "-m", folder, "--env-manager", "local", "--host", "127.0.0.1"]
    # MLflow starts `uvicorn` by its name, so the development environment must not be on PATH.
    with running([*command, "--port", port], tmp_path / "log", tmp_path, variables, FRESH / "bin") as server:
        wait_until(lambda: answers(f"{address}/ping") or server.poll() is not None, "MLflow's server")
        assert server.poll() is None, (tmp_path / "log").read_text()
        programs = [each.cmdline()[0] for each in psutil.Process(server.pid).children(recursive=True)]
        assert programs and all(Path(program).is_relative_to(FRESH) for program in programs)
        body = json.dumps({"inputs": [{"words": ["music@2"], "n": 1}]}).encode()
        call = urllib.request.Request(f"{address}/invocations", body, {"Content-Type": "application/json"})
        [answer] = json.load(urllib.request.urlopen(call))["predictions"]
    assert [sentence["tokens"][1] for sentence in answer["sentences"]] == ["music"]
