"""wordpin retrain, schedule, promote, rollback and restore"""

import argparse
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wordpin.cli.common import AddCommand
from wordpin.errors import TransientError, UserError, plain_errors
from wordpin.paths import project_root

LONGEST_REASON = 2000  # it must fit in an MLflow tag


def add_commands(add_command: AddCommand) -> None:
    retrain = add_command("retrain", "Rerun what new data has made stale, and promote the result if it is better.")
    retrain.set_defaults(run=run_retrain)

    schedule = add_command("schedule", "Retrain on a schedule, until interrupted.")
    schedule.add_argument("--cron", required=True, metavar="EXPR", help='in UTC, such as "0 3 * * *"')
    schedule.add_argument(
        "--pool", metavar="NAME", help="hand the runs to the workers of this Prefect pool, and return"
    )
    schedule.add_argument("--repository", metavar="URL", help="with --pool: the project's git repository")
    schedule.set_defaults(run=run_schedule)

    promote = add_command("promote", "Make a version the champion whatever the gate said, and record who did and why.")
    promote.add_argument("version", type=int, metavar="VERSION")
    promote.add_argument("--why", required=True, metavar="TEXT", help="kept with the version, for auditors")
    promote.set_defaults(run=run_promote)

    rollback = add_command("rollback", "Make the previous champion the champion again.")
    rollback.add_argument("--to", type=int, metavar="VERSION", help="or any other version, whatever the gate said")
    rollback.set_defaults(run=run_rollback)

    restore = add_command("restore", "Bring back a version's params.yaml, dvc.lock, data and models.")
    restore.add_argument("version", type=int, nargs="?", metavar="VERSION", help="by default the champion")
    restore.set_defaults(run=run_restore)
    for parser in (retrain, schedule):
        parser.add_argument("--key", metavar="PRIVATE.pem", help="sign each new version (WORDPIN_SIGNING_KEY)")
    for parser in (retrain, schedule, promote, rollback, restore):
        parser.add_argument("--corpus", metavar="NAME", help="if the project has several")


@contextmanager
def _prefect(*, lasting: bool = False) -> Iterator[None]:
    from wordpin.pipeline.flows.server import prefect_server

    # Prefect would print each of our one-line errors as a traceback. Its server still gets the whole log.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a server that we started is stopped too
    with prefect_server(lasting=lasting):
        from prefect.client.orchestration import get_client
        from prefect.events.worker import EventsWorker
        from prefect.logging.handlers import APILogWorker

        with get_client(sync_client=True) as client:
            if error := client.api_healthcheck():
                raise TransientError(f"The Prefect server in PREFECT_API_URL does not answer: {error}")
        try:
            yield
        finally:  # logs and task states are sent in the background, and the server may be about to stop
            APILogWorker.drain_all(timeout=10)
            EventsWorker.drain_all(timeout=10)


def run_pipeline(targets: list[str]) -> int:
    """For flows/pipeline.py, in the projects of every release."""
    with plain_errors():
        os.chdir(project_root())
        ran: list[str] = []
        # A server that is running already costs little, and keeps a record of idle runs too.
        if os.environ.get("PREFECT_API_URL") or _has_stale_stages(targets):
            with _prefect():
                from wordpin.pipeline.flows.pipeline import pipeline

                ran = pipeline(targets or None)
        print(f"Stages run: {len(ran)}", file=sys.stderr)
    return 0


def _has_stale_stages(targets: list[str]) -> bool:
    from wordpin.console import FLOW_QUIET_SECONDS, heartbeat
    from wordpin.pipeline.flows.dvc import planned
    from wordpin.pipeline.flows.lock import project_lock

    with project_lock(), heartbeat("pipeline", FLOW_QUIET_SECONDS):
        _, stale = planned(targets)
    return bool(stale)


def _pass_on_key(key: str | None) -> None:
    """A bad key is refused before any training."""
    from wordpin.lineage.signing import KEY_VARIABLE, Signer

    if (key := os.environ.get(KEY_VARIABLE) or None if key is None else key) is not None:
        Signer(key)
        os.environ[KEY_VARIABLE] = str(Path(key).expanduser().resolve())


def run_retrain(arguments: argparse.Namespace) -> int:
    _pass_on_key(arguments.key)
    os.chdir(project_root())
    from wordpin.console import FLOW_QUIET_SECONDS, heartbeat

    with heartbeat("retrain", FLOW_QUIET_SECONDS):  # also while Prefect's server starts
        if _is_idle(arguments.corpus):
            return 0
        with _prefect():
            from wordpin.pipeline.flows.retrain import retrain

            return int("rejected" in retrain(arguments.corpus).values())


