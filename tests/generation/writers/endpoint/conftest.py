from dataclasses import replace

import pytest

from tests.generation.writers.endpoint.chat_server import chat_server


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    with chat_server(monkeypatch) as running:
        yield running


@pytest.fixture
def generate(wordpin, server):
    return lambda *flags: wordpin("generate", "--model", "openai:asked", "--word", "music", *flags)


@pytest.fixture
def info(info):
    return replace(info, usual_lengths=(4, 9))
