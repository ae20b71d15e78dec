import shutil
import subprocess
import sys

import pytest

from tests.helpers import write_keys
from wordpin.lineage.manifest import Manifest
from wordpin.storage import sha256_of


@pytest.fixture(params=["bundle", "tuned_bundle"])
def folder(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(request.getfixturevalue(request.param), tmp_path / "model")


def test_only_the_signed_bytes_are_served_under_a_key(wordpin, folder, tmp_path):
    (private, public), (_, other) = write_keys(tmp_path, "ours"), write_keys(tmp_path, "theirs")

    def verdict(*flags):
        result = wordpin("generate", "--model", folder, "-n", 1, *flags)
        return result.err if result.status else "served"

    assert "is not signed" in verdict("--key", public)
    assert wordpin("sign", "--key", private, "--model", folder).status == 0
    assert verdict("--key", public) == "served" and "another key" in verdict("--key", other)

    weights = folder / "writer/weights.safetensors"
    weights.write_bytes((content := weights.read_bytes())[:-4] + bytes([content[-4] ^ 1]) + content[-3:])
    assert "was not signed" in wordpin("sign", "--key", private, "--model", folder).err
    manifest = Manifest.load(folder)
    Manifest(**dict(manifest) | {"files": manifest.files | {"writer/weights.safetensors": sha256_of(weights)}}).save(
        folder
    )
    assert verdict() == "served" and "was changed after it was signed" in verdict("--key", public)
    assert "was changed after" in wordpin("serve", "--model", folder, "--key", public, "--port", 0).err


def test_the_standards_own_tool_verifies_it(wordpin, bundle, tmp_path):
    folder, (private, public) = shutil.copytree(bundle, tmp_path / "model"), write_keys(tmp_path, "ours")
    wordpin("sign", "--key", private, "--model", folder)
    command = [sys.executable, "-m", "model_signing", "verify", "key", folder, "--signature", folder / "model.sig"]
    assert subprocess.run([*command, "--public_key", public]).returncode == 0
    (folder / "base").mkdir()
    (folder / "base/config.json").write_text("{}")
    assert wordpin("generate", "--model", folder, "--key", public).status == 1


def test_a_key_that_is_given_in_place_of_its_file_is_not_repeated(wordpin, bundle, tmp_path):
    private, public = write_keys(tmp_path, "ours")
    for flag in (f"--key={private.read_text()}", f"--key={public}"):
        result = wordpin("sign", flag, "--model", bundle)
        assert result.status == 2 and "PEM file" in result.err and private.read_text().split("\n")[1] not in result.err
    assert wordpin("generate", "--model", bundle, "--key", "").status == 2
