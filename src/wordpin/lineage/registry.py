"""Generators in MLflow's model registry: one registered model for each corpus, one version for each digest."""

import warnings
from importlib.metadata import version as installed_version
from pathlib import Path
from typing import Any

import mlflow
from mlflow.exceptions import MlflowException

from wordpin.errors import UserError
from wordpin.lineage.store import experiment_of, has_store, mlflow_errors, open_client, store_in_use
from wordpin.serving.description import digest_of

CHAMPION = "champion"
DIGEST_TAG = "digest"
MODEL_CODE = Path(__file__).parents[1] / "serving/mlflow_model.py"
NOT_FOUND = ("RESOURCE_DOES_NOT_EXIST", "INVALID_PARAMETER_VALUE")

Version = Any  # MLflow's ModelVersion


class Registry:
    def __init__(self, corpus: str) -> None:
        self.corpus, self.client = corpus, open_client()

    def versions(self) -> list[Version]:
        """Oldest first."""
        with mlflow_errors(), store_in_use():
            found = mlflow.search_model_versions(filter_string=f"name = '{self.corpus}'")
        return sorted(found, key=lambda version: int(version.version))

    def with_digest(self, digest: str) -> Version | None:
        return next((version for version in self.versions() if version.tags.get(DIGEST_TAG) == digest), None)

    def champion(self) -> Version | None:
        with mlflow_errors():
            try:
                return self.client.get_model_version_by_alias(self.corpus, CHAMPION)
            except MlflowException as error:
                if error.error_code in NOT_FOUND:
                    return None
                raise

    def crown(self, version: Version) -> None:
        with mlflow_errors():
            self.client.set_registered_model_alias(self.corpus, CHAMPION, version.version)

    def register(self, bundle: Path) -> Version:
        """A bundle that is there already keeps its version. The first becomes the champion, having no rival."""
        version = self.with_digest(digest_of(bundle)) or self._new_version(bundle)
        if not self.champion():
            self.crown(version)
        return version

    def _new_version(self, bundle: Path) -> Version:
        experiment, tags = experiment_of(self.client, self.corpus), {DIGEST_TAG: digest_of(bundle)}
        with (
            mlflow_errors(),
            store_in_use(),
            warnings.catch_warnings(action="ignore"),
            mlflow.start_run(experiment_id=experiment, run_name="generator", tags=tags),
        ):
            logged = mlflow.pyfunc.log_model(
                name="generator",
                python_model=str(MODEL_CODE),
                artifacts={"generator": str(bundle)},
                pip_requirements=[f"wordpin>={installed_version('wordpin')}"],
            )
            return mlflow.register_model(logged.model_uri, self.corpus, tags=tags, await_registration_for=0)


def download_bundle(uri: str, folder: Path) -> Path:
    """The bundle of models:/NAME@ALIAS or models:/NAME/VERSION, somewhere under `folder`."""
    if not has_store():
        raise UserError(f"There is no registry to look up {uri} in. Work in a project, or set MLFLOW_TRACKING_URI.")
    open_client()
    try:
        with store_in_use():
            model = Path(mlflow.artifacts.download_artifacts(uri, dst_path=str(folder)))
    except MlflowException as error:
        raise UserError(f"{uri} cannot be loaded: {error.message:.300}") from error
    return model / "artifacts/generator"
