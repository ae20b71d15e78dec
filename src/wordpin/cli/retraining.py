"""The commands `retrain`, `schedule`, `promote`, `rollback` and `restore`."""

import argparse
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wordpin.cli.common import AddCommand, print_json
from wordpin.console import FLOW_QUIET_SECONDS, heartbeat, say
from wordpin.errors import TransientError, UserError, WordpinError, plain_errors
from wordpin.paths import LOCK, project_root
from wordpin.pipeline.flows.results import FAILED, NOTHING_NEW, REJECTED, Result, RetrainingError

LONGEST_REASON = 2000  # it must fit in an MLflow tag


def add_commands(add_command: AddCommand) -> None:
    retrain = add_command("retrain", "Rerun what new data has made stale, and promote the result if it is better.")
    retrain.add_argument("--dry-run", action="store_true", help="list the stale stages, and change nothing")
    retrain.add_argument("--json", action="store_true", help="print a line of JSON for each corpus")
    retrain.set_defaults(run=run_retrain)

    schedule = add_command("schedule", "Retrain on a schedule, until interrupted.")
    schedule.add_argument("--cron", required=True, metavar="EXPR", help='such as "0 3 * * *"')
    schedule.add_argument("--timezone", default="UTC", metavar="NAME", help="such as Europe/Paris (%(default)s)")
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
    """Runs the stale stages for flows/pipeline.py."""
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
    from wordpin.pipeline.flows.dvc import planned
    from wordpin.pipeline.flows.lock import project_lock

    with project_lock(), heartbeat("pipeline", FLOW_QUIET_SECONDS):
        _, stale = planned(targets)
    return bool(stale)


def _pass_on_key(key: str | None) -> None:
    """Checks a signing key before any training starts, and gives its path to the flow through the environment."""
    from wordpin.lineage.signing import KEY_VARIABLE, Signer

    if (key := os.environ.get(KEY_VARIABLE) or None if key is None else key) is not None:
        Signer(key)
        os.environ[KEY_VARIABLE] = str(Path(key).expanduser().resolve())


def run_retrain(arguments: argparse.Namespace) -> int:
    _pass_on_key(arguments.key)
    os.chdir(project_root())
    if arguments.dry_run:
        return _list_pending(arguments.corpus, arguments.json)
    results: list[Result] = []
    try:
        with heartbeat("retrain", FLOW_QUIET_SECONDS):  # also while Prefect's server starts
            results = _results_if_idle(arguments.corpus) or _results_of_flow(arguments.corpus)
    except WordpinError as error:
        failure = Result(arguments.corpus or "all", FAILED, reason=str(error))
        results = error.results if isinstance(error, RetrainingError) else [failure]
        raise
    finally:
        for result in results if arguments.json else ():
            print_json(result._asdict())
    return int(any(result.outcome == REJECTED for result in results))


def _results_of_flow(corpus: str | None) -> list[Result]:
    with _prefect():
        from wordpin.pipeline.flows.retrain import retrain

        return retrain(corpus)


def _results_if_idle(corpus: str | None) -> list[Result]:
    """Ends a run that has nothing to do without starting Prefect. The list is empty if there is work."""
    from wordpin.pipeline.flows.dvc import read_graph, run_plan
    from wordpin.pipeline.flows.lock import project_lock
    from wordpin.pipeline.flows.pending import Pending, corpora_of, nothing_new, sync_champion
    from wordpin.pipeline.tracking.registry import Registry

    with project_lock():
        params, graph = run_plan(), read_graph()
        settings = {name: params.corpora[name].retraining for name in corpora_of(params, corpus)}
        registries = list(map(Registry, settings))
        for registry in registries:
            registry.require_own()
            sync_champion(registry, settings[registry.corpus])
        if not all(Pending(graph, name, own).is_empty for name, own in settings.items()):
            return []
    return list(map(nothing_new, registries))


