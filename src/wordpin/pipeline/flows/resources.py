"""Shares out cores and GPUs among stages that run side by side."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from wordpin.pipeline.flows.dvc import Node
from wordpin.pipeline.params import Params
from wordpin.storage import read_json


class Need(NamedTuple):
    cores: int
    gpus: int


def need_of(node: Node, threads: int) -> Need:
    """Returns the cores and GPUs for a stage.

    It gets as many threads as under `dvc repro`, since they affect rounding.
    """
    plan = read_json(node.plan) if node.plan else {"code": {}}
    if "wordpin.models.network" not in plan["code"]:
        return Need(1, 0)
    settings = plan["settings"]
    processes = settings.get("training", {}).get("processes", 1)
    threads = min(threads, int(os.environ.get("OMP_NUM_THREADS") or threads))
    return Need(max(threads, processes), processes if settings.get("device") in ("auto", "cuda") else 0)


class Resources:
    def __init__(self, cores: int, gpus: list[str]) -> None:
        self.cores, self._gpu_count = cores, len(gpus)
        self._free_cores, self._free_gpus, self._changed = cores, gpus, threading.Condition()

    @contextmanager
    def hold(self, need: Need) -> Iterator[dict[str, str]]:
        """Waits for free cores and GPUs, and yields the variables that confine a stage to its GPUs."""
        cores, count = min(need.cores, self.cores), min(need.gpus, self._gpu_count)
        with self._changed:
            self._changed.wait_for(lambda: self._free_cores >= cores and len(self._free_gpus) >= count)
            self._free_cores -= cores
            gpus, self._free_gpus = self._free_gpus[:count], self._free_gpus[count:]
        try:
            yield {"CUDA_VISIBLE_DEVICES": ",".join(gpus)} if gpus else {}
        finally:
            with self._changed:
                self._free_cores += cores
                self._free_gpus += gpus
                self._changed.notify_all()


def resources_of(params: Params) -> Resources:
    gpus: list[str] = []
    if params.device in ("auto", "cuda"):
        import torch

        count, visible = torch.cuda.device_count(), os.environ.get("CUDA_VISIBLE_DEVICES")
        gpus = visible.split(",")[:count] if visible else list(map(str, range(count)))
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return Resources(params.machine.cores or usable or 1, gpus[: params.machine.gpus])
