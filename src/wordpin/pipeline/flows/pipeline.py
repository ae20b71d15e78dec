"""The pipeline as a Prefect flow: a task for each stale stage. DVC alone knows the graph."""

import json
from pathlib import Path
from typing import Any

from prefect import flow, task
from prefect.artifacts import create_table_artifact
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture, wait
from prefect.task_runners import ThreadPoolTaskRunner

from wordpin.console import FLOW_QUIET_SECONDS, heartbeat, say
from wordpin.errors import TransientError
from wordpin.paths import METRICS
from wordpin.pipeline.flows.dvc import Node, planned, run_stage
from wordpin.pipeline.flows.lock import project_lock
from wordpin.pipeline.flows.processes import Processes
from wordpin.pipeline.flows.resources import Need, Resources, need_of, resources_of
from wordpin.pipeline.params import load_params
from wordpin.storage import flattened

# Tasks wait for their inputs and for cores inside their threads, so each needs one.
TASK_RUNNER: Any = ThreadPoolTaskRunner(max_workers=1000)


def _is_transient(task: Any, task_run: Any, state: Any) -> bool:
    return isinstance(state.result(raise_on_failure=False), TransientError)


@task(cache_policy=NO_CACHE, retry_condition_fn=_is_transient)
def stage(name: str, need: Need, resources: Resources, processes: Processes) -> bool:
    with resources.hold(need) as variables:
        if ran := run_stage(name, variables, processes):
            say(f"{name}: done")
        return ran


def run_stages(graph: dict[str, Node], names: list[str]) -> list[str]:
    """Runs stages as tasks of the current flow.

    Returns those that ran, or raises the first failure after all have ended.
    """
    if not names:
        return []
    params = load_params(Path("params.yaml"))
    machine, resources, processes = params.machine, resources_of(params), Processes()
    retried: Any = stage.with_options(retries=machine.retries, retry_delay_seconds=machine.retry_seconds)
    futures: dict[str, PrefectFuture[bool]] = {}
    try:
        for name in names:
            before = [futures[other] for other in graph[name].after if other in futures]
            need = need_of(graph[name], machine.threads)
            futures[name] = retried.with_options(name=name).submit(name, need, resources, processes, wait_for=before)
        wait(list(futures.values()))
    finally:
        processes.stop()  # after a signal, Prefect would wait for every task that it has been given
    # Without this the flow would end as completed, whatever became of its tasks.
    return [name for name, future in futures.items() if future.result()]


def attach_metrics() -> None:
    rows = [
        {"file": path.as_posix(), "metric": key, "value": value}
        for path in sorted(METRICS.glob("*/*.json"))
        for key, value in flattened(json.loads(path.read_bytes()))
    ]
    create_table_artifact(rows, key="metrics")


@flow(name="wordpin-pipeline", task_runner=TASK_RUNNER)
def pipeline(targets: list[str] | None = None) -> list[str]:
    """Brings the targets, by default all stages, up to date. Returns the stages that ran."""
    with project_lock(), heartbeat("pipeline", FLOW_QUIET_SECONDS):
        ran = run_stages(*planned(targets or []))
        attach_metrics()
    return ran