def _list_pending(corpus: str | None, as_json: bool) -> int:
    from wordpin.lineage.lock import Lock
    from wordpin.pipeline.flows.dvc import read_graph
    from wordpin.pipeline.flows.lock import project_lock
    from wordpin.pipeline.flows.pending import Pending, corpora_of
    from wordpin.pipeline.graph.dvc_yaml import current_params
    from wordpin.pipeline.staleness import with_other_plan

    with project_lock():
        params, graph = current_params(), read_graph()
        changed = with_other_plan(params, Lock.load(LOCK)) if LOCK.exists() else ()
        for name in corpora_of(params, corpus):
            pending = Pending(graph, name, params.corpora[name].retraining, changed)
            stages, is_idle = [*pending.data_stages, *pending.model_stages], pending.is_empty
            if as_json:
                print_json({"corpus": name, "outcome": NOTHING_NEW if is_idle else "pending", "stages": stages})
            else:
                print(
                    f"{name}: {NOTHING_NEW}." if is_idle else f"{name} would run: {', '.join([*stages, 'the gate'])}."
                )
    return 0


def run_schedule(arguments: argparse.Namespace) -> int:
    if arguments.pool and arguments.key:
        raise UserError("A key is never sent to workers. Set WORDPIN_SIGNING_KEY to its path on each of them.")
    _pass_on_key(arguments.key)
    os.chdir(project_root())
    from wordpin.pipeline.flows.pending import corpora_of
    from wordpin.pipeline.graph.dvc_yaml import current_params
    from wordpin.pipeline.tracking.registry import Registry
    from wordpin.text.spelling import plain_name

    corpora = corpora_of(current_params(), arguments.corpus)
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

        schedule = deployments.checked_schedule(arguments.cron, arguments.timezone)
        if arguments.pool:
            deployments.deploy_to_workers(name, schedule, arguments.corpus, arguments.repository, arguments.pool)
            print(
                f"Deployed as wordpin-retrain/{name}. Workers run `prefect worker start --pool NAME`.", file=sys.stderr
            )
        else:
            say(f"Serving wordpin-retrain/{name} at {schedule.cron!r}, in {schedule.timezone}. Ctrl-C stops it.")
            deployments.serve_retraining(name, schedule, arguments.corpus)
    return 0


def _chosen_corpus(corpus: str | None) -> str:
    from wordpin.pipeline.params import load_params

    os.chdir(project_root())
    return load_params(Path("params.yaml")).choose_corpus(corpus)


def run_promote(arguments: argparse.Namespace) -> int:
    if not 0 < len(why := arguments.why.strip()) <= LONGEST_REASON:
        raise UserError(f"--why needs a reason, of {LONGEST_REASON:,} characters at most.")
    from wordpin.pipeline.flows.champion import promote
    from wordpin.pipeline.flows.lock import file_lock
    from wordpin.pipeline.tracking.registry import Registry

    corpus = _chosen_corpus(arguments.corpus)
    with file_lock("champion"):
        promote(Registry(corpus), arguments.version, why)
    return 0


def run_rollback(arguments: argparse.Namespace) -> int:
    from wordpin.pipeline.flows.champion import roll_back
    from wordpin.pipeline.flows.lock import file_lock
    from wordpin.pipeline.tracking.registry import Registry

    corpus = _chosen_corpus(arguments.corpus)
    with file_lock("champion"):
        roll_back(Registry(corpus), arguments.to)
    return 0


def run_restore(arguments: argparse.Namespace) -> int:
    from wordpin.pipeline.flows.champion import choose_version
    from wordpin.pipeline.flows.lock import project_lock
    from wordpin.pipeline.flows.restore import restore
    from wordpin.pipeline.graph.template import require_upgraded
    from wordpin.pipeline.tracking.registry import Registry

    corpus = _chosen_corpus(arguments.corpus)
    require_upgraded()
    registry = Registry(corpus)
    with project_lock():
        restore(registry.record_of(choose_version(registry, arguments.version)))
    return 0
