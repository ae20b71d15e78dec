"""One command for a GPU host with no network: checks it against the CPU, and times training and the engine.

    PYTHONPATH=src python benchmarks/gpu.py

Every variant of Coupled-RNN is set beside plain PyTorch's pos+hidden, which runs on cuDNN, at the same batch. It exits
with 1 if a check fails. `--device cpu` runs the GPU's code on the CPU, and measures only for a moment.
"""

import argparse
import json
import sys
import traceback
from collections.abc import Callable, Mapping

import torch
from gpu_checks import checks
from train import OUR_BATCH, baseline_step, our_step, tokens_per_second, zipf_sentences

from wordpin.errors import plain_errors
from wordpin.models.settings import VARIANTS
from wordpin.models.training.devices import choose_device, device_named

SECONDS, CPU_BATCH = 15, 4  # for each variant on a GPU; on a CPU, one step of so many sentences


def check_pretrained(device: torch.device) -> None:
    import gpu_pretrained  # so that a host without its libraries fails this check alone

    gpu_pretrained.check_pretrained(device)


def engine_rates_on(device: torch.device) -> dict[str, float]:
    import gpu_pretrained

    rates = gpu_pretrained.engine_rates(device)
    print("engine: {engine_list} requests/s as a list, {engine_one_by_one} one by one".format(**rates), flush=True)
    return rates


def failures_of(named_checks: Mapping[str, Callable[[], object]]) -> list[str]:
    """A GPU is often rented by the minute, so one fault does not hide the next."""
    failed = []
    for name, check in named_checks.items():
        try:
            check()
        except Exception:
            traceback.print_exc()
            failed.append(name)
        print(f"{name:30}{'FAILED' if name in failed else 'as on the CPU'}", flush=True)
    return failed


def rates_on(device: torch.device) -> dict[str, int]:
    is_gpu, rates = device.type == "cuda", {}
    batch, seconds = (OUR_BATCH, SECONDS) if is_gpu else (CPU_BATCH, 0)
    data = zipf_sentences(2000 * batch)
    for name in ("baseline", *VARIANTS):
        if is_gpu:
            torch.cuda.reset_peak_memory_stats()
        step = our_step(data, name, device) if name in VARIANTS else baseline_step(data, device)
        rates[name] = round(tokens_per_second(step, data, batch, seconds, device))
        memory = f"{torch.cuda.max_memory_allocated() / 1e9:6.1f} GB" if is_gpu else ""
        print(f"{name:14}{rates[name]:11,} tokens/s {rates[name] / rates['baseline']:6.1f}x{memory}", flush=True)
        del step
    return rates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", default="cuda", choices=["cuda", "cpu"])
    device, engine = device_named(parser.parse_args().device), dict[str, float]()
    # The engine comes first, as it is served. Training's setup switches the process to other kernels.
    failed = failures_of({"the engine": lambda: engine.update(engine_rates_on(device))})
    choose_device("cuda" if device.type == "cuda" else "cpu")
    failed += failures_of(checks(device) | {"the pretrained writer": lambda: check_pretrained(device)})
    rates = rates_on(device)
    name = torch.cuda.get_device_name() if device.type == "cuda" else "cpu"
    ratio = {"ours": rates["pos_hidden"], "ratio": round(rates["pos_hidden"] / rates["baseline"], 2)}
    print(json.dumps({**rates, **engine, **ratio, "unit": "tokens/s", "device": name, "failed": failed}))
    sys.exit(bool(failed))


if __name__ == "__main__":
    with plain_errors():
        main()
