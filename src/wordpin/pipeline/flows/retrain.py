"""The retraining flow: check new data, rerun what is stale, and promote the result only if it is better."""

import os
from contextlib import chdir
from dataclasses import asdict
from pathlib import Path
from typing import Any

from prefect import flow
from prefect.artifacts import create_table_artifact
from prefect.runtime import deployment

from wordpin.console import FLOW_QUIET_SECONDS, heartbeat, say
from wordpin.errors import CheckError, WordpinError
from wordpin.evaluation.gate.answers import ANSWERED_BY, SAMPLES
from wordpin.evaluation.gate.drift import data_change
from wordpin.evaluation.gate.new_phrases import NewPhrase, new_phrases
from wordpin.evaluation.gate.verdict import judge
from wordpin.evaluation.settings import Gate
from wordpin.generation.bundle import Bundle
from wordpin.lineage.lock import Lock
from wordpin.lineage.pointers import write_pointer
from wordpin.lineage.signing import KEY_VARIABLE, Signer
from wordpin.lineage.versions import DECISION, VersionRecord, held_out_of, local_records
from wordpin.models.training.settings import Device
from wordpin.paths import CHAMPIONS, WORKER, CorpusPaths
from wordpin.pipeline.flows.champion import choose_version, make_champion, serve_locally
from wordpin.pipeline.flows.dvc import read_graph, run_plan, run_stage
from wordpin.pipeline.flows.lock import file_lock, project_lock
from wordpin.pipeline.flows.pending import Pending, corpora_of, is_decided, nothing_new, sync_champion
from wordpin.pipeline.flows.pipeline import TASK_RUNNER, attach_metrics, run_stages
from wordpin.pipeline.flows.push import push_versions
from wordpin.pipeline.flows.restore import fetched_held_out, start_from
from wordpin.pipeline.flows.results import FAILED, Result, RetrainingError, announce, number_of
from wordpin.pipeline.flows.signatures import sign_local_copies, sign_version
from wordpin.pipeline.graph.dvc_yaml import current_params
from wordpin.pipeline.params import Params
from wordpin.pipeline.tracking.ancestor import name_ancestor, named_ancestor
from wordpin.pipeline.tracking.registry import DECISION_TAG, DIGEST_TAG, JUDGED_TAG, Registry, Version, judged_against
from wordpin.storage import flattened, sha256_of, write_text

NEW_PHRASES = "new_phrases"  # of a decision
MEASURED = ("champion_held_out", "all_held_out", "writing", "drift")  # its parts that become the run's metrics


@flow(name="wordpin-retrain", task_runner=TASK_RUNNER)
def retrain(corpus: str | None = None, from_champion: bool = False, folder: str = "") -> list[Result]:
    """Retrains a corpus, or else every active one, and returns what became of each.

    `from_champion` is for a worker's fresh clone, which first takes the champion's results from the DVC remote.
    `folder` is where the project lies in that clone.
    """
    results, failures = list[Result](), list[Exception]()
    with chdir(folder or "."), project_lock(), heartbeat("retrain", FLOW_QUIET_SECONDS):
        if from_champion:
            write_text(WORKER, f"workers-{deployment.id}")
        try:
            names = corpora_of(params := current_params(), corpus)
        except WordpinError as error:
            announce(Result(corpus or "all", FAILED, reason=str(error)))
            raise
        for name in names:
            try:
                results.append(_retrain(params, Registry(name), from_champion))
            except Exception as error:  # one corpus's bad data must not hold up the others
                results.append(Result(name, FAILED, reason=str(error)))
                failures.append(error)
            announce(results[-1])
    for failure in failures[1:]:
        say(f"wordpin: {failure}")
    if failures and isinstance(failures[0], WordpinError):
        raise RetrainingError(failures[0], results)
    if failures:
        raise failures[0]
    return results


def _retrain(params: Params, registry: Registry, from_champion: bool) -> Result:
    if not from_champion:  # a worker's clone has nothing to show for it, so `schedule` has asked already
        registry.require_own()
    name, corpus = registry.corpus, params.corpora[registry.corpus]
    settings, reigning = corpus.retraining, sync_champion(registry, corpus.retraining)
    if reigning and from_champion:
        latest = list(filter(registry.has_record, registry.versions()))[-1:]
        start_from(list(map(registry.record_of, [reigning, *latest])))
    run_plan()
    if from_champion:  # the remote may lack the raw files, and every later stage would look stale without them
        run_stage(f"fetch@{name}")
    graph, paths = read_graph(), CorpusPaths(name)
    pending = Pending(graph, name, settings)
    if not pending.is_empty:
        run_stages(graph, pending.data_stages)
        changes = _checked_changes(registry.record_of(reigning), paths, settings.gate) if reigning else {}
        is_warm = corpus.generator.pretrained.warm_start and f"train_writer@{name}" in pending.model_stages
        if reigning and is_warm:
            _choose_ancestor(registry.record_of(reigning), paths, corpus.exclude)
        run_stages(graph, pending.model_stages)
        attach_metrics()
        version = registry.register(CorpusPaths(name).generator)
        # The key's place comes from the environment, since Prefect stores a flow's parameters.
        if key := os.environ.get(KEY_VARIABLE):
            sign_version(signer := Signer(key), registry, version)
            sign_local_copies(signer, version.tags[DIGEST_TAG], Path())
        push_versions(registry, with_source=settings.push_source)
        if not reigning or not is_decided(version, settings.gate):
            params.choose_critic(name)
            with file_lock("champion"):
                decision = _decide(registry, version, settings.gate, params.device)
                return _apply_decision(decision | changes, registry, version)
    return nothing_new(registry)


