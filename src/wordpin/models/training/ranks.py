"""Data-parallel training under torchrun. Each process, or *rank*, takes a part of every batch.

The ranks together compute the gradient that a single process would.
"""

import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import torch
from torch import distributed

from wordpin.errors import UserError

RENDEZVOUS, HOSTS = "WORDPIN_RENDEZVOUS", "PET_NNODES"


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def leads_host() -> bool:
    """Returns whether this is its host's first rank. That rank writes the files, so every host gets the results."""
    return not int(os.environ["LOCAL_RANK"]) if distributed.is_initialized() else True


def rank_count() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def is_launched() -> bool:
    """Returns whether torchrun started this process."""
    return "TORCHELASTIC_RUN_ID" in os.environ


def per_host(processes: int, device: torch.device) -> int:
    """Returns how many of the processes run on this host. torchrun's variable PET_NNODES gives the number of hosts."""
    hosts = os.environ.get(HOSTS, "1")
    if not hosts.isdecimal() or not int(hosts) or processes % int(hosts):
        raise UserError(f"{HOSTS} is {hosts!r}. It must be a number that divides training.processes, {processes}.")
    own = processes // int(hosts)
    if own > (available := {"cpu": own, "cuda": torch.cuda.device_count()}.get(device.type, 1)):
        raise UserError(f"training.processes is {processes}, but there are {available} {device.type} devices here.")
    return own


def launch(processes: int, command: list[str]) -> int:
    """Runs a Python script in `processes` processes on this host, under torchrun. Returns its exit status."""
    loopback = next(name for _, name in socket.if_nameindex() if name.startswith("lo"))
    with tempfile.TemporaryDirectory() as folder:
        options = [f"--nproc-per-node={processes}"]
        variables = {"OMP_NUM_THREADS": str(max(torch.get_num_threads() // processes, 1))}
        if int(os.environ.get(HOSTS, 1)) == 1:
            # Rendezvous through files: torchrun's TCP store would listen on every interface.
            options += ["--rdzv-backend=c10d", "--rdzv-conf=store_type=file"]
            options += [f"--rdzv-endpoint={folder}/launch", "--local-addr=127.0.0.1"]
            variables |= {RENDEZVOUS: Path(folder, "ranks").as_uri(), "TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1"}
            variables |= {"GLOO_SOCKET_IFNAME": loopback, "NCCL_SOCKET_IFNAME": loopback}
        torchrun = [sys.executable, "-m", "torch.distributed.run", *options, *command]
        return subprocess.run(torchrun, env=os.environ | variables).returncode


def join(device: torch.device) -> torch.device:
    """Joins the other ranks that torchrun started, and returns this one's device."""
    threading.Thread(target=_exit_with_parent, args=[os.getppid()], daemon=True).start()
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    distributed.init_process_group(
        "nccl" if device.type == "cuda" else "gloo",
        os.environ.get(RENDEZVOUS, "env://"),
        rank=int(os.environ["RANK"]),
        world_size=int(os.environ["WORLD_SIZE"]),
    )
    return device


def _exit_with_parent(parent: int) -> None:
    """Exits when the parent dies. Otherwise a rank would outlive a killed run, and write the next run's files."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def agreed_bytes(content: bytes, device: torch.device) -> bytes:
    """Returns rank 0's `content` on every rank."""
    size = round(agreed(len(content), device))
    if rank_count() == 1 or not size:
        return content[:size]
    shared = torch.frombuffer(bytearray(size if rank() else content), dtype=torch.uint8).to(device)
    distributed.broadcast(shared, 0)
    return shared.cpu().numpy().tobytes()


def agreed(value: float, device: torch.device) -> float:
    """Returns rank 0's `value` on every rank, so that rounding cannot make one rank stop before another."""
    if rank_count() == 1:
        return value
    shared = torch.tensor(value, dtype=torch.float64, device=device)
    distributed.broadcast(shared, 0)
    return shared.item()
