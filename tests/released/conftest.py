import shutil
import tarfile
from pathlib import Path

import pytest

import wordpin
from tests.end_to_end.conftest import prefect  # noqa: F401
from wordpin.pipeline.training.labels import ENGLISH, MULTILINGUAL


def unpacked(folder, release="."):
    with tarfile.open(Path(__file__).parent / release / "project.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def folder_of_version_1(tmp_path):
    return unpacked(tmp_path / "project")


@pytest.fixture(scope="session")
def generator_of_version_1(tmp_path_factory):
    return wordpin.Generator.load(unpacked(tmp_path_factory.mktemp("version_1")) / "data/tiny/generator")


@pytest.fixture
def folder_of_version_2(tmp_path):
    return unpacked(tmp_path / "project_2", "version_2")


@pytest.fixture
def folder_of_version_3(tmp_path):
    return unpacked(tmp_path / "project_3", "version_3")


@pytest.fixture
def cached_embedding(embedding_model, tmp_path, monkeypatch):
    """Puts a stand-in for each default embedding in the hub's cache, so that stored settings can run as they are."""
    for name, _, revision in (each.partition("@") for each in (ENGLISH, MULTILINGUAL)):
        shutil.copytree(embedding_model, tmp_path / f"hub/models--{name.replace('/', '--')}/snapshots/{revision}")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
