"""Fixtures for the tests of `wordpin generate`."""

import shutil
from pathlib import Path

import pytest


@pytest.fixture
def generate(wordpin, bundle, tmp_path, monkeypatch):
    """Runs `wordpin generate` in a fresh folder that has the tiny corpus, its model and words.txt."""
    shutil.copytree(bundle.parent, tmp_path / "data/tiny")
    monkeypatch.chdir(tmp_path)
    Path("words.txt").write_text("1. music\n2. plot/script\n")
    return lambda *arguments: wordpin("generate", *arguments)
