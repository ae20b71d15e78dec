"""Works out what retraining has to do for a corpus. It needs no Prefect, so that an idle run starts no server."""

from collections.abc import Iterable
from dataclasses import asdict

from wordpin.console import say
from wordpin.errors import UserError
from wordpin.evaluation.settings import Gate, Retraining
from wordpin.lineage.manifest import Manifest
from wordpin.paths import CorpusPaths
from wordpin.pipeline.flows.champion import serve_locally
from wordpin.pipeline.flows.dvc import Node, stale_stages, with_upstream
from wordpin.pipeline.flows.lock import file_lock
from wordpin.pipeline.flows.push import push_versions
from wordpin.pipeline.flows.results import NOTHING_NEW, Result, number_of
from wordpin.pipeline.params import Params
from wordpin.pipeline.tracking.registry import DECISION_TAG, Registry, Version
from wordpin.pipeline.tracking.store import has_store


def corpora_of(params: Params, corpus: str | None) -> list[str]:
    if corpus is not None and corpus not in params.active:
        raise UserError(f"{corpus!r} is not an active corpus. Active: {', '.join(params.active)}.")
    return [corpus] if corpus else params.active


class Pending:
    """The stale stages of one corpus that lead to a decision."""

    def __init__(self, graph: dict[str, Node], corpus: str, settings: Retraining, further: Iterable[str] = ()) -> None:
        """The `further` stages count as stale, whatever DVC says."""
        self._corpus, self._gate = corpus, settings.gate
        own = [name for name, node in graph.items() if node.plan and node.plan.parent == CorpusPaths(corpus).plans]
        served = [f"{stage}@{corpus}" for stage in ("register", "generator_metrics", "judge")]
        # A data set can take days, and must not hold up a decision.
        wanted = set(with_upstream(graph, own if settings.studies else served)) - {f"data_set@{corpus}"}
        stale, data = stale_stages(graph, further), with_upstream(graph, [f"encode@{corpus}"])
        self.data_stages = [name for name in data if name in stale]
        self.model_stages = [name for name in stale if name in wanted and name not in data]

    @property
    def is_empty(self) -> bool:
        """Whether nothing is stale, and the gate has judged the generator."""
        if self.data_stages or self.model_stages:
            return False
        version = _built_version(Registry(self._corpus)) if has_store() else None
        return version is not None and is_decided(version, self._gate)


def sync_champion(registry: Registry, settings: Retraining) -> Version | None:
    """Serves the registry's champion, and pushes a version that was built without retraining. Returns the champion."""
    with file_lock("champion"):
        if champion := registry.champion():
            serve_locally(registry, champion)
    push_versions(registry, with_source=settings.push_source)
    return champion


def is_decided(version: Version, gate: Gate) -> bool:
    """Whether the gate has judged it. A rejected version is judged again if the gate's settings change."""
    same_gate = all(version.tags.get(f"gate.{key}") == str(value) for key, value in asdict(gate).items())
    return DECISION_TAG in version.tags and (same_gate or version.tags[DECISION_TAG] != "rejected")


def _built_version(registry: Registry) -> Version | None:
    return registry.with_digest(Manifest.load(CorpusPaths(registry.corpus).generator).digest)


def nothing_new(registry: Registry) -> Result:
    """Says that the champion stays, and why, if the workspace holds another version."""
    built, champion = _built_version(registry), registry.aliased()
    message = f"{registry.corpus}: nothing new, so the champion stays."
    if built and champion and built.version != champion.version:
        message += f" It is version {champion.version}, and today's data gives version {built.version}:"
        if built.tags.get(DECISION_TAG) == "rejected":
            message += f" the gate rejected it. To overrule: wordpin promote {built.version} --why TEXT"
        else:
            message += f" `wordpin rollback --to {built.version}` would serve that."
    say(message)
    return Result(registry.corpus, NOTHING_NEW, number_of(built), number_of(champion), message)
