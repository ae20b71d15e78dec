"""Exports the stages that made an artifact as OpenLineage run events, with a start and an end for each stage."""

import json
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState
from openlineage.client.facet_v2 import dataset_version_dataset
from openlineage.client.naming.dataset import LocalFileSystem
from openlineage.client.serde import Serde

from wordpin.paths import EXPORTED, CorpusPaths
from wordpin.storage import read_json, write_json

PRODUCER = "urn:wordpin"


def events_of(chain: dict[str, Any], root: Path) -> Iterator[str]:
    """Yields the events as JSON, earliest first. A second export repeats the same events.

    A run's id comes from its hashes. Its time is that of its first export, since dvc.lock records none.
    """
    times, now = (
        read_json(root / EXPORTED)["times"] if (root / EXPORTED).exists() else {},
        datetime.now(UTC).isoformat(),
    )

    def named(path: str) -> LocalFileSystem:
        return LocalFileSystem((root.resolve() / path).as_posix())

    def dataset(kind: Any, name: str, version: str) -> Any:
        facet = dataset_version_dataset.DatasetVersionDatasetFacet(datasetVersion=version, producer=PRODUCER)
        return kind(namespace=named(name).get_namespace(), name=named(name).get_name(), facets={"version": facet})

    for name, stage in reversed(chain["stages"].items()):
        inputs = [dataset(InputDataset, dep["path"], f"md5:{dep['md5']}") for dep in stage["inputs"]]
        # A reader joins jobs by dataset names, and a stage may read one file of another's folder.
        for dep in stage["inputs"]:
            for out in (out for maker in dep["from"] for out in chain["stages"][maker]["outputs"]):
                nested = f"{dep['path']}/".startswith(f"{out['path']}/") or out["path"].startswith(f"{dep['path']}/")
                if nested and named(out["path"]).get_name() not in {known.name for known in inputs}:
                    inputs.append(dataset(InputDataset, out["path"], f"md5:{out['md5']}"))
        source = CorpusPaths(corpus := name.removeprefix("fetch@")).source
        raw = {f"{source}/{file}": own for file, own in chain["sources"].get(corpus, {"sha256": {}})["sha256"].items()}
        run = str(uuid.uuid5(uuid.NAMESPACE_URL, json.dumps([str(root.resolve()), name, stage])))
        if run not in times:
            write_json(root / EXPORTED, {"times": (times := times | {run: now})})
        event = RunEvent(
            eventTime=times[run],
            producer=PRODUCER,
            run=Run(runId=run),
            job=Job(namespace=root.name, name=name),
            inputs=inputs + [dataset(InputDataset, file, f"sha256:{digest}") for file, digest in raw.items()],
            outputs=[dataset(OutputDataset, out["path"], f"md5:{out['md5']}") for out in stage["outputs"]],
        )
        for state in (RunState.START, RunState.COMPLETE):
            event.eventType = state
            yield Serde.to_json(event)
