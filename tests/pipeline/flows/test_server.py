import os
import subprocess
import sys

from tests.servers import answers, free_port, running, wait_until
from wordpin.proxy import bypass_proxy_on_loopback

OWNER = """
import subprocess, sys, time
command = [sys.executable, "-m", "wordpin.pipeline.flows.tethered"]
command += [sys.executable, "-m", "http.server", "-b", "127.0.0.1"]
server = subprocess.Popen([*command, sys.argv[1]], stdin=subprocess.PIPE, start_new_session=True)
time.sleep(600)
"""


def test_a_server_ends_when_its_owner_is_killed(tmp_path):
    url = f"http://127.0.0.1:{(port := free_port())}"
    with running([sys.executable, "-c", OWNER, port], tmp_path / "log", tmp_path) as owner:
        wait_until(lambda: answers(url), "the server")
        owner.kill()
        wait_until(lambda: not answers(url), "the server to stop", 30)


def test_loopback_goes_past_a_proxy_and_the_users_list_stays(tmp_path, monkeypatch):
    url = f"http://127.0.0.1:{(port := free_port())}"
    fetch = [sys.executable, "-c", f"import requests; requests.get({url!r}, timeout=10)"]
    with running([sys.executable, "-m", "http.server", "-b", "127.0.0.1", port], tmp_path / "log", tmp_path):
        wait_until(lambda: answers(url), "the server")
        monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{free_port()}")
        monkeypatch.setenv("NO_PROXY", "intranet.invalid")
        monkeypatch.setenv("no_proxy", "")
        assert b"ProxyError" in subprocess.run(fetch, capture_output=True).stderr
        bypass_proxy_on_loopback()
        assert subprocess.run(fetch).returncode == 0
        assert os.environ["NO_PROXY"] == "intranet.invalid,127.0.0.1,localhost"
