"""benchmarks/gpu.py, on the CPU."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from wordpin.models.gru import GRU
from wordpin.models.settings import VARIANTS

FOLDER = Path(__file__).parents[1] / "benchmarks"


def test_it_passes_every_check_and_measures_every_variant():
    command = [sys.executable, FOLDER / "gpu.py", "--device", "cpu"]
    *lines, last = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert sum(line.endswith("as on the CPU") for line in lines) == 26
    assert all(json.loads(last)[name] > 0 for name in ("baseline", *VARIANTS, "engine_list", "engine_one_by_one"))


@pytest.mark.parametrize("name", ["training pos_hidden", "training word-level writer", "sampling asyn"])
def test_a_fault_in_the_gpus_code_fails_a_check(name, monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    import gpu_checks

    usual = GRU.run_builtin
    monkeypatch.setattr(GRU, "run_builtin", lambda *arguments: usual(*arguments).flip(0))
    with pytest.raises(gpu_checks.MismatchError):
        gpu_checks.checks(torch.device("cpu"))[name]()
