from wordpin.lineage.cache import DvcCache
from wordpin.lineage.lock import Lock

LOCK = """\
stages:
  own:
    cmd: fetch
    deps: [{path: "s3://bucket/reviews.csv", etag: abc, size: 3}]
    outs: [{path: reviews.csv, md5: d41d8cd98f00b204e9800998ecf8427e}]
"""


def test_an_entry_without_an_md5_is_no_damage(tmp_path):
    (tmp_path / "dvc.lock").write_text(LOCK)
    lock = Lock.load(tmp_path / "dvc.lock")
    assert [entry.is_hashed() for entry in (*lock.stages["own"].deps, *lock.stages["own"].outs)] == [False, True]
    assert DvcCache(tmp_path).broken_links(lock, ["own"]) == []