def _is_idle(corpus: str | None) -> bool:
    from wordpin.pipeline.flows.dvc import PLAN, read_graph, run_stage
    from wordpin.pipeline.flows.lock import project_lock
    from wordpin.pipeline.flows.pending import Pending, corpora_of, nothing_new, sync_champion
    from wordpin.pipeline.params import load_params
    from wordpin.pipeline.tracking.registry import Registry

    params = load_params(Path("params.yaml"))
    registries = list(map(Registry, corpora_of(params, corpus)))
    with project_lock():
        for registry in registries:
            registry.require_own()
            sync_champion(registry, params.corpora[registry.corpus].retraining)
        run_stage(PLAN)
        graph = read_graph()
        if not all(Pending(graph, each, params.corpora[each.corpus].retraining).is_empty for each in registries):
            return False
    print("\n".join(map(nothing_new, registries)), file=sys.stderr)
    return True


def run_schedule(arguments: argparse.Namespace) -> int:
    if arguments.pool and arguments.key:
        raise UserError("A key is never sent to workers. Set WORDPIN_SIGNING_KEY to its path on each of them.")
    _pass_on_key(arguments.key)
    os.chdir(project_root())
    from wordpin.pipeline.flows.pending import corpora_of
    from wordpin.pipeline.params import load_params
    from wordpin.pipeline.tracking.registry import Registry
    from wordpin.text.spelling import plain_name

    corpora = corpora_of(load_params(Path("params.yaml")), arguments.corpus)
    if bool(arguments.pool) != bool(arguments.repository):
        raise UserError("--pool and --repository go together.")
    for variable in ("PREFECT_API_URL", "MLFLOW_TRACKING_URI") if arguments.pool else ():
        if not os.environ.get(variable):
            raise UserError(f"Workers need servers that they share. Set {variable}.")
    for corpus in corpora if arguments.pool else ():
        Registry(corpus).require_own()
    name = "-".join(filter(None, [plain_name(Path.cwd().name, "project"), arguments.corpus]))
    with _prefect(lasting=True):
        from wordpin.pipeline.flows import deployments

        cron = deployments.checked_cron(arguments.cron)
        if arguments.pool:
            deployments.deploy_to_workers(name, cron, arguments.corpus, arguments.repository, arguments.pool)
            print(
                f"Deployed as wordpin-retrain/{name}. Workers run `prefect worker start --pool NAME`.", file=sys.stderr
            )
        else:
            print(f"Serving wordpin-retrain/{name} at {cron!r}, in UTC. Ctrl-C stops it.", file=sys.stderr, flush=True)
            deployments.serve_retraining(name, cron, arguments.corpus)
    return 0


def _chosen_corpus(corpus: str | None) -> str:
    from wordpin.pipeline.params import load_params

    os.chdir(project_root())
    return load_params(Path("params.yaml")).choose_corpus(corpus)


def run_promote(arguments: argparse.Namespace) -> int:
    if not 0 < len(why := arguments.why.strip()) <= LONGEST_REASON:
        raise UserError(f"--why needs a reason, of {LONGEST_REASON:,} characters at most.")
    from wordpin.pipeline.flows.champion import promote
    from wordpin.pipeline.flows.lock import project_lock
    from wordpin.pipeline.tracking.registry import Registry

    corpus = _chosen_corpus(arguments.corpus)
    with project_lock("champion"):
        promote(Registry(corpus), arguments.version, why)
    return 0


def run_rollback(arguments: argparse.Namespace) -> int:
    from wordpin.pipeline.flows.champion import roll_back
    from wordpin.pipeline.flows.lock import project_lock
    from wordpin.pipeline.tracking.registry import Registry

    corpus = _chosen_corpus(arguments.corpus)
    with project_lock("champion"):
        roll_back(Registry(corpus), arguments.to)
    return 0


def run_restore(arguments: argparse.Namespace) -> int:
    from wordpin.pipeline.flows.champion import choose_version
    from wordpin.pipeline.flows.lock import project_lock
    from wordpin.pipeline.flows.restore import restore
    from wordpin.pipeline.tracking.registry import Registry

    registry = Registry(_chosen_corpus(arguments.corpus))
    with project_lock():
        restore(registry.record_of(choose_version(registry, arguments.version)))
    return 0
