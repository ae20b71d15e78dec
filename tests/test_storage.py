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
