"""A data set on Dask workers of one thread each: the rate of one and of two, and the bytes after one is killed.

The baseline is one process with all the cores. Loading is not timed, since a large run hardly notices it.

    python benchmarks/cluster.py data/movies/generator
"""

import argparse
import json
import tempfile
import threading
import time
from pathlib import Path

import psutil
from distributed import Client, LocalCluster

from wordpin.data_sets.cluster import Cluster, connected
from wordpin.data_sets.jobs import GenerateJob, ListedRequest
from wordpin.data_sets.quotas import Size
from wordpin.data_sets.requests import DataSet
from wordpin.generation.request import Request
from wordpin.generation.service import Service


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("--total", type=int, default=100)
    arguments = parser.parse_args()
    service, shared = Service.load(arguments.model), Request()

    def written(cluster: Cluster | None) -> tuple[bytes, float]:
        job = GenerateJob(
            service, [ListedRequest(shared)], DataSet(service, shared, [], None, Size(arguments.total)), cluster
        )
        with tempfile.TemporaryDirectory() as folder:
            started = time.perf_counter()
            job.run("jsonl", path := Path(folder, "set.jsonl"))
            return path.read_bytes(), round(arguments.total / (time.perf_counter() - started), 2)

    runs = {"one_process": written(None)}
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
    with LocalCluster(n_workers=0, **options) as local, Client(local) as client:
        for count, name in {1: "one_worker", 2: "two_workers"}.items():
            local.scale(count)
            client.wait_for_workers(count)
            with connected(local.scheduler_address, service, arguments.model, "auto") as cluster:
                list(cluster.answers([Request({"effort": "quick"}, n=1)] * 16 * count))
                runs[name] = written(cluster)
        victim = psutil.Process(next(iter(local.workers.values())).pid)
        threading.Timer(arguments.total / runs["two_workers"][1] / 2, victim.kill).start()
        with connected(local.scheduler_address, service, arguments.model, "auto") as cluster:
            runs["one_killed"] = written(cluster)
        is_killed = not victim.is_running()
    rates = {name: rate for name, (_, rate) in runs.items()}
    facts = {"same_bytes": len({content for content, _ in runs.values()}) == 1, "was_killed": is_killed, **rates}
    ours, baseline = rates["two_workers"], rates["one_process"]
    print(json.dumps(facts | {"ours": ours, "baseline": baseline, "ratio": round(ours / baseline, 2)}))


if __name__ == "__main__":
    main()
