"""Opens whatever --model names: a bundle's folder, a version in the MLflow registry, or a model without a bundle."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wordpin.generation.service import Service
from wordpin.models.training.settings import Device

REGISTRY_PREFIX = "models:/"
Location = str | os.PathLike[str]


@contextmanager
def opened_service(
    model: Location, reranker: str | None = None, key: Location | None = None, device: Device = "auto"
) -> Iterator[Service]:
    """Yields a service for the model. A downloaded bundle is deleted afterwards, but the service can still write."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = model
        if str(model).startswith(REGISTRY_PREFIX):
            from wordpin.pipeline.tracking.registry import download_bundle  # MLflow takes seconds to import

            folder = download_bundle(str(model), Path(temporary))
        with Service.opened(folder, reranker, key, device, str(model)) as service:
            yield service


def load_service(
    model: Location, reranker: str | None = None, key: Location | None = None, device: Device = "auto"
) -> Service:
    """Returns a service that is ready to write."""
    with opened_service(model, reranker, key, device) as service:
        service.prepare()
        return service
