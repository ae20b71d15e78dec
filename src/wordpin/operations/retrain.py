"""The retraining flow: check new data, rerun what is stale, and promote the result only if it is better."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from prefect import flow
from prefect.artifacts import create_table_artifact

from wordpin.console import say
from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.errors import CheckError, WordpinError
from wordpin.evaluation.settings import Gate
from wordpin.generator.bundle import Bundle, label_counts
from wordpin.lineage.registry import DECISION_TAG, Registry, Version
from wordpin.lineage.versions import HELD_OUT, Record, held_out_of
from wordpin.operations.champion import choose_version, make_champion, serve_locally
from wordpin.operations.gate import compare, data_drift, drift_objections, objections
from wordpin.operations.graph import PLAN, read_graph, run_stage
from wordpin.operations.lock import project_lock
from wordpin.operations.pending import Pending, corpora_of, is_decided, nothing_new, sync_champion
from wordpin.operations.pipeline import TASK_RUNNER, attach_metrics, run_stages
from wordpin.operations.remote import push_once, start_from
from wordpin.paths import CHAMPIONS, CorpusPaths
from wordpin.pipeline.params import Params, load_params
from wordpin.storage import flattened, read_json


@flow(name="wordpin-retrain", task_runner=TASK_RUNNER)
def retrain(corpus: str | None = None, from_champion: bool = False) -> dict[str, str]:
    """For each corpus, by default every active one: "promoted", "rejected" or "nothing new".

    `from_champion` is for a worker's fresh clone, which first takes the champion's results from the DVC remote.
    """
    outcomes: dict[str, str] = {}
    failures: list[WordpinError] = []
    with project_lock():
        params = load_params(Path("params.yaml"))
        for name in corpora_of(params, corpus):
            try:
                outcomes[name] = _retrain(params, Registry(name), from_champion)
            except WordpinError as error:  # one corpus's bad data must not hold up the others
                failures.append(error)
    for failure in failures[1:]:
        say(f"wordpin: {failure}")
    if failures:
        raise failures[0]
    return outcomes


def _retrain(params: Params, registry: Registry, from_champion: bool) -> str:
    name, settings, reigning = registry.corpus, params.corpora[registry.corpus].retraining, sync_champion(registry)
    if reigning and from_champion:
        start_from(registry.record_of(reigning))
    run_stage(PLAN)
    graph, paths = read_graph(), CorpusPaths(name)
    pending = Pending(graph, registry, settings)
    if not pending.is_empty:
        run_stages(graph, pending.data_stages)
        drift = _checked_drift(Bundle.load(CHAMPIONS / name), paths, settings.gate) if reigning else {}
        run_stages(graph, pending.model_stages)
        attach_metrics()
        version = registry.register(CorpusPaths(name).generator)
        push_once(registry)
        if not reigning or not is_decided(version, settings.gate):
            with project_lock("champion"):
                return _apply_decision(_decide(registry, version, settings.gate) | {"drift": drift}, registry, version)
    say(nothing_new(registry))
    return "nothing new"


def _checked_drift(champion: Bundle, paths: CorpusPaths, gate: Gate) -> dict[str, float]:
    train = Sentences.load(paths.encoded("train"))
    labels = label_counts(train, read_json(paths.attributes)["attributes"])
    drift = data_drift(champion, Vocabulary.load(paths.vocabulary), train, labels)
    say(f"{paths.name}: against the champion's data, " + ", ".join(f"{key} {value}" for key, value in drift.items()))
    if found := drift_objections(drift, gate):
        raise CheckError(f"{paths.name} was not trained, since its data has changed too much: {'; '.join(found)}.")
    return drift


def _decide(registry: Registry, version: Version, gate: Gate) -> dict[str, Any]:
    reigning = choose_version(registry, None)  # it may have been rolled back during training
    if reigning.version == version.version:
        return {DECISION_TAG: "promoted", "reason": version.tags.get("reason", "there was no champion")}
    champion, challenger = (
        Bundle.load(serve_locally(registry, reigning)),
        Bundle.load(CorpusPaths(registry.corpus).generator),
    )
    new = held_out_of(CorpusPaths(registry.corpus).split("dev"))
    scores = compare(
        champion, challenger, held_out_of(registry.record_of(reigning).folder / HELD_OUT), new, gate.min_sentences
    )
    found = objections(champion, challenger, scores, gate)
    reason = "; ".join(found) or f"it is {scores['all_held_out']['gain']:.2%} better on held-out text"
    verdict = {DECISION_TAG: "rejected" if found else "promoted", "reason": reason}
    return {**verdict, "champion": int(reigning.version), **scores, "gate": asdict(gate)}


def _apply_decision(decision: dict[str, Any], registry: Registry, version: Version) -> str:
    record, verdict = Record(registry.corpus, str(version.version)), decision[DECISION_TAG]
    record.write(decision)
    registry.mirror(version, record)
    figures = dict(flattened({key: value for key, value in decision.items() if key != DECISION_TAG}))
    registry.tag(version, figures)
    if verdict == "promoted":
        make_champion(registry, version, registry.aliased())
    registry.tag(version, {DECISION_TAG: verdict})  # last, so that an interrupted decision is made again
    rows = [{"figure": key, "value": str(value)} for key, value in flattened(decision)]
    create_table_artifact(rows, key="decision", description=record.uri)
    say(f"{record.corpus}: version {record.name} was {verdict}: {decision['reason']}.")
    return verdict
