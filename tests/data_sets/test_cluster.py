import time
from pathlib import Path

from tests.data_sets.workers import dask_cluster
from tests.servers import free_port
from wordpin.data_sets import cluster
from wordpin.data_sets.output import ResumableOutput


def test_two_workers_of_which_one_is_killed_give_the_bytes_of_one_process(wordpin, bundle, tmp_path, monkeypatch):
    monkeypatch.chdir(bundle.parent)
    flags = ["generate", "--model", "generator", "--total", 120, "-n", 2, "--output"]
    assert wordpin(*flags, tmp_path / "alone.jsonl").status == 0
    finish, logs = ResumableOutput.finish_request, [tmp_path / f"worker{at}.log" for at in range(2)]
    monkeypatch.setattr(cluster, "REQUESTS_A_TASK", 2)
    with dask_cluster(tmp_path, 2) as (address, workers):

        def killing(self, text, sentences):
            if self.requests == 8:
                workers[0].kill()
            finish(self, text, sentences)

        monkeypatch.setattr(ResumableOutput, "finish_request", killing)
        assert wordpin(*flags, tmp_path / "spread.jsonl", "--scheduler", address).status == 0
        assert workers[0].poll() is not None
        assert (tmp_path / "spread.jsonl").read_bytes() == (tmp_path / "alone.jsonl").read_bytes()
        assert logs[1].read_text().count("wordpin: Loaded") == 1

        with monkeypatch.context() as patch:
            patch.setattr(cluster, "__version__", "9.9")
            refused = wordpin(*flags, tmp_path / "other.jsonl", "--scheduler", address)
        assert refused.status == 2 and "A worker's release of wordpin" in refused.err

        def killing_the_scheduler(self, text, sentences):
            if self.requests == 8:
                workers[-1].kill()
                time.sleep(1)  # so that the client has noticed
            finish(self, text, sentences)

        monkeypatch.setattr(cluster, "CONNECTING_SECONDS", 1)
        monkeypatch.setattr(ResumableOutput, "finish_request", killing_the_scheduler)
        lost = wordpin(*flags, tmp_path / "lost.jsonl", "--scheduler", address)
        assert lost.status == 1 and "was lost" in lost.err


def test_a_wrong_address_gets_a_message_and_writes_nothing(wordpin, bundle, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cluster, "CONNECTING_SECONDS", 1)
    for address, status in {f"127.0.0.1:{free_port()}": 1, "ftp://127.0.0.1:1": 2, "127.0.0.1": 2, "": 2}.items():
        result = wordpin("generate", "--model", bundle, "--total", 5, "--scheduler", address, "--output", "set.csv")
        assert (result.status, list(Path().iterdir())) == (status, []) and "scheduler" in result.err
