"""What retraining has to do for a corpus. It needs no Prefect, so that an idle run ends without a server."""

from pathlib import Path

from wordpin.errors import UserError
from wordpin.evaluation.settings import Retraining
from wordpin.lineage.registry import DECISION_TAG, Registry
from wordpin.operations.graph import Node, stale_stages, with_upstream
from wordpin.pipeline.params import Params
from wordpin.serving.manifest import Manifest

NOTHING_NEW = "{}: nothing new, so nothing was done."


def corpora_of(params: Params, corpus: str | None) -> list[str]:
    if corpus is not None and corpus not in params.active:
        raise UserError(f"{corpus!r} is not an active corpus. Active: {', '.join(params.active)}.")
    return [corpus] if corpus else params.active


class Pending:
    def __init__(self, graph: dict[str, Node], registry: Registry, settings: Retraining) -> None:
        self._registry, corpus = registry, registry.corpus
        own = [
            name for name, node in graph.items() if any(dep.startswith(f"data/.plan/{corpus}/") for dep in node.deps)
        ]
        served = [f"{stage}@{corpus}" for stage in ("register", "generator_metrics", "judge")]
        self.all_stages = with_upstream(graph, own if settings.studies else served)
        stale, data = stale_stages(graph), with_upstream(graph, [f"encode@{corpus}"])
        self.data_stages = [name for name in data if name in stale]
        self.model_stages = [name for name in self.all_stages if name in stale and name not in data]

    @property
    def is_nothing(self) -> bool:
        """Nothing is stale, and the gate has seen the generator."""
        if self.data_stages or self.model_stages:
            return False
        version = self._registry.with_digest(Manifest.load(Path("data", self._registry.corpus, "generator")).digest)
        return version is not None and DECISION_TAG in version.tags