def _choose_ancestor(champion: VersionRecord, paths: CorpusPaths, exclude: list[str]) -> None:
    """Names the champion as the ancestor if the text has changed, and otherwise the champion's own ancestor."""
    if any(sha256_of(paths.data / name) != digest for name, digest in champion.manifest.splits.items()):
        name_ancestor(paths, champion.manifest, Lock.load(champion.folder / "dvc.lock"))
    else:
        champion.restore_ancestor()
    if paths.ancestor.exists() and not named_ancestor(paths, exclude):
        say("The writer starts from the base, since `exclude` has grown.")
    run_plan()


def _checked_changes(record: VersionRecord, paths: CorpusPaths, gate: Gate) -> dict[str, Any]:
    champion = Bundle.load(CHAMPIONS / paths.name, "cpu")
    change = data_change(champion, fetched_held_out(record), paths)
    say(f"{paths.name}: against the champion's data, {change.summary(gate)}")
    if phrases := new_phrases(paths, champion.writer.info.trained_on):
        say("\n  ".join(["Newly frequent phrases, which stop nothing:", *map(str, phrases)]))
    if found := change.objections(gate):
        remedy = "Remove that text, or list it in `exclude`. If the change is meant, raise the limit in params.yaml."
        raise CheckError("\n".join([f"{paths.name} was not trained: its data has changed too much.", *found, remedy]))
    return {"drift": change.figures, NEW_PHRASES: [phrase._asdict() for phrase in phrases]}


def _decide(registry: Registry, version: Version, gate: Gate, device: Device) -> dict[str, Any]:
    reigning = choose_version(registry, None)  # it may have been rolled back during training
    if reigning.version == version.version:
        return {DECISION_TAG: "promoted", "reason": version.tags.get("reason", "there was no champion")}
    paths = CorpusPaths(registry.corpus)
    champion, challenger = Bundle.load(serve_locally(registry, reigning), device), Bundle.load(paths.generator, device)
    old, new = fetched_held_out(registry.record_of(reigning)), held_out_of(paths.split("dev"))
    records = [record for record in local_records(Path()) if record.corpus == registry.corpus]
    verdict = judge(champion, challenger, old, new, gate, [record.decision for record in records])
    outcome = {DECISION_TAG: "promoted" if verdict.is_promoted else "rejected", "reason": verdict.reason}
    return outcome | {
        "champion": int(reigning.version),
        **verdict.scores,
        "gate": asdict(gate),
        SAMPLES: verdict.samples,
    }


def _apply_decision(decision: dict[str, Any], registry: Registry, version: Version) -> Result:
    record, verdict = VersionRecord(registry.corpus, str(version.version)), decision[DECISION_TAG]
    record.write(decision)
    write_pointer(record)
    registry.mirror(version, record)
    untagged = (DECISION_TAG, SAMPLES, ANSWERED_BY, NEW_PHRASES)
    figures = dict(flattened({key: value for key, value in decision.items() if key not in untagged}))
    registry.tag(version, figures | {JUDGED_TAG: judged_against(decision.get("champion"))})
    registry.log_metrics(version, {key: decision[key] for key in MEASURED if key in decision})
    figures |= {
        f"{NEW_PHRASES}.{rank}": str(NewPhrase(**own)) for rank, own in enumerate(decision.get(NEW_PHRASES, []), 1)
    }
    if verdict == "promoted":
        make_champion(registry, version, registry.aliased())
    registry.tag(version, {DECISION_TAG: verdict})  # last, so that an interrupted decision is made again
    rows = [{"figure": key, "value": str(value)} for key, value in ({DECISION_TAG: verdict} | figures).items()]
    create_table_artifact(rows, key="decision", description=record.uri)
    say(f"{record.corpus}: version {record.name} was {verdict}: {decision['reason']}.")
    if verdict == "rejected":
        say(f"Its sentences are in {record.folder / DECISION}. To overrule: wordpin promote {record.name} --why TEXT")
    return Result(record.corpus, verdict, number_of(version), number_of(registry.aliased()), decision["reason"])
