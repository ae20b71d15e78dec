"""A chain as OpenLineage run events, a start and an end for each stage."""

import json
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState
from openlineage.client.facet_v2 import dataset_version_dataset
from openlineage.client.serde import Serde

PRODUCER = "urn:wordpin"


def events_of(chain: dict[str, Any], namespace: str) -> Iterator[str]:
    """As JSON, earliest first. A run's id comes from its hashes, so exporting twice describes the same runs."""

    def dataset(kind: Any, name: str, version: str) -> Any:
        facet = dataset_version_dataset.DatasetVersionDatasetFacet(datasetVersion=version, producer=PRODUCER)
        return kind(namespace=namespace, name=name, facets={"version": facet})

    for name, stage in reversed(chain["stages"].items()):
        inputs = [dataset(InputDataset, dep["path"], f"md5:{dep['md5']}") for dep in stage["inputs"]]
        # A reader joins jobs by dataset names, and a stage may read one file of another's folder.
        for dep in stage["inputs"]:
            for out in (out for maker in dep["from"] for out in chain["stages"][maker]["outputs"]):
                nested = f"{dep['path']}/".startswith(f"{out['path']}/") or out["path"].startswith(f"{dep['path']}/")
                if nested and out["path"] not in {known.name for known in inputs}:
                    inputs.append(dataset(InputDataset, out["path"], f"md5:{out['md5']}"))
        raw = chain["sources"].get(name.removeprefix("fetch@"), {"sha256": {}})["sha256"]
        event = RunEvent(
            eventTime=datetime.now(UTC).isoformat(),  # dvc.lock keeps no times
            producer=PRODUCER,
            run=Run(runId=str(uuid.uuid5(uuid.NAMESPACE_URL, json.dumps([namespace, name, stage])))),
            job=Job(namespace=namespace, name=name),
            inputs=inputs + [dataset(InputDataset, file, f"sha256:{digest}") for file, digest in raw.items()],
            outputs=[dataset(OutputDataset, out["path"], f"md5:{out['md5']}") for out in stage["outputs"]],
        )
        for state in (RunState.START, RunState.COMPLETE):
            event.eventType = state
            yield Serde.to_json(event)
