import pytest
import torch

from wordpin.errors import UserError
from wordpin.models.training.devices import choose_device, device_named, matmul_dtype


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


@pytest.mark.parametrize(
    ("capability", "expected"),
    [((6, 1), "cpu"), ((7, 0), "cpu"), ((7, 5), "cuda"), ((8, 9), "cuda"), ((13, 0), "cuda")],
)
def test_auto_passes_over_a_card_that_torch_was_not_built_for(capability, expected, monkeypatch, capsys):
    facts = {"is_available": True, "get_device_capability": capability, "get_device_name": "Old Card"}
    for name, value in (facts | {"get_arch_list": ["sm_75", "sm_86", "sm_90a", "sm_120", "compute_120"]}).items():
        monkeypatch.setattr(torch.cuda, name, lambda value=value: value)
    assert device_named("auto").type == expected
    assert ("cannot run on the Old Card" in capsys.readouterr().err) == (expected == "cpu")
    if expected == "cpu":
        with pytest.raises(UserError, match="Old Card"):
            device_named("cuda")
