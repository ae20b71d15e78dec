import pytest

TEXT = "The soup was good.\nCall (504) 555-0142 today.\nThe bread was stale.\nMail jo@example.org for more.\n"


@pytest.fixture
def source(tmp_path):
    """Writes a file that has personal data on lines 2 and 4."""
    (tmp_path / "a.txt").write_text(TEXT)
    return tmp_path / "a.txt"
