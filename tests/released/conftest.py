import tarfile
from pathlib import Path

import pytest

import wordpin


def unpacked(folder):
    with tarfile.open(Path(__file__).with_name("project.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def folder_of_version_1(tmp_path):
    return unpacked(tmp_path / "project")


@pytest.fixture(scope="session")
def generator_of_version_1(tmp_path_factory):
    return wordpin.Generator.load(unpacked(tmp_path_factory.mktemp("version_1")) / "data/tiny/generator")
