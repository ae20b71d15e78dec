"""The retraining flow on a schedule: served from this folder, or handed to workers that clone the project."""

from contextlib import suppress
from typing import Any

from prefect import flow, serve
from prefect.client.orchestration import get_client
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.client.schemas.schedules import CronSchedule
from prefect.exceptions import ObjectAlreadyExists
from prefect.runner.storage import GitRepository
from prefect.workers.process import ProcessWorker

from wordpin.errors import UserError

ENTRYPOINT = "flows/retrain.py:retrain"
# A run that is due while another is going is dropped: the next one will see the same new data.
ONE_AT_A_TIME = ConcurrencyLimitConfig(limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW)


def checked_cron(expression: str) -> str:
    try:
        return CronSchedule(cron=expression).cron
    except ValueError:
        raise UserError(f'{expression!r} is not a cron expression. "0 3 * * *" is every day at three.') from None


def serve_retraining(name: str, cron: str, corpus: str | None) -> None:
    """Until interrupted."""
    retrain: Any = flow.from_source(".", ENTRYPOINT)
    deployment = retrain.to_deployment(name, cron=cron, parameters={"corpus": corpus}, concurrency_limit=ONE_AT_A_TIME)
    serve(deployment, print_starting_message=False)


def deploy_to_workers(name: str, cron: str, corpus: str | None, repository: str, pool: str) -> None:
    # Through the client, since `prefect work-pool create` has the server call an outside host.
    with get_client(sync_client=True) as client, suppress(ObjectAlreadyExists):
        template = ProcessWorker.get_default_base_job_template()
        client.create_work_pool(WorkPoolCreate(name=pool, type="process", base_job_template=template))
    retrain: Any = flow.from_source(GitRepository(repository), ENTRYPOINT)
    retrain.deploy(
        name,
        pool,
        cron=cron,
        parameters={"corpus": corpus, "from_champion": True},
        concurrency_limit=ONE_AT_A_TIME,
        print_next_steps=False,
        ignore_warnings=True,
    )
