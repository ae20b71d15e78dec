import os
import socket
import subprocess
import sys

import pytest

# Only the audit event is raised, so nothing would be sent even if the guard were missing.
PROBE = "import socket, sys; sys.audit('socket.connect', socket.socket(), ('192.0.2.1', 80))"


def python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **options)


@pytest.mark.parametrize("event", ["socket.connect", "socket.bind", "socket.sendto"])
def test_outside_addresses_are_refused(event):
    with socket.socket() as connection, pytest.raises(PermissionError, match="loopback only"):
        sys.audit(event, connection, ("192.0.2.1", 80))


def test_name_lookups_are_refused():
    with pytest.raises(PermissionError, match="loopback only"):
        sys.audit("socket.getaddrinfo", "example.invalid", 80, 0, 0, 0)


def test_child_processes_are_guarded_too():
    assert "loopback only" in python(PROBE).stderr


def test_loopback_is_allowed():
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()) as client:
        assert client.getpeername() == server.getsockname()


def test_importing_wordpin_switches_off_the_tools_telemetry():
    code = """
import wordpin
from dvc import analytics
from mlflow.telemetry.utils import is_telemetry_disabled
from prefect.settings import get_current_settings
settings = get_current_settings()
print(analytics.is_enabled(), not is_telemetry_disabled(), settings.server.analytics_enabled,
      settings.cloud.enable_orchestration_telemetry)
"""
    bare = {name: os.environ[name] for name in ("PATH", "HOME", "PYTHONPATH") if name in os.environ}
    assert python(code, env=bare, cwd="/").stdout.split() == ["False"] * 4
