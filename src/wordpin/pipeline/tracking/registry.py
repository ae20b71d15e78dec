"""Keeps generators in MLflow's registry, with a registered model for each corpus and a version for each digest."""

import shutil
import tempfile
import time
import warnings
from datetime import UTC, datetime
from importlib.metadata import version as installed_version
from pathlib import Path
from typing import Any

import mlflow
from mlflow.entities import Metric, RunTag
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
from packaging.requirements import Requirement

from wordpin.errors import TransientError, UserError
from wordpin.lineage.manifest import SIGNATURE, Manifest
from wordpin.lineage.versions import HELD_OUT, VersionRecord, local_records
from wordpin.paths import CHAMPIONS, PACKAGE, TEMPLATE
from wordpin.pipeline.tracking.ownership import knows_any, shares_history
from wordpin.pipeline.tracking.runs import COMMIT_TAG, tracked_run
from wordpin.pipeline.tracking.store import has_store, mlflow_errors, open_client, server_uri, store_in_use
from wordpin.storage import flattened, sha256_of

CHAMPION = "champion"
DIGEST_TAG, DECISION_TAG = "digest", "decision"
JUDGED_TAG = "judged"
SINCE_TAG, BEFORE_TAG, SIGNATURE_TAG = "champion_since", "champion_before", "signature"
NOT_FOUND = ("RESOURCE_DOES_NOT_EXIST", "INVALID_PARAMETER_VALUE")
RECORD = "record"
RECENT = 20  # versions whose commits are looked for

Version = Any  # MLflow's ModelVersion


class Registry:
    def __init__(self, corpus: str) -> None:
        self.corpus, self.client = corpus, open_client()

    def versions(self) -> list[Version]:
        """Returns the corpus's versions, oldest first."""
        with mlflow_errors(), store_in_use():
            found = mlflow.search_model_versions(filter_string=f"name = '{self.corpus}'")
        return sorted(found, key=lambda version: int(version.version))

    def with_digest(self, digest: str) -> Version | None:
        return next((version for version in self.versions() if version.tags.get(DIGEST_TAG) == digest), None)

    def aliased(self, alias: str = CHAMPION) -> Version | None:
        with mlflow_errors():
            try:
                return self.client.get_model_version_by_alias(self.corpus, alias)
            except MlflowException as error:
                if error.error_code in NOT_FOUND:
                    return None
                raise

    def is_own(self) -> bool:
        """Whether the versions are this project's. On a shared server, another may have used the corpus's name."""
        versions = self.versions() if server_uri() else []
        if not versions or knows_any(self.corpus, {version.tags.get(DIGEST_TAG) for version in versions}):
            return True
        with mlflow_errors():
            runs = [self.client.get_run(version.run_id) for version in versions[-RECENT:] if version.run_id]
        return shares_history({commit for run in runs if (commit := run.data.tags.get(COMMIT_TAG))})

    def require_own(self) -> None:
        if not self.is_own():
            raise UserError(
                f"The MLflow server's model {self.corpus!r} is another project's. Give this corpus another name in "
                "params.yaml. If this is a copy of that project, run `wordpin restore` first."
            )

    def set_champion(self, version: Version) -> None:
        if not (before := self.aliased()) or before.version != version.version:
            now = datetime.now(UTC).isoformat(timespec="seconds")
            self.tag(version, {SINCE_TAG: now, BEFORE_TAG: before.version if before else ""})
        with mlflow_errors():
            self.client.set_registered_model_alias(self.corpus, CHAMPION, version.version)

    def store_signature(self, version: Version, signature: Path) -> None:
        """Stores a signature with the version's run, since a logged model's files cannot be changed."""
        with mlflow_errors():
            self.client.log_artifact(version.run_id, str(signature), SIGNATURE_TAG)
        self.tag(version, {SIGNATURE_TAG: sha256_of(signature)})

    def delete(self, version: Version) -> None:
        """Deletes a version and its files. MLflow by itself would only mark them as deleted."""
        with mlflow_errors(), store_in_use():
            model = self.client.get_logged_model(version.source.removeprefix("models:/"))
            for uri in (model.artifact_location, self.client.get_run(version.run_id).info.artifact_uri):
                files = get_artifact_repository(uri)
                for entry in files.list_artifacts():
                    files.delete_artifacts(entry.path)
            self.client.delete_model_version(self.corpus, version.version)

    def tag(self, version: Version, tags: dict[str, Any]) -> None:
        with mlflow_errors():
            for key, value in tags.items():
                self.client.set_model_version_tag(self.corpus, version.version, key, str(value))

    def log_metrics(self, version: Version, figures: dict[str, Any]) -> None:
        """Logs figures to the version's run. A value that is text becomes a tag."""
        now, pairs = int(time.time() * 1000), list(flattened(figures))
        metrics = [Metric(key, value, now, 0) for key, value in pairs if isinstance(value, int | float)]
        tags = [RunTag(key, value) for key, value in pairs if isinstance(value, str)]
        with mlflow_errors():
            self.client.log_batch(version.run_id, metrics, tags=tags)

    def register(self, bundle: Path) -> Version:
        """Registers a bundle, unless it has a version already. The first version becomes the champion."""
        self.require_own()
        has_champion = self.champion() is not None
        version = self._version_of(bundle)
        if not has_champion:
            self.tag(version, {DECISION_TAG: "promoted", "reason": "there was no champion"})
            self.set_champion(version)
        for each in (each for each in self.versions() if JUDGED_TAG not in each.tags):  # also an earlier release's
            self.tag(each, {JUDGED_TAG: judged_against(each.tags.get("champion"))})
        return version

    def champion(self) -> Version | None:
        """Returns the champion.

        If the registry is new or was emptied, the one that this project serves is registered first.
        """
        served = CHAMPIONS / self.corpus
        if (version := self.aliased()) or not served.exists():
            return version
        version, digest = self._version_of(served), Manifest.load(served).digest
        known = [record for record in local_records(Path()) if record.manifest.digest == digest]
        if known:
            self.mirror(version, known[0])
        self.tag(version, {DECISION_TAG: "promoted", "reason": "it was this project's champion in an earlier registry"})
        self.set_champion(version)
        return self.aliased()

    def mirror(self, version: Version, record: VersionRecord) -> None:
        """Sends the record to MLflow, without its sample of the corpus."""
        with mlflow_errors(), tempfile.TemporaryDirectory() as folder:
            shutil.copytree(record.folder, folder, ignore=shutil.ignore_patterns(HELD_OUT), dirs_exist_ok=True)
            self.client.log_artifacts(version.run_id, folder, RECORD)
        self.tag(version, {RECORD: "stored"})

    @staticmethod
    def has_record(version: Version) -> bool:
        return RECORD in version.tags

    def record_of(self, version: Version, root: Path = Path(), refresh: bool = False) -> VersionRecord:
        """Returns a version's record.

        It is downloaded if it is missing here, or if the local one is from another registry.
        """
        record, digest = VersionRecord(self.corpus, str(version.version), root), version.tags.get(DIGEST_TAG)
        if (refresh and self.has_record(version)) or not record.folder.exists() or record.manifest.digest != digest:
            with (
                mlflow_errors(),
                store_in_use(),
                record.replaced(digest) as partial,
                tempfile.TemporaryDirectory() as to,
            ):
                shutil.move(self.client.download_artifacts(version.run_id, RECORD, to), partial)
        return record

    def _version_of(self, bundle: Path) -> Version:
        digest = Manifest.load(bundle).digest
        return self.with_digest(digest) or self._new_version(bundle, digest)

    def _new_version(self, bundle: Path, digest: str) -> Version:
        with tracked_run(self.corpus, "generator", {DIGEST_TAG: digest}, {}) as run:
            if not run.id:
                raise TransientError("The generator could not be registered. Run this again once MLflow answers.")
            with tempfile.TemporaryDirectory() as folder:
                # Plain copies: MLflow would keep the links that DVC's cache may have made, or their read-only modes.
                files, code = Path(folder, "generator"), Path(folder, "wordpin")
                shutil.copytree(bundle, files, copy_function=shutil.copyfile)
                # A bundle is whole without the starter's `model` and `sentences`.
                left_out = shutil.ignore_patterns("__pycache__", "template", "model", "sentences")
                shutil.copytree(PACKAGE, code, ignore=left_out)
                return self._logged(run.id, files, code, digest)

    def _logged(self, run_id: str, bundle: Path, code: Path, digest: str) -> Version:
        # MLflow warns that a request's values may have any type. That is intended.
        with mlflow_errors(), store_in_use(), warnings.catch_warnings(record=True), mlflow.start_run(run_id):
            logged = mlflow.pyfunc.log_model(
                name="generator",
                python_model=str(PACKAGE / "mlflow_model.py"),
                artifacts={"generator": str(bundle)},
                code_paths=[str(code)],
                pip_requirements=serving_requirements(),
            )
            return mlflow.register_model(logged.model_uri, self.corpus, 0, tags={DIGEST_TAG: digest})


