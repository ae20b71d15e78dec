import os
import subprocess
import sys
import zipfile

import pytest
from filelock import FileLock

from tests.end_to_end.project import ROOT, Project
from tests.servers import answers, free_port, running, wait_until


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A whole run from nothing, made once for all test processes. Tests must not change it."""
    shared = tmp_path_factory.getbasetemp()
    folder = (shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared) / "finished"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            project = Project.create(folder)
            project.repro()
            assert all(path.startswith(("dvc.lock", "metrics/", "versions/")) for path in project.changes())
            project.commit()
    return Project(folder)


@pytest.fixture
def project(finished, tmp_path, monkeypatch):
    """A copy at another path, which is also the current folder."""
    copy = finished.copy(tmp_path / "project")
    monkeypatch.chdir(copy.folder)
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", copy.environment()["DVC_SITE_CACHE_DIR"])
    return copy


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """The folder that installing the built wheel gives."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "installed")
    return folder / "installed"


@pytest.fixture(scope="session")
def prefect(tmp_path_factory):
    """The variables that lead to a real server."""
    home, port = tmp_path_factory.mktemp("prefect"), free_port()
    variables = {"PREFECT_HOME": str(home), "PREFECT_API_URL": f"http://127.0.0.1:{port}/api"}
    command = ["prefect", "server", "start", "--host", "127.0.0.1", "--port", port, "--no-ui"]
    with running(command, home / "log", env=os.environ | variables):
        wait_until(lambda: answers(f"{variables['PREFECT_API_URL']}/health"), "Prefect")
        yield variables
