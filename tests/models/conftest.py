import pytest

from wordpin.models import pruning


@pytest.fixture(params=["cpu_path", "gpu_path"])
def each_path(request, monkeypatch):
    """Also runs a test on the code that a GPU takes."""
    if request.param == "gpu_path":
        monkeypatch.setattr(pruning, "PRUNING_DEVICES", frozenset())
