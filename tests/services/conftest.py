"""PostgreSQL behind MLflow and Prefect, and SeaweedFS as S3, all on loopback. `make test-services` installs them."""

import os
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from tests.servers import answers, free_port, running, wait_until

PROGRAMS = Path(__file__).parents[2] / ".services/bin"
BUCKET = "wordpin"


def start_postgres(stack, logs):
    """Returns the address of its databases `mlflow` and `prefect`."""
    home, port = Path(stack.enter_context(tempfile.TemporaryDirectory())), free_port()
    # PostgreSQL refuses to run as root. In a namespace it has another id, and can still read a checkout under /root.
    as_user = [] if os.geteuid() else ["unshare", "--user", "--map-user=65534", "--map-group=65534"]
    subprocess.run(
        [*as_user, PROGRAMS / "initdb", "-U", "test", "-A", "trust", "-N", home / "db"], check=True, cwd=home
    )
    server = [PROGRAMS / "postgres", "-D", home / "db", "-h", "127.0.0.1", "-p", port, "-k", home, "-F"]
    stack.enter_context(running([*as_user, *server], logs / "postgres.log", home))
    where = ["-h", "127.0.0.1", "-p", str(port), "-U", "test"]
    wait_until(lambda: not subprocess.run([PROGRAMS / "pg_isready", "-q", *where]).returncode, "PostgreSQL", 60)
    for name in ("mlflow", "prefect"):
        subprocess.run([PROGRAMS / "createdb", *where, name], check=True)
    return f"test@127.0.0.1:{port}"


def start_s3(stack, logs):
    """Sets the variables that lead boto3 and DVC to it."""
    import boto3
    from botocore.exceptions import BotoCoreError, ClientError

    ports = {
        f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
    }
    (folder := logs / "s3").mkdir()
    command = [PROGRAMS / "weed", "server", "-ip=127.0.0.1", "-s3", f"-dir={folder}", "-master.telemetry=false"]
    command += ["-s3.port.iceberg=0", "-master.volumeSizeLimitMB=100", "-volume.max=30"]
    keys = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_EC2_METADATA_DISABLED": "true"}
    command += [f"-{name}={port}" for name, port in ports.items()]
    stack.enter_context(running(command, logs / "s3.log", folder, os.environ | keys))
    url = f"http://127.0.0.1:{ports['s3.port']}"
    variables = keys | {"AWS_ENDPOINT_URL": url, "MLFLOW_S3_ENDPOINT_URL": url, "AWS_DEFAULT_REGION": "us-east-1"}
    patch = stack.enter_context(pytest.MonkeyPatch.context())
    for name, value in variables.items():
        patch.setenv(name, value)

    def has_bucket():
        with suppress(BotoCoreError, ClientError):
            return boto3.client("s3").create_bucket(Bucket=BUCKET)

    wait_until(has_bucket, "SeaweedFS", 90)


@pytest.fixture
def services(tmp_path_factory):
    """Sets the variables that a user would. Yields Prefect's address."""
    logs = tmp_path_factory.mktemp("services")
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        database, (mlflow, prefect) = start_postgres(stack, logs), (free_port(), free_port())
        start_s3(stack, logs)
        patch.setenv("PREFECT_HOME", str(logs / "prefect"))
        patch.setenv("PREFECT_API_URL", api := f"http://127.0.0.1:{prefect}/api")
        command = ["mlflow", "server", "--host", "127.0.0.1", "--port", mlflow, "--workers", 1, "--no-serve-artifacts"]
        command += ["--backend-store-uri", f"postgresql+psycopg2://{database}/mlflow"]
        command += ["--default-artifact-root", f"s3://{BUCKET}/mlflow"]
        no_jobs = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
        stack.enter_context(running(command, logs / "mlflow.log", logs, no_jobs))
        store = {"PREFECT_SERVER_DATABASE_CONNECTION_URL": f"postgresql+asyncpg://{database}/prefect"}
        command = ["prefect", "server", "start", "--host", "127.0.0.1", "--port", prefect, "--no-ui"]
        stack.enter_context(running(command, logs / "prefect.log", logs, os.environ | store))
        wait_until(lambda: answers(f"{api}/health") and answers(f"http://127.0.0.1:{mlflow}/health"), "the servers")
        patch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{mlflow}")
        yield api
