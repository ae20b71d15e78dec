import json
import os
import runpy
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

import wordpin  # switches telemetry off before any test imports a tool
from wordpin.cli.main import main

GUARD = Path(__file__).parent / "offline"
runpy.run_path(str(GUARD / "sitecustomize.py"))
os.environ |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(GUARD / "no models")}  # whatever this machine has fetched
os.environ["WORDPIN_CRITIC"] = "off"  # the tests that want one have a stand-in, or are given its files
os.environ.setdefault("OMP_NUM_THREADS", "1")  # tiny models gain nothing from threads, and projects run side by side
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(GUARD), os.environ.get("PYTHONPATH")]))
# A proxy on loopback would carry requests past the guard, and a developer's server must not get test runs.
for name in list(os.environ):
    if (
        name.lower().endswith("_proxy")
        or name.startswith("OPENAI_")
        or name in ("MLFLOW_TRACKING_URI", "PREFECT_API_URL")
    ):
        del os.environ[name]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def bundle(tmp_path_factory):
    from tests.bundles import build_bundle

    return build_bundle(tmp_path_factory.mktemp("bundle") / "data/tiny")


@pytest.fixture(scope="session")
def generator(bundle):
    return wordpin.Generator.load(bundle)


@pytest.fixture(scope="session")
def base_model(tmp_path_factory):
    from tests.bundles import build_base

    return build_base(tmp_path_factory.mktemp("base") / "llama")


@pytest.fixture(scope="session")
def embedding_model(tmp_path_factory):
    from tests.bundles import build_embedding

    return build_embedding(tmp_path_factory.mktemp("embedding") / "bert")


@pytest.fixture(scope="session")
def tuned_bundle(bundle, base_model, tmp_path_factory):
    from tests.bundles import build_pretrained_bundle

    return build_pretrained_bundle(bundle, base_model, tmp_path_factory.mktemp("tuned"))


@pytest.fixture(scope="session")
def tuned(tuned_bundle):
    return wordpin.Generator.load(tuned_bundle)


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture(name="wordpin")
def command(capsys):
    """Runs `wordpin` in this process."""

    def run(*arguments):
        capsys.readouterr()
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        return Result(status, *capsys.readouterr())

    return run


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses
def pytest_collection_modifyitems(items):
    """Long tests first, so that the short ones fill the gaps. Each process starts with two tests in hand.

    While the first process makes the shared project, the second has tests that can do without it.
    """
    for item in items:
        if "finished" in item.fixturenames:
            item.add_marker("slow")
    order = ["test_a_worker", "test_data_that_fails", "test_from_wheel", "test_a_schedule", "end_to_end", ""]
    items.sort(key=lambda item: next(place for place, part in enumerate(order) if part in item.nodeid))


@pytest.fixture(params=["cpu_path", "gpu_path"])
def each_path(request, monkeypatch):
    """Also runs a test on the code that a GPU takes."""
    if request.param == "gpu_path":
        monkeypatch.setattr("wordpin.models.pruning.PRUNING_DEVICES", frozenset())