def judged_against(champion: object) -> str:
    return f"against version {champion}" if champion else "never"


def serving_requirements() -> list[str]:
    """Pins what a logged model needs. wordpin is copied into it, since anyone could take that name on an index."""
    lines = (TEMPLATE / "requirements-serve.txt").read_text().splitlines()
    listed = [Requirement(line) for line in ["mlflow", *lines] if not line.startswith("#")]
    names = [each.name for each in listed if not each.marker or each.marker.evaluate()]
    return [f"{name}=={installed_version(name).partition('+')[0]}" for name in names]


def download_bundle(uri: str, folder: Path) -> Path:
    """Downloads models:/NAME@ALIAS or models:/NAME/VERSION into `folder`, and returns the path of its bundle."""
    if not has_store():
        raise UserError(f"There is no registry to look up {uri} in. Work in a project, or set MLFLOW_TRACKING_URI.")
    client = open_client()
    with mlflow_errors(), store_in_use():
        try:
            model = Path(mlflow.artifacts.download_artifacts(uri, dst_path=str(folder)))
        except MlflowException as error:
            if error.error_code not in NOT_FOUND and server_uri():
                raise
            raise UserError(f"{uri} cannot be loaded: {error.message:.300}") from error
        bundle = next((model / "artifacts").iterdir())  # named as the folder that it came from
        run_id = mlflow.models.Model.load(model).run_id
        for signature in client.list_artifacts(run_id, SIGNATURE_TAG) if run_id else ():
            shutil.copyfile(client.download_artifacts(run_id, signature.path, str(model)), bundle / SIGNATURE)
    return bundle
