import hashlib
import importlib.util
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from wordpin.corpus.readers.documents import read_documents
from wordpin.corpus.readers.fetch import fetch
from wordpin.corpus.settings import Location, ReadSettings
from wordpin.errors import TransientError, UserError
from wordpin.storage import sha256_of

CONTENT = b"One small sentence.\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def origin(tmp_path):
    (tmp_path / "origin").mkdir()
    (tmp_path / "origin/a.txt").write_bytes(CONTENT)
    return tmp_path / "origin"


@pytest.fixture
def url(origin):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=origin)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_folder_is_copied_without_its_clutter(origin, tmp_path):
    (origin / ".DS_Store").write_bytes(b"\0")
    assert fetch(Location(path=str(origin)), tmp_path / "out") == {"a.txt": SHA256}


def test_a_url(url, tmp_path):
    fetch(Location(url=f"{url}/a.txt", sha256=SHA256.upper()), tmp_path / "out")
    assert (tmp_path / "out/a.txt").read_bytes() == CONTENT
    with pytest.raises(UserError, match="404"):
        fetch(Location(url=f"{url}/b.txt", sha256=SHA256), tmp_path / "out")


def test_a_wrong_checksum_names_both_and_keeps_only_the_original(origin, tmp_path):
    with pytest.raises(UserError, match=f"{SHA256}, not {'0' * 64}"):
        fetch(Location(path=str(origin / "a.txt"), sha256="0" * 64), tmp_path / "out")
    assert not (tmp_path / "out").exists()
    assert (origin / "a.txt").read_bytes() == CONTENT


def test_a_missing_path(tmp_path):
    with pytest.raises(UserError, match="does not exist"):
        fetch(Location(path=str(tmp_path / "nowhere")), tmp_path / "out")


def test_a_wheel_is_downloaded_and_read_but_not_installed(origin, tmp_path, monkeypatch):
    wheel = origin / "tiny_corpus-1.0-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("tiny_corpus/data/a.txt", CONTENT)
        archive.writestr(
            "tiny_corpus-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny-corpus\nVersion: 1.0\n"
        )
        archive.writestr("tiny_corpus-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", origin.as_uri())

    fetch(Location(wheel="tiny-corpus==1.0", sha256=sha256_of(wheel)), tmp_path / "out")
    [document] = read_documents(tmp_path / "out", "a.txt", ReadSettings())
    assert (document.file, document.text) == (f"{wheel.name}/tiny_corpus/data/a.txt", CONTENT.decode())
    assert importlib.util.find_spec("tiny_corpus") is None
    with pytest.raises(TransientError, match=r"pip could not download tiny-corpus==2\.0"):
        fetch(Location(wheel="tiny-corpus==2.0", sha256=SHA256), tmp_path / "out")


def test_a_download_that_is_cut_off_is_worth_a_retry(url, tmp_path, monkeypatch):
    monkeypatch.setattr(SimpleHTTPRequestHandler, "copyfile", lambda self, source, to: to.write(source.read(5)))
    with pytest.raises(TransientError, match="ended 15 bytes early"):
        fetch(Location(url=f"{url}/a.txt", sha256=SHA256), tmp_path / "out")


def test_only_selected_files_are_copied_and_the_folders_sha256_still_holds(origin, tmp_path):
    (origin / "customers.csv").write_text("name,card\n")
    for name, member in (("more.zip", "b.txt"), ("backup.zip", "customers.csv")):
        with zipfile.ZipFile(origin / name, "w") as archive:
            archive.writestr(member, CONTENT)
    listing = "".join(f"{sha256_of(path)}  {path.name}\n" for path in sorted(origin.iterdir()))
    location = Location(path=str(origin), files="*.txt", sha256=hashlib.sha256(listing.encode()).hexdigest())
    assert list(fetch(location, tmp_path / "out")) == ["a.txt", "more.zip"]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["a.txt", "more.zip"]
    with pytest.raises(UserError, match=r"No file of the source fits .*customers\.csv"):
        fetch(Location(path=str(origin), files="*.json"), tmp_path / "out")
