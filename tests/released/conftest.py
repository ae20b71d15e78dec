import tarfile
from pathlib import Path

import pytest

import wordpin
from tests.end_to_end.conftest import prefect  # noqa: F401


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
