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
from wordpin.evaluation.contest import compare, data_drift, drift_objections, objections
from wordpin.evaluation.settings import Gate
from wordpin.lineage.registry import DECISION_TAG, Registry, Version
from wordpin.lineage.versions import DECISION, Record
from wordpin.operations.champion import make_champion, serve_locally, start_from
from wordpin.operations.graph import PLAN, dvc, has_remote, read_graph, run_stage
from wordpin.operations.lock import project_lock
from wordpin.operations.pending import NOTHING_NEW, Pending, corpora_of
from wordpin.operations.pipeline import TASK_RUNNER, attach_metrics, run_stages
from wordpin.pipeline.params import Params, load_params
from wordpin.serving.bundle import Bundle, label_counts
from wordpin.storage import read_json, write_json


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
    name, settings, reigning = registry.corpus, params.corpora[registry.corpus].retraining, registry.aliased()
    champion_folder = serve_locally(registry, reigning) if reigning else None
    if reigning and from_champion:
        start_from(registry.record_of(reigning))
    run_stage(PLAN)
    graph, data = read_graph(), Path("data", name)
    pending = Pending(graph, registry, settings)
    if pending.is_nothing:
        say(NOTHING_NEW.format(name))
        return "nothing new"

    run_stages(graph, pending.data_stages)
    champion = Bundle.load(champion_folder) if champion_folder else None
    drift = _checked_drift(champion, data, settings.gate) if champion else {}
    run_stages(graph, pending.model_stages)
    attach_metrics()

    version = registry.register(data / "generator")
    record = Record(name, int(version.version))
    if champion and (decided := version.tags.get(DECISION_TAG)):
        say(f"{name}: the generator is version {version.version} again, which was {decided}. The champion stays.")
        return "nothing new"
    record.write()
    decision: dict[str, Any] = {DECISION_TAG: "promoted", "reason": "there was no champion"}
    with project_lock("champion"):
        if champion:
            reigning = registry.aliased()  # it may have been rolled back meanwhile
            champion = Bundle.load(serve_locally(registry, reigning))
            decision = _decide(champion, registry.record_of(reigning), record, settings.gate) | {"drift": drift}
        _carry_out(decision, registry, version, record, pending.all_stages)
    return decision[DECISION_TAG]


def _checked_drift(champion: Bundle, data: Path, gate: Gate) -> dict[str, float]:
    train = Sentences.load(data / "encoded/train.parquet")
    labels = label_counts(train, read_json(data / "encoded/attributes.json")["attributes"])
    drift = data_drift(champion, Vocabulary.load(data / "vocabulary/vocabulary.parquet"), train, labels)
    say(f"{data.name}: against the champion's data, " + ", ".join(f"{key} {value}" for key, value in drift.items()))
    if found := drift_objections(drift, gate):
        raise CheckError(f"{data.name} was not trained, since its data has changed too much: {'; '.join(found)}.")
    return drift


def _decide(champion: Bundle, old: Record, new: Record, gate: Gate) -> dict[str, Any]:
    challenger = Bundle.load(Path("data", new.corpus, "generator"))
    scores = compare(champion, challenger, old.held_out(), new.held_out())
    found = objections(champion, challenger, scores, gate)
    reason = "; ".join(found) or f"it is {scores['all_held_out']['gain']:.2%} better on held-out text"
    verdict = {DECISION_TAG: "rejected" if found else "promoted", "reason": reason}
    return {**verdict, "champion": old.number, **scores, "gate": asdict(gate)}


def _carry_out(
    decision: dict[str, Any], registry: Registry, version: Version, record: Record, stages: list[str]
) -> None:
    write_json(record.folder / DECISION, decision)
    registry.mirror(version, record)
    groups = {key: value for key, value in decision.items() if isinstance(value, dict)}
    tags = {f"{group}.{key}": value for group in groups for key, value in groups[group].items()}
    tags |= {key: value for key, value in decision.items() if key not in (*groups, DECISION_TAG)}
    registry.tag(version, tags)
    if decision[DECISION_TAG] == "promoted":
        if has_remote():
            dvc("push", *stages)
        make_champion(registry, version)
    # Last: until a version has this tag, the next run takes it up again.
    registry.tag(version, {DECISION_TAG: decision[DECISION_TAG]})
    rows = [
        {"figure": key, "value": str(value)} for key, value in {DECISION_TAG: decision[DECISION_TAG], **tags}.items()
    ]
    create_table_artifact(rows, key="decision", description=record.uri)
    say(f"{record.corpus}: version {record.number} was {decision[DECISION_TAG]}: {decision['reason']}.")
