import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from wordpin.errors import UserError
from wordpin.storage import atomically, read_json, read_table, write_json, write_table, write_text


def test_files_come_back_as_written(tmp_path):
    write_json(tmp_path / "a.json", {"word": "café"})
    write_table(tmp_path / "a.parquet", pa.table({"word": ["café"]}))
    assert read_json(tmp_path / "a.json") == {"word": "café"}
    assert read_table(tmp_path / "a.parquet").to_pydict() == {"word": ["café"]}


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "a.json").write_text('{"format_version": 2}')
    pq.write_table(pa.table({"a": [1]}).replace_schema_metadata({"format_version": "2"}), tmp_path / "a.parquet")
    with pytest.raises(UserError, match="upgrade"):
        read_json(tmp_path / "a.json")
    with pytest.raises(UserError, match="upgrade"):
        read_table(tmp_path / "a.parquet")


def test_a_folder_appears_whole_or_not_at_all(tmp_path):
    def write(name, fail):
        with atomically(tmp_path / "model") as partial:
            write_text(partial / name, "")
            assert not (tmp_path / "model" / name).exists()
            if fail:
                raise OSError

    write("first", fail=False)
    with pytest.raises(OSError):
        write("broken", fail=True)
    assert [path.name for path in tmp_path.rglob("*")] == ["model", "first"]
    write("second", fail=False)
    assert [path.name for path in tmp_path.rglob("*")] == ["model", "second"]


# Ends the process without any clean-up, or raises, just before its nth change to the file system.
INTERRUPTED = """
import os, sys
from pathlib import Path
from wordpin import storage

def interrupt(event, arguments):
    global left
    if event in ("os.rename", "os.remove", "os.rmdir") and (left := left - 1) == -1:
        os._exit(9) if way == "kill" else sys.exit(9)

folder, way = Path(sys.argv[1]), sys.argv[2]
if sys.argv[3] == "renames":
    storage._exchange = lambda *_: False
for left in range(20):
    path = folder / str(left) / "model"
    path.mkdir(parents=True)
    (path / "a").write_text("old"), (path / "b").write_text("old")
    if not os.fork():
        sys.addaudithook(interrupt)
        with storage.atomically(path) as partial:
            partial.mkdir()
            (partial / "a").write_text("new"), (partial / "b").write_text("new")
        os._exit(0)
    if not os.wait()[1]:
        break
"""


@pytest.mark.parametrize("system", ["exchange", "renames"])
@pytest.mark.parametrize("way", ["kill", "exception"])
def test_one_whole_copy_survives_an_interruption_at_any_step(tmp_path, way, system):
    subprocess.run([sys.executable, "-c", INTERRUPTED, tmp_path, way, system], check=True)
    found = []
    for folder in sorted(tmp_path.iterdir(), key=lambda folder: int(folder.name)):
        assert way == "kill" or (folder / "model").exists()
        with pytest.raises(KeyError), atomically(folder / "model"):  # the next run fails too
            raise KeyError
        assert [path.name for path in folder.iterdir()] == ["model"]
        found.append([path.read_text() for path in (folder / "model").iterdir()])
    assert 3 < len(found) < 20 and found[-1] == ["new", "new"]
    assert all(copy in (["old", "old"], ["new", "new"]) for copy in found)
