from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.end_to_end.project import Project


@pytest.fixture(scope="session")
def twins(tmp_path_factory):
    """Two whole runs from nothing. The second logs every import of its stages."""
    folder = tmp_path_factory.mktemp("projects")
    first, second = Project.create(folder / "first"), Project.create(folder / "second, café 100%")
    with ThreadPoolExecutor() as pool:
        plain = pool.submit(first.repro)
        second.log = second.run("dvc", "repro", PYTHONPROFILEIMPORTTIME="1", merged=True).stdout
        plain.result()
    first.commit()
    return first, second


@pytest.fixture
def finished(twins):
    """For tests that change nothing."""
    return twins[0]


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy(tmp_path / "project")
