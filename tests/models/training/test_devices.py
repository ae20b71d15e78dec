import pytest
import torch

from wordpin.errors import UserError
from wordpin.models.training.devices import choose_device, matmul_dtype


@pytest.mark.parametrize(
    ("name", "avx512", "amx", "expected"),
    [
        ("AMD EPYC", True, False, torch.bfloat16),
        ("AMD EPYC", False, False, torch.float32),
        ("Intel Xeon", True, False, torch.float32),
        ("Intel Xeon", True, True, torch.bfloat16),
    ],
)
def test_a_processor_uses_bfloat16_only_when_asked_and_where_it_is_faster(name, avx512, amx, expected, monkeypatch):
    processor = {"cpu_name": name, "avx512_bf16": avx512, "amx_bf16": amx}
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: processor)
    assert matmul_dtype(torch.device("cpu"), on_cpu=True) == expected
    assert matmul_dtype(torch.device("cpu")) == torch.float32


def test_a_device_that_is_not_here_is_refused():
    absent = "mps" if not torch.backends.mps.is_available() else "cuda"
    assert choose_device("cpu").type == "cpu"
    assert choose_device("auto").type != absent
    with pytest.raises(UserError, match=f"set to {absent}"):
        choose_device(absent)
