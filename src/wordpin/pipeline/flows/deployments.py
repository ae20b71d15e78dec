"""Puts the retraining flow on a schedule, either in this folder or on workers that clone the project."""

import re
from contextlib import suppress
from datetime import timedelta
from typing import Any
from urllib.parse import unquote, urlsplit
from uuid import UUID
from zoneinfo import available_timezones

from prefect import flow, serve
from prefect.blocks.system import Secret
from prefect.client.orchestration import get_client
from prefect.client.schemas.actions import GlobalConcurrencyLimitUpdate, WorkPoolCreate
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy, StateType
from prefect.client.schemas.schedules import CronSchedule
from prefect.events.actions import ChangeFlowRunState
from prefect.events.schemas.automations import AutomationCore, EventTrigger, Posture
from prefect.exceptions import ObjectAlreadyExists
from prefect.runner.storage import GitRepository
from prefect.schedules import Cron, Schedule
from prefect.states import Crashed
from prefect.workers.process import ProcessWorker
from pydantic import SecretStr

from wordpin.errors import UserError
from wordpin.lineage.git import folder_in_repository
from wordpin.pipeline.flows.lock import project_lock

ENTRYPOINT = "flows/retrain.py:retrain"
# A run that is due while another is going is dropped: the next one will see the same new data.
ONE_AT_A_TIME = ConcurrencyLimitConfig(limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW)
# A dead run must end before its lease does, at five minutes. Later, its end would free the next run's slot.
HEARTBEATS, SILENT_FOR = {"env": {"PREFECT_FLOWS_HEARTBEAT_FREQUENCY": "30"}}, timedelta(seconds=100)


def checked_schedule(cron: str, timezone: str) -> Schedule:
    if timezone not in available_timezones():
        raise UserError(f"{timezone!r} is not a time zone. Give a name such as Europe/Paris or UTC.")
    try:
        return Cron(CronSchedule(cron=cron).cron, timezone=timezone)
    except ValueError:
        raise UserError(f'{cron!r} is not a cron expression. "0 3 * * *" is every day at three.') from None


def serve_retraining(name: str, schedule: Schedule, corpus: str | None) -> None:
    """Runs the schedule from this folder until it is interrupted."""
    retrain: Any = flow.from_source(".", ENTRYPOINT)
    deployment = retrain.to_deployment(
        name, schedule=schedule, parameters={"corpus": corpus}, concurrency_limit=ONE_AT_A_TIME
    )
    with project_lock():  # so no run is going here, and the slot can only be held by one that was killed
        _free_slot(deployment.apply())
    serve(deployment, print_starting_message=False)


def _free_slot(deployment: UUID) -> None:
    """Marks killed runs as crashed, and frees the one slot.

    Call it only while no run is going, since it frees any holder's.
    """
    is_open = {"state": {"type": {"any_": ["PENDING", "RUNNING"]}}, "deployment_id": {"any_": [deployment]}}
    with get_client(sync_client=True) as client:
        for run in client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(is_open)):
            client.set_flow_run_state(run.id, Crashed(message="Its process was killed."), force=True)
        if limit := client.read_deployment(deployment).global_concurrency_limit:
            client.update_global_concurrency_limit(limit.name, GlobalConcurrencyLimitUpdate(active_slots=0))


def _repository(url: str, name: str) -> GitRepository:
    """Moves a token in the URL into a Secret block, which Prefect encrypts, since anyone can read a deployment."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.username:
        return GitRepository(url)
    if parts.scheme == "http":
        raise UserError("Prefect sends credentials over https only. Use an https URL, or git's credential helper.")
    token: Secret[str] = Secret(value=SecretStr(unquote(parts.password or parts.username)))
    token.save(re.sub("[^a-z0-9]+", "-", f"wordpin-{name}-git".lower()), overwrite=True)
    user = {"username": unquote(parts.username)} if parts.password else {}
    return GitRepository(
        parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl(), {**user, "access_token": token}
    )


def deploy_to_workers(name: str, schedule: Schedule, corpus: str | None, repository: str, pool: str) -> None:
    # Through the client, since `prefect work-pool create` has the server call an outside host.
    with get_client(sync_client=True) as client, suppress(ObjectAlreadyExists):
        template = ProcessWorker.get_default_base_job_template()
        client.create_work_pool(WorkPoolCreate(name=pool, type="process", base_job_template=template))
    folder = folder_in_repository()
    retrain: Any = flow.from_source(_repository(repository, name), folder + ENTRYPOINT)
    deployment = retrain.deploy(
        name,
        pool,
        schedule=schedule,
        parameters={"corpus": corpus, "from_champion": True, "folder": folder},
        concurrency_limit=ONE_AT_A_TIME,
        print_next_steps=False,
        ignore_warnings=True,
        job_variables=HEARTBEATS,
    )
    _watch(name, deployment)


def _watch(name: str, deployment: UUID) -> None:
    """Adds an automation that ends a run whose heartbeats have stopped, which also frees its slot."""
    trigger = EventTrigger(
        after={"prefect.flow-run.heartbeat"},
        expect={f"prefect.flow-run.{event}" for event in ("heartbeat", "Completed", "Failed", "Cancelled", "Crashed")},
        match={"prefect.resource.id": "prefect.flow-run.*"},
        match_related={"prefect.resource.id": f"prefect.deployment.{deployment}"},
        for_each={"prefect.resource.id"},
        posture=Posture.Proactive,
        within=SILENT_FOR,
    )
    crash = ChangeFlowRunState(name=None, state=StateType.CRASHED, message="Its heartbeats stopped.", force=False)
    automation = AutomationCore(name=f"wordpin-{name}-killed-runs", trigger=trigger, actions=[crash])
    with get_client(sync_client=True) as client:
        for earlier in client.read_automations_by_name(automation.name):
            client.delete_automation(earlier.id)
        client.create_automation(automation)
